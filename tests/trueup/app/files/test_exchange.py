import os
import re
from dataclasses import replace
from pathlib import Path

import pytest
from lxml import etree
from translate.storage import tmx, xliff

from domain.errors import InputError
from domain.field.states import State
from domain.people.launch import CatalogSelection
from tests.sweep_world import product
from trueup.app.files.exporting import export_catalog
from trueup.app.files.importing import ImportResult, import_file
from trueup.app.files.reading import read_file
from trueup.app.progress import unwatched

SCHEMAS = Path("/usr/share/php/Symfony/Component/Translation/Resources/schemas")
CARE = '<p>Wash it <a href="/care?a=1&amp;b=2">cold</a>. Salt &amp; {{ count }} more.</p>'
WASH = 'Wash it <g id="1" equiv-text="&lt;a href=&quot;/care?a=1&amp;amp;b=2&quot;&gt;">cold</g>.'
pytestmark = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


@pytest.fixture
def shop(sweep, tmp_path):
    sweep.store(*(product(key, f"The {key} hat", description=CARE) for key in ("red", "blue")))
    sweep.sweep()
    sweep.folder = tmp_path
    return sweep


def export(shop, name, languages=("de",), states=None, **more):
    path = shop.folder / name
    return export_catalog(
        shop.services, path, None, languages, states, unwatched, force=True, **more
    )


def take(shop, text, encoding="utf-8"):
    path = shop.folder / "back.xml"
    path.write_text(text, encoding)
    return import_file(shop.services, read_file(shop.services, path, "back"))


def with_target(text, source, target, state="translated"):
    pattern = rf"(<source>{re.escape(source)}</source>)<target.*?</target>"
    changed, count = re.subn(pattern, rf'\1<target state="{state}">{target}</target>', text)
    assert count == 1
    return changed


def descriptions(shop):
    return {shop.entry(key, field="description").translation for key in ("red", "blue")}


def memory_of(*units, header=""):
    body = "".join(
        f'<tu{more}><tuv xml:lang="EN-US"><seg>{source}</seg></tuv>'
        f'<tuv xml:lang="de-DE"><seg>{text}</seg></tuv></tu>'
        for source, text, more in units
    )
    return f'{header}<tmx version="1.4"><header srclang="en-US"/><body>{body}</body></tmx>'


def test_xliff_has_each_sentence_once_and_is_valid(shop):
    done = export(shop, "de.xlf")
    units = xliff.xlifffile.parsefile(str(done.out)).units
    assert [(unit.source, unit.target) for unit in units][:2] == [
        ("The red hat", "DE: The red hat"),
        ("Wash it cold.", "DE: Wash it cold."),
    ]
    assert (len(units), done.rows, done.words) == (4, 4, 12)
    assert "The red hat" in units[1].getnotes()
    if not SCHEMAS.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("XLIFF's schema is not installed")
    schema = (SCHEMAS / "xliff-core-1.2-strict.xsd").read_bytes()
    schema = re.sub(rb"http://[\w./]*/xml\.xsd", bytes(SCHEMAS / "xml.xsd"), schema)
    etree.XMLSchema(etree.fromstring(schema)).assertValid(etree.parse(done.out))


def test_xliff_holds_one_language_and_the_states_asked_for(shop):
    with pytest.raises(InputError, match="--to de"):
        export(shop, "all.xliff", ("de", "fr"))
    shop.store(product("new", "A new cap", description=CARE))
    assert export(shop, "de.xlf", states={State.MISSING}).rows == 3
    assert export(shop, "de.jsonl", states={State.MISSING}).rows == 2
    assert export(shop, "de.xlf", states={State.REVIEW}).rows == 0


def test_only_what_the_translator_changed_is_taken_and_it_reaches_every_copy(shop):
    sent, paid = export(shop, "de.xlf").out.read_text(), len(shop.deepl.texts)
    assert take(shop, sent).edits == 0
    target = '<mrk mtype="seg" mid="1"><g id="1">Kalt</g> waschen &amp; gut.</mrk>'
    back = with_target(sent, WASH, target, "needs-review-translation")
    assert [take(shop, back).edits for _ in range(2)] == [1, 0]
    (text,) = descriptions(shop)
    assert text.startswith('<p><a href="/care?a=1&amp;b=2">Kalt</a> waschen &amp; gut. DE: Salt')
    shop.sweep()
    assert len(shop.deepl.texts) == paid


