"""Finds copies of an earlier source, in a shop that fills a new language with the default one."""

import re
from collections.abc import Mapping

from trueup.providers.files.language import lead
from trueup.providers.shops.sql.store import CellKey

LIKE_A_COPY = 0.8  # the share of a text's words that are in the source
RESEMBLING = 0.5  # likewise
# Of log-probability. About one short translation in a hundred leans this far to English.
MARGIN = 2.0
_WORD = re.compile(r"<[^<>]*>|&\w+;|([^\W\d]+)")


def possible_copies(
    held: Mapping[CellKey, str], sources: Mapping[str, str], source_language: str | None
) -> set[CellKey]:
    """Return the places of one resource whose text may be its source's, of now or of the past."""
    leads = {
        at: _lead(text, sources[at.field], source_language or at.language, at.language)
        for at, text in held.items()
    }
    worded = [at for at in held if _words(held[at])]
    likely = {at for at in worded if leads[at] > MARGIN or _is_repeated(at, held)}
    # A word or two may show no language. Beside a copy, they are probably one too.
    languages = {at.language for at in likely}
    beside = {at for at in worded if at.language in languages and leads[at] > -MARGIN}
    # A title may be a name that every language keeps. Beside that alone, a text whose language
    # cannot be told at all must also resemble its source.
    surer = {at.language for at in likely if at.field != "title"}
    return likely | {
        at
        for at in beside
        if leads[at] or at.language in surer or _share(held[at], sources[at.field]) >= RESEMBLING
    }


def _share(text: str, source: str) -> float:
    """Return the share of the text's words that are in the source: all, if it has none."""
    words = set(_words(text))
    return len(words.intersection(_words(source))) / len(words) if words else 1


def _lead(text: str, source: str, source_language: str, language: str) -> float:
    """Say how far the text leans to the source's language. Names, which both have, do not count."""
    if _share(text, source) >= LIKE_A_COPY:
        return float("inf")
    known = set(_words(source))
    own = [word for word in _words(text) if word not in known]
    return lead(" ".join(own), source_language, language)


def _is_repeated(place: CellKey, held: Mapping[CellKey, str]) -> bool:
    """Say whether another language has the very same text."""
    alike = (at for at, text in held.items() if (at.field, text) == (place.field, held[place]))
    return len({at.language.partition("-")[0] for at in alike}) > 1


def _words(text: str) -> list[str]:
    return list(filter(None, _WORD.findall(text.casefold())))
