"""For a shop that has one translation of a string, though "Cream" is a colour and a product.

The field that has it keeps it, unless a person's text comes. The other waits in review.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import unescape
from typing import NamedTuple

from msgspec.structs import replace

from domain.catalog.item import Item
from domain.field.states import Author, Hold, State, Translation, needs_publishing, state_of
from domain.shop.interface import SharedString, Write

ONE_TRANSLATION = "The shop has one translation for the whole site"
_TAG = re.compile(r"<[^<>]*>")


class Change(NamedTuple):
    id: int
    place: tuple[str, str]  # language, field
    old: Translation
    new: Translation


def on_replacing(
    item: Item, write: Write, string: SharedString, holders: Iterable[Item]
) -> str | list[Change]:
    """Return why `write` may not replace the string's translation, or else what follows from it.

    Those of the `holders` that lose theirs are held, and those that waited for this one released.
    """
    shown, changes = string.shown or "", []
    is_persons = _is_persons(item.translations[write.language, write.source.field], string.new)
    for other, name, text in _fields(holders, write.language, string.original):
        place, source = (write.language, name), other.fingerprints[name]
        is_shown = state_of(text, source) is State.FRESH and not needs_publishing(text, source)
        if (other.id, name) == (item.id, write.source.field):
            continue
        if is_shown and _has(text.text, shown):
            two_senses = other.sources[name].context != write.source.context
            if _is_persons(text, shown) or (two_senses and not is_persons):
                return _note(string.original, shown, other)
            if is_persons:
                lost = replace(text, published=None, published_fingerprint=None)
                note = _note(string.original, string.new, item)
                changes.append(Change(other.id, place, text, held(lost, note)))
        elif (text.note or "").startswith(ONE_TRANSLATION) and _has(text.text, string.new):
            changes.append(Change(other.id, place, text, replace(text, hold=None, note=None)))
    return changes


def held(text: Translation, note: str) -> Translation:
    return replace(text, hold=Hold.FAILED_CHECK, note=note)


def agreeing(
    writes: Iterable[tuple[Write, Sequence[SharedString]]],
) -> Iterator[tuple[Write, Sequence[SharedString]]]:
    """Leave for the next batch each write that would undo an earlier one in this."""
    taken: dict[tuple[str, str], str] = {}
    for write, strings in writes:
        its = {(write.language, each.original): each.new for each in strings}
        if all(taken.get(string, new) == new for string, new in its.items()):
            taken |= its
            yield write, strings


def _fields(
    items: Iterable[Item], language: str, original: str
) -> Iterator[tuple[Item, str, Translation]]:
    for item in items:
        for name, text, _ in item.fields(language):
            if text and text.author is not Author.SHOP and _has(item.sources[name].text, original):
                yield item, name, text


def _has(text: str, string: str) -> bool:
    """Say whether `string` is all of the text, or all that stands between two of its tags."""
    pattern = rf"(?:^|>)\s*{re.escape(unescape(string))}\s*(?:<|$)"
    return bool(re.search(pattern, unescape(text)))


def _is_persons(text: Translation, string: str) -> bool:
    """Say whether a person wrote or approved any of this part of the text."""
    theirs = (_words(line.person) for line in text.lines or () if line.person and line.by.is_person)
    words = _words(string)
    return text.author is Author.PERSON or any(each in words or words in each for each in theirs)


def _note(original: str, shown: str, owner: Item) -> str:
    return (
        f"{ONE_TRANSLATION}, and shows “{_words(original)[:80]}” as “{_words(shown)[:80]}”, as "
        f"{owner.key} has it. Give both the same words, or reword one source."
    )


def _words(markup: str) -> str:
    return " ".join(unescape(_TAG.sub("", markup)).split())
