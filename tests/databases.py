"""New ledgers, copied from one that was migrated once, which is far quicker than migrating each."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Engine, event
from sqlalchemy.util import LRUCache

from trueup.ledger.database import Database


class SharedStatements(LRUCache):
    """Compiled SQL for all engines of one kind. Each test's would otherwise compile it again."""

    def get(self, key, default=None):
        return super().get(self._for_any_engine(key), default)

    def __setitem__(self, key, compiled):
        super().__setitem__(self._for_any_engine(key), compiled)

    def _for_any_engine(self, key):
        dialect, *statement = key
        return type(dialect), dialect.server_version_info, *statement


def share_compiled_statements():
    shared = SharedStatements(5000)

    @event.listens_for(Engine, "engine_connect")
    def use_them(connection):
        connection.execution_options(compiled_cache=shared)


def sqlite_ledger(folder):
    """The URL of the ledger in `folder`, which is made if it is not there yet."""
    path = folder / "trueup.db"
    if not path.exists():
        path.write_bytes(_sqlite_template())
    return f"sqlite:///{path}"


def postgres_ledger(server):
    """The URL of a new ledger on `server`."""
    return server.new_database(template=_postgres_template(server))


@cache
def _sqlite_template():
    with TemporaryDirectory() as folder:
        Database(f"sqlite:///{folder}/template.db").close()
        return Path(folder, "template.db").read_bytes()


@cache
def _postgres_template(server):
    url = server.new_database()
    Database(url).close()
    return url.rpartition("/")[2]
