"""Has the machine's part of a field redone, and keeps how it was, so that this can be undone."""

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from domain.field.machine import redone
from domain.field.states import By, Line, Translation
from domain.field.wordings import Said, Wording
from domain.field.working_out import Field, lines_now, worked_out


class MachinesPart(Struct, frozen=True, array_like=True):
    """It is stored, so only append to it."""

    engine: str
    draft: bool
    lines: tuple[Line, ...]


def can_be_redone(text: Translation, *, drafts: bool) -> bool:
    """An engine that only drafts never replaces a better one's text."""
    is_shown = any(line.by is By.MACHINE and line.machine for line in text.lines) and not text.whole
    return is_shown and not text.due and (text.draft or not drafts)


def retranslated(field: Field, *, drafts: bool) -> Field:
    if not can_be_redone(old := field.translation, drafts=drafts):
        return field
    before = msgspec.json.encode(MachinesPart(old.engine, old.draft, old.lines)).decode()
    kept = Wording(said=Said.REDONE, source=field.source.text, text=before, replaced=old.text)
    return redone(field.saying([replace(kept, replaced_author=old.engine)]), afresh=False)


def reconsidered(field: Field, change: int) -> Field:
    """Follow a change that was undone or counts again. Only a retranslation needs telling."""
    rows = field.wordings.rows
    kept = next((it for it in rows if (it.said, it.change) == (Said.REDONE, change)), None)
    if kept is None or kept.place != field.place:
        return worked_out(field)
    if kept.undone_by is None:
        return redone(field, afresh=False)
    before = msgspec.json.decode(kept.text or "", type=MachinesPart)
    old = {line.key: line for line in before.lines if line.machine or line.reuses}
    lines = tuple(
        replace(old[it.key], was=it.was, by=it.by, cover=it.cover) if it.key in old else it
        for it in lines_now(field)
    )
    restored = field.having(lines=lines, engine=before.engine, draft=before.draft, due=True)
    return worked_out(restored)
