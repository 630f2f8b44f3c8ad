"""How the sweep stands, for `status`, the metrics and the page. No read grows with the catalog."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Column, Connection, select

from domain.catalog.kinds import Kind
from domain.settings import SweepSettings
from domain.sweep.tick import Reason
from trueup.ledger import settings as settings_table
from trueup.ledger.translation import budget, coverage, jobs, sweep_record
from trueup.ledger.translation.coverage import Counts as Counts
from trueup.ledger.translation.tables import resources, translation_counts, translation_status


@dataclass(frozen=True)
class SweepStatus:
    """The `sweep` object of `trueup status --json`."""

    next_tick_at: datetime | None
    last_run: dict[str, Any] | None  # as `Outcome.record` stored it
    in_flight: int
    backlog: int
    failing: int
    review: int
    unpublished: int
    languages: dict[str, Counts]
    kinds: dict[Kind, dict[str, Counts]]
    left_out: list[str]  # of all those counts
    every_product_left_out: bool
    characters_today: int
    budget_spent: bool
    automatic: bool
    invalid_settings: list[str]


def counts(connection: Connection, settings: SweepSettings) -> dict[str, Counts]:
    return coverage.read(connection, settings).languages


def has_resources(connection: Connection) -> bool:
    return connection.scalar(select(resources.c.id).limit(1)) is not None


def oldest_due(connection: Connection, settings: SweepSettings) -> datetime | None:
    return _earliest(connection, translation_status.c.due_since, settings)


def oldest_in_review(connection: Connection, settings: SweepSettings) -> datetime | None:
    return _earliest(connection, translation_status.c.review_since, settings)


def status(connection: Connection, now: datetime) -> SweepStatus:
    settings, problems = settings_table.read_for_display(connection, SweepSettings)
    covered = coverage.read(connection, settings)
    languages = covered.languages
    last_run, used = sweep_record.last_run(connection), budget.used(connection, now)
    # A budget of 0 is always spent, but holds up only an engine that is paid for.
    has_budget = used > 0 or (last_run or {}).get("reason") == Reason.BUDGET_REACHED
    return SweepStatus(
        next_tick_at=sweep_record.next_tick_at(connection),
        last_run=last_run,
        in_flight=jobs.in_flight(connection),
        backlog=sum(each.due for each in languages.values()),
        failing=sum(each.failing for each in languages.values()),
        review=sum(each.review for each in languages.values()),
        unpublished=sum(each.unpublished for each in languages.values()),
        languages=languages,
        kinds=covered.kinds,
        left_out=covered.left_out,
        every_product_left_out=covered.every_product_left_out,
        characters_today=used,
        budget_spent=has_budget and budget.is_spent(connection, settings.daily_characters, now),
        automatic=settings.sweep_enabled,
        invalid_settings=[str(problem) for problem in problems],
    )


def _earliest(
    connection: Connection, since: Column[datetime], settings: SweepSettings
) -> datetime | None:
    """Read the first row of the column's index for each language and status that is swept."""
    status, counts = translation_status.c, translation_counts.c
    its = (status.language == counts.language, status.status_group == counts.status_group)
    first = select(since).where(*its, since.is_not(None)).order_by(since).limit(1)
    each = select(first.scalar_subquery()).where(counts.status_group.in_(settings.status_groups))
    return min(filter(None, connection.scalars(each)), default=None)
