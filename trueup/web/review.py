"""The queue of text that waits for a person, and the jobs that keep failing."""

from flask import Blueprint, redirect, render_template, url_for
from werkzeug import Response

from trueup.app.review import browsing
from trueup.web.catalog import listing
from trueup.web.context import catalog_selection, one_of, services, shown_settings

blueprint = Blueprint("review", __name__, url_prefix="/review")


@blueprint.get("")
def queue() -> str | Response:
    shown = tabs()
    language = str(shown["language"])
    if first := browsing.next_in_review(services(), language, catalog_selection()):
        return redirect(url_for("editor.show", language=language, id_=first))
    return render_template("review_empty.html", **shown)


@blueprint.get("/failing")
def failing() -> str:
    language = _language(browsing.queue(services()).failing)
    shown = tabs(language) | listing(browsing.Filter(language, browsing.FAILING))
    return render_template("review_failing.html", **shown)


def tabs(language: str = "") -> dict[str, object]:
    """Return what the tabs at the top of every review page show."""
    settings, counts = shown_settings(), browsing.queue(services())
    return vars(counts) | {
        "targets": settings.targets,
        "source_language": settings.source_language,
        "language": language or _language(counts.waiting),
    }


def _language(counts: dict[str, int]) -> str:
    """The one asked for, or else the first that has anything to show."""
    targets = shown_settings().targets
    return one_of("language", targets, next(filter(counts.get, targets), "".join(targets[:1])))
