"""A selection in the address: it follows its user from page to page, and shows what is left."""

from typing import Any

from flask import Blueprint, abort, has_request_context, render_template, request, url_for
from werkzeug import Response

from domain.plurals import count
from trueup.app.people import launches
from trueup.app.people.launches import LaunchProgress
from trueup.app.sweep import cost
from trueup.web.context import SELECTING, catalog_selection, services, shown_settings, user
from trueup.web.notices import Notice, go_to

blueprint = Blueprint("launch", __name__, url_prefix="/catalog/ahead")
blueprint.add_app_template_global(catalog_selection)
blueprint.add_app_template_global(lambda: dict.fromkeys(SELECTING), "unselected")

FOLLOWS_TO = ("catalog.", "launch.", "review.", "editor.", "files.", "sentences.")


@blueprint.app_url_defaults
def keep_selection(endpoint: str, values: dict[str, Any]) -> None:
    if has_request_context() and endpoint.startswith(FOLLOWS_TO):
        for name in SELECTING:
            values.setdefault(name, request.args.get(name) or None)


@blueprint.app_template_global()
def launch_progress(language: str) -> LaunchProgress:
    return launches.progress(services(), catalog_selection(), language, shown_settings())


@blueprint.route("", methods=["GET", "POST"])
def ahead() -> str | Response:
    """Show what the selection's drafts would cost, and then let the sweep take them."""
    settings = shown_settings()
    ids = launches.drafts(services(), catalog_selection() or abort(404), settings)
    if request.method == "GET":
        found = cost.of_resources(services(), settings, ids, quick=True)
        return render_template("launch_ahead.html", drafts=len(ids), found=found)
    launches.translate_ahead(services(), ids, user().name)
    outcome = f"The sweep now translates {count(len(ids), 'draft')} ahead of launch."
    return go_to(url_for("catalog.show"), Notice(outcome))
