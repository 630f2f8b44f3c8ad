"""A finance person's month end, in Chromium, on `trueup demo`."""

import csv
import sqlite3
from contextlib import closing
from decimal import ROUND_HALF_UP, Decimal

import httpx
from playwright.sync_api import expect

from tests.servers import eventually, free_port


def test_each_step_is_three_clicks_from_the_overview_and_agrees_with_the_command_and_sql(
    install, browser
):
    port, home = free_port(), install.variables["TRUEUP_HOME"]
    # The translation half has no part in this, so it gets no model to load.
    no_model = {"HF_HUB_OFFLINE": "1", "HF_HOME": home, "XDG_CACHE_HOME": home}
    demo = install.start("trueup", "demo", "--port", port, "--home", home, **no_model)
    url = f"http://127.0.0.1:{port}"
    eventually(lambda: "sweep.tick" in demo.log.read_text())  # which follows the seeding
    seeded = lambda: "data-restated" in httpx.get(f"{url}/spend?month=last", timeout=60).text  # noqa: E731
    eventually(seeded, ignoring=httpx.TransportError, seconds=200)
    page = browser.new_page()

    def first_click():
        page.goto(url)
        page.get_by_role("link", name="Last month’s statement").click()

    def downloaded(name):
        with page.expect_download() as download:
            page.get_by_role("link", name=name).click()
        return list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))

    first_click()
    first, last = (page.get_by_label(end, exact=True).input_value() for end in ("From", "To"))
    period = ("--from", first, "--to", last)
    [month] = install.json("spend", "show", *period, "--by", "month", "--currency", "EUR")
    campaigns = install.json("spend", "show", *period, "--by", "campaign", "--currency", "EUR")
    total = f"{Decimal(month['cost']):,} EUR"
    assert month["complete"]
    expect(page.locator(".figure b")).to_have_text(total)
    top = page.locator("#by-campaign tbody tr").first
    expect(top).to_contain_text(campaigns[0]["campaign_name"])
    expect(top).to_contain_text(f"{Decimal(campaigns[0]['cost']):,} EUR")
    expect(page.get_by_text("simulated exchange rates")).to_be_visible()
    assert [it["cost"] for it in downloaded("CSV by campaign")] == [it["cost"] for it in campaigns]

    rates = {
        (it["day"], it["currency"]): Decimal(it["rate"]) for it in downloaded("Each day’s rate")
    }
    with closing(sqlite3.connect(f"{home}/trueup.db")) as database:
        query = "SELECT day, currency, cost FROM ad_spend WHERE day BETWEEN ? AND ?"
        rows = database.execute(query, (first, last)).fetchall()
    exact = sum(Decimal(cost) * rates.get((day, code), 1) for day, code, cost in rows)
    assert str(exact.quantize(Decimal("0.01"), ROUND_HALF_UP)) == month["cost"]

    page.locator("[data-restated]").click()
    change = install.json("spend", "changes", *period)[-1]
    expect(page.locator("#changes tbody tr").first).to_contain_text(change["old"] + change["new"])

    first_click()
    page.get_by_role("link", name="Close").click()
    expect(page.locator(".figure b")).to_have_text(total)
    page.get_by_role("button", name="Close it in EUR").click()
    expect(page.locator("#closing")).to_contain_text(f"at {total}", timeout=200_000)
    closed = install.json("spend", "close", month["month"])
    assert (closed["cost"], closed["closed_by"]) == ({"EUR": month["cost"]}, "page")
    page.get_by_text("Reopen it").click()
    for _ in range(2):  # the second refresh starts only after the first was applied
        page.wait_for_event("response")
    expect(page.locator("#reopen button")).to_be_visible()
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.close()
