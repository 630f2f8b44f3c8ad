from types import SimpleNamespace

from domain.catalog.resources import Kind, Origin, Resource, ShopText, SourceText
from domain.field.events import Redo
from domain.shop.interface import Written
from domain.shop.texts import after_write, reconcile, unconfirmed, writes_for
from tests.fields import answer, opened

PLACE = ("de", "title")


def found(title="Coat", german=None):
    held = (ShopText("title", "de", german),) if german else ()
    return Resource(Kind.PRODUCT, "1", (SourceText("title", title),), translations=held)


FIELDS = {}  # by the item's identity


def translated(text="Mantel", origin=Origin.SQL):
    fields, item = opened(found(), origin)
    FIELDS[id(item)] = fields
    answer(fields, item, "title", text)
    return item


def sync(item, resource, sent=None):
    is_shopify, fields = item.origin is Origin.SHOPIFY, FIELDS[id(item)]
    shop = SimpleNamespace(marks_outdated=is_shopify, holds_copies=not is_shopify)
    resource = reconcile(fields, item, resource, shop, ["de"], sent or {})
    fields.take([(item, resource)], item.origin)
    return list(writes_for(item, resource, ["de"]))


def published(**options):
    item = translated(**options)
    (write,) = sync(item, found())
    after_write(FIELDS[id(item)], item, Written(write, write.new))
    return item


def test_fresh_text_is_written_once_and_again_if_it_is_removed():
    item = published()
    assert sync(item, found(german="Mantel")) == []
    assert [(write.old, write.new) for write in sync(item, found())] == [(None, "Mantel")]


def test_other_text_in_the_shop_is_a_persons():
    item = published()
    assert sync(item, found(german="Jacke")) == []
    assert (item.translations[PLACE].text, item.translations[PLACE].has_peoples_words) == (
        "Jacke",
        True,
    )


def test_an_unconfirmed_write_is_known_as_ours_even_after_the_text_moved_on():
    item = translated()
    sent = unconfirmed(sync(item, found()))
    FIELDS[id(item)].apply(item, *PLACE, Redo())
    answer(FIELDS[id(item)], item, "title", "Jacke")
    (write,) = sync(item, found(german="Mantel"), sent)
    assert (write.old, write.new) == ("Mantel", "Jacke")


def test_text_that_the_shop_tidied_becomes_ours():
    item = translated()
    after_write(FIELDS[id(item)], item, Written(sync(item, found())[0], "MANTEL"))
    assert (sync(item, found(german="MANTEL")), item.translations[PLACE].has_peoples_words) == (
        [],
        False,
    )


def test_a_text_that_equals_its_source_need_not_be_held_by_shopify():
    assert sync(published(text="Coat", origin=Origin.SHOPIFY), found()) == []
    assert sync(published(text="Coat"), found())


def test_in_a_table_a_text_that_changed_together_with_its_source_waits_for_review():
    item = published()
    sync(item, found("Silk coat", german="Seidenmantel"))
    assert [entry.state for entry in item.entries("de")] == ["review"]


def test_our_text_is_removed_with_its_source_and_written_again_when_that_returns():
    item = published()
    (removal,) = sync(item, found("", german="Mantel"))
    assert (removal.old, removal.new) == ("Mantel", "")
    after_write(FIELDS[id(item)], item, Written(removal, ""))
    assert (item.leftovers("de"), sync(item, found(""))) == ([], [])
    assert [write.new for write in sync(item, found())] == ["Mantel"]


def test_a_persons_text_outlasts_its_source():
    item = published()
    assert (sync(item, found("", german="Jacke")), item.leftovers("de")) == ([], [])
