"""An engine that misbehaves costs little, leaves nothing behind, and is named."""

import pytest

from domain.errors import InputError
from tests.databases import sqlite_ledger
from tests.sweep_world import product
from trueup.app.sweep.drain import Drain
from trueup.ledger import cooldowns
from trueup.ledger.translation import items, sweep_record

PROSE = "This is a warm and soft sock for the long winter."


@pytest.fixture
def database_url(tmp_path):
    return sqlite_ledger(tmp_path)


@pytest.fixture
def german(sweep):
    sweep.set(languages=["de"])
    return sweep


def socks(count):
    return [
        product(f"p{n}", f"Wool sock {chr(97 + n % 26) * (1 + n // 26)}x") for n in range(count)
    ]


def states(world, language="de"):
    return {entry.state for item in world.items() for entry in item.entries(language)}


def paused(world):
    with world.database.read() as connection:
        return {code: each.detail for code, each in cooldowns.of_languages(connection).items()}


def some_hours(world, hours=2):
    for _ in range(hours * 4):
        world.sweep()
        world.clock.advance(minutes=15)


def is_whole(world):
    return all(
        (entry.state, entry.translation) == ("fresh", f"DE: {entry.source}")
        for item in world.items()
        for entry in item.entries("de")
    )


@pytest.mark.parametrize("count", [1, 30])
@pytest.mark.parametrize(
    ("misbehaviour", "named"),
    [("echo", "returns texts unchanged"), ("empty", "empty"), ("cut_off", "fail the checks")],
)
def test_bad_answers_pause_the_engine_and_the_work_is_done_afterwards(
    german, misbehaviour, named, count
):
    german.store(*socks(count))
    german.deepl.misbehave = misbehaviour
    german.sweep()
    assert named in paused(german)["de"]
    assert german.tick().reason == "cooling_down"
    some_hours(german)
    assert (states(german), german.status()["failing"]) == ({"missing"}, 0)
    assert sum("sock" in text for text in german.deepl.texts) == count  # then only probes
    german.deepl.misbehave = None
    some_hours(german, 1)
    assert is_whole(german)
    assert not paused(german)


@pytest.mark.parametrize(
    "answer",
    [
        lambda text, _: text if len(text) % 5 else f"DE: {text}",
        lambda *_: "Service unavailable",
        lambda text, _: f"<p>DE: {text}</p>",
        lambda text, _: f"{text} (translated by www.example.com)",
    ],
    ids=["most texts unchanged", "one answer for all", "added tags", "an added link"],
)
def test_nothing_is_kept_from_an_engine_that_is_mostly_wrong(german, answer):
    german.store(*socks(30))
    german.deepl.answer = answer
    german.sweep()
    assert (list(paused(german)), states(german)) == (["de"], {"missing"})


def test_everyday_words_that_a_working_engine_leaves_unchanged_wait_and_are_paid_for_once(german):
    german.deepl.answer = lambda text, _: text if "wash" in text else f"DE: {text}"
    for key in "ab":
        german.store(product(key, f"Felt hat {key}", description="Machine wash cold"), *socks(3))
        german.sweep()
        assert german.entry(key, field="description").state == "review"
    assert (paused(german), german.entry("b").state) == ({}, "fresh")
    others = [text for text in german.deepl.texts if not text.startswith(("Felt", "Wool"))]
    assert others == ["Machine wash cold"] * 2  # its two tries, and no probe


@pytest.mark.parametrize("count", [1, 30])
def test_an_engine_that_leaves_every_name_alone_finishes_a_catalog_of_names(german, count):
    german.store(*(product(f"p{n}", f"Aurora {n}") for n in range(count)))
    german.deepl.answer = lambda text, _: text if text.istitle() else f"DE: {text}"
    german.sweep()
    assert (paused(german), states(german)) == ({}, {"fresh"})


def test_an_echo_is_not_kept_when_the_engine_recovers_just_before_the_probe(german):
    def recover(texts):
        german.deepl.misbehave = "echo" if len(german.deepl.requests) == 1 else None

    german.store(*socks(5))
    german.deepl.before_answer = recover
    german.sweep()
    assert is_whole(german)


def test_a_rejected_answer_is_not_remembered(german):
    german.store(product("a", "Steel bottle, 500 ml"))
    right, german.deepl.answer = german.deepl.answer, lambda *_: "Stahlflasche, 50 ml"
    german.sweep()
    german.deepl.answer = right
    german.store(product("b", "Steel bottle, 500 ml"))
    german.sweep()
    assert (german.entry("a").state, german.entry("b").state) == ("review", "fresh")


def test_what_failed_a_check_before_a_pause_is_redone_after_it(german):
    german.store(product("a", "Steel bottle, 500 ml"))
    right, german.deepl.answer = german.deepl.answer, lambda *_: "Stahlflasche, 50 ml"
    german.sweep()
    german.store(*socks(5))
    german.sweep()
    assert (german.entry("a").state, list(paused(german))) == ("review", ["de"])
    german.deepl.answer = right
    some_hours(german, 1)
    assert is_whole(german)


