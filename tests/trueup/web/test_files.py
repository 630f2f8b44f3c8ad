import re

from tests.workbooks import write_workbook
from trueup.app.files import uploads

FILES = "/catalog/files"
FIRST = "id,title\n1,Wool hat\n2,Oak stool\n3,Glass jug\n"


def figures(preview):
    return dict(re.findall(r"<dt>(New|Changed|Gone)</dt><dd><b>(\d+)", preview))


def test_an_upload_is_shown_first_and_can_remove_what_it_lacks(either_site):
    site = either_site
    preview = site.upload(FILES, FIRST)
    assert "Table of products" in preview
    assert "Wool hat" not in site.get("/catalog")
    assert "3 new" in site.confirm(preview)
    assert "upload it again" in site.confirm(preview, 422)

    second = "id,title\n1,Wool hat\n2,Ash stool\n4,Tin cup\n"
    preview = site.upload(FILES, second)
    assert figures(preview) == {"New": "1", "Changed": "1", "Gone": "1"}
    assert "1 new, 1 changed." in site.confirm(preview)
    assert "Glass jug" in site.get("/catalog")
    preview = site.upload(FILES, second)
    assert "lacks 4" in site.confirm(preview, 422, prune="1", heading="title", role="*key")
    assert "1 removed" in site.confirm(preview, prune="1")
    assert "Glass jug" not in site.get("/catalog")


def test_a_sheet_and_columns_are_chosen_and_the_columns_remembered(either_site, tmp_path):
    site, rows = either_site, [["Ref", "<b>Label"], [7, "Wool hat"]]
    book = write_workbook(tmp_path / "a.xlsx", Old=[["x"]], New=rows).read_bytes()
    columns = site.confirm(site.upload(FILES, book, 422), 422, action="read", sheet="New")
    assert "&lt;b&gt;Label" in columns
    chosen = {"heading": rows[0], "role": ["*key", "title"]}
    assert "1 new" in site.confirm(columns, sheet="New", **chosen)
    assert figures(site.upload(FILES, book)) == {"New": "0", "Changed": "0", "Gone": "0"}


def test_a_file_in_another_language_is_offered_as_that_language(site):
    text = "Teplá čepice z měkké vlny dobře chrání uši před větrem a hodí se na každý zimní výlet"
    preview = site.upload(FILES, f"id,title\n1,{text}\n".encode("cp1250"))
    assert "taken to be in Czech" in preview
    site.confirm(preview)
    assert text in site.get("/catalog")
    assert site.form("/settings")["source_language"] == "cs"


def test_another_catalog_needs_a_tick(site):
    site.confirm(site.upload(FILES, FIRST))
    preview = site.upload(FILES, "id,title\n1,Copper kettle\n2,Linen apron\n")
    assert "looks like another catalog" in preview
    assert "Nothing was changed" in site.confirm(preview, 422)
    assert "2 changed" in site.confirm(preview, replace="on")


def test_only_a_few_uploads_wait_and_a_token_names_nothing_else(site):
    for _ in range(uploads.KEPT_FILES + 2):
        preview = site.upload(FILES, FIRST)
    assert len(list((site.home / "uploads").iterdir())) == uploads.KEPT_FILES
    (site.home / "mine.csv").write_text(FIRST)
    assert "upload it again" in site.confirm(preview, 422, token="../mine.csv")


def test_a_refusal_is_shown_on_the_files_page_unless_its_address_is_at_fault(site):
    page = site.post("/catalog/files", status=422)
    assert ("Choose a file first" in page, "Upload or export" in page) == (True, True)
    assert "is not a day" in site.get("/catalog/files?since=soon", 422)
