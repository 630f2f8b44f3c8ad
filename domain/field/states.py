"""What is stored of a field in one language. Only `domain.field.events.apply` changes it."""

import unicodedata
from collections.abc import Mapping
from enum import StrEnum
from hashlib import blake2b
from typing import NamedTuple

from msgspec import Struct

from domain.catalog.resources import Format, Kind, Origin, fingerprint, with_line_feeds
from domain.errors import InputError

DIGEST_CHARACTERS = 10
_CONTROLS = bytes(code for code in range(32) if chr(code) not in "\t\n")


class State(StrEnum):
    MISSING = "missing"
    STALE = "stale"
    REVIEW = "review"
    FRESH = "fresh"
    UNKNOWN = "unknown"


def typed_states(typed: str) -> set[State] | None:
    """Read a list such as `missing,stale`. An empty one is None: every state."""
    names = typed.lower().replace(",", " ").split()
    if unknown := [name for name in names if name not in list(State)]:
        raise InputError(f"{unknown[0]!r} is not a state: there are {', '.join(State)}")
    return set(map(State, names)) or None


class Hold(StrEnum):
    """Why text waits for a person. Of several reasons, the first here is shown."""

    FAILED_CHECK = "failed_check"
    UNFIT = "unfit"  # the shop cannot store it
    ALIKE = "alike"  # two of a product's options read the same
    ALIKE_ELSEWHERE = "alike_elsewhere"  # and in a file that does not say whose options they are
    ONE_TRANSLATION = "one_translation"  # the shop shows another field's words for this string
    FIGURES_CHANGED = "figures_changed"  # under a person's text
    DISPUTED = "disputed"
    MAYBE_OURS = "maybe_ours"
    MAYBE_A_COPY = "maybe_a_copy"
    UNREAD_EDIT = "unread_edit"
    SOURCE_CHANGED = "source_changed"  # under a person's text
    ROUGH_DRAFT = "rough_draft"
    DRAFT = "draft"
    SETTING = "setting"
    POLICY = "policy"


FAULTS = tuple(Hold)[: tuple(Hold).index(Hold.DISPUTED)]  # something is known to be wrong
IN_DOUBT = (Hold.MAYBE_OURS, Hold.MAYBE_A_COPY)  # a shop's text that may not be a person's
UNREAD = (Hold.ROUGH_DRAFT, Hold.DRAFT, Hold.SETTING, Hold.POLICY)  # reading it is enough
MUST_BE_READ = (Hold.ROUGH_DRAFT, Hold.UNREAD_EDIT)

_KEEP_OR_RECLAIM = "Approve it to keep it. `trueup shop reclaim` replaces all that is in doubt."
_DRAFT = "A draft by {engine}: read it before it is published."
_NOTES = {
    Hold.FIGURES_CHANGED: (
        "A person's sentence no longer fits its changed source: a link or number differs."
    ),
    Hold.DISPUTED: "The shop has other text for this field, shown as the suggestion.",
    Hold.MAYBE_OURS: (
        f"After a restore, this may be trueup's text or a person's. {_KEEP_OR_RECLAIM}"
    ),
    Hold.MAYBE_A_COPY: f"This may be an untranslated copy of the source. {_KEEP_OR_RECLAIM}",
    Hold.UNREAD_EDIT: (
        "A person edited part of a draft, or of text that has changed since: "
        "read all of it before it is published."
    ),
    Hold.SOURCE_CHANGED: "The source changed after a person wrote or approved this text.",
    Hold.ROUGH_DRAFT: _DRAFT,
    Hold.DRAFT: _DRAFT,
    Hold.SETTING: (
        "This may be an app's setting, which a translation breaks. Approve it if it is text."
    ),
    Hold.POLICY: "The review setting is 'always'.",
}

Holds = Mapping[Hold, str]  # each with its own note, or with "" for the usual one
NO_HOLDS: Holds = {}


def note_on(holds: Holds, engine: str = "") -> str | None:
    first = next((hold for hold in Hold if hold in holds), None)
    return first and (holds[first] or _NOTES[first].format(engine=engine))


class By(StrEnum):
    """Whose words a sentence, or a whole field, shows."""

    MACHINE = "machine"
    SHOP = "shop"  # the shop's own translation, of this field or of the sentence in another
    SHARED = "shared"  # a person's, for every field
    APPROVED = "approved"  # the machine's, which a person made theirs
    ONLY_HERE = "only_here"

    @property
    def is_person(self) -> bool:
        return self not in (By.MACHINE, By.SHOP)


