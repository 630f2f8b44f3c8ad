"""The machine's part of a field: what an engine is asked for, and what its answer changes."""

import re
from collections.abc import Iterator
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from domain.catalog.resources import Format, Kind, Origin
from domain.field.cut_field import CutField, Unit, with_terms
from domain.field.states import UNREAD, Hold, Line, State, Translation
from domain.field.whole_text import of_field, of_sentence
from domain.field.wordings import Said, Wording
from domain.field.working_out import Field, lines_now, shops_wording, slots, worked_out
from domain.languages import respelled
from domain.sweep.rendering import Rendering

SHORTEST_PROSE = 4  # words
_SHOWN_FIELDS = ("title", "name", "label", "heading", "question", "answer")
# A widget's markup, or a path such as a shopping feed's category.
_FOR_A_PROGRAM = re.compile(r"<(?:script|style)\b|\sdata-(?!mce)[\w-]+=|\s[>|]\s")
_WORD = re.compile(r"<[^<>]*>|([^\W\d_]+)")


class Answered(Struct, frozen=True, eq=False):
    """An engine's translation of the sentences that it was asked for."""

    fingerprint: str  # of the source as it was sent
    text: str
    lines: tuple[Line, ...]
    engine: str
    draft: bool
    policy: Hold | None  # on all new text

    @classmethod
    def of(
        cls, cut: CutField, rendering: Rendering, engine: str, draft: Hold | None, *, review: bool
    ) -> Self:
        policy, lines = Hold.POLICY if review else None, []
        for unit in cut.units:
            parts, failure = rendering.sentences.get(unit.asked.start, ((), None))
            hold = draft if draft and unit.asked.text else policy
            text = with_terms(unit, parts) if parts else None
            lines.append(Line(unit.spot.key, text, unit.glossary, hold, failure))
        is_draft = bool(draft) and any(unit.asked.text for unit in cut.units)
        return cls(cut.fingerprint, rendering.text, tuple(lines), engine, is_draft, policy)


def to_ask(field: Field) -> list[Unit]:
    """Leave out the sentences that a person or the shop has translated."""
    if not field.wordings.rows:
        return list(field.cut.units)
    wanted = (
        it for it in slots(field) if not it.wording or (it.waits and it.suggestion == it.machine)
    )
    return [slot.unit for slot in wanted if not shops_wording(field, slot.unit)]


def copied(field: Field, parent: Translation, *, review: bool) -> Answered | None:
    """Answer with the machine's sentences in a parent language, if it has all that are wanted."""
    cut, policy = field.cut, Hold.POLICY if review else None
    theirs, lines = {line.key: line for line in parent.lines}, []
    for unit in cut.units:
        line = theirs.get(unit.spot.key)
        if line and line.machine and line.glossary == unit.glossary:
            (text,) = respelled((line.machine,), cut.glossary.pair.target)
            hold = policy if line.hold in (None, Hold.POLICY) else line.hold
            lines.append(Line(line.key, text, line.glossary, hold, line.failure))
        else:
            lines.append(Line(unit.spot.key))
    lacking = {line.key for line in lines if line.machine is None}
    if parent.fingerprint != cut.fingerprint or any(it.spot.key in lacking for it in to_ask(field)):
        return None
    text = cut.write([line.machine for line in lines])
    return Answered(cut.fingerprint, text, tuple(lines), parent.engine, parent.draft, policy)


def after_answer(field: Field, answer: Answered) -> Field:
    old, units = field.translation, field.cut.units
    is_current = answer.fingerprint == field.cut.fingerprint and len(units) == len(answer.lines)
    if not (old.due and is_current):
        return field
    lines, is_whole = answer.lines, None not in [line.machine for line in answer.lines]
    if _may_be_setting(field) and answer.text.strip() != field.source.text.strip():
        lines = tuple(replace(line, hold=line.hold or Hold.SETTING) for line in lines)
    if old.lines or not is_whole:
        lines = tuple(_merged(field, answer, lines))
    field = field.having(
        lines=lines,
        engine=answer.engine,
        draft=answer.draft,
        fingerprint=answer.fingerprint,
        context=field.cut.context,
    )
    new = worked_out(field, answer.text if is_whole and not field.wordings.rows else None)
    suggestion = new.translation.suggestion
    if suggestion and suggestion == new.translation.text == (old.live_text or old.text):
        return worked_out(new.saying(_ours_after_all(new)))
    return new


def redone(field: Field, *, afresh: bool) -> Field:
    """Have the machine's part asked for again. `afresh` also rejects the shop's wordings in it."""
    lines = tuple(replace(line, glossary=0, reuses=False) for line in lines_now(field))
    rejected = [
        of_sentence(slot.unit, None, said=Said.FOUND, everywhere=True, replaced=offered)
        for slot in (slots(field) if afresh and not field.whole else ())
        if not slot.wording and (offered := shops_wording(field, slot.unit))
    ]
    return worked_out(field.having(lines=lines).saying(rejected))


def is_outgrown(translation: Translation, model: str, *, drafts: bool) -> bool:
    """Whether `model` should redo this machine text: another's in review, or any lesser draft.

    A draft engine never replaces a better one's text, as it is what a forgotten variable selects.
    """
    waits = translation.state is State.REVIEW
    lesser = (waits and translation.draft) if drafts else (waits or translation.draft)
    return lesser and translation.engine not in ("", model)


def _merged(field: Field, answer: Answered, lines: tuple[Line, ...]) -> Iterator[Line]:
    same_engine = field.translation.engine == answer.engine
    for unit, old, new in zip(field.cut.units, lines_now(field), lines, strict=True):
        if new.machine is None and shops_wording(field, unit):
            new = Line(old.key, hold=old.hold if old.reuses else answer.policy, reuses=True)
        elif new.machine is None:
            new = old if same_engine else Line(old.key)
        elif new.machine == old.machine and new.hold in UNREAD and not old.hold:
            new = replace(new, hold=None)  # it has been published as it is
        yield replace(new, key=old.key, was=old.was, by=old.by, cover=old.cover)


def _ours_after_all(field: Field) -> Iterator[Wording]:
    """The shop's text is just what the machine writes, so a restore made us forget writing it."""
    if (whole := field.whole) and whole.from_shop:
        yield of_field(field, None, said=Said.FOUND)
    for slot in slots(field):
        if slot.waits and slot.wording and slot.wording.from_shop:
            yield of_sentence(slot.unit, None, said=Said.FOUND)


def _may_be_setting(field: Field) -> bool:
    """Shopify's translation CSV names no metafield's app, which a translation may break."""
    source, is_custom = field.source, field.place.kind in (Kind.METAFIELD, Kind.METAOBJECT)
    if not (is_custom and field.origin is Origin.SHOPIFY_TRANSLATIONS):
        return False
    if source.format is Format.JSON or source.field in _SHOWN_FIELDS:
        return False
    words = sum(map(bool, _WORD.findall(source.text)))
    is_short = source.format is Format.PLAIN and words < SHORTEST_PROSE
    return is_short or bool(_FOR_A_PROGRAM.search(source.text))
