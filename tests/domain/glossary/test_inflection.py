import pytest

from domain.glossary.inflection import uses
from domain.glossary.masking import masked
from domain.glossary.terms import Glossary, Term
from domain.sweep.engine import Segment


@pytest.mark.parametrize(
    ("source", "term", "same", "other"),
    [
        ("en", "beanie", "Two Beanies", "beans"),
        ("en", "silk scarf", "silk scarves", "silks scarf"),
        ("en", "dress", "dresses", "dressed"),
        ("en", "accessory", "accessories", "access"),
        ("en-GB", "line", "lines", "lining"),
        ("en", "shorts", "SHORTS", "short"),
        ("de", "Tuch", "mit Tüchern", "tuchartig"),
        ("fr", "cheval", "des chevaux", "chevalier"),
        ("ru", "красная шапка", "в красной шапке", "красная шляпа"),
    ],
)
def test_a_term_matches_its_plurals_and_cases_and_no_other_word(source, term, same, other):
    glossary = Glossary([Term(term, translation="X")], "es", source)
    assert glossary.terms_for(same) == ((term, "X"),)
    assert glossary.terms_for(other) == ()


def test_a_term_as_it_is_written_beats_anothers_plural():
    terms = [Term("glass", translation="Glas"), Term("glasses", translation="Brille")]
    assert Glossary(terms, "de").terms_for("Red glasses") == (("glasses", "Brille"),)


@pytest.mark.parametrize(
    ("term", "inflected", "other"),
    [
        ("Maus", "zwei Mäuse", "zwei Ratten"),
        ("Wolle", "eine Wollmütze", "ein Vlies"),
        ("Wanderschuh", "mit Wanderschuhen", "mit Wanderstiefeln"),
        ("czapka", "w czapce", "w kapeluszu"),
        ("sac à dos", "les sacs à dos", "les sacs"),
        ("шапка", "пять шапок", "пять шляп"),
        ("帽子", "暖かい帽子です", "暖かい帽です"),
        ("모자", "모자를", "모래를"),
    ],
)
def test_a_translation_is_recognised_in_any_form(term, inflected, other):
    assert uses(inflected, term)
    assert not uses(other, term)


def test_terms_can_be_hidden_behind_placeholders_and_brought_back():
    hidden = masked(Segment("A beanie <g1>by <x2/></g1>", terms=(("beanie", "Mütze & Co"),)), "en")
    assert hidden.text == "A <x1/> <g2>by <x3/></g2>"
    assert hidden.unmask("<g2><x3/>s</g2> <x1/>") == "<g1><x2/>s</g1> Mütze &amp; Co"
    assert hidden.unmask("<g2><x3/>s</g2>") is None
