"""Users and their roles, and what a name and a password must be like."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum
from unicodedata import normalize

from domain.errors import InputError
from domain.languages import language_name, typed_language

# What stands for a name on a change that no user made.
COMMAND_LINE = "command line"
SHARED_PASSWORD = "TRUEUP_PASSWORD"
OPEN_PAGE = "page"

INVITATION_LASTS = timedelta(days=7)
SESSION_LASTS = timedelta(days=30)
SHORTEST_PASSWORD, LONGEST_PASSWORD = 8, 256
# No colon, which ends the name in HTTP Basic, and no start that a spreadsheet takes for a formula.
NAME = re.compile(r"\w[\w .@+'-]{0,63}")


class NotAllowed(InputError):
    """The user may use this page, but not for that."""


class Role(StrEnum):
    ADMIN = "admin"
    TRANSLATOR = "translator"
    FINANCE = "finance"
    VIEWER = "viewer"


@dataclass(frozen=True)
class User:
    name: str
    role: Role
    languages: tuple[str, ...] = ()  # a translator's
    password_hash: str | None = field(default=None, repr=False)  # None until they choose one
    invited_until: datetime | None = None

    def works_in(self, language: str) -> bool:
        return self.role is not Role.TRANSLATOR or language in self.languages

    @property
    def may_start_bills(self) -> bool:
        return self.role is Role.ADMIN

    def refuse_other_languages(self, languages: Iterable[str], what: str) -> None:
        """An empty code stands for every language."""
        if not all(map(self.works_in, languages)):
            theirs = ", ".join(map(language_name, self.languages))
            raise NotAllowed(f"{what} is not only for {theirs}, which is all that you may change")

    def refuse_to_give_back(self) -> None:
        if not self.may_start_bills:
            raise NotAllowed(
                "only an admin can give text back to the machine, which may cost money"
            )

    def access(self, now: datetime) -> str:
        if self.password_hash:
            return "active"
        return "invited" if self.invited_until and now < self.invited_until else "expired"

    def __str__(self) -> str:
        return f"{self.name} ({' '.join([self.role, *self.languages])})"


def name_key(name: str) -> str:
    """Names are compared without case, since phones capitalise what is typed."""
    return normalize("NFKC", name.strip()).casefold()


def typed_user(name: str, role: Role, languages: Iterable[str]) -> User:
    name = normalize("NFC", name.strip())
    if not NAME.fullmatch(name):
        raise InputError(
            "a name has up to 64 letters, digits, spaces and . @ + ' - _,"
            " and starts with a letter or a digit"
        )
    if name_key(name) in map(name_key, (COMMAND_LINE, SHARED_PASSWORD, OPEN_PAGE)):
        raise InputError(f"“{name}” stands for changes that no user made: choose another name")
    codes = tuple(dict.fromkeys(typed_language(each.strip()) for each in languages if each.strip()))
    if role is Role.TRANSLATOR and not codes:
        raise InputError("a translator needs at least one language")
    if role is not Role.TRANSLATOR and codes:
        raise InputError(f"only a translator is kept to some languages, not the role {role}")
    return User(name, role, codes)


def typed_password(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise InputError(f"a password has {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters")
    return password


def refuse_to_lose_last_admin(leaving: User, users: Sequence[User]) -> None:
    """An admin who has yet to choose a password is no stand-in for one who can sign in."""
    others = [each for each in users if each.role is Role.ADMIN and each.name != leaving.name]
    if leaving.role is Role.ADMIN and not any(
        each.password_hash or not leaving.password_hash for each in others
    ):
        raise InputError(
            f"{leaving.name} is the last admin: add another, and have them sign in first"
        )
