"""Says in the ledger that this worker or the scheduler is alive, and how the engine is."""

import os
import socket
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from operator import itemgetter

from domain.clock import is_recent
from domain.errors import ProviderError
from domain.settings import SweepSettings
from trueup.app.services import Services
from trueup.app.sweep.engine import Resolved, resolve
from trueup.ledger import heartbeats
from trueup.ledger import settings as settings_table
from trueup.ledger.database import Topic
from trueup.ledger.heartbeats import EngineReport

ASK_FOR_SHUTDOWN_EVERY = timedelta(hours=6)


class Heartbeat:
    """Inspecting the engine may wait on the network, so it is kept apart from the beat."""

    def __init__(self) -> None:
        self._name = f"{socket.gethostname()}:{os.getpid()}"
        self._report: EngineReport | None = None
        self._preparing: set[str] = set()
        self._downloading: tuple[str, ...] = ()
        self._shutdown: tuple[str, date] | None = None
        self._asked_at: datetime | None = None

    def beat(self, services: Services) -> None:
        report = self._report and replace(self._report, downloading=self._downloading)
        with services.database.write(Topic.SERVICE) as connection:
            heartbeats.beat(connection, self._name, services.now(), report)

    def leads(self, services: Services) -> bool:
        """Whether this worker is the one to do what needs doing only once."""
        with services.database.read() as connection:
            return heartbeats.first_alive(connection, services.now()) in (self._name, None)

    def note_downloads(self, services: Services) -> None:
        """Report each model that is still being prepared. One that is ready takes no time."""
        before, self._preparing = self._preparing, set(services.being_prepared)
        downloading = tuple(sorted(before & self._preparing))
        if downloading != self._downloading:
            self._downloading = downloading
            self.beat(services)

    def inspect_engine(self, services: Services) -> None:
        with services.database.read() as connection:
            settings, _ = settings_table.read_for_display(connection, SweepSettings)
        resolved = resolve(services, settings)
        shutdown = self._first_shutdown(resolved, services.now()) if resolved.assigned else None
        name = resolved.engine.name if resolved.engine else ""
        report = EngineReport(name, resolved.problem, dict(resolved.unsupported), (), shutdown)
        if report != self._report:
            self._report = report
            self.beat(services)

    def leave(self, services: Services) -> None:
        with services.database.write(Topic.SERVICE) as connection:
            heartbeats.leave(connection, self._name)

    def _first_shutdown(self, resolved: Resolved, now: datetime) -> tuple[str, date] | None:
        if not (self._asked_at and is_recent(self._asked_at, now, ASK_FOR_SHUTDOWN_EVERY)):
            self._asked_at = now
            with suppress(ProviderError):  # the calls that translate will say what is wrong
                engines = {it.memory.model: it.engine for it in resolved.assigned.values()}
                days = [(name, day) for name, it in engines.items() if (day := it.shutdown_date())]
                self._shutdown = min(days, key=itemgetter(1), default=None)
        return self._shutdown


def scheduler_beat(services: Services) -> None:
    with services.database.write(Topic.SERVICE) as connection:
        heartbeats.beat(connection, heartbeats.SCHEDULER, services.now())
