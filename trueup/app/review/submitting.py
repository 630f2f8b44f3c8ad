"""The one way in for people's text. The editor and each kind of file only parse, and call it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection

from domain.catalog.item import Item
from domain.field.fields import Fields
from domain.field.states import State, sentence_id
from domain.field.submissions import FieldEdit, NotTaken, Refusal, SentenceEdit, SentenceUnit
from domain.field.wordings import Change, Said, Wording
from domain.review.file_units import for_every_field
from domain.review.rows import Row
from trueup.app import marking
from trueup.app.progress import Progress, unwatched
from trueup.app.review import sentences
from trueup.app.services import Services
from trueup.ledger.chunks import chunks
from trueup.ledger.database import Topic
from trueup.ledger.translation import catalog, items, wordings
from trueup.ledger.translation.editing import owe
from trueup.ledger.translation.tasks import Imported

AT_ONCE = 100  # submissions in one transaction
SAMPLE = 50  # wordings that a preview shows

AnySubmission = SentenceEdit | FieldEdit | SentenceUnit


@dataclass
class Submitted:
    change: Change
    taken: int = 0
    sentences: int = 0
    refused: list[tuple[AnySubmission, NotTaken]] = field(default_factory=list)
    waiting: list[tuple[FieldEdit, str]] = field(default_factory=list)  # in review, and why
    sample: list[Wording] = field(default_factory=list)


def submit(
    services: Services,
    change: Change,
    submissions: Iterable[AnySubmission],
    progress: Progress = unwatched,
    *,
    dry_run: bool = False,
) -> Submitted:
    """Take what may be taken as one change, in short transactions. A dry run stores nothing."""
    result, unsaved, done = Submitted(change), list[Wording](), 0
    for chunk in chunks(submissions, AT_ONCE):
        languages = {each.language for each in chunk}
        with services.database.read() as connection:
            names = {each.place[:2] for each in chunk if not isinstance(each, SentenceUnit)}
            ids, examples = catalog.ids_in_sheets(connection, names), _examples(connection, chunk)
            named = list(set(ids.values()))
            if dry_run:
                store = wordings.StoredWordings(connection, unsaved)
                found = items.load(connection, named, languages)
                fields = items.fields_of(connection, found, store)
                _take(fields, chunk, ids, examples, result)
                unsaved += fields.said
        if not dry_run:
            with marking.changing(services, change, named, languages) as fields:
                _take(fields, chunk, ids, examples, result)
        progress(done := done + len(chunk), None)
    if change.id:
        with services.database.write(Topic.TRANSLATION) as connection:
            for language in change.language.split(",") if change.via.is_file else ():
                owe(connection, Imported(language), services.now())
        marking.settle(services)
    return result


def submit_one(services: Services, change: Change, submission: AnySubmission) -> int | None:
    """Take it or raise NotTaken. Return the change's id, or None if it changes nothing."""
    for _, refusal in submit(services, change, [submission]).refused:
        raise refusal
    return change.id


def _examples(connection: Connection, chunk: Sequence[AnySubmission]) -> dict[tuple[str, int], Row]:
    """Return each of a file's sentences as one of its fields has it."""
    units = [each for each in chunk if isinstance(each, SentenceUnit)]
    return {
        (language, id_): row
        for language in {unit.language for unit in units}
        for ids in [{unit.id for unit in units if unit.language == language}]
        for id_, row in sentences.examples(connection, language, ids).items()
    }


def _take(
    fields: Fields,
    chunk: Sequence[AnySubmission],
    ids: dict[catalog.Name, int],
    examples: dict[tuple[str, int], Row],
    result: Submitted,
) -> None:
    by_id = {item.id: item for item in fields.items}
    units = [each for each in chunk if isinstance(each, SentenceUnit)]
    for language in {unit.language for unit in units}:  # one look-up for them all
        fields.shared(language, [sentence_id(unit.source) for unit in units])
    for each in chunk:
        before = len(fields.said)
        try:
            if isinstance(each, SentenceUnit):
                _take_unit(fields, each, examples.get((each.language, each.id)))
            else:
                _take_edit(fields, each, by_id.get(ids.get(each.place[:2], 0)), result)
        except NotTaken as refusal:
            result.refused.append((each, refusal))
        result.taken += len(fields.said) > before
    result.sentences += wordings.count_sentences(fields.said)
    listed = [each for each in fields.said if each.said is not Said.KEPT]
    result.sample += listed[: SAMPLE - len(result.sample)]


def _take_unit(fields: Fields, unit: SentenceUnit, example: Row | None) -> None:
    said = fields.shared(unit.language, [sentence_id(unit.source)])
    if new := for_every_field(unit, said, example, fields.glossaries[unit.language].pair):
        fields.say(unit.language, new)


def _take_edit(
    fields: Fields, edit: SentenceEdit | FieldEdit, item: Item | None, result: Submitted
) -> None:
    if item is None or edit.place.field not in item.sources:
        raise NotTaken(Refusal.NO_SUCH_FIELD)
    before = len(fields.said)
    fields.apply(item, edit.language, edit.place.field, edit)
    new = item.translations.get((edit.language, edit.place.field))
    if (
        isinstance(edit, FieldEdit)
        and len(fields.said) > before
        and new
        and new.state is State.REVIEW
    ):
        result.waiting.append((edit, new.note or ""))
