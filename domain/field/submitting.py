"""Turns what a person submitted into wordings, or raises `NotTaken`."""

from collections.abc import Sequence
from itertools import chain, islice

from msgspec.structs import replace

from domain.catalog.resources import MAX_FIELD_CHARACTERS
from domain.catalog.shops import shop_of
from domain.field.approving import as_read, with_approved
from domain.field.cut_field import CutField
from domain.field.fit import length_problem, problem_in, text_fits
from domain.field.states import Hold, State, digest
from domain.field.submissions import (
    FieldEdit,
    NotTaken,
    Refusal,
    SentenceEdit,
    earlier_copies,
    refuse_if_unseen,
)
from domain.field.whole_text import (
    Rewritten,
    as_typed,
    author_of,
    by_sentence,
    difference,
    is_same,
    of_field,
    of_sentence,
    without_whole,
)
from domain.field.wordings import Said, Wording
from domain.field.working_out import Field, Slot, slots, worked_out
from domain.text.edits import problem_with
from domain.text.segments import as_parts, tidy_spaces, words_of

EARLIER_STATES = 30  # of a field, among which the text in a sheet is looked for
_NOTHING = digest("")


def seen_of(slot: Slot) -> str:
    """Return the digest of what the editor shows of a sentence."""
    rival = slot.suggestion if slot.waits is Hold.DISPUTED else ""
    return digest(f"{slot.line.text or ''}{rival}")


def own_sentences(field: Field) -> CutField:
    """Cut a translation that does not pair with its source, so that it can be edited even so."""
    return CutField(field.translation.text, field.cut.format, "", field.cut.glossary)


def with_sentence(field: Field, edit: SentenceEdit) -> Field:
    text = edit.text and tidy_spaces(edit.text).strip()
    paired = by_sentence(field)
    units = (field.cut if paired else own_sentences(field)).units
    if not 0 <= edit.position < len(units):
        raise NotTaken(Refusal.MOVED_ON)
    if (unit := units[edit.position]).id != edit.sentence_id:  # a whole's ids follow its text
        raise NotTaken(Refusal.MOVED_ON if paired else Refusal.OVERTAKEN)
    if not (text is None and paired) and (problem := problem_in(unit.sentence, text or "")):
        raise NotTaken(Refusal.UNSAFE, problem)
    if not paired:
        written = own_sentences(field).document.write([(unit.sentence, as_parts(text or ""))])
        return _fitting(worked_out(field.saying([_in_whole(field, written)])))
    slot = slots(paired)[edit.position]
    if slot.wording and seen_of(slot) != edit.seen and not is_same(text, slot.wording.text):
        refuse_if_unseen(slot.wording, edit, field.place)
    shop = shop_of(field.place.key) * edit.in_shop if text else None
    new = _wording(paired, slot, text, everywhere=edit.everywhere, shop=shop)
    if new is None:
        return field
    changed = worked_out(paired.saying([new]))
    return changed if text is None else _fitting(changed)


def with_text(field: Field, edit: FieldEdit) -> Field:
    """Give the person the sentences that they changed. The others stay whose they are."""
    # A correction that was made elsewhere may not have reached its stored text yet.
    new = _with_text(worked_out(field) if field.translation.lines else field, edit)
    added = edit.signed(new.wordings.rows[len(field.wordings.rows) :])
    return replace(new, wordings=field.wordings.plus(added, field.place))


def _with_text(field: Field, edit: FieldEdit) -> Field:
    old, text = field.translation, edit.text
    standing = _standing(field)
    if before := earlier_copies(
        edit, (it for it in field.wordings.counting if it.place == field.place)
    ):
        said = {it.text for it in before if it.text and it.said is Said.WRITTEN}
        if said <= {it.text for it in standing}:
            return field
        raise NotTaken(Refusal.OLDER)
    if text is None:
        _refuse_unless_seen(field, edit)
        return worked_out(field.saying([of_field(field, None)])) if field.whole else field
    if not text.strip() or "\0" in text or len(text) > MAX_FIELD_CHARACTERS:
        raise NotTaken(Refusal.UNSAFE, "the translation is empty, too long or not text")
    is_unread = edit.from_file and not edit.approves and (edit.of_draft or old.must_be_read)
    if edit.source != field.cut.fingerprint:
        if standing and old.state is State.FRESH:  # a person has had the new source before them
            raise NotTaken(Refusal.OVERTAKEN)
        return _kept_whole(field, edit, Hold.UNREAD_EDIT if is_unread else Hold.SOURCE_CHANGED)
    if text == old.text and (old.state is State.FRESH or not edit.approves):
        return field
    is_known = text == old.text and not old.due and Hold.FIGURES_CHANGED not in old.holds
    if not is_known and (problem := problem_with(field.source, text)):
        raise NotTaken(Refusal.UNSAFE, problem)
    return _fitting(_edited(field, edit, text, is_unread=is_unread))


