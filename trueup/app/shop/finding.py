"""Polls, scans and compares the live shop's lists. Each only queues keys, which `_step` reads.

A list's first comparison runs at full speed. Later ones go round at the list's own pace, so an
idle minute costs the same in a large shop as in a small one, and hurry only once they are late.
"""

import time
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial

from domain.catalog.resources import Kind
from domain.errors import Refused
from domain.shop.finders import GLANCE, OVERLAP, Cursor, Finder, Round
from domain.shop.interface import LIST_LENGTH, HasChecksums, HasMetafields, ShopList
from trueup.app.shop import deletions, reading
from trueup.app.shop.sync import Sync
from trueup.ledger.chunks import chunks
from trueup.ledger.shop import parts, record

PACED_STEP = 5  # resources
LOOKUPS_PER_READ = 10  # asking whether this many exist costs about as much as reading one
QUICK = timedelta(seconds=1)  # a manual tick can wait for a comparison that takes no longer
ASK_AGAIN = timedelta(seconds=10)  # for checksums that the shop is preparing
WRITTEN = "write"  # in place of a finder's name, for keys that the next scan takes over


def poll(sync: Sync, allowance: timedelta | None, *, manual: bool = False) -> None:
    """Poll each list that is due, or every list if a person asked, until none is behind."""
    due = [(each, sync.progress.lists[each.name]) for each in sync.lists]
    for shop_list, its in due:
        if shop_list.is_scanned and not its.scanning.whole_at:
            _scan(sync, shop_list, timedelta())  # the first checksums come before any read
        if manual:
            its.polling.next_at = its.polling.failure = None
    for _ in sync.steps(allowance):
        due = [
            (each, its)
            for each, its in due
            if each.poll_every and its.polling.is_due(sync.services.now())
            if _step(sync, each, its.polling, _poll)
        ]
        sync.progress.read_at = sync.services.now()
        if not due:
            reading.retry_unread(sync, allowance, manual=manual)
            return


def scan(sync: Sync, allowance: timedelta | None) -> None:
    for shop_list in sync.lists:
        if shop_list.is_scanned and sync.progress.lists[shop_list.name].comparing.ended_at:
            _scan(sync, shop_list, allowance)


def compare(sync: Sync, allowance: timedelta | None, *, manual: bool = False) -> None:
    """Take steps in the lists that are due: first readings in their order, then the shortest."""
    lists = {each: sync.progress.lists[each.name].comparing for each in sync.lists}
    # A manual tick compares the quick lists, and those with no poll.
    asked_for = {
        each for each, its in lists.items() if manual and (its.took <= QUICK or not each.poll_every)
    }
    for its in map(lists.__getitem__, asked_for):
        if its.ended_at and (its.took <= QUICK or allowance is None):
            its.round = Round()
    for _ in sync.steps(allowance):
        now = sync.services.now()
        if not (due := [each for each in lists if each in asked_for or lists[each].is_due(now)]):
            return
        shop_list = min(due, key=lambda each: lists[each].took)
        hurry = shop_list in asked_for or sync.progress.lists[shop_list.name].is_hurried(
            sync.shop.hurry_after, now
        )
        _compare(sync, shop_list, None if hurry else shop_list.pace)
        if lists[shop_list].failure or not lists[shop_list].round.began_at:
            asked_for.discard(shop_list)


def before_writing(sync: Sync, kind: Kind, keys: Sequence[str]) -> None:
    """Have the next scan read these. A write that is undone by then would change no checksum."""
    for shop_list, its in sync.shop.by_list(kind, keys).items():
        scanning = sync.progress.lists[shop_list.name].scanning
        if scanning.whole_at or scanning.pending:
            with sync.writing() as connection:
                record.queue(connection, shop_list, WRITTEN, its)


def _step(
    sync: Sync, shop_list: ShopList, finder: Finder, find: Callable[[Sync, ShopList], None]
) -> bool:
    """Read a batch of the keys that a finder has queued, and say whether it has more to do."""

    def step(*_: object) -> None:
        if not finder.has_queued:
            find(sync, shop_list)
        if finder.has_queued:
            _read_queued(sync, shop_list, finder)

    finder.failure = reading.try_list(sync, shop_list, step, finder.failure, finder.backoff)
    return not finder.failure and finder.is_due(sync.services.now())


