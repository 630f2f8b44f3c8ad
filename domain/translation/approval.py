"""Which translations a person may approve, and what approving does to them."""

import re
from collections.abc import Collection, Mapping
from enum import Enum, auto
from html import unescape
from itertools import starmap

from msgspec.structs import replace

from domain.catalog.item import Item
from domain.catalog.resources import SourceText, fingerprint
from domain.field.cut_field import cut_field, fitted
from domain.field.states import FALLBACK_MODEL, Author, State, Translation, state_of
from domain.glossary.terms import Glossary
from domain.text.edits import problem_with
from domain.text.numbers import numbers_in
from domain.translation.lines import UNREAD, Hold, Line
from domain.translation.sentence_pairs import lines_now
from domain.translation.transitions import after_person

_TAG = re.compile(r"<[^<>]*+>")


class Approval(Enum):
    """How a person approves. The less they have seen of the text, the less it covers."""

    IN_EDITOR = auto()  # they read the field beside its source
    BY_KEY = auto()  # they named the resource
    UNREAD = auto()  # in bulk: the text stays the machine's
    AS_CURRENT = auto()  # in bulk: older text is declared right for today's source


def may_approve(translation: Translation | None, source: str, how: Approval) -> bool:
    """`source` is the fingerprint of the field's source as it is now."""
    state = state_of(translation, source)
    if translation is None or state is State.FRESH:
        return False
    held = state is State.REVIEW and translation.hold in UNREAD
    match how:
        case Approval.IN_EDITOR:
            return True
        case Approval.BY_KEY:
            return state is State.REVIEW
        case Approval.UNREAD:
            return held and not translation.must_be_read
        case Approval.AS_CURRENT:
            return not held and not translation.must_be_read


def obstacle(source: SourceText, translation: Translation) -> str | None:
    """Return what is known to be wrong with the text, so that only the editor may approve it."""
    if translation.hold is Hold.FAILED_CHECK:
        return translation.note or "It failed a check."
    if translation.fingerprint == fingerprint(source.text):
        return None
    texts = (translation.earlier_source or source.text, source.text, translation.text)
    earlier, now, translated = (numbers_in(unescape(_TAG.sub(" ", text))) for text in texts)
    if gone := (earlier - now) & (translated - now):
        return f"It still has the number {min(gone)}, which the source no longer has."
    return problem_with(source, translation.text)


def why_left(source: SourceText, translation: Translation) -> str:
    """Finish "Left in review: 3 fields …", for text that a command did not approve."""
    if obstacle(source, translation):
        return "with a failed check, or an old link or number: mend them on the page"
    if translation.hold is Hold.DRAFT:
        return f"drafted by {FALLBACK_MODEL}: read them, then approve them by key or on the page"
    return "whose source changed under a person's text: approve them by key or on the page"


def as_read(source: SourceText, old: Translation, glossary: Glossary) -> Translation | None:
    """Approve a field that a person has read, and leave the machine's sentences the machine's.

    Return None if something is known against it, which one key must not wave through.
    """
    field = cut_field(source, glossary)
    if old.hold is Hold.FAILED_CHECK:
        return None
    if (lines := lines_now(field, old)) is None:
        if old.author is Author.MACHINE:
            return replace(old, hold=None, earlier_source=None)
        return None if obstacle(source, old) else approved(source, old, glossary)
    outdated = [pair for pair in zip(field.units, lines, strict=True) if pair[1].written_for]
    if any(line.text is None for line in lines) or not all(starmap(field.still_fits, outdated)):
        return None
    lines = [line.approved() if line.written_for else line.released() for line in lines]
    new = field.assemble(old, lines, old.text if old.fingerprint == field.fingerprint else "")
    return None if new.hold else new


def approved(source: SourceText, old: Translation, glossary: Glossary) -> Translation:
    """Make every sentence of the text a person's, for the source as it is now."""
    field = cut_field(source, glossary)
    if not (old.lines and field.lines_of(old)) or any(line.text is None for line in old.lines):
        new = after_person(old, old.text, field.fingerprint, field.fingerprint)
        stays_whole = old.lines == () and old.fingerprint == field.fingerprint
        return new if stays_whole else replace(new, lines=None)
    lines = zip(field.units, old.lines, strict=True)
    kept = [
        line.covered(fitted(unit, line), line.approved().by)
        if line.written_for
        else line.approved()
        for unit, line in lines
    ]
    return field.assemble(old, kept, old.text)


def approve(
    item: Item,
    how: Approval,
    glossaries: Mapping[str, Glossary],
    fields: Collection[str] | None = None,
) -> int:
    """Approve what may be approved of the item's loaded translations, and count the fields."""
    count = 0
    for (language, name), old in item.translations.items():
        source = item.sources.get(name) if fields is None or name in fields else None
        if not (source and may_approve(old, item.fingerprints[name], how)):
            continue
        if how is Approval.UNREAD:
            lines = old.lines and tuple(map(Line.released, old.lines))
            new = replace(old, hold=None, earlier_source=None, lines=lines)
        elif how is Approval.IN_EDITOR or not obstacle(source, old):
            new = approved(source, old, glossaries[language])
        else:
            continue
        item.translations[language, name] = new
        count += 1
    return count
