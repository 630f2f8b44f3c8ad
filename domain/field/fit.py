"""Whether a person's text is safe to publish, and whether text still fits a changed source."""

import re
from html import unescape

from domain.catalog.resources import Origin, SourceText
from domain.field.cut_field import CutField, Unit
from domain.field.wordings import Place
from domain.languages import Pair
from domain.shop.capacity import Capacity
from domain.text.checks import CheckFailed, check_code, check_placeholders
from domain.text.dates import same_months
from domain.text.edits import problem_with
from domain.text.numbers import numbers_in, same_numbers
from domain.text.passages import UNPRINTABLE
from domain.text.segments import Sentence, as_parts, as_xml, words_of
from domain.text.units import same_currencies, same_units

MAX_SENTENCE_CHARACTERS = 20_000
# In characters, by the first part of a field's name.
_SHOPIFY_LIMITS = {
    **dict.fromkeys(("title", "name", "product_type", "option"), 255),
    **dict.fromkeys(("alt", "image_alt"), 512),
}
_SHOPIFY_THEME_STRING = 1_000
FITS_ANY_KEY = min(_SHOPIFY_LIMITS.values())  # past this, the limit depends on the resource's key
_TAG = re.compile(r"<[^<>]*+>")
_LINK = re.compile(r"""(?:\bhref=["']?|\bhttps?://)([^\s"'<>]*[^\s"'<>.,;:!?)])""")


def stray_marks(source: str, xml: str) -> str | None:
    """Check a translation whose sentence is in no field, so that only its XML is known."""
    parts = as_parts(xml)
    if not words_of(parts):
        return "The translation is empty."
    if sorted(parts[1::2]) != sorted(as_parts(source)[1::2]):
        return "The translation lost or added a tag or a variable."
    unfit = len(xml) > MAX_SENTENCE_CHARACTERS or UNPRINTABLE.search(source + xml)
    return "The translation is too long, or is not text." if unfit else None


def problem_in(sentence: Sentence, xml: str) -> str | None:
    """Return why a person's translation of a sentence is unsafe. Its words and numbers are free."""
    parts = as_parts(xml)
    if not words_of(parts) and (sentence.text or len(parts) == 1):
        return "The translation is empty."
    if len(xml) > MAX_SENTENCE_CHARACTERS or UNPRINTABLE.search("".join(parts)):
        return "The translation is too long, or is not text."
    try:
        check_placeholders(sentence, parts)
        check_code(sentence, parts)
    except CheckFailed as failure:
        return f"The translation {failure}."
    return None


def length_problem(origin: Origin, place: Place, source: SourceText, text: str) -> str | None:
    """Return why the shop would refuse this translation, if it is too long."""
    if origin is Origin.SQL and source.reference:
        return Capacity.of(source.reference).problem(text, source.text)
    if len(text) <= FITS_ANY_KEY or not origin.startswith("shopify"):
        return None
    key = place.key.lower().replace("_", "")
    if "themelocalecontent" in key:
        limit = _SHOPIFY_THEME_STRING
    else:
        limit = 0 if "metaobject" in key else _SHOPIFY_LIMITS.get(place.field.partition(":")[0], 0)
    # A source past the limit shows that this shop takes more.
    if len(source.text) <= limit < len(text):
        return f"It has {len(text):,} characters, and Shopify takes at most {limit:,}."
    return None


def sentence_fits(unit: Unit, xml: str, pair: Pair) -> bool:
    """Whether a sentence's translation has the links and figures of its source as that is now."""
    return _same_figures(plain(unit.text), plain(xml), pair) and not problem_in(unit.sentence, xml)


def text_fits(source: SourceText, text: str, pair: Pair) -> bool:
    """Likewise for a whole field."""
    return _same_figures(plain(source.text), plain(text), pair) and not problem_with(source, text)


def fitted(unit: Unit, xml: str) -> str:
    """If a changed source has other placeholders than a person's text, they follow its words."""
    if not problem_in(unit.sentence, xml):
        return xml
    return as_xml((words_of(as_parts(xml)),)) + "".join(unit.sentence.placeholders)


def figures_changed(old: str, new: str, language: str) -> bool:
    """Whether a number, date, unit or currency of some sentences is not in those in their place."""
    old, new = plain(old), plain(new)
    if numbers_in(old) - numbers_in(new):
        return True
    return bool(new.strip()) and not _same_measures(old, new, Pair(language, language))


def source_changed_figures(old: CutField, new: CutField) -> bool:
    """Whether a figure or a link of the old source has changed or gone."""
    before, after = ([unit.text for unit in each.units] for each in (old, new))
    same = set(before) & set(after)
    gone, added = (" ".join(it for it in each if it not in same) for each in (before, after))
    lost = set(_LINK.findall(old.document.text)) - set(_LINK.findall(new.document.text))
    return bool(lost) or figures_changed(gone, added, new.glossary.pair.source)


def _same_figures(source: str, text: str, pair: Pair) -> bool:
    return same_numbers(source, text, pair) and _same_measures(source, text, pair)


def _same_measures(one: str, other: str, pair: Pair) -> bool:
    return all(same(one, other, pair) for same in (same_months, same_units, same_currencies))


def plain(markup: str) -> str:
    return unescape(_TAG.sub(" ", markup))
