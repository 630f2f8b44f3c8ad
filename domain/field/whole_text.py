"""Reads a whole field's text by the sentence: which ones a person changed, and whose they are."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from domain.field.cut_field import CutField, Unit
from domain.field.fit import problem_in
from domain.field.states import By, Line
from domain.field.wordings import Said, Wording
from domain.field.working_out import Field, lines_now, worked_out
from domain.text.checks import is_untranslated
from domain.text.segments import as_parts, as_xml, tidy_spaces, words_of

_STOPS = (".", "!", "?", "。")


class Rewritten(NamedTuple):
    position: int
    text: str
    certain: bool  # it cannot be a neighbour's translation
    shareable: bool  # and it is that translation, and nothing more


class Difference(NamedTuple):
    rewritten: list[Rewritten]
    by_sentence: bool  # the sentences make up the text, so it need not be kept whole


def difference(cut: CutField, before: Sequence[str | None], text: str) -> Difference:
    """Find the sentences of `text` that are not as they were `before`."""
    pairs = cut.align(text, before)
    texts = [pair and as_xml(pair.parts) for pair in pairs]
    rewritten, is_safe, earlier = [], True, set(before)
    versions = {(unit.spot.key, new) for unit, new in zip(cut.units, texts, strict=True)}
    wordings = Counter(key for key, _ in versions)  # a repeated sentence may read in two ways
    for at, (unit, pair, new) in enumerate(zip(cut.units, pairs, texts, strict=True)):
        if not (pair and new) or is_same(new, before[at]):
            continue
        if problem_in(unit.sentence, new):
            is_safe = False
            continue
        is_new = new not in earlier and _is_a_translation(unit, new, before[at])
        is_shareable = pair.certain and is_new and wordings[unit.spot.key] == 1
        rewritten.append(Rewritten(at, new, pair.certain, is_shareable))
    return Difference(rewritten, is_safe and bool(texts) and cut.reads_as(texts, text))


def is_same(one: str | None, other: str | None) -> bool:
    return one is not None and other is not None and tidy_spaces(one) == tidy_spaces(other)


def of_sentence(unit: Unit, text: str | None, **facts: object) -> Wording:
    key, nth, context = unit.spot
    return replace(Wording(source=unit.text, text=text, key=key, nth=nth, context=context), **facts)


def of_field(field: Field, text: str | None, **facts: object) -> Wording:
    old = field.translation
    wording = Wording(
        source=field.source.text,
        text=text,
        fingerprint=field.cut.fingerprint,
        replaced=old.text or None,
        replaced_author=author_of(field, old.whole or By.MACHINE) if old.text else None,
    )
    return replace(wording, **facts)


def author_of(field: Field, by: By) -> str:
    return "person" if by.is_person else field.translation.engine if by is By.MACHINE else "shop"


def without_whole(field: Field, said: Said = Said.KEPT) -> Field:
    """End a wording of the whole field, and any dispute over one, so that its sentences count."""
    ended = [of_field(field, None, said=said)] if field.whole or field.rival else []
    return field.saying(ended)


def by_sentence(field: Field) -> Field | None:
    """Turn a wording of the whole field into one for each sentence. None if they do not pair."""
    old, whole = field.translation, field.whole
    if not (whole and whole.text):
        is_unsplit = old.text and field.cut.units and not old.lines and not old.due
        return None if is_unsplit or field.rival else field
    then = field.cut if whole.fingerprint == field.cut.fingerprint else field.cut.like(whole.source)
    if field.rival or not (pairs := then.split(whole.text)):
        return None
    facts = {"said": Said.KEPT, "hold": whole.hold, "from_shop": whole.from_shop}
    # The sentences take its place for good, also if the source that it was for returns.
    ended = of_field(field, None, said=Said.KEPT, fingerprint=whole.fingerprint)
    field = without_whole(field).saying([ended] * (then is not field.cut))
    field = field.saying(
        of_sentence(unit, text, unsure=not certain, **facts)
        for unit, (text, certain) in zip(then.units, pairs, strict=True)
    )
    earlier = tuple(Line(unit.spot.key) for unit in then.units)
    followed = lines_now(field.having(lines=earlier, fingerprint=then.fingerprint))
    lines = zip(lines_now(field), followed, strict=True)
    return worked_out(field.having(lines=tuple(replace(it, was=new.was) for it, new in lines)))


def as_typed(field: Field, text: str) -> Field:
    """Work the field out, and keep the spaces and escapes of `text` if it reads the same."""
    new = worked_out(field)
    sentences = [line.text for line in new.translation.lines]
    if new.translation.text == text or new.translation.whole or new.translation.holds:
        return new
    return new.having(text=text) if field.cut.reads_as(sentences, text) else new


def _is_a_translation(unit: Unit, text: str, before: str | None) -> bool:
    """Tell a correction from the source left as it is, or from a sentence added beside the old."""
    words, old = words_of(as_parts(text)), words_of(as_parts(before or ""))
    beside = words.replace(old, "", 1).strip() if old in words else ""
    adds = old.endswith(_STOPS) and beside.endswith(_STOPS)
    return not adds and not is_untranslated(unit.sentence, as_parts(text))
