"""The digest of each exported file, which proves later that nobody has changed it."""

from sqlalchemy import Connection, exists, select

from trueup.ledger.translation.tables import exports


def has(connection: Connection, digest: str) -> bool:
    return bool(connection.scalar(select(exists().where(exports.c.digest == digest))))


def add(connection: Connection, digest: str) -> None:
    if not has(connection, digest):
        connection.execute(exports.insert().values(digest=digest))
