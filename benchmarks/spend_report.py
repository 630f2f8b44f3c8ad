"""Stores one large report. Usage: python -m benchmarks.spend_report [ROWS [DATABASE_URL]]

The baseline only loads the same file whole, as the usual clients do, and stores nothing. Each is
measured in a process of its own, apart from the simulated server.
"""

import gzip
import json
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime
from decimal import Decimal
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from domain.spend.values import DAY, Part, Span, Trigger
from tests.simulated.ads.amazon.profiles import US
from trueup.config import Environment
from trueup.ledger.claims import LEASE
from trueup.providers.ads.amazon.session import NETWORK as AMAZON
from trueup.providers.ads.amazon.session import AdProduct

DAYS = 30
TARGET_MEGABYTES = 300
PART = Part(AMAZON, US.id, AdProduct.PRODUCTS)


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )


def store(environment, span):
    from domain.spend.source import ReportRequest
    from trueup.app.services import Services
    from trueup.app.spend import accounts
    from trueup.app.spend.report import advance
    from trueup.ledger.database import Topic
    from trueup.ledger.spend import reports

    now = datetime.now(UTC)
    services = Services(environment, lambda: now)
    accounts.refresh(services, AMAZON)
    with services.database.write(Topic.SPEND) as connection:
        [report_id] = reports.admit(
            connection, [ReportRequest((PART,), span, (US,))], Trigger.BACKFILL, now
        )
    advance(services, report_id)
    now += DAY / 1000
    holds = time_writes(services.database)
    started = time.perf_counter()
    advance(services, report_id)
    seconds = time.perf_counter() - started
    with services.database.read() as connection:
        totals = connection.exec_driver_sql("SELECT count(*), sum(cost_micros) FROM ad_spend").one()
    return seconds, max(holds), peak_megabytes(), (totals[0], Decimal(totals[1]).scaleb(-6))


def time_writes(database):
    """A list that gains the seconds for which each write holds the lock."""
    holds, write = [], database.write

    @contextmanager
    def timed(topic):
        with write(topic) as connection:
            started = time.perf_counter()
            yield connection
        holds.append(time.perf_counter() - started)

    database.write = timed
    return holds


def load_whole(path):
    started = time.perf_counter()
    rows = json.loads(gzip.decompress(path.read_bytes()), parse_float=Decimal)
    seconds = time.perf_counter() - started
    return seconds, peak_megabytes(), (len(rows), sum(row["cost"] for row in rows))


def main(rows="300000", database_url=""):
    from flask import request, send_file

    from tests.simulated.ads.amazon.server import SimulatedAmazon

    yesterday = US.today(datetime.now(UTC)) - DAY
    span = Span(yesterday - (DAYS - 1) * DAY, yesterday)
    # A forked child would inherit this process's peak; the fork server's is small.
    apart = ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1)
    with (
        apart,
        TemporaryDirectory() as home,
        SimulatedAmazon(campaigns=int(rows) // DAYS) as amazon,
    ):
        # Written beforehand, so that the time to make it up is not counted.
        path = Path(home) / "report.json.gz"
        write_report(path, amazon.advertiser, span)
        amazon.app.before_request(
            lambda: send_file(path) if request.endpoint == "download" else None
        )
        variables = {name.lower(): value for name, value in amazon.variables.items()}
        environment = Environment(trueup_home=home, trueup_database_url=database_url, **variables)
        seconds, hold, peak, stored = apart.submit(store, environment, span).result()
        plain_seconds, plain_peak, expected = apart.submit(load_whole, path).result()
    assert stored == expected, f"stored {stored}, but the report holds {expected}"
    print(f"a report of {stored[0]:,} rows, stored exactly")
    print(
        f"peak memory: {peak:.0f} MB; loading it whole {plain_peak:.0f} MB;"
        f" ratio {peak / plain_peak:.2f}; target under {TARGET_MEGABYTES} MB at 300,000 rows"
    )
    print(
        f"download, check and store: {seconds:.1f} s; only loading it {plain_seconds:.1f} s;"
        f" ratio {seconds / plain_seconds:.1f}; no target"
    )
    print(
        f"longest hold of the write lock: {hold:.2f} s; a worker's lease {LEASE.seconds} s;"
        f" ratio {hold / LEASE.seconds:.3f}; target under 0.25"
    )


def write_report(path, advertiser, span):
    import msgspec

    from tests.simulated.ads.amazon.v3 import as_columns
    from trueup.providers.ads.amazon.v3 import columns

    names = columns(PART, US)
    encode = msgspec.json.Encoder(decimal_format="number").encode
    with gzip.open(path, "wb", compresslevel=1) as file:
        for day in span:
            rows = encode(
                [
                    {name: row[name] for name in names}
                    for row in map(as_columns, advertiser.rows(PART, day))
                ]
            )
            file.write((b"[" if day == span.first else b",") + rows[1:-1])
        file.write(b"]")


if __name__ == "__main__":
    main(*sys.argv[1:])
