import csv
import html
import re
from decimal import Decimal
from io import BytesIO

import pytest
from python_calamine import CalamineWorkbook

from domain.spend.statement import Breakdown
from domain.spend.values import Span
from tests.simulated.ads.faults import Fault
from tests.spend_world import World, ago
from trueup.app.spend import closing
from trueup.ledger.spend import totals
from trueup.providers.ads.amazon.session import AdProduct
from trueup.web import create_app


@pytest.fixture
def world(site, clock):
    with World(clock, site.database) as world:
        site.client = create_app(world.services, "127.0.0.1").test_client()
        yield world


def states(page):
    return dict(re.findall(r'id="day-(\S+)" class="day-(\w+)"', page))


def table(text):
    return list(csv.DictReader(text.removeprefix("\ufeff").splitlines()))


def test_without_credentials_it_names_them(site):
    assert "AMAZON_ADS_REFRESH_TOKEN" in site.get("/spend")
    assert "Ad spend is not configured" in site.post("/spend/heal", status=422)


def test_the_calendar_and_a_days_page_show_a_failed_report(site, world):
    world.faults.add(Fault.FAIL, product=AdProduct.BRANDS, day=ago(7))
    world.heal()
    world.work()
    page = site.post("/spend/heal")
    assert "Simulated data" in page
    assert [states(page)[str(ago(days))] for days in (8, 7, 6)] == [
        "untracked",
        "missing",
        "in_flight",
    ]
    assert states(site.get("/spend?month=2027-01"))[str(ago(0))] == "not_due"
    assert "Amazon could not generate the report" in site.get(f"/spend/day/{ago(7)}")


def test_a_backfill_shows_its_progress_and_fills_a_chart_of_one_currency(site, world):
    world.heal()
    page = site.post("/spend/backfill", {"first": ago(9), "last": ago(5)})
    assert "Requested 6 reports" in page
    assert "0 of 6 reports done. No worker is running" in page
    world.work()
    costs = world.read(totals.by_product, Span(ago(9), ago(5)))
    for currency in ("USD", "CAD"):
        page = site.get(f"/spend?chart={currency}")
        drawn = re.findall(r"Amazon Ads: ([\d,.]+) (\w+)</title>", page)
        total = sum(cost for (_, its, _), cost in costs.items() if its == currency)
        assert {code for _, code in drawn} == {currency}
        assert sum(Decimal(cost.replace(",", "")) for cost, _ in drawn) == total
        assert f'<b>{total:,.2f} <span class="unit">{currency}' in page
    assert "6 of 6 reports stored" in page
    assert "DSP, Sponsored TV" in page.partition('id="total"')[2].partition("</section>")[0]
    assert page.count("no figure</title>") == 25


def test_a_dead_token_is_named_and_is_not_called_a_cooldown(site, world):
    world.heal()
    world.server.revoked = True
    world.restart()
    world.step()
    page = site.post("/spend/backfill", {"first": ago(9), "last": ago(5)})
    assert re.search("until this is mended: .*AMAZON_ADS_REFRESH_TOKEN", page)
    assert "cooling down" not in page


def test_a_close_is_finished_by_a_worker_and_its_download_never_moves(site, world):
    world.heal()
    assert "has not ended" in site.post("/spend/close?month=2027-01", status=422)
    world.faults.add(Fault.FAIL, times=1, day=ago(20))
    assert "being fetched again" in site.post("/spend/close?month=2026-12")
    world.work()
    closing.finish_waiting(world.services)
    assert "could not generate the report" in site.get("/spend?month=last").partition("nothing")[2]
    site.post("/spend/close?month=2026-12")
    world.work()
    closing.finish_waiting(world.services)
    assert "Nothing has moved since" in site.get("/spend?month=last")
    address = "/spend/download.csv?month=2026-12&by=campaign"
    recorded = site.get(f"{address}&closed=1")
    assert recorded == site.get(address)
    world.advertiser.refresh(ago(20))
    world.backfill(ago(20), ago(20))
    assert site.get(f"{address}&closed=1") == recorded != site.get(address)
    page = site.get("/spend?month=last")
    assert "2 adjustments" in page
    assert re.findall(r'id="day-(\S+)" \S+ data-restated', page) == [str(ago(20))]
    assert "Became" in site.get(f"/spend/day/{ago(20)}")
    assert site.client.get("/spend/download.xlsx?month=2026-12&closed=1").data[:2] == b"PK"
    todays_rows = site.client.get("/spend/download.csv?month=2026-12&closed=1&by=detail")
    assert "not every row" in todays_rows.text


def test_both_downloads_hold_the_same_figures_and_flags_and_names_stay_text(site, world):
    name = '=1+1,"<b>"'
    world.backfill(ago(3), ago(2))
    world.sql(f"UPDATE spend_rows SET campaign_name = '{name}'")
    assert "<b>&#34;" not in site.get("/spend")
    book = CalamineWorkbook.from_filelike(BytesIO(site.client.get("/spend/download.xlsx").data))
    for by in (each for each in Breakdown if each is not Breakdown.GROUP):
        header, *cells = book.get_sheet_by_name(
            by.capitalize(), load_merged_cells=False
        ).to_python()
        rows = table(site.get(f"/spend/download.csv?by={by}"))
        assert rows
        sheet_rows = (dict(zip(header, it, strict=True)) for it in cells if it[0] != "Total")
        for row, sheet in zip(rows, sheet_rows, strict=True):
            assert (float(row["cost"]) if row["cost"] else "No figure") == sheet["Cost"]
            assert (row["state"], row["gaps"]) == (sheet["State"], sheet["Gaps"])
            assert row.get("campaign_id") == sheet.get("Campaign number")
    assert (row["campaign_name"], sheet["Campaign"]) == (f"'{name}", name)
    assert f"Missing, and due to be healed: {ago(7)} to {ago(4)}, {ago(1)}" in row["gaps"]
    detail = [it for it in table(site.get("/spend/download.csv?by=detail")) if it["cost"]]
    assert sum(Decimal(it["cost"]) for it in detail) == sum(
        world.costs(Span(ago(9), ago(1))).values()
    )
    assert {(it["campaign_name"], it["state"]) for it in detail} == {(f"'{name}", "provisional")}


