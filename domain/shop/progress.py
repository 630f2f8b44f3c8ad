"""How far each of a live shop's lists has been read, and what could not be."""

from collections.abc import Sequence
from datetime import datetime, timedelta

import msgspec

from domain.catalog.resources import Kind, Origin
from domain.catalog.shops import MAIN
from domain.clock import is_recent, is_waiting
from domain.shop import finders
from domain.shop.finders import RESOURCE_RETRY, Comparing, Polling, ReadFailure, Scanning
from domain.shop.interface import Shop

CHECK_EVERY = timedelta(minutes=1)
LONG_UNCOMPARED = timedelta(hours=1)


class ListProgress(msgspec.Struct):
    kind: Kind
    polling: Polling = msgspec.field(default_factory=Polling)
    comparing: Comparing = msgspec.field(default_factory=Comparing)
    scanning: Scanning = msgspec.field(default_factory=Scanning)

    @property
    def whole_at(self) -> datetime | None:
        """Every change before this has been seen, even if no poll shows it."""
        compared = self.comparing.began_at or self.comparing.ended_at
        # The first checksums vouch for nothing until the comparison that they began has ended.
        scanned = None if self.comparing.is_urgent else self.scanning.whole_at
        return compared and max(compared, scanned or compared)

    def is_hurried(self, hurry_after: timedelta, now: datetime) -> bool:
        """Say whether the comparison goes at full speed, as it must to end in time."""
        comparing, scanned = self.comparing, self.scanning.whole_at
        if scanned and is_recent(scanned, now, LONG_UNCOMPARED) and not self.scanning.failure:
            hurry_after = finders.LONGEST_ROUND
        return comparing.is_urgent or not comparing.ended_at or comparing.soonest(now) > hurry_after

    @property
    def is_read_again(self) -> bool:
        """Whether it has been read before, and must be once more, even if that fails for now."""
        return bool(self.comparing.ended_at) and self.comparing.is_urgent


class Restore(msgspec.Struct):
    """A restore from a backup, until all of the shop has been read again."""

    writes: int  # the last that the backup knew of
    unsure: bool  # the journal may lack some of the later ones


class Progress(msgspec.Struct):
    origin: Origin | None = None
    scope: str = ""  # a fingerprint of the shop and the languages that this progress is for
    shop: str = MAIN
    problem: str | None = None  # why it cannot take translations. That of `main` is the sweep's
    checked_at: datetime | None = None
    read_at: datetime | None = None  # when a poll last worked
    writes: int = 0  # batches that were sent to the shop, or were about to be
    paid_until: float = 0  # as `Shop.paid_until`
    # The search for titles that lack a translated handle: how far it is, and when it last ended.
    handles_after: int = 0
    handles_at: datetime | None = None
    restore: Restore | None = None
    kinds: list[Kind] = []  # all that the shop has, chosen or not
    leaves_out: list[str] = []
    lists: dict[str, ListProgress] = {}  # those of the chosen kinds, by name
    # Resources whose read fails. They are left out of batches, and tried again alone.
    unread: dict[Kind, dict[str, ReadFailure]] = {}

    def afresh(self, origin: Origin | None, scope: str) -> "Progress":
        """Start again, but keep what tells a restored ledger from this one."""
        return Progress(origin, scope, self.shop, writes=self.writes, restore=self.restore)

    def follow(self, shop: Shop, content: Sequence[Kind]) -> None:
        """Keep the progress of the chosen kinds only. One that is chosen again starts afresh."""
        self.kinds = list(dict.fromkeys(each.kind for each in shop.listings))
        self.leaves_out = list(shop.leaves_out)
        self.lists = {
            each.name: self.lists.get(each.name) or ListProgress(each.kind)
            for each in shop.listings
            if each.kind in content
        }
        self.unread = {kind: its for kind, its in self.unread.items() if kind in content}
        if self._has_compared_all and not any(self.unread.values()):
            self.restore = None

    @property
    def _readable(self) -> list[ListProgress]:
        return [each for each in self.lists.values() if not each.comparing.failure]

    @property
    def _has_compared_all(self) -> bool:
        return bool(self.compared_at) and not any(it.is_read_again for it in self.lists.values())

    @property
    def compared_at(self) -> datetime | None:
        """When the list that has waited longest was last compared, if all that can be were."""
        ends = [each.comparing.ended_at for each in self._readable]
        return min(filter(None, ends)) if ends and all(ends) else None

    @property
    def uncompared_since(self) -> datetime | None:
        """From when a change that no poll shows may still be unseen, if that is long ago."""
        since = min(filter(None, (each.whole_at for each in self._readable)), default=None)
        return since if since and self.read_at and self.read_at - since > LONG_UNCOMPARED else None

    def not_yet_read(self, content: Sequence[Kind]) -> list[Kind]:
        """Return the chosen kinds whose first reading is still to end, unless it has failed."""
        begun = {each.kind for each in self.lists.values()}
        chosen = (kind for kind in self.kinds if kind in content)
        return [kind for kind in chosen if kind not in begun or not self.has_read(kind)]

    def has_read(self, kind: Kind) -> bool:
        """Say whether the first reading of a kind is over, in the lists that can be read."""
        return all(each.comparing.ended_at for each in self._readable if each.kind is kind)

    def failing_lists(self) -> list[tuple[str, ReadFailure]]:
        failures = (
            (name, its.comparing.failure or its.polling.failure) for name, its in self.lists.items()
        )
        return [(name, failure) for name, failure in failures if failure]

    def note_restore(self, *, unsure: bool) -> None:
        before = self.restore or Restore(self.writes, unsure=False)
        self.restore = Restore(before.writes, unsure or before.unsure)
        for each in self.lists.values():
            each.comparing.begin_at_full_speed()

    def is_restoring(self, kind: Kind, key: str) -> bool:
        """Say whether a resource may not have been read since the restore."""
        return not self._has_compared_all or key in self.unread.get(kind, ())

    def may_have_forgotten(self, kind: Kind, key: str) -> bool:
        """Say whether a resource's text may be ours though neither ledger nor journal has it."""
        if not (self.restore and self.restore.unsure):
            return False
        its = (each for each in self.lists.values() if each.kind is kind)
        return any(it.is_read_again for it in its) or key in self.unread.get(kind, ())

    @property
    def is_comparing_all(self) -> bool:
        return any(each.comparing.is_urgent for each in self._readable)

    def look_for_handles(self) -> None:
        self.handles_after, self.handles_at = 0, None

    def check_is_due(self, now: datetime) -> bool:
        return not (self.checked_at and is_recent(self.checked_at, now, CHECK_EVERY))

    def note_unread(self, kind: Kind, key: str, error: str, now: datetime) -> None:
        unread = self.unread.setdefault(kind, {})
        unread[key] = finders.failed(unread.get(key), error, RESOURCE_RETRY, now)

    def unread_by_retry_time(self) -> list[tuple[Kind, str, ReadFailure]]:
        unread = ((kind, *each) for kind, its in self.unread.items() for each in its.items())
        return sorted(unread, key=lambda each: each[2].retry_at)

    def unread_due(self, now: datetime) -> list[tuple[Kind, str]]:
        return [
            (kind, key)
            for kind, key, its in self.unread_by_retry_time()
            if not is_waiting(its.retry_at, now, RESOURCE_RETRY.longest)
        ]
