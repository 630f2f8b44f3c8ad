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
_NEXT_WORD = rf"[\"'“‘„«¿¡(\[*•$€£#-]{{0,3}} ?(?P<next>[^\W_]{{1,20}}|[{WORD}{ORDERED_WORD}])"
# A search skips ahead only if its pattern starts with one set of characters. So this takes any
# character that may end a sentence, and then looks back to see which it was.
_END = re.compile(
    rf"[{BREAK}{_STOPS}.!?…{DECORATION}](?:(?<={BREAK})(?:\s*+{BREAK})*+"
    rf"|(?<=[.!?…])(?P<more>[.!?…]*+)(?:\s»)?{_TRAILING}"
    rf"(?P<gap>[\s\ufeff\u200b{OPEN}-{FIXED}{PADDING}]*+)(?={_NEXT_WORD}|)"
    rf"|(?<=[{_STOPS}])(?<![{_STOPS}].)[{_STOPS}]*+(?![」』）]){_TRAILING}"
    rf"|(?:(?<=[a-z]{{3}}{DECORATION})|(?<=[a-z]{{3}} {DECORATION})){PADDING}*+"
    r" (?=[A-Z][a-z]++ [a-z]))"
)
_LAST_WORDS_BACKWARDS = re.compile(r"([\w.]*+)(?: (\w++))?")
# German shortens any word, and its nouns' capitals hide that: "mit gepolst. Sohle", "tägl. Pflege".
_BEFORE_A_SHORTENED = ("mit", "ohne", "für", "zur", "zum", "einem", "einer", "einen", "dem")
_SHORTENED = re.compile(
    rf"(?:\A(?:{'|'.join(_BEFORE_A_SHORTENED)}) (?![dms]ich|uns|euch|ihn)[a-zäöüß]{{3,}}"
    r"|[a-zäöüß]{2}[bdfgknpstz]l|chl)\Z"
)
_ABBREVIATIONS = _NEVER_LAST | _BEFORE_A_NUMBER | _SOMETIMES_LAST
_INITIALS = re.compile(r"(?:[^\W\d]\.)*[^\W\d]")
_MARK = re.compile(f"[{OPEN}-{ORDERED_WORD}]")
_PAUSES = (". ", "; ", ", ", "，", "、", " ")


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Cut a masked passage. The spans leave out only breaks, and none is too long to send."""
    spans: list[tuple[int, int]] = []
    start = 0
    for end in _END.finditer(text):
        at, following = end.span()
        more, gap, word = end.groups()
        if gap is None:
            stop = at if text[at] == BREAK else following
        elif not word or word[0].islower() or not (gap or CLOSE in end[0] or word in _FIRST_WORDS):
            continue
        elif (
            more
            or text[at] != "."
            or _is_full_stop(text[at - 24 if at > 24 else 0 : at], gap, word)
        ):
            # Tags that open after the full stop belong to the next sentence.
            stop = following = following - len(gap) + gap.rfind(CLOSE) + 1
        else:
            continue
        if stop - start > MAX_MARKS:
            spans += _within_limits(text, start, stop)
        elif start < stop:
            spans.append((start, stop))
        start = following
    if len(text) - start > MAX_MARKS:
        return [*spans, *_within_limits(text, start, len(text))]
    return [*spans, (start, len(text))] if start < len(text) else spans


def _is_full_stop(lead: str, gap: str, following: str) -> bool:
    """Whether the dot after `lead` ends a sentence, given the gap and the word that follow."""
    before, _, word = lead.rpartition(" ")
    if (
        word.isalpha()
        and len(word) > 1
        and word[-1] != "l"
        and word.lower() not in _ABBREVIATIONS
        and not before.endswith(_BEFORE_A_SHORTENED)
    ):
        return True
    last = _LAST_WORDS_BACKWARDS.match(lead[::-1])
    word, before = (last[1][::-1], (last[2] or "")[::-1]) if last else ("", "")
    if word.lower() in _NEVER_LAST:
        return False
    if word.lower() in _BEFORE_A_NUMBER:
        return following.isalpha()
    if word.isdigit():
        return len(word) > 2 or before.lower() not in _BEFORE_AN_ORDINAL
    is_shortened = _SHORTENED.search(f"{before} {word}")
    if word.lower() in _SOMETIMES_LAST or _INITIALS.fullmatch(word) or is_shortened:
        opens = following in _FIRST_WORDS or following == "A" or OPEN in gap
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
            while text.startswith(PADDING, limit):  # a protected stretch stays whole
                limit += 1
        yield start, limit
        start = limit
