"""`trueup heal`."""

import sys

import click

from domain.backoff import Cause
from domain.spend.values import label
from trueup.app.spend import passes
from trueup.app.spend.heal import Pass
from trueup.app.spend.sources import NOT_CONFIGURED
from trueup.app.status import status
from trueup.cli.terminal import json_option, print_json, print_lines
from trueup.cli.wiring import services


@click.command()
@json_option
def command(as_json: bool) -> None:
    """It queues each network's oldest missing day for a worker, and does not wait for it."""
    if not services().ad_networks:
        click.echo(NOT_CONFIGURED, err=True)
        if as_json:
            spend = status(services()).spend
            print_json({"dispatched": None, "pending": spend.pending, "cooldown": spend.cooldown})
        return
    made = passes.manual(services())
    if as_json:
        print_json(
            _record(made) | {"networks": {each.backlog.network: _record([each]) for each in made}}
        )
    else:
        print_lines(line for each in made for line in _in_words(each))
    troubled = [each.backlog for each in made if each.backlog.problem]
    print_lines((str(backlog.problem) for backlog in troubled), err=True)
    if any(not (each.cooldown and each.cooldown.cause is Cause.THROTTLED) for each in troubled):
        sys.exit(1)


def _record(made: list[Pass]) -> dict[str, object]:
    return {
        "dispatched": min((each.dispatched for each in made if each.dispatched), default=None),
        "pending": sorted({day for each in made for day in each.backlog.pending}),
        "cooldown": any(each.backlog.cooling_down for each in made),
    }


def _in_words(made: Pass) -> list[str]:
    pending = ", ".join(map(str, made.backlog.pending)) or "none"
    return [label(made.backlog.network), f"  Pending: {pending}", f"  {made.in_words}"]
