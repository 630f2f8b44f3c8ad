"""The options that narrow a command to a part of the catalog."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from domain.people.launch import typed_selection

shop_option = click.option("--shop", default="", metavar="NAME", help="One of TRUEUP_SHOPS.")


def selection_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command gets them as one argument, `selection`."""

    @shop_option
    @click.option("--category", multiple=True, help="Only products in it. May be repeated.")
    @click.option("--tag", multiple=True, help="Only products with it. May be repeated.")
    @click.option("--changed-since", default="", metavar="DAY", help="Only new or changed text.")
    @wraps(command)
    def selecting(
        category: tuple[str, ...],
        tag: tuple[str, ...],
        changed_since: str,
        shop: str,
        **others: Any,
    ) -> None:
        command(selection=typed_selection(category, tag, changed_since, shop), **others)

    return selecting
