"""A correction that many fields share, and a new vendor, at 100,000 products."""

import sys
import time

from sqlalchemy import func, select

from benchmarks.ledger import DATABASES, translated_install
from benchmarks.measure import median_seconds, verdict
from domain.field.wordings import Change, Via
from domain.glossary.terms import Term
from tests.sweep_world import services_for
from trueup.app import marking
from trueup.app.review import searching
from trueup.app.review.submitting import submit_one
from trueup.app.sweep import tick as sweep
from trueup.ledger.database import Topic
from trueup.ledger.translation import glossary, tables

REACH = 10_000  # the fields that the corrected sentence should be in, or near that
CORRECTED = "Berichtigt"


def ticking_until_done(services):
    """Return how long the owed marking takes, and the slowest tick meanwhile."""
    started, slowest = time.monotonic(), 0.0
    while marking.owed(services):
        slowest = max(slowest, median_seconds(lambda: sweep.tick(services, automatic=True), 1))
        time.sleep(0.2)
    return time.monotonic() - started, slowest


def correct(name, services):
    queue = median_seconds(lambda: searching.by_reach(services, "de", 0, corrected=False), 5)
    verdict(f"{name}: the queue by reach is read in {queue * 1000:.0f} ms", "200 ms", queue < 0.2)
    shared = searching.by_reach(services, "de", 0, corrected=False)
    row = min(shared.rows, key=lambda each: abs(each.reach - REACH))
    edit, reach = row.edit("de", f"{CORRECTED} {row.text}", row.version, everywhere=True), row.reach
    answer = median_seconds(lambda: submit_one(services, Change(Via.PAGE), edit), 1)
    seconds, slowest = ticking_until_done(services)
    with services.database.read() as connection:
        holding = select(func.count()).where(tables.translations.c.text.contains(CORRECTED))
        assert connection.scalar(holding) == reach
    what = f"{name}: a correction of {reach:,} fields"
    verdict(f"{what} answers in {answer * 1000:.0f} ms", "200 ms", answer < 0.2)
    verdict(f"{what} is applied in {seconds:.1f} s", "30 s", seconds < 30)
    verdict(f"{name}: the slowest tick meanwhile takes {slowest:.2f} s", "1 s", slowest < 1)


def add_terms(name, services):
    for what, names in {"H&M": ["H&M"], "60 terms": [f"Brand{n}" for n in range(60)]}.items():
        with services.database.write(Topic.TRANSLATION) as connection:
            glossary.change(connection, services.now(), map(Term, names))
        marking.settle(services)
        seconds, slowest = ticking_until_done(services)
        text = f"{name}: adding {what} takes {seconds:.1f} s, the slowest tick {slowest:.2f} s"
        verdict(text, "1 s a tick", slowest < 1)


def main(products=100_000):
    for name in DATABASES:
        with translated_install(int(products), name) as install:
            services = services_for(install.environment)
            sweep.tick(services, automatic=False)
            services.watching = None  # as in the page's process
            correct(name, services)
            add_terms(name, services)


if __name__ == "__main__":
    main(*sys.argv[1:])
