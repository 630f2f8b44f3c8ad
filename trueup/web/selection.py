"""What can be done to the ticked rows. Each action first shows what it would cost or change."""

import re

from flask import Blueprint, abort, render_template, request, url_for
from werkzeug import Response

from domain.plurals import count
from domain.review.selection import Action, Selection, mark
from domain.sweep.tick import Reason
from trueup.app.review import selection
from trueup.app.review.browsing import PAGE_ROWS
from trueup.app.sweep.reasons import explain
from trueup.app.sweep.tick import read_settings
from trueup.web.context import new_change, one_of, services
from trueup.web.notices import Notice, Tone, go_to

blueprint = Blueprint("selection", __name__)

_OUR_LISTS = re.compile(r"/(?:catalog|review)[!-~]*")


@blueprint.post("/catalog/selection")
def preview() -> str | Response:
    previewed = selection.preview(services(), _asked())
    chosen = previewed.selection
    if not chosen.items:
        return go_to(
            _back(), Notice(_left_out(chosen) or "Tick at least one row first.", Tone.WARN)
        )
    return render_template(
        "selection.html",
        **vars(previewed),
        marks=list(map(mark, chosen.items)),
        back=_back(),
        left_out=_left_out(chosen),
        targets=read_settings(services()).targets,
    )


@blueprint.post("/catalog/selection/confirmed")
def carry_out() -> Response:
    done = selection.carry_out(services(), new_change(), _asked())
    notice = _in_words(done)
    if done.selection.changed:
        notice = Notice(f"{notice.text} {_left_out(done.selection)}", Tone.WARN)
    return go_to(_back(), notice)


def _asked() -> Selection:
    action = one_of("action", list(Action))
    marks = frozenset(request.form.getlist("row"))
    if not action or len(marks) > PAGE_ROWS:
        abort(400, f"Choose an action for at most {PAGE_ROWS} rows.")
    settings = read_settings(services())
    if "everywhere" not in request.form:
        language = one_of("language", settings.targets) or abort(400, "Choose a target language.")
        settings = settings.in_languages(lambda codes: (language,))
    return Selection(Action(action), settings, marks)


def _back() -> str:
    back = request.form.get("back", "")
    return back if _OUR_LISTS.fullmatch(back) else url_for("catalog.show")


def _left_out(chosen: Selection) -> str:
    rows = count(chosen.changed, "row")
    return f"Left out {rows} whose source changed after it was shown." if chosen.changed else ""


def _in_words(done: selection.Done) -> Notice:
    outcome, settings = done.outcome, done.selection.settings
    if outcome is None:
        fields, approved = count(done.fields, "field"), done.selection.action is Action.APPROVE
        return Notice(f"Approved {fields}." if approved else f"Accepted {fields} as current.")
    if outcome.reason is not Reason.OK:
        return Notice(f"Nothing was started. {explain(outcome)}", Tone.WARN)
    if not done.not_started:
        return Notice(f"Started {count(outcome.enqueued, 'job')}.")
    return Notice(
        f"Only {outcome.enqueued:,} of {count(outcome.enqueued + done.not_started, 'job')} fitted "
        f"under the batch ({settings.batch:,}) and the ceiling ({settings.max_in_flight:,}). "
        "The rest have not started: use Translate now on them when these have finished.",
        Tone.WARN,
    )
