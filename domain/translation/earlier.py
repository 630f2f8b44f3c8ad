"""Finds a segment among what release 0.1.0 stored, so that it is not paid for again.

That release hid every glossary term behind a placeholder, gave a title no context, and told DeepL
no tone.
"""

from dataclasses import replace

from domain.catalog.item import TITLE_CONTEXT
from domain.glossary.masking import Masked, masked
from domain.sweep.engine import Segment, Target


def is_sent_otherwise(segment: Segment) -> bool:
    return bool(segment.terms) or segment.context.startswith(TITLE_CONTEXT)


def earlier_form(segment: Segment, source: str) -> tuple[Segment, Masked]:
    """Return the segment as 0.1.0 sent it. `unmask` converts its answer."""
    text = masked(segment, source)
    context = "" if segment.context.startswith(TITLE_CONTEXT) else segment.context
    return replace(segment, text=text.text, context=context, terms=()), text


def earlier_style(model: str, style: str, target: Target) -> str:
    return target.formality if model == "deepl" else style
