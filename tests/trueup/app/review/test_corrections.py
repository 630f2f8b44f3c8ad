"""A sentence is corrected once, and the correction holds everywhere."""

from dataclasses import replace

import pytest

from domain.catalog.resources import Kind, Origin, Resource, ShopText, SourceText, fingerprint
from domain.errors import InputError
from domain.field.approving import Approval
from domain.field.events import Refreshed
from domain.field.snapshots import Recovered, Snapshot, SnapshotLine
from domain.field.states import sentence_id
from domain.field.submissions import Refusal
from domain.glossary.terms import Term
from tests.corrected_shop import CARE, Shop, approve, take_units
from tests.simulated.openai import SimulatedOpenAI
from tests.sweep_world import product
from trueup.app import glossary
from trueup.app.review import (
    approving,
    changes,
    editor,
    searching,
    selection,
    submitting,
)
from trueup.ledger.translation import wordings
from trueup.ledger.translation.editing import editing

MACHINE = "<p>DE: Wash it cold. DE: Dry it flat.</p>"
CORRECTED = "<p>DE: Wash it cold. Liegend trocknen.</p>"


@pytest.fixture
def shop(database, clock, deepl):
    shop = Shop(database, clock, deepl)
    shop.set(languages=["de"])
    return shop


def test_a_correction_reaches_every_copy_for_free_and_only_a_new_sentence_is_billed(shop):
    shop.put("abc")
    shop.deepl.texts.clear()
    assert editor.fields(shop.services, shop.item("a"), "de")[1].rows[1].reach == 3
    change = shop.correct("a", 1, "Liegend trocknen.")
    assert {shop.shown(key) for key in "abc"} == {("fresh", CORRECTED)}
    shop.undo(change)
    assert {shop.shown(key) for key in "abc"} == {("fresh", MACHINE)}
    shop.correct("b", 1, "Liegend trocknen.")
    shop.put("abc", CARE.replace("</p>", " Never iron it.</p>"))
    expected = CORRECTED.replace("</p>", " DE: Never iron it.</p>")
    assert {shop.shown(key) for key in "abc"} == {("fresh", expected)}
    assert shop.deepl.texts == ["Never iron it."]
    history = changes.of_row(shop.services, "de", shop.pairs("a")[1])
    assert [
        (it.wordings[0].text, it.wordings[0].replaced_author, bool(it.change.undone_by))
        for it in history
    ] == [
        ("Liegend trocknen.", "deepl", False),
        ("Liegend trocknen.", "deepl", True),
    ]


def test_only_here_outlasts_a_correction_for_everywhere_and_can_be_undone(shop):
    shop.put("ab")
    here = shop.correct("a", 1, "Nur hier.", everywhere=False)
    assert shop.shown("b") == ("fresh", MACHINE)
    shop.correct("b", 1, "Liegend trocknen.")
    assert "Nur hier." in shop.shown("a")[1]
    shop.undo(here)
    assert shop.shown("a") == ("fresh", CORRECTED)
    with pytest.raises(InputError, match="undone already"):
        shop.undo(here)


def test_undoing_a_second_correction_brings_back_the_first(shop):
    shop.put("ab")
    shop.correct("a", 1, "Liegend trocknen.")
    second = shop.correct("b", 1, "Flach trocknen.")
    assert "Flach" in shop.shown("a")[1]
    shop.undo(second)
    assert {shop.shown(key) for key in "ab"} == {("fresh", CORRECTED)}


def test_a_sentence_that_no_engine_saw_is_translated_once_it_is_given_back(shop):
    shop.put("a", "<p>Wash it cold.</p>")
    pair = ("Dry it flat.", "Liegend trocknen.")
    assert take_units(shop.services, pair).taken == 1
    shop.put("b")
    assert (shop.shown("b"), "Dry it flat." in shop.deepl.texts) == (("fresh", CORRECTED), False)
    shop.correct("b", 1, None)
    assert shop.shown("b")[0] == "stale"
    shop.sweep()
    assert shop.shown("b") == ("fresh", MACHINE)


