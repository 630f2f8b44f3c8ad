"""The catalog in one language at a time, with its search, filters and paging in the address."""

from flask import Blueprint, render_template, request

from domain.catalog.kinds import CATEGORY_GROUP, describe
from trueup.app.people import launches
from trueup.app.review import browsing
from trueup.web.context import catalog_selection, number, one_of, services, shown_settings

blueprint = Blueprint("catalog", __name__)

CATEGORIES = "(categories)"  # in place of a status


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
    found = browsing.listing(services(), wanted, after=number("after"), before=number("before"))
    return {"wanted": wanted, "language": wanted.language, **vars(found)}
