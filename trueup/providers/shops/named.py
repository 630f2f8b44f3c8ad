"""Any shop but `main`. Its keys and lists carry its name, of which the provider knows nothing."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from domain.catalog.resources import Kind, Resource
from domain.catalog.shops import bare, in_shop
from domain.settings import SweepSettings
from domain.shop.interface import (
    ChangedKeys,
    HasChecksums,
    HasHandles,
    HasMetafields,
    Listed,
    SharedString,
    Shop,
    ShopList,
    Write,
    Written,
)

_TRAITS = "origin identity batch calls leaves_out marks_outdated holds_copies hurry_after allowance"


class NamedShop(HasChecksums, HasHandles, HasMetafields):
    def __init__(self, name: str, inner: Shop) -> None:
        self.name, self._inner = name, inner
        for trait in (*_TRAITS.split(), "scan_every", "scan_after"):
            setattr(self, trait, getattr(inner, trait, None))
        self._lists = {
            replace(each, name=in_shop(name, each.name), prefix=in_shop(name, each.prefix)): each
            for each in inner.listings
        }
        self.listings = list(self._lists)

    def check(self, settings: SweepSettings | None = None) -> str:
        described, self.faults = self._inner.check(settings), self._inner.faults
        return described

    def _listed(
        self, listing: ShopList, after: str | None, most: int, *, by_update: bool, reverse: bool
    ) -> list[Listed]:
        own = self._lists[listing]
        listed = self._inner._listed(own, after, most, by_update=by_update, reverse=reverse)
        return [each._replace(key=in_shop(self.name, each.key)) for each in listed]

    def absent(self, kind: Kind, keys: Sequence[str]) -> set[str]:
        return set(self._named(self._inner.absent(kind, [*map(bare, keys)])))

    def read(self, kind: Kind, keys: Sequence[str], languages: Sequence[str]) -> list[Resource]:
        found = self._inner.read(kind, [*map(bare, keys)], languages)
        return [each.of_shop(self.name) for each in found]

    def write(self, writes: Sequence[Write]) -> list[Written]:
        return [
            replace(each, write=replace(each.write, key=in_shop(self.name, each.write.key)))
            for each in self._inner.write(_bare(writes))
        ]

    def shared_strings(self, writes: Sequence[Write]) -> list[Sequence[SharedString]]:
        def named(string: SharedString) -> SharedString:
            holders = [(kind, in_shop(self.name, key)) for kind, key in string.holders]
            return string._replace(holders=holders)

        return [[*map(named, its)] for its in self._inner.shared_strings(_bare(writes))]

    def changes(
        self, listing: ShopList, since: str | None, languages: Sequence[str], pending: str = ""
    ) -> ChangedKeys:
        assert isinstance(self._inner, HasChecksums)
        found = self._inner.changes(self._lists[listing], since, languages, pending)
        every = found.every_key and set(self._named(found.every_key))
        return found._replace(keys=self._named(found.keys), every_key=every)

    def metafields_of(self, keys: Sequence[str]) -> list[str]:
        if not isinstance(self._inner, HasMetafields):
            return []
        return self._named(self._inner.metafields_of([*map(bare, keys)]))

    def give_handles(
        self, kind: Kind, keys: Sequence[str], language: str, is_taken: Callable[[str], bool]
    ) -> dict[str, str]:
        if not isinstance(self._inner, HasHandles):
            return {}
        given = self._inner.give_handles(kind, [*map(bare, keys)], language, is_taken)
        return dict(zip(self._named(given), given.values(), strict=True))

    def _named(self, keys: Iterable[str]) -> list[str]:
        return [in_shop(self.name, key) for key in keys]


def _bare(writes: Sequence[Write]) -> list[Write]:
    return [replace(each, key=bare(each.key)) for each in writes]
