"""What waits to be written to the live shop, and how each write ended."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from sqlalchemy import Connection, exists, literal_column, or_, select

from domain.catalog.item import Item
from domain.catalog.resources import Kind
from domain.catalog.shops import shop_of
from domain.settings import SweepSettings
from domain.shop.finders import RESOURCE_RETRY
from domain.shop.interface import Shop, Write, Written
from domain.shop.texts import LanguageField, Unconfirmed, after_write, unconfirmed
from trueup.ledger import settings as settings_table
from trueup.ledger.shop.deletions import NAMED, Named, is_of
from trueup.ledger.shop.tables import shop_handles, shop_resources
from trueup.ledger.tables import is_waiting
from trueup.ledger.translation.editing import editing
from trueup.ledger.translation.tables import resources, translation_status, translations
from trueup.ledger.upsert import upsert

WITH_AN_ADDRESS = (Kind.PRODUCT, Kind.CATEGORY, Kind.PAGE, Kind.ARTICLE)


def settings_if_on(connection: Connection, shop: Shop) -> SweepSettings | None:
    """Return the shop's settings if it may be written now. Ask often, so that a stop is prompt."""
    settings, problems = settings_table.read_for_display(connection, SweepSettings)
    return settings.of(shop.name) if settings.of(shop.name).writes and not problems else None


def waiting(
    connection: Connection,
    shop: Shop,
    settings: SweepSettings,
    most: int | None,
    due_at: datetime | None = None,
) -> list[Named]:
    """List the resources to publish, with `failures`. `due_at` leaves out those backing off."""
    its = shop_resources.c
    unpublished = (
        select(translation_status.c.resource_id.label("id"), resources.c.kind, resources.c.key)
        .add_columns(its.failures)
        .select_from(translation_status.join(resources).join(shop_resources))
        # A bound zero would keep the databases from using the partial index.
        .where(translation_status.c.unpublished > literal_column("0"))
        .where(
            translation_status.c.language.in_(settings.published),
            translation_status.c.status_group.in_(settings.status_groups),
        )
        .where(is_of(shop), its.missing_since.is_(None))
        .order_by(translation_status.c.resource_id)
        .limit(most and most * len(settings.targets))
    )
    if due_at:
        backing_off = is_waiting(its.retry_at, due_at, RESOURCE_RETRY.longest)
        unpublished = unpublished.where(its.retry_at.is_(None) | ~backing_off)
    return list({row.id: row for row in connection.execute(unpublished)}.values())[:most]


def with_our_text(
    connection: Connection, shop: Shop, languages: Collection[str]
) -> Sequence[Named]:
    """List the resources that the shop holds or may hold our text of, in these languages."""
    its, notes = translations.c, shop_resources.c
    live = select(its.resource_id).where(
        its.language.in_(languages), its.published.is_not(None), its.whole.is_(None)
    )
    is_sent = or_(*(notes.unconfirmed[code].as_string().is_not(None) for code in languages))
    ids = live.union_all(select(notes.resource_id).where(is_sent))
    named = NAMED.where(is_of(shop), resources.c.id.in_(ids))
    return connection.execute(named.order_by(resources.c.id)).all()


def unconfirmed_of(connection: Connection, ids: Collection[int]) -> dict[int, Unconfirmed]:
    sent = select(shop_resources.c.resource_id, shop_resources.c.unconfirmed)
    found = connection.execute(sent.where(shop_resources.c.resource_id.in_(ids)))
    return {id_: writes for id_, writes in found if writes}


def unread(notes: Unconfirmed, read_in: Collection[str]) -> Unconfirmed:
    """A note lasts until its language is read. Later, its text in the shop may be a person's."""
    return {code: sent for code, sent in notes.items() if code not in read_in}


def begin(
    connection: Connection, writes: Mapping[int, Sequence[Write]], read_in: Collection[str]
) -> None:
    """Note what is about to be written, so that after a crash we know that text as our own."""
    earlier, rows = unconfirmed_of(connection, writes.keys()), []
    for id_, its in writes.items():
        notes = {**unread(earlier.get(id_, {}), read_in), **unconfirmed(its)}
        rows.append({"resource_id": id_, "unconfirmed": notes or None, "digest": None})
    upsert(connection, shop_resources, rows)


def finish(
    connection: Connection,
    written: Mapping[int, Sequence[Written]],
    read_in: Collection[str],
    unsent: Mapping[int, str],
    now: datetime,
) -> list[tuple[Item, LanguageField]]:
    """Record how each write ended, and return the fields that the shop now has our text for.

    `unsent` says why a resource was not written in full.
    """
    with editing(connection, list(written), now) as fields:
        for item in fields.items:
            for each in written[item.id]:
                after_write(fields, item, each)
    begin(connection, dict.fromkeys(written, ()), read_in)  # nothing is on its way any more
    errors = dict(unsent) | {
        id_: f"{each.write.source.field} ({each.write.language}): {each.error}"
        for id_, its in written.items()
        for each in its
        if each.error
    }
    well = shop_resources.update().where(shop_resources.c.resource_id.in_(written.keys() - errors))
    connection.execute(well.values(failures=0, retry_at=None, error=None))
    back_off(connection, errors, now)
    return [
        (item, place)
        for item in fields.items
        for each in written[item.id]
        if (text := item.translations.get(place := (each.write.language, each.write.source.field)))
        if each.stored and each.stored == text.text
    ]


def back_off(connection: Connection, errors: Mapping[int, str], now: datetime) -> None:
    its = shop_resources.c
    before = select(its.resource_id, its.failures).where(its.resource_id.in_(errors))
    rows = [
        {
            "resource_id": id_,
            "failures": failures + 1,
            "retry_at": now + RESOURCE_RETRY.after(failures + 1),
            "error": errors[id_],
        }
        for id_, failures in connection.execute(before)
    ]
    upsert(connection, shop_resources, rows)


def lacking_handles(
    connection: Connection, shop: Shop, settings: SweepSettings, after_id: int, most: int
) -> Sequence[Named]:
    """Return the id, kind, key and language of each live title that has had no handle."""
    its, text, status = resources.c, translations.c, translation_status.c
    had = exists().where(shop_handles.c.key == its.key, shop_handles.c.language == text.language)
    titles = (
        select(its.id, its.kind, its.key, text.language)
        .select_from(resources.join(translations).join(translation_status))
        .where(is_of(shop), its.kind.in_(WITH_AN_ADDRESS), its.id > after_id, ~had)
        .where(text.field == "title", text.published.is_not(None))
        .where(status.language == text.language, status.language.in_(settings.published))
        .where(status.status_group.in_(settings.status_groups), status.unpublished == 0)
    )
    return connection.execute(titles.order_by(its.id).limit(most)).all()


def has_handle(connection: Connection, shop: Shop, kind: Kind, language: str, handle: str) -> bool:
    same = select(shop_handles.c.key).filter_by(language=language, handle=handle, kind=kind)
    return shop.name in map(shop_of, connection.scalars(same))


def note_handles(connection: Connection, kind: Kind, language: str, given: dict[str, str]) -> None:
    """A resource gets a handle only once in a language."""
    rows = [{"key": key, "handle": given[key], "kind": kind, "language": language} for key in given]
    upsert(connection, shop_handles, rows)
