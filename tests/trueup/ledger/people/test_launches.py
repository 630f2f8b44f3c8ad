from dataclasses import replace

import pytest

from domain.catalog.resources import Kind, Origin, Resource, SourceText
from domain.errors import InputError
from domain.people.launch import typed_selection
from trueup.ledger.database import Topic
from trueup.ledger.people import launches
from trueup.ledger.translation import catalog


def product(title, **more):
    return Resource(Kind.PRODUCT, title.split()[0], (SourceText("title", title),), **more)


@pytest.fixture
def store(database, clock):
    def stored(*read):
        with database.write(Topic.TRANSLATION) as connection:
            return catalog.store(connection, Origin.PLAIN_CSV, read, clock()).ids

    return stored


@pytest.fixture
def select(database):
    def selected(categories=(), tags=(), since=""):
        with database.read() as connection:
            return launches.ids(connection, typed_selection(categories, tags, since))

    return selected


def test_a_product_needs_one_of_the_categories_and_one_of_the_tags(store, select):
    coat, hat, mug = store(
        product("Coat", category="Men", categories=("Men", "Coats"), tags=("Frühling  27", "new")),
        product("Hat", category="Men", tags=("sale",)),
        product("Mug", tags=("NEW",)),
    )
    assert select(tags=["FRÜHLING 27 "]) == select(["coats"]) == [coat]
    assert select(tags=["new"]) == [coat, mug]
    assert select(["Men"], ["new", "sale"]) == [coat, hat]
    assert select() == [coat, hat, mug]
    with pytest.raises(InputError, match="no product has the tag 'nwe'"):
        select(tags=["sale", "nwe"])


def test_tags_follow_the_shop_and_outlast_a_file_that_has_none(store, select):
    coat = product("Coat", tags=("spring",))
    ids = store(coat, product("Hat", tags=("spring",)))
    store(replace(coat, tags=None))
    assert select(tags=["spring"]) == ids
    store(replace(coat, tags=()))
    assert select(tags=["spring"]) == ids[1:]


def test_only_new_source_text_counts_as_a_change(store, select, clock):
    coat, _ = store(product("Coat"), product("Hat"))
    clock.advance(days=2)
    *_, mug = store(product("Coat in wool"), product("Hat", tags=("sale",)), product("Mug"))
    assert select(since="2027-01-17") == [coat, mug]
    assert select(since="2027-01-17T21:01+01:00") == []
    with pytest.raises(InputError, match="not a day"):
        select(since="17/01/2027")
