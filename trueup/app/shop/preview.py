"""What publishing would write, going by the shop as it is now. It changes nothing anywhere."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from msgspec.structs import replace

from domain.catalog.resources import Kind
from domain.plurals import count
from domain.settings import SweepSettings
from domain.shop.interface import Shop, Write
from domain.shop.texts import reconcile, writes_for
from trueup.app.services import Services
from trueup.app.shop import names, publishing
from trueup.app.shop.sync import progress_on
from trueup.ledger import settings as settings_table
from trueup.ledger.shop import writes as shop_writes
from trueup.ledger.translation import items, overview

COUNTED = 200  # fields. Beyond that, the ledger's figure spares reading the whole shop.


@dataclass(frozen=True)
class Preview:
    settings: SweepSettings
    unpublished: int  # fields in all, by the ledger
    review: int  # fields that are not written until a person approves them
    backlog: int  # jobs
    writes: Iterator[Write]  # it reads the shop as it goes

    def first(self, most: int) -> tuple[list[Write], str]:
        """Return the first writes, and say how many there are: exactly, unless they are many."""
        found = list(islice(self.writes, COUNTED + 1))
        total = count(len(found), "field")
        if len(found) > COUNTED:
            total = f"About {count(max(self.unpublished, len(found)), 'field')}"
        said = f"{total} would be written."
        if len(found) > most:
            said += f" These are the first {most}."
        if self.backlog:
            said += f" More follow as the backlog of {count(self.backlog, 'job')} is translated."
        return found[:most], said


def preview(services: Services, name: str | None = None) -> Preview:
    """Check the shop, and list the writes."""
    shop = names.live(services, name)
    with services.database.read() as connection:
        settings = settings_table.read(connection, SweepSettings).of(shop.name)
        switched_on = replace(settings, publish=settings.publish or True)
        counts = overview.counts(connection, settings)
    languages = [counts[code] for code in switched_on.published if code in counts]
    shop.check(settings)
    return Preview(
        settings,
        sum(each.unpublished for each in languages),
        sum(each.review for each in languages),
        sum(each.due for each in languages),
        _writes(services, shop, switched_on),
    )


def _writes(services: Services, shop: Shop, settings: SweepSettings) -> Iterator[Write]:
    languages = settings.published
    with services.database.read() as connection:
        unread = progress_on(connection, shop, settings).unread
        waiting = shop_writes.waiting(connection, shop, settings, None)
    readable = [each for each in waiting if each.key not in unread.get(each.kind, ())]
    for batch in publishing.batches(shop, readable):
        ids = {each.key: each.id for each in batch}
        found = {each.key: each for each in shop.read(Kind(batch[0].kind), list(ids), languages)}
        with services.database.read() as connection:
            stored = items.load(connection, [ids[key] for key in found], languages)
            sent = shop_writes.unconfirmed_of(connection, ids.values())
            fields = items.fields_of(connection, stored)
            read = [
                (it, reconcile(fields, it, found[it.key], shop, languages, sent.get(it.id, {})))
                for it in stored
            ]
            fields.take(read, shop.origin)
        for item, resource in read:
            yield from writes_for(item, resource, languages)
