"""What people have said, and so what each sentence must read. It knows no way in."""

from collections import defaultdict
from typing import NamedTuple


class Said(NamedTuple):
    change: int
    product: int
    source: str
    text: str | None  # None gives the sentence back
    everywhere: bool


class Model:
    def __init__(self):
        self.said = []
        self.undone = set()
        self.approved = set()  # products with a text that a person approved, though it did not pair
        self.made_for = defaultdict(set)  # by a person's text, the sources that they saw beside it

    def say(self, change, product, source, text, everywhere):
        self.said.append(Said(change, product, source, text, everywhere))

    def texts_for(self, source):
        return [text for text, sources in self.made_for.items() if text and source in sources]

    def own_texts(self, product, source):
        said = (it for it in self.said if it.change not in self.undone and not it.everywhere)
        return [it.text for it in said if (it.product, it.source) == (product, source)]

    def wording(self, product, source):
        """A product's own last word on the sentence, or else the last word for every product."""
        said = [it for it in self.said if it.source == source and it.change not in self.undone]
        here = [it for it in said if it.product == product]
        if here and here[-1].text and not here[-1].everywhere:
            return here[-1].text
        return next((it.text for it in reversed(said) if it.everywhere), None)


class Broken(AssertionError):
    """An invariant does not hold. The message starts with its name."""


def must(holds, invariant, *facts):
    if not holds:
        raise Broken(f"{invariant}: {facts}")
