"""The live shop: whether all of it is read, and whether it takes what is written."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from domain.backoff import Cause
from domain.catalog.shops import in_shop
from domain.clock import is_recent
from domain.plurals import count
from domain.shop.progress import Progress
from domain.wording import utc_minute
from trueup.app.attention.alert import SWEEP, Alert, Button, Facts, Trouble
from trueup.ledger import cooldowns
from trueup.ledger.shop import record
from trueup.ledger.shop.overview import ShopStatus
from trueup.providers import shops

LONG_UNREAD = timedelta(minutes=15)
DOCTOR = "`trueup doctor shop` names the missing right, table or connection."
# What follows from a shop that cannot be called.
EFFECTS = (Trouble.SHOP_LIST_REFUSED, Trouble.SHOP_SKIPPED_RESOURCES, Trouble.SHOP_WRITES_FAILING)


def entries(facts: Facts) -> Iterator[Alert]:
    for name, status in facts.shops.items():
        for entry in _entries(replace(facts, settings=facts.settings.of(name)), name, status):
            named = replace(entry, message=f"Shop {name}: {entry.message}", subject=name)
            yield named if len(facts.shops) > 1 else entry


def _entries(facts: Facts, name: str, shop: ShopStatus) -> Iterator[Alert]:
    progress = record.progress(facts.connection, name)
    if problem := record.problem(facts.connection, progress):
        message = f"The shop cannot take translations: {problem}."
        cooldown = cooldowns.latest(facts.connection, in_shop(name, shop.origin or ""))
        if cooldown and facts.workers:
            message = replace(cooldown, detail=message).described(facts.now)
        button = Button.RETRY if cooldown else None
        yield Alert(Trouble.SHOP_UNUSABLE, message, DOCTOR, button, explains=EFFECTS)
    if not shop.configured:
        if shops.configured(facts.environment, name) and facts.workers and not problem:
            message = "The live shop has not been read yet."
            yield _being_read(Trouble.SHOP_FIRST_READING, message, is_polled=False)
        return
    if not facts.settings.targets:
        message = "A live shop is connected, but there is no language to translate it into."
        command = "trueup settings languages=de,fr"
        yield Alert(Trouble.NO_LANGUAGES, message, "Choose some.", Button.SETTINGS, command=command)
    if not problem and (entry := _unread(facts, progress)):
        yield entry
    yield from _unreadable(progress)
    yield from _missing(progress)
    if shop.failures and facts.settings.publish:
        first, failing = shop.failures[0], shop.failing_writes
        yield Alert(
            Trouble.SHOP_WRITES_FAILING,
            f"The shop refuses text for {count(failing, 'resource')}, such as {first}.",
            "Edit those translations, or change what the shop allows. They are tried again.",
            Button.UNPUBLISHED,
        )


def _unread(facts: Facts, progress: Progress) -> Alert | None:
    settings, read_at = facts.settings, progress.read_at
    cooldown = cooldowns.latest(facts.connection, in_shop(progress.shop, progress.origin or ""))
    is_polled = facts.workers and settings.translations_enabled and settings.sweep_enabled
    if cooldown and (facts.is_lasting(cooldown) or not read_at):
        button = None if cooldown.cause is Cause.THROTTLED else Button.RETRY
        return Alert(
            Trouble.SHOP_UNREAD, cooldown.described(facts.now), DOCTOR, button, explains=EFFECTS
        )
    if is_polled and read_at and not is_recent(read_at, facts.now, LONG_UNREAD):
        message = f"The shop was last read at {utc_minute(read_at)}."
        return Alert(Trouble.SHOP_UNREAD, message, DOCTOR)
    if kinds := progress.not_yet_read(settings.content):
        return _being_read(
            Trouble.SHOP_FIRST_READING,
            f"These have not been read in full yet: {', '.join(kind.label for kind in kinds)}.",
            is_polled=bool(is_polled),
        )
    if progress.restore and progress.is_comparing_all:
        return _being_read(
            Trouble.SHOP_RESTORED,
            "The database may have been restored from a backup, so the shop is being read again.",
            is_polled=bool(is_polled),
        )
    return None


def _being_read(code: Trouble, message: str, *, is_polled: bool) -> Alert:
    if is_polled:
        return Alert(code, message, "Wait: the reading is under way.")
    return Alert(code, message, "A sweep reads the shop.", Button.SWEEP, command=SWEEP)


def _unreadable(progress: Progress) -> Iterator[Alert]:
    if lists := progress.failing_lists():
        names, (_, first) = ", ".join(name for name, _ in lists), lists[0]
        kinds = ", ".join(dict.fromkeys(progress.lists[name].kind for name, _ in lists))
        yield Alert(
            Trouble.SHOP_LIST_REFUSED,
            f"The shop does not let trueup read {names}: {first.error}. The rest goes on.",
            f"Grant what is missing and run a sweep, or take `{kinds}` out of `content`.",
            Button.SETTINGS,
        )
    if unread := progress.unread_by_retry_time():
        kind, key, first = unread[0]
        example = f"{kind} {key[:80]}: {first.error}"
        yield Alert(
            Trouble.SHOP_SKIPPED_RESOURCES,
            f"{count(len(unread), 'resource')} cannot be read, such as {example}.",
            "Mend them in the shop. They are tried again.",
        )


def _missing(progress: Progress) -> Iterator[Alert]:
    gone = [
        f"{count(number, what)} of {name}"
        for name, its in progress.lists.items()
        for what, number in (
            ("resource", its.comparing.missing),
            ("translation", its.comparing.removed),
        )
        if number
    ]
    if gone:
        yield Alert(
            Trouble.SHOP_MISSING_RESOURCES,
            f"{' and '.join(gone)} went from the shop at once. trueup waits a day for them, "
            "in case the shop is being reloaded.",
            "If they were not deleted on purpose, restore them in the shop.",
        )
