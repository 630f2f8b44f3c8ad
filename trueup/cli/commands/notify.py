import sys

import click

from trueup.app.notifications import delivery, digest
from trueup.cli.terminal import print_lines
from trueup.cli.wiring import ledger_services


@click.command()
@click.option("--test", is_flag=True, help="Send a test message.")
@click.option("--digest", "weekly", is_flag=True, help="Send the digest of the last seven days.")
def command(test: bool, weekly: bool) -> None:
    """It goes to each address in TRUEUP_NOTIFY_URLS. The command exits with 1 if any fails."""
    if test == weekly:
        raise click.UsageError("Choose --test or --digest.")
    services = ledger_services()
    message = digest.of_week_before(services) if weekly else delivery.test_message(services)
    errors = dict(delivery.send_now(services, message))
    print_lines(f"Receiver {number}: {error or 'sent'}." for number, error in errors.items())
    sys.exit(1 if any(errors.values()) else 0)
