"""Streams the ledger's text to a file."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from domain.catalog.item import Item
from domain.catalog.resources import Origin
from domain.errors import InputError
from domain.field.states import Entry, State
from domain.field.submissions import Refusal
from domain.field.wordings import Change, Via
from domain.people.launch import EVERYTHING, CatalogSelection
from trueup.app import marking
from trueup.app.files.outgoing import FINISHED, Outgoing
from trueup.app.progress import Progress, unwatched
from trueup.app.review.submitting import submit
from trueup.app.services import Services
from trueup.app.settings import for_display
from trueup.ledger.chunks import chunks
from trueup.ledger.database import Database, Topic
from trueup.ledger.people import launches
from trueup.ledger.translation import catalog, exports, items, status
from trueup.providers.files import (
    ExportFormat,
    OutgoingUnit,
    ReviewSheet,
    digest_of,
    read_catalog,
    write_export,
    write_sentences,
)

FORMATS = [each.value for each in ExportFormat]
# The first of a format is the one that a download gets. Any other format is a CSV.
EXTENSIONS = {
    ExportFormat.JSONL: (".jsonl", ".ndjson", ".json"),
    ExportFormat.XLSX: (".xlsx",),
    ExportFormat.XLIFF: (".xlf", ".xliff"),
    ExportFormat.TMX: (".tmx",),
}
# The formats that go back only to where the catalog came from, and what to say to any other.
_FOR_WPML = (
    Origin.WOOCOMMERCE,
    "a CSV for WPML needs WooCommerce's own product export: "
    "export it from Products > Export in WordPress, and import that",
)
GOES_BACK_TO = {
    ExportFormat.SHOPIFY: (
        Origin.SHOPIFY_TRANSLATIONS,
        "only Shopify's translation CSV can go back as one, since a product export has no ids: "
        "export it from Settings > Languages in Shopify, and import that",
    ),
    ExportFormat.WPML: _FOR_WPML,
    ExportFormat.WPML_ORIGINALS: _FOR_WPML,
}


@dataclass(frozen=True)
class Export:
    """What to write, and where."""

    path: Path
    format: ExportFormat
    languages: Sequence[str]
    states: Collection[State] | None = None
    is_everything: bool = False  # so a memory also has the sentences that no resource holds

    def __post_init__(self) -> None:
        if not self.languages:
            raise InputError("there is no language to export: trueup settings languages=de,fr")
        if self.format is ExportFormat.WPML and self.states is not None:
            raise InputError("a CSV for WPML holds whole, fresh products only: leave --state out")
        if self.format is ExportFormat.XLIFF and len(self.languages) > 1:
            raise InputError(
                f"an XLIFF file holds one language: choose it, as in --to {self.languages[0]}"
            )


@dataclass(frozen=True)
class Exported:
    out: Path
    format: ExportFormat
    rows: int
    words: int | None = None  # of the source, in a file of sentences


def export_catalog(
    services: Services,
    path: Path,
    asked: str | None,
    languages: Sequence[str] | None,
    states: Collection[State] | None,
    progress: Progress,
    *,
    force: bool,
    selection: CatalogSelection = EVERYTHING,
) -> Exported:
    """Default: the whole catalog, every target language, and every state."""
    languages = for_display(services).targets if languages is None else languages
    format_ = format_for(path, origins(services), asked)
    export = Export(path, format_, languages, states, not selection)
    held = [GOES_BACK_TO[export.format][0]] if export.format in GOES_BACK_TO else list(Origin)
    with services.database.read() as connection:
        ids = catalog.all_ids(connection, held)
        if selection:
            ids = list(filter(set(launches.ids(connection, selection)).__contains__, ids))
    return save(services, export, ids, progress, force=force)


def export_for_download(
    services: Services,
    folder: Path,
    asked: str,
    languages: Sequence[str],
    states: Collection[State] | None,
    selection: CatalogSelection,
) -> Path:
    """Export to a new file in `folder`."""
    if not languages:
        raise InputError("there is no such language to export: choose one in Settings")
    name = "-".join(["trueup", *languages[:5], str(services.now().date())])
    path = folder / f"{name}{EXTENSIONS.get(ExportFormat(asked), ['.csv'])[0]}"
    return export_catalog(
        services, path, asked, languages, states, unwatched, force=False, selection=selection
    ).out


def origins(services: Services) -> Collection[Origin]:
    """List the kinds of file and shop that the catalog came from."""
    with services.database.read() as connection:
        return catalog.counts_by_origin(connection).keys()


def format_for(path: Path, origins: Collection[Origin], asked: str | None) -> ExportFormat:
    """Return the format asked for, or else the one that suits the name and the catalog."""
    for only, (origin, remedy) in GOES_BACK_TO.items():
        if asked == only and origin not in origins:
            raise InputError(remedy)
    if asked:
        return ExportFormat(asked)
    for format_, extensions in EXTENSIONS.items():
        if path.suffix.lower() in extensions:
            return format_
    return (
        ExportFormat.SHOPIFY if set(origins) == {Origin.SHOPIFY_TRANSLATIONS} else ExportFormat.CSV
    )


def refuse_to_lose_work(services: Services, path: Path) -> None:
    """Raise InputError unless the file at `path` is our own export, with no edit left to import."""
    digest = digest_of(path)
    with services.database.read() as connection:
        if digest is None or exports.has(connection, digest):
            return
    sheet = _review_sheet_at(path)
    tried = submit(services, Change(Via.SHEET), sheet.edits if sheet else (), dry_run=True)
    if untaken := tried.taken + sum(why.code is not Refusal.OLDER for _, why in tried.refused):
        raise InputError(
            f"{path} has edits that were never imported ({untaken:,}): run `trueup import {path}` "
            "first, choose another name, or give --force to replace it"
        )
    if sheet is None or sheet.has_other_changes:
        raise InputError(
            f"{path} exists, and is not an unchanged export of trueup's: "
            "choose another name, or give --force to replace it"
        )


def save(
    services: Services,
    export: Export,
    ids: Sequence[int],
    progress: Progress,
    *,
    force: bool,
    through: Callable[[Iterable[Item]], Iterator[Item]] | None = None,
) -> Exported:
    """Write these resources.

    The items go `through` the caller on their way out, which spares it a reading of its own.
    """
    marking.before_export(services)
    if not force:
        refuse_to_lose_work(services, export.path)
    if export.states and set(export.states).isdisjoint(FINISHED):
        with services.database.read() as connection:
            finished = status.finished(connection, export.languages)
        ids = [id_ for id_ in ids if id_ not in finished]
    source, words = for_display(services).source_language, None
    found = _stream(services.database, _showing(progress, ids), export.languages)
    if through:
        found = through(found)
    if export.format in (ExportFormat.XLIFF, ExportFormat.TMX):
        ids = [item.id for item in found] if through else ids
        units = _units(services.database, export, _showing(progress, ids))
        rows, words = write_sentences(
            units, export.path, export.format, source, export.languages[0]
        )
    else:
        rows = write_export(_entries(export, found), export.path, export.format, source)
    remember(services, export.path)
    return Exported(export.path, export.format, rows, words)


def remember(services: Services, path: Path) -> None:
    """Record the file's digest, so that a later export may replace it."""
    if digest := digest_of(path):
        with services.database.write(Topic.SERVICE) as connection:
            exports.add(connection, digest)


def _stream(database: Database, ids: Iterable[int], languages: Sequence[str]) -> Iterator[Item]:
    for chunk in chunks(ids, items.STREAMED_AT_ONCE):
        with database.snapshot() as connection:  # so that each text is beside its own source
            found = items.load_shown(connection, chunk, languages)
        yield from found


def _review_sheet_at(path: Path) -> ReviewSheet | None:
    try:
        file = read_catalog(path)
    except InputError:
        return None
    return file if isinstance(file, ReviewSheet) else None


def _entries(export: Export, found: Iterable[Item]) -> Iterable[Entry]:
    entries = chain.from_iterable(it.entries(code) for it in found for code in export.languages)
    states = export.states
    return entries if states is None else (each for each in entries if each.state in states)


def _units(database: Database, export: Export, ids: Iterable[int]) -> Iterator[OutgoingUnit]:
    outgoing = Outgoing(database, export.languages, export.states)
    is_memory = export.format is ExportFormat.TMX
    return outgoing.memory(ids, whole=export.is_everything) if is_memory else outgoing.units(ids)


def _showing(progress: Progress, ids: Sequence[int]) -> Iterator[int]:
    for done, id_ in enumerate(ids):
        if done % 200 == 0:
            progress(done, len(ids))
        yield id_
