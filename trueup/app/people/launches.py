"""How much of a selection is left, and translating its drafts ahead of their launch."""

from collections.abc import Sequence

from domain.catalog.kinds import DRAFTS, PRE_LAUNCH
from domain.people.launch import CatalogSelection, Facet
from domain.plurals import count
from domain.settings import SweepSettings
from trueup.app.services import Services
from trueup.app.sweep import chain
from trueup.ledger.chunks import chunks
from trueup.ledger.database import Topic
from trueup.ledger.people import audit_log, launches
from trueup.ledger.people.launches import LaunchProgress as LaunchProgress
from trueup.ledger.translation import catalog, sweep_record

SUGGESTED = 200


def progress(
    services: Services, selection: CatalogSelection, language: str, settings: SweepSettings
) -> LaunchProgress:
    with services.database.read() as connection:
        return launches.progress(connection, selection, language, _unswept_drafts(settings))


def suggestions(services: Services) -> dict[Facet, Sequence[str]]:
    with services.database.read() as connection:
        return {facet: launches.names(connection, facet, SUGGESTED) for facet in Facet}


def drafts(
    services: Services, selection: CatalogSelection, settings: SweepSettings, *, undo: bool = False
) -> Sequence[int]:
    """List the selection's drafts that the sweep leaves out or, to `undo` that, takes in."""
    statuses = [PRE_LAUNCH] if undo else _unswept_drafts(settings)
    with services.database.read() as connection:
        return launches.ids(connection, selection, *launches.with_status(statuses))


def translate_ahead(services: Services, ids: Sequence[int], by: str, *, undo: bool = False) -> None:
    """From now on the sweep keeps these drafts whole, as it does active products."""
    was, status = ((PRE_LAUNCH,), DRAFTS[0]) if undo else (DRAFTS, PRE_LAUNCH)
    for chunk in chunks(ids):
        with services.database.write(Topic.TRANSLATION) as connection:
            catalog.change_status(connection, chunk, was, status, services.now())
    if ids:
        with services.database.write(Topic.TRANSLATION) as connection:
            now, verb = services.now(), "Stopped" if undo else "Began"
            what = f"{verb} translating {count(len(ids), 'draft')} ahead of launch"
            audit_log.add(connection, now, by, what)
            sweep_record.reschedule(connection, now, now)
        chain.ensure_scheduled(services)


def _unswept_drafts(settings: SweepSettings) -> list[str]:
    return [status for status in DRAFTS if status not in settings.statuses]
