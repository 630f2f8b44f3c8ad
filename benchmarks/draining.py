"""Workers against a simulated DeepL: under a rate limit, in numbers, and after `kill -9`."""

import subprocess
import sys
import time

from benchmarks.catalog import LANGUAGES, ROOT, write_csv
from benchmarks.measure import production, verdict
from tests.servers import eventually
from tests.simulated.deepl import MOST_TEXTS
from trueup.app.services import utc_now
from trueup.ledger import heartbeats, settings
from trueup.ledger.database import Database, Topic
from trueup.ledger.translation import overview

REQUESTS_PER_SECOND = 20
BASELINE_SECONDS = 30
PATIENCE_SECONDS = 120


class Run:
    def __init__(self, install, products, workers=1, threads=8, languages="de", **values):
        self.install, self.database = install, Database(install.environment.database_url)
        self._set(daily_characters=10**9, sweep_enabled=False, **values)
        install.run("settings", f"languages={languages}")
        install.run("import", write_csv(install.folder / "catalog.csv", products))
        self.workers = [install.start_worker(threads) for _ in range(workers)]
        eventually(lambda: self._read(heartbeats.alive) == workers)
        self._set(sweep_enabled=True)

    def backlog(self):
        time.sleep(0.1)
        return self._read(overview.status).backlog

    def seconds_to_drain(self):
        started = time.monotonic()
        eventually(lambda: not self.backlog(), seconds=900)
        return time.monotonic() - started

    def _read(self, query):
        with self.database.read() as connection:
            return query(connection, utc_now())

    def _set(self, **values):
        with self.database.write(Topic.TRANSLATION) as connection:
            settings.write(connection, values)


def plain_actor(install, products=0):
    variables = {"PYTHONPATH": str(ROOT), "PRODUCTS": str(products)}
    send = [sys.executable, "-m", "benchmarks.plain_actor"]
    subprocess.run(send, check=True, **install.where(variables))
    return install.start("dramatiq", "benchmarks.plain_actor", "-p", 1, "-t", 8, **variables)


def under_a_rate_limit():
    with production() as (install, deepl):
        deepl.requests_per_second, deepl.latency = REQUESTS_PER_SECOND, 0.05
        answered = []
        deepl.before_answer = answered.append
        seconds = Run(install, 10_000).seconds_to_drain()
        calls, texts = len(answered), len(deepl.texts)
        install.close()
        answered.clear()
        plain_actor(install, 10_000)
        eventually(lambda: answered)
        time.sleep(BASELINE_SECONDS)
        plain = len(answered) / BASELINE_SECONDS
    share, ours = calls / seconds / REQUESTS_PER_SECOND, 10_000 / seconds
    limit = f"{share:.0%} of {REQUESTS_PER_SECOND} requests a second"
    full = f"calls {texts / calls / MOST_TEXTS:.0%} full"
    verdict(f"10,000 products in {seconds:.0f} s: {limit}, {full}", "90%", share >= 0.9)
    rates = f"{ours:.0f} products a second, a plain actor {plain:.0f}"
    verdict(f"{rates}: {ours / plain:.1f}x", "5x", ours >= 5 * plain)


def in_three_languages():
    """Each product takes three slots, so the calls shrink if slots are filled one by one."""
    with production() as (install, deepl):
        deepl.latency = 0.5
        seconds = Run(install, 1_000, languages=",".join(LANGUAGES)).seconds_to_drain()
        calls, texts = len(deepl.requests), len(deepl.texts)
    full = f"{calls} calls, {texts / calls / MOST_TEXTS:.0%} full"
    print(f"1,000 products in three languages at 0.5 s a call: {seconds:.0f} s, {full}")


def in_numbers():
    seconds = {}
    for workers in (1, 4):
        with production() as (install, deepl):
            deepl.latency = 2
            run = Run(install, 6_400, workers, batch=400, max_in_flight=3_200)
            seconds[workers] = run.seconds_to_drain()
    times = f"6,400 products at 2 s a call: one worker {seconds[1]:.0f} s, four {seconds[4]:.0f} s"
    verdict(f"{times}: {seconds[1] / seconds[4]:.1f}x", "3x", seconds[1] >= 3 * seconds[4])


def after_a_kill():
    """From the kill, in the middle of a call, until a new worker has made that call again."""

    def resumed_after(start):
        with production() as (install, deepl):
            deepl.latency = 3
            worker, start_again = start(install)
            eventually(lambda: deepl.requests)
            install.kill(worker)
            killed = time.monotonic()
            start_again()
            while len(deepl.requests) < 2 and time.monotonic() - killed < PATIENCE_SECONDS:
                time.sleep(0.1)
            return time.monotonic() - killed

    ours = resumed_after(lambda install: (Run(install, 1).workers[0], install.start_worker))
    plain = resumed_after(lambda install: (plain_actor(install, 1), lambda: plain_actor(install)))
    theirs = f"{'not within' if plain >= PATIENCE_SECONDS else 'after'} {plain:.0f} s"
    verdict(
        f"work resumes {ours:.0f} s after kill -9; a plain actor's {theirs}", "30 s", ours <= 30
    )


def main():
    under_a_rate_limit()
    in_three_languages()
    in_numbers()
    after_a_kill()


if __name__ == "__main__":
    main()
