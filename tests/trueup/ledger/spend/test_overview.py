from dataclasses import asdict, replace
from datetime import date
from decimal import Decimal
from pathlib import Path

from domain.spend.days import DayState
from domain.spend.values import Span
from tests.simulated.ads.amazon.profiles import US
from tests.simulated.ads.faults import Fault
from tests.spend_world import TODAY, ago, world_on_each_database, world_on_sqlite  # noqa: F401
from trueup.app.spend import accounts, backfill
from trueup.ledger.database import Topic
from trueup.ledger.spend import networks, totals
from trueup.providers.ads.amazon.session import AdProduct

WEEK = list(Span(ago(7), ago(1)))


def test_a_loop_with_credentials_that_never_ran_shows_its_backlog(world):
    status = asdict(world.summary("amazon_ads"))
    assert (status["has_run"], status["pending"], status["overdue"]) == (False, WEEK, WEEK)
    assert world.status["pending"] == []


def test_a_day_that_leaves_the_look_back_is_expired_until_it_is_backfilled(world):
    world.heal()
    world.work()
    assert world.status["next_expiry"] == US.end_of(ago(-1))
    world.clock.advance(days=3)
    assert world.status["expired"] == [ago(6), ago(5)]
    assert world.day(ago(8)).state is DayState.UNTRACKED
    world.backfill(ago(6), ago(6))
    assert world.status["expired"] == [ago(5)]


def test_an_expired_day_turns_lost_once_no_backfill_could_add_to_it(either_world):
    world = either_world
    world.backfill(ago(6), ago(1))
    world.clock.advance(days=88)
    assert (world.status["expired"][0], world.status["lost"]) == (ago(7), [])
    world.clock.advance(days=8)
    assert (world.status["expired"][0], world.status["lost"]) == (ago(-1), [ago(7), TODAY])


def test_a_new_install_on_schedule_is_never_overdue(world):
    for _ in range(8):
        world.hourly()
        assert world.status["overdue"] == []
        world.work(hours=1)
    assert world.status["pending"] == []


def test_a_new_install_is_overdue_when_a_day_fails_or_its_workers_stop(world):
    world.faults.add(Fault.FAIL, times=1)
    world.hourly()
    world.work()
    assert world.status["overdue"] == [ago(7)]
    world.clock.advance(hours=10)
    assert world.status["overdue"] == WEEK


def test_spend_by_product_keeps_currencies_apart(either_world):
    world = either_world
    world.backfill(ago(1), ago(1))
    span = Span(ago(1), ago(1))
    found = {key[1:]: cost for key, cost in world.read(totals.by_product, span).items()}
    assert found == {
        ("USD" if profile_id == US.id else "CAD", AdProduct(product)): cost
        for (_, profile_id, product), cost in world.advertiser.costs(span).items()
    }


def test_the_view_is_exact_and_labels_simulated_figures(either_world):
    world = either_world
    world.backfill(ago(9), ago(1))
    rows = world.sql("SELECT cost, cost_micros, simulated FROM ad_spend")
    total = sum(world.advertiser.costs(Span(ago(9), ago(1))).values())
    assert sum(Decimal(row.cost) for row in rows) == total
    assert sum(row.cost_micros for row in rows) == total * 1_000_000
    assert all(row.simulated for row in rows)
    world.sql("UPDATE spend_rows SET cost_micros = -50001, sales_micros = 9007199254740993")
    amounts = world.sql("SELECT DISTINCT cost, sales FROM ad_spend")
    assert list(map(str, amounts[0])) == ["-0.050001", "9007199254.740993"]


def test_the_view_of_days_agrees_with_status_on_which_are_complete(either_world):
    world = either_world
    world.faults.add(Fault.REFUSE, product=AdProduct.DISPLAY, account_id=US.id)
    world.faults.add(Fault.FAIL, product=AdProduct.BRANDS, day=ago(6))
    for first, last in ((61, 60), (7, 7), (6, 6), (5, 1)):
        world.backfill(ago(first), ago(last))
    world.clock.advance(days=4)
    world.advertiser.accounts.append(replace(US, id="77"))
    world.faults.add(Fault.FAIL, account_id="77", day=ago(5))
    for back in (5, 2):
        world.backfill(ago(back), ago(back))
    rows = world.sql("SELECT * FROM ad_spend_days ORDER BY day")
    days = [world.day(date.fromisoformat(str(row.day))) for row in rows]
    assert [day.day for day in days if day.state.whole] == [ago(back) for back in (60, 7, 4, 2)]
    assert [row.complete for row in rows] == [day.state.whole for day in days]
    assert [row.unavailable for row in rows] == [bool(day.unavailable) for day in days]
    assert [str(row.day) for row in rows if row.provisional] == [str(ago(n)) for n in (3, 1)]


def test_the_view_calls_no_day_complete_while_an_account_has_never_been_read(either_world):
    world = either_world
    world.advertiser.accounts.append(replace(US, id="77", timezone="Nowhere/Land"))
    world.backfill(ago(9), ago(8))
    assert world.sql("SELECT complete FROM ad_spend_days") == [(False,)] * 2
    accounts.retire(world.services, "77")
    assert world.sql("SELECT complete FROM ad_spend_days") == [(True,)] * 2


def test_the_view_doubts_the_days_since_the_accounts_were_last_all_listed(either_world):
    world = either_world
    world.backfill(ago(1), ago(1))
    world.clock.advance(days=1)
    with world.database.write(Topic.SPEND) as connection:
        networks.update(connection, "amazon_ads", listing_problem="one region did not answer")
    backfill.queue(world.services, Span(TODAY, TODAY))
    world.work()
    assert world.sql("SELECT complete FROM ad_spend_days ORDER BY day") == [(True,), (False,)]


def test_the_manuals_query_sums_the_complete_days_only(either_world):
    world = either_world
    world.backfill(ago(2), ago(2))
    world.faults.add(Fault.FAIL, times=1)
    world.backfill(ago(1), ago(1))
    manual = (Path(__file__).parents[4] / "docs/ad-spend.md").read_text()
    rows = world.sql(manual.split("```sql")[1].split("```")[0])
    total = sum(world.advertiser.costs(Span(ago(2), ago(2))).values())
    assert sum(row.cost_micros for row in rows) == total * 1_000_000
