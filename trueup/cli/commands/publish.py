from collections.abc import Iterator

import click

from domain.catalog.shops import bare
from domain.plurals import count
from domain.settings import SweepSettings
from domain.shop.interface import Write
from trueup.app.shop.preview import preview
from trueup.cli.selection import shop_option
from trueup.cli.terminal import json_option, print_json, print_lines
from trueup.cli.wiring import services

FIELDS_SHOWN = 50
CHARACTERS_SHOWN = 200


@click.command()
@click.option("--all", "everything", is_flag=True, help="Show every change, in full.")
@shop_option
@json_option
def command(everything: bool, shop: str, as_json: bool) -> None:
    """A dry run: it reads the shop and writes nothing. The service writes once publish is on."""
    found = preview(services(), shop)
    if as_json:
        changes = list(map(record, found.writes))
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


def record(write: Write) -> dict[str, str | None]:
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
