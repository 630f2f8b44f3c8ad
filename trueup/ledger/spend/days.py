"""What is known of each day: whether it is complete, was asked for, or is accepted as lost.

Write under `Topic.SPEND`.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import date, datetime

from sqlalchemy import Connection, Text, bindparam, func, select

from domain.spend.accounts import AdAccount
from domain.spend.days import Covered, Day, missing_parts, required_parts
from domain.spend.values import ALL_TIME, DAY, Part, PartState, Span
from trueup.ledger.spend.tables import spend_asked, spend_days, spend_losses, spend_parts, within
from trueup.ledger.upsert import upsert

_days, _parts, _network = spend_days.c, spend_parts.c, bindparam("network", type_=Text)
_DAYS = _days.network == _network, within(spend_days)
_PLAIN = _days.complete & ~_days.provisional & ~_days.mismatch & ~_days.unavailable
_DOUBT = _days.provisional | _days.mismatch | (~_days.complete & (_days.day >= bindparam("since")))
COVERED = select(_parts.day, _parts.account_id, _parts.part, *_parts[Covered._fields])
COVERED = COVERED.where(_parts.network == _network, within(spend_parts))
STORED = select(_days.day).where(*_DAYS)
EXTENT = select(func.count(), func.min(_days.day), func.max(_days.day)).where(*_DAYS)
REMARKABLE = STORED.where(~_PLAIN | (_days.requested_at > bindparam("now")))
IN_DOUBT = select(_days.day).where(_days.network == _network, _DOUBT)
ASKED = select(spend_asked.c.day).filter_by(network=_network)
FORGET = spend_days.delete().where(*_DAYS)


def covered(
    connection: Connection, network: str, span: Span, only: Collection[date] | None = None
) -> dict[date, dict[Part, Covered]]:
    query = COVERED if only is None else COVERED.where(_parts.day.in_(only))
    had: dict[date, dict[Part, Covered]] = defaultdict(dict)
    for day, id, name, state, *rest in connection.execute(query, _of(network, span)):
        had[day][Part(network, id, name)] = Covered(PartState(state), *rest)
    return had


def judge(
    connection: Connection, network: str, accounts: Sequence[AdAccount], span: Span = ALL_TIME
) -> None:
    """Store which days are complete. Call it after changing their parts, or what they require."""
    followed = [each for each in accounts if each.first_day and each.network == network]
    account_of = {part: account for account in followed for part in account.terms}
    # A file's day is whole as it was stored, even once its account is retired.
    only_files = {each.imported for each in accounts if each.network == network} == {True}
    wanted, rows = asked(connection, network), []
    for day, had in covered(connection, network, span).items():
        required = required_parts(followed, day, had, day in wanted)
        missing = missing_parts(required, had, account_of)
        rows.append(
            {
                "network": network,
                "day": day,
                "complete": bool(required or only_files) and not missing,
                "provisional": any(it.provisional for it in had.values()),
                "mismatch": any(it.mismatch for it in had.values()),
                "unavailable": any(it.coverage is PartState.UNAVAILABLE for it in had.values()),
                "requested_at": max(it.requested_at for it in had.values()),
            }
        )
    connection.execute(FORGET, _of(network, span))
    upsert(connection, spend_days, rows)


def absent(connection: Connection, network: str, span: Span) -> set[date]:
    """Return the days of `span` that have no part."""
    count, *ends = connection.execute(EXTENT, _of(network, span)).one()
    if count and count == len(Span(*ends)):  # usually so, and then years need not be read
        return {*Span(span.first, ends[0] - DAY), *Span(ends[1] + DAY, span.last)}
    return set(span).difference(connection.scalars(STORED, _of(network, span)))


def remarkable(connection: Connection, network: str, span: Span, now: datetime) -> set[date]:
    """Return the stored days of `span` that are anything but plainly complete."""
    return set(connection.scalars(REMARKABLE, _of(network, span) | {"now": now}))


def in_doubt(connection: Connection, network: str, since: date) -> set[date]:
    """Return the stored days that are flagged, or are incomplete and not before `since`."""
    return set(connection.scalars(IN_DOUBT, {"network": network, "since": since}))


def asked(connection: Connection, network: str) -> set[date]:
    """Return the days that a person asked for. The heal keeps at them until they are whole."""
    return set(connection.scalars(ASKED, {"network": network}))


def ask(
    connection: Connection, network: str, accounts: Sequence[AdAccount], days: Iterable[date]
) -> None:
    if new := set(days) - asked(connection, network):
        connection.execute(spend_asked.insert(), [{"network": network, "day": day} for day in new])
        judge(connection, network, accounts, Span(min(new), max(new)))


def stop_asking(connection: Connection, network: str, whole: Collection[date]) -> None:
    its = spend_asked.delete().filter_by(network=network)
    connection.execute(its.where(spend_asked.c.day.in_(whole)))


def losses(connection: Connection, network: str, *, accepted: bool = False) -> dict[date, int]:
    """Return how many parts of each day a person knows to be lost for good, or has `accepted`."""
    c = spend_losses.c
    query = select(c.day, c.accepted if accepted else c.parts).filter_by(network=network)
    return dict(connection.execute(query).all())


def note_losses(
    connection: Connection, network: str, days: Iterable[Day], *, accepted: bool = False
) -> int:
    """Record what these days have lost, and count the parts that were not recorded so."""
    known = losses(connection, network, accepted=accepted)
    new = [day for day in days if len(day.lost) > known.get(day.day, 0)]
    counts = ("parts", "accepted") if accepted else ("parts",)
    rows = [
        {"network": network, "day": it.day, **dict.fromkeys(counts, len(it.lost))} for it in new
    ]
    upsert(connection, spend_losses, rows)
    return sum(len(day.lost) - known.get(day.day, 0) for day in new)


def _of(network: str, span: Span) -> dict[str, object]:
    return {"network": network, **vars(span)}
