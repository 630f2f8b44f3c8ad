"""Finds out who is asking, and has the forms for signing in and choosing a password."""

from flask import (
    Blueprint,
    abort,
    after_this_request,
    current_app,
    g,
    redirect,
    render_template,
    request,
    url_for,
)
from werkzeug import Response
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from domain.errors import InputError
from domain.people.users import OPEN_PAGE, SESSION_LASTS, SHORTEST_PASSWORD, Role, User
from trueup.app.people import signing_in, users
from trueup.app.people.signing_in import Passwords, TooManyGuesses
from trueup.web.context import services, user
from trueup.web.notices import Notice, go_to, origin

blueprint = Blueprint("sign_in", __name__)
blueprint.add_app_template_global(lambda: SHORTEST_PASSWORD, "shortest_password")

SESSION_COOKIE, PROOF_COOKIE = "trueup_session", "trueup_known"
ANYONE = User(OPEN_PAGE, Role.ADMIN)  # on loopback, while there is no password and no user
BASIC = WWWAuthenticate("basic", {"realm": "trueup", "charset": "UTF-8"})


def identify() -> User | None:
    """By their session, or else by HTTP Basic. A wrong password counts as a guess."""
    token = request.cookies.get(SESSION_COOKIE)
    if token and (found := signing_in.in_session(services(), token)):
        g.has_session = True
        return found
    if current_app.config["OPEN_WITHOUT_USERS"] and not users.exist(services()):
        return ANYONE
    if (given := request.authorization) and given.password and "\0" not in (given.username or ""):
        return _checked(given.username or "", given.password)
    return None


def ask() -> Response:
    """Send a browser to the form, and ask a script for HTTP Basic."""
    if not users.exist(services()):
        advice = "Give the password that is set as TRUEUP_PASSWORD. Any user name will do."
        raise Unauthorized(advice, www_authenticate=BASIC)
    wants_page = "text/html" in request.headers.get("Accept", "")
    if wants_page and request.method == "GET":
        onward = None if request.path == "/" else request.full_path.rstrip("?")
        return redirect(url_for("sign_in.form", next=onward), 303)
    if wants_page or request.referrer:  # a challenge would open the browser's own dialog
        raise Unauthorized("You are signed out. Sign in from another tab, then try this again.")
    raise Unauthorized("Send a user's name and password by HTTP Basic.", www_authenticate=BASIC)


@blueprint.route("/sign-in", methods=["GET", "POST"])
def form() -> Response | tuple[str, int]:
    onward = origin(url_for("overview.show"), "next")
    if not users.exist(services()):
        return redirect(onward, 303)
    problem, status = "", 200
    if request.method == "POST":
        try:
            if found := _checked(request.form.get("name", ""), request.form.get("password", "")):
                return _with_session(redirect(onward, 303), found)
            problem, status = "The name or the password is wrong.", 401
        except TooManyGuesses as refusal:
            problem, status = str(refusal), 429
    return render_template("sign_in.html", problem=problem), status


@blueprint.post("/sign-out")
def sign_out() -> Response:
    if token := request.cookies.get(SESSION_COOKIE):
        signing_in.end_session(services(), token)
    response = go_to(url_for(".form"), Notice("You are signed out."))
    response.delete_cookie(SESSION_COOKIE)
    return response


@blueprint.route("/invitation", methods=["GET", "POST"])
def invitation() -> Response | tuple[str, int]:
    """Opening the link does not spend it, since mail scanners open links too."""
    token = request.args.get("token", "")
    invited = signing_in.invited(services(), token) or abort(410, signing_in.SPENT_INVITATION)
    return _choose_password(invited, token)


@blueprint.route("/account", methods=["GET", "POST"])
def account() -> Response | tuple[str, int]:
    return _choose_password(user(), invitation="")


def _choose_password(owner: User, invitation: str) -> Response | tuple[str, int]:
    refusal, typed = None, request.form.get("password", "")
    if request.method == "POST":
        try:
            if typed != request.form.get("again", typed):
                raise InputError("the two new passwords differ")
            if not (invitation or _knows_password(owner)):
                raise InputError("the current password is wrong")
            owner = signing_in.set_password(services(), owner, typed, invitation)
            _remember(owner)
            notice = Notice(f"Your password is saved. You are signed in as {owner.name}.")
            return _with_session(go_to(url_for("overview.show"), notice), owner)
        except (InputError, TooManyGuesses) as error:
            refusal = error
    page = render_template("password.html", owner=owner, invited=bool(invitation), refusal=refusal)
    return page, 422 if refusal else 200


def _knows_password(owner: User) -> bool:
    found = _checked(owner.name, request.form.get("current", ""))
    return bool(found and found.password_hash)


def _checked(name: str, password: str) -> User | None:
    found = _passwords().check(name, password, request.cookies.get(PROOF_COOKIE, ""))
    if found:
        _remember(found)
    return found


def _remember(owner: User) -> None:
    after_this_request(lambda answer: _with_cookie(answer, PROOF_COOKIE, _passwords().proof(owner)))


def _with_session(response: Response, owner: User) -> Response:
    return _with_cookie(response, SESSION_COOKIE, signing_in.start_session(services(), owner))


def _with_cookie(response: Response, name: str, value: str) -> Response:
    secure = (request.origin or "").startswith("https:")  # behind a proxy, only the browser knows
    response.set_cookie(name, value, SESSION_LASTS, secure=secure, httponly=True, samesite="Lax")
    return response


def _passwords() -> Passwords:
    found: Passwords = current_app.extensions["passwords"]
    return found
