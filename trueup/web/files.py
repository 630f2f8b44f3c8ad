"""Uploading a catalog or a review sheet, and downloading an export."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Blueprint, render_template, request, send_file
from werkzeug import Response

from domain.catalog.resources import Origin
from domain.errors import InputError
from domain.field.states import typed_states
from trueup.app.files import (
    CatalogFile,
    ColumnChoice,
    FileOutline,
    ReadOptions,
    Unreadable,
    exporting,
    uploads,
)
from trueup.app.files.importing import ImportResult, import_file
from trueup.app.files.reading import ReadFile, read_file
from trueup.web.context import (
    catalog_selection,
    one_of,
    services,
    shops,
    shown_settings,
    uploaded_file,
    user,
)
from trueup.web.errors import mendable

blueprint = Blueprint("files", __name__)

Page = str | tuple[str, int]
KEY, LEFT_OUT = "*key", "-"  # no field has such a name
ROLES = {KEY: "The key", "title": "The title", "description": "The description", "": "Other text"}


@blueprint.get("/catalog/files")
def show(imported: ImportResult | None = None, refusal: InputError | None = None) -> str:
    origins = exporting.origins(services())
    return render_template(
        "files.html",
        settings=shown_settings(),
        has_catalog=bool(origins),
        has_shopify_ids=Origin.SHOPIFY_TRANSLATIONS in origins,
        imported=imported,
        refusal=refusal,
    )


@blueprint.post("/catalog/files")
def upload() -> Page:
    """Show what the file would change."""
    with uploaded_file() as (path, name):
        token = uploads.keep(services(), path)
    return _read(token, name, ReadOptions(), confirmed=False)


@blueprint.post("/catalog/import")
def decide() -> Page:
    """Read a waiting upload as the form says, and import it or show it again."""
    form = request.form
    language, encoding, sheet = (form.get(name, "") for name in ("language", "encoding", "sheet"))
    shows_these_columns = "columns_of" in form and sheet in ("", form["columns_of"])
    columns = _chosen_columns() if shows_these_columns else None
    shop = form.get("shop", "")
    options = ReadOptions(language.strip(), encoding.strip(), sheet, columns, shop=shop)
    confirmed = form.get("action") == "import"
    return _read(form.get("token", ""), form.get("name", ""), options, confirmed=confirmed)


def _chosen_columns() -> ColumnChoice:
    chosen = list(zip(request.form.getlist("heading"), request.form.getlist("role"), strict=False))
    key = next((heading for heading, role in chosen if role == KEY), "")
    texts = {heading: role for heading, role in chosen if role not in (KEY, LEFT_OUT)}
    return ColumnChoice(key, texts)


@blueprint.errorhandler(InputError)
def refused(refusal: InputError) -> Page | Response:
    try:
        return show(refusal=refusal), 422
    except InputError:  # the address itself is at fault
        return mendable(refusal)


def _read(token: str, name: str, options: ReadOptions, *, confirmed: bool) -> Page:
    """Answer with the page itself, since a file's notices are too long for a cookie."""
    path = uploads.path_of(services(), token)
    shown = {"token": token, "name": name, "settings": shown_settings()}
    page = partial(
        render_template, "upload.html", **shown, options=options, roles=ROLES, shops=shops()
    )
    try:
        file = read_file(services(), path, name, options)
        uploads.refuse_unless_theirs(file, user())
    except InputError as refusal:
        if not user().may_start_bills:  # that page is for choosing a catalog's columns
            raise
        outline = refusal.outline if isinstance(refusal, Unreadable) else FileOutline()
        return page(refusal=refusal, outline=outline, choice=options.columns or ColumnChoice()), 422
    if not isinstance(file, CatalogFile):
        if confirmed:
            return show(imported=_import(file, path))
        edits = import_file(services(), file, dry_run=True)
        return render_template("upload_edits.html", preview=edits, **shown)
    page, problem = partial(page, file=file, choice=file.choice), None
    if len(shops()) > 1 and not options.shop:
        return page(asks_for_shop=True, outline=file.outline)
    if confirmed:
        try:
            return show(imported=_import(file, path))
        except InputError as refusal:
            problem = refusal
    preview = uploads.preview(services(), path, file, options)
    html = page(refusal=problem, preview=preview, outline=preview.file.outline)
    return html, 422 if problem else 200


def _import(file: ReadFile, path: Path) -> ImportResult:
    prune, replacing = "prune" in request.form, "replace" in request.form
    if prune and isinstance(file, CatalogFile):
        uploads.refuse_to_remove_more(services(), file, request.form.get("prune", 0, int))
    imported = import_file(services(), file, prune=prune, replacing=replacing, by=user().name)
    path.unlink(missing_ok=True)
    return imported


@blueprint.get("/catalog/export")
def download() -> Response:
    asked, language = one_of("format", exporting.FORMATS, "csv"), request.args.get("language")
    states = typed_states(request.args.get("state", ""))
    languages = [code for code in shown_settings().targets if code == language or not language]
    with TemporaryDirectory(prefix="trueup-") as folder:
        path = exporting.export_for_download(
            services(), Path(folder), asked, languages, states, catalog_selection()
        )
        # It opens the file now, so the download outlives the folder.
        return send_file(path, as_attachment=True, conditional=False, etag=False)
