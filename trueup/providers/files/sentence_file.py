"""Reads an XLIFF or TMX file, one unit at a time. Entities are never resolved."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

from babel.core import get_global, parse_locale
from lxml import etree

from domain.catalog.resources import MAX_FIELD_CHARACTERS
from domain.errors import InputError
from domain.field.submissions import SentenceUnit
from domain.languages import language_code
from trueup.providers.files import tmx, xliff
from trueup.providers.files.opening import open_file
from trueup.providers.files.spool import Spool
from trueup.providers.files.units import Element, SentenceFile, tag_of

MAX_DEPTH = 200  # of the elements inside a unit
# Plain `pt` is European for the engines too, and translators' tools call plain Arabic `ar-SA`.
_HOME_REGIONS = {"pt": "pt_Latn_PT", "ar": "ar_Arab_SA"}


class _Candidate(NamedTuple):
    """They are stored in this order: people's first, and of those the ones with a context."""

    by_machine: bool
    any_context: bool
    position: int  # in the spool
    rank: tuple[bool, bool, float]


def read(path: Path, name: str, source_language: str, targets: Sequence[str]) -> SentenceFile:
    """Parse the whole file first, so that bad XML changes nothing.

    Of one sentence's translations, a person's wins, then the exact language's, then the newest.
    """
    root = next(_parsed(path, name, events=["start"]))
    _check_root(root, name)
    units, notices = Spool(SentenceUnit), dict[str, None]()
    best: dict[str, dict[int, _Candidate]] = defaultdict(dict)  # by language and sentence

    @cache
    def target_for(code: str) -> tuple[str | None, bool]:
        if not (target := _nearest(code, targets)):
            notice = (
                f"{name}: {code[:20]!r} is not among the languages, so it was left out. "
                "Add it with `trueup settings languages=…` and import the file again, or, if its "
                "text suits one that you have, put that language's code in the file"
            )
            notices[notice] = None
        return target, code.lower().replace("_", "-") == (target or "").lower()

    for unit in _translations(path, name, source_language):
        if isinstance(unit, str):
            notices[unit] = None
            continue
        target, is_exact = target_for(unit.language)
        key = hash((unit.source, unit.context or ""))
        time = unit.written_at.timestamp() if unit.written_at else -inf
        rank = (not unit.by_machine, is_exact, time)
        if target and (key not in best[target] or rank >= best[target][key].rank):
            position = units.append(
                unit if unit.language == target else replace(unit, language=target)
            )
            best[target][key] = _Candidate(unit.by_machine, unit.context is None, position, rank)
    found = {code: [it.position for it in sorted(best[code].values())] for code in sorted(best)}
    return SentenceFile(name, units, found, tuple(notices), tag_of(root) == "tmx")


def _nearest(code: str, languages: Sequence[str]) -> str | None:
    """Translators' tools say `de-DE` where a shop says `de`, or the reverse. `de-CH` is neither."""
    with suppress(InputError):
        if (spelled := language_code(code)) in languages:
            return spelled
        return next((each for each in languages if _in_full(each) == _in_full(spelled)), None)
    return None


def _in_full(code: str) -> tuple[str, ...]:
    """Return the language, region and script. Those that the code lacks are CLDR's likeliest."""
    language, region, script, *_ = parse_locale(code, "-")
    likely = {**get_global("likely_subtags"), **_HOME_REGIONS}
    keys = (f"{language}_{region}", f"{language}_{script}", language)
    _, home, usual, *_ = parse_locale(next(filter(None, map(likely.get, keys)), language))
    return language, region or home or "", script or usual or ""


def _translations(path: Path, name: str, source_language: str) -> Iterator[SentenceUnit | str]:
    """Yield each translation, or why it was left out."""

    @cache
    def likeness(code: str) -> int:
        """To the source language: 0 for another, then any region, its home region, and itself."""
        code, ours = code.lower().replace("_", "-"), source_language.lower()
        is_same_language = code.partition("-")[0] == ours.partition("-")[0]
        return is_same_language + bool(_nearest(code, [source_language])) + (code == ours)

    for element in _units(path, name):
        is_tmx = tag_of(element) in tmx.UNITS
        found = list(tmx.read(element, likeness) if is_tmx else xliff.read(element))
        if found and not is_tmx and not likeness(source := xliff.languages_of(element)[0]):
            raise InputError(
                f"{name} translates from {source[:20]!r}, but source_language is {source_language}"
            )
        for each in found:
            if (
                not isinstance(each, str)
                and len(f"{each.source}{each.text}") > MAX_FIELD_CHARACTERS
            ):
                each = f"it is longer than {MAX_FIELD_CHARACTERS:,} characters"
            is_why = isinstance(each, str)
            yield f"{name}, line {element.sourceline} was left out: {each}" if is_why else each


def _units(path: Path, name: str) -> Iterator[Element]:
    is_too_deep = etree.XPath(f"count(.//*) > {MAX_DEPTH} and {'*/' * MAX_DEPTH}*")
    for unit in _parsed(path, name, tag=[f"{{*}}{tag}" for tag in (*xliff.UNITS, *tmx.UNITS)]):
        if (entity := next(unit.iter(etree.Entity), None)) is not None:
            problem = f"write the character itself for {entity.text[:40]}"
            raise InputError(f"{name}, line {unit.sourceline}: {problem}")
        if is_too_deep(unit):
            problem = f"is not well-formed text: it nests over {MAX_DEPTH} elements"
            raise InputError(f"{name}, line {unit.sourceline} {problem}")
        yield unit
        unit.clear()
        for holder in (unit, *unit.iterancestors()):  # some tools give each unit a group
            while holder.getprevious() is not None and holder.getparent() is not None:
                del holder.getparent()[0]


def _parsed(path: Path, name: str, **wanted: Any) -> Iterator[Element]:
    with open_file(path, name) as file:
        try:
            for _, element in etree.iterparse(
                file,
                resolve_entities=False,
                remove_comments=True,
                remove_pis=True,
                huge_tree=True,  # a tool may embed the whole original document
                **wanted,
            ):
                yield element
        except etree.XMLSyntaxError as error:
            raise InputError(f"{name} is not well-formed XML: {error.msg}") from None


def _check_root(root: Element, name: str) -> None:
    if tag_of(root) not in ("xliff", "tmx"):
        raise InputError(f"{name} is XML, but neither XLIFF nor TMX")
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise InputError(f"{name} declares XML entities, which are never resolved: remove them")
