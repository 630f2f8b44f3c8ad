"""The checks that `skip_checks` can switch off. They stand apart so that settings load quickly."""

from enum import StrEnum


class Check(StrEnum):
    COMMENT = "comment"
    LANGUAGE = "language"
    OMISSION = "omission"
    NEGATION = "negation"


# These say nothing of the engine's health, so such an answer is remembered, and paid for once.
OF_ONE_TEXT = frozenset({Check.OMISSION, Check.NEGATION})
