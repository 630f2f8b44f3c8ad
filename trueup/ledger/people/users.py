"""Users, their invitations, their sessions, and which resource each has open."""

from datetime import datetime

from sqlalchemy import ColumnElement, Connection, select

from domain.people.users import Role, User, name_key
from trueup.ledger.people.tables import presence, sessions, users

_c = users.c
_USERS = select(_c.name, _c.role, _c.languages, _c.password_hash, _c.invited_until).order_by(_c.key)


def every(connection: Connection, *which: ColumnElement[bool]) -> list[User]:
    return [
        User(name, Role(role), tuple(languages), *access)
        for name, role, languages, *access in connection.execute(_USERS.where(*which))
    ]


def exist(connection: Connection) -> bool:
    return connection.scalar(select(_c.key).limit(1)) is not None


def named(connection: Connection, name: str) -> User | None:
    return _one(connection, _c.key == name_key(name))


def invited(connection: Connection, invitation_hash: str, now: datetime) -> User | None:
    return _one(connection, (_c.invitation_hash == invitation_hash) & (_c.invited_until > now))


def add(connection: Connection, user: User) -> None:
    connection.execute(users.insert().values(key=name_key(user.name), **vars(user)))


def set_role(connection: Connection, user: User) -> None:
    _update(connection, user, role=user.role, languages=user.languages)


def invite(connection: Connection, user: User, invitation_hash: str, until: datetime) -> None:
    _update(connection, user, invitation_hash=invitation_hash, invited_until=until)


def set_password(connection: Connection, user: User, password_hash: str) -> None:
    """Every other way in closes: their sessions end, and their invitation is spent."""
    _update(connection, user, password_hash=password_hash, invitation_hash=None, invited_until=None)
    connection.execute(sessions.delete().where(sessions.c.user_key == name_key(user.name)))


def remove(connection: Connection, user: User) -> None:
    """Their sessions go with them."""
    connection.execute(users.delete().where(_c.key == name_key(user.name)))


def start_session(
    connection: Connection, token_hash: str, user: User | None, now: datetime, until: datetime
) -> None:
    connection.execute(sessions.delete().where(sessions.c.until <= now))
    key = user and name_key(user.name)
    connection.execute(sessions.insert().values(token_hash=token_hash, user_key=key, until=until))


def in_session(connection: Connection, token_hash: str, now: datetime) -> User | None:
    owner = select(sessions.c.user_key).where(_is_open(token_hash, now))
    return _one(connection, _c.key.in_(owner))


def has_session(connection: Connection, token_hash: str, now: datetime) -> bool:
    return connection.scalar(select(sessions.c.until).where(_is_open(token_hash, now))) is not None


def end_sessions(connection: Connection, *token_hashes: str) -> None:
    connection.execute(sessions.delete().where(sessions.c.token_hash.in_(token_hashes)))


def note_visit(connection: Connection, name: str, id_: int, language: str, now: datetime) -> None:
    """A person is in one place at a time, so this is all that is kept of them."""
    connection.execute(presence.delete().where(presence.c.name == name))
    row = {"name": name, "resource_id": id_, "language": language, "seen_at": now}
    connection.execute(presence.insert().values(row))


def present(connection: Connection, id_: int, since: datetime) -> list[tuple[str, str]]:
    """Return the name and language of each who has been seen there."""
    c = presence.c
    there = select(c.name, c.language).where(c.resource_id == id_, c.seen_at > since)
    return [(name, language) for name, language in connection.execute(there.order_by(c.name))]


def _is_open(token_hash: str, now: datetime) -> ColumnElement[bool]:
    return (sessions.c.token_hash == token_hash) & (sessions.c.until > now)


def _one(connection: Connection, which: ColumnElement[bool]) -> User | None:
    return next(iter(every(connection, which)), None)


def _update(connection: Connection, user: User, **values: object) -> None:
    connection.execute(users.update().where(_c.key == name_key(user.name)).values(**values))
