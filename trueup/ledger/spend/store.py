"""Writes what a report said about each of its days. Call these inside one `Topic.SPEND` write."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any

from sqlalchemy import Connection, Row, exists, select

from domain.spend.accounts import AdAccount
from domain.spend.source import ReportRequest
from domain.spend.values import ALL_TIME, DAY, Part, PartState, Span, in_runs
from trueup.ledger.chunks import chunks
from trueup.ledger.spend import accounts, campaigns
from trueup.ledger.spend import days as days_table
from trueup.ledger.spend.staging import STORED_FIELDS, Staged
from trueup.ledger.spend.tables import (
    FIGURES,
    HAS_ROWS,
    of_part,
    spend_accounts,
    spend_changes,
    spend_parts,
    spend_rows,
    within,
)
from trueup.ledger.upsert import upsert

SUMS = ("campaigns", *FIGURES, "remainder_micros", "unknown_costs", "odd_figures")
RECENTLY = timedelta(days=7)
_c = spend_parts.c
STORED = select(spend_parts).where(*of_part(spend_parts), within(spend_parts), HAS_ROWS)
REFUSED = select(_c.day).where(*of_part(spend_parts), _c.coverage == PartState.UNAVAILABLE)


def store(
    connection: Connection, rows: Staged, span: Span, requested_at: datetime, now: datetime
) -> list[str]:
    """Replace each day of `span` that no later report has filled. Return what is left unfilled."""
    gaps = [
        _store_part(connection, rows, part, span, requested_at, now) for part in rows.request.parts
    ]
    _judge(connection, rows.request.part.network, span)
    return list(filter(None, gaps))


def overwrite(connection: Connection, rows: Staged, span: Span, now: datetime) -> None:
    """Replace the days of `span` with a file's. A day that it leaves out had no spend."""
    part = rows.request.part
    new = [_filled(rows, part, day, PartState.STORED, now) for day in span]
    _replace(connection, part, new, rows, now)
    _judge(connection, part.network, span)


def remove(connection: Connection, account: AdAccount, span: Span) -> int:
    """Delete an account's days, and count them. With the last of them, the account goes too."""
    key = {"network": account.network, "account_id": account.id}
    for table in (spend_rows, spend_changes, spend_parts):
        its = table.delete().filter_by(**key).where(within(table, span))
        count = connection.execute(its).rowcount
    if first := accounts.first_stored(connection, account):
        accounts.save(connection, [replace(account, first_day=account.first_day and first)])
    else:
        connection.execute(
            spend_accounts.delete().filter_by(network=account.network, id=account.id)
        )
    campaigns.forget(connection, span)
    _judge(connection, account.network, ALL_TIME)
    return count


def mark(
    connection: Connection, parts: Sequence[Part], span: Span, why: PartState, now: datetime
) -> None:
    """Record why these days cannot be had. Those that are stored already stay as they are."""
    for part in parts:
        had = _stored(connection, part, span)
        upsert(
            connection,
            spend_parts,
            [_coverage(part, day, why, now) for day in span if day not in had],
        )
    _judge(connection, parts[0].network, span)


def accept(connection: Connection, span: Span, now: datetime, network: str | None = None) -> int:
    """Take a person's word that the last reports are right. Count the parts that change.

    Spend goes if a later report had nothing for its day. Any other figure stays, and its day
    counts as stored though a cost or a total was not given.
    """
    among = [within(spend_parts, span), *([_c.network == network] if network else [])]
    emptied = select(spend_parts).where(*among, _c.mismatch, _c.unknown_costs == 0)
    gone = connection.execute(emptied).all()
    for old in gone:
        part = Part(old.network, old.account_id, old.part)
        kept = {"provisional": old.provisional, "currency": old.currency}
        empty = _coverage(part, old.day, PartState.STORED, now) | kept
        _replace(connection, part, [empty], None, now)
    flagged = spend_parts.update().where(*among, _c.mismatch | (_c.coverage == PartState.PARTIAL))
    settled = flagged.values(coverage=PartState.STORED, mismatch=False, requested_at=now)
    changed = connection.scalars(settled.returning(_c.network)).all()
    for name in {*changed, *(old.network for old in gone)}:
        _judge(connection, name, span)
    return len(gone) + len(changed)


