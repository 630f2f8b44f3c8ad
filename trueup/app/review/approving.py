"""Approves translations, and saves what a person typed in the editor."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from domain.catalog.item import Item
from domain.catalog.resources import Kind
from domain.errors import InputError
from domain.field.states import State, state_of
from domain.translation import approval
from domain.translation.approval import Approval
from domain.translation.edit import Edit
from trueup.app import marking
from trueup.app.services import Services
from trueup.app.translation.field_edits import apply_edits
from trueup.ledger.chunks import chunks
from trueup.ledger.database import Topic
from trueup.ledger.translation import browsing, catalog, items, terms

APPROVALS_AT_ONCE = 100
CHANGED_MEANWHILE = (
    "Something changed while you were reading. Check the marked fields, then approve again."
)


def save_edits(
    services: Services, shown: Item, language: str, edits: Sequence[Edit]
) -> tuple[int, list[str]]:
    """Store what a person did in the editor, unless the resource has changed since `shown`."""
    with services.database.write(Topic.TRANSLATION) as connection:
        if items.load(connection, [shown.id], [language]) != [shown]:
            raise InputError(CHANGED_MEANWHILE)
        outcome = apply_edits(connection, edits, services.now())
    marking.settle(services)
    return outcome


def approve(
    services: Services,
    ids: Iterable[int],
    how: Approval,
    languages: Collection[str] | None = None,
    fields: Collection[str] | None = None,
) -> int:
    """Approve these resources' text, and count the fields."""
    approved = 0
    for chunk in chunks(ids, APPROVALS_AT_ONCE):
        with (
            services.database.write(Topic.TRANSLATION) as connection,
            items.editing(connection, chunk, services.now(), languages) as found,
        ):
            glossaries = terms.glossaries(connection)
            approved += sum(approval.approve(item, how, glossaries, fields) for item in found)
    return approved


def still_waiting(
    services: Services, ids: Iterable[int], languages: Collection[str] | None
) -> Counter[str]:
    """Count these resources' fields that are in review, by the reason that approving left them."""
    reasons: Counter[str] = Counter()
    with services.database.read() as connection:
        for item in items.stream(connection, ids, languages):
            for (_, name), text in item.translations.items():
                if name in item.sources and state_of(text, item.fingerprints[name]) is State.REVIEW:
                    reasons[approval.why_left(item.sources[name], text)] += 1
    return reasons


def ids_to_approve(services: Services, keys: Sequence[str]) -> Sequence[int]:
    """Find the resources with these keys or, given none, all whose machine text waits."""
    with services.database.read() as connection:
        if not keys:
            return browsing.held_ids(connection)
        found = catalog.ids_of(connection, [(kind, key) for key in keys for kind in Kind])
    if unknown := set(keys) - {key for _, key in found}:
        raise InputError(f"no resource has the key {min(unknown)!r}")
    return list(found.values())
