"""A part of the catalog, such as a launch, named so that it can be handed to someone."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum

from domain.errors import InputError
from domain.people.users import name_key

LONGEST_LABEL = 255  # as in Shopify
MOST_LABELS = 250


class Facet(StrEnum):
    CATEGORY = "category"
    TAG = "tag"


@dataclass(frozen=True)
class CatalogSelection:
    """The resources that have one of the categories, and one of the tags, and changed since then.

    What is left empty narrows nothing, and a selection that narrows nothing is false.
    """

    categories: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    changed_since: datetime | None = None  # when trueup first read it, or read new source text
    shop: str = ""

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def __str__(self) -> str:
        said = [f"{facet} {' or '.join(names)}" for facet, names in self.labels.items()]
        said += [f"changed since {self.changed_since.date()}"] if self.changed_since else []
        words = ", ".join([f"shop {self.shop}"] * bool(self.shop) + said)
        return words[:1].upper() + words[1:]

    @property
    def labels(self) -> dict[Facet, tuple[str, ...]]:
        named = {Facet.CATEGORY: self.categories, Facet.TAG: self.tags}
        return {facet: names for facet, names in named.items() if names}


EVERYTHING = CatalogSelection()


def typed_selection(
    categories: Iterable[str], tags: Iterable[str], changed_since: str, shop: str = ""
) -> CatalogSelection:
    since = _typed_moment(changed_since.strip()) if changed_since.strip() else None
    return CatalogSelection(
        tuple(by_key(categories).values()), tuple(by_key(tags).values()), since, shop.lower()
    )


def by_key(names: Iterable[str]) -> dict[str, str]:
    """Categories and tags are compared without case or extra spaces."""
    tidy = [" ".join(name.split())[:LONGEST_LABEL] for name in names if name.strip()]
    return {name_key(name)[:LONGEST_LABEL]: name for name in tidy[:MOST_LABELS]}


def _typed_moment(typed: str) -> datetime:
    try:
        moment = datetime.fromisoformat(typed)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).astimezone(UTC)
    except (ValueError, OverflowError):
        raise InputError(f"{typed[:40]!r} is not a day: write it as 2027-03-01") from None
