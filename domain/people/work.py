"""Counts what each person translated, as agencies do: in source words, each sentence once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from domain.catalog.resources import Format
from domain.field.wordings import BETWEEN_SENTENCES, Via
from domain.text.documents import document
from domain.text.segments import as_parts, words_of

# Replacing a word, approving by command and importing a memory are done without reading.
COUNTED = (Via.PAGE, Via.SHEET, Via.XLIFF)


class Contribution(NamedTuple):
    user: str
    language: str
    source: str  # sentences as XML, or a whole field as its shop has it
    is_whole: bool
    is_rewritten: bool  # or else they approved the translation as it stood


@dataclass(frozen=True)
class WordCount:
    user: str
    language: str
    words_written: int
    words_approved: int


def word_counts(contributions: Iterable[Contribution]) -> list[WordCount]:
    """A sentence that someone both wrote and approved counts as written."""
    done: dict[tuple[str, str], dict[str, bool]] = defaultdict(dict)
    for each in contributions:
        theirs = done[each.user, each.language]
        for words in _sentences(each):
            theirs[words] = each.is_rewritten or theirs.get(words, False)
    return [
        WordCount(user, language, _count(theirs, written=True), _count(theirs, written=False))
        for (user, language), theirs in sorted(done.items())
    ]


def _sentences(each: Contribution) -> Iterator[str]:
    if each.is_whole:
        whole = document(each.source, Format.HTML)
        return (words_of(it.parts) for it in whole.sentences(((),) * len(whole.passages)))
    return (words_of(as_parts(xml)) for xml in each.source.split(BETWEEN_SENTENCES))


def _count(sentences: dict[str, bool], *, written: bool) -> int:
    return sum(len(words.split()) for words, was in sentences.items() if was == written)
