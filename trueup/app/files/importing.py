"""Takes in a file that has been read and found valid: a catalog, or people's translations."""

from dataclasses import dataclass

from domain.errors import InputError
from domain.plurals import count
from trueup.app import marking, settings
from trueup.app.files import comparing, exchange, reading
from trueup.app.progress import Progress, unwatched
from trueup.app.services import Services
from trueup.app.translation import sheets
from trueup.ledger.chunks import chunks
from trueup.ledger.database import Topic
from trueup.ledger.translation import catalog, column_choices
from trueup.providers.files import CatalogFile, ColumnChoice, ReviewSheet, SentenceFile


@dataclass(frozen=True)
class Imported:
    resources: int = 0
    added: int = 0
    changed: int = 0
    removed: int = 0
    edits: int = 0
    notices: tuple[str, ...] = ()

    def __str__(self) -> str:
        if not self.resources:
            return f"Took {count(self.edits, 'edit')}."
        removed = f", {self.removed:,} removed" if self.removed else ""
        return (
            f"Read {count(self.resources, 'resource')}: "
            f"{self.added:,} new, {self.changed:,} changed{removed}."
        )


def import_file(
    services: Services,
    file: reading.ReadFile,
    progress: Progress = unwatched,
    *,
    prune: bool = False,
    replacing: bool = False,
) -> Imported:
    """With `prune`, remove whatever came from a file before and is not in this one.

    With `replacing`, each product keeps only the fields that this file gives it.
    """
    if prune and not isinstance(file, CatalogFile):
        raise InputError("--prune needs a catalog, and this is a review sheet or an agency's file")
    if isinstance(file, SentenceFile):
        taken, notices = exchange.take(services, file, progress)
        return Imported(edits=taken, notices=tuple(notices))
    if isinstance(file, ReviewSheet):
        taken, notices = sheets.take_sheet(services, file.edits, file.as_exported, file.name)
        return Imported(edits=taken, notices=(*file.notices, *notices))
    reading.refuse_if_unfit(services, file, prune=prune, replacing=replacing)
    removed = _prune(services, file) if prune else 0
    stored = store_catalog(services, file.replacing() if replacing else file, progress)
    lacking = reading.languages_with_no_rows(file, settings.for_display(services).targets)
    remarks = (*file.notices, *lacking)
    return Imported(len(stored.ids), stored.added, stored.changed, removed, notices=remarks)


def store_catalog(services: Services, file: CatalogFile, progress: Progress) -> catalog.Stored:
    """Store the file in short transactions, so that a running service works on beside it."""
    if file.stated_language not in ("", settings.for_display(services).source_language):
        settings.save(services, {"source_language": file.stated_language})
    if file.choice.headings or file.fitting_choices:
        _remember_columns(services, file)
    stored = catalog.Stored()
    for chunk in chunks(file.resources):
        with services.database.write(Topic.TRANSLATION) as connection:
            stored.extend(catalog.store(connection, file.origin, chunk, services.now()))
        progress(len(stored.ids), file.count)
    marking.settle(services)
    return stored


def _remember_columns(services: Services, file: CatalogFile) -> None:
    with services.database.write(Topic.SERVICE) as connection:
        earlier = (ColumnChoice(*each) for each in column_choices.latest(connection))
        kept = [file.choice, *(each for each in earlier if each not in file.fitting_choices)]
        column_choices.keep(connection, [(each.key, each.texts) for each in kept if each.headings])


def _prune(services: Services, file: CatalogFile) -> int:
    absent = comparing.absent_ids(services, file, comparing.FILE_ORIGINS)
    for chunk in chunks(absent):
        with services.database.write(Topic.TRANSLATION) as connection:
            catalog.remove(connection, chunk)
    return len(absent)
