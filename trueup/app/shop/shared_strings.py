"""Keeps a write from changing what another field shows, in a shop whose fields share strings."""

from collections.abc import Iterable, Mapping, Sequence

from domain.catalog.item import Item
from domain.shop.interface import SharedString, Write, Written
from domain.shop.shared_strings import Consequence, agreeing, held, on_replacing
from trueup.app.shop.sync import Sync
from trueup.ledger.chunks import chunks
from trueup.ledger.shop import catalog
from trueup.ledger.translation import items
from trueup.ledger.translation.editing import editing


def write(sync: Sync, writes: Sequence[Write], stored: Mapping[str, Item]) -> list[Written]:
    """Write what may be written. A machine's text that may not goes to review; a person's fails."""
    allowed, refused, changes = [], [], []
    for each, strings in agreeing(zip(writes, sync.shop.shared_strings(writes), strict=True)):
        item, place = stored[each.key], (each.language, each.source.field)
        outcome = _on_writing(sync, item, each, strings)
        if not isinstance(outcome, str):
            allowed.append(each)
            changes += outcome
        elif (text := item.translations[place]).has_machines_words:
            changes.append(Consequence(item.id, *place, text.text, [held(outcome)]))
        else:
            refused.append(Written(each, error=outcome))
    _store(sync, changes)
    return [*refused, *(sync.shop.write(allowed) if allowed else ())]


def _on_writing(
    sync: Sync, item: Item, write: Write, strings: Iterable[SharedString]
) -> str | list[Consequence]:
    changes = []
    for string in filter(lambda each: each.shown not in (None, each.new), strings):
        with sync.services.database.read() as connection:
            ids = catalog.holders(connection, sync.shop, string)
            holders = items.stream(connection, ids, [write.language])
            outcome = on_replacing(item, write, string, holders)
        if isinstance(outcome, str):
            return outcome
        changes += outcome
    return changes


def _store(sync: Sync, changes: Sequence[Consequence]) -> None:
    for chunk in chunks(changes):
        ids = list({change.id for change in chunk})
        with sync.writing() as connection, editing(connection, ids, sync.services.now()) as fields:
            by_id = {item.id: item for item in fields.items}
            for id_, language, name, text, events in chunk:
                if id_ in by_id and by_id[id_].translations[language, name].text == text:
                    for event in events:
                        fields.apply(by_id[id_], language, name, event)
