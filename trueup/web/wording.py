"""How numbers, times and names are put into words."""

import html
import re
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

from babel.numbers import format_compact_decimal
from flask import Blueprint
from markupsafe import Markup

from domain.languages import direction, language_name
from domain.plurals import count
from domain.spend.totals import cents
from domain.wording import duration
from trueup.web.context import services

blueprint = Blueprint("wording", __name__)

FIELD_NAMES = {"seo_title": "SEO title", "seo_description": "SEO description"}
# What the page has in place of the options that a message for a terminal names.
CONTROLS = {
    "--encoding": "the field “Encoding”",
    "--from": "the language",
    "--key": "the choice “The key”",
    "--text": "the choice “Other text”",
    "give --replace": "tick the box",
}
OPTION = re.compile(rf"`[^`]*`| \(--[a-z][^()]*\)|(?<!\S)(?:{'|'.join(CONTROLS)})\b")


def money(amount: Decimal, sign: str = "") -> str:
    return f"{cents(amount):{sign},}"


def compact(amount: Decimal) -> str:
    return format_compact_decimal(amount, locale="en", fraction_digits=1)


def day_name(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def moment(when: datetime | str) -> Markup:
    """Relative, since the server does not know its reader's time zone."""
    at = (datetime.fromisoformat(when) if isinstance(when, str) else when).astimezone(UTC)
    ahead = at - services().now()
    words = f"in {duration(ahead)}" if ahead > timedelta() else f"{duration(ahead)} ago"
    return Markup('<time datetime="{}" title="{}">{}</time>').format(
        at.isoformat(timespec="seconds"),
        f"{at:%Y-%m-%d %H:%M:%S} UTC",
        "just now" if abs(ahead) < timedelta(seconds=2) else words,
    )


def sentence(message: object) -> Markup:
    """A message that was written for a terminal: with a full stop, and its commands as code."""
    text = OPTION.sub(_as_control, str(message).strip())
    if re.match(r"[a-z]+ ", text):  # but not a file's name or a setting's
        text = text[0].upper() + text[1:]
    stop = "" if text.endswith((".", "?", "!")) else "."
    return Markup(re.sub(r"(?<!\w)`([^`]+)`(?!\w)", r"<code>\1</code>", html.escape(text + stop)))


def _as_control(found: re.Match[str]) -> str:
    """A command stays whole, and an option in brackets only repeats the words before it."""
    return found[0] if found[0].startswith("`") else CONTROLS.get(found[0], "")


def field_label(name: str) -> str:
    """`option:Color:Navy` becomes `Option · Color · Navy`."""
    kind, *rest = name.split(":")
    return " · ".join([FIELD_NAMES.get(kind) or kind.replace("_", " ").capitalize(), *rest])


for each in (count, money, compact, duration, day_name, moment, sentence, field_label):
    blueprint.add_app_template_filter(each)
blueprint.add_app_template_filter(direction)
blueprint.add_app_template_filter(language_name)
