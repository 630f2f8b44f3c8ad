"""The rate at which jobs finish, measured between looks at the overview."""

from collections import deque
from datetime import datetime, timedelta
from threading import Lock

WINDOW = timedelta(minutes=5)
SHORTEST = timedelta(seconds=1)


class Pace:
    def __init__(self) -> None:
        self._looks: deque[tuple[datetime, float]] = deque()
        self._lock = Lock()

    def jobs_per_second(self, done: float, now: datetime, *, idle: bool) -> float | None:
        """`done` counts every job so far. None until there are two looks to compare."""
        with self._lock:
            looks = self._looks
            if idle:
                looks.clear()
            # Time before the first job finished says nothing about the rate since.
            while looks and (
                now - looks[0][0] > WINDOW or (len(looks) > 1 and looks[0][1] == looks[1][1])
            ):
                looks.popleft()
            if not looks or now - looks[-1][0] >= SHORTEST:
                looks.append((now, done))
            since, done_before = looks[0]
        return (done - done_before) / (now - since).total_seconds() if now > since else None
