"""Works out a field's text and state from its source, people's wordings and the machine's lines.

Nothing here remembers how a field came to be. So a field that returns, a sentence that is put back
and a change that is undone need no code of their own.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from domain.catalog.resources import Origin, SourceText, fingerprint
from domain.field import succession
from domain.field.cut_field import CutField, Unit
from domain.field.fit import (
    figures_changed,
    fitted,
    length_problem,
    plain,
    problem_in,
    sentence_fits,
    source_changed_figures,
    text_fits,
)
from domain.field.states import (
    NO_HOLDS,
    UNREAD,
    UNTRANSLATED,
    By,
    Hold,
    Holds,
    Line,
    Spot,
    State,
    Translation,
)
from domain.field.wordings import Place, Wording, Wordings
from domain.sweep.rendering import note_on_failures

_FOR_A_NEW_SOURCE = (Hold.SOURCE_CHANGED, Hold.FIGURES_CHANGED)


class Field(Struct, frozen=True, gc=False):
    """One field in one language, with every fact that its text follows from."""

    place: Place
    origin: Origin
    source: SourceText
    cut: CutField
    translation: Translation
    wordings: Wordings

    def having(self, **facts: object) -> Self:
        return replace(self, translation=replace(self.translation, **facts))

    def saying(self, more: Iterable[Wording]) -> Self:
        here = [replace(each, place=self.place) for each in more]
        return replace(self, wordings=self.wordings.plus(here, self.place)) if here else self

    @property
    def is_untouched(self) -> bool:
        return self.translation is UNTRANSLATED and not self.wordings.rows

    @property
    def whole(self) -> Wording | None:
        """Return the wording of the whole field that stands or waits, if there is one."""
        wordings = self.wordings
        if not wordings.rows:
            return None
        last = wordings.whole(self.cut.fingerprint) or wordings.whole(
            self.translation.earlier_whole
        )
        return last if last and last.text is not None else None

    @property
    def rival(self) -> Wording | None:
        """Return the shop's other text for the whole field, until a person has decided."""
        wordings, today = self.wordings, self.cut.fingerprint
        earlier = None if wordings.whole(today) else self.translation.earlier_whole
        return wordings.rival(today) or wordings.rival(earlier or "")


class Slot(Struct, frozen=True, gc=False):
    """One sentence of a field, worked out."""

    unit: Unit
    line: Line
    machine: str | None  # the machine's text if it is current, or the shop's in its place
    hold: Hold | None  # on that text
    wording: Wording | None = None  # a person's, which stands or waits
    waits: Hold | None = None
    suggestion: str | None = None  # beside one that waits

    @property
    def text(self) -> str | None:
        """Return what it shows, which may be a machine's text that is to be redone."""
        return fitted(self.unit, self.line.cover or "") if self.waits else self.line.text

    @property
    def is_due(self) -> bool:
        if self.waits in _FOR_A_NEW_SOURCE:
            return self.suggestion is None
        return self.wording is None and self.machine is None


def slots(field: Field) -> list[Slot]:
    """Work out each sentence. A wording of the whole field, if there is one, lies over them."""
    pairs = list(zip(field.cut.units, lines_now(field), strict=True))
    if not field.wordings.rows:
        return [_machines(unit, line, None, field.wordings) for unit, line in pairs]
    spots = (spot for unit, line in pairs for spot in (unit.spot, *line.was))
    doubted = field.wordings.in_doubt(spots)
    return [_slot(field, unit, line, doubted) for unit, line in pairs]


def worked_out(field: Field, text: str | None = None) -> Field:
    """Return the field with all that follows from its facts. `text` is how its sentences read."""
    old, cut, sentences = field.translation, field.cut, slots(field)
    lines = tuple([slot.line for slot in sentences])
    field = replace(field, translation=replace(old, earlier_whole=earlier_whole(field)))
    new = _by_sentence(field, sentences, text)
    new = replace(new, fingerprint=cut.fingerprint, context=cut.context, lines=lines)
    if field.wordings.rows:
        new = _under_whole(field, new)
    return replace(field, translation=new)


