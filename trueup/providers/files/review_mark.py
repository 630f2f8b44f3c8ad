"""The review sheet's last column: what a row held when it was exported.

Spreadsheets rewrite cells that nobody touched. They leave this one alone, since it is one word
that starts with a letter, and it tells their changes from a person's.
"""

import re
from functools import lru_cache
from typing import Self
from urllib.parse import quote, unquote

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
_WORD = re.compile(r"[^\W\d_]+")
_SAFE_INTEGER = re.compile(r"0|[1-9]\d{0,10}")
_WORDS_IN_VALUES = re.compile(
    r"[etz]|[ap]m?|eur|usd|gbp|chf|kr|r|zł|kč|[年月日]"
    r"|(?:jan|f[eé][bv]|m[aä]r|mrz|a[pbv]r|ma[iyg]|mei|ju[nli]|a[ou][gû]|ago|se[pt]|o[ck]t|ott|out"
    r"|nov|d[eéi][cz]|ene|gen|giu|lug)\w{0,7}"
)
_BOOLEANS = re.compile(
    r"true|false|wahr|falsch|vrai|faux|verdade(?:i)?ro|vero|falso|(?:on)?waar|prawda|fałsz"
)


def trimmed(text: str) -> str:
    """Strip the spaces and leading apostrophes that a spreadsheet may drop."""
    return text.strip().lstrip("'")


def looks_like_a_value(text: str) -> bool:
    """Whether a spreadsheet may take it for a number, date, time or truth value."""
    text = trimmed(text)[: _LONGEST_VALUE + 1].lower()
    if len(text) > _LONGEST_VALUE:
        return False
    if not any(map(str.isdigit, text)):
        return _BOOLEANS.fullmatch(text) is not None
    return all(_WORDS_IN_VALUES.fullmatch(word) for word in _WORD.findall(text))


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
        return _address_digest(kind, key, field, language) == self.address


def content_mark(entry: Entry) -> tuple[str, str]:
    """Return the two parts of a mark that are the same under any key: its start, and a copy."""
    text = entry.translation or ""
    flags = "d" * entry.must_be_read + "l" * _is_too_long(text) + "w" * _needs_unicode(text)
    start = f"{_LETTERS[entry.state]}{flags}_{fingerprint(entry.source)}{digest(text)}"
    return start, quote(text, safe="") if _may_be_rewritten(text) else ""


def mark_of(entry: Entry, start: str, copy: str) -> str:
    """Write what `Mark.parse` reads, given the entry's `content_mark`."""
    address = _address_digest(entry.kind, entry.key, entry.field, entry.language)
    key = _key_copy(entry.key)
    return f"{start}{address}/{key}/{copy}" if key or copy else start + address


@lru_cache(maxsize=1)
def _key_copy(key: str) -> str:
    is_fragile = _may_be_rewritten(key) or _needs_unicode(key) or trimmed(key) != key
    return quote(key, safe="") if is_fragile else ""


def _is_too_long(text: str) -> bool:
    """A line break counts twice, as does a character that takes two UTF-16 units."""
    may_be = 2 * len(text) > _NEAR_THE_LIMIT
    return may_be and len(text.encode("utf-16-le")) // 2 + text.count("\n") > _NEAR_THE_LIMIT


def _may_be_rewritten(text: str) -> bool:
    return looks_like_a_value(text) and not _SAFE_INTEGER.fullmatch(text)


def _needs_unicode(text: str) -> bool:
    return not text.isascii() and len(text.encode("cp1252", "ignore")) < len(text)


def _address_digest(*parts: str) -> str:
    return fingerprint("\0".join(parts))[:8]
