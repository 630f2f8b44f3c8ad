"""The services that a command works with."""

import atexit
import logging
from functools import cache

from trueup.app.services import Services
from trueup.cli.terminal import progress
from trueup.config import Environment


def ledger_services() -> Services:
    """Return services that send no message and write no log, and so start quickly."""
    return _watched(Services(Environment.read()))


@cache
def services() -> Services:
    """Without a Redis server there is nobody to send messages to, so Dramatiq is not loaded."""
    from trueup import logs

    found = ledger_services()
    if found.environment.trueup_redis_url:
        return _watched(worker_services())
    logs.configure(found.environment.trueup_log_format, logging.WARNING)
    return found


def worker_services() -> Services:
    """The services that the actors use. Importing them connects the broker."""
    import actors

    return actors.services


def _watched(found: Services) -> Services:
    atexit.register(found.close)
    found.watching = found.watching and (lambda: progress("Updating the catalog"))
    return found
