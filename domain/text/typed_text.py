"""What people type where there is no editor: Markdown's marks, and lines wrapped in mid-sentence.

Markdown's parsers keep no offsets within a line, and these patterns need only find the marks.
"""

import re
from collections.abc import Iterator

from domain.text.passages import BREAK, CLOSE, DECORATION, FIXED, OPEN, PADDING, WORD, Passage
from domain.text.protected import mask

Mark = tuple[int, int, str, str]  # where it starts and ends, what stands for it, and its name

_LINE_START = rf"(?<![^{BREAK}\n])"
_ADDRESS = r"(?:[^\s()\x00-\x07{]++|\{\{[^{}]*+\}\}|\([^\s()]*+\))++"
_MAY_BE_MARKDOWN = re.compile(rf"[*_`~\]#>|](?:(?<=[*_`~])|(?<=\])\(|(?<!\])(?<![^{BREAK}\n].))")
_STRUCTURE = re.compile(
    rf"(?P<fence>{_LINE_START}```(?:[^`]++|`(?!``))*+```)|(?P<code>(?<![\w`])`[^`{BREAK}]++`(?!\w))"
    rf"|(?P<lead>{_LINE_START}(?:#{{1,6}}|>)(?= ))|(?P<row>{_LINE_START}\|[^{BREAK}\n]*\|)"
)
_LINK = re.compile(
    rf"(!?\[)(?:[^\[\]{BREAK}]++|\[[^\[\]{BREAK}]*+\])*+"
    rf"(\]\({_ADDRESS}(?: \"[^\"{BREAK}]*+\")?\))"
)
_LINK_IN_A_LINK = re.compile(rf"(?={_LINK.pattern})")
_EMPHASES = [
    re.compile(
        rf"(?<![A-Za-z0-9{sign}\\])({sign}{{{times}}})(?![\s{sign}])[^{sign}{BREAK}]++(?<!\s)"
        rf"(\1)(?![0-9{sign}]{'' if times > 1 and sign != '_' else '|[A-Za-z]'})"
    )
    for sign, times in (("\\*", 1), ("_", 1), ("\\*", 2), ("_", 2), ("~", 2), ("\\*", 3))
]
_MARKED = {"fence": FIXED, "code": WORD, "lead": DECORATION}

# No line ends on these, in English, German, French, Spanish, Italian and Dutch.
_LINKING = (
    "the|an|and|or|of|from|with|by|der|den|dem|einem|einer|einen|und|oder|für|von"
    r"|(?:aus|mit) \w+e[mnr]|de|des|du|et|avec|del|con|di|della|van|het|een"
)
_WRAP = re.compile(rf"(?<=[\w,%{CLOSE}]) ?{BREAK}{{1,2}}+ {{0,8}}+(?={OPEN}?(\w+))")
# A line that ends beside a block's tag is not wrapped.
_MAY_BE_WRAPPED = re.compile(r"\n(?<!</p>\n)(?! *+</?(?:p|ul|ol|li|div|table|tr|td|h[1-6])[ >])")
_LINE_ENDS = ("\n", "\r\n")
_UNFINISHED = re.compile(rf"(?:,|(?<![\w-])(?:{_LINKING}))\Z")
_GOES_ON = re.compile(rf"{OPEN}?[^\W\d_]++(?:[,.!?{CLOSE}]*+(?:[ {BREAK}]|\Z)|[-'’])")
_FULL_STOP = re.compile(rf"[.!?][\"'”’){CLOSE}]*+(?:[ {BREAK}]|\Z)")


def as_typed(passage: Passage) -> Passage:
    """Return the passage with Markdown's marks as tags, and no break within a sentence."""
    if _MAY_BE_MARKDOWN.search(passage.text) and not passage.inside_tag:
        passage = _marked(passage, sorted(_markdown(passage.text)))
    if _MAY_BE_WRAPPED.search(passage.source) and "<pre" not in passage.source:
        passage = _marked(passage, sorted(_wraps(passage)))
    return passage


def _markdown(text: str) -> Iterator[Mark]:
    """Each mark is hidden from the later patterns, as is the shop's own code."""
    free = list(text)

    def claim(start: int, end: int, mark: str, name: str) -> Mark:
        free[start:end] = [PADDING] * (end - start)
        return start, end, mark, name

    masked = mask(text)
    for found in _STRUCTURE.finditer(text):
        if masked[found.start()] == PADDING:
            continue
        if found["row"]:
            bars = (at for at in range(*found.span()) if masked[at] == "|")
            yield from (claim(at, at + 1, BREAK, "") for at in bars)
        else:
            yield claim(*found.span(), _MARKED[found.lastgroup or ""], found.lastgroup or "")
    for link in _LINK_IN_A_LINK.finditer("".join(free)):
        if PADDING not in (masked[link.start(1)], free[link.start(1)], free[link.start(2)]):
            yield claim(*link.span(1), OPEN, "[")
            yield claim(*link.span(2), CLOSE, "[")
    free = list(mask("".join(free)))
    for emphasis in _EMPHASES:
        for found in emphasis.finditer("".join(free)):
            yield claim(*found.span(1), OPEN, found[1])
            yield claim(*found.span(2), CLOSE, found[1])


def _wraps(passage: Passage) -> Iterator[Mark]:
    """A line goes on in the next if its words say so, and a full stop comes. A list has none."""
    text, starts = passage.text, passage.starts
    waiting: list[Mark] = []
    line_end = 0
    for wrap in _WRAP.finditer(text):
        if passage.source[starts[wrap.start()] : starts[wrap.end()]].strip(" ") not in _LINE_ENDS:
            continue
        if wrap.start() + 1 < line_end or wrap.start() > line_end:
            waiting = []
        line_end = text.find(BREAK, wrap.end()) % (len(text) + 1)
        continues = wrap[1][0].islower() and _GOES_ON.match(text, wrap.end())
        if not (continues or _UNFINISHED.search(text, max(wrap.start() - 40, 0), wrap.start())):
            waiting = []
            continue
        waiting.append((*wrap.span(), " ", ""))
        if _FULL_STOP.search(text, wrap.end(), line_end):
            yield from waiting
            waiting = []


def _marked(passage: Passage, marks: list[Mark]) -> Passage:
    """Return the passage with one character in place of each of these stretches."""
    if not marks:
        return passage
    result, at = Passage(passage.source, passage.escape, passage.inside_tag), 0
    for start, end, mark, name in [*marks, (len(passage.text), 0, "", "")]:
        result.add_part(passage, at, start)
        if mark:
            result.add_mark(mark, passage.starts[start], name)
        at = end
    return result.finish(passage.starts[-1])