def test_a_correction_keeps_each_fields_own_link(shop):
    for key in "ab":
        shop.put(key, f'<p>Read <a href="/{key}">our guide</a> first.</p>')
    with pytest.raises(InputError, match="empty"):
        shop.correct("a", 0, "Lies <g1></g1> zuerst.")
    shop.correct("a", 0, "Neu hier? Lies <g1>Rat &amp; Tat</g1>.")
    assert shop.shown("b") == ("fresh", '<p>Neu hier? Lies <a href="/b">Rat &amp; Tat</a>.</p>')


def test_an_option_value_is_corrected_only_in_its_own_sense(shop):
    senses = (SourceText("colour", "Cream", context="color"), SourceText("title", "Cream"))
    shop.store(*(Resource(Kind.PRODUCT, key, senses) for key in "ab"))
    shop.sweep()
    shop.take(shop.row("a", "DE: Cream", "Cremeweiß", "colour"))
    assert [shop.shown("b", name)[1] for name in ("colour", "title")] == ["Cremeweiß", "DE: Cream"]
    memory = [("Cream", "Creme")]
    take_units(shop.services, *memory, context=None)
    assert [shop.shown("b", name)[1] for name in ("colour", "title")] == ["Cremeweiß", "Creme"]


def test_a_sheets_rows_do_not_undo_each_other(shop):
    shop.put("abcd")
    rows = [
        shop.row("a", "DE: Dry it flat.", "Liegend trocknen."),
        shop.row("b", "DE: Wash it cold.", "Kalt waschen."),
        shop.row("c", "DE: Dry it flat.", "Flach trocknen."),
    ]
    assert [shop.take(row) for row in rows[:2]] == [(1, [])] * 2
    both = ("fresh", "<p>Kalt waschen. Liegend trocknen.</p>")
    assert {shop.shown(key) for key in "abcd"} == {both}
    assert shop.take(*rows) == (1, [])
    assert (shop.shown("a"), shop.shown("c")[1]) == (both, "<p>Kalt waschen. Flach trocknen.</p>")


def test_a_sheet_with_broken_rows_names_each_and_changes_nothing(shop, monkeypatch):
    monkeypatch.setattr(submitting, "AT_ONCE", 1)
    shop.put("abc")
    rows = [shop.row("a", "DE: Dry", "Dry"), *(shop.row(key, "</p>", "</b>") for key in "bc")]
    with pytest.raises(InputError, match=r"(?s)'b'.*'c'"):
        shop.take(*rows)
    assert shop.shown("a") == ("fresh", MACHINE)


def test_the_machines_sentences_stay_the_machines_after_an_edit(shop):
    ids = shop.put("a")
    shop.take(shop.row("a", "DE: Dry it flat.", "Liegend trocknen."))
    shop.deepl.answer = lambda text, _: "Kalt waschen, bitte."
    selection.translate_again(shop.services, shop.settings, ids)
    shop.work()
    assert shop.shown("a") == ("fresh", "<p>Kalt waschen, bitte. Liegend trocknen.</p>")


def test_a_copy_stays_in_review_until_all_that_waits_in_it_is_corrected(shop):
    shop.set(review="always")
    shop.put("ab")
    shop.correct("a", 1, "Liegend trocknen.")
    assert shop.shown("b") == ("review", CORRECTED)
    change = shop.correct("a", 0, "Kalt waschen.")
    assert shop.shown("b")[0] == "fresh"
    shop.undo(change)
    assert shop.shown("b") == ("review", CORRECTED)


