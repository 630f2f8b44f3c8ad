"""The translation sweep: what stops it, and the text that it cannot finish by itself."""

from collections.abc import Iterator
from datetime import timedelta

from domain.plurals import count
from domain.wording import utc_minute
from trueup.app.attention.alert import SWEEP, Alert, Button, Facts, Trouble
from trueup.ledger.translation import overview, owed

LATE_TICK = timedelta(minutes=5)
LONG_REVIEW = timedelta(days=3)


def entries(facts: Facts) -> Iterator[Alert]:
    if stopped := _stopped(facts):
        yield stopped
    settings = facts.settings
    ticks_soon = settings.catch_up and settings.sweep_enabled
    if facts.workers and not ticks_soon and facts.has_uncounted_language():
        message = "A new language is not counted in the backlog until the next tick."
        yield Alert(
            Trouble.LANGUAGE_UNCOUNTED, message, "Run a sweep.", Button.SWEEP, command=SWEEP
        )
    if left := [each.resources for each in owed.read(facts.connection)]:
        yield Alert(
            Trouble.CHANGE_UNFINISHED,
            "A correction, a retranslation, or a change of the glossary, the languages or the"
            f" engine, has yet to reach up to {count(max(left), 'resource')}.",
            "A running service finishes it by itself. Without one, run `trueup migrate`.",
        )
    if failing := facts.sweep.failing:
        yield Alert(
            Trouble.JOBS_FAILING,
            f"The engine could not translate {count(failing, 'job')}.",
            "Each is tried again within a day. Read the errors on the page, then change the source"
            " text or translate it yourself.",
            Button.FAILING,
        )
    if outdated := sum(each.outdated for each in facts.sweep.languages.values()):
        yield Alert(
            Trouble.OUTDATED_LIVE,
            f"The shop shows {count(outdated, 'translation')} with a number, date or link that"
            " its source has changed since.",
            "Settle them in Review, or correct them in the shop. While publishing is on, trueup"
            " replaces the machine's own text as soon as the new text is fresh.",
            Button.OUTDATED,
        )
    # Someone who only translates files by hand reads the drafts in the file, and owes no approval.
    if facts.sweep.review and (facts.workers or facts.needs_service):
        since = overview.oldest_in_review(facts.connection, facts.settings) or facts.now
        if (waited := facts.now - since) > LONG_REVIEW:
            yield Alert(
                Trouble.REVIEW_WAITING,
                f"{count(facts.sweep.review, 'field waits', 'fields wait')} in review, the oldest"
                f" for {waited.days} days. Text in review is not published.",
                "Read the text, and approve it.",
                Button.REVIEW,
                command="trueup approve",
            )


def _stopped(facts: Facts) -> Alert | None:
    """Find the first thing that keeps the sweep from work that it has, or may have."""
    settings, sweep = facts.settings, facts.sweep
    if not settings.targets:
        return None
    if not (settings.translations_enabled and settings.sweep_enabled):
        return _switched_off(facts)
    if settings.writes_stopped and settings.published and facts.has_live_shop:
        message, command = "Writes to the shop are stopped.", "trueup settings writes_stopped=false"
        return Alert(Trouble.SWEEP_OFF, message, "Switch them on.", Button.RESUME, command=command)
    if facts.workers and sweep.next_tick_at and facts.now - sweep.next_tick_at > LATE_TICK:
        return Alert(
            Trouble.SWEEP_OVERDUE,
            f"The sweep's tick has been due since {utc_minute(sweep.next_tick_at)}.",
            "Check Redis with `trueup doctor redis`, read the workers' log, and restart them.",
        )
    if sweep.budget_spent and sweep.backlog > sweep.failing:
        return _out_of_budget(facts)
    return None


def _switched_off(facts: Facts) -> Alert | None:
    """A switch that is off matters only while it leaves something undone."""
    translating = facts.settings.translations_enabled
    waiting = facts.sweep.backlog - (facts.sweep.in_flight if translating else 0)
    if facts.has_live_shop:
        effect = "the shop's changes are not read"
        if facts.settings.published and not facts.settings.writes:
            effect += ", and nothing is written to it"
    elif waiting > 0:
        effect = count(waiting, "job waits", "jobs wait")
    else:
        return None
    what = "The automatic sweep" if translating else "Translation"
    key = "sweep_enabled" if translating else "translations_enabled"
    return Alert(
        Trouble.SWEEP_OFF,
        f"{what} is switched off, so {effect}.",
        "Switch it on.",
        Button.RESUME,
        command=f"trueup settings {key}=true",
        explains=(Trouble.SHOP_FIRST_READING, Trouble.SHOP_RESTORED, Trouble.LANGUAGE_UNCOUNTED),
    )


def _out_of_budget(facts: Facts) -> Alert:
    budget = facts.settings.daily_characters
    message = "Today's character budget is spent"
    remedy = "Work goes on after midnight UTC. To go on sooner, raise the daily budget."
    if not (budget and facts.sweep.characters_today):  # so tomorrow would be no different
        message = f"The daily budget of {count(budget, 'character')} is too small for the next text"
        remedy = "It waits until you raise the budget."
    return Alert(
        Trouble.BUDGET_SPENT,
        f"{message}, and {count(facts.sweep.backlog, 'job waits', 'jobs wait')}.",
        remedy,
        Button.SETTINGS,
        command="trueup settings daily_characters=NUMBER",
    )
