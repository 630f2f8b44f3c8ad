"""A field's source as the sentences that people correct.

These sentences hide no glossary term, so a change of the glossary leaves a person's text in place.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from html import unescape
from zlib import crc32

from msgspec import Struct

from domain.catalog.resources import Format, SourceText, fingerprint
from domain.field.states import Spot, sentence_id
from domain.glossary.term_finder import TermFinder
from domain.glossary.terms import Glossary, terms_for
from domain.sweep.engine import Pairs
from domain.text.alignment import Paired, align
from domain.text.checks import CheckFailed, check
from domain.text.documents import Document, document, keeping_recent
from domain.text.segments import Parts, Sentence, as_parts, as_xml


class Unit(Struct, frozen=True, gc=False):
    """One sentence of a field's source."""

    id: int  # of its words in their context
    spot: Spot
    text: str  # XML
    sentence: Sentence
    asked: Sentence  # as an engine gets it, with the glossary's placeholders
    glossary: int  # a digest of the source language, and of the terms that apply to it


@keeping_recent
def _cut(
    text: str, format: Format, context: str, finder: TermFinder, language: str
) -> tuple[Document, str, Sequence[Unit]]:
    """Return the parsed field, its fingerprint and its sentences."""
    parsed, units, seen = document(text, format), [], dict[int, int]()
    for asked in finder.cut(parsed):
        sentence, kept = _with_terms_shown(parsed, asked)
        xml = sentence.text or as_xml(sentence.parts)
        key = sentence_id(xml)
        seen[key] = nth = seen.get(key, -1) + 1
        id_, spot = sentence_id(xml, context) if context else key, Spot(key, nth, context)
        terms = _glossary_digest(language, kept, terms_for(finder, asked.text))
        units.append(Unit(id_, spot, xml, sentence, asked, terms))
    return parsed, fingerprint(text), units


def _with_terms_shown(parsed: Document, asked: Sentence) -> tuple[Sentence, tuple[str, ...]]:
    """Return the sentence with its glossary terms as words again, and those terms."""
    held = asked.placeholders
    kept = tuple([each.shown for each in held.values() if each.term]) if held else ()
    return parsed.joined(asked, asked) if kept else asked, kept


@lru_cache(256)
def _glossary_digest(language: str, kept: tuple[str, ...], translated: Pairs) -> int:
    """Lines store it. Any change of this spelling would have all their text redone."""
    return crc32(repr((language, list(kept), translated)).encode()) or 1


class CutField:
    def __init__(self, text: str, format: Format, context: str, glossary: Glossary) -> None:
        self.format, self.context, self.glossary = format, context, glossary
        self.document, self.fingerprint, self.units = _cut(
            text, format, context, glossary.finder, glossary.pair.source
        )

    def repeats(self, unit: Unit) -> bool:
        return unit.spot.key in self._repeated

    @cached_property
    def _repeated(self) -> set[int]:
        return {unit.spot.key for unit in self.units if unit.spot.nth}

    def like(self, text: str) -> "CutField":
        """Cut other text of this field, such as an earlier source."""
        return CutField(text, self.format, self.context, self.glossary)

    def align(self, text: str, before: Sequence[str | None] = ()) -> list[Paired | None]:
        """Find each sentence's translation in `text`. `before` has what each was until now."""
        target = document(text, self.format)
        found = [_with_terms_shown(target, each)[0] for each in self.glossary.finder.cut(target)]
        was = [as_parts(each) if each else None for each in before] or [None] * len(self.units)
        return align(self.document, self.sentences, target, found, was)

    def split(self, text: str, before: Sequence[str | None] = ()) -> list[tuple[str, bool]] | None:
        """Return each sentence's translation and whether it is certain, if they make up `text`."""
        pairs = [(as_xml(pair.parts), pair.certain) for pair in self.align(text, before) if pair]
        is_whole = len(pairs) == len(self.units) and self.reads_as([xml for xml, _ in pairs], text)
        return pairs if pairs and is_whole else None

    @property
    def sentences(self) -> list[Sentence]:
        return [unit.sentence for unit in self.units]

    def reads_as(self, texts: Sequence[str | None], text: str) -> bool:
        """Whether these sentences make up that text, apart from its spaces and escapes."""
        return None not in texts and self._bare(self.write(texts)) == self._bare(text)

    def _bare(self, text: str) -> str:
        if self.format is Format.JSON:
            with suppress(ValueError, RecursionError):
                text = json.dumps(json.loads(text, parse_int=str), ensure_ascii=False)
        return "".join(unescape(text).split())

    def write(self, texts: Sequence[str | None]) -> str:
        pairs = zip(self.units, texts, strict=True)
        changes = [(unit.sentence, as_parts(text)) for unit, text in pairs if text is not None]
        return self.document.write(changes, self.glossary.pair)

    def passes(self, unit: Unit, text: str | None) -> bool:
        """Whether the text would pass the checks of an engine's answer."""
        try:
            check(unit.sentence, as_parts(text or ""), self.glossary.pair)
        except CheckFailed:
            return False
        return True


_recent = keeping_recent(CutField)


def cut_field(source: SourceText, glossary: Glossary) -> CutField:
    return _recent(source.text, source.format, source.context, glossary)


def with_terms(unit: Unit, parts: Parts) -> str:
    """Write an engine's translation with the unit's placeholders, and its terms as words."""
    if unit.asked is unit.sentence:
        return as_xml(parts)
    names = {held[:3]: name for name, held in unit.sentence.placeholders.items()}
    result = [parts[0]]
    for name, after in zip(parts[1::2], parts[2::2], strict=True):
        held = unit.asked.placeholders[name]
        if held[:3] in names and not held.replaced:
            result += names[held[:3]], after
        else:
            result[-1] += held.shown + after
    return as_xml(tuple(result))
