"""Which of a language model's answers can be trusted to belong to their texts.

Right numbers prove little, since a model that skips a text goes on counting. So each answer also
quotes its text's first word, and must not carry a neighbour's tags and numbers.
"""

import re
from collections.abc import Sequence

import msgspec

from domain.sweep.engine import Segment
from domain.text.segments import as_parts, words_of
from trueup.providers.engines.openai.chat import last_object

LANDMARK = re.compile(r"</?[gx]\d+/?>|\d+")
BARE_AMPERSAND = re.compile(r"&(?!#?\w+;)")
NUMBERED = re.compile(r"\s*\d+\s*\|")
NEAR = 3  # texts; a shifted answer lands this close to its own


class _NumberedAnswer(msgspec.Struct):
    id: str | int
    quote: str = msgspec.field(default="", name="start")
    text: str = ""


class _NumberedAnswers(msgspec.Struct):
    translations: list[str | _NumberedAnswer]


def answers_in(reply: str, segments: Sequence[Segment]) -> list[str | None]:
    """Return each segment's answer, or None where it is missing or may have shifted."""
    sources = {str(number): segment.text for number, segment in enumerate(segments, 1)}
    listed = [row for row in _rows(reply) if isinstance(row, _NumberedAnswer)]
    rows = {str(row.id): row for row in listed}
    if len(rows) < len(listed) or not rows.keys() <= sources.keys():
        return [None] * len(segments)
    if _landmarks_moved(sources, rows):
        return [None] * len(segments)
    placed = rows.keys() if len(sources) == 1 else _placed(sources, rows)
    answers = {id_: BARE_AMPERSAND.sub("&amp;", rows[id_].text.strip()) for id_ in placed}
    return [answers.get(id_) or None for id_ in sources]


def lacks_numbers(reply: str) -> bool:
    """Whether the model answered with bare translations, which cannot be told from shifted ones."""
    rows = _rows(reply)
    return any(rows) and all(isinstance(row, str) for row in rows)


def _rows(reply: str) -> list[str | _NumberedAnswer]:
    found = last_object(reply, _NumberedAnswers)
    rows = found.translations if found else []
    return [_split(row) if isinstance(row, str) and NUMBERED.match(row) else row for row in rows]


def _split(row: str) -> _NumberedAnswer:
    number, *quote, text = row.split("|", 2)
    return _NumberedAnswer(number.strip(), "".join(quote), text)


def _placed(sources: dict[str, str], rows: dict[str, _NumberedAnswer]) -> set[str]:
    """Return the ids whose answers are surely their own.

    A quote that fits only its own text anchors it. One that fits others too is trusted when the
    next anchor, or the end, comes with no answer missing or misplaced before it.
    """
    letters = {id_: letters_of(text) for id_, text in sources.items()}
    placed: set[str] = set()
    waiting: list[str] = []
    in_step = True
    for id_ in sources:
        quote = letters_of(rows[id_].quote) if id_ in rows else ""
        fits = {other for other, text in letters.items() if quote and text.startswith(quote)}
        if fits == {id_}:
            placed.update([id_, *waiting])
            waiting, in_step = [], True
        elif id_ not in rows or (fits and id_ not in fits):
            waiting, in_step = [], False
        elif fits and in_step:
            waiting.append(id_)
    return placed.union(waiting)


def _landmarks_moved(sources: dict[str, str], rows: dict[str, _NumberedAnswer]) -> bool:
    """Whether the tags and numbers that one text lost turned up in a neighbour's answer."""
    before = [set(LANDMARK.findall(text)) for text in sources.values()]
    after = [set(LANDMARK.findall(rows[id_].text if id_ in rows else "")) for id_ in sources]
    changed = [at for at in range(len(before)) if before[at] != after[at]]
    return any(
        before[one] and before[one] == after[other] and abs(one - other) <= NEAR
        for one in changed
        for other in changed
    )


def letters_of(xml: str) -> str:
    return "".join(filter(str.isalnum, words_of(as_parts(xml)))).casefold()
