"""Everything that can happen to a field, and the one function that applies it."""

from msgspec import Struct
from msgspec.structs import replace

from domain.catalog.resources import ShopText, SourceText
from domain.field.approving import Approval, approved
from domain.field.cut_field import cut_field
from domain.field.machine import Answered, after_answer, redone
from domain.field.retranslating import reconsidered, retranslated
from domain.field.shop_text import after_seeing, holding, with_live_text, without_shops_text
from domain.field.snapshots import Recovered, recovered
from domain.field.states import DIGEST_CHARACTERS, IN_DOUBT, Hold, digest
from domain.field.submissions import FieldEdit, SentenceEdit
from domain.field.submitting import with_sentence, with_text
from domain.field.whole_text import of_field
from domain.field.working_out import Field, earlier_whole, worked_out

SUPERSEDED_CHARACTERS = 10 * DIGEST_CHARACTERS


class Refreshed(Struct, frozen=True):
    """A fact outside the field has changed: a wording came or was undone, or the glossary."""


class SourceChanged(Struct, frozen=True):
    """The field has its new source already. A blank one says that it was cleared or deleted."""

    before: SourceText | None


class Redo(Struct, frozen=True):
    afresh: bool = False


class Retranslated(Struct, frozen=True):
    """Like `Redo`, as part of a change that can be undone."""

    drafts: bool  # today's engine does


class Reconsidered(Struct, frozen=True):
    """This change was undone, or counts again."""

    change: int


class Published(Struct, frozen=True):
    """The shop holds this text of ours or, with None, no text."""

    text: str | None
    beside: str | None = None  # the source's fingerprint
    source: str | None = None
    sent: str | None = None  # if the shop has tidied it


class Withdrawn(Struct, frozen=True):
    """The shop's own translation has gone from it for good."""


class Reclaimed(Struct, frozen=True):
    """A person says that the shop's text, which was in doubt, is nobody's."""


class Compared(Struct, frozen=True):
    """A check that compares fields has a note on this one or, with None, no longer has."""

    hold: Hold
    note: str | None


Event = (
    SourceChanged
    | Refreshed
    | Answered
    | Redo
    | Retranslated
    | Reconsidered
    | SentenceEdit
    | FieldEdit
    | Approval
    | ShopText
    | Published
    | Withdrawn
    | Reclaimed
    | Compared
    | Recovered
)


def apply(field: Field, event: Event) -> Field:
    """Return the field after the event. Wordings that the event adds come last in its own."""
    new = _after(field, event)
    if new is field:
        return field
    old, text = field.translation, new.translation.text
    if new.translation.published or old.published:
        if isinstance(event, SourceChanged) and event.before:
            field = replace(
                field, source=event.before, cut=cut_field(event.before, field.cut.glossary)
            )
        new = replace(new, translation=with_live_text(field, new))
    # A live shop is watched, so an earlier text there is one that a person put back.
    if old.text and old.text != text and not field.origin.live:
        known = (old.superseded or "") + digest(old.text)
        return new.having(superseded=known[-SUPERSEDED_CHARACTERS:])
    return new


def _after(field: Field, event: Event) -> Field:
    old = field.translation
    match event:
        case Answered():
            return after_answer(field, event)
        case Published(text, beside, source, sent):
            tidied = field.having(text=text) if text and sent == old.text else field
            return holding(tidied, text or None, beside if text else None, source)
        case Recovered():
            new = recovered(field, event)
            return new if field.source.text else _cleared(new)
        case _ if not field.source.text:
            return _cleared(field)
        case SourceChanged() | Refreshed():
            return worked_out(field)
        case Redo(afresh):
            return redone(field, afresh=afresh)
        case Retranslated(drafts):
            return retranslated(field, drafts=drafts)
        case Reconsidered(change):
            return reconsidered(field, change)
        case SentenceEdit():
            return with_sentence(field, event)
        case FieldEdit():
            return with_text(field, event)
        case Approval():
            return approved(field, event)
        case ShopText():
            return after_seeing(field, event)
        case Withdrawn():
            return without_shops_text(field)
        case Reclaimed():
            is_doubted = any(hold in old.holds for hold in IN_DOUBT)
            return worked_out(field.saying([of_field(field, None)])) if is_doubted else field
        case Compared(hold, note):
            findings = {code: it for code, it in {**old.findings, hold: note}.items() if it}
            return (
                field if findings == old.findings else worked_out(field.having(findings=findings))
            )


def _cleared(field: Field) -> Field:
    """A field with no source keeps its facts, in case it returns."""
    if not field.translation.fingerprint:
        return field
    return field.having(fingerprint="", earlier_whole=earlier_whole(field))
