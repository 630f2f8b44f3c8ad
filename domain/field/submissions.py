"""A person's text as it arrives, and the one rule for when it may replace another person's."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from msgspec.structs import replace

from domain.errors import InputError
from domain.field.states import digest, sentence_id
from domain.field.wordings import Place, Wording


class Refusal(StrEnum):
    NO_SUCH_FIELD = "no_such_field"
    MOVED_ON = "moved_on"
    OVERTAKEN = "overtaken"
    OLDER = "older"
    NOT_TRANSLATED = "not_translated"
    UNSAFE = "unsafe"


_REASONS = {
    Refusal.NO_SUCH_FIELD: "It is not in the catalog.",
    Refusal.MOVED_ON: "That sentence has changed or gone since it was shown. Open it again.",
    Refusal.OVERTAKEN: "Someone has corrected it since, and their text stays.",
    Refusal.OLDER: "trueup has newer text for it, which stays.",
    Refusal.NOT_TRANSLATED: "The translation is a copy of its source.",
}


class NotTaken(InputError):
    def __init__(self, code: Refusal, reason: str = "") -> None:
        super().__init__(reason or _REASONS[code])
        self.code = code


@dataclass(frozen=True, slots=True, kw_only=True)
class Submission:
    language: str
    text: str | None  # None gives it back to the machine
    seen: str = field(default="", compare=False)  # a digest of the translation that they saw
    everywhere: bool = True  # a sentence that it corrects is corrected in other fields too
    from_file: bool = False
    written_at: datetime | None = None
    line: int = field(default=0, compare=False)  # in its file

    @property
    def identity(self) -> str:
        """A digest by which a file's row is known when it comes again."""
        return digest(f"{self.seen} {self.text}")

    def signed(self, wordings: Iterable[Wording]) -> list[Wording]:
        signature = {"seen": self.seen, "submission": self.identity, "at": self.written_at}
        return [replace(each, **signature) if self.from_file else each for each in wordings]


@dataclass(frozen=True, slots=True, kw_only=True)
class SentenceEdit(Submission):
    """One sentence in one field, as the editor has it. The text is XML."""

    place: Place
    position: int
    sentence_id: int
    in_shop: bool = False  # `everywhere` means in this field's shop


@dataclass(frozen=True, slots=True, kw_only=True)
class FieldEdit(Submission):
    """A field's whole text, as a review sheet or the markup page has it."""

    place: Place
    source: str  # the fingerprint of the source that they saw
    approves: bool = field(default=False, compare=False)
    of_draft: bool = field(default=False, compare=False)  # what they saw must be read

    @property
    def identity(self) -> str:
        return digest(f"{self.source} {self.seen} {self.approves} {self.text}")

    @property
    def label(self) -> str:
        kind, key, name = self.place
        return f"{f'row {self.line}: ' * bool(self.line)}{kind} {key!r}, {name} in {self.language}"


@dataclass(frozen=True, slots=True, kw_only=True)
class SentenceUnit(Submission):
    """A sentence with its source, as XLIFF and TMX have it. No field need hold it."""

    source: str
    context: str | None = ""  # None: its file does not say, so it serves every context
    by_machine: bool = False

    @property
    def id(self) -> int:
        return sentence_id(self.source, self.context or "")


def refuse_if_unseen(standing: Wording, new: Submission, place: Place | None) -> None:
    """Nobody replaces words that they have not seen, but a file may revise what it said before."""
    if not (new.from_file and (standing.seen, standing.place) == (new.seen, place)):
        is_older = new.written_at and standing.at and new.written_at < standing.at
        raise NotTaken(Refusal.OLDER if is_older else Refusal.OVERTAKEN)
    if new.written_at and standing.at and new.written_at < standing.at:
        raise NotTaken(Refusal.OLDER)


def earlier_copies(new: Submission, wordings: Iterable[Wording]) -> list[Wording]:
    """Return what this very row of a file said when it was imported before."""
    identity = new.identity if new.from_file else ""
    return [each for each in wordings if each.submission == identity]
