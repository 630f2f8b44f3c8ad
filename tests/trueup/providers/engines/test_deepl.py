import pytest

from domain.errors import InputError, QuotaSpent, Refused, UnsupportedLanguage
from domain.sweep.engine import Segment, Target
from tests.simulated.deepl import SimulatedDeepL
from tests.spend_world import logged
from trueup.config import Environment
from trueup.providers.engines import engine_from

GERMAN = Target("en", "de")
WOOL = [Segment("Warm wool")]


@pytest.fixture
def server():
    with SimulatedDeepL() as server:
        yield server


@pytest.fixture
def engine(server):
    return engine_from(server.environment)


def test_shop_codes_become_deepls(server, engine):
    codes = {
        **{"de-DE": "DE", "fr-BE": "FR", "no": "NB", "en": "EN-US", "en-AU": "EN-GB"},
        **{"de-CH": "DE-CH", "fr-CA": "FR-CA", "fr-CH": "FR"},
        **{"pt": "PT-PT", "pt-BR": "PT-BR", "es-ES": "ES", "es-MX": "ES-419"},
        **{"zh": "ZH-HANS", "zh-CN": "ZH-HANS", "zh-TW": "ZH-HANT", "zh-Hant": "ZH-HANT"},
    }
    for code in codes:
        engine.translate(WOOL, Target("it-CH", code))
    assert [each["target_lang"] for each in server.requests] == list(codes.values())
    assert {each["source_lang"] for each in server.requests} == {"IT"}


def test_a_language_that_deepl_lacks_is_refused_before_any_call(engine):
    with pytest.raises(InputError, match=r"Faroese.*openai"):
        engine.model_for(Target("en", "fo"))


def test_a_language_that_the_server_turns_down_is_not_blamed_on_a_text(engine):
    with pytest.raises(UnsupportedLanguage, match="target_lang"):
        engine.translate(WOOL, Target("en", "cy"))


def test_a_pair_that_deepl_would_bill_and_not_change_is_refused(engine):
    with pytest.raises(InputError, match=r"en to en-GB.*openai"):
        engine.model_for(Target("en", "en-GB"))


def test_a_key_that_may_not_read_its_usage_passes_the_check(server, engine):
    server.lacks_scopes = {"usage:read"}
    assert "quota is unknown" in engine.check()


def test_formality_is_a_preference_so_that_no_language_fails_on_it(server, engine):
    for formality in ("formal", "informal", ""):
        engine.translate(WOOL, Target("en", "de", formality))
    sent = [each.get("formality") for each in server.requests]
    assert sent == ["prefer_more", "prefer_less", None]


def test_the_quality_model_is_asked_for_with_the_tone_where_it_is_taken(server, engine):
    for language in ("de-CH", "nl"):
        engine.translate(WOOL, Target("en", language, tone="warm " * 100))
    assert [len(each.get("custom_instructions", ())) for each in server.requests] == [2, 0]
    assert {each["model_type"] for each in server.requests} == {"quality_optimized"}


def test_calls_are_full_whatever_products_they_mix(engine):
    segments = [Segment(f"Text {n}", about=f"Product {n}") for n in range(120)]
    assert [len(call) for call in engine.calls(segments)] == [50, 50, 20]


def test_each_context_has_its_own_request_and_its_products_are_named(server, engine):
    segments = [
        Segment("Cream", "Colour", about="Scarf"),
        Segment("Cream", "Product type", about="Face cream"),
        Segment("Navy", "Colour", about="Coat"),
    ]
    for call in engine.calls(segments):
        engine.translate(call, GERMAN)
    assert [(each["context"], each["text"]) for each in server.requests] == [
        ("Colour\nScarf\nCoat", ["Cream", "Navy"]),
        ("Product type\nFace cream", ["Cream"]),
    ]


def test_the_fullest_calls_fit_the_size_limit(server, engine):
    segments = [Segment("暖" * 800, about=f"{n}" + "😍" * 5000) for n in range(100)]
    for call in engine.calls(segments):
        engine.translate(call, GERMAN)
    assert len(server.texts) == 100
    assert len(server.requests) == 3


@pytest.mark.parametrize("text", ["one<br>two", "a&nbsp;b", "x" * 140_000], ids=len)
def test_a_text_that_deepl_cannot_take_is_refused_and_not_billed(server, engine, text):
    with pytest.raises(Refused):
        engine.translate([*WOOL, Segment(text)], GERMAN)
    assert server.characters == 0


def test_the_check_says_how_much_quota_is_left(server, engine):
    server.quota = 1009
    engine.translate(WOOL, GERMAN)
    assert engine.check() == "1,000 of 1,009 characters left"
    server.quota = 9
    with pytest.raises(QuotaSpent):
        engine.check()


@pytest.mark.parametrize("path", ["/", "/v2", "/v2/translate"])
def test_the_server_url_may_be_pasted_with_its_path(server, path):
    environment = Environment(
        trueup_engine="deepl", deepl_auth_key=server.key, deepl_server_url=server.url + path
    )
    assert engine_from(environment).translate(WOOL, GERMAN) == ["DE: Warm wool"]


def test_a_glossary_that_deepl_keeps_refusing_is_done_without(server, engine):
    terms = (("wool", "laine"),)
    french, wool = Target("en", "fr", terms=terms), [Segment("Warm wool", terms=terms)]
    server.loses_dictionaries = {"fr"}
    with logged() as logs:
        assert (
            engine.translate(wool, french) == engine.translate(wool, french) == ["FR: Warm laine"]
        )
    assert ["glossary_id" in each for each in server.requests] == [True, True, False, False]
    assert [each["event"] for each in logs] == ["engine.no_glossary"]


def test_tagged_text_is_given_a_root_if_deepl_asks_for_one(server, engine):
    server.needs_root = True
    segments = [Segment("Warm <g1>wool</g1><x2/>"), *WOOL]
    right = [f"DE: {each.text}" for each in segments]
    assert engine.translate(segments, GERMAN) == engine.translate(segments, GERMAN) == right
    assert len(server.requests) == 3
