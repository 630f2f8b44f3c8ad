"""The translation memory: each answer that an engine gave and that passed its checks."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from hashlib import blake2b
from itertools import chain

from sqlalchemy import Connection, exists, literal_column, select

from domain.catalog.item import TITLE_CONTEXT
from domain.sweep.engine import Segment, Target
from trueup.ledger import claims
from trueup.ledger.chunks import among, chunks
from trueup.ledger.database import lock_calls_too
from trueup.ledger.translation.tables import EARLIER_ANSWER, jobs, memory
from trueup.ledger.upsert import upsert

# Release 0.1.0 kept corrections here by a hash of their source. The upgrade makes wordings of those
# whose sentence is in the catalog. The others still answer, should theirs return.
PEOPLE = "person"

_WITH_KEYS = among(memory.c.key, "keys")
_ANSWERS = select(memory.c.key, memory.c.answer).where(_WITH_KEYS, memory.c.answer.is_not(None))
_ANY_EARLIER = (  # ordered, so that the index is used
    select(memory.c.key).where(literal_column(EARLIER_ANSWER)).order_by(memory.c.key).limit(1)
)
_CLAIMS = select(memory.c.key, memory.c.answer.is_not(None), memory.c.token).where(_WITH_KEYS)


def has_earlier_answers(connection: Connection) -> bool:
    return connection.scalar(_ANY_EARLIER) is not None


@dataclass(frozen=True)
class Memory:
    """One model's answers for one language pair, in one style."""

    target: Target
    model: str = PEOPLE
    style: str = ""

    def recall(self, connection: Connection, segments: Collection[Segment]) -> dict[Segment, str]:
        known = self.answers(connection, segments)
        if has_earlier_answers(connection):
            known = self._earlier_titles(connection, segments) | known
            known |= Memory(self.target).answers(connection, segments)
        return known

    def answers(self, connection: Connection, segments: Iterable[Segment]) -> dict[Segment, str]:
        keys = self._keys(segments)
        return {
            keys[key]: text
            for chunk in chunks(keys)
            for key, text in connection.execute(_ANSWERS, {"keys": chunk}).all()
        }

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

    def is_claimed(self, connection: Connection, segment: Segment, now: datetime) -> bool:
        its = memory.c.key == self._key(segment), memory.c.token == jobs.c.token
        return bool(connection.scalar(select(exists().where(*its, claims.is_leased(jobs, now)))))

    def claim(self, connection: Connection, segments: Iterable[Segment], token: str) -> None:
        upsert(connection, memory, [{"key": key, "token": token} for key in self._keys(segments)])

    def release(self, connection: Connection, segments: Iterable[Segment], token: str) -> None:
        if keys := self._keys(segments):
            connection.execute(
                memory.delete().where(memory.c.key.in_(keys), memory.c.token == token)
            )

    def remember(
        self, connection: Connection, answers: Mapping[Segment, str], *, earlier: bool = False
    ) -> None:
        rows = [
            {"key": key, "answer": answers[segment], "token": None, "earlier": earlier}
            for key, segment in self._keys(answers).items()
        ]
        upsert(connection, memory, rows)

    def forget(self, connection: Connection, segments: Iterable[Segment]) -> None:
        lock_calls_too(connection)
        own = self._keys(segments)
        titles = self._earlier_titles(connection, own.values())
        for keys in chunks([*own, *(self._key(replace(each, context="")) for each in titles)]):
            connection.execute(memory.delete().where(memory.c.key.in_(keys)))

    def _earlier_titles(
        self, connection: Connection, segments: Iterable[Segment]
    ) -> dict[Segment, str]:
        """Release 0.1.0 knew no categories, so its answer to a short title serves in each."""
        titles = (each for each in segments if each.context.startswith(TITLE_CONTEXT))
        keys = {each: self._key(replace(each, context="")) for each in titles}
        found = {
            key: text
            for chunk in chunks(set(keys.values()))
            for key, text in connection.execute(_ANSWERS.where(memory.c.earlier), {"keys": chunk})
        }
        return {each: found[key] for each, key in keys.items() if key in found}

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
