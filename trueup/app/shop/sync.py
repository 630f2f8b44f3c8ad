"""One sync with the live shop, under the lease that keeps every other process out.

Reading and writing share the lease: a read that overlapped a write would see our earlier text,
and take it for a person's edit.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta

import structlog
from sqlalchemy import Connection

from domain.backoff import LONGEST_RETRY_AFTER, Cause
from domain.batches import halving
from domain.catalog import resources
from domain.catalog.resources import Kind, Resource, fingerprint
from domain.catalog.shops import MAIN
from domain.catalog.skipping import is_skipped
from domain.errors import InputError, NeedsPerson, ProviderError, Refused, Unavailable, Unreachable
from domain.settings import SweepSettings
from domain.shop.finders import RESOURCE_RETRY, SHOP_COOLDOWN
from domain.shop.interface import Denied, SharesStrings, Shop, ShopList, Write
from domain.shop.progress import Progress
from trueup.app.leases import Lease, LeaseLost
from trueup.app.services import Services
from trueup.ledger import cooldowns, counters
from trueup.ledger import settings as settings_table
from trueup.ledger.chunks import chunks
from trueup.ledger.database import Topic
from trueup.ledger.shop import catalog, deletions, record, writes
from trueup.ledger.shop.journal import Journal
from trueup.ledger.shop.tables import shop as shop_table
from trueup.ledger.translation import tracking
from trueup.ledger.translation.catalog import remove

log = structlog.get_logger()

# When this many reads fail one after another, the fault is more likely the list's.
MOST_IN_A_ROW = 5


class Sync:
    def __init__(self, services: Services, shop: Shop, settings: SweepSettings) -> None:
        self.services, self.shop, self.settings = services, shop, settings
        self.progress = Progress()
        self.lists = chosen_listings(shop, settings)
        self.failure: InputError | ProviderError | None = None  # which ended it
        self._seconds_in_ledger = 0.0
        self.edits = 0  # resources found new or edited
        home = services.environment.home
        self.journal = Journal(home if shop.name == MAIN else home / "shops" / shop.name)
        self._lease = Lease(services, Topic.TRANSLATION, shop_table, ())

    def claim(self) -> bool:
        with self.services.database.write(Topic.TRANSLATION) as connection:
            name, now = self.shop.name, self.services.now()
            if not (row := record.claim(connection, name, self._lease.token, now)):
                return False
            self._lease = replace(self._lease, ids=[row])
            self.progress = progress_on(connection, self.shop, self.settings)
            if self.progress.scope != record.progress(connection, name).scope:
                record.clear(connection, name)
            self.shop.paid_until = self.progress.paid_until
            publish, restore = bool(self.settings.publish), self.progress.restore
            self.journal.notice_restore(self.progress, now, publish=publish)
            if self.progress.restore is not restore:
                record.hold_until_read(connection, name)  # or live text would be paid for again
            record.save(connection, self.progress)  # so a first reading shows before the first call
        self.journal.save_count(self.progress)
        return True

    @contextmanager
    def working(self) -> Iterator[None]:
        """Hold the claimed lease during the block, and record the shop's failure if one ends it."""
        try:
            with self._lease.renewing():
                yield
        except (InputError, ProviderError) as error:
            self.failure = error
            log.warning("shop.failed", error=str(error))
        finally:
            with suppress(LeaseLost), self.writing() as connection:
                self._record(connection)
                self.progress.paid_until = self.shop.paid_until
                record.save(connection, self.progress)
                record.release(connection, self.shop.name)

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        began = time.monotonic()
        with self._lease.writing() as connection:
            yield connection
        self._seconds_in_ledger += time.monotonic() - began

    def stopwatch(self) -> timedelta:
        """It stands still while the ledger is written, so it shows what the shop takes."""
        return timedelta(seconds=time.monotonic() - self._seconds_in_ledger)

    def steps(self, allowance: timedelta | None) -> Iterator[None]:
        """Yield once, then again while time remains, saving the progress in between."""
        began = time.monotonic()
        yield
        while not self.services.stopping.is_set() and (
            allowance is None or time.monotonic() - began < allowance.total_seconds()
        ):
            with self.writing() as connection:
                record.save(connection, self.progress)
            yield

    def check(self) -> None:
        if is_first := self.progress.checked_at is None:
            self._set_aside_unlisted()
        self.shop.check(self.settings)
        if is_first:
            with self.writing() as connection:
                record.note_problem(connection, self.progress, None)
                # Before a first read, or the tick would load it all again.
                every, problems = settings_table.read_for_display(connection, SweepSettings)
                if not problems:
                    tracking.track_settings(connection, every, self.services.now())
        self.progress.checked_at = self.services.now()

    def refresh(self, kind: Kind, keys: Sequence[str], *also_in: str) -> Sequence[Resource]:
        """Read these from the shop, outside the ledger's lock, and store what has changed."""
        origin, languages = self.shop.origin, (*dict.fromkeys((*self.settings.targets, *also_in)),)
        found = self.shop.read(kind, keys, languages)
        for each in found:
            _refuse_outsize(each)
        with self.services.database.read() as connection:
            changed = catalog.changed(connection, origin, found, languages)
        if changed:
            self.progress.look_for_handles()
            forgotten, now = self.journal.forgotten(self.progress, changed), self.services.now()
            with self.writing() as connection:
                self.edits += catalog.store(
                    connection, self.shop, changed, languages, self.progress, now, forgotten
                )
        if isinstance(self.shop, SharesStrings) and self.shop.lagging:
            self._catch_up(self.shop.lagging)
        return found

    def read_batch(self, kind: Kind, keys: Sequence[str]) -> None:
        """Refresh these so that one that fails holds up no other, and note each that does."""
        keys = [key for key in keys if key not in self.progress.unread.get(kind, ())]

        def attempt(part: Sequence[str]) -> Exception | None:
            error = error_in(self.refresh, kind, part)
            if isinstance(error, Denied):
                raise error
            if error and part is keys:
                self.shop.check()  # a shop that is down, or lacks a right, is no resource's fault
            return error

        if not keys:
            return
        in_a_row = 0
        for part, error in halving(keys, attempt):
            in_a_row = in_a_row + 1 if error else 0
            if error:
                self._note_unread(kind, part[0], error)
                if in_a_row == MOST_IN_A_ROW or self.services.stopping.is_set():
                    raise error

    def retry_unread(self, allowance: timedelta | None, *, manual: bool) -> None:
        due = self.progress.unread_due(self.services.now() + manual * RESOURCE_RETRY.longest)
        for (kind, key), _ in zip(due, self.steps(allowance), strict=False):
            if error := error_in(self.refresh, kind, [key]):
                self._note_unread(kind, key, error)
            else:
                del self.progress.unread[kind][key]

    def absent(self, kind: Kind, ours: Sequence[deletions.Named]) -> list[int]:
        """Ask the shop for these, and return the ids of those that it does not have."""
        ids = {each.key: each.id for each in ours}
        return [ids[key] for key in self.shop.absent(kind, list(ids))] if ids else []

    def note_missing(self, kind: Kind, ours: Sequence[deletions.Named]) -> list[int]:
        if missing := self.absent(kind, ours):
            with self.writing() as connection:
                deletions.note_missing(connection, missing, self.services.now())
        return missing

    def count_failure(self, error: Exception) -> None:
        cause = Cause.of(error if isinstance(error, ProviderError) else ProviderError())
        self.shop.calls[cause] += 1

    def _catch_up(self, lagging: Sequence[Write]) -> None:
        """Write people's texts to their other forms. If it fails, the next read tries again."""
        with self.services.database.read() as connection:
            chosen = writes.settings_if_on(connection, self.shop)
        skipped = self.settings.skip_fields
        published = (each for each in lagging if chosen and each.language in chosen.published)
        wanted = [each for each in published if not is_skipped(each.source.field, skipped)]
        if wanted and (error := error_in(self.shop.write, wanted)):
            log.warning("shop.write_failed", resources=len(wanted), error=str(error))

    def _note_unread(self, kind: Kind, key: str, error: Exception) -> None:
        log.warning("shop.read_failed", kind=kind, key=key[:80], error=str(error))
        self.progress.note_unread(kind, key, str(error), self.services.now())

    def _set_aside_unlisted(self) -> None:
        """Set aside an earlier shop's or table's resources: they could never be published."""
        with self.services.database.read() as connection:
            ids = deletions.in_no_list(connection, self.shop)
        for chunk in chunks(ids):
            with self.writing() as connection:
                remove(connection, chunk, self.services.now())
            log.info("shop.left", resources=len(chunk))

    def _record(self, connection: Connection) -> None:
        provider, now, failure = self.shop.provider, self.services.now(), self.failure
        if isinstance(failure, InputError | NeedsPerson):
            self.progress.checked_at = None
            record.note_problem(connection, self.progress, str(failure))
        if failure:
            # A right or a table may be granted at any moment, so it gets the short waits too.
            error = failure if isinstance(failure, ProviderError) else ProviderError(str(failure))
            self.count_failure(error)
            cooldowns.extend(connection, provider, error, SHOP_COOLDOWN, now)
        elif self.shop.calls:
            # Nobody else was calling, so even a cooldown that a manual tick cut short is over.
            cooldowns.note_success(connection, provider, now + LONGEST_RETRY_AFTER)
        while self.shop.calls:
            result, count = self.shop.calls.popitem()
            counters.add(
                connection, "provider_calls", count, provider=self.shop.origin, result=result
            )


