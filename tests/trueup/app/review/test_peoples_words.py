"""Where two features meet, a person's words are kept, and only right text is fresh."""

import json
import re
from dataclasses import replace

import pytest

from domain.catalog.resources import Kind, Origin, Resource, ShopText, SourceText
from domain.field import succession
from domain.field.approving import Approval
from domain.field.states import digest
from domain.field.submissions import NotTaken
from domain.field.wordings import Change, Via
from domain.glossary.terms import Term
from tests.corrected_shop import Shop, approve, take_units
from tests.databases import sqlite_ledger
from tests.shop_world import ShopWorld, owning
from tests.sweep_world import product
from trueup.app import glossary, marking
from trueup.app.files.exporting import export_catalog
from trueup.app.files.importing import import_file
from trueup.app.files.reading import read_file
from trueup.app.progress import unwatched
from trueup.app.review import changes, editor, searching, selection
from trueup.app.review.submitting import submit_one
from trueup.app.status import status
from trueup.ledger.database import Database

A, B, C = "The frame is solid oak.", "The warranty lasts 5 years.", "Wipe it with a damp cloth."
NEW_B = B.replace("5", "2")


def described(*sentences):
    return f"<p>{' '.join(sentences)}</p>"


def machines(*sentences):
    return [f"DE: {each}" for each in sentences]


class LiveShop(ShopWorld, Shop):
    def describe(self, number, *sentences):
        self.owner.describe(number, described(*sentences) if sentences else "")
        self.settle()

    def live(self, number):
        return self.owner.shown(number, field="description")

    def edit_there(self, number, old, new):
        change = "UPDATE product_translations SET value = replace(value, :old, :new)"
        self.owner.sql(f"{change} WHERE product_id = :id", old=old, new=new, id=number)
        self.tick(automatic=False)

    def translate_there(self, number, text):
        self.owner.add(number, f"Stool {number}", described(A, B))
        insert = "INSERT INTO product_translations VALUES (:id, 'de', 'description', :text)"
        self.owner.sql(insert, id=number, text=text)
        self.watch()
        self.settle()

    def is_told(self):
        return "outdated_live" in [each.code for each in status(self.services).attention]


@pytest.fixture
def live(request, tmp_path, clock, deepl):
    with owning("sqlite", request, tmp_path) as owner:
        for number in range(1, 7):
            owner.add(number, f"Table {number}", described(A, B, C) if number < 3 else "")
        world = LiveShop(owner, tmp_path, clock, deepl)
        world.set(languages=["de"], content=["product"])
        world.settle()
        yield world
        world.database.close()


@pytest.fixture
def shop(tmp_path, clock, deepl):
    shop = Shop(Database(sqlite_ledger(tmp_path)), clock, deepl)
    shop.set(languages=["de"])

    def load(name, text, **options):
        (tmp_path / name).write_text(text)
        return import_file(shop.services, read_file(shop.services, tmp_path / name), **options)

    def export(name):
        export_catalog(shop.services, tmp_path / name, None, None, None, unwatched, force=True)
        return (tmp_path / name).read_text()

    shop.load, shop.export = load, export
    yield shop
    shop.database.close()


def history(world):
    latest = changes.latest(world.services, None, 0, None)
    shown = changes.with_wordings(world.services, latest, "de", 0, 50)
    return [wording.text for each in shown for wording in each.wordings]


@pytest.mark.parametrize("waits_for", [{"review": "always"}, {"daily_characters": 0}])
def test_an_edit_in_the_shop_belongs_to_the_source_that_it_stood_beside(live, waits_for):
    live.set(**waits_for)
    live.describe(1, A, NEW_B, C)
    live.edit_there(1, f"DE: {A}", "Der Rahmen ist aus Eiche.")
    live.settle()
    assert (live.shown("1")[0] in ("review", "stale"), live.is_told()) == (True, True)
    live.set(review="auto", daily_characters=10_000)
    live.settle()
    approve(live.services, [live.item("1").id], Approval.UNREAD)
    live.settle()
    right = described("Der Rahmen ist aus Eiche.", *machines(NEW_B, C))
    assert (live.shown("1"), live.live(1), live.is_told()) == (("fresh", right), right, False)


