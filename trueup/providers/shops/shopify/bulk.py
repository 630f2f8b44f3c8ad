"""Finds what changed in a large list with a bulk operation, which the rate limit does not count.

Its file is only summed up. It may be older than our own writes, so changed keys are read afresh.
"""

import zlib
from collections.abc import Sequence
from tempfile import TemporaryFile

import msgspec

from domain.errors import ProviderError, Refused
from domain.shop.interface import ChangedKeys
from trueup.providers.shops.shopify import queries
from trueup.providers.shops.shopify.client import ShopifyClient
from trueup.providers.shops.shopify.listings import key_of, type_of
from trueup.providers.shops.shopify.queries import BulkOperation, Payload

BUSY = ("OPERATION_IN_PROGRESS", "LIMIT_REACHED")


class _ExportedNode(msgspec.Struct, rename={"resource": "resourceId", "parent": "__parentId"}):
    id: str = ""
    resource: str = ""
    parent: str = ""


def start(client: ShopifyClient, name: str, languages: Sequence[str]) -> ChangedKeys:
    query = queries.exported(type_of(name), languages)
    answer = client.ask(queries.START_BULK, dict[str, Payload], query=query)["call"]
    if answer.bulk_operation:
        return ChangedKeys([], "", pending=answer.bulk_operation.id)
    if any(error.code in BUSY for error in answer.user_errors):
        return ChangedKeys([], "", pending="")
    said = client.account.quoted(" ".join(error.message for error in answer.user_errors))
    raise Refused(f"Shopify refused a bulk operation: {said}")


def collect(client: ShopifyClient, name: str, id_: str, since: str | None) -> ChangedKeys:
    operation = client.ask(queries.BULK, dict[str, BulkOperation | None], id=id_)["operation"]
    if operation and operation.status in ("CREATED", "RUNNING"):
        return ChangedKeys([], "", pending=id_)
    if not (operation and operation.status == "COMPLETED"):
        raise Refused(f"a bulk operation ended as {operation.status if operation else 'unknown'}")
    sums = _sums(client, type_of(name), operation)
    known = msgspec.json.decode(since, type=dict[str, int]) if since else sums
    changed = [key for key in sums if known.get(key) != sums[key]]
    return ChangedKeys(changed, msgspec.json.encode(sums).decode(), every_key=sums.keys())


def _sums(client: ShopifyClient, resource_type: str, operation: BulkOperation) -> dict[str, int]:
    """Add up the lines of each resource and of its images, which come in any order."""
    sums: dict[str, int] = {}
    lines, decode = 0, msgspec.json.Decoder(_ExportedNode).decode
    try:
        with TemporaryFile() as file:
            if operation.url:  # an empty list has none
                what = "a bulk operation's result"
                client.download(operation.url, file, what=what, largest=client.largest_file)
            file.seek(0)
            for line in file:
                node, lines = decode(line), lines + 1
                key = key_of(
                    client.shop.name, resource_type, node.parent or node.resource or node.id
                )
                sums[key] = (sums.get(key, 0) + zlib.crc32(line.rstrip())) % 2**32
    except (ProviderError, ValueError, OSError) as error:  # none of these is the whole shop's
        raise Refused(f"a bulk operation's result cannot be read: {error}") from None
    if str(lines) != str(operation.object_count):
        raise Refused("a bulk operation's result is cut short")
    return sums
