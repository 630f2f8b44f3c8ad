"""What a release stored opens, whole, in every later one. `released/` tells each story."""

import json
import lzma
import shutil
import sqlite3
import time
from contextlib import closing

import psycopg
import pytest

from domain.catalog.resources import fingerprint
from domain.field.states import Hold, note_on, sentence_id
from tests.servers import eventually, free_port
from tests.sweep_world import World
from tests.trueup.ledger.released.reading import (
    JOURNAL,
    Shop,
    edit_sheet,
    edit_xliff,
    readings,
    reviewed_readings,
    texts,
)
from tests.trueup.ledger.released.reviewed import answer
from tests.trueup.ledger.released.write import CATALOG, FOLDER, paid
from trueup.app.review import selection
from trueup.ledger.database import Database
from trueup.ledger.translation import sentence_index, wordings


def stored(pattern):
    samples = sorted(FOLDER.glob(f"[0-9]*/{pattern}"))
    assert samples
    names = [f"{sample.parent.name}-{sample.name}" for sample in samples]
    return pytest.mark.parametrize("sample", samples, ids=names)


@pytest.fixture(scope="module")
def copies():
    """Each sample's ledger as `migrate` left it: a file's bytes, or a database's name."""
    return {}


@pytest.fixture
def upgraded(sample, install, deepl, copies, request):
    """The first test of a sample upgrades it, and the others get a copy of the result."""
    install.variables |= deepl.variables
    install.environment.home.mkdir()
    (path,), file = sample.glob("trueup.*"), install.environment.home / "trueup.db"
    changes = getattr(request.node.get_closest_marker("before_upgrading"), "args", ())
    server = request.getfixturevalue("postgres") if ".sql" in path.suffixes else None
    copy = copies.get((sample, changes))
    ledger = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
    if server:
        url = install.variables["TRUEUP_DATABASE_URL"] = server.new_database(copy or "template1")
        if not copy:
            with psycopg.connect(url) as connection:
                connection.execute(ledger.decode())
    else:
        file.write_bytes(copy or ledger)
    if (sample / "shop.sql").exists():
        open_shop(install, sample, sample / "catalog.toml")
    if not copy:
        for statement in changes:
            with closing(sqlite3.connect(file)) as database, database:
                assert database.execute(statement).rowcount
        install.run("migrate")
        assert not file.with_name("trueup.db-wal").exists()
        copies[sample, changes] = (
            _name(server.new_database(_name(url))) if server else file.read_bytes()
        )
    return install


def _name(url):
    return url.rpartition("/")[2]


def open_shop(install, folder, config):
    """The shop in that folder, and the home's journal of the writes to it."""
    (install.folder / "shop.db").unlink(missing_ok=True)
    install.shop = Shop(install, (folder / "shop.sql").read_text(), config.read_text())
    count, journal = JOURNAL
    if (folder / count).exists():
        shutil.copy(folder / journal, install.environment.home)
        # trueup distrusts a count whose file is younger than the time in it.
        saved = json.loads((folder / count).read_text()) | {"saved_at": time.time()}
        (install.environment.home / count).write_text(json.dumps(saved))


@pytest.fixture
def expected(sample):
    return json.loads((sample / "expected.json").read_text())


def assert_reads_as_before(install, expected):
    assert_same_rows(readings(install, expected["days"]), expected["readings"])


def assert_same_rows(found, expected):
    """The same rows, in any order. A row may have gained keys."""
    for subject, rows in expected.items():
        keys = sorted({key for row in rows for key in row})
        now, before = (
            sorted(({key: row.get(key) for key in keys} for row in each), key=repr)
            for each in (found[subject], rows)
        )
        assert now == before, subject


def by_place(rows, column):
    return {(row["kind"], row["key"], row["field"], row["language"]): row[column] for row in rows}


@stored("file-*")
@pytest.mark.before_upgrading(  # a tone, which that release never sent to DeepL
    """INSERT INTO settings VALUES ('tone', '{"de": "warm"}')"""
)
def test_a_catalog_reads_as_it_did_and_is_not_paid_for_again(upgraded, expected, deepl):
    states = {row["state"] for row in expected["readings"]["text"]}
    assert states == {"missing", "stale", "review", "fresh", "unknown"}
    assert_reads_as_before(upgraded, expected)
    header, short_title, with_a_term, *_ = CATALOG.splitlines()
    (upgraded.folder / "copy.csv").write_text(f"{header}\nnew{short_title}\nnew{with_a_term}\n")
    upgraded.run("translate", "copy.csv", "--out", "out.jsonl")
    assert deepl.requests == []


