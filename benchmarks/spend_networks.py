"""Backfills 90 days from each network but Amazon.

Usage: python -m benchmarks.spend_networks [ROWS]
"""

import sys
from dataclasses import replace
from math import ceil

from benchmarks.measure import cost, scratch_install, verdict
from domain.spend.values import DAY, Span
from tests.simulated.ads.google.server import SimulatedGoogle
from tests.simulated.ads.meta.server import SimulatedMeta
from tests.simulated.ads.microsoft import SimulatedMicrosoft
from tests.simulated.ads.tiktok import SimulatedTikTok
from trueup.ledger.database import Database

DAYS = 90
TARGET_MEGABYTES = 200
STORED = "SELECT sum(campaigns), sum(abs(remainder_micros)) FROM spend_parts"


def measure(server):
    account = server.advertiser.accounts[0]
    server.advertiser.accounts = [replace(account, route="")]
    last = account.today(server.now()) - 2 * DAY
    span = Span(last - (DAYS - 1) * DAY, last)
    with scratch_install() as install:
        install.variables |= server.variables
        used = cost(install, "spend", "backfill", f"{span.first}", f"{last}")
        with Database(install.environment.database_url).read() as connection:
            rows, remainder = connection.exec_driver_sql(STORED).one()
    assert (rows, remainder) == (DAYS * server.advertiser.campaigns, 0)
    figures = f"{server.network}: {rows:,} rows, {len(server.calls)} requests, {used}"
    verdict(figures, f"under {TARGET_MEGABYTES} MB", used.megabytes < TARGET_MEGABYTES)


def main(rows="1000000"):
    for simulator in (SimulatedGoogle, SimulatedMeta, SimulatedTikTok, SimulatedMicrosoft):
        with simulator(campaigns=ceil(int(rows) / DAYS)) as server:
            measure(server)


if __name__ == "__main__":
    main(*sys.argv[1:])
