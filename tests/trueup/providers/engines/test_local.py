"""Choosing, fetching and converting models, with a tiny one on a simulated hub."""

import json
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest
from huggingface_hub import constants

from domain.errors import InputError, NeedsPerson, Unreachable, UnsupportedLanguage
from domain.sweep.engine import Segment, Target
from tests.simulated.hub import SimulatedHub, write_marian
from trueup.config import Environment
from trueup.providers.engines import ENGINES
from trueup.providers.engines.local import choice
from trueup.providers.engines.local.pairs import prefix_for

GERMAN = Target("en", "de")
OPUS = "Helsinki-NLP/opus-mt-en-de"
T5 = "google-t5/t5-small"
WOOL = [Segment("warm wool")]


@pytest.fixture
def marian(tmp_path):
    write_marian(tmp_path / "marian")
    return tmp_path / "marian"


@pytest.fixture
def hub(tmp_path, monkeypatch):
    t5 = tmp_path / "t5"
    t5.mkdir()
    tasks = {"translation_en_to_de": {"prefix": "translate English to German: "}}
    (t5 / "config.json").write_text(json.dumps({"model_type": "t5", "task_specific_params": tasks}))
    with SimulatedHub() as hub:
        hub.models[T5] = t5
        template = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "downloads"))
        yield hub


@pytest.fixture
def start(tmp_path):
    """A new engine on the same cache, as after a restart."""
    return lambda model="": ENGINES["local"].connect(
        Environment(trueup_model=str(model)), tmp_path / "cache"
    )


@pytest.fixture
def wait(monkeypatch):
    def move(seconds):
        monkeypatch.setattr(choice, "time", SimpleNamespace(time=lambda: time.time() + seconds))

    return move


@pytest.fixture(scope="module")
def real():
    return ENGINES["local"].connect(Environment(trueup_model=T5))


def test_opus_mt_comes_first_and_needs_the_hub_only_once(hub, marian, start, wait, tmp_path, capfd):
    hub.models[OPUS] = marian
    assert start().model_for(GERMAN) == OPUS
    assert not list(tmp_path.glob("downloads/**/model.safetensors"))
    assert capfd.readouterr() == ("", "")
    first = start().translate(WOOL, GERMAN)
    hub.requests = 0
    wait(10**8)
    assert start().translate(WOOL, GERMAN) == first
    assert hub.requests == 0
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize("status", [403, 503])
def test_a_passing_failure_keeps_the_weaker_model_for_a_day(hub, marian, start, wait, status):
    hub.models[OPUS] = status
    service = start()
    assert service.model_for(GERMAN) == T5
    hub.models[OPUS], hub.requests = marian, 0
    assert start().model_for(GERMAN) == T5
    assert hub.requests == 0
    wait(25 * 3600)
    assert start().model_for(GERMAN) == service.model_for(GERMAN) == OPUS


def test_the_weaker_model_goes_on_working_while_the_hub_is_down(hub, start, wait):
    hub.models[OPUS] = 503
    start().model_for(GERMAN)
    hub.models[T5] = 503
    wait(25 * 3600)
    assert start().model_for(GERMAN) == T5


def test_a_pair_without_a_model_is_refused_and_not_asked_about_for_a_minute(hub, start, wait):
    engine, counts = start(), []
    for seconds in (0, 30, 90):
        wait(seconds)
        with pytest.raises(InputError, match=r"English to Spanish.*TRUEUP_ENGINE"):
            engine.model_for(Target("en", "es"))
        counts.append(hub.requests)
    assert counts[0] == counts[1] < counts[2]


def test_the_korean_model_that_writes_nonsense_is_never_chosen(hub, marian, start):
    hub.models[name := "Helsinki-NLP/opus-mt-tc-big-en-ko"] = marian
    for engine in (start(), start(name)):
        with pytest.raises(InputError, match=r"nonsense.*TRUEUP_ENGINE"):
            engine.model_for(Target("en", "ko"))
        with pytest.raises(UnsupportedLanguage):
            engine.translate(WOOL, Target("en", "ko"))


