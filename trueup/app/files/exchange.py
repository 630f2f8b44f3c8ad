"""Takes people's text from a review sheet, or from XLIFF or TMX."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, groupby, zip_longest

from sqlalchemy import Connection

from domain.errors import InputError
from domain.field.states import sentence_id
from domain.field.submissions import FieldEdit, Refusal, SentenceUnit
from domain.field.wordings import Change, Via, Wordings
from domain.notices import Notices
from trueup.app.progress import Progress, unwatched
from trueup.app.review.submitting import AT_ONCE, Submitted, submit
from trueup.app.services import Services
from trueup.ledger.chunks import chunks
from trueup.ledger.translation import stored_lines, wordings
from trueup.providers.files import ReviewSheet, SentenceFile

MOST_NOTICES = 50
MOST_PROBLEMS = 20


def take(
    services: Services,
    file: ReviewSheet | SentenceFile,
    by: str,
    progress: Progress = unwatched,
    *,
    dry_run: bool = False,
) -> tuple[Submitted, list[str]]:
    """Store a file's translations as one change, and return notices too.

    A sheet with a broken edit is an InputError, and nothing of it is stored.
    """
    if isinstance(file, ReviewSheet):
        change = Change(Via.SHEET, by, file.name)
        result = submit(services, change, file.edits, dry_run=True)
        _refuse_if_broken(result)
        result = result if dry_run else submit(services, change, file.edits, progress)
    else:
        change = Change(Via.TMX if file.is_memory else Via.XLIFF, by, file.name)
        result = submit(services, change, _units(services, file, progress), dry_run=dry_run)
    notices = Notices(MOST_NOTICES, lambda count: f"{file.name}: {count:,} more were left out")
    for notice in file.notices:
        notices.add(notice)
    for each, why in result.refused:
        where = each.label if isinstance(each, FieldEdit) else f"{file.name}, line {each.line}"
        notices.add(f"{where} was left out: {why}")
    waiting = Notices(MOST_NOTICES, "{:,} more wait in review.".format)
    for edit, note in result.waiting:
        waiting.add(f"{edit.label} waits in review. {note}")
    return result, [*notices, *waiting]


def _units(services: Services, file: SentenceFile, progress: Progress) -> Iterator[SentenceUnit]:
    now, done, total = services.now(), 0, sum(map(len, file.by_language.values()))

    def news(language: str) -> Iterator[SentenceUnit]:
        nonlocal done
        for chunk in chunks(file.by_language[language]):
            with services.database.read() as connection:
                found = _news(connection, language, [file.units[index] for index in chunk])
            yield from found
            progress(done := done + len(chunk), total)

    # Regions stay together, so that one which inherits sees its parent's new text.
    families = groupby(file.by_language, lambda code: code.partition("-")[0])
    # The languages take turns, so that a field is cut into sentences only once.
    turns = [chunks(chain(*map(news, codes)), AT_ONCE) for _, codes in families]
    for unit in chain.from_iterable(filter(None, chain.from_iterable(zip_longest(*turns)))):
        is_ahead = unit.written_at and unit.written_at > now  # as its tool's clock was
        yield replace(unit, written_at=now) if is_ahead else unit


def _news(connection: Connection, language: str, units: list[SentenceUnit]) -> list[SentenceUnit]:
    """Leave out the units that say what is stored already, without opening any field."""
    shown = stored_lines.texts(connection, language, [it.id for it in units if it.by_machine])
    keys = [sentence_id(unit.source) for unit in units]
    theirs = [key for key, unit in zip(keys, units, strict=True) if not unit.by_machine]
    stored = wordings.StoredWordings(connection).find(language, theirs, ())
    # An inherited wording, whose id is below zero, may yet change with the parent's units.
    said = Wordings(sorted((it for it in stored if it.id > 0), key=lambda it: it.id))

    def is_stored(key: int, unit: SentenceUnit) -> bool:
        if unit.by_machine:
            return (key, unit.context or "", unit.text) in shown
        standing = said.shared(key, unit.context)
        return standing is not None and standing.text == unit.text

    return [unit for key, unit in zip(keys, units, strict=True) if not is_stored(key, unit)]


def _refuse_if_broken(result: Submitted) -> None:
    problems = Notices(MOST_PROBLEMS, lambda count: f"and {count:,} more")
    for edit, why in result.refused:
        if why.code is Refusal.UNSAFE and isinstance(edit, FieldEdit):
            problems.add(f"{edit.label}: {why}")
    if message := "\n".join(problems):
        raise InputError(message)
