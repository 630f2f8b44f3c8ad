"""Tells our text in a shop from a person's, and says what may be written there."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from domain.catalog.item import Item
from domain.catalog.resources import Resource, ShopText, fingerprint
from domain.field.events import Published
from domain.field.fields import Fields
from domain.field.snapshots import Recovered, Snapshot
from domain.field.states import UNTRANSLATED, By, Translation
from domain.shop.interface import Shop, Write, Written

# Writes whose outcome is not known: language -> field -> fingerprints of the text and its source.
Unconfirmed = Mapping[str, Mapping[str, Sequence[str]]]
LanguageField = tuple[str, str]
# What we wrote and a restored ledger has forgotten, by the resource's kind and key.
Forgotten = Mapping[tuple[str, str], Mapping[LanguageField, Snapshot]]


def reconcile(
    fields: Fields,
    item: Item,
    found: Resource,
    shop: Shop,
    languages: Sequence[str],
    unconfirmed: Unconfirmed,
) -> Resource:
    """Correct `item`'s record of what the shop holds, and return `found`, ready to store."""
    held = {(text.language, text.field): text for text in found.translations if text.text.strip()}
    for (language, name), each in held.items():
        if (made_for := sent_for(unconfirmed, each)) and (language, name) in item.translations:
            fields.apply(item, language, name, Published(each.text, made_for))
    for source in filter(lambda source: source.text.strip(), found.texts):
        earlier, today = item.fingerprints.get(source.field), fingerprint(source.text)
        for place in ((language, source.field) for language in languages):
            old, text = item.translations.get(place, UNTRANSLATED), held.get(place)
            beside = old.published_for if old.published else earlier or today
            if _has_lost(old, text, shop):
                fields.apply(item, *place, Published(None))
            elif text and not (text.by_machine or shop.marks_outdated) and beside != today:
                held[place] = replace(text, outdated=True)
                if not shop.holds_copies and fingerprint(text.text) == earlier:  # a copy to replace
                    fields.apply(item, *place, Published(text.text, earlier))
    _after_clearing(fields, item, found, held, languages)
    return replace(found, translations=tuple(held.values()))


def take_back(fields: Fields, item: Item, forgotten: Mapping[LanguageField, Snapshot]) -> None:
    """Put back what was written since the backup, unless the ledger has newer text to write."""
    for place, written in forgotten.items():
        old = item.translations.get(place, UNTRANSLATED)
        if old.published == written.published:
            continue
        is_unwritten = old.has_peoples_words and old.published != fingerprint(old.text)
        if (is_unwritten or old.unpublished) and not written.has_peoples_words:
            fields.apply(item, *place, Published(written.text, written.published_fingerprint))
        elif not is_unwritten:  # else both are kept, as any two people's texts are
            fields.apply(item, *place, Recovered(written))


def writes_for(item: Item, found: Resource, languages: Sequence[str]) -> Iterator[Write]:
    """Yield the writes that the shop lacks. `item` must already be updated from `found`."""
    held = {(text.language, text.field): text.text for text in found.translations}
    read = {source.field: source for source in found.texts}
    for language in languages:
        wanted = dict.fromkeys(item.leftovers(language), "") | {
            name: text
            for name, translation in item.fields(language)
            if (text := translation.unpublished) is not None
        }
        for name in filter(read.__contains__, wanted):
            old = held.get((language, name))
            yield Write(item.kind, item.key, language, read[name], old, wanted[name])


def unconfirmed(writes: Sequence[Write]) -> Unconfirmed:
    sent: dict[str, dict[str, Sequence[str]]] = {}
    for write in writes:
        text = write.new or write.source.text  # which may stand in for one that is removed
        fingerprints = [fingerprint(text), fingerprint(write.source.text)]
        sent.setdefault(write.language, {})[write.source.field] = fingerprints
    return sent


def sent_for(unconfirmed: Unconfirmed, held: ShopText) -> str | None:
    """If an unconfirmed write sent this text, return the fingerprint of its source."""
    sent = unconfirmed.get(held.language, {}).get(held.field)
    return sent[1] if sent and sent[0] == fingerprint(held.text) else None


def after_write(fields: Fields, item: Item, written: Written) -> None:
    write, source = written.write, written.write.source
    if written.stored is not None and (write.language, source.field) in item.translations:
        text = write.new and written.stored
        event = Published(text, fingerprint(source.text), source.text, write.new)
        fields.apply(item, write.language, source.field, event)


def _has_lost(old: Translation, text: ShopText | None, shop: Shop) -> bool:
    """Whether the shop no longer has the text on record, so that fresh text is written again.

    Where its own machine took the place of ours, only a person's text is written again. Else two
    fields that share one row in the shop would take turns for ever.
    """
    if not old.published:
        return False
    if text:
        return text.by_machine and old.has_peoples_words and old.published != fingerprint(text.text)
    is_implied = not shop.holds_copies and old.published == old.published_for
    return old.whole is By.SHOP or not is_implied


def _after_clearing(
    fields: Fields,
    item: Item,
    found: Resource,
    held: Mapping[LanguageField, ShopText],
    languages: Sequence[str],
) -> None:
    """Of the fields with no source, keep on record only our text that the shop still holds."""
    sources, read = item.sources_after(found), {text.field for text in found.texts}
    for (language, name), old in list(item.translations.items()):
        if name not in sources and language in languages and old.has_machines_words:
            text = held.get((language, name))
            if not (name in read and text and fingerprint(text.text) == old.published):
                fields.apply(item, language, name, Published(None))
