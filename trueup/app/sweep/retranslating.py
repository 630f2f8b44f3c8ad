"""Has today's engine redo the machine's text: the cost, a sample, and then one change."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection

from domain.errors import InputError
from domain.field.events import Redo
from domain.field.fields import Fields
from domain.field.machine import Answered
from domain.field.retranslating import can_be_redone
from domain.field.wordings import Change
from domain.people.launch import CatalogSelection
from domain.settings import SweepSettings
from domain.sweep.translator import Due
from trueup.app import marking
from trueup.app.services import Services
from trueup.app.sweep import cost
from trueup.app.sweep.asking import Asking
from trueup.app.sweep.calls import Calls
from trueup.app.sweep.engine import Assignment, require
from trueup.app.sweep.reasons import explain
from trueup.app.sweep.tick import refusal
from trueup.ledger.database import Topic
from trueup.ledger.people import launches
from trueup.ledger.translation import items, wordings
from trueup.ledger.translation.editing import owe
from trueup.ledger.translation.tables import STATUS_GROUP
from trueup.ledger.translation.tasks import Retranslating, Task

MOST_SAMPLED = 50  # fields


class Comparison(NamedTuple):
    language: str
    source: str
    old: str
    new: str
    note: str | None  # why the new text would wait in review


class _Trial(Task):
    """Redoes what `Retranslating` would, on copies. Keeping nothing to undo halves its time."""

    drafts: dict[str, bool]  # whether the engine does, by language

    def mark(self, connection: Connection, fields: Fields) -> None:
        for item in fields.items:
            for language, drafts in self.drafts.items():
                for name, text in item.fields(language):
                    if can_be_redone(text, drafts=drafts):
                        fields.apply(item, language, name, Redo())


@dataclass
class Retranslation:
    """Of the chosen resources that the sweep covers, in the languages of `settings`."""

    services: Services
    settings: SweepSettings
    selection: CatalogSelection

    def __post_init__(self) -> None:
        self._assigned = require(self.services, self.settings).assigned
        self._task = _Trial({code: its.engine.drafts for code, its in self._assigned.items()})

    def _ids(self) -> Sequence[int]:
        with self.services.database.read() as connection:
            is_swept = STATUS_GROUP.in_(self.settings.status_groups)
            return launches.ids(connection, self.selection, is_swept)

    def cost(self, *, quick: bool) -> cost.Cost:
        services, settings = self.services, self.settings
        return cost.of_catalog(services, settings, self.selection, quick=quick, after=[self._task])

    def sample(self, most: int) -> list[Comparison]:
        """Translate fields from all over the selection. Only the budget and the memory change."""
        self._refuse_if_stopped()
        most, ids = min(most, MOST_SAMPLED), self._ids()
        ids = ids[:: max(len(ids) // most, 1)]
        with self.services.database.read() as connection:
            fields = items.fields_of(connection, items.load(connection, ids, self._assigned))
            self._task.mark(connection, fields)
            by_id, places = {item.id: item for item in fields.items}, list(fields.originals)
            places = places[:: max(len(places) // most, 1)][:most]
            compared: list[Comparison] = []
            for language, its in self._assigned.items():
                due = [(by_id[id_], name) for id_, code, name in places if code == language]
                memory = its.memory_for_calls(connection, fields.glossaries[language])
                asking = Asking(Calls(self.services, its.engine, memory, lease=None))
                compared += self._compared(fields, its, due, asking)
        return compared

    def start(self, change: Change) -> int:
        """Put the fields in the backlog, and count those that are there when it returns.

        A command waits for them all, and a service goes on in the background.
        """
        if not self._ids():
            return 0
        services, groups = self.services, self.settings.status_groups
        change.language = ",".join(sorted(self._assigned))
        with services.database.write(Topic.TRANSLATION) as connection:
            wordings.record(connection, change, now := services.now())
            task = Retranslating(change.id or 0, self._task.drafts, self.selection, groups)
            owe(connection, task, now)
        marking.settle(services)
        with services.database.read() as connection:
            return task.part_of(connection).sentences

    def _compared(
        self, fields: Fields, its: Assignment, due: list[Due], asking: Asking
    ) -> Iterator[Comparison]:
        language = its.target.language
        translator = its.translator(fields.glossaries[language])
        wanted, model = translator.wanted(fields, due), its.memory.model
        answers = translator.translate(wanted, asking.ask, model, always_review=False)
        for (item, name), answer in zip(due, answers, strict=True):
            if not isinstance(answer, Answered):
                self._refuse_if_stopped()
                raise next(iter(asking.errors.values()), InputError("the sample was interrupted"))
            old = item.translations[language, name].text
            if fields.apply(item, language, name, answer):
                new, source = item.translations[language, name], item.sources[name].text
                yield Comparison(language, source, old, new.text, new.note)

    def _refuse_if_stopped(self) -> None:
        if stopped := refusal(self.services, self.settings):
            raise InputError(explain(stopped))
