"""Each distinct sentence of some resources, on its way into XLIFF or TMX."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from sqlalchemy import Connection

from domain.catalog.item import Item
from domain.field.cut_field import cut_field
from domain.field.states import By, Hold, State, sentence_id
from domain.glossary.terms import Glossary
from domain.review.rows import FieldRows, markup_of
from trueup.ledger.chunks import chunks
from trueup.ledger.database import Database
from trueup.ledger.translation import items, stored_lines, wordings
from trueup.ledger.translation.stored_lines import NO_LINES, StoredLines
from trueup.providers.files import OutgoingUnit

FINISHED = (State.FRESH, State.UNKNOWN)


class Outgoing:
    """Gives a sentence once in each language, as the first field in one of `states` has it."""

    def __init__(
        self, database: Database, languages: Sequence[str], states: Collection[State] | None
    ) -> None:
        self._database, self._languages, self._states = database, languages, states
        self._given: dict[tuple[str, str], set[int]] = defaultdict(set)  # by language and context
        self._is_memory = False

    def memory(self, ids: Iterable[int], *, whole: bool) -> Iterator[OutgoingUnit]:
        """Yield translations. The `whole` memory has people's sentences that no resource holds."""
        self._is_memory, self._states = True, self._states or FINISHED
        dates = {}
        with self._database.snapshot() as connection:
            for language in self._languages if State.FRESH in self._states else ():
                for it in wordings.shared(connection, language):
                    if whole:
                        self._given[language, context := it.context or ""].add(it.key)
                        yield OutgoingUnit(language, it.source, context, it.text, written_at=it.at)
                    else:
                        dates[hash((language, it.source, it.text))] = it.at
        for unit in self.units(ids):
            if not unit.by_machine:
                unit.written_at = dates.get(hash((unit.language, unit.source, unit.text)))
            yield unit

    def units(self, ids: Iterable[int]) -> Iterator[OutgoingUnit]:
        for chunk in chunks(ids, items.STREAMED_AT_ONCE):
            with self._database.snapshot() as connection:
                found = list(self._of_chunk(connection, chunk))
            yield from found

    def _of_chunk(self, connection: Connection, ids: Sequence[int]) -> Iterator[OutgoingUnit]:
        """A fresh field's stored lines say all that is needed. Only the others are opened."""
        stored = stored_lines.of(connection, ids, self._languages)
        wanted = [
            (item, language, name, its)
            for item in items.load(connection, ids, ())
            for language in self._languages
            for name, _ in item.fields(language)
            if self._has_news(language, its := stored.get((item.id, language, name), NO_LINES))
        ]
        keys = {line.key for *_, its in wanted if its.is_fresh for line in its.lines}
        sources = stored_lines.sources(connection, keys)
        others = list({item.id for item, *_, its in wanted if not its.suffice(sources)})
        opened = {item.id: item for item in items.load(connection, others, self._languages)}
        fields = items.fields_of(connection, list(opened.values()))
        for item, language, name, its in wanted:
            if its.suffice(sources):
                yield from self._as_stored(item, name, its, sources, fields.glossaries[language])
            elif self._has_news(language, its):
                field = fields.get(opened[item.id], language, name)
                yield from self._worked_out(FieldRows(item, field), language)

    def _has_news(self, language: str, stored: StoredLines) -> bool:
        if stored.is_fresh and self._states and State.FRESH not in self._states:
            return False
        given = self._given[language, stored.context]
        for line in stored.lines:
            if line.key not in given:
                return True
        return not (stored.lines or stored.is_fresh)  # it may not have been cut yet

    def _as_stored(
        self, item: Item, name: str, stored: StoredLines, sources: dict[int, str], terms: Glossary
    ) -> Iterator[OutgoingUnit]:
        language = terms.pair.target
        given = self._given[language, stored.context]
        for line in stored.lines:
            if line.key in given:
                continue
            given.add(line.key)
            source, by_machine, markup = sources[line.key], line.by is By.MACHINE, {}
            if "<" in source:  # only the field says what a placeholder stands for
                cut = cut_field(item.sources[name], terms)
                markup = next((markup_of(cut, it) for it in cut.units if it.text == source), {})
            yield OutgoingUnit(
                language,
                source,
                stored.context,
                line.text,
                author=stored.engine if by_machine else "person" if line.by.is_person else "shop",
                by_machine=by_machine,
                found_in=(name, item.title),
                markup=markup,
            )

    def _worked_out(self, field: FieldRows, language: str) -> Iterator[OutgoingUnit]:
        given = self._given[language, field.source.context]
        new = {unit.id for unit in field.field.cut.units if unit.spot.key not in given}
        for row in field.source_rows(new.__contains__) if new else ():
            if self._is_memory:  # its text is used unread, wherever it is imported
                is_fit = bool(row.text) and row.hold is not Hold.ROUGH_DRAFT
            else:  # a finished sentence with no text is translated, but only with its whole field
                is_fit = row.text is not None or row.state not in FINISHED
            key = sentence_id(row.source)
            if is_fit and key not in given and (not self._states or row.state in self._states):
                given.add(key)
                yield OutgoingUnit(
                    language,
                    row.source,
                    row.context,
                    row.text,
                    row.state,
                    row.author,
                    by_machine=row.by is By.MACHINE,
                    found_in=(field.name, row.at.title),
                    note=row.note,
                    markup=row.markup,
                )
