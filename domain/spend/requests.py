"""Which reports the nightly, the heal and a backfill each ask for."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date

from domain.errors import InputError
from domain.spend.backlog import Backlog
from domain.spend.days import Calendar, Covered
from domain.spend.source import ReportRequest
from domain.spend.values import DAY, Part, PartState, Span, label

WEEK = 7 * DAY


def nightly(backlog: Backlog) -> list[ReportRequest]:
    """Ask for yesterday, and in the same reports for every earlier day that may have changed."""
    calendar, spans = backlog.calendar, {}
    for part in calendar.readable:
        days = max(backlog.settings.restate_days, calendar.terms[part].settle_days + 1)
        # A night that was missed leaves some of these behind the window.
        unsettled = (
            day.day
            for day in backlog.days
            if part in (*day.provisional, *day.outdated) and part not in day.mismatched
            if not day.asked
        )
        first = min([calendar.clock.today - days * DAY, *unsettled])
        spans[part] = Span(first, calendar.clock.yesterday)
    return _requests(calendar, spans)


def final_sales(
    calendar: Calendar, had: Mapping[date, Mapping[Part, Covered]]
) -> list[ReportRequest]:
    """Ask once more, a week of days at a time, for those whose sales have stopped changing.

    A part that is kept only briefly is asked for early, with a few nights to spare.
    """
    spans = {}
    for part in calendar.readable:
        terms, oldest = calendar.terms[part], calendar.oldest_kept(part)
        wait = min(terms.sales_days * DAY, (terms.kept_days - 3) * DAY - WEEK)
        newest = calendar.clock.today - wait
        due = [
            day
            for day, parts in had.items()
            if terms.sales_days and oldest <= day < newest and (its := parts.get(part))
            if its.coverage is PartState.STORED and not its.mismatch
            if its.requested_at.date() < day + wait
        ]
        if due and min(due) <= newest - WEEK:
            spans[part] = Span(min(due), max(due))
    return _requests(calendar, spans)


def heal(backlog: Backlog) -> list[ReportRequest]:
    """Ask for the due parts of the oldest day that has any, and of those within the heal's span.

    Days that a person asked for together are asked for together again.
    """
    oldest = next((day for day in backlog.days if backlog.due(day)), None)
    if oldest is None:
        return []
    longest = min(backlog.calendar.terms[part].report_days for part in backlog.due(oldest))
    spans: dict[Part, Span] = {}
    for day in (each for each in backlog.days if each.day >= oldest.day):
        reach = longest if oldest.asked and day.asked else backlog.settings.heal_span_days
        due = backlog.due(day)
        # A range cannot leave a day out, so it stops short of one in flight or backing off.
        if (day.day - oldest.day).days >= reach or not (due or day.state.whole):
            break
        for part in due:
            spans[part] = Span(spans[part].first if part in spans else day.day, day.day)
    return _requests(backlog.calendar, spans)


def backfill(span: Span, calendars: Sequence[Calendar]) -> list[ReportRequest]:
    """Ask every network for `span`, oldest first, as far back as it keeps each part."""
    today = min(account.today(each.clock.now) for each in calendars for account in each.accounts)
    if span.checked().last >= today:
        raise InputError(
            f"{span.last} has not ended on the ad accounts' clock:"
            f" the latest day to ask for is {today - DAY}"
        )
    if span.last < (oldest := min(each.first_kept for each in calendars)):
        networks = " and ".join(label(each.network) for each in calendars if each.accounts)
        raise InputError(
            f"{span} is past the retention of {networks}: the oldest day to ask for is {oldest}"
        )
    wanted = [r for each in calendars for r in _requests(each, dict.fromkeys(each.readable, span))]
    return sorted(wanted, key=lambda request: request.span.first)


def _requests(calendar: Calendar, spans: Mapping[Part, Span]) -> list[ReportRequest]:
    """Cover the spans with as few reports as the parts' terms allow, oldest first."""
    groups: dict[str | Part, list[Part]] = defaultdict(list)
    for part in spans:
        groups[calendar.terms[part].shared_report or part].append(part)
    wanted = []
    for parts in groups.values():
        span = Span(min(spans[part].first for part in parts), max(spans[p].last for p in parts))
        kept = span.since(max(map(calendar.oldest_kept, parts)))
        pieces = kept.pieces(min(calendar.terms[part].report_days for part in parts))
        accounts = tuple(dict.fromkeys(calendar.account_of[part] for part in parts))
        wanted += [ReportRequest(tuple(parts), piece, accounts) for piece in pieces]
    return sorted(wanted, key=lambda request: request.span.first)
