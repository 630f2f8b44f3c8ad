"""Tells our own text in a live shop from a person's, when the ledger has no record of writing it.

Text that equals what the machine gives for the same source is taken to be the machine's. After a
restore, other text waits for a person, since an engine may word it differently each time.
"""

from msgspec.structs import replace

from domain.catalog.item import Item
from domain.catalog.resources import fingerprint
from domain.field.cut_field import CutField
from domain.field.states import IN_DOUBT, MAYBE_A_COPY, MAYBE_OURS, Author, Translation
from domain.text.checks import CheckFailed, check_doubts
from domain.translation.editing import after_reading
from domain.translation.merging import Shared, after_engine
from domain.translation.transitions import in_place_of


def after_comparing(
    field: CutField,
    found: Translation,
    new: Translation,
    corrections: Shared,
    *,
    always_review: bool,
) -> Translation:
    """Settle whose a `maybe_ours` text is, given the engine's text for the source it stood by."""
    ours = after_engine(field, None, new, corrections, always_review=always_review)
    if not ours or ours.redo:  # the engine was not asked for all of it
        return found
    if fingerprint(ours.text) == fingerprint(found.text):
        return in_place_of(found, replace(ours, earlier_source=found.earlier_source))
    theirs = replace(found, maybe_ours=False, redo=False)
    if found.redo:
        return replace(theirs, fingerprint="", note=found.note or MAYBE_OURS)
    is_an_edit = theirs.author is Author.PERSON and theirs.fingerprint == field.fingerprint
    return after_reading(field, ours, theirs) if is_an_edit else theirs


def doubted_if_copy(field: CutField, found: Translation) -> Translation:
    """Hold a shop's text that is its source, if an engine that answered so would be held."""
    try:
        for unit in filter(lambda unit: unit.asked.text, field.units):
            check_doubts(unit.asked, unit.asked.parts, field.glossary.pair)
    except CheckFailed:
        return replace(found, fingerprint="", note=MAYBE_A_COPY)
    return found


def reclaim(item: Item) -> int:
    """Make the item's text that is in doubt stale text of the machine's, and count the fields."""
    ours = {
        place: in_place_of(old, Translation(old.text, Author.MACHINE, ""))
        for place, old in item.translations.items()
        if old.note in IN_DOUBT
    }
    item.translations |= ours
    return len(ours)
