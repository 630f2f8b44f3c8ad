"""Days and amounts as people and ad consoles write them.

Each is read under one convention, such as a decimal comma. A file's reader tries every convention
on a whole column, and takes the result only if those that fit agree.
"""

import re
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from functools import cache

from babel import Locale
from babel.numbers import get_currency_symbol, list_currencies

DATE_ORDERS = ("dmy", "mdy", "ymd")
DECIMAL_MARKS = (".", ",")
LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pt", "sv", "da")
SPREADSHEETS_DAY_ZERO = date(1899, 12, 30)
NOTHING = re.compile(r"[-–—\s]*")  # what a console writes for no figure
_TIME = re.compile(r"(?:T|,? +)\d{1,2}:\d\d.*")
_AMOUNT = re.compile(
    r"([^\d]{0,12}?)((?<![^\W\d])[.,]\d+|\d[\d.,'’\s]*?(?:[Ee][-+]\d\d?)?)([^\d]{0,12})"
)
# Signs that stand for one currency only, and some that no locale lists.
SIGNS = {"€": "EUR", "£": "GBP", "₹": "INR", "US$": "USD", "CA$": "CAD", "R$": "BRL", "zł": "PLN"}
SIGN_LOCALES = (
    *("en", "en_CA", "en_AU", "es_MX"),
    *("sv", "da", "nb", "pl", "cs", "hu", "ja", "tr", "id"),
)
_ALSO = {"INR": "Rs", "CHF": "Fr", "EUR": "Euro", "CAD": "C$", "AUD": "AU$", "JPY": "円"}


@cache
def read_day(text: str, order: str, this_year: int) -> date | None:
    """`order` decides only where the text itself does not, as in 01/02/2026."""
    plain = _TIME.sub("", text.strip()).casefold() if len(text) < 60 else ""
    if re.fullmatch(r"[3-6]\d{4}(\.\d+)?", plain, re.ASCII):
        return SPREADSHEETS_DAY_ZERO + timedelta(int(plain[:5]))
    plain = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", plain)
    numbers, (months, fillers) = re.findall("[0-9]+", plain), _words()
    words = [word for word in re.findall(r"[^\W\d_]+", plain) if word not in fillers]
    if len(words) == 1 and words[0] in months and len(numbers) == 2:
        day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
        fields = {"y": year, "m": str(months[words[0]]), "d": day}
    elif words or len(numbers) != 3:
        return None
    elif len(numbers[0]) == 4:
        fields = dict(zip("ymd", numbers, strict=True))
    else:
        fields = dict(zip(order, numbers, strict=True))
    if len(fields["y"]) == 2 and this_year - 10 <= 2000 + int(fields["y"]) <= this_year:
        fields["y"] = f"20{fields['y']}"
    with suppress(ValueError, OverflowError):
        if len(fields["y"]) == 4 and len(fields["d"]) <= 2:
            return date(*(int(fields[each]) for each in "ymd"))
    return None


def read_amount(text: str, mark: str) -> tuple[Decimal, str] | None:
    """Return the amount, given the decimal `mark`, and the currency's sign or code beside it."""
    if not (found := len(text) < 60 and _AMOUNT.fullmatch(text)):
        return None
    before, digits, after = found.groups()
    if not _number(mark).fullmatch(digits := digits.strip()):
        return None
    amount = Decimal(re.sub(rf"[^\d{mark}Ee+-]", "", digits).replace(",", "."))
    if not (around := before + after):
        return amount, ""
    negative = re.search(r"[-−–]|\(.*\)", around)
    sign = re.sub(r"[-−–+()'.\s]", "", around)
    return (-amount if negative else amount, sign) if not sign or _is_sign(sign) else None


def is_currency(code: str) -> bool:
    return code in _currencies()


def can_mean(sign: str, currency: str) -> bool:
    """Whether an amount with this sign or code can be in `currency`."""
    symbols = (get_currency_symbol(currency, locale) for locale in SIGN_LOCALES)
    signs = {currency, _ALSO.get(currency, ""), *symbols}
    known = {each.replace(".", "").casefold() for each in signs}
    dollar = sign in ("$", f"${currency}", f"{currency}$") and any("$" in each for each in known)
    return dollar or SIGNS.get(sign) == currency or sign.casefold() in known


@cache
def _is_sign(sign: str) -> bool:
    return any(can_mean(sign, currency) for currency in _currencies())


@cache
def _currencies() -> set[str]:
    return list_currencies()


@cache
def _number(mark: str) -> re.Pattern[str]:
    between = rf"[{',' if mark == '.' else '.'}'’\s]"
    grouped = rf"[1-9]\d{{0,2}}(?:{between}\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}(?!,)"  # or in lakhs
    return re.compile(rf"(?:{grouped}|\d*)(?:[{mark}]\d+)?(?:[Ee][-+]\d\d?)?")


@cache
def _words() -> tuple[dict[str, int], set[str]]:
    """Return the months by their names, and the other words that a date may have."""
    months, fillers = {"sept": 9, "mrz": 3}, {"st", "nd", "rd", "th", "er", "de", "of", *"年月日"}
    for locale in map(Locale, LANGUAGES):
        for width in ("wide", "abbreviated"):
            names = locale.months["format"][width].items()
            months |= {name.casefold().rstrip("."): number for number, name in names}
            fillers |= {
                name.casefold().rstrip(".") for name in locale.days["format"][width].values()
            }
    return months, fillers - set(months)
