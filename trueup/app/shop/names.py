"""Which shops there are. The environment names them, and the ledger follows it."""

from domain.catalog.shops import MAIN
from domain.errors import InputError
from domain.settings import SweepSettings
from domain.shop.interface import Shop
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


def live(services: Services, typed: str | None) -> Shop:
    """Return the live shop that a person named, or else the only one."""
    if len(found := [typed] if typed else services.live_shops) > 1:
        raise InputError(f"choose one of the shops {', '.join(found)}, as in --shop {found[0]}")
    if not (shop := services.shop_named(known(services, next(iter(found), None)))):
        raise InputError(
            "no live shop is configured: set TRUEUP_CATALOG_URL or the SHOPIFY_* variables, "
            "or the WOOCOMMERCE_* ones. For a file, use `trueup export`"
        )
    return shop


def follow(services: Services, *, is_worker: bool) -> SweepSettings:
    """Store the environment's names, and return the settings. A dropped shop only rests."""
    names, now = services.environment.shops, services.now()
    with services.database.read() as connection:
        settings = settings_table.read_for_display(connection, SweepSettings)[0]
        # A command that lacks a service's variables must not undo that service's work.
        if settings.shops == names or (not is_worker and heartbeats.alive(connection, now)):
            return settings
    with services.database.write(Topic.TRANSLATION) as connection:
        settings_table.write(connection, {settings_table.SHOPS: names})
        return settings_table.read_for_display(connection, SweepSettings)[0]