def spots_of(translation: Translation) -> list[Spot]:
    seen, spots = Counter[int](), []
    for line in translation.lines:
        spots.append(Spot(line.key, seen[line.key], translation.context))
        seen[line.key] += 1
    return spots


def lines_now(field: Field) -> Sequence[Line]:
    """Carry the stored lines over to today's sentences, and note which ones replaced a person's."""
    old, units, wordings = field.translation, field.cut.units, field.wordings
    keys = [unit.spot.key for unit in units]
    is_same = (old.fingerprint, old.context) == (field.cut.fingerprint, field.cut.context)
    if is_same and keys == [line.key for line in old.lines]:
        return old.lines
    if not old.lines:
        return [Line(key) for key in keys]
    spots = spots_of(old)
    standing = [_standing(wordings, *each) for each in zip(spots, old.lines, strict=True)]
    same, lines = succession.kept(spots, units), [Line(key) for key in keys]
    for was, now in same.items():
        line, unit = old.lines[was], units[now]
        fits = not (line.machine and unit.sentence.placeholders) or not problem_in(
            unit.sentence, line.machine
        )
        in_new_context = spots[was] != unit.spot and standing[was][0]
        line = replace(line, was=standing[was][1]) if in_new_context else line
        lines[now] = line if fits else Line(line.key, was=line.was)
    sources = {at: each.source for at, (each, _) in enumerate(standing) if each and at not in same}
    for was, now in sorted(succession.reworded(spots, sources, units).items() if sources else ()):
        lines[now] = replace(lines[now], was=(*lines[now].was, *standing[was][1]))
    present = {unit.spot for unit in units}
    return [
        replace(line, was=tuple(spot for spot in line.was if spot not in present))
        if line.was
        else line
        for line in lines
    ]


def earlier_whole(field: Field) -> str | None:
    """Name the source whose whole wording waits if today's has none."""
    old = field.translation
    if old.fingerprint == field.cut.fingerprint:
        return old.earlier_whole
    if not (last := field.wordings.rival(old.fingerprint) or field.wordings.whole(old.fingerprint)):
        return old.earlier_whole
    return None if last.text is None else old.fingerprint


def shops_wording(field: Field, unit: Unit) -> str | None:
    """Return the shop's translation of the sentence, if it fits here and obeys the glossary."""
    found = field.wordings.shared(unit.spot.key, unit.spot.context, found=True)
    if not (found and found.text) or problem_in(unit.sentence, found.text):
        return None
    return None if field.cut.glossary.lacking(unit.text, found.text) else found.text


def _standing(
    wordings: Wordings, spot: Spot, line: Line
) -> tuple[Wording | None, tuple[Spot, ...]]:
    """Return the person's wording on a line, and the sentences that it was written for."""
    own = wordings.on(spot)
    earlier = {it: said for it in line.was if (said := wordings.on(it)) and said.text}
    if earlier and not wordings.is_decided_here(spot):
        is_shared = all(each.everywhere for each in earlier.values())
        if own is None or not is_shared:  # a word for every field settles what was for every field
            first, *_ = said_all = earlier.values()
            source = " ".join(each.source for each in said_all)
            text = " ".join(each.text or "" for each in said_all)
            return replace(first, source=source, text=text, everywhere=is_shared), tuple(earlier)
    return (own, (spot,)) if own and own.text else (None, ())


def _machines(unit: Unit, line: Line, shops: str | None, wordings: Wordings) -> Slot:
    by = By.MACHINE if shops is None else By.SHOP
    if (line.by, line.cover) != (by, shops):
        line = replace(line, by=by, cover=shops)
    text = shops or (line.machine if line.glossary == unit.glossary else None)
    is_read = line.hold in UNREAD and (unit.text, line.text) in wordings.read
    return Slot(unit, line, text, None if is_read else line.hold)


