"""Every ad account that a network has ever listed, followed or not. Write under `Topic.SPEND`."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import date, datetime

import msgspec
from sqlalchemy import Connection, select

from domain.settings import SpendSettings
from domain.spend.accounts import AdAccount, followed, left_out
from domain.spend.days import SpendClock
from trueup.ledger.spend import days, networks
from trueup.ledger.spend.tables import spend_accounts, spend_parts
from trueup.ledger.upsert import upsert

EVERY = select(spend_accounts).order_by(*spend_accounts.primary_key)


def read(connection: Connection, network: str | None = None) -> list[AdAccount]:
    rows = (row for row in connection.execute(EVERY).all() if network in (None, row.network))
    return [msgspec.convert(row, AdAccount, from_attributes=True) for row in rows]


def save(connection: Connection, accounts: Sequence[AdAccount]) -> None:
    # One at a time, since PostgreSQL would take the lists of parts for one array.
    changed = set(accounts) - set(read(connection))
    for account in changed:
        upsert(connection, spend_accounts, [asdict(account)])
    for network in {account.network for account in changed}:
        days.judge(connection, network, read(connection))


def follow(connection: Connection, network: str, settings: SpendSettings, now: datetime) -> None:
    """Note which accounts count and from which day, so that a hole outlives the look-back."""
    record, known = networks.read(connection, network), read(connection, network)
    # Now that the network is connected, no more files are owed for it.
    known = [replace(each, retired=True) if each.imported else each for each in known]
    chosen = [account for account in known if not left_out(account, settings)]
    oldest = SpendClock.of(settings, chosen, record.trusted(now)).eligible.first
    first_day = min(record.first_day or oldest, oldest)
    first_run_at = record.first_run_at or now
    networks.update(connection, network, first_run_at=first_run_at, first_day=first_day)
    # An account is also owed for the days on which it could not be listed, or none was followed.
    listed_on = record.listed_on if any(account.first_day for account in chosen) else None
    since = max(first_day, min(oldest, listed_on or first_day))

    def start(account: AdAccount) -> date:
        if account not in chosen:
            return since
        if account.first_day:
            return oldest
        # One that is followed again is owed for the days in between, or they would pass as whole.
        return min(since, max(first_stored(connection, account) or since, first_day))

    save(connection, [followed(account, settings, start(account)) for account in known])


def stored_days(connection: Connection, account: AdAccount) -> set[date]:
    query = select(spend_parts.c.day).filter_by(network=account.network, account_id=account.id)
    return set(connection.scalars(query))


def first_stored(connection: Connection, account: AdAccount) -> date | None:
    return min(stored_days(connection, account), default=None)
