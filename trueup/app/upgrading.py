"""Moves what releases up to 0.2.0 stored into today's tables, once, before anything reads them.

Each step is a short transaction that takes its rows out of the old tables, so it resumes after a
crash. Those releases knew some holds only by a note's wording or a model's name, so this does too.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import groupby
from typing import Any

from msgspec import structs
from sqlalchemy import Connection, Row

from domain.catalog.item import TITLE_CONTEXT, Item
from domain.catalog.resources import Kind, Origin, Resource, fingerprint
from domain.field.cut_field import CutField, Unit, with_terms
from domain.field.events import Redo
from domain.field.fields import Fields
from domain.field.snapshots import Recovered, Snapshot
from domain.field.states import Hold, Line, State, sentence_id
from domain.field.whole_text import of_sentence
from domain.field.wordings import Change, Place, Said, Via, Wording
from domain.field.working_out import Field
from domain.glossary.inflection import missing_term
from domain.glossary.masking import masked
from domain.settings import SweepSettings
from domain.sweep.engine import Segment, Target
from domain.text.checks import CheckFailed, check_code, check_doubts, check_words
from domain.text.edits import problem_with
from domain.text.segments import as_parts, words_of
from trueup.app.progress import Progress
from trueup.ledger import settings as settings_table
from trueup.ledger.database import Database, Topic
from trueup.ledger.translation import browsing, catalog, items, released, sweep_record, wordings
from trueup.ledger.translation.editing import editing
from trueup.ledger.translation.memory import Memory, has_earlier_answers

AT_ONCE = 100
_BY_NOTE = {
    "The shop has other text": Hold.DISPUTED,
    "After a restore": Hold.MAYBE_OURS,
    "This may be an untranslated copy": Hold.MAYBE_A_COPY,
    "The source changed, and the suggestion failed": Hold.SOURCE_CHANGED,
    "A person's sentence no longer fits": Hold.SOURCE_CHANGED,
    "If they are in one product": Hold.ALIKE_ELSEWHERE,
    "A buyer could not": Hold.ALIKE,
    "The shop has one translation": Hold.ONE_TRANSLATION,
    "The shop's column": Hold.UNFIT,
    "It has [0-9,]+ characters": Hold.UNFIT,
}

Style = Callable[[str, Target], str | None]  # of the named engine, if that is the one in use


def finish(database: Database, now: datetime, style: Style, progress: Progress) -> None:
    with database.read() as connection:
        last = browsing.last_id(connection)
    while True:
        with database.write(Topic.TRANSLATION) as connection:
            if not released.is_left(connection):
                return
            if corrections := released.take_corrections(connection, 20 * AT_ONCE):
                _move_corrections(connection, corrections, now)
            elif found := released.take_fields(connection, AT_ONCE):
                _move_fields(connection, found, now, style)
                progress(max(found), last)  # they go in the order of their ids
            elif deleted := released.take_deleted(connection, AT_ONCE):
                _move_deleted(connection, deleted, now)
            else:
                released.drop(connection)
                progress(last, last)


def _move_corrections(connection: Connection, rows: Sequence[Row[Any]], now: datetime) -> None:
    """Those of one author at one moment came together."""
    last = wordings.StoredWordings(connection).last_id()
    for (at, author), together in groupby(rows, lambda row: (row.at, row.author)):
        said = [each for row in together for each in _wordings(row)]
        said = [structs.replace(each, id=id_) for id_, each in enumerate(said, last + 1)]
        change = Change(Via.SHOP) if author == "shop" else Change(Via.EARLIER, about=author)
        wordings.add(connection, said, change, at)
        last += len(said)


def _wordings(row: Row[Any]) -> Iterator[Wording]:
    is_whole = not row.sentence_id
    wording = Wording(
        source=row.source,
        text=row.text,
        key=0 if is_whole else sentence_id(row.source),
        context=None if row.any_context else row.context,
        fingerprint=fingerprint(row.source) if is_whole else "",
        place=Place(Kind(row.kind), row.key, row.field) if row.key else None,
        everywhere=bool(row.everywhere),
        replaced=row.replaced,
        replaced_author=row.replaced_author,
        language=row.language,
    )
    if row.author != "shop":
        yield wording
        return
    if row.replaced:  # an undo, which brought the shop's wording back
        yield structs.replace(wording, text=None)
    if row.current:
        yield structs.replace(wording, said=Said.FOUND)


def _move_fields(
    connection: Connection, found: dict[int, released.Snapshots], now: datetime, style: Style
) -> None:
    is_older, models = has_earlier_answers(connection), sweep_record.read(connection).engines
    settings, _ = settings_table.read_for_display(connection, SweepSettings)
    with editing(connection, sorted(found), now) as fields:
        for item in fields.items:
            for (language, name), snapshot in found[item.id].items():
                target = settings.target(language)
                if is_older and name in item.sources:
                    field = fields.get(item, language, name)
                    _adopt_corrections(connection, fields, field, snapshot, target)
                    model = snapshot.engine or models.get(language, "")
                    for cut in (field.cut, field.cut.like(snapshot.earlier_source or "")):
                        _rekey_answers(connection, cut, model, target, style)
                fields.apply(item, language, name, _recovered(snapshot))
                if snapshot.author == "machine" and name in item.sources:
                    if snapshot.lines is None:
                        _audit(connection, fields, item, name, target, style)
                    if _is_outgrown(fields.get(item, language, name), language):
                        fields.apply(item, language, name, Redo())


def _is_outgrown(field: Field, language: str) -> bool:
    """Whether de's terms now serve its de-CH, or it broke JSON or other code in a description."""
    old, glossary = field.translation, field.cut.glossary
    if "-" in language and {it.language for it in glossary.terms_in(field.source)} - {"", language}:
        return True
    return old.state is State.FRESH and bool(problem_with(field.source, old.text))


