"""The commands and the real processes, on the real clock."""

import csv
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, date, datetime
from decimal import Decimal
from importlib.resources import files
from zoneinfo import ZoneInfo, available_timezones

import pytest

from domain.spend.periods import month_of
from domain.spend.values import DAY, Span
from tests.servers import eventually
from tests.simulated.ads.amazon.profiles import US
from tests.simulated.ads.amazon.server import SimulatedAmazon
from tests.simulated.ads.faults import Fault
from tests.simulated.ecb import SimulatedEcb
from trueup.ledger import settings
from trueup.ledger.database import Database, Topic
from trueup.ledger.spend import networks, overview
from trueup.providers.ads.amazon.session import AdProduct

NOW = datetime.now(UTC)
# Profiles on a clock that reads about noon, so that no test meets midnight or the nightly.
ZONE = min(
    name
    for name in available_timezones()
    if name.startswith("Etc/GMT") and NOW.astimezone(ZoneInfo(name)).hour == 12
)
# periodiq skips a minute that is nearly over.
TOP_OF_THE_HOUR = """
import pendulum
minute = pendulum.now().add(seconds=7).minute
pendulum.set_local_timezone(pendulum.fixed_timezone(-60 * minute))
"""


def ago(days):
    return NOW.astimezone(ZoneInfo(ZONE)).date() - days * DAY


@pytest.fixture
def amazon(install):
    with SimulatedAmazon() as amazon:
        amazon.advertiser.accounts = [
            replace(each, timezone=ZONE) for each in amazon.advertiser.accounts
        ]
        install.variables |= amazon.variables | {"AMAZON_ADS_REPORTING": "v3"}
        yield amazon


def shown(install, *arguments):
    return {
        (date.fromisoformat(row["day"]), row["profile_id"], row["ad_product"]): Decimal(row["cost"])
        for row in install.json("spend", "show", *arguments)
    }


def test_backfilling_28_days_costs_six_reports_and_twice_changes_nothing(install, amazon):
    assert install.json("spend", "backfill", ago(28), ago(1))["stored"] == 6
    assert len(amazon.reports) == 6
    assert shown(install) == amazon.advertiser.costs(Span(ago(28), ago(1)))
    database = Database(install.environment.database_url)
    with database.read() as connection:
        before = connection.exec_driver_sql("SELECT * FROM ad_spend").all()
        install.run("spend", "backfill", ago(28), ago(1))
        assert connection.exec_driver_sql("SELECT * FROM ad_spend").all() == before
    idle = {"dispatched": None, "pending": [], "cooldown": False}
    assert install.json("heal") == idle | {"networks": {"amazon_ads": idle}}


def test_show_names_the_gaps_that_a_failed_backfill_leaves(install, amazon):
    amazon.faults.add(Fault.FAIL, product=AdProduct.BRANDS)
    assert "internal error" in install.run("spend", "backfill", ago(2), ago(1), status=1).stderr
    table = install.run("spend", "show", "--from", ago(2)).stdout
    assert f"Missing, and due to be healed: {ago(2)} to {ago(1)}" in table
    assert "has gaps, provisional" in table
    assert "These figures are simulated" in table
    printed = install.run("spend", "show", "--csv", "--to", ago(2)).stdout
    every = list(csv.DictReader(printed.splitlines()))
    rows = [row for row in every if row["cost"]]
    assert [row["ad_product"] for row in every[-6:] if not row["cost"]] == [AdProduct.BRANDS] * 2
    assert [(row["day"], row["state"], row["simulated"]) for row in rows] == [
        (str(ago(2)), "missing", "True")
    ] * 4
    assert rows[0]["profile_id"] == US.id


def test_a_month_closes_only_when_whole_and_later_changes_are_adjustments(install, amazon):
    month = month_of(ago(0).replace(day=1) - DAY)
    name, day = f"{month.first:%Y-%m}", month.last
    amazon.faults.add(Fault.FAIL, times=1, day=day)
    assert "nothing was recorded" in install.run("spend", "close", name, status=1).stderr
    with SimulatedEcb() as ecb:
        install.variables |= ecb.variables
        closed = install.json("spend", "close", name, "--currency", "eur")
    total = install.json(
        "spend", "show", "--by", "month", "--currency", "EUR", "--from", month.first
    )[0]
    assert (total["month"], total["complete"]) == (name, True)
    assert closed["cost"] == {"EUR": total["cost"]}
    assert "spend reopen" in install.run("spend", "close", name, "--currency", "usd").stderr
    nothing = install.run("spend", "show", "--by", "campaign", "--search", "zeppelin")
    assert "No campaign matches." in nothing.stdout
    before = amazon.advertiser.costs(Span(day, day))
    amazon.advertiser.refresh(day)
    install.run("spend", "backfill", day, day)
    after = amazon.advertiser.costs(Span(day, day))
    assert {
        (day, it["profile_id"], it["ad_product"]): (Decimal(it["old"]), Decimal(it["new"]))
        for it in install.json("spend", "changes", "--from", day)
    } == {key: (before[key], after[key]) for key in after if before[key] != after[key]}
    again = install.json("spend", "close", name)
    assert (again["cost"], again["closed_at"]) == (closed["cost"], closed["closed_at"])
    moved = sum(Decimal(each["adjustment"]) for each in again["adjustments"])
    assert moved == sum(after.values()) - sum(before.values())
    assert "Adjustments since" in install.run("spend", "show", "--by", "campaign").stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("backfill", ago(1), ago(2)), "reversed"),
        (("backfill", ago(1), ago(0)), "has not ended"),
        (("backfill", ago(120), ago(96)), "past the retention of Amazon Ads"),
        (("backfill", "yesterday", ago(1)), "does not match"),
        (("show", "--from", ago(1), "--to", ago(2)), "reversed"),
        (("show", "--currency", "euro"), "is not a currency"),
        (("close", "December"), "is not a month"),
        (("close", f"{ago(0):%Y-%m}"), "has not ended"),
        (("retire", US.id), "stopped listing"),
    ],
)
def test_bad_input_gets_a_message_and_costs_no_report(install, amazon, arguments, words):
    assert words in install.run("spend", *arguments, status=2).stderr
    assert amazon.reports == []


