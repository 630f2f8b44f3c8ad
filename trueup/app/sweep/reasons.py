"""Each reason that a tick can give, in plain words and with what to do about it."""

from datetime import UTC

from domain.sweep.tick import Outcome, Reason

EXPLANATIONS = {
    Reason.OK: ("The sweep ran normally.", ""),
    Reason.INVALID_SETTINGS: ("A stored setting is malformed.", "Save a valid value for it."),
    Reason.TRANSLATIONS_DISABLED: (
        "Translation is switched off.",
        "Switch on translations_enabled to resume.",
    ),
    Reason.PRODUCT_SOURCE_UNSUPPORTED: (
        "The shop cannot take translations.",
        "`trueup doctor` names the missing right.",
    ),
    Reason.SWEEP_DISABLED: (
        "The automatic sweep is off.",
        "Run a sweep by hand, or switch on sweep_enabled.",
    ),
    Reason.AI_UNAVAILABLE: (
        "The engine cannot be used, or cannot do a language.",
        "Check TRUEUP_ENGINE and its key with `trueup doctor`.",
    ),
    Reason.SWEEP_STALLED: (
        "These settings leave no room for a new product.",
        "Raise batch or max_in_flight.",
    ),
    Reason.CEILING_REACHED: (
        "As many jobs are in flight as max_in_flight allows.",
        "A later tick starts more, once some have finished.",
    ),
    Reason.NO_TARGET_LANGUAGES: (
        "There is no language to translate into.",
        "Set languages, for example to de,fr.",
    ),
    Reason.COOLING_DOWN: ("The engine is paused.", ""),
    Reason.BUDGET_REACHED: (
        "Today's character budget is spent.",
        "Raise daily_characters. If it has room for a text, work also goes on after midnight UTC.",
    ),
}


def explain(outcome: Outcome) -> str:
    meaning, advice = EXPLANATIONS[outcome.reason]
    if outcome.until:
        advice = f"Trying again at {outcome.until.astimezone(UTC):%H:%M} UTC."
    detail = outcome.detail and f"{outcome.detail.rstrip('.')}."
    return " ".join(filter(None, [f"{meaning[:-1]}: {detail}" if detail else meaning, advice]))
