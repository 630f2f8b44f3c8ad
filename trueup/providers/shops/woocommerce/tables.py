"""Queries of a site's posts, terms and source strings, within one transaction.

TranslatePress ties each source string to its posts, for the shop's search.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Select, String, cast, func, literal, select, tuple_

from domain.catalog.resources import Kind
from domain.catalog.shops import bare
from domain.shop.interface import Listed, ShopList
from trueup.providers.shops.sql.table import holds
from trueup.providers.shops.woocommerce.site import POST_TYPES, STATUSES, TAXONOMIES, Site, id_of
from trueup.providers.shops.woocommerce.strings import bare_words

_POST = "post_parent_id"
LONGEST = 65_535  # bytes


class SiteTables:
    def __init__(self, connection: Connection, site: Site) -> None:
        self.connection, self.site, self._posts = connection, site, site.table("posts").c
        self.strings, self.meta = map(site.table, ("trp_original_strings", "trp_original_meta"))

    def listed(
        self, listing: ShopList, after: str | None, most: int, by_update: bool, reverse: bool
    ) -> list[Listed]:
        """The REST API pages by offset, so a deletion would skip an id. The tables do not."""
        query = self._ids(listing)
        order = list(query.selected_columns)
        if by_update and listing.kind in POST_TYPES:  # a string never changes, so it has no time
            order.insert(0, cast(self._posts.post_modified_gmt, String))
        if after:
            *time, id_ = after.split("|")
            query = query.where(tuple_(*order) > tuple_(*map(literal, [*time, int(id_)])))
        query = query.order_by(*(each.desc() if reverse else each for each in order))
        return [
            Listed(f"{listing.prefix}{id_}", "|".join([*time, str(id_)]), "".join(time))
            for *time, id_ in self.connection.execute(query.with_only_columns(*order).limit(most))
        ]

    def absent(self, listing: ShopList, keys: Sequence[str]) -> set[str]:
        query = self._ids(listing)
        query = query.where(query.selected_columns[0].in_(list(map(id_of, keys))))
        return set(keys) - {f"{listing.prefix}{id_}" for id_ in self.connection.scalars(query)}

    def originals(self, column: str, values: Collection[int | str]) -> dict[int, str]:
        """Return the source strings that have one of these values as their `id` or `original`."""
        strings = select(self.strings).where(self.strings.c[column].in_(values))
        return {row.id: row.original for row in self.connection.execute(strings)}

    def posts(self, ids: Collection[int]) -> dict[int, set[int]]:
        meta, posts = self.meta.c, defaultdict(set)
        its = select(self.meta).where(meta.original_id.in_(ids), meta.meta_key == _POST)
        for row in self.connection.execute(its):
            if (row.meta_value or "").isdecimal():
                posts[row.original_id].add(int(row.meta_value))
        return posts

    def posts_with(self, original: str) -> set[int]:
        return set().union(*self.posts(self.originals("original", [original])).values())

    def of_products(self, ids: Collection[int]) -> set[int]:
        posts, columns = self.posts(ids), self._posts
        named = columns.ID.in_(set().union(*posts.values()))
        query = select(columns.ID).where(named, columns.post_type == "product")
        products = set(self.connection.scalars(query))
        return {id_ for id_, its in posts.items() if its & products}

    def of_pages(self, texts: Mapping[int, str]) -> set[int]:
        """Return the strings that stand in the text of a page or post that they were met on."""
        posts, columns = self.posts(texts), self._posts
        named = columns.ID.in_(set().union(*posts.values()))
        query = select(columns.ID, func.concat_ws(" ", columns.post_title, columns.post_content))
        rows = self.connection.execute(query.where(named, columns.post_type.in_(["page", "post"])))
        written = {post: bare_words(text) for post, text in rows}
        return {
            id_
            for id_, its in posts.items()
            if any(bare_words(texts[id_]) in written[post] for post in its & written.keys())
        }

    def tie(self, original: str, post: int | None) -> int | None:
        """Note that the post has this string, and return the string's id."""
        if not post or len(original.encode()) > LONGEST:
            return None
        execute, strings, meta = self.connection.execute, self.strings.c, self.meta.c
        same = (strings.original == original, holds(self.connection, strings.original, original))
        id_: int = (
            execute(select(strings.id).where(*same)).scalar()
            or execute(self.strings.insert().values(original=original)).lastrowid
        )
        tie = {"original_id": id_, "meta_key": _POST, "meta_value": str(post)}
        if not execute(select(meta.original_id).filter_by(**tie).limit(1)).first():
            execute(self.meta.insert().values(tie))
        return id_

    def _ids(self, listing: ShopList) -> Select[Any]:
        posts, terms = self._posts, self.site.table("term_taxonomy").c
        if listing.kind is Kind.CATEGORY:
            return select(terms.term_id).where(terms.taxonomy == TAXONOMIES[bare(listing.name)])
        if listing.kind is Kind.SHOP:
            return select(self.strings.c.id)
        is_listed = posts.post_type == POST_TYPES[listing.kind], posts.post_status.in_(STATUSES)
        return select(posts.ID).where(*is_listed)
