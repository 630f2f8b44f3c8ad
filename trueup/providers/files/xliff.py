"""XLIFF: version 1.2 is written, and 1.2 and 2 are read."""

import re
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from enum import IntEnum
from typing import TextIO

from domain.field.states import State, digest, sentence_id
from domain.field.submissions import SentenceUnit
from trueup.providers.files.spool import Spool
from trueup.providers.files.units import (
    Element,
    OutgoingUnit,
    as_sentences,
    children,
    escaped,
    marked_up,
    moment,
    tag_of,
)

UNITS = ("trans-unit", "unit")

# An id is all that every translator's tool gives back, so it holds the state and the translation
# that were exported, the sentence's id, and its context.
_OUR_ID = re.compile(r"trueup-([nrts])-([0-9a-f]{10})-([0-9a-f]{1,16})-((?:[0-9a-f]{2})*)")
_STATES = {
    "n": "needs-translation",
    "r": "needs-review-translation",
    "t": "translated",
    "s": "signed-off",
}
_LETTERS = {State.FRESH: "t", State.UNKNOWN: "t", State.REVIEW: "r"}
_NO_TEXT = digest("")
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_SPACES = re.compile(r"[ \t\r\n]{2,}|[\t\r\n]")
_TRADOS, _MEMOQ = "{http://sdl.com/FileTypes/SdlXliff/1.0}", "{MQXliff}"
_PHRASE = "{http://www.memsource.com/mxlf/2.0}"


class Readiness(IntEnum):
    """How far a translator has come with a segment."""

    UNFINISHED = 0
    UNSAID = 1
    TRANSLATED = 2
    APPROVED = 3


# XLIFF's own states, then Trados's and memoQ's. Any other status of theirs is unfinished.
_STAGES = {
    "translated": Readiness.TRANSLATED,
    **dict.fromkeys(("signed-off", "final", "reviewed"), Readiness.APPROVED),
    "Translated": Readiness.TRANSLATED,
    **dict.fromkeys(("ApprovedTranslation", "ApprovedSignOff"), Readiness.APPROVED),
    "ManuallyConfirmed": Readiness.TRANSLATED,
    **dict.fromkeys(("Reviewer1Confirmed", "Proofread"), Readiness.APPROVED),
}

_FILE = """\
<?xml version="1.0" encoding="UTF-8"?>
<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file original="catalog" datatype="plaintext" source-language="{source}" target-language="{target}">
<header>
<count-group name="total"><count count-type="total" unit="word">{words}</count></count-group>
<note>{count:,} distinct sentences, {words:,} words. Each may appear in many products.</note>
</header>
<body>
"""


def write(units: Iterable[OutgoingUnit], file: TextIO, source: str, target: str) -> tuple[int, int]:
    body, words = Spool(str), 0
    for unit in units:
        body.append(_trans_unit(unit))
        words += unit.words
    file.write(_FILE.format(source=source, target=target, count=len(body), words=words))
    file.writelines(body)
    file.write("</body>\n</file>\n</xliff>\n")
    return len(body), words


def _trans_unit(unit: OutgoingUnit) -> str:
    state = _LETTERS.get(unit.state, "n") if unit.text else "n"
    if unit.state is State.FRESH and unit.text and not unit.by_machine:
        state = "s"
    key = f"{sentence_id(unit.source, unit.context):x}-{unit.context.encode().hex()}"
    qualifier = ' state-qualifier="mt-suggestion"' if unit.text and unit.by_machine else ""
    context = unit.context and f"Context: {unit.context}"
    text = marked_up(unit.text or "", unit.markup, _code)
    found_in = "From the {} of “{}”".format(*unit.found_in)
    notes = [f"<note>{escaped(each)}</note>" for each in (found_in, context, unit.note) if each]
    return (
        f'<trans-unit id="trueup-{state}-{digest(unit.text or "")}-{key}" xml:space="preserve">'
        f"<source>{marked_up(unit.source, unit.markup, _code)}</source>"
        f'<target state="{_STATES[state]}"{qualifier}>{text}</target>'
        f"{''.join(notes)}</trans-unit>\n"
    )


def _code(name: str, markup: str) -> str:
    if name.startswith("</"):
        return "</g>"
    ending = "/>" if name[1] == "x" else ">"
    return f'<{name[1]} id="{name.strip("<gx/>")}" equiv-text="{escaped(markup[:200])}"{ending}'


def read(unit: Element) -> Iterator[SentenceUnit | str]:
    """Yield what a translator wrote or approved in this unit, or why it is left out."""
    segments = children(unit, "segment", "ignorable") if tag_of(unit) == "unit" else [unit]
    if ours := _OUR_ID.fullmatch(unit.get("id", "")):
        yield from _read_ours(unit, segments, *ours.groups())
    elif unit.get("translate") != "no":
        for segment in (each for each in segments if tag_of(each) != "ignorable"):
            targets = children(segment, "target")
            source, text = as_sentences(children(segment, "source"), targets)
            stage, mark = _stage(segment)
            if text and stage is Readiness.UNFINISHED:
                yield _not_finished(mark)
            elif text:
                unread = mark == "mt-suggestion" and stage is not Readiness.APPROVED
                yield _incoming(unit, source, None, _spaced(text, targets[0]), "", unread)


