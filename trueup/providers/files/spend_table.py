"""Reads spend by campaign and day from a table, as an ad console or a person has saved it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from pathlib import Path
from sys import intern
from typing import NamedTuple, TypeVar
from unicodedata import normalize

from domain.errors import InputError
from domain.plurals import count
from domain.spend import spellings
from domain.spend.periods import YEARS
from domain.spend.spellings import DATE_ORDERS, DECIMAL_MARKS, NOTHING, read_amount, read_day
from domain.spend.values import LARGEST_AMOUNT
from trueup.providers.files.formulas import unescaped_throughout
from trueup.providers.files.opening import FileOutline, ReadOptions, open_table
from trueup.providers.files.table import FileTable, column_name

MOST_ROWS = 250_000
FIGURES = ("cost", "sales", "impressions", "clicks", "orders")
# The headings of each column, with the likeliest first. A currency in a heading is left out.
HEADINGS = {
    role: headings.split("|")
    for role, headings in {
        "day": "Day|Date|By day|Gregorian date|Time period|Start date (in UTC)|Reporting starts"
        "|Invoice date|Tag|Datum|Jour|Día|Fecha|Giorno|Data|Dag",
        "campaign": "Campaign name|Campaign|Campaigns|Kampagnenname|Kampagne|Nom de la campagne"
        "|Campagne|Nombre de la campaña|Campaña|Campagna|Campanha|Campaign ID|Description",
        "cost": "Cost|Spend|Amount spent|Total spent|Total spend|Total cost|Ad spend|Costs"
        "|Spend in account currency|Kosten|Ausgaben|Ausgegebener Betrag|Coût|Montant dépensé"
        "|Dépenses|Coste|Costo|Importe gastado|Gasto|Custo|Amount|Fee|Betrag",
        "currency": "Currency|Currency code|Währung|Währungscode|Devise|Moneda|Valuta",
        "sales": "Sales|Revenue|Conv. value|Conversion value|Purchases conversion value"
        "|7 Day Total Sales|14 Day Total Sales|Umsatz",
        "impressions": "Impressions|Impr.|Paid impressions|Impressionen",
        "clicks": "Clicks|Link clicks|Clicks (destination)|Paid Pin clicks|Pin clicks|Klicks|Clics",
        "orders": "Orders|Purchases|Conversions|7 Day Total Orders|14 Day Total Orders",
    }.items()
}
REQUIRED = ("day", "campaign", "cost")
LAST_DAYS = {"Reporting starts": "Reporting ends", "Start date (in UTC)": "End date (in UTC)"}
_TOTAL = (
    r"(?:grand |sub-?)?total(?:s|e|es)?|totaal|sum|(?:zwischen|gesamt)?summe|insgesamt"
    r"|gesamt(?:ergebnis|betrag|kosten|ausgaben|wert)?"
)
IS_TOTAL = re.compile(rf"(?:{_TOTAL})(?: ?:.*| of \d+ .*)?", re.IGNORECASE)
HAS_TOTAL = re.compile(rf"\b(?:{_TOTAL})\b", re.IGNORECASE)
IN_HEADING = re.compile(r"(?:\s+in)?[\s_]*[(\[]?((?<![A-Za-z])[A-Za-z]{3}|[€£$])[)\]]?\s*$")
FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}  # as typed in Japan or China

Cell = TypeVar("Cell")
Value = TypeVar("Value")


@dataclass(frozen=True)
class SpendFileOptions:
    """What the user can say of a file. Whatever is empty is worked out from it."""

    columns: Mapping[str, str] = field(default_factory=dict)  # a heading by role; "" reads none
    currency: str = ""
    date_order: str = ""
    decimal: str = ""
    sheet: str = ""
    encoding: str = ""


@dataclass(frozen=True)
class SpendFile:
    figures: dict[tuple[date, str], list[Decimal]]  # the FIGURES, by day and campaign
    currency: str
    notes: list[str]
    outline: FileOutline


def read_spend(
    path: Path, name: str, options: SpendFileOptions, today: date, usual_currency: str = ""
) -> SpendFile:
    """Raise Unreadable, with every problem, rather than guess at a day or an amount."""
    if unknown := set(options.columns) - set(HEADINGS):
        raise InputError(f"{min(unknown)!r:.40} is not one of {', '.join(HEADINGS)}")
    headings = [*options.columns.values(), *(it for its in HEADINGS.values() for it in its)]

    def fits(table: FileTable) -> bool:
        _name_columns(table)
        return all(table.has(options.columns.get(role, ""), *HEADINGS[role]) for role in REQUIRED)

    how = ReadOptions(encoding=options.encoding, sheet=options.sheet)
    with open_table(path, name, how, list(filter(None, headings)), fits) as (table, outline):
        _name_columns(table)
        reader = _SpendRows(table, options, today, is_workbook=bool(outline.sheets))
        figures, currency = reader.figures(), reader.currency(usual_currency)
    return SpendFile(figures, currency, reader.notes, outline)


def _currency_in(heading: str) -> str:
    found = IN_HEADING.search(_plain(heading))
    sign = found[1].upper() if found and found.start() else ""
    # `Clicks (all)` are not in Albanian lek.
    return sign if len(sign) == 1 or (sign != "ALL" and spellings.is_currency(sign)) else ""


def _name_columns(table: FileTable) -> None:
    """Let `Cost (EUR)` also be found as `Cost`."""
    table.names = [
        column_name(IN_HEADING.sub("", each) if _currency_in(each) else each)
        for each in map(_plain, table.headings)
    ]


def _plain(cell: str) -> str:
    return cell if cell.isascii() else cell.translate(FULL_WIDTH)


def _campaign_name(cell: str) -> str:
    """Names that look alike must be one campaign, and fit the same group."""
    return cell if cell.isascii() else normalize("NFC", re.sub("[\xa0\u202f]", " ", cell))


class _Cells(NamedTuple):
    """The cells of a row that are read, in the order of HEADINGS."""

    number: int
    day: str
    campaign: str
    cost: str
    currency: str
    sales: str
    impressions: str
    clicks: str
    orders: str
    last_day: str


class _SpendRows:
    def __init__(
        self, table: FileTable, options: SpendFileOptions, today: date, *, is_workbook: bool
    ) -> None:
        self.table, self.options, self.today, self.is_workbook = table, options, today, is_workbook
        self.at = {role: self._column(role) for role in HEADINGS}
        ends = [last for first, last in LAST_DAYS.items() if self._is_day_column(first)]
        columns = [*self.at.values(), table.column(*ends)]
        self.notes: list[str] = []
        self.signs: set[str] = set()  # of currencies, wherever they stand
        self.rows: list[_Cells] = []
        self.totals: dict[str, list[_Cells]] = defaultdict(list)  # by their day, or "" for none
        for row in table.rows():
            day, campaign, *rest = (row[at] for at in columns)
            cells = _plain(day), _campaign_name(campaign), *map(_plain, rest)
            self._sort(_Cells(row.number, *map(intern, cells)), row.cells)

    def figures(self) -> dict[tuple[date, str], list[Decimal]]:
        days, amounts = self._days(), self._amounts()
        sums: dict[tuple[date, str], list[Decimal]] = defaultdict(
            lambda: [Decimal()] * len(FIGURES)
        )
        for row in self.rows:
            with self.table.problems:
                day = days[row.day]
                its = [amounts[role][getattr(row, role)] for role in FIGURES]
                self._check(row, day, its)
                key = day or date.min, unescaped_throughout(row.campaign)
                sums[key] = [
                    (sum + it if sum else it) if it else sum
                    for sum, it in zip(sums[key], its, strict=True)
                ]
        if not self.table.problems.found:
            self._check_totals(amounts["cost"])
        if shared := len(self.rows) - len(sums):
            self.notes.append(
                f"{count(shared, 'row')} had the day and campaign of another, and counted too"
            )
        if blank := sum(bool(NOTHING.fullmatch(row.cost)) for row in self.rows):
            self.notes.append(f"{count(blank, 'row')} had no cost and no clicks, and counted as 0")
        return sums

    def currency(self, usual: str) -> str:
        """Return the one currency that the option, the headings and the cells can all mean."""
        heading = self.table.headings[self.at["cost"] or 0]
        named = {row.currency.rstrip(".") for row in self.rows} | {_currency_in(heading)}
        signs = sorted(
            it for it in {self.options.currency, *named, *self.signs} if not NOTHING.fullmatch(it)
        )
        codes = [spellings.SIGNS.get(each, each.strip("$").upper()) for each in signs]
        currency = next(filter(spellings.is_currency, codes), usual)
        if not currency:
            raise InputError(f"{self.table.name} does not name its currency: give it (--currency)")
        if not all(spellings.can_mean(sign, currency) for sign in signs):
            raise InputError(
                f"{self.table.name} is not all in {currency}: amounts are marked"
                f" {', '.join(signs):.80}. A file must be in one currency (--currency)"
            )
        return currency

    def _column(self, role: str) -> int | None:
        if chosen := self.options.columns.get(role):
            return self.table.require(chosen, role=role)
        found = None if chosen == "" else self.table.column(*HEADINGS[role], role=role)
        if found is None and role in REQUIRED:
            remedy = (
                f". Export a row for each campaign and day, or name it (--column {role}=HEADING)"
            )
            raise self.table.missing(role, remedy)
        return found

    def _is_day_column(self, heading: str) -> bool:
        return self.table.names[self.at["day"] or 0] == column_name(heading)

    def _sort(self, row: _Cells, whole: list[str]) -> None:
        """Tell spend from totals and from footers."""
        day, campaign, cost = row.day, row.campaign, row.cost
        dated = any(read_day(day, order, self.today.year) for order in DATE_ORDERS)
        unnamed = NOTHING.fullmatch(campaign)
        # A campaign may be called `Total Care`, so the word alone does not make a total.
        labelled = (unnamed or not re.search(r"\d", day)) and any(map(HAS_TOTAL.search, whole))
        if labelled or IS_TOTAL.fullmatch(campaign) or (unnamed and NOTHING.fullmatch(day)):
            if not NOTHING.fullmatch(cost):
                self.totals[day if dated else ""].append(row)
        elif not (NOTHING.fullmatch(cost) and (unnamed or not dated)):
            self.rows.append(row)
        if len(self.rows) > MOST_ROWS:
            raise InputError(f"{self.table.name} has more than {MOST_ROWS:,} rows: split it")

    def _days(self) -> dict[str, date | None]:
        cells = dict.fromkeys(row.day for row in self.rows)
        dotted = all(re.match(r"\d\d?\.", cell) for cell in cells)  # nobody puts the month first so
        orders = (
            [self.options.date_order]
            if self.options.date_order
            else DATE_ORDERS[: 1 if dotted else 3]
        )
        # Excel turns 01/02 into a date by its own locale, and leaves 13/02 as text.
        if self.is_workbook and {
            bool(re.match(r"\d{4}-", it)) for it in cells if re.match(r"\d+[-/]\d", it)
        } == {True, False}:
            raise InputError(
                f"{self.table.name} has some days as dates and others as text, so day and month"
                " may have been swapped: import the file as it was downloaded"
            )
        return self._agreed(
            [{cell: read_day(cell, order, self.today.year) for cell in cells} for order in orders],
            lambda cell, one, other: (
                f"{cell!r} can be {one:%-d %B %Y} or {other:%-d %B %Y}:"
                " give the order of day, month and year (--date-order)"
            ),
        )

    def _amounts(self) -> dict[str, dict[str, Decimal | None]]:
        cells = {(role, getattr(row, role)): 0 for row in self.rows for role in FIGURES}
        cells |= {("cost", row.cost): 0 for rows in self.totals.values() for row in rows}
        marks = [self.options.decimal] if self.options.decimal else DECIMAL_MARKS
        read = self._agreed(
            [{key: self._amount(*key, mark) for key in cells} for mark in marks],
            lambda key, one, other: (
                f"the {key[0]} {key[1]!r} can be {one} or {other}:"
                " give the decimal mark (--decimal)"
            ),
        )
        return {
            role: {cell: read[its, cell] for its, cell in cells if its == role} for role in FIGURES
        }

    def _amount(self, role: str, cell: str, mark: str) -> Decimal | None:
        if NOTHING.fullmatch(cell):
            return Decimal()
        if self.is_workbook and not self.options.decimal and re.fullmatch(r"-?\d+\.\d+", cell):
            mark = "."  # a number's cell, whatever the cells of text have
        amount, sign = read_amount(cell, mark) or (None, "")
        if (
            amount is None
            or abs(amount) >= LARGEST_AMOUNT
            or (sign and role not in ("cost", "sales"))
        ):
            return None
        if role == "cost":
            self.signs.add(sign)
        return None if role in ("impressions", "clicks") and amount % 1 else amount

    def _agreed(
        self,
        readings: Sequence[dict[Cell, Value | None]],
        doubt: Callable[[Cell, Value, Value], str],
    ) -> dict[Cell, Value | None]:
        """Return the reading that fits most cells. If another fits too, it must say the same."""
        misses = [sum(value is None for value in each.values()) for each in readings]
        best, *others = (
            it for it, missed in zip(readings, misses, strict=True) if missed == min(misses)
        )
        for other in others:
            for cell, value in best.items():
                if value is not None and (its := other[cell]) is not None and its != value:
                    raise InputError(f"{self.table.name}: {doubt(cell, value, its)}")
        return best

    def _check(self, row: _Cells, day: date | None, figures: Iterable[Decimal | None]) -> None:
        text, values = row.day, dict(zip(FIGURES, figures, strict=True))
        if day is None or day.year not in YEARS:
            problem = f"{text!r:.40} is not a day, written as the others are or like 2026-12-31"
        elif day > self.today:
            problem = f"{day} is in the future"
        elif row.last_day not in ("", text):
            problem = f"it covers {text} to {row.last_day:.40}: export a row for each day"
        elif NOTHING.fullmatch(row.campaign):
            problem = "it has a cost and no campaign"
        elif role := next((role for role, value in values.items() if value is None), None):
            problem = (
                f"the {role} {getattr(row, role)!r:.40} is not a number, written as the others are"
            )
        elif NOTHING.fullmatch(row.cost) and (values["clicks"] or values["impressions"]):
            problem = "the campaign ran, and has no cost"
        elif not row.cost and self.at["clicks"] is self.at["impressions"] is None:
            problem = "its cost is empty: write 0 if there was none"
        else:
            return
        raise self.table.error(row.number, problem)

    def _check_totals(self, amounts: Mapping[str, Decimal | None]) -> None:
        """A total shows if an export lacks rows, or if it is a campaign that is named like one."""
        costs: dict[str, list[Decimal]] = defaultdict(list)
        for row in self.rows if self.totals else ():
            for day in ("", row.day):
                costs[day].append(amounts[row.cost] or Decimal())
        for day, rows in self.totals.items():
            stated = [it for row in rows if (it := amounts[row.cost]) is not None]
            # A total of the whole file may have a day too, as on an invoice.
            if stated and not (_add_up_to(costs[day], stated) or _add_up_to(costs[""], stated)):
                raise self.table.error(
                    rows[-1].number,
                    f"the total is {stated[-1]:,}, but the rows{day and ' of its day'} add up to"
                    f" {sum(costs[day]):,}: export every campaign, or delete this row."
                    " If it is a campaign, give it a name that does not read as a total",
                )
        if any(amounts[row.cost] is not None for row in self.totals.get("", ())):
            self.notes.append("The rows add up to the file's own total")
        dated = [row for day, rows in self.totals.items() if day for row in rows]
        if dated:
            self.notes.append(
                f"{count(len(dated), 'row')} with a day, from row {dated[0].number} on, read as"
                " a total and did not count. If that is a campaign, rename it in the file"
            )


def _add_up_to(costs: list[Decimal], totals: list[Decimal]) -> bool:
    """Whether they make one of the totals, or all together. Each may be rounded to the cent."""
    cost, slack = sum(costs, Decimal()), Decimal("0.005") * (len(costs) + 1)
    return any(abs(each - cost) <= slack for each in (*totals, sum(totals, Decimal())))
