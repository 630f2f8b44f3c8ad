"""Tells a cell that someone changed back from one that a colleague's copy never changed.

Both read as they were exported. So each imported edit records which copy of the sheet it came
from, and only that copy can take it back.
"""

from collections.abc import Sequence

from domain.catalog.resources import fingerprint
from domain.field.states import DIGEST_CHARACTERS, Translation, digest
from domain.translation.edit import Edit

ROW_CHARACTERS = len(fingerprint("")) + DIGEST_CHARACTERS  # of `Edit.sheet_row`
_COPY_STARTS_AT = ROW_CHARACTERS + DIGEST_CHARACTERS  # in `Edit.record`

Rows = Sequence[tuple[Edit, Translation | None]]  # each with the translation that is stored


def copy_of(name: str, edits: Rows) -> str:
    """Name this copy by its file's name and, once it has edits, by the first that it ever had."""
    known = (_copy(old) for edit, old in edits if old and edit.is_stored_as(old))
    first = digest(edits[0][0].record or "") if edits else ""
    return next((each for each in known if each.startswith(digest(name))), digest(name) + first)


def changed_back(copy: str, as_exported: Rows) -> list[Edit]:
    """Return the rows whose stored text was typed in this copy, and is no longer there."""
    return [
        edit
        for edit, old in as_exported
        if old and edit.follows(old) and _copy(old).startswith(copy) and not edit.is_stored_as(old)
    ]


def _copy(old: Translation) -> str:
    return (old.sheet_row or "")[_COPY_STARTS_AT:]
