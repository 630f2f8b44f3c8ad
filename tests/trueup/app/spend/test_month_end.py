"""Imported spend, groups, comparisons and closing, against the simulated networks' own truth."""

from dataclasses import replace
from datetime import date
from decimal import Decimal
from io import BytesIO
from itertools import count
from unittest.mock import patch

import pytest
from python_calamine import CalamineWorkbook

from domain.errors import InputError
from domain.spend.periods import typed_month
from domain.spend.statement import Breakdown
from domain.spend.values import ALL_TIME, Span
from tests.simulated.ads.amazon.profiles import US
from tests.simulated.ads.faults import Fault
from tests.simulated.ads.networks import SIMULATORS
from tests.simulated.ecb import SimulatedEcb
from tests.spend_world import (  # noqa: F401
    ago,
    quick_world,
    world_on_each_database,
    world_on_sqlite,
)
from tests.trueup.app.spend.test_statements import in_euros, truth
from trueup.app.spend import (
    accounts,
    backfill,
    closing,
    groups,
    importing,
    overview,
    rates,
    records,
    statements,
)
from trueup.app.spend.statements import Question
from trueup.app.status import status
from trueup.ledger.spend import totals
from trueup.web import create_app
from trueup.web import spend as spend_pages

NOVEMBER, DECEMBER = typed_month("2026-11"), typed_month("2026-12")


@pytest.fixture
def load(tmp_path):
    def load(world, rows, network="Pinterest", span=None, account=""):
        path = tmp_path / "spend.csv"
        path.write_text(f"Day,Campaign,Cost (EUR)\n{rows}\n")
        ends = (span.first, span.last) if span else ()
        options = importing.SpendFileOptions()
        planned = importing.plan(world.services, path, path.name, options, network, account, *ends)
        importing.apply(world.services, planned, "test")
        return planned

    return load


def ask(world, span, by, currency="", **more):
    asked = Question(span, Breakdown(by), currency, **more)
    rates.prepare(world.services, asked.all_days, currency)
    return statements.answer(world.services, asked, keep=True)


def parts(world, span):
    return world.read(overview.parts, ask(world, span, "total").statement)


def close(world, month, currency=None):
    closing.begin(world.services, month, currency)
    world.work()
    closing.finish_waiting(world.services)
    return closing.read(world.services, month).closed


def unimported(world):
    return [
        it.message for it in status(world.services).attention if it.code == "spend_not_imported"
    ]


def test_every_network_and_a_file_close_at_their_sum_and_the_groups_add_up(clock, tmp_path, load):
    servers = [simulator(clock, campaigns=2) for simulator in SIMULATORS]
    with quick_world(clock, tmp_path, *servers) as world, SimulatedEcb(clock) as ecb:
        world.restart(*servers, ecb)
        world.backfill(ago(1), ago(1))
        load(world, "2026-12-31,[EU] fee,1500.01\n2026-12-31,Other fee,7", "Agency", DECEMBER)
        groups.save(world.services, "US", [US.id], [], "test")
        groups.save(world.services, "EU", [], ["[eu] *"], "test")
        groups.save(world.services, "Vowels", [], ["*a*"], "test")
        closed = close(world, DECEMBER, "EUR")
        [total] = ask(world, DECEMBER, "total", "EUR").rows
        fee = (DECEMBER.last, "EUR", 1_507_010_000)
        assert closed.cost == {"EUR": in_euros(ecb, [*truth(world, total.scope), fee])}
        assert len({line.network for line in closed.lines}) == len(SIMULATORS) + 1
        for days in range(20):
            span = DECEMBER.since(ago(45 - days))
            rows, [total] = (ask(world, span, by, "EUR").rows for by in ("group", "total"))
            assert sum(row.cost for row in rows) == total.cost
        assert [row.scope.group for row in rows] == ["US", "EU", "Vowels", "Other"]
        assert rows[1].cost == Decimal("1500.01")

        file = BytesIO()
        records.as_workbook(file, DECEMBER, closing.recorded(world.services, DECEMBER))
    book = CalamineWorkbook.from_filelike(BytesIO(file.getvalue()))
    sheets = {
        it: book.get_sheet_by_name(it, load_merged_cells=False).to_python()
        for it in book.sheet_names
    }
    assert sheets["Statement"][0][0] == "Ad spend, December 2026"
    for name in ("Network", "Account", "Group", "Campaign", "Week", "Day"):
        header, *rows, last = sheets[name]
        cost = header.index("Cost")
        assert (last[0], last[cost]) == ("Total", float(closed.cost["EUR"]))
        assert round(sum(row[cost] for row in rows), 2) == last[cost]
        assert "_" not in "".join(header) + "".join(str(row[0]) for row in rows)
    names = [tuple(row[:2]) for row in sheets["Account"]]
    assert len(set(names)) == len(names)


