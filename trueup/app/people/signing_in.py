"""Passwords, invitations and sessions. TRUEUP_PASSWORD signs in an admin, under any name."""

from datetime import timedelta
from functools import cached_property
from hashlib import sha256
from math import ceil
from secrets import compare_digest, token_urlsafe
from unicodedata import normalize

from werkzeug.security import check_password_hash, generate_password_hash

from domain.errors import InputError
from domain.people.users import (
    SESSION_LASTS,
    SHARED_PASSWORD,
    Role,
    User,
    name_key,
    typed_password,
)
from trueup.app.services import Services
from trueup.ledger.database import Topic
from trueup.ledger.people import audit_log, guesses, users

SHARED_ADMIN = User(SHARED_PASSWORD, Role.ADMIN)
VERDICTS_KEPT = 1_000
SPENT_INVITATION = "This link has been used, or has expired. Ask an admin for a new one."


class TooManyGuesses(Exception):
    """No InputError, which a page may answer by showing itself."""

    def __init__(self, wait: timedelta) -> None:
        self.seconds = ceil(wait.total_seconds())
        super().__init__(f"Too many wrong passwords. Try again in {self.seconds} s.")


class Passwords:
    """Guesses are counted by name, since behind a proxy all callers share one address.

    A browser that has given a password keeps a `proof` of that. Its guesses are counted apart, so
    that a guesser cannot lock it out.
    """

    def __init__(self, services: Services) -> None:
        self._services = services
        self._shared = services.environment.trueup_password
        self._secret = token_urlsafe()
        self._verdicts: dict[str, bool] = {}  # hashing is slow, and HTTP Basic asks each time

    def check(self, name: str, password: str, proof: str = "") -> User | None:
        """Return whose password it is. Raises TooManyGuesses in place of telling."""
        database, now = self._services.database, self._services.now()
        with database.read() as connection:
            user = users.named(connection, name)
            own = self._target(name_key(name), user, proof)
            # It has a count of its own, or each new name would bring more guesses at it.
            shared = self._target(SHARED_PASSWORD, SHARED_ADMIN, proof)
            targets = [own] * users.exist(connection) + [shared] * bool(self._shared)
            waits = {target: guesses.wait(connection, target, now) for target in targets}
        heard = [target for target, wait in waits.items() if not wait]
        # Their own comes first, or a user could try the shared one for free by adopting a guess.
        if own in heard and self._is_password_of(name, user, password):
            return user
        if shared in heard and compare_digest(digest(password), digest(self._shared)):
            return SHARED_ADMIN
        if heard:
            with database.write(Topic.SERVICE) as connection:
                for target in heard:
                    guesses.count(connection, target, now)
        if any(waits.values()):
            raise TooManyGuesses(max(waits.values()))
        return None

    def proof(self, user: User) -> str:
        """A hash's salt is secret, so no guess at the password can be turned into this."""
        return digest("proof", user.password_hash or self._secret)

    def _target(self, key: str, user: User | None, proof: str) -> str:
        """A digest, since people sometimes type their password as their name."""
        known = user and compare_digest(digest(proof), digest(self.proof(user)))
        return digest(key, "known" if known else "")

    def _is_password_of(self, name: str, user: User | None, password: str) -> bool:
        stored = (user and user.password_hash) or self._nobodys_hash
        pair = digest(self._secret, stored, name_key(name), password)
        if (right := self._verdicts.get(pair)) is None:
            right = check_password_hash(stored, _normal(password))
            kept = self._verdicts if len(self._verdicts) < VERDICTS_KEPT else {}
            self._verdicts = kept | {pair: right}
        return right

    @cached_property
    def _nobodys_hash(self) -> str:
        """An unknown name takes as long as a known one."""
        return hashed(token_urlsafe())


def hashed(password: str) -> str:
    return generate_password_hash(_normal(typed_password(password)))


def digest(*texts: str) -> str:
    """For tokens, which are too long to guess. Its length gives nothing away in a comparison."""
    return sha256("\0".join(texts).encode(errors="replace")).hexdigest()


def start_session(services: Services, user: User) -> str:
    """Return the token that the browser keeps."""
    token, now = token_urlsafe(), services.now()
    with services.database.write(Topic.SERVICE) as connection:
        if user == SHARED_ADMIN:
            token_hash, owner = _shared_hash(services, token), None
        else:
            token_hash, owner = digest(token), users.named(connection, user.name)
            if not owner or owner.password_hash != user.password_hash:
                raise InputError("the password has just been changed: sign in again")
        users.start_session(connection, token_hash, owner, now, now + SESSION_LASTS)
    return token


def in_session(services: Services, token: str) -> User | None:
    with services.database.read() as connection:
        if user := users.in_session(connection, digest(token), services.now()):
            return user
        shared = users.has_session(connection, _shared_hash(services, token), services.now())
    return SHARED_ADMIN if shared else None


def end_session(services: Services, token: str) -> None:
    with services.database.write(Topic.SERVICE) as connection:
        users.end_sessions(connection, digest(token), _shared_hash(services, token))


def invited(services: Services, token: str) -> User | None:
    with services.database.read() as connection:
        return users.invited(connection, digest(token), services.now())


def set_password(services: Services, user: User, password: str, invitation: str = "") -> User:
    """End all of their sessions. With an `invitation`, that must still be unused."""
    password_hash, now = hashed(password), services.now()
    with services.database.write(Topic.SERVICE) as connection:
        if invitation and not users.invited(connection, digest(invitation), now):
            raise InputError(SPENT_INVITATION)
        users.set_password(connection, user, password_hash)
        audit_log.add(connection, now, user.name, "Chose a password")
    return User(user.name, user.role, user.languages, password_hash)


def _shared_hash(services: Services, token: str) -> str:
    """Changing TRUEUP_PASSWORD ends its sessions, which can then no longer be found."""
    return digest(token, services.environment.trueup_password)


def _normal(password: str) -> str:
    """Keyboards differ in how they encode an accent."""
    return normalize("NFKC", password)
