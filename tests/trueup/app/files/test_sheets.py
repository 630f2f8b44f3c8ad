import pytest
from python_calamine import CalamineWorkbook

from domain.errors import InputError
from tests.sweep_world import product
from trueup.app.files.exporting import export_catalog
from trueup.app.files.importing import import_file
from trueup.app.files.reading import read_file
from trueup.app.progress import unwatched

RED, BLUE = "DE: The red hat", "DE: The blue hat"


@pytest.fixture
def sheet(sweep, tmp_path):
    link = '<p>Wash it <a href="/care">cold</a>.</p>'
    sweep.store(*(product(key, f"The {key} hat", description=link) for key in ("red", "blue")))
    sweep.sweep()
    path = tmp_path / "sheet.csv"
    export_catalog(sweep.services, path, None, ["de"], None, unwatched, force=False)
    exported = path.read_text()

    def take(changes, name="sheet.csv"):
        text = exported
        for old, new in changes.items():
            text = text.replace(old, new)
        path.write_text(text)
        import_file(sweep.services, read_file(sweep.services, path, name))
        return [sweep.entry(key).translation for key in ("red", "blue")]

    return take


def test_a_sheet_may_be_edited_and_imported_again(sheet):
    assert sheet({RED: "Rot", BLUE: "Blau"}) == ["Rot", "Blau"]
    assert sheet({RED: "Röter", BLUE: "Blau"}) == ["Röter", "Blau"]
    assert sheet({RED: "Rot"}) == ["Röter", "Blau"]  # an earlier copy


def test_a_colleagues_copy_takes_no_edit_back(sheet):
    assert sheet({RED: "Rot"}) == ["Rot", BLUE]
    assert sheet({}, "copy.csv") == ["Rot", BLUE]
    assert sheet({BLUE: "Blau"}) == ["Rot", "Blau"]
    assert sheet({RED: "Rot"}) == ["Rot", "Blau"]


def test_every_broken_edit_is_named_with_its_row(sheet):
    with pytest.raises(InputError, match=r"^row 3: .*\nrow 5: "):
        sheet({'DE: Wash it <a href=""/care"">cold</a>': "Kalt waschen"})


def test_a_workbook_keeps_every_cell_as_text_and_reads_back_unchanged(sweep, tmp_path):
    titles = {"0042": "=1+1 hats", "8000000000001": "<r>Wool</r> hat", "long": "Word, " * 6000}
    sweep.deepl.answer = lambda text, _: text.replace("hat", "Hut").replace("Word", "Wort")
    sweep.store(*(product(key, title) for key, title in titles.items()))
    sweep.sweep()
    path = tmp_path / "sheet.xlsx"
    export_catalog(sweep.services, path, None, ["de"], None, unwatched, force=False)
    rows = (
        CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    )
    assert [(row[1], row[4].strip()) for row in rows[1:3]] == list(titles.items())[:2]
    assert read_file(sweep.services, path).edits == []