def test_importing_again_restates_and_never_doubles(either_world, load):
    world = either_world
    rows = "2026-12-01,A,10\n2026-12-02,B,20\n2026-12-03,A,30"
    load(world, rows)
    assert load(world, rows, "pinterest").replaces == {"EUR": 60}
    assert (
        ask(world, DECEMBER, "campaign").rows[0].cost,
        world.read(totals.changes, ALL_TIME),
    ) == (40, [])
    load(world, "2026-12-03,A,31", span=Span(date(2026, 12, 2), date(2026, 12, 3)))
    assert [(it.campaign_name, it.cost) for it in ask(world, DECEMBER, "campaign").rows] == [
        ("A", 41)
    ]
    assert [(it.old, it.new) for it in world.read(totals.changes, ALL_TIME)] == [(20, 0), (30, 31)]
    assert world.sql("SELECT DISTINCT network, complete FROM ad_spend_days") == [
        ("pinterest", True)
    ]
    importing.forget(world.services, "Pinterest", "", ALL_TIME, "test")
    assert world.sql("SELECT * FROM ad_spend") == world.sql("SELECT * FROM ad_spend_days") == []
    assert unimported(world) == []


def test_an_imported_network_is_owed_from_its_first_day_and_asked_for_once_a_month(world, load):
    world.backfill(ago(50), ago(1))
    load(world, "2026-12-10,A,5", span=DECEMBER.since(date(2026, 12, 10)))
    assert world.statement(Span(ago(50), DECEMBER.last)).caveats.complete
    assert f"Pinterest: Not imported: {ago(3)}" in world.statement(Span(ago(3), ago(3))).notes
    assert unimported(world) == []
    assert [each.backlog.network for each in [world.hourly()]] == list(world.status["networks"])
    world.go_to(date(2027, 2, 1), 12)
    assert "2027-01-01 to 2027-01-31" in unimported(world)[0]
    assert close(world, typed_month("2027-01")) is None
    accounts.retire(world.services, "pinterest")
    assert unimported(world) == []
    assert close(world, typed_month("2027-01"))
    accounts.retire(world.services, "pinterest", undo=True)
    assert len(unimported(world)) == 1


def test_files_alone_close_a_month_but_not_one_from_before_them(world, load):
    world.restart(amazon_ads_client_id="")
    load(world, "2026-12-31,Fee,5", span=DECEMBER)
    assert close(world, DECEMBER).cost == {"EUR": 5}
    assert close(world, NOVEMBER) is None


@pytest.mark.parametrize("has_successor", [True, False])
def test_with_files_alone_a_retired_networks_month_still_closes(world, load, has_successor):
    world.restart(amazon_ads_client_id="")
    load(world, "2026-11-30,Fee,5", "Old agency", NOVEMBER)
    if has_successor:
        load(world, "2026-12-31,Fee,7", "New agency", DECEMBER)
    accounts.retire(world.services, "old_agency")
    assert world.statement(NOVEMBER).obstacles == []
    closed = close(world, NOVEMBER)
    assert (closed.cost, closed.state) == ({"EUR": 5}, "leaves some out")
    assert close(world, typed_month("2026-10")) is None
    assert unimported(world) == []


def test_a_retired_networks_imported_days_stay_complete_in_sql(either_world, load):
    world = either_world
    load(world, "2026-12-31,Fee,5", "Agency")
    accounts.retire(world.services, "agency")
    both = "ad_spend JOIN ad_spend_days USING (day, network)"
    assert world.sql(f"SELECT cost_micros FROM {both} WHERE complete") == [(5_000_000,)]