def test_a_download_that_fails_is_tried_again_later(hub, marian, start):
    hub.models[OPUS] = marian
    engine = start()
    engine.model_for(GERMAN)
    hub.models[OPUS] = 503
    with pytest.raises(Unreachable, match="503"):
        engine.translate(WOOL, GERMAN)
    hub.models[OPUS] = marian
    assert engine.translate([Segment("12")], GERMAN) == ["12"]


@pytest.mark.parametrize("target", [Target("en", "fr"), Target("fr", "de"), Target("de", "en")])
def test_a_named_model_is_refused_for_another_pair(hub, marian, start, target):
    for model in (marian, T5):
        with pytest.raises(InputError, match="does not do that pair"):
            start(model).model_for(target)


@pytest.mark.parametrize("model", ["./no/such/folder", "no such name", "shop/missing"])
def test_a_named_model_that_is_not_there_is_never_replaced(hub, start, model):
    with pytest.raises(InputError, match=r"no config\.json"):
        start(model).model_for(GERMAN)
    with pytest.raises(InputError, match=r"no config\.json"):
        start(model).check()


def test_a_model_of_many_languages_is_told_which(tmp_path):
    tokens = {
        **{"pt": ">>por<<", "pt-BR": ">>pob<<", "pl": ">>pol<<", "no": ">>nob<<"},
        **{"zh": ">>cmn_Hans<<", "zh-TW": ">>cmn_Hant<<", "fr-BE": ">>fr<<", "fr-CA": ">>fr_CA<<"},
    }
    write_marian(tmp_path, "eng", "mul", [">>cmn<<", *tokens.values()])
    assert {code: prefix_for(str(tmp_path), Target("en", code)) for code in tokens} == tokens
    with pytest.raises(InputError):
        prefix_for(str(tmp_path), GERMAN)


def test_damaged_weights_need_a_person_and_leave_no_half_model(marian, start):
    (marian / "model.safetensors").write_text("version https://git-lfs.github.com/spec/v1")
    with pytest.raises(NeedsPerson, match="cannot read the model"):
        start(marian).translate(WOOL, GERMAN)
    write_marian(marian)
    assert start(marian).translate([Segment("12")], GERMAN) == ["12"]


def test_a_cache_that_cannot_be_written_says_what_to_set(marian, start, tmp_path):
    (tmp_path / "cache").write_text("")
    with pytest.raises(InputError, match="XDG_CACHE_HOME"):
        start(marian).model_for(GERMAN)


def test_racing_processes_end_with_one_whole_model(marian, tmp_path):
    script = (
        "import sys, pathlib; from trueup.providers.engines.local import Cache, model;"
        "model.Model(Cache(pathlib.Path(sys.argv[1])).converted(sys.argv[2]))"
    )
    command = [sys.executable, "-c", script, tmp_path / "cache", marian]
    racers = [subprocess.Popen(command) for _ in range(4)]
    assert [racer.wait() for racer in racers] == [0] * 4
    assert len(list(tmp_path.glob("cache/**/model.bin"))) == 1


def test_an_answer_that_never_ends_is_no_answer(marian, start):
    """Random weights repeat one letter for ever."""
    assert start(marian).translate(WOOL, GERMAN) == [None]


def test_a_text_without_words_is_not_given_to_the_model(real):
    texts = ["", " ", "12 / 14", "😍"]
    assert real.translate([Segment(text) for text in texts], GERMAN) == texts


def test_a_sentence_too_long_is_not_cut_short(real):
    answers = real.translate([Segment("warm wool and " * 200), Segment("It is warm.")], GERMAN)
    assert [answer is None for answer in answers] == [True, False]


def test_a_letter_that_the_model_cannot_write_is_not_dropped(real):
    [answer] = real.translate([Segment("The oil is in the bottle.")], GERMAN)
    assert answer is None or "Öl" in answer


def test_marks_that_the_tokenizer_would_flatten_stay(real):
    [answer] = real.translate([Segment("It holds 5½ cups and covers 3 m² of the floor.")], GERMAN)
    assert "5½" in answer
    assert "m²" in answer
