"""The shops of one installation. A stored name starts with its shop's name, unless that is `main`.

So the same key in two shops is two resources, wherever a key goes: in a sheet, a wording or a list.
"""

import re

from domain.errors import InputError

MAIN = "main"
MARK = "›"
_NAME = re.compile("[a-z][a-z0-9_]{0,29}")


def in_shop(shop: str, name: str) -> str:
    """Qualify a key, a status group or any other name."""
    return name if shop == MAIN else f"{shop}{MARK}{name}"


def shop_of(name: str) -> str:
    shop, mark, _ = name.partition(MARK)
    return shop if mark and _NAME.fullmatch(shop) else MAIN


def bare(name: str) -> str:
    """Return a name as its own shop knows it."""
    return name.removeprefix(in_shop(shop_of(name), ""))


def typed_shops(typed: str) -> tuple[str, ...]:
    """Read TRUEUP_SHOPS. There is always `main`, and it comes first."""
    names = typed.lower().replace(",", " ").split()
    if wrong := [name for name in names if not _NAME.fullmatch(name)]:
        raise InputError(
            f"TRUEUP_SHOPS: {wrong[0][:40]!r} is no name for a shop. "
            "Use up to 30 letters, digits and _, and start with a letter"
        )
    return tuple(dict.fromkeys([MAIN, *names]))


def variable_prefix(shop: str) -> str:
    return "" if shop == MAIN else f"{shop.upper()}_"
