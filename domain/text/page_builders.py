"""Finds the words in a page builder's JSON: Editor.js, Elementor, and WordPress's block comments.

Each keeps HTML in strings, among its settings. The key tells which is which.
"""

import json
import re
from array import array
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from domain.text.html_fields import read_html
from domain.text.json_strings import JsonObject, decoded, escape, parsed, strings
from domain.text.passages import Escape, ParsedField, Passage
from domain.text.tags import tags

UNKNOWN_SETTING = "The source has text under “{}”, which may be a setting. It was not translated."

_ALWAYS_WORDS = frozenset({"text", "caption", "items", "content", "editor"})
_MAY_BE_WORDS = re.compile(
    r"(?:\A|_|(?=[A-Z]))(?i:(?:sub)?(?:title|heading)|text|label|caption|alt|description|message"
    r"|placeholder|content|html)\Z"
)
_NEVER_WORDS = re.compile(r"\A_|(?i:class|css|style|font|code|metadata|url|icon|name\Z)")
_TOKEN = re.compile(r"[a-z0-9_#-]*+\Z|[^\s|:/]*+[|:/]\S++\Z")  # such as `yes` or `var:preset|red`
_PROSE = re.compile(r"[^\W\d_a-z]\w*+(?:,? [^\W\d_]++){2}|[\u3040-\u9fff]{4}")
_BLOCK = re.compile(r"(<!--\s++wp:[a-z0-9/-]++\s++)(\{.*\})\s++(/?)-->", re.DOTALL)
# WordPress writes these so, since they could end the comment.
_IN_A_COMMENT = re.compile(r'--|[<>&]|\\["\\]')


def is_built(root: Any) -> bool:
    """Whether this is a document of Editor.js or of Elementor."""
    if isinstance(root, JsonObject):
        root = dict(root).get("blocks") or dict(root).get("content")
    return type(root) is list and any(
        isinstance(each, JsonObject) and ("elType" in (keys := dict(each)) or _is_block(keys))
        for each in root
    )


def _is_block(members: dict[str, Any]) -> bool:
    return "type" in members and "data" in members and "text" not in members  # Draft.js has all


def read_built(source: str, root: Any) -> ParsedField:
    passages, problem = [], None
    for string, keys in _values(source, root):
        if _is_words(keys, string[1]):
            inner, offsets = _read_string(string)
            passages += [_moved(each, source, offsets, escape) for each in inner.passages]
            problem = problem or inner.problem
        else:
            problem = problem or _doubt(keys, string)
    return ParsedField(tuple(passages), problem)


def read_blocks(source: str) -> ParsedField:
    """Read the settings of an HTML field's blocks, such as the label of a search box."""
    labels, problem = [], None
    for block, string, keys in _block_values(source):
        if _is_words(keys, string[1]):
            inner, offsets = _read_string(string)
            labels.append(_moved(inner.passages[0], source, offsets, _escape_in_a_comment))
            labels[-1].inside_tag = True
        elif block[3]:  # any other block also has its words in the HTML that follows
            problem = problem or _doubt(keys, string)
    return ParsedField(tuple(labels), problem)


def embedded_html(source: str) -> str:
    """Return the HTML that a builder's JSON, or a field's block comments, hold in strings."""
    values = [(string, keys) for _, string, keys in _block_values(source)]
    with suppress(ValueError, RecursionError):
        if is_built(root := parsed(source)):
            values = list(_values(source, root))
    return "".join(json.loads(string[0]) for string, keys in values if may_be_words(keys))


def without_block_labels(comment: str) -> str:
    """Return the part of a comment that a translation must leave as it is."""
    for _, string, keys in reversed(list(_block_values(comment))):
        if may_be_words(keys):
            comment = comment[: string.start(1)] + comment[string.end(1) :]
    return comment


def _block_values(source: str) -> Iterator[tuple[re.Match[str], re.Match[str], tuple[str, ...]]]:
    for tag in tags(source) if "wp:" in source else ():
        if block := _BLOCK.fullmatch(source, tag.start, tag.end):
            with suppress(ValueError, RecursionError):  # WordPress ignores such settings too
                for string, keys in _values(source, parsed(block[2]), *block.span(2)):
                    yield block, string, keys


def _values(source: str, root: Any, *span: int) -> Iterator[tuple[re.Match[str], tuple[str, ...]]]:
    """Yield each string that is a value, with the keys that lead to it."""
    for string, keys in zip(strings(source, *span), _keys(root, ()), strict=True):
        if keys:
            yield string, keys


def _keys(node: Any, path: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    if isinstance(node, str):
        yield path
    elif isinstance(node, JsonObject):
        for key, value in node:
            yield ()
            yield from _keys(value, (*path, key))
    elif isinstance(node, list):
        for item in node:
            yield from _keys(item, path)


def may_be_words(keys: tuple[str, ...]) -> bool:
    is_named = keys[-1] in _ALWAYS_WORDS or _MAY_BE_WORDS.search(keys[-1])
    return bool(is_named) and not any(map(_NEVER_WORDS.search, keys))


def _is_words(keys: tuple[str, ...], value: str) -> bool:
    is_a_word = keys[-1] in _ALWAYS_WORDS and value.isalpha()
    return may_be_words(keys) and (is_a_word or "<" in value or not _TOKEN.match(value))


def _doubt(keys: tuple[str, ...], string: re.Match[str]) -> str | None:
    is_unknown = not any(map(_NEVER_WORDS.search, keys)) and _PROSE.search(json.loads(string[0]))
    return UNKNOWN_SETTING.format(keys[-1][:40]) if is_unknown else None


def _read_string(string: re.Match[str]) -> tuple[ParsedField, list[int]]:
    """Read a string as HTML. Also return where each of its characters is in the field."""
    text, offsets = list[str](), list[int]()
    for piece, start, is_escape in decoded(string):
        text.append(piece)
        offsets += [start] * len(piece) if is_escape else range(start, start + len(piece))
    return read_html("".join(text)), [*offsets, string.end(1)]


def _moved(inner: Passage, source: str, offsets: list[int], outer: Escape) -> Passage:
    starts = array("I", (offsets[at] for at in inner.starts))
    both: Escape = lambda text: outer(inner.escape(text))  # noqa: E731
    return Passage(source, both, inner.inside_tag, inner.text, starts, inner.names)


def _escape_in_a_comment(text: str) -> str:
    def spelled(found: re.Match[str]) -> str:
        return "".join(f"\\u{ord(each):04x}" for each in found[0].replace("\\", "", 1))

    return _IN_A_COMMENT.sub(spelled, escape(text))
