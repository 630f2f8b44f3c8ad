"""What `/metrics` says. It is read from the ledger at each scrape, so it needs no worker."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import structlog
from prometheus_client import Metric
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from domain.backoff import Cause
from domain.catalog.shops import MAIN
from domain.errors import InputError, Unavailable
from domain.settings import SpendSettings, SweepSettings
from metrics import spend, translation
from metrics.families import counter, gauge, gauge_by
from trueup.app import attention, monitoring
from trueup.app.monitoring import PROVIDERS, Readings
from trueup.app.services import Services
from trueup.app.upkeep import DatabaseError

log = structlog.get_logger()


def scrape(services: Services, *, money: Callable[[], bool] = lambda: True) -> tuple[bytes, str]:
    """The body of the answer, and its content type."""
    return generate_latest(LedgerCollector(services, money)), CONTENT_TYPE_PLAIN_0_0_4


@dataclass(frozen=True)
class LedgerCollector:
    services: Services
    money: Callable[[], bool]  # whether to say what was spent; it may read the ledger

    def collect(self) -> Iterator[Metric]:
        """All of the ledger's metrics or none: an unknown backlog must not look like no backlog."""
        try:
            found = list(_ledger(self.services, money=self.money()))
        except (DatabaseError, InputError, OSError) as error:
            log.warning("database.unreachable", error=str(error).splitlines()[0])
            found = []
        yield gauge("database_up", "1 if the ledger could be read.", bool(found))
        yield gauge("redis_up", "1 if Redis answered.", self._redis_answers())
        yield from found

    def _redis_answers(self) -> bool:
        try:
            self.services.messages.check()
        except Unavailable:
            return False
        return True


def _ledger(services: Services, *, money: bool) -> Iterator[Metric]:
    found = monitoring.read(services)
    yield gauge("workers", "Live worker processes.", found.status.workers)
    listed = {entry.code for entry in found.status.attention}
    yield gauge_by(
        "attention",
        "1 while the list of what needs attention has this code.",
        "code",
        ((code, code in listed) for code in attention.CODES),
    )
    yield gauge_by(
        "setting_invalid",
        "1 if the stored value is malformed. Its default stands in for it in these metrics.",
        "loop key",
        (
            (loop, key, key in found.invalid_settings)
            for loop, group in (("translation", SweepSettings), ("spend", SpendSettings))
            for key in group.__struct_fields__
        ),
    )
    yield from translation.backlog(found)
    yield from translation.chain(found.status.sweep, found.settings)
    yield from translation.budget(found)
    yield from translation.work(found.totals)
    yield from translation.shop(found.status.shop, found.settings.of(MAIN))
    yield from translation.shops(found.status)
    yield from spend.state(services, found.status.spend, money=money)
    yield from spend.work(found.totals)
    yield from _providers(found)


def _providers(found: Readings) -> Iterator[Metric]:
    """A provider that is no longer in use is never called, so its last error is left out."""
    now, latest = found.status.at, found.cooldowns.items()
    current = [(name, last if name in found.in_use else None) for name, last in latest]
    yield gauge_by(
        "provider_cooldown_active",
        "1 while no call may be made.",
        "provider",
        ((name, bool(last and last.active(now))) for name, last in latest),
    )
    yield gauge_by(
        "provider_failing_seconds",
        "How long no call has worked, up to the end of the last cooldown.",
        "provider",
        (
            (name, max((min(now, last.until) - last.since).total_seconds(), 0) if last else 0)
            for name, last in current
        ),
    )
    yield gauge_by(
        "provider_needs_person",
        "1 from a refused key or a spent quota until a call works.",
        "provider cause",
        (
            (name, cause, bool(last and last.cause is cause))
            for name, last in current
            for cause in Cause
            if cause.needs_person
        ),
    )
    results = ("ok", "refused", *(cause for cause in Cause if cause is not Cause.PROBE_FAILED))
    yield counter(
        found.totals, "provider_calls", "Calls, by result.", provider=PROVIDERS, result=results
    )