def test_an_edit_in_the_shop_of_the_changed_sentence_itself_waits_beside_either_source(live):
    live.set(review="always")
    live.describe(1, A, NEW_B, C)
    live.edit_there(1, f"DE: {B}", "Die Garantie gilt 2 Jahre.")
    assert (live.shown("1")[0], live.is_told()) == ("review", False)
    live.describe(1, A, B, C)
    assert live.shown("1")[0] == "review"
    assert "Die Garantie gilt 2 Jahre." in live.live(1)


@pytest.mark.parametrize("in_the_shop", [True, False])
def test_two_sentences_that_were_joined_and_put_back_are_as_they_were(live, in_the_shop):
    theirs = ["Massive Eiche.", "Fünf Jahre Garantie."]
    if in_the_shop:
        live.edit_there(1, " ".join(machines(A, B)), " ".join(theirs))
    for at, text in enumerate([] if in_the_shop else theirs):
        live.correct("1", at, text, everywhere=False)
    live.describe(1, f"{A[:-1]}, and {B.lower()}", C)
    assert live.shown("1") == ("review", described(*theirs, f"DE: {C}"))
    live.describe(1, A, B, C)
    assert live.shown("1") == ("fresh", live.live(1)) == ("fresh", described(*theirs, f"DE: {C}"))


def test_a_sentence_that_moves_and_changes_waits_and_one_that_returns_has_its_words(live):
    live.edit_there(1, f"DE: {C}", "Feucht abwischen.")
    live.describe(1, C.replace(".", "!"), A)
    assert live.shown("1") == ("review", described("Feucht abwischen.", f"DE: {A}"))
    live.describe(1, A, B)
    assert live.live(1) == described(*machines(A, B))
    live.describe(1, A, B, C)
    assert live.live(1) == described(*machines(A, B), "Feucht abwischen.")
    assert history(live) == ["Feucht abwischen."]


@pytest.mark.parametrize("settled", ["Feucht wischen.", "Nur feucht wischen.", None])
def test_a_shared_sentence_whose_source_changes_waits_once_for_all_its_fields(shop, settled):
    keys, new = [f"p{n}" for n in range(37)], C.replace("damp", "moist")
    shop.put(keys, described(A, C))
    shop.correct("p0", 1, "Feucht wischen.")
    shop.put(keys, described(A, new))
    assert {shop.shown(key) for key in keys} == {
        ("review", described(f"DE: {A}", "Feucht wischen."))
    }
    listed = searching.by_reach(shop.services, "de", 0, corrected=False).rows
    assert [(row.source, row.reach) for row in listed if row.waits] == [(new, 37)]
    change = shop.correct("p20", 1, settled)
    right = described(f"DE: {A}", settled or f"DE: {new}")
    assert {shop.shown(key) for key in keys} == {("fresh", right)}
    shop.undo(change)
    assert {shop.shown(key)[0] for key in keys} == {"review"}


def test_sentences_pair_by_likeness_and_the_difference_is_from_what_the_person_saw(shop):
    shop.put("a", described(A, C))
    shop.correct("a", 1, "Feucht wischen.")
    for changed in (C.replace("cloth", "cloths"), C.replace("damp cloth", "dry cloths")):
        shop.put("a", described("New this spring.", A, changed))
        rows = shop.pairs("a")
        assert [row.text for row in rows] == [*machines("New this spring.", A), "Feucht wischen."]
        assert [row.earlier for row in rows] == [None, None, C]


@pytest.mark.parametrize("way", ["page", "sheet", "xliff"])
def test_a_sentence_waits_when_its_source_changes_whichever_way_it_came(shop, way):
    shop.put("a", described(A, C))
    {
        "page": lambda: shop.correct("a", 1, "Feucht wischen."),
        "sheet": lambda: shop.take(shop.row("a", f"DE: {C}", "Feucht wischen.")),
        "xliff": lambda: take_units(shop.services, (C, "Feucht wischen.")),
    }[way]()
    shop.put("a", described(A, C.replace("damp", "dry")))
    assert shop.shown("a") == ("review", described(f"DE: {A}", "Feucht wischen."))