def test_a_persons_sentence_waits_when_its_source_changes_and_the_suggestion_keeps_the_others(shop):
    shop.put("a", "<p>Wash it cold. Holds 5 cups.</p>")
    shop.correct("a", 0, "Kalt waschen.", everywhere=False)
    shop.correct("a", 1, "Fasst 5 Tassen.")
    ids = shop.put("a", "<p>Wash it cold. Holds 6 cups.</p>")
    entry = shop.entry("a", field="description")
    assert (entry.state, entry.translation, entry.suggestion) == (
        "review",
        "<p>Kalt waschen. Fasst 5 Tassen.</p>",
        "<p>Kalt waschen. DE: Holds 6 cups.</p>",
    )
    assert [bool(each.waits) for each in shop.pairs("a")] == [False, True]
    assert approve(shop.services, ids, Approval.BY_KEY) == 0  # it has the old number
    shop.take(shop.row("a", entry.translation, entry.suggestion))
    assert shop.shown("a") == ("fresh", entry.suggestion)
    assert [each.author for each in shop.pairs("a")] == ["person", "deepl"]


def test_a_source_that_changes_back_frees_the_persons_sentence(shop):
    shop.put("a")
    shop.correct("a", 1, "Liegend trocknen.", everywhere=False)
    shop.put("a", CARE.replace("flat", "slowly"))
    assert shop.shown("a") == ("review", CORRECTED)
    shop.put("a")
    assert shop.shown("a") == ("fresh", CORRECTED)


@pytest.mark.parametrize("name", ["Acme", "Acme socks"])
def test_a_correction_survives_a_name_joining_the_glossary(shop, name):
    shop.put("ab", "<p>Acme socks</p><p>Acme is good.</p>")
    shop.correct("a", 0, "Acme-Socken")
    glossary.save(shop.services, [Term(name)])
    shop.sweep()
    assert {shop.shown(key) for key in "ab"} == {
        ("fresh", "<p>Acme-Socken</p><p>DE: Acme is good.</p>")
    }


def test_a_whole_field_can_be_undone_or_given_back(shop):
    shop.put("a")
    shop.take(shop.row("a", MACHINE, "<p>Kalt waschen und liegend trocknen.</p>"))
    assert shop.pairs("a") is None
    (change,) = changes.latest(shop.services, "de", 0, None)
    again = shop.undo(change.id)
    assert shop.shown("a") == ("fresh", MACHINE)
    shop.undo(again)
    assert shop.shown("a") == ("fresh", "<p>Kalt waschen und liegend trocknen.</p>")
    shop.edit("a", "de", None, CARE, "description")
    assert shop.shown("a") == ("fresh", MACHINE)


def test_the_queue_has_the_widest_sentences_first_and_loses_those_that_are_corrected(shop):
    shop.put("ab")
    shop.put("c", "<p>Dry it flat.</p>")

    def queue(corrected=False):
        return searching.by_reach(shop.services, "de", 0, corrected=corrected).rows

    first, second, *_ = queue()
    assert (first.text, first.reach, second.source) == ("DE: Dry it flat.", 3, "Wash it cold.")
    shop.correct("a", 1, "Liegend trocknen.")
    assert queue()[0].id == second.id
    assert [(each.text, each.reach) for each in queue(corrected=True)] == [("Liegend trocknen.", 3)]
    found = searching.search(shop.services, "de", "LIEGEND  trock").rows
    assert found == queue(corrected=True)
    with shop.database.read() as connection:
        assert wordings.examples(connection, "de") == (("Dry it flat.", "Liegend trocknen."),)


def test_the_shops_translations_seed_the_memory_but_replace_nothing(shop):
    shop.put("a", "<p>Dry it flat.</p>")
    theirs = ShopText("description", "de", "<p>Kalt waschen.</p><p>Flach trocknen.</p>")
    source = "<p>Wash it cold.</p><p>Dry it flat.</p>"
    shop.store(product("b", description=source, translations=(theirs,)))
    shop.put("c", "<p>Wash it cold.</p>")
    assert shop.shown("c") == ("fresh", "<p>Kalt waschen.</p>")
    assert "Wash it cold." not in shop.deepl.texts
    assert [shop.shown(key)[1] for key in "ab"] == ["<p>DE: Dry it flat.</p>", theirs.text]


