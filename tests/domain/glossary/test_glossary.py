import pytest

from domain.field.cut_field import cut_field
from domain.glossary.terms import Glossary, Term
from domain.sweep.rendering import Rendering
from tests.domain.texts import html, plain, sent, shout, translate

WOOL = Term("wool", translation="laine")


def found(terms, text):
    return Glossary(terms, "de").terms_in(html(text))


def german(text):
    return shout(text.replace("beanie", "Mütze &amp; Co"))


@pytest.mark.parametrize("keeps_tags", [True, False])
def test_a_name_is_hidden_from_the_engine_and_a_term_to_translate_is_checked(keeps_tags):
    terms = [Term("Only Hearts"), Term("beanie", "de", "Mütze & Co")]
    source = html("A warm beanie by Only&nbsp;Hearts.")
    assert sent(source, terms) == ["A warm beanie by <x1/>."]
    result = translate(source, german, terms, keeps_tags)
    assert result == Rendering("A WARM MÜTZE &amp; CO BY Only&nbsp;Hearts.")
    assert "did not use the glossary" in translate(source, shout, terms, keeps_tags).problem


def test_a_field_that_is_only_a_term_needs_no_engine():
    assert sent(plain("Wool"), [WOOL]) == []
    assert translate(plain("Wool"), terms=[WOOL]) == Rendering("Laine")


@pytest.mark.parametrize(
    ("written", "expected"), [("wool", "laine"), ("Wool", "Laine"), ("WOOL", "LAINE")]
)
def test_a_translated_term_takes_the_capitals_of_the_source(written, expected):
    assert translate(plain(written), terms=[WOOL]).text == expected


def test_a_kept_term_matches_its_own_case_and_all_capitals():
    term = Term("Drifter")
    matches = [
        bool(found([term], text)) for text in ("Drifter's", "DRIFTER", "drifter", "Drifters")
    ]
    assert matches == [True, True, False, False]


def test_the_longer_of_two_overlapping_terms_wins():
    short, long = Term("red wine", translation="Rotwein"), Term("wine glass set", translation="Set")
    assert found([short, long], "red wine glass set") == {long}
    assert Glossary([short, long], "de").terms_for("red wine glass set") == ((long.term, "Set"),)
    assert found([short, long], "red wine glass set for red wine") == {short, long}


def test_a_languages_own_entry_beats_the_general_one_and_a_persons_beats_a_vendors():
    vendor, general = Term("Pence", vendor=True), Term("pence", translation="Cent")
    own, other = Term("pence", "de", "Pfennig"), Term("pence", "fr", "sous")
    assert found([vendor, general, own, other], "Pence") == {own}
    assert found([vendor, general, other], "Pence") == {general}
    assert found([vendor, other], "Pence") == {vendor}


def test_terms_are_found_only_in_what_is_read():
    hidden = "<a href=wool>x</a> <code>wool</code> https://a.example/wool WOOL-1234 {{ wool }}"
    assert found([WOOL], hidden) == set()
    assert found([WOOL], '<img alt="Grey wool">') == {WOOL}


def test_a_term_is_found_in_text_without_spaces():
    assert sent(plain("これは無印良品の服"), [Term("無印良品")]) == ["これは<x1/>の服"]


def test_the_dots_of_a_term_end_a_sentence_only_at_its_end():
    terms = [Term("Yes! Wear"), Term("Khadi & Co.")]
    text = "From Yes! Wear and Khadi & Co. today. By Khadi & Co. Soft."
    assert sent(plain(text), terms) == ["From <x1/> and <x2/> today.", "By <x1/>.", "Soft."]


def test_a_vendor_without_letters_is_no_term():
    assert found([Term("-", vendor=True), Term("1", vendor=True), Term("")], "A-line, 1.5") == set()


def test_one_source_renders_differently_under_two_glossaries():
    source = html("<li>Fine</li><li>wool</li>")
    texts = [translate(source, terms=terms).text for terms in ([WOOL], [], [Term("wool")])]
    assert texts == [f"<li>FINE</li><li>{word}</li>" for word in ("laine", "WOOL", "wool")]


def test_languages_with_the_same_terms_share_a_cut_and_one_with_its_own_does_not():
    terms = [Term("Acme"), Term("Wool", "fr", "Laine")]
    de, es, fr = (
        cut_field(html("<p>Warm, by Acme.</p><p>Wool</p>"), Glossary(terms, language)).units
        for language in ("de", "es", "fr")
    )
    assert de is es
    assert [unit.asked.text for unit in de] == ["Warm, by <x1/>.", "Wool"]
    assert [unit.asked.text for unit in fr] == ["Warm, by <x1/>.", ""]
