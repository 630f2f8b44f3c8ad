"""Runs the usual commands once in a process that will fork, so that no fork loads things anew.

The word lists, patterns, certificates and compiled SQL stay. What a command sets for its own
process is put back.
"""

import os
import signal
import threading
from contextlib import chdir, redirect_stderr, redirect_stdout, suppress
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import structlog

from domain.languages import Pair
from domain.text.numbers import same_numbers
from tests.simulated.deepl import SimulatedDeepL
from trueup.app.services import VARIABLES
from trueup.cli import wiring
from trueup.cli.main import trueup
from trueup.providers.receivers import Receiver

CATALOG = """id,title,description
1,Wool hat,<p>It is not heavy. It weighs 80 g and ships in two days.</p>
2,Größe für Café,
"""
COMMANDS = (
    "settings skip_checks=language languages=de,fr",
    "translate catalog.csv --out out.csv",
    "import catalog.csv",
    "sweep",
    "export out.jsonl",
    "status",
)


def rehearse():
    threads = set(threading.enumerate())
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    with (
        TemporaryDirectory() as folder,
        chdir(folder),
        SimulatedDeepL() as deepl,
        patch.dict(os.environ, dict.fromkeys(VARIABLES, "") | deepl.variables, TRUEUP_HOME=folder),
        patch.object(wiring, "atexit") as at_exit,
        redirect_stdout(StringIO()),
        redirect_stderr(StringIO()),
    ):
        Path("catalog.csv").write_text(CATALOG, encoding="cp1252")
        for command in COMMANDS:
            with suppress(Exception, SystemExit):  # a broken one is for its own test to show
                trueup.main(command.split(), standalone_mode=False)
        for call in at_exit.register.call_args_list:
            call.args[0]()
    for language in ("de", "fr"):
        same_numbers("2 socks", "3 socks", Pair("en", language))
    Receiver("json://127.0.0.1/")  # it calls nobody
    wiring.services.cache_clear()
    structlog.reset_defaults()
    for number, handler in handlers.items():
        signal.signal(number, handler)
    for thread in set(threading.enumerate()) - threads:
        thread.join()
