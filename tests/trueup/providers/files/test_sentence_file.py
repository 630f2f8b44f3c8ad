from datetime import UTC, datetime

import pytest

from domain.errors import InputError
from domain.field.states import State, digest, sentence_id
from trueup.providers.files import ExportFormat, OutgoingUnit, sentence_file, write_sentences

SOURCE = "Wash it cold."
TOOLS = (
    'xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0" xmlns:mq="MQXliff" '
    'xmlns:m="http://www.memsource.com/mxlf/2.0"'
)
NEW_YEAR = datetime(2026, 1, 2, 3, 4, 5, tzinfo=UTC)


def our_id(letter, shown="DE: Wash it cold."):
    return f"trueup-{letter}-{digest(shown)}-{sentence_id(SOURCE):x}-"


def xliff(unit="", target="", after="", text="Kalt waschen.", id_="a", file="", header=""):
    return f"""<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2" {TOOLS}>
<file source-language="en" target-language="de" {file}><header>{header}</header><body><group>
<trans-unit id="{id_}" {unit}><source>{SOURCE}</source><target {target}>{text}</target>{after}
</trans-unit></group></body></file></xliff>"""


def xliff_2(segment="", id_="a", unit="", text="Kalt waschen."):
    return f"""<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="de">
<file id="f">
<unit id="{id_}" {unit}><segment {segment}><source>{SOURCE}</source><target>{text}</target>
</segment></unit></file></xliff>"""


def trados(*statuses, values=""):
    segments = "".join(f'<sdl:seg id="1" {each}>{values}</sdl:seg>' for each in statuses)
    return f"<sdl:seg-defs>{segments}</sdl:seg-defs>"


def entry(marks="", source="en", **texts):
    variants = "".join(
        f'<tuv xml:lang="{code.replace("_", "-")}"><seg>{text}</seg></tuv>'
        for code, text in ({source: SOURCE} | texts).items()
    )
    return f"<tu {marks}>{variants}</tu>"


def tmx(*entries):
    return f'<tmx version="1.4"><header srclang="en"/><body>{"".join(entries)}</body></tmx>'


@pytest.fixture
def read(tmp_path):
    def read(text, targets=("de",)):
        """Return the units that would be stored, by language, and the notices."""
        (tmp_path / "back").write_text(text)
        file = sentence_file.read(tmp_path / "back", "back", "en", targets)
        units = [(code, file.units[at]) for code, its in file.by_language.items() for at in its]
        assert len(dict(units)) == len(units)
        return dict(units), file.notices

    return read


EITHER_ID = pytest.mark.parametrize(
    "id_", ["a", our_id("t"), our_id("r"), our_id("n", "")], ids=["theirs", "t", "r", "n"]
)


@EITHER_ID
@pytest.mark.parametrize(
    ("marks", "named"),
    [
        ({"after": trados('conf="RejectedTranslation"')}, "RejectedTranslation"),
        ({"after": trados('conf="Draft"'), "target": 'state="translated"'}, "Draft"),
        ({"after": trados('conf="Translated"', 'conf="RejectedSignOff"')}, "RejectedSignOff"),
        ({"after": trados('origin="mt"')}, "NotTranslated"),
        ({"unit": 'm:confirmed="0" m:trans-origin="mt"'}, "unconfirmed"),
        ({"unit": 'mq:status="PartiallyEdited"'}, "PartiallyEdited"),
        ({"unit": 'mq:status="MachineTranslated"'}, "MachineTranslated"),
        ({"unit": 'approved="no"', "target": 'state="needs-review-translation"'}, ""),
        ({"target": 'state="needs-review-translation" state-qualifier="fuzzy-match"'}, ""),
        ({"target": 'state-qualifier="fuzzy-match"'}, "fuzzy-match"),
        ({"target": 'state="translated" state-qualifier="rejected-grammar"'}, "rejected-grammar"),
        ({"target": 'state="new"'}, "new"),
        ({"target": 'state="needs-adaptation"'}, "needs-adaptation"),
    ],
)
def test_what_a_tool_marks_as_not_finished_is_left_out_and_named(read, id_, marks, named):
    units, (notice,) = read(xliff(id_=id_, **marks))
    assert not units
    assert notice.startswith("back, line 3 was left out")
    assert f"not finished ({named}" in notice


@EITHER_ID
def test_an_initial_segment_of_xliff_2_is_not_finished(read, id_):
    units, (notice,) = read(xliff_2('state="initial"', id_))
    assert (units, "not finished (initial)" in notice) == ({}, True)
    assert read(xliff_2('state="translated"', id_))[0]["de"].text == "Kalt waschen."


