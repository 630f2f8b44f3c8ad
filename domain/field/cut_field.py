"""A field as the sentences that people correct, and its text put together from their lines.

These sentences hide no glossary term, so a change of the glossary leaves a person's text in place.
"""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from html import unescape
from typing import NamedTuple

from msgspec.structs import replace

from domain.catalog.resources import Format, SourceText, fingerprint
from domain.field.states import Author, Translation
from domain.glossary.term_finder import TermFinder
from domain.glossary.terms import Glossary
from domain.sweep.rendering import Rendering, note_on_failures
from domain.text.alignment import Paired, align
from domain.text.checks import NUMBERS_MOVED, CheckFailed, check
from domain.text.documents import Document, document, keeping_recent
from domain.text.numbers import same_numbers
from domain.text.segments import Parts, Sentence, as_parts, as_xml, words_of
from domain.translation.changes import Change
from domain.translation.line_checks import problem_in
from domain.translation.lines import By, Hold, Line, sentence_id

NO_LONGER_FITS = "A person's sentence no longer fits its changed source: a link or number differs."


class Unit(NamedTuple):
    """One sentence of a field's source."""

    id: int
    key: int  # the same, without the context
    text: str  # XML
    sentence: Sentence
    asked: Sentence  # as an engine gets it, with the glossary's placeholders


@keeping_recent
def _cut(
    text: str, format: Format, context: str, finder: TermFinder
) -> tuple[Document, str, Sequence[Unit]]:
    """Return the parsed field, its fingerprint and its sentences."""
    parsed, units = document(text, format), []
    for asked in finder.cut(parsed):
        sentence = parsed.joined(asked, asked) if asked.has_terms else asked
        xml = sentence.text or as_xml(sentence.parts)
        key = sentence_id(xml)
        units.append(Unit(sentence_id(xml, context) if context else key, key, xml, sentence, asked))
    return parsed, fingerprint(text), units


