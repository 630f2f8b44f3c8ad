"""Who has which resource open in the editor."""

from datetime import datetime

from sqlalchemy import Connection, select

from trueup.ledger.people.tables import presence
from trueup.ledger.upsert import upsert

_c = presence.c


def note(connection: Connection, name: str, id_: int, language: str, now: datetime) -> None:
    """A person is in one place at a time, so this is all that is kept of them."""
    connection.execute(presence.delete().where(_c.name == name))
    row = {"name": name, "resource_id": id_, "language": language, "seen_at": now}
    upsert(connection, presence, [row])


def at(connection: Connection, id_: int, since: datetime) -> list[tuple[str, str]]:
    """Return the name and language of each who has been seen there."""
    there = select(_c.name, _c.language).where(_c.resource_id == id_, _c.seen_at > since)
    return [(name, language) for name, language in connection.execute(there.order_by(_c.name))]
