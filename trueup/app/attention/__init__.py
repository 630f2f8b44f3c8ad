"""The one list of what needs attention. The page, `status`, `doctor` and the metrics all show it.

An entry is something that is not whole and will not become so without a person, or is overdue.
It is worked out from the ledger each time, so it leaves when its cause has gone. While the list
is empty and the backlogs are zero, what is stored is right.

Each subject's module has `entries(facts)`, whose reads do not grow with the catalog.
"""

from trueup.app.attention import engine, service, shop, spend, sweep
from trueup.app.attention.alert import Alert, Facts, Trouble

SUBJECTS = (service, engine, sweep, shop, spend)  # causes before their symptoms
CODES = list(Trouble)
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
    return [entry for subject in SUBJECTS for entry in subject.entries(facts)]