@pytest.mark.parametrize("exported_again", [True, False])
def test_an_older_file_replaces_no_newer_text_and_each_import_is_one_change(shop, exported_again):
    shop.put("ab", described(A, C))
    sent = shop.export("de.xlf")
    one = sent.replace(f"DE: {A}", "Eins.").replace(f"DE: {C}", "Auch eins.")
    shop.load("one.xlf", one)
    two = (shop.export("de.xlf") if exported_again else one).replace(">Eins.", ">Zwei.")
    last = shop.load("two.xlf", two).change
    pair = f'<tuv xml:lang="en"><seg>{A}</seg></tuv><tuv xml:lang="de"><seg>Alt.</seg></tuv>'
    unit = f'<tu changedate="20150101T000000Z">{pair}</tu>'
    old = f'<tmx><header srclang="en"/><body>{unit}</body></tmx>'
    for name, text in {"one.xlf": one, "old.tmx": old}.items():
        again = shop.load(name, text)
        assert (again.edits, "newer text" in again.notices[0]) == (0, True)
    assert shop.shown("b") == ("fresh", described("Zwei.", "Auch eins."))
    first = changes.latest(shop.services, None, 0, None)[-1]
    assert (first.via, first.sentences, first.id + 1) == ("xliff", 2, last)
    shop.undo(last)
    assert shop.shown("b")[1] == described("Eins.", "Auch eins.")
    shop.undo(first.id)
    assert shop.shown("b") == ("fresh", described(*machines(A, C)))


def test_what_a_reviewer_saw_is_checked_as_their_text_is_stored(shop):
    shop.put("ab", described(A))
    (row,) = shop.pairs("b")
    shop.correct("a", 0, "Die erste.")
    edit = row.edit("de", "Die zweite.", row.version, everywhere=True)
    with pytest.raises(NotTaken) as refused:
        submit_one(shop.services, Change(Via.PAGE), edit)
    assert (refused.value.code, shop.shown("b")[1]) == ("overtaken", described("Die erste."))


def test_a_correction_is_undone_in_a_stale_field_where_its_sentence_has_moved(shop):
    shop.put("ab", described(A, C))
    change = shop.correct("a", 1, "Feucht wischen.")
    shop.store(product("a", description=described(C, B, A)))
    assert shop.shown("a")[0] == "stale"
    shop.undo(change)
    assert not any("Feucht" in shop.shown(key)[1] for key in "ab")
    shop.sweep()
    assert shop.shown("a") == ("fresh", described(*machines(C, B, A)))


def test_a_correction_and_an_edit_in_the_shop_of_another_sentence_both_count(live):
    live.correct("1", 1, "Fünf Jahre Garantie.")
    live.edit_there(2, f"DE: {C}", "Feucht abwischen.")
    live.settle()
    assert live.live(2) == described(f"DE: {A}", "Fünf Jahre Garantie.", "Feucht abwischen.")


@pytest.mark.parametrize("deleted", [True, False])
def test_a_field_that_returns_has_the_term_that_was_added_meanwhile(live, deleted):
    live.owner.delete(1) if deleted else live.owner.describe(1, "")
    live.tick(automatic=False)
    glossary.save(live.services, [Term("oak", "de", "Eiche")])
    if deleted:
        live.owner.add(1, "Table 1")
    live.describe(1, A, B, C)
    assert live.shown("1") == ("fresh", live.live(1))
    assert "solid Eiche" in live.live(1)


def test_what_a_partial_file_pruned_returns_with_the_full_one(shop):
    rows = ["id,title,title_de", "1,Oak table,", "2,Ash stool,", "3,Elm bench,Ulmenbank"]
    shop.load("all.csv", "\n".join(rows))
    shop.sweep()
    shop.correct("2", 0, "Eschenhocker", everywhere=False, field="title")
    assert shop.load("part.csv", "\n".join(rows[:2]), prune=True).removed == 2
    shop.load("all.csv", "\n".join(row.rpartition(",")[0] for row in rows))
    assert [shop.shown(key, "title") for key in "23"] == [
        ("fresh", "Eschenhocker"),
        ("unknown", "Ulmenbank"),
    ]


