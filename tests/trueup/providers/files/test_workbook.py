import csv
import shutil
import zipfile

import pytest
import xlsxwriter

from domain.catalog.resources import Kind
from domain.errors import InputError
from domain.field.states import Entry, State
from domain.glossary.terms import Term
from trueup.providers.files import (
    ExportFormat,
    ReadOptions,
    read_catalog,
    read_glossary,
    write_export,
)

HATS = [["id", "title"], [1, "Hat"]]


def found(file):
    return {each.key: ([text.text for text in each.texts], each.status) for each in file.resources}


def test_the_sheet_that_fits_is_read_with_its_ids_as_text(workbook):
    products = [
        ["Spring list"],
        [],
        ["", "id", "title", "description", "published"],
        ["", 17, "Café, “big”", '=one\r\n"two"', True],
        ["", "0042", 1.5, "", False],
        ["", 123456789012345, "Cap"],
    ]
    file = read_catalog(workbook(Notes=[["Read me"]], Products=products, Empty=[]), "a.xlsx")
    assert found(file) == {
        "17": (["Café, “big”", '=one\n"two"'], "active"),
        "0042": (["1.5", ""], "draft"),
        "123456789012345": (["Cap", ""], None),
    }
    assert file.notices == ("a.xlsx: read the sheet 'Products', and not 'Notes'",)


def test_an_id_keeps_the_zeros_that_its_cell_shows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "title"])
        for row, code in enumerate(["0000", "#,##0", "00"], 1):
            sheet.write_row(row, 0, [41 + row, "Hat"], book.add_format({"num_format": code}))
    assert list(found(read_catalog(tmp_path / "a.xlsx"))) == ["0042", "43", "44"]


def test_problems_name_the_sheet_and_the_spreadsheets_own_row(workbook):
    with pytest.raises(InputError, match="sheet 'Hats', row 5: a spreadsheet has rounded"):
        read_catalog(workbook(Hats=[[], [], *HATS, [12345678901234567, "Cap"]]))


def test_of_two_sheets_that_fit_the_user_chooses(workbook):
    path = workbook(Hats=HATS, Notes=[["Read me"]], Caps=[["id", "title"], [2, "Cap"]])
    with pytest.raises(InputError, match="several sheets: choose one of 'Hats', 'Caps'"):
        read_catalog(path)
    assert list(found(read_catalog(path, options=ReadOptions(sheet="caps")))) == ["2"]
    with pytest.raises(InputError, match="no sheet 'Mugs'"):
        read_catalog(path, options=ReadOptions(sheet="Mugs"))


def test_a_glossary_may_be_a_workbook(workbook):
    path = workbook(Hats=HATS, Terms=[["term", "de"], ["hat", "Mütze"], [501]])
    assert read_glossary(path) == [Term("hat", "de", "Mütze"), Term("501")]


def test_a_review_sheet_may_be_saved_as_a_workbook(workbook, tmp_path):
    entries = [Entry(Kind.PRODUCT, key, "title", "de", "Hat", "Hut", State.FRESH) for key in "12"]
    write_export(entries, tmp_path / "sheet.csv", ExportFormat.CSV)
    rows = list(csv.reader((tmp_path / "sheet.csv").read_text("utf-8-sig").splitlines()))
    rows[2][1], rows[2][5] = 2, "Mütze"
    [edit] = read_catalog(workbook(Review=rows)).edits
    assert (edit.place.key, edit.text) == ("2", "Mütze")


def test_an_opendocument_spreadsheet_is_read(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(f"<table:table-row>{(cell * 2).format(*row)}</table:table-row>" for row in HATS)
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as ods:
        ods.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        ods.writestr("META-INF/manifest.xml", "<manifest/>")
        ods.writestr("content.xml", f'<table:table table:name="Hats">{rows}</table:table>')
    assert found(read_catalog(tmp_path / "a.ods")) == {"1": (["Hat"], None)}


def test_a_workbook_that_unpacks_to_too_much_is_refused_unread(workbook, monkeypatch):
    path = workbook(Hats=HATS)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(2_000_000))
    monkeypatch.setattr("trueup.providers.files.workbook.MAX_UNPACKED_BYTES", 1_000_000)
    with pytest.raises(InputError, match="too large when unpacked"):
        read_catalog(path)


def test_a_stray_cell_in_the_far_corner_is_refused_and_ends_no_process(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "id")
        sheet.write("XFD1048576", "stray")
    with pytest.raises(InputError, match="cells far outside its table"):
        read_catalog(tmp_path / "a.xlsx")


def test_a_workbook_that_is_cut_off_is_refused(workbook, saved):
    with pytest.raises(InputError, match="is damaged"):
        read_catalog(saved(workbook(Hats=HATS).read_bytes()[:2000]))


@pytest.mark.parametrize("inline_strings", [False, True])
def test_a_large_sheet_is_read_in_slices_as_it_would_be_whole(
    tmp_path, monkeypatch, inline_strings
):
    rows = {0: ["List"], 2: ["", "note", "id", "title", "description"]}
    rows |= {n: ["", "a" * (n < 9), n, f"Hat </row> {n}", "Warm" * (n > 60)] for n in range(3, 80)}
    rows |= {200: ["", "", 200, "#N/A"], 201: ["", "", "last", "Cap"]}
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"constant_memory": inline_strings}) as book:
        book.add_worksheet("Notes").write("A1", "Read me")
        sheet = book.add_worksheet("Hats")
        for number, row in rows.items():
            sheet.write_row(number, 0, row)
    whole = read_catalog(tmp_path / "a.xlsx")
    assert (whole.count, "row 201: its title is skipped" in whole.notices[-1]) == (79, True)
    for size in (50, 700):
        monkeypatch.setattr("trueup.providers.files.workbook.SLICE_BYTES", size)
        sliced = read_catalog(tmp_path / "a.xlsx")
        assert (list(sliced.resources), sliced.notices) == (list(whole.resources), whole.notices)


def test_a_temporary_folder_with_no_room_for_a_slice_is_named(workbook, disk, monkeypatch):
    path = workbook(Hats=[HATS[0], *([n, f"Hat {n}"] for n in range(5_000))])
    (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - 50_000))
    monkeypatch.setenv("TMPDIR", str(disk))
    monkeypatch.setattr("trueup.providers.files.workbook.SLICE_BYTES", 200_000)
    with pytest.raises(InputError, match=r"temporary folder.*it is full"):
        read_catalog(path)
