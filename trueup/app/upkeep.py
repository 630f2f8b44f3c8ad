"""An operator's upkeep: migrating, trying providers again, and whether the database works."""

from sqlalchemy import exc

from domain.backoff import Cause
from domain.settings import SweepSettings
from trueup.app.messages import ActorName
from trueup.app.services import Services
from trueup.app.sweep import chain
from trueup.ledger import cooldowns, notifications, settings
from trueup.ledger.database import Topic
from trueup.ledger.translation import sweep_record

DatabaseError = exc.SQLAlchemyError
NO_ANSWER = (exc.OperationalError, exc.InterfaceError, exc.TimeoutError)


def answers(services: Services) -> bool:
    try:
        with services.database.read() as connection:
            settings.read_for_display(connection, SweepSettings)
    except DatabaseError:
        return False
    return True


def driver_error(error: Exception) -> BaseException | None:
    """Return what the database itself said, if `error` came from it."""
    return error.orig if isinstance(error, exc.DBAPIError) else None


def retry(services: Services) -> None:
    """End every pause, and bring the next tick and heal pass forward.

    A provider that asked for fewer calls is still left alone.
    """
    now = services.now()
    with services.database.write(Topic.TRANSLATION) as connection:
        cooldowns.lift_pauses(connection, now, Cause.UNAVAILABLE)
        sweep_record.reschedule(connection, now, now)
    with services.database.write(Topic.SERVICE) as connection:
        notifications.try_again(connection, now)
    chain.ensure_scheduled(services)
    services.messages.send(ActorName.SPEND_PASS)
