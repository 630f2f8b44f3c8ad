import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from domain.plurals import count
from domain.sweep.tick import Reason
from trueup.app.files import ReadOptions, translating
from trueup.app.progress import Progress
from trueup.app.sweep.estimate import estimate_file
from trueup.app.sweep.reasons import explain
from trueup.cli import options as flags
from trueup.cli.terminal import json_option, print_answer, print_lines, progress
from trueup.cli.wiring import services


@click.command()
@click.argument("path", metavar="FILE", type=flags.IN)
@click.option("--to", help="Target languages, such as de,fr. Default: the languages setting.")
@click.option("--out", type=flags.OUT, help="Where to write the result.")
@flags.format_option
@click.option("--dry-run", is_flag=True, help="Count the work and its cost, and change nothing.")
@flags.force_option
@json_option
@flags.catalog_options
def command(
    path: Path,
    to: str | None,
    out: Path | None,
    format_: str | None,
    dry_run: bool,
    force: bool,
    as_json: bool,
    options: ReadOptions,
    replacing: bool,
) -> None:
    """Only what is new or changed since the last run is sent to the engine."""
    plan = translating.plan(services(), path, to, options, replacing=replacing)
    print_lines(plan.file.notices, err=True)
    if dry_run:
        cost = estimate_file(services(), plan.settings, plan.file)
        print_answer(as_json, cost, [cost])
        return
    if out is None:
        raise click.UsageError("Missing option '--out'.")
    piped = flags.takes_standard_output(out, as_json)
    done = translating.translate(
        services(),
        plan,
        out,
        format_,
        force=force,
        reading=progress("Reading"),
        translating=_translating(),
        writing=progress("Writing"),
    )
    run = {"reason": done.outcome.reason, "detail": done.outcome.detail, "models": plan.models}
    written = {"characters": done.characters, "rows": done.rows, "out": out}
    lines = [*_lines(plan, done), f"Wrote {count(done.rows, 'row')} to {out}."]
    print_answer(as_json, run | written | vars(done.summary), lines, err=piped)
    sys.exit(1 if done.summary.undone else 0)


@contextmanager
def _translating() -> Iterator[Progress]:
    """Show a progress bar, and explain the wait after Ctrl-C."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with progress(
            "Translating", lambda: f"{services().characters_sent:,} characters sent"
        ) as advance:
            yield advance
    except KeyboardInterrupt:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        print_lines(["Waiting for the calls under way. Ctrl-C again abandons them."], err=True)
        raise


def _lines(plan: translating.Plan, done: translating.Translated) -> Iterator[str]:
    summary, models = done.summary, " and ".join(sorted(set(plan.models.values())))
    yield (
        f"{count(summary.resources, 'resource')} into {', '.join(plan.settings.targets)} "
        f"with {models}: sent {done.characters:,} characters."
    )
    yield from summary.lines(plan.settings)
    if summary.undone:
        yield f"{count(summary.undone, 'job is', 'jobs are')} left undone."
    if done.outcome.reason is not Reason.OK:
        yield explain(done.outcome)
