"""`trueup spend connect`: waits for the browser to come back, or for its address to be pasted."""

import sys
from contextlib import ExitStack, suppress
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Empty, SimpleQueue
from threading import Thread

import click

from domain.errors import InputError
from trueup.app.services import Services
from trueup.app.spend import connect
from trueup.cli.terminal import print_lines

PATIENCE = timedelta(minutes=15)
NOT_OURS = "That is not the answer to this request for consent."
META_STEPS = """\
Meta's token is made by hand, in Business settings at https://business.facebook.com/settings:

1. Under Apps, add an app of yours that has the Marketing API.
2. Under System users, add a user. Assign it the app, and each ad account with "View performance".
3. Generate a token for that user and app, with the permission ads_read. Have it never expire, or
   last 60 days: trueup then announces its end 30 days ahead.
4. Set it as META_ADS_ACCESS_TOKEN. If the app requires its secret, set META_ADS_APP_SECRET too.

Then run `trueup doctor meta`."""

Answers = SimpleQueue[str | None]  # None: no answer is going to come


def run(services: Services, network: str, region: str, port: int) -> None:
    """Only the variables go to standard output, so that a script can take them."""
    if network == "meta":
        click.echo(META_STEPS)
        return
    return_to = f"http://localhost:{port}/callback"
    consent = connect.ask(services.environment, network, region, return_to)
    found = consent.variables(_wait_for_answer(consent, port), services.now().date())
    click.echo(f"Set this, as in .env, then run `trueup doctor {network}`:", err=True)
    print_lines(f"{name}={value}" for name, value in found.items())


def _wait_for_answer(consent: connect.Consent, port: int) -> str:
    answers = Answers()
    with ExitStack() as stack:
        try:
            server = stack.enter_context(_listener(consent, port, answers))
        except OSError:
            listening = False
            click.echo(f"Port {port} is taken, so the address must be pasted.", err=True)
        else:
            listening = True
            Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            stack.callback(server.shutdown)
        click.echo(
            f"Open this address and give your consent:\n\n{consent.address}\n\n"
            "If the browser ends on a page that does not load, paste that page's address here.\n"
            "If it says that the return address is wrong, allow this one in your app:"
            f" {consent.return_to}",
            err=True,
        )
        if sys.stderr.isatty():
            Thread(target=click.launch, args=(consent.address,), daemon=True).start()
        Thread(target=_read_pasted, args=(consent, answers, listening), daemon=True).start()
        with suppress(Empty):
            if answer := answers.get(timeout=PATIENCE.total_seconds()):
                return answer
    raise InputError("no answer came to the request for consent: run the command again")


def _listener(consent: connect.Consent, port: int, answers: Answers) -> ThreadingHTTPServer:
    class Callback(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            ours = consent.is_answered_by(self.path)
            self.send_response(200 if ours else 400)
            self.send_header("Content-Type", "text/plain; charset=utf-8")
            self.end_headers()
            self.wfile.write(b"Done here. Go back to the terminal." if ours else NOT_OURS.encode())
            if ours:
                answers.put(self.path)

        def log_message(self, format: str, *args: object) -> None:
            """The request's line holds the code."""

    return ThreadingHTTPServer(("127.0.0.1", port), Callback)


def _read_pasted(consent: connect.Consent, answers: Answers, listening: bool) -> None:
    # Unbuffered: a thread that waits on `sys.stdin` holds a lock that Python needs to exit.
    with suppress(OSError), open(0, "rb", buffering=0, closefd=False) as pasted:
        for line in filter(str.strip, (each.decode(errors="replace") for each in pasted)):
            if consent.is_answered_by(line):
                answers.put(line)
                return
            click.echo(f"{NOT_OURS} Paste the whole address, from http://localhost on.", err=True)
            listening = False  # a script that pastes has nobody at a browser
    if not listening:
        answers.put(None)
