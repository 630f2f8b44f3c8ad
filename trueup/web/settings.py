"""The settings form. It saves only what its user changed, so it undoes nobody else's change."""

import re
from dataclasses import dataclass
from typing import Literal, get_args, get_origin
from urllib.parse import urlencode

from flask import Blueprint, abort, render_template, request, url_for
from msgspec.inspect import IntType, type_info
from werkzeug import Response

from domain.errors import InputError
from domain.settings import FIELDS, PER_SHOP, InvalidSetting, ReviewPolicy, as_typed
from trueup.app import bills
from trueup.app import settings as operations
from trueup.app.shop import unpublishing
from trueup.web.context import services, shops, shown_settings, user
from trueup.web.notices import Notice, go_to
from trueup.web.setting_words import SECTIONS

blueprint = Blueprint("settings", __name__)

LABELS = {key: label for words in SECTIONS.values() for key, (label, _) in words.items()}
SWITCH = ("true", "false")
BY_LANGUAGE = "by language"


@dataclass(frozen=True)
class Control:
    value: str
    was: str  # when the form was opened
    choices: tuple[str, ...]
    problem: InvalidSetting | None
    is_whole: bool
    shared: str  # the value for a shop that has none of its own
    shops_with_own: list[str]

    @property
    def by_language(self) -> list[str]:
        """The entries of a choice that is made for each language: `de`, or `de:always`."""
        is_plain = not self.choices or self.value in self.choices
        return [] if is_plain else re.findall(r"[^,; ]+", self.value)

    @property
    def is_switch(self) -> bool:
        return self.choices == SWITCH and bool(self.value)


@blueprint.get("/settings")
def show() -> str:
    return _form()


@blueprint.post("/settings")
def save() -> Response | tuple[str, int]:
    changed, shop, earlier = _changed(), _shop(), operations.for_display(services())
    try:
        # A confirmation holds only for the values whose cost was shown.
        shown = request.form.get("cost_shown") == urlencode(changed)
        if not shown and (bill := bills.of_change(services(), changed, shop)):
            return _form(bill=bill), 200
        operations.save(services(), changed, user().name, shop)
    except InputError as refusal:
        return _form(refusal), 422
    outcome = (
        f"Saved: {'; '.join(LABELS[key] for key in changed)}."
        if changed
        else "Nothing was changed."
    )
    for name, left in unpublishing.left_behind(services(), earlier):
        return go_to(url_for("publish.offer_withdrawal", to=left, shop=name), Notice(outcome))
    return go_to(url_for(".show", shop=shop or None), Notice(outcome))


def _shop() -> str:
    """The shop whose own settings the form has. With none, it has the shared ones."""
    shop = request.args.get("shop", "")
    return shop if shop in ("", *shops()) else abort(404)


def _changed() -> dict[str, str]:
    """A switch sends "false", and then "true" if it is on."""
    typed = {key: request.form.getlist(key)[-1] for key in FIELDS if key in request.form}
    if typed.get("review") == BY_LANGUAGE:
        typed["review"] = "; ".join(request.form.getlist("review.each"))
    if typed.get("publish") == "true" and (offered := request.form.getlist("publish.offered")):
        ticked = request.form.getlist("publish.only")
        if ticked != offered or request.form.get("was.publish") not in SWITCH:
            typed["publish"] = ",".join(ticked) or "false"
    changed = {key: text for key, text in typed.items() if text != request.form.get(f"was.{key}")}
    return changed | dict.fromkeys(request.form.getlist("follow"), operations.SHARED)


def _form(refusal: InputError | None = None, bill: bills.Bill | None = None) -> str:
    shop, changed, settings = _shop(), _changed(), shown_settings()
    values, malformed = operations.current(services(), shop)
    problems = {problem.key: problem for problem in malformed if problem.shop in ("", shop)}
    # Its default is not offered for a malformed value: a mistyped budget must not become one.
    stored = {key: "" if key in problems else as_typed(value) for key, value in values.items()}
    if isinstance(refusal, InvalidSetting):
        problems[refusal.key] = refusal
    controls = {
        key: Control(
            value=text if key in request.form.getlist("follow") else changed.get(key, text),
            was=text,
            choices=_choices(key),
            problem=problems.get(key),
            is_whole=isinstance(type_info(FIELDS[key].type), IntType),
            shared=as_typed(getattr(settings, key, "")),
            shops_with_own=settings.shops_with_own(key),
        )
        for key, text in stored.items()
        if key in PER_SHOP or not shop
    }
    named = isinstance(refusal, InvalidSetting) and refusal.key
    return render_template(
        "settings.html",
        sections=SECTIONS,
        controls=controls,
        shop=shop,
        shops=shops(),
        targets=(settings.of(shop) if shop else settings).targets,
        by_language=BY_LANGUAGE,
        bill=bill,
        changed=urlencode(changed),
        refusal=f"{LABELS[named]}: {problems[named].reason}" if named else refusal,
        open_advanced=(refusal and not named)
        or SECTIONS["Advanced"].keys() & {*problems, *changed},
    )


def _choices(key: str) -> tuple[str, ...]:
    kind = {"publish": bool, "review": ReviewPolicy}.get(key, FIELDS[key].type)
    return SWITCH if kind is bool else get_args(kind) if get_origin(kind) is Literal else ()
