"""Finds the text that a visitor reads in an HTML field."""

import html
import re
from collections import defaultdict
from itertools import chain

from domain.text import liquid
from domain.text.passages import (
    BREAK,
    CLOSE,
    DECORATION,
    FIXED,
    LINE_END,
    OPEN,
    UNPRINTABLE,
    WORD,
    Direction,
    ParsedField,
    Passage,
    escaped,
    offsets,
)
from domain.text.shortcodes import CODE_SHORTCODE
from domain.text.tags import Tag, attributes, tags

LABELS = frozenset({"alt", "title", "aria-label"})  # attributes that people read

_BLOCKS = frozenset(
    re.findall(
        r"\w+",
        """address article aside audio blockquote body br button caption center col colgroup dd
        details dialog div dl dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head
        header hr html iframe legend li main menu nav object ol optgroup option p pre section
        select summary table tbody td textarea tfoot th thead tr ul video""",
    )
)
_NOT_PROSE = frozenset({"code", "kbd", "samp", "var", "svg", "math", "template"})
_ENDED_BY_A_SIBLING = frozenset({"p", "li", "dt", "dd", "td", "th", "tr", "option"})
_MAY_BE_KEPT = _NOT_PROSE | {"sup"}
# Most attributes do not matter. Finding each `=` and looking back is the quickest way to know.
_MAY_MATTER = re.compile(
    r"=(?:(?<=\s=)|(?<=alt=|dir=)|(?<=title=|label=|slate=)"
    r'|(?<=class=|style=)(?!"(?:(?!ltr|rtl|notranslate)[^"])*+"))',
    re.IGNORECASE,
)
_WITH_PARAGRAPHS = ("div", "blockquote", "section")  # WordPress parts their text at a blank line
_ENTITY = re.compile(r"&(?:#[0-9]{1,9}|#[xX][0-9a-fA-F]{1,8}|[A-Za-z][A-Za-z0-9]{1,31});?")
_BLANK_LINE = re.compile(r"(\n[ \t\r]*+\n)")
_SYMBOL = re.compile(r"<sup\b[^<>]*+>\s*+(?:[®™©℠*†]|TM|&\w+;|&#\w+;)\s*+</sup>", re.IGNORECASE)
_DIRECTION = re.compile(r"(?:\A|(?<![\w-])direction\s*+:\s*+)(ltr|rtl)\b", re.IGNORECASE)
# The shop runs these first, so `{% if a <b %}` holds no tag.
_SHOP_CODE = re.compile(
    "|".join([liquid.CODE_BLOCK, liquid.TAG, liquid.OUTPUT, CODE_SHORTCODE]), re.DOTALL
)
_NAMED_BY_LIQUID = re.compile(r"(</?)\{[{%](?=[^<>]*+>)")  # `<{{ heading }}>` reads as a `<p>`
# Unicode sets these characters aside for a program's own use.
_DISGUISE = str.maketrans("<>&\"'\n\r", "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4\ufdd5\ufdd6")
_REVEAL = {disguised: real for real, disguised in _DISGUISE.items()}
_NEVER_ENDS = "A {} in the source never ends, so what follows it was not translated."


def read_html(source: str) -> ParsedField:
    return _Reader(source).read()


def _disguised(source: str) -> str:
    """Return the source, as long as it was, with nothing that reads as HTML in the shop's code."""
    if "{" not in source and ("[" not in source or "[/" not in source):
        return source
    source = _SHOP_CODE.sub(lambda code: code[0].translate(_DISGUISE), source)
    return _NAMED_BY_LIQUID.sub(r"\1p ", source)


