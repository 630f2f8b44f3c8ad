"""What a worker does for ad spend unasked: at boot, and each second in its watchdog."""

from sqlalchemy import ColumnElement

from trueup.app.messages import ActorName
from trueup.app.services import Services
from trueup.ledger import claims, cooldowns
from trueup.ledger.database import Topic
from trueup.ledger.spend.tables import spend_reports


def on_start(services: Services) -> None:
    """The scheduler makes up no missed slot, and a new install should not wait for the hour."""
    services.messages.send(ActorName.SPEND_PASS)


def watch(services: Services) -> None:
    if services.ad_networks and services.messages.reach_workers:
        for report_id in take_due(services):
            services.messages.send(ActorName.SPEND_REPORT, report_id)


def take_due(services: Services, *among: ColumnElement[bool]) -> list[int]:
    """Return the reports whose next step is due, oldest first, on networks that may be called."""
    now = services.now()
    with services.database.read() as connection:
        if not claims.any_due(connection, spend_reports, now):
            return []
        names = [
            each for each in services.ad_networks if not cooldowns.active(connection, each, now)
        ]
    if not names:
        return []
    with services.database.write(Topic.SPEND) as connection:
        awake = spend_reports.c.network.in_(names)
        return [row.id for row in claims.take_due(connection, spend_reports, now, awake, *among)]
