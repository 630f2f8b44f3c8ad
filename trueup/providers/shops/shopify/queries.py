"""Every query that Shopify is sent, each with the shape of its answer.

The sizes keep a query under the 1,000-point limit even if each object in it costs a point.
"""

from collections.abc import Sequence
from typing import Generic, TypeVar

import msgspec

MOST_IDS = 250
MOST_POINTS = 900
AT_ONCE = 20  # resources to read in one query
MEDIA_AT_FIRST = 30
MOST_MEDIA = 250  # all that a product can have
MUTATIONS_AT_ONCE = 20

T = TypeVar("T")


class Fragment(msgspec.Struct, rename="camel"):
    """Part of an answer."""


class Nodes(Fragment, Generic[T]):
    nodes: list[T]


ACCESS = "query Access { currentAppInstallation { accessScopes { handle } } }"


class AccessScope(Fragment):
    handle: str


class Installation(Fragment):
    access_scopes: list[AccessScope]


LOCALES = "query Locales { shopLocales { locale primary } }"


class ShopLocale(Fragment):
    locale: str
    primary: bool


def listing(connection: str, sort_key: str) -> str:
    return f"""query List($first: Int!, $after: String, $reverse: Boolean!) {{
      list: {connection}(first: $first, after: $after, reverse: $reverse, sortKey: {sort_key}) {{
        edges {{ cursor node {{ id updatedAt }} }}
      }}
    }}"""


TRANSLATABLE = """query Translatable(
  $type: TranslatableResourceType!, $first: Int!, $after: String
) {
  list: translatableResources(resourceType: $type, first: $first, after: $after) {
    edges { cursor node { id: resourceId } }
  }
}"""


class Stamp(Fragment):
    id: str
    updated_at: str = ""


class Edge(Fragment):
    cursor: str
    node: Stamp


class Edges(Fragment):
    edges: list[Edge]


EXISTING = "query Existing($ids: [ID!]!) { nodes(ids: $ids) { id } }"
STILL_TRANSLATABLE = """query StillTranslatable($ids: [ID!]!, $first: Int!) {
  list: translatableResourcesByIds(resourceIds: $ids, first: $first) { nodes { id: resourceId } }
}"""
OUTLINES = """query Outlines($ids: [ID!]!, $media: Int!) {
  nodes(ids: $ids) {
    id
    ... on Product {
      status
      vendor
      tags
      options { id name optionValues { id name } }
      featuredMedia { preview { image { url } } }
      media(first: $media) { nodes { id mediaContentType } }
    }
  }
}"""


class Option(Fragment):
    """A product's option, or one of its values."""

    id: str
    name: str
    option_values: "list[Option]" = []


class Media(Fragment):
    id: str
    media_content_type: str


class Picture(Fragment):
    """A product's featured media, its preview, or that one's image."""

    preview: "Picture | None" = None
    image: "Picture | None" = None
    url: str = ""

    @property
    def address(self) -> str:
        return inner.address if (inner := self.preview or self.image) else self.url


class ProductOutline(Fragment):
    """A product, with the parts that Shopify translates on their own."""

    id: str
    status: str
    vendor: str
    options: list[Option]
    media: Nodes[Media]
    tags: tuple[str, ...] = ()
    featured_media: Picture | None = None


DETAILS = {
    resource_type: f"query Details($ids: [ID!]!) {{ nodes(ids: $ids) {{ id {fragment} }} }}"
    for resource_type, fragment in {
        "PAGE": "... on Page { isPublished }",
        "ARTICLE": "... on Article { isPublished }",
        "METAOBJECT": "... on Metaobject { type capabilities { publishable { status } } }",
        "METAFIELD": """... on Metafield {
          namespace key definition { name }
          owner {
            __typename ... on Product { status } ... on ProductVariant { product { status } }
          }
        }""",
    }.items()
}


class Publication(Fragment):
    status: str = "ACTIVE"
    product: "Publication | None" = None  # a variant's
    type: str = msgspec.field(name="__typename", default="")  # of a metafield's owner


