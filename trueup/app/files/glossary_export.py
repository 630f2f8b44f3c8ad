"""Writes the glossary in the form that it is read in."""

from pathlib import Path

from domain.errors import InputError
from trueup.app import glossary
from trueup.app.files.exporting import refuse_to_lose_work
from trueup.app.services import Services
from trueup.ledger.database import Topic
from trueup.ledger.translation import exports
from trueup.providers.files import digest_of
from trueup.providers.files.glossary import write_glossary


def check(services: Services, path: Path, *, force: bool) -> None:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise InputError(f"the glossary is written as CSV: name it {path.with_suffix('.csv')}")
    if not force:
        refuse_to_lose_work(services, path)


def save(services: Services, path: Path) -> None:
    write_glossary(glossary.terms(services), path)
    if digest := digest_of(path):
        with services.database.write(Topic.SERVICE) as connection:
            exports.add(connection, digest)
