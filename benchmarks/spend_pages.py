"""The spend pages and downloads, on three years of synthetic campaigns that all spend every day.

python -m benchmarks.spend_pages [CAMPAIGNS]

The rows are generated in SQL. A period's first view may have to add up its summaries, so it is
shown apart. Each download is measured in a process of its own.
"""

import gc
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from multiprocessing import get_context
from tempfile import TemporaryDirectory

from sqlalchemy import text

from benchmarks.measure import median_seconds, verdict
from benchmarks.spend_report import peak_megabytes
from domain.spend.periods import month_of
from domain.spend.values import DAY, Span
from tests.servers import PostgresServer
from tests.simulated.ads.networks import SIMULATORS
from tests.simulated.ecb import SimulatedEcb
from trueup.app import settings
from trueup.app.services import Services
from trueup.app.spend import groups, overview, statements
from trueup.config import Environment
from trueup.ledger.database import Topic
from trueup.ledger.spend import accounts, networks
from trueup.ledger.spend import days as days_table
from trueup.ledger.spend.tables import spend_parts
from trueup.web import create_app

DAYS = 1_096
RUNS = 5
TARGET_MILLISECONDS = 200
TARGET_MEGABYTES = 200
# Budgets are spread evenly, which leaves more campaigns near the top than real accounts have.
ROWS = """
WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {each})
INSERT INTO spend_rows (network, account_id, part, day, campaign_id, campaign_name, campaign_status,
                        currency, cost_micros, sales_micros, impressions, clicks, orders)
SELECT p.network, p.account_id, p.part, p.day, p.part || (10000 + n),
       'Synthetic campaign ' || n, 'ENABLED', a.currency,
       n * (100000 + (p.clicks * n) % 50000), n * 500000, 1000, 10, 1
FROM spend_parts p JOIN spend_accounts a ON a.network = p.network AND a.id = p.account_id
CROSS JOIN numbers
WHERE p.network = :network AND p.account_id = :account_id AND p.part = :name ORDER BY p.day, n
"""
SUMS = """
UPDATE spend_parts AS p SET (campaigns, cost_micros, sales_micros) = (
  SELECT count(*), sum(cost_micros), sum(sales_micros) FROM spend_rows r
  WHERE (r.network, r.account_id, r.part, r.day) = (p.network, p.account_id, p.part, p.day))
"""
CHANGES = """
INSERT INTO spend_changes (network, account_id, part, day, old_micros, new_micros, at)
SELECT network, account_id, part, day, cost_micros + 1000000, cost_micros, requested_at
FROM spend_parts ORDER BY day
"""


