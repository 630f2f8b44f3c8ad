"""The catalog in one language at a time, and the work that can be started for a selection of it.

The search, the filters and the selection are in the address.
"""

from typing import Any

from flask import Blueprint, abort, has_request_context, render_template, request, url_for
from werkzeug import Response

from domain.catalog.kinds import CATEGORY_GROUP, describe
from domain.errors import InputError, ProviderError
from domain.field.wordings import Via
from domain.plurals import count
from trueup.app import marking
from trueup.app.people import launches
from trueup.app.review import browsing
from trueup.app.sweep import cost
from trueup.app.sweep.retranslating import Retranslation
from trueup.app.sweep.tick import read_settings
from trueup.web import context
from trueup.web.context import catalog_selection, number, one_of, services, shown_settings
from trueup.web.notices import Notice, Tone, go_to

blueprint = Blueprint("catalog", __name__)
blueprint.add_app_template_global(catalog_selection)
blueprint.add_app_template_global(lambda: dict.fromkeys(context.SELECTING), "unselected")

CATEGORIES = "(categories)"  # in place of a status
FOLLOWS_TO = ("catalog.", "review.", "editor.", "files.", "sentences.")
SAMPLED = 10


@blueprint.app_url_defaults
def keep_selection(endpoint: str, values: dict[str, Any]) -> None:
    """The selection follows its user from page to page."""
    if has_request_context() and endpoint.startswith(FOLLOWS_TO):
        for name in context.SELECTING:
            values.setdefault(name, request.args.get(name) or None)


@blueprint.app_template_global()
def launch_progress(language: str) -> launches.LaunchProgress:
    return launches.progress(services(), catalog_selection(), language, shown_settings())


@blueprint.app_template_global()
def still_marking() -> bool:
    return marking.owed(services()) > 0


@blueprint.get("/catalog")
def show() -> str:
    settings = shown_settings()
    status = request.args.get("status") or None
    wanted = browsing.Filter(
        one_of("language", settings.targets, next(iter(settings.targets), "")),
        one_of("state", browsing.STATES),
        CATEGORY_GROUP if status == CATEGORIES else status,
        request.args.get("q", "").strip(),
        catalog_selection(),
    )
    return render_template(
        "catalog.html",
        settings=settings,
        categories=CATEGORIES,
        describe=describe,
        suggestions=launches.suggestions(services()),
        **vars(browsing.catalog(services())),
        **listing(wanted),
    )


def listing(wanted: browsing.Filter) -> dict[str, object]:
    """Return what `listing.html` shows."""
    page = browsing.page(services(), wanted, after=number("after"), before=number("before"))
    lines = browsing.listed(services(), page.ids, wanted.language)
    return {"wanted": wanted, "language": wanted.language, "page": page, "lines": lines}


@blueprint.route("/catalog/ahead", methods=["GET", "POST"])
def ahead() -> str | Response:
    """Show what the selection's drafts would cost, and then let the sweep take them."""
    settings = shown_settings()
    ids = launches.drafts(services(), catalog_selection() or abort(404), settings)
    if request.method != "POST":
        found = cost.of_resources(services(), settings, ids, quick=True)
        return render_template("launch_ahead.html", drafts=len(ids), found=found)
    launches.translate_ahead(services(), ids, context.user().name)
    outcome = f"The sweep now translates {count(len(ids), 'draft')} ahead of launch."
    return go_to(url_for(".show"), Notice(outcome))


@blueprint.route("/retranslate", methods=["GET", "POST"])
def retranslate() -> str | Response:
    """Show what redoing the machine's text would cost, or a sample of it, and then start."""
    settings, language = read_settings(services()), request.args.get("language", "")
    if language not in settings.targets:
        abort(404)
    narrowed, compared = settings.in_languages(lambda _: (language,)), None
    work = Retranslation(services(), narrowed, catalog_selection())
    if request.method == "POST" and "sample" in request.form:
        try:
            compared = work.sample(SAMPLED)
        except (InputError, ProviderError) as error:
            return go_to(context.here(), Notice(str(error), Tone.BAD))
    elif request.method == "POST":
        fields = work.start(context.new_change(Via.RETRANSLATE, str(work.selection)))
        what = "the machine’s text" if still_marking() else count(fields, "field")
        said = f"The sweep will redo {what}. You can undo that under Changes."
        said = said if fields or still_marking() else "There is no machine text left to redo."
        return go_to(url_for(".show", language=language), Notice(said))
    found = work.cost(quick=True)
    return render_template("retranslate.html", found=found, language=language, compared=compared)
