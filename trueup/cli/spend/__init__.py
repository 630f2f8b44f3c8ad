"""The longer commands of `trueup spend`, and how all of them read a day."""

from datetime import date

import click

from domain.spend.periods import YEARS

ISO_DAY = "YYYY-MM-DD"


def day(text: str) -> date:
    typed: date = click.DateTime(["%Y-%m-%d"]).convert(text, None, None).date()
    if typed.year < YEARS.start:
        raise click.BadParameter(f"{text} is far past any network's retention")
    return typed
