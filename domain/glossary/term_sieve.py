"""Rules out, without parsing them, the fields that a change of the glossary cannot affect."""

from collections.abc import Callable
from functools import lru_cache
from html import unescape

from domain.glossary.inflection import stemmer_for
from domain.glossary.term_finder import LONGEST_ENDING
from domain.glossary.terms import Glossary, Term

MOST_TERMS_TO_SEARCH_FOR = 150  # one by one; past that, cutting the text into words is quicker


@lru_cache(maxsize=1)
def sieve(changed: tuple[Term, ...], source: str) -> Callable[[str], bool]:
    """Return a quick test of raw text, which errs only towards saying that a term is there."""
    glossary = Glossary((Term(each.term, "", each.translation) for each in changed), "", source)
    needles = {""}
    if len(changed) <= MOST_TERMS_TO_SEARCH_FOR:
        needles = {_needle(term, source) for term in changed}

    def mentions(raw: str) -> bool:
        squeezed = _squeezed(text := unescape(raw))
        return any(needle in squeezed for needle in needles) and glossary.mentioned_in(text)

    return mentions


def _needle(term: Term, source: str) -> str:
    """Return what every text that holds the term contains. A term to translate may be inflected."""
    if not term.translation:
        return _squeezed(term.term)
    if stemmer_for(source):  # its other forms may differ anywhere, as "Mäntel" does from "Mantel"
        return ""
    return _squeezed(max(term.term.split(), key=len, default=""))[:-LONGEST_ENDING]


def _squeezed(text: str) -> str:
    return "".join(text.casefold().replace("’", "'").split())
