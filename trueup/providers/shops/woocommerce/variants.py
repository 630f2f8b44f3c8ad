"""The other forms in which a shop's pages show a name, each of which TranslatePress looks up alone.

"Men's Mill" is `Men&#8217;s Mill` in a heading, is decoded in the block cart, and follows a
slash in the breadcrumb. A variant takes its translation from the name's, at no cost.
"""

import html
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from domain.catalog.resources import Kind, SourceText
from trueup.providers.files.products import OPTION, OPTION_CONTEXT
from trueup.providers.shops.woocommerce import strings

BREADCRUMB = "&#47;&nbsp;"
# The commonest of WordPress's typography. A rarer form is translated once a visitor has met it.
_TYPOGRAPHY = (
    *((r"(?<!\S)'(?=[^\W\d])", "‘"), ("'", "’"), (r'(?<!\S)"', "“"), ('"', "”")),
    *((r"(?<= )--(?= )|---", "—"), (r"(?<= )-(?= )|--", "–"), (r"\.\.\.", "…")),
)
_ENTITIES = {ord(each): f"&#{ord(each):03};" for each in "&‘’“”—–…"}


class Variant(NamedTuple):
    original: str
    pieces: Sequence[str]  # the strings that it lists, between commas
    before: str = ""
    after: str = ""

    @property
    def is_spelling(self) -> bool:
        """Whether it is just the name, and so may be another field's own string."""
        return len(self.pieces) == 1 and not (self.before or self.after)

    def text(self, translated: Callable[[str], str | None]) -> str:
        pieces = (translated(piece) or piece for piece in self.pieces)
        return self.before + ", ".join(pieces) + self.after

    def name_in(self, text: str | None) -> str | None:
        return text and text.removeprefix(self.before).removesuffix(self.after)


def markup_of(source: SourceText) -> str:
    return source.reference or source.text


def variants_of(kind: Kind, source: SourceText, lists: Iterable[Sequence[str]]) -> list[Variant]:
    """`lists` are the values of each of a product's attributes, which its page joins."""
    if kind is Kind.SHOP or source.field == "description":
        return []
    markup = markup_of(source)
    # A block has no variants, since TranslatePress recognises it by its decoded words.
    names = [
        it.original
        for it in strings.strings(markup, lambda run: run.may_be_block)
        if not it.is_block
    ]
    found = [Variant(form, [name]) for name in names for form in _spellings(name) if form != name]
    if source.field == "title" and names == [markup]:
        found.append(Variant(BREADCRUMB + markup, names, before=BREADCRUMB))
    elif source.context == OPTION_CONTEXT and names:
        found += (Variant(f"{form}:", names, after=":") for form in _spellings(markup))
    elif source.field.startswith(OPTION):
        found += (Variant(", ".join(its), its) for its in lists if markup in its and len(its) > 1)
    return found


def _spellings(markup: str) -> Iterator[str]:
    plain = styled = html.unescape(markup)
    for pattern, mark in _TYPOGRAPHY:
        styled = re.sub(pattern, mark, styled)
    entities = styled.translate(_ENTITIES).replace("<", "&lt;").replace(">", "&gt;")
    forms = (plain, strings.escaped(plain), styled, entities, entities.replace("&#038;", "&amp;"))
    return iter(dict.fromkeys([markup, *forms]))
