import tomllib

import pytest

from domain.errors import InputError
from domain.settings import SweepSettings
from tests import layouts
from tests.layouts import sql_variables
from trueup.providers.shops.sql.recognise.languages import shortened
from trueup.providers.shops.sql.recognise.proposal import propose


def test_shopware_gets_its_live_version_its_languages_and_only_what_a_visitor_reads(shop_on):
    proposal = shop_on(layouts.Shopware).init()
    config, live = tomllib.loads(proposal.toml), layouts.Shopware.live.hex()
    assert config["locales"] == {code: id_.hex() for code, id_ in layouts.Shopware.locales.items()}
    assert config["products"]["where"] == {"version_id": live}
    assert config["products"]["translations"] == {
        "table": "product_translation",
        "key": "product_id",
        "language": "language_id",
        "columns": {"title": "name", "description": "description"},
        "source": "en",
        "constants": {"product_version_id": live},
        "created_at": "created_at",
        "updated_at": "updated_at",
    }
    assert "dal:refresh:index" in proposal.findings[-1]


@pytest.mark.parametrize(
    ("layout", "change", "message"),
    [
        (layouts.Astrotomic, "DROP TABLE product_translations", "no table such as product_transl"),
        (layouts.Astrotomic, "UPDATE product_translations SET locale = 'fr'", r"language \(fr\)"),
        (layouts.Modeltranslation, "UPDATE products SET name_en = NULL", "name_en is empty"),
        (layouts.Modeltranslation, "ALTER TABLE products DROP name_fr", "no column 'name_fr'"),
        (layouts.Spatie, "DELETE FROM products", "save a row in it first"),
        (layouts.PrestaShop, "UPDATE ps_configuration SET value = 2", "source_language=de"),
        (layouts.PrestaShop, "DROP TABLE ps_lang", "no table of languages"),
        (layouts.OpenCart, "UPDATE oc_setting SET value = 'fr-fr'", "source_language=fr"),
    ],
)
def test_where_it_cannot_tell_it_says_what_is_missing(shop_on, layout, change, message):
    owner = shop_on(layout)
    owner.sql(change)
    with pytest.raises(InputError, match=message):
        owner.init(languages=("de", "fr"))


def test_a_table_with_a_row_for_each_field_beside_the_source_is_recognised(shop_on):
    owner = shop_on(layouts.Astrotomic)
    owner.sql(
        "CREATE TABLE goods (id integer PRIMARY KEY, name text, body text, status integer);"
        "CREATE TABLE good_translations (good_id integer, locale text, field text, value text);"
    )
    config = tomllib.loads(propose(sql_variables(owner.url), ["goods"], SweepSettings()).toml)[
        "products"
    ]
    assert config["fields"] == {"title": "name", "body": "body"}
    assert (config["translations"]["text"], config.get("status")) == ("value", None)


def test_the_table_that_it_says_to_create_is_recognised(shop_on):
    owner = shop_on(layouts.Astrotomic)
    owner.sql("CREATE TABLE galleries (id varchar(20) PRIMARY KEY, name text)")
    with pytest.raises(InputError, match="CREATE TABLE gallery_translations") as refusal:
        propose(sql_variables(owner.url), ["products", "galleries"], SweepSettings())
    owner.sql(str(refusal.value).partition("create one: ")[2])
    proposal = propose(sql_variables(owner.url), ["products", "galleries"], SweepSettings())
    assert 'key = "gallery_id"' in proposal.toml


@pytest.mark.parametrize(
    ("codes", "wanted", "names"),
    [
        ("de-AT de-DE en-GB pt-BR", "en", "de-AT de en pt-BR"),
        ("de-AT de-CH en-GB en-US pt-PT", "en pt", "de-AT de-CH en-GB en pt"),
        ("de-DE en-GB en-US", "en-GB de-DE", "de-DE en-GB en"),
    ],
)
def test_a_shops_only_german_is_de(codes, wanted, names):
    found = shortened({code: code for code in codes.split()}, wanted.split())
    assert found == dict(zip(names.split(), codes.split(), strict=True))
