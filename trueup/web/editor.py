"""One product in one language: sentence beside sentence, or a field's markup for who wants it."""

from urllib.parse import urlsplit

from flask import Blueprint, abort, make_response, redirect, render_template, request, url_for
from werkzeug import Response

from domain.errors import InputError
from domain.field.approving import Approval
from domain.field.submissions import FieldEdit, NotTaken, Refusal
from domain.languages import language_name
from domain.plurals import count
from domain.review.rows import FieldRows
from trueup.app.people import users
from trueup.app.review import browsing, editor
from trueup.app.review.submitting import submit_one
from trueup.web import guard, preview
from trueup.web.context import (
    LARGEST_NUMBER,
    as_edited,
    catalog_selection,
    new_change,
    one_of,
    services,
    shown_settings,
    user,
)
from trueup.web.notices import Notice, Tone, go_to
from trueup.web.review import tabs

blueprint = Blueprint(
    "editor", __name__, url_prefix=f"/review/<language>/<int(max={LARGEST_NUMBER}):id_>"
)
for each in (preview.rendered, preview.readable, preview.difference):
    blueprint.add_app_template_global(each)

FIELD_ACTIONS = {
    "accept": "The field is approved as it stands.",
    "suggestion": "The field now has the suggestion.",
    "back": "The field is the machine’s again.",
}


@blueprint.get("")
def show(language: str, id_: int, refusal: InputError | None = None) -> Response:
    opened, following = _open(language, id_), _next(language, after=id_)
    page = render_template(
        "review.html",
        **vars(opened) | tabs(language),
        previous=_next(language, before=id_),
        following=None if following == id_ else following,
        fields=editor.fields(services(), opened.item, language),
        others=others(language, id_)["others"],
        refusal=refusal,
    )
    response = make_response(page, 409 if refusal else 200)
    if picture := opened.item.picture:
        guard.allow_pictures(response, "{0.scheme}://{0.netloc}".format(urlsplit(picture)))
    return response


@blueprint.get("/others")
def others(language: str, id_: int) -> dict[str, str]:
    """An open editor asks every few seconds, which also tells the others of it."""
    if language not in shown_settings().targets:
        abort(404)
    there = users.visit(services(), user(), id_, language)
    names = [
        name if code == language else f"{name} ({language_name(code)})" for name, code in there
    ]
    verb = "has" if len(names) == 1 else "have"
    return {"others": f"{', '.join(names)} {verb} this open too." if names else ""}


@blueprint.post("")
def approve(language: str, id_: int) -> Response:
    item = _open(language, id_).item
    try:
        taken, left = editor.approve(
            services(), new_change(), language, id_, request.form.getlist("seen")
        )
    except NotTaken as refusal:
        return show(language, id_, refusal)
    following = id_ if "stay" in request.form else _next(language, after=id_)
    onward = url_for("review.queue", language=language)
    onward = url_for(".show", language=language, id_=following) if following else onward
    done = f"Approved {count(taken, 'field')} of “{item.title}”."
    if left:
        return go_to(onward, Notice(f"{done} {count(left, 'field')} stayed in review.", Tone.WARN))
    # A second click finds nothing left to approve, which is no news.
    return go_to(onward, Notice(done)) if taken else redirect(onward, 303)


@blueprint.post("/field")
def act_on_field(language: str, id_: int) -> Response:
    every = editor.fields(services(), _open(language, id_).item, language)
    action, seen = one_of("action", list(FIELD_ACTIONS)) or abort(400), request.form.get("seen", "")
    try:
        if action == "back":
            user().refuse_to_give_back()
        if action == "accept":
            editor.approve(services(), new_change(), language, id_, [seen], Approval.IN_EDITOR)
        elif field := next((each for each in every if each.version == seen), None):
            _submit(field, language, (field.suggestion or "") if action == "suggestion" else None)
        else:
            raise NotTaken(Refusal.OVERTAKEN, editor.CHANGED_MEANWHILE)
    except InputError as refusal:
        return show(language, id_, refusal)
    outcome = Notice(f"{FIELD_ACTIONS[action]} Changes can undo it.")
    return go_to(url_for(".show", language=language, id_=id_), outcome)


@blueprint.route("/markup/<name>", methods=["GET", "POST"])
def markup(language: str, id_: int, name: str) -> Response:
    every = editor.fields(services(), _open(language, id_).item, language)
    field = next((each for each in every if each.id == name), None) or abort(404)
    text, refusal = as_edited(request.form.get("text", field.text)), None
    if "save" in request.form:
        try:
            _save(field, language, text)
        except InputError as error:
            refusal = error
        else:
            return go_to(url_for(".show", language=language, id_=id_), Notice("Saved the field."))
    overtaken = isinstance(refusal, NotTaken) and refusal.code is not Refusal.UNSAFE
    seen = field.version if overtaken else request.form.get("seen", field.version)
    shown = {"field": field, "text": text, "seen": seen, "overtaken": overtaken}
    page = render_template("review_markup.html", **tabs(language) | shown, refusal=refusal)
    return make_response(page, 409 if overtaken else 422 if refusal else 200)


def _save(field: FieldRows, language: str, text: str) -> None:
    if request.form.get("seen") != field.version:
        raise NotTaken(Refusal.OVERTAKEN, editor.CHANGED_MEANWHILE)
    if text == as_edited(field.text):
        raise InputError("The text is as it was.")
    _submit(field, language, text)


def _submit(field: FieldRows, language: str, text: str | None) -> None:
    place, source = field.field.place, field.field.cut.fingerprint
    edit = FieldEdit(
        language=language, text=text, seen=field.seen, everywhere=False, place=place, source=source
    )
    submit_one(services(), new_change(), edit)


def _open(language: str, id_: int) -> browsing.ListedResource:
    found = browsing.listed(services(), [id_], language)
    return found[0] if found and language in shown_settings().targets else abort(404)


def _next(language: str, **where: int) -> int | None:
    return browsing.next_in_review(services(), language, catalog_selection(), **where)
