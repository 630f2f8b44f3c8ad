"""Lays people's sentences over the machine's, so that theirs are kept and its own are redone."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from msgspec.structs import replace

from domain.field.cut_field import CutField, Unit
from domain.field.states import IN_DOUBT, SUGGESTION_FAILED, Author, Translation, needs_engine
from domain.translation.line_checks import problem_in
from domain.translation.lines import By, Hold, Line
from domain.translation.transitions import in_place_of, marked_for_redo


class Remembered(NamedTuple):
    """The translation that a person, or the shop, has given a sentence for every field."""

    text: str
    by: By  # SHARED or SHOP


Shared = Mapping[int, Remembered]  # by sentence id


def remembered_for(field: CutField, unit: Unit, shared: Shared) -> Remembered | None:
    """Return the shared translation, if it fits here. The shop's must also obey the glossary."""
    found = shared.get(unit.id)
    if found is None or problem_in(unit.sentence, found.text):
        return None
    return None if found.by is By.SHOP and field.glossary.lacking(unit.text, found.text) else found


def earlier_lines(field: CutField, old: Translation | None) -> tuple[Line, ...]:
    """Return the lines of a stored translation, whichever source it was made from."""
    if old is None or old.lines is not None:
        return (old and old.lines) or ()
    if old.fingerprint == field.fingerprint:
        return field.lines_of(old)
    if old.earlier_source is None:
        return ()
    return CutField(old.earlier_source, field.format, "", field.glossary).lines_of(old)


def carried(field: CutField, lines: Sequence[Line]) -> list[Line]:
    """Move lines to where their sentences are now. A person's follows a sentence that changed."""
    unused: dict[int, list[int]] = defaultdict(list)
    for at, line in reversed(list(enumerate(lines))):
        unused[line.key].append(at)
    keys = [unit.key for unit in field.units]
    moved = {at: unused[key].pop() for at, key in enumerate(keys) if unused[key]}
    result = [lines[moved[at]] if at in moved else Line(key) for at, key in enumerate(keys)]
    orphans = {at for places in unused.values() for at in places if lines[at].by.is_own}
    for old, new in _rewritten(lines, keys, orphans, set(range(len(keys))) - moved.keys()):
        line, other = lines[old], result[new].person
        was = line.written_for or line.key
        text = f"{other} {line.person}" if other else line.person
        result[new] = Line(keys[new], by=line.by, person=text, written_for=was * (was != keys[new]))
        orphans.discard(old)
    if any(lines[at].by is By.UNSURE for at in orphans):  # the wrong one may have been dropped
        return [
            replace(line, written_for=line.key) if line.by is By.UNSURE else line for line in result
        ]
    return result


def _rewritten(
    lines: Sequence[Line], keys: list[int], orphans: set[int], fresh: set[int]
) -> Iterator[tuple[int, int]]:
    """Yield each orphaned line with the new sentence in its place. A deleted one has none."""
    if not (orphans and fresh):
        return
    changes = SequenceMatcher(None, [line.key for line in lines], keys).get_opcodes()
    for _, first, end, new_first, new_end in changes:
        near = [at for at in range(new_first, new_end) if at in fresh]
        near = near or (sorted(fresh) if len(lines) <= len(keys) else [])  # it was moved as well
        for at in range(first, end):
            if at in orphans and near:
                back = [each for each in near if keys[each] == lines[at].written_for]
                yield at, back[0] if back else near[min(at - first, len(near) - 1)]


def peoples_lines(field: CutField, old: Translation | None) -> list[Line] | None:
    """Return the field's own sentences in their places, or None if it is a person's as a whole."""
    if old is None or not (old.is_persons or old.author is Author.SHOP):
        return [Line(unit.key) for unit in field.units]
    lines = earlier_lines(field, old) if old.author is not Author.SHOP else ()
    return carried(field, lines) if lines else None


def for_the_engine(field: CutField, old: Translation | None, shared: Shared) -> list[Unit]:
    own = peoples_lines(field, old) if old else None
    return [
        unit
        for at, unit in enumerate(field.units)
        if not (own and own[at].by.is_own and own[at].is_settled)
        and not (unit.id in shared and remembered_for(field, unit, shared))
    ]


