from uuid import uuid4

import pytest

from domain.catalog.resources import Kind
from domain.errors import InputError, Unreachable
from domain.shop.interface import CHANGED_MEANWHILE, Write
from tests.layouts import sql_shop
from tests.shop_world import EXAMPLE, SCHEMA, owning
from trueup.config import Environment
from trueup.providers.shops import shop_from
from trueup.providers.shops.sql.translations_table import TranslationsTable

ODD_SCHEMA = """
CREATE SCHEMA "Shop";
CREATE TABLE goods (code uuid PRIMARY KEY, "Name %" varchar(50), body text, live boolean);
CREATE VIEW "Shop"."order" AS SELECT * FROM goods;
CREATE TABLE i18n (id serial PRIMARY KEY, owner uuid NOT NULL, type text NOT NULL,
    lang integer NOT NULL, "select" text, body text, price integer DEFAULT 7,
    made timestamp NOT NULL, changed timestamp NOT NULL)
"""
ODD_CONFIG = """
locales = { DE = 2 }
[products]
table = "Shop.order"
key = "code"
status = "live"
fields = { title = "Name %", description = "body" }
[products.translations]
table = "i18n"
key = "owner"
language = "lang"
columns = { title = "select", description = "body" }
constants = { type = "good" }
created_at = "made"
updated_at = "changed"
"""


@pytest.fixture
def owner(request, tmp_path):
    with owning("postgresql", request, tmp_path, **getattr(request, "param", {})) as owner:
        yield owner


def writes(shop, keys, text):
    return [
        Write(each.kind, each.key, "de", source, old.get(source.field), text)
        for each in shop.read(Kind.PRODUCT, keys, ["de"])
        for old in [{held.field: held.text for held in each.translations}]
        for source in each.texts
        if source.text
    ]


@pytest.mark.parametrize("owner", [{"schema": ODD_SCHEMA, "config": ODD_CONFIG}], indirect=True)
def test_views_odd_names_and_a_shared_row_per_language_table_work(owner):
    shop, code = sql_shop(owner.url, owner.config), str(uuid4())
    owner.sql("INSERT INTO goods VALUES (:code, 'Cup', 'Of tin', false)", code=code)
    owner.sql(
        "INSERT INTO i18n VALUES (0, :code, 'page', 2, 'Seite', '', 1, :now, :now)", code=code
    )
    shop.check()
    (listed,) = shop.by_key(shop.listings[-1], None, 9)
    assert shop.by_key(shop.listings[-1], listed.position, 9) == []
    assert shop.absent(Kind.PRODUCT, [code, "17"]) == {"17"}
    assert shop.read(Kind.PRODUCT, [code], [])[0].status == "draft"
    shop.write(writes(shop, [code], "Tasse")[:1])
    shop.write(writes(shop, [code], "Aus Zinn")[1:])
    rows = owner.sql('SELECT type, "select", body, price FROM i18n ORDER BY id')
    assert rows == [("page", "Seite", "", 1), ("good", "Tasse", "Aus Zinn", 7)]


@pytest.mark.parametrize("owner", [{"schema": ODD_SCHEMA, "config": ODD_CONFIG}], indirect=True)
def test_a_not_null_column_is_left_blank_only_where_the_source_is_blank(owner):
    shop, bare, full = sql_shop(owner.url, owner.config), str(uuid4()), str(uuid4())
    owner.sql("ALTER TABLE i18n ALTER body SET NOT NULL")
    owner.sql("INSERT INTO goods VALUES (:a, 'Cup', NULL), (:b, 'Mug', 'Of tin')", a=bare, b=full)
    assert shop.write(writes(shop, [bare], "Tasse"))[0].stored == "Tasse"
    error = shop.write(writes(shop, [full], "Becher")[:1])[0].error
    assert "waits until description" in error
    assert "`skip_fields`" in error
    assert owner.sql('SELECT "select", body FROM i18n') == [("Tasse", "")]


def test_a_text_that_is_too_long_for_its_column_keeps_no_other_out(owner):
    owner.sql("ALTER TABLE product_translations ALTER value TYPE varchar(5)")
    owner.add(1, "Cup", "Of tin")
    shop = sql_shop(owner.url, owner.config)
    short, long = shop.write([writes(shop, ["1"], "Tasse")[0], writes(shop, ["1"], "Aus Zinn")[1]])
    assert (short.stored, owner.shown(1)) == ("Tasse", "Tasse")
    assert "too long" in long.error


def test_a_key_that_the_translations_table_cannot_hold_is_a_failed_write(owner):
    owner.sql("ALTER TABLE products ALTER id TYPE text")
    owner.add("cup", "Cup")
    shop = sql_shop(owner.url, owner.config)
    assert "product_id" in shop.write(writes(shop, ["cup"], "Tasse"))[0].error


