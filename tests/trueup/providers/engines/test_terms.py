"""The glossary and a text's context, from a catalog to each engine's requests."""

import json
import shutil
from contextlib import closing
from dataclasses import replace
from itertools import count

import pytest

from domain.catalog.item import TITLE_CONTEXT
from domain.errors import Unreachable
from domain.sweep.engine import Segment, Target
from tests.databases import sqlite_ledger
from tests.simulated.deepl import SimulatedDeepL
from tests.simulated.openai import SimulatedOpenAI
from tests.sweep_world import World, product
from trueup.app import glossary
from trueup.app.services import Services
from trueup.config import Environment
from trueup.ledger.database import Database
from trueup.providers.engines import engine_from

BEANIE = (("beanie", "Mütze"),)
GERMAN = Target("en", "de", terms=BEANIE)
WARM = [Segment("A warm beanie by <x1/>.", terms=BEANIE)]


@pytest.fixture
def deepl():
    with SimulatedDeepL() as server:
        yield server


@pytest.fixture(params=[SimulatedDeepL, SimulatedOpenAI])
def server(request):
    with request.param() as server:
        yield server


def translate(install, server, rows, terms=""):
    (install.folder / "shop.csv").write_text("id,title,category,description\n" + rows)
    if terms:
        (install.folder / "terms.csv").write_text("term,language,translation\n" + terms)
        install.run("glossary", "terms.csv")
    install.run("translate", "shop.csv", "--to", "de", "--out", "out.jsonl", **server.variables)
    lines = map(json.loads, (install.folder / "out.jsonl").read_text().splitlines())
    return {(each["key"], each["field"]): each for each in lines}


def test_a_term_is_inflected_and_a_name_is_never_sent(server, install):
    rows = "1,Hats,,Two beanies by Acme.\n"
    done = translate(install, server, rows, "beanie,de,Mütze\nscarf,de,Schal\nAcme,,\n")
    assert "Two beanies by <x1/>." in server.texts
    assert done["1", "description"]["translation"] == "DE: Two Mützen by Acme."
    assert done["1", "description"]["state"] == "fresh"
    assert "Schal" not in json.dumps(server.requests)


def test_an_ignored_term_is_asked_for_once_more(server, install):
    server.heeds_terms = False
    done = translate(install, server, "1,Hats,,A warm beanie.\n", "beanie,de,Mütze\n")
    assert sum("A warm" in text for text in server.texts) == 2
    entry = done["1", "description"]
    if isinstance(server, SimulatedDeepL):
        assert (entry["state"], entry["translation"]) == ("fresh", "DE: A warm Mütze.")
    else:
        assert (entry["state"], "“Mütze”" in entry["note"]) == ("review", True)


def test_a_short_title_is_translated_for_each_category(server, install):
    rows = "1,Tank,Shirts,A sleeveless top.\n2,Tank,Aquariums,\n3,Tank,Shirts,\n"
    translate(install, server, rows)
    assert server.texts.count("Tank") == 2
    if isinstance(server, SimulatedDeepL):
        shirt, aquarium = (each["context"] for each in server.requests if "Tank" in each["text"])
        assert "Tank (Shirts): A sleeveless top." in shirt
        assert ("Aquariums" in aquarium, "Shirts" in aquarium) == (True, False)
    else:
        asked = server.requests[-1]["messages"][1]["content"]
        assert '"of":"Shirts"' in asked
        assert '"of":"Aquariums"' in asked


def test_titles_of_many_categories_share_a_call(deepl):
    titles = [Segment(f"Name {n}", f"{TITLE_CONTEXT}Kind {n}") for n in range(50)]
    assert len(engine_from(deepl.environment).calls(titles)) == 1


def test_one_glossary_serves_every_pair_and_is_uploaded_only_when_it_changes(deepl):
    engine, other_worker = engine_from(deepl.environment), engine_from(deepl.environment)
    for _ in range(2):
        assert engine.translate(WARM, GERMAN) == ["DE: A warm Mütze by <x1/>."]
    other_worker.translate(WARM, Target("en", "pt-BR", terms=(("beanie", "gorro"),)))
    engine.translate(WARM, replace(GERMAN, terms=(("cap", " Kappe\t"), ("x" * 2000, "y"))))
    pairs = {("en", "de"): {"cap": "Kappe"}, ("en", "pt"): {"beanie": "gorro"}}
    assert list(deepl.glossaries.values()) == [{"name": "trueup", "pairs": pairs}]
    assert deepl.uploads == 3


