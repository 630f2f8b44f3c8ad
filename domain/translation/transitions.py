"""What a field's translation becomes when a person, the shop or a new engine has its say.

`source` is always the fingerprint of the field's source as it is now.
"""

from msgspec.structs import replace

from domain.catalog.resources import ShopText, fingerprint
from domain.field.states import (
    DIGEST_CHARACTERS,
    MAYBE_A_COPY,
    Author,
    Translation,
    digest,
    needs_engine,
)
from domain.translation.lines import By, Hold

SUPERSEDED_CHARACTERS = 10 * DIGEST_CHARACTERS


def should_be_redone(translation: Translation, model: str, *, drafts: bool) -> bool:
    """Whether `model` should redo this machine text: another's in review, or any lesser draft.

    A draft engine never replaces a better one's text, as it is what a forgotten variable selects.
    """
    waits = translation.hold is not None
    lesser = (waits and translation.draft) if drafts else (waits or translation.draft)
    return lesser and translation.engine != model


def marked_for_redo(old: Translation) -> Translation:
    """Ask for the machine's part again, and drop what it wrote beneath people's sentences."""
    lines = old.lines and tuple(line.without_machine() for line in old.lines)
    if old.author is not Author.MACHINE:
        suggested_for = old.suggestion_fingerprint if old.suggests_shops_text else None
        return replace(old, lines=lines, suggestion_fingerprint=suggested_for)
    needs_machine = not lines or not all(line.is_settled for line in lines)
    return replace(old, lines=lines, redo=old.redo or needs_machine)


def after_new_context(old: Translation) -> Translation:
    """Keep the corrections that were shared under its last context, until another replaces them."""
    lines = old.lines and tuple(
        line.covered(line.person, By.APPROVED) if line.by is By.SHARED else line
        for line in old.lines
    )
    return replace(old, lines=lines)


def after_person(old: Translation | None, text: str, seen: str, source: str) -> Translation:
    """Make a whole field a person's, for the source that they saw. If that changed, it waits."""
    earlier_source = old.earlier_source if old and seen != source else None
    new = Translation(text, Author.PERSON, seen, earlier_source=earlier_source, lines=())
    return in_place_of(old, new)


def edited_draft(old: Translation | None, text: str, seen: str, source: str) -> Translation:
    """Keep a person's whole text, but in review, since it may still have unread sentences."""
    return replace(after_person(old, text, seen, source), hold=Hold.DRAFT)


def after_shop(old: Translation | None, found: ShopText, source: str) -> Translation | None:
    """Return what to store on seeing the shop's text, or None when it tells nothing new.

    A shop records no author, so a person's edit shows only as text that we have not seen there.
    """
    seen = fingerprint(found.text)
    if found.by_machine or not found.text.strip() or (old and seen == old.published):
        return None
    beside = "" if found.outdated or found.may_be_copy else source
    if old and (seen == fingerprint(old.text) or digest(found.text) in (old.superseded or "")):
        return replace(old, published=seen, published_fingerprint=beside)
    if old and old.is_persons and old.published != fingerprint(old.text):
        # Two people's texts, and nothing says which is the later: neither may be lost.
        return replace(
            old,
            author=Author.PERSON,
            hold=None,
            lines=(),
            fingerprint="",
            note="The shop has other text for this field, shown as the suggestion.",
            suggestion=found.text,
            suggestion_fingerprint=source,
            published=seen,
            published_fingerprint=beside,
        )
    author = Author.PERSON if old and old.published else Author.SHOP
    new = Translation(found.text, author, beside, published=seen, published_fingerprint=beside)
    if found.may_be_copy:
        new = replace(new, note=MAYBE_A_COPY)
    is_ours_to_write = old is None or old.author is Author.MACHINE
    if is_ours_to_write and (found.after_restore or (found.is_later and needs_engine(old, source))):
        return replace(new, maybe_ours=True, redo=found.after_restore)
    return new


def remembering_old_text(old: Translation | None, new: Translation) -> Translation:
    """Return `new` with a digest of the text it replaces, which an old export may bring back."""
    if old is None:
        return new
    known = (old.superseded or "") + (digest(old.text) if old.text != new.text else "")
    return replace(new, superseded=known[-SUPERSEDED_CHARACTERS:] or None)


def in_place_of(old: Translation | None, new: Translation) -> Translation:
    """Return the new translation with what is known of the shop's copy of the old."""
    if old is None:
        return new
    return replace(new, published=old.published, published_fingerprint=old.published_fingerprint)
