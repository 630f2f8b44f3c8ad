"""No sentence of the fallback model becomes fresh before a person has read or approved it."""

from dataclasses import replace

import pytest

from domain.field.approving import Approval
from domain.field.states import State
from domain.field.wordings import Change, Via
from tests.corrected_shop import CARE, Shop, approve
from tests.sweep_world import product
from trueup.app.files.exporting import export_catalog
from trueup.app.files.importing import import_file
from trueup.app.files.reading import read_file
from trueup.app.progress import unwatched
from trueup.app.review import editor

LONG_CARE = CARE.replace("</p>", " Never iron it.</p>")
NONSENSE = "DRAFT: Wash it cold."
CORRECTION = {"DRAFT: Never iron it.": "Nie bügeln."}
JOINED = {"DRAFT: Dry it flat. DRAFT: Never iron it.": "Liegend trocknen und nie bügeln."}


@pytest.fixture
def shop(database, clock, deepl):
    shop = Shop(database, clock, deepl)
    shop.set(languages=["de"])
    engine, deepl.answer = shop.services.engine, lambda text, _: f"DRAFT: {text}"
    engine.drafts, engine.is_rough = True, lambda _: True
    engine.model_for = lambda _: "a small model"
    shop.put("a", LONG_CARE)
    return shop


@pytest.fixture
def sheet(shop, tmp_path):
    path = tmp_path / "sheet.csv"
    export_catalog(shop.services, path, None, ["de"], None, unwatched, force=False)
    head, _, row = path.read_text().partition('"description"')

    def take(changes):
        text = row
        for old, new in changes.items():
            text = text.replace(old, new)
        path.write_text(f'{head}"description"{text}')
        import_file(shop.services, read_file(shop.services, path))

    return take


def better_engine(shop):
    shop.deepl.answer = lambda text, _: f"DE: {text}"
    shop.start(**shop.deepl.variables)
    shop.sweep()
    shop.sweep()


def new_source(shop):
    shop.store(product("a", description=LONG_CARE.replace("flat", "slowly")))


def is_published(shop):
    for how in (Approval.UNREAD, Approval.AS_CURRENT):
        approve(shop.services, [shop.item("a").id], how)
    state, text = shop.shown("a")
    return state == "fresh" and NONSENSE in text


@pytest.mark.parametrize("meanwhile", [lambda _: None, better_engine, new_source])
@pytest.mark.parametrize(
    "changes",
    [CORRECTION, JOINED, {f"{NONSENSE} DRAFT: Dry it flat.": f"DRAFT: Dry it flat. {NONSENSE}"}],
    ids=["corrected", "joined", "reordered"],
)
def test_an_edit_in_a_sheet_publishes_none_of_the_rest(shop, sheet, meanwhile, changes):
    meanwhile(shop)
    sheet(changes)
    assert not is_published(shop)
    assert shop.shown("a")[0] == "review"
    assert all(new in shop.shown("a")[1] for new in changes.values())


def test_an_edit_that_is_kept_whole_outlasts_a_new_engine_and_can_be_approved(shop, sheet):
    sheet(JOINED)
    better_engine(shop)
    sheet(JOINED | {"nie": "niemals"})
    assert not is_published(shop)
    sheet(JOINED | {"nie": "niemals", '"review"': '"approved"'})
    assert shop.shown("a") == ("fresh", f"<p>{NONSENSE} Liegend trocknen und niemals bügeln.</p>")


def test_a_second_import_after_a_new_engine_shares_none_of_the_draft(shop, sheet):
    sheet(CORRECTION)
    better_engine(shop)
    shop.put("b", LONG_CARE)
    sheet({"DRAFT: Never iron it.": "Niemals bügeln."})
    assert (is_published(shop), "DRAFT" in shop.shown("b")[1]) == (False, False)


def test_on_the_page_a_whole_draft_needs_its_approval_after_a_correction(shop, sheet):
    sheet(JOINED)
    shop.correct("a", 1, "Liegend trocknen.", everywhere=False)
    assert not is_published(shop)
    seen = [field.version for field in editor.fields(shop.services, shop.item("a"), "de")]
    editor.approve(shop.services, Change(Via.PAGE), "de", shop.item("a").id, seen)
    assert shop.shown("a") == ("fresh", f"<p>{NONSENSE} Liegend trocknen.</p>")


def test_a_translation_memory_holds_none_of_it(shop, tmp_path):
    shop.correct("a", 2, "Nie bügeln.")
    path = tmp_path / "memory.tmx"
    export_catalog(shop.services, path, None, ["de"], set(State), unwatched, force=False)
    assert ("Nie bügeln." in path.read_text(), "DRAFT:" in path.read_text()) == (True, False)


def test_a_row_that_repeats_a_correction_from_the_page_approves_nothing(shop):
    shop.correct("a", 2, "Nie bügeln.")
    shop.put("b", LONG_CARE)
    row = replace(shop.row("b", "", ""), seen="an earlier")
    shop.take(row)
    assert shop.shown("b")[0] == "review"
