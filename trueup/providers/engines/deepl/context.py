"""DeepL reads one context for a whole request, so this decides which texts travel together."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from domain.catalog.item import TITLE_CONTEXT
from domain.sweep.engine import Segment

LONGEST_NOTE = 200  # characters, of a context and of what is said about a product


def groups(segments: Iterable[Segment]) -> Iterable[list[Segment]]:
    """Group segments by context. Titles of all categories share a group, or calls would be tiny.

    A title that occurs in two categories goes into two groups, to get two answers.
    """
    grouped: dict[str | int, list[Segment]] = defaultdict(list)
    titles: Counter[str] = Counter()
    for segment in segments:
        if segment.context.startswith(TITLE_CONTEXT):
            titles[segment.text] += 1
            grouped[titles[segment.text]].append(segment)
        else:
            grouped[segment.context].append(segment)
    return grouped.values()


def context_for(segments: Sequence[Segment]) -> str:
    """Say what the texts are, and describe each product that they come from. It is not billed."""
    return "\n".join(dict.fromkeys(note for each in segments for note in notes_on(each)))


def notes_on(segment: Segment) -> list[str]:
    notes = (segment.context, segment.about.replace("\n", ": "))
    return [note[:LONGEST_NOTE] for note in notes if note]
