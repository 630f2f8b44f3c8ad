"""The management page, rendered on the server."""

from flask import Flask

from domain.errors import InputError
from trueup.app.review import browsing
from trueup.app.services import Services
from trueup.app.status import status
from trueup.web import (
    catalog,
    context,
    editor,
    errors,
    files,
    glossary,
    guard,
    notices,
    overview,
    probes,
    publish,
    review,
    selection,
    sentences,
    settings,
    spend,
    wording,
)
from trueup.web.password import Password

PAGES = (
    overview,
    catalog,
    selection,
    files,
    review,
    editor,
    sentences,
    publish,
    glossary,
    spend,
    settings,
)


def create_app(services: Services, host: str) -> Flask:
    """`host` is the address that it will listen on."""
    password = services.environment.trueup_password
    if not (password or guard.is_loopback(host)):
        raise InputError(f"set TRUEUP_PASSWORD to listen on {host}, which is not loopback")
    app = Flask(__name__)
    app.extensions["services"] = services
    services.watching = None
    # The server cuts off a larger request. Up to here, one over the upload limit is told why.
    app.config["MAX_CONTENT_LENGTH"] = 3 * context.UPLOAD_BYTES
    app.config["MAX_FORM_MEMORY_SIZE"] = 32 * 2**20  # the longest field, percent-encoded

    if guard.is_loopback(host):
        app.before_request(guard.refuse_foreign_host)
    app.before_request(guard.refuse_forgery)
    if password:
        app.extensions["password"] = lock = Password(password)
        app.before_request(lock.require)
    app.before_request(guard.refuse_bad_input)
    app.after_request(guard.add_headers)

    for module in (*PAGES, probes, errors):
        app.register_blueprint(module.blueprint)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update({each.__name__: each for each in wording.FILTERS})
    app.jinja_env.globals.update(
        here=context.here,
        take_notice=notices.take_notice,
        fields_in_review=lambda: browsing.fields_in_review(services),
        needing_attention=lambda: status(services).attention,
        upload_megabytes=context.UPLOAD_MEGABYTES,
    )
    return app
