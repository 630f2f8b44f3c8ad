"""What a shop would refuse, or a buyer could not use, waits in review."""

import pytest

from domain.catalog.resources import Kind, Origin, Resource, SourceText
from domain.errors import InputError
from domain.field.states import State
from tests.simulated.engine import translated
from tests.sweep_world import World, product
from trueup.providers.files.products import option_texts

PURPLE, LILAC = "option:Color:Purple", "option:Color:Lilac"
TITLE = "A long and winding name " * 8 + "for hats"


def with_options(key, **options):
    texts = (text for name, values in options.items() for text in option_texts(name, values))
    return Resource(Kind.PRODUCT, key, tuple(texts))


@pytest.fixture
def world(database, clock, deepl):
    return World(database, clock, deepl)


@pytest.fixture
def lila(world):
    same = {"Purple": "Lila", "Lilac": "lila", "Color": "Farbe", "Shade": "Farbe"}
    world.deepl.answer = lambda text, to: (to == "de" and same.get(text)) or translated(text, to)
    return world


def test_two_values_with_one_translation_wait_until_a_person_changes_one(lila):
    lila.store(with_options("hat", Color=["Purple", "Lilac", "Red"]))
    lila.sweep()
    assert {lila.entry("hat", "de", name).state for name in (PURPLE, LILAC)} == {State.REVIEW}
    assert "“Lilac” and “Purple”" in lila.entry("hat", "de", PURPLE).note
    assert lila.entry("hat", "de", "option:Color:Red").state is State.FRESH
    assert lila.entry("hat", "fr", PURPLE).state is State.FRESH

    billed = lila.deepl.characters
    lila.edit("hat", "de", "Flieder", "Lilac", LILAC)
    lila.sweep()
    assert {lila.entry("hat", "de", name).state for name in (PURPLE, LILAC)} == {State.FRESH}
    assert lila.deepl.characters == billed


def test_a_value_added_later_clashes_too_but_not_another_options_or_products(lila):
    lila.store(with_options("hat", Color=["Purple"], Shade=["Lilac"]))
    lila.store(with_options("cap", Color=["Lilac"]))
    lila.sweep()
    assert lila.entry("hat", "de", PURPLE).state is State.FRESH
    assert lila.entry("hat", "de", "option:Shade").state is State.REVIEW
    assert lila.entry("cap", "de", LILAC).state is State.FRESH
    lila.store(with_options("cap", Color=["Lilac", "Purple"]))
    lila.sweep()
    assert lila.entry("cap", "de", LILAC).state is State.REVIEW


@pytest.mark.parametrize(
    ("origin", "key", "field", "repeats", "limit"),
    [
        (Origin.SHOPIFY_PRODUCTS, "hat", "title", 1, "255"),
        (Origin.SHOPIFY_PRODUCTS, "hat", "image_alt:a", 1, None),
        (Origin.SHOPIFY_PRODUCTS, "hat", "image_alt:a", 2, "512"),
        (Origin.SHOPIFY_PRODUCTS, "hat", "description", 4, None),
        (Origin.SHOPIFY_TRANSLATIONS, "ONLINE_STORE_THEME_LOCALE_CONTENT/1", "a.b", 4, "1,000"),
        (Origin.WOOCOMMERCE, "hat", "title", 1, None),
    ],
)
def test_text_that_shopify_would_refuse_as_too_long_waits(
    world, origin, key, field, repeats, limit
):
    world.deepl.answer = lambda text, _: "X " + text.replace("long", "assez longuet")
    world.store(Resource(Kind.PRODUCT, key, (SourceText(field, TITLE * repeats),)), origin=origin)
    world.sweep()
    entry = world.entry(key, "fr", field)
    assert entry.state is (State.REVIEW if limit else State.FRESH)
    assert not limit or f"at most {limit}" in entry.note


def test_a_person_is_told_at_once_that_a_title_is_too_long(world):
    world.store(product("hat", "Hat"), origin=Origin.SHOPIFY_PRODUCTS)
    with pytest.raises(InputError, match="at most 255"):
        world.edit("hat", "de", "H" * 256, "Hat")
    assert world.edit("hat", "de", "H" * 255, "Hat")
