"""No transaction grows with the catalog, and nothing is called whole while marking is owed."""

from contextlib import contextmanager, suppress

import pytest

from domain.catalog.resources import Format, Kind, Resource, SourceText
from domain.field.wordings import Change, Via
from domain.glossary.terms import Term
from domain.people.launch import EVERYTHING
from tests.corrected_shop import Shop, take_units
from tests.servers import eventually
from tests.sweep_world import product
from trueup.app import glossary, marking, settings
from trueup.app.files import exporting
from trueup.app.progress import unwatched
from trueup.app.review import changes, submitting
from trueup.app.status import status
from trueup.app.sweep.retranslating import Retranslation
from trueup.ledger.translation import editing, items, tables, tasks, terms, tracking
from trueup.ledger.translation import glossary as glossary_rows
from trueup.ledger.translation import marking as marking_rows
from trueup.web import create_app

PRODUCTS, AT_ONCE = 12, 3


@pytest.fixture
def large(database, clock, deepl, monkeypatch):
    """A catalog that is several times what one transaction may touch."""
    world = Shop(database, clock, deepl)
    world.set(languages=["de"])
    text = "<p>Sold by H &amp; M. Dry it flat.</p>"
    world.store(*(product(f"p{n}", "Blue parkas", description=text) for n in range(PRODUCTS)))
    world.sweep()
    monkeypatch.setattr(editing, "ON_THE_SPOT", AT_ONCE)
    monkeypatch.setattr(tasks.Task, "window", 5)
    for task in (tasks.Task, tasks.Recount):
        monkeypatch.setattr(task, "at_once", AT_ONCE)
    return world


@contextmanager
def crashing(monkeypatch, after):
    saves, saving = iter(range(after)), items.save

    def until_the_crash(*args):
        if next(saves, None) is None:
            raise KeyboardInterrupt
        return saving(*args)

    with monkeypatch.context() as patched:
        patched.setattr(items, "save", until_the_crash)
        with pytest.raises(KeyboardInterrupt):
            yield


def new_vendor(world):
    world.store(product("p0", "Blue parkas", vendor="H&M"))
    marking.settle(world.services)


def many_terms(world):
    brands = [Term(f"Brand{n}") for n in range(60)]
    glossary.save(world.services, [*brands, Term("parka", "de", "Anorak")])


def correction(world):
    take_units(world.services, ("Dry it flat.", "Liegend."))


def new_source(world):
    settings.save(world.services, {"source_language": "nl"})


def new_language(world):
    settings.save(world.services, {"languages": "fr"})


def retranslation(world):
    work = Retranslation(world.services, world.settings, EVERYTHING)
    return work.start(Change(Via.RETRANSLATE))


def counts(world):
    (found,) = world.status()["languages"].values()
    return {state: found[state] for state in ("missing", "stale", "fresh") if found[state]}


def needs_attention(world):
    return "change_unfinished" in [entry.code for entry in status(world.services).attention]


CHANGES = {
    new_vendor: {"stale": PRODUCTS, "fresh": PRODUCTS},
    many_terms: {"stale": PRODUCTS, "fresh": PRODUCTS},
    correction: {"fresh": 2 * PRODUCTS},
    new_source: {"stale": 2 * PRODUCTS},
    retranslation: {"stale": 2 * PRODUCTS},
    new_language: {"missing": 2 * PRODUCTS},
}


@pytest.mark.parametrize("change", CHANGES, ids=lambda change: change.__name__)
def test_a_change_is_marked_in_short_steps_and_survives_a_crash(large, change, monkeypatch):
    sizes, refresh = [], items.status_rows.refresh

    def measured(connection, found, *more):
        sizes.append(len(found))
        refresh(connection, found, *more)

    monkeypatch.setattr(items.status_rows, "refresh", measured)
    with crashing(monkeypatch, after=2):
        change(large)
    assert needs_attention(large)
    assert set(counts(large)) != {"fresh"}
    marking.finish(large.services)
    assert (counts(large), needs_attention(large)) == (CHANGES[change], False)
    assert max(sizes) <= AT_ONCE


def test_a_new_engine_is_marked_in_short_steps(large):
    large.set(review="always", source_language="nl")
    large.deepl.answer = lambda text, _: f"Neu: {text}"
    large.tick(automatic=False)
    large.work()
    with large.write() as connection:
        tracking.track_models(connection, {"de": "better"}, large.clock(), drafted=())
    assert marking.step(large.services)
    assert counts(large) == {"stale": 2 * AT_ONCE}
    marking.finish(large.services)
    assert counts(large) == {"stale": 2 * PRODUCTS}


def test_a_language_that_returns_before_it_has_gone_is_counted_rightly(large, monkeypatch):
    with crashing(monkeypatch, after=2):
        new_language(large)
    settings.save(large.services, {"languages": "de"})
    assert counts(large) == {"fresh": 2 * PRODUCTS}
    with large.database.read() as connection:
        assert {row.language for row in connection.execute(tables.translation_counts.select())} == {
            "de"
        }


def test_an_export_waits_for_what_is_owed(large, monkeypatch, tmp_path):
    with crashing(monkeypatch, after=2):
        correction(large)
    path = tmp_path / "out.jsonl"
    exporting.export_catalog(large.services, path, None, None, None, unwatched, force=False)
    assert path.read_text().count("Liegend.") == PRODUCTS