def _edited(field: Field, edit: FieldEdit, text: str, *, is_unread: bool) -> Field:
    shown = _as_shown(field, edit.seen)
    is_all_theirs = edit.seen == _NOTHING or (
        len(field.cut.units) == 1 and digest(text) != edit.seen
    )
    if not (shown or is_all_theirs or edit.approves):  # their words cannot be told from the rest
        return _kept_whole(field, edit, Hold.UNREAD_EDIT)
    paired = by_sentence(field)
    if not paired:
        _refuse_unless_seen(field, edit)
    sentences = slots(paired := paired or without_whole(field, Said.WRITTEN))
    before: Sequence[str | None] = [None] * len(sentences)
    if shown:
        before = [slot.text for slot in slots(by_sentence(shown) or shown)]
    rewritten, is_by_sentence = difference(field.cut, before, text)
    if shown and shown.translation.due:  # what is left of its older text is not theirs
        left = " ".join(words_of(it.sentence.parts) for it in own_sentences(shown).units)
        rewritten = [it for it in rewritten if before[it.position] or _words(it.text) not in left]
    if text == field.translation.suggestion:  # it is for what waits, and erases nothing else
        rewritten = [it for it in rewritten if sentences[it.position].waits or field.rival]
    said = [
        wording
        for each in rewritten
        if (wording := _rewording(paired, edit, sentences[each.position], before, each))
    ]
    has_moved = not {each.text for each in rewritten}.isdisjoint(before)
    if not is_by_sentence or (is_unread and (has_moved or field.whole)):
        hold = Hold.UNREAD_EDIT if is_unread else None
        is_behind = field.translation.due or Hold.FIGURES_CHANGED in field.translation.holds
        if is_behind and shown and not text_fits(field.source, text, field.cut.glossary.pair):
            hold = hold or (None if edit.approves else Hold.SOURCE_CHANGED)
        shared = (each for each in said if each.everywhere and shown and not hold)
        return _kept_whole(field, edit, hold, *shared)
    new = paired.saying(said)
    typed = list(before)
    for each in rewritten:
        typed[each.position] = each.text
    rest = [slot for slot, it in zip(slots(new), typed, strict=True) if is_same(slot.text, it)]
    if edit.approves:
        new = with_approved(new, rest, takes_over=not rewritten)
    elif not is_unread:
        new = new.saying(as_read(rest))
    return as_typed(new, text)


def _rewording(
    field: Field, edit: FieldEdit, slot: Slot, before: Sequence[str | None], new: Rewritten
) -> Wording | None:
    everywhere, standing = edit.everywhere and new.shareable, slot.wording
    if standing and is_same(new.text, standing.text):
        return None
    if standing and not is_same(slot.text, before[new.position]):
        from_another_row = standing.submission and standing.place not in (None, field.place)
        if edit.from_file and from_another_row:  # of two rows that differ, each keeps its own
            everywhere = False
        else:
            refuse_if_unseen(standing, edit, field.place)
    wording = _wording(field, slot, new.text, everywhere=everywhere)
    is_unsure = not new.certain and wording and wording.text is not None
    return replace(wording, unsure=True) if wording and is_unsure else wording


def _wording(
    field: Field, slot: Slot, text: str | None, *, everywhere: bool, shop: str | None = None
) -> Wording | None:
    """Return what a person's text for a sentence says, or None if it changes nothing.

    With no `shop`, a sentence that was kept to one stays so.
    """
    standing = slot.wording
    shop = (standing.shop if standing else "") if shop is None else shop
    is_offered = slot.waits not in (None, Hold.DISPUTED) and not slot.line.failure
    if standing and is_offered and is_same(text, slot.suggestion) and not is_same(text, slot.text):
        text, everywhere = None, everywhere and standing.everywhere
    if standing is None and text is None:
        return None
    said = standing and (standing.text, standing.everywhere, standing.shop)
    if not slot.waits and said == (text, everywhere, shop):
        return None
    author = author_of(field, slot.line.by) if slot.text else None
    facts = {"replaced": slot.line.text, "replaced_author": author}
    is_one_copy = not everywhere and field.cut.repeats(slot.unit)
    new = of_sentence(slot.unit, text, everywhere=everywhere, unsure=is_one_copy, **facts)
    return replace(new, shop=shop * everywhere)


def _as_shown(field: Field, seen: str) -> Field | None:
    """Find the field as it was when its text had this digest, before any later corrections."""
    states = islice(field.wordings.earlier_states(), EARLIER_STATES)
    earlier = (worked_out(replace(field, wordings=each)) for each in states)
    found = (each for each in chain([field], earlier) if digest(each.translation.text) == seen)
    return None if seen == _NOTHING else next(found, None)


def _kept_whole(field: Field, edit: FieldEdit, hold: Hold | None, *shared: Wording) -> Field:
    _refuse_unless_seen(field, edit, waits=hold is not None)
    return worked_out(field.saying([*shared, of_field(field, edit.text, hold=hold)]))


def _refuse_unless_seen(field: Field, edit: FieldEdit, *, waits: bool = False) -> None:
    """Text that will wait in review may pass a correction that was made in another field."""
    if digest(field.translation.text) != edit.seen:
        for each in _standing(field):
            if each.place == field.place or not waits:
                refuse_if_unseen(each, edit, field.place)


def _standing(field: Field) -> list[Wording]:
    whole = field.whole
    return [whole] if whole else [slot.wording for slot in slots(field) if slot.wording]


def _in_whole(field: Field, text: str) -> Wording:
    """Change a whole text and leave it waiting if it was: the rest is still to be read."""
    whole = field.whole
    if whole is None:
        return of_field(field, text, hold=Hold.UNREAD_EDIT if field.translation.holds else None)
    facts = {"fingerprint": whole.fingerprint, "hold": whole.hold, "from_shop": whole.from_shop}
    return of_field(field, text, source=whole.source, **facts)


def _fitting(field: Field) -> Field:
    if problem := length_problem(field.origin, field.place, field.source, field.translation.text):
        raise NotTaken(Refusal.UNSAFE, problem)
    return field


def _words(xml: str) -> str:
    return words_of(as_parts(xml))
