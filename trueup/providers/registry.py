"""How an engine, a shop or an ad network is declared. Declaring one imports none of its code."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, Generic, TypeVar

from domain.errors import InputError
from trueup.config import Environment

Connected = TypeVar("Connected")


@dataclass(frozen=True)
class Variables:
    """One provider's variables, by their names without the prefix."""

    values: Mapping[str, str] = field(repr=False)
    prefix: str = ""

    def __getitem__(self, name: str) -> str:
        return self.values[name]

    def spelled(self, name: str) -> str:
        """Return the name that the user sets, for a message."""
        return self.prefix + name


@dataclass(frozen=True, kw_only=True)
class Provider(Generic[Connected]):
    """Each kind of provider adds its own limits in a subclass.

    A `prefix`, such as `EU_`, comes before the name of each variable.
    """

    name: str
    code: str  # `module:Class`, imported on connecting. It is called with its `Variables` first
    needs: tuple[str, ...] = ()  # the variables that it cannot do without
    takes: Mapping[str, str] = field(default_factory=dict)  # the others, with their defaults

    @property
    def variable_names(self) -> list[str]:
        return [*self.needs, *self.takes]

    def variables(self, environment: Environment, prefix: str = "") -> Variables:
        values = {
            name: environment.variables.get(prefix + name) or self.takes.get(name, "")
            for name in self.variable_names
        }
        return Variables(values, prefix)

    def unset(self, environment: Environment, prefix: str = "") -> list[str]:
        return [prefix + name for name in self.needs if prefix + name not in environment.variables]

    def connect(self, environment: Environment, *arguments: object, prefix: str = "") -> Connected:
        """Make no call yet. Raises InputError for a variable that is unset or cannot be used."""
        if unset := self.unset(environment, prefix):
            raise InputError(f"{self.name} needs {' and '.join(unset)} to be set")
        variables = self.variables(environment, prefix)
        connected: Connected = resolve_name(self.code)(variables, *arguments)
        return connected


Declared = TypeVar("Declared", bound=Provider[Any])


def by_name(*providers: Declared) -> dict[str, Declared]:
    return {each.name: each for each in providers}
