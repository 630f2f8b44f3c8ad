"""Stores resources as they are read from a file or a shop, touching only what changed."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import blake2b
from operator import attrgetter

import msgspec
from sqlalchemy import Connection, func, select

from domain.catalog.item import Item
from domain.catalog.resources import Kind, Origin, Resource, SourceText
from domain.catalog.shops import shop_of
from domain.field.states import Translation
from domain.field.wordings import Change, Via
from trueup.ledger.chunks import among, chunks
from trueup.ledger.people import launches
from trueup.ledger.translation import glossary, items, jobs, sentence_index, status, terms
from trueup.ledger.translation.editing import editing
from trueup.ledger.translation.tables import deleted_resources, resources, sources
from trueup.ledger.upsert import upsert, upsert_rows

Kept = list[tuple[tuple[str, str], Translation]]
Name = tuple[Kind, str]  # a resource's kind and key
_COLUMNS = ("kind", "key", "origin", "status", "title", "category", "picture")
_described = attrgetter("origin", "status", "title", "category")  # a new picture is no change
_BY_KEY = select(*resources.c["kind", "key", "id", "digest"]).where(among(resources.c.key, "keys"))


@dataclass
class Stored:
    ids: list[int] = field(default_factory=list)
    added: int = 0
    changed: int = 0

    def extend(self, more: "Stored") -> None:
        self.ids += more.ids
        self.added += more.added
        self.changed += more.changed


def store(
    connection: Connection,
    origin: Origin,
    chunk: Sequence[Resource],
    now: datetime,
    change: Change | None = None,
) -> Stored:
    """Add the new resources, and bring the others into line with what was read.

    People's edits among their translations are part of `change`.
    """
    read = {(resource.kind, resource.key): resource for resource in chunk}
    known = _ids_and_digests(connection, read)
    digests = {name: digest(resource, origin) for name, resource in read.items()}
    same = {name for name, (_, last) in known.items() if last == digests[name]}
    new = {name: Item.new(each, origin) for name, each in read.items() if name not in known}
    upsert(connection, resources, [_row(item, digests[name]) for name, item in new.items()])
    ids = {name: id_ for name, (id_, _) in known.items()} | ids_of(connection, new)
    stored = Stored([ids[name] for name in read], added=len(new))
    # Most of a catalog reads as it did, and need not even be loaded. What a translation in it
    # means depends on ours, though, which may have changed.
    wanted = [ids[name] for name, each in read.items() if name not in same or each.translations]
    with editing(connection, wanted, now, change=change or Change(Via.SHOP)) as fields:
        found = {(item.kind, item.key): item for item in fields.items}
        for name, kept in _take_deleted(connection, new).items():
            fields.bring_back(found[name], kept)
        before = {name: _described(item) for name, item in found.items()}
        pairs = [(item, read[name]) for name, item in found.items()]
        rewritten = fields.take(pairs, origin)
        has_new_text, rows = {item.id for item in rewritten}, []
        for name, item in found.items():
            is_renamed = _described(item) != before[name]
            stored.changed += name in known and (item.id in has_new_text or is_renamed)
            if is_renamed or (name in known and name not in same):
                rows.append({"id": item.id, **_row(item, digests[name])})
        _write_sources(connection, rewritten, now)
        launches.take(connection, pairs)
        upsert(connection, resources, rows)
    if vendors := glossary.unknown_vendors(connection, {resource.vendor for resource in chunk}):
        glossary.change(connection, now, add=vendors)
    return stored


def change_status(
    connection: Connection, ids: Sequence[int], was: Collection[str], new: str, now: datetime
) -> None:
    """Without a digest, their next reading is taken in full."""
    these = resources.update().where(resources.c.id.in_(ids), resources.c.status.in_(was))
    connection.execute(these.values(status=new, digest=None))
    status.refresh(connection, items.load(connection, ids), now)


def digest(resource: Resource, read_as: object) -> str:
    """Hash all that was read of a resource, together with how it was read."""
    return blake2b(msgspec.json.encode((resource, read_as)), digest_size=12).hexdigest()


def ids_of(connection: Connection, keys: Collection[Name]) -> dict[Name, int]:
    return {name: id_ for name, (id_, _) in _ids_and_digests(connection, keys).items()}


def ids_in_sheets(connection: Connection, keys: Collection[Name]) -> dict[Name, int]:
    """Review sheets of release 0.1.0 call most rows of Shopify's translation CSV products."""
    ids = ids_of(connection, keys) if keys else {}
    if lost := [key for kind, key in keys if kind is Kind.PRODUCT and (kind, key) not in ids]:
        rows = (resources.c.key.in_(lost), resources.c.origin == Origin.SHOPIFY_TRANSLATIONS)
        named = connection.execute(select(resources.c.key, resources.c.id).where(*rows))
        ids |= {(Kind.PRODUCT, key): id_ for key, id_ in named}
    return ids


