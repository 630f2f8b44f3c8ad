"""Chromium against `trueup run`, with the simulated DeepL and Amazon behind it."""

import json
import re
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from tests.install import Install
from tests.servers import eventually, free_port
from tests.simulated.ads.amazon.server import SimulatedAmazon
from tests.simulated.deepl import SimulatedDeepL

SCRIPT = "<script>document.title = 'ran'</script>"
CATALOG = f"""Handle,Title,Body (HTML),Status
mug,Mug {SCRIPT},"<p>Holds <b>tea</b>.</p>{SCRIPT}<img src=/loaded onerror=alert(1)>",active
lamp,Oak lamp,"<p>A warm light.</p>
<p>See the <a href=""/care"">care guide</a>.</p>",active
stool,Pine stool,<p>Three legs.</p>,active
"""
PASSWORD = "correct horse"


@pytest.fixture(scope="module")
def service(tmp_path_factory, warm_python):
    with SimulatedDeepL() as deepl, SimulatedAmazon() as amazon:
        variables = deepl.variables | amazon.variables | {"TRUEUP_PASSWORD": PASSWORD}
        install = Install(tmp_path_factory.mktemp("service"), warm_python.start, **variables)
        port = free_port()
        # The nightly may be due, and must then leave the older days to the heal.
        install.run(
            "settings", "sweep_enabled=false", "languages=de", "review=always", "restate_days=1"
        )
        install.log = install.start("trueup", "run", "--port", port).log
        install.url = f"http://127.0.0.1:{port}"
        try:
            eventually(lambda: httpx.get(f"{install.url}/healthz"), ignoring=httpx.TransportError)
            yield install
        finally:
            install.close()


@pytest.fixture
def open_page(browser, service):
    contexts, complaints = [], []

    def opened(address, **options):
        credentials = {"username": "anyone", "password": PASSWORD}
        contexts.append(
            browser.new_context(base_url=service.url, http_credentials=credentials, **options)
        )
        page = contexts[-1].new_page()
        page.on("pageerror", complaints.append)
        page.on("console", lambda line: "Security Policy" in line.text and complaints.append(line))
        page.goto(address)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not complaints


def upload(page, text):
    file = {"name": "shop.csv", "mimeType": "text/csv", "buffer": text.encode()}
    page.get_by_label("Catalog file").set_input_files(file)
    page.get_by_role("button", name="Upload", exact=True).click()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator(".notice.good")).to_contain_text("Read")


def test_a_catalog_is_uploaded_swept_reviewed_by_keyboard_and_exported(open_page):
    page = open_page("/")
    expect(page.get_by_text("Automatic sweep: off (manual only)")).to_be_visible()
    page.get_by_role("link", name="Upload your catalog").click()
    upload(page, CATALOG)
    page.get_by_role("link", name="Go to the overview").click()
    page.get_by_role("button", name="Run sweep").click()
    expect(page.get_by_text("The sweep started 3 jobs.")).to_be_visible()

    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.get_by_role("link", name="6 fields to review").click()  # the page updates itself
    expect(page.get_by_role("heading", level=1)).to_have_text(f"Mug {SCRIPT}")
    expect(page.locator(".original .bold")).to_have_text("tea")
    assert page.locator("main script, main [src], main [onerror]").count() == 0
    assert page.title().startswith("Mug")
    assert not [url for url in requested if "loaded" in url]

    page.wait_for_load_state()
    page.keyboard.press("j")
    expect(page.get_by_role("heading", level=1)).to_have_text("Oak lamp")
    page.wait_for_load_state()
    for key in ("e", "Control+a"):
        page.keyboard.press(key)
    page.keyboard.type("Eichenlampe")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Pine stool")

    page.goto("/catalog/files")
    page.get_by_label("Format").select_option("jsonl")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    rows = map(json.loads, Path(download.value.path()).read_text().splitlines())
    lamp = [(row["translation"], row["state"]) for row in rows if row["key"] == "lamp"]
    german = '<p>DE: A warm light.</p>\n<p>DE: See the <a href="/care">care guide</a>.</p>'
    assert lamp == [("Eichenlampe", "fresh"), (german, "fresh")]

    for address in (
        "/",
        "/catalog",
        "/review",
        "/review/sentences",
        "/glossary",
        "/spend",
        "/settings",
    ):
        page.set_viewport_size({"width": 360, "height": 700})
        page.goto(address)
        assert page.locator("html").evaluate("html => html.scrollWidth") == 360, address

    # Live updates leave a selection and the focus alone.
    page.goto("/catalog")
    box = page.get_by_label("Select Pine stool")
    box.check()
    waiting = page.locator("#in-review").text_content()
    other = open_page("/review")
    other.get_by_role("button", name="Approve and next").click()
    expect(page.locator("#in-review")).not_to_have_text(waiting)
    expect(box).to_be_checked()
    expect(box).to_be_focused()


def test_s19_stalled_settings_are_refused_and_others_saved_without_javascript(open_page, service):
    page = open_page("/settings", java_script_enabled=False)
    page.get_by_text("Advanced").click()
    page.get_by_label("Batch").fill("0")
    page.get_by_label("Catch up").uncheck()
    page.get_by_role("button", name="Save settings").click()
    expect(page.get_by_role("alert")).to_contain_text("batch must be at least 1")
    expect(page.get_by_label("Catch up")).not_to_be_checked()
    page.get_by_label("Batch").fill("1.000")
    expect(page.locator("#batch:invalid")).to_have_count(1)
    page.get_by_label("Batch").fill("7")
    page.get_by_role("button", name="Save settings").click()
    expect(page.get_by_text("Saved: Batch; Catch up.")).to_be_visible()
    saved = service.json("settings")
    assert (saved["batch"], saved["catch_up"]) == (7, False)


def test_heal_now_fetches_a_day_and_the_calendar_follows(open_page):
    page = open_page("/spend")
    expect(page.locator(".calendar :is(.day-complete, .day-provisional)").first).to_be_visible()
    expect(page.locator(".calendar .day-in_flight")).to_have_count(0)
    missing = page.locator(".calendar .day-missing")
    oldest = page.locator(f"#{missing.first.get_attribute('id')}")
    page.get_by_role("button", name="Heal now").click()
    expect(page.get_by_text("A running worker fetches its reports")).to_be_visible()
    expect(oldest).to_have_class(re.compile("day-(complete|provisional)"))
    oldest.click()
    expect(page.get_by_role("region", name="Reports").get_by_text("stored")).to_have_count(6)


def test_a_phone_shows_the_whole_of_a_backfills_dates(open_page):
    page = open_page("/spend", viewport={"width": 360, "height": 700})
    assert page.get_by_label("First day").bounding_box()["width"] >= 150


def test_the_password_is_asked_for_and_never_logged(service):
    assert httpx.get(service.url, auth=("me", "a wrong guess")).status_code == 401
    assert httpx.get(service.url, auth=("me", PASSWORD)).status_code == 200
    assert not re.search(f"{PASSWORD}|wrong guess|Traceback", service.log.read_text())
