from itertools import product as combinations

from sqlalchemy import event

from domain.field.states import Author, Hold, State, Translation, needs_engine
from domain.translation.lines import By, Line
from tests.sweep_world import product
from trueup.ledger.translation import backlog, items

LINES = (None, (Line(1, "Hut", by=By.OWN, person="Mütze", written_for=2),))
YES_OR_NO = (True, False)


def test_an_export_and_a_run_see_each_state_as_the_whole_translation_gives_it(sweep):
    sweep.tick()  # from now on the languages have status rows
    cases = list(combinations(Author, (None, *Hold), LINES, *[YES_OR_NO] * 4))
    ids = sweep.store(*(product(str(number), "Hat") for number in range(len(cases))))
    with sweep.write() as connection:
        with items.editing(connection, ids, sweep.clock()) as found:
            for item, case in zip(found, cases, strict=True):
                author, hold, lines, current, redo, ours, suggests = case
                now = item.fingerprints["title"]
                item.translations["de", "title"] = Translation(
                    *("Mütze", author, now if current else "earlier", "deepl"),
                    **{"hold": hold, "lines": lines, "redo": redo, "maybe_ours": ours},
                    **{"note": "Why", "suggestion_fingerprint": now},
                    suggestion="Hut" if suggests else None,
                    **{"earlier_source": "Cap", "published": "a", "sheet_row": "b"},
                )
        whole = items.load(connection, ids)
        maybe_due = set(backlog.maybe_due(connection, ids, ["de"]))
    exported = list(items.stream_for_export(sweep.database, ids, ["de"]))
    entries = [entry for item in whole for entry in item.entries("de")]
    assert [entry for item in exported for entry in item.entries("de")] == entries
    assert {entry.state for entry in entries} == set(State) - {State.MISSING}
    due = {item.id for item in whole if item.due("de")}
    fields = ((item.id, field) for item in exported for _, *field in item.fields("de"))
    assert {id_ for id_, field in fields if needs_engine(*field)} == due == maybe_due


def test_an_export_loses_no_text_that_changes_while_it_is_read(sweep):
    ids = sweep.store(product("hat", "Warm hat"))
    sweep.sweep()
    edits = ["Mütze"]

    def correct_meanwhile(_connection, _cursor, statement, *_):
        if "FROM translations" in statement and edits:
            sweep.edit("hat", "de", edits.pop(), "Warm hat")

    event.listen(sweep.database.engine, "after_cursor_execute", correct_meanwhile)
    (item,) = items.stream_for_export(sweep.database, ids, ["de"])
    event.remove(sweep.database.engine, "after_cursor_execute", correct_meanwhile)
    assert [entry.translation for entry in item.entries("de")] == ["DE: Warm hat"]
    assert sweep.entry("hat").translation == "Mütze"