def test_a_locale_that_its_column_matches_in_any_case_is_read(request, tmp_path):
    schema = SCHEMA.replace("locale text", "locale text COLLATE NOCASE")
    with owning("sqlite", request, tmp_path, schema=schema) as owner:
        owner.add(1, "Cup")
        owner.translate(1, "DE", "Tasse")
        assert writes(sql_shop(owner.url, owner.config), ["1"], "Becher")[0].old == "Tasse"


def test_sqlite_must_know_the_type_of_the_key_that_is_written(request, tmp_path):
    schema = SCHEMA.replace("product_id integer", "product_id")
    with (
        owning("sqlite", request, tmp_path, schema=schema) as owner,
        pytest.raises(InputError, match="product_id has no type"),
    ):
        sql_shop(owner.url, owner.config).check()


def test_a_person_who_writes_during_our_transaction_wins(owner, monkeypatch):
    shop, write = sql_shop(owner.url, owner.config), TranslationsTable.write
    for number in (1, 2, 3):
        owner.add(number, "Cup")
    owner.translate(1, "de", "Ours")
    planned = writes(shop, ["1", "2", "3"], "Tasse")
    owner.translate(3, "de", "Becher")

    def overtaken(self, connection, row, *rest):
        owner.translate(int(next(iter(row)).key), "de", "Becher")
        return write(self, connection, row, *rest)

    monkeypatch.setattr(TranslationsTable, "write", overtaken)
    assert [each.error for each in shop.write(planned)] == [CHANGED_MEANWHILE] * 3
    assert [owner.shown(number) for number in (1, 2, 3)] == ["Becher"] * 3


def test_check_names_each_missing_right_and_needs_none_to_write_sources(owner):
    role = f"role_{uuid4().hex}"
    owner.sql(f"CREATE ROLE {role} LOGIN")
    owner.sql("ALTER TABLE product_translations ADD id serial")
    owner.sql(f"GRANT ALL ON categories, category_translations TO {role}")
    shop = sql_shop(owner.url.replace("postgres@", f"{role}@"), owner.config)
    rights = [f"{right} on product_translations" for right in ("SELECT", "INSERT", "UPDATE")]
    for right in ["SELECT on products", *rights, "USAGE on sequence product_translations_id_seq"]:
        with pytest.raises(InputError, match=f"needs {right.replace('on seq', 'on the seq')}"):
            shop.check()
        owner.sql(f"GRANT {right} TO {role}")
    shop.check()
    owner.add(1, "Cup")
    assert shop.write(writes(shop, ["1"], "Tasse"))[0].stored == "Tasse"


def test_a_mistake_in_the_configuration_is_named(owner):
    owner.add(1, "Cup")
    owner.add(2, "Mug")
    owner.sql("ALTER TABLE category_translations ADD slug text NOT NULL")
    products = EXAMPLE.read_text().partition("[categories]")[0]
    for config, message in [
        (EXAMPLE.read_text(), "category_translations.slug needs a value"),
        (products.replace('"products"', '"goods"'), "no table or view 'goods'"),
        (products.replace('"brand"', '"maker"'), "no column 'maker', only id, name"),
        (products.replace('= "name"', '= "id"'), "products.id is not a text column"),
        (products.replace("vendor", "vender"), "unknown field `vender` - at `products`"),
        (products.replace('"product_translations"', '"products"'), "never writes"),
        (products.replace('text = "value"', ""), "either `field` and `text`, or `columns`"),
        (products.replace('["description"]', '["body"]'), "'body', which is not in `fields`"),
        (products.replace('key = "id"', 'key = "status"'), "must name a unique column"),
        (products + "[locales]\nxx = 1", "unknown language 'xx'"),
        ("table = products", "line 1"),
    ]:
        owner.config.write_text(config)
        with pytest.raises(InputError, match=message):
            sql_shop(owner.url, owner.config).read(*_asked(config))


def _asked(config):
    return (Kind.CATEGORY if "[categories]" in config else Kind.PRODUCT), ["active"], ["de"]


def test_an_address_that_does_not_work_is_never_repeated(owner, tmp_path):
    for url in (
        f"{owner.url}_secret",
        f"sqlite:///{tmp_path}/secret.db",
        "mysql://secret",
        "secret",
    ):
        with pytest.raises((InputError, Unreachable), match="TRUEUP_CATALOG_URL") as failure:
            sql_shop(url, owner.config).check()
        assert "secret" not in str(failure.value)
    assert not (tmp_path / "secret.db").exists()


def test_a_password_with_an_at_sign_is_refused_before_any_connection():
    with pytest.raises(InputError, match="%40"):
        sql_shop("postgresql://user:sec@ret@127.0.0.1/shop", EXAMPLE)


def test_there_is_one_shop_or_none():
    assert shop_from(Environment()) is None
    with pytest.raises(InputError, match="two shops"):
        shop_from(Environment(trueup_catalog_url="sqlite:///a.db", shopify_access_token="token"))
    with pytest.raises(InputError, match="TRUEUP_CATALOG_CONFIG"):
        shop_from(Environment(trueup_catalog_url="sqlite:///a.db", trueup_catalog_config="no.toml"))
