"""Finds where sentences end. In doubt they stay joined, which harms less than a wrong cut."""

import re
from collections.abc import Iterator

from domain.text.passages import BREAK, CLOSE, DECORATION, FIXED, OPEN, ORDERED_WORD, PADDING, WORD

MAX_CHARACTERS = 2_000
MAX_MARKS = 100


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Abbreviations that never end a sentence.
_NEVER_LAST = _words(
    """mr mrs ms dr prof st mt vs approx appr ca incl excl e.g i.e cf fig vol ref nr tel fl feat
    z.b bzw inkl zzgl ggf evtl sog gr bspw u.a d.h mme mlle env réf p.ex sr sra dra aprox ej núm
    sig dott bijv t.ex ок арт напр см г ул verst versch orig exkl bzgl gem lt empf np tzw např
    tzv"""
)
_BEFORE_A_NUMBER = _words("no art min max est qty wt jan feb mar apr aug sep sept oct nov dec")
# Abbreviations that may end a sentence.
_SOMETIMES_LAST = _words(
    """co inc ltd corp bros jr etc oz lb lbs in ft sq pc pcs pkg dept ave usw ecc mio mrd tsd stk
    std mwst"""
)
_FIRST_WORDS = _words(
    """An The This These That It Its We Our You Your They He She Made Do Use Wash Dry Machine
    Hand Please For With If Each All Also Available Color Colour Size Der Die Das Ein Eine Wir
    Le La Les Un Une El Los Il"""
)
_BEFORE_AN_ORDINAL = _words("am im vom zum zur der die das dem den des ab bis seit")

_STOPS = "。！？｡।॥۔؟։።"  # which need no space after them
_TRAILING = rf"[\"'”’»“)\]」』）{CLOSE}]*+"
_END = re.compile(
    rf"(?= ?[{BREAK}{_STOPS}.!?…{DECORATION}])"  # only to pass over other characters quickly
    rf"(?:{BREAK}|(?<![{_STOPS}])[{_STOPS}]++(?![」』）]){_TRAILING}"
    rf"|(?P<stop>[.!?…]++)(?:\s»)?{_TRAILING}(?P<gap>[\s\ufeff\u200b{OPEN}-{FIXED}{PADDING}]*+)"
    rf"|(?<=[a-z]{{3}}) ?{DECORATION}{PADDING}*+ (?=[A-Z][a-z]++ [a-z]))"
)
_LAST_WORDS = re.compile(r"(?:(\w+) )?([\w.]*)\Z")
_NEXT_WORD = re.compile(rf"[\"'“‘„«¿¡(\[*•$€£#-]{{0,3}} ?([^\W_]{{1,20}}|[{WORD}{ORDERED_WORD}])")
# German shortens any word, and its nouns' capitals hide that: "mit gepolst. Sohle", "tägl. Pflege".
_SHORTENED = re.compile(
    r"(?:\A(?:mit|ohne|für|zur|zum|einem|einer|einen|dem) (?![dms]ich|uns|euch|ihn)[a-zäöüß]{3,}"
    r"|[a-zäöüß]{2}[bdfgknpstz]l|chl)\Z"
)
_INITIALS = re.compile(r"(?:[^\W\d]\.)*[^\W\d]")
_MARK = re.compile(f"[{OPEN}-{ORDERED_WORD}]")
_PAUSES = (". ", "; ", ", ", "，", "、", " ")
_PADDED = re.compile(f"{PADDING}*+")


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Cut a masked passage. The spans leave out only breaks, and none is too long to send."""
    start = 0
    for end in _END.finditer(text):
        if end[0] == BREAK:
            stop, following = end.span()
        elif end["stop"] is None:
            stop = following = end.end()
        elif _ends_sentence(text, end):
            # Tags that open after the full stop belong to the next sentence.
            opening = end["gap"].rstrip().rfind(CLOSE) + 1
            stop = following = end.start("gap") + opening
        else:
            continue
        if start < stop:
            yield from _within_limits(text, start, stop)
        start = following
    yield from _within_limits(text, start, len(text))


def _ends_sentence(text: str, end: re.Match[str]) -> bool:
    following = _NEXT_WORD.match(text, end.end())
    if following is None or following[1][0].islower():
        return False
    if not end["gap"] and CLOSE not in end[0] and following[1] not in _FIRST_WORDS:
        return False
    if end["stop"] != ".":
        return True
    last = _LAST_WORDS.search(text[max(0, end.start() - 24) : end.start()])
    before, word = last.groups("") if last else ("", "")
    if word.lower() in _NEVER_LAST:
        return False
    if word.lower() in _BEFORE_A_NUMBER:
        return following[1].isalpha()
    if word.isdigit():
        return len(word) > 2 or before.lower() not in _BEFORE_AN_ORDINAL
    is_shortened = _SHORTENED.search(f"{before} {word}")
    if word.lower() in _SOMETIMES_LAST or _INITIALS.fullmatch(word) or is_shortened:
        opens = following[1] in _FIRST_WORDS or following[1] == "A" or OPEN in end["gap"]
        return opens or before.lower() in ("in", "size")  # Made in U.S.A. / Size M.
    return True


def _within_limits(text: str, start: int, stop: int) -> Iterator[tuple[int, int]]:
    while start < stop:
        limit = min(stop, start + MAX_CHARACTERS)
        if limit - start > MAX_MARKS:
            marks = [mark.start() for mark in _MARK.finditer(text, start, limit)]
            limit = marks[MAX_MARKS] if len(marks) > MAX_MARKS else limit
        if limit < stop:
            pauses = (text.rfind(pause, (start + limit) // 2, limit) for pause in _PAUSES)
            limit = next((at + 1 for at in pauses if at > start), limit)
            limit = _past_padding(text, limit)
        yield start, limit
        start = limit


def _past_padding(text: str, at: int) -> int:
    """The first offset from `at` that is not within a protected stretch."""
    padding = _PADDED.match(text, at)
    return padding.end() if padding else at