def _slot(field: Field, unit: Unit, line: Line, doubted: set[int | None]) -> Slot:
    wordings, pair = field.wordings, field.cut.glossary.pair
    slot = _machines(unit, line, shops_wording(field, unit) if line.reuses else None, wordings)
    wording, spots = _standing(wordings, unit.spot, line)
    rival = next(filter(None, map(wordings.rival, (unit.spot, *spots))), None)
    if not (wording := wording or rival) or wording.text is None:
        return slot
    waits, suggestion = wording.hold, None
    if any(spot.key != line.key for spot in spots) or (
        wording.unsure and wording.change in doubted
    ):
        waits = waits or Hold.SOURCE_CHANGED
    if waits is Hold.SOURCE_CHANGED and not sentence_fits(unit, wording.text, pair):
        waits = Hold.FIGURES_CHANGED
    if rival:
        waits, suggestion = Hold.DISPUTED, fitted(unit, rival.text or "")
    elif waits:
        shared = wordings.shared(line.key, unit.spot.context)
        suggestion = shared.text if shared and shared.text else None
        if suggestion is None or problem_in(unit.sentence, suggestion):
            suggestion = slot.machine
    elif problem_in(unit.sentence, wording.text):  # it was written beside other markup
        return slot
    line = replace(line, by=wording.by, cover=wording.text)
    return Slot(unit, line, slot.machine, slot.hold, wording, waits, suggestion)


def _by_sentence(field: Field, sentences: Sequence[Slot], text: str | None) -> Translation:
    old, cut = field.translation, field.cut
    waiting = [slot for slot in sentences if slot.waits]
    due = any(slot.is_due for slot in sentences)
    if text is None:
        text = _text(field, sentences)
    is_stale = due and not waiting
    if is_stale and text == old.text:  # its holds still say whether that text must be read
        holds, findings = old.holds, old.findings
    else:
        findings = old.findings if text == old.text else NO_HOLDS
        holds = _holds(field, sentences, text, findings)
    state = State.REVIEW if holds else State.FRESH
    if is_stale:
        state = State.STALE if text else State.MISSING
    suggestion = stand_in = None
    if waiting and not due:
        suggestion = cut.write([slot.suggestion or slot.text for slot in sentences])
        stand_in = _stand_in(field, sentences, holds)
    return replace(
        old,
        text=text,
        state=state,
        due=due,
        holds=holds,
        findings=findings,
        whole=None,
        suggestion=suggestion,
        stand_in=stand_in,
    )


def _text(field: Field, sentences: Sequence[Slot]) -> str:
    """Write the sentences out. While one is lacking, the text stays until people's words change."""
    old, texts = field.translation, [slot.text for slot in sentences]
    if None in texts:
        before = [line.cover for line in old.lines if line.by.is_person]
        now = [slot.line.cover for slot in sentences if slot.wording]
        if not old.whole and sorted(before, key=str) == sorted(now, key=str):
            return old.text
        is_own = any(slot.wording and slot.wording.place == field.place for slot in sentences)
        return field.cut.write(texts) if any(texts) and (old.text or is_own) else ""
    is_same = old.fingerprint == field.cut.fingerprint and not (old.whole or old.due)
    # The same sentences keep their text to the byte, as a person typed it or the shop tidied it.
    if is_same and texts == [line.text for line in old.lines]:
        return old.text
    return field.cut.write(texts)