def test_a_refused_backfill_keeps_its_days(site, world):
    world.heal()
    page = site.post("/spend/backfill", {"first": ago(2), "last": ago(5)}, 422)
    assert "The range is reversed" in page
    assert site.form_in(page)["first"] == str(ago(2))
    links = set(re.findall(r'href="(/spend[^"#]*)', page))
    assert len(links) > 15
    assert {
        site.client.get(html.unescape(it)).status_code
        for it in links
        if "currency=" not in it or "=none" in it
    } == {200}


def test_a11_under_a_cooldown_heal_now_stands_down_and_says_so(site, world):
    world.heal()
    world.faults.add(Fault.THROTTLE)
    world.step()
    page = site.post("/spend/heal")
    assert "Amazon Ads: Nothing dispatched: it is cooling down until" in page
    assert re.search(r"is cooling down: .* Trying again at \d\d:\d\d UTC", page)


def test_the_attention_list_opens_the_days_that_it_names_however_old(site, world):
    world.faults.add(Fault.FAIL, product=AdProduct.BRANDS)
    world.backfill(ago(50), ago(49))
    [address] = set(re.findall(r'href="([^"]+)">See the days', site.get("/")))
    page = site.get(address.replace("&amp;", "&"))
    assert states(page) == {str(ago(50)): "missing", str(ago(49)): "missing"}


def action(page, label):
    """The address and the fields of the form with this button."""
    form = next(it for it in re.findall(r"<form.*?</form>", page, re.DOTALL) if f">{label}<" in it)
    fields = dict(re.findall(r'name="(\w+)" value="([^"]*)"', form))
    return html.unescape(re.search(r'action="([^"]+)"', form)[1]), fields


def test_each_button_leaves_the_user_in_place_and_no_remedy_is_a_command(site, world):
    world.faults.add(Fault.FAIL, product=AdProduct.BRANDS)
    world.backfill(ago(2), ago(2))
    period, day = "/spend?month=2026-12&currency=none&by=week", f"/spend/day/{ago(3)}?currency=none"
    assert "trueup spend" not in site.get(period)
    for place, label in [(period, "Heal now"), (period, "Fetch them"), (day, "Fetch this day")]:
        address, fields = action(site.get(place), label)
        assert site.client.post(address, data=fields).location == place
    assert site.client.post("/retry", query_string={"back": period}).location == period
    assert site.client.post("/retry?back=//elsewhere.invalid").location == "/"


def test_a_mended_failure_leaves_the_page(site, world):
    world.heal()
    world.faults.add(Fault.FAIL, times=1, day=ago(20))
    site.post("/spend/close?month=2026-12")
    world.work()
    closing.finish_waiting(world.services)
    assert "Missing, and due to be healed" in site.get("/spend?month=last")
    world.clock.advance(hours=2)
    while world.heal():
        world.work()
    page = site.get("/spend?month=last")
    assert not re.search("Missing, and due|could not generate|recorded nothing", page)


def test_closing_shows_the_total_and_asks_and_a_loss_is_accepted_first(site, world):
    world.backfill(ago(75), ago(46))
    page = site.get("/spend?month=2026-11")
    assert "/spend/close" not in page
    page = site.post(*action(page, "Accept the loss"))
    page = site.get(html.unescape(re.search(r'href="(/spend/close[^"]+)', page)[1]))
    assert "This records 2 totals" in page
    assert f"{world.statement(Span(ago(75), ago(46))).cost['USD']:,.2f}" in page
    site.post(*action(page, "Close it as billed"))
    world.work()
    closing.finish_waiting(world.services)
    download = site.client.get("/spend/download.xlsx?from=2026-11-01&to=2026-11-30")
    assert "2026-11-closed.xlsx" in download.headers["Content-Disposition"]
    page = site.post(*action(site.get("/spend?month=2026-11"), "Reopen November 2026"))
    assert "Closed earlier at" in page


def test_an_upload_is_stored_only_as_it_was_previewed_and_can_be_grouped(site):
    file = BytesIO(b"Day;Campaign;Cost\n01/12/2026;<i>EU</i> fee;1.200,50 \xe2\x82\xac\n")
    page = site.post("/spend/import", {"network": "Agency", "file": (file, "fee.csv")}, 422)
    assert "can be 1 December 2026 or 12 January 2026" in page
    assert "--date-order" not in page
    form = site.form_in(page).to_dict() | {"date_order": "dmy", "action": "import"}
    page = site.post("/spend/import", form)
    assert "1,200.50 EUR" in page
    assert "No ad network is connected" in site.get("/spend")
    assert "Stored 1,200.50 EUR" in site.post("/spend/import", form | site.form_in(page).to_dict())
    site.post("/spend/groups", {"name": "<b>EU", "campaigns": "*eu*\r\nDE *"})
    page = site.get("/spend?month=2026-12&by=group&compare=1")
    assert re.search(r"&lt;b&gt;EU</bdi></td>\s*<td[^>]*>1,200.50", page)
    assert "is not whole" in page
    assert "&lt;i&gt;EU" in site.get("/spend?month=2026-12&q=fee")
    assert "No campaign matches" in site.get("/spend?month=2026-12&q=boots")
    assert "Deleted 1 imported day" in site.post("/spend/forget", {"network": "agency"})
