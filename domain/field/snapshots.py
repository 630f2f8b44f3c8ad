"""A translation as one record, as the journal of writes keeps it and release 0.2.0 stored it."""

from collections.abc import Iterator, Sequence
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from domain.field.cut_field import CutField
from domain.field.states import (
    NO_HOLDS,
    By,
    Hold,
    Holds,
    Line,
    Spot,
    State,
    Translation,
)
from domain.field.whole_text import of_field
from domain.field.wordings import Said, Wording
from domain.field.working_out import Field, spots_of, worked_out


class SnapshotLine(Struct, frozen=True, array_like=True, omit_defaults=True):
    key: int
    machine: str | None = None
    hold: Hold | None = None
    by: str = By.MACHINE  # or "own", a shared wording that was made here, or "unsure"
    person: str | None = None
    failure: str | None = None
    written_for: int = 0  # the key of a person's source, if that has changed since


class Snapshot(Struct, frozen=True, omit_defaults=True):
    """It is a released format, so only add to it."""

    text: str
    author: str  # "machine" if it wrote any of it, "person" or "shop"
    fingerprint: str
    engine: str = ""
    draft: bool = False
    hold: Hold | None = None
    note: str | None = None
    redo: bool = False
    suggestion: str | None = None
    suggestion_fingerprint: str | None = None
    maybe_ours: bool = False
    lines: tuple[SnapshotLine, ...] | None = None  # none yet, or empty for text that stays whole
    earlier_source: str | None = None
    published: str | None = None
    published_fingerprint: str | None = None
    superseded: str | None = None

    @classmethod
    def of(cls, new: Translation) -> Self:
        """Leave out the words, which the shop has. Lines stay if a person wrote any."""
        lines = tuple(
            SnapshotLine(it.key, it.machine, by=it.by, person=it.cover)
            if it.by.is_person
            else SnapshotLine(it.key, it.text)
            for it in new.lines
        )
        return cls(
            *("", "person" if new.whole else "machine", new.fingerprint, new.engine, new.draft),
            lines=() if new.whole else lines if new.has_peoples_words else None,
            published=new.published,
            published_fingerprint=new.published_for,
        )

    @property
    def has_peoples_words(self) -> bool:
        return self.author == "person" or any(line.person for line in self.lines or ())


class Recovered(Struct, frozen=True):
    snapshot: Snapshot
    findings: Holds = NO_HOLDS


def recovered(field: Field, event: Recovered) -> Field:
    """Make the field as the snapshot has it, adding the wordings that the ledger lacks."""
    snapshot, cut = event.snapshot, field.cut
    is_current = snapshot.fingerprint == cut.fingerprint
    theirs = {line.key for line in snapshot.lines or () if line.person is not None}
    is_fresh = is_current and not (snapshot.hold or snapshot.redo)
    if is_fresh and not theirs <= {unit.spot.key for unit in cut.units}:
        # A person's sentence is cut otherwise today, so only the whole text has a place for it.
        snapshot = replace(snapshot, author="person", lines=())
    then = cut if is_current else cut.like(snapshot.earlier_source or "")
    is_known = then.fingerprint == snapshot.fingerprint
    stored = _lines(
        snapshot, then if is_known and (is_current or snapshot.author == "machine") else None
    )
    is_whole = snapshot.author != "machine" and not stored
    if is_whole and snapshot.suggestion and snapshot.suggestion_fingerprint == cut.fingerprint:
        failed = Hold.FAILED_CHECK if Hold.FAILED_CHECK in event.findings else None
        suggested = Snapshot(snapshot.suggestion, "machine", cut.fingerprint, hold=failed)
        stored = () if snapshot.hold is Hold.DISPUTED else _lines(suggested, cut)
    is_valid = is_whole or (is_current and not snapshot.redo)
    glossary = {unit.spot.key: unit.glossary for unit in cut.units if is_valid}
    old = Translation(
        text=snapshot.text,
        state=State.REVIEW if snapshot.hold else State.FRESH,
        due=False,
        holds={snapshot.hold: snapshot.note or ""} if snapshot.hold and not is_whole else NO_HOLDS,
        whole=None if not is_whole else By.SHOP if snapshot.author == "shop" else By.ONLY_HERE,
        fingerprint=snapshot.fingerprint,
        context=cut.context,
        lines=tuple(_line(each, glossary.get(each.key, 0), cut.context) for each in stored),
        engine=snapshot.engine,
        draft=snapshot.draft,
        findings=event.findings,
        published=snapshot.published,
        published_for=snapshot.published_fingerprint,
        live_source=then.document.text
        if then.fingerprint == snapshot.published_fingerprint
        else None,
        superseded=snapshot.superseded,
    )
    field = replace(field, translation=old)
    said = _wholes(field, snapshot, then) if is_whole else _sentences(field, stored, then)
    field = field.saying(said)
    # Text that is not in today's sentences stays as it is, until something about it changes.
    is_uncut = (
        is_valid and not is_whole and [it.key for it in stored] != [it.spot.key for it in cut.units]
    )
    if is_uncut or not field.source.text:
        return field
    new = worked_out(field)
    # What was stale stays so until the engine has answered, even if a person's sentence then waits.
    was_stale = snapshot.author == "machine" and not any(line.written_for for line in stored)
    return new.having(state=State.STALE) if was_stale and new.translation.due else new


