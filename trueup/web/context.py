"""What every view starts from: the services, the settings and the address's parameters."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from flask import current_app, g, request, url_for

from domain.catalog.resources import with_line_feeds
from domain.errors import InputError
from domain.field.wordings import Change, Via
from domain.people.launch import CatalogSelection, typed_selection
from domain.people.users import User
from domain.settings import SweepSettings
from trueup.app import settings
from trueup.app.files import using_temporary_folder
from trueup.app.services import Services
from trueup.app.shop import names

LARGEST_NUMBER = 2**62  # both databases hold it
SELECTING = ("category", "tag", "since", "shop")
UPLOAD_MEGABYTES = 100
UPLOAD_BYTES = UPLOAD_MEGABYTES * 2**20


def services() -> Services:
    found: Services = current_app.extensions["services"]
    return found


def user() -> User:
    """Whoever made the request. Only a public route may have nobody."""
    found: User = g.user
    return found


def shown_settings() -> SweepSettings:
    """With only the languages that the user works in."""
    stored = settings.for_display(services())
    return stored.in_languages(lambda codes: tuple(filter(user().works_in, codes)))


def shops() -> tuple[str, ...]:
    """Those in TRUEUP_SHOPS, even before a worker has run."""
    return names.follow(services(), is_worker=False).shops


def new_change(via: Via = Via.PAGE, about: str = "") -> Change:
    """Start the change that this request makes."""
    return Change(via, user().name, about)


def catalog_selection() -> CatalogSelection:
    category, tag, since, shop = (request.args.get(name, "") for name in SELECTING)
    return typed_selection([category], [tag], since, shop)


def number(name: str) -> int:
    """Zero when the parameter is absent or no number."""
    return min(max(request.values.get(name, 0, type=int), 0), LARGEST_NUMBER)


def one_of(name: str, allowed: Sequence[str], default: str = "") -> str:
    value = request.values.get(name, "")
    return value if value in allowed else default


def as_edited(text: str) -> str:
    """A textarea sends every line end as CRLF, and that is no edit."""
    return with_line_feeds(text).strip()


def here(**changes: object) -> str:
    """This address with some parameters changed. An empty one is left out."""
    parameters: dict[str, Any] = request.args.to_dict() | changes
    # url_for takes orders from names such as `_external`.
    kept = {name: value for name, value in parameters.items() if value and name.isalpha()}
    kept.pop("endpoint", None)
    return url_for(g.get("page") or str(request.endpoint), **kept | (request.view_args or {}))


@contextmanager
def uploaded_file() -> Iterator[tuple[Path, str]]:
    """Where the upload lies for now, and the name that its sender knows it by."""
    with using_temporary_folder:  # where a large request is kept
        upload = request.files.get("file")
    if not upload or not upload.filename:
        raise InputError("choose a file first")
    with TemporaryDirectory(prefix="trueup-") as folder:
        path = Path(folder, "upload")
        with using_temporary_folder:
            upload.save(path)
        yield path, upload.filename
