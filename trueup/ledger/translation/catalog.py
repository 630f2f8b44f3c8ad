"""Stores resources as they are read from a file or a shop, touching only what changed."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import blake2b
from operator import attrgetter

import msgspec
from sqlalchemy import Connection, bindparam, func, select

from domain.catalog.item import Item
from domain.catalog.resources import Kind, Origin, Resource
from domain.field.cut_field import cut_field
from domain.field.states import Author, Translation
from domain.translation.editing import after_reading
from domain.translation.reclaiming import doubted_if_copy
from trueup.ledger.chunks import chunks
from trueup.ledger.translation import (
    glossary,
    history,
    items,
    jobs,
    sentence_index,
    sharing,
    status,
    terms,
)
from trueup.ledger.translation.tables import resources, sources
from trueup.ledger.upsert import upsert

Name = tuple[Kind, str]  # a resource's kind and key
_COLUMNS = ("kind", "key", "origin", "status", "title", "category", "picture")
_described = attrgetter("origin", "status", "title", "category")  # a new picture is no change
_BY_KEY = select(*resources.c["kind", "key", "id", "digest"]).where(
    resources.c.key.in_(bindparam("keys"))
)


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
    connection: Connection, origin: Origin, chunk: Sequence[Resource], now: datetime
) -> Stored:
    """Add the new resources, and bring the others into line with what was read."""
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
    with items.editing(connection, wanted, now) as found:
        rows, rewritten = [], []
        had = {item.id: dict(item.translations) for item in found}
        for item in found:
            name, before = (item.kind, item.key), _described(item)
            if has_new_text := item.take(read[name], origin):
                rewritten.append(item)
            is_renamed = _described(item) != before
            stored.changed += name in known and (has_new_text or is_renamed)
            if is_renamed or (name in known and name not in same):
                rows.append({"id": item.id, **_row(item, digests[name])})
        _write_sources(connection, rewritten)
        _keep_sentences(connection, found, had, now)
        sharing.catch_up(connection, rewritten)
        upsert(connection, resources, rows)
    if vendors := glossary.unknown_vendors(connection, {resource.vendor for resource in chunk}):
        glossary.change(connection, now, add=vendors)
    return stored


def digest(resource: Resource, read_as: object) -> str:
    """Hash all that was read of a resource, together with how it was read."""
    return blake2b(msgspec.json.encode((resource, read_as)), digest_size=12).hexdigest()


def ids_of(connection: Connection, keys: Collection[Name]) -> dict[Name, int]:
    return {name: id_ for name, (id_, _) in _ids_and_digests(connection, keys).items()}


def load_by_key(
    connection: Connection,
    keys: Collection[Name],
    languages: Collection[str] | None = None,
) -> dict[Name, Item]:
    """Load the items that have these kinds and keys. Give it one chunk at a time."""
    ids = ids_of(connection, keys)
    # Review sheets of release 0.1.0 call most rows of Shopify's translation CSV products.
    if lost := [key for kind, key in keys if kind is Kind.PRODUCT and (kind, key) not in ids]:
        rows = (resources.c.key.in_(lost), resources.c.origin == Origin.SHOPIFY_TRANSLATIONS)
        named = connection.execute(select(resources.c.key, resources.c.id).where(*rows))
        ids |= {(Kind.PRODUCT, key): id_ for key, id_ in named}
    found = {item.id: item for item in items.load(connection, list(ids.values()), languages)}
    return {name: found[id_] for name, id_ in ids.items() if id_ in found}


def all_ids(connection: Connection, origins: Collection[Origin] = tuple(Origin)) -> Sequence[int]:
    """List the ids: categories first, then in the order they were first read."""
    ordered = select(resources.c.id).order_by(resources.c.kind != Kind.CATEGORY, resources.c.id)
    return connection.scalars(ordered.where(resources.c.origin.in_(origins))).all()


def counts_by_origin(connection: Connection) -> dict[Origin, int]:
    counted = select(resources.c.origin, func.count()).group_by(resources.c.origin)
    return {Origin(origin): count for origin, count in connection.execute(counted)}


def remove(connection: Connection, ids: Collection[int]) -> None:
    """Delete resources with their text and jobs. The memory stays, so a return costs nothing."""
    for chunk in chunks(ids):
        status.remove(connection, chunk)
        sentence_index.remove(connection, chunk)
        connection.execute(resources.delete().where(resources.c.id.in_(chunk)))


def _keep_sentences(
    connection: Connection,
    found: Sequence[Item],
    had: dict[int, dict[tuple[str, str], Translation]],
    now: datetime,
) -> None:
    """Follow up what was read by the sentence: changed sources, and text found in the shop."""
    arrived = []
    glossaries = terms.glossaries(connection)
    for item in found:
        for (language, name), new in item.translations.items():
            old = had[item.id].get((language, name))
            if new is old or name not in item.sources:
                continue
            if old and old.author is Author.SHOP and old.text != new.text:
                history.forget_seeds(connection, [(item.id, language, name)])
            if new.author is Author.PERSON and not new.maybe_ours:
                cut = cut_field(item.sources[name], glossaries[language])
                item.translations[language, name] = after_reading(cut, old, new)
            elif new.author is Author.SHOP and not (old and old.text == new.text):
                if new.published == new.fingerprint:  # the text is its source
                    cut = cut_field(item.sources[name], glossaries[language])
                    item.translations[language, name] = doubted_if_copy(cut, new)
                arrived.append((item, language, name))
    sharing.seed(connection, arrived, now)


def _ids_and_digests(
    connection: Connection, keys: Collection[Name]
) -> dict[Name, tuple[int, str | None]]:
    rows = connection.execute(_BY_KEY, {"keys": list({key for _, key in keys})})
    found = {(kind, key): (id_, seen) for kind, key, id_, seen in rows.all()}
    return {name: found[name] for name in keys if name in found}


def _row(item: Item, its_digest: str) -> dict[str, object]:
    row = {name: getattr(item, name) for name in _COLUMNS}
    return row | {"search": f"{item.key} {item.title}".casefold(), "digest": its_digest}


def _write_sources(connection: Connection, rewritten: Sequence[Item]) -> None:
    if not rewritten:
        return
    ids = [item.id for item in rewritten]
    connection.execute(sources.delete().where(sources.c.resource_id.in_(ids)))
    sentence_index.remove(connection, ids)
    sentence_index.add(connection, rewritten)
    jobs.forgive(connection, ids)  # a changed source deserves a new try at once
    rows = [
        {
            "resource_id": item.id,
            "field": name,
            "position": position,
            "fingerprint": item.fingerprints[name],
            "format": text.format,
            "context": text.context,
            "reference": text.reference,
            "text": text.text,
        }
        for item in rewritten
        for position, (name, text) in enumerate(item.sources.items())
    ]
    upsert(connection, sources, rows)