def _lines(snapshot: Snapshot, cut: CutField | None) -> Sequence[SnapshotLine]:
    lines, is_machines = snapshot.lines, snapshot.author == "machine"
    keys = [unit.spot.key for unit in cut.units] if cut else None
    is_recut = lines and not snapshot.has_peoples_words and keys != [it.key for it in lines]
    if not cut or snapshot.author == "shop" or not (lines is None or is_recut):
        return lines or ()
    pairs = list(zip(cut.units, cut.split(snapshot.text) or (), strict=False))
    if not is_machines:
        return [
            SnapshotLine(unit.spot.key, by="own" if certain else "unsure", person=text)
            for unit, (text, certain) in pairs
        ]
    has_failed = snapshot.hold is Hold.FAILED_CHECK
    if len(pairs) > 1 and not all(cut.passes(unit, text) for unit, (text, _) in pairs):
        return lines or ()  # one was split and two were joined, so that some are out of step
    failure = "failed a check" if has_failed else None
    return [
        SnapshotLine(u.spot.key, text, snapshot.hold, failure=failure) for u, (text, _) in pairs
    ]


def _line(stored: SnapshotLine, glossary: int, context: str) -> Line:
    hold = None if stored.hold is Hold.FAILED_CHECK else stored.hold
    was = (
        (Spot(stored.written_for, 0, context),) if stored.written_for not in (0, stored.key) else ()
    )
    line = Line(stored.key, stored.machine, glossary, hold, stored.failure, was=was)
    return line if stored.person is None else replace(line, by=By.ONLY_HERE, cover=stored.person)


def _sentences(field: Field, stored: Sequence[SnapshotLine], then: CutField) -> Iterator[Wording]:
    wordings, old = field.wordings, field.translation
    sources = {each.key: each.source for each in wordings.rows}
    sources |= {unit.spot.key: unit.text for unit in (*then.units, *field.cut.units)}
    for fingerprint in {old.fingerprint, field.cut.fingerprint}:
        if (whole := wordings.whole(fingerprint)) and whole.text is not None:
            yield of_field(field, None, said=Said.KEPT, fingerprint=fingerprint)
    for spot, line, each in zip(spots_of(old), old.lines, stored, strict=True):
        key, nth, context = spot = line.was[0] if line.was else spot
        known, is_shared = wordings.on(spot), each.by in ("own", By.SHARED)
        hold = Hold.SOURCE_CHANGED if each.written_for == each.key else None
        if known and known.everywhere and known.text:
            is_known = each.by in (By.MACHINE, By.SHOP, By.SHARED) or (
                is_shared and known.text == each.person
            )
        else:
            is_known = (known and known.text) == each.person and not hold and each.by != "unsure"
        if not is_known:
            yield Wording(
                said=Said.APPROVED if each.by == By.APPROVED else Said.KEPT,
                source=sources.get(key, ""),
                text=each.person,
                key=key,
                nth=nth,
                context=context,
                hold=hold,
                unsure=each.by == "unsure",
                from_shop=each.by != By.APPROVED and not is_shared,  # it does not say, so it may be
            )


def _wholes(field: Field, snapshot: Snapshot, then: CutField) -> Iterator[Wording]:
    is_shops, is_disputed = snapshot.author == "shop", snapshot.hold is Hold.DISPUTED
    facts: dict[str, object] = {
        "said": Said.FOUND if is_shops else Said.KEPT,
        "replaced": None,
        "from_shop": True,  # it does not say, so it may be
    }
    hold = None if is_disputed else snapshot.hold
    if snapshot.fingerprint:
        source = then.document.text if then.fingerprint == snapshot.fingerprint else ""
        facts |= {"fingerprint": snapshot.fingerprint, "source": source}
    elif not is_disputed:
        hold = hold or Hold.SOURCE_CHANGED
    yield of_field(field, snapshot.text, hold=hold, **facts)
    if is_disputed and snapshot.suggestion:
        yield of_field(field, snapshot.suggestion, **facts | {"hold": Hold.DISPUTED})
