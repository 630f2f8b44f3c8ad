"""Lists each network's accounts, and retires those that cannot be read."""

from dataclasses import replace

from sqlalchemy import Connection

from domain.errors import InputError, ProviderError, Throttled, Unavailable
from domain.settings import SpendSettings
from domain.spend.accounts import AdAccount, relisted
from domain.spend.values import DAY
from trueup.app.services import Services
from trueup.app.spend.sources import note_call, source
from trueup.ledger import cooldowns, settings
from trueup.ledger.database import Topic
from trueup.ledger.spend import accounts, networks, overview


def refresh(services: Services, network: str) -> None:
    """List the network's accounts, unless it is cooling down. A failure is left in the ledger."""
    with services.database.read() as connection:
        if cooldowns.active(connection, network, services.now()):
            return
    try:
        listing = source(services, network).accounts()
    except (ProviderError, InputError) as error:
        with services.database.write(Topic.SPEND) as connection:
            now, listed_on = services.now(), networks.read(connection, network).listed_on
            if isinstance(error, ProviderError):
                note_call(connection, network, (), error, now)
            passing = isinstance(error, Throttled | Unavailable)
            if not (passing and listed_on and listed_on >= now.date() - DAY):
                networks.update(connection, network, listing_problem=str(error))
        return
    with services.database.write(Topic.SPEND) as connection:
        now, known = services.now(), accounts.read(connection, network)
        note_call(connection, network, (), None, now)
        accounts.save(connection, relisted(known, listing.accounts, whole=not listing.problem))
        networks.update(connection, network, listing_problem=listing.problem)
        if networks.read(connection, network).trusted(now) == now:
            networks.note_expiries(connection, network, listing.expiries)
        chosen, invalid = settings.read_for_display(connection, SpendSettings)
        # Before `listed_on` moves, since a new account is owed from when all were last listed.
        if not invalid:
            accounts.follow(connection, network, chosen, now)
        if not listing.problem:
            networks.update(connection, network, listed_on=now.date())


def retire(services: Services, account_id: str, *, undo: bool = False) -> list[str]:
    """Stop waiting for an unreadable or imported account, or follow it again, and say so."""
    with services.database.write(Topic.SPEND) as connection:
        chosen = [
            each
            for each in accounts.read(connection)
            if each.id == account_id or (each.imported and each.network == account_id)
            if (each.retired if undo else _in_trouble(connection, each, services))
        ]
        if not chosen:
            raise InputError(
                f"{account_id} is not a retired account"
                if undo
                else f"{account_id} is not an account that its network refuses or has stopped"
                " listing; spend_countries and spend_account_types choose among the others"
            )
        for each in chosen:
            # No pass follows an imported account, so it is owed from its first day at once.
            first = accounts.first_stored(connection, each) if undo and each.imported else None
            changed = replace(each, retired=not undo, first_day=first, unread_since=None)
            accounts.save(connection, [changed])
    said = "is followed again" if undo else "is retired: no day waits for it, and its spend stays"
    return [f"{each} {said}." for each in chosen]


def _in_trouble(connection: Connection, account: AdAccount, services: Services) -> bool:
    network = account.network
    connected = network in services.ad_networks or networks.read(connection, network).configured
    if account.imported or account.unreadable or not connected:
        return True
    failed = overview.backlog_of(connection, network, services.now()).failed
    return any(account.id in report.account_ids for day in failed for report in day.failures)
