"""The weekly summary: coverage, characters paid for, ad spend, and what went wrong."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from decimal import Decimal

from sqlalchemy import Connection

from domain.incidents import Incident
from domain.languages import language_name
from domain.plurals import count
from domain.settings import WEEKDAYS, NotifySettings, SpendSettings
from domain.spend.caveats import Flag
from domain.spend.statement import Breakdown
from domain.spend.totals import cents
from domain.spend.values import DAY, Span
from domain.wording import duration, printable
from trueup.app.notifications import delivery
from trueup.app.services import Services
from trueup.app.spend import statements
from trueup.app.status import Standing, status
from trueup.ledger import notifications
from trueup.ledger import settings as settings_table
from trueup.ledger.database import Topic
from trueup.ledger.translation import budget
from trueup.providers.receivers import Notification

SENT_FROM = timedelta(hours=8)  # by then the nightly sync has had time to fetch yesterday
WEEK = 7 * DAY
CAUSES_SHOWN = 10


def queue_if_due(services: Services, now: datetime) -> None:
    """A digest that was missed is sent late, but the first waits for its day."""
    with services.database.read() as connection:
        weekday = settings_table.read_for_display(connection, NotifySettings)[0].digest
        if weekday not in WEEKDAYS:
            return
        today = (now.astimezone(_zone(connection, services)) - SENT_FROM).date()
        day = today - (today.weekday() - WEEKDAYS.index(weekday)) % 7 * DAY
        last = notifications.last_digest(connection, today)
    if last < day if last else day == today:
        message = of_week_before(services, day)
        with services.database.write(Topic.SERVICE) as connection:
            if notifications.last_digest(connection, today) == last:
                notifications.note_digest(connection, day)
                delivery.queue(connection, services, message)


def of_week_before(services: Services, day: date | None = None) -> Notification:
    found, now = status(services), services.now()
    with services.database.snapshot() as connection:
        zone = _zone(connection, services)
        day = day or now.astimezone(zone).date()
        week = Span(day - WEEK, day - DAY)
        sections = [
            list(_translations(connection, found, week)),
            list(_spend(connection, services, week)) if found.spend.networks else [],
            list(_troubles(connection, found, datetime.combine(week.first, time(), zone), now)),
            [services.page_url],
        ]
    body = "\n\n".join("\n".join(map(printable, lines)) for lines in sections if lines)
    return Notification("info", f"trueup weekly digest: {week.first} to {week.last}", body)


def _zone(connection: Connection, services: Services) -> tzinfo:
    if not services.ad_networks:
        return UTC
    return statements.setup(connection, services).clock.zone


def _translations(connection: Connection, found: Standing, week: Span) -> Iterator[str]:
    if not found.sweep.languages:
        return
    yield "Translations"
    for code, its in found.sweep.languages.items():
        waiting = {
            "to translate": its.missing + its.stale,
            "to review": its.review,
            "to publish": its.unpublished,
        }
        waits = ", ".join(f"{number:,} {what}" for what, number in waiting.items() if number)
        ready = f"{its.percent_ready}% of {count(its.fields, 'field')} ready"
        yield f"{language_name(code)}: {ready}; {waits or 'nothing waits'}."
    if found.sweep.left_out:
        yield f"Left out: {', '.join(found.sweep.left_out)}."
    paid, before = (budget.sent(connection, it.first, it.last) for it in (week, _before(week)))
    yield f"Paid for: {count(paid, 'character')}, against {before:,} the week before."


def _spend(connection: Connection, services: Services, week: Span) -> Iterator[str]:
    currency = settings_table.read_for_display(connection, SpendSettings)[0].spend_currency or ""
    this, before = (
        statements.read(connection, services, it, currency) for it in (week, _before(week))
    )
    costs, earlier = (
        {total.currency: total.cost for total in each.totals(Breakdown.TOTAL)}
        for each in (this, before)
    )
    yield "Ad spend" + " (simulated)" * this.simulated
    comparable = this.caveats.complete and before.caveats.complete
    for name in costs | earlier:
        now, then = costs.get(name), earlier.get(name)
        change = f" ({now / then - 1:+.0%})" if comparable and now and then else ""
        yield f"{name}: {_amount(now)}, against {_amount(then)} the week before{change}."
    gaps = this.caveats.sentences(Flag.GAPS)
    yield "The week is not whole, so its total may be too low." if gaps else "The week is whole."
    yield from (f"{each}." for each in (*gaps, *this.caveats.sentences(Flag.LEFT_OUT)))
    yield from (f"{each}." for each in (*this.not_read.values(), *this.unconverted))
    if Flag.PROVISIONAL in this.caveats.flags:
        yield "A network may still restate its latest days."
    if not before.caveats.complete:
        yield "The week before is not whole."


def _amount(cost: Decimal | None) -> str:
    return "no figure" if cost is None else f"{cents(cost):,}"


def _troubles(
    connection: Connection, found: Standing, since: datetime, now: datetime
) -> Iterator[str]:
    delay = settings_table.read_for_display(connection, NotifySettings)[0].delay
    ended: dict[tuple[str, str], list[tuple[timedelta, Incident]]] = defaultdict(list)
    for each in notifications.history(connection):
        if each.until and each.until > since and each.until - each.since >= delay:
            ended[each.cause].append((each.until - each.since, each))
    lasted = {cause: sum((it for it, _ in its), timedelta()) for cause, its in ended.items()}
    yield "What went wrong" if ended or found.attention else "Nothing went wrong."
    for alert in found.attention:
        yield f"Still, for {duration(now - (alert.since or now))}: {alert.message}"
    for cause in sorted(lasted, key=lasted.__getitem__, reverse=True)[:CAUSES_SHOWN]:
        times = f" in all, {len(ended[cause]):,} times" * (len(ended[cause]) > 1)
        yield f"For {duration(lasted[cause])}{times}: {ended[cause][0][1].message}"
    if len(ended) > CAUSES_SHOWN:
        yield f"The history has {count(len(ended) - CAUSES_SHOWN, 'shorter one')} too."


def _before(week: Span) -> Span:
    return Span(week.first - WEEK, week.last - WEEK)
