import json

import pytest

from domain.field.states import State
from tests.sweep_world import product
from trueup.app.files.exporting import export_catalog
from trueup.app.progress import unwatched


@pytest.mark.parametrize("languages", [["de"], ["de", "fr"], ["de", "it"]])
@pytest.mark.parametrize("state", sorted(set(State) - {State.UNKNOWN}))
def test_an_export_of_one_state_has_that_states_rows_of_the_whole(
    sweep, tmp_path, languages, state
):
    def rows(states):
        path = tmp_path / "out.jsonl"
        export_catalog(sweep.services, path, None, languages, states, unwatched, force=True)
        return list(map(json.loads, path.read_text().splitlines()))

    sweep.store(*map(product, "abc"))
    sweep.sweep()
    sweep.edit("b", "de", "Das Produkt", "The b product")
    sweep.store(product("b", "A new title"), product("c", "Another title"), product("d"))
    wanted = [row for row in rows(None) if row["state"] == state]
    assert wanted
    assert rows({state}) == wanted
