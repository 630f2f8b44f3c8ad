from domain.field.events import Redo
from tests.sweep_world import product
from trueup.ledger.translation import backlog
from trueup.ledger.translation.editing import editing


def test_only_resources_with_a_field_that_is_behind_may_be_due(sweep):
    done, changed, redone = sweep.store(*map(product, ["done", "changed", "redone"]))
    sweep.sweep()
    _, new = sweep.store(product("changed", "Another title"), product("new"))
    ids = [new, done, changed, redone]
    with sweep.write() as connection:
        with editing(connection, [redone], sweep.clock()) as fields:
            fields.apply(fields.items[0], "fr", "title", Redo())
        assert list(backlog.maybe_due(connection, ids, ["de"])) == [new, changed]
        assert list(backlog.maybe_due(connection, ids, ["de", "fr"])) == [new, changed, redone]
        assert list(backlog.maybe_due(connection, ids, ["de", "es"])) == ids
