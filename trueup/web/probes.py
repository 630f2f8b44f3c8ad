"""What machines ask for. It answers without the password, but then says nothing of money."""

from flask import Blueprint, Response, current_app

from metrics.exposition import scrape
from trueup.app import upkeep
from trueup.web.context import services
from trueup.web.password import Password

blueprint = Blueprint("probes", __name__)


@blueprint.get("/healthz")
def healthz() -> tuple[dict[str, str], int]:
    if not upkeep.answers(services()):
        return {"status": "the database is not answering"}, 503
    return {"status": "ok"}, 200


@blueprint.get("/metrics")
def metrics() -> Response:
    password: Password | None = current_app.extensions.get("password")
    body, content_type = scrape(services(), money=password is None or password.is_given())
    return Response(body, content_type=content_type)
