"""The first page: how the sweep stands, its cost, and the buttons that start and stop it."""

from functools import partial

from flask import Blueprint, current_app, render_template, request, url_for
from werkzeug import Response

from domain.errors import InputError
from domain.plurals import count
from domain.sweep.tick import Reason
from trueup.app import settings as settings_operations
from trueup.app.attention import history as incidents
from trueup.app.review import browsing, selection
from trueup.app.status import status
from trueup.app.sweep import chain, cost, outlook, rereading, tick
from trueup.app.sweep.pace import Pace
from trueup.app.sweep.reasons import EXPLANATIONS, explain
from trueup.app.sweep.tick import read_settings
from trueup.app.upkeep import retry
from trueup.web.context import number, services, shown_settings, user
from trueup.web.notices import Notice, Tone, go_to, origin

HISTORY_PAGE = 100

blueprint = Blueprint("overview", __name__)
blueprint.record_once(lambda state: state.app.extensions.update(pace=Pace()))


@blueprint.get("/")
def show() -> str:
    chain.ensure_scheduled(services())
    settings, found = shown_settings(), status(services())
    return render_template(
        "overview.html",
        settings=settings,
        has_shop=bool(services().live_shops),
        tells=bool(services().environment.notify_urls),
        has_heartbeat=bool(services().environment.trueup_heartbeat_url),
        meanings={reason: meaning for reason, (meaning, _) in EXPLANATIONS.items()},
        has_catalog=not browsing.catalog(services()).is_empty,
        **vars(found),
        **vars(outlook.forecast(services(), settings, found, current_app.extensions["pace"])),
    )


@blueprint.get("/history")
def history() -> str:
    before = number("before")
    past = [each for each in incidents.past(services()) if not before or (each.id or 0) < before]
    return render_template("history.html", past=past[:HISTORY_PAGE], more=past[HISTORY_PAGE:])


@blueprint.post("/sweep")
def sweep() -> Response:
    outcome = tick.tick(services(), automatic=False)
    if outcome.reason is not Reason.OK:
        return _back(f"Nothing was started. {explain(outcome)}", Tone.WARN)
    if not outcome.enqueued:
        return _back("The sweep ran, and found nothing new to start.")
    return _back(f"The sweep started {count(outcome.enqueued, 'job')}.")


@blueprint.post("/stop")
def stop() -> Response:
    cancelled = selection.stop(services(), user().name)
    off = "The automatic sweep is off" + ", and so are writes to the shop" * bool(
        services().live_shops
    )
    return _back(f"Cancelled {count(cancelled, 'unfinished job')}. {off}.")


@blueprint.post("/resume")
def resume() -> Response:
    switches = {"translations_enabled": "true", "sweep_enabled": "true"}
    settings_operations.save(services(), switches, user().name)
    return _back("The automatic sweep is on.")


@blueprint.post("/retry")
def try_again() -> Response:
    retry(services())
    return _back("Trying again now. The entry goes once a call has worked.")


def _back(text: str, tone: Tone = Tone.GOOD) -> Response:
    return go_to(origin(url_for(".show")), Notice(text, tone))


@blueprint.get("/cost")
def backlog_cost() -> str:
    settings = read_settings(services())
    found = cost.of_backlog(services(), settings, quick="all" not in request.args)
    return render_template("backlog_cost.html", settings=settings, found=found)


@blueprint.get("/cost/shop")
def shop_cost() -> str | tuple[str, int]:
    settings, typed = shown_settings(), request.args.get("languages")
    page = partial(
        render_template,
        "backlog_cost.html",
        settings=settings,
        typed=typed or ",".join(settings.targets),
    )
    try:
        chosen = settings_operations.changed(settings, {"languages": typed}) if typed else None
        quick = "all" not in request.args
        return page(found=cost.of_shop(services(), chosen, quick=quick) if chosen else None)
    except InputError as refusal:
        return page(refusal=refusal), 422


@blueprint.get("/judge")
def judge() -> str:
    found = rereading.cost(services(), quick=True)
    return render_template("judge.html", found=found, what_happens=rereading.WHAT_HAPPENS)


@blueprint.post("/judge")
def decide_on_judge() -> Response:
    rereading.decide(services(), user().name, read=(read := "read" in request.form))
    said = "The judge will read the catalog." if read else "The judge will read only new text."
    return go_to(url_for(".show"), Notice(said))
