"""What every catalog source owes the sweep, and what a live one owes it besides."""

import csv
from dataclasses import replace
from types import SimpleNamespace

import pytest

from domain.catalog.resources import Kind
from domain.shop.interface import CHANGED_MEANWHILE, Write
from tests.databases import sqlite_ledger
from tests.shop_world import OWNERS, owning
from trueup.config import Environment
from trueup.ledger.database import Database, Topic
from trueup.ledger.translation import catalog, items
from trueup.providers.files import read_catalog
from trueup.providers.shops import shop_from

LIVE = list(OWNERS)
FILES = {
    "plain": (["id", "title", "description"], lambda *cells: [cells]),
    "shopify_products": (["Handle", "Title", "Body (HTML)"], lambda *cells: [cells]),
    "woocommerce": (["SKU", "Name", "Description", "Regular price"], lambda *cells: [(*cells, 9)]),
    "shopify_translations": (
        ["Type", "Identification", "Field", "Locale", "Default content", "Translated content"],
        lambda number, title, description: [
            ("PRODUCT", number, "title", "de", title, ""),
            ("PRODUCT", number, "body_html", "de", description, ""),
        ],
    ),
}
AWKWARD = "Salt & Pepper 'Set'; 100% \"crème\" :id 😍"
BODY = "<p>Type &lt;name&gt;\nhere</p>"


class FileSource:
    def __init__(self, kind, folder):
        (self.headings, self.rows), self.path = FILES[kind], folder / "catalog.csv"
        self.products = {}

    def add(self, number, title, description=""):
        self.products[number] = (title, description)

    def rename(self, number, title):
        self.add(number, title, self.products[number][1])

    def catalog(self):
        with self.path.open("w", newline="", encoding="utf-8") as file:
            rows = (row for n, texts in self.products.items() for row in self.rows(n, *texts))
            csv.writer(file).writerows([self.headings, *rows])
        return read_catalog(self.path)


@pytest.fixture(params=[*FILES, *LIVE])
def source(request, tmp_path):
    if request.param in FILES:
        yield FileSource(request.param, tmp_path)
        return
    with owning(request.param, request, tmp_path) as owner:
        variables = {name.lower(): value for name, value in owner.variables.items()}
        owner.shop = shop = shop_from(Environment(**variables))

        def everything():
            keys = [each.key for each in shop.by_key(listing_of(shop), None, shop.batch)]
            found = shop.read(Kind.PRODUCT, keys, ["de"])
            return SimpleNamespace(origin=shop.origin, resources=found)

        owner.catalog = everything
        yield owner


live = pytest.mark.parametrize("source", LIVE, indirect=True)


def listing_of(shop, kind=Kind.PRODUCT):
    return next(each for each in shop.listings if each.kind is kind)


def titled(resources, new):
    return [
        Write(each.kind, each.key, "de", each.texts[0], old, new)
        for each in resources
        for old in [next((text.text for text in each.translations), None)]
    ]


def test_text_arrives_exactly_under_the_same_names_and_repeatably(source):
    source.add(1, AWKWARD, BODY)
    source.add(2, AWKWARD)
    read = source.catalog()
    first, second = read.resources
    texts = [(text.field, text.text, text.format) for text in first.texts if text.text]
    assert texts == [("title", AWKWARD, "plain"), ("description", BODY, "html")]
    assert (first.kind, first.status or "active") == ("product", "active")
    assert first.key != second.key
    assert list(read.resources) == list(source.catalog().resources) == [first, second]
    assert read.origin.live == hasattr(source, "shop")


def test_reading_again_changes_only_what_was_edited(source, tmp_path, clock):
    def store():
        read = source.catalog()
        return catalog.store(connection, read.origin, list(read.resources), clock())

    source.add(1, "Wool coat", BODY)
    source.add(2, "Oak stool")
    with Database(sqlite_ledger(tmp_path)).write(Topic.TRANSLATION) as connection:
        first, again = store(), store()
        source.rename(1, "Silk coat")
        edited = store()
        stored = items.load(connection, edited.ids)
    assert [(each.added, each.changed) for each in (first, again, edited)] == [
        (2, 0),
        (0, 0),
        (0, 1),
    ]
    assert [(item.title, len(item.sources)) for item in stored] == [
        ("Silk coat", 2),
        ("Oak stool", 1),
    ]


@live
def test_lists_can_be_taken_up_anywhere_and_absence_is_told_by_name(source):
    shop, keys = source.shop, [source.key(number) for number in range(8, 13)]
    for number in range(8, 13):
        source.add(number, "Cup")
    products = listing_of(shop)
    by_update = products.poll_every and not products.by_checksum
    for listing in (shop.by_key, shop.by_update) if by_update else [shop.by_key]:
        head = listing(products, None, 2)
        source.delete(9)
        assert [each.key for each in head + listing(products, head[-1].position, 9)] == keys
        source.add(9, "Cup")
        for number in (10, 11, 12):
            source.rename(number, "Mug")
    if by_update:
        assert shop.last_updated(products, 2) == shop.by_update(products, None, 9)[-2:]
    assert shop.absent(Kind.PRODUCT, [*keys, source.key(99)]) == {source.key(99)}


@live
@pytest.mark.parametrize("kind", [Kind.PRODUCT, Kind.CATEGORY])
def test_what_is_written_is_read_back_and_the_source_is_untouched(source, kind):
    (source.add if kind is Kind.PRODUCT else source.add_category)(1, "Coats")
    shop = source.shop
    assert shop.check()
    keys = [each.key for each in shop.by_key(listing_of(shop, kind), None, 9)]
    (before,) = shop.read(kind, keys, ["de"])
    for text in ("Mäntel", AWKWARD):
        (written,) = shop.write(titled(shop.read(kind, keys, ["de"]), text))
        (after,) = shop.read(kind, keys, ["de", "fr"])
        assert [written.stored] == [each.text for each in after.translations] == [text]
        assert replace(after, translations=()) == before


@live
def test_a_write_for_a_source_that_has_changed_or_gone_fails_alone(source):
    for number in (1, 2, 3):
        source.add(number, "Cup")
    writes = titled(source.catalog().resources, "Tasse")
    source.rename(1, "Mug")
    source.delete(2)
    changed, gone, sound = source.shop.write(writes)
    assert (changed.error, gone.stored, sound.stored) == (CHANGED_MEANWHILE, None, "Tasse")
    assert (source.shown(1), source.shown(3)) == (None, "Tasse")
