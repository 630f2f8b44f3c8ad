"""Each framework's traps. What holds for every layout is in the conformance suite."""

import json

import pytest

from domain.catalog.resources import Kind
from domain.errors import InputError, Refused
from domain.field.states import Hold, note_on
from domain.field.wordings import Change, Via
from domain.settings import SweepSettings
from domain.shop.interface import CHANGED_MEANWHILE, Write
from tests import layouts
from tests.layouts import sql_shop
from tests.shop_world import ShopWorld
from trueup.app.review import approving
from trueup.providers.shops.sql.copies import possible_copies
from trueup.providers.shops.sql.store import CellKey, Store

COPY = note_on({Hold.MAYBE_A_COPY: ""})


def opened(owner, *more, **settings):
    owner.init(*more, **settings)
    return sql_shop(owner.url, owner.config)


def planned(shop, language="de", key="1", kind=Kind.PRODUCT, **texts):
    (found,) = shop.read(kind, [key], [language])
    old = {each.field: each.text for each in found.translations}
    return [
        Write(kind, key, language, source, old.get(source.field), texts[source.field])
        for source in found.texts
        if source.field in texts
    ]


@pytest.fixture
def world_on(tmp_path, clock, deepl):
    def make(owner, *more):
        owner.delete(1, kind=1)  # so that the key 1 is the product's alone
        owner.init(*more)
        world = ShopWorld(owner, tmp_path, clock, deepl)
        world.set(languages=["de"])
        world.settle()
        return world

    return make


def test_in_the_sources_row_only_the_languages_column_changes(shop_on):
    owner = shop_on(layouts.Modeltranslation)
    shop, (before,) = opened(owner), owner.sql("SELECT * FROM products")
    shop.write(planned(shop, "pt-BR", title="Casaco") + planned(shop, "id", title="Mantel"))
    (after,) = owner.sql("SELECT * FROM products")
    assert after._asdict() == before._asdict() | {"name_pt_br": "Casaco", "name_ind": "Mantel"}
    with pytest.raises(InputError, match="has no column 'name_it'"):
        shop.check(SweepSettings(languages=("it",)))


def test_a_target_column_that_is_a_source_is_refused(shop_on):
    owner = shop_on(layouts.Modeltranslation)
    owner.config.write_text(
        '[products]\ntable = "products"\nkey = "id"\nfields = { title = "name_de" }\n'
        'translations = { columns = { title = "name_{locale}" } }'
    )
    with pytest.raises(InputError, match="name_de is a source"):
        sql_shop(owner.url, owner.config).check(SweepSettings(languages=("de",)))


def test_two_languages_go_into_one_json_object_and_its_other_keys_stay(shop_on):
    owner = shop_on(layouts.Odoo)
    owner.translate(1, "_it_IT", "Bozza")
    shop = opened(owner)
    shop.write(planned(shop, "de", title="Mantel") + planned(shop, "de-CH", title="Chittel"))
    assert owner.texts(0, 1, "name") == {
        "en_US": "Wool coat",
        "_it_IT": "Bozza",
        "de_DE": "Mantel",
        "de_CH": "Chittel",
    }
    with pytest.raises(InputError, match="the shop has no language it, only de-CH, de, en, fr"):
        shop.check(SweepSettings(languages=("it",)))


def test_a_json_column_that_holds_plain_text_is_not_taken_as_cleared(shop_on):
    owner = shop_on(layouts.Spatie)
    shop = opened(owner)
    owner.sql("ALTER TABLE products MODIFY name text; UPDATE products SET name = 'Wool coat'")
    with pytest.raises(Refused, match="'Wool coat', which is not a JSON object"):
        shop.read(Kind.PRODUCT, ["1"], ["de"])


@pytest.mark.parametrize("layout", [layouts.Modeltranslation, layouts.Spatie, layouts.Mobility])
def test_a_person_who_changes_only_a_letters_case_during_our_write_wins(
    shop_on, layout, monkeypatch
):
    owner, write = shop_on(layout), Store.write
    owner.translate(1, "de", "größe")
    shop = opened(owner)

    def overtaken(*arguments):
        owner.translate(1, "de", "Größe")
        return write(*arguments)

    monkeypatch.setattr(Store, "write", overtaken)
    assert shop.write(planned(shop, title="Maß"))[0].error == CHANGED_MEANWHILE
    assert owner.shown(1) == "Größe"


