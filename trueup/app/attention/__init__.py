"""The one list of what needs attention. The page, `status`, `doctor` and the metrics all show it.

An entry is something that is not whole and will not become so without a person, or is overdue.
It is worked out from the ledger each time, so it leaves when its cause has gone. While the list
is empty and the backlogs are zero, what is stored is right.

Each subject's module has `entries(facts)`, whose reads do not grow with the catalog.
"""

from dataclasses import replace

from trueup.app.attention import engine, service, shop, spend, sweep
from trueup.app.attention.alert import Alert, Facts, Trouble
from trueup.ledger import notifications

SUBJECTS = (service, engine, sweep, shop, spend)  # causes before their symptoms
CODES = list(Trouble)
HOLDS_UP_A_LANGUAGE = {Trouble.LANGUAGE_UNSUPPORTED, Trouble.LANGUAGE_FAILING}
HOLDS_UP_THE_SWEEP = {
    Trouble.NO_WORKER,
    Trouble.INVALID_SETTING,
    Trouble.ENGINE_UNUSABLE,
    Trouble.ENGINE_KEY_REFUSED,
    Trouble.ENGINE_QUOTA_SPENT,
    Trouble.ENGINE_FAILING,
    Trouble.SWEEP_OFF,
    Trouble.SWEEP_OVERDUE,
    Trouble.BUDGET_SPENT,
    Trouble.SHOP_UNUSABLE,
}


def entries(facts: Facts) -> list[Alert]:
    """Return one entry for each cause. One that is not remembered yet dates from now."""
    found = [entry for subject in SUBJECTS for entry in subject.entries(facts)]
    if not found:
        return []
    since = {it.cause: it.since for it in notifications.latest(facts.connection) if not it.until}
    listed: dict[tuple[str, str], Alert] = {}
    for entry in found:
        if same := listed.get(entry.cause):
            listed[entry.cause] = _joined(same, entry)
        elif cause := next((each for each in listed.values() if _explains(each, entry)), None):
            listed[cause.cause] = replace(cause, effects=(*cause.effects, entry))
        else:
            listed[entry.cause] = replace(entry, since=since.get(entry.cause, facts.now))
    return list(listed.values())


def _explains(cause: Alert, entry: Alert) -> bool:
    """A subject's first word is its widest part, such as the network of an ad account."""
    return entry.code in cause.explains and cause.subject in ("", entry.subject.partition(" ")[0])


def _joined(first: Alert, second: Alert) -> Alert:
    remedy = " ".join(dict.fromkeys([first.remedy, second.remedy]))
    return replace(first, message=f"{first.message} {second.message}", remedy=remedy)