def ask_afresh(connection: Connection, request: ReportRequest) -> None:
    """Forget the refusals from when an account refused everything, before it is asked again."""
    for account in request.accounts:
        for required in account.required_parts:
            unanswered = set(request.span) - set(_stored(connection, required, request.span))
            for part in request.of(account):
                _forget_refusals(connection, part, unanswered)


def in_use(connection: Connection, part: Part, now: datetime) -> bool:
    """Whether a report of the last few days has shown any spend."""
    recent = (_c.requested_at >= now - RECENTLY, _c.cost_micros > 0)
    return bool(connection.scalar(select(exists().where(*of_part(spend_parts, part), *recent))))


def _store_part(
    connection: Connection,
    rows: Staged,
    part: Part,
    span: Span,
    requested_at: datetime,
    now: datetime,
) -> str:
    """Store one part's days, and say what keeps any of them from being whole.

    A day whose spend the report leaves out keeps that spend, and is flagged. If the report has
    nothing else for the part either, its silence is no proof of zero.
    """
    account, had = rows.request.account_of(part), _stored(connection, part, span)
    terms = account.terms[part]
    # A time far in the future was set by a wrong clock, and must not win for ever.
    newer = {day for day, old in had.items() if requested_at < old.requested_at <= now + DAY}
    ours = [day for day in span if day not in newer]
    said = {day: totals for (its, day), totals in rows.totals.items() if its == part}
    left_out = [day for day in ours if day in had and _leaves_out(said.get(day), had[day])]
    for day in left_out:
        _flag(connection, part, day, said.get(day, Counter()))
    if left_out and not said:
        return "it was empty for days that had spend; the stored spend was kept"
    # What a person has accepted is not held against a report that says the same.
    accepted = {day: old for day, old in had.items() if old.coverage == PartState.STORED}
    unknown = [
        day
        for day in ours
        if day in said and said[day]["unknown_costs"] > _unknown_costs(accepted.get(day))
    ]
    unchecked = [
        day
        for day in ours
        if terms.has_total and (part, day) in rows.without_total
        if day not in accepted or said[day]["cost_micros"] != accepted[day].cost_micros
    ]
    states = dict.fromkeys(ours, PartState.STORED)
    states |= dict.fromkeys(unknown + unchecked, PartState.PARTIAL)
    new = [_filled(rows, part, it, states[it], requested_at) for it in ours if it not in left_out]
    _replace(connection, part, new, rows, now)
    if terms.optional and any(totals["cost_micros"] for totals in said.values()):
        # The part is in use, so the days for which it was refused may have had spend too.
        oldest = account.today(requested_at) - terms.kept_days * DAY
        _forget_refusals(connection, part, Span(oldest, date.max))
    if unknown:
        return f"a campaign that ran has no cost on {in_runs(unknown)}"
    if unchecked:
        return f"its campaigns have a cost and its own total has none on {in_runs(unchecked)}"
    return ""


def _leaves_out(said: Counter[str] | None, had: Row[Any]) -> bool:
    if said is None:
        return bool(had.cost_micros)
    return said["unknown_costs"] > _unknown_costs(had) and said["cost_micros"] < had.cost_micros


def _flag(connection: Connection, part: Part, day: date, said: Counter[str]) -> None:
    """Mark a mismatch. The report's count of unknown costs tells `accept` if it was empty."""
    its = spend_parts.update().where(*of_part(spend_parts, part), _c.day == day)
    connection.execute(its.values(mismatch=True, unknown_costs=said["unknown_costs"]))


