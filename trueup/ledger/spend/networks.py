"""How the loop stands for each network. Write under `Topic.SPEND`."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
from sqlalchemy import Connection, bindparam, select

from domain.spend.networks import NetworkRecord
from domain.spend.source import Expiry
from trueup.ledger.spend.tables import spend_networks

EVERY = select(spend_networks).order_by(spend_networks.c.network)
UPDATE = spend_networks.update().where(spend_networks.c.network == bindparam("its_name"))


def read_all(connection: Connection) -> dict[str, NetworkRecord]:
    rows = connection.execute(EVERY)
    return {row.network: msgspec.convert(row, NetworkRecord, from_attributes=True) for row in rows}


def read(connection: Connection, network: str) -> NetworkRecord:
    return read_all(connection).get(network) or NetworkRecord(network)


def update(connection: Connection, network: str, **values: object) -> None:
    if not connection.execute(UPDATE, {"its_name": network, **values}).rowcount:
        new = {"network": network, "configured": False}
        connection.execute(spend_networks.insert(), new | values)


def note_expiries(connection: Connection, network: str, expiries: Sequence[Expiry]) -> None:
    """Replace the network's expiries. One with a key keeps the earliest day given for it."""
    earlier = {each.key: each.on for each in read(connection, network).expiries if each.key}
    kept = [replace(each, on=min(each.on, earlier.get(each.key, each.on))) for each in expiries]
    update(connection, network, expiries=msgspec.to_builtins(kept))