def load_by_key(
    connection: Connection, keys: Collection[Name], languages: Collection[str] | None = None
) -> dict[Name, Item]:
    """Load the items that have these kinds and keys. Give it one chunk at a time."""
    found = items.load(connection, list(ids_of(connection, keys).values()), languages)
    return {(item.kind, item.key): item for item in found}


def all_ids(
    connection: Connection, origins: Collection[Origin] = tuple(Origin), shop: str | None = None
) -> Sequence[int]:
    """List the ids: categories first, then in the order they were first read."""
    ordered = select(resources.c.id).order_by(resources.c.kind != Kind.CATEGORY, resources.c.id)
    ordered = ordered.filter_by(shop=shop) if shop else ordered
    return connection.scalars(ordered.where(resources.c.origin.in_(origins))).all()


def counts_by_origin(connection: Connection, shop: str | None = None) -> dict[Origin, int]:
    counted = select(resources.c.origin, func.count()).group_by(resources.c.origin)
    counted = counted.filter_by(shop=shop) if shop else counted
    return {Origin(origin): count for origin, count in connection.execute(counted)}


def remove(connection: Connection, ids: Sequence[int], now: datetime) -> None:
    """Delete resources with their jobs, and keep their translations in case they return."""
    for chunk in chunks(ids):
        with editing(connection, chunk, now) as fields:
            for item in fields.items:
                fields.take(
                    [(item, Resource(item.kind, item.key, (), replaces=("",)))], item.origin
                )
        set_aside(connection, fields.items)
        status.remove(connection, chunk)
        sentence_index.remove(connection, chunk)
        connection.execute(resources.delete().where(resources.c.id.in_(chunk)))


def set_aside(connection: Connection, gone: Iterable[Item]) -> None:
    rows = [
        {"key": item.key, "kind": item.kind, "translations": msgspec.json.encode(kept).decode()}
        for item in gone
        if (kept := list(item.translations.items()))
    ]
    upsert(connection, deleted_resources, rows)


def were_deleted(connection: Connection, names: Collection[Name]) -> set[Name]:
    c = deleted_resources.c
    found = connection.execute(select(c.kind, c.key).where(c.key.in_([key for _, key in names])))
    return {(Kind(kind), key) for kind, key in found if (kind, key) in names}


def _take_deleted(connection: Connection, names: Collection[Name]) -> dict[Name, Kept]:
    c, kept = deleted_resources.c, {}
    for kind, key in were_deleted(connection, names) if names else ():
        taken = deleted_resources.delete().where(c.kind == kind, c.key == key)
        stored = connection.execute(taken.returning(c.translations)).scalar_one()
        kept[kind, key] = msgspec.json.decode(stored, type=Kept)
    return kept


def _ids_and_digests(
    connection: Connection, keys: Collection[Name]
) -> dict[Name, tuple[int, str | None]]:
    rows = connection.execute(_BY_KEY, {"keys": list({key for _, key in keys})})
    found = {(kind, key): (id_, seen) for kind, key, id_, seen in rows.all()}
    return {name: found[name] for name in keys if name in found}


def _row(item: Item, its_digest: str) -> dict[str, object]:
    row = {name: getattr(item, name) for name in _COLUMNS} | {"shop": shop_of(item.key)}
    return row | {"search": f"{item.key} {item.title}".casefold(), "digest": its_digest}


def _write_sources(connection: Connection, rewritten: Sequence[Item], now: datetime) -> None:
    if not rewritten:
        return
    ids = [item.id for item in rewritten]
    connection.execute(sources.delete().where(sources.c.resource_id.in_(ids)))
    connection.execute(resources.update().where(resources.c.id.in_(ids)).values(changed_at=now))
    sentence_index.remove(connection, ids)
    sentence_index.add(connection, rewritten, terms.glossaries(connection))
    jobs.forgive(connection, ids)  # a changed source deserves a new try at once
    names = ("resource_id", "position", "fingerprint", *SourceText.__struct_fields__)
    rows = [
        (item.id, position, item.fingerprints[name], *msgspec.structs.astuple(text))
        for item in rewritten
        for position, (name, text) in enumerate(item.sources.items())
    ]
    upsert_rows(connection, sources, names, rows)
