"""A sentence as people read it: its words, with a small mark where each link or style lies."""

import re
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple

from markupsafe import Markup

from domain.review.rows import Row
from domain.text.passages import ORDERED_WORD, UNPRINTABLE, WORD
from domain.text.segments import as_parts, words_of

STYLES = {
    "link": re.compile(r'<a\b|"type":\s*"link"', re.IGNORECASE),
    "bold": re.compile(r'<(?:b|strong)\b|"bold"', re.IGNORECASE),
    "italic": re.compile(r'<(?:i|em)\b|"italic"', re.IGNORECASE),
    "underline": re.compile(r"<u\b", re.IGNORECASE),
}
THINGS = {"<img": "picture", "<svg": "picture", "<br": "line break", "<a ": "link"}
LONGEST_LABEL = 24
_ADDRESS = re.compile(r"""(?:href=["']?|"url":\s*")([^"'\s>]+)""", re.IGNORECASE)


class Marker(NamedTuple):
    name: str  # "g1" for a row, "x1" for a thing that is kept whole
    style: str
    label: str
    title: str


def marks_of(row: Row | None) -> list[Marker]:
    names = row.sentence.placeholders if row else ()
    return [_mark(row, name) for name in names if not name.startswith("</")]


def marked(xml: str | None, row: Row | None = None, found: re.Pattern[str] | None = None) -> Markup:
    """Render a sentence. The page's script writes the same elements as a person types."""
    return Markup().join(_pieces(xml or "", row, found))


def editable(row: Row) -> str:
    """Return its text with the marks that today's source has, wherever they must be put."""
    parts, names = as_parts(row.text or ""), list(row.sentence.placeholders)
    if sorted(parts[1::2]) == sorted(names):
        return row.text or ""
    return re.sub(r"<[^<>]*>", "", row.text or "") + "".join(names)


def words(xml: str | None) -> str:
    return words_of(as_parts(xml or ""))


def _pieces(xml: str, row: Row | None, found: re.Pattern[str] | None) -> Iterator[Markup]:
    styles: list[str] = []
    for at, part in enumerate(as_parts(xml)):
        if at % 2 == 0:
            if part:
                text = _highlighted(part, found)
                yield Markup('<span class="{}">{}</span>').format(" ".join(styles), text)
            continue
        mark, side = _mark(row, part.replace("</", "<")), "whole"
        if part.startswith("<g"):
            side, styles = "opens", [*styles, mark.style]
        elif part.startswith("</"):
            side, styles = "closes", styles[:-1]
        yield Markup(
            '<span class="mark {}" contenteditable="false" data-mark="{}" data-style="{}" '
            'data-label="{}" title="{}"></span>'
        ).format(side, part.strip("<>").rstrip("/"), mark.style, mark.label, mark.title)


def _highlighted(text: str, found: re.Pattern[str] | None) -> Markup:
    pieces = re.split(f"({found.pattern})", text, flags=found.flags) if found else [text]
    hit = Markup("<mark>{}</mark>")
    return Markup().join(hit.format(each) if at % 2 else each for at, each in enumerate(pieces))


def _mark(row: Row | None, placeholder: str) -> Marker:
    name, markup = placeholder.strip("</>"), row.markup.get(placeholder, "") if row else ""
    if name.startswith("g"):
        styles = [style for style, pattern in STYLES.items() if pattern.search(markup)] or ["style"]
        address = _ADDRESS.search(markup)
        title = f"A link to {unescape(address[1])}" if address else styles[0].capitalize()
        inside = row.source.partition(placeholder)[2].partition(f"</{name}>")[0] if row else ""
        label = f"{styles[0]} “{_short(words(inside))}”" if words(inside) else styles[0]
        return Marker(name, " ".join(styles), label, title)
    held = row.sentence.placeholders.get(placeholder) if row else None
    thing = next((word for tag, word in THINGS.items() if markup.lower().startswith(tag)), "")
    shown = UNPRINTABLE.sub("", held.shown).strip() if held else ""
    is_text = held and (held.kind in (WORD, ORDERED_WORD) or not markup.startswith("<"))
    label = thing or (is_text and shown) or "◆"
    return Marker(
        name, "", _short(label), f"{label}: kept as it is" if label != "◆" else "Kept as it is"
    )


def _short(label: str) -> str:
    return label[:LONGEST_LABEL] + "…" * (len(label) > LONGEST_LABEL)
