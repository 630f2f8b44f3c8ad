"""Writes the glossary in the form that it is read in."""

from pathlib import Path

from domain.errors import InputError
from trueup.app import glossary
from trueup.app.files.exporting import refuse_to_lose_work, remember
from trueup.app.services import Services
from trueup.providers.files.glossary import write_glossary


def check(services: Services, path: Path, *, force: bool) -> None:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise InputError(f"the glossary is written as CSV: name it {path.with_suffix('.csv')}")
    if not force:
        refuse_to_lose_work(services, path)


def save(services: Services, path: Path) -> None:
    write_glossary(glossary.terms(services), path)
    remember(services, path)
