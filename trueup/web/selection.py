"""What can be done to the ticked rows. Each action first shows what it would cost or change."""

import re

from flask import Blueprint, abort, render_template, request, url_for
from werkzeug import Response

from domain.field.approving import Approval
from domain.plurals import count
from domain.sweep.tick import Reason
from trueup.app.review.browsing import PAGE_ROWS
from trueup.app.review.selection import TickedRows, mark
from trueup.app.sweep.reasons import explain
from trueup.app.sweep.tick import read_settings
from trueup.web.context import new_change, one_of, services
from trueup.web.notices import Notice, Tone, go_to

blueprint = Blueprint("selection", __name__)

APPROVALS = {"accept": Approval.AS_CURRENT, "approve": Approval.UNREAD}
ACTIONS = ("translate", "again", *APPROVALS)
_OUR_LISTS = re.compile(r"/(?:catalog|review)[!-~]*")


@blueprint.post("/catalog/selection")
def preview() -> str | Response:
    action, rows = _asked()
    if not rows.items:
        return go_to(_back(), Notice(_left_out(rows) or "Tick at least one row first.", Tone.WARN))
    how = APPROVALS.get(action)
    return render_template(
        "selection.html",
        action=action,
        selection=rows,
        fields=rows.would_approve(how) if how else 0,
        cost=None if how else rows.cost(again=action == "again"),
        marks=list(map(mark, rows.items)),
        back=_back(),
        left_out=_left_out(rows),
        targets=read_settings(services()).targets,
    )


@blueprint.post("/catalog/selection/confirmed")
def carry_out() -> Response:
    action, rows = _asked()
    if how := APPROVALS.get(action):
        done = count(rows.approve(new_change(), how), "field")
        said = f"Approved {done}." if action == "approve" else f"Accepted {done} as current."
        notice = Notice(said)
    else:
        notice = _translate(rows, again=action == "again")
    if rows.changed:
        notice = Notice(f"{notice.text} {_left_out(rows)}", Tone.WARN)
    return go_to(_back(), notice)


def _asked() -> tuple[str, TickedRows]:
    action, marks = one_of("action", ACTIONS), set(request.form.getlist("row"))
    if not action or len(marks) > PAGE_ROWS:
        abort(400, f"Choose an action for at most {PAGE_ROWS} rows.")
    settings = read_settings(services())
    if "everywhere" not in request.form:
        language = one_of("language", settings.targets) or abort(400, "Choose a target language.")
        settings = settings.in_languages(lambda codes: (language,))
    return action, TickedRows(services(), settings, marks)


def _back() -> str:
    back = request.form.get("back", "")
    return back if _OUR_LISTS.fullmatch(back) else url_for("catalog.show")


def _left_out(rows: TickedRows) -> str:
    left = count(rows.changed, "row")
    return f"Left out {left} whose source changed after it was shown." if rows.changed else ""


def _translate(rows: TickedRows, *, again: bool) -> Notice:
    (outcome, not_started), settings = rows.translate(again=again), rows.settings
    if outcome.reason is not Reason.OK:
        return Notice(f"Nothing was started. {explain(outcome)}", Tone.WARN)
    if not not_started:
        return Notice(f"Started {count(outcome.enqueued, 'job')}.")
    return Notice(
        f"Only {outcome.enqueued:,} of {count(outcome.enqueued + not_started, 'job')} fitted "
        f"under the batch ({settings.batch:,}) and the ceiling ({settings.max_in_flight:,}). "
        "The rest have not started: use Translate now on them when these have finished.",
        Tone.WARN,
    )
