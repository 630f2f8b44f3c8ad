"""Turns a sentence from XLIFF or TMX into a wording for every field, or raises `NotTaken`."""

from msgspec.structs import replace

from domain.field.fit import problem_in, stray_marks
from domain.field.states import State, digest, sentence_id
from domain.field.submissions import (
    NotTaken,
    Refusal,
    SentenceUnit,
    earlier_copies,
    refuse_if_unseen,
)
from domain.field.wordings import Said, Wording, Wordings
from domain.languages import Pair
from domain.review.rows import Row
from domain.text.checks import should_change
from domain.text.segments import as_parts

# In place of `Wording.seen`, for a unit that another tool made and dated. Without it, nothing would
# tell that date from the time of the import.
_DATED = "dated"


def for_every_field(
    unit: SentenceUnit, wordings: Wordings, example: Row | None, pair: Pair
) -> Wording | None:
    """Return a file's sentence as a wording, or None if it is no news. `example` holds it."""
    text, key = unit.text or "", sentence_id(unit.source)
    # Text that the file showed is approved. Text that is fresh here may be a name to keep.
    is_known = digest(text) == unit.seen or (
        example and (example.state, example.text) == (State.FRESH, text)
    )
    if text == unit.source and not is_known and should_change(as_parts(text), pair):
        raise NotTaken(Refusal.NOT_TRANSLATED)  # translators' tools copy what is still to do
    if problem := (example and problem_in(example.sentence, text)) or stray_marks(
        unit.source, text
    ):
        raise NotTaken(Refusal.UNSAFE, problem)
    standing = wordings.shared(key, unit.context)
    new = Wording(source=unit.source, text=text, key=key, context=unit.context, everywhere=True)
    if unit.by_machine:  # like the shop's own text, it only fills a gap
        is_gap = not (standing or wordings.shared(key, unit.context, found=True))
        return replace(new, said=Said.FOUND) if is_gap and not (example and example.text) else None
    if standing and standing.text == text:
        return None
    same_sentence = (it for it in wordings.counting if (it.key, it.context) == (key, unit.context))
    if earlier_copies(unit, same_sentence):
        raise NotTaken(Refusal.OLDER)
    if standing and standing.text and digest(standing.text) != unit.seen:
        if standing.seen == _DATED and not unit.seen:
            if not unit.written_at:
                raise NotTaken(Refusal.OLDER, "It has no date, so the dated text in trueup stays.")
            standing = replace(standing, seen="")
        refuse_if_unseen(standing, unit, None)
    if example and example.text:
        new = replace(new, replaced=example.text, replaced_author=example.author)
        if example.stands_alone and digest(example.text) == unit.seen:  # they revised that text
            new = replace(new, place=example.at.place)
    (new,) = unit.signed([new])
    return replace(new, seen=_DATED) if unit.written_at and not unit.seen else new