def test_an_edit_made_in_the_shop_leaves_the_other_sentences_the_machines(shop):
    shop.put("ab")
    for text in (MACHINE, CORRECTED):
        read = product("a", description=CARE, translations=(ShopText("description", "de", text),))
        shop.store(read, origin=Origin.SQL)
    assert [each.author for each in shop.pairs("a")] == ["deepl", "person"]
    assert [shop.shown(key) for key in "ab"] == [("fresh", CORRECTED), ("fresh", MACHINE)]


def test_importing_an_earlier_export_does_not_undo_a_glossary_fix(shop):
    parka = product("a", "Blue parka")
    shop.store(parka)
    shop.sweep()
    exported = replace(parka, translations=(ShopText("title", "de", shop.shown("a", "title")[1]),))
    glossary.save(shop.services, [Term("parka", "de", "Anorak")])
    shop.sweep()
    shop.store(exported)
    assert shop.shown("a", "title") == ("fresh", "DE: Blue Anorak")


def test_a_glossary_change_counts_after_translate_now(shop):
    selection.translate_now(shop.services, shop.settings, shop.store(product("a", "Blue parka")))
    shop.work()
    added = [Term("parka", "de", "Anorak")]
    assert glossary.forecast(shop.services, added).fields == 1
    glossary.save(shop.services, added)
    assert shop.shown("a", "title")[0] == "stale"


def test_the_forecast_counts_current_languages_and_lists_peoples_text_that_breaks_a_term(shop):
    shop.set(languages=["de", "fr"])
    shop.store(product("a", "Blue Acme parka"), product("b", "Red Acme parka"))
    shop.sweep()
    shop.set(languages=["de"])
    shop.correct("b", 0, "Roter Parka", field="title")
    found = glossary.forecast(shop.services, [Term("Acme")])
    assert (found.fields, [each.text for _, each in found.broken]) == (1, ["Roter Parka"])
    assert glossary.terms(shop.services) == []


def test_no_way_of_approving_but_the_editor_passes_a_failed_check(shop):
    shop.deepl.answer = lambda text, _: f"DE: {text.replace('500', '50')}"
    ids = shop.put("a", "<p>It holds 500 ml.</p>")
    for how in set(Approval) - {Approval.IN_EDITOR}:
        assert approve(shop.services, ids, how) == 0
    assert approve(shop.services, ids, Approval.IN_EDITOR) == 1


def test_changing_the_source_language_redoes_the_machines_text_alone(shop):
    shop.put("a")
    shop.correct("a", 1, "Liegend trocknen.")
    shop.deepl.texts.clear()
    shop.set(source_language="nl")
    shop.sweep()
    assert sorted(shop.deepl.texts) == ["The a product", "Wash it cold."]
    assert shop.shown("a") == ("fresh", CORRECTED)


def test_a_draft_of_the_fallback_model_is_never_approved_unread(shop):
    shop.services.engine.drafts = True
    shop.services.engine.model_for = lambda _: "google-t5/t5-small"
    shop.put("a", "")
    shop.services.engine.is_rough = lambda _: True
    ids = shop.put("a")
    assert approve(shop.services, ids, Approval.UNREAD) == 1
    assert [shop.shown("a", name)[0] for name in ("title", "description")] == ["fresh", "review"]
    assert "t5-small" in next(iter(approving.still_waiting(shop.services, ids, None)))
    shop.store(product("a", description=CARE.replace("cold", "warm")))
    assert approve(shop.services, ids, Approval.AS_CURRENT) == 0


@pytest.mark.parametrize("at_once", [True, False])
def test_editing_one_sentence_of_a_fallback_draft_in_a_sheet_approves_no_other(shop, at_once):
    shop.services.engine.drafts, shop.services.engine.is_rough = True, lambda _: True
    shop.put("a")
    row = shop.row("a", "DE: Dry it flat.", "Liegend trocknen.")
    if not at_once:
        assert "waits in review. A draft" in shop.take(row)[1][0]
        assert shop.shown("a") == ("review", CORRECTED)
    assert shop.take(replace(row, approves=True)) == (1, [])
    assert shop.shown("a") == ("fresh", CORRECTED)


