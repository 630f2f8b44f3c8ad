"""A ledger of the catalog, translated once by `trueup translate` and kept for later runs."""

import shutil
import sqlite3
from contextlib import closing, contextmanager

from sqlalchemy import literal, select

from benchmarks.catalog import LANGUAGES, ROOT, SAMPLE, write_csv
from benchmarks.measure import production, scratch_install
from tests.simulated.deepl import SimulatedDeepL, translated
from trueup.app.services import utc_now
from trueup.ledger.chunks import chunks
from trueup.ledger.database import Database, Topic
from trueup.ledger.tables import Moment, metadata
from trueup.ledger.translation import status
from trueup.ledger.translation.tables import failures, translation_status

KEPT = ROOT / ".benchmarks"
DATABASES = ("SQLite", "PostgreSQL")


@contextmanager
def translated_install(products, database="SQLite"):
    """Yield an install with Redis and a simulated DeepL, whose whole catalog is translated."""
    with production() as (install, _):
        if database == "SQLite":
            del install.variables["TRUEUP_DATABASE_URL"]
            (install.folder / "home").mkdir()
            shutil.copy(_kept(products), install.folder / "home/trueup.db")
        else:
            _copy_to_postgresql(_kept(products), install.environment.database_url)
        install.run("migrate")
        yield install


def fail(database, language, one_in):
    """Record a failed job for some of the resources that are still to do in `language`."""
    its = translation_status.c
    refused = (literal(1), literal(utc_now(), Moment), literal("simulated"))
    rows = select(its.resource_id, its.language, *refused).where(
        its.language == language, its.resource_id % one_in == 0
    )
    with database.write(Topic.TRANSLATION) as connection:
        connection.execute(failures.insert().from_select(list(failures.c), rows))
        for ids in chunks(connection.scalars(select(failures.c.resource_id)).all()):
            status.note_failures(connection, ids)


def _kept(products):
    path = KEPT / f"{SAMPLE.stem}-{products}.db"
    if not path.exists():
        KEPT.mkdir(exist_ok=True)
        with SimulatedDeepL() as deepl, scratch_install() as install:
            install.variables |= deepl.variables
            deepl.answer = _losing_some_numbers
            catalog = write_csv(install.folder / "catalog.csv", products)
            install.run("settings", f"daily_characters={10**9}")
            install.run("translate", catalog, "--to", ",".join(LANGUAGES), "--out", "out.csv")
            with (
                closing(sqlite3.connect(install.folder / "home/trueup.db")) as made,
                closing(sqlite3.connect(path)) as kept,
            ):
                made.backup(kept)
    return path


def _losing_some_numbers(text, language):
    """So that the review queue is not empty."""
    return translated(text.replace("edition 1.", "edition."), language)


def _copy_to_postgresql(path, url):
    with (
        closing(Database(f"sqlite:///{path}")) as source,
        closing(Database(url)) as target,
        source.read() as reader,
        target.write(Topic.SERVICE) as writer,
    ):
        cursor = writer.connection.cursor()
        cursor.execute("SET LOCAL timezone = 'UTC'; SET LOCAL session_replication_role = replica")
        cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        for table in metadata.sorted_tables:
            columns = ", ".join(f'"{column.name}"' for column in table.c)
            cursor.execute(f"DELETE FROM {table.name}")
            with cursor.copy(f"COPY {table.name} ({columns}) FROM STDIN") as copy:
                for row in reader.connection.execute(f"SELECT {columns} FROM {table.name}"):
                    copy.write_row(row)
            if table.autoincrement_column is not None:
                sequence = f"pg_get_serial_sequence('{table.name}', 'id')"
                cursor.execute(f"SELECT setval({sequence}, max(id)) FROM {table.name}")
        cursor.execute("ANALYZE")  # autovacuum would, within a minute
