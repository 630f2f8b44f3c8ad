"""Writes fresh text back: read the shop again, note what will be sent, send it, note the result."""

from collections.abc import Sequence
from datetime import timedelta

import structlog

from domain.batches import halving
from domain.catalog.resources import Kind
from domain.errors import InputError, Refused, Unavailable, Unreachable
from domain.settings import SweepSettings
from domain.shop.interface import Shop, Written
from domain.shop.texts import writes_for
from trueup.app.services import Services
from trueup.app.shop import deletions, finding, shared_strings
from trueup.app.shop.sync import Sync
from trueup.ledger import settings as settings_table
from trueup.ledger.shop import writes as shop_writes
from trueup.ledger.shop.writes import Waiting
from trueup.ledger.translation import items

log = structlog.get_logger()

UNANSWERED = "the shop left it out of its answer"
# After this many failures a resource goes alone, so that it fails no other with it.
ALONE_AFTER = 2


def due(services: Services, shop: Shop, most: int) -> list[Waiting]:
    """List what may be written now. It reads `publish` afresh, so switching it off is prompt."""
    with services.database.read() as connection:
        settings, problems = settings_table.read_for_display(connection, SweepSettings)
        settings = settings.of(shop.name)
        if problems or not settings.writes:
            return []
        return shop_writes.waiting(connection, shop, settings, most, services.now())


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


def _publish(sync: Sync, batch: Sequence[Waiting]) -> None:
    def attempt(part: Sequence[Waiting]) -> Refused | None:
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


def _write(sync: Sync, batch: Sequence[Waiting]) -> None:
    kind = Kind(batch[0].kind)
    ids = {each.key: each.id for each in batch}
    found = {each.key: each for each in sync.refresh(kind, list(ids))}
    left_out = [each for each in batch if each.key not in found]
    deleted = deletions.note_missing(sync, kind, left_out) if left_out else []
    with sync.writing() as connection:
        chosen = settings_table.read_for_display(connection, SweepSettings)[0].of(sync.shop.name)
        if not chosen.writes:  # they were stopped while the shop was being read
            return
        languages = [code for code in sync.settings.targets if code in chosen.published]
        stored = items.load(connection, [ids[key] for key in found], languages)
        writes = {item.id: list(writes_for(item, found[item.key], languages)) for item in stored}
        shop_writes.begin(connection, writes)
    written: dict[int, list[Written]] = {id_: [] for id_ in writes}
    if sending := [write for its in writes.values() for write in its]:
        finding.before_writing(sync, kind, list({write.key for write in sending}))
        sync.count_write()
        for each in shared_strings.write(sync, sending, {item.key: item for item in stored}):
            written[ids[each.write.key]].append(each)
    read = {key: {text.field for text in each.texts} for key, each in found.items()}
    whole = {item.id for item in stored if item.sources.keys() <= read[item.key]}
    unanswered = dict.fromkeys(set(ids.values()) - whole - set(deleted), UNANSWERED)
    with sync.writing() as connection:
        ours = shop_writes.finish(connection, written, unanswered, sync.services.now())
    sync.home.note_written(sync.progress, ours)
    failures = [bool(each.error) for its in written.values() for each in its]
    log.info("shop.published", fields=failures.count(False), failed=failures.count(True))


def _back_off(sync: Sync, batch: Sequence[Waiting], error: Exception) -> None:
    log.warning("shop.write_failed", resources=len(batch), error=str(error))
    with sync.writing() as connection:
        errors = {each.id: str(error) for each in batch}
        shop_writes.back_off(connection, errors, sync.services.now())
