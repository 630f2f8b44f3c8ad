"""What the editor shows of a resource, and approving it. Nothing is approved unseen."""

from collections.abc import Collection, Iterable

from msgspec.structs import replace
from sqlalchemy import Connection

from domain.catalog.item import Item
from domain.field.approving import Approval
from domain.field.fields import Fields
from domain.field.states import By, State
from domain.field.submissions import NotTaken, Refusal
from domain.field.wordings import Change
from domain.review.rows import FieldRows, Row, field_id
from trueup.app import marking
from trueup.app.services import Services
from trueup.ledger.translation import items, sentence_index

CHANGED_MEANWHILE = "It changed while you were reading. Read it again as it is now."


def fields(services: Services, item: Item, language: str) -> list[FieldRows]:
    with services.database.read() as connection:
        found = _rows_of(items.fields_of(connection, [item]), language)
        rows = iter(with_reach(connection, language, (row for it in found for row in it.rows)))
    for field in found:
        field.rows = [next(rows) for _ in field.rows]
    return found


def with_reach(connection: Connection, language: str, rows: Iterable[Row]) -> list[Row]:
    """Count the fields that take a sentence's correction, and its own if that keeps its text."""
    rows = list(rows)
    reach = sentence_index.reach(connection, language, {row.id for row in rows})
    return [
        row if row.whole else replace(row, reach=max(reach[row.id] + (row.by is By.ONLY_HERE), 1))
        for row in rows
    ]


def row_at(services: Services, language: str, address: str) -> Row:
    """Return the row that has this `Row.address`, or raise NotTaken."""
    id_, _, rest = address.partition("-")
    ids = [int(id_)] if id_.isdecimal() and len(id_) < 19 else []
    # In a whole field a sentence's id follows its text, so its place alone finds it.
    place = address.rpartition("-")[0] + "-"
    with services.database.read() as connection:
        rows = (
            row
            for opened, item in items.stream_fields(connection, ids, [language])
            for name, _ in item.fields(language)
            if rest.startswith(field_id(name))
            for row in FieldRows(item, opened.get(item, language, name)).rows
        )
        for row in rows:
            if row.address == address or (row.whole and row.address.startswith(place)):
                return with_reach(connection, language, [row])[0]
    raise NotTaken(Refusal.MOVED_ON)


def approve(
    services: Services,
    change: Change,
    language: str,
    resource_id: int,
    seen: Collection[str],
    how: Approval = Approval.READ,
) -> tuple[int, int]:
    """Approve fields as they were `seen`: all that wait or, whatever the checks say, just those.

    Count the fields that were approved, and those that still wait.
    """
    with marking.changing(services, change, [resource_id], [language]) as opened:
        every = _rows_of(opened, language)
        wanted = [each for each in every if each.state is State.REVIEW]
        if how is Approval.IN_EDITOR:
            wanted = [each for each in every if each.version in seen]
        if any(each.version not in seen for each in wanted) or (
            how is Approval.IN_EDITOR and not wanted
        ):
            raise NotTaken(Refusal.OVERTAKEN, CHANGED_MEANWHILE)
        taken = sum(opened.apply(each.item, language, each.name, how) for each in wanted)
    marking.settle(services)
    return taken, len(wanted) - taken


def _rows_of(opened: Fields, language: str) -> list[FieldRows]:
    names = ((item, name) for item in opened.items for name, _ in item.fields(language))
    return [FieldRows(item, opened.get(item, language, name)) for item, name in names]
