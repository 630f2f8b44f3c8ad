"""An action's outcome, carried over its redirect in a cookie.

The cookie is not signed, so that any process can read it. It is only ever shown, as text.
"""

import re
from dataclasses import dataclass
from enum import StrEnum
from urllib.parse import quote, unquote

from flask import after_this_request, redirect, request
from werkzeug import Response

COOKIE = "trueup_notice"
COOKIE_CHARACTERS = 3_000
LIVE_HEADER = "Trueup-Live"  # marks the requests of a page that is updating itself


class Tone(StrEnum):
    GOOD = "good"
    WARN = "warn"
    BAD = "bad"


@dataclass(frozen=True)
class Notice:
    text: str
    tone: Tone = Tone.GOOD


def go_to(address: str, notice: Notice) -> Response:
    response = redirect(address, 303)
    value = f"{notice.tone}:{quote(notice.text)}"[:COOKIE_CHARACTERS]
    response.set_cookie(COOKIE, value, max_age=60, httponly=True, samesite="Strict")
    return response


def origin(otherwise: str, name: str = "back") -> str:
    """Return the page that the address names, if that is one of ours."""
    back = request.args.get(name, "")
    return back if re.fullmatch(r"/\w[!-~]*", back, re.ASCII) else otherwise


def take_notice() -> Notice | None:
    tone, _, text = request.cookies.get(COOKIE, "").partition(":")
    if tone not in list(Tone) or LIVE_HEADER in request.headers:
        return None

    @after_this_request
    def forget(response: Response) -> Response:
        response.delete_cookie(COOKIE)
        return response

    return Notice(unquote(text), Tone(tone))
