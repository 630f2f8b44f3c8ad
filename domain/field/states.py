"""A field's translation, and the state that follows from it and its source."""

import unicodedata
from enum import StrEnum

from msgspec import Struct

from domain.catalog.resources import Format, Kind, Origin, fingerprint, with_line_feeds
from domain.errors import InputError
from domain.translation.lines import Hold as Hold
from domain.translation.lines import Line

# The local engine falls back on it, and it gets too much wrong to publish unread.
FALLBACK_MODEL = "t5-small"
SUGGESTION_FAILED = "The source changed, and the suggestion failed a check."
_KEEP_OR_RECLAIM = "Approve it to keep it. `trueup shop reclaim` replaces all that is in doubt."
MAYBE_OURS = f"After a restore, this may be trueup's text or a person's. {_KEEP_OR_RECLAIM}"
MAYBE_A_COPY = f"This may be an untranslated copy of the source. {_KEEP_OR_RECLAIM}"
IN_DOUBT = (MAYBE_OURS, MAYBE_A_COPY)  # the notes on a shop's text that may not be a person's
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


class Author(StrEnum):
    MACHINE = "machine"  # of one sentence at least; the others may be people's
    PERSON = "person"
    SHOP = "shop"  # it was there already, and nobody knows which source it was made from


class Translation(Struct, frozen=True, gc=False):
    text: str
    author: Author
    fingerprint: str  # of the source that it was made from, or that it arrived beside
    engine: str = ""
    draft: bool = False  # approved or not, a better engine may redo it
    hold: Hold | None = None
    note: str | None = None
    redo: bool = False  # its engine or glossary terms have changed, or a person asked
    suggestion: str | None = None  # the machine's, beside a person's text whose source changed
    suggestion_fingerprint: str | None = None
    maybe_ours: bool = False  # found in the shop where we would have written; see `reclaiming`
    # One for each sentence. Empty for text that stays whole; None if nobody has tried to cut it.
    lines: tuple[Line, ...] | None = None
    earlier_source: str | None = None
    published: str | None = None  # fingerprint of the text that the shop last had
    published_fingerprint: str | None = None  # and of the source that it stood beside
    sheet_row: str | None = None  # where a person typed it, if in a review sheet
    superseded: str | None = None  # digests of its latest earlier texts, one after another

    @property
    def is_persons(self) -> bool:
        """Whether a person wrote or approved any of it, in this very field."""
        return self.author is Author.PERSON or any(line.by.is_own for line in self.lines or ())

    @property
    def has_peoples_words(self) -> bool:
        """Whether it is a person's, or holds a correction that was made in another field."""
        return self.is_persons or any(line.by.is_person for line in self.lines or ())

    @property
    def must_be_read(self) -> bool:
        """Whether it holds a draft of the fallback model that nobody has approved."""
        if self.hold is None or FALLBACK_MODEL not in self.engine:
            return self.is_edited_draft
        unread = (line.hold and not line.by.is_person for line in self.lines or ())
        return self.hold is Hold.DRAFT or not self.lines or any(unread)

    @property
    def is_edited_draft(self) -> bool:
        """Whether a person changed some of such a draft, and it is not known which sentences."""
        return self.hold is Hold.DRAFT and self.author is Author.PERSON

    @property
    def suggests_shops_text(self) -> bool:
        """Whether the suggestion is what the shop holds, which no engine can write again."""
        return bool(self.note and not self.note.startswith((SUGGESTION_FAILED, *IN_DOUBT)))

    @property
    def has_outdated_line(self) -> bool:
        return self.hold is not None and any(line.written_for for line in self.lines or ())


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


# Below, `source` is the fingerprint of the field's source as it is now.


def state_of(translation: Translation | None, source: str) -> State:
    if translation is None:
        return State.MISSING
    outdated = translation.fingerprint != source
    if translation.author is Author.MACHINE:
        if (outdated or translation.redo) and not translation.has_outdated_line:
            return State.STALE
        return State.REVIEW if translation.hold else State.FRESH
    if outdated or translation.is_edited_draft:
        return State.REVIEW
    return State.FRESH if translation.author is Author.PERSON else State.UNKNOWN


def needs_engine(translation: Translation | None, source: str) -> bool:
    if translation is None:
        return True
    if translation.author is Author.MACHINE:
        return translation.redo or translation.fingerprint != source
    # Where our text was due anyway, ask at once whether this is it, and after a restore too.
    # Else wait for a new source.
    if translation.maybe_ours and (translation.author is Author.PERSON or translation.redo):
        return True
    return source not in (translation.fingerprint, translation.suggestion_fingerprint)


def needs_publishing(translation: Translation | None, source: str) -> bool:
    if translation is None or state_of(translation, source) is not State.FRESH:
        return False
    in_shop = (translation.published, translation.published_fingerprint)
    return in_shop != (fingerprint(translation.text), source)


def note_on(translation: Translation | None, source: str) -> str | None:
    """Return why it waits in review, or None if it does not."""
    if translation is None or state_of(translation, source) is not State.REVIEW:
        return None
    if translation.is_edited_draft:
        return f"An edited draft by {FALLBACK_MODEL}: read all of it before it is published."
    if translation.hold is Hold.DRAFT:
        return f"A draft by {translation.engine}: read it before it is published."
    if translation.hold is Hold.SETTING:
        return "This may be an app's setting, which a translation breaks. Approve it if it is text."
    if translation.hold is Hold.POLICY:
        return "The review setting is 'always'."
    return translation.note or "The source changed after a person wrote or approved this text."


def suggestion_for(translation: Translation | None, source: str) -> str | None:
    if translation is None or translation.suggestion_fingerprint != source:
        return None
    return translation.suggestion
