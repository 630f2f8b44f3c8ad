"""Follows what has gone from the live shop, without mistaking a reload for a deletion."""

from collections.abc import Container, Sequence

import structlog

from domain.catalog.resources import Kind
from domain.shop.finders import Round, Scanning, deletion_cutoff
from domain.shop.interface import LIST_LENGTH, ShopList
from trueup.app.shop import reading
from trueup.app.shop.sync import Sync
from trueup.ledger.chunks import chunks
from trueup.ledger.shop import deletions
from trueup.ledger.shop.deletions import Named
from trueup.ledger.translation import catalog

log = structlog.get_logger()


def look_for(sync: Sync, listing: ShopList, place: Round | Scanning, most: int) -> list[bool]:
    """Ask the shop for the next of our resources by key, since a list may leave some out.

    Return whether it has each. Nothing is returned once none is left to ask for.
    """
    with sync.services.database.read() as connection:
        among = deletions.in_list(sync.shop, listing)
        ours = deletions.after(connection, among, place.after_id or 0, most)
    if not ours:
        return []
    missing = note_missing(sync, listing.kind, ours)
    place.after_id = ours[-1].id
    return [each.id not in missing for each in ours]


def look_beyond(sync: Sync, listing: ShopList, scanning: Scanning, listed: Container[str]) -> None:
    """Ask the shop for our resources that a scan did not list. Many are left to `look_for`."""
    with sync.services.database.read() as connection:
        ours = deletions.not_missing(connection, deletions.in_list(sync.shop, listing))
    unlisted = [each for each in ours if each.key not in listed]
    if len(unlisted) > LIST_LENGTH:
        scanning.has_fewer = True
    elif unlisted and note_missing(sync, listing.kind, unlisted):
        scanning.has_changes = True


def note_missing(sync: Sync, kind: Kind, ours: Sequence[Named]) -> list[int]:
    """Ask the shop for these, and note and return the ids of those that it does not have."""
    if missing := _absent(sync, kind, ours):
        with sync.writing() as connection:
            deletions.note_missing(connection, missing, sync.services.now())
    return missing


def follow(sync: Sync, listing: ShopList) -> None:
    """Act on what a list's comparison found missing: resources, and translations."""
    _follow_deletions(sync, listing)
    _follow_removed_translations(sync, listing)


def _follow_deletions(sync: Sync, listing: ShopList) -> None:
    among = deletions.in_list(sync.shop, listing)
    gone: Sequence[Named] = []
    with sync.services.database.read() as connection:
        missing = deletions.count_missing(connection, among)
        if missing and not deletions.has_lost_every_product(connection, sync.shop):
            cutoff = deletion_cutoff(
                missing, deletions.count(connection, among), sync.services.now()
            )
            gone = deletions.missing(connection, among, cutoff)
    for chunk in chunks(gone, LIST_LENGTH):
        deleted = _absent(sync, listing.kind, chunk)
        with sync.writing() as connection:
            catalog.remove(connection, deleted, sync.services.now())
        log.info("shop.deleted", resources=len(deleted))
    sync.progress.lists[listing.name].comparing.missing = missing - len(gone)


def _follow_removed_translations(sync: Sync, listing: ShopList) -> None:
    """Make missing the fields whose translation the shop removed, unless it is reloading them."""
    now, comparing = sync.services.now(), sync.progress.lists[listing.name].comparing
    with sync.services.database.read() as connection:
        among = deletions.in_list(sync.shop, listing)
        removed, known = deletions.removed_translations(connection, among)
    if not comparing.accept_removal(len(removed), known, now):
        return
    for chunk in chunks(dict.fromkeys(removed), sync.shop.batch):
        reading.read_batch(sync, listing.kind, [each.key for each in chunk])  # they may be back
        with sync.writing() as connection:
            deletions.forget_removed(connection, [each.id for each in chunk], now)


def _absent(sync: Sync, kind: Kind, ours: Sequence[Named]) -> list[int]:
    ids = {each.key: each.id for each in ours}
    return [ids[key] for key in sync.shop.absent(kind, list(ids))]