@EITHER_ID
@pytest.mark.parametrize(
    "marks",
    [
        {},
        {"after": trados('conf="Translated" origin="mt"'), "target": 'state="needs-translation"'},
        {"after": trados('conf="ApprovedSignOff"')},
        {"unit": 'm:confirmed="1"', "target": 'state="needs-translation"'},
        {"unit": 'mq:status="ManuallyConfirmed"'},
        {"unit": 'approved="no"', "target": 'state="translated" state-qualifier="fuzzy-match"'},
        {"unit": 'approved="yes"', "target": 'state="needs-review-translation"'},
    ],
)
def test_what_a_translator_has_finished_is_a_persons(read, id_, marks):
    units, notices = read(xliff(id_=id_, **marks))
    assert (units["de"].text, units["de"].by_machine, notices) == ("Kalt waschen.", False, ())


def test_the_marks_that_we_exported_do_not_hold_an_edit_back_but_a_tools_own_draft_is_held(read):
    suggested = 'state="needs-review-translation" state-qualifier="mt-suggestion"'
    assert read(xliff(id_=our_id("r"), target=suggested))[0]
    assert read(xliff(id_=our_id("n", ""), target='state="needs-translation"'))[0]
    assert not read(xliff(id_=our_id("n", ""), target=suggested))[0]
    assert not read(xliff(id_=our_id("t"), target='state="needs-translation"'))[0]


@pytest.mark.parametrize(
    ("letter", "status", "approves"),
    [
        ("r", "Draft", False),
        ("r", "Translated", True),
        ("t", "Translated", False),
        ("t", "ApprovedTranslation", True),
    ],
)
def test_a_tools_own_status_approves_unchanged_text(read, letter, status, approves):
    back = xliff(id_=our_id(letter), text="DE: Wash it cold.", after=trados(f'conf="{status}"'))
    units, notices = read(back)
    assert (bool(units), notices) == (approves, ())


@pytest.mark.parametrize("struck", ['mtype="x-sdl-deleted"', 'mtype="x-mq-tc" mq:tctype="del"'])
def test_words_that_a_reviewer_struck_out_are_no_part_of_the_text(read, struck):
    text = f'<mrk {struck}>Heiß</mrk><mrk mtype="x-sdl-added">Kalt</mrk> waschen.'
    assert read(xliff(text=text))[0]["de"].text == "Kalt waschen."


@pytest.mark.parametrize("order", [1, -1])
def test_the_exact_language_wins(read, order):
    texts = dict([("de", "Genau."), ("de_DE", "Daheim."), ("de_CH", "Schweiz.")][::order])
    units, (notice,) = read(tmx(entry(**texts)))
    assert (units["de"].text, "'de-CH' is not among" in notice) == ("Genau.", True)
    units, _ = read(tmx(entry(**texts)), ("de", "de-CH"))
    assert [units[code].text for code in ("de", "de-CH")] == ["Genau.", "Schweiz."]


@pytest.mark.parametrize(
    ("theirs", "ours", "stands_in"),
    [
        *((*pair.split(), True) for pair in ("de_DE de", "DE de-DE", "fr_FR fr", "pt_PT pt")),
        *((*pair.split(), True) for pair in ("zh_CN zh-Hans", "zh_TW zh-Hant", "ar_SA ar")),
        *((*pair.split(), False) for pair in ("fr_CA fr", "de de-CH", "de_AT de-CH", "pt_BR pt")),
        *((*pair.split(), False) for pair in ("zh_TW zh", "sr_Latn sr", "es_419 es", "x_y de")),
    ],
)
def test_only_a_languages_home_region_stands_in_for_it(read, theirs, ours, stands_in):
    units, notices = read(tmx(entry(**{theirs: "Text."})), [ours])
    assert (list(units), len(notices)) == (([ours], 0) if stands_in else ([], 1))


def test_a_region_of_the_source_language_may_be_a_target(read):
    british = '<tuv xml:lang="en-GB"><seg>Wash it in the cold.</seg></tuv>'
    memory = tmx(entry(source="en_US").replace("<tuv", f"{british}<tuv"))
    unit = read(memory, ["en-GB"])[0]["en-GB"]
    assert (unit.source, unit.text) == (SOURCE, "Wash it in the cold.")


