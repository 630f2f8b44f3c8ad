"""Names sets of spend."""

from collections.abc import Iterable

from domain.errors import InputError
from domain.spend.totals import OTHER, SpendGroup
from trueup.app.services import Services
from trueup.ledger.database import Topic
from trueup.ledger.people import audit_log
from trueup.ledger.spend import accounts, campaigns

LONGEST_NAME = 60
MOST_GROUPS = 100
MOST_PATTERN_CHARACTERS = 2_000


def read(services: Services) -> list[SpendGroup]:
    with services.database.read() as connection:
        return campaigns.groups(connection)


def save(
    services: Services, name: str, account_ids: Iterable[str], patterns: Iterable[str], by: str
) -> SpendGroup:
    """Add a group after the others, or replace the one of that name in its place."""
    ids, names = (
        [*dict.fromkeys(filter(None, map(str.strip, it)))] for it in (account_ids, patterns)
    )
    group = SpendGroup(" ".join(name.split()), ids, names)
    if not (0 < len(group.name) <= LONGEST_NAME and group.name.isprintable()):
        raise InputError(f"give the group a name of up to {LONGEST_NAME} characters")
    if group.name.casefold() == OTHER.casefold():
        raise InputError(f"{OTHER} holds the campaigns that fit no group: choose another name")
    if not (ids or names):
        raise InputError("a group needs an account or a pattern of campaign names")
    if sum(map(len, names)) > MOST_PATTERN_CHARACTERS:
        raise InputError(f"a group's patterns may have {MOST_PATTERN_CHARACTERS:,} characters")
    with services.database.write(Topic.SPEND) as connection:
        known = [each.id for each in accounts.read(connection) if not each.no_spend]
        if unknown := [id for id in ids if id not in known]:
            listed = ", ".join(known) or "none"
            raise InputError(f"no ad account has the id {unknown[0]!r:.80}. The ids are: {listed}")
        every = {each.name.casefold(): each for each in (*campaigns.groups(connection), group)}
        if len(every) > MOST_GROUPS:
            raise InputError(f"there are {MOST_GROUPS} groups already")
        campaigns.save_groups(connection, list(every.values()))
        audit_log.add(connection, services.now(), by, f"Set the spend group {group.name}")
    return group


def remove(services: Services, name: str, by: str) -> None:
    with services.database.write(Topic.SPEND) as connection:
        every = {each.name.casefold(): each for each in campaigns.groups(connection)}
        if not (gone := every.pop(name.strip().casefold(), None)):
            raise InputError(f"there is no group named {name!r:.80}")
        campaigns.save_groups(connection, list(every.values()))
        audit_log.add(connection, services.now(), by, f"Removed the spend group {gone.name}")