def error_in(call: Callable[..., object], *arguments: object) -> Exception | None:
    """Return an error that may concern only what was asked for, and raise any other."""
    try:
        call(*arguments)
    except Unreachable:
        raise
    except (Refused, Unavailable, InputError) as error:
        return error
    return None


def progress_on(connection: Connection, shop: Shop, settings: SweepSettings) -> Progress:
    """Load the progress. It starts afresh if the shop or the languages have changed."""
    languages = " ".join([settings.source_language, *sorted(settings.targets)])
    scope = fingerprint(f"{shop.identity} {languages}")
    progress = record.progress(connection, shop.name)
    if progress.scope != scope:
        progress = progress.afresh(shop.origin, scope)
    progress.follow(shop, settings.content)
    return progress


def chosen_listings(shop: Shop, settings: SweepSettings) -> list[ShopList]:
    return [each for each in shop.listings if each.kind in settings.content]


def _refuse_outsize(found: Resource) -> None:
    longest_text, longest_key = resources.MAX_FIELD_CHARACTERS, resources.MAX_KEY_CHARACTERS
    texts = [each.text for each in found.texts] + [each.text for each in found.translations]
    if max(map(len, texts), default=0) > longest_text:
        raise Refused(f"it has a field of more than {longest_text:,} characters")
    if max(map(len, [found.key, *(each.field for each in found.texts)])) > longest_key:
        raise Refused(f"it has a key of more than {longest_key} characters")