@stored("file-*")
def test_translating_again_asks_the_engine_for_what_a_release_paid_for(upgraded, clock, deepl):
    with closing(Database(upgraded.environment.database_url)) as ledger:
        world = World(ledger, clock, deepl)
        deepl.answer = lambda text, _: f"Neu: {text}"
        ids = [item.id for item in world.items() if item.key in ("1", "2")]
        selection.translate_again(world.services, world.settings, ids)
        world.work()
        assert world.entry("1", "fr", "description").translation.count("Neu: ") == 2
        assert world.entry("2", "fr").translation == "Neu: Oak tabouret"  # it has a term
        assert [world.entry(key).translation for key in "12"] == ["DE: Wool hat", "Eichenhocker"]


WRONG = {
    "FR: Three legs.": "Three legs.",
    "FR: Warm and <b>light</b>. FR: Wash it cold.": "FR: Warm and <b>light</b>. FR: Wash it at 60.",
}


@stored("file-*")
@pytest.mark.before_upgrading(
    *(f"UPDATE translations SET text = replace(text, '{a}', '{b}')" for a, b in WRONG.items()),
    "UPDATE memory SET answer = 'Three legs.' WHERE answer = 'FR: Three legs.'",
)
def test_an_echo_or_a_wrong_number_that_the_first_release_kept_is_redone(upgraded, clock, deepl):
    with closing(Database(upgraded.environment.database_url)) as ledger:
        world = World(ledger, clock, deepl)
        assert [world.entry(key, "fr", "description").state for key in "21"] == ["stale"] * 2
        world.sweep()
        redone = [world.entry(key, "fr", "description").translation for key in "21"]
    assert redone == [f"<p>{right}</p>" for right in WRONG]
    assert ("Three legs." in deepl.texts, "Wash it cold." in deepl.texts) == (True, False)


@stored("shop-*")
def test_a_live_shop_reads_as_it_did_and_a_tick_finds_nothing_to_do(upgraded, expected):
    assert all(expected["readings"].values())
    assert_reads_as_before(upgraded, expected)
    assert upgraded.json("settings")["content"] == ["product", "category"]
    assert upgraded.json("sweep")["enqueued"] == 0
    assert_reads_as_before(upgraded, expected)


@stored("shop-*")
def test_a_live_shop_carries_on_where_it_stopped(upgraded, expected, deepl):
    shop = upgraded.shop
    published = shop.shown() | by_place(expected["readings"]["unpublished"], "new")
    upgraded.run("settings", "publish=true")
    upgraded.start("trueup", "run", "--port", free_port())
    eventually(lambda: shop.shown() == published)
    assert [shop.title(key) for key in (1, 7, 8)] == ["Wollmütze", "DE: Elm table", "Eisenpfanne"]
    assert deepl.requests == []

    # Our own text in the shop is replaced, a person's stays, and old answers are used again.
    shop.change("""
        UPDATE products SET name = 'Jute apron', updated_at = 3 WHERE id = 3;
        UPDATE products SET name = 'Zinc mug', updated_at = 3 WHERE id = 4;
        INSERT INTO products VALUES
            (5, 'Clay vase', NULL, NULL, 'active', 3),
            (10, 'Silk scarf', '<p>Wash it cold.</p><p>Made to last.</p>', NULL, 'active', 3);
    """)
    changed = {
        ("3", "title", "de"): "DE: Jute apron",
        ("3", "title", "fr"): "FR: Jute apron",
        ("4", "title", "de"): "Blechbecher",
        ("4", "title", "fr"): "FR: Zinc mug",
        ("5", "title", "de"): "Tonvase",
        ("5", "title", "fr"): "FR: Clay vase",
        ("10", "title", "de"): "DE: Silk scarf",
        ("10", "title", "fr"): "FR: Silk scarf",
        ("10", "description", "de"): "<p>DE: Wash it cold.</p><p>Für die Ewigkeit gemacht.</p>",
        ("10", "description", "fr"): "<p>FR: Wash it cold.</p><p>FR: Made to last.</p>",
    }
    published |= {("product", *place): text for place, text in changed.items()}
    eventually(lambda: shop.shown() == published)
    assert by_place(texts(upgraded), "state")["product", "4", "title", "de"] == "review"
    assert set(deepl.texts) == {"Jute apron", "Zinc mug"}

    # The deleted product's title came back as a person's, and not merely from the memory.
    shop.change("UPDATE products SET name = 'Glass vase', updated_at = 4 WHERE id = 5")
    eventually(lambda: shop.title(5, "fr") == "FR: Glass vase")
    assert by_place(texts(upgraded), "state")["product", "5", "title", "de"] == "review"
    assert shop.title(5) == "Tonvase"


