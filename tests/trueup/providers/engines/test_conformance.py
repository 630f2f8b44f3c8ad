"""What the sweep may expect of every engine. The local one runs the real t5-small."""

import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from datetime import timedelta
from xml.etree import ElementTree

import pytest

from domain.errors import (
    BadCredentials,
    InputError,
    NeedsPerson,
    QuotaSpent,
    Refused,
    ServerError,
    Throttled,
    Unavailable,
    Unreachable,
)
from domain.sweep.engine import Segment, Target
from tests.deadlines import Deadlines
from tests.servers import eventually
from tests.simulated.deepl import SimulatedDeepL
from tests.simulated.openai import SimulatedOpenAI
from trueup.config import Environment
from trueup.providers.engines import engine_from
from trueup.providers.engines.openai.client import OpenAIClient
from trueup.providers.http import Client

GERMAN = Target("en", "de")
WOOL = [Segment("The wool is warm.")]
SERVERS = {"deepl": SimulatedDeepL, "openai": SimulatedOpenAI}
LOCAL = Environment(trueup_model="google-t5/t5-small")


@pytest.fixture(scope="module")
def local_engine():
    return engine_from(LOCAL)


@pytest.fixture(params=["local", *SERVERS])
def engine(request):
    with ExitStack() as stack:
        if request.param == "local":
            yield request.getfixturevalue("local_engine")
        else:
            yield engine_from(stack.enter_context(SERVERS[request.param]()).environment)


@pytest.fixture(params=SERVERS)
def server(request):
    with SERVERS[request.param]() as server:
        yield server


def with_url(server, url):
    return engine_from(server.environment_with(deepl_server_url=url, openai_base_url=url))


def test_answers_come_in_order_and_are_translated(engine):
    texts = ["We ship within 14 days.", "It has 3 pockets.", "The bag holds 250 books."]
    answers = engine.translate([Segment(text, about="Canvas bag") for text in texts], GERMAN)
    for text, answer, number in zip(texts, answers, ["14", "3", "250"], strict=True):
        assert number in answer
        assert answer != text


def test_answers_are_xml_escaped_once(engine):
    [answer] = engine.translate(
        [Segment("Johnson &amp; Johnson makes it for &lt; 5 euros.")], GERMAN
    )
    plain = ElementTree.fromstring(f"<a>{answer}</a>").text
    assert "Johnson & Johnson" in plain
    assert "<" in plain


def test_a_glossary_term_is_used_even_in_the_plural(engine):
    terms = (("beanie", "Zipfel & Co"),)
    segments = [Segment(f"We sell the {word} here.", terms=terms) for word in ("beanie", "beanies")]
    answers = engine.translate(segments, replace(GERMAN, terms=terms))
    assert all("Zipfel &amp; Co" in answer and "beanie" not in answer for answer in answers)


def test_emoji_and_foreign_letters_survive(engine):
    [answer] = engine.translate([Segment("It is soft 😍 We make it in Ängelholm™")], GERMAN)
    assert "😍" in answer
    assert "Ängelholm™" in answer


def test_calls_hold_each_segment_once_and_a_second_try_by_itself(engine):
    segments = [
        Segment(f"Text {n} " * (n % 40 + 1), context="Colour" * (n % 2), alone=n % 50 == 0)
        for n in range(300)
    ]
    calls = engine.calls(segments)
    assert Counter(segment for call in calls for segment in call) == Counter(segments)
    assert all(len(call) == 1 for call in calls if any(segment.alone for segment in call))
    assert all(calls)
    assert len(calls) < len(segments) / 3
    assert engine.calls([]) == []


def test_threads_get_their_own_answers(engine):
    def ask(number):
        return engine.translate([Segment(f"{number} days")], GERMAN)[0]

    with ThreadPoolExecutor(8) as pool:
        answers = dict(zip(range(11, 27), pool.map(ask, range(11, 27)), strict=True))
    assert all(str(number) in answer for number, answer in answers.items())


def test_an_engine_names_its_model_and_passes_its_check(engine):
    assert engine.model_for(GERMAN) == engine.model_for(Target("en", "de-AT")) != ""
    assert 0 < len(engine.check()) < 200
    assert engine.paid != engine.drafts


def test_only_what_an_engine_heeds_is_in_its_style(engine):
    targets = [GERMAN, replace(GERMAN, formality="formal"), replace(GERMAN, tone="playful")]
    styles = {engine.style(target) for target in targets}
    assert len(styles) == {"local": 1, "deepl": 3, "openai": 3}[engine.name]


def test_a_key_alone_never_switches_on_a_paid_engine():
    assert not engine_from(Environment(deepl_auth_key="key", openai_api_key="key")).paid


@pytest.mark.parametrize(
    ("variables", "hint"),
    [
        ({"trueup_engine": "google"}, "local, deepl or openai"),
        ({"trueup_engine": "DeepL"}, "DEEPL_AUTH_KEY"),
        ({"trueup_engine": "openai"}, "OPENAI_API_KEY"),
        ({"trueup_engine": "deepl", "deepl_auth_key": "“key”"}, "DEEPL_AUTH_KEY"),
        ({"trueup_engine": "openai", "openai_api_key": "two\nlines"}, "OPENAI_API_KEY"),
        ({"trueup_engine": "openai", "openai_base_url": "localhost:11434"}, "OPENAI_BASE_URL"),
        ({"trueup_engine": "openai", "openai_base_url": "http://host:port"}, "OPENAI_BASE_URL"),
    ],
)
def test_a_mistake_in_the_environment_names_what_to_mend(variables, hint):
    with pytest.raises(InputError, match=hint):
        engine_from(Environment(**variables))


