"""What people add to ad spend: files from other networks, and groups."""

import re
from functools import partial
from typing import Any

from flask import Blueprint, render_template, request, url_for
from werkzeug import Response

from domain.errors import InputError
from domain.spend.values import ALL_TIME, from_micros, label
from trueup.app.files import Unreadable, uploads
from trueup.app.spend import groups as spend_groups
from trueup.app.spend import importing, overview
from trueup.web.context import one_of, services, uploaded_file, user
from trueup.web.notices import Notice, go_to
from trueup.web.spend_period import typed_day

blueprint = Blueprint("spend_setup", __name__, url_prefix="/spend")

Page = Response | str | tuple[str, int]
NO_COLUMN = "-"


@blueprint.get("/import")
def files(refusal: InputError | None = None) -> str:
    imported = overview.imported(services())
    return render_template("spend_import.html", imported=imported, label=label, refusal=refusal)


@blueprint.post("/import")
def upload() -> Page:
    """Show what the file would store. Store it only if that is what the user last saw."""
    form = request.form
    token, name = form.get("token", ""), form.get("name", "")
    try:
        if not token:
            with uploaded_file() as (path, name):
                token = uploads.keep(services(), path)
        path = uploads.path_of(services(), token)
    except InputError as refusal:
        return files(refusal), 422
    chosen = {role: form.get(f"column_{role}", "") for role in importing.HEADINGS}
    options = importing.SpendFileOptions(
        {
            role: "" if heading == NO_COLUMN else heading
            for role, heading in chosen.items()
            if heading
        },
        date_order=one_of("date_order", ("dmy", "mdy", "ymd")),
        decimal=one_of("decimal", (".", ",")),
        **{each: form.get(each, "").strip() for each in ("currency", "sheet", "encoding")},
    )
    first, last = (typed_day(form.get(end, "")) for end in ("from", "to"))
    whose = form.get("network", ""), form.get("account", "")
    page = partial(render_template, "spend_preview.html", token=token, name=name, chosen=chosen)
    try:
        found = importing.plan(services(), path, name, options, *whose, first, last)
    except InputError as refusal:
        outline = refusal.outline if isinstance(refusal, Unreadable) else None
        return page(refusal=InputError(_without_flags(refusal)), outline=outline), 422
    if form.get("action") != "import" or form.get("seen") != str(found):
        notes = map(_without_flags, found.notes)
        return page(found=found, outline=found.file.outline, notes=notes, from_micros=from_micros)
    importing.apply(services(), found, user().name)
    path.unlink(missing_ok=True)
    shown: dict[str, Any] = {"from": found.span.first, "to": found.span.last}
    return go_to(url_for("spend.show", **shown), Notice(f"Stored {found}."))


@blueprint.post("/forget")
def forget() -> Response:
    whose = request.form.get("network", ""), request.form.get("account", "")
    said = importing.forget(services(), *whose, ALL_TIME, user().name)
    return go_to(url_for(".files"), Notice(said))


@blueprint.get("/groups")
def groups(refusal: InputError | None = None) -> str:
    known = [each for each in overview.setup(services()).accounts if not each.no_spend]
    found = spend_groups.read(services())
    return render_template(
        "spend_groups.html", groups=found, accounts=known, label=label, refusal=refusal
    )


@blueprint.post("/groups")
def save_group() -> Page:
    form, name = request.form, request.form.get("name", "")
    try:
        if "remove" in form:
            spend_groups.remove(services(), name, user().name)
        else:
            patterns = form.get("campaigns", "").splitlines()
            spend_groups.save(services(), name, form.getlist("account"), patterns, user().name)
    except InputError as refusal:
        return groups(refusal), 422
    return go_to(url_for(".groups"), Notice(f"{'Removed' if 'remove' in form else 'Saved'} {name}"))


def _without_flags(message: object) -> str:
    """The form has a field for each of the command's options."""
    return re.sub(r" \(--[^)]*\)", "", str(message))
