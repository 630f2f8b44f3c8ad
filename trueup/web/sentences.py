"""Sentences across the catalog: by reach, found by their words, replaced, and their history."""

from flask import Blueprint, abort, render_template, request, url_for
from werkzeug import Response

from domain.catalog.shops import shop_of
from domain.errors import InputError
from domain.field.submissions import NotTaken, Refusal
from domain.field.wordings import Change, Via
from domain.people.users import NotAllowed
from domain.plurals import count
from domain.review.replacing import pattern_for
from domain.review.rows import Row
from trueup.app.review import changes as history
from trueup.app.review import editor, searching
from trueup.app.review.browsing import PAGE_ROWS
from trueup.app.review.submitting import submit_one
from trueup.web import marks
from trueup.web.catalog import still_marking
from trueup.web.context import (
    catalog_selection,
    here,
    new_change,
    number,
    one_of,
    services,
    shown_settings,
    user,
)
from trueup.web.notices import Notice, Tone, go_to
from trueup.web.review import tabs

blueprint = Blueprint("sentences", __name__, url_prefix="/review")
for each in (marks.marked, marks.marks_of, marks.editable, marks.words):
    blueprint.add_app_template_global(each)

LONGEST_SEARCH = 200  # characters
CHANGES_A_PAGE, FEW = 25, 3  # and the sentences that are shown of each
# Whether each sends text, and whether it reaches every field.
ACTIONS = {
    "save": (True, True),
    "save_in_shop": (True, True),
    "save_here": (True, False),
    "back": (False, True),
    "back_here": (False, False),
}


@blueprint.get("/sentences")
def show() -> str:
    shown, words = tabs(), _typed("q").strip()
    language, after, selection = str(shown["language"]), number("after"), catalog_selection()
    if words:
        found = searching.search(services(), language, words, after, selection)
    elif "held" in request.args:
        found = searching.held(services(), language, after, selection)
    else:
        done = "done" in request.args
        found = searching.by_reach(services(), language, after, selection, corrected=done)
    return render_template(
        "sentences.html",
        **shown,
        found=found,
        search=words,
        pattern=pattern_for(words) if words else None,
        key_of=searching.key_of,
    )


@blueprint.route("/replace", methods=["GET", "POST"])
def replace() -> str | Response:
    language, words, by = _target(), _typed("q").strip(), _typed("by")
    if not words:
        raise InputError("type the words to replace first")
    if request.method != "POST":
        where = number("after"), catalog_selection()
        replacements, found = searching.preview(services(), language, words, by, *where)
        shown = {"replacements": replacements, "found": found, "search": words, "by": by}
        return render_template("replace.html", **tabs(language) | shown, key_of=searching.key_of)
    seen = dict(each.partition(":")[::2] for each in request.form.getlist("row"))
    if len(seen) > 5 * searching.MOST_REPLACED:
        abort(400, "Those are more sentences than a preview shows.")
    change = new_change(Via.REPLACE, f"“{words}” with “{by}”")
    done, left = searching.replace(services(), change, language, words, by, seen)
    outcome = f"Replaced in {count(done, 'sentence')}."
    if left:
        outcome += f" Left out {left:,} that had changed since the preview, or did not fit."
    notice = Notice(outcome, Tone.WARN if left else Tone.GOOD)
    return go_to(url_for(".changes", language=language), notice)


@blueprint.get("/changes")
def changes() -> str:
    shown, skip, row, more = tabs(), number("skip"), None, 0
    language, single = str(shown["language"]), history.by_id(services(), number("id"), user())
    if address := request.args.get("at"):
        row = editor.row_at(services(), language, address)
        found = history.of_row(services(), language, row)
    elif single:
        found = history.with_wordings(services(), single, language, skip, PAGE_ROWS)
        more = (skip + PAGE_ROWS) * (len(found[0].wordings) == PAGE_ROWS)
    else:
        latest = history.latest(services(), language, skip, CHANGES_A_PAGE + 1)
        found = history.with_wordings(services(), latest[:CHANGES_A_PAGE], language, 0, FEW)
        more = (skip + CHANGES_A_PAGE) * (len(latest) > CHANGES_A_PAGE)
    shown |= {"changes": found, "row": row, "single": single, "more": more, "few": FEW}
    return render_template("changes.html", **shown)


