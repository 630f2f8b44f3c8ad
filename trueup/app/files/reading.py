"""Reads a file, and refuses a catalog that would spoil the stored one. Nothing is stored here."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from domain.catalog.resources import Origin
from domain.errors import InputError
from domain.languages import language_name, typed_language
from trueup.app.files import comparing
from trueup.app.services import Services
from trueup.app.settings import for_display
from trueup.app.shop import names
from trueup.ledger.shop import catalog as shop_catalog
from trueup.ledger.shop import record
from trueup.ledger.translation import column_choices
from trueup.providers.files import (
    CatalogFile,
    ColumnChoice,
    ReadOptions,
    ReviewSheet,
    SentenceFile,
    is_xml,
    other_language,
    read_catalog,
)

ReadFile = CatalogFile | ReviewSheet | SentenceFile


def read_file(
    services: Services, path: Path, name: str | None = None, options: ReadOptions | None = None
) -> ReadFile:
    """Read and check the whole file. Messages call it `name`."""
    options = options or ReadOptions()
    stated = options.language and typed_language(options.language)
    with services.database.read() as connection:
        remembered = tuple(ColumnChoice(*each) for each in column_choices.latest(connection))
    language = stated or for_display(services).source_language
    if is_xml(path, name or str(path)):
        from trueup.providers.files import sentence_file  # lxml is slow to import

        shown = for_display(services)
        return sentence_file.read(path, name or str(path), shown.source_language, shown.targets)

    options = replace(options, language=language, remembered=remembered)
    file = read_catalog(path, name, options)
    if not isinstance(file, CatalogFile):
        return file
    return replace(file, stated_language=stated).of_shop(names.known(services, options.shop))


def unexpected_language(services: Services, file: CatalogFile) -> str | None:
    """Return the file's language, if nobody has stated it and it is plainly not the source."""
    if file.stated_language:
        return None
    return other_language(file.resources, file.count, for_display(services).source_language)


def refuse_if_unfit(
    services: Services, file: CatalogFile, *, prune: bool = False, replacing: bool = False
) -> None:
    """Raise InputError if storing the file would mix two catalogs, or two source languages."""
    source = for_display(services).source_language
    if found := unexpected_language(services, file):
        raise InputError(
            f"{file.name} is in {language_name(found)}, but source_language is {source}: give "
            f"--from {found}, or --from {source} if it is {language_name(source)} after all"
        )
    _refuse_keys_of_live_shop(services, file)
    if not replacing and (sign := comparing.sign_of_another_catalog(services, file)):
        raise InputError(
            f"{sign}. Give it another TRUEUP_HOME, or give --replace to store it over that one"
        )
    if file.stated_language.partition("-")[0] not in ("", source.partition("-")[0]):
        staying = [origin for origin in Origin if origin.live or not prune]
        if others := len(comparing.absent_ids(services, file, staying)):
            raise InputError(
                f"{others:,} stored resources are not in {file.name}, and would be "
                f"taken for {language_name(file.stated_language)} too. Give the file another "
                "TRUEUP_HOME, remove them with `trueup import --prune`, or, if they are in that "
                f"language, first run `trueup settings source_language={file.stated_language}`"
            )


def languages_with_no_rows(file: CatalogFile, targets: Sequence[str]) -> Iterator[str]:
    """Say which languages cannot go back to Shopify, whose import takes only exported rows."""
    if file.languages and (lacking := [code for code in targets if code not in file.languages]):
        yield (
            f"{file.name} has rows for {', '.join(file.languages)} and none for "
            f"{', '.join(lacking)}, so a file for Shopify cannot hold that. Add the language "
            "in Shopify, under Settings > Languages, and export again"
        )


def _refuse_keys_of_live_shop(services: Services, file: CatalogFile) -> None:
    with services.database.read() as connection:
        origin = record.progress(connection, file.shop).origin
        if origin and (key := shop_catalog.shared_key(connection, origin, file.resources)):
            raise InputError(
                f"{key} is read from the live shop, and this file would replace its text. "
                "To work on the file, give it another TRUEUP_HOME or a --shop of its own"
            )
