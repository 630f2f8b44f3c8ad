"""What a shop's engineer does with trueup: commands, the page, and a machine with a wrong clock."""

import json
import subprocess
from functools import cache
from pathlib import Path
from string import ascii_lowercase

import httpx

from tests.install import Install
from tests.servers import eventually, free_port, program

SOCKS = [f"Wool sock {first}{second}x" for first in "ab" for second in ascii_lowercase[:15]]


class Operator(Install):
    def save(self, text, name="catalog.csv"):
        (self.folder / name).write_text(text)
        return name

    def catalog(self, titles):
        return self.save("id,title\n" + "".join(f"{n},{each}\n" for n, each in enumerate(titles)))

    def translate(self, path, *more, to="de", **variables):
        """Run `trueup translate`, whatever comes of it. The result has the exported `rows`."""
        arguments = ("translate", path, "--to", to, "--out", "out.jsonl", *more)
        result = self.run(*arguments, status=None, **variables)
        result.rows = self._rows("out.jsonl") if result.returncode < 2 else []
        return result

    def exported(self):
        self.run("export", "all.jsonl")
        return self._rows("all.jsonl")

    def sweep_status(self):
        return self.json("status")["sweep"]

    def open_page(self, command="run", **variables):
        """Start the service, or with "serve" the page alone, and wait until it answers."""
        port = free_port()
        self.service = self.start("trueup", command, "--port", port, **variables)
        self.page = httpx.Client(
            base_url=f"http://127.0.0.1:{port}", follow_redirects=True, timeout=60
        )
        eventually(lambda: self.page.get("/healthz"), ignoring=httpx.TransportError)
        return self.page

    def _rows(self, name):
        return [json.loads(line) for line in (self.folder / name).read_text().splitlines()]


def texts(rows):
    return {(row["state"], row["translation"]) for row in rows}


def in_german(titles):
    return {("fresh", f"DE: {title}") for title in titles}


def soon(look, expected, seconds=240):
    """Wait for `look` to return what is expected. A failure shows what it returned instead."""
    try:
        eventually(lambda: look() == expected, seconds)
    except AssertionError:
        assert look() == expected


def clock(days_ahead=0, speed=1):
    """Return the variables that give a process another clock."""
    return {
        "LD_PRELOAD": _libfaketime(),
        "FAKETIME": f"{days_ahead:+}d x{speed}",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "FAKETIME_WAIT_MS": "5",  # Python's own wait for its GIL, which would otherwise spin
        "PYTHONPATH": str(Path(__file__).with_name("wrong_clock")),
    }


@cache
def _libfaketime():
    ask = [program("faketime"), "-m", "-f", "+0", "printenv", "LD_PRELOAD"]
    return subprocess.check_output(ask, text=True).strip()
