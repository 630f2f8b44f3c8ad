"""Takes in the edits of a review sheet, of any size."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from domain.catalog.item import Item
from domain.errors import InputError
from domain.notices import Notices
from domain.translation import sheet_copies
from domain.translation.edit import Edit
from trueup.app import marking
from trueup.app.services import Services
from trueup.app.translation import field_edits
from trueup.ledger.chunks import chunks
from trueup.ledger.database import Topic

EDITS_AT_ONCE = 100
MOST_PROBLEMS = 20


def take_sheet(
    services: Services, edits: Sequence[Edit], as_exported: Sequence[Edit] = (), name: str = ""
) -> tuple[int, list[str]]:
    """Store a sheet's edits in short transactions. A broken one is an InputError, before any.

    A row that reads `as_exported` is an edit too, if someone has changed it back.
    """
    with services.database.read() as connection:
        copy = sheet_copies.copy_of(name, _with_stored(connection, edits))
        back = sheet_copies.changed_back(copy, _with_stored(connection, as_exported))
        edits = [replace(edit, copy=copy) for edit in (*edits, *back)]
        _refuse_broken(connection, edits)
    taken, notices = 0, [f"{edit.label} was changed back." for edit in back]
    wordings: field_edits.Wordings = {}
    for chunk in chunks(edits, EDITS_AT_ONCE):
        with services.database.write(Topic.TRANSLATION) as connection:
            count, remarks = field_edits.apply_edits(connection, chunk, services.now(), wordings)
        taken += count
        notices += remarks
    marking.settle(services)
    return taken, notices


def untaken(connection: Connection, edits: Sequence[Edit]) -> int:
    """Count the edits of a sheet that the ledger does not hold."""
    return sum(not edit.is_stored_as(old) for edit, old in _with_stored(connection, edits))


def _refuse_broken(connection: Connection, edits: Sequence[Edit]) -> None:
    problems = Notices(MOST_PROBLEMS, lambda count: f"and {count:,} more")
    for edit, item in _with_items(connection, edits):
        if item and (problem := field_edits.problem_in_edit(item, edit)):
            problems.add(f"{edit.label}: {problem}")
    if message := "\n".join(problems):
        raise InputError(message)


def _with_items(
    connection: Connection, edits: Sequence[Edit]
) -> Iterator[tuple[Edit, Item | None]]:
    for chunk in chunks(edits):
        by_key = field_edits.edited_items(connection, chunk)
        yield from ((edit, by_key.get((edit.kind, edit.key))) for edit in chunk)


def _with_stored(connection: Connection, edits: Sequence[Edit]) -> sheet_copies.Rows:
    return [
        (edit, item.translations.get((edit.language, edit.field)) if item else None)
        for edit, item in _with_items(connection, edits)
    ]
