"""Notices a change of languages, fields or engine, and owes the marking that follows."""

import json
from collections.abc import Collection, Mapping
from datetime import datetime

from sqlalchemy import Connection

from domain.settings import SweepSettings
from trueup.ledger.translation import editing, sweep_record
from trueup.ledger.translation.tables import jobs
from trueup.ledger.translation.tasks import NewModel, NewParent, NewSourceLanguage, Recount


def is_behind(connection: Connection, settings: SweepSettings, models: Mapping[str, str]) -> bool:
    record = sweep_record.read(connection)
    tracked = record.languages, record.source_language, record.skip_fields
    wanted = list(settings.targets), settings.source_language, "\n".join(settings.skip_fields)
    has_models = models.items() <= record.engines.items()
    has_rest = (record.shops, record.inherit) == (_differences(settings), settings.inherit)
    return tracked != wanted or not (has_rest and has_models)


def track_settings(connection: Connection, settings: SweepSettings, now: datetime) -> None:
    """Follow a change of languages or fields. A dropped language keeps its translations."""
    record, languages = sweep_record.read(connection), list(settings.targets)
    if record.languages != languages:
        sweep_record.update(connection, languages=languages)
        connection.execute(
            jobs.delete().where(jobs.c.language.in_(set(record.languages) - set(languages)))
        )
        if changed := set(record.languages) ^ set(languages):
            editing.owe(connection, Recount(sorted(changed)), now)
    skipped, shops = "\n".join(settings.skip_fields), _differences(settings)
    if (record.skip_fields, record.shops) != (skipped, shops):
        sweep_record.update(connection, skip_fields=skipped, shops=shops)
        editing.owe(connection, Recount(), now)
    track_source(connection, settings, now)


def _differences(settings: SweepSettings) -> str:
    found, targets = {}, settings.targets
    for name in settings.shops:
        its = settings.of(name)
        if (
            others := sorted({*targets} - {*its.targets})
        ) or its.skip_fields != settings.skip_fields:
            found[name] = others, its.skip_fields
    return json.dumps(found)


def track_source(connection: Connection, settings: SweepSettings, now: datetime) -> None:
    """Follow a change of the source language, or of the one that a language inherits from."""
    record = sweep_record.read(connection)
    if record.source_language != settings.source_language:
        sweep_record.update(connection, source_language=settings.source_language)
        if record.source_language:
            editing.owe(connection, NewSourceLanguage(), now)
    if record.inherit != settings.inherit:
        sweep_record.update(connection, inherit=settings.inherit)
        for heir in dict(record.inherit.items() ^ settings.inherit.items()):
            editing.owe(connection, NewParent(heir), now)


def track_models(
    connection: Connection, models: Mapping[str, str], now: datetime, *, drafted: Collection[str]
) -> None:
    """Make stale what a model that is new to a language has outgrown."""
    known = sweep_record.read(connection).engines
    for language, model in models.items() - known.items():
        editing.owe(connection, NewModel(language, model, language in drafted), now)
    if known | dict(models) != known:
        sweep_record.update(connection, engines=known | dict(models))
