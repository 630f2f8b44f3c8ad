"""Keeps the status rows and their counts in step with the text, in the same transaction."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

from sqlalchemy import ColumnElement, Connection, Result, func, select

from trueup.ledger.chunks import among
from trueup.ledger.translation import sweep_record
from trueup.ledger.translation.tables import (
    FIELD_COUNTS,
    failures,
    translation_counts,
    translation_status,
)
from trueup.ledger.upsert import upsert

if TYPE_CHECKING:  # it loads the text pipeline, which `trueup status` does without
    from domain.catalog.item import Item

Status = dict[str, Any]
COUNTED = ("resources", "due", *FIELD_COUNTS, "failing")
_STORED = select(translation_status).where(
    among(translation_status.c.resource_id, "ids"),
    among(translation_status.c.language, "languages"),
)


def refresh(
    connection: Connection,
    items: Sequence[Item],
    now: datetime,
    languages: Collection[str] | None = None,
) -> None:
    """Update these items' status rows. Pass `languages` if they were loaded in only some."""
    tracked = sweep_record.read(connection).languages
    tracked = [language for language in tracked if languages is None or language in languages]
    stored = connection.execute(_STORED, {"ids": [item.id for item in items], "languages": tracked})
    before = {(row["resource_id"], row["language"]): row for row in _as_dicts(stored)}
    gone, new = [], []
    for item in items:
        for language in tracked:
            old = before.get((item.id, language))
            if language in item.other_languages:
                if old:
                    remove(connection, [item.id], translation_status.c.language == language)
            elif (status := _status_of(item, language, old or {}, now)) != old:
                new.append(status)
                gone += [old] if old else []
    upsert(connection, translation_status, new)
    _update_counts(connection, gone, new)


def finished(connection: Connection, languages: Collection[str]) -> set[int]:
    """Return the resources that are known to have nothing missing, stale or in review in these."""
    c = translation_status.c
    done = select(c.resource_id).where(
        c.language.in_(languages), c.missing + c.stale + c.review == 0
    )
    return set(
        connection.scalars(done.group_by(c.resource_id).having(func.count() == len(languages)))
    )


def note_failures(connection: Connection, ids: Collection[int]) -> None:
    """Count these resources' failing jobs afresh, after their rows in `failures` have changed."""
    theirs = select(failures.c.resource_id, failures.c.language)
    failed = set(map(tuple, connection.execute(theirs.where(failures.c.resource_id.in_(ids)))))
    stored = select(translation_status).where(translation_status.c.resource_id.in_(ids))
    gone, new = [], []
    for row in connection.execute(stored):
        failing = int(row.due_since is not None and (row.resource_id, row.language) in failed)
        if failing != row.failing:
            gone.append(row._asdict())
            new.append(row._asdict() | {"failing": failing})
    upsert(connection, translation_status, new)
    _update_counts(connection, gone, new)


def remove(connection: Connection, ids: Collection[int], *only: ColumnElement[bool]) -> None:
    removed = (
        translation_status.delete()
        .where(translation_status.c.resource_id.in_(ids), *only)
        .returning(translation_status)
    )
    _update_counts(connection, _as_dicts(connection.execute(removed)), [])


def remove_untracked(connection: Connection, ids: Collection[int]) -> None:
    """Take these resources out of the languages that have been dropped."""
    tracked = sweep_record.read(connection).languages
    remove(connection, ids, translation_status.c.language.not_in(tracked))
    failed = failures.delete().where(failures.c.resource_id.in_(ids))
    connection.execute(failed.where(failures.c.language.not_in(tracked)))
    empty = translation_counts.delete().where(translation_counts.c.resources == 0)
    connection.execute(empty.where(translation_counts.c.language.not_in(tracked)))


def _as_dicts(rows: Result[Any]) -> list[Status]:
    names = list(rows.keys())
    return [dict(zip(names, row, strict=True)) for row in rows.all()]


def _status_of(item: Item, language: str, old: Status, now: datetime) -> Status:
    counts = dict.fromkeys(FIELD_COUNTS, 0)
    due, live = False, item.origin.live
    for _, translation in item.fields(language):
        counts[translation.state] += 1
        counts["unpublished"] += live and translation.unpublished is not None
        counts["outdated"] += translation.outdated
        due = due or translation.due
    counts["unpublished"] += len(item.leftovers(language)) if live else 0
    place = {"resource_id": item.id, "language": language, "status_group": item.status_group}
    return {
        **place,
        **counts,
        "due_since": (old.get("due_since") or now) if due else None,
        "review_since": (old.get("review_since") or now) if counts["review"] else None,
        "failing": old.get("failing", 0) if due else 0,
    }


def _update_counts(connection: Connection, gone: Iterable[Status], new: Iterable[Status]) -> None:
    changes: dict[tuple[str, str], dict[str, int]] = defaultdict(lambda: dict.fromkeys(COUNTED, 0))
    for sign, group in ((-1, gone), (1, new)):
        for status in group:
            change = changes[status["language"], status["status_group"]]
            change["resources"] += sign
            change["due"] += sign * (status["due_since"] is not None)
            for name in COUNTED[2:]:
                change[name] += sign * status[name]
    rows = [
        {"language": language, "status_group": status_group, **change}
        for (language, status_group), change in changes.items()
    ]
    upsert(connection, translation_counts, rows, add=True)
