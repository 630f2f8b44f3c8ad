"""The translation memory: each answer that an engine gave and that passed its checks."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from hashlib import blake2b
from itertools import chain

from sqlalchemy import Connection, Executable, bindparam, literal_column, select

from domain.catalog.item import Item
from domain.field.cut_field import cut_field, with_terms
from domain.field.states import Author
from domain.glossary.inflection import missing_term
from domain.glossary.masking import Masked
from domain.sweep.engine import Segment, Target
from domain.text.segments import as_parts
from domain.translation.changes import Change
from domain.translation.earlier import earlier_form, earlier_style, is_sent_otherwise
from trueup.ledger import claims
from trueup.ledger.chunks import chunks
from trueup.ledger.translation import history, terms
from trueup.ledger.translation.tables import EARLIER_ANSWER, jobs, memory
from trueup.ledger.upsert import upsert

PEOPLE = "person"  # release 0.1.0 kept corrections here, without their source; they still answer

_WITH_KEYS = memory.c.key.in_(bindparam("keys"))
_ANSWERS = select(memory.c.key, memory.c.answer).where(_WITH_KEYS, memory.c.answer.is_not(None))
_EARLIER_ANSWERS = _ANSWERS.where(memory.c.earlier)
_ANY_EARLIER = (  # ordered, so that the index is used
    select(memory.c.key).where(literal_column(EARLIER_ANSWER)).order_by(memory.c.key).limit(1)
)
_CLAIMS = select(memory.c.key, memory.c.answer.is_not(None), memory.c.token).where(_WITH_KEYS)


@dataclass(frozen=True)
class Memory:
    """One model's answers for one language pair, in one style."""

    target: Target
    model: str = PEOPLE
    style: str = ""

    def recall(self, connection: Connection, segments: Collection[Segment]) -> dict[Segment, str]:
        """Return the answers known. Among those of release 0.1.0, a person's beats the model's."""
        if not connection.scalar(_ANY_EARLIER):
            return self._stored(connection, segments)
        return self._own(connection, segments) | Memory(self.target)._own(connection, segments)

    def _stored(self, connection: Connection, segments: Collection[Segment]) -> dict[Segment, str]:
        keys = self._keys(segments)
        return {keys[key]: text for key, text in _answers(connection, keys).items()}

    def _own(self, connection: Connection, segments: Collection[Segment]) -> dict[Segment, str]:
        """Return this model's answers: under today's keys, or else under those of 0.1.0."""
        answers = self._stored(connection, segments)
        earlier = self._earlier(each for each in segments if each not in answers)
        old_answers = _answers(connection, (key for key, _ in earlier.values()), _EARLIER_ANSWERS)
        for segment, (key, masked) in earlier.items():
            text = masked.unmask(old_answers[key]) if key in old_answers else None
            if text and not missing_term(text, segment.terms):
                answers[segment] = text
        return answers

    def _earlier(self, segments: Iterable[Segment]) -> dict[Segment, tuple[str, Masked]]:
        """Return the key that release 0.1.0 gave each segment, where that is not today's."""
        then = replace(self, style=earlier_style(self.model, self.style, self.target))
        found = {}
        for segment in segments:
            if then.style != self.style or is_sent_otherwise(segment):
                old, masked = earlier_form(segment, self.target.source)
                found[segment] = then._key(old), masked
        return found

    def unclaimed(
        self, connection: Connection, segments: Collection[Segment], now: datetime
    ) -> list[Segment]:
        """Return the segments that are neither translated nor claimed by a running job."""
        keys = self._keys(segments)
        if found := connection.execute(_CLAIMS, {"keys": list(keys)}).all():
            live = set(connection.scalars(select(jobs.c.token).where(claims.is_leased(jobs, now))))
            for key, is_answered, token in found:
                if is_answered or token in live:
                    del keys[key]
        return list(keys.values())

    def claim(self, connection: Connection, segments: Iterable[Segment], token: str) -> None:
        upsert(connection, memory, [{"key": key, "token": token} for key in self._keys(segments)])

    def release(self, connection: Connection, segments: Iterable[Segment], token: str) -> None:
        if keys := self._keys(segments):
            connection.execute(
                memory.delete().where(memory.c.key.in_(keys), memory.c.token == token)
            )

    def remember(self, connection: Connection, answers: Mapping[Segment, str]) -> None:
        rows = [
            {"key": key, "answer": answers[segment], "token": None, "earlier": False}
            for key, segment in self._keys(answers).items()
        ]
        upsert(connection, memory, rows)

    def forget(self, connection: Connection, segments: Iterable[Segment]) -> None:
        wanted = list(segments)
        for keys in chunks(self._keys(wanted)):
            connection.execute(memory.delete().where(memory.c.key.in_(keys)))
        for keys in chunks(key for key, _ in self._earlier(wanted).values()):
            connection.execute(memory.delete().where(memory.c.key.in_(keys), memory.c.earlier))

    def _keys(self, segments: Iterable[Segment]) -> dict[str, Segment]:
        return {self._key(segment): segment for segment in segments}

    def _key(self, segment: Segment) -> str:
        key = f"{self._owner}\0{segment.context}\0{segment.alone}\0{segment.text}"
        if segment.terms and self.model != PEOPLE:
            key = "\0".join([key, *chain.from_iterable(segment.terms)])
        return blake2b(key.encode(), digest_size=16).hexdigest()

    @cached_property
    def _owner(self) -> str:
        return "\0".join([self.model, self.style, self.target.source, self.target.language])


def _answers(
    connection: Connection, keys: Iterable[str], query: Executable = _ANSWERS
) -> dict[str, str]:
    return {
        key: text
        for chunk in chunks(keys)
        for key, text in connection.execute(query, {"keys": chunk}).all()
    }


def adopt_corrections(connection: Connection, found: Sequence[Item], now: datetime) -> None:
    """Give the corrections of release 0.1.0 their source, from the fields they were made in."""
    glossaries = terms.glossaries(connection)
    for item in found:
        for (language, name), text in item.translations.items():
            if text.author is not Author.PERSON or text.fingerprint != item.fingerprints.get(name):
                continue
            glossary = glossaries[language]
            field = cut_field(item.sources[name], glossary)
            asked = [
                Segment(unit.asked.text, field.context, terms=glossary.terms_for(unit.asked.text))
                for unit in field.units
            ]
            answers = Memory(Target(*glossary.pair)).recall(connection, asked)
            known = history.current(connection, language, [unit.id for unit in field.units])
            changes = [
                field.change(unit, with_terms(unit, parts), PEOPLE, now)
                for unit, segment in zip(field.units, asked, strict=True)
                if segment in answers and unit.id not in known
                if set((parts := as_parts(answers[segment]))[1::2]) == set(unit.asked.placeholders)
            ]
            history.record(connection, changes)


def forget_corrections(connection: Connection, changes: Sequence[Change]) -> None:
    """Drop what release 0.1.0 kept of sentences that have been corrected anew, or given back."""
    glossary = terms.current(connection, changes[0].language)
    segments = [Segment(e.source, e.context, terms=glossary.terms_for(e.source)) for e in changes]
    Memory(Target(*glossary.pair)).forget(connection, segments)
