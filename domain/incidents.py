"""The attention list's memory, and when people are told of what is on it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from domain.backoff import Backoff
from domain.clock import SKEW

# An entry that is back within this time never left.
SETTLE = timedelta(seconds=15)
# What is due waits this long, so that entries which arrive together share a message.
GATHER = timedelta(seconds=15)
REMIND_AFTER = timedelta(days=1)
# How long a cause that keeps coming back must stay away before it is said to be over.
QUIET = Backoff(first=timedelta(hours=2), longest=timedelta(days=1))


@dataclass(frozen=True)
class Incident:
    """One stretch of time that a cause spent on the list."""

    code: str
    subject: str  # which language, network or setting, if the code can be about several
    message: str  # as it was when the incident began
    since: datetime
    until: datetime | None = None
    # These three pass to the cause's next incident, so that one that comes and goes floods nobody.
    announced: bool = False  # the last that people heard is that it is broken
    told_at: datetime | None = None
    returns: int = 0  # how often in a row it was announced again within a day
    id: int | None = None

    @property
    def cause(self) -> tuple[str, str]:
        return self.code, self.subject

    @property
    def quiet(self) -> timedelta:
        return QUIET.after(self.returns) if self.returns else SETTLE


@dataclass(frozen=True)
class News:
    """What one message says."""

    begun: Sequence[Incident] = ()
    lasting: Sequence[Incident] = ()
    over: Sequence[Incident] = ()

    def __iter__(self) -> Iterator[Incident]:
        return iter((*self.begun, *self.lasting, *self.over))


def changes(
    latest: Iterable[Incident], present: Mapping[tuple[str, str], str], now: datetime, *, sure: bool
) -> Iterator[Incident]:
    """Yield what to store, given each cause's latest incident and the causes that are `present`.

    Nothing ends unless one can be `sure` that the list is complete.
    """
    new = dict(present)
    for stored in latest:
        last, message = _in_the_past(stored, now), new.pop(stored.cause, None)
        if message is None:
            last = replace(last, until=last.until or now) if sure else last
        elif last.until and now - last.until < SETTLE:
            last = replace(last, until=None)
        elif last.until:
            yield replace(last, id=None, message=message, since=now, until=None)
            last = replace(last, announced=False)
        if last != stored:
            yield last
    yield from (Incident(*cause, message, now) for cause, message in new.items())


def news(latest: Iterable[Incident], delay: timedelta, now: datetime) -> News | None:
    """Return what to tell now, if anything has been due for long enough."""
    begun, lasting, over = list[Incident](), list[Incident](), list[Incident]()
    waits = []
    for each in latest:
        if each.until and each.announced:
            kind, due = over, each.until + each.quiet
        elif each.until:
            continue
        elif each.announced and each.told_at:
            kind, due = lasting, each.told_at + REMIND_AFTER
        else:
            kind, due = begun, each.since + delay
        if due <= now:
            kind.append(each)
            waits.append(now - due)
    if not waits or max(waits) < GATHER:
        return None
    return News(
        [replace(it, announced=True, told_at=now, returns=_returns(it, now)) for it in begun],
        [replace(it, told_at=now) for it in lasting],
        [replace(it, announced=False) for it in over],
    )


def _returns(incident: Incident, now: datetime) -> int:
    is_back = incident.told_at and now - incident.told_at < REMIND_AFTER
    return incident.returns + 1 if is_back else 0


def _in_the_past(incident: Incident, now: datetime) -> Incident:
    """A time that a wrong clock set in the future would keep everyone waiting for it."""

    def past(at: datetime) -> datetime:
        return now if at > now + SKEW else at

    since, until, told_at = past(incident.since), incident.until, incident.told_at
    return replace(
        incident, since=since, until=until and past(until), told_at=told_at and past(told_at)
    )
