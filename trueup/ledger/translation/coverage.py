"""How much of each kind of content is translated, and what those figures leave out."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import Connection, select

from domain.catalog.kinds import Kind, describe, kind_and_status
from domain.catalog.shops import shop_of
from domain.settings import SweepSettings
from domain.shop.progress import Progress
from trueup.ledger.shop import record
from trueup.ledger.translation import owed
from trueup.ledger.translation.status import COUNTED
from trueup.ledger.translation.tables import translation_counts


@dataclass(frozen=True)
class Counts:
    """One language, over resources whose kind and status are swept."""

    resources: int = 0
    due: int = 0  # jobs left to do, those in flight or backing off included
    # The rest count fields.
    missing: int = 0
    stale: int = 0
    review: int = 0
    fresh: int = 0
    unknown: int = 0
    unpublished: int = 0
    outdated: int = 0  # the shop shows a number, date or link that the source has changed
    failing: int = 0  # of the jobs that are due

    @property
    def fields(self) -> int:
        return self.missing + self.stale + self.review + self.fresh + self.unknown

    @property
    def percent_ready(self) -> int:
        return 100 * (self.fresh + self.unknown) // self.fields if self.fields else 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(**{name: getattr(self, name) + getattr(other, name) for name in COUNTED})


@dataclass(frozen=True)
class Coverage:
    languages: dict[str, Counts]
    kinds: dict[Kind, dict[str, Counts]]  # those that have anything to sweep, by language
    left_out: list[str]  # such as "12 draft products" or "emails"
    every_product_left_out: bool


def read(connection: Connection, settings: SweepSettings) -> Coverage:
    swept, targets = set(settings.status_groups), settings.targets
    kinds: dict[Kind, dict[str, Counts]] = {}
    unswept: dict[str, int] = {}
    used = select(translation_counts).where(translation_counts.c.resources > 0)
    for row in connection.execute(used.where(translation_counts.c.language.in_(targets))):
        if row.status_group in swept:
            kind, _ = kind_and_status(row.status_group)
            its = kinds.setdefault(kind, dict.fromkeys(targets, Counts()))
            its[row.language] += Counts(**{name: getattr(row, name) for name in COUNTED})
        elif shop_of(row.status_group) in settings.shops:
            unswept[row.status_group] = row.resources
    unswept_kinds = {kind_and_status(group)[0] for group in unswept}
    left_out = [describe(group, count) for group, count in sorted(unswept.items())]
    lacking: dict[str, list[str]] = {}
    for name in settings.shops:
        named = {kind_and_status(group)[0] for group in unswept if shop_of(group) == name}
        for what in _not_counted(record.progress(connection, name), settings.of(name), named):
            lacking.setdefault(what, []).append(name)
    for what, names in lacking.items():
        left_out.append(what + f" (in {' and '.join(names)})" * (len(settings.shops) > 1))
    totals = {code: sum((its[code] for its in kinds.values()), Counts()) for code in targets}
    markings = owed.read(connection)
    return Coverage(
        {code: _with_doubt(counts, code, markings) for code, counts in totals.items()},
        {kind: kinds[kind] for kind in Kind if kind in kinds},
        left_out,
        Kind.PRODUCT in settings.content and Kind.PRODUCT in unswept_kinds - kinds.keys(),
    )


def _with_doubt(counts: Counts, language: str, markings: list[owed.Owed]) -> Counts:
    """Count as stale the fresh fields that a change may not have reached yet."""
    doubt = min(sum(each.in_doubt(language, counts.fresh) for each in markings), counts.fresh)
    return counts + Counts(fresh=-doubt, stale=doubt) if doubt else counts


def _not_counted(shop: Progress, settings: SweepSettings, named: set[Kind]) -> Iterator[str]:
    yield from (kind.label for kind in shop.kinds if kind not in {*settings.content, *named})
    yield from shop.leaves_out
    yield from (f"the field {name}" for name in settings.skip_fields)
    yield from (f"{kind.label} not read yet" for kind in shop.not_yet_read(settings.content))
    yield from (f"{name} (cannot be read)" for name, _ in shop.failing_lists())
    for kind, unread in shop.unread.items():
        if unread:
            yield f"{kind.counted(len(unread))} that cannot be read"
    if since := shop.uncompared_since:
        yield (
            f"deletions and some edits made in the shop since {since:%Y-%m-%d %H:%M} UTC "
            "(until the full comparison reaches them)"
        )
