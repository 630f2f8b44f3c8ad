"""Writes the configuration of a shop's own database from a look at its tables."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from domain.catalog.shops import variable_prefix
from domain.errors import InputError
from trueup.app import settings
from trueup.app.services import Services
from trueup.app.shop import names
from trueup.providers.shops import SQL
from trueup.providers.shops.sql.recognise.proposal import propose


class Configured(NamedTuple):
    path: Path
    findings: list[str]
    languages: Sequence[str]


def configure(
    services: Services, tables: Sequence[str], *, replace: bool, shop: str | None = None
) -> Configured:
    """Write the file, or raise InputError and leave it as it was."""
    name = names.known(services, shop)
    variables = SQL.variables(services.environment, variable_prefix(name))
    sweep = settings.for_display(services).of(name)
    if not variables["TRUEUP_CATALOG_URL"]:
        raise InputError(
            f"set {variables.spelled('TRUEUP_CATALOG_URL')} to the shop's database, "
            "such as mysql://user:password@host/shop"
        )
    path = Path(variables["TRUEUP_CATALOG_CONFIG"])
    toml, findings = propose(variables, tables, sweep)
    if path.exists() and not replace and path.read_bytes() != toml.encode():
        raise InputError(f"{path} exists and says something else. Add --replace to write over it")
    path.write_bytes(toml.encode())
    return Configured(path, findings, sweep.targets)
