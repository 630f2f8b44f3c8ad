"""Reads from the live shop so that a resource or a list that fails holds up no other."""

from collections.abc import Callable, Sequence
from datetime import timedelta

import structlog

from domain.backoff import Backoff
from domain.batches import halving
from domain.catalog.resources import Kind
from domain.errors import InputError, Refused, Unavailable, Unreachable
from domain.shop.finders import RESOURCE_RETRY, ReadFailure
from domain.shop.interface import Denied, ShopList
from domain.shop.progress import failed
from trueup.app.shop.sync import Sync

log = structlog.get_logger()

# When this many fail one after another, the fault is more likely the list's.
MOST_IN_A_ROW = 5


def read_batch(sync: Sync, kind: Kind, keys: Sequence[str]) -> None:
    """Read and store these resources, and note each one whose read fails."""
    keys = [key for key in keys if key not in sync.progress.unread.get(kind, ())]

    def attempt(part: Sequence[str]) -> Exception | None:
        error = error_in(lambda: sync.refresh(kind, part))
        if isinstance(error, Denied):
            raise error
        if error and part is keys:
            sync.shop.check()  # a shop that is down, or lacks a right, is no resource's fault
        return error

    if not keys:
        return
    in_a_row = 0
    for part, error in halving(keys, attempt):
        in_a_row = in_a_row + 1 if error else 0
        if error:
            _note_unread(sync, kind, part[0], error)
            if in_a_row == MOST_IN_A_ROW or sync.services.stopping.is_set():
                raise error


def retry_unread(sync: Sync, allowance: timedelta | None, *, manual: bool) -> None:
    due = sync.progress.unread_due(sync.services.now() + manual * RESOURCE_RETRY.longest)
    for (kind, key), _ in zip(due, sync.steps(allowance), strict=False):
        _retry(sync, kind, key)


def try_list(
    sync: Sync,
    listing: ShopList,
    step: Callable[[Sync, ShopList], None],
    before: ReadFailure | None,
    backoff: Backoff,
) -> ReadFailure | None:
    """Take a step in one list and return its failure, if any. The whole shop's is raised."""
    if not (error := error_in(lambda: step(sync, listing))):
        return None
    sync.shop.check()
    log.warning("shop.list_failed", list=listing.name, error=str(error))
    sync.count_failure(error)
    return failed(before, str(error), backoff, sync.services.now())


def _retry(sync: Sync, kind: Kind, key: str) -> None:
    if error := error_in(lambda: sync.refresh(kind, [key])):
        _note_unread(sync, kind, key, error)
    else:
        del sync.progress.unread[kind][key]


def error_in(read: Callable[[], object]) -> Exception | None:
    """Return an error that may concern only what was asked for, and raise any other."""
    try:
        read()
    except Unreachable:
        raise
    except (Refused, Unavailable, InputError) as error:
        return error
    return None


def _note_unread(sync: Sync, kind: Kind, key: str, error: Exception) -> None:
    log.warning("shop.read_failed", kind=kind, key=key[:80], error=str(error))
    sync.progress.note_unread(kind, key, str(error), sync.services.now())