def test_a_sentence_that_is_signed_off_leaves_review_and_no_other_does(shop):
    shop.set(review="always")
    shop.store(product("a", "A cap"), product("b", "A scarf"))
    shop.sweep()
    sent = export(shop, "de.xlf", states={State.REVIEW}).out.read_text()
    assert take(shop, with_target(sent, "A cap", "DE: A cap", "final")).edits == 1
    assert [shop.entry(key).state for key in "ab"] == ["fresh", "review"]


def test_a_few_words_that_were_only_copied_are_left_out_unless_they_were_sent_for_review(shop):
    shop.store(product("a", "Hand wash"))
    for state in ("missing", "review"):
        assert shop.entry("a").state == state
        sent = export(shop, f"{state}.xlf", states={State(state)}).out.read_text()
        taken = take(shop, with_target(sent, "Hand wash", "Hand wash", "translated")).edits
        assert taken == (state == "review")
        shop.deepl.answer = lambda text, _: text if "wash" in text else f"DE: {text}"
        shop.sweep()
    assert shop.entry("a").state == "fresh"


def test_a_unit_may_come_back_as_segments_of_xliff_2(shop):
    sent = export(shop, "de.xlf").out.read_text()
    id_ = re.search(rf'id="([^"]*)"[^>]*><source>{re.escape(WASH)}', sent)[1]
    back = f"""<?xml version="1.0" encoding="UTF-16"?>
    <xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en" trgLang="de-DE">
    <file id="f"><unit id="{id_}">
    <segment><source>Wash it</source><target order="3">waschen.</target></segment>
    <ignorable><source> </source></ignorable>
    <segment><source><sc id="7"/>cold<ec startRef="7"/>.</source>
    <target order="1"><pc id="7">Kalt</pc></target></segment>
    </unit></file></xliff>"""
    assert take(shop, back, "utf-16").edits == 1
    assert ">Kalt</a> waschen." in descriptions(shop).pop()


def test_a_broken_unit_is_named_and_the_others_are_taken(shop):
    before, sent = descriptions(shop), export(shop, "de.xlf").out.read_text()
    back = with_target(sent, WASH, "Kalt waschen.")
    back = with_target(back, "The red hat", "Die rote Mütze")
    back = with_target(back, "The blue hat", "Die blaue Mütze").replace("The blue hat<", "A hat<")
    imported = take(shop, back)
    assert (imported.edits, descriptions(shop)) == (1, before)
    assert sorted(re.findall(r"line (\d+) was left out", str(imported.notices))) == ["10", "12"]
    assert shop.entry("blue").translation == "DE: The blue hat"


def test_a_correction_made_meanwhile_outranks_the_file(shop):
    sent = export(shop, "de.xlf").out.read_text()
    shop.edit("red", "de", "Rotkäppchen", seen="The red hat")
    late = with_target(sent, "The red hat", "Der rote Hut")
    for text in (late, memory_of(("The red hat", "Der rote Hut", ""))):
        assert "their text stays" in take(shop, text).notices[0]
    assert shop.entry("red").translation == "Rotkäppchen"
    seen = with_target(export(shop, "de.xlf").out.read_text(), "The red hat", "Der rote Hut")
    assert take(shop, seen).edits == 1


def test_text_that_no_engine_has_seen_is_filled_in_for_nothing(shop):
    shop.set(languages=["de"])
    shop.store(product("new", "A new cap"))
    sent = export(shop, "de.xlf", states={State.MISSING}).out.read_text()
    take(shop, with_target(sent, "A new cap", "Eine neue Kappe"))
    shop.sweep()
    assert (shop.entry("new").state, shop.entry("new").translation) == ("fresh", "Eine neue Kappe")
    assert "A new cap" not in shop.deepl.texts


def test_tmx_holds_people_and_machines_apart_and_no_draft(shop):
    take(shop, memory_of(("Gone for good.", "Für immer weg.", "")))
    shop.set(review="always")
    shop.store(product("a", "A cap"))
    shop.sweep()
    out = export(shop, "all.tmx", ("de", "fr")).out
    pairs = [(unit.source, unit.target) for unit in tmx.tmxfile.parsefile(str(out)).units]
    assert len(pairs) == 9
    assert {("Gone for good.", "Für immer weg."), ("The red hat", "FR: The red hat")} < set(pairs)
    before = descriptions(shop)
    assert take(shop, out.read_text()) == ImportResult()
    assert descriptions(shop) == before
    assert not any(
        text.has_peoples_words for item in shop.items() for text in item.translations.values()
    )


