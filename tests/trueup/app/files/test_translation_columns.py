"""A catalog file's own translations, and when taking them is a change."""

import pytest

from tests.corrected_shop import Shop
from trueup.app.files.importing import import_file
from trueup.app.files.reading import read_file
from trueup.app.review import changes

CARE, OURS = "Wash it cold. Dry it flat.", "DE: Wash it cold. DE: Dry it flat."
THEIRS = "Bitte kalt waschen. Liegend trocknen."


@pytest.fixture
def shop(database, clock, deepl):
    return Shop(database, clock, deepl)


@pytest.fixture
def load(shop, tmp_path):
    def load(**german):
        rows = "".join(f"{key},Coat,{CARE},{text}\n" for key, text in german.items())
        (path := tmp_path / "shop.csv").write_text(f"id,title,description,description_de\n{rows}")
        return import_file(shop.services, read_file(shop.services, path, path.name)).change

    return load


def listed(shop):
    found = changes.latest(shop.services, None, 0, None)
    return [
        (it.change.about, it.change.sentences, [(said.replaced, said.text) for said in it.wordings])
        for it in changes.with_wordings(shop.services, found, "de", 0, 10)
    ]


def test_a_translation_that_replaces_nothing_is_no_change(shop, load):
    assert (load(a=THEIRS), listed(shop), shop.shown("a")) == (None, [], ("unknown", THEIRS))


def test_one_that_replaces_our_text_is_a_change_that_can_be_undone(shop, load):
    load(a="")
    shop.sweep()
    change, paid = load(a=THEIRS, b=THEIRS), shop.deepl.characters
    assert listed(shop) == [("shop.csv", 1, [(OURS, THEIRS)])]
    undoing = shop.undo(change)
    assert (shop.shown("a"), shop.shown("b")) == (("fresh", OURS), ("unknown", THEIRS))
    assert load(a=THEIRS, b=THEIRS) is None
    shop.sweep()
    assert (shop.shown("a"), shop.deepl.characters) == (("fresh", OURS), paid)
    shop.undo(undoing)
    assert shop.shown("a") == ("unknown", THEIRS)


def test_undoing_it_also_takes_back_the_sentences_that_it_gave_other_fields(shop, load):
    load(a="")
    shop.sweep()
    change = load(a=THEIRS)
    load(b="")
    shop.sweep()
    shop.undo(change)
    load(c="")
    shop.sweep()
    assert [shop.shown(key) for key in "abc"] == [("fresh", OURS)] * 3
