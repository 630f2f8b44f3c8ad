import csv
import json
import re
import signal
import sqlite3
from contextlib import closing
from html.parser import HTMLParser
from importlib.resources import files
from threading import Event

import pytest
from flask import request

from tests.hurrying import hurry
from tests.servers import eventually, free_port
from tests.simulated.deepl import SimulatedDeepL
from tests.simulated.hub import SimulatedHub, write_marian

EXAMPLE = files("trueup") / "examples" / "catalog.csv"
SMALL = "id,title,description\n1,Wool hat,<p>Warm and light.</p>\n2,Oak stool,<p>Three legs.</p>\n"


@pytest.fixture
def shop(install, deepl):
    install.variables |= deepl.variables
    (install.folder / "small.csv").write_text(SMALL)
    return install


def translate(shop, path="small.csv", *more, to="de", **options):
    summary = shop.json("translate", path, "--to", to, "--out", "out.jsonl", *more, **options)
    return summary, [json.loads(line) for line in (shop.folder / "out.jsonl").open()]


def markup(html):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append(
        (tag, [pair for pair in attributes if pair[0] not in ("alt", "title")])
    )
    parser.handle_endtag = found.append
    parser.feed(html)
    return found


@pytest.mark.parametrize(
    "name",
    [
        *("shopify_apparel", "shopify_fashion", "shopify_live_variants", "shopify_new_headers"),
        *("shopify_small_jewelery", "woo_sample_products"),
    ],
)
def test_a_real_catalog_is_translated_whole_once_with_its_markup_intact(shop, deepl, samples, name):
    shop.run("settings", "statuses=active,draft,archived,private")
    _, rows = translate(shop, samples / f"{name}.csv")
    assert {row["state"] for row in rows} == {"fresh"}
    assert all(markup(row["translation"]) == markup(row["source"]) for row in rows)
    deepl.requests.clear()
    assert translate(shop, samples / f"{name}.csv")[1] == rows
    assert deepl.requests == []


def test_editing_one_title_sends_that_title_alone_as_the_dry_run_said(shop, deepl):
    first = shop.json("translate", EXAMPLE, "--to", "de", "--dry-run")
    assert (deepl.requests, shop.json("settings")["languages"]) == ([], [])
    assert translate(shop, EXAMPLE)[0]["characters"] == first["characters"] == deepl.characters
    rows = list(csv.DictReader(EXAMPLE.open(encoding="utf-8-sig", newline="")))
    rows[0]["Title"] = "An entirely new name"
    with (shop.folder / "edited.csv").open("w", newline="") as file:
        csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])
    deepl.texts.clear()
    assert shop.json("translate", "edited.csv", "--dry-run")["characters"] == 20
    translate(shop, "edited.csv")
    assert deepl.texts == ["An entirely new name"]


@pytest.mark.parametrize("way", ["refuse", "crash_on"])
def test_a_product_that_the_engine_never_takes_is_named_and_holds_up_no_other(shop, deepl, way):
    setattr(deepl, way, {"Wool hat"})
    summary, rows = translate(shop, status=1)
    assert [(each["key"], each["language"]) for each in summary["failed"]] == [("1", "de")]
    assert {row["state"] for row in rows if row["key"] == "2"} == {"fresh"}
    setattr(deepl, way, set())
    assert {row["state"] for row in translate(shop)[1]} == {"fresh"}


def test_it_stops_at_the_budget_and_at_a_bad_key_and_goes_on_once_they_are_mended(shop, deepl):
    summary, _ = translate(shop, status=1, DEEPL_AUTH_KEY="a-wrong-key")
    assert summary["reason"] == "cooling_down"
    shop.run("settings", "daily_characters=25")
    summary, _ = translate(shop, status=1)
    assert (summary["reason"], deepl.characters) == ("budget_reached", 23)
    shop.run("settings", "daily_characters=1000")
    translate(shop)
    assert len(deepl.texts) == 4


def test_it_gives_up_on_an_engine_that_cannot_be_reached(shop):
    hurry(shop, "trueup.app.sweep.drain:PATIENCE")
    summary, _ = translate(shop, status=1, DEEPL_SERVER_URL=f"http://127.0.0.1:{free_port()}")
    assert (summary["reason"], summary["failed"]) == ("cooling_down", [])
    assert shop.json("status")["sweep"]["in_flight"] == 0


def test_it_works_on_its_own_file_alone_and_leaves_the_languages_setting(shop, deepl):
    shop.run("settings", "languages=fr", "max_in_flight=4")
    shop.run("import", EXAMPLE)
    assert shop.json("sweep")["enqueued"] == 4
    _, rows = translate(shop)
    assert {(row["key"], row["language"]) for row in rows} == {("1", "de"), ("2", "de")}
    assert (len(deepl.texts), shop.json("settings")["languages"]) == (4, ["fr"])


def test_the_local_model_drafts_and_a_better_engine_redoes_all_that_no_person_read(shop):
    (shop.folder / "small.csv").write_text(SMALL + "3,40 x 60 cm,\n")
    summary, rows = translate(shop, TRUEUP_ENGINE="local")
    assert re.search("opus-mt|t5-small", summary["models"]["de"])
    assert [row["state"] for row in rows] == ["review"] * 4 + ["fresh"]
    shop.run("approve", "1")
    shop.run("approve", "--all")
    _, better = translate(shop)
    assert [row["translation"] for row in better[:2]] == [row["translation"] for row in rows[:2]]
    assert better[2]["translation"] == "DE: Oak stool"
    assert translate(shop, TRUEUP_ENGINE="local")[1] == better


