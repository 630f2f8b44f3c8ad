"""What a column of a shop's database can hold. It travels as a field's `SourceText.reference`."""

import html

import msgspec

_COLUMN = "The shop's column"


def escape(text: str) -> str:
    """Escape text as PHP's `htmlspecialchars` does, which leaves the apostrophe."""
    return html.escape(text, quote=False).replace('"', "&quot;")


class Capacity(msgspec.Struct, frozen=True, omit_defaults=True):
    characters: int = 0  # 0: no limit
    octets: int = 0
    charset: str = ""  # MySQL's name, if it lacks some characters
    escaped: bool = False
    forbidden: str = ""

    @classmethod
    def of(cls, reference: str) -> "Capacity":
        return msgspec.json.decode(reference or "{}", type=cls)

    @property
    def reference(self) -> str:
        return "" if self == Capacity() else msgspec.json.encode(self).decode()

    def problem(self, text: str, source: str) -> str | None:
        """Return why the column cannot take this translation of `source`, if it cannot."""
        stored = escape(text) if self.escaped else text
        if 0 < self.characters < len(stored):
            return f"{_COLUMN} takes {self.characters:,} characters, and this has {len(stored):,}."
        if self.octets and (size := len(stored.encode())) > self.octets:
            return f"{_COLUMN} takes {self.octets:,} bytes, and this has {size:,}."
        if self.charset and (lacking := [each for each in set(text) if not self._has(each)]):
            return f"{_COLUMN} is {self.charset}, which has no “{min(lacking)}”. Make it utf8mb4."
        if refused := [each for each in self.forbidden if each in text and each not in source]:
            return f"{_COLUMN} may not hold “{refused[0]}”."
        return None

    def _has(self, character: str) -> bool:
        if self.charset == "latin1":
            return bool(character.encode("cp1252", errors="ignore"))
        return ord(character) <= 0xFFFF
