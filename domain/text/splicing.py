"""Puts translated sentences into a field's own text, and copies everything else as it is."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence

from domain.text.passages import CLOSE, OPEN, takes_no_space
from domain.text.segments import Parts, Sentence

Change = tuple[Sentence, Parts]

_GAP = re.compile(rf"[\s{OPEN}{CLOSE}]++(?=[^\x00-\x04])")  # between two sentences of a paragraph


def splice(text: str, translations: Iterable[Change]) -> str:
    labels: list[Change] = []
    body: list[Change] = []
    for change in translations:
        sentence, parts = change
        if parts != sentence.parts or any(each.replaced for each in sentence.placeholders.values()):
            (labels if sentence.passage.inside_tag else body).append(change)
    if not labels:
        return _spliced(text, 0, len(text), body)
    labels.sort(key=lambda each: each[0].start)
    return _spliced(_Labelled(text, labels), 0, len(text), body)


class _Labelled:
    """A field whose slices have their labels translated, so that an `alt` moves with its tag."""

    def __init__(self, text: str, labels: Sequence[Change]) -> None:
        self.text = text
        self.labels = labels
        self.starts = [sentence.start for sentence, _ in labels]

    def __getitem__(self, span: slice) -> str:
        first, last = bisect_left(self.starts, span.start), bisect_left(self.starts, span.stop)
        return _spliced(self.text, span.start, span.stop, self.labels[first:last])


def _spliced(field: str | _Labelled, at: int, end: int, changes: Sequence[Change]) -> str:
    pieces: list[str] = []
    for sentence, parts in changes:
        escape = sentence.passage.escape
        pieces += field[at : sentence.start], escape(parts[0])
        if len(parts) > 1:
            for name, words in zip(parts[1::2], parts[2::2], strict=True):
                held = sentence.placeholders[name]
                kept = escape(held.shown) if held.replaced else field[held.start : held.end]
                pieces += kept, escape(words)
        at, last = sentence.end, parts[-1][-1:] or _last_character(parts)
        if last > "~" and takes_no_space(last):
            for space, after in _spaces_after(sentence):
                pieces.append(field[at:space])
                at = after
        elif sentence.touches_next and not last.isspace():
            pieces.append(" ")
    # A stray `<` must not meet a new neighbour and become a tag.
    if "<\0" in "\0".join([*pieces, ""]):
        pieces = [piece + " " if piece.endswith("<") else piece for piece in pieces]
    return "".join(pieces) + field[at:end]


def _last_character(parts: Parts) -> str:
    return (parts[-1] or "".join(parts[::2]))[-1:]


def _spaces_after(sentence: Sentence) -> list[tuple[int, int]]:
    """Return the field's spaces before the next sentence, which only the source's script needs."""
    text, starts = sentence.passage.text, sentence.passage.starts
    gap = _GAP.match(text, bisect_left(starts, sentence.end))
    if gap is None or takes_no_space(_last_character(sentence.parts)):
        return []
    return [(starts[at], starts[at + 1]) for at in range(*gap.span()) if text[at].isspace()]
