"""Shops on each framework's tables, written by hand, with owners who save as that framework does.

Each runs on one database, its framework's usual one where there is one. `shop init` configures it.
"""

import html
import json
from contextlib import contextmanager
from datetime import datetime

from sqlalchemy import column, create_engine, select, table

from domain.settings import SweepSettings
from trueup.config import Environment
from trueup.providers.shops import SQL
from trueup.providers.shops.sql.recognise.proposal import propose
from trueup.providers.shops.sql.shop import SqlShop

SAMPLE = 999  # a product for `shop init` to look at
SAVED = datetime.fromisoformat("2026-01-01")
DRIVERS = {"postgresql": "postgresql+psycopg", "mysql": "mysql+pymysql", "sqlite": "sqlite"}


class LayoutOwner:
    """`{0}` in the schema is a kind's table, and `{1}` its singular."""

    tables = ("products", "categories")
    singulars = ("product", "category")
    shared = ""  # the schema of what is there once
    id = "id"
    locales = {}

    def __init__(self, url, folder):
        scheme, _, rest = url.partition(":")
        self.engine = create_engine(f"{DRIVERS[scheme]}:{rest}", isolation_level="AUTOCOMMIT")
        self.url, self.config = url, folder / "catalog.toml"
        self.variables = {"TRUEUP_CATALOG_URL": url, "TRUEUP_CATALOG_CONFIG": str(self.config)}
        each = (
            self.schema.format(*names) for names in zip(self.tables, self.singulars, strict=True)
        )
        self.sql(";".join([self.shared, *each]))

    def sql(self, statements):
        with self.engine.connect() as connection:
            for statement in filter(str.strip, statements.split(";")):
                result = connection.exec_driver_sql(statement)
            return result.all() if result.returns_rows else None

    def cell(self, name, where, wanted):
        rows = table(name, *map(column, [*where, wanted]))
        with self.engine.connect() as connection:
            return connection.scalar(select(rows.c[wanted]).filter_by(**where))

    def save(self, name, where, values, new=()):
        """Update a row, or insert it with the `new` values too."""
        whole = {**where, **dict(new), **values}
        rows = table(name, *map(column, whole))
        with self.engine.connect() as connection:
            if not (
                values
                and connection.execute(rows.update().filter_by(**where).values(values)).rowcount
            ):
                connection.execute(rows.insert().values(whole))

    def set_json(self, kind, number, name, value):
        with self.engine.connect() as connection:  # PostgreSQL takes JSON only as untyped text
            change = f"UPDATE {self.tables[kind]} SET {name} = %s WHERE id = %s"
            connection.exec_driver_sql(change, (json.dumps(value), number))

    def init(self, *more, **settings):
        proposal = propose(
            sql_variables(self.url), [*self.tables, *more], SweepSettings(**settings)
        )
        self.config.write_text(proposal.toml)
        return proposal

    def key(self, number):
        return str(number)

    def row(self, number):
        return {self.id: number}

    def locale(self, language):
        return self.locales.get(language, language)

    def add(self, number, title, description="", kind=0):
        self.save(self.tables[kind], self.row(number), {})
        self.put(kind, number, "en", "name", title)
        self.put(kind, number, "en", "description", description)

    def add_category(self, number, title):
        self.add(number, title, kind=1)

    def rename(self, number, title):
        self.put(0, number, "en", "name", title)

    def describe(self, number, description):
        self.put(0, number, "en", "description", description)

    def translate(self, number, language, title):
        self.put(0, number, language, "name", title)

    def shown(self, number, language="de", field="title"):
        return self.get(0, number, language, {"title": "name"}.get(field, field))

    def delete(self, number, kind=0):
        rows = table(self.tables[kind], column(self.id))
        with self.engine.connect() as connection:
            connection.execute(rows.delete().filter_by(**{self.id: self.row(number)[self.id]}))

    @contextmanager
    def vanished(self):
        self.sql(f"ALTER TABLE {self.tables[0]} RENAME TO elsewhere")
        yield
        self.sql(f"ALTER TABLE elsewhere RENAME TO {self.tables[0]}")


