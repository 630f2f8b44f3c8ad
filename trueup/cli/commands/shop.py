"""`trueup shop`: connect a shop's own database, and look after a live shop."""

import click

from domain.plurals import count
from trueup.cli.selection import shop_option
from trueup.cli.terminal import print_lines
from trueup.cli.wiring import ledger_services


@click.group()
def command() -> None:
    pass


@command.command()
@click.argument("tables", metavar="TABLE...", nargs=-1, required=True)
@click.option("--replace", is_flag=True, help="Write over a catalog.toml that is already there.")
@shop_option
def init(tables: tuple[str, ...], replace: bool, shop: str) -> None:
    """Look at the tables in TRUEUP_CATALOG_URL, and write catalog.toml.

    The first TABLE has a row for each product, even if its text is in another. Any more hold
    categories, pages or other text. Nothing in the shop is changed.
    """
    from trueup.app.shop.configuring import configure

    done = configure(ledger_services(), tables, replace=replace, shop=shop)
    choose = "" if done.languages else "`trueup settings languages=de,fr`, then "
    print_lines([*done.findings, "", f"Wrote {done.path}."])
    print_lines([f"Next: {choose}`trueup run`. `trueup publish` then shows what it would write."])


@command.command()
@shop_option
def reclaim(shop: str) -> None:
    """Give the machine the text in review that may not be a person's.

    That is what a restore left in doubt, and what looks like a copy of the source. It is
    translated again and replaced in the shop, so first approve any that a person wrote.
    """
    from domain.field.wordings import Change, Via
    from domain.people.users import COMMAND_LINE
    from trueup.app.review import approving

    fields = approving.reclaim(
        ledger_services(), Change(Via.COMMAND, COMMAND_LINE, "shop reclaim"), shop
    )
    print_lines([f"{count(fields, 'field')} will be translated again."])
