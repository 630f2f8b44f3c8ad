"""Chromium against the editor, on a real ledger with the simulated DeepL."""

import re
from contextlib import contextmanager
from threading import Thread

import pytest
from playwright.sync_api import expect
from werkzeug import Request, Response
from werkzeug.serving import make_server

from domain.catalog.resources import Format, Kind, Origin, Resource, SourceText
from tests.servers import eventually
from trueup.app import marking
from trueup.app.review import searching
from trueup.app.sweep.jobs import work
from trueup.ledger.database import Topic
from trueup.ledger.translation import catalog, items, jobs

CARE = '<p>Wash it <b>cold</b>. See our <a href="/care">care guide</a> first.</p>'


@contextmanager
def serving(app):
    server = make_server("127.0.0.1", 0, app, threaded=True)
    Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield f"http://127.0.0.1:{server.port}"
    server.shutdown()


@pytest.fixture
def page(browser, site):
    site.set(languages="de", batch="500", max_in_flight="500")
    complaints = []
    with serving(site.client.application) as url, browser.new_context(base_url=url) as context:
        page = context.new_page()
        page.set_default_timeout(20_000)
        page.on("pageerror", complaints.append)
        page.on("console", lambda line: "Security Policy" in line.text and complaints.append(line))
        yield page
    assert not complaints


def stock(site, count, description=CARE, **more):
    texts = (SourceText("title", "Shirt"), SourceText("description", description, Format.HTML))
    shirts = [Resource(Kind.PRODUCT, f"shirt-{n}", texts, **more) for n in range(count)]
    with site.database.write(Topic.TRANSLATION) as connection:
        ids = catalog.store(connection, Origin.PLAIN_CSV, shirts, site.clock()).ids
    site.post("/sweep")
    work(site.services, [job.id for job in site.read(jobs.unfinished)])
    return ids


def descriptions(site, ids):
    eventually(lambda: not marking.owed(site.services))
    return {item.translations["de", "description"].text for item in site.read(items.load, ids)}


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def reword_the_link(page):
    """Type the sentence anew, and put its link around other words."""
    page.get_by_role("textbox", name="See our care guide").click()
    press(page, "Control+a")
    page.keyboard.type("Zuerst die Pflege lesen")
    press(page, *["ArrowLeft"] * len(" lesen"), *["Shift+ArrowLeft"] * len("Pflege"), "Control+1")
    expect(page.locator(".unsaved .text .link")).to_have_text("Pflege")


def test_a_sentence_that_200_products_share_is_corrected_undone_and_corrected_again(site, page):
    ids = stock(site, 200)
    machine = descriptions(site, ids)
    corrected = '<p>DE: Wash it <b>cold</b>. Zuerst die <a href="/care">Pflege</a> lesen</p>'
    site.deepl.texts.clear()
    page.goto(f"/review/de/{ids[7]}")

    reword_the_link(page)
    expect(page.get_by_role("button", name="Save in 200 fields")).to_be_visible()
    expect(page.get_by_role("button", name="Only here")).to_be_visible()
    assert not re.search("[<>]|href", page.locator("main").inner_text())
    press(page, "Enter")
    expect(page.get_by_text("Saved in 200 fields.")).to_be_visible()
    assert descriptions(site, ids) == {corrected}

    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("textbox", name="See our")).to_contain_text("DE: See our care guide")
    assert descriptions(site, ids) == machine

    reword_the_link(page)
    press(page, "Enter")
    expect(page.get_by_text("Saved in 200 fields.")).to_be_visible()
    stock(site, 200, CARE.replace("</p>", "</p><p>Never iron it.</p>"))
    assert descriptions(site, ids) == {corrected + "<p>DE: Never iron it.</p>"}
    assert site.deepl.texts == ["Never iron it."]


def test_marks_outlast_any_key_and_pasted_markup_stays_text(site, page):
    ids = stock(site, 2)
    page.goto(f"/review/de/{ids[0]}")
    box = page.get_by_role("textbox", name="Wash it cold")
    box.click()
    press(page, "End", *["Backspace"] * 7, "Home", "Delete", "Control+a", "Control+x", "Backspace")
    expect(box).to_have_text("")
    expect(box.locator(".mark")).to_have_count(2)
    page.keyboard.type("Kalt")
    press(page, "Enter")
    expect(page.get_by_text("left a link or a tag empty")).to_be_visible()
    expect(box).to_be_focused()
    press(page, "Escape")
    expect(box).to_have_text("DE: Wash it cold.")

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("""navigator.clipboard.write([new ClipboardItem({
        "text/html": new Blob(["<h1>Nur</h1><img src=x>"], {type: "text/html"}),
        "text/plain": new Blob([" Nur\\n< 30 & mild"], {type: "text/plain"})})])""")
    press(page, "End", "Control+v", "Control+b", "x", "Control+z")
    composing = page.context.new_cdp_session(page)
    composing.send(
        "Input.imeSetComposition", {"text": "て", "selectionStart": 1, "selectionEnd": 1}
    )
    composing.send("Input.insertText", {"text": "手"})
    press(page, "Shift+Enter")
    expect(page.get_by_text("Saved here.")).to_be_visible()
    assert "<b>cold</b>. Nur &lt; 30 &amp; mild手" in descriptions(site, ids[:1]).pop()
    assert "Nur" not in descriptions(site, ids[1:]).pop()


