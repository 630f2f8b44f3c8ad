"""A German translator tries every way to French text, and to a bill."""

import csv
from io import StringIO

import pytest

from domain.glossary.terms import Term
from tests.trueup.web.test_access import routes
from trueup.app import glossary
from trueup.app.people import users

FRENCH = ("FR:", "French", "Chope", "théière")


@pytest.fixture
def shop(site):
    """An admin has worked in both languages. Anna is at the keyboard."""
    site.set(languages="fr,de", review="always", skip_checks="language")
    site.mug = site.stock("mug", "Tall mug", "<p>It holds hot tea. Wash it by hand.</p>")
    site.stock("cup", "Cup", "<p>Wash it by hand.</p>")
    glossary.save(site.services, [Term("teapot", "fr", "théière"), Term("Acme")])
    site.translate()
    site.admin = site.client = site.add_user("olga", "admin")
    french = site.sentences(f"/review/fr/{site.mug}")[0] | {"action": "save", "text": "Chope"}
    site.french_change = site.admin.post("/review/sentence?language=fr", data=french).json["change"]
    site.client = site.add_user("anna", "translator", "de")
    return site


def counts(site):
    return [tuple(vars(each).values()) for each in users.work_done(site.services, None, None)]


def test_no_page_shows_another_language_and_none_answers_for_one(shop):
    asked = {"q": "Chope", "by": "x", "id": shop.french_change, "format": "jsonl"}
    for route, method, address in routes(shop.client.application):
        if route.split()[1].startswith(("sign_in.", "probes.", "static")):
            continue
        for query in ({}, asked | {"q": ""}, asked):
            page = shop.client.open(address, method=method, query_string=query)
            shown = page.text.replace("Chope", "") if query.get("q") else page.text
            assert [word for word in FRENCH if word in shown] == [], route
        for named in ({"query_string": {"language": "fr"}}, {"data": {"language": "fr"}}):
            if address != "/" and (method == "POST" or "data" not in named):
                assert shop.client.open(address, method=method, **named).status_code == 403, route
        if "/de/" in address:
            in_french = shop.client.open(address.replace("/de/", "/fr/"), method=method)
            assert in_french.status_code == 403, route
    assert shop.sentences("/review/sentences?q=Chope") == []
    assert "Chope" in shop.admin.get(f"/review/changes?language=fr&id={shop.french_change}").text


@pytest.mark.parametrize("format_", ["csv", "jsonl", "xliff", "tmx"])
def test_a_download_holds_only_their_language(shop, format_):
    file = shop.get(f"/catalog/export?format={format_}&state=review,fresh")
    assert "DE: Tall mug" in file
    assert [word for word in FRENCH if word in file] == []


def test_they_undo_their_own_changes_and_no_others(shop):
    theirs = shop.correct(shop.mug, 0, "Hoher Becher")["change"]
    assert "only your own" in shop.post("/review/changes", {"change": shop.french_change})
    shop.act(
        shop.sentences(f"/review/de/{shop.mug}")[0], "undo", "", 422, change=shop.french_change
    )
    assert shop.entries(shop.mug, "fr")["title"].translation == "Chope"
    assert "· anna ·" in shop.get("/review/changes")
    assert "Undone" in shop.post("/review/changes", {"change": theirs})


def test_they_upload_a_sheet_in_their_language_and_nothing_else(shop):
    rows = list(csv.DictReader(StringIO(shop.admin.get("/catalog/export").text.lstrip("\ufeff"))))

    def sheet(*languages):
        file = StringIO()
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        for row in rows:
            edited = row["source"] == "Cup" and row["language"] in languages
            writer.writerow(row | {"translation": "Tasse"} if edited else row)
        return file.getvalue()

    assert "not only for German" in shop.upload("/catalog/files", sheet("de", "fr"), 422)
    assert "only an admin" in shop.upload("/catalog/files", "id,title\n9,Lamp\n", 422)
    memory = shop.admin.get("/catalog/export?format=tmx&language=fr").text
    assert "not only for German" in shop.upload("/catalog/files", memory, 422)
    shop.confirm(shop.upload("/catalog/files", sheet("de")))
    assert ("anna", "de", 1, 0) in counts(shop)


def test_they_keep_their_own_glossary_terms(shop, monkeypatch):
    assert "Acme" in shop.get("/glossary")
    shop.post("/glossary", {"term": "Oak"}, 403)
    shop.post("/glossary/remove", {"term": "Acme"}, 403)
    shop.upload("/glossary/upload", "term,language,translation\noak,fr,chêne\n", 403)
    forecast = shop.post("/glossary", {"term": "hand", "language": "de", "translation": "Hand"})
    change = shop.form_in(forecast)["change"]
    shop.post("/glossary/confirmed", {"change": change.replace('"de"', '"fr"')}, 403)
    with monkeypatch.context() as patch:
        patch.setattr(glossary, "MOST_REDONE_FOR_A_TRANSLATOR", 1)
        assert "only an admin" in shop.post("/glossary/confirmed", {"change": change}, 403)
    shop.post("/glossary/confirmed", {"change": change})
    assert [term.term for term in glossary.terms(shop.services)] == ["Acme", "hand", "teapot"]
    assert "“hand” (de)" in shop.admin.get("/users/log").text


def test_they_give_nothing_back_to_the_engine(shop):
    shop.correct(shop.mug, 0, "Hoher Becher")
    assert "Give back" not in shop.get(f"/review/de/{shop.mug}")
    shop.act(shop.sentences(f"/review/de/{shop.mug}")[0], "back", status=422)
    assert "Only an admin" in shop.post(f"/review/de/{shop.mug}/field", {"action": "back"}, 409)


def test_each_sentence_counts_once_as_written_or_as_approved(shop, clock):
    shop.correct(shop.mug, 0, "Becher")
    shop.correct(shop.mug, 0, "Hoher Becher")
    undone = shop.correct(shop.mug, 1, "Für Tee.")["change"]
    shop.post("/review/changes", {"change": undone})
    for address in (f"/review/de/{shop.mug}", f"/review/de/{shop.mug + 1}"):
        shop.post(address, shop.form(address))
    assert counts(shop) == [("anna", "de", 2, 4 + 4 + 1), ("olga", "fr", 2, 0)]
    assert "olga" not in shop.get("/users/work")
    assert "olga" in shop.add_user("fay", "finance").get("/users/work").text
    assert "No words" in shop.get("/users/work?from=2027-01-16&to=2027-01-31")
    shop.get("/users/work?from=2027-02-01&to=2027-01-01", 422)


def test_a_reviewer_sees_who_else_has_the_product_open(shop, clock):
    address = f"/review/de/{shop.mug}"
    assert "open too" not in shop.get(address)
    assert "anna (German) has this open too" in shop.admin.get(f"/review/fr/{shop.mug}").text
    shop.admin.get(address)
    assert shop.client.get(f"{address}/others").json == {"others": "olga has this open too."}
    shop.admin.get(f"/review/de/{shop.mug + 1}")
    assert "open too" not in shop.get(address)
    clock.advance(seconds=40)
    assert "open too" not in shop.admin.get(address).text