class _Reader:
    def __init__(self, source: str) -> None:
        self.source = _disguised(source)
        self.body = Passage(source, escaped)
        self.directions: list[Direction] = []
        self.directed: dict[int, list[Direction]] = {}  # those of open elements, by their depth
        self.labels: list[Passage] = []
        self.open: list[str] = []
        self.blocks = [""]  # those of `open` that are blocks, after one that stands for none
        self.counts = defaultdict[str, int](int)
        self.kept: Tag | None = None  # the open element that must not be translated
        self.kept_depth = 0

    def read(self) -> ParsedField:
        """This loop runs for every tag of a catalog, so it adds to the body without a call."""
        source, opened, blocks, counts = self.source, self.open, self.blocks, self.counts
        pieces, starts, names = self.body.pieces, self.body.starts, self.body.names
        may_matter = _MAY_MATTER.search(source)
        is_printable, counted = not UNPRINTABLE.search(source), offsets(len(source))
        at, problem = 0, None
        for tag in tags(source):
            start, name = tag.start, tag.name
            if at < start and not self.kept:
                text = source[at:start]
                if is_printable and "&" not in text and blocks[-1] not in _WITH_PARAGRAPHS:
                    pieces.append(
                        LINE_END.sub(BREAK, text) if not blocks[-1] or counts["pre"] else text
                    )
                    starts += counted[at:start]
                else:
                    self._text(at, start)
            at = tag.end
            if tag.closes:
                mark, is_shown = CLOSE, not self.kept
                if is_shown and opened and opened[-1] == name and not self.directed:
                    counts[opened.pop()] -= 1
                    if name in _BLOCKS:
                        blocks.pop()
                else:
                    self._close(name)
                    is_shown = is_shown or len(opened) < self.kept_depth
            else:
                # A browser carries an open <code> on into the sibling.
                if blocks[-1] == name and name in _ENDED_BY_A_SIBLING and not counts["code"]:
                    self._close(name)
                if (may_matter or name in _MAY_BE_KEPT) and not self.kept and self._is_kept(tag):
                    self.kept, self.kept_depth = None if tag.whole else tag, len(opened)
                mark, is_shown = OPEN, not self.kept
                if tag.cut_off:
                    mark, problem = BREAK, _NEVER_ENDS.format("tag")
                elif tag.whole:
                    mark = DECORATION if name in ("img", "wbr", "svg") else FIXED
                else:
                    opened.append(name)
                    counts[name] += 1
                    if name in _BLOCKS:
                        blocks.append(name)
            if is_shown:
                if name:
                    names[len(starts)] = name
                pieces.append(BREAK if name in _BLOCKS else mark)
                starts.append(start)
        return self._finish(at, problem)

    def _finish(self, at: int, problem: str | None) -> ParsedField:
        if self.kept is None:
            self._text(at, len(self.source))
        else:
            self.body.add_mark(BREAK, self.kept.start)
            if self.kept.name in _NOT_PROSE:
                problem = _NEVER_ENDS.format(f"<{self.kept.name}>")
        passages = self.body.finish(len(self.source)), *self.labels
        if self.source != self.body.source:
            for passage in passages:
                passage.text = passage.text.translate(_REVEAL)
        return ParsedField(passages, problem, (*self.directions, *chain(*self.directed.values())))

    def _text(self, start: int, end: int) -> None:
        """Add text. Outside a block a line end is a break, since WordPress makes it one."""
        text, block = self.source[start:end], self.blocks[-1]
        if block in _WITH_PARAGRAPHS and "\n" in text:
            for index, piece in enumerate(_BLANK_LINE.split(text)):
                _decode(self.body, piece, start, lines=index % 2 == 1)
                start += len(piece)
        elif text:
            _decode(self.body, text, start, lines=not block or self.counts["pre"] > 0)

    def _close(self, name: str) -> None:
        while self.counts[name]:
            closed = self.open.pop()
            self.counts[closed] -= 1
            if closed in _BLOCKS:
                self.blocks.pop()
            for direction in self.directed.pop(len(self.open), ()):
                self.directions.append(direction._replace(end=len(self.body.starts)))
            if self.kept and len(self.open) == self.kept_depth:
                # Without a closing tag of its own it would swallow any words put after it.
                movable = closed == name and closed not in _BLOCKS
                mark = DECORATION if closed == "svg" else WORD
                if movable:
                    self.body.add_mark(mark, self.kept.start, closed)
                else:
                    self.body.add_mark(BREAK, self.kept.start)
                self.kept = None
            if closed == name:
                break

    def _is_kept(self, tag: Tag) -> bool:
        """Whether the element must not be translated. If it may be, note its attributes."""
        if tag.name in _NOT_PROSE or (tag.name == "sup" and _SYMBOL.match(self.source, tag.start)):
            return True
        if tag.cut_off or not _MAY_MATTER.search(self.source, tag.start, tag.end):
            return False
        found = list(attributes(self.source, tag))
        for name, value, _, _ in found:
            if (name, value.lower()) == ("translate", "no"):
                return True
            if name == "class" and "notranslate" in value.split():
                return True
        for name, value, start, quoted in found:
            if name in ("dir", "style") and not tag.whole and (way := _DIRECTION.search(value)):
                direction = Direction(start + way.start(1), len(self.body.starts), len(self.source))
                self.directed.setdefault(len(self.open), []).append(direction)
            if name in LABELS and quoted and tag.name not in ("link", "style", "meta", "script"):
                label = Passage(self.body.source, html.escape, inside_tag=True)
                _decode(label, value, start, lines=False)
                self.labels.append(label.finish(start + len(value)))
        return False


def _decode(passage: Passage, text: str, start: int, *, lines: bool) -> None:
    """Add text with its entities read."""
    at = 0
    for entity in _ENTITY.finditer(text):
        if (read := html.unescape(entity[0])) != entity[0]:
            passage.add_text(text[at : entity.start()], start + at, lines=lines)
            # `&copy2020` reads as ©2020: only its start is an entity.
            rest = read[1:] if len(read) > 1 and entity[0].endswith(read[1:]) else ""
            passage.add_escaped(read.removesuffix(rest), start + entity.start(), lines=False)
            at = entity.end() - len(rest)
    passage.add_text(text[at:], start + at, lines=lines)
