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
    shown = tabs(counted="failing")
    shown |= listing(browsing.Filter(str(shown["language"]), browsing.FAILING))
    return render_template("review_failing.html", **shown)


def tabs(language: str = "", counted: str = "waiting") -> dict[str, object]:
    """Return what the tabs at the top of every review page show.

    The language is the one asked for, or else the first that has any of what is `counted`.
    """
    settings, (waiting, failing) = shown_settings(), browsing.queue(services())
    targets, counts = settings.targets, {"waiting": waiting, "failing": failing}
    first = next(filter(counts[counted].get, targets), "".join(targets[:1]))
    return {
        **counts,
        "targets": targets,
        "source_language": settings.source_language,
        "language": language or one_of("language", targets, first),
    }
