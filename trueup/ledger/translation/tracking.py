"""Notices a change of languages, fields or engine, and owes the marking that follows."""

import json
from collections.abc import Mapping
from datetime import datetime

from sqlalchemy import Connection

from domain.settings import SweepSettings
from trueup.ledger.translation import editing, sweep_record
from trueup.ledger.translation.tables import jobs
from trueup.ledger.translation.tasks import NewModel, NewSourceLanguage, Recount


def is_behind(connection: Connection, settings: SweepSettings, models: Mapping[str, str]) -> bool:
    record = sweep_record.read(connection)
    tracked = set(record.languages), record.source_language, record.skip_fields
    wanted = set(settings.targets), settings.source_language, "\n".join(settings.skip_fields)
    has_models = models.items() <= record.engines.items()
    return tracked != wanted or record.shops != _differences(settings) or not has_models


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
    track_source(connection, settings.source_language, now)


def _differences(settings: SweepSettings) -> str:
    found, targets = {}, settings.targets
    for name in settings.shops:
        its = settings.of(name)
        if (
            others := sorted({*targets} - {*its.targets})
        ) or its.skip_fields != settings.skip_fields:
            found[name] = others, its.skip_fields
    return json.dumps(found)


def track_source(connection: Connection, language: str, now: datetime) -> None:
    if (tracked := sweep_record.read(connection).source_language) != language:
        sweep_record.update(connection, source_language=language)
        if tracked:
            editing.owe(connection, NewSourceLanguage(), now)


def track_models(
    connection: Connection, models: Mapping[str, str], now: datetime, *, drafts: bool
) -> None:
    """Make stale what a model that is new to a language has outgrown."""
    known = sweep_record.read(connection).engines
    for language, model in models.items() - known.items():
        editing.owe(connection, NewModel(language, model, drafts), now)
    if known | dict(models) != known:
        sweep_record.update(connection, engines=known | dict(models))
