"""Acting on the resources that a person picked, and stopping."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from domain.field.events import Redo
from domain.field.wordings import Change
from domain.people.users import COMMAND_LINE
from domain.review.selection import Action, Selection
from domain.settings import SweepSettings
from domain.sweep.tick import Candidate, Outcome
from trueup.app import marking
from trueup.app.services import Services
from trueup.app.sweep import dispatch, tick
from trueup.app.sweep.engine import require
from trueup.app.sweep.estimate import DryRun, Estimate, estimate
from trueup.ledger import settings as settings_table
from trueup.ledger.database import Topic
from trueup.ledger.people import audit_log
from trueup.ledger.translation import backlog, items, jobs
from trueup.ledger.translation.editing import editing


@dataclass(frozen=True)
class ActionPreview:
    selection: Selection
    cost: Estimate | None = None  # of an action that uses the engine
    room: int = 0  # jobs that fit under the ceiling
    fields: int = 0  # that an approval would make fresh


@dataclass(frozen=True)
class Done:
    selection: Selection
    outcome: Outcome | None = None  # of an action that uses the engine
    not_started: int = 0  # jobs that did not fit under the caps
    fields: int = 0  # that an approval made fresh


def preview(services: Services, asked: Selection) -> ActionPreview:
    """Work out what the action would cost or change."""
    chosen = _loaded(services, asked)
    if not (chosen.items and chosen.action.uses_engine):
        with services.database.read() as connection:  # it works on copies that are never saved
            return ActionPreview(
                chosen, fields=chosen.approve(items.fields_of(connection, chosen.items))
            )
    cost = estimate(services, chosen.settings, chosen.items, afresh=chosen.action is Action.AGAIN)
    with services.database.read() as connection:
        room = max(chosen.settings.max_in_flight - jobs.in_flight(connection), 0)
    return ActionPreview(chosen, cost, room)


def carry_out(services: Services, change: Change, asked: Selection) -> Done:
    settings = asked.settings
    if not asked.action.uses_engine:
        # Sources are compared under the lock, so that none can change before the text is saved.
        with (
            services.database.write(Topic.TRANSLATION) as connection,
            editing(
                connection, asked.marked_ids, services.now(), settings.targets, change
            ) as fields,
        ):
            chosen = asked.among(fields.items)
            count = chosen.approve(fields)
        marking.settle(services)
        return Done(chosen, fields=count)
    chosen = _loaded(services, asked)
    translate = translate_again if chosen.action is Action.AGAIN else translate_now
    outcome = translate(services, settings, chosen.ids)
    started = {candidate.resource_id for candidate in outcome.selected}
    with services.database.read() as connection:
        left = _due(connection, [id_ for id_ in chosen.ids if id_ not in started], settings)
    return Done(chosen, outcome, sum(len(each.languages) for each in left))


def translate_now(services: Services, settings: SweepSettings, ids: Sequence[int]) -> Outcome:
    """Start jobs whatever the status or back-off, within every gate and cap of a manual tick."""
    with services.database.write(Topic.TRANSLATION) as connection:
        jobs.forgive(connection, ids, settings.targets)
        chosen = _due(connection, ids, settings)
    outcome, enqueued = tick.admit(
        services, settings, chosen, sending=services.messages.reach_workers
    )
    dispatch.send(services, enqueued)
    return outcome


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


def _loaded(services: Services, asked: Selection) -> Selection:
    with services.database.read() as connection:
        return asked.among(items.load(connection, asked.marked_ids, asked.settings.targets))


def _due(connection: Connection, ids: Sequence[int], settings: SweepSettings) -> list[Candidate]:
    """List the jobs that these resources need and that are not in flight."""
    found = items.stream(connection, ids, settings.targets)
    due = jobs.not_in_flight(connection, backlog.due_of(found, settings.targets))
    return [candidate for candidate in due if candidate.languages]
