"""Works out which sentences a person changed when they edited a field as a whole."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from msgspec import structs

from domain.field.cut_field import CutField, Unit
from domain.field.states import FALLBACK_MODEL, Author, Translation, digest, suggestion_for
from domain.text.checks import is_untranslated
from domain.text.segments import as_parts, as_xml, tidy_spaces, words_of
from domain.translation.line_checks import problem_in
from domain.translation.lines import By, Line
from domain.translation.merging import after_source, carried, earlier_lines
from domain.translation.transitions import after_person, in_place_of

_STOPS = (".", "!", "?", "。")


class Changed(NamedTuple):
    position: int
    unit: Unit
    old: Line
    text: str
    shared: bool  # it is certainly this sentence's translation, and nothing more


@dataclass(frozen=True)
class Edited:
    lines: list[Line]  # empty if the edit can only be kept whole
    changed: list[Changed]
    verified: bool  # the text that the person started from is known

    @property
    def spares_people(self) -> bool:
        """Whether it can be taken without replacing what anybody else wrote meanwhile."""
        touches_own = any(each.old.by.is_own for each in self.changed)
        return bool(self.lines) and self.verified and not touches_own

    def tells_apart_the_draft(self, old: Translation | None) -> bool:
        """Whether the fallback model's sentences in the text are known from the person's."""
        if not (old and self.lines and self.verified and FALLBACK_MODEL in old.engine):
            return False
        drafted = {line.machine for line in self.lines}
        return old.lines != () and drafted.isdisjoint(each.text for each in self.changed)

    def stored(self, field: CutField, old: Translation | None, text: str) -> Translation:
        whole = after_person(old, text, field.fingerprint, field.fingerprint)
        if not self.lines:
            return whole
        exact = text if field.reads_as([line.text for line in self.lines], text) else ""
        return in_place_of(old, field.assemble(old or whole, self.lines, exact))

    def only_here(self, ids: set[int]) -> "Edited":
        lines, changed = list(self.lines), list(self.changed)
        for at, each in enumerate(changed):
            if each.shared and each.unit.id in ids:
                changed[at] = each._replace(shared=False)
                if lines:
                    lines[each.position] = each.old.covered(each.text, By.ONLY_HERE)
        return replace(self, lines=lines, changed=changed)


def read_edit(
    field: CutField,
    old: Translation | None,
    typed: str,
    shown: str = "",
    *,
    again: bool = False,
    unread: bool = False,
) -> Edited:
    """Give the person the sentences that they changed. The others stay whose they are.

    `shown` is the digest of the text in their sheet; `again`, that this row was imported before.
    The other sentences count as read, and leave review, unless they are `unread`.
    """
    earlier = earlier_lines(field, old)
    lines = _with_suggestion(field, old, carried(field, earlier))
    # Since the sheet was exported, other corrections may have reached this field.
    behind = bool(old and shown and digest(old.text) != shown)
    # A suggestion that an earlier release made lacks the corrections that were made here.
    suggested = bool(
        old and old.author is not Author.MACHINE and suggestion_for(old, field.fingerprint)
    )
    started = [line.text for line in lines]
    if behind or suggested:
        started = _started_from(field, lines, typed, again=again)
    pairs = field.align(typed, started)
    texts = [pair and as_xml(pair.parts) for pair in pairs]
    differs = {at for at, text in enumerate(texts) if not _same(text, started[at])}
    verified = not behind or again or _was_shown(field, lines, started, differs, shown)
    earlier_texts = {line.text for line in earlier}
    changed, result = [], []
    for at, (unit, line) in enumerate(zip(field.units, lines, strict=True)):
        pair, text = pairs[at], texts[at]
        if not (pair and text):
            continue
        if at not in differs:
            if line.written_for and field.still_fits(unit, line):
                line = line.approved()
            result.append(line if unread else line.released())
        elif problem_in(unit.sentence, text):
            continue
        elif line.written_for and _same(text, line.machine):  # the suggestion
            result.append(line.uncovered().released())
        else:
            is_left_over = text in earlier_texts and text != line.machine
            is_new = verified and not is_left_over and _is_a_translation(unit, text, started[at])
            shared = pair.certain and is_new
            changed.append(Changed(at, unit, line, text, shared))
            by = By.OWN if shared else By.ONLY_HERE if pair.certain else By.UNSURE
            result.append(line.covered(text, by))
    is_complete = len(result) == len(lines) and field.reads_as(texts, typed)
    return Edited(result if is_complete else [], changed, verified)


def _started_from(
    field: CutField, lines: Sequence[Line], typed: str, *, again: bool
) -> list[str | None]:
    """Return each sentence as the person saw it: the machine's, if that is what they left there."""
    started = [line.text for line in lines]
    for at, (line, pair) in enumerate(zip(lines, field.align(typed, started), strict=True)):
        saw_the_persons = line.written_for or (again and line.by.is_own)
        if pair and _same(as_xml(pair.parts), line.machine) and not saw_the_persons:
            started[at] = line.machine
    return started


def after_reading(field: CutField, old: Translation | None, new: Translation) -> Translation:
    """Keep a person's field by the sentence after its source or the shop's text has changed."""
    if not old or old.text == new.text or new.fingerprint != field.fingerprint:
        return after_source(field, new)
    edited = read_edit(field, old, new.text)
    lines = edited.only_here({each.unit.id for each in edited.changed}).lines
    if not (lines and edited.changed and field.reads_as([line.text for line in lines], new.text)):
        return new
    kept = field.assemble(
        structs.replace(new, engine=old.engine, draft=old.draft, redo=old.redo), lines, new.text
    )
    return new if kept.hold else kept


def seeds(field: CutField, translation: Translation) -> list[tuple[Unit, str]]:
    """Return the sentences of a shop's own translation that are fit to use in other fields."""
    is_current = translation.fingerprint == field.fingerprint
    if translation.author is not Author.SHOP or not is_current or translation.redo:
        return []
    return [
        (unit, as_xml(pair.parts))
        for unit, pair in zip(field.units, field.align(translation.text), strict=True)
        if pair and pair.certain and pair.parts != unit.sentence.parts
        if field.passes(unit, as_xml(pair.parts))
    ]


def _with_suggestion(field: CutField, old: Translation | None, lines: list[Line]) -> list[Line]:
    """Add the machine's sentences from what it suggested beside a whole field's older text."""
    text = suggestion_for(old, field.fingerprint)
    if not (old and text) or old.author is Author.MACHINE or old.note:  # with a note, the shop's
        return lines
    machines = field.lines_of(Translation(text, Author.MACHINE, field.fingerprint))
    pairs = zip(lines, machines, strict=False)
    return [structs.replace(line, machine=each.machine) for line, each in pairs] or lines


def _same(one: str | None, other: str | None) -> bool:
    return one is not None and other is not None and tidy_spaces(one) == tidy_spaces(other)


def _was_shown(
    field: CutField,
    lines: Sequence[Line],
    started: Sequence[str | None],
    differs: set[int],
    shown: str,
) -> bool:
    machines = [lines[at].machine if at in differs else text for at, text in enumerate(started)]
    return shown in (digest(field.write(started)), digest(field.write(machines)))


def _is_a_translation(unit: Unit, text: str, before: str | None) -> bool:
    """Tell a correction from the source left as it is, or from a sentence added beside the old."""
    words, old = words_of(as_parts(text)), words_of(as_parts(before or ""))
    beside = words.replace(old, "", 1).strip() if old in words else ""
    adds = old.endswith(_STOPS) and beside.endswith(_STOPS)
    return not adds and not is_untranslated(unit.sentence, as_parts(text))
