"""Hides a segment's terms behind placeholders, for an engine that cannot inflect them."""

import re
from dataclasses import dataclass
from html import escape, unescape

from domain.glossary.terms import Glossary, Term
from domain.sweep.engine import Segment
from domain.text.segments import PLACEHOLDER


@dataclass(frozen=True)
class Masked:
    text: str
    hidden: dict[str, str]  # what each placeholder of `text` becomes again

    def unmask(self, answer: str) -> str | None:
        """Put the terms' translations into an answer. None if it lost or added a placeholder."""
        if not self.hidden:
            return answer
        answer = re.sub(r"<(x\d+)(?: /|></\1)>", r"<\1/>", answer)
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
    glossary = Glossary((Term(term, "", to) for term, to in segment.terms), "", source)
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
        for found in glossary.to_translate(words):
            if found.exact or other_forms:
                pieces.append(escape(words[at : found.start], quote=False))
                translation = escape(found.replacement or "", quote=False)
                pieces.append(placeholder("<x{}/>", f"term {len(hidden)}", translation))
                at = found.end
        pieces.append(escape(words[at:], quote=False))
    return Masked("".join(pieces), hidden)
