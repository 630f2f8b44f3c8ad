"""What the text in a shop tells. A shop records no author, so an edit shows only as other text.

That text belongs to the source that it stood beside, which may not be today's.
"""

from collections.abc import Iterator, Sequence

from domain.catalog.resources import ShopText, fingerprint
from domain.field import succession
from domain.field.cut_field import CutField
from domain.field.fit import sentence_fits, source_changed_figures, text_fits
from domain.field.states import By, Hold, State, Translation, digest
from domain.field.whole_text import (
    Rewritten,
    as_typed,
    author_of,
    by_sentence,
    difference,
    is_same,
    of_field,
    of_sentence,
)
from domain.field.wordings import Said, Wording
from domain.field.working_out import Field, Slot, slots, worked_out
from domain.text.checks import CheckFailed, check_doubts
from domain.text.segments import as_xml


def after_seeing(field: Field, found: ShopText) -> Field:
    old, seen = field.translation, fingerprint(found.text)
    if found.by_machine or not found.text.strip() or seen == old.published:
        return field
    beside = "" if found.outdated or found.may_be_copy else field.cut.fingerprint
    if seen == fingerprint(old.text) or digest(found.text) in (old.superseded or ""):
        return holding(field, found.text, beside)
    if found.after_restore and not old.has_peoples_words:
        new = _found(field, found.text, Hold.MAYBE_OURS)
    elif old.published and old.whole is not By.SHOP:
        return _edited(field, found)
    elif old.has_peoples_words and any(it.place == field.place for it in field.wordings.counting):
        new = _disputed(field, found.text)
    elif found.may_be_copy or (seen == field.cut.fingerprint and _is_an_echo(field.cut)):
        new = _found(field, found.text, Hold.MAYBE_A_COPY)
    elif old.published and not (old.holds.keys() & {Hold.MAYBE_A_COPY, Hold.MAYBE_OURS}):
        return _edited(field, found)
    elif found.outdated or (old.text and not _fits(field, found.text)):
        new = _found(field, found.text, Hold.SOURCE_CHANGED)
    elif _began_as_ours(field, found.text):
        return _edited(holding(field, old.text, beside), found)
    else:
        new = _found(field, found.text, None)
    return holding(new, found.text, beside)


def holding(field: Field, text: str | None, beside: str | None, source: str | None = None) -> Field:
    """Note that the shop has this text, beside the source with that fingerprint."""
    old = field.translation
    return field.having(
        published=text and fingerprint(text),
        published_for=beside,
        live_text=text,
        live_source=source or (old.live_source if beside == old.published_for else None),
    )


def without_shops_text(field: Field) -> Field:
    """The shop has lost its own translation, so the field is translated like any other."""
    gone = of_field(field, None, said=Said.FOUND)
    return worked_out(field.saying([gone, *_offers(field, field.cut, "")]))


def with_live_text(before: Field, field: Field) -> Translation:
    """Keep what the shop holds in full once the field has moved on, and see if it is outdated."""
    old, new = before.translation, field.translation
    text = source = None
    if new.published and new.published != fingerprint(new.text):
        text = new.live_text or (old.text if fingerprint(old.text) == new.published else None)
    if new.published and new.published_for != new.fingerprint:
        was_beside_it = before.cut.fingerprint == new.published_for
        source = new.live_source or (before.source.text if was_beside_it else None)
    is_live = new.published == fingerprint(new.text)
    outdated = bool(
        source
        and new.fingerprint
        and field.origin.live
        and not (is_live and new.state is State.FRESH)
        and source_changed_figures(field.cut.like(source), field.cut)
        and not text_fits(
            field.source, new.text if is_live else text or "", field.cut.glossary.pair
        )
    )
    return field.having(live_text=text, live_source=source, outdated=outdated).translation


def _found(field: Field, text: str, hold: Hold | None) -> Field:
    own = of_field(field, text, said=Said.FOUND, hold=hold, from_shop=True)
    offers = _offers(field, field.cut, "" if hold else text, more=True)
    return worked_out(field.saying([own, *offers]))


def _disputed(field: Field, text: str) -> Field:
    """Two people's texts, and nothing says which is the later: neither may be lost."""
    return worked_out(field.saying([of_field(field, text, hold=Hold.DISPUTED, from_shop=True)]))


