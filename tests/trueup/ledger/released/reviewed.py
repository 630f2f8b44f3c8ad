"""The story of a catalog that people have corrected in every way, with every kind of hold.

It is told once for a file and once for a live shop, through commands and pages alone.
"""

import csv
import shutil
import sqlite3
import time
from contextlib import closing, contextmanager
from pathlib import Path

from huggingface_hub import hf_hub_download

from tests.monitoring import run
from tests.servers import eventually
from tests.simulated.engine import translated
from tests.simulated.hub import SimulatedHub
from tests.trueup.ledger.released.reading import (
    JOURNAL,
    Page,
    Shop,
    edit_sheet,
    edit_xliff,
    texts,
)

PRODUCTS = {
    1: ("Wool hat", "<p>Warm and <b>light</b>. Wash it cold.</p><p>Made to last.</p>"),
    2: ("Oak stool", "<p>Three legs. Oiled by hand.</p>"),
    3: ("Linen apron", "<p>Wash it cold. Made to last.</p>"),
    4: ("Tin mug", "<p>It holds your tea. Made to last.</p>"),
    5: ("Clay vase", "<p>Fired in a kiln. Wash it cold.</p>"),
    6: ("Steel pan", "<p>It has a warranty of 5 years. It fits every stove.</p>"),
    7: ("Ash table", "<p>It seats six. The legs come off.</p>"),
    8: ("Silk scarf", "<p>Soft on the skin. Dyed with plants.</p>"),
    9: ("Brass lamp", "<p>It weighs 900 g. The cord is long.</p>"),
    10: ("Jute rug", "<p>Shake it outside. It lies flat.</p>"),
    11: ("Glass jar", "<p>The lid seals well. Stack them high.</p>"),
    12: ("Cork mat", "<p>It grips the floor. Roll it up.</p>"),
    13: ("Copper kettle", "<p>It whistles loudly.</p>"),
    14: ("Paper kite", "<p>It flies in a light wind.</p>"),
    15: ("Wooden spoon", "<p>Oiled by hand.</p>"),
}
SHOPS_OWN = {
    (2, "title"): "Eichenhocker",
    (2, "description"): "<p>Drei Beine. Von Hand geölt.</p>",
    (13, "title"): "Kupferkessel",
    (14, "description"): "<p>It flies in a light wind.</p>",
}
NEARLY_A_COPY = "<p>It flies in a very light wind.</p>"
ANSWERS = {
    ("It weighs 900 g.", "de"): "Es wiegt 90 g.",
    ("The cord is long.", "fr"): "The cord is long.",
    ("Navy", "de"): "Blau",
    ("Blue", "de"): "Blau",
    ("Glass jar", "fr"): "Bocal en verre #",
    ("Stone bowl", "de"): "Steinschale",
    ("Stone bowl", "fr"): "Bol en pierre",
    ("No two are alike.", "de"): "Keine gleicht der anderen.",
    ("No two are alike.", "fr"): "Chaque pièce est unique.",
}
MEMORY = """<tmx version="1.4"><header srclang="en"/><body>
<tu><tuv xml:lang="en"><seg>Shake it outside.</seg></tuv>
<tuv xml:lang="de-DE"><seg>Draußen ausschütteln.</seg></tuv></tu>
<tu><tuv xml:lang="en"><seg>Keep it dry.</seg></tuv>
<tuv xml:lang="de-DE"><seg>Trocken lagern.</seg></tuv></tu>
<tu creationid="MT!"><tuv xml:lang="en"><seg>Store it upright.</seg></tuv>
<tuv xml:lang="de-DE"><seg>Aufrecht lagern.</seg></tuv></tu>
</body></tmx>
"""
LONG_TITLE = "A coat for " + "long walks in the rain and " * 8 + "cold mornings by the harbour"
SHOPIFY_PRODUCTS = """Handle,Title,Body (HTML),Type,Option1 Name,Option1 Value,Status
sock,Hiking sock,<p>Made to last.</p>,Socks,Colour,Navy,active
sock,,,,,Blue,
parka,Felt parka,,,Title,Default Title,draft
"""
SHOPIFY_TRANSLATIONS = f"""\
Type,Identification,Field,Locale,Market,Status,Default content,Translated content
METAFIELD,71,value,de,,,Wide layout,
PRODUCT,72,title,de,,,{LONG_TITLE},
"""
TABLES = """
CREATE TABLE products (id integer PRIMARY KEY, name text, description text, updated_at integer);
CREATE TABLE product_translations (product_id integer, locale text, field text, value text,
    PRIMARY KEY (product_id, locale, field));
CREATE TABLE category_translations (category_id integer, locale text, name text);
"""
CONFIG = """copies_untranslated = true

[products]
table = "products"
key = "id"
updated_at = "updated_at"
fields = { title = "name", description = "description" }
forbidden = { title = "#" }
translations = { table = "product_translations", key = "product_id", language = "locale", \
field = "field", text = "value" }
"""