def _move_deleted(
    connection: Connection, deleted: dict[catalog.Name, released.Snapshots], now: datetime
) -> None:
    gone = [Item.new(Resource(*name, ()), Origin.SQL) for name in deleted]
    fields = items.fields_of(connection, gone)
    for item in gone:
        for place, snapshot in deleted[item.kind, item.key].items():
            fields.apply(item, *place, _recovered(snapshot))
    wordings.add(connection, fields.said, None, now)
    catalog.set_aside(connection, gone)


def _recovered(old: Snapshot) -> Recovered:
    """Give each hold its code."""
    note = old.note or ""
    noted = next((hold for start, hold in _BY_NOTE.items() if re.match(start, note)), None)
    hold, findings = noted or old.hold, dict[Hold, str]()
    if noted in (Hold.ALIKE, Hold.ALIKE_ELSEWHERE, Hold.ONE_TRANSLATION, Hold.UNFIT):
        hold, findings = None, {} if noted is Hold.UNFIT else {noted: note}
    elif hold is Hold.FAILED_CHECK or (hold is Hold.SOURCE_CHANGED and old.author != "machine"):
        findings = {Hold.FAILED_CHECK: note} if "no longer fits" not in note else {}
    if old.author != "machine":
        hold = Hold.UNREAD_EDIT if hold is Hold.DRAFT else hold
        hold = None if hold is Hold.SOURCE_CHANGED else hold
        hold = Hold.MAYBE_OURS if old.maybe_ours and old.redo else hold
    rough: dict[Hold | None, Hold] = (
        {Hold.DRAFT: Hold.ROUGH_DRAFT} if "t5-small" in old.engine else {}
    )
    lines = old.lines and tuple(
        structs.replace(it, hold=rough.get(it.hold, it.hold)) for it in old.lines
    )
    return Recovered(structs.replace(old, hold=rough.get(hold, hold), lines=lines), findings)


def _segments(
    cut: CutField,
) -> Iterator[tuple[Unit, Segment, Segment, Callable[[str], str | None]]]:
    """Yield each sentence as it is sent and as 0.1.0 sent it, with what converts that answer.

    That release hid every glossary term behind a placeholder, and gave a title no context.
    """
    for unit in (unit for unit in cut.units if unit.asked.text):
        today = Segment(unit.asked.text, cut.context, terms=cut.glossary.terms_for(unit.asked.text))
        text = masked(today, cut.glossary.pair.source)
        context = "" if cut.context.startswith(TITLE_CONTEXT) else cut.context
        yield unit, today, Segment(text.text, context), text.unmask


def _adopt_corrections(
    connection: Connection, fields: Fields, field: Field, snapshot: Snapshot, target: Target
) -> None:
    """Give the corrections of 0.1.0 their source, from the fields that they were made in."""
    people = Memory(target)
    for unit, _, then, unmask in _segments(field.cut) if snapshot.author == "person" else ():
        if (answer := people.answers(connection, [then]).get(then)) and (text := unmask(answer)):
            people.forget(connection, [then])
            is_new = not field.wordings.shared(unit.spot.key, unit.spot.context)
            if is_new and set((parts := as_parts(text))[1::2]) == set(unit.asked.placeholders):
                said = of_sentence(unit, with_terms(unit, parts), said=Said.KEPT, everywhere=True)
                fields.say(target.language, said)


def _memory(model: str, target: Target, style: Style) -> tuple[Memory, Memory]:
    """Return the model's memory as 0.1.0 keyed it, which told DeepL no tone, and as it is today."""
    engine = model.partition(" ")[0]
    styles = {"deepl": target.formality, "openai": f"{target.formality}\n{target.tone}".rstrip()}
    then = Memory(target, model, styles.get(engine, ""))
    return then, replace(then, style=style(engine, target) or then.style)


def _rekey_answers(
    connection: Connection, cut: CutField, model: str, target: Target, style: Style
) -> None:
    then, today = _memory(model, target, style)
    for _, segment, earlier, unmask in _segments(cut) if model else ():
        if (then, earlier) != (today, segment) and not today.answers(connection, [segment]):
            answer = then.answers(connection, [earlier]).get(earlier)
            if answer and (text := unmask(answer)) and not missing_term(text, segment.terms):
                today.remember(connection, {segment: text}, earlier=True)


def _audit(
    connection: Connection, fields: Fields, item: Item, name: str, target: Target, style: Style
) -> None:
    """Have text that 0.1.0 let through redone if it fails today's checks."""
    field = fields.get(item, target.language, name)
    old, lines = field.translation, {line.key: line for line in field.translation.lines}
    wrong = [
        replace(segment, alone=alone)
        for unit, segment, _, _ in _segments(field.cut)
        if (line := lines.get(unit.spot.key))
        and line.machine
        and not line.hold
        and not line.failure
        if _is_wrong(unit, line.machine, target)
        for alone in (False, True)
    ]
    # Today's spelling and direction may differ, and text that is out of step has no lines.
    is_rewritten = not old.due and not field.cut.reads_as(
        [lines.get(it.spot.key, Line(0)).text for it in field.cut.units], old.text
    )
    if (wrong or is_rewritten) and not old.draft:
        _memory(old.engine, target, style)[1].forget(connection, wrong)
        fields.apply(item, target.language, name, Redo())


def _is_wrong(unit: Unit, text: str, target: Target) -> bool:
    parts = as_parts(text)
    try:
        check_words(words_of(unit.sentence.parts), words_of(parts), target.pair)
        check_code(unit.sentence, parts)
        check_doubts(unit.sentence, parts, target.pair)
    except CheckFailed:
        return True
    return False
