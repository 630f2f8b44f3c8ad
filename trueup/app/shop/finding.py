"""Polls, scans and compares the live shop's lists. Polls and scans queue keys, to read in steps.

A list's first comparison runs at full speed. Later ones go round at the list's own pace, so an
idle minute costs the same in a large shop as in a small one, and hurry only to end in time.
"""

from collections.abc import Callable, Container, Sequence
from datetime import timedelta

import structlog

from domain.catalog.resources import Kind
from domain.errors import Refused
from domain.shop.finders import GLANCE, OVERLAP, Cursor, Finder, Round, Scanning, failed
from domain.shop.interface import LIST_LENGTH, HasChecksums, HasMetafields, ShopList
from trueup.app.shop.sync import Sync, error_in
from trueup.ledger.chunks import chunks
from trueup.ledger.shop import catalog, deletions, record
from trueup.ledger.translation.catalog import remove

log = structlog.get_logger()

PACED_STEP = 5  # resources
LOOKUPS_PER_READ = 10  # asking whether this many exist costs about as much as reading one
QUICK = timedelta(seconds=1)  # a manual tick can wait for a comparison that takes no longer
ASK_AGAIN = timedelta(seconds=10)  # for checksums that the shop is preparing


def poll(sync: Sync, allowance: timedelta | None, *, manual: bool = False) -> None:
    """Poll each list that is due, or every list if a person asked, until none is behind."""
    lists = [ListReader(sync, each) for each in sync.lists]
    for each in lists:
        if not each.scanning.whole_at:
            each.scan(timedelta())  # the first checksums come before any read
        if manual:
            each.polling.next_at = each.polling.failure = None
    for _ in sync.steps(allowance):
        lists = [each for each in lists if each.poll()]
        sync.progress.read_at = sync.services.now()
        if not lists:
            sync.retry_unread(allowance, manual=manual)
            return


def scan(sync: Sync, allowance: timedelta | None) -> None:
    for each in (ListReader(sync, listing) for listing in sync.lists):
        if each.comparing.ended_at:
            each.scan(allowance)


def compare(sync: Sync, allowance: timedelta | None, *, manual: bool = False) -> None:
    """Take steps in the lists that are due: first readings in their order, then the shortest."""
    lists, asked_for = [ListReader(sync, each) for each in sync.lists], set()
    for each in lists if manual else ():  # it compares the quick lists, and those with no poll
        if (is_quick := each.comparing.took <= QUICK) or not each.listing.poll_every:
            asked_for.add(each)
            if each.comparing.ended_at and (is_quick or allowance is None):
                each.comparing.round = Round()
    for _ in sync.steps(allowance):
        now = sync.services.now()
        if not (due := [it for it in lists if it in asked_for or it.comparing.is_due(now)]):
            return
        first = min(due, key=lambda each: each.comparing.took)
        first.compare(hurry=first in asked_for or first.its.is_hurried(sync.shop.hurry_after, now))
        if first.comparing.failure or not first.comparing.round.began_at:
            asked_for.discard(first)


