"""The `settings` table, read afresh each time so that a change by direct SQL counts at once."""

import json
from collections.abc import Container, Mapping
from typing import Any, TypeVar, cast

from sqlalchemy import Connection, select

from domain.catalog.shops import MAIN, MARK, typed_shops
from domain.settings import (
    FIELDS,
    PER_SHOP,
    InvalidSetting,
    NotifySettings,
    ShopsSettings,
    SpendSettings,
    SweepSettings,
    from_stored,
)
from trueup.ledger.tables import settings
from trueup.ledger.upsert import upsert

Group = TypeVar("Group", SweepSettings, SpendSettings, NotifySettings)
EVERY = select(settings)  # built once, since each call to an engine runs it
SHOPS = "shops"  # the key of the shops' names. A shop's own values have its name in their keys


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
    if "own" in values:
        return cast(Group, ShopsSettings(**values)), problems
    return group(**values), problems


def malformed(connection: Connection) -> list[InvalidSetting]:
    """Return the problems of every group's stored values."""
    return _parsed(connection, FIELDS)[1]


def write(connection: Connection, values: Mapping[str, Any]) -> None:
    rows = [{"key": key, "value": json.dumps(value)} for key, value in values.items()]
    upsert(connection, settings, rows)


def write_own(connection: Connection, shop: str, values: Mapping[str, Any]) -> None:
    """Store one shop's values. With None, it follows the shared value again."""
    own = {f"{shop}{MARK}{key}": value for key, value in values.items()}
    connection.execute(settings.delete().where(settings.c.key.in_(own)))
    write(connection, {key: value for key, value in own.items() if value is not None})


def _parsed(
    connection: Connection, keys: Container[str]
) -> tuple[dict[str, Any], list[InvalidSetting]]:
    rows: dict[str, Any] = dict(connection.execute(EVERY).all())
    names = typed_shops(" ".join(json.loads(rows.get(SHOPS, "[]"))))
    own: dict[str, dict[str, Any]] = {name: {} for name in names}
    values: dict[str, Any] = {}
    problems = []
    for stored_key, stored in rows.items():
        shop, _, key = stored_key.rpartition(MARK)
        if key in keys and (not shop or (shop in own and key in PER_SHOP)):
            try:
                (own[shop] if shop else values)[key] = from_stored(key, stored)
            except InvalidSetting as problem:
                problems.append(InvalidSetting(key, problem.reason, shop))
    if "languages" in keys and own != {MAIN: {}}:
        values["own"] = own
    return values, problems
