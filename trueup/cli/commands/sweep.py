"""The commands that give the sweep work. Each can show the cost first."""

import click

from domain.field.wordings import Change, Via
from domain.people.launch import CatalogSelection
from domain.people.users import COMMAND_LINE
from domain.plurals import count
from domain.sweep.tick import Reason
from trueup.app import settings
from trueup.app.people import launches
from trueup.app.sweep import cost, rereading
from trueup.app.sweep.reasons import explain
from trueup.app.sweep.retranslating import MOST_SAMPLED, Comparison, Retranslation
from trueup.app.sweep.tick import tick
from trueup.cli.options import selection_options, shop_option
from trueup.cli.terminal import json_option, print_answer
from trueup.cli.wiring import services

cost_option = click.option("--dry-run", is_flag=True, help="Show the cost, and stop.")
yes_option = click.option("--yes", is_flag=True, help="Show the cost, and start without asking.")


@click.command()
@click.option("--dry-run", is_flag=True, help="Count what all the work left would cost, and stop.")
@click.option("--to", help="With --dry-run and a live shop: count for these languages.")
@shop_option
@json_option
def sweep(dry_run: bool, to: str | None, shop: str, as_json: bool) -> None:
    """It ignores sweep_enabled and leaves the schedule alone. Its jobs wait for a worker."""
    if to and not dry_run:
        raise click.UsageError("--to needs --dry-run. A sweep uses the languages setting.")
    if dry_run:
        print_answer(as_json, found := cost.of_all_work(services(), to, shop), [found])
        return
    outcome = tick(services(), automatic=False, shop=shop)
    started = f"enqueued {count(outcome.enqueued, 'job')}."
    said = f"{outcome.reason}: {started if outcome.reason is Reason.OK else explain(outcome)}"
    print_answer(as_json, outcome.record(services().now()), [said])


@click.command()
@selection_options
@click.option("--to", help="Only these languages, such as de,fr.")
@cost_option
@click.option(
    "--sample",
    type=click.IntRange(1, MOST_SAMPLED),
    help="Show this many fields, old beside new, and stop. Only they are paid for.",
)
@yes_option
@json_option
def retranslate(
    selection: CatalogSelection,
    to: str | None,
    dry_run: bool,
    sample: int | None,
    yes: bool,
    as_json: bool,
) -> None:
    """It shows the cost first, and asks. People's text stays, and `trueup undo` takes it back."""
    work = Retranslation(services(), settings.for_run(services(), to), selection)
    if sample and not dry_run:
        compared = work.sample(sample)
        lines = (line for each in compared for line in _old_beside_new(each))
        print_answer(as_json, [each._asdict() for each in compared], lines)
        return
    print_answer(as_json, found := work.cost(quick=False).estimate, [found])
    if dry_run or not found.fields:
        return
    if not yes:
        click.confirm("Start?", abort=True, err=True)
    change = Change(Via.RETRANSLATE, COMMAND_LINE, str(selection))
    if fields := work.start(change):
        then = f"`trueup undo {change.id}` brings the old text back."
        said = f"The service, or your next `translate`, redoes {count(fields, 'field')}. {then}"
        click.echo(said, err=True)


def _old_beside_new(it: Comparison) -> list[str]:
    lines = [it.source, f"  {it.language}, old: {it.old}", f"  {it.language}, new: {it.new}"]
    return [*lines, f"  waits: {it.note}"] if it.note else lines


@click.command()
@cost_option
@yes_option
@click.option("--skip", is_flag=True, help="Leave that text unread, and stop offering this.")
@json_option
def judge(dry_run: bool, yes: bool, skip: bool, as_json: bool) -> None:
    """It shows the cost first, and asks. New text is read without this command."""
    if not skip:
        found = rereading.cost(services(), quick=False).estimate
        print_answer(as_json, found, [rereading.WHAT_HAPPENS, found])
    if not dry_run:
        if not (yes or skip):
            click.confirm("Start?", abort=True, err=True)
        rereading.decide(services(), COMMAND_LINE, read=not skip)
        then = "It is left unread." if skip else "The service, or your next `translate`, reads it."
        click.echo(then, err=True)


@click.command()
@selection_options
@click.option("--undo", is_flag=True, help="Leave them out again. Their translations stay.")
@cost_option
@json_option
def prelaunch(selection: CatalogSelection, undo: bool, dry_run: bool, as_json: bool) -> None:
    """The sweep then keeps them whole, as it does active products. Other drafts stay left out."""
    if not (selection or undo):
        raise click.UsageError("Choose the drafts with --tag, --category or --changed-since.")
    stored = settings.for_run(services(), None)
    ids = launches.drafts(services(), selection, stored, undo=undo)
    asked = cost.of_resources(services(), stored, () if undo else ids, quick=False).estimate
    if not dry_run:
        launches.translate_ahead(services(), ids, COMMAND_LINE, undo=undo)
    drafts, size = count(len(ids), "draft"), count(asked.characters, "character")
    what = f"leave out {drafts} again" if undo else f"translate {drafts}: {size}"
    said = f"The sweep {'would' if dry_run else 'will'} {what}."
    print_answer(as_json, {"drafts": len(ids), "characters": asked.characters}, [said])
