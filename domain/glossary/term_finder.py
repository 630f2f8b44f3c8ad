"""Finds the glossary's terms in text, whatever their case, plural or inflection."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

from msgspec import Struct

from domain.glossary.inflection import english_plurals, stemmer_for
from domain.sweep.engine import Pairs
from domain.text.documents import Document
from domain.text.passages import BREAK, PADDING, UNSPACED, Passage, is_latin, keeping, spaced_out
from domain.text.segments import Sentence, TermAt

LONGEST_ENDING = 3  # a word that differs by more is another word with the same stem

# Combining accents and the vowel signs of Hebrew, Arabic and Indic scripts belong to their word.
_SIGNS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0980-\u0dff"
SPACED_WORD = re.compile(rf"(?:[^\W{UNSPACED}]++|[{_SIGNS}])++")
_TOKEN = re.compile(rf"{SPACED_WORD.pattern}|\S")
_WORD = re.compile(r"\w")
_ONLY_WORDS = keeping(_WORD).lower()
_NO_MORE_WORDS = re.compile(rf"[^\w{BREAK}]*+(?:{BREAK}|\Z)")
_FULL_STOP = re.compile(r"\.[\s\x01\x02]*+(?:[A-Z0-9\x00]|\Z)")


@dataclass(frozen=True, slots=True)
class Term:
    term: str
    language: str = ""  # empty for every language
    translation: str | None = None  # None keeps the term as it is
    vendor: bool = False  # taken from the catalog, not entered by a person


class Found(Struct, frozen=True, gc=False):
    start: int
    end: int
    term: Term
    replacement: str | None  # the term's translation, with the capitals of the text
    exact: bool  # it is written as the glossary has it, not as a plural or another case


class TermFinder:
    """Of two terms that are written alike, the earlier one wins."""

    def __init__(self, terms: tuple[Term, ...], source: str) -> None:
        self.is_empty = not terms
        self.translates = any(term.translation for term in terms)
        self._stem = stemmer_for(source) if self.translates else None
        self._terms: dict[tuple[str, ...], list[Term]] = {}
        winners: dict[tuple[str, ...], Term] = {}
        for term in terms:
            winners.setdefault(tuple(_folded(term.term)), term)
            *first, last = self._keys(term.term)
            has_plurals = term.translation and source.partition("-")[0] == "en" and len(last) > 2
            for form in (last, *(english_plurals(last) if has_plurals else ())):
                self._terms.setdefault((*first, form), []).append(term)
        self._unfinished = {key[:length] for key in self._terms for length in range(1, len(key))}
        self._firsts = {key[0] for key in self._terms}
        self._signs = [first for first in self._firsts if not _WORD.match(first)]  # as in "& Sons"
        self.pairs: Pairs = tuple(
            (t.term, t.translation) for t in winners.values() if t.translation
        )

    def cut(self, field: Document) -> list[Sentence]:
        """Cut the field into sentences, with a placeholder for each term that needs no engine."""
        terms = () if self.is_empty else tuple(map(self._hidden, field.passages))
        return field.sentences(terms if any(terms) else ())

    def _hidden(self, passage: Passage) -> list[TermAt]:
        hidden = []
        for found in self.find(passage.text, passage.masked):
            if not found.term.translation or _stands_alone(found, passage.masked):
                hidden.append(TermAt(found.start, found.end, found.replacement))
        return hidden

    def _keys(self, text: str) -> list[str]:
        return list(map(self._stem, _folded(text))) if self._stem else _folded(text)

    def _key(self, token: str) -> str:
        folded = "'" if token == "’" else token.casefold()
        return self._stem(folded) if self._stem else folded

    def find(self, text: str, masked: str) -> list[Found]:
        """Return the terms in the order found. Of two that overlap, the longer wins."""
        if self.is_empty or not (starts := self._starts(text)):
            return []
        candidates = [found for at in starts for found in self._candidates(text, masked, at)]
        if len(candidates) < 2:
            return candidates
        taken = bytearray(len(text))
        winners = []
        for found in sorted(candidates, key=lambda each: (each.start - each.end, not each.exact)):
            if not any(taken[found.start : found.end]):
                taken[found.start : found.end] = b"\1" * (found.end - found.start)
                winners.append(found)
        return sorted(winners, key=lambda each: each.start)

    def _starts(self, text: str) -> list[int]:
        """Return where each token stands that some term starts with."""
        if not is_latin(text) or (
            self._signs and any(map(_straight(text).__contains__, self._signs))
        ):
            fits = list(map(self._firsts.__contains__, self._keys(text)))
            return (
                [token.start() for token in compress(_TOKEN.finditer(text), fits)]
                if any(fits)
                else []
            )
        spaced = spaced_out(f" {text} ", _ONLY_WORDS)
        if self._stem or not spaced.isascii():
            words = {word for word in spaced.split() if self._key(word) in self._firsts}
        else:
            words = self._firsts.intersection(spaced.split())
        starts = []
        for word in words:
            at = -1
            while (at := spaced.find(f" {word} ", at + 1)) >= 0:
                starts.append(at)
        return sorted(starts)

    def _candidates(self, text: str, masked: str, start: int) -> Iterator[Found]:
        tokens = _TOKEN.finditer(text, start)
        first = next(tokens)
        key: tuple[str, ...] = (self._key(first[0]),)
        end = first.end()
        while masked[start] != PADDING:  # not within a link or a code
            written = text[start:end]
            for term in () if masked.startswith(PADDING, end) else self._terms.get(key, ()):
                if _applies(term, written):
                    # The dot of "& Co." may end the sentence too.
                    dot = not term.translation and bool(_FULL_STOP.match(text, end - 1))
                    exact = written == term.term or _folded(written) == _folded(term.term)
                    yield Found(start, end - dot, term, _replacement(term, written), exact)
                    if exact:
                        break
            if key not in self._unfinished or not (token := next(tokens, None)):
                return
            key, end = (*key, self._key(token[0])), token.end()


def _stands_alone(found: Found, masked: str) -> bool:
    """Whether the term is all that its block says, as an option value or a list item may be."""
    after = _NO_MORE_WORDS.match(masked, found.end)
    if not (found.exact and after):
        return False
    return not _WORD.search(masked, masked.rfind(BREAK, 0, found.start) + 1, found.start)


def _straight(text: str) -> str:
    return text.replace("’", "'")


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(_straight(text))


def _folded(text: str) -> list[str]:
    return _tokens(text.lower()) if text.isascii() else [t.casefold() for t in _tokens(text)]


def _applies(term: Term, written: str) -> bool:
    if written == term.term:
        return True
    if term.translation:
        pairs = zip(_folded(written), _folded(term.term), strict=True)
        return all(abs(len(one) - len(other)) <= LONGEST_ENDING for one, other in pairs)
    return _tokens(written) in (_tokens(term.term), _tokens(term.term.upper()))


def _replacement(term: Term, written: str) -> str | None:
    """Return the translation with the source's capitals. Its own stay, as German needs."""
    if not term.translation:
        return None
    if written.isupper() and len(written) > 1 and not term.term.isupper():
        return term.translation.upper()
    if written[0].isupper() and term.translation.split(" ")[0].islower() and written != term.term:
        return term.translation[0].upper() + term.translation[1:]
    return term.translation
