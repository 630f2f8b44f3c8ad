"""The translation engine: its key, its quota, its languages and its model."""

from collections.abc import Iterator
from datetime import timedelta

from domain.backoff import Cause, Cooldown
from domain.languages import language_name
from domain.sweep.engine import JUDGE
from domain.sweep.tick import Reason
from trueup.app.attention.alert import SWEEP, Alert, Button, Facts, Trouble
from trueup.ledger import cooldowns
from trueup.ledger.heartbeats import EngineReport
from trueup.ledger.translation import sweep_record

MODEL_NOTICE = timedelta(days=30)
CHECK_ENGINE = "Mend the variable and restart trueup. `trueup doctor engine` checks it."
OTHER_ENGINE = "Take it out of the languages, or use another engine."

TROUBLES = {
    Cause.CREDENTIALS: (Trouble.ENGINE_KEY_REFUSED, "Replace the key and restart trueup."),
    Cause.QUOTA: (Trouble.ENGINE_QUOTA_SPENT, "Raise the quota, then try again."),
    Cause.THROTTLED: (
        Trouble.ENGINE_FAILING,
        "The engine is limiting how often it is called, and work goes on as fast as it allows."
        " Raise your plan's rate limit, or stop any other program that uses the same key.",
    ),
}
OUTAGE = (
    Trouble.ENGINE_FAILING,
    "Look at the provider's status page, and at any proxy on the way to it.",
)
# What follows from an engine that translates nothing.
EFFECTS = (Trouble.LANGUAGE_FAILING, Trouble.ENGINE_RECHECKING, Trouble.JOBS_FAILING)


def entries(facts: Facts) -> Iterator[Alert]:
    paused = {
        code: pause
        for code, pause in cooldowns.of_languages(facts.connection).items()
        if (counts := facts.sweep.languages.get(code)) and _matters(facts, pause, counts.due)
    }
    if facts.engine:
        yield from _reported(facts, facts.engine)
    elif facts.sweep.backlog and not paused:
        yield from _last_tick(facts)
    names = dict.fromkeys([facts.engine_name, *facts.settings.engines.values()])
    for cooldown in cooldowns.among(facts.connection, list(names)):
        if not (_matters(facts, cooldown, facts.sweep.backlog) and facts.is_lasting(cooldown)):
            continue
        code, remedy = TROUBLES.get(cooldown.cause, OUTAGE)
        yield Alert(
            code,
            _described(facts, cooldown),
            remedy,
            None if cooldown.cause is Cause.THROTTLED else Button.RETRY,
            command="trueup retry" if cooldown.cause is Cause.QUOTA else "",
            subject="" if cooldown.provider == facts.engine_name else cooldown.provider,
            explains=EFFECTS,
        )
    judge = cooldowns.latest(facts.connection, JUDGE)
    if judge and _matters(facts, judge, facts.sweep.backlog) and facts.is_lasting(judge):
        yield Alert(
            Trouble.JUDGE_FAILING,
            f"New text is waiting for the judge: {_described(facts, judge)}",
            "Check TRUEUP_JUDGE_MODEL, its key and its server. To publish without a judge, unset"
            " that variable and restart trueup.",
            None if judge.cause is Cause.THROTTLED else Button.RETRY,
            explains=(Trouble.JOBS_FAILING,),
        )
    record = sweep_record.read(facts.connection)
    if record.unjudged and "TRUEUP_JUDGE_MODEL" in facts.environment.variables:
        yield Alert(
            Trouble.JUDGE_OFFERED,
            "The judge has not read the text that was translated before it was set.",
            "See what reading it would cost, and then start or decline.",
            Button.JUDGE,
            command="trueup judge",
        )
    for language, pause in paused.items():
        yield Alert(
            Trouble.LANGUAGE_FAILING,
            f"{language_name(language)} ({language}) is paused. {_described(facts, pause)}",
            "Check the engine's model and address. Its work is redone once it translates again.",
            Button.RETRY,
            subject=language,
        )
    recheck = set(record.recheck) & set(facts.settings.targets)
    if facts.workers and facts.engine_name != "local" and (due := recheck - paused.keys()):
        message = (
            f"Text in {', '.join(map(language_name, sorted(due)))} may be from a broken engine."
        )
        yield Alert(
            Trouble.ENGINE_RECHECKING,
            message,
            "The next sweep checks it.",
            Button.SWEEP,
            command=SWEEP,
        )


def _matters(facts: Facts, cooldown: Cooldown, jobs_waiting: int) -> bool:
    """With nothing to translate, no call would ever show that the trouble has passed."""
    return jobs_waiting > 0 or cooldown.active(facts.now)


def _described(facts: Facts, cooldown: Cooldown) -> str:
    return cooldown.described(facts.now) if facts.workers else f"{cooldown.detail.rstrip('.')}."


def _reported(facts: Facts, report: EngineReport) -> Iterator[Alert]:
    """Yield what the running workers found when they last looked at the engine."""
    if report.problem and facts.settings.targets:
        yield Alert(
            Trouble.ENGINE_UNUSABLE,
            f"The engine cannot be used: {report.problem}.",
            CHECK_ENGINE,
            explains=EFFECTS,
        )
    for code, why in report.unsupported.items():
        if code in facts.settings.targets and not report.problem:
            message = f"{language_name(code)} ({code}) is not being translated: {why}."
            yield Alert(
                Trouble.LANGUAGE_UNSUPPORTED, message, OTHER_ENGINE, Button.SETTINGS, subject=code
            )
    if report.shutdown and report.shutdown[1] - facts.now.date() <= MODEL_NOTICE:
        message = "The last day of {} is {}.".format(*report.shutdown)
        yield Alert(
            Trouble.ENGINE_MODEL_ENDING, message, "Set TRUEUP_MODEL to a newer one, and restart."
        )


def _last_tick(facts: Facts) -> Iterator[Alert]:
    """With no worker to report on the engine, the last tick's finding is the latest there is."""
    match facts.sweep.last_run:
        case {"reason": Reason.AI_UNAVAILABLE, "detail": why}:
            yield Alert(
                Trouble.ENGINE_UNUSABLE,
                f"The last run could not use the engine: {why}.",
                CHECK_ENGINE,
            )
        case {"reason": Reason.OK, "detail": why}:
            message = f"The last run left out {why}."
            yield Alert(Trouble.LANGUAGE_UNSUPPORTED, message, OTHER_ENGINE, Button.SETTINGS)
