"""Takes in a file that has been read and found valid: a catalog, or people's translations."""

from dataclasses import dataclass

from domain.errors import InputError
from domain.field.wordings import Change, Via, Wording
from domain.people.users import COMMAND_LINE
from domain.plurals import count
from trueup.app import marking, settings
from trueup.app.files import comparing, exchange, reading
from trueup.app.progress import Progress, unwatched
from trueup.app.services import Services
from trueup.ledger.chunks import chunks
from trueup.ledger.database import Topic
from trueup.ledger.translation import catalog, column_choices
from trueup.providers.files import CatalogFile, ColumnChoice


@dataclass(frozen=True)
class ImportResult:
    resources: int = 0
    added: int = 0
    changed: int = 0
    removed: int = 0
    edits: int = 0
    sentences: int = 0  # that the edits change or approve
    change: int | None = None  # to undo people's text by
    notices: tuple[str, ...] = ()
    dry_run: bool = False
    sample: tuple[Wording, ...] = ()

    def __str__(self) -> str:
        if not self.resources:
            size = f", of {count(self.sentences, 'sentence')}" * (self.sentences != self.edits)
            return f"{'Would take' if self.dry_run else 'Took'} {count(self.edits, 'edit')}{size}."
        removed = f", {self.removed:,} removed" if self.removed else ""
        return (
            f"{'Would read' if self.dry_run else 'Read'} {count(self.resources, 'resource')}: "
            f"{self.added:,} new, {self.changed:,} changed{removed}."
        )


def import_file(
    services: Services,
    file: reading.ReadFile,
    progress: Progress = unwatched,
    *,
    prune: bool = False,
    replacing: bool = False,
    dry_run: bool = False,
    by: str = COMMAND_LINE,
) -> ImportResult:
    """With `prune`, remove whatever came from a file before and is not in this one.

    With `replacing`, each product keeps only the fields that this file gives it.
    """
    if prune and not isinstance(file, CatalogFile):
        raise InputError("--prune needs a catalog, and this is a review sheet or an agency's file")
    if not isinstance(file, CatalogFile):
        done, notices = exchange.take(services, file, by, progress, dry_run=dry_run)
        return ImportResult(
            edits=done.taken,
            sentences=done.sentences,
            change=done.change.id,
            notices=tuple(notices),
            dry_run=dry_run,
            sample=tuple(done.sample),
        )
    reading.refuse_if_unfit(services, file, prune=prune, replacing=replacing)
    lacking = reading.languages_with_no_rows(
        file, settings.for_display(services).of(file.shop).targets
    )
    remarks, read = (*file.notices, *lacking), file.replacing() if replacing else file
    if dry_run:
        found = comparing.changes(services, read)
        counts = file.count, found.new, found.changed, found.gone * prune
        return ImportResult(*counts, notices=remarks, dry_run=True)
    removed = _prune(services, file) if prune else 0
    change = Change(Via.SHOP, by, file.name)
    stored = store_catalog(services, read, progress, change)
    counts = len(stored.ids), stored.added, stored.changed, removed
    return ImportResult(*counts, change=change.id, notices=remarks)


def store_catalog(
    services: Services, file: CatalogFile, progress: Progress, change: Change | None = None
) -> catalog.Stored:
    """Store the file in short transactions, so that a running service works on beside it."""
    if file.stated_language not in ("", settings.for_display(services).source_language):
        settings.save(
            services,
            {"source_language": file.stated_language},
            change.by if change else COMMAND_LINE,
        )
    if file.choice.headings or file.fitting_choices:
        _remember_columns(services, file)
    stored, change = catalog.Stored(), change or Change(Via.SHOP, about=file.name)
    for chunk in chunks(file.resources):
        with services.database.write(Topic.TRANSLATION) as connection:
            stored.extend(catalog.store(connection, file.origin, chunk, services.now(), change))
        progress(len(stored.ids), file.count)
    marking.settle(services)
    return stored


def _remember_columns(services: Services, file: CatalogFile) -> None:
    with services.database.write(Topic.SERVICE) as connection:
        earlier = (ColumnChoice(*each) for each in column_choices.latest(connection))
        kept = [file.choice, *(each for each in earlier if each not in file.fitting_choices)]
        column_choices.keep(connection, [(each.key, each.texts) for each in kept if each.headings])


def _prune(services: Services, file: CatalogFile) -> int:
    absent = comparing.absent_ids(services, file, comparing.FILE_ORIGINS, file.shop)
    for chunk in chunks(absent):
        with services.database.write(Topic.TRANSLATION) as connection:
            catalog.remove(connection, chunk, services.now())
    return len(absent)