class Spot(NamedTuple):
    """A sentence in a field's source."""

    key: int  # the `sentence_id` of its words
    nth: int  # among the field's sentences with those words
    context: str


class Line(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """One sentence of a field. Texts are XML. It is stored, so only append to it."""

    key: int
    machine: str | None = None
    glossary: int = 0  # the `Unit.glossary` that the machine obeyed; 0 once it must be redone
    hold: Hold | None = None  # of the machine's text
    failure: str | None = None  # the check that the machine's text failed
    reuses: bool = False  # the shop's translation stands in for the machine's
    was: tuple[Spot, ...] = ()  # the sentences with a person's wording that this one replaced
    # These two are worked out.
    by: By = By.MACHINE
    cover: str | None = None  # what stands over the machine's text

    @property
    def text(self) -> str | None:
        return self.machine if self.cover is None else self.cover


class Translation(Struct, frozen=True, gc=False):
    # These follow from the facts below and from people's wordings: see `working_out`.
    text: str = ""
    state: State = State.MISSING
    due: bool = True  # an engine has work to do
    holds: Holds = NO_HOLDS
    whole: By | None = None  # the text is not by the sentence, and is the shop's or a person's
    suggestion: str | None = None
    stand_in: str | None = None  # fit to publish while a person's outdated figures wait
    outdated: bool = False  # the shop shows a number, date or link that the source has changed
    # The source, which is "" while the field is cleared, and the machine's part.
    fingerprint: str = ""
    context: str = ""
    lines: tuple[Line, ...] = ()
    earlier_whole: str | None = None  # fingerprint of a source that had a whole wording
    engine: str = ""
    draft: bool = False  # approved or not, a better engine may redo it
    findings: Holds = NO_HOLDS  # of the checks that compare it with other fields
    # What the shop holds, and the source that it stood beside. Each has a fingerprint, and is
    # kept in full once it is no longer this field's own.
    published: str | None = None
    published_for: str | None = None
    live_text: str | None = None
    live_source: str | None = None
    superseded: str | None = None  # digests of earlier texts, which an old export may bring back

    @property
    def has_peoples_words(self) -> bool:
        return self.whole is By.ONLY_HERE or any(line.by.is_person for line in self.lines)

    @property
    def has_machines_words(self) -> bool:
        return not (self.whole or (self.lines and all(line.by.is_person for line in self.lines)))

    @property
    def pinned(self) -> set[int]:
        """Return the sentences that keep this field's own text, whatever is said for all."""
        lines = self.lines if self.fingerprint else ()
        return {line.key for line in lines if self.whole or line.by is By.ONLY_HERE}

    @property
    def must_be_read(self) -> bool:
        return bool(self.holds) and any(hold in self.holds for hold in MUST_BE_READ)

    @property
    def note(self) -> str | None:
        return note_on(self.holds, self.engine) if self.state is State.REVIEW else None

    @property
    def unpublished(self) -> str | None:
        """Return the text that a live shop should be given, if it lacks any."""
        if self.state is State.UNKNOWN:  # the shop's own text, unless other text took its place
            return self.text if self.published not in (None, fingerprint(self.text)) else None
        if self.state is not State.FRESH:
            return self.stand_in if self.outdated else None
        is_live = (self.published, self.published_for) == (fingerprint(self.text), self.fingerprint)
        return None if is_live else self.text


UNTRANSLATED = Translation()


class Entry(Struct, frozen=True, gc=False):
    """One field in one language, as an export or the page shows it."""

    kind: Kind
    key: str
    field: str
    language: str
    source: str
    translation: str | None
    state: State
    note: str | None = None
    suggestion: str | None = None
    origin: Origin = Origin.PLAIN_CSV
    format: Format = Format.PLAIN
    reference: str = ""
    must_be_read: bool = False


def digest(text: str) -> str:
    """Return a short fingerprint that survives a spreadsheet's changes of line ends and accents."""
    printable = with_line_feeds(text).encode().translate(None, _CONTROLS).decode()
    return fingerprint(unicodedata.normalize("NFC", printable))[:DIGEST_CHARACTERS]


def sentence_id(text: str, context: str = "") -> int:
    hashed = blake2b(f"{context}\0{text}".encode(), digest_size=8).digest()
    return int.from_bytes(hashed) >> 1
