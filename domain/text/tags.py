"""HTML's tags, found where a browser finds them, with their offsets.

Parsers that build a tree forget the offsets, and `html.parser` takes quadratic time on unclosed
tags in Pythons that we support. Every pattern here consumes what it scans.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

VOID = frozenset(
    {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param"}
    | {"source", "track", "wbr"}
)
_RAW_TEXT_ENDS = {
    name: re.compile(rf"</{name}(?=[\t\n\f\r />])", re.IGNORECASE | re.ASCII)
    for name in ("style", "textarea", "title", "xmp", "iframe", "noembed", "noframes", "noscript")
}
_UNUSUAL = VOID | {*_RAW_TEXT_ENDS, "script", "plaintext", "svg", "math"}
_SCRIPT_TOKEN = re.compile(r"<!(?=--)|-->|</?script(?=[\t\n\f\r />])", re.IGNORECASE | re.ASCII)

_S = r"\t\n\f\r "
_NAME = rf"[^{_S}/>][^{_S}/>=]*+"
_VALUE = rf""""[^"]*+"?|'[^']*+'?|[^{_S}>]*+"""
_ATTRIBUTE = re.compile(rf"({_NAME})(?:[{_S}]*+=[{_S}]*+({_VALUE}))?")
_ATTRIBUTES = rf'(?: [a-z-]++="[^"]*+"|[{_S}/]++|{_NAME}(?:[{_S}]*+=[{_S}]*+(?:{_VALUE}))?)*+'
_TAG = re.compile(
    rf"<(?:(/?)([A-Za-z][^{_S}/>]*+)(?:(?=>)|{_ATTRIBUTES})(>?)"
    r"|!--(?:-?>|.*?--!?>)|!--.*|(?:[!?]|/(?!\Z))[^>]*+>?)",
    re.DOTALL,
)


class Tag(Struct, frozen=True, gc=False):
    """A tag, a comment (which has no name), or a whole element such as a script."""

    start: int
    end: int
    name: str
    closes: bool = False
    whole: bool = False  # no closing tag is to come
    cut_off: bool = False  # it never ends, and so swallows the rest


class Attribute(NamedTuple):
    name: str
    value: str  # as written, without its quotes
    start: int  # of the value
    quoted: bool


def tags(html: str) -> Iterator[Tag]:
    at = 0
    while found := _TAG.search(html, at):
        start, at = found.span()
        slash, name, bracket = found.groups()
        if not bracket:
            ends = ("-->", "--!>") if found[0].startswith("<!--") else ">"
            is_comment = name is None and found[0].endswith(ends)
            yield Tag(start, at, (name or "").lower(), whole=True, cut_off=not is_comment)
        elif (name := name.lower()) not in _UNUSUAL or slash:
            yield Tag(start, at, name, slash == "/")
        elif name in _RAW_TEXT_ENDS or name in ("script", "plaintext"):
            end = _raw_text_end(html, name, at)
            at = end or len(html)
            yield Tag(start, at, name, whole=True, cut_off=not end)
        else:
            foreign = name in ("svg", "math") and found[0].endswith("/>")
            yield Tag(start, at, name, whole=foreign or name in VOID)


def attributes(html: str, tag: Tag) -> Iterator[Attribute]:
    opening = _TAG.match(html, tag.start)
    if opening is None or not tag.name:
        return
    for found in _ATTRIBUTE.finditer(html, opening.end(2), opening.start(3)):
        name, value = found[1].lower().rpartition("%}")[2], found[2] or ""  # `{% if a %}alt=`
        if value.startswith(("'", '"')):
            yield Attribute(name, value[1:-1], found.start(2) + 1, quoted=True)
        else:
            yield Attribute(name, value, found.end() - len(value), quoted=False)


def content(html: str, tag: Tag) -> str:
    """What a whole element such as a script holds, with its closing tag."""
    opening = _TAG.match(html, tag.start)
    return html[opening.end() : tag.end] if opening else ""


def _raw_text_end(html: str, name: str, at: int) -> int | None:
    if name == "plaintext":
        return None
    closing = _script_end(html, at) if name == "script" else _RAW_TEXT_ENDS[name].search(html, at)
    return (html.find(">", closing.end()) + 1 or None) if closing else None


def _script_end(html: str, at: int) -> re.Match[str] | None:
    """A script may write another inside `<!-- -->`, whose closing tag is not its own."""
    commented = nested = False
    for token in _SCRIPT_TOKEN.finditer(html, at):
        match token[0].lower():
            case "<!":
                commented = True
            case "-->":
                commented = nested = False
            case "<script":
                nested = commented
            case _ if nested:
                nested = False
            case _:
                return token
    return None
