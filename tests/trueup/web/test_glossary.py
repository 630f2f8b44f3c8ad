from io import BytesIO

from domain.catalog.resources import ShopText
from domain.glossary.terms import Term
from tests.workbooks import write_workbook
from trueup.ledger.translation import glossary


def test_a_new_term_redoes_only_the_text_that_contains_it(site):
    site.set(languages="de")
    mug, lamp = site.stock("mug", "Tall mug"), site.stock("lamp", "Lamp")
    site.translate()
    forecast = site.post("/glossary", {"term": "mug", "language": "de", "translation": "Becher"})
    assert "<b>1 field</b>" in forecast
    assert (site.read(glossary.terms), site.entries(mug)["title"].state) == ([], "fresh")
    added = site.post("/glossary/confirmed", site.form_in(forecast))
    assert "1 machine-translated field will be redone" in added
    assert [site.entries(id_)["title"].state for id_ in (mug, lamp)] == ["stale", "fresh"]


def test_the_forecast_counts_current_languages_and_lists_peoples_text_without_the_term(site):
    site.set(languages="de,fr")
    mug = site.stock("mug", "Tall mug")
    site.stock("cup", "Short mug")
    site.translate()
    site.correct(mug, 0, "Hohe Tasse")
    site.set(languages="de")
    forecast = site.post("/glossary", {"term": "mug"})
    assert "<b>1 field</b>" in forecast
    assert "Hohe Tasse" in forecast
    assert f'href="/review/de/{mug}"' in forecast
    site.post("/glossary/confirmed", {"change": "[]"}, 400)


def test_the_forecast_also_checks_a_persons_field_that_does_not_pair(site):
    site.set(languages="de")
    theirs = ShopText("description", "de", "<p>Eine Tasse.</p><p>Hoch.</p><p>Blau.</p>")
    mug = site.stock("a", "Cup", "<p>A tall mug.</p>", translations=(theirs,))
    site.correct(mug, 2, "Sehr hoch.")
    assert "Eine Tasse. Sehr hoch. Blau." in site.post("/glossary", {"term": "mug"})


def test_terms_are_uploaded_searched_and_removed(either_site):
    site = either_site
    assert "Read 2 terms" in site.upload("/glossary/upload", "term;de\n<b>Oak;Eiche\nFernco;\n")
    found = site.get("/glossary?q=eiche")
    assert "&lt;b&gt;Oak" in found
    assert "Fernco" not in found
    site.post("/glossary/remove", {"term": "<b>Oak", "language": "de"})
    assert site.read(glossary.terms) == [Term("Fernco")]


def test_an_uploads_sheet_and_encoding_can_be_named(site, tmp_path):
    def upload(content, status=200, **choice):
        return site.post("/glossary/upload", {"file": (BytesIO(content), "mine"), **choice}, status)

    sheets = {"Old": [["term"], ["Oakco"]], "New": [["term"], ["Fernco"]]}
    book = write_workbook(tmp_path / "terms.xlsx", **sheets).read_bytes()
    assert "several sheets" in upload(book, 422)
    upload(book, sheet="New")
    upload("term\nŒuvre\n".encode("mac-roman"), encoding="mac-roman")
    assert site.read(glossary.terms) == [Term("Fernco"), Term("Œuvre")]


def test_a_refused_term_keeps_what_was_typed(site):
    page = site.post("/glossary", {"term": "mug", "translation": "Becher"}, 422)
    assert site.form_in(page)["translation"] == "Becher"
    assert "mine.csv" in site.upload("/glossary/upload", "term,translation\nmug,Becher\n", 422)
    assert site.read(glossary.terms) == []


def test_the_search_ignores_the_case_of_any_letter(either_site):
    either_site.upload("/glossary/upload", "term;de\noil;Öl\nsize;Größe\n")
    assert "Remove oil" in either_site.get("/glossary?q=öl")
    assert "Remove size" in either_site.get("/glossary?q=GRÖSSE")


def test_a_backtick_that_stands_for_an_apostrophe_is_kept_in_a_notice(site):
    assert "Saved “Men`s and Women`s”" in site.post("/glossary", {"term": "Men`s and Women`s"})
