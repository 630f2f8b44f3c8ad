"""One language's TranslatePress table. A string has one translation across the whole site."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, TableClause, func, or_, select

from domain.errors import Refused
from trueup.providers.shops.woocommerce import strings
from trueup.providers.shops.woocommerce.originals import Originals
from trueup.providers.shops.woocommerce.strings import Run, String, words
from trueup.providers.shops.woocommerce.variants import Variant

MACHINE, PERSON = 1, 2  # as `status`; 0 is never shown
NODE, BLOCK, SPLIT_BLOCK = 0, 1, 2  # as `block_type`
PERSONS = "a person translated this in TranslatePress's editor, so it can be changed only there"


class Shown(NamedTuple):
    markup: str
    is_persons: bool  # all of it


@dataclass
class BlockIndex:
    """The ids of a table's blocks by their words, which no index in the database gives."""

    last_id: int = 0
    ids: dict[int, set[int]] = field(default_factory=lambda: defaultdict(set))


class Dictionary:
    """Lasts for one transaction. `load` the sources before asking about them."""

    def __init__(self, connection: Connection, table: TableClause, index: BlockIndex) -> None:
        self._execute, self._table, self._index = connection.execute, table, index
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

    def shown(self, source: str) -> Shown | None:
        """Return what a visitor gets in place of `source`, unless some of it is untranslated."""
        parts, authors, at = [], set(), 0
        for string in strings.strings(source, self._is_whole):
            rows = self._rows(string)
            row = _persons(rows) or next(filter(_is_translated, rows), None)
            if row is None or (row.status != PERSON and row.original != string.original):
                return None
            parts += [source[at : string.start], strings.unprotected(row.translated)]
            authors.add(row.status)
            at = string.end
        return Shown("".join(parts) + source[at:], authors == {PERSON})

    def planned(self, source: str, new: str) -> Iterator[tuple[str, str, str | None]]:
        """Yield each string that `write` would store, its text, and the text that it has now."""
        pairs = ((string, "") for string in strings.strings(source, self._is_whole))
        for string, text in strings.paired(source, new, self._is_whole) if new else pairs:
            if not _persons(rows := self._rows(string)):
                same = (row for row in rows if row.original == string.original)
                shown = (strings.unprotected(row.translated) for row in same if _is_translated(row))
                yield string.original, text, next(shown, None)

    def lacks(self, variants: Iterable[Variant]) -> bool:
        return not all(self._text(variant.original) for variant in variants)

    def write(
        self,
        source: str,
        translation: str,
        variants: Sequence[Variant],
        originals: Originals,
        post: int | None,
    ) -> None:
        """Store each string that no person has translated, or raise Refused and store none."""
        shown = self.shown(source)
        if shown and shown.is_persons and shown.markup != translation:
            raise Refused(PERSONS)
        before = [variant.text(self._text) for variant in variants]
        self._split_shared_blocks(source, originals, post)
        for string, text in dict(strings.paired(source, translation, self._is_whole)).items():
            original_id = originals.tie(string.original, post) if post else None
            self._store(string, strings.protected(text), original_id)
            self.load([f"<p>{string.original}</p>"])
        for variant, old in zip(variants, before, strict=True):
            # A spelling with other words than its name had is another field's, and stays so.
            if not variant.is_spelling or self._text(variant.original) in (None, old):
                original_id = originals.tie(variant.original, post) if post else None
                self._store(String(0, 0, variant.original), variant.text(self._text), original_id)
                self.load([], [variant])

    def remove(self, source: str, variants: Sequence[Variant]) -> None:
        """Leave our rows as TranslatePress makes them for a string with no translation."""
        rows = [row for each in strings.strings(source, self._is_whole) for row in self._rows(each)]
        for variant in variants:
            if not variant.is_spelling or self._text(variant.original) == variant.text(self._text):
                rows += self._nodes[variant.original]
        ours = self._table.c.id.in_([row.id for row in rows]), self._table.c.status != PERSON
        self._execute(self._table.update().where(*ours).values(translated="", status=0))

    def _text(self, original: str) -> str | None:
        rows = self._nodes[original]
        row = _persons(rows) or next(filter(_is_translated, rows), None)
        return row.translated if row else None

    def _store(self, string: String, text: str, original_id: int | None) -> None:
        rows, columns = self._rows(string), self._table.c
        if persons := _persons(rows):  # of duplicates, the first is shown, whoever wrote it
            text = persons.translated
        values = {"original": string.original, "translated": text, "status": MACHINE}
        values |= {"original_id": original_id} if original_id else {}
        if not rows:
            block_type = BLOCK if string.is_block else NODE
            self._execute(self._table.insert().values(block_type=block_type, **values))
        elif ids := [row.id for row in rows if not _persons([row])]:
            still_ours = or_(columns.status != PERSON, columns.translated == "")
            self._execute(self._table.update().where(columns.id.in_(ids), still_ours), values)

    def _split_shared_blocks(self, source: str, originals: Originals, post: int | None) -> None:
        """Give up a block whose words another post has with other tags: it would get our links."""
        columns = self._table.c
        for run in filter(self._is_whole, list(strings.runs(source))):
            others = [row for row in self._rows(run.whole) if row.original != run.whole.original]
            posts = originals.posts([row.original_id for row in others]) if others else {}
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


def _is_translated(row: Row[Any]) -> bool:
    return bool(row.status and row.translated)


def _persons(rows: Iterable[Row[Any]]) -> Row[Any] | None:
    return next((row for row in rows if row.status == PERSON and row.translated), None)
