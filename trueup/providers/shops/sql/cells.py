"""Turns what a column holds into text and back: as it is, HTML-escaped, or as Editor.js blocks."""

import html
import json
import re
from collections.abc import Iterator
from typing import Any

from domain.errors import Refused
from domain.shop.capacity import escape
from trueup.providers.shops.sql.config import Source

# The members of a block's data that hold inline HTML, or lists of it.
_PROSE = ("text", "caption", "items", "content", "title", "message")
_PARAGRAPH = re.compile(r"<p>(.*?)</p>(?=\s*(?:<p>|\Z))", re.DOTALL)


def text_of(value: Any) -> str:
    """Turn a cell into text. SQLite lets any column hold a number, bytes or a NUL."""
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    return "" if value is None else str(value).replace("\0", "")


def json_object(cell: Any) -> dict[str, Any]:
    """Parse a JSON column. PHP writes an object that was emptied as `[]`."""
    try:
        parsed = json.loads(text_of(cell) or "{}") or {}
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        raise Refused(f"a column holds {text_of(cell)[:40]!r}, which is not a JSON object")
    return parsed


def decoded(source: Source, field: str, stored: Any) -> str:
    if field in source.editorjs:
        pieces = _pieces(json_object(stored))
        return "\n".join(f"<p>{holder[at]}</p>" for holder, at in pieces)
    return html.unescape(text_of(stored)) if source.escaped else text_of(stored)


def encoded(source: Source, field: str, text: str, original: Any) -> str:
    """Return a translation as it is stored. `original` is its source, as that is stored."""
    if not text or field not in source.editorjs:
        return escape(text) if source.escaped else text
    document, paragraphs = json_object(original), _PARAGRAPH.findall(text)
    pieces = list(_pieces(document))
    if len(pieces) != len(paragraphs):
        raise Refused(f"{field} must have {len(pieces)} paragraphs, as its source has")
    for (holder, at), paragraph in zip(pieces, paragraphs, strict=True):
        holder[at] = paragraph
    return json.dumps(document, ensure_ascii=False)


def _pieces(document: dict[str, Any]) -> Iterator[tuple[Any, str | int]]:
    """Yield where each text of an Editor.js document is: its list or object, and its place."""
    blocks = document.get("blocks")
    for block in blocks if isinstance(blocks, list) else ():
        if isinstance(block, dict):
            yield from _within(block.get("data"))


def _within(node: Any) -> Iterator[tuple[Any, str | int]]:
    places: list[Any] = []
    if isinstance(node, dict):
        places = [name for name in _PROSE if name in node]
    elif isinstance(node, list):
        places = list(range(len(node)))
    for at in places:
        if isinstance(node[at], str) and node[at].strip():
            yield node, at
        else:
            yield from _within(node[at])