def fill(services, span, count):
    """The accounts of every simulated network. Every figure was restated once."""
    known = [
        replace(account, first_day=span.first, simulated=True)
        for simulator in SIMULATORS
        for account in simulator.accounts
        if not account.no_spend
    ]
    parts = [part for account in known for part in account.terms]
    currencies = {(account.network, account.id): account.currency for account in known}
    blank = {column.name: 0 for column in spend_parts.c} | {"coverage": "stored"}
    blank |= {"requested_at": services.now(), "provisional": False, "mismatch": False}
    with services.database.write(Topic.SPEND) as connection:
        accounts.save(connection, known)
        for network in {account.network for account in known}:
            networks.update(connection, network, configured=True, first_day=span.first)
        days = [
            blank
            | {"network": network, "account_id": id, "part": name, "day": day}
            | {"currency": currencies[network, id]}
            | {"clicks": hash((day.toordinal(), at)) % 100_003}
            for day in span
            for at, (network, id, name) in enumerate(parts)
        ]
        connection.execute(spend_parts.insert(), days)
        for part in sorted(parts):
            connection.execute(text(ROWS.format(each=count // len(parts))), part._asdict())
        for statement in ("ANALYZE", SUMS, CHANGES):
            connection.execute(text(statement))
        for network in {account.network for account in known}:
            days_table.judge(connection, network, known)
        connection.exec_driver_sql("ANALYZE")


def addresses(span):
    year = f"from={span.last - 364 * DAY}&to={span.last}"
    return {
        "last 30 days": "/spend",
        "last month": "/spend?month=last",
        "last month, as billed": "/spend?month=last&currency=none",
        "one day": f"/spend/day/{span.last - 40 * DAY}",
        "60 days that fill no month": "/spend?from={}&to={}".format(*_no_whole_month(span)),
        "a year by campaign": f"/spend?{year}",
        "a year by day": f"/spend?{year}&by=day",
        "three years by month": f"/spend?from={span.first}&by=month",
        "three years by week": f"/spend?from={span.first}&by=week",
        "three years by group": f"/spend?from={span.first}&by=group",
        "three years by campaign": f"/spend?from={span.first}",
        "three years in another currency": f"/spend?from={span.first}&currency=USD",
        "three years, a page of a search": f"/spend?from={span.first}&q=campaign+1",
        "a year by campaign, compared": f"/spend?{year}&compare=1",
    }, year


def _no_whole_month(span):
    first = month_of(span.last - 100 * DAY).first + DAY
    return first, month_of(first + 32 * DAY).last - DAY


def download(environment, address):
    client, started = create_app(Services(environment), "127.0.0.1").test_client(), time.monotonic()
    response = client.get(address)
    assert response.status_code == 200
    size = sum(map(len, response.iter_encoded()))
    return size, time.monotonic() - started, peak_megabytes()


def measure(name, environment, count):
    services = Services(environment)
    settings.save(services, {"spend_currency": "EUR"})
    yesterday = overview.setup(services).clock.today - DAY
    span = Span(yesterday - (DAYS - 1) * DAY, yesterday)
    fill(services, span, count)
    client, (pages, year) = create_app(services, "127.0.0.1").test_client(), addresses(span)
    client.get("/spend?by=day")  # fetches the rates, and compiles the templates
    for name_of_group, pattern in (("Ones", "*1"), ("Twos", "*2")):
        groups.save(services, name_of_group, [], [pattern], "benchmark")
    started = time.process_time()
    statements.summarise_all(services)
    print(f"{name}, a worker's first summaries: {time.process_time() - started:.1f} s of its CPU")
    for page, address in pages.items():
        started = time.process_time()
        assert "Whole" in client.get(address).text
        first = 1000 * (time.process_time() - started)
        started = time.process_time()
        took = 1000 * median_seconds(lambda address=address: client.get(address), RUNS)
        cpu = 1000 * (time.process_time() - started) / RUNS
        said = f"{name}, {page}: {took:.0f} ms; this process's CPU {cpu:.0f}, at first {first:.0f}"
        verdict(said, f"under {TARGET_MILLISECONDS} ms", took < TARGET_MILLISECONDS)
    for file in (f"download.csv?{year}&by=detail", f"download.xlsx?{year}"):
        # A spawned process would start with the peak of this one.
        with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
            size, seconds, peak = pool.submit(download, environment, f"/spend/{file}").result()
        said = (
            f"{name}, a year's {file.partition('?')[0]}: {size / 2**20:.1f} MB in {seconds:.1f} s"
        )
        verdict(
            f"{said}, peak {peak:.0f} MB", f"under {TARGET_MEGABYTES} MB", peak < TARGET_MEGABYTES
        )
    services.database.close()


def main(count="2000"):
    gc.set_threshold(50_000)  # as the `trueup` command does
    with ExitStack() as stack:
        home, postgres = stack.enter_context(TemporaryDirectory()), PostgresServer()
        stack.callback(postgres.remove)
        ecb = stack.enter_context(SimulatedEcb(days=DAYS + 10))
        for name, url in (("SQLite", ""), ("PostgreSQL", postgres.new_database())):
            rates_url = ecb.variables["TRUEUP_RATES_URL"]
            measure(
                name,
                Environment(trueup_home=home, trueup_database_url=url, trueup_rates_url=rates_url),
                int(count),
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