def shops_own(key, text):
    found = ShopText("description", "de", described(text))
    return product(key, description=described(C), translations=(found,))


def test_a_shops_wording_that_was_rejected_does_not_return_with_an_undo(shop):
    shop.store(shops_own("a", "Mit feuchtem Lappen wischen."))
    ids = shop.put("b", described(C))
    assert "Lappen" in shop.shown("b")[1]
    selection.translate_again(shop.services, shop.settings, ids)
    shop.work()
    shop.undo(shop.correct("b", 0, "Feucht wischen."))
    shop.put("c", described(C))
    assert {shop.shown(key) for key in "bc"} == {("fresh", described(f"DE: {C}"))}


def test_products_that_reused_the_shops_wording_follow_its_correction_there(shop):
    shop.store(shops_own("a", "Mit feuchtem Lappen wischen."), origin=Origin.SQL)
    shop.put("b", described(C))
    shop.store(shops_own("a", "Mit feuchtem Tuch wischen."), origin=Origin.SQL)
    assert shop.shown("b") == ("fresh", described("Mit feuchtem Tuch wischen."))


def test_option_values_that_read_the_same_are_held_before_any_export(shop):
    shop.deepl.answer = lambda text, _: "Lila" if text in ("Purple", "Lilac") else f"DE: {text}"
    values = [
        Resource(Kind.PRODUCT, f"PRODUCT_OPTION_VALUE/{n}", (SourceText("name", text),))
        for n, text in enumerate(["Purple", "Purple", "Lilac", "Red"])
    ]
    shop.store(*values, origin=Origin.SHOPIFY_TRANSLATIONS)
    shop.sweep()
    before = shop.items()
    assert [shop.shown(it.key, "name")[0] for it in values] == ["fresh", "fresh", "review", "fresh"]
    shop.export("all.jsonl")
    assert shop.items() == before
    shop.correct(values[0].key, 0, "Violett", field="name")
    marking.finish(shop.services)
    assert {shop.shown(it.key, "name")[0] for it in values} == {"fresh"}


def test_rewording_a_persons_long_field_compares_each_sentence_with_a_few(shop, monkeypatch):
    def text(words):
        return "".join(f"<p>{words} {n}.</p>" for n in range(1_000))

    shop.store(product("a", description=text("Shelf number")))
    shop.edit("a", "de", text("Regal Nummer"), text("Shelf number"), "description")
    compared, scores = [], succession._scores
    monkeypatch.setattr(succession, "_scores", lambda *a: compared.extend(scores(*a)) or compared)
    shop.store(product("a", description=text("The shelf number")))
    assert shop.shown("a") == ("review", text("Regal Nummer"))
    assert 1_000 <= len(compared) <= 1_000 * 2 * succession.NEIGHBOURS


def test_the_fields_that_a_correction_announces_are_those_that_it_changes(shop):
    shop.put("abcd", described(C))
    shop.correct("b", 0, "Nur hier.", everywhere=False)
    shop.store(shops_own("e", "Mit feuchtem Lappen wischen."))
    assert [shop.pairs(key)[0].reach for key in "ab"] == [3, 4]
    (previewed,), _ = searching.preview(shop.services, "de", "damp", "nass")
    shop.correct("a", 0, "Feucht wischen.")
    assert sum("Feucht w" in shop.shown(key)[1] for key in "abcde") == previewed.row.reach == 3


def test_checked_text_stands_in_the_shop_for_a_persons_outdated_figure(live):
    live.correct("1", 1, "Die Garantie gilt 5 Jahre.")
    live.correct("1", 2, "Feucht abwischen.")
    live.settle()
    live.describe(1, A, NEW_B, C.replace("damp", "moist"))
    assert live.live(1) == described(*machines(A, NEW_B), "Feucht abwischen.")
    assert (live.shown("1")[0], "5 Jahre" in live.shown("1")[1]) == ("review", True)
    assert (live.is_told(), live.status()["unpublished"]) == (False, 0)
    live.describe(1, A, B, C)
    assert live.live(1) == described(f"DE: {A}", "Die Garantie gilt 5 Jahre.", "Feucht abwischen.")