def _queue(sync: Sync, shop_list: ShopList, finder: Finder, keys: Sequence[str]) -> None:
    """Call it before the finder moves past these keys, so that no crash can lose them."""
    for chunk in chunks(keys, 10_000):
        finder.has_queued = True
        with sync.writing() as connection:
            record.queue(connection, shop_list, finder.name, chunk)
            record.save(connection, sync.progress)


def _read_queued(sync: Sync, shop_list: ShopList, finder: Finder) -> None:
    shop = sync.shop
    with sync.services.database.read() as connection:
        queued = record.queued(connection, shop_list, finder.name, shop.batch + 1)
        keys = parts.without(connection, queued[: shop.batch])
    reading.read_batch(sync, shop_list.kind, keys)
    if finder.name == "poll" and keys and Kind.METAFIELD in sync.settings.content:
        reading.error_in(partial(_read_metafields, sync, keys))  # their own list reports any
    with sync.writing() as connection:
        record.unqueue(connection, shop_list, finder.name, queued[: shop.batch])
    finder.has_queued = len(queued) > shop.batch


def _read_metafields(sync: Sync, owners: Sequence[str]) -> None:
    if isinstance(sync.shop, HasMetafields):
        for keys in chunks(sync.shop.metafields_of(owners), sync.shop.batch):
            reading.read_batch(sync, Kind.METAFIELD, keys)


def _poll(sync: Sync, shop_list: ShopList) -> None:
    polling, every = sync.progress.lists[shop_list.name].polling, shop_list.poll_every
    assert every
    if shop_list.by_checksum:
        assert isinstance(sync.shop, HasChecksums)
        began = time.monotonic()
        changed = sync.shop.changes(shop_list, polling.checksums, ())
        took = timedelta(seconds=time.monotonic() - began)
        _queue(sync, shop_list, polling, changed.keys)
        polling.checksums, behind = changed.since, changed.behind
    else:
        behind, took = _poll_updates(sync, shop_list, every), timedelta()
    polling.next_at = None
    if not behind:
        polling.pause(took, every, sync.services.now())


def _poll_updates(sync: Sync, shop_list: ShopList, every: timedelta) -> bool:
    """Queue what has a new updated-at, and say whether there may be more."""
    shop, now, its = sync.shop, sync.services.now(), sync.progress.lists[shop_list.name]
    polling, cursor = its.polling, its.polling.cursor
    if cursor is None:  # what came before is left to the comparison
        polling.note_look_back(Cursor().past(shop.last_updated(shop_list, OVERLAP + 1)), now)
        return False
    _queue(sync, shop_list, polling, polling.read_again)
    polling.read_again = []
    must_look_back = polling.look_back_is_due(every, now)
    if not (must_look_back or cursor.unseen(shop.last_updated(shop_list, GLANCE))):
        return False
    try:
        listed = shop.by_update(shop_list, cursor.after, LIST_LENGTH)
    except Refused:  # perhaps the shop has forgotten that place, so read the whole list again
        polling.cursor = its.comparing.ended_at = its.comparing.next_at = None
        raise
    unseen, behind = cursor.unseen(listed), len(listed) == LIST_LENGTH
    _queue(sync, shop_list, polling, [each.key for each in unseen])
    polling.note_look_back(cursor.past(listed), now)
    # Where times are whole seconds, another edit within the newest one would not show.
    if unseen and not behind and "." not in (newest := listed[-1].updated_at):
        polling.read_again = [each.key for each in unseen if each.updated_at == newest]
    return behind


def _scan(sync: Sync, shop_list: ShopList, allowance: timedelta | None) -> None:
    its, now = sync.progress.lists[shop_list.name], sync.services.now()
    assert isinstance(sync.shop, HasChecksums)
    has_begun = its.scanning.whole_at or its.scanning.began_at
    if its.scanning.is_due(now) and (has_begun or its.comparing.age(now) >= sync.shop.scan_after):
        for _ in sync.steps(allowance):
            if not _step(sync, shop_list, its.scanning, partial(_scan_next, sync.shop)):
                return