def test_the_page_leaves_the_marking_to_a_thread(large):
    large.services.watching = None
    with large.services.marking:
        correction(large)
        assert needs_attention(large)
    eventually(lambda: not marking.owed(large.services))
    assert large.entry("p11", field="description").translation.endswith("Liegend.</p>")


def test_the_page_starts_a_retranslation_at_once_and_it_is_one_change(large):
    page = create_app(large.services, "127.0.0.1").test_client()
    with large.services.marking:
        answer = page.post("/retranslate?language=de", follow_redirects=True)
        assert "will redo the machine’s text" in answer.text
        selected = page.get("/catalog?since=2000-01-01").text
        assert ("not known yet" in selected, "done in German" in selected) == (True, False)
        assert (counts(large), needs_attention(large)) == ({"stale": 2 * PRODUCTS}, True)
        assert large.entry("p11").state == "fresh"
        assert len(changes.latest(large.services, "de", 0, None)) == 1  # so it can be stopped
    eventually(lambda: not marking.owed(large.services))
    (change,) = changes.latest(large.services, "de", 0, None)
    assert (change.sentences, large.entry("p11").state) == (2 * PRODUCTS, "stale")
    changes.undo(large.services, change.id)
    eventually(lambda: not marking.owed(large.services))
    assert counts(large) == {"fresh": 2 * PRODUCTS}


def test_undoing_stops_a_retranslation_that_is_under_way(large, monkeypatch):
    with crashing(monkeypatch, after=1):
        retranslation(large)
    with large.database.read() as connection:
        found_before = marking_rows.next_step(connection)
    with crashing(monkeypatch, after=0):
        changes.undo(large.services, 1)
    with large.write() as connection:
        marking_rows.take(connection, found_before, large.clock())
    marking.finish(large.services)
    assert counts(large) == {"fresh": 2 * PRODUCTS}
    assert changes.latest(large.services, "de", 0, None)[-1].sentences == 2 * AT_ONCE


def test_a_change_with_more_wordings_than_a_window_is_found_and_undone_whole(large):
    take_units(
        large.services,
        *((f"Not in the catalog {n}.", f"Nicht da {n}.") for n in range(PRODUCTS)),
        ("Dry it flat.", "Liegend."),
        ("Blue parkas", "Blaue Parkas"),
    )

    def corrected():
        texts = (it.text for item in large.items() for it in item.translations.values())
        return sum("Liegend." in text or "Blaue" in text for text in texts)

    assert corrected() == 2 * PRODUCTS
    changes.undo(large.services, 1)
    assert corrected() == 0


def test_the_vendors_of_one_import_are_looked_for_together(large):
    for vendor in ("Acme", "H&M", "Zeta"):
        large.store(product("p0", "Blue parkas", vendor=vendor))
    assert marking.owed(large.services) == PRODUCTS


def test_a_new_term_is_found_behind_jsons_escapes_and_a_backslash_in_html_hides_none(sweep):
    escaped = SourceText("tags", r'["Made by \u0041cme"]', Format.JSON)
    listed, _ = sweep.store(
        Resource(Kind.PRODUCT, "hat", (escaped,)),
        product("cap", description=r'<p data-note="a\nb">Warm.</p>'),
    )
    sweep.sweep()
    with sweep.database.read() as connection:
        found = marking_rows.found_by(connection, tasks.NewTerms((Term("Acme"),), ()))
        assert list(found) == [listed]


def test_a_new_term_redoes_a_form_whose_first_letters_differ(sweep):
    sweep.set(source_language="de", languages=["fr"])
    sweep.store(product("coat", "Warme Mäntel"))
    sweep.sweep()
    assert sweep.entry("coat", "fr").state == "fresh"
    added = [Term("Mantel", "fr", "manteau")]
    assert glossary.forecast(sweep.services, added).fields == 1
    glossary.save(sweep.services, added)
    assert sweep.entry("coat", "fr").state == "stale"


def test_a_change_of_terms_that_was_rolled_back_does_not_stand_in_for_the_next(sweep):
    with suppress(KeyboardInterrupt), sweep.write() as connection:
        glossary_rows.change(connection, sweep.clock(), [Term("Lost")])
        assert terms.glossaries(connection).terms == [Term("Lost")]
        raise KeyboardInterrupt
    with sweep.write() as connection:
        glossary_rows.change(connection, sweep.clock(), [Term("Kept")])
        assert terms.glossaries(connection).terms == [Term("Kept")]


def test_a_large_sheet_is_stored_in_short_transactions(large, monkeypatch):
    sizes, save = [], items.save

    def measured(connection, fields, *more):
        sizes.append(len(fields.items))
        return save(connection, fields, *more)

    monkeypatch.setattr(items, "save", measured)
    monkeypatch.setattr(submitting, "AT_ONCE", AT_ONCE)
    rows = [large.row(f"p{n}", "Blue", f"Blau{'e' * n}", "title") for n in range(PRODUCTS)]
    assert (large.take(*rows), max(sizes)) == ((PRODUCTS, []), AT_ONCE)
    assert [large.shown(row.place.key, "title")[1] for row in rows] == [row.text for row in rows]