@pytest.mark.parametrize("why", ["review", "written in the shop", "failed check"])
def test_an_outdated_figure_that_stays_live_needs_attention_at_once(live, why):
    if why == "written in the shop":
        live.edit_there(1, f"DE: {B}", "Die Garantie gilt 5 Jahre.")
    else:
        live.correct("1", 1, "Die Garantie gilt 5 Jahre.")
    live.settle()
    live.set(review="always" if why == "review" else "auto")
    live.deepl.answer = lambda text, _: f"DE: {text.replace('2', '3' if 'check' in why else '2')}"
    live.owner.describe(1, described(A, NEW_B, C))
    live.watch()
    assert live.is_told()
    live.settle()
    assert ("5 Jahre" in live.live(1), live.is_told()) == (True, True)
    live.correct("1", 1, "Die Garantie gilt 2 Jahre.")
    live.settle()
    assert ("2 Jahre" in live.live(1), live.is_told()) == (True, False)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('See <a href="/2026">the offer</a>.', 'See <a href="/spring">the offer</a>.'),
        ("The offer ends on 3 March.", "The offer ends on 3 April."),
        ("Delivery costs €5.", "Delivery costs £5."),
    ],
)
def test_an_outdated_link_date_or_currency_is_told_too(live, old, new):
    live.describe(3, old)
    live.set(daily_characters=0, review="always")
    live.correct("3", 0, live.pairs("3")[0].text.replace("DE:", "Von Hand:").replace("arch", "ärz"))
    live.settle()
    live.set(publish=False)
    live.describe(3, new)
    assert live.is_told()


def test_an_approval_is_a_change_that_can_be_undone(shop):
    shop.set(review="always")
    (id_,) = shop.put("a", described(A, C))
    seen = [field.version for field in editor.fields(shop.services, shop.item("a"), "de")]
    change = Change(Via.PAGE, "anna")
    assert editor.approve(shop.services, change, "de", id_, seen) == (2, 0)
    shop.put("a", described(A, C, B))
    assert [row.state for row in shop.pairs("a")] == ["fresh", "fresh", "review"]
    shop.undo(change.id)
    assert (change.sentences, {row.state for row in shop.pairs("a")}) == (3, {"review"})


def test_an_old_sheet_does_not_pass_the_machines_earlier_words_off_as_a_persons(shop):
    shop.put("a", described(A, C))
    row = shop.row("a", f"DE: {C}", "Feucht wischen.")
    glossary.save(shop.services, [Term("oak", "de", "Eiche")])
    shop.sweep()
    assert "waits in review" in shop.take(row)[1][0]
    assert shop.shown("a") == ("review", row.text)


def test_a_stale_row_in_a_sheet_keeps_none_of_the_older_text_that_was_left_in_it(shop):
    shop.put("a", described(A, B))
    shop.store(product("a", description=described(A, NEW_B)))
    shop.take(shop.row("a", f"DE: {A}", "Massive Eiche."))
    shop.sweep()
    assert shop.shown("a") == ("fresh", described("Massive Eiche.", f"DE: {NEW_B}"))


