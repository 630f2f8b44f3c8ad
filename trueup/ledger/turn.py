"""Lets one of the sweep's threads compute at a time, while the others wait for an engine.

Python runs only one anyway. But SQLite's driver hands over at each value that it reads, and those
switches cost a fifth of a run's CPU time.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import RLock


class Turn:
    """Take it outside any transaction, or its holder may be waiting for that one."""

    def __init__(self, *, needed: bool) -> None:
        self._needed, self._lock = needed, RLock()

    @contextmanager
    def taken(self) -> Iterator[None]:
        try:
            if self._needed:
                self._lock.acquire()
            yield
        finally:
            self._give_up()

    @contextmanager
    def given_up(self) -> Iterator[None]:
        """Let the others compute during a wait. A thread that has no turn just waits."""
        had_it = self._give_up()
        try:
            yield
        finally:
            if had_it:
                self._lock.acquire()

    def _give_up(self) -> bool:
        with suppress(RuntimeError):  # it is not this thread's
            self._lock.release()
            return True
        return False