def _scan_next(shop: HasChecksums, sync: Sync, shop_list: ShopList) -> None:
    """Queue what the checksums show. Once that is read, follow what has gone, and end."""
    scanning = sync.progress.lists[shop_list.name].scanning
    if scanning.after_id is None:
        _compare_checksums(shop, sync, shop_list)
    if scanning.after_id is None or scanning.has_queued:
        return
    if scanning.has_fewer and deletions.look_for(sync, shop_list, scanning, LIST_LENGTH):
        return
    if scanning.has_changes or scanning.has_fewer:
        deletions.follow(sync, shop_list)
    scanning.end(shop.scan_every, sync.services.now())


def _compare_checksums(shop: HasChecksums, sync: Sync, shop_list: ShopList) -> None:
    its, now = sync.progress.lists[shop_list.name], sync.services.now()
    scanning, comparing = its.scanning, its.comparing
    with sync.writing() as connection:
        since = record.checksums(connection, shop_list) if scanning.whole_at else None
        if not scanning.pending:
            record.hand_over(connection, shop_list, WRITTEN, scanning.name)
    scanning.began_at, began = scanning.began_at or now, time.monotonic()
    try:
        changed = shop.changes(shop_list, since, sync.settings.targets, scanning.pending)
    except Refused:
        scanning.pending, scanning.began_at = "", None
        raise
    if changed.pending is not None:
        scanning.pending, scanning.next_at = changed.pending, now + ASK_AGAIN
        return
    scanning.took = timedelta(seconds=0 if scanning.pending else time.monotonic() - began)
    _queue(sync, shop_list, scanning, changed.keys)
    if since is None and (comparing.ended_at or comparing.round.began_at):
        comparing.begin_at_full_speed()  # the first checksums hide what changed before them
    if changed.every_key is not None:
        deletions.look_beyond(sync, shop_list, scanning, changed.every_key)
    with sync.writing() as connection:
        scanning.has_queued = bool(record.queued(connection, shop_list, scanning.name, 1))
        scanning.has_changes |= scanning.has_queued
        scanning.has_fewer |= changed.fewer
        scanning.pending, scanning.after_id = "", None if changed.behind else 0
        record.save_checksums(connection, shop_list, changed.since)
        record.save(connection, sync.progress)


def _compare(sync: Sync, shop_list: ShopList, pace: float | None) -> None:
    comparing, shop = sync.progress.lists[shop_list.name].comparing, sync.shop
    this, cost = comparing.round, 0.0
    this.began_at = this.began_at or sync.services.now()

    def find(*_: object) -> None:
        nonlocal cost
        if this.after_id is None:
            cost = _list_next(sync, shop_list, PACED_STEP if pace else shop.batch)
            return
        most = PACED_STEP * LOOKUPS_PER_READ if pace else LIST_LENGTH
        if are_present := deletions.look_for(sync, shop_list, this, most):
            cost = sum(are_present) / LOOKUPS_PER_READ
        else:
            deletions.follow(sync, shop_list)
            comparing.end(sync.services.now())

    began, points, edits = (
        time.monotonic() - sync.seconds_in_ledger,
        shop.allowance.points,
        sync.edits,
    )
    _step(sync, shop_list, comparing, find)
    this.took += timedelta(seconds=time.monotonic() - sync.seconds_in_ledger - began)
    if pace and cost and sync.edits == edits:  # a step that finds a change is not an idle one
        comparing.charge(max(cost, shop.allowance.points - points), pace, sync.services.now())


def _list_next(sync: Sync, shop_list: ShopList, most: int) -> int:
    """Queue the next resources in the shop's list, and return what that costs."""
    comparing = sync.progress.lists[shop_list.name].comparing
    try:
        listed = sync.shop.by_key(shop_list, comparing.round.after, most)
    except Refused:  # perhaps the shop has forgotten that place
        comparing.round.after = None
        raise
    _queue(sync, shop_list, comparing, [each.key for each in listed])
    if listed:
        comparing.round.after = listed[-1].position
    else:
        comparing.round.after_id = 0
    return len(listed) or 1
