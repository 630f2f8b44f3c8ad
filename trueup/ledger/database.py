"""The connection to SQLite or PostgreSQL, and the two kinds of transaction."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from enum import StrEnum
from functools import cached_property
from math import inf
from pathlib import Path
from threading import Lock
from time import monotonic
from typing import Any

from sqlalchemy import (
    URL,
    Connection,
    Engine,
    create_engine,
    event,
    inspect,
    make_url,
)
from sqlalchemy.exc import ArgumentError, DisconnectionError
from sqlalchemy.pool import ConnectionPoolEntry

from domain.errors import InputError
from trueup.ledger.turn import Turn

SQLITE_BUSY_SECONDS = 60
CONNECT_SECONDS = 5
IDLE_SECONDS = 0.1
# PostgreSQL cuts off a holder that falls silent, so that a frozen worker stops nobody for long.
LOCK = """
    BEGIN; SELECT set_config('idle_in_transaction_session_timeout', '20s', true)
    FROM locks WHERE topic = '{}' FOR UPDATE
"""
# A locked row names the last transaction that held it. The server's own count of transactions
# would not do: it also moves with the writes to every other database.
LAST_WRITERS = """
    SELECT xmax::text, xmax IN (SELECT transactionid FROM pg_locks WHERE locktype = 'transactionid')
    FROM locks UNION ALL SELECT xmin::text, false FROM settings
"""
MIGRATIONS = Path(__file__).parent / "migrations"
MIGRATION_LOCK = 0x7472_7565_7570


class Topic(StrEnum):
    """What a write is about. Writes about one topic happen one after another."""

    TRANSLATION = "translation"
    SCHEDULE = "schedule"  # when the next tick is due. Others move it too, so compare and set
    CALLS = "calls"  # to an engine: the memory, the budget and the engine's cooldown
    SPEND = "spend"
    SERVICE = "service"


class Database:
    """Opening it brings the schema up to date."""

    def __init__(self, url: str) -> None:
        self.engine = _engine(_parsed(url))
        self._sqlite = self.engine.dialect.name == "sqlite"
        # SQLite's writers poll for its lock; threads of one process queue here instead.
        self._queue = Lock()
        self.turn = Turn(needed=self._sqlite)
        upgrade(self.engine)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self.engine.connect() as connection:
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """A reader whose queries all see the database as it was at the first."""
        with self.engine.begin() as connection:
            connection.exec_driver_sql(
                "BEGIN" if self._sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ"
            )
            yield connection

    @contextmanager
    def write(self, topic: Topic) -> Iterator[Connection]:
        """A transaction that holds the topic's lock. Keep it short, and never nest two.

        A transaction alone would not do: two ticks could both count the jobs and both admit.
        """
        if self._sqlite:
            with ExitStack() as committing, self._queue, self._writer.begin():
                self._writer.exec_driver_sql("BEGIN IMMEDIATE")
                yield self._writer
                committing.enter_context(self.turn.given_up())  # the disk may be slow
        else:
            with self.engine.begin() as connection:
                connection.exec_driver_sql(LOCK.format(topic))
                yield connection

    @cached_property
    def _writer(self) -> Connection:
        """SQLite drops a connection's cached pages whenever another writes, so only one does."""
        connection = self.engine.connect()
        # A batch of jobs changes pages all over the indexes, and the next changes many again.
        connection.exec_driver_sql("PRAGMA cache_size = -8192")  # KB
        connection.exec_driver_sql("PRAGMA wal_autocheckpoint = 4000")  # pages
        connection.commit()
        return connection

    def version(self) -> object:
        """Return a value that changes when any process ends a `write`. For one thread only."""
        if not self._sqlite:
            with self.read() as connection:
                return connection.exec_driver_sql(LAST_WRITERS).all()
        # SQLite counts the other connections' commits, so it must be asked on the same one.
        return self._watcher.exec_driver_sql("PRAGMA data_version").scalar()

    @cached_property
    def _watcher(self) -> Connection:
        return self.engine.connect()

    def close(self) -> None:
        for name in vars(self).keys() & {"_writer", "_watcher"}:
            vars(self).pop(name).close()
        self.engine.dispose()


