"""TranslatePress's list of source strings, which ties each to its posts for the shop's search."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from sqlalchemy import Connection, func, select

from trueup.providers.shops.sql.table import holds
from trueup.providers.shops.woocommerce.site import Site
from trueup.providers.shops.woocommerce.strings import bare_words

_POST = "post_parent_id"
LONGEST = 65_535  # bytes


class Originals:
    def __init__(self, connection: Connection, site: Site) -> None:
        self._connection, self._posts = connection, site.table("posts").c
        self._strings = site.table("trp_original_strings")
        self._meta = site.table("trp_original_meta")

    def texts(self, ids: Collection[int]) -> dict[int, str]:
        found = self._connection.execute(select(self._strings).where(self._strings.c.id.in_(ids)))
        return {row.id: row.original for row in found}

    def posts(self, ids: Collection[int]) -> dict[int, set[int]]:
        meta, posts = self._meta.c, defaultdict(set)
        its = select(self._meta).where(meta.original_id.in_(ids), meta.meta_key == _POST)
        for row in self._connection.execute(its):
            if (row.meta_value or "").isdecimal():
                posts[row.original_id].add(int(row.meta_value))
        return posts

    def of_products(self, ids: Collection[int]) -> set[int]:
        posts, columns = self.posts(ids), self._posts
        named = columns.ID.in_(set().union(*posts.values()))
        query = select(columns.ID).where(named, columns.post_type == "product")
        products = set(self._connection.scalars(query))
        return {id_ for id_, its in posts.items() if its & products}

    def of_pages(self, texts: Mapping[int, str]) -> set[int]:
        """Return the strings that stand in the text of a page or post that they were met on."""
        posts, columns = self.posts(texts), self._posts
        named = columns.ID.in_(set().union(*posts.values()))
        query = select(columns.ID, func.concat_ws(" ", columns.post_title, columns.post_content))
        rows = self._connection.execute(query.where(named, columns.post_type.in_(["page", "post"])))
        written = {post: bare_words(text) for post, text in rows}
        return {
            id_
            for id_, its in posts.items()
            if any(bare_words(texts[id_]) in written[post] for post in its & written.keys())
        }

    def in_products(self, texts: Collection[str]) -> set[str]:
        """Return the texts that are a whole string of some product, as an attribute's value is."""
        found = self._spelled(texts) if texts else {}
        return {found[id_] for id_ in self.of_products(found)} if found else set()

    def posts_with(self, original: str) -> set[int]:
        return set().union(*self.posts(self._spelled([original])).values())

    def _spelled(self, texts: Collection[str]) -> dict[int, str]:
        strings = select(self._strings).where(self._strings.c.original.in_(texts))
        return {row.id: row.original for row in self._connection.execute(strings)}

    def tie(self, original: str, post: int) -> int | None:
        """Note that the post has this string, and return the string's id."""
        if len(original.encode()) > LONGEST:
            return None
        execute, strings, meta = self._connection.execute, self._strings.c, self._meta.c
        same = (strings.original == original, holds(self._connection, strings.original, original))
        id_: int = (
            execute(select(strings.id).where(*same)).scalar()
            or execute(self._strings.insert().values(original=original)).lastrowid
        )
        tie = {"original_id": id_, "meta_key": _POST, "meta_value": str(post)}
        if not execute(select(meta.original_id).filter_by(**tie).limit(1)).first():
            execute(self._meta.insert().values(tie))
        return id_