def test_a_field_of_a_megabyte_is_translated(shop):
    body = "".join(f"<p>This is sentence {n % 900} of a very long text.</p>" for n in range(22_000))
    (shop.folder / "small.csv").write_text(f"id,title,description\n1,Hat,{body}\n")
    _, rows = translate(shop)
    assert len(body) > 10**6
    assert rows[1]["translation"] == body.replace("<p>", "<p>DE: ")


def test_ctrl_c_keeps_what_was_paid_for_and_leaves_no_job_behind(shop, deepl):
    called = Event()
    deepl.before_answer, deepl.latency = lambda _: called.set(), 0.5
    process = shop.start("trueup", "translate", EXAMPLE, "--to", "de", "--out", "out.jsonl")
    assert called.wait(60)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 1
    assert "Traceback" not in process.log.read_text()
    status = shop.json("status")["sweep"]
    assert (status["in_flight"], status["backlog"] > 0) == (0, True)
    deepl.latency = 0
    cost = shop.json("translate", EXAMPLE, "--dry-run", "--to", "de", TRUEUP_HOME="elsewhere")
    translate(shop, EXAMPLE)
    assert deepl.characters == cost["characters"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("nowhere.csv --to de --out out.csv", "nowhere.csv"),
        ("twice.csv --to de --out out.csv", "row 4"),
        ("small.csv --to de,qq --out out.csv", "unknown language 'qq'"),
        ("small.csv --to en --out out.csv", "other than the source"),
        ("small.csv --to de --out small.csv", "overwrite the catalog"),
        ("small.csv --to de --out no/such/out.csv", "not a folder"),
        ("small.csv --to de --out out.csv --format shopify", "no ids"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(shop, arguments, cause):
    (shop.folder / "twice.csv").write_text(SMALL + "1,Another hat,\n")
    assert cause in shop.run("translate", *arguments.split(), status=2).stderr
    assert shop.json("export", "all.jsonl", "--to", "de")["rows"] == 0
    assert (shop.folder / "small.csv").read_text() == SMALL


def in_the_ledger(shop, statement):
    with closing(sqlite3.connect(shop.folder / "home" / "trueup.db", timeout=30)) as database:
        database.execute(statement)
        database.commit()


def test_it_finishes_jobs_that_another_process_cancelled(shop, deepl):
    def cancel(_texts):
        deepl.before_answer = None
        in_the_ledger(shop, "DELETE FROM jobs")

    deepl.before_answer = cancel
    assert {row["state"] for row in translate(shop)[1]} == {"fresh"}
    assert len(deepl.texts) == 4


@pytest.mark.parametrize(
    ("value", "reason"), [("false", "translations_disabled"), ("nope", "invalid_settings")]
)
def test_s5_a_switch_changed_by_sql_stops_it_and_is_named(shop, deepl, value, reason):
    shop.run("settings", "max_in_flight=1")
    off = f"INSERT OR REPLACE INTO settings VALUES ('translations_enabled', '{value}')"
    deepl.before_answer = lambda _: in_the_ledger(shop, off)
    assert translate(shop, status=1)[0]["reason"] == reason


def test_a_second_ctrl_c_does_not_wait_for_a_slow_call(shop, deepl):
    called, answer = Event(), Event()
    deepl.before_answer = lambda _: (called.set(), answer.wait(60))
    process = shop.start("trueup", "translate", "small.csv", "--to", "de", "--out", "out.jsonl")
    assert called.wait(60)
    process.send_signal(signal.SIGINT)
    eventually(lambda: "Ctrl-C again" in process.log.read_text())
    process.send_signal(signal.SIGINT)
    assert process.wait(20) == -signal.SIGINT
    answer.set()
    assert "Traceback" not in process.log.read_text()


def test_ctrl_c_ends_the_first_download_of_a_model(install):
    write_marian(install.folder / "model")
    (install.folder / "small.csv").write_text(SMALL)
    downloading, answer = Event(), Event()
    with SimulatedHub() as hub:
        hub.models["Helsinki-NLP/opus-mt-en-de"] = install.folder / "model"

        @hub.app.before_request
        def stall():
            if request.method == "GET" and request.path.endswith(".safetensors"):
                downloading.set()
                answer.wait(60)

        caches = {name: str(install.folder / name) for name in ("XDG_CACHE_HOME", "HF_HOME")}
        arguments = ("translate", "small.csv", "--to", "de", "--out", "out.jsonl")
        process = install.start("trueup", *arguments, HF_ENDPOINT=hub.url, **caches)
        assert downloading.wait(60), process.log.read_text()
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 1
        answer.set()
    assert "Traceback" not in process.log.read_text()


def test_a_retranslation_shows_a_sample_and_its_cost_and_is_undone_by_its_number(install):
    with SimulatedDeepL() as deepl:
        install.variables |= deepl.variables
        (install.folder / "shop.csv").write_text("id,title\n1,Tall mug\n")

        def translated():
            install.run("translate", "shop.csv", "--to", "de", "--out", "out.csv")
            return (install.folder / "out.csv").read_text()

        install.run("settings", "languages=de")
        assert "DE: Tall mug" in translated()
        deepl.answer = lambda text, _: f"Sie: {text}"
        install.run("settings", "formality=de:formal")
        assert install.json("retranslate", "--dry-run")["characters"] == len("Tall mug")
        assert "de, new: Sie: Tall mug" in install.run("retranslate", "--sample", "3").stdout
        assert "trueup undo 1" in install.run("retranslate", "--yes").stderr
        assert "Sie: Tall mug" in translated()
        install.run("undo", "1")
        assert "DE: Tall mug" in translated()
