"""How soon an edit is live, and what an idle minute reads, in a small shop and a large one.

python -m benchmarks.live_shop [sql|json|mariadb|shopify|woocommerce ...]

The edits are timed by the wall clock, through `trueup run`. The idle minutes pass on a skipping
clock. DeepL and the shops' APIs are simulated. `sql` has an
updated-at column, `json` has Odoo's tables on PostgreSQL, and `mariadb` has PrestaShop's.
"""

import json
import re
import sys
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

from sqlalchemy import Engine, event

from benchmarks.catalog import LANGUAGES, titles_and_descriptions
from benchmarks.measure import scratch_install, verdict
from benchmarks.sql_shop import fill
from tests.layouts import Odoo, PrestaShop
from tests.servers import MariaDbServer, PostgresServer, eventually, free_port
from tests.shop_world import ShopifyOwner, ShopWorld, SqlOwner
from tests.simulated.deepl import SimulatedDeepL
from tests.simulated.shopify import SimulatedShopify
from tests.simulated.storefront import stock
from tests.simulated.woocommerce import SimulatedWooCommerce
from tests.woocommerce_owner import WooOwner, dictionary
from trueup.app.services import utc_now
from trueup.app.shop import watch
from trueup.ledger.database import Database

SIZES = (1_000, 20_000)
EDITS = 5
WORD = re.compile(r"(?<![&#\w])\w+(?![^<]*>)")  # outside tags and entities
LIVE_WITHIN = 15
# The shop's own translations repeat these, or they would be held as copies of the English.
FILLER = {"de": "schön", "fr": "très", "it": "perché"}
# Shopify starts its first bulk operation, and with it one full comparison, within 15 minutes.
SETTLING_MINUTES, IDLE_MINUTES = 20, 10
EDITED = 10**6  # the number of the one product that trueup translates


@contextmanager
def metered_postgres():
    """Yield a database's URL, and a function that says how many rows it has returned."""
    postgres, rows = PostgresServer(), []

    def count_rows(connection, cursor, *_):
        if connection.dialect.name == "postgresql":  # the ledger is SQLite
            rows.append(max(cursor.rowcount, 0))

    event.listen(Engine, "after_cursor_execute", count_rows)
    try:
        yield postgres.new_database(), lambda: sum(rows)
    finally:
        event.remove(Engine, "after_cursor_execute", count_rows)
        postgres.remove()


@contextmanager
def sql(folder, count):
    """Yield the shop's owner, and a function that says how much has been read."""
    with metered_postgres() as (url, meter):
        owner = SqlOwner(url, folder)
        fill(owner, count, LANGUAGES)
        for number in range(100):
            owner.add_category(number, f"Category {number}")
        yield owner, meter


@contextmanager
def json_columns(folder, count):
    with metered_postgres() as (url, meter):
        owner = Odoo(url, folder)
        owner.sql("UPDATE res_lang SET active = true")
        locales = ("en_US", "de_DE", "fr_FR", "it_IT")
        rows = [
            (number, *(json.dumps(dict(zip(locales, each, strict=True))) for each in texts))
            for number, *texts in translated_products(count)
        ]
        configure(owner, "product_template (id, name, description) VALUES (%s, %s, %s)", rows)
        yield owner, meter


@contextmanager
def mariadb(folder, count):
    """Its meter counts the rows that the server looks at, and not only those that it returns."""
    server = MariaDbServer()
    try:
        owner = PrestaShop(server.new_database(), folder)
        owner.sql("INSERT INTO ps_lang VALUES (4, 'it', 'it-IT')")
        owner.sql(f"INSERT INTO ps_product (id_row) SELECT seq FROM seq_1_to_{count}")
        rows = [
            (number, language, "a-link", *pair)
            for number, *texts in translated_products(count)
            for language, pair in enumerate(zip(*texts, strict=True), 1)
        ]
        columns = "id_row, id_lang, link_rewrite, name, description"
        configure(owner, f"ps_product_lang ({columns}) VALUES (%s, %s, %s, %s, %s)", rows)
        yield owner, lambda: int(owner.sql("SHOW GLOBAL STATUS LIKE 'Rows_read'")[0][1])
    finally:
        server.remove()


def translated_products(count):
    """Yield each product's number, titles and descriptions, in English and then `LANGUAGES`."""

    def versions(text):
        return [text, *(WORD.sub(FILLER[code], text) for code in LANGUAGES)]

    for number, texts in enumerate(titles_and_descriptions(count), 1):
        yield number, *map(versions, texts)


