"""What the metrics are made from, apart from those of ad spend. It reads the ledger alone."""

from dataclasses import dataclass
from datetime import datetime

from domain.backoff import Cooldown
from domain.catalog.resources import Origin
from domain.settings import SweepSettings
from domain.sweep.engine import JUDGE
from trueup.app.services import Services
from trueup.app.status import Standing, status
from trueup.ledger import cooldowns, counters
from trueup.ledger import settings as settings_table
from trueup.ledger.counters import DURATION_BUCKETS, Labels
from trueup.ledger.translation import overview, sweep_record
from trueup.providers.ads import NETWORKS
from trueup.providers.engines import ENGINES

__all__ = ["DURATION_BUCKETS", "ENGINES", "PROVIDERS", "Labels", "Readings", "read"]

PROVIDERS = (*NETWORKS, *ENGINES, JUDGE, *(origin for origin in Origin if origin.live))


@dataclass(frozen=True)
class Readings:
    status: Standing
    settings: SweepSettings
    invalid_settings: set[str]
    oldest_due: datetime | None
    cooldowns: dict[str, Cooldown | None]  # each provider's latest
    in_use: set[str]  # providers
    totals: dict[str, dict[Labels, float]]


def read(services: Services) -> Readings:
    found = status(services)
    with services.database.read() as connection:
        settings, _ = settings_table.read_for_display(connection, SweepSettings)
        models = sweep_record.read(connection).engines  # each as `engine (model)`
        engines = {models[code].split()[0] for code in settings.targets if code in models}
        in_use = engines or {services.environment.trueup_engine.lower()}
        in_use |= {found.shop.origin} if found.shop.origin else set()
        return Readings(
            found,
            settings,
            {problem.key for problem in settings_table.malformed(connection)},
            overview.oldest_due(connection, settings),
            {name: cooldowns.latest(connection, name) for name in PROVIDERS},
            in_use | {name for name, its in found.spend.networks.items() if its.configured},
            counters.totals(connection),
        )
