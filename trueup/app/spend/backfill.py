"""Fetches a range of days that a person asks for, complete ones too, on every network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from sqlalchemy import Connection

from domain.backoff import Cause, Cooldown
from domain.errors import InputError, ProviderError
from domain.people.users import COMMAND_LINE
from domain.settings import SpendSettings
from domain.spend import periods, requests
from domain.spend.backlog import AccountProblem, Impact
from domain.spend.days import Calendar
from domain.spend.values import DAY, Span, SpendReport, Trigger, label
from trueup.app.progress import Progress
from trueup.app.services import Services
from trueup.app.spend import accounts, statements
from trueup.app.spend.report import advance, take_due
from trueup.app.spend.sources import NOT_CONFIGURED, cooldown_over, require_configured
from trueup.ledger import cooldowns, settings
from trueup.ledger.database import Topic
from trueup.ledger.people import audit_log
from trueup.ledger.spend import accounts as accounts_table
from trueup.ledger.spend import days, overview, reports, store

LOOK_EVERY = timedelta(seconds=0.2)
# How many cooldowns in a row to sit through. Reports that are left stay queued for a service.
PATIENCE = {Cause.THROTTLED: 12, Cause.UNAVAILABLE: 3}

Announce = Callable[[Cooldown], None]


@dataclass(frozen=True)
class Queued:
    report_ids: list[int]
    lost: dict[tuple[str, str], Span]  # by network and part: days that are no longer kept
    account_problems: list[AccountProblem]

    @property
    def notes(self) -> list[str]:
        lost = [
            f"{label(part)} is lost for {span}: past the retention of {label(network)}."
            for (network, part), span in self.lost.items()
        ]
        return lost + list(map(str, self.account_problems))

    @property
    def lacks_accounts(self) -> bool:
        """Whether the days will stay unfinished even if every report is stored."""
        return any(problem.kind is Impact.BLOCKED for problem in self.account_problems)


def list_accounts(services: Services, announce: Announce) -> None:
    """List each network's accounts. If one does not answer, those of an earlier run will do."""
    if not services.ad_networks:
        raise InputError(NOT_CONFIGURED)
    with services.database.write(Topic.SPEND) as connection:
        cooldowns.lift_pauses(connection, services.now())
    for network in services.ad_networks:
        while True:
            accounts.refresh(services, network)
            with services.database.read() as connection:
                cooldown = cooldowns.active(connection, network, services.now())
                if not cooldown or _hopeless(cooldown) or accounts_table.read(connection, network):
                    break
            announce(cooldown)
            services.sleep(cooldown.until - services.now())


def queue(services: Services, span: Span) -> Queued:
    """Add the reports, and owe the days until they are whole. It calls no network."""
    names = require_configured(services)
    with services.database.write(Topic.SPEND) as connection:
        now, chosen = services.now(), settings.read(connection, SpendSettings)
        for network in names:
            accounts_table.follow(connection, network, chosen, now)
        backlogs = [overview.backlog_of(connection, network, now) for network in names]
        account_problems = [problem for each in backlogs for problem in each.account_problems]
        calendars = [each.calendar for each in backlogs]
        if not any(each.accounts for each in calendars):
            failed = any(each.record.listing_problem for each in backlogs)
            why = " ".join(map(str, account_problems)) or "No ad account has been listed yet."
            raise (ProviderError if failed else InputError)(why)
        wanted = requests.backfill(span, calendars)
        for backlog in backlogs:
            if backlog.calendar.accounts:
                _owe(connection, backlog.calendar, span)
            elif backlog.record.listed_on is None:
                days.ask(connection, backlog.network, (), span)
        lost = {
            (part.network, part.name): Span(span.first, min(span.last, first - DAY))
            for each in calendars
            for part in each.terms
            if span.first < (first := each.oldest_kept(part))
        }
        return Queued(
            reports.admit(connection, wanted, Trigger.BACKFILL, now), lost, account_problems
        )


def _owe(connection: Connection, calendar: Calendar, span: Span) -> None:
    """Owe the days that are still kept. The notes name what was lost before it was ever owed."""
    kept = span.since(calendar.first_kept)
    new = set(kept) - days.asked(connection, calendar.network)
    days.ask(connection, calendar.network, calendar.accounts, kept)
    untracked = [day for day in new if day < (calendar.first_day or date.max)]
    days.note_losses(connection, calendar.network, overview.days(connection, calendar, untracked))


def work_on(services: Services, report_ids: Sequence[int]) -> list[SpendReport]:
    """Take the steps that are due and that no worker has, and return how all the reports stand."""
    for report_id in take_due(services, reports.among(report_ids)):
        advance(services, report_id)
    with services.database.read() as connection:
        return reports.by_id(connection, report_ids)


def wait_for(
    services: Services, report_ids: Sequence[int], show: Progress, announce: Announce
) -> list[SpendReport]:
    """Work on the reports until each has ended, or is behind a cooldown not worth waiting for."""
    announced: set[Cooldown] = set()
    while True:
        found = work_on(services, report_ids)
        left = [report for report in found if report.state.open]
        show(len(found) - len(left), len(found))
        with services.database.read() as connection:
            now = services.now()
            waits = {
                cooldown_over(connection, each.network, each.account_ids, now)
                for each in left
                if each.network in services.ad_networks
            }
        for cooldown in filter(None, waits - announced):
            announce(cooldown)
            announced.add(cooldown)
        if all(cooldown and _hopeless(cooldown) for cooldown in waits):
            return found
        services.sleep(LOOK_EVERY)


def accept(
    services: Services,
    span: Span,
    network: str | None = None,
    by: str = COMMAND_LINE,
    *,
    only_losses: bool = False,
) -> int:
    """Take the networks' last word on the flagged and lost days of `span`, and count the parts."""
    periods.checked(span)
    with services.database.write(Topic.SPEND) as connection:
        now = services.now()
        count = 0 if only_losses else store.accept(connection, span, now, network)
        for calendar in statements.setup(connection, services).in_use:
            if network in (None, calendar.network) and calendar.accounts and not calendar.imported:
                count += _accept_losses(connection, calendar, span)
        if count:
            audit_log.add(connection, now, by, f"Accepted the ad spend of {span} as it is")
        return count


def _accept_losses(connection: Connection, calendar: Calendar, span: Span) -> int:
    # An account that came later has lost its share of the days that can no longer be fetched.
    oldest = calendar.first_kept
    stored = set(span) - days.absent(connection, calendar.network, span)
    days.ask(connection, calendar.network, calendar.accounts, (it for it in stored if it < oldest))
    overview.forget_asked(connection, calendar.network, calendar.clock.now, span)
    found = overview.period(connection, calendar, span)
    return days.note_losses(connection, calendar.network, found, accepted=True)


def _hopeless(cooldown: Cooldown) -> bool:
    return cooldown.strikes > PATIENCE.get(cooldown.cause, -1)
