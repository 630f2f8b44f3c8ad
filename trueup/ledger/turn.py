"""Lets one of the sweep's threads compute at a time, while the others wait for an engine.

Python runs only one anyway. But SQLite's driver hands over at each value that it reads, and those
switches cost a fifth of a run's CPU time.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock, get_ident


class Turn:
    """Take it outside any transaction, or its holder may be waiting for that one."""

    def __init__(self, *, needed: bool) -> None:
        self._needed, self._lock, self._holder = needed, Lock(), 0

    @contextmanager
    def taken(self) -> Iterator[None]:
        if self._needed:
            self._take()
        try:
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
                self._take()

    def _take(self) -> None:
        self._lock.acquire()
        self._holder = get_ident()

    def _give_up(self) -> bool:
        if is_ours := self._holder == get_ident():
            self._holder = 0
            self._lock.release()
        return is_ours