def test_a_field_that_returns_takes_the_corrections_that_it_missed(shop):
    shop.put("ab")
    shop.put("b", "")
    shop.correct("a", 1, "Liegend trocknen.")
    shop.store(product("b", description=CARE))
    assert shop.shown("b") == ("fresh", CORRECTED)


@pytest.mark.parametrize("text", ["DE: Dry itflat.", "DE: Dry\u00a0it flat."])
def test_a_change_of_spaces_is_a_correction(shop, text):
    shop.put("ab")
    shop.take(shop.row("a", "DE: Dry it flat.", text))
    assert shop.shown("b")[1].endswith(f"{text}</p>")


def test_taking_the_suggestion_for_a_whole_field_leaves_it_the_machines(shop):
    shop.put("a")
    shop.take(shop.row("a", MACHINE, "<p>Kalt waschen und liegend trocknen.</p>"))
    shop.put("ab", CARE.replace("cold", "warm"))
    shop.correct("b", 1, "Liegend trocknen.")
    shop.sweep()
    entry = shop.entry("a", field="description")
    assert (entry.state, entry.suggestion) == ("review", CORRECTED.replace("cold", "warm"))
    shop.take(shop.row("a", entry.translation, entry.suggestion))
    assert shop.shown("a") == ("fresh", entry.suggestion)
    assert [(each.by, each.author) for each in shop.pairs("a")] == [
        ("machine", "deepl"),
        ("shared", "person"),
    ]


def test_a_suggestion_from_an_earlier_release_erases_no_correction(shop):
    warm = CARE.replace("cold", "warm")
    ids = shop.put("a", warm)
    old = Snapshot(CORRECTED, "person", fingerprint(CARE), earlier_source=CARE)
    with shop.write() as connection, editing(connection, ids, shop.clock()) as fields:
        fields.apply(fields.items[0], "de", "description", Recovered(old))
    shop.sweep()
    shop.take(shop.row("a", CORRECTED, shop.entry("a", field="description").suggestion))
    assert shop.shown("a") == ("fresh", CORRECTED.replace("cold", "warm"))


@pytest.mark.parametrize("source", ["Wash it **cold**.", "Wash {n, plural, other {them}} cold."])
def test_a_persons_sentence_that_is_cut_otherwise_since_the_upgrade_stays(shop, source):
    ids, text = shop.put("a", source), source.replace("Wash", "Wasch")
    line = SnapshotLine(sentence_id(source), by="own", person=text)
    old = Snapshot(text, "machine", fingerprint(source), lines=(line,))
    with shop.write() as connection, editing(connection, ids, shop.clock()) as fields:
        for event in (Recovered(old), Refreshed()):
            fields.apply(fields.items[0], "de", "description", event)
    assert shop.shown("a") == ("fresh", text)
    shop.put("a", f"{source} It is red.")
    shop.sweep()
    assert shop.shown("a") == ("review", text)


def test_undoing_a_correction_brings_back_the_wording_that_its_field_had(shop):
    shop.put("ab")
    shop.correct("a", 1, "Liegend trocknen.", everywhere=False)
    shop.undo(shop.correct("a", 1, "Flach trocknen."))
    assert [shop.shown(key)[1] for key in "ab"] == [CORRECTED, MACHINE]


def test_translating_the_changed_sentence_anywhere_ends_the_review(shop):
    shop.put("a")
    shop.correct("a", 1, "Liegend trocknen.")
    shop.put("a", CARE.replace("flat", "slowly"))
    take_units(shop.services, ("Dry it slowly.", "Langsam."))
    assert shop.shown("a") == ("fresh", "<p>DE: Wash it cold. Langsam.</p>")


def test_a_title_with_a_category_does_not_take_the_answer_for_one_without(shop):
    for key, category in {"a": "", "b": "Aquariums"}.items():
        shop.store(product(key, "Tank", category=category))
        shop.sweep()
    assert shop.deepl.texts == ["Tank", "Tank"]