def _edited(field: Field, found: ShopText) -> Field:
    """Take the sentences that a person changed in the text that the shop had."""
    old, cut, text = field.translation, field.cut, found.text
    is_current = old.published_for == cut.fingerprint
    then = cut if is_current else cut.like(old.live_source) if old.live_source else None
    live = old.live_text or (old.text if fingerprint(old.text) == old.published else "")
    paired = by_sentence(field) if live == old.text or not old.whole else None
    sentences = slots(paired) if paired else []
    now = {slot.unit.spot: slot.text for slot in sentences}
    if then and paired and live:
        hints = [now.get(unit.spot) for unit in then.units]
        before = hints if then.reads_as(hints, live) else _texts(then.split(live, hints))
        rewritten, is_by_sentence = difference(then, before or hints, text)
        if before and is_by_sentence:
            said = _rewordings(paired, sentences, then, before, rewritten, found)
            new = paired.saying([*said, *_offers(field, then, text)])
            return holding(as_typed(new, text), text, old.published_for)
    is_for_today = is_current or (not found.outdated and _fits(field, text))
    if old.has_peoples_words and live != old.text:
        new = _disputed(field, text)
    else:
        hold = None if is_for_today else Hold.SOURCE_CHANGED
        whole = of_field(field, text, hold=hold, from_shop=True)
        new = worked_out(field.saying([whole, *_offers(field, then or cut, text if then else "")]))
    return holding(new, text, cut.fingerprint if is_for_today else old.published_for)


def _rewordings(
    field: Field,
    sentences: Sequence[Slot],
    then: CutField,
    before: Sequence[str | None],
    rewritten: Sequence[Rewritten],
    found: ShopText,
) -> Iterator[Wording]:
    spots, units = [unit.spot for unit in then.units], field.cut.units
    same = succession.kept(spots, units)
    gone = {at: unit.text for at, unit in enumerate(then.units) if at not in same}
    positions = same | succession.reworded(spots, gone, units)
    for at, text, certain, _ in rewritten:
        facts = {"unsure": not certain, "from_shop": True, "replaced": before[at]}
        if at not in positions:
            yield of_sentence(then.units[at], text, hold=Hold.SOURCE_CHANGED, **facts)
            continue
        slot, hold = sentences[positions[at]], None
        saw_it = is_same(slot.line.text, before[at])
        earlier = (field.wordings.on(spot) for spot in slot.line.was)
        was_waiting = any(each and is_same(each.text, before[at]) for each in earlier)
        if at not in same or (slot.waits if saw_it else was_waiting):
            fits = sentence_fits(slot.unit, text, then.glossary.pair)
            is_vouched_for = at not in same and not found.outdated and fits
            hold = None if is_vouched_for else Hold.SOURCE_CHANGED
        if slot.wording and not saw_it and not is_same(slot.wording.text, text):
            hold = hold if slot.waits and at in same and not slot.wording.hold else Hold.DISPUTED
        source = then.units[at].text if hold else slot.unit.text
        author = author_of(field, slot.line.by)
        yield of_sentence(
            slot.unit, text, source=source, hold=hold, replaced_author=author, **facts
        )


def _offers(field: Field, cut: CutField, text: str, *, more: bool = False) -> Iterator[Wording]:
    """Offer the sentences of a shop's own translation to other fields, in place of an engine.

    What this field has offered follows its text. With `more`, it also offers what none has.
    """
    wordings = field.wordings
    last = [wordings.shared(unit.spot.key, unit.spot.context, found=True) for unit in cut.units]
    ours = [each.text if each and each.place == field.place else None for each in last]
    gaps = [more and bool(text) and not (each and each.text) for each in last]
    if not any(ours) and not any(gaps):
        return  # pairing its sentences is slow, and would add nothing
    pairs = cut.align(text, ours) if text else [None] * len(ours)
    for unit, pair, offered, is_gap in zip(cut.units, pairs, ours, gaps, strict=True):
        is_sound = pair and pair.certain and pair.parts != unit.sentence.parts
        xml = as_xml(pair.parts) if pair and is_sound else None
        xml = xml if xml and (offered or is_gap) and cut.passes(unit, xml) else None
        is_new = is_gap and xml and not wordings.was_found(unit.spot.key, xml)
        if unit.spot.nth == 0 and (is_new or (offered and offered != xml)):
            yield of_sentence(unit, xml, said=Said.FOUND, everywhere=True, replaced=offered)


def _fits(field: Field, text: str) -> bool:
    return text_fits(field.source, text, field.cut.glossary.pair)


def _began_as_ours(field: Field, text: str) -> bool:
    """Whether it is our text with some sentences changed, as after an export went to the shop."""
    if field.translation.state is not State.FRESH or field.translation.whole:
        return False
    before = [slot.text for slot in slots(field)]
    rewritten, is_by_sentence = difference(field.cut, before, text)
    return is_by_sentence and len(rewritten) < len(before)


def _is_an_echo(cut: CutField) -> bool:
    """Whether an engine that answered with the source would be held."""
    try:
        for unit in filter(lambda unit: unit.asked.text, cut.units):
            check_doubts(unit.asked, unit.asked.parts, cut.glossary.pair)
    except CheckFailed:
        return True
    return False


def _texts(pairs: Sequence[tuple[str, bool]] | None) -> list[str | None]:
    return [text for text, _ in pairs or ()]
