"""What people and the shop have said of sentences. A wording is never changed or deleted.

Each belongs to a change, and counts until that change is undone. The last one that counts wins.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from domain.catalog.resources import Kind
from domain.catalog.shops import shop_of
from domain.field.states import By, Hold, Spot
from domain.languages import respelled

BETWEEN_SENTENCES = "\x1f"  # in a wording that is `Said.READ`


class Via(StrEnum):
    """The way that a change came."""

    PAGE = "page"
    REPLACE = "replace"
    COMMAND = "command"
    SHEET = "sheet"
    XLIFF = "xliff"
    TMX = "tmx"
    SHOP = "shop"
    RETRANSLATE = "retranslate"
    UNDO = "undo"
    EARLIER = "earlier"  # release 0.2.0 and before did not record it

    @property
    def counts(self) -> str:
        """What the size of such a change is given in."""
        return "field" if self is Via.RETRANSLATE else "sentence"

    @property
    def is_file(self) -> bool:
        return self in (Via.SHEET, Via.XLIFF, Via.TMX)


@dataclass
class Change:
    """All that arrived together, and is undone together."""

    via: Via
    by: str = ""  # a user's name, if it is known
    about: str = ""  # such as a file's name
    id: int | None = None  # once it has a wording
    at: datetime | None = None
    language: str = ""  # several have commas between them
    sentences: int = 0
    undoes: int | None = None
    undone_by: int | None = None


class Place(NamedTuple):
    """A field. Unlike its resource's id, this is the same after it was deleted and returned."""

    kind: Kind
    key: str
    field: str


class Said(StrEnum):
    WRITTEN = "written"
    APPROVED = "approved"  # a person made the machine's words theirs
    READ = "read"  # a person let the machine's words be published, and they stay the machine's
    KEPT = "kept"  # carried over from a whole text, or from an earlier release
    REDONE = "redone"  # the machine's part was asked for again. `text` is how it was, as JSON
    FOUND = "found"  # the shop had it. For every field, it only stands in for an engine


class Wording(Struct, frozen=True, kw_only=True, gc=False):
    said: Said = Said.WRITTEN
    source: str  # XML, as `text` is, unless it is of a whole field
    text: str | None  # None gives it back: to the other fields' wording, or to the machine
    key: int = 0  # of the sentence
    nth: int = 0
    context: str | None = ""  # None serves every context
    fingerprint: str = ""  # of the source, if it is of a whole field
    place: Place | None = None  # where it was made
    everywhere: bool = False
    shop: str = ""  # the only one in whose every field it counts, if it is kept to one
    hold: Hold | None = None  # it waits, even beside its own source
    unsure: bool = False  # it may translate a neighbour, or another copy of its sentence
    from_shop: bool = False
    replaced: str | None = None
    replaced_author: str | None = None  # "person", "shop" or an engine's name
    seen: str | None = None  # in a file, the digest of what it was exported with
    submission: str | None = None  # and a digest of the row or unit that came back
    at: datetime | None = None  # when it was written
    # The ledger fills these in.
    language: str = ""
    id: int = sys.maxsize
    change: int | None = None
    undone_by: int | None = None

    @property
    def by(self) -> By:
        if self.said is Said.FOUND:
            return By.SHOP
        if self.everywhere:
            return By.SHARED
        return By.APPROVED if self.said is Said.APPROVED and self.key else By.ONLY_HERE

    @property
    def is_listed(self) -> bool:
        """Not if it only follows from another, as the sentences that a shop's text offers do."""
        is_offer = self.said is Said.FOUND and self.everywhere and self.place
        return not (is_offer or self.said is Said.KEPT)

    @property
    def passes_down(self) -> bool:
        """Whether a region inherits it: not if it only concerns this language's place in a shop."""
        is_shops_own = self.said is Said.FOUND and not self.everywhere
        return not (is_shops_own or self.hold is Hold.DISPUTED or self.said is Said.REDONE)