def test_a_new_row_copies_the_slug_and_keeps_it_unique(shop_on):
    owner = shop_on(layouts.Parler)
    owner.sql(
        "ALTER TABLE shop_product_translation ADD slug text NOT NULL DEFAULT 'coat' UNIQUE;"
        "ALTER TABLE shop_product_translation ALTER slug DROP DEFAULT"
    )
    shop = opened(owner)
    shop.write(planned(shop, "pt-BR", title="Casaco", description="<p>Quente</p>"))
    assert owner.get(0, 1, "pt-br", "slug") == "coat-pt-br"
    owner.sql("ALTER TABLE shop_product_translation ALTER slug DROP NOT NULL")
    owner.sql("UPDATE shop_product_translation SET slug = NULL")
    shop = sql_shop(owner.url, owner.config)
    assert shop.write(planned(shop, title="Mantel", description="<p>Gut</p>"))[0].stored == "Mantel"
    assert owner.get(0, 1, "de", "slug") is None


def test_where_copies_are_untranslated_a_new_row_starts_as_one(shop_on):
    owner = shop_on(layouts.PrestaShop)
    shop = opened(owner)
    shop.write(planned(shop, "fr", title="Manteau"))
    cells = [owner.get(0, 1, "fr", name) for name in ("name", "description", "link_rewrite")]
    assert cells == ["Manteau", "<p>Warm</p>", "a-link"]


def test_a_copy_of_an_earlier_source_is_never_fresh(shop_on, world_on):
    owner = shop_on(layouts.PrestaShop)
    owner.rename(1, "Wool coat, lined")
    owner.add(2, "Oak stool")
    owner.translate(2, "de", "Hocker")
    world = world_on(owner)
    assert [world.title(1).state, world.title(2).state] == ["review", "unknown"]
    assert owner.shown(1, field="description") == "<p>DE: Warm</p>"


def test_a_copy_that_no_longer_resembles_its_source_waits_and_can_be_replaced(shop_on, world_on):
    owner = shop_on(layouts.PrestaShop)
    owner.add(2, "Elm bench")
    owner.translate(2, "de", "Hand-made seat for the garden")
    owner.add(3, "Nike Air running shoe")
    owner.translate(3, "de", "Nike Air Laufschuh für Damen")
    world = world_on(owner)
    assert (world.title(2).note, world.title(3).state) == (
        COPY,
        "unknown",
    )
    assert owner.shown(2) == "Hand-made seat for the garden"
    assert approving.reclaim(world.services, Change(Via.COMMAND)) == 1
    world.settle()
    assert [owner.shown(2), owner.shown(3)] == ["DE: Elm bench", "Nike Air Laufschuh für Damen"]


@pytest.mark.parametrize(
    ("title", "description", "copies"),
    [
        ("Parka", "<p>It keeps you warm in the winter.</p>", {"title", "description"}),
        ("Parka", "<p>Er hält im Winter schön warm.</p>", set()),
        ("Gefütterter Wollmantel", "<p>Lined with wool.</p>", {"description"}),
        ("2024", "<p>Lined with wool.</p>", {"description"}),
    ],
)
def test_a_word_that_shows_no_language_is_judged_by_its_row(title, description, copies):
    held = {CellKey("1", "de", "title"): title, CellKey("1", "de", "description"): description}
    sources = {"title": "Wool coat", "description": "<p>Lined with wool.</p>"}
    assert {at.field for at in possible_copies(held, sources, "en")} == copies


@pytest.mark.parametrize(
    ("title", "description", "copies"),
    [
        ("Nike Air", "Leichter Schuh für lange Läufe.", {"title"}),
        ("Nike Air", "A heavy shoe for short runs.", {"title", "description"}),
        ("Old name", "A light shoe for long runs.", {"title", "description"}),
    ],
)
def test_where_no_language_can_be_told_a_title_alone_casts_no_doubt(title, description, copies):
    held = {CellKey("1", "de", "title"): title, CellKey("1", "de", "description"): description}
    sources = {"title": "Nike Air", "description": "A light shoe for long runs."}
    assert {at.field for at in possible_copies(held, sources, None)} == copies


@pytest.mark.parametrize("translated", [False, True])
def test_a_copy_whose_source_is_edited_before_we_publish_is_replaced(shop_on, world_on, translated):
    owner = shop_on(layouts.PrestaShop)
    world = world_on(owner)
    world.set(publish=False)
    owner.add(2, "Oak stool")
    (world.settle if translated else world.watch)()
    owner.rename(2, "Elm bench")
    world.set(publish=True)
    world.settle()
    assert (world.title(2).state, owner.shown(2)) == ("fresh", "DE: Elm bench")


