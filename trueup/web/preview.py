"""Catalog text made readable: its rendering, and what changed in it. Nothing in it can act."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import takewhile

import nh3
from markupsafe import Markup

from domain.catalog.resources import Format
from domain.text.documents import document
from domain.text.passages import BREAK, UNPRINTABLE

# A link keeps no address and an image only its alt text, so nothing is ever loaded.
_cleaner = nh3.Cleaner(
    tags={"p", "br", "hr", "div", "blockquote", "pre", "code", "a", "img", "ul", "ol", "li"}
    | {"b", "strong", "i", "em", "u", "s", "small", "sub", "sup", "dl", "dt", "dd"}
    | {"h1", "h2", "h3", "h4", "h5", "h6", "table", "thead", "tbody", "tr", "th", "td"},
    clean_content_tags={"style"},
    attributes={"*": set(), "img": {"alt"}},
    link_rel=None,
)
# Both are far above real text, and bound work that can grow with the square of the size.
LONGEST_RENDERED = 50_000  # characters
LONGEST_COMPARED = 1_500  # words between the first change and the last
_WORD = re.compile(r"\w+\s*|\W\s*")
_HAS_BLOCKS = re.compile(r"<(?:p|br|div|ul|ol|table)\b", re.IGNORECASE)


def rendered(text: str, format_: Format) -> Markup:
    if len(text) > LONGEST_RENDERED:
        return Markup("<p><i>Too long to preview.</i></p>")
    if format_ is Format.HTML:
        # WordPress makes paragraphs of bare line ends.
        return Markup(
            _cleaner.clean(text if _HAS_BLOCKS.search(text) else text.replace("\n", "<br>"))
        )
    paragraphs = readable(text, format_).split("\n")
    return Markup().join(Markup("<p>{}</p>").format(paragraph) for paragraph in paragraphs)


def readable(text: str, format_: Format | None = None) -> str:
    """Return a field's words, with a line for each paragraph."""
    format_ = format_ or (Format.JSON if text.startswith(("{", "[")) else Format.HTML)
    passages = document(text, format_).passages or document(text, Format.PLAIN).passages
    lines = (line for passage in passages for line in passage.text.split(BREAK))
    return "\n".join(filter(None, (" ".join(UNPRINTABLE.sub("", line).split()) for line in lines)))


def difference(earlier: str, now: str) -> Markup:
    """`now`, with the words that went struck out and those that came marked."""
    old, new = _WORD.findall(earlier), _WORD.findall(now)
    start = _alike_at_the_start(old, new)
    end = _alike_at_the_start(old[start:][::-1], new[start:][::-1])
    middle = _changes(old[start : len(old) - end], new[start : len(new) - end])
    return Markup().join([*new[:start], *middle, *new[len(new) - end :]])


def _alike_at_the_start(old: list[str], new: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, old, new)))


def _changes(old: list[str], new: list[str]) -> Iterator[str]:
    if max(len(old), len(new)) > LONGEST_COMPARED:
        old, new = ["".join(old)], ["".join(new)]
    for step, *ends in SequenceMatcher(None, old, new).get_opcodes():
        went, came = "".join(old[ends[0] : ends[1]]), "".join(new[ends[2] : ends[3]])
        if step == "equal":
            yield came
            continue
        if went:
            yield Markup("<del>{}</del>").format(went)
        if came:
            yield Markup("<ins>{}</ins>").format(came)
