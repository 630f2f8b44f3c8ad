import gzip
from datetime import date
from decimal import Decimal
from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.errors import ProviderError
from domain.spend import rows
from domain.spend.source import ReportRequest
from domain.spend.values import Part, Span, from_micros
from tests.simulated.ads.amazon.profiles import US, VENDOR
from trueup.providers.ads.amazon import v3
from trueup.providers.ads.amazon.session import AdProduct

DAY = date(2027, 1, 8)


def row(**changes):
    fields = {"date": '"2027-01-08"', "campaignId": 9007199254740993, "cost": "0.07"} | changes
    return "{" + ",".join(f'"{name}":{value}' for name, value in fields.items()) + "}"


def read(text, product=AdProduct.PRODUCTS, account=US):
    file = text if isinstance(text, bytes) else gzip.compress(text.encode())
    part = Part(account.network, account.id, product)
    request = ReportRequest((part,), Span(DAY, DAY), (account,))
    return list(rows.checked(v3.read_file(BytesIO(file), part, account), request))


def test_each_product_reads_its_own_sales_columns():
    text = f"[{row(sales7d=19.99, purchases7d=2, sales=5, purchases=1, clicks=3, impressions=9)}]"
    assert read(text)[0][1:] == (
        DAY,
        "9007199254740993",
        "",
        "",
        "USD",
        70_000,
        19_990_000,
        9,
        3,
        2,
    )
    brands = read(text, AdProduct.BRANDS)[0]
    assert (brands.sales_micros, brands.orders) == (5_000_000, 1)


def test_a_vendors_sales_are_those_of_fourteen_days():
    [found] = read(f"[{row(sales7d=1, sales14d=2, purchases7d=3, purchases14d=4)}]", account=VENDOR)
    assert (found.sales_micros, found.orders) == (2_000_000, 4)
    assert {"sales14d", "purchases14d"} < set(v3.columns(found.part, VENDOR))


def test_a_null_cost_is_nothing_for_an_idle_campaign_and_unknown_for_one_that_ran():
    idle, ran = row(cost="null", clicks=0), row(cost="null", campaignId=2, impressions=5)
    assert [each.cost_micros for each in read(f"[{idle},{ran}]")] == [0, None]


def test_a_row_with_no_cost_key_is_read_as_one_with_a_null_cost():
    idle = '{"date": "2027-01-08", "campaignId": 1}'
    ran = '{"date": "2027-01-08", "campaignId": 2, "clicks": 3}'
    assert [each.cost_micros for each in read(f"[{idle},{ran}]")] == [0, None]


def test_an_idle_account_has_no_rows():
    assert read(" [ ]\n") == []


@given(st.decimals(min_value=-(10**9), max_value=10**9, places=6))
def test_an_amount_survives_exactly(amount):
    assert from_micros(read(f"[{row(cost=amount)}]")[0].cost_micros) == amount


@pytest.mark.parametrize("written", ["12.340000000000002", "12.339999999999998", "1.234E1"])
def test_the_noise_of_a_float_is_rounded_away(written):
    assert from_micros(read(f"[{row(cost=written)}]")[0].cost_micros) == Decimal("12.34")


BROKEN = {
    "not gzip": b"<Error>AccessDenied</Error>",
    "no bytes": b"",
    "no checksum": gzip.compress(b"[]")[:-4],
    "no text": "",
    "an object": '{"code": "500"}',
    "null": "null",
    "no closing bracket": f"[{row()}",
    "text after the array": f"[{row()}] []",
    "not UTF-8": gzip.compress(b'[{"campaignName": "\xff"}]'),
    "a row that is no object": "[1]",
    "a cost that is no number": "[" + row(cost='"NaN"') + "]",
    "a huge cost": f"[{row(cost='1e999999999')}]",
    "an id that was a float": f"[{row(campaignId='9.007199254740993e15')}]",
    "another day": "[" + row(date='"2027-01-09"') + "]",
    "another currency": "[" + row(campaignBudgetCurrencyCode='"CAD"') + "]",
    "a campaign twice": f"[{row()},{row()}]",
    "endless nesting": "[" * 3_000_000,
    "an endless name": "[" + row(campaignName=f'"{"x" * 3_000_000}"') + "]",
}


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_report_is_refused(fault):
    with pytest.raises(ProviderError, match="report"):
        read(BROKEN[fault])


def test_a_report_with_too_many_rows_is_refused(monkeypatch):
    monkeypatch.setattr(rows, "MOST_ROWS", 1)
    with pytest.raises(ProviderError, match="over 1 rows"):
        read(f"[{row()},{row(campaignId=2)}]")
