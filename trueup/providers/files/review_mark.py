"""The review sheet's last column: what a row held when it was exported.

Spreadsheets rewrite cells that nobody touched. They leave this one alone, since it is one word
that starts with a letter, and it tells their changes from a person's.
"""

import re
from functools import lru_cache
from typing import Self
from urllib.parse import quote, unquote
from zlib import crc32

from msgspec import Struct

from domain.catalog.resources import fingerprint
from domain.field.states import Entry, State, digest

MAX_CELL_CHARACTERS = 32_767  # Excel's, in UTF-16 units
_NEAR_THE_LIMIT = MAX_CELL_CHARACTERS - 100  # a cut can fall a little short of it
_LONGEST_VALUE = 40  # characters

_STATES = dict(zip("msrfu", State, strict=True))
_LETTERS = {state: letter for letter, state in _STATES.items()}
_MARK = re.compile(
    r"([msrfu])(d?)(l?)(w?)_([0-9a-f]{24})([0-9a-f]{10})([0-9a-f]{8})(?:/([^/\s]*)/([^/\s]*))?"
)
_SAFE_INTEGER = re.compile(r"0|[1-9]\d{0,10}")
_WORDS_IN_VALUES = (
    r"[etz]|[ap]m?|eur|usd|gbp|chf|kr|r|zł|kč|[年月日]"
    r"|(?:jan|f[eé][bv]|m[aä]r|mrz|a[pbv]r|ma[iyg]|mei|ju[nli]|a[ou][gû]|ago|se[pt]|o[ck]t|ott|out"
    r"|nov|d[eéi][cz]|ene|gen|giu|lug)[^\W\d_]{0,7}"
)
_BOOLEANS = r"true|false|wahr|falsch|vrai|faux|verdade(?:i)?ro|vero|falso|(?:on)?waar|prawda|fałsz"
_VALUE = re.compile(rf"(?=\D*+\d)(?:[\W\d_]|(?>(?:{_WORDS_IN_VALUES})(?![^\W\d_])))++|{_BOOLEANS}")
_NOT_IN_1252 = re.compile(f"[^\0-\x7f{bytes(range(128, 256)).decode('cp1252', 'ignore')}]")
_recent_fingerprint = lru_cache(64)(fingerprint)  # a source comes again in each language


def trimmed(text: str) -> str:
    """Strip the spaces and leading apostrophes that a spreadsheet may drop."""
    return text.strip().lstrip("'")


def looks_like_a_value(text: str) -> bool:
    """Whether a spreadsheet may take it for a number, date, time or truth value."""
    text = trimmed(text)
    return len(text) <= _LONGEST_VALUE and _VALUE.fullmatch(text.lower()) is not None


class Mark(Struct, frozen=True):
    state: State
    must_be_read: bool
    too_long: bool  # the translation does not fit in a cell
    needs_unicode: bool  # the translation has characters that Windows-1252 lacks
    source: str  # its fingerprint
    translation: str  # a digest
    address: str  # a digest of kind, key, field and language
    key_copy: str  # the copies are kept only if a spreadsheet is likely to rewrite the cell
    translation_copy: str

    @classmethod
    def parse(cls, cell: str) -> Self | None:
        found = _MARK.fullmatch(cell)
        if found is None:
            return None
        state, draft, long, wide, source, translation, address, key, text = found.groups("")
        return cls(
            _STATES[state],
            bool(draft),
            bool(long),
            bool(wide),
            source,
            translation,
            address,
            unquote(key),
            unquote(text),
        )

    def has_translation(self, text: str) -> bool:
        return digest(text) == self.translation

    def is_for(self, kind: str, key: str, field: str, language: str) -> bool:
        address = f"{kind}\0{key}\0{field}\0{language}"
        # Sheets from release 0.2.0 and before have the slower digest.
        return self.address in (f"{crc32(address.encode()):08x}", fingerprint(address)[:8])


class MarkWriter:
    """Writes what `Mark.parse` reads, for one resource's rows."""

    def __init__(self, kind: str, key: str) -> None:
        self._address = crc32(f"{kind}\0{key}\0".encode())
        is_fragile = _may_be_rewritten(key) or _NOT_IN_1252.search(key) or trimmed(key) != key
        self._key = quote(key, safe="") if is_fragile else ""

    def mark(self, start: str, place: bytes, copy: str) -> str:
        """It is given the row's `content_mark`."""
        mark = f"{start}{crc32(place, self._address):08x}"
        return f"{mark}/{self._key}/{copy}" if self._key or copy else mark


def content_mark(entry: Entry) -> tuple[str, bytes, str]:
    """Return the parts of a mark that are the same in any resource."""
    text = entry.translation or ""
    needs_unicode = not text.isascii() and _NOT_IN_1252.search(text) is not None
    flags = "d" * entry.must_be_read + "l" * _is_too_long(text) + "w" * needs_unicode
    return (
        f"{_LETTERS[entry.state]}{flags}_{_recent_fingerprint(entry.source)}{digest(text)}",
        f"{entry.field}\0{entry.language}".encode(),
        quote(text, safe="") if _may_be_rewritten(text) else "",
    )


def _is_too_long(text: str) -> bool:
    """A line break counts twice, as does a character that takes two UTF-16 units."""
    may_be = 2 * len(text) > _NEAR_THE_LIMIT
    return may_be and len(text.encode("utf-16-le")) // 2 + text.count("\n") > _NEAR_THE_LIMIT


def _may_be_rewritten(text: str) -> bool:
    return looks_like_a_value(text) and not _SAFE_INTEGER.fullmatch(text)
