"""Stores sample installs of a release, and what they read as. Run it once for each release.

    python -m tests.trueup.ledger.released.write [the folder of that release's `trueup` program]

The translations and the spend in them are simulated. Release 0.1.0 has the two short stories here,
and each later one those of `reviewed.py`, which need the t5-small model.
"""

import json
import lzma
import re
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.install import PROGRAMS, Install
from tests.monitoring import run
from tests.servers import PostgresServer, eventually, free_port
from tests.simulated.ads.amazon.server import SimulatedAmazon
from tests.simulated.ads.networks import SIMULATORS
from tests.simulated.deepl import SimulatedDeepL
from tests.simulated.ecb import SimulatedEcb
from tests.trueup.ledger.released.reading import (
    Shop,
    edit_sheet,
    readings,
    reviewed_readings,
    texts,
)
from tests.trueup.ledger.released.reviewed import FromAFile, FromAShop

FOLDER = Path(__file__).parent
CATALOG = """id,title,description,category,vendor,status,title_de
1,Wool hat,<p>Warm and <b>light</b>. Wash it cold.</p>,Hats,Quiet Owl,active,
2,Oak stool,<p>Three legs.</p>,Seats,,active,Eichenhocker
3,Forbidden lamp,,,,active,
4,Felt parka,,,,draft,
5,Linen apron,,,,active,
"""
SHOP = """
CREATE TABLE products (id integer PRIMARY KEY, name text, description text, brand text,
    status text, updated_at integer);
CREATE TABLE product_translations (product_id integer, locale text, field text, value text,
    PRIMARY KEY (product_id, locale, field));
CREATE TABLE categories (id integer PRIMARY KEY, name text);
CREATE TABLE category_translations (category_id integer, locale text, name text,
    PRIMARY KEY (category_id, locale));
INSERT INTO categories VALUES (1, 'Hats');
INSERT INTO products VALUES
    (1, 'Wool hat', '<p>Warm and <b>light</b>. Wash it cold.</p>', 'Quiet Owl', 'active', 1),
    (2, 'Oak stool', NULL, NULL, 'active', 1),
    (3, 'Linen apron', '<p>Made to last.</p>', NULL, 'active', 1),
    (4, 'Tin mug', NULL, NULL, 'active', 1),
    (5, 'Clay vase', NULL, NULL, 'active', 1),
    (6, 'Felt parka', NULL, NULL, 'draft', 1),
    (7, 'Ash table', NULL, NULL, 'active', 1),
    (8, 'Iron pan', NULL, NULL, 'active', 1);
INSERT INTO product_translations VALUES (2, 'de', 'title', 'Eichenhocker');
"""
SHOP_CONFIG = """[products]
table = "products"
key = "id"
updated_at = "updated_at"
status = "status"
vendor = "brand"
fields = { title = "name", description = "description" }
translations = { table = "product_translations", key = "product_id", language = "locale", \
field = "field", text = "value" }

[categories]
table = "categories"
key = "id"
fields = { title = "name" }
translations = { table = "category_translations", key = "category_id", language = "locale", \
columns = { title = "name" } }
"""


def from_a_file(install, _target):
    """A catalog file, with text in every state."""
    catalog = install.folder / "catalog.csv"
    catalog.write_text(CATALOG)
    install.run("settings", "review=always")
    install.run("translate", catalog, "--out", "out.jsonl", status=1)
    install.run("approve", "1", "--to", "de")
    install.run("approve", "--all", "--to", "fr")
    catalog.write_text(CATALOG.replace("Wool hat", "Wool cap"))
    install.run("translate", catalog, "--out", "out.jsonl", status=1)
    catalog.write_text(catalog.read_text().replace("Linen apron", "Linen smock"))
    install.run("import", catalog)


def from_a_shop(install, target):
    """A live shop that was published to and edited, and has since had publishing switched off."""
    shop = Shop(install, SHOP, SHOP_CONFIG)
    install.run("settings", "publish=true", "interval_minutes=0.05")
    service = install.start("trueup", "run", "--port", free_port())
    eventually(lambda: len(shop.shown()) == 20)

    correct(install, "3", "description", "<p>Für die Ewigkeit gemacht.</p>")
    correct(install, "5", "title", "Tonvase")
    correct(install, "8", "title", "Eisenpfanne")
    eventually(lambda: not install.json("publish")["changes"])
    shop.change("""
        UPDATE product_translations SET value = 'Blechbecher' WHERE value = 'DE: Tin mug';
        DELETE FROM products WHERE id = 5;
        DELETE FROM product_translations WHERE product_id = 5;
    """)
    eventually(lambda: exported(install, translation="Blechbecher"))
    eventually(lambda: not exported(install, key="5"))

    install.run("settings", "publish=false")
    correct(install, "1", "title", "Wollmütze")
    shop.change("""
        UPDATE products SET name = 'Elm table', updated_at = 2 WHERE id = 7;
        UPDATE products SET name = 'Steel pan', updated_at = 2 WHERE id = 8;
        INSERT INTO products VALUES (9, 'Silk scarf', NULL, NULL, 'active', 2);
    """)
    eventually(lambda: len(install.json("publish")["changes"]) == 6)
    eventually(lambda: exported(install, suggestion="DE: Steel pan"))
    service.terminate()
    service.wait()
    with shop.connect() as database:
        (target / "shop.sql").write_text("\n".join(database.iterdump()) + "\n")
    (target / "catalog.toml").write_text(SHOP_CONFIG)


