"""Tells words that were left untranslated from names and loan words, which may stay as they are.

It compares how often each language uses a word: German has "Jeans" as often as English has, but
"wash" hardly ever.
"""

import re
from functools import lru_cache

from domain.languages import Pair, script_of
from domain.text.vocabulary import EVERYDAY, TIMES_AS_COMMON, WITH_IDEOGRAPHS, frequencies

_WORD = re.compile(r"[^\W\d_]{3,}")
_NOT_LATIN = re.compile(r"[^\W\d_a-zA-Z\u00aa-\u02ff\u1e00-\u1eff]{2}")
_KANA_OR_HANGUL = re.compile("[\u3041-\u30fa\uac00-\ud7a3]")


@lru_cache(maxsize=4_096)
def needs_translating(text: str, pair: Pair) -> bool:
    """Whether most of its everyday words are far more common in the source language.

    Half of them are enough, unless it is capitalised like the name "New York".
    """
    if _in_another_script(text, pair):
        return True
    source, target = frequencies(pair.source), frequencies(pair.target)
    if not target or script_of(pair.target) != "Latn":  # its list lacks the names in Latin letters
        target = frequencies("de" if pair.source.startswith("en") else "en")
    foreign = [
        source[word] >= TIMES_AS_COMMON * target.get(word, 0)
        for word in _WORD.findall(text.casefold())
        if source.get(word, 0) >= EVERYDAY
    ]
    return any(foreign) and 2 * sum(foreign) >= len(foreign) + text.istitle()


def _in_another_script(text: str, pair: Pair) -> bool:
    """Only Latin letters are read everywhere: even a name in any others has to be respelled."""
    scripts = set(map(script_of, pair))
    letters = _KANA_OR_HANGUL if scripts <= WITH_IDEOGRAPHS else _NOT_LATIN
    return len(scripts) > 1 and script_of(pair.source) != "Latn" and bool(letters.search(text))