class Modeltranslation(LayoutOwner):
    database = "mariadb"
    schema = """CREATE TABLE {0} (id bigint AUTO_INCREMENT PRIMARY KEY, order_no varchar(9),
        name varchar(60) NOT NULL DEFAULT 'stale', name_en varchar(60), name_de varchar(60),
        name_fr varchar(60), name_pt_br varchar(60), name_ind varchar(60),
        description longtext, description_en longtext, description_de longtext,
        description_fr longtext, description_pt_br longtext, description_ind longtext)"""

    def put(self, kind, number, language, name, text):
        self.save(self.tables[kind], self.row(number), {f"{name}_{language}": text})

    def get(self, kind, number, language, name):
        return self.cell(self.tables[kind], self.row(number), f"{name}_{language}")


class Spatie(LayoutOwner):
    database = "mariadb"
    schema = """CREATE TABLE {0} (id bigint unsigned AUTO_INCREMENT PRIMARY KEY, name json,
        description json DEFAULT '[]', sizes json DEFAULT '{{"eu": 40}}')"""

    def texts(self, kind, number, name):
        cell = self.cell(self.tables[kind], self.row(number), name) or "[]"
        return dict(json.loads(cell) if isinstance(cell, str) else cell)

    def put(self, kind, number, language, name, text):
        texts = self.texts(kind, number, name) | {self.locale(language): text}
        self.set_json(kind, number, name, texts)

    def get(self, kind, number, language, name):
        return self.texts(kind, number, name).get(self.locale(language))


class Odoo(Spatie):
    database = "postgres"
    tables = ("product_template", "product_public_category")
    locales = {"en": "en_US", "de": "de_DE", "fr": "fr_FR"}
    shared = """CREATE TABLE res_lang (code varchar, active boolean);
        INSERT INTO res_lang VALUES ('en_US', true), ('de_DE', true), ('de_CH', true),
            ('fr_FR', true), ('it_IT', false)"""
    schema = """CREATE TABLE {0} (id serial PRIMARY KEY, name jsonb, description jsonb,
        active boolean DEFAULT true, write_date timestamp)"""


class RowOwner(LayoutOwner):
    """The text is in a row for each language, the source's too."""

    texts, owner, language = "{1}_translations", "{1}_id", "locale"
    new_row = {}

    def place(self, kind, number, language):
        names = (self.tables[kind], self.singulars[kind])
        where = {self.owner.format(*names): self.row(number)[self.id]}
        return self.texts.format(*names), where | {self.language: self.locale(language)}

    def put(self, kind, number, language, name, text):
        self.save(*self.place(kind, number, language), {name: text}, self.new_row)

    def get(self, kind, number, language, name):
        return self.cell(*self.place(kind, number, language), name)


class Parler(RowOwner):
    database = "postgres"
    tables = ("shop_product", "shop_category")
    texts, owner, language = "{0}_translation", "master_id", "language_code"
    schema = """CREATE TABLE {0} (id bigint PRIMARY KEY);
        CREATE TABLE {0}_translation (id bigint GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY,
            language_code varchar(15) NOT NULL, name varchar(60) NOT NULL,
            description text NOT NULL, master_id bigint REFERENCES {0} ON DELETE CASCADE,
            UNIQUE (language_code, master_id))"""
    new_row = {"description": ""}


class Globalize(RowOwner):
    """Its old columns are still there, and there is no unique index."""

    database = "postgres"
    schema = """CREATE TABLE {0} (id bigserial PRIMARY KEY, name varchar DEFAULT 'stale',
            description text);
        CREATE TABLE {1}_translations (id bigserial PRIMARY KEY, {1}_id bigint NOT NULL,
            locale varchar NOT NULL, created_at timestamp NOT NULL, updated_at timestamp NOT NULL,
            name varchar, description text)"""
    new_row = {"created_at": SAVED, "updated_at": SAVED}


class Astrotomic(RowOwner):
    database = "sqlite"
    schema = """CREATE TABLE {0} (id integer PRIMARY KEY AUTOINCREMENT NOT NULL,
            updated_at datetime);
        CREATE TABLE {1}_translations (id integer PRIMARY KEY AUTOINCREMENT NOT NULL,
            {1}_id integer NOT NULL, locale varchar NOT NULL, name varchar NOT NULL,
            description text, UNIQUE ({1}_id, locale))"""


