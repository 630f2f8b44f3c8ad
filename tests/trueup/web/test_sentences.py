"""Review by reach, search in translations, and replace."""

import re

import pytest

from domain.catalog.resources import ShopText
from domain.review.replacing import replaced, stands_whole
from tests.trueup.web.conftest import Form
from trueup.app.review import searching

CARE = '<p>Wash it cold. See the <a href="/cold">cold guide</a>.</p>'


@pytest.fixture
def shop(either_site):
    either_site.set(languages="de")
    for key in "abc":
        either_site.stock(key, f"Shirt {key}", CARE if key != "c" else "<p>Wash it cold.</p>")
    either_site.translate()
    return either_site


def descriptions(site):
    return [site.entries(id_)["description"].translation for id_ in (1, 2, 3)]


def test_the_queue_has_each_sentence_once_by_reach_and_loses_those_that_are_read(shop):
    page = shop.get("/review/sentences")
    assert re.findall(r'have this sentence">(\d+)', page) == ["3", "2"]
    first, *rest = shop.sentences("/review/sentences")
    assert len(rest) == 4
    assert shop.act(first, "save", "Kalt waschen.")["outcome"] == "Saved in 3 fields."
    assert all("Kalt waschen." in text for text in descriptions(shop))
    assert shop.sentences("/review/sentences") == rest
    assert "Kalt waschen." in shop.get("/review/sentences?done=1")


def test_replacing_shows_first_and_changes_only_the_ticked_words(shop):
    shop.correct(2, 1, "Nur hier COLD.", "save_here")
    before, address = descriptions(shop), "/review/replace?language=de&q=cold&by=kalt"
    preview = shop.get(address)
    assert "<del>cold</del><ins>kalt</ins>" in preview
    assert descriptions(shop) == before
    rows = shop.rows(address)
    assert "Replaced in 3 sentences" in shop.post(address, {"row": rows})
    link = ' DE: See the <a href="/cold">kalt guide</a>.</p>'
    assert descriptions(shop) == [
        "<p>DE: Wash it kalt." + link,
        "<p>Nur hier KALT." + link,
        "<p>DE: Wash it kalt.</p>",
    ]
    assert "Left out 3" in shop.post(address, {"row": rows})


def test_a_replacement_that_would_empty_a_link_is_not_offered(shop):
    address = "/review/replace?language=de&q=cold+guide&by="
    assert "left a link or a tag empty" in shop.get(address)
    assert shop.rows(address) == []


def test_the_shops_own_text_is_found_and_replaced_in_any_script(site):
    site.set(languages="de")
    theirs = ShopText("description", "de", "<p>Größe eins.</p><p>Größe zwei.</p><p>Ende.</p>")
    site.stock("a", "Shirt", "<p>One size.</p>", translations=(theirs,))
    assert "<mark>Größe</mark>" in site.get("/review/sentences?q=GRÖßE")
    address = "/review/replace?language=de&q=Größe&by=Maß"
    site.post(address, {"row": site.rows(address)})
    assert site.entries(1)["description"].translation == theirs.text.replace("Größe", "Maß")


def test_a_search_that_runs_out_of_time_goes_on_where_it_stopped(shop, monkeypatch):
    monkeypatch.setattr(searching, "SECONDS_FOR_A_PAGE", 0)
    monkeypatch.setattr(searching, "RESOURCES_AT_ONCE", 1)
    found, after = [], 0
    for _ in range(3):
        page = searching.search(shop.services, "de", "shirt", after)
        found, after = found + [row.text for row in page.rows], page.after
    assert (found, after) == (["DE: Shirt a", "DE: Shirt b", "DE: Shirt c"], 0)


def test_replacing_follows_the_letter_case_and_keeps_text_as_text():
    xml = "Rot &amp; <g1>rot</g1> <x2/>"
    assert replaced(xml, "rot", r"<b>\1") == r"&lt;b&gt;\1 &amp; <g1>&lt;b&gt;\1</g1> <x2/>"
    assert replaced(xml, "rot", "blau") == "Blau &amp; <g1>blau</g1> <x2/>"
    assert replaced(xml, "g1", "x") == replaced(xml, "amp", "x") == xml


def test_a_match_inside_a_longer_word_is_offered_but_not_ticked(shop):
    address = "/review/replace?language=de&q=old&by=lean"
    preview = shop.get(address)
    assert "part of a longer word" in preview
    assert Form(preview).data.getlist("row") == []
    shop.post(address, {"row": Form(preview).rows})
    assert descriptions(shop)[2] == "<p>DE: Wash it clean.</p>"
    whole = Form(shop.get("/review/replace?language=de&q=clean&by=kalt"))
    assert whole.data.getlist("row") == whole.rows != []


@pytest.mark.parametrize(
    ("xml", "words", "result", "whole"),
    [
        ("Sie ist versiegelt.", "sie", "X ist versiegelt.", True),
        ("Eine Regenjacke", "jacke", "Eine Regenx", False),
        ("<g1>rot</g1>-braun", "rot", "<g1>x</g1>-braun", True),
        ("50% Wolle", "%", "50x Wolle", True),
        ("赤いシャツです", "シャツ", "赤いxです", True),
        ("कमी", "कम", "xी", False),
    ],
)
def test_whole_words_are_replaced_before_parts_of_words(xml, words, result, whole):
    assert (replaced(xml, words, "x"), stands_whole(xml, words)) == (result, whole)


def test_sentences_that_failed_a_check_are_listed_apart_the_most_shared_first(either_site, deepl):
    deepl.answer = lambda text, _: "DE: " + text.replace(" not", "")
    either_site.set(languages="de")
    either_site.stock("a", "Shirt a", "<p>Do not iron it. It is red.</p>")
    for key in "bc":
        either_site.stock(key, f"Shirt {key}", "<p>Do not wash it. It is red.</p>")
    either_site.translate()
    page = either_site.get("/review/sentences?held=1")
    assert re.findall(r"“(Do not \w+) it.” seems to have lost", page) == [
        "Do not wash",
        "Do not iron",
    ]
    first, second = either_site.sentences("/review/sentences?held=1")
    either_site.act(first, "save", "Nicht waschen.")
    assert either_site.sentences("/review/sentences?held=1") == [second]


def test_a_search_finds_the_source_too_and_a_replacement_only_the_translation(shop):
    shop.act(shop.sentences("/review/sentences")[0], "save", "Kalt waschen.")
    page = shop.get("/review/sentences?q=wash+it")
    assert len(Form(page).sentences) == 1
    assert "<mark>Wash it</mark>" in page
    assert "Kalt waschen." in page
    assert searching.preview(shop.services, "de", "wash it", "x")[0] == []