def test_after_a_pause_a_held_echo_is_asked_afresh_and_no_fresh_product_is_read(
    german, monkeypatch
):
    right = german.deepl.answer
    german.deepl.answer = lambda text, to: text if "wash" in text else right(text, to)
    [held, *_] = german.store(product("a", "Hand wash"), *socks(9))
    german.sweep()
    german.deepl.answer, read, load = right, set(), items.load
    monkeypatch.setattr(items, "load", lambda c, ids, *a: read.update(ids) or load(c, ids, *a))
    with german.write() as connection:
        sweep_record.set_recheck(connection, "de", wanted=True)
    german.sweep()
    assert read == {held}
    assert is_whole(german)


@pytest.mark.parametrize("status", [503, 502, 500])
def test_an_outage_costs_no_budget_and_no_attempts(german, status):
    german.store(*socks(30))
    german.deepl.fail_next = [status] * 1000
    some_hours(german)
    assert (german.status()["characters_today"], german.status()["failing"]) == (0, 0)
    german.deepl.fail_next = []
    german.work()
    assert is_whole(german)
    assert len(german.deepl.texts) == 30


def test_while_replies_get_lost_only_probes_are_paid_for(german):
    german.store(*socks(30))
    german.deepl.before_answer = lambda _: german.deepl.hang_up()
    some_hours(german, 1)
    assert sum("sock" in text for text in german.deepl.texts) == 30
    assert german.status()["failing"] == 0
    german.deepl.before_answer = None
    german.work()
    assert is_whole(german)


@pytest.mark.parametrize("misbehaviour", ["proxy_400", "refuse"])
def test_refusing_everything_is_not_put_down_to_the_texts(german, misbehaviour):
    german.store(*socks(30))
    german.deepl.misbehave = misbehaviour
    german.sweep()
    assert len(german.deepl.requests) <= 10
    assert german.status()["failing"] == 0
    german.deepl.misbehave = None
    some_hours(german, 1)
    assert is_whole(german)


def test_a_text_that_a_firewall_always_turns_away_does_not_block_the_rest_for_good(german):
    admit = german.deepl.admit
    german.deepl.admit = lambda body: german.deepl.fail(503) if "DROP" in str(body) else admit(body)
    german.store(product("a", "DROP TABLE mug"), product("b"))
    some_hours(german, 4)
    assert (german.entry("b").state, german.status()["failing"]) == ("fresh", 1)


def test_a_language_that_the_engine_lacks_holds_up_no_other(sweep):
    sweep.set(languages=["kl", "de"], batch=2)
    sweep.store(*socks(5))
    outcomes = [sweep.sweep() for _ in range(4)]
    assert [outcome.enqueued for outcome in outcomes] == [2, 2, 1, 0]
    assert all("kl: " in outcome.detail for outcome in outcomes)
    assert is_whole(sweep)


def test_a_language_that_the_server_refuses_holds_up_no_other(sweep):
    sweep.store(*socks(5))
    sweep.deepl.unsupported = {"fr"}
    some_hours(sweep, 1)
    assert is_whole(sweep)
    assert (list(paused(sweep)), sweep.jobs(), sweep.status()["failing"]) == (["fr"], [], 0)


@pytest.mark.parametrize("language", ["kl", "fr"])
def test_translate_does_the_other_languages_and_names_the_one_left(install, deepl, language):
    (install.folder / "a.csv").write_text("id,title\n1,Wool hat\n2,Felt hat\n")
    deepl.unsupported = {"fr"}
    arguments = ("translate", "a.csv", "--to", f"{language},de", "--out", "out.csv")
    assert f"{language}: " in install.run(*arguments, status=1, **deepl.variables).stdout
    assert "DE: Felt hat" in (install.folder / "out.csv").read_text()


@pytest.mark.parametrize("misbehaviour", ["echo", "outage"])
def test_a_new_run_of_translate_tries_a_failed_engine_at_once(german, misbehaviour):
    german.set(max_in_flight=2)
    ids = german.store(*socks(6))
    german.deepl.misbehave = misbehaviour
    some_hours(german, 1)
    german.sweep()
    german.deepl.misbehave, german.deepl.latency = None, 0.15
    with Drain(german.services, german.settings, ids) as drain:
        assert drain.run(lambda *_: None).reason == "ok"
    assert is_whole(german)


def test_a_model_that_cannot_be_downloaded_holds_up_no_other_language(sweep):
    def prepare(target):
        if target.language == "fr":
            raise InputError("the hub refused it")

    sweep.services.engine.prepare = prepare
    with Drain(sweep.services, sweep.settings, sweep.store(*socks(2))) as drain:
        assert drain.run(lambda *_: None).detail == "fr: the hub refused it"
    assert is_whole(sweep)
    sweep.sweep()
    assert paused(sweep) == {"fr": "the hub refused it"}


def test_an_engine_that_answers_in_the_wrong_language_is_paused_until_that_is_allowed(sweep):
    sweep.set(languages=["de"], skip_checks=[])
    sweep.store(*(product(f"p{n}", f"This is the coat that we sell as {n}") for n in range(9)))
    sweep.sweep()
    assert {sweep.entry(f"p{n}").state for n in range(9)} == {"missing"}
    assert len(sweep.deepl.requests) == 2  # the call, and the probe
    sweep.set(skip_checks=["language"])
    sweep.clock.advance(hours=1)
    sweep.sweep()
    assert {sweep.entry(f"p{n}").state for n in range(9)} == {"fresh"}
