"""Writes fresh text back: read the shop again, note what will be sent, send it, note the result."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

import structlog
from sqlalchemy import Connection

from domain.batches import halving
from domain.catalog.resources import Kind
from domain.errors import InputError, Refused, Unavailable, Unreachable
from domain.shop.interface import SharesStrings, Shop, Written
from domain.shop.texts import writes_for
from trueup.app.services import Services
from trueup.app.shop import shared_strings
from trueup.app.shop.sync import Sync
from trueup.ledger.chunks import chunks
from trueup.ledger.shop import record
from trueup.ledger.shop import writes as shop_writes
from trueup.ledger.shop.deletions import Named
from trueup.ledger.translation import items

log = structlog.get_logger()

UNANSWERED = "the shop left it out of its answer"
# After this many failures a resource goes alone, so that it fails no other with it.
ALONE_AFTER = 2


def due(services: Services, shop: Shop, most: int) -> list[Named]:
    """List what may be written now."""
    with services.database.read() as connection:
        if settings := shop_writes.settings_if_on(connection, shop):
            return shop_writes.waiting(connection, shop, settings, most, services.now())
    return []


def batches(shop: Shop, resources: Sequence[Named]) -> Iterator[list[Named]]:
    for kind in Kind:
        yield from chunks((each for each in resources if each.kind == kind), shop.batch)


def publish(sync: Sync, allowance: timedelta | None) -> None:
    for _ in sync.steps(allowance):
        waiting = due(sync.services, sync.shop, sync.shop.batch)
        if not waiting:
            return
        first = waiting[0]
        together = [
            each for each in waiting if each.kind == first.kind and each.failures < ALONE_AFTER
        ]
        _publish(sync, together if first.failures < ALONE_AFTER else [first])


def _publish(sync: Sync, batch: Sequence[Named]) -> None:
    def attempt(part: Sequence[Named]) -> Refused | None:
        try:
            _write(sync, part)
        except Refused as error:
            return error
        except Unreachable:
            raise
        except InputError as error:
            _back_off(sync, part, error)
            sync.shop.check()  # if that passes, the shop may still take other resources
        except Unavailable as error:
            _back_off(sync, part, error)
            if part[0].failures < ALONE_AFTER:  # after that, the fault is more likely its own
                raise
        return None

    for part, refusal in halving(batch, attempt):
        if refusal:
            _back_off(sync, part, refusal)


def _write(sync: Sync, batch: Sequence[Named]) -> None:
    kind = Kind(batch[0].kind)
    ids = {each.key: each.id for each in batch}
    found = {each.key: each for each in sync.refresh(kind, list(ids))}
    deleted = sync.note_missing(kind, [each for each in batch if each.key not in found])
    with sync.writing() as connection:
        if not (chosen := shop_writes.settings_if_on(connection, sync.shop)):
            return  # writes were stopped while the shop was being read
        languages = [code for code in sync.settings.targets if code in chosen.published]
        stored = items.load(connection, [ids[key] for key in found], languages)
        writes = {item.id: list(writes_for(item, found[item.key], languages)) for item in stored}
        shop_writes.begin(connection, writes, sync.settings.targets)
        if sending := [write for its in writes.values() for write in its]:
            _count_write(connection, sync, kind, {write.key for write in sending})
    sync.journal.save_count(sync.progress)
    written: dict[int, list[Written]] = {id_: [] for id_ in writes}
    refused: list[Written] = []
    if sending and isinstance(sync.shop, SharesStrings):
        sending, refused = shared_strings.sorted_out(sync, sync.shop, sending, stored)
    for each in [*refused, *(sync.shop.write(sending) if sending else ())]:
        written[ids[each.write.key]].append(each)
    read = {key: {text.field for text in each.texts} for key, each in found.items()}
    whole = {item.id for item in stored if item.sources.keys() <= read[item.key]}
    unanswered = dict.fromkeys(set(ids.values()) - whole - set(deleted), UNANSWERED)
    with sync.writing() as connection:
        now = sync.services.now()
        ours = shop_writes.finish(connection, written, sync.settings.targets, unanswered, now)
    sync.journal.add(sync.progress, ours)
    failures = [bool(each.error) for its in written.values() for each in its]
    log.info("shop.published", fields=failures.count(False), failed=failures.count(True))


def _count_write(connection: Connection, sync: Sync, kind: Kind, keys: set[str]) -> None:
    """Also have the next scan read these. A write that is undone by then changes no checksum."""
    for listing, its in sync.shop.by_list(kind, keys).items():
        scanning = sync.progress.lists[listing.name].scanning
        if scanning.whole_at or scanning.pending:
            record.queue(connection, listing, record.WRITTEN, its)
    sync.progress.writes += 1
    sync.progress.look_for_handles()
    record.save(connection, sync.progress)


def _back_off(sync: Sync, batch: Sequence[Named], error: Exception) -> None:
    log.warning("shop.write_failed", resources=len(batch), error=str(error))
    with sync.writing() as connection:
        errors = {each.id: str(error) for each in batch}
        shop_writes.back_off(connection, errors, sync.services.now())