def answer(text, language):
    return ANSWERS.get((text, language)) or translated(text, language)


class Story:
    def __init__(self, install, deepl, target):
        self.install, self.deepl, self.target = install, deepl, target
        self.products, self.page, deepl.answer = dict(PRODUCTS), None, answer

    def tell(self):
        self.begin()
        self.correct()
        self.install.run("export", self.target / "sheet.csv")
        self.install.run("export", self.target / "outstanding.xlf", "--to", "fr")
        self.change_the_source()
        self.its_own_part()
        self.hold_all_new_text()
        self.draft()
        self.leave_work()

    def correct(self):
        page, install = self.page, self.install
        page.save(1, "Made to last.", "Für die Ewigkeit gemacht.")
        page.save(1, "Made to last.", "Gemacht, um zu bleiben.")
        page.save(3, "Wash it cold.", "Kalt waschen, nicht schleudern.", "save_here")
        page.save(1, "Warm and light.", "Warm und <g1>leicht</g1>.")
        page.save(5, "Clay vase", "Tonvase")
        page.save(6, "It has a warranty of 5 years.", "Sie hat 5 Jahre Garantie.")
        page.save(8, "Soft on the skin.", "Weich auf der Haut.")
        page.save(12, "Roll it up.", "DE: Roll it up.")  # confirmed as it is
        page.undo(page.save(4, "It holds your tea.", "Sie hält Ihren Kaffee."))
        page.undo(page.save(4, "Tin mug", "Zinnkrug", "save_here"))
        page.save(11, "Stack them high.", "Hoch stapeln.")
        page.save(11, "Stack them high.", "", "back")
        page.markup(7, "<p>Sechs finden Platz, und die Beine sind <em>abnehmbar</em>.</p>")
        page.markup(12, "<p>Il adhère au sol. FR: Roll it up.</p>", "fr")
        page.replace("lies flat", "reste à plat", "fr")
        self.by_sheet("5", "description", "de", "<p>Im Ofen gebrannt. DE: Wash it cold.</p>")
        self.by_sheet("3", "title", "fr", "Tablier en lin")
        xliff, memory = install.folder / "de.xlf", install.folder / "theirs.tmx"
        install.run("export", xliff, "--to", "de")
        edit_xliff(xliff, "The lid seals well.", "Der Deckel schließt dicht.")
        edit_xliff(xliff, "Jute rug", "DE: Jute rug", "signed-off")
        memory.write_text(MEMORY)
        install.run("import", xliff)
        install.run("import", memory)
        self.settle()

    def by_sheet(self, *edit):
        sheet = self.install.folder / "edited.csv"
        self.install.run("export", sheet, "--force")
        edit_sheet(sheet, *edit)
        self.install.run("import", sheet)

    def change_the_source(self):
        self.reword(6, "5 years", "2 years")
        self.reword(7, "seats six", "seats eight")
        self.reword(8, "Soft on", "Gentle on")
        self.reword(13, "Copper kettle", "Copper teapot")
        del self.products[5]
        self.settle()

    def reword(self, key, old, new):
        self.products[key] = tuple(text.replace(old, new) for text in self.products[key])

    def hold_all_new_text(self):
        self.install.run("settings", "review=always")
        self.products[20] = ("Leather belt", "<p>Cut from one hide. Made to last.</p>")
        self.products[21] = ("Canvas bag", "<p>It has two pockets.</p>")
        self.products[22] = ("Velvet cushion", "<p>The cover comes off.</p>")
        self.settle()
        self.install.run("approve", "21", "--to", "de")
        self.install.run("approve", "--all", "22", "--to", "de")
        self.page.approve(22, "fr")
        self.install.run("settings", "review=auto")
        self.settle()

    def draft(self):
        self.products[23] = ("Small basket", "<p>The basket is small. It has a handle.</p>")
        self.products[24] = ("Large box", "<p>The box is large. It has a lock.</p>")
        self.products[25] = ("Green bottle", "<p>The bottle is green. It is easy to clean.</p>")
        with local_engine(self.install.folder) as variables:
            self.settle(**variables)
        self.install.run("approve", "--all", "24", "--to", "de")
        joined = "<p>La boîte est grande, et elle a <em>une serrure</em>.</p>"
        self.by_sheet("24", "description", "fr", joined)
        self.page.save(25, "The bottle is green.", "Le flacon est vert.", language="fr")

    def leave_work(self):
        self.reword(1, "Wash it cold.", "Wash it cold. Dry it in the shade.")
        self.reword(10, "Jute rug", "Jute runner")
        self.products[26] = ("Bamboo tray", "<p>Keep it dry. Store it upright. Roll it up.</p>")
        self.products[27] = ("Wool hat", "<p>It seats eight. Wipe it clean.</p>")
        self.load()


