"""A Shopify shop, through its Admin GraphQL API."""

from collections.abc import Callable, Sequence
from datetime import timedelta

from domain.catalog.resources import Kind, Origin, Resource, fingerprint
from domain.catalog.shops import MAIN
from domain.errors import InputError
from domain.settings import SweepSettings
from domain.shop.interface import (
    ChangedKeys,
    HasChecksums,
    HasHandles,
    HasMetafields,
    Listed,
    ShopList,
    Write,
    Written,
)
from trueup.providers.registry import Variables
from trueup.providers.shops.shopify import bulk, handles, queries, resources, writer
from trueup.providers.shops.shopify.client import API_VERSION, ShopifyClient
from trueup.providers.shops.shopify.listings import CONNECTIONS, LISTINGS, gid_of, key_of, type_of
from trueup.providers.shops.shopify.queries import Edges, Nodes, ShopLocale, Stamp

SCOPES = ("read_products", "read_locales", "read_translations", "write_translations")
MORE_SCOPES = ("read_content", "read_themes", "read_metaobjects")  # each for one kind or two
ALWAYS_READABLE = (Kind.PRODUCT, Kind.CATEGORY)


class Shopify(HasChecksums, HasHandles, HasMetafields):
    origin = Origin.SHOPIFY
    batch = queries.AT_ONCE
    marks_outdated = True
    holds_copies = False
    hurry_after = scan_after = scan_every = timedelta(minutes=15)

    def __init__(self, variables: Variables, name: str = MAIN) -> None:
        super().__init__(name, LISTINGS)
        self._client = ShopifyClient(variables, self)
        namespaces = variables["SHOPIFY_METAFIELD_NAMESPACES"]
        self._namespaces = sorted(set(namespaces.replace(",", " ").split()))
        self.leaves_out = [f"metafields outside {' and '.join(self._namespaces)}"]
        self.identity = fingerprint(f"{self._client.endpoint} {self._namespaces}")

    def check(self, settings: SweepSettings | None = None) -> str:
        lacking = self._client.lacks(*MORE_SCOPES, afresh=True)
        self._client.require(*SCOPES)
        locales = self._client.ask(queries.LOCALES, dict[str, list[ShopLocale]])["shopLocales"]
        primary = next((each.locale for each in locales if each.primary), "")
        others = [each.locale for each in locales if not each.primary]
        if settings:
            _check_languages(settings, primary, others)
        writes = f"may write {', '.join(others) or 'no locale'}"
        lacks = f"; give it {', '.join(lacking)} for more than products" if lacking else ""
        return f"Shopify {API_VERSION}, in {primary}; {writes}{lacks}"

    def absent(self, kind: Kind, keys: Sequence[str]) -> set[str]:
        ids = list(map(gid_of, keys))
        if kind is Kind.PRODUCT:
            nodes = self._client.ask(queries.EXISTING, Nodes[Stamp | None], ids=ids).nodes
            if len(nodes) != len(keys):
                raise self._client.account.strange_answer()
            return {key for key, node in zip(keys, nodes, strict=True) if node is None}
        if kind is Kind.THEME:  # an earlier theme still answers by id, but is not listed
            return set(keys).difference(*map(self.every_key, self.by_list(kind, keys)))
        shape = dict[str, Nodes[Stamp]]
        answer = self._client.ask(queries.STILL_TRANSLATABLE, shape, ids=ids, first=len(ids))
        present = {node.id for node in answer["list"].nodes}
        return {key for key in keys if gid_of(key) not in present}

    def read(self, kind: Kind, keys: Sequence[str], languages: Sequence[str]) -> list[Resource]:
        found = {
            each.key: each
            for listing, its in self.by_list(kind, keys).items()
            for each in resources.read(self._client, listing, its, languages, self._namespaces)
        }
        # Writes follow this order, which decides what a full theme has room for.
        return [found[key] for key in keys if key in found]

    def write(self, writes: Sequence[Write]) -> list[Written]:
        return list(writer.write(self._client, writes))

    def changes(
        self, listing: ShopList, since: str | None, languages: Sequence[str], pending: str = ""
    ) -> ChangedKeys:
        if pending:
            return bulk.collect(self._client, listing.name, pending, since)
        return bulk.start(self._client, listing.name, languages)

    def give_handles(
        self, kind: Kind, keys: Sequence[str], language: str, is_taken: Callable[[str], bool]
    ) -> dict[str, str]:
        return dict(handles.give(self._client, kind, keys, language, is_taken))

    def metafields_of(self, keys: Sequence[str]) -> list[str]:
        ids, shape = list(map(gid_of, keys)), Nodes[queries.WithMetafields | None]
        return [
            key_of(self.name, "METAFIELD", metafield.id)
            for space in self._namespaces
            for owner in self._client.ask(queries.METAFIELDS, shape, ids=ids, namespace=space).nodes
            if owner
            for metafield in owner.metafields.nodes
        ]

    def _listed(
        self, listing: ShopList, after: str | None, most: int, *, by_update: bool, reverse: bool
    ) -> list[Listed]:
        name = type_of(listing.name)
        if not (by_update or (listing.kind in ALWAYS_READABLE and name in CONNECTIONS)):
            query, asked = queries.TRANSLATABLE, dict[str, object](type=name)
        elif listing.kind in ALWAYS_READABLE or not self._client.lacks("read_content"):
            query = queries.listing(CONNECTIONS[name], "UPDATED_AT" if by_update else "ID")
            asked = {"reverse": reverse}
        else:
            return []  # the comparison still finds their edits
        answer = self._client.ask(query, dict[str, Edges], first=most, after=after, **asked)
        return [
            Listed(key_of(self.name, name, it.node.id), it.cursor, it.node.updated_at)
            for it in answer["list"].edges
        ]


def _check_languages(settings: SweepSettings, primary: str, others: Sequence[str]) -> None:
    if primary.partition("-")[0] != settings.source_language.partition("-")[0]:
        raise InputError(
            f"the shop is written in {primary}: run `trueup settings source_language={primary}`"
        )
    if lacking := [language for language in settings.targets if language not in others]:
        raise InputError(
            f"the shop has no locale {', '.join(lacking)} to translate into (it has "
            f"{', '.join(others) or 'none'}): add it in Shopify under Settings > Languages"
        )
