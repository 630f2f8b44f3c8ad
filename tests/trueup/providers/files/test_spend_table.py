from datetime import date
from decimal import Decimal
from random import Random

import pytest
from babel.dates import format_date
from babel.numbers import format_currency
from xlsxwriter import Workbook

from domain.errors import InputError
from trueup.providers.files import spend_table
from trueup.providers.files.spend_table import SpendFileOptions, read_spend

TODAY = date(2027, 1, 15)
HEADER = "Day;Campaign;Cost\n"


@pytest.fixture
def read(tmp_path):
    def read(text, usual="EUR", **options):
        path = tmp_path / "spend"
        if text is not None:
            path.write_text(text)
        return read_spend(path, "spend.csv", SpendFileOptions(**options), TODAY, usual)

    return read


def costs(file):
    return {(str(day), name): its[0] for (day, name), its in file.figures.items()}


def test_a_consoles_export_with_titles_totals_and_a_footer(read):
    file = read(
        'Campaign report\n"December 1, 2026 - December 2, 2026"\n'
        "Status,Day,Campaign,Currency code,Impr.,Clicks,Cost,Conversions\n"
        'On,2026-12-01,Total Care,GBP,"25,881",12,"1,200.50",1.50\n'
        "On,2026-12-01,Total Care,GBP,10,1,0.50,0\n"
        "Off,2026-12-02,Brand,GBP,0, --, --,0\n"
        'Total: Campaigns,2026-12-01, --,GBP,"25,891",13,"1,201.00",1.50\n'
        'Total: Account,,,GBP,"25,891",13,"1,201.00",1.50\n'
        "©2027 Some Corporation\n"
    )
    assert file.currency == "GBP"
    assert file.figures == {
        (date(2026, 12, 1), "Total Care"): [1201, 0, 25891, 13, Decimal("1.5")],
        (date(2026, 12, 2), "Brand"): [0] * 5,
    }
    assert "The rows add up to the file's own total" in file.notes


@pytest.mark.parametrize(
    "locale",
    ["en_US", "en_GB", "en_IN", "de_DE", "de_CH", "fr_FR", "es_ES", "nl_NL", "pt_BR", "ja_JP"],
)
@pytest.mark.parametrize("width", ["short", "medium", "long"])
def test_any_locales_days_and_amounts_are_read_right_or_refused(read, locale, width):
    chance, refusals = Random(locale + width), {}
    for turn in range(8):
        days = [date(2026, 12, it) for it in chance.sample(range(1, 32), 3 if turn else 31)]
        truth = {(str(day), "A"): Decimal(chance.randrange(-(10**5), 10**8)) / 100 for day in days}
        rows = (
            f"{format_date(day, width, locale)};A;{format_currency(cost, 'EUR', locale=locale)}\n"
            for day, cost in zip(days, truth.values(), strict=True)
        )
        try:
            assert costs(read(HEADER + "".join(rows))) == truth
        except InputError as error:
            refusals[turn] = str(error)
    assert 0 not in refusals  # a whole month is never in doubt
    assert all("--date-order" in each for each in refusals.values())


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("01/02/2026;A;1\n03/02/2026;A;1", "can be 1 February 2026 or 2 January 2026"),
        ("13/02/2026;A;1\n02/13/2026;A;1", "row 3: '02/13/2026' is not a day"),
        ("2026-12-01;A;1.234\n2026-12-02;A;12", "'1.234' can be 1.234 or 1234"),
        ("2026-12-01;A;1,234", "can be 1234 or 1.234"),
        ("2026-12-01;A;1.50\n2026-12-02;A;2,50", "'2,50' is not a number"),
        ("2026-12-01;A;#REF!", "is not a number"),
        ("2026-12-01;A;about 5", "is not a number"),
        ("2026-12-01;A;5k", "spend.csv"),
        ("2026-12-01;A;", "its cost is empty"),
        ("2026-12-01;A;€5\n2026-12-01;B;£5", "not all in"),
        ("2026-12-01;A;$5", "not all in EUR"),
        ("2026-12-01;A;5\n;B;6", "row 3: '' is not a day"),
        ("2026-12-01;A;5\n;Total Care;6\n;Total Look;1", "add up to 5"),
        ("2026-12-01;A;5\n2026-12-01;;5", "no campaign"),
        ("2026-12-01;A;5\nTotal;;7", "the total is 7, but the rows add up to 5"),
        ("2026-12;A;5", "is not a day"),
        ("2026-12-01 - 2026-12-07;A;5", "is not a day"),
        ("2027-02-01;A;5", "in the future"),
    ],
)
def test_what_is_in_doubt_is_refused_with_its_cause(read, rows, words):
    with pytest.raises(InputError) as refusal:
        read(f"{HEADER}{rows}\n")
    assert words in str(refusal.value)