@stored("shop-*")
def test_the_corrections_of_a_release_gain_their_source_and_reach(upgraded):
    with (
        closing(Database(upgraded.environment.database_url)) as ledger,
        ledger.snapshot() as connection,
    ):
        found = {each.source: each.text for each in wordings.shared(connection, "de")}
        reach = sentence_index.reach(connection, "de", list(map(sentence_id, found)))
    assert found["Made to last."] == "Für die Ewigkeit gemacht."
    assert all(reach.values())


@stored("*")
def test_only_the_edit_in_an_old_review_sheet_is_imported(upgraded, sample):
    before = by_place(texts(upgraded), "translation")
    sheet = upgraded.folder / "sheet.csv"
    shutil.copy(sample / "sheet.csv", sheet)
    assert upgraded.json("import", sheet)["edits"] == 0
    edit_sheet(sheet, "2", "title", "fr", "Le tabouret en chêne")
    assert upgraded.json("import", sheet)["edits"] == 1
    edit = {("product", "2", "title", "fr"): "Le tabouret en chêne"}
    assert by_place(texts(upgraded), "translation") == before | edit


HOLDS = (
    "changed a number",
    "came back unchanged",
    "no longer fits its changed source",
    "The source changed after a person",
    "A draft by local (Helsinki-NLP",
    "A draft by local (google-t5/t5-small)",
    "An edited draft",
    "The review setting is 'always'",
    "an untranslated copy",
)
FILE_HOLDS = ("an app's setting", "Shopify takes at most 255", "could not tell two variants apart")
SHOP_HOLDS = ("may not hold", "After a restore", "The shop has other text")


@stored("reviewed-*")
def test_a_reviewed_catalog_reads_as_it_did(upgraded, expected):
    before = expected["readings"]
    notes = " ".join(row["note"] for row in before["text"])
    holds = HOLDS + (FILE_HOLDS if expected["month"] else SHOP_HOLDS)
    assert [hold for hold in holds if hold not in notes] == []
    found = reviewed_readings(upgraded, expected["month"])
    for row in before["text"]:
        row["note"] = note_on({Hold.UNREAD_EDIT: ""}) if "An edited" in row["note"] else row["note"]
    # The page now also lists what an agency sent, and a change's sentences in their order.
    history, listed = before.pop("history"), found["history"]
    assert_same_rows(found, before)
    assert [change for change in history if change not in listed] == []
    assert len(listed) > len(history)


def finish_the_work(install, deepl):
    """Run the service until the sweep has nothing left, and return each field's row."""

    def is_finished():
        rows = texts(install)
        drafts = any("A draft" in row["note"] for row in rows)
        left = [row for row in rows if row["state"] in ("missing", "stale")]
        return not drafts and {row["key"] for row in left} <= {"parka"} and rows  # a draft product

    deepl.answer = answer
    install.run("settings", "interval_minutes=0.02", "publish=true")
    install.start("trueup", "run", "--port", free_port())
    return eventually(is_finished)


def assert_nothing_is_paid_for_again(deepl, before):
    again = {language: {*asked} & {*before[language]} for language, asked in paid(deepl).items()}
    assert not any(again.values()), again


@stored("reviewed-*")
def test_finishing_the_work_keeps_peoples_words_and_pays_for_nothing_twice(
    upgraded, expected, deepl
):
    rows = finish_the_work(upgraded, deepl)
    assert "Dry it in the shade." in deepl.texts
    assert_nothing_is_paid_for_again(deepl, expected["paid"])
    now = by_place(rows, "translation")
    assert now["product", "1", "description", "de"] == (
        "<p>Warm und <b>leicht</b>. DE: Wash it cold. DE: Dry it in the shade.</p>"
        "<p>Gemacht, um zu bleiben.</p>"
    )
    assert now["product", "26", "description", "de"] == (
        "<p>Trocken lagern. Aufrecht lagern. DE: Roll it up.</p>"
    )
    assert now["product", "25", "description", "fr"] == (
        "<p>Le flacon est vert. FR: It is easy to clean.</p>"
    )
    assert now["product", "24", "title", "de"] == "DE: Large box"  # it was approved unread
    settled = [
        row
        for row in expected["readings"]["text"]
        if row["state"] not in ("missing", "stale") and row["key"] not in ("23", "24", "25")
    ]
    for column in ("translation", "state"):
        assert by_place(settled, column).items() <= by_place(rows, column).items()
    if not expected["month"]:
        fresh = by_place([row for row in rows if row["state"] == "fresh"], "translation")
        eventually(lambda: fresh.items() <= upgraded.shop.shown().items())
        held = [upgraded.shop.title(key) for key in (4, 12, 13, 16)]
        assert held == ["Blechbecher", "Matte aus Kork", "Kupferkessel", "Steinschale"]


