"""Since when each entry has been on the list, and what was on it before."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from domain import incidents
from domain.backoff import NEXT_TRY
from domain.incidents import Incident
from domain.wording import printable
from trueup.app.attention.alert import Alert, Trouble
from trueup.app.services import Services
from trueup.ledger import notifications
from trueup.ledger.database import Topic


def remember(services: Services, listed: Sequence[Alert], now: datetime) -> None:
    """Store what has come and gone. If nothing has, this takes no lock."""
    # When the next try is would soon be untrue.
    present = {each.cause: printable(each.message.partition(NEXT_TRY)[0]) for each in listed}
    hidden = {each.cause for alert in listed for each in alert.effects}
    # Much of the list is what workers report, so with none running, a missing entry proves little.
    sure = not any(alert.code is Trouble.NO_WORKER for alert in listed)

    def changes(connection: Connection) -> list[Incident]:
        latest = notifications.latest(connection)
        shown = (each for each in latest if each.until or each.cause not in hidden)
        return list(incidents.changes(shown, present, now, sure=sure))

    with services.database.read() as connection:
        if not changes(connection):
            return
    with services.database.write(Topic.SERVICE) as connection:
        notifications.store(connection, changes(connection))


def remember_if_possible(services: Services, listed: Sequence[Alert], now: datetime) -> None:
    """For a command that stands in for the service. It must answer on a full disk too."""
    with suppress(SQLAlchemyError):
        remember(services, listed, now)


def past(services: Services) -> list[Incident]:
    """Return the incidents that are over, the newest first."""
    with services.database.read() as connection:
        return [each for each in notifications.history(connection) if each.until]
