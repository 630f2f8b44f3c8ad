"""The `settings` table, read afresh each time so that a change by direct SQL counts at once."""

import json
from collections.abc import Container, Mapping
from typing import Any, TypeVar

from sqlalchemy import Connection, select

from domain.settings import (
    FIELDS,
    InvalidSetting,
    NotifySettings,
    SpendSettings,
    SweepSettings,
    from_stored,
)
from trueup.ledger.tables import settings
from trueup.ledger.upsert import upsert

Group = TypeVar("Group", SweepSettings, SpendSettings, NotifySettings)
EVERY = select(settings)  # built once, since each call to an engine runs it


def read(connection: Connection, group: type[Group]) -> Group:
    """Return the settings, or raise InvalidSetting: a mistyped budget must not become a default."""
    values, problems = read_for_display(connection, group)
    if problems:
        raise problems[0]
    return values


def read_for_display(
    connection: Connection, group: type[Group]
) -> tuple[Group, list[InvalidSetting]]:
    """Return the settings and their problems. Defaults replace bad values: never spend on them."""
    values, problems = _parsed(connection, group.__struct_fields__)
    return group(**values), problems


def malformed(connection: Connection) -> list[InvalidSetting]:
    """Return the problems of every group's stored values."""
    return _parsed(connection, FIELDS)[1]


def write(connection: Connection, values: Mapping[str, Any]) -> None:
    rows = [{"key": key, "value": json.dumps(value)} for key, value in values.items()]
    upsert(connection, settings, rows)


def _parsed(
    connection: Connection, keys: Container[str]
) -> tuple[dict[str, Any], list[InvalidSetting]]:
    values, problems = {}, []
    for key, stored in connection.execute(EVERY):
        if key in keys:
            try:
                values[key] = from_stored(key, stored)
            except InvalidSetting as problem:
                problems.append(problem)
    return values, problems
