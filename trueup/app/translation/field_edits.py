"""Stores edits of whole fields, and shares the sentences that they changed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from msgspec import structs
from sqlalchemy import Connection

from domain.catalog.item import Item
from domain.catalog.resources import MAX_FIELD_CHARACTERS, Kind
from domain.errors import InputError
from domain.field.cut_field import cut_field
from domain.field.states import digest
from domain.glossary.terms import Glossary
from domain.text.edits import problem_with
from domain.translation import approval
from domain.translation.changes import Change, Place
from domain.translation.edit import Edit
from domain.translation.editing import Edited, read_edit
from domain.translation.item_checks import length_problem
from domain.translation.lines import Hold
from domain.translation.transitions import after_person, edited_draft
from trueup.app.translation.places import sentence_change, whole_change
from trueup.ledger.translation import catalog, items, terms
from trueup.ledger.translation.sharing import catch_up, share

Wordings = dict[tuple[str, int], str]  # a sheet's first text, by language and sentence id

OVERTAKEN = "was left out: someone has changed it since this sheet was exported. Export a new one."
STILL_A_DRAFT = "waits in review: the rest is a draft. Once it is read, set 'state' to approved."


def apply_edits(
    connection: Connection, edits: Sequence[Edit], now: datetime, wordings: Wordings | None = None
) -> tuple[int, list[str]]:
    """Store a few edits. Return their number, and notices. A broken one is an InputError."""
    taken, notices, wordings = 0, [], {} if wordings is None else wordings
    changes: dict[str, list[Change]] = defaultdict(list)
    by_key, glossaries = edited_items(connection, edits), terms.glossaries(connection)
    with_suggestions = [
        item
        for item in by_key.values()
        if any(text.suggestion for text in item.translations.values())
    ]
    with items.saving(connection, list(by_key.values()), now):
        for edit in edits:
            item = by_key.get((edit.kind, edit.key))
            if item is None or edit.field not in item.sources:
                notices.append(f"{edit.label} is not in the catalog, so was left out.")
                continue
            old = item.translations.get((edit.language, edit.field))
            if edit.repeats_an_import(old):
                continue
            made = _apply(item, edit, glossaries[edit.language], wordings, now)
            if made is None:
                if old and old.text != edit.text:
                    notices.append(f"{edit.label} {OVERTAKEN}")
                continue
            changes[edit.language] += made
            taken += 1
            if edit.fingerprint != item.fingerprints[edit.field]:
                notices.append(f"{edit.label} waits in review: its source has changed.")
            elif item.translations[edit.language, edit.field].hold is Hold.DRAFT:
                notices.append(f"{edit.label} {STILL_A_DRAFT}")
        catch_up(connection, with_suggestions)  # they do not say which sentences were shared
    for made in changes.values():
        share(connection, made, now)
    return taken, notices


def edited_items(connection: Connection, edits: Sequence[Edit]) -> dict[tuple[Kind, str], Item]:
    return catalog.load_by_key(connection, {(edit.kind, edit.key) for edit in edits})


def problem_in_edit(item: Item, edit: Edit) -> str | None:
    """Return why the text cannot be stored. It is compared only with the source that was seen."""
    if edit.field not in item.sources:
        return None
    if not edit.text.strip() or "\0" in edit.text or len(edit.text) > MAX_FIELD_CHARACTERS:
        return "the translation is empty, too long or not text"
    if edit.fingerprint != item.fingerprints[edit.field]:
        return None
    old = item.translations.get((edit.language, edit.field))
    is_for_this_source = old and old.fingerprint == edit.fingerprint and not old.has_outdated_line
    if old and is_for_this_source and old.text == edit.text:
        return None
    problem = problem_with(item.sources[edit.field], edit.text)
    return problem or length_problem(item, edit.field, edit.text)


def _apply(
    item: Item, edit: Edit, glossary: Glossary, wordings: Wordings, now: datetime
) -> list[Change] | None:
    """Set the edited translation, and return what it changed. None if it has been overtaken."""
    source, old = item.sources[edit.field], item.translations.get((edit.language, edit.field))
    field = cut_field(source, glossary)
    saw_this_source = edit.fingerprint == field.fingerprint
    is_new_text = old is None or old.text != edit.text
    edited, unread = None, edit.leaves_unread(old)
    if saw_this_source and is_new_text:
        again = old is not None and edit.follows(old)
        edited = read_edit(field, old, edit.text, edit.shown, again=again, unread=unread)
    if edit.is_overtaken_by(old, field.fingerprint) and not (edited and edited.spares_people):
        return None
    if problem := problem_in_edit(item, edit):
        raise InputError(f"{edit.label}: {problem}")
    changes = []
    wrote_it_all = saw_this_source and len(field.units) == 1 and digest(edit.text) != edit.shown
    if unread and old and saw_this_source and not is_new_text:
        new = old
    elif unread and not wrote_it_all and not (edited and edited.tells_apart_the_draft(old)):
        new = edited_draft(old, edit.text, edit.fingerprint, field.fingerprint)
    elif edited:
        edited = _limit_sharing(edited, edit, wordings)
        new = edited.stored(field, old, edit.text)
        for each in edited.changed:
            if each.shared or edited.lines:
                place = Place(item.id, edit.field, each.position)
                change = sentence_change(field, place, old, each.old, each.text, now)
                changes.append(replace(change, everywhere=each.shared))
    elif old and saw_this_source:
        new = approval.approved(source, old, glossary)
    else:
        new = after_person(old, edit.text, edit.fingerprint, field.fingerprint)
    if new.lines == () and not (old and old.text == new.text):
        changes.append(whole_change(item, edit.language, edit.field, old, edit.text, now))
    item.translations[edit.language, edit.field] = structs.replace(new, sheet_row=edit.record)
    return changes


def _limit_sharing(edited: Edited, edit: Edit, wordings: Wordings) -> Edited:
    """Keep changes in this field if that was asked, or if the sheet has worded them otherwise."""
    shared = [each for each in edited.changed if each.shared]
    if not edit.everywhere:
        return edited.only_here({each.unit.id for each in shared})
    for each in shared:
        wordings.setdefault((edit.language, each.unit.id), each.text)
    reworded = (each for each in shared if wordings[edit.language, each.unit.id] != each.text)
    return edited.only_here({each.unit.id for each in reworded})
