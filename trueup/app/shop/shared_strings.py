"""Keeps a write from changing what another field shows, in a shop whose fields share strings."""

from collections.abc import Iterator, Sequence

from domain.catalog.item import Item
from domain.shop import shared_strings as rules
from domain.shop.interface import SharedString, SharesStrings, Write, Written
from domain.shop.shared_strings import Consequence
from trueup.app.services import Services
from trueup.app.shop.sync import Sync
from trueup.ledger.chunks import chunks
from trueup.ledger.shop import catalog
from trueup.ledger.translation import items
from trueup.ledger.translation.editing import editing


def sorted_out(
    sync: Sync, shop: SharesStrings, writes: Sequence[Write], stored: Sequence[Item]
) -> tuple[list[Write], list[Written]]:
    """Return what may be written, and the people's texts that may not. Hold the machine's."""
    allowed, refused, changes, by_key = [], [], [], {item.key: item for item in stored}
    for write, strings in rules.agreeing(zip(writes, shop.shared_strings(writes), strict=True)):
        item, place = by_key[write.key], (write.language, write.source.field)
        replaced = (each for each in strings if each.shown not in (None, each.new))
        holders = ((each, _holders(sync.services, shop, write, each)) for each in replaced)
        if not isinstance(outcome := rules.on_replacing(item, write, holders), str):
            allowed.append(write)
            changes += outcome
        elif (text := item.translations[place]).has_machines_words:
            changes.append(Consequence(item.id, *place, text.text, [rules.held(outcome)]))
        else:
            refused.append(Written(write, error=outcome))
    for chunk in chunks(changes):
        ids = list({change.id for change in chunk})
        with sync.writing() as connection, editing(connection, ids, sync.services.now()) as fields:
            by_id = {item.id: item for item in fields.items}
            for id_, language, name, words, events in chunk:
                if id_ in by_id and by_id[id_].translations[language, name].text == words:
                    for event in events:
                        fields.apply(by_id[id_], language, name, event)
    return allowed, refused


def removable(services: Services, shop: SharesStrings, removals: Sequence[Write]) -> list[Write]:
    """Leave out each removal of a string that shows a person's words for another field."""
    return [
        write
        for write, strings in zip(removals, shop.shared_strings(removals), strict=True)
        if not any(
            rules.shows_persons_words(holder, write.language, string)
            for string in strings
            for holder in _holders(services, shop, write, string)
        )
    ]


def _holders(
    services: Services, shop: SharesStrings, write: Write, string: SharedString
) -> Iterator[Item]:
    with services.database.read() as connection:
        ids = catalog.holders(connection, shop, string)
    for chunk in chunks(ids):
        with services.database.read() as connection:
            loaded = items.load(connection, chunk, [write.language])
        yield from loaded
