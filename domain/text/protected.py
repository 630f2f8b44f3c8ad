"""Finds what is never translated within a sentence: links, variables, codes and emoji."""

import re

from domain.text import liquid, shortcodes
from domain.text.passages import BREAK, DECORATION, FIXED, ORDERED_WORD, PADDING, UNSPACED, WORD

_URL_PART = rf"[^\s\x00-\x07<>\"“”„«»{{}}\[\]()\u2600-\u27bf\U0001f000-\U0001faff{UNSPACED}]"
_URL_REST = rf"(?:{_URL_PART}|\({_URL_PART}*+\)|(?<=[/=])[\u3040-\u9fff]++)*(?<![.,;:!?'’…*])"
_ENDINGS = "com|net|org|info|io|co|eu|de|fr|es|nl|uk|us|ca|au|ch|jp|pdf|jpe?g|png|gif|webp"
_EDGE = r"(?<![A-Za-z0-9_.%+@-])"
# Yoast's and SEOPress's `%%title%%`, Rank Math's `%title%`, All in One SEO's `#post_title`.
_SEO_VARIABLE = (
    r"%%[A-Za-z][\w-]*+%%|(?<!\d)%[a-z][a-z0-9_-]++(?:\([^()%\x00-\x07]*+\))?%"
    r"|#(?:(?:post|site|tax|taxonomy|current|author|woocommerce|custom)_[\w-]++|tagline\b)"
)

# A shop or a browser acts on these, so a translation must hold exactly those of its source.
_CODE = {
    "liquid_block": f"(?s:{liquid.CODE_BLOCK})",
    "separator": r"%%sep%%|%sep%|#separator_sa\b",  # between a page's title and the site's name
    "variable": r"\{\{\{?[^{}\x00-\x07]*+\}\}\}?|[$%#]?\{[\w.:!$,-]++\}|\*\|\w++\|\*"
    r"|\{\w++, ?(?:number|date|time)\b[^{}\x00-\x07]*+\}"
    rf"|{_SEO_VARIABLE}|%\(\w++\)[sdf]|%\d\$[sdf@]|%%?[A-Za-z][^\W_]*+_\w*+%%?",
    # Also a variable that holds tags or never ends, since that must not move.
    "liquid_tag": rf"(?s:{liquid.TAG}|{liquid.OUTPUT})|\{{[{{%][^{{}}\x00]*+",
    "slot": r"\{\}|(?<![0-9])%(?:0?\d)?(?:\.\d)?[sdf@](?![A-Za-zÀ-ɏ])",
    "brace": r"[{}]",
    "code_shortcode": f"(?s:{shortcodes.CODE_SHORTCODE})",
    "shortcode": shortcodes.SHORTCODE,
    # As text, which is how Magento's Page Builder stores its HTML blocks.
    "script": r"(?is:<(?P<element>style|script)\b(?:[^<]++|(?!</?(?P=element)\b)<)*+"
    r"</(?P=element)\s*+>|<!--(?:[^<-]++|(?!<!--|-->).)*+-->)",
    "tag": r"<[A-Za-z/!?](?:[^<>\x00-\x07]*+>|[A-Za-z0-9]*+)",
    "entity": r"&(?:amp;)*+(?:#\d++|#[xX][0-9a-fA-F]++|[A-Za-z][A-Za-z0-9]++);|&amp;",
    "link": rf"(?:(?i:https?://|ftp://|mailto:)|{_EDGE}(?i:www\.))(?=\w){_URL_REST}"
    rf"|{_EDGE}[A-Za-z0-9_.%+-]++@[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]++)++"
    rf"|{_EDGE}(?:[A-Za-z0-9_-]++\.){{1,5}}(?:{_ENDINGS})(?![A-Za-z0-9À-ɏ])(?:/{_URL_REST})?",
}
_EMOJI = (
    "\u231a\u231b\u23e9-\u23fa\u25a0-\u27bf\u2934\u2935\u2b00-\u2bff\ue000-\uf8ff"
    "\U0001f000-\U0001faff"
)
_SHORTEST_BLOB = 120
_LITERALS = {
    "emoji": rf"(?:[0-9#*]\ufe0f?\u20e3|[©®™‼⁉\u2139\u2194-\u21aa]\ufe0f|[{_EMOJI}])"
    rf"[{_EMOJI}\ufe0e\ufe0f\u200d\U000e0020-\U000e007f]*+",
    # Capitals with digits, but not `12-PACK`, `2-IN-1` or `500ML`; or words joined by `_`.
    "code": rf"{_EDGE}(?:(?!\d++-?[A-Z]++(?:-\d)?(?![A-Z0-9-]))(?=[A-Z-]*+\d)(?=[\d-]*+[A-Z])"
    r"(?=[A-Z0-9-]{4})[A-Z0-9]++(?:-[A-Z0-9]++)*+(?![a-z_])|[A-Za-z0-9]++(?:_[A-Za-z0-9]++)++)",
    "blob": rf"(?<![A-Za-z0-9+/=])[A-Za-z0-9+/=]{{{_SHORTEST_BLOB},}}+",
}
_MARKS = {
    **dict.fromkeys(("liquid_block", "liquid_tag", "script", "separator"), BREAK),
    **dict.fromkeys(("brace", "code_shortcode", "shortcode", "tag"), FIXED),
    **dict.fromkeys(("variable", "entity", "link", "code", "blob"), WORD),
    "slot": ORDERED_WORD,
    "emoji": DECORATION,
}


