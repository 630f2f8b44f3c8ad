from collections import Counter
from contextlib import suppress
from dataclasses import asdict
from random import Random

import pytest

from domain.field.approving import Approval
from domain.field.submissions import NotTaken
from tests.corrected_shop import approve
from tests.sweep_world import category, product
from trueup.ledger.translation import catalog, jobs, overview

TITLES = ("Wool hat", "Felt hat", "Straw hat")


def random_step(sweep, random):
    key, title = random.choice("abcde"), random.choice(TITLES)
    ids = [item.id for item in sweep.items() if item.key == key]
    match random.randrange(9):
        case 0 | 1:
            status, body = random.choice(["active", "draft"]), random.choice(["", "<p>Warm.</p>"])
            sweep.store(product(key, title, status, description=body))
        case 2:
            sweep.store(category(title))
        case 3:
            with suppress(NotTaken):
                sweep.edit(key, random.choice(["de", "fr"]), "Von Hand", seen=title)
        case 4:
            sweep.set(languages=random.sample(["de", "fr", "it"], 2))
            sweep.set(review=random.choice(["auto", "always"]))
        case 5:
            approve(sweep.services, ids, random.choice([Approval.BY_KEY, Approval.UNREAD]))
        case 6:
            with sweep.write() as connection:
                catalog.remove(connection, ids, sweep.clock())
        case _:
            sweep.work()


def recounted(sweep, language):
    counts = Counter()
    with sweep.database.read() as connection:
        failed = jobs.failed(connection)
    for item in sweep.items():
        if item.status_group in sweep.settings.status_groups:
            counts.update(entry.state.value for entry in item.entries(language))
            due = bool(item.due(language))
            counts.update(resources=1, due=due, failing=due and (item.id, language) in failed)
    return +counts


@pytest.mark.parametrize("seed", range(2))
def test_the_tallies_always_equal_a_count_of_the_text_itself(sweep, seed):
    random, sweep.deepl.refuse = Random(seed), {"Straw"}
    for _ in range(60):
        random_step(sweep, random)
        sweep.tick()
        with sweep.database.read() as connection:
            coverage = overview.counts(connection, sweep.settings)
        for language, tallied in coverage.items():
            assert +Counter(asdict(tallied)) == recounted(sweep, language)
