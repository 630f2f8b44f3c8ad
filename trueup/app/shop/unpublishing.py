"""Takes trueup's own text out of the live shop. The ledger keeps it, to be published again."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta
from itertools import groupby

from domain.batches import halving
from domain.catalog.resources import Kind, fingerprint
from domain.errors import InputError, Refused, Unavailable
from domain.people.launch import CatalogSelection
from domain.settings import SweepSettings, as_typed
from domain.shop.interface import SharesStrings, Shop, Write, Written
from domain.shop.shared_strings import is_ours
from domain.shop.texts import sent_for
from trueup.app import settings
from trueup.app.progress import Progress, unwatched
from trueup.app.services import Services
from trueup.app.shop import names, shared_strings, watch
from trueup.app.shop.publishing import batches
from trueup.app.shop.sync import Sync
from trueup.ledger.database import Topic
from trueup.ledger.people import audit_log, launches
from trueup.ledger.shop import writes
from trueup.ledger.shop.deletions import Named
from trueup.ledger.translation import items

PATIENCE = timedelta(minutes=2)  # for a worker to end its sync


@dataclass
class Withdrawal:
    """Look at it with `preview`, or do it with `carry_out`. Either fills in the counts."""

    services: Services
    shop: Shop
    languages: Sequence[str]
    resources: Sequence[Named]  # that have our text in the shop, by the ledger
    stops_publishing: bool  # which would otherwise write it all again
    removed: int = 0  # fields
    kept: int = 0  # fields of those resources that show a person's words
    errors: list[str] = field(default_factory=list)

    def preview(self, most: int | None = None) -> Iterator[Write]:
        """Read the first `most` resources in the shop, and change nothing."""
        for batch in batches(self.shop, self.resources[:most]):
            yield from self._removals(batch)

    def carry_out(
        self, by: str, progress: Progress = unwatched, allowance: timedelta = timedelta.max
    ) -> int:
        """Return how many resources were not reached in the time."""
        if self.stops_publishing:
            every, name = settings.for_display(self.services), self.shop.name
            others = tuple(each for each in every.of(name).published if each not in self.languages)
            own = name if len(every.shops) > 1 else None
            settings.save(self.services, {"publish": as_typed(others) or "false"}, by, own)
        with self.services.database.write(Topic.TRANSLATION) as connection:
            what = f"Unpublished {as_typed(tuple(self.languages))}"
            audit_log.add(connection, self.services.now(), by, what)
        done, began = 0, time.monotonic()
        for batch in batches(self.shop, self.resources):
            self._under_lease(batch)
            progress(done := done + len(batch), len(self.resources))
            if time.monotonic() - began > allowance.total_seconds():
                break
        return len(self.resources) - done

    def _under_lease(self, batch: Sequence[Named]) -> None:
        """Hold the lease for one batch only, so that the service goes on reading in between."""
        current = settings.for_display(self.services).of(self.shop.name)
        if not (sync := watch.claim(self.services, self.shop, current, PATIENCE)):
            raise Unavailable("another process is at work on the shop: try again")
        with sync.working():
            for part, refusal in halving(batch, lambda part: self._remove(sync, part)):
                self.errors += [f"{part[0].key}: {refusal}"] if refusal else []
            return
        raise sync.failure or Unavailable("another process took over the shop: try again")

    def _remove(self, sync: Sync, batch: Sequence[Named]) -> Refused | None:
        kept, ids = self.kept, {each.key: each.id for each in batch}
        with self.services.database.read() as connection:
            sent = writes.unconfirmed_of(connection, ids.values())
        try:
            # Learn how an earlier write ended, since ours takes the place of its note.
            if unsure := [each.key for each in batch if each.id in sent]:
                sync.refresh(Kind(batch[0].kind), unsure, *self.languages)
            removals = self._removals(batch)
            by_id = {ids[key]: list(its) for key, its in groupby(removals, lambda it: it.key)}
            with sync.writing() as connection:
                writes.begin(connection, by_id, self.languages)
            outcomes = self.shop.write(removals) if removals else []
        except Refused as refusal:
            self.kept = kept  # each half is counted again
            return refusal
        written: dict[int, list[Written]] = {id_: [] for id_ in by_id}
        for each in outcomes:
            if each.error:
                self.errors.append(f"{each.write.key}, {each.write.source.field}: {each.error}")
            else:
                written[ids[each.write.key]].append(each)
                self.removed += 1
        with sync.writing() as connection:
            writes.finish(connection, written, self.languages, {}, self.services.now())
        return None

    def _removals(self, batch: Sequence[Named]) -> list[Write]:
        ids = {each.key: each.id for each in batch}
        found = self.shop.read(Kind(batch[0].kind), list(ids), self.languages)
        with self.services.database.read() as connection:
            stored = {it.key: it for it in items.load(connection, [*ids.values()], self.languages)}
            sent = writes.unconfirmed_of(connection, ids.values())
        ours = []
        for resource in (each for each in found if each.key in stored):
            sources, item = {each.field: each for each in resource.texts}, stored[resource.key]
            for held in resource.translations:
                text = item.translations.get((held.language, held.field))
                source = sources[held.field]
                is_confirmed = text and text.published == fingerprint(held.text)
                is_written = is_confirmed or sent_for(sent.get(item.id, {}), held)
                if not (text and is_ours(text) and is_written):
                    self.kept += bool(source.text)  # a handle is read with no source
                elif held.text == text.text or held.text != source.text:  # else it was removed
                    ours.append(Write(item.kind, item.key, held.language, source, held.text, ""))
        removals = ours
        if isinstance(self.shop, SharesStrings):
            removals = shared_strings.removable(self.services, self.shop, ours)
        self.kept += len(ours) - len(removals)
        return removals


def withdrawal(
    services: Services, to: str, selection: CatalogSelection | None = None
) -> Withdrawal:
    shop = names.live(services, selection.shop if selection else None)
    current = settings.for_display(services).of(shop.name)
    languages = settings.with_languages(current, to).targets
    with services.database.read() as connection:
        resources = writes.with_our_text(connection, shop, languages)
        if selection and replace(selection, shop=""):
            chosen = set(launches.ids(connection, selection))
            resources = [each for each in resources if each.id in chosen]
    is_published = not set(languages).isdisjoint(current.published)
    return Withdrawal(services, shop, languages, resources, is_published)


def left_behind(services: Services, earlier: SweepSettings) -> Iterator[tuple[str, str]]:
    """Yield each live shop that shows our text in languages dropped since, and those languages."""
    now = settings.for_display(services)
    for name in services.live_shops:
        dropped = [each for each in earlier.of(name).targets if each not in now.of(name).targets]
        with suppress(InputError), services.database.read() as connection:
            shop = services.shop_named(name) if dropped else None
            left = [it for it in dropped if shop and writes.with_our_text(connection, shop, [it])]
            if left:
                yield name, ",".join(left)
