"""Finds the text that a visitor reads in JSON: a list, or Shopify's links and rich text."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from domain.text.json_strings import JsonObject, decoded, escape, parsed, strings
from domain.text.page_builders import is_built, read_built
from domain.text.passages import CLOSE, OPEN, ParsedField, Passage

MAX_DEPTH = 64

NOT_UNDERSTOOD = "The source is {} that trueup does not understand, so it was not translated."

_WORDS = re.compile(r"[^\W\d_],? [^\W\d_]{2}|\A[A-ZÀ-Þ][a-zß-ÿ]{2,}\Z|[^\W\d\x00-\u024f]{2}")


class _Place(NamedTuple):
    """Where a translatable string belongs in the text."""

    paragraph: object  # neighbours that share one are read as one text
    styled: bool = False  # bold, italic or linked
    label: bool = False


def read_json(source: str) -> ParsedField:
    try:
        root = parsed(source)
        places = list(_places(root))
    except RecursionError:
        return ParsedField((), f"The source's JSON is more than {MAX_DEPTH} levels deep.")
    except ValueError:
        return ParsedField((), "The source is not valid JSON, so it was not translated.")
    if is_built(root):
        return read_built(source, root)
    if not _is_shopifys(root) and any(map(_WORDS.search, _values(root))):
        return ParsedField((), NOT_UNDERSTOOD.format("JSON"))
    passages: list[Passage] = []
    labels: list[Passage] = []
    last, end = _Place(None), 0
    for string, place in zip(strings(source), places, strict=True):
        if place is None:
            continue
        if place.label:
            labels.append(Passage(source, escape, inside_tag=True))
            _decode(labels[-1], string)
            labels[-1].finish(string.end(1))
            continue
        if place.paragraph is last.paragraph:
            # The JSON between two nodes acts as a tag. It has no name, so it keeps its order.
            passages[-1].add_mark(OPEN if place.styled and not last.styled else CLOSE, end)
        else:
            if passages:
                passages[-1].finish(end)
            passages.append(Passage(source, escape))
        _decode(passages[-1], string)
        last, end = place, string.end(1)
    if passages:
        passages[-1].finish(end)
    return ParsedField((*passages, *labels))


def _is_shopifys(root: Any) -> bool:
    """Whether it is a list of plain values, rich text, or links."""
    nodes = [each for each in (root if type(root) is list else [root]) if isinstance(each, list)]
    return all(
        isinstance(each, JsonObject)
        and (dict(each).get("type") in ("root", "link") or dict(each).keys() == {"text", "url"})
        for each in nodes
    )


def _values(node: Any) -> Iterator[str]:
    if isinstance(node, str):
        yield node
    elif isinstance(node, list):
        for each in dict(node).values() if isinstance(node, JsonObject) else node:
            yield from _values(each)


def _places(root: Any) -> Iterator[_Place | None]:
    """Yield a place for each string in the source, keys too; None if it is not translated."""
    if type(root) is not list:
        yield from _within(root, None, linked=False, depth=1)
        return
    for item in root:
        if isinstance(item, str):
            yield _Place(object())
        else:
            yield from _within(item, None, linked=False, depth=2)


def _within(node: Any, paragraph: object, linked: bool, depth: int) -> Iterator[_Place | None]:
    if depth > MAX_DEPTH:
        raise RecursionError
    if isinstance(node, str):
        yield None
    elif isinstance(node, JsonObject):
        members = dict(node)
        kind = members.get("type")
        if kind not in ("text", "link") or paragraph is None:
            paragraph = object()
        for key, value in node:
            yield None
            if (kind, key) == ("text", "value") and isinstance(value, str):
                yield _Place(paragraph, linked or any(map(members.get, ("bold", "italic"))))
            elif (kind, key) == (None, "text") and "url" in members and isinstance(value, str):
                yield _Place(paragraph)
            elif (kind, key) == ("link", "title") and isinstance(value, str):
                yield _Place(None, label=True)
            else:
                yield from _within(value, paragraph, linked or kind == "link", depth + 1)
    elif isinstance(node, list):
        for item in node:
            yield from _within(item, paragraph, linked, depth + 1)


def _decode(passage: Passage, string: re.Match[str]) -> None:
    for text, start, is_escape in decoded(string):
        (passage.add_escaped if is_escape else passage.add_text)(text, start, lines=True)
