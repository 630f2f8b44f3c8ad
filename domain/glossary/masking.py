"""Hides a segment's terms behind placeholders, for an engine that cannot inflect them."""

import re
from functools import lru_cache
from html import unescape

from msgspec import Struct

from domain.glossary.term_finder import Term, TermFinder
from domain.sweep.engine import Pairs, Segment
from domain.text.passages import escaped
from domain.text.segments import PLACEHOLDER, with_tidy_placeholders


class Masked(Struct, frozen=True):
    text: str
    hidden: dict[str, str]  # what each placeholder of `text` becomes again

    def unmask(self, answer: str) -> str | None:
        """Put the terms' translations into an answer. None if it lost or added a placeholder."""
        if not self.hidden:
            return answer
        answer = with_tidy_placeholders(answer)
        if sorted(PLACEHOLDER.findall(answer)) != sorted(self.hidden):
            return None
        return PLACEHOLDER.sub(lambda found: self.hidden[found[0]], answer)


def masked(segment: Segment, source: str, *, other_forms: bool = False) -> Masked:
    """Replace each term with a placeholder, and number all placeholders in order.

    A plural or another case is left as words unless `other_forms` is set, because the term's
    translation would come back in the singular.
    """
    if not segment.terms:
        return Masked(segment.text, {})
    hidden: dict[str, str] = {}
    numbers: dict[str, int] = {}

    def placeholder(form: str, identity: str, becomes: str) -> str:
        name = form.format(numbers.setdefault(identity, len(numbers) + 1))
        hidden[name] = becomes
        return name

    pieces = []
    for index, part in enumerate(PLACEHOLDER.split(segment.text)):
        if index % 2:
            pieces.append(placeholder(re.sub(r"\d+", "{}", part), part.strip("</>"), part))
            continue
        words, at = unescape(part), 0
        for found in _finder(segment.terms, source).find(words, words):
            if found.exact or other_forms:
                pieces.append(escaped(words[at : found.start]))
                translation = escaped(found.replacement or "")
                pieces.append(placeholder("<x{}/>", f"term {len(hidden)}", translation))
                at = found.end
        pieces.append(escaped(words[at:]))
    return Masked("".join(pieces), hidden)


@lru_cache(maxsize=256)
def _finder(terms: Pairs, source: str) -> TermFinder:
    return TermFinder(tuple(Term(term, "", to) for term, to in sorted(terms)), source)