def lock_calls_too(connection: Connection) -> None:
    """Take that lock within a write on another topic. Never the reverse, which could deadlock."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(f"SELECT FROM locks WHERE topic = '{Topic.CALLS}' FOR UPDATE")


def _parsed(url: str) -> URL:
    try:
        parsed = make_url(url)
    except (ArgumentError, ValueError):
        raise InputError("TRUEUP_DATABASE_URL is not a database URL") from None
    if "@" in (parsed.host or ""):  # an error would show the password's tail as the host
        raise InputError("TRUEUP_DATABASE_URL: write an @ in the password as %40")
    if parsed.get_backend_name() in ("postgres", "postgresql"):
        return parsed.set(drivername="postgresql+psycopg")
    if parsed.get_backend_name() == "sqlite" and parsed.database not in (None, "", ":memory:"):
        return parsed
    raise InputError("TRUEUP_DATABASE_URL must name an SQLite file or a PostgreSQL database")


def _engine(url: URL) -> Engine:
    # Parameters are catalog text, up to megabytes of it, and have no place in an error.
    shared: dict[str, Any] = {"hide_parameters": True, "pool_size": 12, "max_overflow": 20}
    shared["pool_use_lifo"] = True  # the last connection used still has its pages and statements
    if url.get_backend_name() == "postgresql":
        timeout = {"connect_timeout": CONNECT_SECONDS}
        # As on SQLite, only `write` and `snapshot` begin a transaction. Ending each read with a
        # rollback would cost two round trips, and make psycopg drop its prepared statements.
        shared["isolation_level"] = "AUTOCOMMIT"
        engine = create_engine(url, connect_args=timeout, **shared)
        event.listen(engine, "checkin", lambda _, record: record.info.update(used=monotonic()))
        event.listen(engine, "checkout", _ping_if_idle)
        return engine
    folder = Path(str(url.database)).parent
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"cannot keep the database in {folder} ({error.strerror}): choose another TRUEUP_HOME"
        ) from None
    engine = create_engine(url, connect_args={"timeout": SQLITE_BUSY_SECONDS}, **shared)
    event.listen(engine, "connect", _configure_sqlite)
    return engine


def _ping_if_idle(connection: Any, record: ConnectionPoolEntry, _proxy: object) -> None:
    """Replace a connection that has dropped. `pool_pre_ping` would slow every busy one too."""
    if monotonic() - record.info.get("used", inf) > IDLE_SECONDS:
        try:
            connection.execute("SELECT 1")
        except connection.Error as error:
            raise DisconnectionError from error


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # transactions start where `write` says so
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA cache_size = -1024")  # KB


def upgrade(engine: Engine) -> None:
    """Reach the newest migration, once, however many processes start together."""
    # Read from the file names, since importing Alembic would double a command's start-up.
    known = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
    with engine.connect() as connection:
        revision = _revision(connection)
    if revision == known[-1]:
        return
    if revision and revision not in known:
        raise InputError("this database was written by a newer trueup: upgrade trueup to open it")

    from alembic import command
    from alembic.config import Config

    with _alone(engine) as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


@contextmanager
def _alone(engine: Engine) -> Iterator[Connection]:
    if engine.dialect.name == "postgresql":
        with engine.begin() as connection:
            connection.exec_driver_sql(f"BEGIN; SELECT pg_advisory_xact_lock({MIGRATION_LOCK})")
            yield connection
        return

    from filelock import FileLock

    # Switching to WAL does not wait for SQLite's own lock, so racing processes need another.
    with FileLock(f"{engine.url.database}.migration"), engine.begin() as connection:
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        yield connection
