"""Finds options that read the same once translated, which a buyer could not tell apart."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from domain.catalog.item import Item
from domain.catalog.resources import Kind, Origin
from domain.catalog.shops import bare
from domain.field.events import Compared
from domain.field.fields import Fields
from domain.field.states import By, Hold, State, Translation

# Shopify's translation CSV gives each option value as a resource, and does not name its product.
LOOSE_VALUE = "PRODUCT_OPTION_VALUE/"  # how the key starts


def hold_alike(fields: Fields, item: Item, language: str) -> None:
    """Compare the values of each of the product's options, and the names of its options."""
    alike = defaultdict(list)
    for name, source in item.sources.items():
        if name.startswith("option:") and (new := item.translations.get((language, name))):
            # `option:Color:Red`, or `option:Color` for its name.
            _, option, *value = name.split(":")
            reads = name if new.due else folded(new.text)
            alike[option if value else "", reads].append((name, source.text, new))
    for group in alike.values():
        note = None
        if group[1:] and len(sources := {folded(text): text for _, text, _ in group}) > 1:
            both = "” and “".join(sorted(sources.values()))
            note = f"A buyer could not tell two variants apart: “{both}” read the same."
        for name, _, new in group:
            if note != new.findings.get(Hold.ALIKE):
                fields.apply(item, language, name, Compared(Hold.ALIKE, note))


def is_loose_value(item: Item) -> bool:
    is_from_the_file = item.origin is Origin.SHOPIFY_TRANSLATIONS and item.kind is Kind.PRODUCT
    return is_from_the_file and bare(item.key).startswith(LOOSE_VALUE)


def notes_on_alike(uses: Sequence[tuple[str, Translation]]) -> dict[str, str]:
    """Given loose values with one translation, return a note for each folded source that waits.

    One source keeps it: the shop's own, or else the most used. So does any that a person approved.
    """
    current = [(folded(source), text) for source, text in uses if text.state is not State.STALE]
    counts = Counter(source for source, _ in current)
    shops = {source for source, text in current if text.whole is By.SHOP}
    approved = {source for source, text in current if text.has_peoples_words}
    kept = max(sorted(shops or counts), key=counts.__getitem__, default="")
    note = (
        f"If they are in one product, a buyer could not tell them apart: “{kept}” reads the same. "
        "Correct it, or approve it in one place for all."
    )
    return dict.fromkeys(counts.keys() - shops - approved - {kept}, note)


def folded(text: str) -> str:
    return " ".join(text.lower().split())
