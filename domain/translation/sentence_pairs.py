"""A field as people read it: each sentence beside its translation."""

from dataclasses import dataclass

from domain.catalog.item import Item
from domain.field.cut_field import NO_LONGER_FITS, CutField, Unit, cut_field
from domain.field.states import Author, State, Translation, note_on, state_of
from domain.glossary.terms import Glossary
from domain.sweep.rendering import note_on_failures
from domain.text.segments import Sentence
from domain.translation.changes import PERSON, SHOP, Place
from domain.translation.lines import By, Hold, Line
from domain.translation.merging import carried, earlier_lines

SOURCE_CHANGED = "Its source changed after a person wrote or approved it."


@dataclass(frozen=True, slots=True)
class SentencePair:
    id: int
    place: Place
    title: str  # of its resource
    source: str  # XML, as are `text` and `suggestion`
    context: str
    sentence: Sentence
    markup: dict[str, str]  # what each placeholder stands for in this field
    text: str | None
    by: By | None
    author: str
    state: State
    note: str | None
    suggestion: str | None  # the machine's text, beneath a person's
    outdated: bool  # a person's text, whose source has changed
    failure: str | None = None  # the check that the machine's text failed


def lines_now(field: CutField, old: Translation | None) -> list[Line] | None:
    """Return a line for each sentence of today's source, or None if the field is only a whole."""
    earlier = earlier_lines(field, old)
    if old and not earlier and state_of(old, field.fingerprint) is not State.STALE:
        return None
    return carried(field, earlier)


def author_of(translation: Translation | None, line: Line) -> str:
    if translation is None or line.text is None:
        return ""
    if translation.author is Author.SHOP or line.by is By.SHOP:
        return SHOP
    return PERSON if line.by.is_person else translation.engine


def is_whole(item: Item, name: str, glossary: Glossary) -> bool:
    old = item.translations.get((glossary.pair.target, name))
    return lines_now(cut_field(item.sources[name], glossary), old) is None


def sentence_pairs(item: Item, name: str, glossary: Glossary) -> list[SentencePair]:
    """A field that is only a whole gives its sentences with no text, and with its own state."""
    field = cut_field(item.sources[name], glossary)
    old = item.translations.get((glossary.pair.target, name))
    lines, text = lines_now(field, old), field.document.text
    whole = state_of(old, field.fingerprint), note_on(old, field.fingerprint)
    pairs = []
    for at, unit in enumerate(field.units):
        line = lines[at] if lines else Line(unit.key)
        state, note = _state(field, old, unit, line) if lines and old else whole
        held = unit.sentence.placeholders
        pairs.append(
            SentencePair(
                unit.id,
                Place(item.id, name, at),
                item.title,
                unit.text,
                field.context,
                unit.sentence,
                {mark: text[each.start : each.end] for mark, each in held.items()},
                line.text,
                None if line.text is None else line.by,
                author_of(old, line),
                state,
                note,
                line.machine if line.by.is_person and line.machine != line.person else None,
                bool(line.written_for),
                line.failure,
            )
        )
    return pairs


def _state(field: CutField, old: Translation, unit: Unit, line: Line) -> tuple[State, str | None]:
    if line.written_for:
        return State.REVIEW, SOURCE_CHANGED if field.still_fits(unit, line) else NO_LONGER_FITS
    if line.text is None:
        return State.MISSING, None
    if old.author is Author.SHOP:
        return State.UNKNOWN, None
    if line.by.is_person:
        return State.FRESH, None
    if old.redo:
        return State.STALE, None
    if line.failure:
        return State.REVIEW, note_on_failures([(unit.asked, line.failure)])
    if line.hold:
        held = Translation("", Author.MACHINE, "", old.engine, hold=line.hold)
        return State.REVIEW, note_on(held, "")
    # A check of the whole field, such as of its length, may have failed.
    unfit = old.hold is Hold.FAILED_CHECK and len(field.units) == 1
    return (State.REVIEW, old.note) if unfit else (State.FRESH, None)
