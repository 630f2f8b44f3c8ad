"""What the work that is left would cost: counted in full, or extrapolated from a sample."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import ceil
from typing import Any

from domain.catalog.item import Item
from domain.catalog.resources import Resource
from domain.catalog.shops import shop_of
from domain.errors import InputError
from domain.people.launch import EVERYTHING, CatalogSelection
from domain.settings import SweepSettings
from domain.shop.interface import Denied, Shop, ShopList
from trueup.app.services import Services
from trueup.app.settings import for_run
from trueup.app.shop import names
from trueup.app.shop.sync import chosen_listings
from trueup.app.sweep.estimate import Estimate, as_if_stored, estimate
from trueup.ledger.chunks import chunks
from trueup.ledger.people import launches
from trueup.ledger.translation import browsing, items, overview
from trueup.ledger.translation.tables import STATUS_GROUP, resources
from trueup.ledger.translation.tasks import Task

QUICK_SAMPLE = 300  # jobs, which a page can count while someone waits
THINNED_BY, FEWEST_THINNED = 11, 2_000  # a prime, so that no rhythm in a file keeps step with it


@dataclass(frozen=True)
class Cost:
    estimate: Estimate
    sampled: int = 0  # the jobs that it is extrapolated from, or 0 if all were counted


def of_backlog(services: Services, settings: SweepSettings, *, quick: bool) -> Cost:
    groups = settings.status_groups
    with services.database.read() as connection:
        due = {code: its.due for code, its in overview.counts(connection, settings).items()}
        jobs = sum(due.values())
        every = _every(jobs, quick)
        ids = browsing.due_ids(connection, groups, every, 2 * QUICK_SAMPLE if quick else None)
        ids = ids or browsing.due_ids(connection, groups, most=QUICK_SAMPLE)
        if every > 1:  # loading is half the work. A language's siblings affect its prompt.
            roots = {code.partition("-")[0] for code in due if due[code]}
            behind = tuple(code for code in due if code.partition("-")[0] in roots)
            settings = settings.in_languages(lambda _: behind)
        counted = estimate(services, settings, items.stream(connection, ids, settings.targets))
    if every == 1 or not counted.jobs:
        return Cost(counted)
    found = _extrapolated(counted, jobs / counted.jobs)
    return replace(found, estimate=replace(found.estimate, jobs=jobs))


def of_catalog(
    services: Services,
    settings: SweepSettings,
    selection: CatalogSelection = EVERYTHING,
    *,
    afresh: bool = False,
    after: Sequence[Task] = (),
    quick: bool = True,
) -> Cost:
    """A sample of a large catalog does not list all of it, which would take as long again."""
    is_swept = STATUS_GROUP.in_(settings.status_groups)
    with services.database.read() as connection:
        for step in (THINNED_BY, 1) if quick and not selection else (1,):
            thinned = [resources.c.id % step == 0] * (step > 1)
            ids = launches.ids(connection, selection, *thinned, is_swept)
            if len(ids) >= FEWEST_THINNED:
                break
    return of_resources(services, settings, ids, quick=quick, afresh=afresh, after=after, step=step)


def of_resources(
    services: Services,
    settings: SweepSettings,
    ids: Sequence[int],
    *,
    quick: bool,
    afresh: bool = False,
    after: Sequence[Task] = (),
    step: int = 1,
) -> Cost:
    """The settings need not be saved, nor the tasks done. Each id stands for `step` resources."""

    def under_settings(item: Item) -> Item:
        its = settings.of(shop_of(item.key))
        item.skip_fields = its.skip_fields
        item.other_languages = {*settings.targets} - {*its.targets}
        return item

    # In one language every job has a resource to load, so a page has time for fewer.
    sample = ids[:: _every(len(ids) * max(len(settings.targets), 2), quick)]
    with services.database.read() as connection:
        found = map(under_settings, items.stream(connection, sample, settings.targets))
        counted = estimate(services, settings, found, afresh=afresh, after=after)
    return _extrapolated(counted, step * len(ids) / len(sample) if ids else 1)


def of_shop(services: Services, settings: SweepSettings, *, quick: bool) -> Cost:
    """Read the live shops themselves, so that it works before any run. Nothing is paid for."""
    shops = {it: settings.of(it.name) for it in map(services.shop_named, settings.shops) if it}
    if not shops:
        raise InputError("no live shop is configured")
    for shop, its in shops.items():
        shop.check(its)
    lists = {
        shop: [(each.kind, _keys(shop, each)) for each in chosen_listings(shop, its)]
        for shop, its in shops.items()
    }
    jobs = sum(len(keys) * len(shops[shop].targets) for shop in shops for _, keys in lists[shop])
    every = _every(jobs, quick)

    def sample(shop: Shop) -> Iterator[Resource]:
        parts: set[str] = set()  # listed on their own, but translated with their owner
        for kind, keys in lists[shop]:
            for chunk in chunks((key for key in keys[::every] if key not in parts), shop.batch):
                for resource in shop.read(kind, chunk, shops[shop].targets):
                    parts.update(resource.parts)
                    yield resource

    found = (
        replace(item, other_languages={*settings.targets} - {*its.targets})
        for shop, its in shops.items()
        for item in as_if_stored(services, its, sample(shop), shop.origin)
    )
    return _extrapolated(estimate(services, settings, found), every)


def of_all_work(services: Services, languages: str | None, shop: str | None = None) -> Estimate:
    """Count in full what is left to do: in the live shops if there are any, else in the backlog."""
    chosen = (
        [names.known(services, shop)] if shop else names.follow(services, is_worker=False).shops
    )
    is_live = any(map(services.shop_named, chosen))
    if languages and not is_live:
        raise InputError("--to is for a live shop. For a file, use `trueup translate --dry-run`")
    settings = for_run(services, languages)
    settings = settings.of(chosen[0]) if shop else settings
    return (of_shop if is_live else of_backlog)(services, settings, quick=False).estimate


def _keys(shop: Shop, listing: ShopList) -> list[str]:
    """List every key. A list that the shop denies is empty, since the sweep would skip it too."""
    with suppress(Denied):
        return list(shop.every_key(listing))
    return []


def _every(jobs: int, quick: bool) -> int:
    """Say which share of the resources to count: every first, every second, and so on."""
    return max(ceil(jobs / QUICK_SAMPLE), 1) if quick else 1


def _extrapolated(counted: Estimate, factor: float) -> Cost:
    if factor == 1:
        return Cost(counted)
    figures = ("jobs", "fields", "characters", "remembered_characters", "judge_characters")
    rounded: dict[str, Any] = {
        name: int(float(f"{getattr(counted, name) * factor:.2g}")) for name in figures
    }
    return Cost(replace(counted, **rounded), counted.jobs)
