"""The pages for what went wrong. None of them reads the database."""

import structlog
from flask import Blueprint, make_response, render_template, request
from werkzeug import Response
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from domain.errors import InputError, ProviderError
from trueup.app import upkeep
from trueup.app.people.signing_in import TooManyGuesses
from trueup.web.context import UPLOAD_MEGABYTES

log = structlog.get_logger()
blueprint = Blueprint("errors", __name__)

WORDS = {
    404: "There is nothing at this address. If it was a product, it has left the catalog.",
    500: "This is a fault in trueup. The service's log has the details.",
}


@blueprint.app_errorhandler(HTTPException)
def refused(error: HTTPException) -> Response:
    status = error.code or 500
    response = _page(status, error.name.capitalize(), WORDS.get(status, str(error.description)))
    response.headers.update(error.get_headers())
    return response


@blueprint.app_errorhandler(RequestEntityTooLarge)
def too_large(_error: RequestEntityTooLarge) -> Response:
    advice = "Split the file, or load it with `trueup import`, which takes any size."
    return _page(413, "That is too large", f"The limit is {UPLOAD_MEGABYTES} MB. {advice}")


@blueprint.app_errorhandler(InputError)
def mendable(error: InputError) -> Response:
    return _page(422, "That could not be done", str(error))


@blueprint.app_errorhandler(TooManyGuesses)
def guessed_too_often(error: TooManyGuesses) -> Response:
    response = _page(429, "Too many requests", str(error))
    response.headers["Retry-After"] = str(error.seconds)
    return response


@blueprint.app_errorhandler(ProviderError)
def provider_failed(error: ProviderError) -> Response:
    return _page(502, "A provider did not answer", str(error))


def database_down(error: Exception) -> Response:
    log.warning("database.unreachable", error=str(error).splitlines()[0])
    advice = "Work resumes by itself when it is back. `trueup doctor` says what is wrong."
    if request.method == "POST":
        advice = f"Keep this page open, and reload it later to send your changes again. {advice}"
    response = _page(503, "The database is not answering", advice)
    response.headers["Retry-After"] = "5"
    return response


for failure in upkeep.NO_ANSWER:
    blueprint.app_errorhandler(failure)(database_down)


def _page(status: int, title: str, message: str) -> Response:
    return make_response(render_template("error.html", title=title, message=message), status)