class Mobility(RowOwner):
    database = "mariadb"
    shared = ";".join(
        f"""CREATE TABLE mobility_{name}_translations (id bigint AUTO_INCREMENT PRIMARY KEY,
            locale varchar(255) NOT NULL, `key` varchar(99) NOT NULL, value {holds},
            translatable_type varchar(99), translatable_id bigint, created_at datetime(6) NOT NULL,
            updated_at datetime(6) NOT NULL,
            UNIQUE (translatable_id, translatable_type, locale, `key`))"""
        for name, holds in (("string", "varchar(255)"), ("text", "text"))
    )
    schema = "CREATE TABLE {0} (id bigint AUTO_INCREMENT PRIMARY KEY)"

    def attribute(self, kind, number, language, name):
        owner = {"translatable_type": self.singulars[kind].title(), "translatable_id": number}
        held = "string" if name == "name" else "text"
        return f"mobility_{held}_translations", owner | {"locale": language, "key": name}

    def put(self, kind, number, language, name, text):
        where = self.attribute(kind, number, language, name)
        self.save(*where, {"value": text}, Globalize.new_row)

    def get(self, kind, number, language, name):
        return self.cell(*self.attribute(kind, number, language, name), "value")


class CopyingOwner(RowOwner):
    """A new product starts with its text in German too. French has no rows yet."""

    locales = {"en": 1, "de": 2, "fr": 3}
    copies = ()

    def add(self, number, title, description="", kind=0):
        super().add(number, title, description, kind)
        self.put(kind, number, "de", "name", title)
        self.put(kind, number, "de", "description", description)
        self.copies = (*self.copies, title, description)

    def shown(self, number, language="de", field="title"):
        text = super().shown(number, language, field)
        return None if text in self.copies else text


class PrestaShop(CopyingOwner):
    database = "mariadb"
    tables = ("ps_product", "ps_category")
    id, texts, owner, language = "id_row", "{0}_lang", "id_row", "id_lang"
    shared = """CREATE TABLE ps_lang (id_lang int PRIMARY KEY, iso_code char(2), locale varchar(5));
        INSERT INTO ps_lang VALUES (1, 'en', 'en-US'), (2, 'de', 'de-DE'), (3, 'fr', 'fr-FR');
        CREATE TABLE ps_configuration (name varchar(254), value text);
        INSERT INTO ps_configuration VALUES ('PS_LANG_DEFAULT', '1')"""
    schema = """CREATE TABLE {0} (id_row int unsigned AUTO_INCREMENT PRIMARY KEY,
            id_category_default int unsigned, active tinyint(1) unsigned NOT NULL DEFAULT 1);
        CREATE TABLE {0}_lang (id_row int unsigned NOT NULL, id_shop int NOT NULL DEFAULT 1,
            id_lang int unsigned NOT NULL, description text, description_short text,
            link_rewrite varchar(128) NOT NULL, meta_title varchar(128), name varchar(128) NOT NULL,
            PRIMARY KEY (id_row, id_shop, id_lang))"""
    new_row = {"link_rewrite": "a-link"}


class OpenCart(CopyingOwner):
    database = "mariadb"
    tables = ("oc_product", "oc_category")
    id, texts, owner, language = "row_id", "{0}_description", "row_id", "language_id"
    shared = """CREATE TABLE oc_language (language_id int PRIMARY KEY, code text, locale text);
        INSERT INTO oc_language VALUES (1, 'en-gb', 'en-gb,en'), (2, 'de-de', 'de_DE.UTF-8,de'),
            (3, 'fr-fr', 'fr_FR.UTF-8,fr');
        CREATE TABLE oc_setting (`key` varchar(128), value text);
        INSERT INTO oc_setting VALUES ('config_language', 'en-gb')"""
    schema = """CREATE TABLE {0} (row_id int AUTO_INCREMENT PRIMARY KEY,
            status tinyint(1) NOT NULL DEFAULT 1) ENGINE = MyISAM;
        CREATE TABLE {0}_description (row_id int NOT NULL, language_id int NOT NULL,
            name varchar(255) NOT NULL, description text NOT NULL, tag text NOT NULL,
            meta_title varchar(255) NOT NULL, PRIMARY KEY (row_id, language_id)) ENGINE = MyISAM"""
    new_row = {"description": "", "tag": "", "meta_title": ""}

    def put(self, kind, number, language, name, text):
        super().put(kind, number, language, name, html.escape(text).replace("&#x27;", "'"))

    def get(self, kind, number, language, name):
        stored = super().get(kind, number, language, name) or ""
        assert not set(stored) & set('<>"')
        return html.unescape(stored)


