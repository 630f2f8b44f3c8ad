"""Checks for what Shopify's translation CSV leaves unsaid.

It names no metafield's app, and no option value's product.
"""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from domain.catalog.item import Item
from domain.catalog.resources import Format, Kind, Origin, SourceText
from domain.field.states import Author, Hold, Translation
from domain.translation.item_checks import folded

OPTION_VALUE = "PRODUCT_OPTION_VALUE/"  # how the key starts
ALIKE = "If they are in one product, a buyer could not tell them apart"
SHORTEST_PROSE = 4  # words

_SHOWN_FIELDS = ("title", "name", "label", "heading", "question", "answer")
# A widget's markup, or a path such as a shopping feed's category.
_FOR_A_PROGRAM = re.compile(r"<(?:script|style)\b|\sdata-(?!mce)[\w-]+=|\s[>|]\s")
_WORD = re.compile(r"<[^<>]*>|([^\W\d_]+)")

Use = tuple[SourceText, Translation]


def held_if_setting(item: Item, source: SourceText, new: Translation) -> Translation:
    """Hold the translation of a value that an app may read, which it could then not understand."""
    if new.hold or new.author is not Author.MACHINE or not _may_be_setting(item, source):
        return new
    if new.text.strip() == source.text.strip():
        return new
    lines = new.lines and tuple(replace(line, hold=line.hold or Hold.SETTING) for line in new.lines)
    return replace(new, hold=Hold.SETTING, lines=lines)


def _may_be_setting(item: Item, source: SourceText) -> bool:
    is_custom = item.kind in (Kind.METAFIELD, Kind.METAOBJECT)
    if not (is_custom and item.origin is Origin.SHOPIFY_TRANSLATIONS):
        return False
    if source.format is Format.JSON or source.field in _SHOWN_FIELDS:
        return False
    words = sum(map(bool, _WORD.findall(source.text)))
    is_short = source.format is Format.PLAIN and words < SHORTEST_PROSE
    return is_short or bool(_FOR_A_PROGRAM.search(source.text))


def notes_on_alike(uses: Sequence[Use]) -> dict[str, str]:
    """Given option values with one translation, return a note for each folded source that waits.

    One source keeps it: the shop's own, or else the most used. So does any that a person approved.
    """
    counts = Counter(folded(source.text) for source, _ in uses)
    shops = {folded(source.text) for source, text in uses if text.author is Author.SHOP}
    approved = {folded(source.text) for source, text in uses if text.has_peoples_words}
    kept = max(sorted(shops or counts), key=counts.__getitem__)
    note = f"{ALIKE}: “{kept}” reads the same. Correct it, or approve it in one place for all."
    return dict.fromkeys(counts.keys() - shops - approved - {kept}, note)


def with_note(old: Translation, note: str | None) -> Translation:
    """Hold the machine's text for this note, or release it if an earlier one no longer applies."""
    was_held = bool(old.note and old.note.startswith(ALIKE))
    if old.author is not Author.MACHINE or (old.hold and not was_held):
        return old
    return replace(old, hold=Hold.FAILED_CHECK if note else None, note=note)
