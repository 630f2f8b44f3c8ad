"""Finds and replaces words in a sentence, in any letter case, and never inside its markup."""

import re
from html import unescape

from domain.glossary.term_finder import SPACED_WORD
from domain.text.segments import as_parts, as_xml, words_of


def pattern_for(words: str) -> re.Pattern[str]:
    return re.compile(r"\s+".join(map(re.escape, words.split())), re.IGNORECASE)


def holds(xml: str | None, pattern: re.Pattern[str]) -> bool:
    return bool(xml and pattern.search(words_of(as_parts(xml))))


def may_hold(field: str, words: str) -> bool:
    """Rule a whole field out cheaply. Markup may lie between its words, and JSON may hide them."""
    text = unescape(field).casefold()
    return "\\u" in text or all(word in text for word in words.casefold().split())


def stands_whole(xml: str, words: str) -> bool:
    """Say whether the words occur by themselves, and not only inside longer ones."""
    pattern = pattern_for(words)
    return any(_is_whole(found) for part in as_parts(xml)[::2] for found in pattern.finditer(part))


def _is_whole(found: re.Match[str]) -> bool:
    edges = (at for at in found.span() if 0 < at < len(found.string))
    return not any(SPACED_WORD.fullmatch(found.string, at - 1, at + 1) for at in edges)


def replaced(xml: str, words: str, by: str) -> str:
    """Replace the words where they stand whole, or else inside longer ones, such as compounds.

    Where the text has a capital that `words` lack, or the reverse, the replacement follows.
    """
    only_whole = stands_whole(xml, words)

    def in_its_case(found: re.Match[str]) -> str:
        if only_whole and not _is_whole(found):
            return found[0]
        if found[0][0] == words.strip()[0]:
            return by
        if found[0].isupper() and len(found[0]) > 1:
            return by.upper()
        return (by[:1].upper() if found[0][0].isupper() else by[:1].lower()) + by[1:]

    pattern, parts = pattern_for(words), enumerate(as_parts(xml))
    return as_xml(tuple(part if at % 2 else pattern.sub(in_its_case, part) for at, part in parts))
