"""Watches the attention list, remembers what was on it, and decides when to tell people."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta

import structlog

from domain import incidents
from domain.clock import SKEW, is_recent
from domain.errors import InputError, ProviderError
from domain.incidents import News
from domain.plurals import count
from domain.settings import NotifySettings
from domain.wording import duration, printable, utc_minute
from trueup.app.attention.alert import Alert
from trueup.app.attention.history import remember
from trueup.app.notifications import delivery, digest
from trueup.app.services import Services
from trueup.app.status import status
from trueup.ledger import heartbeats, notifications
from trueup.ledger import settings as settings_table
from trueup.ledger.database import Topic
from trueup.providers.receivers import Monitor, Notification

log = structlog.get_logger()

LOOK_EVERY = timedelta(seconds=5)
STEADY_SECONDS = 4
PING_EVERY = timedelta(minutes=5)
PING_AGAIN = timedelta(seconds=30)  # after one that failed


class Lookout:
    def __init__(self, *, in_worker: bool = True) -> None:
        self._in_worker = in_worker
        self._booted_at = 0.0  # by the clock, so that it moves when the clock is set
        self._steady_since = 0
        self._last_ping: tuple[datetime, timedelta] | None = None  # and the wait after it

    def look(self, services: Services) -> None:
        if not self._is_steady(services, now := services.now()):
            return
        found = status(services)
        listed = found.attention
        if self._in_worker and not found.workers:  # its own beat is late, as after an outage
            return
        if abs(services.now() - now) > SKEW:  # the process was frozen, so the list is old
            return
        remember(services, listed, now)
        if services.environment.notify_urls:
            _tell(services, listed, now)
            digest.queue_if_due(services, now)

    def ping(self, services: Services) -> None:
        """Say to the outside that the workers and the scheduler are alive, if they are."""
        url, now = services.environment.trueup_heartbeat_url, services.now()
        if not url or (self._last_ping and is_recent(self._last_ping[0], now, self._last_ping[1])):
            return
        with services.database.read() as connection:
            if not (
                heartbeats.alive(connection, now) and heartbeats.scheduler_alive(connection, now)
            ):
                return
        try:
            Monitor(url).ping()
            self._last_ping = now, PING_EVERY
        except (InputError, ProviderError) as error:
            log.warning("heartbeat.failed", error=str(error))
            self._last_ping = now, PING_AGAIN

    def _is_steady(self, services: Services, now: datetime) -> bool:
        """Just after a start, or a jump of the clock, the list has entries that mean nothing."""
        if not (uptime := services.uptime()):
            return True
        booted_at = now.timestamp() - uptime.seconds
        if abs(booted_at - self._booted_at) > SKEW.total_seconds():
            self._booted_at, self._steady_since = booted_at, uptime.seconds
        return uptime.seconds - self._steady_since >= STEADY_SECONDS


def _tell(services: Services, listed: Sequence[Alert], now: datetime) -> None:
    alerts = {alert.cause: alert for alert in listed}
    for transaction, stores in (
        (services.database.read(), False),  # most looks find nothing, and so take no lock
        (services.database.write(Topic.SERVICE), True),
    ):
        with transaction as connection:
            settings, _ = settings_table.read_for_display(connection, NotifySettings)
            shown = (
                it for it in notifications.latest(connection) if it.until or it.cause in alerts
            )
            if not (news := incidents.news(shown, settings.delay, now)):
                return
            if stores:
                notifications.store(connection, news)
                delivery.queue(connection, services, _message(news, alerts, services.page_url))


def _message(news: News, alerts: Mapping[tuple[str, str], Alert], link: str) -> Notification:
    heading, named = next(
        (heading, its)
        for heading, its in (
            ("needs attention", news.begun),
            ("still needs attention", news.lasting),
            ("mended", news.over),
        )
        if its
    )
    codes = ", ".join(dict.fromkeys(each.code.replace("_", " ") for each in named))
    paragraphs = list(_paragraphs(news, alerts))
    if others := len(alerts) - len(news.begun) - len(news.lasting):
        paragraphs.append(f"{count(others, 'other entry', 'other entries')} on the list.")
    elif not alerts:
        paragraphs.append("Nothing needs attention now.")
    kind = "success" if named is news.over else "failure"
    return Notification(kind, f"trueup {heading}: {codes}", "\n\n".join([*paragraphs, link]))


def _paragraphs(news: News, alerts: Mapping[tuple[str, str], Alert]) -> Iterator[str]:
    for each in (*news.begun, *news.lasting):
        alert = alerts[each.cause]
        lines = [*alert.lines, f"What to do: {alert.advice}"]
        lines.append(f"Since {utc_minute(each.since)} ({each.code}).")
        if each.returns:
            lines.append(
                "It comes and goes, so it counts as mended only once it has been away for"
                f" {duration(each.quiet)}."
            )
        yield "\n".join(map(printable, lines))
    for each in news.over:
        lasted = duration((each.until or each.since) - each.since)
        yield f"This is mended, after {lasted}: “{each.message}”"