def test_typing_in_a_description_fires_no_shortcut_and_approving_saves_it(site, page):
    site.set(review="always")
    ids = stock(site, 2)
    page.goto(f"/review/de/{ids[0]}")
    page.locator(".original .bold").click()
    page.keyboard.type("jede Kante")
    expect(page.locator(".unsaved")).to_have_count(0)
    page.get_by_role("textbox", name="Wash it cold").click()
    press(page, "End")
    page.keyboard.type(" jede Kante")
    press(page, "Control+Enter")
    expect(page.get_by_text("Approved 2 fields")).to_be_visible()
    assert site.entries(ids[0])["title"].translation == "DE: Shirt"
    assert ". jede Kante DE: See" in descriptions(site, ids).pop()


def test_a_double_click_approves_one_product(site, page):
    site.set(review="always")
    ids = stock(site, 2)
    page.goto(f"/review/de/{ids[0]}")
    button = page.get_by_role("button", name="Approve and next")
    button.click()
    page.wait_for_url(f"**/{ids[1]}")
    button.hover()
    page.mouse.down(click_count=2)  # the second half, which arrives on the next page
    page.mouse.up(click_count=2)
    page.get_by_role("link", name="Sentences").click()
    assert [site.entries(id_)["title"].state for id_ in ids] == ["fresh", "review"]


def test_the_queue_is_read_with_enter_and_a_search_goes_on_by_itself(site, page, monkeypatch):
    ids = [site.stock(key, f"Shirt {key}", CARE) for key in "abc"]
    site.translate()
    page.goto("/review/sentences")
    press(page, "e", "Enter", "Enter")
    expect(page.get_by_text("Saved in 3 fields.")).to_have_count(2)
    assert site.read(items.load, ids[2:])[0].translations["de", "description"].lines[0].by.is_person
    monkeypatch.setattr(searching, "SECONDS_FOR_A_PAGE", 0)
    monkeypatch.setattr(searching, "RESOURCES_AT_ONCE", 1)
    page.goto("/review/sentences?q=DE")
    expect(page.locator("[data-further]")).to_have_count(0)
    expect(page.locator("[data-at]")).to_have_count(5)
    page.goto("/review/replace?language=de&q=Shirt&by=Hemd")
    expect(page.get_by_text("3 selected")).to_be_visible()
    page.get_by_role("button", name="Replace").click()
    expect(page.get_by_text("Replaced in 3 sentences.")).to_be_visible()


def test_the_picture_is_loaded_with_no_referrer(site, page):
    asked = []

    @Request.application
    def pictures(request):
        asked.append((request.path, request.referrer))
        return Response(status=404)

    with serving(pictures) as url:
        (id_,) = stock(site, 1, picture=f"{url}/shirt.jpg")
        page.goto(f"/review/de/{id_}")
    assert asked == [("/shirt.jpg", None)]


def test_a_colleagues_words_are_replaced_only_by_a_deliberate_press(page, site):
    (id_,) = stock(site, 1, "<p>Wash it cold.</p>")
    page.goto(f"/review/de/{id_}")
    site.correct(id_, 1, "Kalt waschen.")
    row = page.locator("[data-at]").nth(1)
    row.get_by_role("textbox").fill("Nur kalt waschen.")
    for _ in range(2):
        with page.expect_response(lambda answer: answer.status == 409):
            row.get_by_role("textbox").press("Enter")
        expect(row.get_by_role("alert")).to_contain_text("meanwhile to “Kalt waschen.”")
    assert descriptions(site, [id_]) == {"<p>Kalt waschen.</p>"}
    row.get_by_role("button", name="Replace their text with mine").click()
    expect(row.get_by_role("status")).to_contain_text("Saved")
    assert descriptions(site, [id_]) == {"<p>Nur kalt waschen.</p>"}
