"""What the sweep asks of a translation engine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Protocol

from domain.check_names import Check
from domain.languages import Pair

JUDGE = "judge"  # the name of the engine that reads translations, and answers with verdicts
SOUND = "ok"  # its verdict on a translation with no serious error; any other says what is wrong

Pairs = tuple[tuple[str, str], ...]  # each is a text in the source language, and its translation


@dataclass(slots=True)  # nothing changes one, but a frozen one takes three times as long to make
class Segment:
    """A sentence or short block, the unit that is sent, paid for and remembered.

    `text` is a well-formed XML fragment: `&`, `<` and `>` are escaped, `<g1>…</g1>` stands for a
    pair of inline tags, and `<x1/>` for anything that must come back untouched.
    """

    text: str
    context: str = ""  # changes the meaning, so it is part of the memory's key
    alone: bool = False  # a second try, to be sent in a call of its own
    about: str = field(default="", compare=False)  # only a hint: see `Item.about`
    terms: Pairs = ()  # the glossary's terms to translate that `text` holds
    # Whether an answer passes the checks.
    accepts: Callable[[str], bool] = field(default=bool, compare=False, repr=False)
    objection: str = field(default="", compare=False)  # the judge's, to the first try

    def beside(self, translation: str) -> "Segment":
        """Return what a judge is asked: both texts, each on a line. Neither has a line's end."""
        return Segment(f"{self.text}\n{translation}", self.context, terms=self.terms)

    def __hash__(self) -> int:
        return hash(self.text)  # which a string keeps, so the many look-ups are quick


@dataclass(frozen=True, slots=True)
class Target:
    """A language pair, and how the shop wants to sound in it."""

    source: str
    language: str
    formality: str = ""  # "formal", "informal", or the engine's default
    tone: str = ""
    has_sibling: bool = False  # another target is the same language, as pt-BR is to pt-PT
    skip_checks: frozenset[Check] = frozenset()
    terms: Pairs = field(default=(), compare=False)  # all of the glossary's terms to translate
    examples: Pairs = field(default=(), compare=False)  # sentences that people corrected
    patient: bool = field(default=False, compare=False)  # a backlog, which may wait to cost less

    @property
    def pair(self) -> Pair:
        return Pair(self.source, self.language)

    @property
    def same_language(self) -> bool:
        return self.pair.same_language


class Engine(Protocol):
    """Safe to share between threads. It never retries: the ledger decides that."""

    name: str  # "local", "deepl" or "openai"; also the provider of its cooldown
    paid: bool  # its characters count against `daily_characters`
    drafts: bool  # its text is not fit to publish unread
    keeps_tags: bool  # when false it is given no `<g1>` or `<x1/>`, only the text between them

    def check(self) -> str:
        """Test the key and the server, translating nothing, and describe them in a short line.

        Raises a ProviderError or an InputError.
        """

    def shutdown_date(self) -> date | None:
        """Return the day on which the provider ends the model, if it names one. One free call."""
        return None

    def model_for(self, target: Target) -> str:
        """Name the model that would do this pair. Quick after the first call, and never billed.

        Raises InputError, with what to do about it, for a pair that the engine cannot do.
        """

    def is_rough(self, target: Target) -> bool:
        """Whether its drafts of this pair get too much wrong to be approved unread."""
        return False

    def prepare(self, target: Target) -> None:
        """Do now whatever slow set-up the first call would, such as downloading a model."""
        return

    def style(self, target: Target) -> str:
        """Return the part of the target's tone and formality that goes into the memory's key."""

    def calls(self, segments: Sequence[Segment]) -> list[list[Segment]]:
        """Split segments into groups that each fit one call to `translate`."""

    def translate(self, segments: Sequence[Segment], target: Target) -> list[str | None]:
        """Make one call. Answers are XML fragments in order; None is one that did not come back.

        Raises a ProviderError. A plain `Refused` means that one of these segments is the cause.
        """