@blueprint.post("/changes")
def undo() -> Response:
    try:
        _undo()
    except InputError as refusal:
        return go_to(here(), Notice(f"Nothing was changed. {refusal}", Tone.BAD))
    return go_to(here(), Notice("Undone."))


@blueprint.route("/sentence", methods=["GET", "POST"])
def sentence() -> tuple[dict[str, object], int]:
    """Do what is asked to one row, and answer with the row as it then is."""
    language, address = _target(), request.values.get("at", "")
    answer: dict[str, object] = {}
    try:
        if request.method == "POST":
            answer = _act(language, editor.row_at(services(), language, address))
    except InputError as refusal:
        if not isinstance(refusal, NotTaken) or refusal.code is Refusal.UNSAFE:
            return {"problem": str(refusal)}, 422
        answer = {"problem": str(refusal), "overtaken": refusal.code is Refusal.OVERTAKEN}
    applying = still_marking()  # before the row is read, which may then be final
    try:
        row = editor.row_at(services(), language, address)
    except NotTaken:
        return answer, 409 if "problem" in answer else 200
    if answer.get("overtaken"):
        answer["problem"] = f"Someone changed it meanwhile to “{marks.words(row.text)}”."
    shown = {"language": language, "source_language": shown_settings().source_language}
    html = render_template("row.html", row=row, listed="listed" in request.values, **shown)
    return answer | {"html": html, "applying": applying}, 409 if "problem" in answer else 200


def _act(language: str, row: Row) -> dict[str, object]:
    action = one_of("action", [*ACTIONS, "undo"]) or abort(400)
    if action == "undo":
        _undo()
        return {"outcome": "Undone."}
    has_text, everywhere = ACTIONS[action]
    if not (has_text or (row.waits and row.suggestion)):  # a suggestion is paid for already
        user().refuse_to_give_back()
    text, seen = request.form.get("text", "") if has_text else None, request.form.get("seen", "")
    if row.whole and seen != row.version:  # its address holds no more than its place
        raise NotTaken(Refusal.OVERTAKEN)
    edit = row.edit(language, text, seen, everywhere=everywhere, in_shop=action == "save_in_shop")
    change = submit_one(services(), new_change(), edit)
    where = f" in {count(row.reach, 'field')}" if everywhere else " here"
    where = f" in the shop {its_shop(row)}" if edit.in_shop else where
    done = "Saved" if has_text else "Given back to the machine"
    return {"outcome": f"{done}{where * (row.reach > 1)}.", "change": str(change or "")}


@blueprint.app_template_global()
def its_shop(row: Row) -> str:
    """Return the name of the row's shop, if there are several."""
    return shop_of(row.at.place.key) if len(services().environment.shops) > 1 else ""


def _undo() -> None:
    """Undo the change that the form names."""
    id_ = number("change")
    if not (user().may_start_bills or any(map(may_undo, history.by_id(services(), id_, user())))):
        raise NotAllowed("You can undo only your own changes.")
    history.undo(services(), id_, user().name)


@blueprint.app_template_global()
def may_undo(change: Change) -> bool:
    """Undoing another's import can leave a whole catalog for the engine to translate."""
    is_theirs = change.by == user().name and all(map(user().works_in, change.language.split(",")))
    return user().may_start_bills or is_theirs


def _target() -> str:
    return one_of("language", shown_settings().targets) or abort(404)


def _typed(name: str) -> str:
    text = request.values.get(name, "")
    if len(text) > LONGEST_SEARCH:
        raise InputError(f"search and replace take at most {LONGEST_SEARCH} characters")
    return text