def test_two_variants_of_a_language_keep_their_own_terms(deepl):
    engine = engine_from(deepl.environment)
    for code, word in [("pt-BR", "touca"), ("pt-PT", "gorro")] * 2:
        target = Target("en", code, has_sibling=True, terms=(("beanie", word),))
        assert word in engine.translate(WARM, target)[0]


def test_a_glossary_that_someone_deleted_is_made_again(deepl):
    engine = engine_from(deepl.environment)
    first = engine.translate(WARM, GERMAN)
    deepl.glossaries.clear()
    assert engine.translate(WARM, GERMAN) == first


@pytest.mark.parametrize(
    ("knob", "value", "language"),
    [
        ("lacks_scopes", {"glossaries:write"}, "de"),
        ("most_glossaries", 0, "de"),
        ("most_glossaries", 1, "th"),
    ],
)
def test_where_deepl_can_have_no_glossary_a_term_is_a_placeholder(deepl, knob, value, language):
    setattr(deepl, knob, value)
    [answer] = engine_from(deepl.environment).translate(WARM, replace(GERMAN, language=language))
    assert deepl.texts == ["A warm <x1/> by <x2/>."]
    assert answer.endswith("A warm Mütze by <x1/>.")


def test_a_passing_failure_of_the_glossary_costs_nothing_and_loses_no_inflection(deepl):
    outage = [("", 500)]
    deepl.app.before_request(lambda: outage.pop() if outage else None)
    engine = engine_from(deepl.environment)
    with pytest.raises(Unreachable):
        engine.translate(WARM, GERMAN)
    engine.translate(WARM, GERMAN)
    assert deepl.texts == [WARM[0].text]


def installation(url, clock, deepl, word):
    """Return a function that has it translate one more sentence, and gives the term's word."""
    world, numbers = World(Database(url), clock, deepl), count()
    glossary.save(world.services, [glossary.typed_term("beanie", "de", word)], [])

    def translate_another():
        key = f"{word}{next(numbers)}"
        world.store(product(key, f"Two beanies of {key}"))
        world.sweep()
        return world.entry(key).translation.split()[2]

    return translate_another


@pytest.fixture
def ledgers(tmp_path):
    """Two copies of one database, as when staging is restored from production's backup."""
    for name in "ab":
        (tmp_path / name).mkdir()
    return [sqlite_ledger(tmp_path / name) for name in "ab"]


@pytest.mark.parametrize("room", [1000, 1])
def test_installations_that_share_an_account_keep_their_own_terms(ledgers, clock, deepl, room):
    deepl.most_glossaries = room
    production = installation(ledgers[0], clock, deepl, "Mütze")
    staging = installation(ledgers[1], clock, deepl, "Haube")
    assert [production(), staging(), production(), staging()] == ["Mützen", "Hauben"] * 2
    assert all("glossary_id" in each for each in deepl.requests if each["target_lang"] == "DE")
    assert len(deepl.glossaries) == min(room, 2)


def test_the_workers_of_one_installation_share_a_glossary(ledgers, clock, deepl):
    for word in ("Mütze", "Haube"):
        installation(ledgers[0], clock, deepl, word)()
    assert len(deepl.glossaries) == 1


def test_installations_whose_databases_have_one_address_are_told_apart(tmp_path):
    def name(**variables):
        services = Services(Environment(TRUEUP_HOME=str(tmp_path / "home"), **variables))
        with closing(services):
            return services.installation()

    first, copy = name(), name(TRUEUP_PUBLIC_URL="https://staging.example")
    shutil.rmtree(tmp_path / "home")
    assert len({first, copy, name()}) == 3


@pytest.mark.parametrize(("name", "stays"), [("trueup", False), ("trueup by hand", True)])
def test_a_full_account_gives_up_only_a_glossary_that_trueup_made(
    ledgers, clock, deepl, name, stays
):
    deepl.most_glossaries, deepl.glossaries["0000"] = 1, {"name": name, "pairs": {}}
    installation(ledgers[0], clock, deepl, "Mütze")()
    assert ("0000" in deepl.glossaries, len(deepl.glossaries)) == (stays, 1)


def test_a_full_account_does_not_lose_one_variants_glossary_to_the_other(deepl):
    deepl.most_glossaries, engine = 1, engine_from(deepl.environment)
    for code in ("pt-BR", "pt-PT"):
        engine.translate(WARM, Target("en", code, has_sibling=True, terms=BEANIE))
    assert deepl.uploads == 1