def _unknown_costs(had: Row[Any] | None) -> int:
    """Count the campaigns that a stored day lacks. A flagged day's count is a later report's."""
    return had.unknown_costs if had and not had.mismatch else 0


def _replace(
    connection: Connection,
    part: Part,
    new: list[dict[str, Any]],
    rows: Staged | None,
    now: datetime,
) -> None:
    """Replace a part's coverage and rows on some days, and record each cost that moves."""
    if not new:
        return
    had = _stored(connection, part, Span(new[0]["day"], new[-1]["day"]))
    moved = [
        _key(part, each["day"])
        | {"currency": code, "old_micros": was, "new_micros": cost, "at": now}
        for each in new
        if (old := had.get(each["day"]))
        # In another currency, the old cost goes and the new one comes.
        for code in dict.fromkeys((old.currency, each["currency"]))
        if (was := old.cost_micros * (code == old.currency))
        != (cost := each["cost_micros"] * (code == each["currency"]))
    ]
    if moved:
        connection.execute(spend_changes.insert(), moved)
    days = [each["day"] for each in new]
    if stale := [day for day in days if day in had]:
        its = spend_rows.delete().where(*of_part(spend_rows, part))
        connection.execute(its.where(spend_rows.c.day.in_(stale)))
    if rows:
        _insert_rows(connection, part, days, rows)
    upsert(connection, spend_parts, new)
    campaigns.forget(connection, Span(days[0], days[-1]))


def _insert_rows(connection: Connection, part: Part, days: list[date], rows: Staged) -> None:
    # Straight to the driver: binding each value through SQLAlchemy would hold the lock far longer.
    columns = (*_key(part, days[0]), *STORED_FIELDS)
    target = f"{spend_rows.name} ({', '.join(columns)})"
    keys = {day: (*part, day.isoformat()) for day in days}
    keyed = (
        key + row for day, key in keys.items() for batch in rows.batches(part, day) for row in batch
    )
    if connection.dialect.name == "sqlite":
        for batch in chunks(keyed, 5_000):
            connection.exec_driver_sql(
                f"INSERT INTO {target} VALUES ({', '.join('?' * len(columns))})", batch
            )
    else:
        with connection.connection.cursor().copy(f"COPY {target} FROM STDIN") as copy:
            for row in keyed:
                copy.write_row(row)


def _forget_refusals(connection: Connection, part: Part, among: Span | set[date]) -> None:
    if gone := [day for day in connection.scalars(REFUSED, part._asdict()) if day in among]:
        connection.execute(
            spend_parts.delete().where(*of_part(spend_parts, part), _c.day.in_(gone))
        )
        _judge(connection, part.network, Span(min(gone), max(gone)))


def _judge(connection: Connection, network: str, span: Span) -> None:
    days_table.judge(connection, network, accounts.read(connection, network), span)


def _stored(connection: Connection, part: Part, span: Span) -> dict[date, Row[Any]]:
    return {row.day: row for row in connection.execute(STORED, part._asdict() | vars(span))}


def _key(part: Part, day: date) -> dict[str, Any]:
    return {"network": part.network, "account_id": part.account_id, "part": part.name, "day": day}


def _coverage(part: Part, day: date, coverage: PartState, requested_at: datetime) -> dict[str, Any]:
    return {
        **_key(part, day),
        **dict.fromkeys(SUMS, 0),
        "currency": "",
        "coverage": coverage,
        "requested_at": requested_at,
        "provisional": False,
        "mismatch": False,
    }


def _filled(rows: Staged, part: Part, day: date, state: PartState, at: datetime) -> dict[str, Any]:
    account = rows.request.account_of(part)
    settled = account.end_of(day) + account.terms[part].settle_days * DAY
    about = {"provisional": at < settled, "currency": account.currency}
    return _coverage(part, day, state, at) | rows.totals.get((part, day), Counter()) | about
