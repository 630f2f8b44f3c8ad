"""Ad spend, for each network: what keeps days from completing, and the days that are not right."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from shlex import quote

from domain.spend.backlog import Backlog
from domain.spend.values import DAY, Span, SpendReport, in_runs, label
from trueup.app.attention.alert import Alert, Button, Facts, SpendAction, Trouble
from trueup.ledger.spend import accounts as spend_accounts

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
                "Set them again, or retire each account.",
                subject=backlog.network,
                actions=(_retire(first),),
            )
    yield from _unimported(facts)


def _unimported(facts: Facts) -> Iterator[Alert]:
    """Files come once a month, so only a month that has ended without one needs a person."""
    last = facts.now.date().replace(day=1) - DAY
    for account in (it for it in spend_accounts.read(facts.connection) if it.imported):
        owed = Span(account.first_day or date.max, last)
        if days := sorted(set(owed) - spend_accounts.stored_days(facts.connection, account)):
            yield Alert(
                Trouble.SPEND_NOT_IMPORTED,
                f"{account} has not been imported for {_named(days)}, so totals are too low.",
                "Import its file for these days, or retire it if it has no more spend.",
                Button.IMPORT,
                command=f"trueup spend import FILE --network {account.network}",
                subject=f"{account.network} {account.id}",
                actions=(_retire(account.id),),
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
            actions = (_retire(concern.account_id),) if concern.account_id else ()
            yield Alert(
                CONCERNS[concern.kind.name], concern.message, concern.remedy, actions=actions
            )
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
        way_out, action = _way_out(backlog, report, dates)
        alert = _about_days(
            dates,
            Trouble.SPEND_FETCH_FAILED,
            f"{what} {_named(dates)} failed for {report.subject}: {report.error}.",
            f"It is tried again later, or now if you fetch them. {way_out}",
            _fetch(dates),
            action,
        )
        yield replace(alert, subject=" ".join(accounts))


def _way_out(
    backlog: Backlog, report: SpendReport, days: Sequence[date]
) -> tuple[str, SpendAction]:
    if report.row_count:  # it was read, and failed only for a cost or a total that it lacks
        return "You can also accept the days as they are.", _accept(backlog, days)
    return "If the account is closed for good, retire it.", _retire(report.account_ids[0])


def _given_up(backlog: Backlog) -> set[date]:
    return {*backlog.expired} - {*backlog.in_flight}


def _expired(backlog: Backlog, days: Sequence[date]) -> Alert:
    name = label(backlog.network)
    message = f"The heal has given up on {name} for {_named(days)}, so totals are too low."
    remedy, actions = "Fetch them while the network still keeps them.", [_fetch(days)]
    failures = [each for day in backlog.failed if day.day in days for each in day.failures]
    if last := max(failures, key=lambda each: each.id, default=None):
        message += f" The last try failed for {last.subject}: {last.error}."
        way_out, action = _way_out(backlog, last, days)
        remedy, actions = f"{remedy} {way_out}", [*actions, action]
    return _about_days(days, Trouble.SPEND_DAYS_EXPIRED, message, remedy, *actions)


def _days(backlog: Backlog) -> Iterator[Alert]:
    name = label(backlog.network)
    explained = {*backlog.in_flight, *(day.day for day in backlog.failed)}
    if days := [day for day in backlog.overdue if day not in explained]:
        message = f"{name} is overdue for {_named(days)}."
        remedy = "The heal takes one day an hour. Fetching them now is quicker."
        yield _about_days(days, Trouble.SPEND_DAYS_OVERDUE, message, remedy, _fetch(days))
    if days := sorted(_given_up(backlog)):
        yield _expired(backlog, days)
    if days := backlog.newly_lost:
        yield _about_days(
            days,
            Trouble.SPEND_DAYS_LOST,
            f"{name} no longer keeps what is missing for {_named(days)}, so totals are too low.",
            "Take the figures from its invoices. Accepting the loss ends this notice and lets the"
            " month close. Totals still name the gap.",
            _accept(backlog, days),
        )
    if days := backlog.unsettled:
        yield _about_days(
            days,
            Trouble.SPEND_NIGHTLY_MISSED,
            f"The nightly for {name} keeps being missed, so {_named(days)} may be out of date.",
            f"Keep a worker running from 03:00 to 05:59 {backlog.calendar.clock.zone} time.",
            _fetch(days),
        )
    if days := backlog.mismatched:
        yield _about_days(
            days,
            Trouble.SPEND_MISMATCH,
            f"A later report of {name} left out spend for {_named(days)}, which was kept.",
            "Fetch them again. If the network's console agrees with the report, accept it, which"
            " drops the kept spend.",
            _fetch(days),
            _accept(backlog, days),
        )


def _fetch(days: Sequence[date]) -> SpendAction:
    command = f"trueup spend backfill {days[0]} {days[-1]}"
    return SpendAction("backfill", "Fetch them", {"first": days[0], "last": days[-1]}, command)


def _accept(backlog: Backlog, days: Sequence[date]) -> SpendAction:
    """Name the network, since accepting can drop spend and only its console was checked."""
    network = backlog.network
    command = f"trueup spend accept {days[0]} {days[-1]} --network {network.removesuffix('_ads')}"
    fields = {"first": days[0], "last": days[-1], "network": network}
    return SpendAction("accept", "Accept", fields, command)


def _retire(id: str) -> SpendAction:
    return SpendAction(
        "retire", f"Retire {id}", {"account": id}, f"trueup spend retire {quote(id)}"
    )


def _about_days(
    days: Sequence[date], code: Trouble, message: str, remedy: str, *actions: SpendAction
) -> Alert:
    return Alert(code, message, remedy, Button.SPEND, Span(days[0], days[-1]), actions=actions)


def _named(days: Sequence[date]) -> str:
    runs = in_runs(days)
    return runs if runs.count(",") < MOST_RUNS else f"{len(days)} days from {days[0]} to {days[-1]}"
