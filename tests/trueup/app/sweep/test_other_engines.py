"""Another engine for some languages, and redoing the catalog with it. Both are simulated."""

from unittest.mock import patch

import pytest

from domain.errors import InputError
from domain.field.wordings import Change, Via
from domain.people.launch import EVERYTHING, CatalogSelection
from tests.corrected_shop import Shop
from tests.simulated.openai import SimulatedOpenAI
from tests.sweep_world import beat, product
from trueup.app.progress import unwatched
from trueup.app.review import changes
from trueup.app.status import status
from trueup.app.sweep.drain import Drain
from trueup.app.sweep.estimate import estimate
from trueup.app.sweep.retranslating import Retranslation
from trueup.config import Environment
from trueup.ledger import cooldowns
from trueup.ledger.translation import budget, items
from trueup.providers.engines import engine_from
from trueup.web import create_app

OLD, NEW = "<p>DE: Wash it cold. DE: Dry it flat.</p>", "<p>NEU Wash it cold. NEU Dry it flat.</p>"


@pytest.fixture
def shop(database, clock, deepl):
    with SimulatedOpenAI() as openai:
        openai.answer = lambda text, *_: f"NEU {text}"
        shop = Shop(database, clock, deepl)
        shop.start(**openai.variables | deepl.variables)
        shop.openai = openai
        yield shop


def retranslation(shop, selection=EVERYTHING):
    shop.set(languages=["de"], engines={"de": "openai"})
    return Retranslation(shop.services, shop.settings, selection)


def test_each_language_goes_to_its_engine_as_the_estimate_says(shop):
    shop.set(engines={"de": "openai"})
    shop.store(product("a", description="<p>Wash it cold. Dry it flat.</p>"))
    cost = estimate(shop.services, shop.settings, shop.items())
    shop.sweep()
    assert (shop.shown("a"), shop.entry("a", "fr").translation[:3]) == (("fresh", NEW), "FR:")
    assert (cost.engine, cost.characters) == ("openai and deepl", 2 * shop.deepl.characters)


def test_an_engine_that_refuses_its_key_holds_up_only_its_own_language(shop):
    shop.set(engines={"de": "openai"})
    shop.start(**shop.openai.variables | shop.deepl.variables | {"OPENAI_API_KEY": "wrong"})
    shop.put("a")
    shop.put("b")
    assert (shop.entry("b").state, shop.entry("b", "fr").state) == ("missing", "fresh")
    beat(shop.database, shop.clock())
    assert "engine_key_refused" in [each.code for each in status(shop.services).attention]


@pytest.mark.parametrize(("usual", "asked"), [("deepl", True), ("local", False)])
def test_trueup_model_is_never_sent_to_an_engine_that_it_is_not_for(shop, usual, asked):
    variables = shop.openai.variables | {"TRUEUP_ENGINE": usual, "TRUEUP_MODEL": "named"}
    engine = engine_from(Environment(**variables | {"OPENAI_BASE_URL": ""}), "openai")
    assert (engine.model_for(shop.settings.target("de")) == "named") == asked


def test_a_retranslation_costs_what_it_said_keeps_peoples_words_and_can_be_undone(shop):
    shop.put("ab")
    shop.correct("b", 0, "Kalt waschen.", everywhere=False)
    work, change = retranslation(shop), Change(Via.RETRANSLATE)
    shop.sweep()
    assert (shop.shown("a"), shop.openai.characters) == (("fresh", OLD), 0)
    cost = work.cost(quick=False).estimate
    assert work.start(change) == cost.fields == 4
    assert shop.shown("a") == ("stale", OLD)
    shop.sweep()
    assert (shop.shown("a"), shop.openai.characters) == (("fresh", NEW), cost.characters)
    assert shop.shown("b")[1] == "<p>Kalt waschen. NEU Dry it flat.</p>"
    undoing = shop.undo(change.id)
    shop.sweep()
    assert shop.shown("a") == ("fresh", OLD)
    assert shop.shown("b") == ("fresh", "<p>Kalt waschen. DE: Dry it flat.</p>")
    shop.undo(undoing)
    shop.sweep()
    assert (shop.shown("a"), shop.openai.characters) == (("fresh", NEW), cost.characters)


def test_undoing_brings_back_no_text_for_a_sentence_that_has_changed_and_costs_nothing(shop):
    shop.put("ab")
    retranslation(shop).start(change := Change(Via.RETRANSLATE))
    shop.store(product("a", description="<p>Wash it hot. Dry it flat.</p>"))
    shop.undo(change.id)
    assert (shop.shown("a")[0], shop.shown("b")) == ("stale", ("fresh", OLD))
    assert shop.openai.characters == 0


