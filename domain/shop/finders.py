"""Where each of the three finders of a list's changes has got to, and when it goes on.

A poll finds edits by their updated-at, within seconds. A scan of checksums finds all else within
minutes, in a shop that has them. The comparison goes round the whole list, and misses nothing.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import ClassVar

from msgspec import Struct, field

from domain.backoff import Backoff
from domain.clock import is_recent, is_waiting
from domain.shop.interface import Listed

SHOP_COOLDOWN = Backoff(first=timedelta(seconds=1), longest=timedelta(minutes=1))
RESOURCE_RETRY = Backoff(first=timedelta(seconds=1), longest=timedelta(minutes=15))

GLANCE = 3  # the newest rows, which each poll reads
OVERLAP = 100  # the newest rows, which a look back reads
MOST_POLLS_BETWEEN_LOOKS = 30

SHORTEST_PAUSE = timedelta(seconds=4)  # between two rounds
LONGEST_ROUND = timedelta(hours=24)  # after this, a round finishes at full speed
SAVED_UP = timedelta(minutes=1)  # how much unused pace may be spent at once

# When more than this share vanishes at once, a table may be being reloaded, so we wait for it.
FEW = 0.25
WAIT_FOR_RELOAD = timedelta(hours=24)


class ReadFailure(Struct, frozen=True):
    """A read that keeps failing, of a resource or of a list."""

    failures: int
    retry_at: datetime
    error: str


def failed(before: ReadFailure | None, error: str, backoff: Backoff, now: datetime) -> ReadFailure:
    failures = before.failures + 1 if before else 1
    return ReadFailure(failures, now + backoff.after(failures), error)


class Finder(Struct):
    name: ClassVar[str]
    backoff: ClassVar[Backoff]
    longest_pause: ClassVar[timedelta]
    pause_ratio: ClassVar[int]  # of a pause to the work before it, so that the shop feels little

    next_at: datetime | None = None
    has_queued: bool = False  # keys that it found wait to be read, and it finds no more till then
    failure: ReadFailure | None = None

    def is_due(self, now: datetime) -> bool:
        if self.failure and is_waiting(self.failure.retry_at, now, self.backoff.longest):
            return False
        is_paused = self.next_at and is_waiting(self.next_at, now, self.longest_pause)
        return self.has_queued or not is_paused

    def pause(self, took: timedelta, shortest: timedelta, now: datetime) -> None:
        self.next_at = now + min(max(took * self.pause_ratio, shortest), self.longest_pause)


class Cursor(Struct, frozen=True):
    """A place in the updated-at order that trails the newest rows by `OVERLAP`.

    It trails by rows and not by time, so no clock matters and equal timestamps cost nothing. A
    late commit, or a row from a slow clock, lands among those rows and shows as not yet `seen`.
    """

    after: str | None = None
    seen: tuple[tuple[str, str], ...] = ()

    def past(self, listed: Sequence[Listed]) -> "Cursor":
        after = listed[-OVERLAP - 1].position if len(listed) > OVERLAP else self.after
        return Cursor(after, tuple((each.key, each.updated_at) for each in listed[-OVERLAP:]))

    def unseen(self, listed: Sequence[Listed]) -> list[Listed]:
        seen = set(self.seen)
        return [each for each in listed if (each.key, each.updated_at) not in seen]


class Polling(Finder):
    name, backoff, longest_pause, pause_ratio = "poll", SHOP_COOLDOWN, timedelta(minutes=2), 10

    cursor: Cursor | None = None
    looked_back_at: datetime | None = None
    changed_at: datetime | None = None
    read_again: list[str] = []  # at the next poll
    checksums: str | None = None  # in place of the cursor, for a list that is polled by them

    def look_back_is_due(self, every: timedelta, now: datetime) -> bool:
        """The wait doubles after each change, since a late commit follows one closely."""
        if not (self.next_at and self.looked_back_at and self.changed_at):
            return True
        wait = min(abs(self.looked_back_at - self.changed_at), every * MOST_POLLS_BETWEEN_LOOKS)
        return not is_recent(self.looked_back_at, now, wait)

    def note_look_back(self, cursor: Cursor, now: datetime) -> None:
        if cursor != self.cursor:
            self.cursor, self.changed_at = cursor, now
        self.looked_back_at = now


class Scanning(Finder):
    name, longest_pause, pause_ratio = "scan", timedelta(hours=1), 50
    backoff = Backoff(longest_pause, longest_pause)  # meanwhile the comparison does its work

    whole_at: datetime | None = None  # every change before this is stored
    # Of the scan under way:
    began_at: datetime | None = None
    took: timedelta = timedelta()
    pending: str = ""  # what the shop is preparing for it
    has_changes: bool = False
    has_fewer: bool = False
    after_id: int | None = None  # once the changes are read, how far ours have been looked for

    def end(self, every: timedelta, now: datetime) -> None:
        self.pause(self.took, every, now)
        self.whole_at, self.began_at, self.after_id = self.began_at, None, None
        self.has_changes = self.has_fewer = False


class Round(Struct):
    """How far a comparison has come: through the shop's list, and then through ours."""

    after: str | None = None
    after_id: int | None = None  # None until the shop's list has ended
    began_at: datetime | None = None
    took: timedelta = timedelta()


class Comparing(Finder):
    name, backoff, longest_pause = "comparison", RESOURCE_RETRY, LONGEST_ROUND

    round: Round = field(default_factory=Round, name="place")
    is_urgent: bool = False  # this round goes at full speed
    # Of the last round that ended:
    began_at: datetime | None = None
    ended_at: datetime | None = None
    took: timedelta = timedelta()
    missing: int = 0  # resources that are kept in case they return
    removed: int = 0  # the shop's own translations, likewise
    removed_since: datetime | None = None

    def begin_at_full_speed(self) -> None:
        self.round, self.next_at, self.is_urgent = Round(), None, True

    def soonest(self, now: datetime) -> timedelta:
        """Return how long this round would last in all, if it went at full speed from now on."""
        return abs(now - (self.round.began_at or now)) + self.took

    def charge(self, cost: float, pace: float, now: datetime) -> None:
        """Put off the next step, so that steps cost `pace` a minute however long the list is."""
        start = min(max(self.next_at or now, now - SAVED_UP), now)
        self.next_at = start + min(timedelta(minutes=cost / pace), self.longest_pause)

    def end(self, now: datetime) -> None:
        """The next round begins once this one's steps are paid for."""
        self.began_at, self.ended_at, self.took = self.round.began_at, now, self.round.took
        self.round, self.is_urgent, self.failure = Round(), False, None
        paid_at = now if self.is_due(now) else self.next_at or now
        self.next_at = max(paid_at, now + SHORTEST_PAUSE)

    def accept_removal(self, removed: int, known: int, now: datetime) -> bool:
        """Say whether the shop's own translations that are gone count as removed on purpose.

        A few do at once. Many do only after a wait, whose start this notes.
        """
        self.removed_since = (
            None if _is_few(removed, known) else min(self.removed_since or now, now)
        )
        waiting = self.removed_since and is_recent(self.removed_since, now, WAIT_FOR_RELOAD)
        self.removed = removed if waiting else 0
        return not waiting


def deletion_cutoff(missing: int, known: int, now: datetime) -> datetime:
    """Return the time by which one of a list's resources must have gone, to count as deleted.

    A table that is being reloaded looks like a mass deletion, but does not stay that way.
    """
    return now if missing < known and _is_few(missing, known) else now - WAIT_FOR_RELOAD


def _is_few(missing: int, known: int) -> bool:
    return missing <= max(1, known * FEW)