def test_changes_are_previewed_listed_and_undone_by_command(install, deepl):
    install.variables |= deepl.variables
    (install.folder / "shop.csv").write_text("id,title\n1,Oak table\n2,Ash stool\n")
    install.run("translate", "shop.csv", "--to", "de,fr", "--out", "sheet.csv")
    sheet = install.folder / "sheet.csv"
    sheet.write_text(re.sub('"(DE|FR): Oak table"', r'"\1 von Hand"', sheet.read_text()))

    def titles():
        install.run("export", "all.jsonl", "--force")
        rows = map(json.loads, (install.folder / "all.jsonl").read_text().splitlines())
        return [row["translation"] for row in rows if row["key"] == "1"]

    preview = install.run("import", sheet, "--dry-run").stdout
    assert ("“DE: Oak table” → “DE von Hand”" in preview, "Would take 2 edits" in preview) == (
        True,
        True,
    )
    assert (install.json("changes"), titles()) == ([], ["DE: Oak table", "FR: Oak table"])
    assert "trueup undo 1" in install.run("import", sheet).stdout
    (change,) = install.json("changes")
    wanted = {"id": 1, "by": "command line", "via": "sheet", "language": "de,fr", "sentences": 2}
    assert (wanted.items() <= change.items(), titles()) == (True, ["DE von Hand", "FR von Hand"])
    install.run("undo", "1")
    assert titles() == ["DE: Oak table", "FR: Oak table"]
    assert "undone already" in install.run("undo", "1", status=2).stderr
    assert "(undone)" in install.run("changes").stdout.splitlines()[1]
    install.run("undo", "2")
    assert titles() == ["DE von Hand", "FR von Hand"]
    (install.folder / "shop.csv").write_text("id,title\n1,Elm table\n3,Cork mat\n")
    preview = install.run("import", "shop.csv", "--prune", "--dry-run").stdout
    assert ("1 new, 1 changed, 1 removed" in preview, len(titles())) == (True, 2)


def replace_all(world, words, by):
    found, _ = searching.preview(world.services, "de", words, by)
    seen = {each.row.address: each.row.version for each in found}
    searching.replace(world.services, Change(Via.REPLACE), "de", words, by, seen)
    world.settle()


def test_find_and_replace_settles_nothing_that_waits(live):
    live.correct("1", 1, "Die Garantie gilt 5 Jahre.")
    live.describe(1, A, NEW_B, C)
    live.describe(3, NEW_B)
    replace_all(live, "Garantie", "Gewährleistung")
    assert (live.shown("1")[0], live.live(3)) == ("review", described(f"DE: {NEW_B}"))
    assert "Die Gewährleistung gilt 5 Jahre." in live.live(2)


def test_a_correction_of_the_shops_text_outlasts_a_sentence_that_came_and_went(live):
    live.translate_there(7, described("Der Rahmen ist Eiche.", "5 Jahre Garanti."))
    live.describe(7, A, B, C)
    live.correct("7", 1, "5 Jahre Garantie.", everywhere=False)
    live.settle()
    live.describe(7, A, B)
    assert live.live(7) == described("Der Rahmen ist Eiche.", "5 Jahre Garantie.")


def test_undoing_an_edit_of_the_shops_own_text_puts_that_text_back(live):
    own = described("Der Rahmen ist Eiche.", "5 Jahre Garantie.")
    live.translate_there(7, own)
    live.edit_there(7, "Eiche", "Buche")
    live.undo(changes.latest(live.services, None, 0, None)[0].id)
    live.settle()
    assert (live.shown("7"), live.live(7)) == (("unknown", own), own)


@pytest.mark.parametrize("then", ["an earlier sheet", "a replacement", "a new source"])
def test_only_someone_who_saw_both_texts_ends_a_dispute(live, then):
    live.correct("1", 1, "Seite 5 Jahre.", everywhere=False)
    row = live.row("1", "Seite", "Blatt")
    live.edit_there(1, f"DE: {B}", "Laden 5 Jahre.")
    if then == "an earlier sheet":
        live.take(row)
    elif then == "a replacement":
        replace_all(live, "Seite", "Blatt")
    else:
        live.describe(1, A, NEW_B, C)
        approve(live.services, [live.item("1").id], Approval.READ)
    live.settle()
    assert (live.shown("1")[0], "Laden" in live.live(1)) == ("review", True)
    live.correct("1", 1, "Beide.")
    live.settle()
    assert (live.shown("1")[0], "Beide." in live.live(1)) == ("fresh", True)


def test_one_edit_does_not_let_a_stand_in_replace_the_shops_own_text(live):
    live.translate_there(7, "<p>Eiche, und 5 Jahre Garantie. Toll. Wirklich.</p><p>Gruss</p>")
    live.describe(7, A, NEW_B)
    live.correct("7", 1, "Super.", everywhere=False)
    live.settle()
    assert ("Gruss" in live.live(7), live.is_told()) == (True, True)


