"""trueup as a user has it: a folder, an environment, and real processes."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from tests.databases import sqlite_ledger
from tests.warm import start_cold
from trueup.app.services import VARIABLES
from trueup.config import Environment

PROGRAMS = Path(os.environ.get("TESTED_PROGRAMS") or Path(sys.executable).parent).absolute()
OUR_VARIABLES = VARIABLES


class Install:
    def __init__(self, folder, launch=start_cold, **variables):
        self.launch, self.programs = launch, PROGRAMS
        self.folder = Path(folder)
        self.variables = {"TRUEUP_HOME": str(self.folder / "home"), **variables}
        self.processes = []
        self.skips_language_check = True
        self._prepared = set()

    @property
    def environment(self):
        ours = {
            name.lower(): value for name, value in self.variables.items() if name in OUR_VARIABLES
        }
        return Environment(**ours)

    def run(self, *arguments, status=0, **variables):
        """Run `trueup` to its end, and check its exit status unless `status` is None."""
        command = [self.programs / "trueup", *map(str, arguments)]
        readers, writers = zip(os.pipe(), os.pipe(), strict=True)
        process = self.launch(command, *writers, **self.where(variables))
        try:
            for writer in writers:
                os.close(writer)
            stdout, stderr = ThreadPoolExecutor(2).map(_read, readers)
            result = subprocess.CompletedProcess(command, process.wait(), stdout, stderr)
        finally:
            process.kill()  # it is still running if the test timed out
        assert "Traceback" not in result.stderr, result.stderr
        assert status in (None, result.returncode), result.stdout + result.stderr
        return result

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def start(self, program, *arguments, **variables):
        """Start `trueup`, `dramatiq` or `periodiq`. Its output goes to the file at `.log`."""
        log = self.folder / f"{program}-{len(self.processes)}.log"
        with log.open("w") as output:
            command = [self.programs / program, *map(str, arguments)]
            process = self.launch(command, *[output.fileno()] * 2, **self.where(variables))
        process.log = log
        self.processes.append(process)
        return process

    def start_worker(self, threads=4, **variables):
        return self.start("dramatiq", "actors", "-p", 1, "-t", threads, **variables)

    def kill(self, process):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def close(self):
        for process in self.processes:
            self.kill(process)

    @property
    def is_this_version(self):
        return self.programs == Path(sys.executable).parent

    def copy_a_ledger(self, **settings):
        """Save the first command its migrations. Return whether that could be done."""
        home = self.folder / self.variables["TRUEUP_HOME"]
        has_one = "TRUEUP_DATABASE_URL" in self.variables or (home / "trueup.db").exists()
        if has_one or not self.is_this_version:
            return False
        home.mkdir(parents=True, exist_ok=True)
        sqlite_ledger(home, **settings)
        return True

    def where(self, variables=()):
        inherited = {name: value for name, value in os.environ.items() if name not in OUR_VARIABLES}
        env = inherited | self.variables | dict(variables)
        if self.skips_language_check:
            self._let_pseudo_translations_pass(env, variables)
        return {"cwd": self.folder, "env": env}

    def _let_pseudo_translations_pass(self, env, variables):
        """Once for each ledger that a simulated engine serves."""
        ledger = env["TRUEUP_HOME"], env.get("TRUEUP_DATABASE_URL")
        if env.keys() & {"DEEPL_SERVER_URL", "OPENAI_BASE_URL"} and ledger not in self._prepared:
            self._prepared.add(ledger)
            if variables or not self.copy_a_ledger(skip_checks=["language"]):
                self.run("settings", "skip_checks=language", status=None, **dict(variables))


def _read(descriptor):
    with os.fdopen(descriptor) as pipe:
        return pipe.read()
