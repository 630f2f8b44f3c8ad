"""One language's TranslatePress table. A string has one translation across the whole site."""

import html
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Row, func, or_, select

from domain.catalog.resources import Format, ShopText, SourceText
from domain.errors import Refused
from domain.shop.interface import SharedString, ShopList, Write
from trueup.providers.shops.woocommerce import strings
from trueup.providers.shops.woocommerce.strings import Run, String, words
from trueup.providers.shops.woocommerce.tables import SiteTables
from trueup.providers.shops.woocommerce.variants import Variant, markup_of

MACHINE, PERSON = 1, 2  # as `status`; 0 is never shown
NODE, BLOCK, SPLIT_BLOCK = 0, 1, 2  # as `block_type`
PERSONS = "a person translated this in TranslatePress's editor, so it can be changed only there"


@dataclass
class BlockIndex:
    """The ids of a table's blocks by their words, which no index in the database gives."""

    last_id: int = 0
    ids: dict[int, set[int]] = field(default_factory=lambda: defaultdict(set))


class Dictionary:
    """Lasts for one transaction. `load` the sources before asking about them."""

    def __init__(self, tables: SiteTables, language: str, indexes: Mapping[str, BlockIndex]):
        self._tables, self._execute, self._language = tables, tables.connection.execute, language
        self._table = tables.site.dictionary(language)
        self._index = indexes[self._table.name]
        self._nodes: dict[str, list[Row[Any]]] = {}  # by their original
        self._blocks: dict[str, list[Row[Any]]] = {}  # by their words

    def load(self, sources: Iterable[str], variants: Iterable[Variant] = ()) -> None:
        runs = [run for source in sources for run in strings.runs(source)]
        nodes = {node.original for run in runs for node in run.nodes} - {""}
        nodes |= {each for variant in variants for each in (variant.original, *variant.pieces)}
        wholes = {run.whole.original for run in runs if run.may_be_block}
        blocks = set(map(words, wholes))
        self._nodes |= {each: [] for each in nodes}
        self._blocks |= {each: [] for each in blocks}
        columns = self._table.c
        wanted = or_(columns.original.in_(nodes | wholes), columns.id.in_(self._block_ids(blocks)))
        for row in self._execute(select(self._table).where(wanted).order_by(columns.id)):
            if row.block_type and words(row.original) in blocks:
                self._blocks[words(row.original)].append(row)
            elif not row.block_type and row.original in nodes:  # the database ignores letter case
                self._nodes[row.original].append(row)

    def shown(self, source: SourceText) -> ShopText | None:
        """Return what a visitor gets in place of `source`, unless some of it is untranslated."""
        markup, parts, authors, at = markup_of(source), [], set(), 0
        for string in strings.strings(markup, self._is_whole):
            row = _shown_row(self._rows(string))
            if row is None or (row.status != PERSON and row.original != string.original):
                return None
            parts += [markup[at : string.start], strings.unprotected(row.translated)]
            authors.add(row.status)
            at = string.end
        text = "".join(parts) + markup[at:]
        text = text if source.format is Format.HTML else html.unescape(text)
        return ShopText(source.field, self._language, text, by_machine=authors != {PERSON})

    def planned(self, write: Write, lists: Sequence[ShopList]) -> list[SharedString]:
        """Return each string that the write would store, its text, and the text that it has now."""
        pairs = [(each, "") for each in strings.strings(markup_of(write.source), self._is_whole)]
        try:
            pairs = self._paired(write) if write.new else pairs
        except Refused:  # as the write will be
            return []
        planned = []
        for string, text in pairs:
            if not _persons(rows := self._rows(string)):
                row = _shown_row([row for row in rows if row.original == string.original])
                shown = strings.unprotected(row.translated) if row else None
                posts = self._tables.posts_with(string.original) if row and shown != text else ()
                holders = [(it.kind, f"{it.prefix}{id_}") for id_ in posts for it in lists]
                planned.append(SharedString(string.original, text, shown, holders))
        return planned

    def lacks(self, variants: Iterable[Variant]) -> bool:
        return not all(self._text(variant.original) for variant in variants)

    def lags(self, variants: Sequence[Variant]) -> bool:
        """Say whether a variant is missing, or shows what its name was before."""
        ours = (it for it in variants if not (it.is_spelling or _persons(self._nodes[it.original])))
        is_outdated = any(self._text(each.original) != each.text(self._text) for each in ours)
        return is_outdated or self.lacks(variants)

    def write(self, write: Write, variants: Sequence[Variant], post: int | None) -> None:
        """Store each string that no person has translated, or raise Refused and store none."""
        shown = self.shown(write.source)
        if shown and not shown.by_machine and shown.text != write.new:
            raise Refused(PERSONS)
        before = [variant.text(self._text) for variant in variants]
        # If a person has changed the name, only the forms around it show what it was.
        earlier = {it.name_in(self._text(it.original)) for it in variants if it.before or it.after}
        self._split_shared_blocks(markup_of(write.source), post)
        for string, text in dict(self._paired(write)).items():
            self._store(string, strings.protected(text), post)
            self.load([f"<p>{string.original}</p>"])
        for variant, old in zip(variants, before, strict=True):
            # A spelling with other words than its name had is another field's, and stays so.
            if not variant.is_spelling or self._text(variant.original) in (None, old, *earlier):
                self._store(String(0, 0, variant.original), variant.text(self._text), post)
                self.load([], [variant])

    def remove(self, source: SourceText, variants: Sequence[Variant]) -> None:
        """Leave our rows as TranslatePress makes them for a string with no translation."""
        found = strings.strings(markup_of(source), self._is_whole)
        rows = [row for each in found for row in self._rows(each)]
        for variant in variants:
            if not variant.is_spelling or self._text(variant.original) == variant.text(self._text):
                rows += self._nodes[variant.original]
        ours = self._table.c.id.in_([row.id for row in rows]), self._table.c.status != PERSON
        self._execute(self._table.update().where(*ours).values(translated="", status=0))

    def _paired(self, write: Write) -> list[tuple[String, str]]:
        is_markup = write.source.format is Format.HTML
        new = write.new if is_markup else html.escape(write.new, quote=False)
        return list(strings.paired(markup_of(write.source), new, self._is_whole))

    def _text(self, original: str) -> str | None:
        row = _shown_row(self._nodes[original])
        return row.translated if row else None

    def _store(self, string: String, text: str, post: int | None) -> None:
        rows, columns = self._rows(string), self._table.c
        if persons := _persons(rows):  # of duplicates, the first is shown, whoever wrote it
            text = persons.translated
        values = {"original": string.original, "translated": text, "status": MACHINE}
        if original_id := self._tables.tie(string.original, post):
            values["original_id"] = original_id
        if not rows:
            block_type = BLOCK if string.is_block else NODE
            self._execute(self._table.insert().values(block_type=block_type, **values))
        elif ids := [row.id for row in rows if not _persons([row])]:
            still_ours = or_(columns.status != PERSON, columns.translated == "")
            self._execute(self._table.update().where(columns.id.in_(ids), still_ours), values)

    def _split_shared_blocks(self, source: str, post: int | None) -> None:
        """Give up a block whose words another post has with other tags: it would get our links."""
        columns = self._table.c
        for run in filter(self._is_whole, list(strings.runs(source))):
            others = [row for row in self._rows(run.whole) if row.original != run.whole.original]
            posts = self._tables.posts([row.original_id for row in others]) if others else {}
            if ids := [row.id for row in others if posts.get(row.original_id) != {post}]:
                ours = self._table.update().where(columns.id.in_(ids), columns.status != PERSON)
                self._execute(ours.values(block_type=SPLIT_BLOCK))
                self.load([source])

    def _is_whole(self, run: Run) -> bool:
        """A new block must not undo a split, or hide a piece that a person translated."""
        if not run.may_be_block:
            return False
        pieces = (_persons(self._rows(node)) for node in run.nodes if node.original)
        was_split = self._blocks[words(run.whole.original)]
        return bool(self._rows(run.whole)) or not (was_split or any(pieces))

    def _rows(self, string: String) -> list[Row[Any]]:
        if not string.is_block:
            return self._nodes[string.original]
        return [row for row in self._blocks[words(string.original)] if row.block_type == BLOCK]

    def _block_ids(self, wanted: set[str]) -> list[int]:
        if not wanted:
            return []
        columns, index = self._table.c, self._index
        newest = self._execute(select(func.max(columns.id))).scalar() or 0
        if newest < index.last_id:  # the table was restored from a backup
            index.last_id = 0
        new = select(columns.id, columns.original).where(columns.id > index.last_id)
        for id_, original in self._execute(new.where(columns.block_type != NODE)):
            index.ids[hash(words(original))].add(id_)
        index.last_id = newest
        return [id_ for each in wanted for id_ in index.ids.get(hash(each), ())]


def _shown_row(rows: Sequence[Row[Any]]) -> Row[Any] | None:
    return _persons(rows) or next((row for row in rows if row.status and row.translated), None)


def _persons(rows: Iterable[Row[Any]]) -> Row[Any] | None:
    return next((row for row in rows if row.status == PERSON and row.translated), None)
