"""Keeps a write from changing what another field shows, in a shop whose fields share strings."""

from collections.abc import Iterable, Mapping, Sequence

from domain.catalog.item import Item
from domain.field.states import Author
from domain.shop.interface import SharedString, Write, Written
from domain.shop.shared_strings import Change, agreeing, held, on_replacing
from trueup.app.shop.sync import Sync
from trueup.ledger.chunks import chunks
from trueup.ledger.shop import catalog
from trueup.ledger.translation import items


def write(sync: Sync, writes: Sequence[Write], stored: Mapping[str, Item]) -> list[Written]:
    """Write what may be written. A machine's text that may not goes to review; a person's fails."""
    allowed, refused, changes = [], [], []
    for each, strings in agreeing(zip(writes, sync.shop.shared_strings(writes), strict=True)):
        item, place = stored[each.key], (each.language, each.source.field)
        outcome = _on_writing(sync, item, each, strings)
        if not isinstance(outcome, str):
            allowed.append(each)
            changes += outcome
        elif (text := item.translations[place]).author is Author.MACHINE:
            changes.append(Change(item.id, place, text, held(text, outcome)))
        else:
            refused.append(Written(each, error=outcome))
    _store(sync, changes)
    return [*refused, *(sync.shop.write(allowed) if allowed else ())]


def _on_writing(
    sync: Sync, item: Item, write: Write, strings: Iterable[SharedString]
) -> str | list[Change]:
    changes = []
    for string in filter(lambda each: each.shown not in (None, each.new), strings):
        with sync.services.database.read() as connection:
            ids = catalog.holders(connection, sync.shop.origin, string)
            holders = items.stream(connection, ids, [write.language])
            outcome = on_replacing(item, write, string, holders)
        if isinstance(outcome, str):
            return outcome
        changes += outcome
    return changes


def _store(sync: Sync, changes: Sequence[Change]) -> None:
    for chunk in chunks(changes):
        ids = list({change.id for change in chunk})
        with (
            sync.writing() as connection,
            items.editing(connection, ids, sync.services.now()) as found,
        ):
            texts = {item.id: item.translations for item in found}
            for id_, place, old, new in chunk:
                if texts.get(id_, {}).get(place) == old:
                    texts[id_][place] = new
