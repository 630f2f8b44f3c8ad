"""Real servers on loopback, started for the tests and benchmarks and stopped after them."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from uuid import uuid4

import psycopg
import pymysql
import pytest
import redis

# Autovacuum would keep visiting the hundreds of databases that finished tests leave behind.
THROWAWAY = (
    *("fsync=off", "full_page_writes=off", "wal_level=minimal", "max_wal_senders=0"),
    "autovacuum=off",
)


def program(name):
    """A missing program skips the test on a laptop, and fails it in CI."""
    if os.environ.get("QUICK"):
        pytest.skip("`make quick` starts no other program")
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    path = str(debian[-1]) if debian else shutil.which(name) or shutil.which(name, path="/usr/sbin")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def eventually(check, seconds=240, ignoring=()):
    """Wait for `check` to return something true, and return that."""
    deadline = time.monotonic() + seconds
    while True:
        began = time.monotonic()
        try:
            if result := check():
                return result
        except ignoring:
            if time.monotonic() > deadline:
                raise
        assert time.monotonic() < deadline, f"still not true after {seconds} s"
        # A costly check runs less often, and leaves the processor to what it waits for.
        time.sleep(min(0.02 + 3 * (time.monotonic() - began), 0.5))


class RedisServer:
    def __init__(self):
        self.program = program("redis-server")
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url)
        self.start()

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen([self.program, *options], stdout=subprocess.DEVNULL)
        eventually(self.client.ping, ignoring=redis.ConnectionError)

    def stop(self):
        self.process.kill()
        self.process.wait()


class PostgresServer:
    def __init__(self, durable=False):
        self.pg_ctl = program("pg_ctl")
        self.port = free_port()
        self.durable = durable
        self.folder = Path(tempfile.mkdtemp(prefix="trueup-postgres-"))
        self.user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if self.user:
            shutil.chown(self.folder, self.user)
        self._pg_ctl("init", "-o", "-A trust -U postgres -E UTF8 --no-locale --no-sync")
        self.start()

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder} -N 300"
        options += "" if self.durable else "".join(f" -c {each}" for each in THROWAWAY)
        self._pg_ctl("start", "-w", "-l", self.folder / "log", "-o", options)

    def stop(self):
        self._pg_ctl("stop", "-m", "immediate")

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder)

    def new_database(self, template="template1"):
        server, name = f"postgresql://postgres@127.0.0.1:{self.port}", f"db_{uuid4().hex}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            # Copying the files takes half the time, and is all that older servers do.
            strategy = "STRATEGY FILE_COPY" if connection.info.server_version >= 150_000 else ""
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template} {strategy}")
        return f"{server}/{name}"

    def _pg_ctl(self, *arguments):
        command = [self.pg_ctl, "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, capture_output=True)


class MariaDbServer:
    """Not in strict mode, as on many hosts, so that a client has to ask for it."""

    def __init__(self):
        server, installer = program("mariadbd"), program("mariadb-install-db")
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="trueup-mariadb-"))
        options = ["--no-defaults", f"--datadir={self.folder}/data", "--innodb-log-file-size=8M"]
        options += [f"--tmpdir={self.folder}"]  # a starting server clears others' files from it
        options += ["--user=root"] if os.geteuid() == 0 else []
        setup = ["--auth-root-authentication-method=normal", "--skip-test-db"]
        subprocess.run([installer, *options, *setup], check=True, capture_output=True)
        options += [
            *("--bind-address=127.0.0.1", f"--port={self.port}", f"--socket={self.folder}/socket"),
            *("--sql-mode=", "--character-set-server=utf8mb4", "--max-connections=500"),
            *("--innodb-flush-log-at-trx-commit=0", "--skip-innodb-file-per-table"),
            "--skip-sync-frm",
        ]
        self.process = subprocess.Popen([server, *options], stderr=subprocess.DEVNULL)
        eventually(self.new_database, ignoring=pymysql.OperationalError)

    def remove(self):
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self.folder)

    def new_database(self):
        name = f"db_{uuid4().hex}"
        with pymysql.connect(host="127.0.0.1", port=self.port, user="root") as connection:
            connection.query(f"CREATE DATABASE {name}")
        return f"mysql://root@127.0.0.1:{self.port}/{name}"