def correct(install, key, field, translation):
    sheet = install.folder / f"{key}-{field}.csv"
    install.run("export", sheet)
    edit_sheet(sheet, key, field, "de", translation)
    install.run("import", sheet)


def exported(install, **values):
    return any(values.items() <= row.items() for row in texts(install))


@contextmanager
def new_install(programs, **variables):
    with (
        tempfile.TemporaryDirectory() as folder,
        SimulatedDeepL() as deepl,
        SimulatedAmazon() as amazon,
        closing(Install(folder, **deepl.variables, **variables)) as install,
    ):
        install.programs, deepl.refuse, amazon.advertiser.campaigns = programs, {"Forbidden"}, 1
        yield install, amazon


def store(name, story, programs, **variables):
    days = [str(datetime.now(UTC).date() - timedelta(days=back)) for back in (4, 3)]
    with new_install(programs, **variables) as (install, amazon):
        target = set_up(install, name)
        story(install, target)
        install.run("spend", "backfill", *days, **amazon.variables)
        install.run("export", "sheet.csv")
        (target / "sheet.csv").write_bytes((install.folder / "sheet.csv").read_bytes())
        expect(target, days=days, readings=readings(install, days))
        dump(install.environment, target)


def store_reviewed(name, story, programs, **variables):
    with (
        tempfile.TemporaryDirectory() as folder,
        SimulatedDeepL() as deepl,
        closing(Install(folder, **deepl.variables, **variables)) as install,
    ):
        install.programs = programs
        target = set_up(install, name)
        story = story(install, deepl, target)
        story.tell()
        story.page.stop()
        month = None if "TRUEUP_CATALOG_URL" in install.variables else close_a_month(install)
        expect(target, month=month, readings=reviewed_readings(install, month), paid=paid(deepl))
        ledger = dump(install.environment, target)
        ledger.with_name(f"{ledger.name}.xz").write_bytes(lzma.compress(ledger.read_bytes()))
        ledger.unlink()
        if not month:
            story.go_on()


def paid(deepl):
    """The sentences that it was asked for, by language."""
    asked = {}
    for request in deepl.requests:
        asked.setdefault(request["target_lang"], set()).update(request["text"])
    return {language: sorted(sentences) for language, sentences in asked.items()}


def close_a_month(install):
    """Close last month for every network, which then restate a day. Return its first and last."""
    last = datetime.now(UTC).date().replace(day=1) - timedelta(days=1)
    with ExitStack() as stack:
        networks = [stack.enter_context(each(campaigns=1)) for each in SIMULATORS]
        servers = [*networks, stack.enter_context(SimulatedEcb())]
        variables = {name: value for each in servers for name, value in each.variables.items()}
        install.run("settings", "spend_currency=EUR")
        install.run("spend", "close", f"{last:%Y-%m}", **variables)
        for network in networks:
            network.advertiser.refresh(last)
        install.run("spend", "backfill", last, last, **variables)
    return str(last.replace(day=1)), str(last)


def set_up(install, name):
    """Return the folder that the sample goes into."""
    (install.folder / "terms.csv").write_text("term,language,translation\nstool,fr,tabouret\n")
    install.run("settings", "languages=de,fr", "formality=de:formal", "batch=7")
    install.run("glossary", "terms.csv")
    target = FOLDER / version_of(install.programs) / name
    target.mkdir(parents=True)
    return target


def version_of(programs):
    return subprocess.check_output([programs / "trueup", "--version"], text=True).split()[-1]


def expect(target, **expected):
    text = json.dumps(expected, ensure_ascii=False).replace("}, {", "},\n{")
    (target / "expected.json").write_text(text + "\n")


def dump(environment, target):
    if url := environment.trueup_database_url:
        script = run("pg_dump", "--inserts", "--no-owner", "--no-privileges", url)
        # Without psql's own commands and the settings that only some servers know.
        (target / "trueup.sql").write_text(re.sub(r"(?m)^(--.*|\\.*|SET .*|)\n", "", script))
        return target / "trueup.sql"
    with closing(sqlite3.connect(environment.home / "trueup.db")) as database:
        database.execute("PRAGMA page_size = 1024")
        database.execute("VACUUM INTO ?", [str(target / "trueup.db")])
    return target / "trueup.db"


def main(programs=PROGRAMS):
    programs, postgres = Path(programs).resolve(), PostgresServer()
    try:
        if version_of(programs) == "0.1.0":
            store("file-sqlite", from_a_file, programs)
            store("shop-sqlite", from_a_shop, programs)
            url = postgres.new_database()
            store("shop-postgresql", from_a_shop, programs, TRUEUP_DATABASE_URL=url)
            return
        for name, story in (("reviewed-file", FromAFile), ("reviewed-shop", FromAShop)):
            store_reviewed(f"{name}-sqlite", story, programs)
            url = postgres.new_database()
            store_reviewed(f"{name}-postgresql", story, programs, TRUEUP_DATABASE_URL=url)
    finally:
        postgres.remove()


if __name__ == "__main__":
    main(*sys.argv[1:])