def _holds(field: Field, sentences: Sequence[Slot], text: str, findings: Holds) -> Holds:
    holds = {slot.waits: "" for slot in sentences if slot.waits}
    if any(_disputes_an_old_figure(field, slot) for slot in sentences):
        holds[Hold.FIGURES_CHANGED] = ""
    machines = [slot for slot in sentences if not slot.wording]
    if sentences and not machines:  # the checks judge no person
        return holds or NO_HOLDS
    holds |= {slot.hold: "" for slot in machines if slot.hold}
    if failed := [(it.unit.asked, it.line.failure) for it in machines if it.line.failure]:
        holds[Hold.FAILED_CHECK] = note_on_failures(failed)
    elif problem := field.cut.document.problem:
        holds[Hold.FAILED_CHECK] = problem
    if problem := length_problem(field.origin, field.place, field.source, text):
        holds[Hold.UNFIT] = problem
    return {**holds, **findings} or NO_HOLDS


def _disputes_an_old_figure(field: Field, slot: Slot) -> bool:
    wording, pair = slot.wording, field.cut.glossary.pair
    if not (wording and slot.waits is Hold.DISPUTED and wording.source != slot.unit.text):
        return False
    return not sentence_fits(slot.unit, wording.text or "", pair)


def _stand_in(field: Field, sentences: Sequence[Slot], holds: Holds) -> str | None:
    """Put checked text in place of people's sentences whose figures have changed.

    What a person wrote in the shop itself is theirs to change there.
    """
    old, language, texts = field.translation, field.cut.glossary.pair.source, []
    live = plain(old.text if old.published == fingerprint(old.text) else old.live_text or "")
    for slot in sentences:
        wording = slot.wording if slot.waits else None
        if wording and (
            figures_changed(wording.source, slot.unit.text, language)
            or problem_in(slot.unit.sentence, wording.text or "")
            or plain(wording.text or "") not in live  # what waits is never published anew
        ):
            is_held = (slot.hold or slot.line.failure) and slot.suggestion == slot.machine
            if wording.from_shop or is_held:
                return None
            texts.append(slot.suggestion)
        else:
            texts.append(slot.text)
    text = field.cut.write(texts)
    is_fit = not length_problem(field.origin, field.place, field.source, text)
    return text if is_fit and holds.keys() <= {*_FOR_A_NEW_SOURCE} else None


def _under_whole(field: Field, sentences: Translation) -> Translation:
    """Lay a wording of the whole field over what its sentences give."""
    whole, cut = field.whole, field.cut
    new = sentences
    if whole and whole.text is not None:
        hold = whole.hold or (Hold.SOURCE_CHANGED if whole.fingerprint != cut.fingerprint else None)
        state = State.UNKNOWN if whole.by is By.SHOP else State.FRESH
        new = replace(sentences, text=whole.text, state=state, whole=whole.by, findings=NO_HOLDS)
        new = replace(new, due=False, holds=NO_HOLDS, suggestion=None, stand_in=None)
        if hold:
            new = _whole_that_waits(field, whole, hold, new, sentences)
    if rival := field.rival:
        holds = {**new.holds, Hold.DISPUTED: ""}
        return replace(new, state=State.REVIEW, holds=holds, suggestion=rival.text, stand_in=None)
    return new


def _whole_that_waits(
    field: Field, whole: Wording, hold: Hold, new: Translation, sentences: Translation
) -> Translation:
    holds, suggestion, stand_in = {hold: ""}, None, None
    if hold is Hold.SOURCE_CHANGED and not text_fits(
        field.source, new.text, field.cut.glossary.pair
    ):
        holds[Hold.FIGURES_CHANGED] = ""
    if not sentences.due:
        suggestion = sentences.suggestion or sentences.text
        if failed := sentences.holds.get(Hold.FAILED_CHECK):
            holds = dict.fromkeys(
                holds, f"The source changed, and the suggestion failed a check. {failed}"
            )
        is_ours = hold is Hold.SOURCE_CHANGED and not whole.from_shop
        if is_ours and source_changed_figures(field.cut.like(whole.source), field.cut):
            stand_in = sentences.text if sentences.state is State.FRESH else None
    due = sentences.due and hold is not Hold.UNREAD_EDIT
    return replace(
        new, state=State.REVIEW, due=due, holds=holds, suggestion=suggestion, stand_in=stand_in
    )
