"""Who changed a setting, a user or the glossary, or closed a month. Write with the change."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, select

from trueup.ledger.people.tables import audit_log


@dataclass(frozen=True)
class AuditEntry:
    id: int
    at: datetime
    by: str
    what: str


def add(connection: Connection, now: datetime, by: str, what: str) -> None:
    connection.execute(audit_log.insert().values(at=now, by=by, what=what))


def latest(connection: Connection, most: int, before: int = 0) -> list[AuditEntry]:
    query = select(audit_log).order_by(audit_log.c.id.desc()).limit(most)
    rows = connection.execute(query.where(audit_log.c.id < before) if before else query)
    return [AuditEntry(*row) for row in rows]
