"""The page tells its operator the truth, where they can see it."""

import re
from html import unescape
from threading import Event

import pytest
from flask import request
from playwright.sync_api import expect

from tests.black_box.operator import SOCKS, soon
from tests.shop_world import SqlOwner
from tests.simulated.hub import SimulatedHub, write_marian


def words(response):
    return " ".join(unescape(re.sub(r"<[^>]*>", "", response.text)).split())


def pages_one_click_away(page):
    links = re.findall(r'href="(/(?!static)[^"#]*)', page.get("/").text)
    return {link: words(page.get(unescape(link))) for link in set(links)}


@pytest.fixture
def owner(install, tmp_path):
    owner = SqlOwner(f"sqlite:///{tmp_path / 'shop.db'}", tmp_path)
    install.variables |= owner.variables
    owner.add(1, "Wool coat")
    return owner


@pytest.fixture
def settings_tab(install, browser):
    """The form on a phone, as a link to one setting opens it."""
    with browser.new_context(viewport={"width": 390, "height": 700}) as context:
        tab = context.new_page()
        tab.goto(f"{install.open_page('serve').base_url}/settings#lookback_days")
        yield tab


def save(tab, label, value):
    tab.get_by_label(label).fill(value)
    tab.get_by_role("button", name="Save settings").click()


def test_a_catalog_of_drafts_is_not_called_ready(install):
    install.translate(install.save("id,title,category,status\n1,Mug,Kitchenware,draft\n"))
    overview = words(install.open_page("serve").get("/"))
    assert re.findall(r"\d+% ready", overview) == []
    assert "No product is translated. Left out: 1 draft product." in overview


def test_the_result_of_saving_a_setting_is_in_sight(settings_tab):
    save(settings_tab, "Warn at", "400")
    expect(settings_tab.locator(".problem")).to_be_in_viewport()
    settings_tab.goto(f"{settings_tab.url.partition('#')[0]}#lookback_days")
    save(settings_tab, "Warn at", "4")
    expect(
        settings_tab.get_by_text(re.compile("^Saved.*(warning_days|Warn at)"))
    ).to_be_in_viewport()


def test_the_form_takes_half_a_minute_as_the_command_does(install, settings_tab):
    save(settings_tab, "Minutes between ticks", "0.5")
    soon(lambda: install.json("settings")["interval_minutes"], 0.5)


def test_a_refused_setting_is_explained_in_plain_words(install):
    refusal = words(install.open_page("serve").post("/settings", data={"lookback_days": "400"}))
    assert re.findall(r"Expected \S+ \S+ \d+", refusal) == []
    assert re.search(r"400 is not valid: .* 59", refusal)


def test_languages_may_be_given_by_name(install):
    install.open_page("serve").post("/settings", data={"languages": "German, French"})
    assert install.json("settings")["languages"] == ["de", "fr"]


def test_without_catch_up_no_work_is_promised_before_the_next_tick(install):
    install.run("settings", "languages=de", "batch=1", "max_in_flight=1", "catch_up=false")
    page = install.open_page("serve")
    install.run("import", install.catalog(SOCKS))
    page.post("/sweep")
    advice = words(page.post("/sweep"))
    assert re.findall("More follow as they finish", advice) == []
    assert "A later tick starts more" in advice


def test_a_notice_goes_with_its_cause(install):
    page = install.open_page("serve")
    assert "Set languages" in words(page.post("/sweep"))
    install.run("settings", "languages=de")
    assert re.findall("Set languages", words(page.get("/"))) == []


def test_it_says_that_a_model_is_downloading(install, tmp_path):
    write_marian(tmp_path / "model")
    downloading, answer = Event(), Event()
    with SimulatedHub() as hub:
        hub.models["Helsinki-NLP/opus-mt-en-de"] = tmp_path / "model"

        @hub.app.before_request
        def stall():
            if request.method == "GET" and request.path.endswith(".safetensors"):
                downloading.set()
                answer.wait(60)

        install.variables |= {name: str(tmp_path / name) for name in ("XDG_CACHE_HOME", "HF_HOME")}
        install.run("settings", "languages=de")
        install.run("import", install.catalog(["Wool hat"]))
        page = install.open_page(TRUEUP_ENGINE="local", HF_ENDPOINT=hub.url)
        assert downloading.wait(60)
        soon(lambda: re.findall("(?i)downloading", words(page.get("/"))), ["Downloading"])
        answer.set()


def test_publishing_can_be_previewed(install, owner):
    install.run("settings", "languages=de")
    page = install.open_page()
    soon(lambda: install.sweep_status()["unpublished"], 1)
    shown = pages_one_click_away(page)
    previews = [text for text in shown.values() if "would be written" in text]
    assert len(previews) == 1, sorted(shown)
    assert ("DE: Wool coat" in previews[0], owner.shown(1)) == (True, None)


def test_a_live_shops_cost_is_known_before_its_first_run(install, owner, deepl):
    install.run("settings", "languages=de", "sweep_enabled=false")
    page = install.open_page("serve")
    estimates = [link for link in pages_one_click_away(page) if "cost" in link]
    assert len(estimates) == 1
    counted = words(page.get(estimates[0], params={"languages": "de"}))
    assert (f"To send{len('Wool coat')}" in counted, deepl.requests) == (True, [])