@pytest.mark.parametrize("order", [1, -1])
def test_the_newest_entry_of_a_memory_wins_unless_it_is_a_machines(read, order):
    entries = [
        entry('creationdate="20100101T000000Z" changedate="20260102T030405Z"', de="Neu."),
        entry('creationdate="20150101T000000Z"', de="Alt."),
        entry(de="Ohne Datum."),
        entry('changedate="20261231T000000Z" changeid="MT!"', de="Maschine."),
    ]
    unit = read(tmx(*entries[::order]))[0]["de"]
    assert (unit.text, unit.written_at) == ("Neu.", NEW_YEAR)


@EITHER_ID
@pytest.mark.parametrize(
    ("marks", "written_at"),
    [
        ({}, None),
        ({"file": 'date="2026-01-02T04:04:05+01:00"'}, NEW_YEAR),
        ({"file": 'date="last week"'}, None),
        ({"file": 'date="2015-01-01"', "unit": 'm:modified-at="1767323045000"'}, NEW_YEAR),
        ({"unit": 'mq:lastchangedtimestamp="2026-01-02T03:04:05Z"'}, NEW_YEAR),
        ({"unit": 'mq:lastchangedtimestamp="0001-01-01T00:00:00Z"'}, None),
        (
            {
                "after": trados(
                    'conf="Translated"',
                    values='<sdl:value key="modified_on">01/02/2026 03:04:05</sdl:value>',
                )
            },
            NEW_YEAR,
        ),
    ],
)
def test_a_unit_has_the_time_that_its_tool_or_its_file_gives(read, id_, marks, written_at):
    assert read(xliff(id_=id_, **marks))[0]["de"].written_at == written_at


@pytest.mark.parametrize("written_at", [NEW_YEAR, None])
def test_our_memory_keeps_the_time_of_a_translation(read, tmp_path, written_at):
    unit = OutgoingUnit("de", SOURCE, "", "Kalt.", State.FRESH, "", False, written_at=written_at)
    write_sentences([unit], tmp_path / "out.tmx", ExportFormat.TMX, "en", "")
    assert read((tmp_path / "out.tmx").read_text())[0]["de"].written_at == written_at


@EITHER_ID
def test_whitespace_is_layout_unless_it_is_preserved(read, id_):
    text, preserve = "Kalt\n      waschen,\xa0ja.", 'xml:space="preserve"'
    for back in (
        xliff(id_=id_, text=text),
        xliff_2(id_=id_, text=text),
        xliff(preserve, 'xml:space="default"', id_=id_, text=text),
    ):
        assert read(back)[0]["de"].text == "Kalt waschen,\xa0ja."
    for back in (xliff(id_=id_, text=text, file=preserve), xliff_2("", id_, preserve, text)):
        assert read(back)[0]["de"].text == text


def test_our_own_double_space_is_no_edit_when_a_tool_drops_xml_space(read):
    assert read(xliff(id_=our_id("t", "Kalt  waschen."), text="Kalt  waschen.")) == ({}, ())


def test_a_huge_skeleton_is_read_and_a_huge_sentence_is_named(read):
    skeleton = f"<skl><internal-file>{'QUJD' * 3_000_000}</internal-file></skl>"
    assert read(xliff(header=skeleton))[0]["de"].text == "Kalt waschen."
    units, (notice,) = read(xliff(text="Kalt " * 500_000))
    assert (units, "longer than 2,000,000 characters" in notice) == ({}, True)


def test_entities_that_multiply_are_refused_even_in_the_roots_attribute(read):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(7))
    with pytest.raises(InputError, match=r"entit"):
        read(f'<!DOCTYPE tmx [<!ENTITY e0 "ha">{entities}]><tmx version="&e7;"/>')


@pytest.mark.parametrize("second", ["", "<target/>"])
def test_a_unit_that_a_tool_has_split_is_named_if_only_part_of_it_is_translated(read, second):
    whole = xliff_2(id_=our_id("n", ""), text="Waschen").replace(SOURCE, "Wash it")
    split = whole.replace("</unit>", f"<segment><source> cold.</source>{second}</segment></unit>")
    assert read(split) == (
        {},
        ("back, line 3 was left out: only some of its segments are translated",),
    )
    assert read(split.replace("Waschen", "")) == ({}, ())


def test_a_memory_from_another_language_says_why_it_is_left_out(read):
    units, (notice,) = read(tmx(entry(source="fr", de="Kalt waschen.")))
    assert (units, notice.endswith("it has no text in your source language")) == ({}, True)
