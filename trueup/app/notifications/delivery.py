"""Sends the outbox's messages. One that a receiver does not take is tried again, in order."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta

import structlog
from sqlalchemy import Connection

from domain.backoff import Backoff
from domain.errors import InputError, ProviderError
from trueup.app.leases import Lease
from trueup.app.services import Services
from trueup.ledger import notifications
from trueup.ledger.database import Topic
from trueup.providers.receivers import Notification, Receiver

log = structlog.get_logger()

EVERY = timedelta(seconds=2)
RETRY = Backoff(first=timedelta(seconds=10), longest=timedelta(minutes=5))


def test_message(services: Services) -> Notification:
    body = f"This address will be told when something needs attention.\n\n{services.page_url}"
    return Notification("info", "trueup: a test message", body)


def queue(connection: Connection, services: Services, message: Notification) -> None:
    receivers = services.environment.notify_urls
    notifications.queue(connection, receivers, message._asdict(), services.now())


def deliver(receiver: int, services: Services) -> None:
    with services.database.read() as connection:
        if not notifications.is_due(connection, receiver, services.now()):
            return
    lease = Lease(services, Topic.SERVICE, notifications.outbox, ())
    with services.database.write(Topic.SERVICE) as connection:
        rows = notifications.claim(connection, receiver, lease.token, services.now())
    lease = replace(lease, ids=[row.id for row in rows])
    with lease.renewing():
        for row in rows:
            message = Notification(row.kind, row.title, row.body)
            if error := _refusal(services.environment.notify_urls[receiver], message):
                log.warning("notification.failed", receiver=receiver, error=error)
                with lease.writing() as connection:
                    retry_at = services.now() + RETRY.after(row.attempts)
                    held = lease.held(connection)
                    notifications.failed(connection, held, lease.token, error, retry_at)
                return
            log.info("notification.sent", receiver=receiver, title=row.title)
            with services.database.write(Topic.SERVICE) as connection:
                notifications.delivered(connection, row.id)  # whoever holds it now
                if not lease.held(connection):
                    return


def send_now(services: Services, message: Notification) -> Iterator[tuple[int, str | None]]:
    """Send to every receiver at once, past the outbox, and yield what went wrong with each."""
    if not (urls := services.environment.notify_urls):
        raise ProviderError("nobody would be told: set TRUEUP_NOTIFY_URLS")
    with ThreadPoolExecutor(len(urls)) as pool:
        refusals = pool.map(lambda url: _refusal(url, message), urls.values())
        yield from zip(urls, refusals, strict=True)


def on_start(services: Services) -> None:
    """The addresses may have changed. A mistyped one is listed now, and not when it is needed."""
    urls, now = services.environment.notify_urls, services.now()
    mistyped = set()
    for receiver, url in urls.items():
        try:
            Receiver(url)
        except InputError:
            mistyped.add(receiver)
    with services.database.write(Topic.SERVICE) as connection:
        notifications.keep_receivers(connection, len(urls))
        notifications.try_again(connection, now)
        unlisted = {each for each in mistyped if not notifications.waits(connection, each)}
        notifications.queue(connection, unlisted, test_message(services)._asdict(), now)


def _refusal(url: str, message: Notification) -> str | None:
    try:
        Receiver(url).send(message)
    except (InputError, ProviderError) as error:
        return str(error)
    return None