class ListReader:
    def __init__(self, sync: Sync, listing: ShopList) -> None:
        self._sync, self._shop, self._now = sync, sync.shop, sync.services.now
        self.listing, self.its = listing, (its := sync.progress.lists[listing.name])
        self.polling, self.scanning, self.comparing = its.polling, its.scanning, its.comparing
        self._cost = 0.0  # of the comparison's step, in resources

    def poll(self) -> bool:
        """Take a step if one is due, and say whether there is more to do."""
        is_due = self.listing.poll_every and self.polling.is_due(self._now())
        return bool(is_due) and self._step(self.polling, self._poll)

    def scan(self, allowance: timedelta | None) -> None:
        shop, scanning, now = self._shop, self.scanning, self._now()
        if not (
            self.listing.is_scanned and isinstance(shop, HasChecksums) and scanning.is_due(now)
        ):
            return
        if scanning.whole_at or scanning.began_at or self.comparing.soonest(now) >= shop.scan_after:
            for _ in self._sync.steps(allowance):
                if not self._step(scanning, lambda: self._scan(shop)):
                    return

    def compare(self, *, hurry: bool) -> None:
        sync, this = self._sync, self.comparing.round
        this.began_at, self._cost = this.began_at or self._now(), 0
        began, points, edits = sync.stopwatch(), self._shop.points, sync.edits
        self._step(self.comparing, lambda: self._compare(hurry=hurry))
        this.took += sync.stopwatch() - began
        if self._cost and not hurry and sync.edits == edits:  # else it was no idle step
            cost = max(self._cost, self._shop.points - points)
            self.comparing.charge(cost, self.listing.pace, self._now())

    def _step(self, finder: Finder, find: Callable[[], None]) -> bool:
        """Read a batch of the keys that a finder has queued, and say whether it has more to do.

        A failure of this list is noted, and one of the whole shop is raised.
        """
        error = None if finder.has_queued else error_in(find)
        if not error and finder.has_queued:
            error = error_in(self._read_queued, finder)
        if error:
            self._shop.check()
            log.warning("shop.list_failed", list=self.listing.name, error=str(error))
            self._sync.count_failure(error)
        before, now = finder.failure, self._now()
        finder.failure = failed(before, str(error), finder.backoff, now) if error else None
        return not error and finder.is_due(now)

    def _queue(self, finder: Finder, keys: Sequence[str]) -> None:
        """Call it before the finder moves past these keys, so that no crash can lose them."""
        for chunk in chunks(keys, 10_000):
            finder.has_queued = True
            with self._sync.writing() as connection:
                record.queue(connection, self.listing, finder.name, chunk)
                record.save(connection, self._sync.progress)

    def _read(self, keys: Sequence[str]) -> None:
        with self._sync.services.database.read() as connection:
            keys = catalog.without_parts(connection, keys)
        self._sync.read_batch(self.listing.kind, keys)

    def _read_queued(self, finder: Finder) -> None:
        sync, batch = self._sync, self._shop.batch
        with sync.services.database.read() as connection:
            queued = record.queued(connection, self.listing, finder.name, batch + 1)
        self._read(keys := queued[:batch])
        if finder is self.polling and keys and Kind.METAFIELD in sync.settings.content:
            error_in(self._read_metafields, keys)  # their own list reports any
        with sync.writing() as connection:
            record.unqueue(connection, self.listing, finder.name, keys)
        finder.has_queued = len(queued) > batch

    def _read_metafields(self, owners: Sequence[str]) -> None:
        if isinstance(self._shop, HasMetafields):
            for keys in chunks(self._shop.metafields_of(owners), self._shop.batch):
                self._sync.read_batch(Kind.METAFIELD, keys)

    def _poll(self) -> None:
        polling, every = self.polling, self.listing.poll_every or timedelta()
        if self.listing.by_checksum and isinstance(self._shop, HasChecksums):
            began = self._sync.stopwatch()
            changed = self._shop.changes(self.listing, polling.checksums, ())
            took = self._sync.stopwatch() - began
            self._queue(polling, changed.keys)
            polling.checksums, behind = changed.since, changed.behind
        else:
            behind, took = self._poll_updates(every), timedelta()
        polling.next_at = None
        if not behind:
            polling.pause(took, every, self._now())

    def _poll_updates(self, every: timedelta) -> bool:
        """Queue what has a new updated-at, and say whether there may be more."""
        shop, listing, polling, now = self._shop, self.listing, self.polling, self._now()
        if (cursor := polling.cursor) is None:  # what came before is left to the comparison
            polling.note_look_back(Cursor().past(shop.last_updated(listing, OVERLAP + 1)), now)
            return False
        self._queue(polling, polling.read_again)
        polling.read_again = []
        must_look_back = polling.look_back_is_due(every, now)
        if not (must_look_back or cursor.unseen(shop.last_updated(listing, GLANCE))):
            return False
        try:
            listed = shop.by_update(listing, cursor.after, LIST_LENGTH)
        except Refused:  # perhaps the shop has forgotten that place, so read the whole list again
            polling.cursor = self.comparing.ended_at = self.comparing.next_at = None
            raise
        unseen, behind = cursor.unseen(listed), len(listed) == LIST_LENGTH
        self._queue(polling, [each.key for each in unseen])
        polling.note_look_back(cursor.past(listed), now)
        # Where times are whole seconds, another edit within the newest one would not show.
        if unseen and not behind and "." not in (newest := listed[-1].updated_at):
            polling.read_again = [each.key for each in unseen if each.updated_at == newest]
        return behind

    def _scan(self, shop: HasChecksums) -> None:
        """Queue what the checksums show. Once that is read, follow what has gone, and end."""
        scanning = self.scanning
        if scanning.after_id is None:
            self._compare_checksums(shop)
        if scanning.after_id is None or scanning.has_queued:
            return
        if scanning.has_fewer and self._look_for(scanning, LIST_LENGTH):
            return
        if scanning.has_changes or scanning.has_fewer:
            self._follow_deletions()
        scanning.end(shop.scan_every, self._now())

    def _compare_checksums(self, shop: HasChecksums) -> None:
        sync, listing, scanning, now = self._sync, self.listing, self.scanning, self._now()
        with sync.writing() as connection:
            since = record.checksums(connection, listing) if scanning.whole_at else None
            if not scanning.pending:
                record.hand_over_written(connection, listing, scanning.name)
        scanning.began_at, began = scanning.began_at or now, sync.stopwatch()
        try:
            changed = shop.changes(listing, since, sync.settings.targets, scanning.pending)
        except Refused:
            scanning.pending, scanning.began_at = "", None
            raise
        if changed.pending is not None:
            scanning.pending, scanning.next_at = changed.pending, now + ASK_AGAIN
            return
        scanning.took = timedelta() if scanning.pending else sync.stopwatch() - began
        self._queue(scanning, changed.keys)
        if since is None and (self.comparing.ended_at or self.comparing.round.began_at):
            self.comparing.begin_at_full_speed()  # the first checksums hide earlier changes
        if changed.every_key is not None:
            self._look_beyond(changed.every_key)
        with sync.writing() as connection:
            scanning.has_queued = bool(record.queued(connection, listing, scanning.name, 1))
            scanning.has_changes |= scanning.has_queued
            scanning.has_fewer |= changed.fewer
            scanning.pending, scanning.after_id = "", None if changed.behind else 0
            record.save_checksums(connection, listing, changed.since)
            record.save(connection, sync.progress)

    def _compare(self, *, hurry: bool) -> None:
        """Read the next resources in the shop's list. After its end, ask for the next of ours."""
        this = self.comparing.round
        if this.after_id is None:
            most = self._shop.batch if hurry else PACED_STEP
            try:
                listed = self._shop.by_key(self.listing, this.after, most)
            except Refused:  # perhaps the shop has forgotten that place
                this.after = None
                raise
            self._read([each.key for each in listed])
            this.after, this.after_id = (listed[-1].position, None) if listed else (this.after, 0)
            self._cost = len(listed) or 1
        elif found := self._look_for(this, LIST_LENGTH if hurry else PACED_STEP * LOOKUPS_PER_READ):
            self._cost = sum(found) / LOOKUPS_PER_READ
        else:
            self._follow_deletions()
            self.comparing.end(self._now())

    def _look_for(self, place: Round | Scanning, most: int) -> list[bool]:
        """Ask the shop for the next of our resources by key, since a list may leave some out.

        Return whether it has each. Nothing is returned once none is left to ask for.
        """
        with self._sync.services.database.read() as connection:
            ours = deletions.after(connection, self._among, place.after_id or 0, most)
        missing = self._sync.note_missing(self.listing.kind, ours)
        place.after_id = ours[-1].id if ours else place.after_id
        return [each.id not in missing for each in ours]

    def _look_beyond(self, listed: Container[str]) -> None:
        """Ask for our resources that a scan did not list. Many are left to `_look_for`."""
        with self._sync.services.database.read() as connection:
            ours = deletions.not_missing(connection, self._among)
        unlisted = [each for each in ours if each.key not in listed]
        if len(unlisted) > LIST_LENGTH:
            self.scanning.has_fewer = True
        elif self._sync.note_missing(self.listing.kind, unlisted):
            self.scanning.has_changes = True

    def _follow_deletions(self) -> None:
        """Act on the resources and translations that have gone, unless they are being reloaded."""
        sync, kind, now = self._sync, self.listing.kind, self._now()
        with sync.services.database.read() as connection:
            gone, missing = deletions.deleted(connection, self._shop, self._among, now)
        for chunk in chunks(gone, LIST_LENGTH):
            deleted = sync.absent(kind, chunk)
            with sync.writing() as connection:
                remove(connection, deleted, self._now())
            log.info("shop.deleted", resources=len(deleted))
        self.comparing.missing = missing - len(gone)
        with sync.services.database.read() as connection:
            removed, known = deletions.removed_translations(connection, self._among)
        if self.comparing.accept_removal(len(removed), known, now):
            for chunk in chunks(dict.fromkeys(removed), self._shop.batch):
                sync.read_batch(kind, [each.key for each in chunk])  # they may be back
                with sync.writing() as connection:
                    deletions.forget_removed(connection, [each.id for each in chunk], now)

    @property
    def _among(self) -> deletions.Among:
        return deletions.in_list(self._shop, self.listing)
