"""The connection to a shop's database, and what its failures mean."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import URL, Connection, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from domain.catalog.resources import fingerprint
from domain.errors import InputError, Refused, Unavailable, Unreachable
from trueup.providers.registry import Variables

CONNECT_SECONDS = 5
STATEMENT_SECONDS = 60
LOCK_SECONDS = 2  # a row that a person holds open must not hold up the others
LONGEST_DETAIL = 200
CAUSES = (
    *("authentication failed", "Access denied", "does not exist", "Unknown database"),
    *("refused", "timeout", "timed out", "resolve"),
)


class Backend(NamedTuple):
    driver: str
    options: dict[str, Any]
    # Patterns for the start of an error's code: its SQLSTATE, MySQL's number, or SQLite's name.
    misconfigured: str  # about rights, names, types or a read-only server
    about_a_row: str  # about a value, a constraint, a trigger, a deadlock or a row's lock
    opening: str = ""
    write_mark: str = ""  # a query whose answer changes with any write on the server


POSTGRESQL = Backend(
    "postgresql+psycopg",
    {"connect_timeout": CONNECT_SECONDS, "tcp_user_timeout": 30_000},
    misconfigured="42|3F|25006|55000|0A",
    about_a_row="22|23|27|40|44|54|55P03|P0",
    # For this transaction alone, since a pooler may hand the session to the shop next.
    opening=f"SELECT set_config('statement_timeout', '{STATEMENT_SECONDS}s', true), "
    f"set_config('lock_timeout', '{LOCK_SECONDS}s', true)",
    write_mark="SELECT CAST(txid_current_snapshot() AS text)",
)
MYSQL = Backend(
    "mysql+pymysql",
    {
        "charset": "utf8mb4",
        "connect_timeout": CONNECT_SECONDS,
        "read_timeout": STATEMENT_SECONDS,
        "write_timeout": STATEMENT_SECONDS,
        # Outside strict mode MySQL cuts long text and turns letters into ?, with no error.
        "init_command": "SET SESSION sql_mode = 'STRICT_ALL_TABLES', "
        f"innodb_lock_wait_timeout = {LOCK_SECONDS}, lock_wait_timeout = {LOCK_SECONDS}",
    },
    misconfigured="42|(1288|1290|1356|1471|1792)$",
    about_a_row="22|23|40|44|45|(1205|1265|1267|1364|1366|3819)$",
    # Not Com_insert_select, which the check of rights moves each minute without writing a row.
    write_mark="SHOW GLOBAL STATUS WHERE Variable_name IN ('Com_commit', 'Com_insert', "
    "'Handler_update', 'Handler_delete', 'Key_write_requests', 'Innodb_rows_inserted', "
    "'Innodb_lsn_current', 'Innodb_redo_log_current_lsn')",
)
SQLITE = Backend(
    "sqlite",
    {"timeout": CONNECT_SECONDS, "isolation_level": None},
    misconfigured="SQLITE_(ERROR|READONLY|NOTADB)",
    about_a_row="SQLITE_(CONSTRAINT|MISMATCH|TOOBIG)",
    opening="BEGIN",
)
BACKENDS = {
    "postgres": POSTGRESQL,
    "postgresql": POSTGRESQL,
    "mysql": MYSQL,
    "mariadb": MYSQL,
    "sqlite": SQLITE,
}


class ShopDatabase:
    def __init__(self, variables: Variables, calls: Counter[str], name: str = "TRUEUP_CATALOG_URL"):
        self._calls, self._variable = calls, variables.spelled(name)
        self._url, self._backend = _parsed(variables[name], self._variable)
        self.address = f"{self._url.host}:{self._url.port}/{self._url.database}"
        self._engine = create_engine(
            self._url, connect_args=self._backend.options, hide_parameters=True, pool_pre_ping=True
        )
        if self._backend is SQLITE:
            event.listen(self._engine, "connect", _add_hash)

    @contextmanager
    def transaction(self, *, writing: bool = False) -> Iterator[Connection]:
        """Open a transaction, which is rolled back unless the caller commits."""
        opening = self._backend.opening
        if writing and self._backend is SQLITE:
            opening = "BEGIN IMMEDIATE"
        with self._connect() as connection:
            try:
                if opening:
                    connection.exec_driver_sql(opening)
                yield connection
            except DBAPIError as error:
                raise self._failure(error) from None
        self._calls["ok"] += 1

    def write_mark(self, connection: Connection) -> str:
        """Return a text that stays the same only while nothing at all is written."""
        if self._backend is not SQLITE:
            return fingerprint(str(connection.exec_driver_sql(self._backend.write_mark).all()))
        main = Path(str(self._url.database)).resolve()
        files = (each.stat() for each in (main, Path(f"{main}-wal")) if each.exists())
        return str([(each.st_mtime_ns, each.st_size) for each in files])

    def _connect(self) -> Connection:
        if self._backend is SQLITE and not Path(str(self._url.database)).is_file():
            raise Unreachable(f"{self._variable} names an SQLite file that does not exist")
        try:
            return self._engine.connect()
        except DBAPIError as error:
            # The driver's own words hold the host, the user and the database's name.
            cause = next((f" ({each})" for each in CAUSES if each in str(error.orig)), "")
            raise Unreachable(
                f"cannot connect to the shop's database{cause}; check {self._variable}"
            ) from None

    def _failure(self, error: DBAPIError) -> Exception:
        if error.connection_invalidated:
            return Unavailable("the connection to the shop's database was lost")
        cause: Any = error.orig
        codes = [getattr(cause, "sqlstate", None) or getattr(cause, "sqlite_errorname", "")]
        words = str(cause)
        if self._backend is MYSQL and cause.args:
            codes.append(str(cause.args[0]))
            words = str(cause.args[-1])
        said = "the shop's database said: " + words.partition("\n")[0][:LONGEST_DETAIL]
        if any(re.match(self._backend.misconfigured, code) for code in codes):
            return InputError(said)
        if any(re.match(self._backend.about_a_row, code) for code in codes):
            return Refused(said)
        return Unavailable(said)


def _add_hash(connection: Any, _: object) -> None:
    """Give SQLite the hash that checksums need, since it has none of its own."""
    connection.create_function(
        "trueup_hash", -1, lambda *cells: zlib.crc32("|".join(map(str, cells)).encode())
    )


def _parsed(url: str, variable: str) -> tuple[URL, Backend]:
    try:
        parsed = make_url(url)
    except (ArgumentError, ValueError):
        raise InputError(f"{variable} is not a database URL") from None
    if "@" in (parsed.host or ""):  # the rest of the password would be looked up as a host
        raise InputError(f"{variable}: write an @ in the password as %40")
    backend = BACKENDS.get(parsed.get_backend_name())
    if backend is None or (backend is SQLITE and parsed.host):
        raise InputError(
            f"{variable} must name a PostgreSQL, MySQL or MariaDB database, or an SQLite file"
        )
    if backend is not POSTGRESQL and not parsed.database:
        raise InputError(f"{variable} must end in the name of the database")
    return parsed.set(drivername=backend.driver), backend
