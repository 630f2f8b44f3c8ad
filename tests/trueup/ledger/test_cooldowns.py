from concurrent.futures import ThreadPoolExecutor

import pytest

from domain.backoff import cool_down
from domain.errors import QuotaSpent, Throttled
from domain.sweep.tick import ENGINE_COOLDOWN
from tests.servers import eventually
from trueup.ledger import cooldowns
from trueup.ledger.database import Topic

WAITING = """
    SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND wait_event_type = 'Lock'
"""


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
@pytest.mark.parametrize("topic", [Topic.TRANSLATION, Topic.SERVICE])
def test_a_call_that_fails_meanwhile_does_not_restore_a_lifted_pause(
    database, clock, monkeypatch, topic
):
    def fail(error):
        with database.write(Topic.CALLS) as connection:
            cooldowns.extend(connection, "deepl", error, ENGINE_COOLDOWN, clock())

    def lift():
        with database.write(topic) as connection:
            cooldowns.lift_pauses(connection, clock())

    def lifted_after_the_read(*arguments):
        lifting = person.submit(lift)
        with database.read() as connection:
            eventually(lambda: lifting.done() or connection.exec_driver_sql(WAITING).scalar())
        return cool_down(*arguments)

    fail(QuotaSpent("spent"))
    monkeypatch.setattr(cooldowns, "cool_down", lifted_after_the_read)
    with ThreadPoolExecutor(1) as person:
        fail(Throttled("too fast"))
    with database.read() as connection:
        assert cooldowns.active(connection, "deepl", clock()) is None
