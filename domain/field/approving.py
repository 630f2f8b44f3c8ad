"""Which translations a person may approve, and the wordings that approving adds."""

from collections.abc import Collection, Sequence
from enum import Enum, auto

from domain.field.fit import problem_in, text_fits
from domain.field.states import FAULTS, UNREAD, Hold, State, Translation, note_on
from domain.field.whole_text import as_typed, by_sentence, of_field, of_sentence, without_whole
from domain.field.wordings import BETWEEN_SENTENCES, Said, Wording
from domain.field.working_out import Field, Slot, slots, worked_out

OLD_FIGURES = "It has a link or a number that the source no longer has."
INCOMPLETE = "Some of its sentences need you first."


class Approval(Enum):
    """How a person approves. The less they have seen of the text, the less it covers."""

    IN_EDITOR = auto()  # whatever a check has said: the text becomes theirs
    READ = auto()  # with one key, beside its source: the machine's sentences stay the machine's
    BY_KEY = auto()  # they named the resource: the text becomes theirs
    UNREAD = auto()  # in bulk: the text stays the machine's
    AS_CURRENT = auto()  # in bulk: older text is declared right for today's source


def approved(field: Field, how: Approval) -> Field:
    if not _applies(field.translation, how):
        return field
    seen = (by_sentence(field) if how in (Approval.IN_EDITOR, Approval.READ) else None) or field
    if how is not Approval.IN_EDITOR and obstacle(seen):
        return field
    old = seen.translation
    if old.whole or old.state is State.STALE or not old.lines:
        return field if how is Approval.READ and not old.whole else as_their_own(seen, old.text)
    sentences = slots(seen)
    if any(slot.text is None for slot in sentences):
        return field
    takes_over = how not in (Approval.READ, Approval.UNREAD)
    ended = [of_field(field, None, said=Said.APPROVED)] if field.whole or field.rival else []
    shares = how in (Approval.IN_EDITOR, Approval.READ)  # they saw the source that it now serves
    new = with_approved(seen.saying(ended), sentences, takes_over=takes_over, shares=shares)
    return worked_out(new)


def with_approved(
    field: Field, sentences: Collection[Slot], *, takes_over: bool, shares: bool = True
) -> Field:
    """Keep people's sentences that wait, and release the machine's or make them a person's."""
    kept = [
        of_sentence(it.unit, it.text, replaced=it.text, everywhere=shares and it.wording.everywhere)
        for it in sentences
        if it.wording and it.waits and not problem_in(it.unit.sentence, it.text or "")
    ]
    machines = [it for it in sentences if not it.wording and it.text is not None]
    if not takes_over:
        return field.saying([*kept, *as_read(machines)])
    facts = {"said": Said.APPROVED, "replaced_author": field.translation.engine}
    theirs = (of_sentence(it.unit, it.text, replaced=it.text, **facts) for it in machines)
    return field.saying([*kept, *theirs])


def as_read(sentences: Sequence[Slot]) -> list[Wording]:
    """Release those of the machine's sentences that only wait to be read, with one wording."""
    unread = [it for it in sentences if it.hold in UNREAD and not (it.wording or it.line.failure)]
    source = BETWEEN_SENTENCES.join(it.unit.text for it in unread)
    text = BETWEEN_SENTENCES.join(it.text or "" for it in unread)
    return [Wording(said=Said.READ, source=source, text=text, replaced=text)] if unread else []


def as_their_own(field: Field, text: str) -> Field:
    """Make this text a person's, for today's source: by the sentence, if its sentences pair."""
    if not (pairs := field.cut.split(text)):
        return worked_out(field.saying([of_field(field, text, said=Said.APPROVED)]))
    theirs = (
        of_sentence(unit, xml, replaced=xml, unsure=not certain)
        for unit, (xml, certain) in zip(field.cut.units, pairs, strict=True)
    )
    return as_typed(without_whole(field).saying(theirs), text)


def obstacle(field: Field) -> str | None:
    """Return what is known to be wrong with the text, so that only the editor may approve it."""
    old = field.translation
    if faults := {hold: note for hold, note in old.holds.items() if hold in FAULTS}:
        return note_on(faults)
    if old.state is State.STALE:
        return None if text_fits(field.source, old.text, field.cut.glossary.pair) else OLD_FIGURES
    is_incomplete = not old.whole and any(line.text is None for line in old.lines)
    return INCOMPLETE if is_incomplete else None


def why_left(translation: Translation) -> str:
    """Finish "Left in review: 3 fields …", for text that a command did not approve."""
    if any(hold in translation.holds for hold in FAULTS):
        return "with a failed check, or an old link or number: mend them on the page"
    if translation.must_be_read:
        is_rough = Hold.ROUGH_DRAFT in translation.holds
        why = f"drafted by {translation.engine}" if is_rough else "edited in a sheet, in part"
        return f"{why}: read them, then approve them by key or on the page"
    return "whose source changed under a person's text: approve them by key or on the page"


def _applies(old: Translation, how: Approval) -> bool:
    if old.state in (State.MISSING, State.FRESH):
        return False
    is_only_unread = old.state is State.REVIEW and old.holds.keys() <= {*UNREAD}
    match how:
        case Approval.IN_EDITOR:
            return True
        case Approval.READ | Approval.BY_KEY:
            return old.state is State.REVIEW
        case Approval.UNREAD:
            return is_only_unread and not old.must_be_read
        case Approval.AS_CURRENT:
            return not is_only_unread and not old.must_be_read
