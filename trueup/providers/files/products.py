"""What the readers of product files share: keys, statuses, categories, options and images."""

import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any
from unicodedata import normalize
from urllib.parse import unquote

from domain.catalog.resources import MAX_KEY_CHARACTERS, Kind, Resource, SourceText, fingerprint
from trueup.providers.files.problems import RowError
from trueup.providers.files.table import Row, Table

# A resource, after the number of the row that it starts on.
Found = tuple[int, Resource]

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


def bare_id(cell: str) -> str:
    """Strip the apostrophe that keeps a spreadsheet from reading digits as a number."""
    return cell[1:] if cell.startswith("'") and cell[1:].isdigit() else cell


def is_rounded(identifier: str) -> bool:
    """Whether a spreadsheet has made a long id into something like 8.00000E+12."""
    return _ROUNDED.fullmatch(identifier) is not None


def key_in(table: Table, row: Row, column: int) -> str:
    key = bare_id(row[column])
    if not key:
        raise table.error(row.number, f"{table.headings[column].strip()!r} is empty")
    if is_rounded(key):
        raise table.error(row.number, f"a spreadsheet has rounded the id to {key}: export it again")
    return key


def keyed(table: Table, rows: Iterable[Row], column: int) -> Iterator[tuple[str, Row]]:
    for row in rows:
        with table.problems:
            yield key_in(table, row, column), row


def duplicate(table: Table, what: str, key: str, row: Row, first: int) -> RowError:
    return table.error(row.number, f"duplicate {what} {key[:80]!r}, first on row {first}")


class UniqueKeys:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._rows: dict[str, int] = {}

    def add(self, key: str, row: Row) -> str:
        first = self._rows.setdefault(key, row.number)
        if first != row.number:
            raise duplicate(self._table, "id", key, row, first)
        return key


def status_named(cell: str) -> str | None:
    word = normalize("NFKC", cell).lower().removesuffix(".0").rstrip(".")
    return _STATUSES.get(word, word) or None


def published_status(table: Table, row: Row, column: int | None) -> str | None:
    """Read true or false. Any other word would become a status that no sweep takes."""
    status = status_named(row[column])
    if column is not None and status not in (None, "active", "draft"):
        heading = table.headings[column].strip()
        raise table.error(row.number, f"{heading!r} is {row[column][:30]!r}, not true or false")
    return status


def has_markup(text: str) -> bool:
    return _MARKUP.search(text) is not None


def with_categories(
    row: Row, key: str, texts: Iterable[SourceText], categories: Iterable[str], **more: Any
) -> Iterator[Found]:
    """Yield a product's categories, then the product. `more` are the rest of Resource's fields."""
    names = list(dict.fromkeys(filter(None, map(str.strip, categories))))
    for name in names:
        title = SourceText("title", name, context=CATEGORY_CONTEXT)
        yield row.number, Resource(Kind.CATEGORY, name, (title,))
    once_each = tuple({text.field: text for text in texts}.values())
    more |= {"category": ", ".join(names[:3]), "categories": tuple(names)}
    yield row.number, Resource(Kind.PRODUCT, key, once_each, **more)


def tags_in(row: Row, column: int | None) -> tuple[str, ...] | None:
    return None if column is None else tuple(filter(None, split(row[column], ",")))


def replaced(has_options: bool, has_images: bool) -> tuple[str, ...]:
    """List the kinds of field that a file has all of, so that any it lacks is gone."""
    return (OPTION,) * has_options + (IMAGE_ALT,) * has_images


def split(cell: str, separator: str) -> list[str]:
    """Split at each separator that has no backslash before it."""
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
