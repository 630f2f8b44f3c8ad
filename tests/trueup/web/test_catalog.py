import re
from html import unescape

import pytest

from trueup.app.sweep import tick as sweep
from trueup.ledger.translation import jobs


def link(html, rel):
    found = re.search(rf'href="([^"]+)"[^>]* rel="{rel}"', html)
    return found and unescape(found[1])


def keys(html):
    return re.findall(r"· ([\w%-]+)</small>", html)


def act(site, action, rows, **more):
    """Through the page that shows the cost, as a person would."""
    shown = site.post(
        "/catalog/selection", {"action": action, "language": "de", "row": rows} | more
    )
    return shown, lambda: site.post("/catalog/selection/confirmed", site.form_in(shown))


def test_paging_keeps_the_filters_and_shows_each_match_once(either_site):
    site = either_site
    site.set(languages="de,fr")
    rows = "".join(f"p{n},{'Größe' if n % 2 else 'Plain'} {n}\n" for n in range(230))
    assert "230 new" in site.confirm(site.upload("/catalog/files", f"Handle,Title\n{rows}"))
    pages = [site.get("/catalog?language=fr&state=missing&q=GRÖSSE")]
    while address := link(pages[-1], "next"):
        pages.append(site.get(address))
    assert [key for page in pages for key in keys(page)] == [f"p{n}" for n in range(1, 230, 2)]
    assert keys(site.get(link(pages[2], "prev"))) == keys(pages[1])
    assert link(site.get(link(pages[1], "prev")), "prev") is None


def test_filters_tell_states_statuses_and_wildcards_apart(either_site):
    site = either_site
    site.set(languages="de")
    site.stock("done", "Mug")
    site.stock("changed", "Lamp")
    site.translate()
    site.stock("changed", "Oak lamp")
    site.stock("hidden", "100% wool", status="draft")
    for query, expected in {
        "state=fresh": ["done"],
        "state=stale": ["changed"],
        "state=missing&status=draft": ["hidden"],
        "status=active&q=lamp+oak": ["changed"],
        "q=%25": ["hidden"],
        "status=(categories)": [],
    }.items():
        assert keys(site.get(f"/catalog?{query}")) == expected, query


def test_a_bad_upload_is_refused_under_its_own_name(site):
    assert "mine.csv" in site.upload("/catalog/files", "Handle,Title\n", 422)
    assert "Choose a file" in site.post("/catalog/files", status=422)
    assert "There is no catalog yet" in site.get("/catalog")


def test_a_downloaded_sheet_comes_back_with_its_corrections(site):
    site.set(languages="de")
    mug = site.stock("mug", "Mug")
    site.translate()
    sheet = site.get("/catalog/export?format=csv").replace("DE: Mug", "Becher")
    preview = site.upload("/catalog/files", sheet)
    assert "Would take 1 edit" in preview
    assert "Took 1 edit" in site.confirm(preview)
    assert site.entries(mug)["title"].translation == "Becher"


@pytest.mark.parametrize("action", ["translate", "again"])
def test_translating_shows_its_cost_before_anything_is_sent(site, action):
    site.set(languages="de,fr")
    site.stock("mug", "Blue mug")
    if action == "again":
        site.translate()
    before = site.deepl.characters
    shown, confirm = act(site, action, site.rows(), everywhere="")
    assert site.read(jobs.in_flight) == 0
    assert "Started 2 jobs." in confirm()
    site.work()
    assert f"<dt>To send</dt><dd><b>{site.deepl.characters - before}</b>" in shown


def test_it_says_when_only_part_of_a_selection_fitted(site):
    site.set(languages="de", max_in_flight="2")
    for name in "abcde":
        site.stock(name, f"Mug {name}")
    shown, confirm = act(site, "translate", site.rows())
    assert "room for 2 jobs" in shown
    assert "Only 2 of 5 jobs fitted" in confirm()
    assert "Nothing was started" in confirm()


@pytest.mark.parametrize("action", ["approve", "accept"])
@pytest.mark.parametrize("changes", ["after the list", "after the preview", "as it is saved"])
def test_s20_a_bulk_action_leaves_out_a_source_that_changed(site, action, changes, monkeypatch):
    site.set(languages="de", review="always")
    mug, lamp = site.stock("mug", "Mug"), site.stock("lamp", "Lamp")
    site.translate()
    if action == "accept":
        site.stock("mug", "Big mug")
        site.stock("lamp", "Big lamp")

    def change():
        site.stock("lamp", "Candle")
        if action == "approve":
            sweep.tick(site.services, automatic=False)
            site.work()

    rows = site.rows()
    if changes == "after the list":
        change()
    shown, confirm = act(site, action, rows)
    if changes == "after the preview":
        change()
    if changes == "as it is saved":
        write = site.database.write

        def after_another_writer(topic):
            monkeypatch.setattr(site.database, "write", write)
            change()
            return write(topic)

        monkeypatch.setattr(site.database, "write", after_another_writer)
    assert "Left out 1 row whose source changed" in shown + confirm()
    assert site.entries(mug)["title"].state == "fresh"
    assert site.entries(lamp)["title"].state == ("review" if action == "approve" else "stale")


def test_accepting_does_not_approve_an_unread_draft(site):
    site.set(languages="de", review="always")
    mug = site.stock("mug", "Mug")
    site.translate()
    shown, confirm = act(site, "accept", site.rows(), back="//shop.example")
    confirm()
    assert "nothing to do" in shown
    assert "shop.example" not in shown
    assert site.entries(mug)["title"].state == "review"


def test_a_failing_item_shows_its_error_and_can_be_retried(either_site):
    site = either_site
    site.set(languages="de")
    mug = site.stock("mug", "Mug")
    site.deepl.refuse.add("Mug")
    site.translate()
    for address in ("/review/failing", f"/review/de/{mug}"):
        assert "This text cannot be translated" in site.get(address)
    site.deepl.refuse.clear()
    act(site, "translate", site.rows("/review/failing"))[1]()
    site.work()
    assert site.entries(mug)["title"].state == "fresh"
    assert "Nothing is failing" in site.get("/review/failing")


def test_the_search_box_says_which_language_it_searches(site):
    site.set(languages="de", source_language="fr")
    site.stock("mug", "Tasse")
    assert "Search French titles and keys" in site.get("/catalog")


def test_translating_again_at_a_closed_gate_says_why_and_no_more(site):
    site.set(languages="de")
    site.stock("mug", "Mug")
    site.translate()
    site.set(daily_characters="1")
    outcome = act(site, "again", site.rows())[1]()
    assert "Nothing was started" in outcome
    assert "Raise daily_characters." in outcome
    assert "goes on after midnight UTC.</p>" in outcome


def test_a_page_that_shows_a_cost_states_the_budget_once(site):
    site.set(languages="de")
    site.stock("a", "Wool coat")
    site.translate()
    site.set(formality="de:formal")
    page = site.get("/retranslate?language=de")
    assert ("Retries and checks" in page, page.lower().count("budget")) == (True, 1)
