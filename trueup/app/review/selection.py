"""Acting on the resources that a person picked, and stopping."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from domain.catalog.item import Item
from domain.catalog.resources import fingerprint
from domain.field.approving import Approval
from domain.field.events import Redo
from domain.field.wordings import Change
from domain.people.users import COMMAND_LINE
from domain.settings import SweepSettings
from domain.sweep.tick import Candidate, Outcome
from trueup.app import marking
from trueup.app.services import Services
from trueup.app.sweep import tick
from trueup.app.sweep.engine import require
from trueup.app.sweep.estimate import DryRun, Estimate, estimate
from trueup.ledger import settings as settings_table
from trueup.ledger.database import Topic
from trueup.ledger.people import audit_log
from trueup.ledger.translation import backlog, items, jobs
from trueup.ledger.translation.editing import editing

_MARK = re.compile(r"([0-9]{1,18}):\w+")


def mark(item: Item) -> str:
    """Name a resource together with the sources that it has now."""
    return f"{item.id}:{fingerprint(repr(sorted(item.fingerprints.items())))}"


class TickedRows:
    """The resources that still have these marks, in the languages of `settings`."""

    def __init__(self, services: Services, settings: SweepSettings, marks: Collection[str]) -> None:
        self._services, self.settings, self._marks = services, settings, marks
        ids = sorted({int(found[1]) for found in map(_MARK.fullmatch, marks) if found})
        with services.database.read() as connection:
            self.items = self._as_shown(items.load(connection, ids, settings.targets))
            self.room = max(settings.max_in_flight - jobs.in_flight(connection), 0)  # for jobs
        self._ids = [item.id for item in self.items]

    @property
    def changed(self) -> int:
        """Count the rows whose source changed after they were shown."""
        return len(self._marks) - len(self.items)

    def would_approve(self, how: Approval) -> int:
        with self._services.database.read() as connection:
            return items.fields_of(connection, self.items).apply_to_all(how, self.items)

    def approve(self, change: Change, how: Approval) -> int:
        """Sources are compared again under the lock, so that none changes before it is saved."""
        with marking.changing(self._services, change, self._ids, self.settings.targets) as fields:
            self.items = self._as_shown(fields.items)
            count = fields.apply_to_all(how, self.items)
        marking.settle(self._services)
        return count

    def cost(self, *, again: bool) -> Estimate:
        return estimate(self._services, self.settings, self.items, afresh=again)

    def translate(self, *, again: bool) -> tuple[Outcome, int]:
        """Start their jobs, and count those that did not fit under the caps."""
        start = translate_again if again else translate_now
        outcome = start(self._services, self.settings, self._ids)
        started = {candidate.resource_id for candidate in outcome.selected}
        with self._services.database.read() as connection:
            left = _due(connection, [id_ for id_ in self._ids if id_ not in started], self.settings)
        return outcome, sum(len(each.languages) for each in left)

    def _as_shown(self, found: Iterable[Item]) -> list[Item]:
        return [item for item in found if mark(item) in self._marks]


def translate_now(services: Services, settings: SweepSettings, ids: Sequence[int]) -> Outcome:
    """Start jobs whatever the status or back-off, within every gate and cap of a manual tick."""
    with services.database.write(Topic.TRANSLATION) as connection:
        jobs.forgive(connection, ids, settings.targets)
        chosen = _due(connection, ids, settings)
    return tick.start_jobs(services, settings, chosen)


def translate_again(services: Services, settings: SweepSettings, ids: Sequence[int]) -> Outcome:
    """Ask the engine afresh for the machine's text. A person's is left alone."""
    if refusal := tick.refusal(services, settings):
        return refusal
    assigned = require(services, settings).assigned
    with (
        services.database.write(Topic.TRANSLATION) as connection,
        editing(connection, ids, services.now(), settings.targets) as fields,
    ):
        fields.apply_to_all(Redo(afresh=True), fields.items)
        for language, its in assigned.items():
            memory, translator = its.memory, its.translator(fields.glossaries[language])
            due = [(item, name) for item in fields.items for name in item.due(language)]
            asked = DryRun(connection, memory, translator).segments(fields, due)
            memory.forget(connection, [*asked, *(replace(each, alone=True) for each in asked)])
    return translate_now(services, settings, ids)


def stop(services: Services, by: str = COMMAND_LINE) -> int:
    """Cancel the unfinished jobs, and count them. Pause the automatic sweep and all writes."""
    with services.database.write(Topic.TRANSLATION) as connection:
        settings_table.write(connection, {"sweep_enabled": False, "writes_stopped": True})
        audit_log.add(connection, services.now(), by, "Stopped the sweep")
        return jobs.stop(connection, services.now())


def _due(connection: Connection, ids: Sequence[int], settings: SweepSettings) -> list[Candidate]:
    """List the jobs that these resources need and that are not in flight."""
    found = items.stream(connection, ids, settings.targets)
    due = jobs.not_in_flight(connection, backlog.due_of(found, settings.targets))
    return [candidate for candidate in due if candidate.languages]
