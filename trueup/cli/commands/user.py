import sys
from dataclasses import astuple
from datetime import datetime

import click

from domain.errors import InputError
from domain.people.users import COMMAND_LINE, INVITATION_LASTS, Role, typed_user
from trueup.app.people import users
from trueup.cli.terminal import json_option, print_answer, print_json, print_table
from trueup.cli.wiring import ledger_services

DAY = click.DateTime(["%Y-%m-%d"])
LISTED = ("name", "role", "languages", "state")

role_option = click.option("--role", required=True, type=click.Choice(Role, case_sensitive=False))
languages_option = click.option("--languages", default="", help="A translator's, such as de,fr.")


@click.group()
def command() -> None:
    """Once there is a user, the page asks everyone to sign in."""


@command.command()
@click.argument("name")
@role_option
@languages_option
@click.option("--password-stdin", is_flag=True, help="Read a password, and make no invitation.")
@json_option
def add(name: str, role: Role, languages: str, password_stdin: bool, as_json: bool) -> None:
    """Add a user, and print the link at which they choose their password."""
    services, added = ledger_services(), typed_user(name, role, languages.split(","))
    users.add(services, added, COMMAND_LINE, _read_password() if password_stdin else None)
    click.echo(f"Added {added}.", err=True)
    has_admin = any(each.role is Role.ADMIN for each in users.every(services))
    if not (has_admin or services.environment.trueup_password):
        advice = "Add yourself too: trueup user add NAME --role admin"
        click.echo(f"The page now asks for sign-in, and has no admin. {advice}", err=True)
    if not password_stdin:
        _invite(added.name, as_json)
    elif as_json:
        print_json({"name": added.name, "link": None})


@command.command()
@click.argument("name")
@json_option
def invite(name: str, as_json: bool) -> None:
    """Print a new link at which a user chooses a password, as when they forgot theirs."""
    _invite(name, as_json)


@command.command()
@click.argument("name")
@role_option
@languages_option
def change(name: str, role: Role, languages: str) -> None:
    """Give a user another role, or other languages."""
    changed = users.change(ledger_services(), name, role, languages.split(","), COMMAND_LINE)
    click.echo(f"Saved {changed}.")


@command.command()
@click.argument("name")
@click.option("--force", is_flag=True, help="Remove the last admin too.")
def remove(name: str, force: bool) -> None:
    """Remove a user and end their sessions. Their name stays on their work."""
    services = ledger_services()
    users.remove(services, name, COMMAND_LINE, force=force)
    click.echo(f"Removed {name}.")
    if not (users.exist(services) or services.environment.trueup_password):
        click.echo("No user is left, so on loopback the page asks for no sign-in.", err=True)


@command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the users. Each is active, invited, or has an invitation that expired."""
    services = ledger_services()
    now = services.now()
    found = [(it.name, it.role, it.languages, it.access(now)) for it in users.every(services)]
    if as_json:
        print_json([dict(zip(LISTED, each, strict=True)) for each in found])
    elif found:
        print_table((name, role, ",".join(codes), state) for name, role, codes, state in found)
    else:
        click.echo("There are no users. Add one with: trueup user add NAME --role admin")


@command.command()
@click.option("--from", "first", type=DAY, metavar="DAY", help="Default: the very first.")
@click.option("--to", "last", type=DAY, metavar="DAY", help="It counts too. Days are in UTC.")
@json_option
def work(first: datetime | None, last: datetime | None, as_json: bool) -> None:
    """Count the source words that each person wrote and approved, each sentence once."""
    counts = users.work_done(ledger_services(), first and first.date(), last and last.date())
    if as_json:
        print_json(counts)
    else:
        print_table([("user", "language", "written", "approved"), *map(astuple, counts)], "<<>>")


def _invite(name: str, as_json: bool) -> None:
    services = ledger_services()
    link = users.invite(services, name, COMMAND_LINE, services.page_url)
    click.echo(f"This link works once, for {INVITATION_LASTS.days} days.", err=True)
    if not services.environment.trueup_public_url:
        click.echo("If the page is at another address, set TRUEUP_PUBLIC_URL.", err=True)
    print_answer(as_json, {"name": name, "link": link}, [link])


def _read_password() -> str:
    if sys.stdin.isatty():
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    try:
        return sys.stdin.buffer.readline(4096).decode("utf-8-sig").rstrip("\r\n")
    except UnicodeError:
        raise InputError("the password is not UTF-8 text") from None
