"""Connections and secrets, from the process's environment and a `.env` file."""

import os
import re
from pathlib import Path
from typing import Self

from dotenv import dotenv_values

from domain.catalog.shops import typed_shops
from domain.errors import InputError

NEXT_URL = re.compile(r"[\s,]+(?=[\w+.-]+://)")


class Environment:
    """Each attribute is the variable of the same name in upper case. An empty one counts as unset.

    A provider declares its own variables instead: see `trueup.providers.registry`.
    """

    trueup_home: str = ".trueup"
    trueup_database_url: str = ""
    trueup_redis_url: str = ""
    trueup_engine: str = "local"
    trueup_shops: str = ""
    trueup_password: str = ""
    trueup_public_url: str = ""
    trueup_notify_urls: str = ""
    trueup_heartbeat_url: str = ""
    trueup_log_format: str = ""
    trueup_rates_url: str = ""

    def __init__(self, **variables: str) -> None:
        given = ((name.upper(), value.strip()) for name, value in variables.items())
        self.variables = {name: value for name, value in given if value}
        for name in self.variables.keys() & self.names():
            setattr(self, name.lower(), self.variables[name])

    @classmethod
    def names(cls) -> list[str]:
        return [name.upper() for name in cls.__annotations__]

    @classmethod
    def read(cls) -> Self:
        try:
            variables = {**dotenv_values(".env", encoding="utf-8-sig"), **os.environ}
        except UnicodeError:
            raise InputError(".env is not UTF-8 text: save it as that") from None
        return cls(**{name: value or "" for name, value in variables.items() if name.isupper()})

    @property
    def home(self) -> Path:
        return Path(self.trueup_home).expanduser().resolve()

    @property
    def shops(self) -> tuple[str, ...]:
        return typed_shops(self.trueup_shops)

    @property
    def database_url(self) -> str:
        return self.trueup_database_url or f"sqlite:///{self.home / 'trueup.db'}"

    @property
    def notify_urls(self) -> dict[int, str]:
        """Each address by its place, from 1, which is how messages name it."""
        return dict(enumerate(NEXT_URL.sub(" ", self.trueup_notify_urls).split(), 1))
