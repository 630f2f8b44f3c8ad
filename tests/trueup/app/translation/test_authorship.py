"""Whatever happens in whatever order, a person's sentence is never lost, nor a machine's frozen."""

from contextlib import closing
from itertools import count
from random import Random
from string import ascii_lowercase

import pytest

from domain.glossary.terms import Term
from domain.translation.approval import Approval
from domain.translation.changes import Correction
from tests.corrected_shop import Shop
from tests.databases import sqlite_ledger
from tests.simulated.openai import SimulatedOpenAI
from tests.sweep_world import product
from trueup.app import glossary, marking
from trueup.app.review import approving as review
from trueup.app.review import selection
from trueup.app.translation import corrections
from trueup.ledger.database import Database
from trueup.ledger.translation import marking as marking_rows

THINGS = ["wool", "linen", "oak", "steel", "cork", "felt", "Acme", "clay"]
POOL = [f"The {thing} is {look}." for thing in THINGS for look in ("soft", "quite strong")]
TERMS = [Term("Acme"), Term("oak"), Term("wool", "de", "Wolle"), Term("steel", "de", "Stahl")]
KEYS, STEPS = "abc", 30


class Story:
    """Does random things to a shop, and keeps its own account of what people have written."""

    def __init__(self, shop, engine, random):
        self.shop, self.engine, self.random = shop, engine, random
        self.sources = {key: random.sample(POOL[:8], 4) for key in KEYS}
        self.shared = {}  # by source sentence
        self.own = {}  # by key and source sentence: the text, and whether it was for everywhere
        self.words = (f"{a}{b}{a}" for _ in count() for a in ascii_lowercase for b in "aeiou")
        self.change_engine()
        for key in KEYS:
            self.write_source(key)
        self.settle()

    def write_source(self, key):
        first, *rest = self.sources[key]
        self.shop.store(product(key, description=f"<h2>{first}</h2><p>{' '.join(rest)}</p>"))

    def settle(self):
        for _ in range(3):
            marking.finish(self.shop.services)
            self.shop.sweep()

    def typed(self):
        return self.random.choice(["Von Hand {}.", "Erst {}. Dann mehr."]).format(next(self.words))

    def pick(self):
        key = self.random.choice(KEYS)
        at = self.random.randrange(len(self.sources[key]))
        return key, at, self.sources[key][at]

    def unused(self, key):
        return self.random.choice([each for each in POOL if each not in self.sources[key]])

    def correct_here(self):
        (key, at, source), text = self.pick(), self.typed()
        self.shop.correct(key, at, text, everywhere=False)
        self.own[key, source] = text, False

    def correct_everywhere(self):
        (key, at, source), text = self.pick(), self.typed()
        self.shop.correct(key, at, text)
        for other in KEYS:
            if self.own.get((other, source)) == (self.shared.get(source), True):
                self.own[other, source] = text, True
        self.shared[source], self.own[key, source] = text, (text, True)

    def correct_and_undo(self):
        key, at, _ = self.pick()
        everywhere = self.random.random() < 0.7
        corrections.undo(self.shop.services, self.shop.correct(key, at, self.typed(), everywhere))

    def edit_in_a_sheet(self):
        self.settle()
        (key, at, source), text = self.pick(), self.typed()
        self.shop.take(self.shop.row(key, self.shop.pairs(key)[at].text, text))
        self.shared[source], self.own[key, source] = text, (text, True)

    def add_sentence(self):
        key, at, _ = self.pick()
        self.settle()
        self.sources[key].insert(at, self.unused(key))
        self.write_source(key)

    def remove_sentence(self):
        key, at, source = self.pick()
        if len(self.sources[key]) > 2:
            self.settle()
            del self.sources[key][at]
            self.own.pop((key, source), None)
            self.write_source(key)

    def rewrite_sentence(self):
        key, at, source = self.pick()
        self.settle()
        new = self.sources[key][at] = self.unused(key)
        self.write_source(key)
        if kept := self.own.pop((key, source), None):
            self.settle()
            state, text = self.shop.shown(key)
            assert (state, kept[0] in text, self.shop.pairs(key)[at].outdated) == (
                "review",
                True,
                True,
            )
            pair = self.shop.pairs(key)[at]
            corrections.correct(
                self.shop.services, "de", [Correction(pair.id, kept[0], pair.place, False)]
            )
            self.own[key, new] = kept[0], False

    def change_glossary(self):
        term = self.random.choice(TERMS)
        add, remove = ([], [term]) if term in glossary.terms(self.shop.services) else ([term], [])
        glossary.change(self.shop.services, add, remove)

    def change_engine(self):
        self.mark = mark = next(self.words).upper()
        self.engine.answer = lambda text, _: f"{mark} {text}"
        self.engine.model = f"model-{mark}"
        self.shop.start(**self.engine.variables)

    def change_policy(self):
        self.shop.set(review=self.random.choice(["always", "auto"]))

    def approve_unread(self):
        review.approve(self.shop.services, [item.id for item in self.shop.items()], Approval.UNREAD)

    def check(self, *, machines=""):
        self.settle()
        for key in KEYS:
            pairs = self.shop.pairs(key)
            assert [each.source for each in pairs] == self.sources[key]
            for pair in pairs:
                own, _ = self.own.get((key, pair.source), (None, None))
                if wanted := own or self.shared.get(pair.source):
                    assert (pair.text, pair.state) == (wanted, "fresh")
                else:
                    assert pair.author != "person"
                    assert pair.text.startswith(machines)
            first, *rest = (each.text for each in pairs)
            assert self.shop.shown(key)[1] == f"<h2>{first}</h2><p>{' '.join(rest)}</p>"


ACTIONS = [
    *(Story.correct_here, Story.correct_everywhere, Story.correct_and_undo, Story.edit_in_a_sheet),
    *(Story.add_sentence, Story.remove_sentence, Story.rewrite_sentence, Story.change_glossary),
    *(Story.change_engine, Story.change_policy, Story.approve_unread, Story.check),
]


@pytest.mark.parametrize("seed", range(4))
def test_no_persons_sentence_is_lost_and_no_machines_frozen(seed, tmp_path, clock, monkeypatch):
    monkeypatch.setattr(marking_rows, "ON_THE_SPOT", 250 * (seed % 2))
    random = Random(seed)
    with SimulatedOpenAI() as engine, closing(Database(sqlite_ledger(tmp_path))) as database:
        shop = Shop(database, clock, engine)
        shop.set(languages=["de"])
        story = Story(shop, engine, random)
        for _ in range(STEPS):
            random.choice(ACTIONS)(story)
        story.check()
        story.change_engine()
        selection.translate_again(shop.services, shop.settings, [item.id for item in shop.items()])
        story.check(machines=story.mark)
