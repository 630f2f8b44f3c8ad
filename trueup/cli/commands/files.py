"""The commands that read a file into the ledger, or write one from it."""

from pathlib import Path

import click

from domain.field.states import State, typed_states
from domain.glossary.terms import Term
from domain.people.launch import CatalogSelection
from domain.plurals import count
from domain.settings import from_typed
from domain.text.segments import as_parts, words_of
from trueup.app import glossary as operations
from trueup.app.files import ReadOptions, glossary_export, read_glossary
from trueup.app.files.exporting import export_catalog
from trueup.app.files.importing import import_file
from trueup.app.files.reading import read_file
from trueup.cli import options as flags
from trueup.cli.terminal import json_option, print_answer, print_json, print_table, progress
from trueup.cli.wiring import ledger_services, services


@click.command()
@click.argument("path", metavar="FILE", type=flags.IN)
@click.option(
    "--prune",
    is_flag=True,
    help="Remove products that this file does not have. Their translations return with them.",
)
@click.option("--dry-run", is_flag=True, help="Say what it would change, and store nothing.")
@json_option
@flags.catalog_options
def import_(
    path: Path, prune: bool, dry_run: bool, as_json: bool, options: ReadOptions, replacing: bool
) -> None:
    """FILE is a catalog or an edited review sheet, as CSV or a workbook; or XLIFF or TMX."""
    with progress("Reading") as advance:
        file = read_file(services(), path, options=options)
        done = import_file(
            services(), file, advance, prune=prune, replacing=replacing, dry_run=dry_run
        )
    sample = (f"“{it.replaced or ''}” → “{it.text or ''}”"[:200] for it in done.sample[:10])
    undo = [f"To take it back: trueup undo {done.change}"] * bool(done.change)
    record = {name: value for name, value in vars(done).items() if name != "sample"}
    print_answer(as_json, record, [*(sample if dry_run else ()), *done.notices, done, *undo])


@click.command()
@click.argument("out", type=flags.OUT)
@flags.format_option
@click.option("--to", help="Languages to export. Default: the languages setting.")
@flags.selection_options
@click.option("--state", default="", help=f"Only text in these states: {','.join(State)}.")
@flags.force_option
@json_option
def export(
    out: Path,
    format_: str | None,
    to: str | None,
    selection: CatalogSelection,
    state: str,
    force: bool,
    as_json: bool,
) -> None:
    piped = flags.takes_standard_output(out, as_json)
    which = from_typed("languages", to) if to else None, typed_states(state)
    with progress("Writing") as advance:
        done = export_catalog(
            ledger_services(), out, format_, *which, advance, force=force, selection=selection
        )
    size = count(done.rows, "row")
    if done.words is not None:
        size = f"{count(done.rows, 'sentence')} of {count(done.words, 'word')}"
    record = {name: value for name, value in vars(done).items() if value is not None}
    print_answer(as_json, record, [f"Wrote {size} to {out}."], err=piped)


@click.command()
@click.argument("path", metavar="[FILE]", required=False, type=flags.IN)
@click.option("--remove", multiple=True, metavar="TERM", help="Remove a term in every language.")
@click.option("--dry-run", is_flag=True, help="Say what would be redone, and save nothing.")
@click.option("--out", type=flags.OUT, help="Write the glossary to this CSV file.")
@flags.force_option
@flags.sheet_option
@flags.encoding_option
@json_option
def glossary(
    path: Path | None,
    remove: tuple[str, ...],
    dry_run: bool,
    out: Path | None,
    force: bool,
    sheet: str,
    encoding: str,
    as_json: bool,
) -> None:
    """FILE is a CSV or workbook of terms to add. Machine text with a changed term is redone."""
    if out and dry_run:
        raise click.UsageError("--dry-run writes nothing: leave out --out.")
    piped = out is not None and flags.takes_standard_output(out, as_json)
    if out:
        glossary_export.check(services(), out, force=force)
    options = ReadOptions(encoding=encoding, sheet=sheet)
    added = read_glossary(path, options=options) if path else []
    removed = operations.terms_named(services(), remove)
    forecast = operations.forecast(services(), added, removed)
    if not dry_run:
        operations.save(services(), added, removed)
    if out:
        glossary_export.save(services(), out)
    terms, redone = operations.terms(services()), forecast.fields
    broken = [
        {"language": language, "title": row.at.title, "field": row.at.place.field, "text": text}
        for language, row in forecast.broken
        for text in [words_of(as_parts(row.text or ""))]
    ]
    if as_json:
        print_json({"terms": terms, "redone": redone, "broken": broken})
        return
    if dry_run:
        click.echo(f"Nothing was saved. {count(redone, 'field')} would be redone.")
    elif out:
        changed = f" {count(redone, 'field')} will be redone." * bool(added or removed)
        click.echo(f"Wrote {count(len(terms), 'term')} to {out}.{changed}", err=piped)
    else:
        print_table(map(_listed, terms))
        click.echo(f"{count(len(terms), 'term')}. {count(redone, 'field')} will be redone.")
    if broken and not piped:
        click.echo("People wrote these without the term. They stay until you correct them:")
        print_table(tuple(each.values()) for each in broken)


def _listed(term: Term) -> tuple[str, ...]:
    return term.term, term.language or "all", term.translation or "(kept)", "vendor" * term.vendor
