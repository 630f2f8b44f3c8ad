"""How both loops stand, for `trueup status`, the overview page and the metrics.

It reads the ledger alone, and no read grows with the catalog.
"""

from dataclasses import dataclass
from datetime import datetime

from domain.catalog.shops import MAIN
from domain.settings import SweepSettings
from trueup.app import attention
from trueup.app.attention.alert import Alert, Facts
from trueup.app.services import Services
from trueup.ledger import heartbeats
from trueup.ledger import settings as settings_table
from trueup.ledger.shop import overview as shop_overview
from trueup.ledger.shop.overview import ShopStatus
from trueup.ledger.spend import overview as spend_overview
from trueup.ledger.spend import status as spend_status
from trueup.ledger.spend.status import SpendStatus, SpendSummary
from trueup.ledger.translation import overview
from trueup.ledger.translation.overview import SweepStatus

__all__ = ["ShopStatus", "SpendStatus", "SpendSummary", "Standing", "SweepStatus", "status"]


@dataclass(frozen=True)
class NamedStatus:
    live: ShopStatus
    languages: dict[str, overview.Counts]
    published: tuple[str, ...]


@dataclass(frozen=True)
class Standing:
    """What `trueup status --json` prints."""

    attention: list[Alert]
    sweep: SweepStatus
    spend: SpendStatus
    shop: ShopStatus  # of `main`
    shops: dict[str, NamedStatus]  # all of them, if there are several
    workers: int
    engine: str
    downloading: tuple[str, ...]  # the models that workers are fetching or loading
    at: datetime


def status(services: Services) -> Standing:
    now, environment = services.now(), services.environment
    # One snapshot, or a backlog from before a first reading could meet a list from after it.
    with services.database.snapshot() as connection:
        settings, _ = settings_table.read_for_display(connection, SweepSettings)
        sweep = overview.status(connection, now)
        backlogs = spend_overview.backlogs(connection, now, services.ad_networks)
        spend = spend_status.summary(connection, backlogs)
        names = dict.fromkeys([*settings.shops, *environment.shops])
        live = {name: shop_overview.status(connection, name) for name in names}
        shops = {
            name: NamedStatus(live[name], overview.counts(connection, its), its.published)
            for name in (settings.shops if len(settings.shops) > 1 else ())
            for its in [settings.of(name)]
        }
        workers, engine = heartbeats.alive(connection, now), heartbeats.engine(connection, now)
        facts = Facts(
            connection, now, environment, settings, sweep, spend, backlogs, live, workers, engine
        )
        entries, downloading = attention.entries(facts), engine.downloading if engine else ()
    return Standing(
        entries, sweep, spend, live[MAIN], shops, workers, facts.engine_name, downloading, now
    )
