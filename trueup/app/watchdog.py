"""Runs in every worker process, and sends whatever the ledger says is due.

It is what makes a lost message, a flushed Redis or a killed worker cost only a delay, and how a
service takes up the work that a command left in the ledger.
"""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial, wraps
from threading import Event, Thread

import structlog
from sqlalchemy.exc import SQLAlchemyError

from trueup.app import marking
from trueup.app.heartbeat import Heartbeat
from trueup.app.notifications import delivery, lookout
from trueup.app.services import Services
from trueup.app.shop import watch as shop_watch
from trueup.app.spend import closing
from trueup.app.spend import report as spend_reports
from trueup.app.sweep import chain, dispatch, recheck
from trueup.ledger import agenda, cooldowns, heartbeats
from trueup.ledger.database import Topic

log = structlog.get_logger()

EVERY = timedelta(seconds=0.5)
WHILE_IDLE = timedelta(seconds=30)
AFTER_A_FAILURE = timedelta(seconds=2)

Duty = Callable[[Services], None]


class Watchdog:
    """Each duty has a thread, so that a slow one delays no other.

    Most duties wait until the ledger changes or something falls due, which `_look` finds cheaply.
    """

    def __init__(self, services: Services, *, in_worker: bool = True) -> None:
        """Outside a worker, its only duty is to tell people what is wrong."""
        self._services, self._heartbeat = services, Heartbeat()
        self._lookout = lookout.Lookout(in_worker=in_worker)
        services.watching = None
        self._version: object = None
        self._next_due: datetime | None = None
        woken: dict[Duty, timedelta] = {
            chain.keep_going: WHILE_IDLE,
            dispatch.send_due: WHILE_IDLE,
            marking.finish: WHILE_IDLE,
            self._leading(recheck.watch): WHILE_IDLE,  # it reads the whole catalog
            spend_reports.watch: WHILE_IDLE,
            closing.finish_waiting: WHILE_IDLE,
        }
        for name in services.environment.shops:
            every = EVERY if name in services.live_shops else WHILE_IDLE
            woken[partial(shop_watch.watch, name=name)] = every
        timed: dict[Duty, timedelta | None] = {
            _on_start: None,
            self._look: EVERY,
            self._heartbeat.note_downloads: EVERY,
            self._heartbeat.beat: heartbeats.BEAT_EVERY,
            self._heartbeat.inspect_engine: heartbeats.BEAT_EVERY,
        }
        telling: dict[Duty, timedelta | None] = {
            delivery.on_start: None,
            self._leading(self._lookout.look): lookout.LOOK_EVERY,
            self._leading(self._lookout.ping): lookout.LOOK_EVERY,
        }
        for receiver in services.environment.notify_urls:
            telling[partial(delivery.deliver, receiver)] = delivery.EVERY
        duties = {**telling, **timed, **woken} if in_worker else telling
        self._wakers = {duty: Event() for duty in woken}
        self._threads = [
            Thread(target=self._do, args=duty, name="watchdog", daemon=True)
            for duty in duties.items()
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._services.stopping.set()
        self._wake()
        for thread in self._threads:
            thread.join(AFTER_A_FAILURE.total_seconds())
        self._try(self._heartbeat.leave)

    def _do(self, duty: Duty, every: timedelta | None) -> None:
        """Repeat the duty. With no `every`, stop once it has worked."""
        waker = self._wakers.get(duty)
        while not self._services.stopping.is_set():
            if not self._try(duty):
                self._services.sleep(AFTER_A_FAILURE)
            elif every is None:
                return
            elif waker:
                waker.wait(every.total_seconds())
                waker.clear()
            else:
                self._services.sleep(every)

    def _try(self, duty: Duty) -> bool:
        try:
            duty(self._services)
        except SQLAlchemyError as error:
            log.warning("database.unreachable", error=str(error).splitlines()[0])
        except Exception:
            log.exception("watchdog.crashed", duty=getattr(duty, "func", duty).__name__)
        else:
            return True
        return False

    def _look(self, services: Services) -> None:
        version, now = services.database.version(), services.now()
        if version != self._version or (self._next_due and self._next_due <= now):
            with services.database.read() as connection:
                self._next_due = agenda.next_due(connection, now)
            self._version = version
            self._wake()

    def _leading(self, duty: Duty) -> Duty:
        """Leave a duty to one process."""
        return wraps(duty)(lambda it: duty(it) if self._heartbeat.leads(it) else None)

    def _wake(self) -> None:
        for waker in self._wakers.values():
            waker.set()


def _on_start(services: Services) -> None:
    with services.database.write(Topic.SERVICE) as connection:
        cooldowns.lift_pauses(connection, services.now())
    spend_reports.on_start(services)
