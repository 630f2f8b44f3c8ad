"""The one way to change translations, and to owe what that means for the rest of the catalog."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

import msgspec
from sqlalchemy import Connection, select

from domain.catalog.item import Item
from domain.field import options
from domain.field.fields import Fields
from domain.field.states import UNTRANSLATED
from domain.field.wordings import Change, Said
from trueup.ledger.translation import browsing, items, sweep_record, wordings
from trueup.ledger.translation.tables import markings, translations
from trueup.ledger.translation.tasks import AlikeOptions, AnyTask, Reworded, Window

ON_THE_SPOT = 250  # resources, or fields of a correction, that are marked with the change itself


@contextmanager
def editing(
    connection: Connection,
    ids: Sequence[int],
    now: datetime,
    languages: Collection[str] | None = None,
    change: Change | None = None,
    earlier: Iterable[Item] = (),
) -> Iterator[Fields]:
    """Apply events to these resources' fields. What people say in them is part of `change`."""
    fields = items.fields_of(connection, items.load(connection, ids, languages, earlier))
    yield fields
    by_id = {item.id: item for item in fields.items}
    for id_, language in {place[:2] for place in fields.originals if place[2][:7] == "option:"}:
        options.hold_alike(fields, by_id[id_], language)
    wordings.add(connection, fields.said, change, now)
    items.save(connection, fields, now, languages)
    # What the shop offers for the first time, no other field has taken yet.
    shared = [
        it for it in fields.said if it.everywhere and (it.said is not Said.FOUND or it.replaced)
    ]
    for language in sorted({each.language for each in shared}):
        owe(connection, Reworded(language, shared[0].id, shared[-1].id), now)
    for heir, parent in sweep_record.read(connection).inherit.items() if fields.said else ():
        if ids := [each.id for each in fields.said if each.language == parent and each.passes_down]:
            owe(connection, Reworded(heir, ids[0], ids[-1], parent=parent), now)
    for language in {
        language
        for (id_, language, name), old in fields.originals.items()
        if options.is_loose_value(by_id[id_])
        if (old or UNTRANSLATED).findings == by_id[id_].translations[language, name].findings
        or (old or UNTRANSLATED).text != by_id[id_].translations[language, name].text
    }:
        owe(connection, AlikeOptions(language), now)


def owe(connection: Connection, task: AnyTask, now: datetime) -> int:
    """Mark what the task affects now, if that is little, or else later. Count what became due."""
    if task.needs_translations and not connection.scalar(select(translations.c.field).limit(1)):
        return 0
    last, most = browsing.last_id(connection), task.most_fields(connection)
    waiting = connection.execute(select(markings).order_by(markings.c.id)).all()
    if most is None:
        is_little = not (waiting or browsing.id_after(connection, 0, ON_THE_SPOT + 1))
    else:
        is_little = most <= ON_THE_SPOT
    if is_little:
        return mark(connection, task, list(task.find(connection, Window(0, last))), now)
    # An import owes much the same with each of its chunks, and the catalog is scanned only once.
    for row in (row for row in waiting if row.kind == type(task).__name__ and not row.after_id):
        if both := task.together_with(msgspec.json.decode(row.task, type=AnyTask)):
            connection.execute(markings.delete().where(markings.c.id == row.id))
            task, most = both, most and most + (row.most_fields or 0)
    connection.execute(
        markings.insert().values(
            kind=type(task).__name__,
            task=msgspec.json.encode(task).decode(),
            languages=task.only_in(),
            most_fields=most,
            after_id=0,
            last_id=last,
        )
    )
    return 0


def mark(connection: Connection, task: AnyTask, ids: Sequence[int], now: datetime) -> int:
    """Bring these resources into line, and count the fields that an engine must now redo."""
    if not ids:
        return 0
    with editing(connection, ids, now, task.loads(), task.part_of(connection)) as fields:
        task.mark(connection, fields)
    return fields.newly_due
