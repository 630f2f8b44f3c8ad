"""What every Dramatiq worker process gains: threads kept for the control queue, and a watchdog."""

import logging
import sys
from typing import Any

from dramatiq import Broker, Message, Middleware, Worker

from actors.broker import QueueName
from trueup import logs
from trueup.app.services import Services
from trueup.app.watchdog import Watchdog
from trueup.garbage import collect_seldom

CONTROL_THREADS = 3  # a tick, a heal pass, and one to spare


class WorkerLifecycle(Middleware):
    def __init__(self, services: Services) -> None:
        self._services = services
        self._control: Worker | None = None
        self._watchdog: Watchdog | None = None

    def before_enqueue(self, broker: Broker, message: Message[Any], delay: int) -> None:
        """End a lone scheduler, whose in-process Redis would reach no worker."""
        if "scheduled_at" in message.options and not self._services.messages.reach_workers:
            sys.stderr.write("Error: set TRUEUP_REDIS_URL to the Redis that the workers use\n")
            sys.exit(2)

    def before_worker_boot(self, broker: Broker, worker: Worker) -> None:
        if worker is self._control:
            return
        logs.configure(self._services.environment.trueup_log_format, logging.INFO)
        collect_seldom()
        self._services.messages.reach_workers = True
        queues = set(worker.consumer_whitelist or QueueName) - {QueueName.CONTROL}
        worker.consumer_whitelist = queues or {""}  # an empty set would mean every queue
        # A message that waits here for a thread could be running in an idle process.
        worker.queue_prefetch = worker.worker_threads

    def after_worker_boot(self, broker: Broker, worker: Worker) -> None:
        if worker is self._control:
            return
        # Dramatiq warns of a second worker's middleware, which here is meant.
        broker.logger.addFilter(lambda record: "same type twice" not in record.msg)
        self._control = Worker(broker, queues={QueueName.CONTROL}, worker_threads=CONTROL_THREADS)
        self._control.start()
        self._watchdog = Watchdog(self._services)
        self._watchdog.start()

    def before_worker_shutdown(self, broker: Broker, worker: Worker) -> None:
        if self._control and self._watchdog and worker is not self._control:
            self._watchdog.stop()
            self._control.stop()
