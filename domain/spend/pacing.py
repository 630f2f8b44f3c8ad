"""How long a network, a report or a day waits before its next try."""

from datetime import datetime, timedelta

from domain.backoff import MAX_ATTEMPTS, Backoff, Cooldown
from domain.spend.values import SpendReport

# A network generates a report within this time, or never.
REPORT_TIME_LIMIT = timedelta(hours=3)
FIRST_POLL = timedelta(seconds=1)
SLOWEST_POLL = timedelta(minutes=5)
# How long a report waits for each one ahead of it, where a network runs only so many at once.
QUEUE_WAIT = timedelta(seconds=2)
RETRY = Backoff(first=timedelta(seconds=5), longest=timedelta(minutes=1))
# It stops every report and the heal, so it stays short; the throttled report waits far longer.
COOLDOWN = Backoff(first=timedelta(seconds=5), longest=timedelta(minutes=3))
# Hours, so that the next passes go to other days.
DAY_BACKOFF = Backoff(first=timedelta(minutes=90), longest=timedelta(hours=12))


def next_poll(waited: timedelta) -> timedelta:
    return min(FIRST_POLL + waited / 2, SLOWEST_POLL)


def after_setback(report: SpendReport, cooldown: Cooldown, now: datetime) -> timedelta | None:
    """The wait of the report whose call started `cooldown`. None: give it up.

    The wait grows each time, or one throttled part would hold up the others.
    """
    if cooldown.cause.needs_person:
        return timedelta()  # the pause holds it back, and ends early if the token is mended
    setbacks = report.setbacks + 1
    age = now - (report.requested_at or report.created_at)
    if setbacks >= MAX_ATTEMPTS and age >= REPORT_TIME_LIMIT:
        return None
    behind_the_others = cooldown.until - now + FIRST_POLL
    growing = Backoff(behind_the_others, max(behind_the_others, REPORT_TIME_LIMIT))
    return growing.after(2 * setbacks - 1)  # four times as many with each setback
