"""Which shops there are. The environment names them, and the ledger follows it."""

from domain.catalog.shops import MAIN
from domain.errors import InputError
from domain.settings import SweepSettings
from trueup.app.services import Services
from trueup.ledger import heartbeats
from trueup.ledger import settings as settings_table
from trueup.ledger.database import Topic


def known(services: Services, typed: str | None) -> str:
    """Return the shop that a person named, or `main`. A typo must not start a new shop."""
    if (name := (typed or MAIN).lower()) != MAIN:
        names = follow(services, is_worker=False).shops
        if name not in names:
            raise InputError(
                f"there is no shop {name[:40]!r}, only {', '.join(names)}: add it to TRUEUP_SHOPS"
            )
    return name


def live(services: Services, typed: str | None) -> str:
    """Like `known`, but with no name it takes the only live shop."""
    if typed or len(found := services.live_shops) == 0:
        return known(services, typed)
    if len(found) > 1:
        raise InputError(f"choose one of the shops {', '.join(found)}, as in --shop {found[0]}")
    return known(services, found[0])


def follow(services: Services, *, is_worker: bool) -> SweepSettings:
    """Store the environment's names, and return the settings. A dropped shop only rests."""
    names = services.environment.shops
    with services.database.read() as connection:
        settings = settings_table.read_for_display(connection, SweepSettings)[0]
        # A command that lacks a service's variables must not undo that service's work.
        if (
            settings.shops != names
            and not is_worker
            and heartbeats.alive(connection, services.now())
        ):
            return settings
    if settings.shops == names:
        return settings
    with services.database.write(Topic.TRANSLATION) as connection:
        settings_table.write(connection, {settings_table.SHOPS: names})
        return settings_table.read_for_display(connection, SweepSettings)[0]