def test_a_network_is_never_both_imported_and_fetched_in_silence(world, load):
    world.restart(amazon_ads_client_id="")
    load(world, f"{ago(5)},A,5", "amazon_ads")
    world.restart()
    world.backfill(ago(6), ago(5))
    assert "imported and also fetched" in str(world.statement(Span(ago(5), ago(5))).obstacles)
    assert world.statement(Span(ago(6), ago(6))).caveats.complete
    for name in ("Amazon", "amazon_ads"):
        with pytest.raises(InputError, match="is connected"):
            load(world, f"{ago(5)},A,5", name)
    importing.forget(world.services, "amazon_ads", "", ALL_TIME, "test")
    assert world.statement(Span(ago(6), ago(5))).caveats.state == "whole"


@pytest.mark.parametrize(("name", "network"), [("Facebook Ads", "meta"), ("Bing", "microsoft")])
def test_a_network_is_known_by_its_other_names_too(clock, tmp_path, load, name, network):
    [simulator] = (each for each in SIMULATORS if each.network == f"{network}_ads")
    with quick_world(clock, tmp_path, simulator(clock)) as world:
        world.restart(**dict.fromkeys(map(str.lower, world.server.variables), ""))
        load(world, f"{ago(5)},A,5", name)
        world.restart()
        world.backfill(ago(5), ago(5))
        assert "imported and also fetched" in str(world.statement(Span(ago(5), ago(5))).obstacles)
        with pytest.raises(InputError, match="is connected"):
            load(world, f"{ago(5)},A,5", name)


def test_a_day_that_has_ended_only_in_greenwich_is_imported_as_provisional(world, load):
    world.restart(amazon_ads_client_id="")
    world.go_to(ago(1), 20)
    load(world, f"{ago(2)},A,5\n{ago(1)},A,5")
    assert world.statement(Span(ago(2), ago(1))).caveats.sentences() == [
        f"Pinterest: The cost may still be restated: {ago(1)}"
    ]


def test_a_mistyped_year_erases_nothing(world, load):
    with pytest.raises(InputError, match="no row between 2025-12-01 and 2026-12-02"):
        load(world, "2025-12-01,A,5\n2026-12-02,A,5")


def test_each_stored_figure_keeps_its_own_currency(either_world):
    world, old, new = either_world, Span(ago(9), ago(8)), Span(ago(7), ago(7))
    world.backfill(old.first, old.last)
    before = [ask(world, old, by).rows for by in ("total", "campaign")]
    world.advertiser.accounts[0] = replace(US, currency="JPY")
    world.backfill(new.first, new.last)
    world.sql("DELETE FROM spend_summaries")
    assert [ask(world, old, by).rows for by in ("total", "campaign")] == before
    assert {it["currency"] for it in parts(world, old)} == {"USD", "CAD"}
    assert set(world.statement(Span(old.first, new.last)).cost) == {"USD", "CAD", "JPY"}
    world.backfill(old.last, old.last)
    moved = {(it.currency, it.old == 0, it.new == 0) for it in world.read(totals.changes, old)}
    assert moved == {("USD", False, True), ("JPY", True, False)}


def test_a_month_with_a_lost_day_closes_once_a_person_accepts_the_loss(either_world):
    world = either_world
    world.backfill(ago(1), ago(1))
    assert close(world, NOVEMBER) is None
    assert backfill.accept(world.services, NOVEMBER) > 0
    assert backfill.accept(world.services, NOVEMBER) == 0
    closed = close(world, NOVEMBER)
    assert "has gaps" in closed.state
    assert "accepted as lost: 2026-11-01 to 2026-11-15" in str(closed.notes)


def test_what_has_no_figure_has_a_row_that_says_so(world):
    world.faults.add(Fault.FAIL, account_id=US.id)
    world.backfill(ago(5), ago(5))
    span = Span(ago(5), ago(4))
    for by in ("day", "account", "campaign"):
        [row] = (it for it in ask(world, span, by).rows if it.cost is None)
        assert not row.caveats.complete
        assert row.scope.span.first == ago(4) if by == "day" else row.scope.account_id == US.id
    assert sum(it["cost"] is None for it in parts(world, span)) == 9
    detail = "".join(records.table(world.services, Question(span), records.DETAIL))
    assert detail.count(",,,,,,,,,,False,has gaps") == 9