def _read_ours(
    unit: Element, segments: list[Element], letter: str, shown: str, id_: str, context_hex: str
) -> Iterator[SentenceUnit | str]:
    translated = [each for each in segments if tag_of(each) != "ignorable"]
    targets = [children(each, "target") for each in translated]
    if not targets:
        return
    sources = [source for each in segments for source in children(each, "source")]
    source, text = as_sentences(sources, targets[0] if len(segments) == 1 else _targets(segments))
    parts = [as_sentences([], each)[1] for each in targets] if segments[1:] else [text]
    if not all(parts):
        if any(parts):
            yield "only some of its segments are translated"
        return
    is_as_shown = digest(text) == shown
    if not is_as_shown and (spaced := _spaced(text, targets[0][0])) != text:
        text, is_as_shown = spaced, digest(spaced) == shown
    # Someone who edits the file by hand leaves our marks as they were, or asks for a review.
    harmless = {_STATES[letter], _STATES["r"], "mt-suggestion" * (shown != _NO_TEXT)}
    stage, mark = min(_stage(each, harmless) for each in translated)
    approves = letter != "s" and stage >= (
        Readiness.TRANSLATED if letter in "nr" else Readiness.APPROVED
    )
    if is_as_shown and not approves:
        return
    context = bytes.fromhex(context_hex).decode(errors="replace")
    if stage is Readiness.UNFINISHED:
        yield _not_finished(mark)
    elif sentence_id(source, context) != int(id_, 16):
        yield "its source is not as it was exported"
    else:
        yield _incoming(unit, source, context, text, shown, False)


def languages_of(unit: Element) -> tuple[str, str]:
    """Version 1.2 names the source and the target language on the file, and 2 on the root."""
    for each in unit.iterancestors():
        if source := each.get("source-language") or each.get("srcLang"):
            return source, each.get("target-language") or each.get("trgLang", "")
    return "", ""


def _incoming(
    unit: Element, source: str, context: str | None, text: str, shown: str, by_machine: bool
) -> SentenceUnit:
    return SentenceUnit(
        language=languages_of(unit)[1],
        source=source,
        context=context,
        text=text,
        seen=shown,
        by_machine=by_machine,
        written_at=_written_at(unit),
        from_file=True,
        line=unit.sourceline,
    )


def _targets(segments: list[Element]) -> list[Element]:
    """XLIFF 2 may give targets another order, and the space between segments none."""
    found = [(children(each, "target") or children(each, "source"))[:1] for each in segments]
    targets = [target for each in found for target in each]
    orders = [each.get("order", "") for each in targets]
    ranks = [int(order) if order.isdecimal() else at for at, order in enumerate(orders, 1)]
    return [target for _, target in sorted(zip(ranks, targets, strict=True), key=lambda e: e[0])]


def _spaced(text: str, target: Element) -> str:
    """Line breaks and indentation are layout, unless the nearest `xml:space` preserves them."""
    if (collapsed := _SPACES.sub(" ", text)) == text:
        return text
    rules = (each.get(_SPACE) for each in (target, *target.iterancestors()))
    return text if next(filter(None, rules), "") == "preserve" else collapsed


def _stage(segment: Element, harmless: Collection[str] = ()) -> tuple[Readiness, str]:
    """Return the stage, and the mark that tells of it. A tool's own status outranks XLIFF's.

    Version 1.2 has the state on the target and approval on the unit; 2 has it on the segment.
    """
    if confirmed := segment.get(f"{_PHRASE}confirmed"):
        is_open = confirmed in ("0", "false")
        return Readiness.UNFINISHED if is_open else Readiness.TRANSLATED, "unconfirmed"
    statuses = [each.get("conf", "NotTranslated") for each in segment.iter(f"{_TRADOS}seg")]
    if statuses := statuses or list(filter(None, [segment.get(f"{_MEMOQ}status")])):
        return min((_STAGES.get(each, Readiness.UNFINISHED), each) for each in statuses)
    target = next(iter(children(segment, "target")), segment)
    state = segment.get("state") or target.get("state", "")
    qualifier, approved = target.get("state-qualifier", ""), segment.get("approved")
    if qualifier.startswith("rejected"):
        return Readiness.UNFINISHED, qualifier
    if approved == "yes" or state in _STAGES:
        return Readiness.APPROVED if approved == "yes" else _STAGES[state], qualifier
    is_open = state.startswith(("new", "initial", "needs"))
    if is_open and state not in harmless:
        return Readiness.UNFINISHED, state
    is_unread_match = qualifier and qualifier not in harmless and (is_open or "fuzzy" in qualifier)
    if is_unread_match or approved == "no":
        return Readiness.UNFINISHED, qualifier if is_unread_match else "not approved"
    return Readiness.UNSAID, qualifier


def _not_finished(mark: str) -> str:
    return f"the translator's tool marks it as not finished ({mark[:40]})"


def _written_at(unit: Element) -> datetime | None:
    """Return when a translator's tool last changed the unit, or else the date of its file."""
    times = [
        unit.get(f"{_PHRASE}modified-at"),
        unit.get(f"{_MEMOQ}lastchangedtimestamp"),
        *(each.text for each in unit.iter(f"{_TRADOS}value") if each.get("key") == "modified_on"),
    ]
    dates = (moment(each.get("date")) for each in unit.iterancestors("{*}file"))
    return max(filter(None, map(moment, times)), default=None) or next(dates, None)