def configure(owner, insertion, rows):
    with owner.engine.connect() as connection:
        connection.exec_driver_sql(f"INSERT INTO {insertion}", rows)
    for number in range(1, 101):
        owner.add_category(number, f"Category {number}")
    owner.init(languages=LANGUAGES)


@contextmanager
def shopify(folder, count):
    with SimulatedShopify() as shop:
        stock(shop)
        for number, (title, description) in enumerate(titles_and_descriptions(count), 1_000):
            node = shop.add("Product", number, title=title, body_html=description)
            for language in LANGUAGES:
                for key, text in node.content.items():
                    shop.translate(node.id, language, key, f"{language} {text}")
        yield ShopifyOwner(shop), lambda: shop.points


@contextmanager
def woocommerce(folder, count):
    """Its meter counts the rows that trueup and the REST API are given."""

    def count_rows(connection, cursor, *_):
        if connection.dialect.name == "mysql":
            rows.append(max(cursor.rowcount, 0))

    server, rows = MariaDbServer(), []
    try:
        with SimulatedWooCommerce(server.new_database()) as site:
            site.sql(
                "INSERT INTO wp7_posts (ID, post_title, post_content, post_modified_gmt) "
                "SELECT seq, CONCAT('Coat ', seq), CONCAT('<p>It has ', seq, ' stitches.</p>'), "
                f"'2020-01-01' + INTERVAL seq SECOND FROM seq_1_to_{count}"
            )
            for language in LANGUAGES:
                for text in ("post_title", "REGEXP_REPLACE(post_content, '</?p>', '')"):
                    site.sql(
                        f"INSERT INTO {dictionary(language)} (original, translated, status) "
                        f"SELECT {text}, CONCAT('{language} ', {text}), 2 FROM wp7_posts"
                    )
            event.listen(Engine, "after_cursor_execute", count_rows)
            yield WooOwner(site), lambda: sum(rows)
            event.remove(Engine, "after_cursor_execute", count_rows)
    finally:
        server.remove()


# With the unit of what is read, and the most of it in an idle minute.
SHOPS = {
    "sql": (sql, "rows", 2_682),
    "json": (json_columns, "rows", 2_682),
    "mariadb": (mariadb, "rows", 2_682),
    "shopify": (shopify, "points", 600),
    "woocommerce": (woocommerce, "rows", 2_682),
}


def slowest_edit(install, owner):
    def seconds(title):
        began = time.perf_counter()
        owner.rename(EDITED, title)
        eventually(lambda: owner.shown(EDITED) == f"DE: {title}", seconds=120)
        return time.perf_counter() - began

    service = install.start("trueup", "run", "--port", free_port())
    seconds("The first coat")  # while the service starts
    slowest = max(seconds(f"A coat of shape {shape}") for shape in "ABCDE"[:EDITS])
    service.terminate()
    service.wait()
    return slowest


def idle_minute(world, meter):
    def minutes(count):
        for _ in range(count * 120):
            clock.now += timedelta(seconds=0.5)
            watch.watch(world.services)

    # It stands still between steps, or a slow simulation would make the minutes longer.
    clock = SimpleNamespace(now=datetime.now(UTC))
    world.services.now = lambda: clock.now
    minutes(SETTLING_MINUTES)
    before = meter()
    minutes(IDLE_MINUTES)
    return (meter() - before) / IDLE_MINUTES


def measure(shop, count):
    with (
        scratch_install() as install,
        SimulatedDeepL() as deepl,
        shop(install.folder, count) as (owner, meter),
    ):
        owner.add(EDITED, "A coat")
        install.variables |= deepl.variables | owner.variables
        install.run("migrate")
        database = Database(install.environment.database_url)
        world = ShopWorld(owner, install.folder, utc_now, deepl, database)
        world.set(languages=LANGUAGES)
        world.tick(automatic=False)
        return slowest_edit(install, owner), idle_minute(world, meter)


def main(names):
    for name in names:
        shop, unit, most = SHOPS[name]
        (_, small), (seconds, large) = (measure(shop, count) for count in SIZES)
        slowest = f"{name}: the slowest of {EDITS} edits among {SIZES[1]:,} took {seconds:.1f} s"
        verdict(slowest, f"{LIVE_WITHIN} s", seconds <= LIVE_WITHIN)
        idle = f"{name}: an idle minute reads {large:,.0f} {unit}, and {small:,.0f} at {SIZES[0]:,}"
        verdict(idle, f"within 2% of that, and under {most:,}", large <= min(small * 1.02, most))


if __name__ == "__main__":
    main(sys.argv[1:] or SHOPS)
