from dataclasses import asdict
from pathlib import Path

import click

from domain.glossary.terms import Term
from domain.plurals import count
from domain.text.segments import as_parts, words_of
from trueup.app import glossary
from trueup.app.files import ReadOptions, glossary_export
from trueup.cli.commands.export import OUT, force_option, takes_standard_output
from trueup.cli.file_options import encoding_option, sheet_option
from trueup.cli.terminal import json_option, print_json, print_table
from trueup.cli.wiring import services


@click.command()
@click.argument("path", metavar="[FILE]", required=False, type=click.Path(path_type=Path))
@click.option("--remove", multiple=True, metavar="TERM", help="Remove a term in every language.")
@click.option("--dry-run", is_flag=True, help="Say what would be redone, and save nothing.")
@click.option("--out", type=OUT, help="Write the glossary to this CSV file.")
@force_option
@sheet_option
@encoding_option
@json_option
def command(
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
    piped = out is not None and takes_standard_output(out, as_json)
    if out:
        glossary_export.check(services(), out, force=force)
    options = ReadOptions(encoding=encoding, sheet=sheet)
    added = glossary.terms_in_file(path, options=options) if path else []
    removed = glossary.terms_named(services(), remove)
    forecast = glossary.forecast(services(), added, removed)
    if not dry_run:
        glossary.save(services(), added, removed)
    if out:
        glossary_export.save(services(), out)
    terms, redone = glossary.terms(services()), forecast.fields
    broken = [
        {"language": language, "title": row.at.title, "field": row.at.place.field, "text": text}
        for language, row in forecast.broken
        for text in [words_of(as_parts(row.text or ""))]
    ]
    if as_json:
        print_json({"terms": [asdict(term) for term in terms], "redone": redone, "broken": broken})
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