def test_a_memory_replaces_machine_text_and_a_machines_units_only_fill_gaps(shop):
    link = '<bpt i="4">&lt;a&gt;</bpt>{}<ept i="4">&lt;/a&gt;</ept>'
    units = [
        (f"Wash it {link.format('cold')}.", f"{link.format('Kalt')} waschen.", ""),
        ("The red hat", "Der rote Hut", ' creationid="MT!"'),
        ("A new cap", "Eine neue Kappe", ' creationid="MT!"'),
    ]
    take(shop, memory_of(*units, header='<!DOCTYPE tmx SYSTEM "tmx14.dtd">'))
    shop.store(product("new", "A new cap"))
    shop.sweep()
    assert ">Kalt</a> waschen." in descriptions(shop).pop()
    assert shop.entry("red").translation == "DE: The red hat"
    assert shop.entry("new").translation == "Eine neue Kappe"


@pytest.mark.parametrize(
    ("header", "text", "cause"),
    [
        ("", "Hut</seg>", "not well-formed"),
        ("", "<hi>" * 300 + "</hi>" * 300, "not well-formed"),
        ('<!DOCTYPE tmx [<!ENTITY e SYSTEM "secret.txt">]>', "&e;", "never resolved"),
        ('<!DOCTYPE tmx [<!ENTITY e "Hut">]>', "&e;", "never resolved"),
        ('<!DOCTYPE tmx SYSTEM "tmx14.dtd">', "Ein&nbsp;Hut", "nbsp"),
    ],
)
def test_bad_xml_is_refused_and_changes_nothing(shop, header, text, cause):
    units = [("The red hat", "Der rote Hut", ""), ("The blue hat", text, "")]
    with pytest.raises(InputError, match=cause):
        take(shop, memory_of(*units, header=header))
    assert shop.entry("red").translation == "DE: The red hat"


def test_another_language_is_named(shop):
    back = with_target(export(shop, "de.xlf").out.read_text(), "The red hat", "Il cappello")
    italian = take(shop, back.replace('target-language="de"', 'target-language="it"'))
    assert (italian.edits, "'it' is not among" in italian.notices[0]) == (0, True)
    with pytest.raises(InputError, match="source_language is en"):
        take(shop, back.replace('source-language="en"', 'source-language="fr"'))


def test_an_undated_unit_replaces_only_an_undated_one(shop):
    def taken(text, year=None):
        date = f' changedate="{year}0101T000000Z"' if year else ""
        notices = take(shop, memory_of(("The red hat", text, date))).notices
        return shop.entry("red").translation, "no date" in str(notices)

    assert taken("Von 2015", 2015) == ("Von 2015", False)
    assert taken("Ohne Datum") == ("Von 2015", True)
    assert taken("Von 2010", 2010) == ("Von 2015", False)
    assert taken("Von 2020", 2020) == ("Von 2020", False)
    for text in ("Erste", "Zweite"):
        take(shop, memory_of(("The blue hat", text, "")))
    assert shop.entry("blue").translation == "Zweite"


def test_a_memory_of_a_selection_has_only_its_sentences_with_their_dates(shop):
    shop.store(replace(product("cap", "A cap"), tags=("spring",)))
    shop.sweep()
    dated = ' changedate="20200101T000000Z"'
    take(shop, memory_of(("A cap", "Eine Kappe", dated), ("The red hat", "Der rote Hut", "")))
    out = export(shop, "spring.tmx", selection=CatalogSelection(tags=("spring",))).out
    pairs = [(unit.source, unit.target) for unit in tmx.tmxfile.parsefile(str(out)).units]
    assert pairs == [("A cap", "Eine Kappe")]
    assert dated in out.read_text()


@pytest.mark.parametrize("name", ["de.xlf", "de.tmx"])
def test_stored_lines_give_the_same_file_as_fields_that_are_worked_out(shop, monkeypatch, name):
    take(shop, memory_of(("The red hat", "Der rote Hut", "")))
    shop.edit("blue", "de", "Blaukäppchen", seen="The blue hat")
    shop.store(product("size", "42"), product("new", "A new cap", description=CARE))
    quick = export(shop, name).out.read_text()
    monkeypatch.setattr("trueup.ledger.translation.stored_lines.of", lambda *_: {})
    assert export(shop, name).out.read_text() == quick


def test_a_memory_that_comes_back_unchanged_opens_no_field(shop, monkeypatch):
    take(shop, memory_of(("The red hat", "Der rote Hut", "")))
    sent = export(shop, "all.tmx", ("de", "fr")).out.read_text()
    monkeypatch.setattr("trueup.ledger.translation.items.load", None)
    assert take(shop, sent) == ImportResult()
