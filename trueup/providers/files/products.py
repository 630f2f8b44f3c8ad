"""What the readers of product files and live shops share: statuses, options and images."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import zip_longest
from unicodedata import normalize
from urllib.parse import unquote

from domain.catalog.resources import MAX_KEY_CHARACTERS, SourceText, fingerprint

CATEGORY_CONTEXT = "product category"
OPTION_CONTEXT = "product option"
OPTION, IMAGE_ALT = "option:", "image_alt:"
PLACEHOLDER_OPTION, PLACEHOLDER_VALUE = "Title", "Default Title"

_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)
_MARKUP = re.compile(
    r"</[a-z][a-z0-9]*\s*>|<(?:br|hr|p|li|img|meta)(?:\s[^<>]*)?/?>|&(?:[a-z]{2,8}|#\w{2,7});",
    re.IGNORECASE,
)
_STATUSES = {
    **dict.fromkeys(["1", "true", "yes", "y", "publish", "published", "enabled"], "active"),
    **dict.fromkeys(["wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"], "active"),
    **dict.fromkeys(["0", "false", "no", "n", "unpublished"], "draft"),
    **dict.fromkeys(["falsch", "faux", "falso", "onwaar"], "draft"),
}


def is_rounded(identifier: str) -> bool:
    """Whether a spreadsheet has made a long id into something like 8.00000E+12."""
    return _ROUNDED.fullmatch(identifier) is not None


@lru_cache
def status_named(cell: str) -> str | None:
    word = normalize("NFKC", cell).lower().removesuffix(".0").rstrip(".")
    return _STATUSES.get(word, word) or None


def has_markup(text: str) -> bool:
    return _MARKUP.search(text) is not None


def split(cell: str, separator: str) -> list[str]:
    """Split at each separator that has no backslash before it."""
    if "\\" not in cell:
        return [item.strip() for item in cell.split(separator)]
    items = re.split(rf"(?<!\\){re.escape(separator)}", cell)
    return [item.replace(f"\\{separator}", separator).strip() for item in items]


def without_ids(categories: Iterable[str]) -> list[str]:
    """Some files list a product's categories by number."""
    return [name for name in categories if any(map(str.isalpha, name))]


def paired(addresses: str, alts: str) -> Iterable[tuple[str, str]]:
    """Pair a list of images with a list of their texts, in which commas may also be prose."""
    images, texts = addresses.split(","), alts.split(",")
    if len(texts) != len(images):
        texts = [alts] if len(images) == 1 else re.split(r",(?! )", alts)
    return zip_longest(map(str.strip, images), map(str.strip, texts), fillvalue="")


def alt_texts(images: Iterable[tuple[str, str]]) -> Iterator[SourceText]:
    """Name each image's text after the image's file, so that moving an image disturbs nothing."""
    by_file: dict[str, set[str]] = {}
    for address, alt in images:
        if alt:
            file_name = unquote(address.partition("?")[0].rpartition("/")[2])
            by_file.setdefault(file_name.replace("\0", ""), set()).add(alt)
    for file_name, alts in by_file.items():
        for alt in sorted(alts):
            suffix = f":{fingerprint(alt)[:8]}" if len(alts) > 1 else ""
            yield SourceText(field_name(f"{IMAGE_ALT}{file_name}{suffix}"), alt)


def options(pairs: Iterable[tuple[str, str]]) -> Iterator[SourceText]:
    """Yield the texts of options that come as pairs of a name and one value."""
    values: dict[str, list[str]] = {}
    for name, value in pairs:
        values.setdefault(name.strip(), []).append(value.strip())
    for name in values:
        yield from option_texts(name, values[name])


def option_texts(name: str, values: Iterable[str]) -> Iterator[SourceText]:
    """Name each field by its text, so that adding or moving a value disturbs no other."""
    real = [value for value in dict.fromkeys(values) if value and value != PLACEHOLDER_VALUE]
    if not name or (name == PLACEHOLDER_OPTION and not real):
        return
    yield SourceText(field_name(f"{OPTION}{name}"), name, context=OPTION_CONTEXT)
    for value in real:
        yield SourceText(field_name(f"{OPTION}{name}:{value}"), value, context=name.casefold())


def field_name(wanted: str) -> str:
    """Shorten a field's name to fit. We made it, so the user could not mend it."""
    if len(wanted) <= MAX_KEY_CHARACTERS:
        return wanted
    return f"{wanted[: MAX_KEY_CHARACTERS // 2]}~{fingerprint(wanted)}"
