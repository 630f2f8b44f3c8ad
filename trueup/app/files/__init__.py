"""Importing and exporting. The names here are for a command or a page to fill in, or to show."""

from trueup.providers.files import (
    CatalogFile,
    ColumnChoice,
    FileOutline,
    ReadOptions,
    Unreadable,
    read_glossary,
    using_temporary_folder,
)

__all__ = [
    "CatalogFile",
    "ColumnChoice",
    "FileOutline",
    "ReadOptions",
    "Unreadable",
    "read_glossary",
    "using_temporary_folder",
]