def test_a_file_revises_a_sentence_that_was_edited_in_the_shop(live):
    live.describe(3, "Dry it flat.")
    live.edit_there(3, "DE: Dry it flat.", "Ligend trocknen.")
    take_units(
        live.services, ("Dry it flat.", "Liegend trocknen."), seen=digest("Ligend trocknen.")
    )
    live.settle()
    assert live.live(3) == described("Liegend trocknen.")


def test_two_copies_of_a_sentence_keep_their_own_wordings(shop):
    shop.put("a", "<p>Weight:</p><p>Light</p><p>Shade:</p><p>Light</p>")
    text = "<p>DE: Weight:</p><p>Leicht</p><p>DE: Shade:</p><p>Hell</p>"
    shop.take(shop.row("a", shop.shown("a")[1], text))
    assert shop.shown("a") == ("fresh", text)
    shop.put("a", "<p>Shade:</p><p>Light</p>")
    assert shop.shown("a")[0] == "review"
    shop.correct("a", 1, "Hell", everywhere=False)
    assert shop.shown("a") == ("fresh", "<p>DE: Shade:</p><p>Hell</p>")


def test_find_and_replace_leaves_a_failed_check_waiting(shop):
    shop.deepl.answer = lambda text, _: f"DE: {text.replace('5', '50')}"
    shop.put("a", described(B))
    found, _ = searching.preview(shop.services, "de", "warranty", "Garantie")
    assert [each.problem for each in found] == ["It waits in review. Settle it there."]


def test_approving_by_key_changes_no_product_that_was_not_waiting(shop):
    shop.put("a", "Made of wool.")
    shop.put("b", "Made of cotton.")
    shop.correct("a", 0, "Aus Wolle.")
    approve(shop.services, shop.put("a", "Made of cotton."), Approval.BY_KEY)
    assert [shop.shown(key)[1] for key in "ab"] == ["Aus Wolle.", "DE: Made of cotton."]


def test_a_sentence_that_lacks_a_new_tag_cannot_be_approved_away(shop):
    shop.put("a")
    shop.correct("a", 0, "Kalt waschen.")
    ids = shop.put("a", "<p>Wash it <b>cold</b>. Dry it flat.</p>")
    approve(shop.services, ids, Approval.IN_EDITOR)
    assert (shop.shown("a")[0], "Kalt waschen." in shop.shown("a")[1]) == ("review", True)


def test_a_stand_in_brings_no_waiting_sentence_into_the_shop(live):
    live.set(publish=False)
    live.correct("1", 0, "Aus massiver Eiche.")
    live.describe(1, not_oak := A.replace("is", "is not"), NEW_B, C)
    live.set(publish=True)
    live.settle()
    assert live.live(1) == described(*machines(not_oak, NEW_B, C))


def test_a_first_edit_in_a_files_column_is_a_change_and_an_old_figure_there_waits(shop):
    def load(source, text):
        shop.load("shop.csv", f"id,title,description,description_de\na,Table,{source},{text}\n")
        shop.sweep()

    load(described(A, B), "")
    load(described(A, B), described("Eiche.", f"DE: {B}"))
    assert (shop.shown("a")[0], history(shop)) == ("fresh", ["Eiche."])
    shop.put("b", described(C, NEW_B))
    old = ShopText("description", "de", described("Wischen.", f"DE: {B}"))
    shop.store(replace(product("b", description=described(C, NEW_B)), translations=(old,)))
    assert shop.shown("b")[0] == "review"


def test_a_shop_edit_of_words_that_were_for_an_earlier_source_waits(live):
    live.correct("1", 2, "Feucht abwischn.")
    live.settle()
    live.describe(1, A, NEW_B, C.replace("damp", "dry"))  # the new figure is published
    live.set(publish=False)
    live.correct("1", 2, None)
    live.edit_there(1, "abwischn", "abwischen")
    live.sweep()
    assert (live.pairs("1")[2].text, live.pairs("1")[2].state) == ("Feucht abwischen.", "review")
