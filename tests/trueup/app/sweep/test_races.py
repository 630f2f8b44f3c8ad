"""Real processes racing on one Redis server and one database."""

import os
import sys

import pytest

from tests.servers import eventually
from tests.sweep_world import World, product
from trueup.app.services import utc_now
from trueup.ledger import counters

RACER = """
import sys
from trueup.app.sweep import chain
from trueup.app.sweep import tick as sweep
from trueup.cli.wiring import services
services().database, services().engine
print(flush=True)
sys.stdin.readline()
"""


@pytest.fixture
def sweep(database, database_url, deepl, redis_server, install):
    urls = {"TRUEUP_REDIS_URL": redis_server.url, "TRUEUP_DATABASE_URL": database_url}
    install.variables |= urls | deepl.variables
    install.skips_language_check = False  # World does, and `trueup settings` would start the chain
    return World(database, utc_now, deepl, **urls)


def race(install, statement):
    (waiting, starter), (told, ready) = os.pipe(), os.pipe()
    command = [sys.executable, "-c", RACER + statement]
    racers = [install.launch(command, ready, 2, stdin=waiting, **install.where()) for _ in range(3)]
    os.close(waiting)
    os.close(ready)
    with os.fdopen(starter, "w"), os.fdopen(told) as lines:
        assert [lines.readline() for _ in racers] == ["\n"] * 3
    assert [racer.wait() for racer in racers] == [0] * 3


def ticks(sweep):
    with sweep.database.read() as connection:
        return sum(counters.totals(connection)["sweep_ticks"].values())


def test_s3_processes_that_ensure_the_chain_at_once_make_one_tick(sweep, install):
    race(install, "for _ in range(20): chain.ensure_scheduled(services())")
    [(token,)] = {tuple(message) for message in sweep.queued("control")}
    race(install, f"chain.run_tick(services(), {token!r})")
    assert ticks(sweep) == 1


def test_s11_racing_ticks_never_pass_the_ceiling(sweep, install):
    sweep.set(batch=1, max_in_flight=60)
    sweep.store(*(product(f"p{number}") for number in range(100)))
    race(install, "for _ in range(20): sweep.tick(services(), automatic=False)")
    assert len(set(sweep.jobs())) == len(sweep.jobs()) == 60


def test_two_workers_drain_a_catalog_under_the_ceiling_and_send_nothing_twice(sweep, install):
    sweep.set(batch=4, max_in_flight=12)
    sweep.store(*(product(f"p{n}", f"Wool sock number {n}") for n in range(60)))
    in_flight = []
    sweep.deepl.before_answer = lambda _: in_flight.append(sweep.status()["in_flight"])
    install.start_worker()
    install.start_worker()
    eventually(lambda: sweep.status()["languages"]["fr"]["fresh"] == 60 and not sweep.jobs())
    assert (len(sweep.deepl.texts), sweep.status()["backlog"]) == (120, 0)
    assert max(in_flight) <= 12
