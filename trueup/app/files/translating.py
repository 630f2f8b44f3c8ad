"""Translates one catalog file from start to finish, as `trueup translate` does."""

import dataclasses
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from domain.catalog.item import Item
from domain.errors import InputError
from domain.settings import SweepSettings, as_typed
from domain.sweep.tick import Outcome, Reason
from trueup.app import settings as settings_operations
from trueup.app.files import comparing
from trueup.app.files.exporting import Export, format_for, refuse_to_lose_work, save
from trueup.app.files.importing import store_catalog
from trueup.app.files.reading import languages_with_no_rows, read_file, refuse_if_unfit
from trueup.app.progress import Progress
from trueup.app.services import Services
from trueup.app.sweep.drain import Drain
from trueup.app.sweep.engine import require
from trueup.app.sweep.summary import Summary
from trueup.app.sweep.tick import read_settings
from trueup.ledger.translation import browsing
from trueup.providers.files import CatalogFile, ExportFormat, ReadOptions

Stage = AbstractContextManager[Progress]  # entered while that stage of the work runs


@dataclass(frozen=True)
class Plan:
    path: Path
    file: CatalogFile
    settings: SweepSettings  # with this run's languages
    models: dict[str, str]  # by language


@dataclass(frozen=True)
class Translated:
    outcome: Outcome
    characters: int  # sent to the engine
    rows: int  # written
    summary: Summary


def plan(
    services: Services, path: Path, languages: str | None, options: ReadOptions, *, replacing: bool
) -> Plan:
    """Read the file, and settle the languages and their models. Nothing is stored or paid for."""
    file = read_file(services, path, options=options)
    if not isinstance(file, CatalogFile):
        raise InputError(
            f"{path} is a review sheet or an agency's file: take in its edits with `trueup import`"
        )
    refuse_if_unfit(services, file, replacing=replacing)
    if replacing:
        file = file.replacing()
    elif others := comparing.other_fields(services, file):
        notice = (
            f"An earlier file gave these products more fields ({', '.join(others)}). Those are "
            "kept, but this run neither translates nor writes them. To drop them, give --replace"
        )
        file = dataclasses.replace(file, notices=(*file.notices, notice))
    every = read_settings(services)
    stored = every.of(file.shop)
    stored = replace(stored, source_language=file.stated_language or stored.source_language)
    languages = languages or as_typed(file.languages or stored.languages)
    settings = settings_operations.with_languages(stored, languages)
    if lacking := sorted(({*every.targets} - {*stored.targets}) & {*settings.targets}):
        raise InputError(
            f"only other shops have {', '.join(lacking)}: add it with "
            f"`trueup settings --shop {file.shop} languages=…`"
        )
    settings_operations.refuse_if_stalled(settings)
    models = require(services, settings).models
    return Plan(path, file, settings, models)


def translate(
    services: Services,
    planned: Plan,
    out: Path,
    format_: str | None,
    *,
    force: bool,
    reading: Stage,
    translating: Stage,
    writing: Stage,
) -> Translated:
    settings, database = planned.settings, services.database
    if out.exists() and out.samefile(planned.path):
        raise InputError("--out would overwrite the catalog: choose another name")
    export_format = format_for(out, [planned.file.origin], format_)
    is_in_file = planned.file.field_filter()
    export = Export(out, export_format, settings.targets)
    if export_format is ExportFormat.SHOPIFY:
        for problem in languages_with_no_rows(planned.file, settings.targets):
            raise InputError(f"{problem}. Or leave it out of --to, or give --format csv")
    if not force:  # before anything is paid for, and again before writing
        refuse_to_lose_work(services, out)

    if not read_settings(services).targets:
        settings_operations.save(services, {"languages": as_typed(settings.languages)})
    with reading as advance:
        ids = store_catalog(services, planned.file, advance).ids
    with Drain(services, settings, ids, is_in_file) as drain, translating as advance:
        outcome = drain.run(advance)
    with database.read() as connection:
        summary, errors = Summary(), browsing.errors(connection)

    def counted(stored: Iterable[Item]) -> Iterator[Item]:
        return summary.counting((item.narrowed(is_in_file) for item in stored), settings, errors)

    with writing as advance:
        rows = save(services, export, ids, advance, force=force, through=counted).rows
    sent = services.characters_sent
    return Translated(outcome if summary.undone else Outcome(Reason.OK), sent, rows, summary)
