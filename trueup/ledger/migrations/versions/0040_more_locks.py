"""Locks for the time of the next tick and for calls to an engine, which wait for no job."""

from alembic import op

revision = "0040"
down_revision = "0039"


def upgrade() -> None:
    op.execute("INSERT INTO locks VALUES ('schedule'), ('calls')")
