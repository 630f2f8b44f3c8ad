"""Has a new judge read the machine's text that was there before it."""

from domain.errors import InputError
from domain.settings import SweepSettings
from trueup.app import marking
from trueup.app.services import Services
from trueup.app.sweep.cost import Cost, of_catalog
from trueup.app.sweep.engine import require
from trueup.app.sweep.tick import read_settings
from trueup.ledger.database import Topic
from trueup.ledger.people import audit_log
from trueup.ledger.translation import editing, sweep_record
from trueup.ledger.translation.tasks import Unjudged

WHAT_HAPPENS = (
    "The judge reads the fresh text that today's engine wrote. Until its turn a field counts as"
    " stale, and a live shop goes on showing it."
)


def cost(services: Services, *, quick: bool) -> Cost:
    settings = read_settings(services)
    return of_catalog(services, settings, after=_tasks(services, settings), quick=quick)


def decide(services: Services, by: str, *, read: bool) -> None:
    """Put the fields in the backlog, where the engine's answers come from the memory, or do not."""
    tasks = _tasks(services, read_settings(services)) if read else []
    with services.database.write(Topic.TRANSLATION) as connection:
        now = services.now()
        for task in tasks:
            editing.owe(connection, task, now)
        sweep_record.update(connection, unjudged=False)
        what = "Had the judge read the catalog" if read else "Left earlier text unread by the judge"
        audit_log.add(connection, now, by, what)
    marking.settle(services)


def _tasks(services: Services, settings: SweepSettings) -> list[Unjudged]:
    if services.judge is None:
        raise InputError("there is no judge: set TRUEUP_JUDGE_MODEL")
    return [Unjudged(*each) for each in require(services, settings).models.items()]
