"""New ledgers, copied from one that was migrated once, which is far quicker than migrating each."""

import json
from contextlib import closing
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from trueup.ledger import settings
from trueup.ledger.database import Database, Topic


def sqlite_ledger(folder, **values):
    """The URL of the ledger in `folder`, which is made with these settings if it is not there."""
    path = folder / "trueup.db"
    if not path.exists():
        path.write_bytes(_sqlite_template(json.dumps(values)))
    return f"sqlite:///{path}"


def postgres_ledger(server):
    """The URL of a new ledger on `server`."""
    return server.new_database(template=_postgres_template(server))


@cache
def _sqlite_template(values):
    with TemporaryDirectory() as folder:
        path = Path(folder, "trueup.db")
        if values := json.loads(values):
            with (
                closing(Database(sqlite_ledger(path.parent))) as database,
                database.write(Topic.TRANSLATION) as connection,
            ):
                settings.write(connection, values)
        else:
            Database(f"sqlite:///{path}").close()
        return path.read_bytes()


@cache
def _postgres_template(server):
    url = server.new_database()
    Database(url).close()
    return url.rpartition("/")[2]
