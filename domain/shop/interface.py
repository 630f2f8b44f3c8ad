"""What trueup asks of a live shop."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import NamedTuple

from domain.catalog.resources import Kind, Origin, Resource, SourceText
from domain.catalog.shops import in_shop
from domain.errors import InputError
from domain.settings import SweepSettings

EVERY_FIELD = ("",)  # as `Resource.replaces`: a field that was not read is gone
LIST_LENGTH = 250  # keys to list at a time: the most that Shopify lists
CHANGED_MEANWHILE = "it changed in the shop during the write"


class Denied(InputError):
    """The shop lets nothing of this sort be read or written, so no single resource is to blame."""


@dataclass(frozen=True)
class ShopList:
    """One of a shop's lists: a table, an endpoint or a type. A kind may have several."""

    name: str  # unique in the shop, and shown to people
    kind: Kind
    prefix: str = ""  # of its keys, which tells them from those of the kind's other lists
    # How often to ask what has changed. None if the shop cannot tell.
    poll_every: timedelta | None = None
    # What comparing it may cost in a minute while nothing changes: resources, or the shop's
    # points if those are more.
    pace: float = 20
    by_checksum: bool = False  # a poll asks for `changes`, as the list has no updated-at
    is_scanned: bool = False  # `changes` can tell of its translations too


class ChangedKeys(NamedTuple):
    keys: list[str]  # those that may have changed
    since: str  # to pass next time, once they are stored
    behind: bool = False  # there are more
    fewer: bool = False  # some may have been deleted
    every_key: Collection[str] | None = None  # of the list, if the shop has them at hand
    pending: str | None = None  # the answer is not ready: ask again later, and pass this


class Listed(NamedTuple):
    """A line in one of the shop's lists."""

    key: str
    position: str  # pass it as `after` to list what follows this line
    updated_at: str = ""  # by the shop's clock, so it is only ever tested for equality


@dataclass(frozen=True, slots=True)
class Write:
    kind: Kind
    key: str
    language: str
    source: SourceText  # as just read
    old: str | None  # what the shop held then
    new: str  # empty: remove the translation, because its source was cleared


@dataclass(frozen=True, slots=True)
class Written:
    write: Write
    stored: str | None = None  # as the shop has it now, which may have tidied it; "" if removed
    error: str | None = None


class SharedString(NamedTuple):
    """A piece of a write that the shop keeps once, for every field that has it. All is markup."""

    original: str
    new: str
    shown: str | None  # the translation that it would replace
    # The kinds and keys that resources with it may have, if `shown` differs from the new.
    holders: Sequence[tuple[Kind, str]] = ()


class Shop(ABC):
    """Any call may raise InputError, for what its owner must mend, or ProviderError.

    While `check` passes, a call that fails stops only its own list or resource. Every key
    starts with its list's prefix, and so with the shop's name.
    """

    origin: Origin
    identity: str  # a fingerprint, which changes with the address or the configuration
    batch: int  # resources to read or write at a time

    # What it never reads though a visitor may, such as "image captions". Coverage names these.
    leaves_out: Sequence[str] = ()
    # What the last `check` found for its owner to mend, but that stops only some of its lists.
    faults: Sequence[str] = ()
    # Whether it says which translations are older than their source. If not, one that changed
    # together with its source waits for review.
    marks_outdated: bool = False
    # Whether a translation that equals its source must be there. If not, the source just shows.
    holds_copies: bool = True
    # A comparison speeds up so as to take no longer than this, unless scans do its work.
    hurry_after = timedelta(hours=24)

    def __init__(self, name: str, listings: Iterable[ShopList]) -> None:
        """Give the lists in the order to read them in at first."""
        self.name, self.provider = name, in_shop(name, self.origin)  # the latter among cooldowns
        self.listings = [
            replace(each, name=in_shop(name, each.name), prefix=in_shop(name, each.prefix))
            for each in listings
        ]
        self.calls: Counter[str] = Counter()  # by result, until someone clears it
        self.points = 0.0  # what our calls have cost of its rate limit, if it has one
        self.paid_until = 0.0  # when our share has paid for them, by `time.time`. Syncs hand it on

    @abstractmethod
    def check(self, settings: SweepSettings | None = None) -> str:
        """Describe the shop, or raise what it lacks. With `settings`, the languages count too."""

    @abstractmethod
    def _listed(
        self, listing: ShopList, after: str | None, most: int, *, by_update: bool, reverse: bool
    ) -> list[Listed]: ...

    def by_key(self, listing: ShopList, after: str | None, most: int) -> list[Listed]:
        """List resources in an order that edits do not change. An empty list is the end."""
        return self._listed(listing, after, most, by_update=False, reverse=False)

    def every_key(self, listing: ShopList) -> Iterator[str]:
        after = None
        while listed := self.by_key(listing, after, LIST_LENGTH):
            yield from (each.key for each in listed)
            after = listed[-1].position

    def by_update(self, listing: ShopList, after: str | None, most: int) -> list[Listed]:
        """List the resources of a polled list, the most recently updated last."""
        return self._listed(listing, after, most, by_update=True, reverse=False)

    def last_updated(self, listing: ShopList, most: int) -> list[Listed]:
        """Return the end of the `by_update` list, in the same order."""
        return self._listed(listing, None, most, by_update=True, reverse=True)[::-1]

    def by_list(self, kind: Kind, keys: Iterable[str]) -> dict[ShopList, list[str]]:
        """Of its kind's lists, a key is in that of the longest prefix."""
        lists = sorted((it for it in self.listings if it.kind is kind), key=lambda it: it.prefix)
        found, left = {}, list(keys)
        for listing in reversed(lists):
            if its := [key for key in left if key.startswith(listing.prefix)]:
                found[listing] = its
                left = [key for key in left if not key.startswith(listing.prefix)]
        return found

    @abstractmethod
    def absent(self, kind: Kind, keys: Sequence[str]) -> set[str]:
        """Ask the shop for each key, and return those that it says it does not have."""

    @abstractmethod
    def read(self, kind: Kind, keys: Sequence[str], languages: Sequence[str]) -> list[Resource]:
        """Read resources with their translations. One that is left out may still exist.

        A field that was cleared is read as blank text, with any translation that it still has.
        """

    @abstractmethod
    def write(self, writes: Sequence[Write]) -> list[Written]:
        """Write texts of one kind. Raise Refused if they all fail and the cause is unknown."""


class SharesStrings(Shop):
    """It has one translation of a string, whichever fields have that string."""

    # People's texts that the last `read` found to be missing from a name's other forms.
    lagging: Sequence[Write] = ()

    @abstractmethod
    def shared_strings(self, writes: Sequence[Write]) -> list[Sequence[SharedString]]:
        """Return each write's strings."""


class HasChecksums(Shop):
    scan_every = timedelta(minutes=1)
    scan_after = timedelta()  # a list is first scanned once a comparison of it takes this long

    @abstractmethod
    def changes(
        self, listing: ShopList, since: str | None, languages: Sequence[str], pending: str = ""
    ) -> ChangedKeys:
        """Say whose source has changed, or text in these languages. At first, nothing has."""


class HasMetafields(Shop):
    @abstractmethod
    def metafields_of(self, keys: Sequence[str]) -> list[str]:
        """Return the keys of these resources' metafields, to be read again when they change."""


class HasHandles(Shop):
    @abstractmethod
    def give_handles(
        self, kind: Kind, keys: Sequence[str], language: str, is_taken: Callable[[str], bool]
    ) -> dict[str, str]:
        """Make a handle for each that has none, and return those that they now have.

        One that is left out has no translated title yet, or was refused.
        """