def test_the_same_text_in_two_languages_may_be_a_copy_too(shop_on):
    owner = shop_on(layouts.OpenCart)
    owner.translate(1, "fr", "Wool coat")
    owner.rename(1, "Parka")
    (found,) = opened(owner).read(Kind.PRODUCT, ["1"], ["de", "fr"])
    assert [(each.text, each.may_be_copy) for each in found.translations] == [
        ("Wool coat", True)
    ] * 2


def test_a_table_that_is_gone_is_named_and_stops_no_other(shop_on, world_on):
    owner = shop_on(layouts.PrestaShop)
    world = world_on(owner)
    owner.sql("DROP TABLE ps_category_lang")
    owner.rename(1, "Silk coat")
    world.settle()
    assert owner.shown(1) == "DE: Silk coat"
    assert "ps_category_lang" in world.shop_status().unreadable
    world.services.shop.check(SweepSettings())
    assert "no table or view 'ps_category_lang'" in world.services.shop.faults[0]


def test_a_translation_that_equals_its_source_is_written_once(shop_on, world_on):
    owner = shop_on(layouts.PrestaShop)
    owner.add(2, "42")
    world = world_on(owner)
    world.services.shop.write = None  # any further write would fail
    world.watch(hours=1)
    assert (world.title(2).state, world.status()["unpublished"]) == ("fresh", 0)


def test_rows_that_a_save_has_deleted_for_a_moment_are_not_a_cleared_source(shop_on):
    owner = shop_on(layouts.OpenCart)
    shop = opened(owner)
    writes = planned(shop, title="Mantel")
    owner.sql("DELETE FROM oc_product_description")
    assert shop.read(Kind.PRODUCT, ["1"], ["de"]) == []
    assert shop.write(writes)[0].error == CHANGED_MEANWHILE


def test_editorjs_keeps_every_block_and_only_its_text_changes(shop_on):
    def document(heading, item, nested):
        items = [item, {"content": nested, "items": []}]
        return {
            "version": "2.30",
            "blocks": [
                {"id": "a", "type": "header", "data": {"text": heading, "level": 2}},
                {"type": "image", "data": {"file": {"url": "/coat.jpg"}, "caption": ""}},
                {"type": "list", "data": {"style": "unordered", "items": items}},
            ],
        }

    owner = shop_on(layouts.Saleor)
    owner.set_json(0, 1, "description", document("Care", "Wash <b>cold</b>", "Dry"))
    shop = opened(owner)
    (write,) = planned(shop, description="<p>Pflege</p>\n<p><b>Kalt</b></p>\n<p>Trocknen</p>")
    assert write.source.text == "<p>Care</p>\n<p>Wash <b>cold</b></p>\n<p>Dry</p>"
    assert shop.write([write])[0].stored == write.new
    stored = owner.cell(*owner.place(0, 1, "de"), "description")
    assert json.dumps(stored, sort_keys=True) == json.dumps(
        document("Pflege", "<b>Kalt</b>", "Trocknen"), sort_keys=True
    )
    assert "3 paragraphs" in shop.write(planned(shop, description="<p>Alles</p>"))[0].error


def test_text_too_long_for_its_column_waits_in_review_until_the_column_grows(shop_on, world_on):
    owner = shop_on(layouts.Modeltranslation)
    owner.sql("ALTER TABLE products MODIFY name_de varchar(10)")
    world = world_on(owner)
    assert (world.title(1).state, owner.shown(1)) == ("review", None)
    assert world.title(1).note == "The shop's column takes 10 characters, and this has 13."
    owner.sql("ALTER TABLE products MODIFY name_de varchar(60)")
    world.settle()
    world.settle()
    assert owner.shown(1) == "DE: Wool coat"


def test_mysqls_limits_in_bytes_and_characters_come_with_the_source(shop_on):
    owner = shop_on(layouts.PrestaShop)
    owner.sql("ALTER TABLE ps_product_lang MODIFY description text CHARSET utf8mb3")
    title, description = opened(owner).read(Kind.PRODUCT, ["1"], [])[0].texts[:2]
    assert json.loads(title.reference) == {"characters": 128, "forbidden": "<>;=#{}"}
    assert json.loads(description.reference) == {"octets": 65_535, "charset": "utf8mb3"}


