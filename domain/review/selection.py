"""The rows that a person ticked in a list, and the action that they chose for them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

from domain.catalog.item import Item
from domain.catalog.resources import fingerprint
from domain.field.approving import Approval
from domain.field.fields import Fields
from domain.settings import SweepSettings

_MARK = re.compile(r"([0-9]{1,18}):\w+")


def mark(item: Item) -> str:
    """Name a resource together with the sources that it has now."""
    return f"{item.id}:{fingerprint(repr(sorted(item.fingerprints.items())))}"


class Action(StrEnum):
    TRANSLATE = "translate"
    AGAIN = "again"
    ACCEPT = "accept"
    APPROVE = "approve"

    @property
    def uses_engine(self) -> bool:
        return self in (Action.TRANSLATE, Action.AGAIN)


@dataclass(frozen=True)
class Selection:
    action: Action
    settings: SweepSettings  # with only the languages that were chosen
    marks: frozenset[str]
    items: tuple[Item, ...] = ()

    @property
    def marked_ids(self) -> list[int]:
        return sorted({int(found[1]) for found in map(_MARK.fullmatch, self.marks) if found})

    def among(self, found: Iterable[Item]) -> Self:
        """Return the selection with those of `found` that are still as they were shown."""
        return replace(self, items=tuple(item for item in found if mark(item) in self.marks))

    @property
    def ids(self) -> list[int]:
        return [item.id for item in self.items]

    @property
    def changed(self) -> int:
        """Count the rows whose source changed after they were shown."""
        return len(self.marks) - len(self.items)

    def approve(self, fields: Fields) -> int:
        """Accept or approve the items' text, and count the fields."""
        how = Approval.UNREAD if self.action is Action.APPROVE else Approval.AS_CURRENT
        return fields.apply_to_all(how, self.items)
