"""Finds what became of each sentence when a field's source changed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from domain.field.cut_field import Unit
from domain.field.states import Spot

ALIKE = 0.45  # the share of letter triples that a reworded sentence keeps
JOINED = 0.7  # and the share of its own that is found in a sentence that it was joined into
NEIGHBOURS = 25  # new sentences, to each side of its place, that an old one is compared with


def kept(old: Sequence[Spot], new: Sequence[Unit]) -> dict[int, int]:
    """Return the new position of each sentence that is still there."""
    now = {unit.spot[:2]: at for at, unit in enumerate(new)}
    return {at: now[spot[:2]] for at, spot in enumerate(old) if spot[:2] in now}


def reworded(
    old: Sequence[Spot], sources: Mapping[int, str], new: Sequence[Unit]
) -> dict[int, int]:
    """Return the new position of those of `sources`, by old position, that were reworded.

    They pair by likeness. One that is like no new sentence pairs with what took its place.
    """
    same = kept(old, new)
    gone = [at for at in range(len(old)) if at not in same]
    added = sorted(set(range(len(new))) - set(same.values()))
    scores = sorted(_scores(gone, sources, added, new), key=lambda score: -score[0])
    found: dict[int, int] = {}
    taken: set[int] = set()
    for likeness, _, was, now in scores:
        if likeness >= ALIKE and was not in found and now not in taken:
            found[was] = now
            taken.add(now)
    for _, share, was, now in scores:
        if share >= JOINED:
            taken.add(found.setdefault(was, now))
    before = _gaps(len(old), same, set(found))
    after = _gaps(len(new), {at: at for at in same.values()}, taken)
    for anchor, run in before.items():
        if len(run) in (1, len(after[anchor])):
            found |= {a: b for a, b in zip(run, after[anchor], strict=False) if a in sources}
    return found


def _scores(
    gone: Sequence[int], sources: Mapping[int, str], added: Sequence[int], new: Sequence[Unit]
) -> Iterator[tuple[float, float, int, int]]:
    triples: dict[int, set[str]] = {}
    for rank, was in enumerate(gone):
        if one := _triples(sources.get(was, "")):
            middle = rank * len(added) // len(gone)
            for now in added[max(middle - NEIGHBOURS, 0) : middle + NEIGHBOURS]:
                other = triples.get(now) or triples.setdefault(now, _triples(new[now].text))
                common = len(one & other)
                likeness, share = 2 * common / (len(one) + len(other)), common / len(one)
                if likeness >= ALIKE or share >= JOINED:
                    yield likeness, share, was, now


def _gaps(count: int, anchors: Mapping[int, int], paired: set[int]) -> dict[int, list[int]]:
    """Group the unpaired positions by the new position of the unchanged sentence before them."""
    gaps, anchor = defaultdict(list), -1
    for at in range(count):
        anchor = anchors.get(at, anchor)
        if at not in anchors and at not in paired:
            gaps[anchor].append(at)
    return gaps


def _triples(text: str) -> set[str]:
    folded = text.casefold()
    return {folded[at : at + 3] for at in range(len(folded) - 2)}
