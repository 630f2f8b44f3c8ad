"""`trueup spend backfill` and `close`: they queue reports, work on them, and wait."""

import sys
from dataclasses import fields
from datetime import date

import click

from domain.backoff import Cooldown
from domain.spend.periods import period_name, typed_month
from domain.spend.rates import NO_CURRENCY
from domain.spend.statement import Adjustment, ClosedMonth, amounts
from domain.spend.values import ReportState, Span, SpendReport
from trueup.app.spend import backfill, closing
from trueup.cli.spend import day
from trueup.cli.spend.statement import print_records
from trueup.cli.terminal import json_option, print_json, print_lines, progress
from trueup.cli.wiring import services


@click.command("backfill")
@click.argument("first", metavar="FROM", type=day)
@click.argument("last", metavar="TO", type=day)
@json_option
def backfill_days(first: date, last: date, as_json: bool) -> None:
    """Fetch the days FROM to TO (YYYY-MM-DD), complete ones too, and wait for them."""
    span = Span(first, last).checked()
    backfill.list_accounts(services(), announce)
    queued = backfill.queue(services(), span)
    print_lines(queued.notes, err=True)
    reports = _wait_for(queued)
    troubled = [report for report in reports if report.state is not ReportState.STORED]
    lines = (
        f"{each.subject}, {each.span}: {each.state}: {each.error or 'it stays queued'}"
        for each in troubled
    )
    print_lines(lines, err=True)
    stored = len(reports) - len(troubled)
    failed = sum(report.state is ReportState.FAILED or report.state.open for report in reports)
    if as_json:
        counts = {"reports": len(reports), "stored": stored, "failed": failed}
        lost = {part: str(days) for (_, part), days in queued.lost.items()}
        print_json({"from": span.first, "to": span.last, **counts, "lost": lost})
    else:
        click.echo(f"Stored {stored} of {len(reports)} reports for {span}.")
    if failed:
        click.echo("The heal keeps asking for these days until they are whole.", err=True)
    sys.exit(1 if failed or queued.lacks_accounts else 0)


def _wait_for(queued: backfill.Queued) -> list[SpendReport]:
    with progress("Reports") as show:
        return backfill.wait_for(services(), queued.report_ids, show, announce)


def announce(cooldown: Cooldown) -> None:
    until = cooldown.until.isoformat(timespec="seconds")
    wait = "" if cooldown.cause.needs_person else f"; cooling down until {until}"
    print_lines([f"{cooldown.detail}{wait}."], err=True)


@click.command()
@click.argument("typed", metavar="YYYY-MM")
@click.option(
    "--currency", metavar="CODE", help="By default spend_currency. `none`: no conversion."
)
@json_option
def close(typed: str, currency: str | None, as_json: bool) -> None:
    """Fetch a month again and record its statement. For a closed one, show what has moved since."""
    month = typed_month(typed)
    if earlier := closing.read(services(), month).closed:
        if currency and currency.upper() != (earlier.currency or NO_CURRENCY.upper()):
            again = (
                f"To close it in another currency, run `trueup spend reopen {month.first:%Y-%m}`."
            )
            print_lines([f"--currency changes no recorded statement. {again}"], err=True)
    else:
        if services().ad_networks:
            backfill.list_accounts(services(), announce)
        _wait_for(closing.begin(services(), month, currency))
        closing.finish(services(), month, give_up=True)
    outcome = closing.read(services(), month)
    obstacles = [] if outcome.closed else closing.obstacles(services(), month)
    closed, adjustments = outcome.closed, list(map(vars, outcome.adjustments))
    if as_json:
        reopened = [_recorded(it.statement) | {"reopened_at": it.at} for it in outcome.reopened]
        print_json(
            {"month": f"{month.first:%Y-%m}", "closed": bool(closed), **_recorded(closed)}
            | {"adjusted_by": outcome.adjusted_by, "adjustments": adjustments}
            | {"notes": closed.notes if closed else [*obstacles, *outcome.problems]}
            | {"earlier": reopened}
        )
    if not closed:
        refusal = f"{period_name(month)} is not whole, so nothing was recorded."
        print_lines([refusal, *obstacles, *outcome.problems], err=True)
        sys.exit(1)
    if not as_json:
        when = f"{closed.closed_at:%Y-%m-%d %H:%M} UTC"
        said = f"{period_name(month)} was closed at {when}: {amounts(closed.cost)}, {closed.state}."
        print_lines([said, *closed.notes])
        for each in outcome.reopened:
            cost = amounts(each.statement.cost)
            print_lines([f"An earlier statement, of {cost}, was reopened on {each.at:%Y-%m-%d}."])
        if adjustments:
            print_lines([f"Adjustments since: {amounts(outcome.adjusted_by, '+')}"])
            print_records([field.name for field in fields(Adjustment)], adjustments)


def _recorded(closed: ClosedMonth | None) -> dict[str, object]:
    return {it: getattr(closed, it, None) for it in ("closed_at", "closed_by", "cost", "state")}
