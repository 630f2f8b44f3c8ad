"""JSON's strings, with the offsets that a parser forgets."""

import json
import re
from collections.abc import Iterator
from typing import Any

_STRING = re.compile(r'"((?:[^"\\]++|\\.)*+)"')
_ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")

strings = _STRING.finditer  # of valid JSON, keys too


class JsonObject(list[tuple[str, Any]]):
    """An object's members as written, so that they line up with the strings of the source."""


def parsed(source: str) -> Any:
    return json.loads(source, object_pairs_hook=JsonObject, parse_int=str.isdigit)


def decoded(string: re.Match[str]) -> Iterator[tuple[str, int, bool]]:
    """Yield each piece of a string as it reads, where it starts, and whether it is one escape."""
    text, start, at = string[1], string.start(1), 0
    for found in _ESCAPE.finditer(text):
        yield text[at : found.start()], start + at, False
        yield json.loads(f'"{found[0]}"'), start + found.start(), True
        at = found.end()
    yield text[at:], start + at, False


def escape(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]
