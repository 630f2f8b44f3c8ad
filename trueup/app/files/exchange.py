"""People's text in files: sentences go out as XLIFF or TMX, and those and sheets come back."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, repeat, zip_longest

from sqlalchemy import Connection

from domain.errors import InputError
from domain.field.states import By, Hold, State, sentence_id
from domain.field.submissions import FieldEdit, Refusal, SentenceUnit
from domain.field.wordings import Change, Via
from domain.notices import Notices
from trueup.app.progress import Progress, unwatched
from trueup.app.review import sentences
from trueup.app.review.submitting import AT_ONCE, Submitted, submit
from trueup.app.services import Services
from trueup.ledger.chunks import chunks
from trueup.ledger.translation import wordings
from trueup.providers.files import OutgoingUnit, ReviewSheet, SentenceFile

MOST_NOTICES = 50
MOST_PROBLEMS = 20
FINISHED = (State.FRESH, State.UNKNOWN)


def to_translate(
    connection: Connection,
    ids: Iterable[int],
    language: str,
    states: Collection[State] | None,
    left_out: Collection[Hold] = (),
) -> Iterator[OutgoingUnit]:
    """Yield each distinct sentence of these resources once."""
    for row in sentences.distinct(connection, ids, language, states):
        if (row.text is None and row.state in FINISHED) or row.hold in left_out:
            continue  # with no text, its field is translated, but only as a whole
        yield OutgoingUnit(
            language,
            row.source,
            row.context,
            row.text,
            row.state,
            row.author,
            by_machine=row.by is By.MACHINE,
            found_in=f"From the {row.at.place.field} of “{row.at.title}”",
            note=row.note,
            markup=row.markup,
        )


def memory(
    connection: Connection, ids: Iterable[int], language: str, states: Collection[State] | None
) -> Iterator[OutgoingUnit]:
    """Yield people's translations, in the catalog or not, and then the catalog's other ones."""
    seen = set()
    for it in wordings.shared(connection, language) if not states or State.FRESH in states else ():
        seen.add(sentence_id(it.source, context := it.context or ""))
        yield OutgoingUnit(
            language, it.source, context, it.text, State.FRESH, "person", False, written_at=it.at
        )
    # A memory's text is used unread, wherever it is imported.
    for unit in to_translate(connection, ids, language, states or FINISHED, [Hold.ROUGH_DRAFT]):
        if unit.text and sentence_id(unit.source, unit.context) not in seen:
            yield unit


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
        result = submit(services, change, _units(services, file), progress, dry_run=dry_run)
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


def _units(services: Services, file: SentenceFile) -> Iterator[SentenceUnit]:
    now, by_language = services.now(), defaultdict(list)
    for group, offsets in sorted(file.groups.items()):
        # Regions stay together, so that one which inherits sees its parent's new text.
        its = zip(repeat(group.language), offsets)
        by_language[group.language.partition("-")[0]].append(its)
    # The languages take turns, so that a field is cut into sentences only once.
    turns = (chunks(chain(*each), AT_ONCE) for each in by_language.values())
    for turn in filter(None, chain.from_iterable(zip_longest(*turns))):
        for language, offset in turn:
            unit = file.units.read(offset)
            yield SentenceUnit(
                language=language,
                text=unit.text,
                seen=unit.shown,
                from_file=True,
                written_at=unit.written_at and min(unit.written_at, now),  # its clock may be ahead
                line=unit.line,
                source=unit.source,
                context=unit.context,
                by_machine=unit.by_machine,
            )


def _refuse_if_broken(result: Submitted) -> None:
    problems = Notices(MOST_PROBLEMS, lambda count: f"and {count:,} more")
    for edit, why in result.refused:
        if why.code is Refusal.UNSAFE and isinstance(edit, FieldEdit):
            problems.add(f"{edit.label}: {why}")
    if message := "\n".join(problems):
        raise InputError(message)