@stored("reviewed-shop-*")
def test_a_backup_takes_back_later_text_from_the_journal_of_a_release(upgraded, sample, deepl):
    open_shop(upgraded, sample / "later", sample / "catalog.toml")
    in_shop = upgraded.shop.shown()
    upgraded.run("sweep")  # which reads the shop before it starts a job
    rows = finish_the_work(upgraded, deepl)
    assert deepl.texts == []
    place = ("product", "27", "description", "de")
    assert by_place(rows, "translation")[place] == "<p>DE: It seats eight. Feucht abwischen.</p>"
    assert by_place(rows, "state")[place] == "fresh"
    assert upgraded.shop.shown() == in_shop


@stored("reviewed-*")
def test_a_deleted_product_returns_with_its_corrections(upgraded, expected, deepl):
    vase = ("Clay vase", "<p>Fired in a kiln. Wash it cold.</p>")
    if expected["month"]:
        (upgraded.folder / "vase.csv").write_text("id,title,description\n5,{},{}\n".format(*vase))
        upgraded.run("import", "vase.csv")
    else:
        upgraded.shop.change(f"INSERT INTO products VALUES {(5, *vase, 1000)}")
    finish_the_work(upgraded, deepl)
    returned = {
        ("product", "5", "title", "de"): "Tonvase",
        ("product", "5", "description", "de"): "<p>Im Ofen gebrannt. DE: Wash it cold.</p>",
    }
    eventually(lambda: returned.items() <= by_place(texts(upgraded), "translation").items())
    assert_nothing_is_paid_for_again(deepl, expected["paid"])


@stored("reviewed-*")
def test_only_the_edit_in_an_outstanding_xliff_is_imported(upgraded, sample):
    before = by_place(texts(upgraded), "translation")
    xliff = shutil.copy(sample / "outstanding.xlf", upgraded.folder)
    upgraded.run("import", xliff)
    assert by_place(texts(upgraded), "translation") == before
    edit_xliff(xliff, "Oiled by hand.", "Huilé à la main.")
    upgraded.run("import", xliff)
    assert by_place(texts(upgraded), "translation") == before | {
        ("product", "2", "description", "fr"): "<p>FR: Three legs. Huilé à la main.</p>",
        ("product", "15", "description", "fr"): "<p>Huilé à la main.</p>",
    }


@stored("file-*")
@pytest.mark.before_upgrading(
    "UPDATE translations SET language = 'fr-CA' WHERE language = 'fr'",
    """UPDATE settings SET value = '["de", "fr-CA"]' WHERE key = 'languages'""",
)
def test_a_regions_text_is_redone_where_its_languages_term_now_serves_it(upgraded, clock, deepl):
    with closing(Database(upgraded.environment.database_url)) as ledger:
        world = World(ledger, clock, deepl)
        world.set(languages=["fr-CA"])
        assert [world.entry(key, "fr-CA").state == "stale" for key in "12"] == [False, True]


IN_JSON = '{"type":"root","children":[{"type":"text","value":"Waxed by hand."}]}'
ITS = "WHERE resource_id = 15 AND field = 'description'"


@stored("reviewed-file-sqlite")
@pytest.mark.before_upgrading(
    f"UPDATE sources SET text = '{IN_JSON}', fingerprint = '{fingerprint(IN_JSON)}' {ITS}",
    f"UPDATE translations SET text = '{{DE: {IN_JSON[1:]}' {ITS}",
    f"UPDATE translations SET fingerprint = '{fingerprint(IN_JSON)}' {ITS}",
)
def test_json_that_a_release_broke_in_a_description_is_redone(upgraded, clock, deepl):
    with closing(Database(upgraded.environment.database_url)) as ledger:
        world = World(ledger, clock, deepl)
        assert world.entry("15", "de", "description").state == "stale"
        world.sweep()
        redone = world.entry("15", "de", "description")
    assert (redone.state, redone.translation) == ("fresh", IN_JSON.replace("Waxed", "DE: Waxed"))
