import json

from sqlalchemy import event

from tests.sweep_world import product
from trueup.app.files.exporting import export_catalog
from trueup.app.progress import unwatched


def test_an_export_has_each_text_beside_its_own_source_though_both_change(sweep, tmp_path):
    sweep.store(product("hat", "Warm hat"))
    sweep.sweep()
    titles, path = ["Cold hat"], tmp_path / "out.jsonl"

    def rename_meanwhile(_connection, _cursor, statement, *_):
        if "FROM sources" in statement and titles:
            sweep.store(product("hat", titles.pop()))
            sweep.sweep()

    event.listen(sweep.database.engine, "after_cursor_execute", rename_meanwhile)
    export_catalog(sweep.services, path, None, ["de"], None, unwatched, force=False)
    row = json.loads(path.read_text())
    assert (row["source"], row["translation"]) == ("Warm hat", "DE: Warm hat")
    assert sweep.entry("hat").translation == "DE: Cold hat"
