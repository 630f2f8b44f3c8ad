"""Reads catalogs, glossaries and review sheets, and writes exports."""

from trueup.providers.files.catalog import CatalogFile, read_catalog
from trueup.providers.files.export import ExportFormat, digest_of, write_export, write_sentences
from trueup.providers.files.glossary import read_glossary
from trueup.providers.files.language import other_language
from trueup.providers.files.layout import ColumnChoice
from trueup.providers.files.opening import FileOutline, ReadOptions, Unreadable, is_xml
from trueup.providers.files.review_sheet import ReviewSheet
from trueup.providers.files.spool import using_temporary_folder
from trueup.providers.files.units import OutgoingUnit, SentenceFile

__all__ = [
    "CatalogFile",
    "ColumnChoice",
    "ExportFormat",
    "FileOutline",
    "OutgoingUnit",
    "ReadOptions",
    "ReviewSheet",
    "SentenceFile",
    "Unreadable",
    "digest_of",
    "is_xml",
    "other_language",
    "read_catalog",
    "read_glossary",
    "using_temporary_folder",
    "write_export",
    "write_sentences",
]
