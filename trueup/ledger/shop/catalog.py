"""Stores what was read from a live shop."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from html import unescape

from sqlalchemy import Connection, select

from domain.catalog.resources import Kind, Origin, Resource, fingerprint
from domain.field.states import IN_DOUBT
from domain.settings import SweepSettings
from domain.shop.interface import SharedString, Shop
from domain.shop.progress import Progress
from domain.shop.texts import Forgotten, reconcile, take_back
from trueup.ledger.chunks import chunks
from trueup.ledger.shop import writes
from trueup.ledger.shop.deletions import is_of
from trueup.ledger.shop.tables import shop_parts, shop_resources
from trueup.ledger.translation import browsing, catalog
from trueup.ledger.translation.editing import editing
from trueup.ledger.translation.tables import resources, sources, translation_status, translations
from trueup.ledger.upsert import upsert


def changed(
    connection: Connection, origin: Origin, found: Sequence[Resource], languages: Sequence[str]
) -> list[Resource]:
    """Return the resources that differ from when they were last read. It needs no lock."""
    known = (
        select(resources.c.kind, resources.c.key, resources.c.origin, shop_resources.c.digest)
        .outerjoin(shop_resources)
        .where(resources.c.key.in_([each.key for each in found]))
    )
    last = {(kind, key): tuple(rest) for kind, key, *rest in connection.execute(known)}

    def differs(resource: Resource) -> bool:
        if before := last.get((resource.kind, resource.key)):
            return before != (origin, catalog.digest(resource, languages))
        return any(text.text.strip() for text in resource.texts)

    return list(filter(differs, found))


def store(
    connection: Connection,
    shop: Shop,
    read: Sequence[Resource],
    languages: Sequence[str],
    progress: Progress,
    now: datetime,
    forgotten: Forgotten,
) -> int:
    """Store what was just read, and count the resources that are new or were edited."""
    found = {(each.kind, each.key): each for each in read}
    returned = catalog.were_deleted(connection, found) | forgotten.keys()
    if ours := [replace(found[name], translations=()) for name in found if name in returned]:
        catalog.store(connection, shop.origin, ours, now)
    known = catalog.ids_of(connection, found)
    unconfirmed = writes.unconfirmed_of(connection, known.values())
    reconciled = {name: _marked_if_restored(each, progress) for name, each in found.items()}
    with editing(connection, list(known.values()), now, languages) as fields:
        for item in fields.items:
            name, sent = (item.kind, item.key), unconfirmed.get(item.id, {})
            take_back(fields, item, forgotten.get(name, {}))
            reconciled[name] = reconcile(fields, item, reconciled[name], shop, languages, sent)
    result = catalog.store(connection, shop.origin, list(reconciled.values()), now)
    by_id = dict(zip(result.ids, found.values(), strict=True))
    as_read = {"languages": f" {' '.join(languages)} ", "missing_since": None}
    rows = [
        {"resource_id": id_, "digest": catalog.digest(each, languages), **as_read}
        | {"unconfirmed": writes.unread(unconfirmed.get(id_, {}), languages) or None}
        for id_, each in by_id.items()
    ]
    upsert(connection, shop_resources, rows)
    _store_parts(connection, {id_: it.parts for id_, it in by_id.items() if it.replaces}, now)
    return result.added + result.changed


def without_parts(connection: Connection, keys: Sequence[str]) -> list[str]:
    """Return those of `keys` that are no part of a resource."""
    parts = set(connection.scalars(select(shop_parts.c.key).where(shop_parts.c.key.in_(keys))))
    return [key for key in keys if key not in parts]


def in_doubt(connection: Connection, settings: SweepSettings) -> Sequence[int]:
    """Return the swept resources with text from the shop that may not be a person's."""
    swept = select(translation_status.c.resource_id).where(
        translation_status.c.status_group.in_(settings.status_groups)
    )
    is_swept = translations.c.resource_id.in_(swept)
    return browsing.in_review(connection, browsing.is_held(*IN_DOUBT), is_swept)


def holders(connection: Connection, shop: Shop, string: SharedString) -> list[int]:
    """Return the string's products and pages, and the other texts that are all of it."""
    ids = [
        id_
        for names in chunks(string.holders)
        for id_ in catalog.ids_of(connection, names).values()
    ]
    others = select(resources.c.id).join(sources).where(is_of(shop))
    same = sources.c.fingerprint == fingerprint(unescape(string.original))
    kinds = resources.c.kind.in_([Kind.CATEGORY, Kind.SHOP])
    return [*ids, *connection.scalars(others.where(kinds, same))]


def stop_waiting(connection: Connection, name: str) -> None:
    """With no shop left to read, let every resource be translated as it stands."""
    its = shop_resources.c.resource_id.in_(select(resources.c.id).filter_by(shop=name))
    waiting = shop_resources.update().where(its)
    connection.execute(waiting.values(languages=None, missing_since=None, digest=None))


def shared_key(connection: Connection, origin: Origin, file: Iterable[Resource]) -> str | None:
    """Return a key that names a resource both in `file` and in the live shop."""
    for chunk in chunks(file):
        ids = catalog.ids_of(connection, [(each.kind, each.key) for each in chunk]).values()
        live = select(resources.c.key).where(resources.c.id.in_(ids), resources.c.origin == origin)
        if shared := connection.scalars(live).first():
            return str(shared)
    return None


def _marked_if_restored(resource: Resource, progress: Progress) -> Resource:
    """Mark the translations that may be among the writes that a restore lost."""
    if not (
        progress.may_have_forgotten(resource.kind, resource.key)
        and progress.has_read(resource.kind)
    ):
        return resource
    found = (replace(text, after_restore=True) for text in resource.translations)
    return replace(resource, translations=tuple(found))


def _store_parts(connection: Connection, parts: Mapping[int, Sequence[str]], now: datetime) -> None:
    """Record each resource's `parts`, and remove any that was first read on its own."""
    connection.execute(shop_parts.delete().where(shop_parts.c.resource_id.in_(parts)))
    if owners := {key: id_ for id_, keys in parts.items() for key in keys}:
        upsert(connection, shop_parts, [{"key": key, "resource_id": owners[key]} for key in owners])
        keys = select(shop_parts.c.key).where(shop_parts.c.resource_id.in_(parts))
        alone = select(resources.c.id).join(shop_resources).where(resources.c.key.in_(keys))
        catalog.remove(connection, connection.scalars(alone).all(), now)
