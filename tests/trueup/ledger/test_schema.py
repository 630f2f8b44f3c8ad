import pkgutil
import sys
from importlib import import_module

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from domain.errors import InputError
from tests.databases import postgres_ledger
from trueup import ledger
from trueup.ledger import counters
from trueup.ledger.database import Database, Topic
from trueup.ledger.tables import metadata


def test_the_migrations_build_the_tables_that_the_code_declares(database):
    for module in pkgutil.walk_packages(ledger.__path__, "trueup.ledger."):
        import_module(module.name)
    with database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_processes_that_start_together_all_open_a_new_database(database_url, install):
    script = "import sys; from trueup.ledger.database import Database; Database(sys.argv[1])"
    command = [sys.executable, "-c", script, database_url]
    racers = [install.launch(command, 1, 2, **install.where()) for _ in range(4)]
    assert [racer.wait() for racer in racers] == [0] * 4


def test_a_database_from_a_newer_release_is_refused(database, database_url):
    with database.write(Topic.SERVICE) as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(InputError, match="newer trueup"):
        Database(database_url)


@pytest.mark.parametrize(
    "url",
    ["secret", "mysql://root:secret@db/shop", "sqlite://", "postgres://me:p@secret@127.0.0.1/db"],
)
def test_an_unusable_url_is_refused_without_being_shown(url):
    with pytest.raises(InputError, match="TRUEUP_DATABASE_URL") as refusal:
        Database(url)
    assert "secret" not in str(refusal.value)


def test_the_version_moves_once_a_write_is_committed(database):
    with database.write(Topic.SPEND) as connection:
        counters.add(connection, "writes")
        before = database.version()
    assert database.version() != before


def test_the_version_ignores_other_databases_on_the_server(postgres):
    ours, theirs = (Database(postgres_ledger(postgres)) for _ in range(2))
    before = ours.version()
    with theirs.write(Topic.SPEND) as connection:
        counters.add(connection, "writes")
    assert ours.version() == before