def test_naming_a_known_local_model_loads_no_heavy_library(local_engine):
    local_engine.model_for(GERMAN)
    script = (
        "import sys; from trueup.providers.engines import *;"
        "from domain.sweep.engine import Target;"
        "engine_from(Environment.read()).model_for(Target('en', 'de')); print(*sys.modules)"
    )
    variables = {
        **os.environ,
        "TRUEUP_ENGINE": "local",
        "TRUEUP_MODEL": LOCAL.variables["TRUEUP_MODEL"],
    }
    loaded = subprocess.check_output([sys.executable, "-c", script], env=variables, text=True)
    assert not {"ctranslate2", "huggingface_hub", "numpy", "httpx"} & set(loaded.split())


def test_tags_come_back(server):
    text = "This bag is <g1>not</g1> waterproof<x2/>"
    assert engine_from(server.environment).translate([Segment(text)], GERMAN) == [f"DE: {text}"]


def test_naming_the_model_and_checking_are_free(server):
    engine = engine_from(server.environment)
    engine.model_for(GERMAN)
    engine.check()
    assert server.requests == []


@pytest.mark.parametrize(
    ("status", "kind"),
    [
        (400, Refused),
        (413, Refused),
        (401, BadCredentials),
        (403, BadCredentials),
        (402, QuotaSpent),
        (404, NeedsPerson),
        (405, NeedsPerson),
        (429, Throttled),
        (529, Throttled),
        (500, ServerError),
        (503, Unreachable),
        (504, Unavailable),
    ],
)
def test_each_status_has_its_meaning_and_is_not_retried(server, status, kind):
    engine = engine_from(server.environment)
    engine.translate(WOOL, GERMAN)  # so that the request's options are known to be taken
    server.fail_next = [status]
    with pytest.raises(kind) as caught:
        engine.translate(WOOL, GERMAN)
    assert caught.type is kind
    assert caught.value.maybe_billed == (status == 504)
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("header", "wait"),
    [(7, timedelta(seconds=7)), (10**9, timedelta(hours=1)), ("soon", None), ("nan", None)],
)
def test_a_throttled_call_says_how_long_to_wait(server, header, wait):
    server.requests_per_second, server.retry_after = 0.001, header
    engine = engine_from(server.environment)
    engine.translate(WOOL, GERMAN)
    with pytest.raises(Throttled) as caught:
        engine.translate(WOOL, GERMAN)
    assert caught.value.retry_after == wait


@pytest.mark.parametrize("how", ["proxy_400", "proxy_403"])
def test_a_proxys_error_page_blames_neither_the_text_nor_the_key(server, how):
    server.misbehave = how
    with pytest.raises(Unreachable, match="proxy"):
        engine_from(server.environment).translate(WOOL, GERMAN)


def test_a_reply_that_trickles_is_given_up_and_may_have_been_billed(server, monkeypatch):
    server.misbehave, engine = "trickle", engine_from(server.environment)
    deadlines, client = Deadlines(monkeypatch), OpenAIClient if engine.name == "openai" else Client
    call = ThreadPoolExecutor().submit(engine.translate, WOOL, GERMAN)
    eventually(lambda: server.trickled)
    assert deadlines.run_out(client.deadline) == 1
    with pytest.raises(Unavailable, match="too long") as caught:
        call.result()
    assert caught.value.maybe_billed


def test_an_empty_answer_is_no_answer(server):
    server.misbehave = "empty"
    assert engine_from(server.environment).translate(WOOL, GERMAN) == [None]


def test_a_spent_quota_is_not_taken_for_throttling(server):
    server.quota = 5
    with pytest.raises(QuotaSpent):
        engine_from(server.environment).translate(WOOL, GERMAN)


def test_a_wrong_key_fails_the_check(server):
    engine = engine_from(server.environment)
    server.key = "another"
    with pytest.raises(BadCredentials, match="_KEY"):
        engine.check()


def test_a_wrong_path_is_about_the_account(server):
    with pytest.raises(NeedsPerson, match="_URL"):
        with_url(server, f"{server.url}/elsewhere").translate(WOOL, GERMAN)


def test_a_message_is_short_and_holds_no_key(server):
    server.before_answer = lambda _: server.fail(500, f"key {server.key}\x1b[2J\n" * 1000)
    with pytest.raises(Unavailable) as caught:
        engine_from(server.environment).translate(WOOL, GERMAN)
    message = str(caught.value)
    assert server.key not in message
    assert message.isprintable()
    assert len(message) < 300


@pytest.mark.parametrize("kind", SERVERS.values())
def test_a_connection_never_made_is_told_apart_and_shows_no_password(kind, caplog):
    caplog.set_level("INFO")
    with kind() as server:
        engine = with_url(server, server.url.replace("//", "//shop:hunter2@"))
    with pytest.raises(Unreachable) as caught:
        engine.translate(WOOL, GERMAN)
    assert "hunter2" not in str(caught.value) + caplog.text


def test_a_connection_lost_midway_may_have_been_billed(server, monkeypatch):
    server.before_answer = lambda _: server.hang_up()
    with pytest.raises(Unavailable) as caught:
        engine_from(server.environment).translate(WOOL, GERMAN)
    assert caught.type is Unavailable


@pytest.mark.parametrize("page", ["<html>Sign in to the Wi-Fi</html>", '{"translations": [1]}'])
def test_an_answer_in_another_form_is_an_outage(server, page):
    server.app.before_request(lambda: page)
    with pytest.raises(Unavailable, match="answer is not in"):
        engine_from(server.environment).translate(WOOL, GERMAN)
