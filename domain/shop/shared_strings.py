"""For a shop that has one translation of a string, though "Cream" is a colour and a product.

The field that has it keeps it, unless a person's text comes. The other waits in review.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import unescape
from typing import NamedTuple

from domain.catalog.item import Item
from domain.field.events import Compared, Event, Published
from domain.field.states import By, Hold, State, Translation
from domain.shop.interface import SharedString, Write

_TAG = re.compile(r"<[^<>]*>")


class Consequence(NamedTuple):
    """What a write means for a field, as long as that still has this text."""

    id: int
    language: str
    field: str
    text: str
    events: Sequence[Event]


def on_replacing(
    item: Item, write: Write, strings: Iterable[tuple[SharedString, Iterable[Item]]]
) -> str | list[Consequence]:
    """Return why `write` may not replace these strings' translations, or else what follows.

    Of each one's holders, those that lose theirs are held, and those that waited for it released.
    """
    following = []
    for string, holders in strings:
        shown = string.shown or ""
        is_persons = _is_persons(item.translations[write.language, write.source.field], string.new)
        for other, name, text in _fields(holders, write.language, string.original):
            if (other.id, name) == (item.id, write.source.field):
                continue
            field = other.id, write.language, name, text.text
            if text.state is State.FRESH and text.unpublished is None and _has(text.text, shown):
                two_senses = other.sources[name].context != write.source.context
                if _is_persons(text, shown) or (two_senses and not is_persons):
                    return _note(string.original, shown, other)
                if is_persons:
                    note = _note(string.original, string.new, item)
                    following.append(Consequence(*field, [Published(None), held(note)]))
            elif Hold.ONE_TRANSLATION in text.findings and _has(text.text, string.new):
                following.append(Consequence(*field, [held(None)]))
    return following


def is_ours(text: Translation) -> bool:
    """Say whether no person wrote any of it. Approving the machine's words leaves them ours."""
    written = (line.by.is_person and line.text != line.machine for line in text.lines)
    return not (text.whole or any(written))


def shows_persons_words(item: Item, language: str, string: SharedString) -> bool:
    fields = _fields([item], language, string.original)
    return any(text.published and not is_ours(text) for _, _, text in fields)


def held(note: str | None) -> Compared:
    return Compared(Hold.ONE_TRANSLATION, note)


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
        for name, text in item.fields(language):
            if text.text and text.whole is not By.SHOP and _has(item.sources[name].text, original):
                yield item, name, text


def _has(text: str, string: str) -> bool:
    """Say whether `string` is all of the text, or all that stands between two of its tags."""
    pattern = rf"(?:^|>)\s*{re.escape(unescape(string))}\s*(?:<|$)"
    return bool(re.search(pattern, unescape(text)))


def _is_persons(text: Translation, string: str) -> bool:
    """Say whether a person wrote or approved any of this part of the text."""
    theirs = (_words(line.cover) for line in text.lines if line.cover and line.by.is_person)
    words = _words(string)
    return not text.has_machines_words or any(each in words or words in each for each in theirs)


def _note(original: str, shown: str, owner: Item) -> str:
    return (
        f"The shop has one translation for the whole site, and shows “{_words(original)[:80]}” as "
        f"“{_words(shown)[:80]}”, as {owner.key} has it. "
        "Give both the same words, or reword one source."
    )


def _words(markup: str) -> str:
    return " ".join(unescape(_TAG.sub("", markup)).split())