def test_more_tables_and_further_shops_keep_their_own_keys(shop_on, world_on):
    owner = shop_on(layouts.PrestaShop)
    owner.sql(
        owner.schema.format("ps_cms") + "; INSERT INTO ps_cms (id_row) VALUES (1);"
        "INSERT INTO ps_cms_lang (id_row, id_lang, link_rewrite, name) VALUES (1, 1, '', 'About');"
        "INSERT INTO ps_product_lang (id_row, id_shop, id_lang, link_rewrite, name) "
        "VALUES (1, 2, 1, '', 'Outlet coat')"
    )
    world = world_on(owner, "ps_cms")
    assert {(item.kind, item.key) for item in world.items()} == {
        ("product", "1"),
        ("product", "ps_product-shop2/1"),
        ("page", "ps_cms/1"),
    }
    german = "SELECT name FROM {}_lang WHERE id_lang = 2 ORDER BY id_shop"
    assert owner.sql(german.format("ps_product")) == [("DE: Wool coat",), ("DE: Outlet coat",)]
    assert owner.sql(german.format("ps_cms")) == [("DE: About",)]


def test_a_product_comes_with_its_category(shop_on):
    owner = shop_on(layouts.PrestaShop)
    owner.add(2, "Oak stool")
    owner.sql("UPDATE ps_product SET id_category_default = 1 WHERE id_row = 1")
    found = opened(owner).read(Kind.PRODUCT, ["1", "2"], [])
    assert [each.category for each in found] == ["Outerwear", ""]


@pytest.mark.parametrize(
    "layout", [layouts.Spatie, layouts.Odoo, layouts.Astrotomic, layouts.Shopware]
)
def test_checksums_find_an_edit_to_the_source_and_not_our_own_writes(shop_on, layout):
    owner = shop_on(layout)
    owner.add(2, "Oak stool")
    shop = opened(owner)
    products = shop.listings[-1]
    seen = shop.changes(products, None, ())
    shop.write(planned(shop, key=owner.key(1), title="Mantel"))
    for _ in range(3):
        seen = shop.changes(products, seen.since, ())
        assert seen.keys == []
    owner.rename(2, "Oak Stool")
    seen = shop.changes(products, seen.since, ())
    assert seen.keys == [owner.key(2)]
    assert shop.changes(products, seen.since, ()).keys == []


@pytest.mark.parametrize("layout", list(layouts.LAYOUTS.values()))
def test_checksums_with_languages_find_a_translation_and_a_deletion(shop_on, layout):
    owner = shop_on(layout)
    owner.add(2, "Oak stool")
    shop = opened(owner)
    products = next(each for each in shop.listings if each.kind is Kind.PRODUCT)
    seen = shop.changes(products, None, ["de", "fr"])
    owner.translate(2, "fr", "Tabouret")
    seen = shop.changes(products, seen.since, ["de", "fr"])
    assert (seen.keys, seen.fewer) == ([owner.key(2)], False)
    assert shop.changes(products, seen.since, ["de", "fr"]).keys == []
    owner.delete(1)
    assert shop.changes(products, seen.since, ["de", "fr"]).fewer


def test_checksums_hand_over_a_large_change_in_parts_and_rest_when_nothing_is_written(shop_on):
    owner = shop_on(layouts.Astrotomic)
    shop = opened(owner)
    products = shop.listings[-1]
    seen, keys = shop.changes(products, None, ()), []
    owner.sql(f"INSERT INTO products (id) VALUES {', '.join(f'({n})' for n in range(2, 300))}")
    while (seen := shop.changes(products, seen.since, ())).keys:
        keys += seen.keys
        assert seen.behind == (len({*keys} - {"1"}) < 298)
    assert {*keys} - {"1"} == set(map(str, range(2, 300)))
    resting = shop.changes(products, seen.since, ()).since
    assert shop.changes(products, resting, ()).since is resting


def test_mysql_lists_by_updated_at_from_any_place(shop_on):
    owner = shop_on(layouts.Modeltranslation)
    owner.sql(
        "ALTER TABLE products ADD updated_at datetime NOT NULL DEFAULT '2026-02-01', "
        "ADD INDEX (updated_at); INSERT INTO products (id, updated_at) "
        "VALUES (2, '2026-01-01'), (3, '2026-01-01'), (4, '2026-03-01')"
    )
    shop = opened(owner)
    products = shop.listings[-1]
    (first,) = shop.by_update(products, None, 1)
    assert [each.key for each in shop.by_update(products, first.position, 9)] == ["3", "1", "4"]