def test_weeks_and_comparisons(world, load):
    world.restart(amazon_ads_client_id="")
    days = Span(date(2026, 12, 14), date(2027, 1, 3))
    load(
        world,
        "\n".join(
            f"{day},{'Old' if day.day in range(14, 28) else 'New'},{day.day}" for day in days
        ),
    )
    week = Span(date(2026, 12, 28), days.last)

    def table(span, by, *columns):
        answer = ask(world, span, by, compare=True)
        found = records.of_totals(answer.statement, Breakdown(by), answer.rows)
        return [tuple(it[name] for name in columns) for it in found], answer.notes

    rows, notes = table(days, "week", "week", "cost", "cost_before", "complete_before")
    assert rows == [
        ("2026-W51", 119, None, False),
        ("2026-W52", 168, 119, True),
        ("2026-W53", 124, 168, True),
    ]
    assert "The period before, 2026-12-07 to 2026-12-27, is not whole" in notes[0]
    assert table(week, "total", "cost", "cost_before") == ([(124, 168)], [])
    rows, _ = table(week, "campaign", "campaign_name", "cost", "cost_before")
    assert rows == [("New", 124, 0), ("Old", 0, 168)]
    assert table(Span(date(2027, 1, 1), days.last), "month", "from_before")[0] == [
        (DECEMBER.first,)
    ]


def test_campaigns_are_searched_and_ranked_by_their_worth_in_one_currency(world, load):
    world.set(spend_rates={"EUR": "1000/CAD", "USD": "1/CAD"})
    world.backfill(ago(5), ago(5))
    load(world, f"{ago(5)},Winter Boots,999")
    rows = ask(world, Span(ago(5), ago(5)), "campaign").rows
    worth = [it.cost / (1000 if it.currency == "EUR" else 1) for it in rows]
    assert worth == sorted(worth, reverse=True) != [it.cost for it in rows]
    assert rows[0].cost_per_click == round(rows[0].cost / rows[0].clicks, 2)
    [found] = ask(world, Span(ago(5), ago(5)), "campaign", search="boots WINT").rows
    assert found.campaign_name == "Winter Boots"


def test_a_reopened_month_closes_again_and_keeps_its_earlier_statement(either_world, load):
    world = either_world
    world.restart(amazon_ads_client_id="")
    load(world, "2026-12-31,Fee,5", span=DECEMBER)
    with pytest.raises(InputError, match="is not closed"):
        closing.reopen(world.services, DECEMBER)
    first = close(world, DECEMBER)
    assert "shows as an adjustment" in load(world, "2026-12-31,Fee,8").notes[0]
    assert closing.recorded(world.services, DECEMBER)["adjustments"][0]["adjustment"] == 3
    closing.reopen(world.services, DECEMBER)
    assert close(world, DECEMBER).cost == {"EUR": 8}
    [earlier] = closing.read(world.services, DECEMBER).reopened
    assert earlier.statement == first
    assert closing.recorded(world.services, DECEMBER, earlier.id)["total"][0]["cost"] == "5.00"


@pytest.mark.parametrize(
    ("name", "ids", "words"),
    [("other", [US.id], "another name"), ("EU", [], "needs an account"), ("EU", ["7"], US.id)],
)
def test_a_group_that_could_mislead_is_refused(world, name, ids, words):
    accounts.refresh(world.services, "amazon_ads")
    with pytest.raises(InputError, match=words):
        groups.save(world.services, name, ids, [], "test")


@pytest.fixture
def busy(either_world, load, monkeypatch):
    """A day's spend grows each time that a statement has been read."""
    world, read, costs = either_world, statements.read, count(1)

    def store():
        load(world, f"2026-12-01,Pins,{next(costs)}")

    def read_and_store(*given):
        found = read(*given)
        store()
        return found

    store()
    monkeypatch.setattr(statements, "read", read_and_store)
    return world


def test_a_page_shows_one_moment_while_a_day_is_stored(busy):
    page = create_app(busy.services, "127.0.0.1").test_client()
    for address in ("/spend?month=2026-12&by=campaign", "/spend/day/2026-12-01"):
        with patch.object(spend_pages, "render_template", return_value="") as render:
            page.get(address)
        shown = render.call_args.kwargs
        rows = [*shown["answer"].rows, *shown["totals"]]
        assert {it.cost for it in rows if it.cost} == {shown["statement"].cost["EUR"]}


def test_a_workbook_with_a_comparison_shows_one_moment(busy):
    sheets = records.current(busy.services, Question(DECEMBER, compare=True))
    assert len({it["cost"] for by in ("total", "campaign") for it in sheets[by] if it["cost"]}) == 1
