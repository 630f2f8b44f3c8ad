"""The commands that try each connection."""

import sys

import click

from trueup.app.doctor.checks import CHECKS, Health
from trueup.app.doctor.runner import examine, without_repeats
from trueup.app.status import status
from trueup.cli.terminal import json_option, print_attention, print_json, print_lines
from trueup.cli.wiring import ledger_services, services
from trueup.config import Environment


@click.command()
@click.argument("only", nargs=-1, type=click.Choice(list(CHECKS), case_sensitive=False))
@json_option
def doctor(only: tuple[str, ...], as_json: bool) -> None:
    """It exits with 1 if a check fails or anything needs attention. Name checks to make no more."""
    findings, entries = {}, []
    for name, finding in examine(Environment.read(), lambda: services().messages, only):
        findings[name] = finding
        if name == "database" and not only and finding.status is Health.OK:
            entries = status(ledger_services()).attention
        if not as_json:
            finding = without_repeats(finding, entries)
            more = [f"{'':18}{line}" for line in (*finding.lines, finding.remedy) if line]
            print_lines([f"{finding.status:8}{name:10}{finding.detail}", *more])
    failed = [name for name, finding in findings.items() if finding.status is Health.FAILED]
    to_mend = list(dict.fromkeys([*failed, *(entry.code for entry in entries)]))
    if as_json:
        checks = {name: finding.record() for name, finding in findings.items()}
        attention = [entry.record() for entry in entries]
        print_json({"ok": not to_mend, "checks": checks, "attention": attention})
    else:
        if entries:
            click.echo()
            print_attention(entries)
        print_lines(["", f"To mend: {', '.join(to_mend)}." if to_mend else "All is well."])
    sys.exit(1 if to_mend else 0)


@click.command()
@click.option("--test", is_flag=True, help="Send a test message.")
@click.option("--digest", "weekly", is_flag=True, help="Send the digest of the last seven days.")
def notify(test: bool, weekly: bool) -> None:
    """It goes to each address in TRUEUP_NOTIFY_URLS. The command exits with 1 if any fails."""
    from trueup.app.notifications import delivery, digest

    if test == weekly:
        raise click.UsageError("Choose --test or --digest.")
    write = digest.of_week_before if weekly else delivery.test_message
    errors = dict(delivery.send_now(sender := ledger_services(), write(sender)))
    print_lines(f"Address {number}: {error or 'sent'}." for number, error in errors.items())
    sys.exit(1 if any(errors.values()) else 0)
