"""One product in one language: sentence beside sentence, or a field's markup for who wants it."""

from urllib.parse import urlsplit

from flask import Blueprint, abort, make_response, redirect, render_template, request, url_for
from werkzeug import Response

from domain.errors import InputError
from domain.plurals import count
from domain.review.rows import FieldRows
from domain.review.selection import mark
from domain.translation.edit import Edit
from trueup.app.review import approving as review
from trueup.app.review import browsing, editor
from trueup.web import guard, preview
from trueup.web.context import LARGEST_NUMBER, as_edited, one_of, services, shown_settings
from trueup.web.notices import Notice, Tone, go_to
from trueup.web.review import tabs

blueprint = Blueprint(
    "editor", __name__, url_prefix=f"/review/<language>/<int(max={LARGEST_NUMBER}):id_>"
)
for each in (preview.rendered, preview.readable, preview.difference):
    blueprint.add_app_template_global(each)

FIELD_ACTIONS = {
    "accept": (editor.accept, "The field is approved as it stands."),
    "suggestion": (editor.use_suggestion, "The field now has the suggestion. Changes can undo it."),
    "back": (editor.give_back, "The next sweep translates the field. Changes can undo it."),
}


@blueprint.get("")
def show(language: str, id_: int, refusal: InputError | None = None) -> Response:
    opened = _open(language, id_)
    page = render_template(
        "review.html",
        **vars(opened) | tabs(language),
        mark=mark(opened.item),
        fields=editor.fields(services(), opened.item, language),
        refusal=refusal,
    )
    response = make_response(page, 409 if refusal else 200)
    if picture := opened.item.picture:
        guard.allow_pictures(response, "{0.scheme}://{0.netloc}".format(urlsplit(picture)))
    return response


@blueprint.post("")
def approve(language: str, id_: int) -> Response:
    item = _open(language, id_).item
    try:
        taken, left = editor.approve(services(), language, id_, request.form.getlist("seen"))
    except editor.Overtaken as refusal:
        return show(language, id_, refusal)
    stay = "stay" in request.form
    following = id_ if stay else browsing.next_in_review(services(), language, id_)
    onward = url_for("review.queue", language=language)
    onward = url_for(".show", language=language, id_=following) if following else onward
    done = f"Approved {count(taken, 'field')} of “{item.title}”."
    if left:
        return go_to(onward, Notice(f"{done} {count(left, 'field')} stayed in review.", Tone.WARN))
    # A second click finds nothing left to approve, which is no news.
    return go_to(onward, Notice(done)) if taken else redirect(onward, 303)


@blueprint.post("/field")
def act_on_field(language: str, id_: int) -> Response:
    _open(language, id_)
    act, outcome = FIELD_ACTIONS[one_of("action", list(FIELD_ACTIONS)) or abort(400)]
    try:
        act(services(), language, id_, request.form.get("seen", ""))
    except InputError as refusal:
        return show(language, id_, refusal)
    return go_to(url_for(".show", language=language, id_=id_), Notice(outcome))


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
    overtaken = isinstance(refusal, editor.Overtaken)
    seen = field.version if overtaken else request.form.get("seen", field.version)
    shown = {"field": field, "text": text, "seen": seen, "overtaken": overtaken}
    page = render_template("review_markup.html", **tabs(language) | shown, refusal=refusal)
    return make_response(page, 409 if overtaken else 422 if refusal else 200)


def _save(field: FieldRows, language: str, text: str) -> None:
    if request.form.get("seen") != field.version:
        raise editor.Overtaken(editor.CHANGED_MEANWHILE)
    if text == as_edited(field.text):
        raise InputError("The text is as it was.")
    item, source = field.item, field.item.fingerprints[field.name]
    edit = Edit(item.kind, item.key, field.name, language, text, source, everywhere=False)
    review.save_edits(services(), item, language, [edit])


def _open(language: str, id_: int) -> browsing.Opened:
    opened = browsing.open_resource(services(), language, id_)
    return opened if opened and language in shown_settings().targets else abort(404)
