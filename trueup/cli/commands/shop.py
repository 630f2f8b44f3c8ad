"""The commands that connect a live shop, and show or take back what is written to it."""

import sys
from collections.abc import Iterator

import click

from domain.catalog.shops import bare
from domain.field.wordings import Change, Via
from domain.people.launch import CatalogSelection
from domain.people.users import COMMAND_LINE
from domain.plurals import count
from domain.settings import SweepSettings
from domain.shop.interface import Write
from trueup.app.review import approving
from trueup.app.shop.preview import preview
from trueup.app.shop.unpublishing import withdrawal
from trueup.cli.options import selection_options, shop_option
from trueup.cli.terminal import json_option, print_json, print_lines, progress
from trueup.cli.wiring import ledger_services, services

FIELDS_SHOWN, CHARACTERS_SHOWN, ERRORS_SHOWN = 50, 200, 10


@click.group()
def shop() -> None:
    pass


@shop.command()
@click.argument("tables", metavar="TABLE...", nargs=-1, required=True)
@click.option("--replace", is_flag=True, help="Write over a catalog.toml that is already there.")
@shop_option
def init(tables: tuple[str, ...], replace: bool, shop: str) -> None:
    """Look at the tables in TRUEUP_CATALOG_URL, and write catalog.toml.

    The first TABLE has a row for each product, even if its text is in another. Any more hold
    categories, pages or other text. Nothing in the shop is changed.
    """
    from trueup.app.shop.configuring import configure

    done = configure(ledger_services(), tables, replace=replace, shop=shop)
    choose = "" if done.languages else "`trueup settings languages=de,fr`, then "
    print_lines([*done.findings, "", f"Wrote {done.path}."])
    print_lines([f"Next: {choose}`trueup run`. `trueup publish` then shows what it would write."])


@shop.command()
@shop_option
def reclaim(shop: str) -> None:
    """Give the machine the text in review that may not be a person's.

    That is what a restore left in doubt, and what looks like a copy of the source. It is
    translated again and replaced in the shop, so first approve any that a person wrote.
    """
    change = Change(Via.COMMAND, COMMAND_LINE, "shop reclaim")
    fields = approving.reclaim(ledger_services(), change, shop)
    print_lines([f"{count(fields, 'field')} will be translated again."])


@click.command()
@click.option("--all", "everything", is_flag=True, help="Show every change, in full.")
@shop_option
@json_option
def publish(everything: bool, shop: str, as_json: bool) -> None:
    """A dry run: it reads the shop and writes nothing. The service writes once publish is on."""
    found = preview(services(), shop)
    if as_json:
        changes = list(map(_record, found.writes))
        print_json({"publish": found.settings.publish, "review": found.review, "changes": changes})
        return
    if everything:
        shown = 0
        for write in found.writes:
            print_lines(_lines(write, None))
            shown += 1
        click.echo(f"{count(shown, 'field')} would be written.")
    else:
        writes, summary = found.first(FIELDS_SHOWN)
        print_lines(line for write in writes for line in _lines(write, CHARACTERS_SHOWN))
        click.echo(summary + " --all shows the rest." * (len(writes) == FIELDS_SHOWN))
    print_lines(_advice(found.settings, found.review))


@click.command()
@click.option("--to", required=True, metavar="LANGUAGES", help="Such as es, or es,it.")
@selection_options
@click.option("--dry-run", is_flag=True, help="List what would be removed, and change nothing.")
@json_option
def unpublish(to: str, selection: CatalogSelection, dry_run: bool, as_json: bool) -> None:
    """What a person wrote stays in the shop. trueup keeps its text, and can publish it again."""
    found, changes = withdrawal(services(), to, selection), []
    if dry_run:
        changes = list(found.preview())
    else:
        with progress("Unpublishing") as advance:
            found.carry_out(COMMAND_LINE, advance)
    removed, tense = (len(changes), "would be") if dry_run else (found.removed, "now")
    if as_json:
        counts = {"removed": removed, "kept": found.kept, "errors": found.errors}
        print_json(counts | {"changes": list(map(_record, changes))} if dry_run else counts)
    else:
        print_lines(
            f"{it.kind} {it.key}, {it.source.field}, {it.language}: {it.old!s:.{CHARACTERS_SHOWN}}"
            for it in changes
        )
        click.echo(f"{count(removed, 'field')} {tense} removed from the shop.")
        if found.kept:
            kept = count(found.kept, "field")
            click.echo(f"The shop's own text, or a person's, stays in {kept} of these resources.")
        if found.stops_publishing:
            off = "would be switched off" if dry_run else "is now off"
            click.echo(f"Publishing {off} for {to}, so that the text is not written again.")
    print_lines((f"Error: {error}" for error in found.errors[:ERRORS_SHOWN]), err=True)
    sys.exit(1 if found.errors else 0)


def _record(write: Write) -> dict[str, str | None]:
    return {
        "kind": write.kind,
        "key": bare(write.key),
        "field": write.source.field,
        "language": write.language,
        "source": write.source.text,
        "old": write.old,
        "new": write.new,
    }


def _lines(write: Write, length: int | None) -> Iterator[str]:
    yield f"{write.kind} {write.key}, {write.source.field}, {write.language}"
    old, new = write.old or "(nothing)", write.new
    # A long text is shown from just before the first difference.
    pairs = enumerate(zip(old, new, strict=False))
    same = next((n for n, (was, now) in pairs if was != now), min(len(old), len(new)))
    start = max(same - length // 2, 0) if length else 0
    end = length and start + length
    for label, text in (("old", old), ("new", new)):
        more = "…" if end and len(text) > end else ""
        yield f"  {label}: {'…' if start else ''}{text[start:end]}{more}"


def _advice(settings: SweepSettings, review: int) -> Iterator[str]:
    if review:
        yield f"{count(review, 'field')} in review will not be written until approved."
    if not settings.publish:
        yield "Publishing is off. Switch it on with `trueup settings publish=true`."
    elif not settings.translations_enabled:
        yield "Nothing is written until `trueup settings translations_enabled=true`."
    elif settings.writes_stopped:
        yield "Writes are stopped until `trueup settings writes_stopped=false`."
    else:
        only = "" if settings.publish is True else f" for {', '.join(settings.publish)}"
        yield f"Publishing is on{only}: a running service (`trueup run`) writes within seconds."
