"""Each network's latest refresh token, as its source has encrypted it."""

from dataclasses import dataclass

from sqlalchemy import Connection, select

from trueup.ledger.database import Database, Topic
from trueup.ledger.spend.tables import spend_tokens
from trueup.ledger.upsert import upsert


@dataclass(frozen=True)
class StoredToken:
    """A `TokenStore`. Each method is a transaction of its own."""

    database: Database
    network: str

    def load(self) -> str:
        with self.database.read() as connection:
            return self._read(connection)

    def replace(self, old: str, new: str) -> None:
        with self.database.write(Topic.SPEND) as connection:
            if self._read(connection) == old:
                upsert(connection, spend_tokens, [{"network": self.network, "encrypted": new}])

    def _read(self, connection: Connection) -> str:
        its = select(spend_tokens.c.encrypted).filter_by(network=self.network)
        return connection.scalar(its) or ""
