"""The shop's own words: terms to keep as they are, and terms to translate one way."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from html import unescape

from domain.catalog.resources import SourceText
from domain.glossary.inflection import uses
from domain.glossary.term_finder import Term as Term
from domain.glossary.term_finder import TermFinder
from domain.languages import Pair, serves
from domain.sweep.engine import Pairs
from domain.text.documents import document
from domain.text.passages import UNPRINTABLE
from domain.text.segments import as_parts

# Languages with the same terms share a finder, so that a field is cut once for them all.
_finder = lru_cache(maxsize=4)(TermFinder)


class Glossary:
    """The terms of one target language. It never changes, so threads may share it.

    A name to keep becomes a placeholder. A term to translate stays in its sentence as words, so
    that the engine can inflect it.
    """

    def __init__(self, terms: Iterable[Term], language: str, source: str = "en") -> None:
        ours = [
            term
            for term in sorted(terms, key=_precedence)
            if (not term.language or serves(term.language, language))
            # A vendor of "-" or "1" would otherwise match every hyphen or digit.
            and any(map(str.isalpha, term.term))
            and not UNPRINTABLE.search(term.term)
        ]
        self.pair = Pair(source, language)
        self.finder = _finder(tuple(ours), source)
        self.pairs: Pairs = self.finder.pairs

    def terms_in(self, source: SourceText) -> frozenset[Term]:
        """Return the terms that rendering this field would apply."""
        if self.finder.is_empty:
            return frozenset()
        return frozenset(
            found.term
            for passage in document(source.text, source.format).passages
            for found in self.finder.find(passage.text, passage.masked)
        )

    def terms_for(self, xml: str) -> Pairs:
        return terms_for(self.finder, xml)

    def lacking(self, source: str, translation: str) -> bool:
        """Whether a sentence's translation lacks a term that its source holds. Both are XML."""
        words = unescape(translation)
        return not all(
            uses(words, found.term.translation)
            if found.term.translation
            else run[found.start : found.end] in words
            for run in as_parts(source)[::2]
            for found in self.finder.find(run, run)
        )


def terms_for(finder: TermFinder, xml: str) -> Pairs:
    """Return the terms to translate that a segment's text holds."""
    if not finder.translates:
        return ()
    terms = {found.term for run in as_parts(xml)[::2] for found in finder.find(run, run)}
    return tuple(sorted((term.term, term.translation) for term in terms if term.translation))


@lru_cache(maxsize=1)
def sieve(changed: tuple[Term, ...], source: str) -> Callable[[str], bool]:
    """Return a test of unparsed text, which errs only towards saying that a term is there."""
    finder = Glossary(
        (Term(each.term, "", each.translation) for each in changed), "", source
    ).finder
    return lambda raw: bool(finder.find(text := unescape(raw), text))


def _precedence(term: Term) -> tuple[bool, int, bool, str, str]:
    """Rank a person's term before a vendor's, then a language's own before a general one."""
    return (
        term.vendor,
        -len(term.language),
        bool(term.translation),
        term.term,
        term.translation or "",
    )