class Wordings:
    """Those that concern one field or, with no place, some sentences. They come oldest first."""

    def __init__(
        self, rows: Sequence[Wording] = (), place: Place | None = None, after: int | None = None
    ) -> None:
        """With `after`, they count as they did just after that change."""
        self.rows, self.place = rows, place
        shops = ("", place and shop_of(place.key))
        words = (each for each in rows if each.said is not Said.REDONE)
        self.counting = [each for each in words if _counts(each, after) and each.shop in shops]
        self.read: set[tuple[str, str]] = set()  # a sentence, and the machine's text for it
        self._here: dict[object, list[Wording]] = defaultdict(list)
        self._everywhere: dict[tuple[int, bool], list[Wording]] = defaultdict(list)
        for each in self.counting:
            if each.everywhere:
                self._everywhere[each.key, each.said is Said.FOUND].append(each)
            if each.place != place or (each.everywhere and each.said is Said.FOUND):
                continue
            if each.said is Said.READ:
                sides = (side.split(BETWEEN_SENTENCES) for side in (each.source, each.text or ""))
                self.read.update(zip(*sides, strict=False))
            else:
                self._here[each.fingerprint or (each.key, each.nth)].append(each)

    def plus(self, more: Iterable[Wording], place: Place) -> "Wordings":
        return Wordings([*self.rows, *more], place)

    def earlier_states(self) -> Iterator["Wordings"]:
        """Yield them as they were before each change, the latest first."""
        changes = {id_ for each in self.rows for id_ in (each.change, each.undone_by) if id_}
        return (Wordings(self.rows, self.place, id_ - 1) for id_ in sorted(changes, reverse=True))

    def on(self, spot: Spot) -> Wording | None:
        """Return the last word on a sentence in this field: its own, or else every field's."""
        own, shared = self._own((spot.key, spot.nth)), self.shared(spot.key, spot.context)
        if own is None or own.everywhere:
            return shared
        if shared is None or shared.text is None:
            return own
        gives_way = own.text is None or (own.said is Said.APPROVED and shared.id > own.id)
        return shared if gives_way else own

    def is_decided_here(self, spot: Spot) -> bool:
        own = self._own((spot.key, spot.nth))
        return own is not None and (not own.everywhere or own.context == spot.context)

    def whole(self, fingerprint: str | None) -> Wording | None:
        """Return the last word on the whole field, beside the source with this fingerprint."""
        return self._own(fingerprint)

    def rival(self, of: Spot | str) -> Wording | None:
        """Return what the shop says of a sentence or a whole field, until someone has decided.

        A file may have left before the shop's text came, so it decides only by taking that text.
        """
        rival = None
        for each in self._here.get(of if isinstance(of, str) else (of.key, of.nth), ()):
            if each.hold is Hold.DISPUTED:
                rival = each
            elif rival and (not each.submission or each.text == rival.text):
                rival = None
        return rival

    def shared(self, key: int, context: str | None, *, found: bool = False) -> Wording | None:
        """Return people's last word for every field or, if `found`, the shop's."""
        rows = _in_one_shop(self._everywhere.get((key, found), ()))
        exact = (each for each in reversed(rows) if (each.context or "") == (context or ""))
        general = (each for each in reversed(rows) if each.context is None)
        return next(exact, None) or next(general, None)

    def was_found(self, key: int, text: str) -> bool:
        return any(each.text == text for each in self._everywhere.get((key, True), ()))

    def in_doubt(self, spots: Iterable[Spot]) -> set[int | None]:
        """Return the changes whose unsure wordings lost a sentence: the wrong one may have gone."""
        present = {(spot.key, spot.nth) for spot in spots}
        last = {spot: rows[-1] for spot, rows in self._here.items()}
        lost = {each.key for spot, each in last.items() if spot not in present}
        return {each.change for each in last.values() if each.unsure and each.key in lost}

    def _own(self, of: object) -> Wording | None:
        rows = reversed(self._here.get(of, ()))
        return next((each for each in rows if each.hold is not Hold.DISPUTED), None)


NO_WORDINGS = Wordings()


def _in_one_shop(rows: Sequence[Wording]) -> Sequence[Wording]:
    """A wording that is kept to this shop gives way only to one that was made in this shop."""
    if not (kept := next((each for each in reversed(rows) if each.shop), None)):
        return rows
    if kept.text is None:
        return [each for each in rows if not each.shop]
    return [
        it for it in rows if it.id < kept.id or (it.place and shop_of(it.place.key) == kept.shop)
    ]


def inherited(parents: Iterable[Wording], language: str) -> Iterator[Wording]:
    """Yield a parent language's wordings for one that inherits. They come before all of its own."""
    for each in (each for each in parents if each.passes_down):
        text, id_ = each.text and respelled((each.text,), language)[0], each.id - sys.maxsize
        yield replace(each, id=id_, text=text, from_shop=False, seen=None, submission=None)


def _counts(wording: Wording, after: int | None) -> bool:
    if after is None:
        return wording.undone_by is None
    return (wording.change or 0) <= after < (wording.undone_by or sys.maxsize)
