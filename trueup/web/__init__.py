"""The management page, rendered on the server."""

from importlib import import_module
from pkgutil import iter_modules

from flask import Flask
from jinja2 import Undefined

from domain.errors import InputError
from trueup.app.attention.alert import Alert, Trouble
from trueup.app.people.signing_in import Passwords
from trueup.app.people.users import exist as users_exist
from trueup.app.review import browsing
from trueup.app.services import Services
from trueup.app.status import status
from trueup.web import access, context, guard, notices

CONCERN_FINANCE = ("spend_", Trouble.NO_WORKER, Trouble.NO_SCHEDULER)


def create_app(services: Services, host: str) -> Flask:
    """`host` is the address that it will listen on."""
    password = services.environment.trueup_password
    if not (password or guard.is_loopback(host) or users_exist(services)):
        raise InputError(
            f"add a user, or set TRUEUP_PASSWORD, to listen on {host}, which is not loopback"
        )
    app = Flask(__name__)
    app.extensions["services"] = services
    app.extensions["passwords"] = Passwords(services)
    app.config["OPEN_WITHOUT_USERS"] = guard.is_loopback(host) and not password
    app.config["PROVIDE_AUTOMATIC_OPTIONS"] = False
    services.watching = None
    # The server cuts off a larger request. Up to here, one over the upload limit is told why.
    app.config["MAX_CONTENT_LENGTH"] = 3 * context.UPLOAD_BYTES
    app.config["MAX_FORM_MEMORY_SIZE"] = 32 * 2**20  # the longest field, percent-encoded

    if guard.is_loopback(host):
        app.before_request(guard.refuse_foreign_host)
    app.before_request(guard.refuse_forgery)
    app.before_request(access.require)
    app.before_request(guard.refuse_bad_input)
    app.before_request(access.refuse_other_language)
    app.after_request(guard.add_headers)

    for each in iter_modules(__path__, f"{__name__}."):
        if blueprint := getattr(import_module(each.name), "blueprint", None):
            app.register_blueprint(blueprint)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(
        here=context.here,
        take_notice=notices.take_notice,
        may=access.may,
        fields_in_review=_fields_in_review,
        needing_attention=_needing_attention,
        upload_megabytes=context.UPLOAD_MEGABYTES,
    )
    return app


def _needing_attention(known: list[Alert] | Undefined) -> list[Alert]:
    """The entries that concern the user. A page that has read the list passes it."""
    if access.may("GET overview.show"):
        return status(context.services()).attention if isinstance(known, Undefined) else known
    return [each for each in known if each.code.startswith(CONCERN_FINANCE)]


def _fields_in_review() -> int:
    waiting, _ = browsing.queue(context.services())
    return sum(waiting.get(code, 0) for code in context.shown_settings().targets)
