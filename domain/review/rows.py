"""A field as people read it: a row for each sentence, beside its translation."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from domain.catalog.item import Item
from domain.catalog.resources import fingerprint
from domain.field.approving import obstacle
from domain.field.cut_field import CutField, Unit
from domain.field.states import FAULTS, By, Hold, State, digest, note_on
from domain.field.submissions import SentenceEdit
from domain.field.submitting import own_sentences, seen_of
from domain.field.whole_text import author_of, by_sentence
from domain.field.wordings import Place
from domain.field.working_out import Field, Slot, slots
from domain.sweep.rendering import note_on_failures
from domain.text.segments import Sentence

SOURCE_CHANGED = "Its source changed after a person wrote or approved it."


def field_id(name: str) -> str:
    """Name a field for a form, which would not give the catalog's own text back unchanged."""
    return fingerprint(repr(name))[:12]


def markup_of(cut: CutField, unit: Unit) -> dict[str, str]:
    held = unit.sentence.placeholders
    return {mark: cut.document.text[it.start : it.end] for mark, it in held.items()}


class Whereabouts(NamedTuple):
    resource_id: int
    title: str
    place: Place
    position: int


class Row(Struct, frozen=True):
    id: int
    at: Whereabouts
    source: str  # XML, as are `text`, `suggestion` and `earlier`
    context: str
    sentence: Sentence
    markup: dict[str, str]  # what each placeholder stands for in this field
    text: str | None
    by: By
    author: str  # "person", "shop" or an engine's name
    state: State
    version: str  # a digest of what it shows
    note: str | None = None
    hold: Hold | None = None  # on the machine's text
    failure: str | None = None  # the check that the machine's text failed
    waits: Hold | None = None  # why a person's text does
    suggestion: str | None = None
    earlier: str | None = None  # the source that a person's text was written for
    changed: bool = False  # its source is new since the field was last approved
    whole: bool = False  # the translation does not pair, so `source` is a sentence of its own
    shop: str = ""  # that a person's text is kept to
    reach: int = 1  # the fields that saving it everywhere changes

    @property
    def address(self) -> str:
        return f"{self.at.resource_id}-{field_id(self.at.place.field)}-{self.at.position}-{self.id}"

    @property
    def stands_alone(self) -> bool:
        """Whether its text belongs to this field, so that no correction elsewhere changes it."""
        return self.by in (By.ONLY_HERE, By.APPROVED)

    def edit(
        self, language: str, text: str | None, seen: str, *, everywhere: bool, in_shop: bool = False
    ) -> SentenceEdit:
        return SentenceEdit(
            language=language,
            text=text,
            seen=seen,
            everywhere=everywhere,
            place=self.at.place,
            position=self.at.position,
            sentence_id=self.id,
            in_shop=in_shop,
        )


class FieldRows:
    def __init__(self, item: Item, field: Field) -> None:
        self.item, self.field, self.name = item, field, field.place.field
        self.source = field.source
        self.translation = old = field.translation
        self.state, self.note, self.text = old.state, old.note, old.text
        self._paired = by_sentence(field)
        self.whole = self._paired is None
        self.suggestion = old.suggestion if self.whole else None

    @property
    def id(self) -> str:
        return field_id(self.name)

    @cached_property
    def seen(self) -> str:
        return digest(self.text)

    @property
    def version(self) -> str:
        return f"{self.id}-{self.field.cut.fingerprint}-{self.seen}"

    @property
    def earlier_source(self) -> str | None:
        """The source that a whole text was written for, if that has changed."""
        whole = self.field.whole
        return whole.source if whole and whole.source != self.source.text else None

    @property
    def suggestion_failed(self) -> bool:
        return any(line.failure for line in self.translation.lines)

    @cached_property
    def obstacle(self) -> str | None:
        """Why one key does not approve it, if it waits."""
        return obstacle(self._paired or self.field) if self.state is State.REVIEW else None

    @cached_property
    def slots(self) -> list[Slot]:
        return slots(self._paired) if self._paired else []

    @cached_property
    def rows(self) -> list[Row]:
        if self.whole:
            cut, by = own_sentences(self.field), self.translation.whole or By.MACHINE
            found = (self._row(cut, at, unit, unit.text, by) for at, unit in enumerate(cut.units))
            return [replace(row, by=By.ONLY_HERE, whole=True) for row in found]
        return list(self.source_rows())

    def source_rows(self, is_wanted: Callable[[int], bool] = lambda _: True) -> Iterator[Row]:
        """Yield the source's sentences with wanted ids. If it does not pair, they have no text."""
        cut = self.field.cut
        has_read = any(slot.line.hold and not slot.hold for slot in self.slots)
        for at, unit in enumerate(cut.units):
            if not is_wanted(unit.id):
                continue
            if self.whole:
                yield replace(self._row(cut, at, unit, None, By.MACHINE), note=self.note)
            else:
                yield self._of_slot(at, self.slots[at], has_read)

    def _row(self, cut: CutField, at: int, unit: Unit, text: str | None, by: By) -> Row:
        return Row(
            unit.id,
            Whereabouts(self.item.id, self.item.title, self.field.place, at),
            unit.text,
            cut.context,
            unit.sentence,
            markup_of(cut, unit),
            text,
            by,
            author_of(self.field, by) if text else "",
            self.state,
            digest(text or ""),
        )

    def _of_slot(self, at: int, slot: Slot, has_read: bool) -> Row:
        line, (state, note) = slot.line, self._state(slot)
        row = self._row(self.field.cut, at, slot.unit, line.text, line.by)
        is_shops = self.translation.whole is By.SHOP and slot.wording
        is_reworded = slot.waits and slot.wording and slot.wording.source != slot.unit.text
        return replace(
            row,
            author="shop" if is_shops else row.author,
            state=state,
            version=seen_of(slot),
            note=note,
            hold=None if slot.wording else slot.hold,
            failure=line.failure if slot.waits or not slot.wording else None,
            waits=slot.waits,
            shop=slot.wording.shop if slot.wording else "",
            suggestion=slot.suggestion,
            earlier=slot.wording.source if slot.wording and is_reworded else None,
            changed=bool(is_reworded or (has_read and slot.hold and not slot.wording)),
        )

    def _state(self, slot: Slot) -> tuple[State, str | None]:
        old = self.translation
        if slot.waits:
            is_usual = slot.waits is not Hold.SOURCE_CHANGED
            return State.REVIEW, note_on({slot.waits: ""}) if is_usual else SOURCE_CHANGED
        if slot.wording:
            return State.UNKNOWN if old.whole is By.SHOP else State.FRESH, None
        if slot.machine is None:
            return State.MISSING if slot.text is None else State.STALE, None
        if slot.line.failure:
            return State.REVIEW, note_on_failures([(slot.unit.asked, slot.line.failure)])
        if slot.hold:
            return State.REVIEW, note_on({slot.hold: ""}, old.engine)
        # A check of the whole field, such as of its length, may have failed.
        is_unfit = len(self.slots) == 1 and any(hold in old.holds for hold in FAULTS)
        return (State.REVIEW, old.note) if is_unfit and old.note else (State.FRESH, None)
