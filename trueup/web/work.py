"""The words that each person wrote and approved. A translator sees only their own."""

from datetime import date

from flask import Blueprint, render_template, request

from domain.errors import InputError
from domain.people.users import Role
from trueup.app.people import users
from trueup.web.context import services, user

blueprint = Blueprint("work", __name__)


@blueprint.get("/users/work")
def show() -> str:
    today = services().now().date()
    this_month = today.replace(day=1)
    first, last = _day("from") or this_month, _day("to") or today
    only = user().name if user().role is Role.TRANSLATOR else None
    return render_template(
        "work.html",
        counts=users.work_done(services(), first, last, only),
        first=first,
        last=last,
        end_of_last_month=this_month - date.resolution,
    )


def _day(name: str) -> date | None:
    try:
        return date.fromisoformat(typed) if (typed := request.args.get(name)) else None
    except ValueError:
        raise InputError("give each day as YYYY-MM-DD") from None
