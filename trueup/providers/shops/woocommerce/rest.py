"""Reads products, terms and pages over REST, spelled as the shop's pages spell them."""

import dataclasses
import html
from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from domain.catalog.kinds import ACTIVE
from domain.catalog.resources import Format, Kind, Resource, SourceText
from domain.catalog.shops import bare
from domain.errors import BadCredentials, InputError, ProviderError
from domain.shop.interface import EVERY_FIELD, Denied, ShopList
from domain.text.tags import tags
from trueup.providers.account import Account
from trueup.providers.files.products import CATEGORY_CONTEXT, option_texts
from trueup.providers.http import Client, Reply
from trueup.providers.registry import Variables
from trueup.providers.shops.woocommerce.site import STATUSES
from trueup.providers.shops.woocommerce.strings import bare_words, escaped, has_words, runs

Shape = TypeVar("Shape", bound=Struct)

PAGE = 100  # the most that WordPress lists


class _Text(Struct):
    raw: str
    rendered: str


class _Post(Struct):
    id: int
    status: str
    title: _Text
    content: _Text
    excerpt: _Text | None = None  # a page may have none


class _Named(Struct):
    id: int
    name: str
    options: list[str] = []


class _Image(Struct):
    src: str


class _Product(Struct):
    id: int
    attributes: list[_Named]
    categories: list[_Named]
    brands: list[_Named] = []
    tags: list[_Named] = []
    images: list[_Image] = []


class Showing(NamedTuple):
    resource: Resource
    lists: Sequence[Sequence[str]] = ()  # the values of each attribute, as markup


class Rest(Client):
    """It only ever sends GET."""

    def __init__(self, variables: Variables, calls: Counter[str]) -> None:
        names = ("WOOCOMMERCE_APP_PASSWORD", "WOOCOMMERCE_URL")
        password, url = (variables[name] for name in names)
        key = b64encode(f"{variables['WOOCOMMERCE_USER']}:{password}".encode()).decode()
        key_name, url_name = map(variables.spelled, names)
        super().__init__(Account("WordPress", key_name, url_name, key, url, (password,)))
        self._calls, self._user_name = calls, variables.spelled("WOOCOMMERCE_USER")

    def signature(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Basic {key}"}

    def failure(self, reply: Reply) -> ProviderError:
        # A stranger who asks for drafts gets a 400.
        if reply.complaint and (reply.status in (401, 403) or b"rest_forbidden" in reply.content):
            return BadCredentials(
                f"{self.account.said(reply.status, reply.complaint)}; {self._user_name} must be a "
                f"shop manager, {self.account.key_variable} one of that user's application "
                f"passwords, and {self.account.url_variable} an https address"
            )
        return super().failure(reply)

    def check(self) -> None:
        self._get("/wc/v3/products", _Product, [0])

    def resources(self, listing: ShopList, ids: Sequence[int]) -> list[Showing]:
        name, is_products = bare(listing.name), listing.kind is Kind.PRODUCT
        if listing.kind is Kind.CATEGORY:
            terms = self._get(f"/wc/v3/products/{name}", _Named, ids)
            return [Showing(_term(listing, term)) for term in terms]
        # Only WordPress's own route applies the typography that TranslatePress then looks up.
        route, statuses = f"/wp/v2/{'product' if is_products else name}", ",".join(STATUSES)
        try:
            posts = self._get(route, _Post, ids, context="edit", status=statuses)
        except (BadCredentials, InputError):
            if is_products:
                raise
            raise Denied(f"WordPress does not let {self._user_name} read {route}") from None
        if not is_products:
            return [Showing(_post(listing, post, [_body(post.content)])) for post in posts]
        products = {each.id: each for each in self._get("/wc/v3/products", _Product, ids)}
        return [_product(listing, it, products[it.id]) for it in posts if it.id in products]

    def _get(self, route: str, shape: type[Shape], ids: Sequence[int], **query: str) -> list[Shape]:
        query |= {"rest_route": route, "include": ",".join(map(str, ids)), "per_page": str(PAGE)}
        query["_fields"] = ",".join(shape.__struct_fields__)
        reply = self.send("GET", self.account.url.rstrip("/") + "/", params=query)
        if b"rest_no_route" in reply.content and not reply.ok:
            raise InputError(f"the site at {self.account.url_variable} has no active WooCommerce")
        found = self.read(reply, list[shape])  # type: ignore[valid-type]
        self._calls["ok"] += 1
        return sorted(found, key=lambda each: each.id)  # type: ignore[attr-defined]


def source_text(field: str, markup: str) -> SourceText:
    """Read a line of the page. Without tags it is plain text, whose `reference` is its markup."""
    if any(tags(markup)):
        return SourceText(field, markup, Format.HTML)
    return SourceText(field, html.unescape(markup), reference=markup)


def _term(listing: ShopList, term: _Named) -> Resource:
    title = _escaped(SourceText("title", html.unescape(term.name), context=CATEGORY_CONTEXT))
    return Resource(listing.kind, f"{listing.prefix}{term.id}", (title,), replaces=EVERY_FIELD)


def _post(listing: ShopList, post: _Post, others: Sequence[SourceText]) -> Resource:
    texts = (source_text("title", post.title.rendered), *others)
    status = ACTIVE if post.status == "publish" else post.status
    return Resource(listing.kind, f"{listing.prefix}{post.id}", texts, status, replaces=EVERY_FIELD)


def _body(content: _Text) -> SourceText:
    """Keep only what its author wrote: a block or a shortcode may show a customer's words."""
    written, paragraphs = bare_words(content.raw), []
    for run in runs(content.rendered):
        nodes = list(filter(has_words, run.nodes))
        own = [node.original for node in nodes if bare_words(node.original) in written]
        paragraphs += [run.whole.original] if run.may_be_block and len(own) == len(nodes) else own
    return SourceText("description", "\n".join(f"<p>{it}</p>" for it in paragraphs), Format.HTML)


def _product(listing: ShopList, post: _Post, product: _Product) -> Showing:
    # For an empty excerpt WordPress makes one up, which the product's page does not show.
    texts = [
        SourceText(field, text.rendered.strip() if text and text.raw else "", Format.HTML)
        for field, text in (("description", post.content), ("short_description", post.excerpt))
    ]
    for each in product.attributes:
        values = map(html.unescape, each.options)
        texts += map(_escaped, option_texts(html.unescape(each.name), values))
    resource = dataclasses.replace(
        _post(listing, post, texts),
        vendor="".join(_names(product.brands[:1])),
        category="".join(_names(product.categories[:1])),
        categories=_names(product.categories),
        tags=_names(product.tags),
        picture=product.images[0].src if product.images else "",
    )
    lists = [[escaped(html.unescape(it)) for it in each.options] for each in product.attributes]
    return Showing(resource, lists)


def _escaped(source: SourceText) -> SourceText:
    return replace(source, reference=escaped(source.text))


def _names(terms: Sequence[_Named]) -> tuple[str, ...]:
    return tuple(html.unescape(term.name) for term in terms)
