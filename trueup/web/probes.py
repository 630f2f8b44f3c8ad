"""What machines ask for. It answers without sign-in, but then says nothing of money."""

from contextlib import suppress

from flask import Blueprint, Response

from metrics.exposition import scrape
from trueup.app import upkeep
from trueup.app.people.signing_in import TooManyGuesses
from trueup.web import access, sign_in
from trueup.web.context import services

blueprint = Blueprint("probes", __name__)


@blueprint.get("/healthz")
def healthz() -> tuple[dict[str, str], int]:
    if not upkeep.answers(services()):
        return {"status": "the database is not answering"}, 503
    return {"status": "ok"}, 200


@blueprint.get("/metrics")
def metrics() -> Response:
    body, content_type = scrape(services(), money=_sees_spend)
    return Response(body, content_type=content_type)


def _sees_spend() -> bool:
    with suppress(TooManyGuesses):
        return (user := sign_in.identify()) is not None and user.role in access.SEES_SPEND
    return False