class Shopware(RowOwner):
    database = "mariadb"
    tables = ("product", "category")
    texts, language = "{0}_translation", "language_id"
    live = bytes.fromhex("0fa91ce3e96a4bc2be4bd9ce752c3425")
    locales = {
        "en": bytes.fromhex("2fbb5fe2e29a4d70aa5854ce7ce3e20b"),
        "de": b"\xde" * 16,
        "fr": b"\xf0" + bytes(15),
    }
    shared = """CREATE TABLE locale (id binary(16) PRIMARY KEY, code varchar(255));
        INSERT INTO locale VALUES ('1', 'en-GB'), ('2', 'de-DE'), ('3', 'fr-FR'), ('4', 'it-IT');
        CREATE TABLE language (id binary(16) PRIMARY KEY, locale_id binary(16));
        INSERT INTO language VALUES """ + ", ".join(
        f"(x'{id_.hex()}', '{number}')" for number, id_ in enumerate(locales.values(), 1)
    )
    schema = """CREATE TABLE {0} (id binary(16), version_id binary(16), updated_at datetime(3),
            PRIMARY KEY (id, version_id));
        CREATE TABLE {0}_translation ({0}_id binary(16), {0}_version_id binary(16),
            language_id binary(16), keywords mediumtext, name varchar(255), description mediumtext,
            custom_fields json, created_at datetime(3) NOT NULL, updated_at datetime(3),
            PRIMARY KEY ({0}_id, {0}_version_id, language_id), FOREIGN KEY ({0}_id, {0}_version_id)
            REFERENCES {0} (id, version_id) ON DELETE CASCADE)"""
    new_row = {"created_at": SAVED}

    def key(self, number):
        return f"{number:032}"

    def row(self, number):
        return {"id": bytes.fromhex(self.key(number)), "version_id": self.live}

    def add(self, number, title, description="", kind=0):
        super().add(number, title, description, kind)
        self.save(self.tables[kind], self.row(number) | {"version_id": b"a draft version."}, {})

    def place(self, kind, number, language):
        name, where = super().place(kind, number, language)
        return name, where | {f"{self.tables[kind]}_version_id": self.live}


class Saleor(RowOwner):
    database = "postgres"
    tables = ("product_product", "product_category")
    texts, language = "{0}translation", "language_code"
    schema = """CREATE TABLE {0} (id serial PRIMARY KEY, name varchar(250), description jsonb,
            seo_title varchar(70), slug varchar(255));
        CREATE TABLE {0}translation (id serial PRIMARY KEY, language_code varchar(35) NOT NULL,
            seo_title varchar(70), name varchar(250), description jsonb, slug varchar(255),
            {1}_id integer NOT NULL REFERENCES {0} ON DELETE CASCADE,
            UNIQUE (language_code, {1}_id))"""

    def put(self, kind, number, language, name, text):
        if name == "description":
            paragraph = {"type": "paragraph", "data": {"text": text[3:-4]}}
            self.set_json(kind, number, name, {"time": 1, "blocks": [paragraph] if text else []})
        elif language == "en":
            self.save(self.tables[kind], self.row(number), {name: text})
        else:
            super().put(kind, number, language, name, text)

    def get(self, kind, number, language, name):
        cell = super().get(kind, number, language, name)
        if name == "description" and cell:
            return "".join(f"<p>{block['data']['text']}</p>" for block in cell["blocks"])
        return cell


LAYOUTS = {
    f"{each.__name__.lower()}-{each.database}": each
    for each in (
        *(Modeltranslation, Spatie, Odoo, Parler, Globalize, Astrotomic),
        *(Mobility, PrestaShop, OpenCart, Shopware, Saleor),
    )
}
_configs = {}  # by layout, since `shop init` takes longer than most tests


def new_url(database, request, folder):
    if database == "sqlite":
        return f"sqlite:///{folder / 'shop.db'}"
    return request.getfixturevalue(database).new_database()


@contextmanager
def on_layout(name, request, folder):
    owner = LAYOUTS[name](new_url(LAYOUTS[name].database, request, folder), folder)
    if name not in _configs:
        for kind in (0, 1):
            owner.add(SAMPLE, "Coat", "<p>Warm</p>", kind)
        _configs[name] = owner.init(languages=("de", "fr")).toml
        for kind in (0, 1):
            owner.delete(SAMPLE, kind)
    owner.config.write_text(_configs[name])
    yield owner
    owner.engine.dispose()


def sql_variables(url, config=""):
    return SQL.variables(Environment(trueup_catalog_url=url, trueup_catalog_config=str(config)))


def sql_shop(url, config):
    return SqlShop(sql_variables(url, config))
