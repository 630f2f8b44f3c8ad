"""The kinds of content, and the groups by which the sweep takes or leaves them."""

from enum import StrEnum
from functools import lru_cache

from domain.catalog.shops import MAIN, bare, shop_of

ACTIVE = "active"
DRAFTS = ("draft", "pending", "future", "private")
PRE_LAUNCH = "pre-launch"  # a draft that a person chose to have translated, until it is no draft


class Kind(StrEnum):
    """In the order that they are swept."""

    CATEGORY = "category"
    MENU = "menu"
    THEME = "theme"
    PRODUCT = "product"
    PAGE = "page"
    ARTICLE = "article"
    METAFIELD = "metafield"
    METAOBJECT = "metaobject"
    POLICY = "policy"
    SHOP = "shop"
    EMAIL = "email"

    @property
    def label(self) -> str:
        """The plural, for people."""
        return f"{self[:-1]}ies" if self.endswith("y") else f"{self._noun}s"

    def counted(self, count: int, adjective: str = "") -> str:
        return f"{count:,} {adjective}{self._noun if count == 1 else self.label}"

    @property
    def _noun(self) -> str:
        return f"{self} text" if self in (Kind.THEME, Kind.SHOP) else str(self)


READ_BY_VISITORS = tuple(kind for kind in Kind if kind is not Kind.EMAIL)

# A product's group is its status, and any other kind's is like `page:active`. Categories form one
# group, and are swept whatever their status.
CATEGORY_GROUP = ""


def status_group(kind: Kind, status: str) -> str:
    if kind is Kind.CATEGORY:
        return CATEGORY_GROUP
    return status if kind is Kind.PRODUCT else f"{kind}:{status}"


def kind_and_status(group: str) -> tuple[Kind, str]:
    """The inverse of `status_group`, in any shop."""
    if (group := bare(group)) == CATEGORY_GROUP:
        return Kind.CATEGORY, ACTIVE
    kind, _, status = group.partition(":")
    return (Kind(kind), status) if status and kind in tuple(Kind) else (Kind.PRODUCT, group)


@lru_cache
def swept_groups(kind: Kind, statuses: tuple[str, ...]) -> tuple[str, ...]:
    """Return a kind's groups that are swept. `statuses` can leave out only an active product."""
    swept = (*statuses, PRE_LAUNCH) if kind is Kind.PRODUCT else (ACTIVE, *statuses)
    return tuple(dict.fromkeys(status_group(kind, status) for status in swept))


def describe(group: str, count: int | None = None) -> str:
    """Name a group for people, such as `draft products` or `3 pages`."""
    kind, status = kind_and_status(group)
    adjective = "" if status == ACTIVE and kind is not Kind.PRODUCT else f"{status} "
    named = f"{adjective}{kind.label}" if count is None else kind.counted(count, adjective)
    return named if shop_of(group) == MAIN else f"{named} of {shop_of(group)}"