class FromAFile(Story):
    def begin(self):
        self.own = SHOPS_OWN
        self.settle()
        self.own, self.page = {}, Page(self.install, "serve")

    def load(self):
        with (self.install.folder / "catalog.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["id", "title", "description", "title_de", "description_de"])
            for key, fields in self.products.items():
                own = [self.own.get((key, field)) for field in ("title", "description")]
                writer.writerow([key, *fields, *own])
        self.install.run("import", "catalog.csv", *["--prune"] * (max(self.products) < 20))

    def settle(self, **variables):
        self.load()
        self.install.run("translate", "catalog.csv", "--out", "out.jsonl", **variables)

    def its_own_part(self):
        for text in (SHOPIFY_PRODUCTS, SHOPIFY_TRANSLATIONS):
            (self.install.folder / "shopify.csv").write_text(text)
            self.install.run("translate", "shopify.csv", "--out", "shopify.jsonl")


class FromAShop(Story):
    def begin(self):
        self.shop, self.edits = Shop(self.install, TABLES, CONFIG), 0
        for (key, field), text in (SHOPS_OWN | {(14, "description"): NEARLY_A_COPY}).items():
            self.write(key, field, text)
        self.install.run("settings", "publish=true", "interval_minutes=0.02")
        self.page = Page(self.install, "run")
        self.settle()

    def write(self, key, field, text):
        with self.shop.connect() as database, database:
            row = (key, field, text)
            database.execute("REPLACE INTO product_translations VALUES (?, 'de', ?, ?)", row)

    def load(self):
        self.edits += 1
        rows = [(key, *fields, self.edits) for key, fields in self.products.items()]
        with self.shop.connect() as database, database:
            database.execute("DELETE FROM products")
            database.executemany("INSERT INTO products VALUES (?, ?, ?, ?)", rows)
            database.execute(
                "DELETE FROM product_translations WHERE product_id NOT IN (SELECT id FROM products)"
            )
        wanted = {(str(key), text) for key, fields in self.products.items() for text in fields}
        self.until(lambda rows: {(row["key"], row["source"]) for row in rows} == wanted)

    def until(self, check):
        eventually(lambda: check(texts(self.install)), 180)

    def settle(self, **variables):
        if variables:
            self.page.restart(**variables)
        self.load()
        eventually(self.is_idle, 180)
        if variables:
            self.page.restart(DEEPL_AUTH_KEY="")  # the shop is read, and nothing is translated

    def is_idle(self):
        sweep = self.install.json("status")["sweep"]
        unpublished = (
            self.install.json("settings")["publish"] and self.install.json("publish")["changes"]
        )
        return not (sweep["backlog"] or sweep["in_flight"] or unpublished)

    def its_own_part(self):
        self.write(4, "title", "Blechbecher")
        self.write(11, "description", "<p>Der Deckel schließt dicht. Gut stapelbar.</p>")
        self.install.run("settings", "publish=false")
        self.page.save(12, "Cork mat", "Korkmatte")
        self.write(12, "title", "Matte aus Kork")
        self.until(lambda rows: "Matte aus Kork" in [row.get("suggestion") for row in rows])
        self.install.run("settings", "publish=true")
        self.settle()
        self.restore_without_the_journal()

    def restore_without_the_journal(self):
        self.page.stop()
        restore = backup(self.install)
        self.page.restart()
        self.products[16] = ("Stone bowl", "<p>No two are alike.</p>")
        self.settle()
        self.page.stop()
        restore()
        time.sleep(11)  # a ledger that read the shop seconds ago is not taken for a backup
        for name in JOURNAL:
            (self.install.environment.home / name).unlink()
        self.deepl.answer = lambda text, language: f"Ah, {answer(text, language)}"
        self.page.restart()
        self.until(lambda rows: any("After a restore" in row["note"] for row in rows))
        self.settle()
        self.deepl.answer = answer

    def leave_work(self):
        super().leave_work()
        self.install.run("settings", "publish=false")
        self.page.save(9, "Brass lamp", "Messinglampe")
        self.page.stop()
        self.store_the_shop(self.target)
        (self.target / "catalog.toml").write_text(CONFIG)

    def go_on(self):
        """Publish more, so that the stored ledger is also a backup that the journal is ahead of."""
        self.install.run("settings", "publish=true")
        self.page.restart()
        self.settle()
        self.page.save(27, "Wipe it clean.", "Feucht abwischen.")
        self.settle()
        self.page.stop()
        self.store_the_shop(self.target / "later")

    def store_the_shop(self, target):
        target.mkdir(exist_ok=True)
        with self.shop.connect() as database:
            (target / "shop.sql").write_text("\n".join(database.iterdump()) + "\n")
        count, journal = (self.install.environment.home / name for name in JOURNAL)
        shutil.copy(count, target)
        with closing(sqlite3.connect(journal)) as database:
            database.execute("PRAGMA page_size = 1024")
            database.execute("VACUUM INTO ?", [str(target / journal.name)])


def backup(install):
    """Back the ledger up as the manual says, and return what restores it."""
    path, url = install.folder / "backup", install.environment.trueup_database_url
    if url:
        run("pg_dump", "--format", "custom", "--file", path, url)
        return lambda: run("pg_restore", "--clean", "--if-exists", "--dbname", url, path)

    def copy(source, target):
        with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
            old.backup(new)

    ledger = install.environment.home / "trueup.db"
    copy(ledger, path)
    return lambda: copy(path, ledger)


@contextmanager
def local_engine(folder):
    """French is drafted by t5-small. For German, its weights stand in for an opus-mt model's."""
    t5 = "google-t5/t5-small"
    files = [
        hf_hub_download(t5, each) for each in ("config.json", "spiece.model", "model.safetensors")
    ]
    with SimulatedHub() as hub:
        hub.models = dict.fromkeys((t5, "Helsinki-NLP/opus-mt-en-de"), Path(files[0]).parent)
        hub.models["Helsinki-NLP/opus-mt-en-fr"] = 404
        caches = {"XDG_CACHE_HOME": str(folder / "cache"), "HF_HOME": str(folder / "hub")}
        yield {"TRUEUP_ENGINE": "local", "HF_ENDPOINT": hub.url, **caches}
