"""What publishing would write to the live shop, and taking a language out of it again."""

from datetime import timedelta

from flask import Blueprint, render_template, request, url_for
from werkzeug import Response

from domain.people.launch import CatalogSelection
from domain.plurals import count
from trueup.app.shop.preview import preview
from trueup.app.shop.unpublishing import Withdrawal, left_behind, withdrawal
from trueup.web.context import services, shops, shown_settings, user
from trueup.web.notices import Notice, Tone, go_to

blueprint = Blueprint("publish", __name__)

RESOURCES_SHOWN, FIELDS_SHOWN = 20, 50
LONGEST_REQUEST = timedelta(seconds=20)


@blueprint.get("/publish")
def show() -> str:
    found = preview(services(), request.args.get("shop"))
    writes, summary = found.first(FIELDS_SHOWN)
    return render_template("publish.html", **vars(found) | {"writes": writes}, summary=summary)


@blueprint.get("/unpublish")
def offer_withdrawal() -> str:
    found = _withdrawal()
    writes, has_more = list(found.preview(RESOURCES_SHOWN)), len(found.resources) > RESOURCES_SHOWN
    shown = {"found": found, "writes": writes, "has_more": has_more, "offers": _offers(found)}
    return render_template("unpublish.html", **shown, has_several=len(shops()) > 1)


@blueprint.post("/unpublish")
def withdraw() -> Response:
    found = _withdrawal()
    left = found.carry_out(user().name, allowance=LONGEST_REQUEST)
    outcome = f"Removed {count(found.removed, 'field')} from the shop."
    if not (left or found.errors):
        return go_to(next(iter(_offers(found).values()), url_for("settings.show")), Notice(outcome))
    if found.errors:
        outcome += f" The shop refused {len(found.errors):,}, such as {found.errors[0]}."
    if left:
        outcome += f" {left:,} more resources are left: remove again, or run `trueup unpublish`."
    return go_to(request.full_path, Notice(outcome, Tone.WARN))


def _withdrawal() -> Withdrawal:
    selection = CatalogSelection(shop=request.args.get("shop", ""))
    return withdrawal(services(), request.args.get("to", ""), selection)


def _offers(found: Withdrawal) -> dict[str, str]:
    """Return the address for each other shop that shows these languages, and has dropped them."""
    earlier = shown_settings().in_languages(lambda _: tuple(found.languages))
    return {
        name: url_for(".offer_withdrawal", to=left, shop=name)
        for name, left in left_behind(services(), earlier)
        if name != found.shop.name
    }
