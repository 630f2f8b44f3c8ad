"""The translated handles that the shop has had. A resource gets one only once in a language."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, exists, select

from domain.catalog.resources import Kind
from domain.catalog.shops import shop_of
from domain.settings import SweepSettings
from domain.shop.interface import Shop
from trueup.ledger.shop.deletions import Named, is_of
from trueup.ledger.shop.tables import shop_handles
from trueup.ledger.translation.tables import resources, translation_status, translations
from trueup.ledger.upsert import upsert

WITH_AN_ADDRESS = (Kind.PRODUCT, Kind.CATEGORY, Kind.PAGE, Kind.ARTICLE)


def lacking(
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


def is_taken(connection: Connection, shop: Shop, kind: Kind, language: str, handle: str) -> bool:
    same = select(shop_handles.c.key).filter_by(language=language, handle=handle, kind=kind)
    return shop.name in map(shop_of, connection.scalars(same))


def store(connection: Connection, kind: Kind, language: str, handles: Mapping[str, str]) -> None:
    rows = [
        {"key": key, "handle": handles[key], "kind": kind, "language": language} for key in handles
    ]
    upsert(connection, shop_handles, rows)
