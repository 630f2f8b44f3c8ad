"""A handle is the part of a resource's address that names it, such as `wollmantel`."""

import re
import unicodedata

LONGEST_HANDLE = 100  # characters, which leaves room under Shopify's 255 for an id


def handles_for(title: str, id_: str, language: str) -> list[str]:
    """Return the handles to try in turn, as a plainer one may be taken. None, without words."""
    letters = unicodedata.normalize("NFKD", re.sub("['’™®]", "", title)).casefold()
    # Latin letters lose their accents. In other scripts such a mark makes another letter.
    letters = unicodedata.normalize("NFC", re.sub("(?<=[a-z])[\u0300-\u036f]+", "", letters))
    words = "".join(it if unicodedata.category(it)[0] in "LMN" else " " for it in letters).split()
    handle = "-".join(words)[:LONGEST_HANDLE].strip("-")
    return [handle, f"{handle}-{id_}", f"{handle}-{id_}-{language.lower()}"] if handle else []
