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
PACKAGES = ("domain", "trueup.ledger", "trueup.providers", "trueup.app", "trueup.web", "trueup.cli")
NOT_IMPORTED = ("trueup.providers.engines.local", "trueup.ledger.migrations", "trueup.cli.service")
LIBRARIES = (
    "alembic.command",
    "alembic.config",
    "apprise",
    "chardet",
    "click",
    "dramatiq.brokers.redis",
    "dramatiq.cli",
    "fakeredis",
    "filelock",
    "flask",
    "httpcore",
    "metrics.exposition",
    "periodiq",
    "psycopg",
    "sqlalchemy.dialects.postgresql",
    "sqlalchemy.dialects.sqlite",
    "tqdm",
    "waitress",
    "xlsxwriter",
)
PROGRAMS = Path(sys.executable).parent
READ_AT_START_UP = ("PYTHON", "LANG", "LC_", "TZ", "LD_", "TMPDIR")


def start_cold(command, stdout, stderr, **where):
    return subprocess.Popen(command, stdout=stdout, stderr=stderr, start_new_session=True, **where)


class WarmPython:
    def __init__(self):
        self.sending, self.variables = Lock(), set(os.environ.items())
        self.requests, theirs = socket.socketpair()
        with theirs:
            command = [sys.executable, "-P", __file__, str(theirs.fileno())]
            self.process = start_cold(command, subprocess.PIPE, None, pass_fds=[theirs.fileno()])

    def start(self, command, stdout, stderr, cwd, env, stdin=0):
        """Start a script or `python -c`, in a new Python where a fork would not do the same."""
        differs = any(name.startswith(READ_AT_START_UP) for name, _ in env.items() ^ self.variables)
        program = Path(command[0])
        is_python = program.name.startswith("python")
        if differs or (is_python and command[1] != "-c") or program.parent != PROGRAMS:
            return start_cold(command, stdout, stderr, stdin=stdin, cwd=cwd, env=env)
        ours, theirs = socket.socketpair()
        with self.sending, theirs:
            socket.send_fds(self.requests, [b"."], [theirs.fileno(), stdin, stdout, stderr])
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


def _load_what_is_used_first():
    """Which takes longer than most commands."""
    import_module("tests.shortcuts").share_set_up()
    import_module("tests.rehearsal").rehearse()
    import_module("py3langid").rank("A wool coat")


def _serve(requests):
    """Fork for each request, and report how each fork ends. Only the forks return."""
    channels, (woken, waker) = {}, socket.socketpair()
    waker.setblocking(False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(waker.fileno(), warn_on_full_buffer=False)
    while True:
        if woken in select.select([requests, woken], [], [])[0]:
            woken.recv(4096)
            _report_endings(channels)
            continue
        if not (descriptors := socket.recv_fds(requests, 1, 4)[1]):
            os._exit(0)
        channel, standard = socket.socket(fileno=descriptors[0]), descriptors[1:]
        if pid := os.fork():
            channels[pid] = channel
            for descriptor in standard:
                os.close(descriptor)
            continue
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        _become_the_process(channel, standard)
        for each in (requests, woken, waker, channel, *channels.values()):
            each.close()
        return


def _report_endings(channels):
    while channels and (ended := os.waitpid(-1, os.WNOHANG))[0]:
        with channels.pop(ended[0]) as channel, suppress(OSError):
            channel.sendall(b"%8d" % os.waitstatus_to_exitcode(ended[1]))


def _become_the_process(channel, standard):
    with channel.makefile() as lines:
        sys.argv, cwd, env = json.loads(lines.readline())
    for number, descriptor in enumerate(standard):
        os.dup2(descriptor, number)
        os.close(descriptor)
    os.setsid()
    channel.sendall(b"%8d" % os.getpid())
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)


def _run_script(statuses):
    if sys.argv[1:2] == ["-c"]:
        sys.argv = sys.argv[1:]
        source = sys.argv.pop(1)
    else:
        source = Path(sys.argv[0]).read_text()
    try:
        exec(compile(source, sys.argv[0], "exec"), {"__name__": "__main__"})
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
    gc.disable()
    ended_with = []
    atexit.register(_leave_at_once, ended_with)  # first, so that it runs last
    for each in (*LIBRARIES, *PACKAGES):
        _import_all(each)
    _load_what_is_used_first()
    gc.collect()
    gc.freeze()  # or each fork's collector would copy every page
    gc.enable()
    _serve(socket.socket(fileno=int(sys.argv[1])))
    _run_script(ended_with)
