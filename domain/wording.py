"""Times and outside text, as a message or a terminal shows them."""

from datetime import UTC, datetime, timedelta

from babel.dates import format_timedelta


def duration(length: timedelta) -> str:
    return format_timedelta(length, threshold=1.5, locale="en")


def utc_minute(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def printable(text: object) -> str:
    """Catalog text on one line, with nothing that a terminal would obey."""
    return "".join(each if each.isprintable() else " " for each in str(text))
