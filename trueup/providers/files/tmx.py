"""TMX 1.4: a translation memory, written and read."""

from collections.abc import Callable, Iterable, Iterator
from datetime import UTC
from typing import TextIO

from domain.field.states import State
from domain.field.submissions import SentenceUnit
from trueup.providers.files.units import (
    Element,
    OutgoingUnit,
    as_sentences,
    children,
    escaped,
    marked_up,
    moment,
)

UNITS = ("tu",)

_MACHINE = "MT!"  # the author by which translators' tools know a machine's text
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_HEADER = """\
<?xml version="1.0" encoding="UTF-8"?>
<tmx version="1.4">
<header creationtool="trueup" creationtoolversion="1" segtype="sentence" o-tmf="trueup" \
adminlang="en" srclang="{source}" datatype="html"/>
<body>
"""


def write(units: Iterable[OutgoingUnit], file: TextIO, source: str) -> tuple[int, int]:
    file.write(_HEADER.format(source=source))
    count = words = 0
    for unit in units:
        count, words = count + 1, words + unit.words
        at = unit.written_at
        date = f' changedate="{at.astimezone(UTC):%Y%m%dT%H%M%SZ}"' if at else ""
        original = marked_up(unit.source, unit.markup, _code)
        text = marked_up(unit.text or "", unit.markup, _code)
        file.write(
            f'<tu creationid="{_MACHINE if unit.by_machine else escaped(unit.author)}"{date}>'
            f'<prop type="x-trueup-context">{escaped(unit.context)}</prop>'
            f'<prop type="x-trueup-state">{unit.state}</prop>'
            f'<tuv xml:lang="{source}"><seg>{original}</seg></tuv>'
            f'<tuv xml:lang="{unit.language}"><seg>{text}</seg></tuv></tu>\n'
        )
    file.write("</body>\n</tmx>\n")
    return count, words


def _code(name: str, markup: str) -> str:
    number = name.strip("<gx/>")
    if name.startswith("</"):
        return f'<ept i="{number}">{escaped(markup)}</ept>'
    if name[1] == "g":
        return f'<bpt i="{number}" x="{number}">{escaped(markup)}</bpt>'
    return f'<ph x="{number}">{escaped(markup)}</ph>'


def read(unit: Element, likeness: Callable[[str], int]) -> Iterator[SentenceUnit | str]:
    """Yield each translation of the variant whose code has most `likeness` to the source language.

    With no such variant, yield why the unit is left out. A draft that trueup exported is skipped.
    """
    properties = {each.get("type"): each.text or "" for each in children(unit, "prop")}
    if properties.get("x-trueup-state", State.FRESH) not in (State.FRESH, State.UNKNOWN):
        return
    variants = {each: each.get(_LANGUAGE) or each.get("lang", "") for each in children(unit, "tuv")}
    original = max(variants, key=lambda each: likeness(variants[each]), default=None)
    if original is None or not likeness(variants.pop(original)):
        yield "it has no text in your source language"
        return
    context = properties.get("x-trueup-context")
    for variant, language in variants.items():
        source, text = as_sentences(children(original, "seg"), children(variant, "seg"))
        marks = {name: value for name, value in unit.items() + variant.items() if value}
        author = marks.get("changeid") or marks.get("creationid", "")
        if source and text:
            yield SentenceUnit(
                language=language,
                source=source,
                context=context,
                text=text,
                by_machine=author.startswith(_MACHINE),
                written_at=moment(marks.get("changedate") or marks.get("creationdate")),
                from_file=True,
                line=unit.sourceline,
            )
