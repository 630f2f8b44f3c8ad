import csv
import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.catalog.resources import Kind, fingerprint
from domain.errors import InputError
from domain.field.states import Entry, State
from domain.field.submissions import FieldEdit
from domain.field.wordings import Place
from trueup.providers.files import ExportFormat, ReviewSheet, read_catalog, write_export


def entry(translation="Hut", key="hat", state=State.REVIEW, source="Hat"):
    return Entry(Kind.PRODUCT, key, "title", "de", source, translation, state)


def edit(text, key="hat"):
    place = Place(Kind.PRODUCT, key, "title")
    return FieldEdit(
        language="de", text=text, from_file=True, place=place, source=fingerprint("Hat")
    )


@pytest.fixture
def exported(tmp_path):
    def export(*entries):
        write_export(entries, tmp_path / "sheet.csv", ExportFormat.CSV)
        with (tmp_path / "sheet.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return export


@pytest.fixture
def imported(saved):
    def load(*rows, encoding="utf-8-sig"):
        out = io.StringIO()
        writer = csv.DictWriter(out, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(rows)
        return read_catalog(saved(out.getvalue().encode(encoding, "replace")))

    return load


@pytest.fixture
def changed(exported, imported):
    """What is imported after some cells of an entry's row have changed."""
    return lambda entry, **cells: imported(exported(entry)[0] | cells)


def test_the_sheet_starts_with_the_mark_that_tells_excel_it_is_utf8(exported, tmp_path):
    exported(entry())
    assert (tmp_path / "sheet.csv").read_bytes().startswith(b"\xef\xbb\xbfkind,key,field,language")


def test_only_changed_cells_are_edits(exported, imported):
    hat, cap, bag = exported(entry(), entry("Kappe", "cap"), entry(None, "bag", State.MISSING))
    assert imported(bag, cap, hat) == ReviewSheet([])
    sheet = imported(hat | {"translation": "Mütze"}, cap, bag | {"translation": "Tasche"})
    assert sheet == ReviewSheet([edit("Mütze"), edit("Tasche", "bag")])


def test_s20_an_edit_is_for_the_source_that_was_exported(changed):
    assert changed(entry(), source="Cap", translation="Mütze").edits == [edit("Mütze")]


@pytest.mark.parametrize("word", ["fresh", "Approved "])
def test_changing_the_state_approves_the_text(changed, word):
    assert changed(entry(), state=word).edits == [edit("Hut")]
    assert changed(entry(state=State.FRESH), state=word).edits == []
    assert changed(entry(None, state=State.MISSING), state=word).edits == []


def test_no_cell_runs_as_a_formula_and_every_text_comes_back_exactly(exported, imported):
    text = st.text("=+-@'\",; \t\n1aä😍", min_size=1, max_size=6).filter(str.strip)

    @given(text, text)
    def check(translation, key):
        (row,) = exported(entry(translation, key, source=translation))
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row.values())
        assert imported(row) == ReviewSheet([])
        (approval,) = imported(row | {"state": "approved"}).edits
        assert (approval.place.key, approval.text) == (key, translation)

    check()


@pytest.mark.parametrize(
    ("text", "rewritten"),
    [
        ("1/2", "02. Jan"),
        ("3-4", "4-Mar"),
        ("007", "7"),
        ("1.50", "1,5"),
        ("4006381333931", "4.00638E+12"),
        ("true", "WAHR"),
        ("10:30", "10:30:00 AM"),
        ("+49", "49"),
        ("- weich", "- weich"),
        ("'s-Hertogenbosch", "s-Hertogenbosch"),
        ("eins\nzwei ", "eins\r\nzwei"),
    ],
)
def test_what_a_spreadsheet_does_to_a_cell_is_no_edit(changed, text, rewritten):
    assert changed(entry(text), translation=rewritten).edits == []
    assert changed(entry(text), translation=rewritten, state="fresh").edits[0].text == text.strip()


@pytest.mark.parametrize(("text", "typed"), [("8", "38"), ("1/2", "halb"), ("1.5 l", "1,5 l")])
def test_a_change_that_no_spreadsheet_makes_is_an_edit(changed, text, typed):
    assert changed(entry(text), translation=typed).edits == [edit(typed)]


@pytest.mark.parametrize(
    ("text", "cells", "notice"),
    [
        ("Hut", {"translation": " ", "state": "fresh"}, "emptied cell"),
        ("- weich", {"translation": "#NAME?"}, "spreadsheet's error"),
        ("ab" * 20_000, {"translation": ("ab" * 20_000)[:32_767], "state": "fresh"}, "too long"),
        ("1/2", {"translation": "2-Jan"}, "may have made '1/2' into '2-Jan'"),
        ("Hut", {"state": "ok"}, "write 'approved'"),
        ("Hut", {"translation": "Mütze", "mark": ""}, "'mark' is missing"),
    ],
    ids=range(6),
)
def test_a_change_that_is_not_taken_is_reported(changed, text, cells, notice):
    sheet = changed(entry(text), **cells)
    assert sheet.edits == []
    assert notice in sheet.notices[0]


@pytest.mark.parametrize("text", ["Ciepła czapka, ó", "帽子"])
def test_characters_lost_to_a_windows_encoding_are_no_edit(exported, imported, text):
    lossy, hat = exported(entry(text, "cap"), entry())
    sheet = imported(lossy, hat | {"translation": "Kappe"}, encoding="cp1252")
    assert sheet.edits == [edit("Kappe")]
    assert "save as CSV UTF-8" in sheet.notices[0]


@pytest.mark.parametrize(
    ("key", "rewritten"),
    [("007", "7"), ("8000000000001", "8E+12"), ("MAR-01", "1-Mar"), ("true", "TRUE"), ("帽", "?")],
)
def test_an_edit_reaches_its_product_though_the_key_was_rewritten(changed, key, rewritten):
    assert changed(entry(key=key), key=rewritten, translation="Neu").edits == [edit("Neu", key)]


@pytest.mark.parametrize("cells", [{"key": "cap"}, {"language": "fr"}])
def test_an_edit_on_a_row_that_now_names_another_text_is_refused(changed, cells):
    with pytest.raises(InputError, match=r"row 2: .* not as it was exported"):
        changed(entry(), translation="Neu", **cells)


def test_two_different_edits_of_one_text_are_refused(exported, imported):
    (row,) = exported(entry())
    with pytest.raises(InputError, match="row 3: row 2 has another edit"):
        imported(row | {"translation": "A"}, row | {"translation": "B"})


def test_a_sheet_without_its_marks_is_refused(exported, imported):
    (row,) = exported(entry())
    del row["mark"]
    with pytest.raises(InputError, match="no 'mark' column"):
        imported(row)


@pytest.mark.parametrize("start", ["Warm;", "Warm\n", "Warm\r\n", 'Warm;"'])
@pytest.mark.parametrize(
    "formula", ["=1+1", "@SUM(1)", "-2+cmd|' /C calc'!A0", "+WEBSERVICE (E2)", "-1&", "-'a.xls'!A1"]
)
def test_no_formula_starts_where_excel_expects_semicolons(
    exported, imported, tmp_path, start, formula
):
    (row,) = exported(entry(start + formula, source=start + formula))
    pieces = re.split(r"[;\r\n]", (tmp_path / "sheet.csv").read_text())
    assert not any(piece.lstrip('"').startswith(tuple("=+-@")) for piece in pieces)
    (approval,) = imported(row | {"state": "approved"}).edits
    assert approval.text == (start + formula).replace("\r", "")


@pytest.mark.parametrize(
    "text", ["Care:\n- Wash cold!\n- Cotton (80% organic)\n+ 2 pockets.", "Cold; -5 °C&nbsp;- dry"]
)
def test_bullets_and_signed_numbers_are_written_as_they_are(exported, text):
    assert exported(entry(text))[0]["translation"] == text