def after_engine(
    field: CutField,
    old: Translation | None,
    new: Translation,
    shared: Shared,
    *,
    always_review: bool,
) -> Translation | None:
    """Return what to store when an engine's text arrives, or None if it is no longer wanted."""
    if not needs_engine(old, field.fingerprint):
        return None
    own = peoples_lines(field, old) if old else None
    lines = list(new.lines or ())
    for at, unit in enumerate(field.units if own or shared else ()):
        found, kept = remembered_for(field, unit, shared), own[at] if own else lines[at]
        if found and (found.by is By.SHOP or kept.written_for):
            lines[at] = Line(unit.key, found.text, Hold.POLICY if always_review else None, By.SHOP)
        elif found:
            lines[at] = lines[at].covered(found.text, By.SHARED)
        if kept.by.is_own and not (found and kept.by is By.APPROVED and kept.is_settled):
            covered = lines[at].covered(kept.person, kept.by)
            lines[at] = replace(covered, written_for=kept.written_for)
    if old:
        new = in_place_of(
            old, replace(new, earlier_source=old.earlier_source, sheet_row=old.sheet_row)
        )
    if tuple(lines) != new.lines or any(line.machine is None for line in lines):
        new = field.assemble(new, lines)
    if old and own is None:
        suggested = replace(old, suggestion=new.text, suggestion_fingerprint=field.fingerprint)
        note = f"{SUGGESTION_FAILED} {new.note}" if new.hold is Hold.FAILED_CHECK else None
        note = old.note if old.note in IN_DOUBT else note
        return replace(suggested, engine=new.engine, draft=new.draft, note=note)
    return new if new.hold or not new.earlier_source else replace(new, earlier_source=None)


def without_engine(field: CutField, old: Translation | None, shared: Shared) -> Translation | None:
    """Complete a missing or stale field from people's sentences. None if it needs an engine."""
    corrections = {id_: found for id_, found in shared.items() if found.by.is_person}
    if old and (old.author is not Author.MACHINE or old.maybe_ours):
        return None
    if not any(unit.id in corrections for unit in field.units):
        return None
    start = old or Translation("", Author.MACHINE, "")
    machines = [
        line.uncovered() if line.by.is_person else line
        for line in carried(field, earlier_lines(field, old))
    ]
    gapped = replace(field.assemble(start, machines), redo=start.redo)
    new = after_engine(field, old, gapped, corrections, always_review=False)
    return None if new is None or new.redo else new


def after_source(field: CutField, old: Translation) -> Translation:
    """Hand a person's field to the sweep if the source's change touched none of their sentences."""
    if old.author is not Author.PERSON or old.fingerprint == field.fingerprint:
        return old
    lines = earlier_lines(field, old)
    if not lines or any(line.written_for for line in carried(field, lines)):
        return old
    return replace(old, author=Author.MACHINE, lines=lines)


def after_correction(
    field: CutField, old: Translation, shared: Shared, changed: Mapping[int, str | None]
) -> Translation:
    """Bring the `changed` sentences into line with what is shared now.

    `changed` gives for each id the wording that it replaces, even where a person wrote that.
    """
    if not any(unit.id in changed for unit in field.units):
        return old
    if old.fingerprint != field.fingerprint:  # it will be redone, or has a suggestion that must be
        return marked_for_redo(old) if old.suggestion and old.author is not Author.MACHINE else old
    if old.author is Author.SHOP:
        return old
    if not (lines := field.lines_of(old)):  # the memory puts it together again
        return replace(old, redo=True) if old.author is Author.MACHINE else old
    new = tuple(
        _following(line, remembered_for(field, unit, shared), changed[unit.id])
        if unit.id in changed
        else line
        for unit, line in zip(field.units, lines, strict=True)
    )
    return old if new == lines else field.assemble(old, new)


def _following(line: Line, found: Remembered | None, replaced: str | None) -> Line:
    text = found.text if found and found.by is By.SHARED else None
    if line.by in (By.ONLY_HERE, By.UNSURE):
        return replace(line, machine=text) if text and line.written_for else line
    if line.by is By.OWN and not line.written_for and line.person != replaced:
        return line
    if text:
        return line.covered(text, By.OWN if line.by is By.OWN else By.SHARED)
    return line.uncovered() if line.by in (By.OWN, By.SHARED) and line.is_settled else line
