"""Tells a reviewer who else has the same product open."""

from datetime import timedelta

from domain.people.users import User
from trueup.app.services import Services
from trueup.ledger.database import Topic
from trueup.ledger.people import presence

# An editor that is in view reports every 10 seconds.
GONE_AFTER, NOTED_EVERY = timedelta(seconds=40), timedelta(seconds=15)


def visit(services: Services, user: User, id_: int, language: str) -> list[tuple[str, str]]:
    """Note that they are there, and return the others' names and languages."""
    now = services.now()
    with services.database.read() as connection:
        there = presence.at(connection, id_, now - GONE_AFTER)
        is_noted = (user.name, language) in presence.at(connection, id_, now - NOTED_EVERY)
    if user.password_hash and not is_noted:  # only a user has a name to show
        with services.database.write(Topic.SERVICE) as connection:
            presence.note(connection, user.name, id_, language, now)
    return [(name, code) for name, code in there if name != user.name and user.works_in(code)]