def _any_of(patterns: dict[str, str]) -> re.Pattern[str]:
    named = "|".join(f"(?P<{name}>{pattern})" for name, pattern in patterns.items())
    return re.compile(rf"(?![A-Za-z]{{0,30}}+[ ,\x00-\x07])(?:{named})")  # none is a plain word


_PROTECTED = _any_of(_CODE | _LITERALS)
_ANY_CODE = _any_of(_CODE)
# Most text holds none of these signs, and looking for them is far quicker.
# A search skips ahead only if its pattern starts with one set of characters.
# The last sign is that of `WWW.` and `mailto:`.
_CODE_SIGN = r"(?<=[{}\[<@|])|(?<=[#.])[a-z]|(?<=[%&])\S|(?<=:)/|(?<=[wWoO][.:])\w"
_MAY_BE_CODE = re.compile(rf"[{{}}\[<@|#%&.:](?:{_CODE_SIGN})")
_MAY_BE_PROTECTED = re.compile(
    r"[{}\[<@|#%&.:_\u203c-\u2bff\ue000-\uf8ff\ufe0f\U0001f000-\U0001faff\d](?!(?<=[.:%&]) )"
    rf"(?:(?<=\d)(?:-*+[A-Z]|(?<=[A-Z].)|(?<=[A-Z-]-.))|(?<![#%&.:\d])|{_CODE_SIGN})"
)
_MAY_HOLD_A_BLOB = re.compile(rf"(?s:.{{0,{_SHORTEST_BLOB - 1}}} )*+[^ ]{{{_SHORTEST_BLOB}}}")

_UNIT = (
    r"(?i:[mck]?m[23²³]?|[mk]?g|[mcd]?l|fl\.? ?oz|oz|lbs?|in|ft|yd|qt|gal|gsm|ct|kt?|[kmgt]b"
    r"|m?ah|k?wh?|v|[kmg]?hz|°[cf]|x)"
)
_MEASURE = re.compile(
    rf"(?<=\d)\s?{_UNIT}(?![^\W\d])|(?<![^\W\d])"
    r"(?:(?i:x{1,5}[sl])|[xX]|(?<=\d)[A-K]{2,3}|[A-Z]|(?:UK|USA?|EUR?|FR|IT|AU|JP)(?=\s?\d)"
    r"|(?<=\d )(?:UK|US|EUR?|USD|GBP|CHF))(?![^\W\d])"
)
_LETTER = re.compile(r"[^\W\d_¹²³¼-¾⅐-⅞]")
_LONG_WORD = re.compile(r"[^\W\d_xX]{4}")


def mask(text: str) -> str:
    """Overwrite each protected stretch with a mark, keeping the length."""
    if not (_MAY_BE_PROTECTED.search(text) or _MAY_HOLD_A_BLOB.match(text)):
        return text
    return _PROTECTED.sub(
        lambda found: _MARKS[found.lastgroup or ""].ljust(len(found[0]), PADDING), text
    )


def code_in(text: str) -> list[tuple[str, str]]:
    """Return the links, variables and other code in a text, as (kind, code)."""
    if not _MAY_BE_CODE.search(text):
        return []
    return sorted((found.lastgroup or "", found[0]) for found in _ANY_CODE.finditer(text))


def has_words(text: str) -> bool:
    """Whether there is more than sizes, measures and signs, which read the same everywhere."""
    return (_LONG_WORD.search(text) or _LETTER.search(_MEASURE.sub("", text))) is not None
