"""Tells our text in a shop from a person's, and says what may be written there."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from msgspec import structs

from domain.catalog.item import Item
from domain.catalog.resources import Resource, ShopText, fingerprint
from domain.field.states import Author, Translation, needs_publishing
from domain.shop.interface import Shop, Write, Written

# Writes whose outcome is not known: language -> field -> fingerprints of the text and its source.
Unconfirmed = Mapping[str, Mapping[str, Sequence[str]]]
Place = tuple[str, str]  # language, field
# What we wrote and a restored ledger has forgotten, by the resource's kind and key.
Forgotten = Mapping[tuple[str, str], Mapping[Place, Translation]]


def reconcile(
    item: Item, found: Resource, shop: Shop, languages: Sequence[str], unconfirmed: Unconfirmed
) -> Resource:
    """Correct `item`'s record of what the shop holds, and return `found`, ready to store."""
    held = {(text.language, text.field): text for text in found.translations if text.text.strip()}
    for (language, name), text in held.items():
        sent = unconfirmed.get(language, {}).get(name)
        if sent and sent[0] == fingerprint(text.text):
            _note_in_shop(item, (language, name), *sent)
    for source in filter(lambda source: source.text.strip(), found.texts):
        rewritten = item.fingerprints.get(source.field) not in (None, fingerprint(source.text))
        for language in languages:
            place = (language, source.field)
            if place not in held:
                _after_removal(item, place, shop)
            elif held[place].by_machine:
                _after_machine_text(item, place, held[place])
            elif rewritten and not shop.marks_outdated:
                held[place] = replace(held[place], outdated=True)
                if not shop.holds_copies:
                    _adopt_old_copy(item, place, held[place].text)
    _after_clearing(item, found, held, languages)
    return replace(found, translations=tuple(held.values()))


def take_back(item: Item, forgotten: Mapping[Place, Translation]) -> None:
    """Put back what was written since the backup, unless the ledger has newer text to write."""
    for place, written in forgotten.items():
        old = item.translations.get(place)
        if old and old.published == written.published:
            continue
        is_unwritten = old is not None and old.published != fingerprint(old.text)
        is_due = needs_publishing(old, item.fingerprints.get(place[1], ""))
        if old and old.is_persons and is_unwritten:
            if not written.has_peoples_words:  # else both are kept, as any two people's texts are
                _note_in_shop(item, place, written.published, written.published_fingerprint)
        elif is_due and not written.has_peoples_words:
            _note_in_shop(item, place, written.published, written.published_fingerprint)
        else:
            item.translations[place] = written


def writes_for(item: Item, found: Resource, languages: Sequence[str]) -> Iterator[Write]:
    """Yield the writes that the shop lacks. `item` must already be updated from `found`."""
    held = {(text.language, text.field): text.text for text in found.translations}
    read = {source.field: source for source in found.texts}
    for language in languages:
        wanted = dict.fromkeys(item.leftovers(language), "") | {
            name: translation.text
            for name, translation, source in item.fields(language)
            if translation and needs_publishing(translation, source)
        }
        for name in filter(read.__contains__, wanted):
            old = held.get((language, name))
            yield Write(item.kind, item.key, language, read[name], old, wanted[name])


def unconfirmed(writes: Sequence[Write]) -> Unconfirmed:
    sent: dict[str, dict[str, Sequence[str]]] = {}
    for write in writes:
        fingerprints = [fingerprint(write.new), fingerprint(write.source.text)]
        sent.setdefault(write.language, {})[write.source.field] = fingerprints
    return sent


def after_write(item: Item, written: Written) -> None:
    write, stored = written.write, written.stored
    place = (write.language, write.source.field)
    if stored is None or place not in item.translations:
        return
    if not write.new:
        _note_in_shop(item, place, None, None)
        return
    if item.translations[place].text == write.new:
        item.translations[place] = structs.replace(item.translations[place], text=stored)
    _note_in_shop(item, place, fingerprint(stored), fingerprint(write.source.text))


def _adopt_old_copy(item: Item, place: Place, text: str) -> None:
    """Take a copy of the source that was just rewritten for stale text of our own, to replace."""
    earlier = item.fingerprints[place[1]]
    if fingerprint(text) == earlier:
        item.translations.setdefault(place, Translation(text, Author.MACHINE, earlier))
        _note_in_shop(item, place, earlier, earlier)


def _after_removal(item: Item, place: Place, shop: Shop) -> None:
    """Note that the shop has no text in this place, so that fresh text is written again."""
    old = item.translations.get(place)
    if old is None:
        return
    implied = not shop.holds_copies and old.published == old.published_fingerprint
    if old.author is Author.SHOP or not implied:
        _note_in_shop(item, place, None, None)


def _after_machine_text(item: Item, place: Place, text: ShopText) -> None:
    """Have a person's text written again if machine text took its place.

    Ours is not, or two fields that share one row in the shop would take turns for ever.
    """
    old = item.translations.get(place)
    if old and old.is_persons and old.published != fingerprint(text.text):
        _note_in_shop(item, place, None, None)


def _after_clearing(
    item: Item, found: Resource, held: Mapping[Place, ShopText], languages: Sequence[str]
) -> None:
    """Of the fields with no source, keep on record only our text that the shop still holds."""
    sources, read = item.sources_after(found), {text.field for text in found.texts}
    for (language, name), old in item.translations.items():
        if name not in sources and language in languages and old.author is Author.MACHINE:
            text = held.get((language, name))
            if not (name in read and text and fingerprint(text.text) == old.published):
                _note_in_shop(item, (language, name), None, None)


def _note_in_shop(item: Item, place: Place, text: str | None, source: str | None) -> None:
    if old := item.translations.get(place):
        item.translations[place] = structs.replace(
            old, published=text, published_fingerprint=source
        )
