"""The live shop: whether all of it is read, and whether it takes what is written."""

from collections.abc import Iterator
from datetime import timedelta

from domain.clock import is_recent
from domain.shop.progress import Progress
from trueup.app.attention.alert import Alert, Button, Facts, Trouble
from trueup.ledger import cooldowns
from trueup.ledger.shop import record
from trueup.ledger.translation import sweep_record
from trueup.providers import shops

LONG_UNREAD = timedelta(minutes=15)
DOCTOR = "`trueup doctor shop` names the missing right, table or connection."


def entries(facts: Facts) -> Iterator[Alert]:
    if problem := sweep_record.read(facts.connection).source_problem:
        yield Alert(Trouble.SHOP_UNUSABLE, f"The shop cannot take translations: {problem}.", DOCTOR)
    if not facts.shop.configured:
        if shops.configured(facts.environment) and facts.workers and not problem:
            remedy = "Wait for the next tick, or run `trueup sweep`."
            yield Alert(Trouble.SHOP_FIRST_READING, "The live shop has not been read yet.", remedy)
        return
    progress = record.progress(facts.connection)
    if not problem and (entry := _unread(facts, progress)):
        yield entry
    yield from _unreadable(progress)
    yield from _missing(progress)
    if facts.shop.failures and facts.settings.publish:
        first, count = facts.shop.failures[0], facts.shop.failing_writes
        yield Alert(
            Trouble.SHOP_WRITES_FAILING,
            f"The shop refuses text for {count:,} resource(s), such as {first}.",
            "Edit those translations, or change what the shop allows. They are tried again.",
            Button.UNPUBLISHED,
        )


def _unread(facts: Facts, progress: Progress) -> Alert | None:
    settings, read_at = facts.settings, progress.read_at
    cooldown = cooldowns.latest(facts.connection, progress.origin or "")
    is_polled = facts.workers and settings.translations_enabled and settings.sweep_enabled
    if cooldown and (facts.is_lasting(cooldown) or not read_at):
        button = Button.RETRY if cooldown.cause.needs_person else None
        return Alert(Trouble.SHOP_UNREAD, cooldown.described(facts.now), DOCTOR, button)
    if is_polled and read_at and not is_recent(read_at, facts.now, LONG_UNREAD):
        message = f"The shop was last read at {read_at:%Y-%m-%d %H:%M} UTC."
        return Alert(Trouble.SHOP_UNREAD, message, DOCTOR)
    if kinds := progress.not_yet_read(settings.content):
        return Alert(
            Trouble.SHOP_FIRST_READING,
            f"These have not been read in full yet: {', '.join(kind.label for kind in kinds)}.",
            "Wait: they are being read." if is_polled else "Run `trueup sweep`.",
        )
    if progress.restore and progress.is_comparing_all:
        return Alert(
            Trouble.SHOP_RESTORED,
            "The database may have been restored from a backup, so the shop is being read again.",
            "Wait: it is being read." if is_polled else "Run `trueup sweep`.",
        )
    return None


def _unreadable(progress: Progress) -> Iterator[Alert]:
    if lists := progress.failing_lists():
        names, (_, first) = ", ".join(name for name, _ in lists), lists[0]
        kinds = ", ".join(dict.fromkeys(progress.lists[name].kind for name, _ in lists))
        yield Alert(
            Trouble.SHOP_LIST_REFUSED,
            f"The shop does not let trueup read {names}: {first.error}. The rest goes on.",
            f"Grant what is missing and run `trueup sweep`, or take `{kinds}` out of `content`.",
            Button.SETTINGS,
        )
    if unread := progress.unread_by_retry_time():
        kind, key, first = unread[0]
        example = f"{kind} {key[:80]}: {first.error}"
        yield Alert(
            Trouble.SHOP_SKIPPED_RESOURCES,
            f"{len(unread):,} resource(s) cannot be read, such as {example}.",
            "Mend them in the shop. They are tried again.",
        )


def _missing(progress: Progress) -> Iterator[Alert]:
    gone = [
        f"{count:,} {what} of {name}"
        for name, its in progress.lists.items()
        for what, count in (
            ("resource(s)", its.comparing.missing),
            ("translation(s)", its.comparing.removed),
        )
        if count
    ]
    if gone:
        yield Alert(
            Trouble.SHOP_MISSING_RESOURCES,
            f"{' and '.join(gone)} have gone from the shop at once. trueup waits a day for them, "
            "in case the shop is being reloaded.",
            "If they were not deleted on purpose, restore them in the shop.",
        )
