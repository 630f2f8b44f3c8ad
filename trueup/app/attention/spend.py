"""Ad spend, for each network: what keeps days from completing, and the days that are not right."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta

from domain.spend.backlog import Backlog
from domain.spend.values import Span, SpendReport, in_runs, label
from trueup.app.attention.alert import Alert, Button, Facts, Trouble

LATE_PASS = timedelta(hours=2)
MOST_RUNS = 5
CONCERNS = {
    "BLOCKED": Trouble.SPEND_BLOCKED,
    "LEFT_OUT": Trouble.SPEND_ACCOUNTS_LEFT_OUT,
    "EXPIRING": Trouble.SPEND_EXPIRING,
}
# What follows from a network that cannot be called.
EFFECTS = (Trouble.SPEND_FETCH_FAILED, Trouble.SPEND_DAYS_OVERDUE, Trouble.SPEND_NIGHTLY_MISSED)


def entries(facts: Facts) -> Iterator[Alert]:
    for backlog in facts.backlogs:
        if facts.spend.networks[backlog.network].configured:
            for each in (*_causes(facts, backlog), *_failures(backlog), *_days(backlog)):
                yield replace(each, subject=f"{backlog.network} {each.subject}".strip())
        elif backlog.calendar.accounts and backlog.pending:
            first = backlog.calendar.accounts[0].id
            yield Alert(
                Trouble.SPEND_BLOCKED,
                f"{label(backlog.network)} was connected, but its variables are no longer set.",
                f"Set them again, or give up each account, as with `trueup spend retire {first}`.",
                subject=backlog.network,
            )


def _causes(facts: Facts, backlog: Backlog) -> Iterator[Alert]:
    network, cooldown = backlog.network, backlog.cooldown
    if cooldown and facts.is_lasting(cooldown):
        doctor = (
            f"`trueup doctor {network.removesuffix('_ads')}` checks the token and the accounts."
        )
        button = Button.RETRY if cooldown.cause.needs_person else None
        yield Alert(
            Trouble.SPEND_BLOCKED, cooldown.described(facts.now), doctor, button, explains=EFFECTS
        )
    for concern in backlog.account_problems:
        if not (cooldown and facts.is_lasting(cooldown) and cooldown.detail in concern.message):
            yield Alert(CONCERNS[concern.kind.name], concern.message, concern.remedy)
    last_pass = facts.spend.networks[network].last_pass
    if facts.workers and last_pass and facts.now - last_pass.at > LATE_PASS:
        yield Alert(
            Trouble.SPEND_HEAL_OVERDUE,
            f"The last pass for {label(network)} was at {last_pass.at:%Y-%m-%d %H:%M} UTC.",
            "Check that `periodiq actors` runs, and that the workers have the ad keys.",
        )


def _failures(backlog: Backlog) -> Iterator[Alert]:
    """Yield an entry for each set of accounts whose reports failed, with the latest error."""
    days: dict[tuple[str, ...], list[date]] = defaultdict(list)
    latest: dict[tuple[str, ...], tuple[int, SpendReport, bool]] = {}
    expired = _given_up(backlog)
    for day in backlog.failed:
        if day.day in expired or (day.mismatched and not day.missing):
            continue  # another entry has it
        for report in day.failures:
            accounts = tuple(report.account_ids)
            days[accounts].append(day.day)
            found = (report.id, report, day.state.whole)
            latest[accounts] = max(latest.get(accounts, found), found, key=lambda each: each[0])
    for accounts, (_, report, again) in latest.items():
        dates = sorted(set(days[accounts]))
        what = "Fetching again" if again else f"The {report.trigger} of"
        alert = _about_days(
            dates,
            Trouble.SPEND_FETCH_FAILED,
            f"{what} {_named(dates)} failed for {report.subject}: {report.error}.",
            f"`trueup spend backfill {dates[0]} {dates[-1]}` tries again now."
            f" {_way_out(backlog, report, dates)}",
        )
        yield replace(alert, subject=" ".join(accounts))


def _way_out(backlog: Backlog, report: SpendReport, days: Sequence[date]) -> str:
    if report.row_count:  # it was read, and failed only for a cost or a total that it lacks
        return f"To take the days as they are, run `{_accept(backlog, days)}`."
    return f"If the account is closed for good, run `trueup spend retire {report.account_ids[0]}`."


def _given_up(backlog: Backlog) -> set[date]:
    return {*backlog.expired} - {*backlog.in_flight}


def _expired(backlog: Backlog, days: Sequence[date]) -> Alert:
    name, span = label(backlog.network), Span(days[0], days[-1])
    message = f"The heal has given up on {name} for {_named(days)}, so totals are too low."
    remedy = f"Fetch them on the page, or run `trueup spend backfill {span.first} {span.last}`."
    failures = [each for day in backlog.failed if day.day in days for each in day.failures]
    if last := max(failures, key=lambda each: each.id, default=None):
        message += f" The last try failed for {last.subject}: {last.error}."
        remedy += f" {_way_out(backlog, last, days)}"
    return Alert(Trouble.SPEND_DAYS_EXPIRED, message, remedy, Button.FETCH, span)


def _days(backlog: Backlog) -> Iterator[Alert]:
    name = label(backlog.network)
    explained = {*backlog.in_flight, *(day.day for day in backlog.failed)}
    if days := [day for day in backlog.overdue if day not in explained]:
        remedy = "The heal takes one day an hour. `trueup spend backfill FROM TO` is quicker."
        yield _about_days(
            days, Trouble.SPEND_DAYS_OVERDUE, f"{name} is overdue for {_named(days)}.", remedy
        )
    if days := sorted(_given_up(backlog)):
        yield _expired(backlog, days)
    if days := backlog.newly_lost:
        yield _about_days(
            days,
            Trouble.SPEND_DAYS_LOST,
            f"{name} no longer keeps what is missing for {_named(days)}, so totals are too low.",
            f"Take the figures from its invoices. `{_accept(backlog, days)}`"
            " ends this notice, and totals still name the gap.",
        )
    if days := backlog.unsettled:
        message = (
            f"The nightly for {name} keeps being missed, so {_named(days)} may be out of date."
        )
        remedy = (
            f"Keep a worker running from 03:00 to 05:59 {backlog.calendar.clock.zone} time,"
            f" or run `trueup spend backfill {days[0]} {days[-1]}`."
        )
        yield _about_days(days, Trouble.SPEND_NIGHTLY_MISSED, message, remedy)
    if days := backlog.mismatched:
        yield _about_days(
            days,
            Trouble.SPEND_MISMATCH,
            f"A later report of {name} left out spend for {_named(days)}, which was kept.",
            f"Run `trueup spend backfill {days[0]} {days[-1]}`. If the network's console agrees"
            f" with the report, run `{_accept(backlog, days)}`.",
        )


def _accept(backlog: Backlog, days: Sequence[date]) -> str:
    """Name the network, since accepting can drop spend and only its console was checked."""
    network = backlog.network.removesuffix("_ads")
    return f"trueup spend accept {days[0]} {days[-1]} --network {network}"


def _about_days(days: Sequence[date], code: Trouble, message: str, remedy: str) -> Alert:
    return Alert(code, message, remedy, Button.SPEND, Span(days[0], days[-1]))


def _named(days: Sequence[date]) -> str:
    runs = in_runs(days)
    return runs if runs.count(",") < MOST_RUNS else f"{len(days)} days from {days[0]} to {days[-1]}"