def test_undoing_brings_back_the_hold_on_unread_text(shop):
    shop.set(review="always")
    shop.put("a")
    shop.set(review="auto")
    retranslation(shop).start(change := Change(Via.RETRANSLATE))
    shop.sweep()
    assert shop.shown("a") == ("fresh", NEW)
    shop.undo(change.id)
    assert shop.shown("a") == ("review", OLD)


def test_a_sample_changes_no_field_and_is_not_paid_for_again(shop):
    shop.put("a")
    work = retranslation(shop)
    assert (OLD, NEW) in [(each.old, each.new) for each in work.sample(5)]
    assert (shop.shown("a"), work.cost(quick=False).estimate.characters) == (("fresh", OLD), 0)


def test_a_sample_keeps_within_the_budget(shop):
    shop.put("a")
    shop.set(daily_characters=shop.deepl.characters + 3)
    with pytest.raises(InputError, match="budget"):
        retranslation(shop).sample(5)
    assert shop.openai.characters == 0


def test_only_the_selection_is_redone(shop):
    shop.store(product("a", category="Hats"), product("b", category="Socks"))
    shop.sweep()
    retranslation(shop, CatalogSelection(categories=("hats",))).start(Change(Via.RETRANSLATE))
    assert [shop.entry(key).state for key in "ab"] == ["stale", "fresh"]


def test_the_page_shows_the_cost_and_a_sample_and_lists_the_change(shop):
    shop.put("a", "<p>Wash it &lt;cold&gt;.</p>")
    retranslation(shop)
    page, address = create_app(shop.services, "127.0.0.1").test_client(), "/retranslate?language=de"
    assert "to the openai engine" in page.get(address).text
    sample = page.post(address, data={"sample": ""}).text
    assert ("NEU" in sample, "<cold>" in sample, shop.shown("a")[0]) == (True, False, "fresh")
    assert "will redo 2 fields" in page.post(address, follow_redirects=True).text
    assert "before it was retranslated" in page.get("/review/changes?language=de").text
    assert page.get("/retranslate?language=xx").status_code == 404


def test_in_a_command_an_engine_that_refuses_its_key_holds_up_only_its_own_language(shop):
    shop.set(engines={"de": "openai"}, batch=1, max_in_flight=2)
    shop.start(**shop.openai.variables | shop.deepl.variables | {"OPENAI_API_KEY": "wrong"})
    with Drain(shop.services, shop.settings, shop.store(*map(product, "abc"))) as drain:
        outcome = drain.run(unwatched)
    assert (outcome.reason, outcome.detail[:4]) == ("ai_unavailable", "de: ")
    assert {(shop.entry(key).state, shop.entry(key, "fr").state) for key in "abc"} == {
        ("missing", "fresh")
    }


def test_a_sample_that_fails_is_refunded_and_rests_the_engine(shop):
    shop.put("a")
    shop.start(**shop.openai.variables | shop.deepl.variables | {"OPENAI_API_KEY": "wrong"})
    with pytest.raises(InputError, match="OPENAI_API_KEY"):
        retranslation(shop).sample(5)
    with shop.database.read() as connection:
        assert budget.used(connection, shop.clock()) == shop.deepl.characters
        assert cooldowns.active(connection, "openai", shop.clock())


def test_a_retranslation_that_finds_nothing_to_redo_is_no_change(shop):
    shop.put("a")
    page = create_app(shop.services, "127.0.0.1").test_client()
    said = [page.post("/retranslate?language=de", follow_redirects=True).text for _ in range(2)]
    assert [it.sentences for it in changes.latest(shop.services, None, 0, None)] == [2]
    assert ["You can undo" in text for text in said] == [True, False]


def test_the_quick_cost_of_a_large_catalog_lists_only_a_share_of_it(shop, monkeypatch):
    monkeypatch.setattr("trueup.app.sweep.cost.FEWEST_THINNED", 3, raising=False)
    shop.put([f"p{number}" for number in range(44)])
    with patch.object(items, "stream", wraps=items.stream) as stream:
        quick = retranslation(shop).cost(quick=True)
    assert (len(stream.call_args.args[1]), quick.sampled) == (4, 4)
    assert quick.estimate.fields == retranslation(shop).cost(quick=False).estimate.fields == 88
