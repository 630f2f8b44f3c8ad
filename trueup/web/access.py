"""The one table of which role may use which route. A route with no rule is refused to all."""

from contextlib import suppress

from flask import abort, g, redirect, request, url_for
from werkzeug import Response

from domain.languages import language_name
from domain.people.users import Role
from trueup.app.people.signing_in import TooManyGuesses
from trueup.app.upkeep import DatabaseError
from trueup.web import sign_in

PUBLIC = None  # strangers too
ADMIN = frozenset({Role.ADMIN})
EVERY_ROLE = frozenset(Role)
SEES_ALL = ADMIN | {Role.VIEWER}
SEES_TEXT, CHANGES_TEXT = SEES_ALL | {Role.TRANSLATOR}, ADMIN | {Role.TRANSLATOR}
SEES_SPEND, CHANGES_SPEND = SEES_ALL | {Role.FINANCE}, ADMIN | {Role.FINANCE}

RULES: dict[str, frozenset[Role] | None] = {
    "GET static": PUBLIC,
    "GET probes.healthz": PUBLIC,
    "GET probes.metrics": PUBLIC,  # money is only for those who see spend
    "GET sign_in.form": PUBLIC,
    "POST sign_in.form": PUBLIC,
    "POST sign_in.sign_out": PUBLIC,
    "GET sign_in.invitation": PUBLIC,
    "POST sign_in.invitation": PUBLIC,
    "GET sign_in.account": EVERY_ROLE,
    "POST sign_in.account": EVERY_ROLE,
    # The service
    "GET overview.show": SEES_ALL,
    "GET overview.history": SEES_ALL,
    "POST overview.sweep": ADMIN,
    "POST overview.stop": ADMIN,
    "POST overview.resume": ADMIN,
    "POST overview.try_again": ADMIN,
    "GET overview.backlog_cost": SEES_ALL,
    "GET overview.judge": SEES_ALL,
    "POST overview.decide_on_judge": ADMIN,
    "GET overview.shop_cost": SEES_ALL,
    "GET publish.show": SEES_ALL,
    "GET publish.offer_withdrawal": ADMIN,
    "POST publish.withdraw": ADMIN,
    "GET settings.show": SEES_ALL,
    "POST settings.save": ADMIN,
    # People
    "GET users.show": ADMIN,
    "POST users.add": ADMIN,
    "POST users.invite": ADMIN,
    "POST users.change": ADMIN,
    "POST users.remove": ADMIN,
    "GET users.audit_log": ADMIN,
    "GET work.show": EVERY_ROLE - {Role.VIEWER},
    # Translations
    "GET catalog.show": SEES_TEXT,
    "GET catalog.ahead": ADMIN,
    "POST catalog.ahead": ADMIN,
    "GET catalog.retranslate": SEES_ALL,
    "POST catalog.retranslate": ADMIN,
    "POST selection.preview": ADMIN,
    "POST selection.carry_out": ADMIN,
    "GET files.show": SEES_TEXT,
    "GET files.download": SEES_TEXT,
    "POST files.upload": CHANGES_TEXT,
    "POST files.decide": CHANGES_TEXT,
    "GET review.queue": SEES_TEXT,
    "GET review.failing": SEES_ALL,
    "GET editor.show": SEES_TEXT,
    "GET editor.others": SEES_TEXT,
    "POST editor.approve": CHANGES_TEXT,
    "POST editor.act_on_field": CHANGES_TEXT,
    "GET editor.markup": CHANGES_TEXT,
    "POST editor.markup": CHANGES_TEXT,
    "GET sentences.show": SEES_TEXT,
    "GET sentences.sentence": SEES_TEXT,
    "POST sentences.sentence": CHANGES_TEXT,
    "GET sentences.replace": CHANGES_TEXT,
    "POST sentences.replace": CHANGES_TEXT,
    "GET sentences.changes": SEES_TEXT,
    "POST sentences.undo": CHANGES_TEXT,
    "GET glossary.show": SEES_TEXT,
    "POST glossary.add": CHANGES_TEXT,
    "POST glossary.upload": CHANGES_TEXT,
    "POST glossary.remove": CHANGES_TEXT,
    "POST glossary.confirm": CHANGES_TEXT,
    # Ad spend
    "GET spend.show": SEES_SPEND,
    "GET spend.day": SEES_SPEND,
    "GET spend.workbook": SEES_SPEND,
    "GET spend.table": SEES_SPEND,
    "POST spend.heal": CHANGES_SPEND,
    "POST spend.backfill": CHANGES_SPEND,
    "POST spend.close": CHANGES_SPEND,
    "GET spend.confirm_close": SEES_SPEND,
    "POST spend.reopen": CHANGES_SPEND,
    "POST spend.accept": CHANGES_SPEND,
    "POST spend.retire": CHANGES_SPEND,
    "GET spend_setup.files": SEES_SPEND,
    "POST spend_setup.upload": CHANGES_SPEND,
    "POST spend_setup.forget": CHANGES_SPEND,
    "GET spend_setup.groups": SEES_SPEND,
    "POST spend_setup.save_group": CHANGES_SPEND,
}
# Where the overview's address leads those who may not see it.
LANDING = {Role.TRANSLATOR: "review.queue", Role.FINANCE: "spend.show"}


def require() -> Response | None:
    """Turn the request away, unless its route's rule admits whoever made it."""
    if request.endpoint is None:  # the page that says so has their navigation, if it can
        with suppress(DatabaseError, TooManyGuesses):
            g.user = sign_in.identify()
        return None
    route = f"{'GET' if request.method == 'HEAD' else request.method} {request.endpoint}"
    if route not in RULES:
        abort(403, f"Nobody may use “{route}”: it has no rule in trueup/web/access.py.")
    if (roles := RULES[route]) is PUBLIC:
        return None
    user = g.user = sign_in.identify()
    if user is None:
        return sign_in.ask()
    if request.endpoint == "overview.show" and user.role in LANDING:
        return redirect(url_for(LANDING[user.role]), 303)
    if user.role not in roles:
        abort(403, f"Your role, {user.role}, does not include this. An admin can change it.")
    return None


def refuse_other_language() -> None:
    """A request that names none gets the user's own, from `shown_settings`."""
    named = [*request.values.getlist("language"), (request.view_args or {}).get("language")]
    if (user := g.get("user")) and not all(user.works_in(code) for code in named if code):
        abort(403, f"You work only in {', '.join(map(language_name, user.languages))}.")


def may(route: str) -> bool:
    """Whether the user may use a route, such as `POST overview.stop`. Pages offer no others."""
    roles, user = RULES[route], g.get("user")
    return roles is PUBLIC or (user is not None and user.role in roles)
