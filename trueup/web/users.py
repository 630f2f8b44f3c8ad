"""An admin's pages: who the users are, and who changed what."""

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug import Response

from domain.errors import InputError
from domain.people.users import INVITATION_LASTS, Role, typed_user
from trueup.app.people import users
from trueup.web.context import number, one_of, services, shown_settings, user
from trueup.web.notices import Notice, go_to
from trueup.web.sign_in import ANYONE

blueprint = Blueprint("users", __name__, url_prefix="/users")

ENTRIES_SHOWN = 100
ROLES = {
    Role.TRANSLATOR: "Corrects and approves text in their languages. Sees no spend or settings.",
    Role.FINANCE: "Sees ad spend and each person’s word count, and closes months.",
    Role.VIEWER: "Sees text, spend and settings, and changes nothing.",
    Role.ADMIN: "Does everything, and manages users.",
}


@blueprint.get("")
def show(refusal: InputError | None = None, invited: str = "", link: str = "") -> str:
    return render_template(
        "users.html",
        users=users.every(services()),
        roles={Role.ADMIN: ROLES[Role.ADMIN]} if user() == ANYONE else ROLES,
        targets=shown_settings().targets,
        now=services().now(),
        refusal=refusal,
        invited=invited,
        link=link,
        lasts=INVITATION_LASTS,
    )


@blueprint.post("")
def add() -> str | Response:
    added = typed_user(_name(), *_role_and_languages())
    if user() == ANYONE and added.role is not Role.ADMIN:
        raise InputError("add yourself as an admin first, since the first user turns sign-in on")
    users.add(services(), added, user().name)
    return invite()


@blueprint.post("/invite")
def invite() -> str | Response:
    """The link is not stored, so the answer itself shows it."""
    link = users.invite(services(), _name(), user().name, request.origin or request.host_url)
    if user() == ANYONE:  # they have just turned sign-in on, and need their password now
        return redirect(link[link.rindex("/") :], 303)
    return show(invited=_name(), link=link)


@blueprint.post("/change")
def change() -> Response:
    changed = users.change(services(), _name(), *_role_and_languages(), user().name)
    return _back(f"Saved {changed}.")


@blueprint.post("/remove")
def remove() -> Response:
    users.remove(services(), _name(), user().name)
    return _back(f"Removed {_name()}, who is signed out everywhere.")


@blueprint.get("/log")
def audit_log() -> str:
    found = users.audit_entries(services(), ENTRIES_SHOWN + 1, number("before"))
    return render_template("audit_log.html", log=found[:ENTRIES_SHOWN], more=found[ENTRIES_SHOWN:])


@blueprint.errorhandler(InputError)
def refused(refusal: InputError) -> tuple[str, int]:
    return show(refusal), 422


def _name() -> str:
    return request.form.get("name", "").strip()


def _role_and_languages() -> tuple[Role, list[str]]:
    """The form sends its ticked languages whichever role is chosen."""
    role = Role(one_of("role", list(Role)) or abort(400, "Choose a role."))
    return role, request.form.getlist("languages") if role is Role.TRANSLATOR else []


def _back(outcome: str) -> Response:
    """An admin who changed their own role can no longer open this page."""
    return go_to(url_for("overview.show" if _name() == user().name else ".show"), Notice(outcome))
