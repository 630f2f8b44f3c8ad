"""The users, where they are and what they did. `by` is the name that the audit log gets."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from secrets import token_urlsafe

from sqlalchemy import Connection

from domain.errors import InputError
from domain.people.users import INVITATION_LASTS, Role, User, refuse_to_lose_last_admin, typed_user
from domain.people.work import WordCount, word_counts
from trueup.app.people.signing_in import digest, hashed
from trueup.app.services import Services
from trueup.ledger.database import Topic
from trueup.ledger.people import audit_log, users, work

# An editor that is in view reports every 10 seconds.
GONE_AFTER, NOTED_EVERY = timedelta(seconds=40), timedelta(seconds=15)


def every(services: Services) -> list[User]:
    with services.database.read() as connection:
        return users.every(connection)


def exist(services: Services) -> bool:
    with services.database.read() as connection:
        return users.exist(connection)


def add(services: Services, user: User, by: str, password: str | None = None) -> None:
    password_hash = None if password is None else hashed(password)
    with services.database.write(Topic.SERVICE) as connection:
        if taken := users.named(connection, user.name):
            raise InputError(f"there is already a user {taken.name}")
        users.add(connection, User(user.name, user.role, user.languages, password_hash))
        audit_log.add(connection, services.now(), by, f"Added the user {user}")


def invite(services: Services, name: str, by: str, address: str) -> str:
    """Return a link at which they choose a password. It replaces any earlier link.

    `address` is the page's, unless TRUEUP_PUBLIC_URL says otherwise.
    """
    token, now = token_urlsafe(), services.now()
    with services.database.write(Topic.SERVICE) as connection:
        user = _named(connection, name)
        users.invite(connection, user, digest(token), now + INVITATION_LASTS)
        audit_log.add(connection, now, by, f"Made an invitation for {user.name}")
    address = services.environment.trueup_public_url or address
    return f"{address.rstrip('/')}/invitation?token={token}"


def change(services: Services, name: str, role: Role, languages: Sequence[str], by: str) -> User:
    with services.database.write(Topic.SERVICE) as connection:
        was = _named(connection, name)
        user = typed_user(was.name, role, languages)
        if role is not Role.ADMIN:
            refuse_to_lose_last_admin(was, users.every(connection))
        users.set_role(connection, user)
        audit_log.add(connection, services.now(), by, f"Changed the user {was} to {user}")
    return user


def remove(services: Services, name: str, by: str, *, force: bool = False) -> None:
    """Their sessions end. Their name stays on their work."""
    with services.database.write(Topic.SERVICE) as connection:
        user = _named(connection, name)
        if not force:
            refuse_to_lose_last_admin(user, users.every(connection))
        users.remove(connection, user)
        audit_log.add(connection, services.now(), by, f"Removed the user {user}")


def audit_entries(services: Services, most: int, before: int = 0) -> list[audit_log.AuditEntry]:
    with services.database.read() as connection:
        return audit_log.latest(connection, most, before)


def visit(services: Services, user: User, id_: int, language: str) -> list[tuple[str, str]]:
    """Note that they are there, and return the others' names and languages."""
    now = services.now()
    with services.database.read() as connection:
        there = users.present(connection, id_, now - GONE_AFTER)
        is_noted = (user.name, language) in users.present(connection, id_, now - NOTED_EVERY)
    if user.password_hash and not is_noted:  # only a user has a name to show
        with services.database.write(Topic.SERVICE) as connection:
            users.note_visit(connection, user.name, id_, language, now)
    return [(name, code) for name, code in there if name != user.name and user.works_in(code)]


def work_done(
    services: Services, first: date | None, last: date | None, user: str | None = None
) -> list[WordCount]:
    """Days are in UTC, and both count. With no `user`, it has everyone."""
    since = datetime.combine(first or date.min, time.min, UTC)
    until = datetime.combine(last or date.max, time.max, UTC)
    if until < since:
        raise InputError("the period ends before it starts")
    with services.database.snapshot() as connection:
        return word_counts(work.contributions(connection, since, until, user))


def _named(connection: Connection, name: str) -> User:
    if user := users.named(connection, name):
        return user
    raise InputError(f"there is no user {name!r}")