def test_heal_reports_a_dead_token_and_goes_on_once_it_is_mended(install, amazon):
    week = [str(day) for day in Span(ago(7), ago(1))]
    dead = {"AMAZON_ADS_REFRESH_TOKEN": "Atzr|dead", "status": 1}
    assert "authorize again" in install.run("spend", "backfill", ago(2), ago(1), **dead).stderr
    assert install.json("heal")["networks"]["amazon_ads"] == {
        "dispatched": week[0],
        "pending": week,
        "cooldown": False,
    }
    assert install.json("heal", **dead)["networks"]["amazon_ads"] == {
        "dispatched": None,
        "pending": week,
        "cooldown": True,
    }
    assert f"Dispatched {week[1]}" in install.run("heal").stdout


def test_a_file_is_imported_grouped_compared_closed_and_reopened(install):
    month, path = month_of(ago(1).replace(day=1) - DAY), install.folder / "fee.csv"
    path.write_text(f"Wann;Campaign;Cost\n{month.last:%d.%m.%Y};EU café;1.200,50 €\n")
    load = ("spend", "import", path, "--network", "agency", "--from", month.first)
    assert "--column day=HEADING" in install.run(*load, status=2).stderr
    assert (
        "Would store 1,200.50 EUR" in install.run(*load, "--column", "day=Wann", "--dry-run").stdout
    )
    assert install.json("spend", "show") == []
    assert install.json(*load, "--column", "day=Wann")["cost"] == "1200.50"
    install.run("spend", "group", "EU", "--campaign", "eu *")
    last_day = ("--from", month.last, "--to", month.last)
    [row] = install.json("spend", "show", *last_day, "--by", "group", "--compare")
    assert (row["group"], row["cost"], row["cost_before"]) == ("EU", "1200.50", "0.00")
    assert f"{month.last:%G-W%V}" in install.run("spend", "show", "--by", "week").stdout
    as_csv = ("spend", "show", "--by", "campaign", "--csv")
    assert "EU café" in install.run(*as_csv, PYTHONIOENCODING="ascii").stdout
    name = f"{month.first:%Y-%m}"
    install.run("spend", "close", name)
    install.run("spend", "reopen", name)
    assert install.json("spend", "close", name)["earlier"][0]["cost"] == {"EUR": "1200.50"}


def test_without_credentials_the_commands_say_so(install):
    assert "AMAZON_ADS_CLIENT_ID" in install.run("heal").stderr
    assert "not configured" in install.run("spend", "backfill", ago(2), ago(1), status=2).stderr


def test_the_scheduler_survives_a_zone_that_is_given_as_a_file(install):
    zone = install.folder / "localtime"
    zone.write_bytes(files("tzdata").joinpath("zoneinfo/Asia/Kolkata").read_bytes())
    one_round = (
        "import actors, periodiq; from actors import spend_pass;"
        " periodiq.Scheduler([spend_pass]).schedule()"
    )
    subprocess.run(
        [sys.executable, "-c", one_round], check=True, **install.where({"TZ": f":{zone}"})
    )


def test_a5_real_processes_heal_a_day_whose_nightly_never_ran(
    install, amazon, postgres, redis_server
):
    url = postgres.new_database()
    install.variables |= {"TRUEUP_REDIS_URL": redis_server.url, "TRUEUP_DATABASE_URL": url}
    database = Database(url)
    with database.write(Topic.SPEND) as connection:
        settings.write(connection, {"lookback_days": 2})

    def pending():
        with database.read() as connection:
            return overview.backlog_of(connection, "amazon_ads", datetime.now(UTC)).pending

    install.start_worker()
    eventually(lambda: ago(2) not in pending() and amazon.reports)

    # The worker's own first pass took the older day. The next is the scheduler's: it is given an
    # hour that has had no pass, and a zone in which that hour is just beginning.
    with database.write(Topic.SPEND) as connection:
        networks.update(connection, "amazon_ads", scheduled_hour=None)
    (install.folder / "top_of_the_hour.py").write_text(TOP_OF_THE_HOUR)
    install.start("periodiq", "actors", "top_of_the_hour")
    eventually(lambda: not pending(), seconds=120)

    assert len(amazon.reports) == 12
    assert shown(install) == amazon.advertiser.costs(Span(ago(2), ago(1)))
    install.run("spend", "backfill", ago(9), ago(3))
    assert len(amazon.reports) == 18
    logs = "".join(process.log.read_text() for process in install.processes)
    assert "heal.dispatched" in logs
    assert not any(secret in logs for secret in ("Atza", "Atzr", "Signature", "Traceback"))
    database.close()
