"""A whole field's text as a person typed or approved it, in a review sheet or on the page."""

import dataclasses
from dataclasses import dataclass

from domain.catalog.resources import Kind
from domain.field.states import Author, Hold, Translation, digest


@dataclass(frozen=True, slots=True)
class Edit:
    """Text that a person typed or approved."""

    kind: Kind
    key: str
    field: str
    language: str
    text: str
    fingerprint: str  # of the source that they saw
    # In a review sheet, the digest of the translation that they saw.
    shown: str = dataclasses.field(default="", compare=False)
    row: int = dataclasses.field(default=0, compare=False)  # its number in the sheet
    copy: str = dataclasses.field(default="", compare=False)  # see `sheet_copies`
    approved: bool = dataclasses.field(default=False, compare=False)  # says the sheet's `state`
    of_draft: bool = dataclasses.field(default=False, compare=False)  # it was `must_be_read`
    everywhere: bool = True  # a sentence that it corrects is corrected in other fields too

    @property
    def label(self) -> str:
        row = f"row {self.row}: " if self.row else ""
        return f"{row}{self.kind} {self.key!r}, {self.field} in {self.language}"

    def leaves_unread(self, old: Translation | None) -> bool:
        """Whether it changes a draft that must be read, in a sheet, without approving the rest."""
        is_draft = self.of_draft or (old is not None and old.must_be_read)
        return is_draft and bool(self.shown) and not self.approved

    @property
    def sheet_row(self) -> str:
        """Name the sheet's row, by the source and the translation that it was exported with."""
        return self.fingerprint + self.shown

    @property
    def record(self) -> str | None:
        """What is stored of an edit in a sheet: its row, what was typed, and in which copy."""
        return self.sheet_row + digest(self.text) + self.copy if self.shown else None

    def follows(self, old: Translation) -> bool:
        """Whether the stored text came from this same row, in an earlier import of the sheet."""
        return bool(self.shown) and (old.sheet_row or "").startswith(self.sheet_row)

    def is_stored_as(self, old: Translation | None) -> bool:
        """Whether it was imported before, or a person has already written the same text."""
        if old is None:
            return False
        if (old.sheet_row or "").startswith(self.sheet_row + digest(self.text)):
            return True
        same = old.text == self.text and old.fingerprint == self.fingerprint
        return same and old.author is Author.PERSON

    def repeats_an_import(self, old: Translation | None) -> bool:
        """Whether this row of a sheet has nothing new: neither text, nor a draft's approval."""
        approves_draft = self.approved and old is not None and old.hold is Hold.DRAFT
        return bool(self.shown) and self.is_stored_as(old) and not approves_draft

    def is_overtaken_by(self, old: Translation | None, source: str) -> bool:
        """Whether a person wrote or approved the text elsewhere after this sheet was exported."""
        if not self.shown or old is None or not (old.is_persons or old.author is Author.SHOP):
            return False
        is_other_text = digest(old.text) != self.shown
        is_for_newer_source = old.fingerprint == source and self.fingerprint != source
        return (is_other_text or is_for_newer_source) and not self.follows(old)