def test_the_user_can_settle_each_doubt_and_name_the_columns(read):
    columns = {"day": "Wann", "campaign": "Was", "cost": "Netto"}
    text = "Wann;Was;Netto;Kosten\n01/02/2026;A;1.234;9\n"
    file = read(text, "", columns=columns, date_order="mdy", decimal=",", currency="CHF")
    assert (costs(file), file.currency) == ({("2026-01-02", "A"): 1234}, "CHF")


def test_one_clear_cell_settles_its_column(read):
    found = costs(read(f"{HEADER}01/02/2026;A;1.234\n13/02/2026;A;(0,5)\n"))
    assert found == {("2026-02-01", "A"): 1234, ("2026-02-13", "A"): Decimal("-0.5")}


def test_the_currency_is_never_assumed(read):
    assert read("Day;Campaign;Amount spent (CAD)\n2026-12-01;A;$5\n", "").currency == "CAD"
    with pytest.raises(InputError, match="does not name its currency"):
        read(f"{HEADER}2026-12-01;A;$5\n", "")
    with pytest.raises(InputError, match="not all in USD"):
        read(f"{HEADER}2026-12-01;A;5 €\n", currency="USD")


def test_a_row_of_several_days_or_a_campaign_that_ran_for_no_cost_is_refused(read):
    with pytest.raises(InputError, match="export a row for each day"):
        read("Reporting starts,Reporting ends,Campaign name,Spend\n2026-12-01,2026-12-31,A,5\n")
    with pytest.raises(InputError, match="ran, and has no cost"):
        read("Day,Campaign,Cost,Clicks\n2026-12-01,A,,5\n")


def test_a_file_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(spend_table, "MOST_ROWS", 2)
    with pytest.raises(InputError, match="more than 2 rows"):
        read(HEADER + "2026-12-01;A;5\n" * 3)


def test_a_workbooks_numbers_are_numbers_and_its_half_converted_dates_are_refused(read, tmp_path):
    def save(second_day):
        with Workbook(tmp_path / "spend", {"default_date_format": "dd/mm/yyyy"}) as book:
            book.add_worksheet("Read me").write(0, 0, "Our agency's report")
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["Date", "Campaign", "Spend (EUR)"])
            sheet.write_row(1, 0, [date(2026, 12, 1), "A", 1.234])
            sheet.write_row(2, 0, [second_day, "A", "2,50"])

    save(date(2026, 12, 13))
    assert list(costs(read(None)).values()) == [Decimal("1.234"), Decimal("2.5")]
    save("13/12/2026")
    with pytest.raises(InputError, match="may have been swapped"):
        read(None)


def test_full_width_figures_and_names_that_look_alike_are_read_as_plain_ones(read):
    file = read(
        "Day;Campaign;Cost（JPY）;Currency\n"
        "２０２６－１２－０１;Café crème;１２３４．５０;ＪＰＹ\n"
        "2026-12-01;Cafe\u0301\xa0crème;0.50;JPY.\n"
    )
    assert (costs(file), file.currency) == ({("2026-12-01", "Café crème"): 1235}, "JPY")


@pytest.mark.parametrize("name", ["Gesamtsumme", "Total: Brand", "Sum"])
def test_a_campaign_named_like_a_total_is_never_dropped_in_silence(read, name):
    rows = f"{HEADER}2026-12-01;Shoes;10.00\n2026-12-02;Shoes;7.00\n2026-12-01;{name};"
    with pytest.raises(InputError, match=r"row 4: the total is 25\.00.*If it is a campaign"):
        read(f"{rows}25.00\n")
    for total in ("10.00", "17.00"):
        file = read(f"{rows}{total}\n")
        assert sum(costs(file).values()) == 17
        assert "1 row with a day, from row 4 on, read as a total" in file.notes[0]


@pytest.mark.parametrize("name", ["Gesamtsortiment", "Summer", "Totally Brand"])
def test_a_campaign_that_only_starts_like_a_total_counts(read, name):
    file = read(f"{HEADER}2026-12-01;{name};50.00\n2026-12-01;Marke;50.00\n")
    assert (sum(costs(file).values()), file.notes) == (100, [])
