"""A regional language starts from its parent's text, corrections and terms."""

import pytest

from domain.field.wordings import Change, Via
from domain.glossary.terms import Glossary, Term
from domain.settings import InvalidSetting, from_typed
from tests.corrected_shop import Shop
from trueup.app import glossary
from trueup.app.review import editor
from trueup.app.review.submitting import submit_one
from trueup.app.sweep.estimate import estimate

SWISS = {"languages": ["de", "de-CH"], "inherit": {"de-CH": "de"}}


@pytest.fixture
def shop(database, clock, deepl):
    deepl.answer = lambda text, _: f"Groß {text}"
    shop = Shop(database, clock, deepl)
    shop.set(languages=["de"])
    return shop


def swiss(shop, key):
    entry = shop.entry(key, "de-CH", field="description")
    return entry.state, entry.translation


def correct_swiss(shop, key, position, text):
    fields = editor.fields(shop.services, shop.item(key), "de-CH")
    row = next(each for each in fields if each.name == "description").rows[position]
    edit = row.edit("de-CH", text, row.version, everywhere=True)
    return submit_one(shop.services, Change(Via.PAGE), edit)


def test_it_starts_from_the_parents_text_at_no_cost_whatever_the_style_is_now(shop):
    shop.put("ab")
    shop.correct("a", 0, "Bloß kalt.", everywhere=False)
    paid = shop.deepl.characters
    shop.set(**SWISS, formality={"de": "formal"})
    shop.tick()
    assert estimate(shop.services, shop.settings, shop.items()).characters == 0
    shop.sweep()
    assert swiss(shop, "a") == ("fresh", "<p>Bloss kalt. Gross Dry it flat.</p>")
    assert swiss(shop, "b") == ("fresh", "<p>Gross Wash it cold. Gross Dry it flat.</p>")
    assert shop.deepl.characters == paid


def test_new_text_is_paid_for_once(shop):
    shop.set(**SWISS)
    shop.put("a")
    assert shop.deepl.characters == len("The a productWash it cold.Dry it flat.")
    assert (swiss(shop, "a")[1].count("Gross"), shop.shown("a")[1].count("Groß")) == (2, 2)


@pytest.mark.parametrize("everywhere", [True, False])
def test_it_follows_the_parents_corrections_and_their_undoing(shop, everywhere):
    shop.set(**SWISS)
    shop.put("ab")
    before = swiss(shop, "a")
    change = shop.correct("a", 0, "Bloß kalt.", everywhere=everywhere)
    assert ["Bloss kalt." in swiss(shop, key)[1] for key in "ab"] == [True, everywhere]
    shop.undo(change)
    assert swiss(shop, "a") == swiss(shop, "b") == before


def test_its_own_correction_overrides_even_a_later_one_and_stays_its_own(shop):
    shop.set(**SWISS)
    shop.put("ab")
    correct_swiss(shop, "a", 0, "Chalt wäsche.")
    assert "Chalt" not in shop.shown("a")[1]
    shop.correct("b", 0, "Kalt waschen.")
    assert ["Chalt wäsche." in swiss(shop, key)[1] for key in "ab"] == [True, True]


def test_an_inherited_sentence_waits_when_its_source_changes(shop):
    shop.set(**SWISS)
    shop.put("a", "It lasts 5 years.")
    shop.correct("a", 0, "Hält 5 Jahre.")
    shop.put("a", "It lasts 2 years.")
    assert swiss(shop, "a") == ("review", "Hält 5 Jahre.")
    shop.correct("a", 0, "Hält 2 Jahre.")
    assert swiss(shop, "a") == ("fresh", "Hält 2 Jahre.")


def test_a_new_term_for_the_parent_reaches_the_region(shop):
    shop.set(languages=["de-CH"])
    shop.put("a")
    glossary.save(shop.services, add=[Term("cold", "de", "kalt")])
    assert swiss(shop, "a")[0] == "stale"


@pytest.mark.parametrize(
    ("language", "expected"),
    [("de", "Rad"), ("de-AT", "Rad"), ("de-CH", "Velo"), ("zh-TW", None), ("zh-SG", "车")],
)
def test_a_term_serves_the_regions_that_have_none_and_write_alike(language, expected):
    terms = [Term("bike", "de", "Rad"), Term("bike", "de-CH", "Velo"), Term("bike", "zh", "车")]
    assert dict(Glossary(terms, language).terms_for("A bike.")).get("bike") == expected


@pytest.mark.parametrize("typed", ["de-CH:fr", "de:de", "de-CH:de-AT; de-AT:de", "zh-Hant:zh-Hans"])
def test_what_cannot_inherit_is_refused(typed):
    with pytest.raises(InvalidSetting, match="inherit"):
        from_typed("inherit", typed)
