"""Fills calls with segments."""

from collections.abc import Callable, Iterable

from domain.sweep.engine import Segment


def packed(
    segments: Iterable[Segment],
    *,
    count: int,
    size: int,
    size_of: Callable[[Segment], int] = lambda segment: len(segment.text),
) -> list[list[Segment]]:
    """Calls of at most `count` segments and `size` in all. One too large for any goes alone."""
    calls: list[list[Segment]] = []
    filling: list[Segment] = []
    used = 0
    for segment in segments:
        needs = size_of(segment)
        if segment.alone or needs > size:
            calls.append([segment])
            continue
        if not filling or len(filling) == count or used + needs > size:
            filling, used = [], 0
            calls.append(filling)
        filling.append(segment)
        used += needs
    return calls
