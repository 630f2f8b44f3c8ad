"""Starts trueup's programs as forks of a Python that has the libraries imported already.

That saves about a second each time. A fork is a real process, with its own variables, working
folder, output, process group and exit status.
"""

import atexit
import gc
import json
import os
import pkgutil
import select
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from threading import Lock

# Nothing here may read a variable or start a thread as it is imported.
PACKAGES = ("domain", "trueup.ledger", "trueup.providers", "trueup.app")
NOT_IMPORTED = ("trueup.providers.engines.local", "trueup.ledger.migrations")
LIBRARIES = (
    "alembic.command",
    "alembic.config",
    "chardet",
    "click",
    "dramatiq",
    "fakeredis",
    "filelock",
    "flask",
    "httpcore",
    "psycopg",
    "sqlalchemy.dialects.postgresql",
    "sqlalchemy.dialects.sqlite",
    "tqdm",
    "waitress",
)
READ_AT_START_UP = ("PYTHON", "LANG", "LC_", "TZ", "LD_")


def start_cold(command, stdout, stderr, **where):
    return subprocess.Popen(command, stdout=stdout, stderr=stderr, start_new_session=True, **where)


class WarmPython:
    def __init__(self):
        self.sending, self.variables = Lock(), set(os.environ.items())
        self.requests, theirs = socket.socketpair()
        with theirs:
            command = [sys.executable, "-P", __file__, str(theirs.fileno())]
            self.process = start_cold(command, subprocess.PIPE, None, pass_fds=[theirs.fileno()])

    def start(self, command, stdout, stderr, cwd, env):
        """Start a Python script, in a new Python where a fork would not do the same."""
        differs = any(name.startswith(READ_AT_START_UP) for name, _ in env.items() ^ self.variables)
        script = Path(command[0])
        if differs or script.name == "python" or script.parent != Path(sys.executable).parent:
            return start_cold(command, stdout, stderr, cwd=cwd, env=env)
        ours, theirs = socket.socketpair()
        with self.sending, theirs:
            socket.send_fds(self.requests, [b"."], [theirs.fileno(), stdout, stderr])
        ours.sendall(json.dumps([command, cwd, env], default=str).encode() + b"\n")
        return Fork(command, ours)

    def stop(self):
        self.requests.close()
        self.process.communicate()


class Fork:
    """The part of `subprocess.Popen` that waits for a process and signals it."""

    def __init__(self, command, channel):
        self.args, self.channel, self.returncode = command, channel, None
        self.pid = self._receive()

    def poll(self, timeout=0):
        if self.returncode is None and select.select([self.channel], [], [], timeout)[0]:
            self.returncode = self._receive()
            self.channel.close()
        return self.returncode

    def wait(self, timeout=None):
        if self.poll(timeout) is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def _receive(self):
        return int(self.channel.recv(8, socket.MSG_WAITALL))


def _import_all(name):
    with suppress(Exception):  # a command that needs a broken module fails on it by itself
        path = getattr(import_module(name), "__path__", [])
        for module in pkgutil.iter_modules(path if name.startswith(PACKAGES) else [], f"{name}."):
            if not module.name.startswith(NOT_IMPORTED):
                _import_all(module.name)


def _serve(requests):
    """Fork a parent and its child for each request. Only the child returns."""
    signal.signal(signal.SIGCHLD, _reap)
    while descriptors := socket.recv_fds(requests, 1, 3)[1]:
        if not os.fork():
            requests.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            with socket.socket(fileno=descriptors[0]) as channel:
                _fork_and_report(channel, descriptors[1:])
            return
        for descriptor in descriptors:
            os.close(descriptor)
    os._exit(0)


def _reap(*_):
    """Wait for the forks that have ended, so that `time` counts their work."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _fork_and_report(channel, outputs):
    """The child becomes the process that was asked for. The parent reports its exit status."""
    with channel.makefile() as lines:
        sys.argv, cwd, env = json.loads(lines.readline())
    for standard, output in enumerate(outputs, start=1):
        os.dup2(output, standard)
        os.close(output)
    if pid := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        with suppress(OSError):
            channel.sendall(b"%8d" % status)
        os._exit(0)
    os.setsid()
    channel.sendall(b"%8d" % os.getpid())
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)


def _run_script(statuses):
    try:
        exec(compile(Path(sys.argv[0]).read_text(), sys.argv[0], "exec"), {"__name__": "__main__"})
        sys.exit()
    except SystemExit as ending:
        if isinstance(ending.code, int | None):
            statuses.append(ending.code or 0)
        raise


def _leave_at_once(statuses):
    """Exit without freeing the modules, which would copy every page that the fork shares."""
    for status in statuses:
        with suppress(OSError):  # which Python then reports in its own way
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(status)


if __name__ == "__main__":
    ended_with = []
    atexit.register(_leave_at_once, ended_with)  # first, so that it runs last
    for each in (*LIBRARIES, *PACKAGES):
        _import_all(each)
    gc.freeze()  # or each fork's collector would copy every page
    _serve(socket.socket(fileno=int(sys.argv[1])))
    _run_script(ended_with)
