"""The glossary's terms. Changing one redoes the machine text that contains it, and no other."""

from collections.abc import Collection, Iterable
from dataclasses import asdict
from datetime import datetime
from secrets import randbits

from sqlalchemy import Connection, select

from domain.catalog.resources import MAX_KEY_CHARACTERS
from domain.glossary.terms import Term
from trueup.ledger.chunks import chunks
from trueup.ledger.translation import editing, sweep_record
from trueup.ledger.translation.tables import glossary
from trueup.ledger.translation.tasks import NewTerms
from trueup.ledger.translation.terms import terms as terms
from trueup.ledger.upsert import upsert


def change(
    connection: Connection, now: datetime, add: Iterable[Term] = (), remove: Iterable[Term] = ()
) -> int:
    """Store the change, and count the fields that were made stale on the spot."""
    add, remove = list(add), list(remove)
    task = difference(connection, add, remove)
    rows = {
        (term.term, term.language): asdict(term) | {"removed": removed}
        for removed, group in ((True, remove), (False, add))
        for term in group
    }
    upsert(connection, glossary, list(rows.values()))
    if not (task.added or task.removed):
        return 0
    # Processes cache the terms by this number. After a rollback or a restore, a counter would
    # give other terms the same one.
    sweep_record.update(connection, glossary_version=randbits(31))
    return editing.owe(connection, task, now)


def difference(connection: Connection, add: Iterable[Term], remove: Iterable[Term]) -> NewTerms:
    before = {(term.term, term.language): term for term in terms(connection)}
    gone = {(term.term, term.language) for term in remove}
    after = {key: term for key, term in before.items() if key not in gone}
    after |= {(term.term, term.language): term for term in add}
    return NewTerms(
        tuple(term for key, term in after.items() if before.get(key) != term),
        tuple(term for key, term in before.items() if after.get(key) != term),
    )


def unknown_vendors(connection: Connection, vendors: Collection[str]) -> list[Term]:
    """Return terms for the vendors that the glossary neither has nor has had."""
    names = {name for name in map(str.strip, vendors) if 0 < len(name) <= MAX_KEY_CHARACTERS}
    known = select(glossary.c.term).where(glossary.c.language == "")
    for chunk in chunks(list(names)):
        names -= set(connection.scalars(known.where(glossary.c.term.in_(chunk))))
    return [Term(name, vendor=True) for name in sorted(names)]