def test_a_shared_correction_of_a_title_outlasts_a_change_of_its_category(shop):
    shop.store(*(product(key, "Tank", category="Shirts") for key in "ab"))
    shop.sweep()
    shop.correct("a", 0, "Tanktop", field="title")
    ids = shop.store(*(product(key, "Tank", category="Tops") for key in "ab"))
    selection.translate_again(shop.services, shop.settings, ids)
    shop.work()
    assert {shop.shown(key, "title") for key in "ab"} == {("fresh", "Tanktop")}
    shop.correct("a", 0, "Trägertop", field="title")
    assert shop.shown("b", "title") == ("fresh", "Trägertop")


def test_a_persons_sentence_need_not_use_a_glossary_term(shop):
    glossary.save(shop.services, [Term("parka", "de", "Anorak")])
    shop.put("a", "<p>A warm parka.</p>")
    shop.correct("a", 0, "Eine warme Jacke.")
    shop.put("b", "<p>A warm parka. Wash it cold.</p>")
    assert shop.shown("b") == ("fresh", "<p>Eine warme Jacke. DE: Wash it cold.</p>")


def test_a_language_model_is_given_the_terms_and_peoples_corrections(shop):
    glossary.save(shop.services, [Term("parka", "de", "Anorak")])
    shop.put("a")
    shop.correct("a", 1, "Liegend trocknen.")
    with SimulatedOpenAI() as model:
        shop.start(**model.variables)
        shop.put("b", "<p>Dry the parka flat.</p>")
        assert "Liegend trocknen." in str(model.requests)
        assert "Anorak" in str(model.requests)


def test_new_text_takes_deepls_new_tone(shop):
    shop.put("a")
    shop.set(tone={"de": "playful"})
    shop.deepl.answer = lambda text, _: f"Hui: {text}"
    shop.put("b")
    assert [shop.shown(key)[1] for key in "ab"] == [MACHINE, MACHINE.replace("DE:", "Hui:")]


def test_a_file_completes_missing_and_stale_fields_with_no_engine(shop):
    shop.put("a", "<p>Wash it cold.</p>")
    shop.store(product("a", description=CARE), product("b", description="<p>Dry it flat.</p>"))
    shop.store(product("c", description="<p>Dry it flat. Never iron it.</p>"))
    take_units(shop.services, ("Dry it flat.", "Liegend trocknen."))
    assert [shop.shown(key) for key in "abc"] == [
        ("fresh", CORRECTED),
        ("fresh", "<p>Liegend trocknen.</p>"),
        ("missing", None),
    ]


def test_a_file_is_the_first_to_translate_anything(shop):
    shop.store(product("a", "Blue parka"))
    shop.tick()
    take_units(shop.services, ("Blue parka", "Blauer Parka"))
    assert shop.shown("a", "title") == ("fresh", "Blauer Parka")


def test_a_file_that_copies_its_source_translates_nothing(shop):
    prose = "Lay it flat to dry in the shade."
    pairs = [(each, each) for each in (prose, "Parka")]
    result = take_units(shop.services, *pairs)
    assert (result.taken, [(it.source, why.code) for it, why in result.refused]) == (
        1,
        [(prose, Refusal.NOT_TRANSLATED)],
    )


def test_a_sentence_that_is_only_a_kept_name_is_no_untranslated_copy(shop):
    shop.store(product("a", "Bread and Butter", vendor="Bread and Butter"))
    shop.sweep()
    pair = ("Bread and Butter", "Bread and Butter")
    assert take_units(shop.services, pair).refused == []


def test_a_name_that_joins_two_sentences_keeps_a_fields_own_corrections_for_review(shop):
    shop.put("a", "<p>Wash it cold. Made by Oh! Baby in Ohio.</p>")
    shop.correct("a", 1, "Von Oh!")
    shop.correct("a", 2, "Baby aus Ohio.")
    glossary.save(shop.services, [Term("Oh! Baby")])
    shop.sweep()
    assert shop.shown("a") == ("review", "<p>DE: Wash it cold. Von Oh! Baby aus Ohio.</p>")
