"""Keeps an uploaded file while the user looks at what an import would do."""

import re
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from secrets import token_hex

from domain.errors import InputError
from domain.people.users import NotAllowed, User
from trueup.app.files import comparing, reading
from trueup.app.files.reading import ReadFile
from trueup.app.services import Services
from trueup.app.settings import for_display
from trueup.providers.files import CatalogFile, ReadOptions, ReviewSheet

KEPT_FOR = timedelta(hours=1)
KEPT_FILES = 5


@dataclass(frozen=True)
class UploadPreview:
    file: CatalogFile
    language: str  # that it will be taken to be in
    changes: comparing.Changes
    sign_of_another_catalog: str | None
    notices: tuple[str, ...]


def keep(services: Services, upload: Path) -> str:
    """Move the upload to where it waits, and return the token that finds it again."""
    folder, token = services.environment.home / "uploads", token_hex(16)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _remove_old(folder)
        shutil.move(upload, folder / token)
    except OSError as error:
        raise InputError(f"cannot keep the upload in {folder}: {error.strerror}") from None
    return token


def path_of(services: Services, token: str) -> Path:
    path = services.environment.home / "uploads" / token
    if not re.fullmatch(r"[0-9a-f]{32}", token) or not path.exists():
        raise InputError("that upload has been imported already, or has expired: upload it again")
    return path


def preview(
    services: Services, path: Path, file: CatalogFile, options: ReadOptions
) -> UploadPreview:
    """Say what importing the file, which was read from `path` with `options`, would do."""
    if found := reading.unexpected_language(services, file):
        # The language narrows the code pages, so the text may read otherwise now.
        again = reading.read_file(services, path, file.name, replace(options, language=found))
        file = again if isinstance(again, CatalogFile) else file
    settings = for_display(services)
    return UploadPreview(
        file,
        file.stated_language or settings.source_language,
        comparing.changes(services, file),
        comparing.sign_of_another_catalog(services, file),
        (*file.notices, *reading.languages_with_no_rows(file, settings.of(file.shop).targets)),
    )


def refuse_to_remove_more(services: Services, file: CatalogFile, agreed: int) -> None:
    """Another key or sheet, chosen after the preview, can leave far more products out."""
    gone = len(comparing.absent_ids(services, file, comparing.FILE_ORIGINS, file.shop))
    if gone > agreed:
        raise InputError(f"read this way, the file lacks {gone:,}, and not {agreed:,}: look again")


def _remove_old(folder: Path) -> None:
    with suppress(FileNotFoundError):  # another request is doing the same
        newest_first = sorted((each.stat().st_mtime, each) for each in folder.iterdir())[::-1]
        for place, (modified, path) in enumerate(newest_first, 1):
            if place >= KEPT_FILES or time.time() - modified > KEPT_FOR.total_seconds():
                path.unlink()


def refuse_unless_theirs(file: ReadFile, user: User) -> None:
    """A catalog brings text for the engine. Any other file must keep to the user's languages."""
    if isinstance(file, CatalogFile):
        if not user.may_start_bills:
            raise NotAllowed(f"{file.name} is a catalog, which only an admin can import")
        return
    if isinstance(file, ReviewSheet):
        user.refuse_other_languages((each.language for each in file.edits), file.name)
    else:
        user.refuse_other_languages(file.by_language, file.name)