class Details(Fragment):
    id: str
    is_published: bool = True
    type: str = ""
    capabilities: dict[str, Publication | None] = {}
    namespace: str = ""
    key: str = ""
    definition: dict[str, str] | None = None
    owner: Publication | None = None


METAFIELDS = """query Metafields($ids: [ID!]!, $namespace: String!) {
  nodes(ids: $ids) {
    ... on HasMetafields { metafields(first: 40, namespace: $namespace) { nodes { id } } }
  }
}"""


class WithMetafields(Fragment):
    metafields: Nodes[Stamp]


LOCALE_FILES = """query LocaleFiles($id: ID!, $names: [String!]!) {
  theme(id: $id) {
    files(filenames: $names, first: 100) {
      nodes { filename body { ... on OnlineStoreThemeFileBodyText { content } } }
    }
  }
}"""


class ThemeFile(Fragment):
    filename: str
    body: dict[str, str]


class Theme(Fragment):
    files: Nodes[ThemeFile] | None


def texts(languages: int) -> str:
    variables = "".join(f", $locale{n}: String!" for n in range(languages))
    held = " ".join(
        f"held{n}: translations(locale: $locale{n}) {{ key value outdated }}"
        for n in range(languages)
    )
    return f"""query Texts($ids: [ID!]!, $first: Int!{variables}) {{
      list: translatableResourcesByIds(resourceIds: $ids, first: $first) {{
        nodes {{ resourceId translatableContent {{ key value digest type }} {held} }}
      }}
    }}"""


class KeyedText(Fragment):
    """A source, which has a digest, or a translation."""

    key: str
    value: str | None
    digest: str | None = None
    type: str = "STRING"
    outdated: bool = False
    locale: str = ""


def register(resources: int) -> str:
    variables = ", ".join(f"$id{n}: ID!, $texts{n}: [TranslationInput!]!" for n in range(resources))
    calls = " ".join(
        f"""call{n}: translationsRegister(resourceId: $id{n}, translations: $texts{n}) {{
          translations {{ key locale value }} userErrors {{ code field message }}
        }}"""
        for n in range(resources)
    )
    return f"mutation Register({variables}) {{ {calls} }}"


REMOVE = """mutation Remove($id: ID!, $key: String!, $locale: String!) {
  call: translationsRemove(resourceId: $id, translationKeys: [$key], locales: [$locale]) {
    userErrors { code field message }
  }
}"""


def exported(resource_type: str, languages: Sequence[str]) -> str:
    """Return the query that a bulk operation runs, for all that shows a change in a list."""
    held = " ".join(
        f'held{n}: translations(locale: "{language}") {{ key value outdated updatedAt }}'
        for n, language in enumerate(languages)
    )
    if resource_type != "PRODUCT":
        return f"""{{ translatableResources(resourceType: {resource_type}) {{
          edges {{ node {{ resourceId translatableContent {{ key digest }} {held} }} }}
        }} }}"""
    return f"""{{ products {{ edges {{ node {{
      id updatedAt {held} options {{ id name {held} optionValues {{ id name {held} }} }}
      media {{ edges {{ node {{ id alt ... on MediaImage {{ {held} }} }} }} }}
    }} }} }} }}"""


START_BULK = """mutation StartBulk($query: String!) {
  call: bulkOperationRunQuery(query: $query, groupObjects: false) {
    bulkOperation { id status } userErrors { code field message }
  }
}"""
BULK = "query Bulk($id: ID!) { operation: bulkOperation(id: $id) { id status url objectCount } }"


class BulkOperation(Fragment):
    id: str
    status: str
    url: str | None = None
    object_count: str | int = 0


class UserError(Fragment):
    message: str
    code: str | None = None
    field: list[str] | None = None


class Payload(Fragment):
    """What any of the mutations answers."""

    user_errors: list[UserError]
    translations: list[KeyedText] | None = None
    bulk_operation: BulkOperation | None = None
