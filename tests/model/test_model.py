"""The short form. Each invariant is also broken on purpose, to show that the story notices."""

import pytest
from msgspec.structs import replace

from domain.field import states, succession
from domain.field.wordings import Said
from tests.model.model import Broken
from tests.model.story import COUNTED, KEPT, ONE_WAY, PUBLISHED, RIGHT, Story, story
from trueup.app.review import submitting
from trueup.ledger.translation import status

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("seed", range(4))
def test_every_invariant_holds_whatever_happens(seed, tmp_path):
    with story(seed, tmp_path) as told:
        told.run(60)


def keep_the_machines_text_by_position(monkeypatch):
    monkeypatch.setattr(
        succession, "kept", lambda old, new: {at: at for at in range(len(new))[: len(old)]}
    )


def follow_no_reworded_sentence(monkeypatch):
    monkeypatch.setattr(succession, "reworded", lambda *_: {})


def publish_only_once(monkeypatch):
    once = property(lambda text: None if text.published or text.state != "fresh" else text.text)
    monkeypatch.setattr(states.Translation, "unpublished", once)


def count_stale_text_as_fresh(monkeypatch):
    counted = status._status_of

    def miscounted(*given):
        row = counted(*given)
        return row | {"fresh": row["fresh"] + row["stale"], "stale": 0}

    monkeypatch.setattr(status, "_status_of", miscounted)


def take_an_agencys_text_for_a_machines(monkeypatch):
    take = submitting.for_every_field

    def as_found(unit, *known):
        return (new := take(unit, *known)) and replace(new, said=Said.FOUND)

    monkeypatch.setattr(submitting, "for_every_field", as_found)


@pytest.mark.parametrize(
    ("fault", "actions", "invariant"),
    [
        (keep_the_machines_text_by_position, [Story.rearrange], RIGHT),
        (follow_no_reworded_sentence, [Story.correct, Story.reword], KEPT),
        (publish_only_once, [Story.rearrange, Story.settle], PUBLISHED),
        (count_stale_text_as_fresh, [Story.reword], COUNTED),
        (take_an_agencys_text_for_a_machines, [Story.correct_in_xliff], ONE_WAY),
    ],
)
def test_a_broken_invariant_is_noticed(fault, actions, invariant, tmp_path, monkeypatch):
    with story(0, tmp_path) as told, pytest.raises(Broken, match=f"^{invariant}"):  # noqa: PT012
        fault(monkeypatch)
        told.run(40, actions)