class CutField:
    def __init__(self, text: str, format: Format, context: str, glossary: Glossary) -> None:
        self.format, self.context, self.glossary = format, context, glossary
        self.document, self.fingerprint, self.units = _cut(text, format, context, glossary.finder)

    def change(self, unit: Unit, text: str | None, author: str, now: datetime) -> Change:
        """Describe a new translation of one of its sentences, for every field that holds it."""
        return Change(
            sentence_id=unit.id,
            language=self.glossary.pair.target,
            source=unit.text,
            context=self.context,
            text=text,
            author=author,
            at=now,
        )

    def machine_lines(self, rendering: Rendering, *, draft: bool, review: bool) -> list[Line]:
        """Return a line for each sentence; it is empty for one that the engine was not given."""
        lines = []
        for unit in self.units:
            parts, failure = rendering.sentences.get(unit.asked.start, ((), None))
            hold = Hold.DRAFT if draft and unit.asked.text else Hold.POLICY if review else None
            if failure:
                text = with_terms(unit, parts) if failure == NUMBERS_MOVED else unit.text
                lines.append(Line(unit.key, text, Hold.FAILED_CHECK, failure=failure))
            elif parts:
                lines.append(Line(unit.key, with_terms(unit, parts), hold))
            else:
                lines.append(Line(unit.key))
        return lines

    def align(self, text: str, before: Sequence[str | None] = ()) -> list[Paired | None]:
        """Find each sentence's translation in `text`. `before` has what each was until now."""
        target = CutField(text, self.format, "", self.glossary)
        was = [as_parts(each) if each else None for each in before] or [None] * len(self.units)
        return align(self.document, self.sentences, target.document, target.sentences, was)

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

    def lines_of(self, translation: Translation) -> tuple[Line, ...]:
        """Return the lines of a translation of this source, or none if it can only be whole."""
        if translation.fingerprint != self.fingerprint or translation.lines == ():
            return ()
        if translation.lines is not None:
            same = [line.key for line in translation.lines] == [unit.key for unit in self.units]
            return translation.lines if same else ()
        return self._aligned_lines(translation)

    def _aligned_lines(self, translation: Translation) -> tuple[Line, ...]:
        """Cut text that was stored without lines, as the shop's own or an earlier release's is."""
        pairs = self.align(translation.text)
        texts = [pair and as_xml(pair.parts) for pair in pairs]
        if not self.reads_as(texts, translation.text):
            return ()
        if translation.author is not Author.MACHINE:
            return tuple(
                Line(unit.key).covered(text, By.ONLY_HERE if pair and pair.certain else By.UNSURE)
                for unit, text, pair in zip(self.units, texts, pairs, strict=True)
            )
        if len(texts) > 1 and not all(map(self.passes, self.units, texts)):
            return ()  # one was split and two were joined, so that some are out of step
        failure = "failed a check" if translation.hold is Hold.FAILED_CHECK else None
        return tuple(
            Line(unit.key, text, translation.hold, failure=failure)
            for unit, text in zip(self.units, texts, strict=True)
        )

    def write(self, texts: Sequence[str | None]) -> str:
        pairs = zip(self.units, texts, strict=True)
        changes = [(unit.sentence, as_parts(text)) for unit, text in pairs if text is not None]
        return self.document.write(changes, self.glossary.pair)

    def assemble(self, old: Translation, lines: Sequence[Line], text: str = "") -> Translation:
        """Return the translation with these lines, and all that follows from them."""
        pairs = list(zip(self.units, lines, strict=True))
        waiting = [line for line in lines if not line.is_settled]
        outdated = [(unit, line) for unit, line in pairs if line.written_for]
        hold, note = self._hold(pairs, outdated)
        suggested = [line.text if line.is_settled else line.machine for line in lines]
        all_own = not waiting and all(line.by.is_own for line in lines)
        return replace(
            old,
            text=text or self.write([fitted(unit, line) for unit, line in pairs]),
            author=Author.PERSON if all_own else Author.MACHINE,
            fingerprint=self.fingerprint,
            hold=hold,
            note=note,
            redo=any(old.redo or line.machine is None for line in waiting),
            earlier_source=old.earlier_source if hold else None,
            suggestion=self.write(suggested) if outdated else None,
            suggestion_fingerprint=self.fingerprint if outdated else None,
            lines=tuple(lines),
            maybe_ours=False,
        )

    def _hold(
        self, pairs: Sequence[tuple[Unit, Line]], outdated: Sequence[tuple[Unit, Line]]
    ) -> tuple[Hold | None, str | None]:
        machines = [(unit, line) for unit, line in pairs if not line.by.is_person]
        if failed := [(unit.asked, line.failure) for unit, line in machines if line.failure]:
            return Hold.FAILED_CHECK, note_on_failures(failed)
        if self.document.problem and not all(line.by.is_own for _, line in pairs):
            return Hold.FAILED_CHECK, self.document.problem
        if not all(self.still_fits(unit, line) for unit, line in outdated):
            return Hold.FAILED_CHECK, NO_LONGER_FITS
        holds = {Hold.SOURCE_CHANGED} if outdated else {line.hold for _, line in machines}
        return next((hold for hold in Hold if hold in holds), None), None

    def passes(self, unit: Unit, text: str | None) -> bool:
        """Whether the text would pass the checks of an engine's answer."""
        try:
            check(unit.sentence, as_parts(text or ""), self.glossary.pair)
        except CheckFailed:
            return False
        return True

    def still_fits(self, unit: Unit, line: Line) -> bool:
        """Whether a person's text has the links and numbers of its source as that is now."""
        text = line.text or ""
        source_words, words = " ".join(unit.sentence.parts[::2]), " ".join(as_parts(text)[::2])
        same = same_numbers(source_words, words, self.glossary.pair)
        return same and not problem_in(unit.sentence, text)


def cut_field(source: SourceText, glossary: Glossary) -> CutField:
    return CutField(source.text, source.format, source.context, glossary)


def cut_fields(sources: Iterable[SourceText], glossary: Glossary) -> dict[SourceText, CutField]:
    return {source: cut_field(source, glossary) for source in dict.fromkeys(sources)}


def fitted(unit: Unit, line: Line) -> str | None:
    """Return a line's text. If a changed source has other placeholders, they follow its words."""
    if not (line.written_for and line.person and problem_in(unit.sentence, line.person)):
        return line.text
    return as_xml((words_of(as_parts(line.person)),)) + "".join(unit.sentence.placeholders)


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
