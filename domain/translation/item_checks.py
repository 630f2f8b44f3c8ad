"""The checks that need a whole resource: its shop's length limits, and its other variants."""

from collections import defaultdict

from msgspec.structs import replace

from domain.catalog.item import Item
from domain.catalog.resources import Origin
from domain.field.states import Author, Hold
from domain.shop.capacity import UNFIT, Capacity

# In characters, by the first part of a field's name.
_SHOPIFY_LIMITS = {
    **dict.fromkeys(("title", "name", "product_type", "option"), 255),
    **dict.fromkeys(("alt", "image_alt"), 512),
}
_SHOPIFY_THEME_STRING = 1_000
_SAME = "A buyer could not tell two variants apart"


def length_problem(item: Item, field: str, text: str) -> str | None:
    """Return why the shop would refuse this translation, if it is too long."""
    if item.origin is Origin.SQL:
        source = item.sources[field]
        return (
            Capacity.of(source.reference).problem(text, source.text) if source.reference else None
        )
    if len(text) <= 255 or not item.origin.startswith("shopify"):
        return None
    key = item.key.lower().replace("_", "")
    if "themelocalecontent" in key:
        limit = _SHOPIFY_THEME_STRING
    else:
        limit = 0 if "metaobject" in key else _SHOPIFY_LIMITS.get(field.partition(":")[0], 0)
    # A source past the limit shows that this shop takes more.
    if len(item.sources[field].text) <= limit < len(text):
        return f"It has {len(text):,} characters, and Shopify takes at most {limit:,}."
    return None


def hold_unfit(item: Item) -> bool:
    """Send machine text that fails one of these checks to review, and say if anything changed.

    Text that now fits, or no longer clashes, is redone, which the memory does for free.
    """
    clashes, changed = _clashes(item), {}
    for place, old in item.translations.items():
        current = old.fingerprint == item.fingerprints.get(place[1])
        if old.author is not Author.MACHINE or old.redo or not current:
            continue
        problem = clashes.get(place) or length_problem(item, place[1], old.text)
        if problem and old.hold is not Hold.FAILED_CHECK:
            changed[place] = replace(old, hold=Hold.FAILED_CHECK, note=problem)
        elif not problem and old.note and old.note.startswith((_SAME, UNFIT)):
            changed[place] = replace(old, redo=True)
    item.translations |= changed
    return bool(changed)


def _clashes(item: Item) -> dict[tuple[str, str], str]:
    """Find the values of one option, or the names of two, that have the same translation."""
    alike = defaultdict(list)
    for (language, field), translation in item.translations.items():
        if field.startswith("option:") and translation.fingerprint == item.fingerprints.get(field):
            # `option:Color:Red`, or `option:Color` for its name
            _, option, *value = field.split(":")
            alike[language, option if value else "", folded(translation.text)].append(field)
    notes: dict[tuple[str, str], str] = {}
    for (language, _, _), fields in alike.items():
        if len(fields) > 1:
            sources = {folded(text): text for text in (item.sources[name].text for name in fields)}
            if len(sources) > 1:
                note = f"{_SAME}: “{'” and “'.join(sorted(sources.values()))}” read the same."
                notes |= {(language, field): note for field in fields}
    return notes


def folded(text: str) -> str:
    return " ".join(text.lower().split())
