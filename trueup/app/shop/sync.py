"""One sync with the live shop, under the lease that keeps every other process out.

Reading and writing share the lease: a read that overlapped a write would see our earlier text,
and take it for a person's edit.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta

import structlog
from sqlalchemy import Connection

from domain.backoff import LONGEST_RETRY_AFTER, Cause
from domain.catalog.resources import (
    MAX_FIELD_CHARACTERS,
    MAX_KEY_CHARACTERS,
    Kind,
    Resource,
    fingerprint,
)
from domain.catalog.shops import MAIN
from domain.errors import InputError, NeedsPerson, ProviderError, Refused
from domain.settings import SweepSettings
from domain.shop.finders import SHOP_COOLDOWN
from domain.shop.interface import Shop, ShopList
from domain.shop.progress import Progress
from trueup.app.leases import Lease, LeaseLost
from trueup.app.services import Services
from trueup.app.shop.restores import Home
from trueup.ledger import cooldowns, counters
from trueup.ledger import settings as settings_table
from trueup.ledger.chunks import chunks
from trueup.ledger.database import Topic
from trueup.ledger.shop import catalog, deletions, record
from trueup.ledger.shop.tables import shop as shop_table
from trueup.ledger.translation import tracking
from trueup.ledger.translation.catalog import remove

log = structlog.get_logger()


class Sync:
    def __init__(self, services: Services, shop: Shop, settings: SweepSettings) -> None:
        self.services, self.shop, self.settings = services, shop, settings
        self.progress = Progress()
        self.lists = chosen_listings(shop, settings)
        self.seconds_in_ledger = 0.0
        self.edits = 0  # resources found new or edited
        home = services.environment.home
        self.home = Home(home if shop.name == MAIN else home / "shops" / shop.name)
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
            self.shop.allowance.paid_until = self.progress.paid_until
            publish, restore = bool(self.settings.publish), self.progress.restore
            self.home.notice_restore(self.progress, now, publish=publish)
            if self.progress.restore is not restore:
                record.hold_until_read(connection, name)  # or live text would be paid for again
            record.save(connection, self.progress)  # so a first reading shows before the first call
        self.home.save_count(self.progress)
        return True

    @contextmanager
    def working(self) -> Iterator[None]:
        """Hold the claimed lease during the block, and record the shop's failure if one ends it."""
        failure: InputError | ProviderError | None = None
        try:
            with self._lease.renewing():
                yield
        except (InputError, ProviderError) as error:
            failure = error
            log.warning("shop.failed", error=str(error))
        finally:
            with suppress(LeaseLost), self.writing() as connection:
                self._record(connection, failure)
                self.progress.paid_until = self.shop.allowance.paid_until
                record.save(connection, self.progress)
                record.release(connection, self.shop.name)

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        began = time.monotonic()
        with self._lease.writing() as connection:
            yield connection
        self.seconds_in_ledger += time.monotonic() - began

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
        if self.progress.checked_at is None:
            self._set_aside_unlisted()
        self.shop.check(self.settings)
        if self.progress.checked_at is None:
            with self.writing() as connection:
                record.note_problem(connection, self.progress, None)
                # Before a first read, or the tick would load it all again.
                every, problems = settings_table.read_for_display(connection, SweepSettings)
                if not problems:
                    tracking.track_settings(connection, every, self.services.now())
        self.progress.checked_at = self.services.now()

    def refresh(self, kind: Kind, keys: Sequence[str]) -> Sequence[Resource]:
        """Read these from the shop, outside the ledger's lock, and store what has changed."""
        origin, languages = self.shop.origin, self.settings.targets
        found = self.shop.read(kind, keys, languages)
        _refuse_outsize(found)
        with self.services.database.read() as connection:
            changed = catalog.changed(connection, origin, found, languages)
        if changed:
            self.progress.look_for_handles()
            forgotten, now = self.home.forgotten(self.progress, changed), self.services.now()
            with self.writing() as connection:
                self.edits += catalog.store(
                    connection, self.shop, changed, languages, self.progress, now, forgotten
                )
        return found

    def count_write(self) -> None:
        """Note in the ledger, and then outside it, that the shop is about to be written to."""
        self.progress.writes += 1
        self.progress.look_for_handles()
        with self.writing() as connection:
            record.save(connection, self.progress)
        self.home.save_count(self.progress)

    def count_failure(self, error: Exception) -> None:
        cause = Cause.of(error if isinstance(error, ProviderError) else ProviderError())
        self.shop.calls[cause] += 1

    def _set_aside_unlisted(self) -> None:
        """Set aside an earlier shop's or table's resources: they could never be published."""
        with self.services.database.read() as connection:
            ids = deletions.in_no_list(connection, self.shop)
        for chunk in chunks(ids):
            with self.writing() as connection:
                remove(connection, chunk, self.services.now())
            log.info("shop.left", resources=len(chunk))

    def _record(self, connection: Connection, failure: InputError | ProviderError | None) -> None:
        provider, now = self.shop.provider, self.services.now()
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


def progress_on(connection: Connection, shop: Shop, settings: SweepSettings) -> Progress:
    """Load the progress. It starts afresh if the shop or the languages have changed."""
    languages = " ".join([settings.source_language, *sorted(settings.targets)])
    scope = fingerprint(f"{shop.identity} {languages}")
    progress = record.progress(connection, shop.name)
    if progress.scope != scope:
        progress = Progress(
            shop.origin, scope, shop.name, writes=progress.writes, restore=progress.restore
        )
    progress.follow(shop, settings.content)
    return progress


def chosen_listings(shop: Shop, settings: SweepSettings) -> list[ShopList]:
    return [each for each in shop.listings if each.kind in settings.content]


def _refuse_outsize(resources: Sequence[Resource]) -> None:
    for resource in resources:
        texts = [each.text for each in resource.texts]
        texts += [each.text for each in resource.translations]
        if max(map(len, texts), default=0) > MAX_FIELD_CHARACTERS:
            raise Refused(f"it has a field of more than {MAX_FIELD_CHARACTERS:,} characters")
        if (
            max(map(len, [resource.key, *(each.field for each in resource.texts)]))
            > MAX_KEY_CHARACTERS
        ):
            raise Refused(f"it has a key of more than {MAX_KEY_CHARACTERS} characters")
