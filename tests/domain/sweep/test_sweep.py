from dataclasses import replace
from datetime import UTC, datetime, timedelta

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.backoff import Cause, Cooldown
from domain.settings import SweepSettings
from domain.sweep.tick import (
    Candidate,
    Conditions,
    gate,
    structurally_stalled,
    take_within_budget,
)

NOW = datetime(2027, 1, 1, tzinfo=UTC)


def test_a_tick_stops_at_the_first_gate_that_holds():
    settings = SweepSettings(translations_enabled=False, sweep_enabled=False, batch=0)
    rest = Cooldown("deepl", Cause.THROTTLED, "", NOW, NOW + timedelta(hours=1), 1)
    found = Conditions(300, "read only", "no key", rest, budget_spent=True)
    mending = [
        ("translations_disabled", {"translations_enabled": True}, {}),
        ("product_source_unsupported", {}, {"source_problem": None}),
        ("sweep_disabled", {"sweep_enabled": True}, {}),
        ("ai_unavailable", {}, {"engine_problem": None}),
        ("sweep_stalled", {"batch": 1}, {}),
        ("ceiling_reached", {}, {"in_flight": 299}),
        ("no_target_languages", {"languages": ("de",)}, {}),
        ("cooling_down", {}, {"cooldown": None}),
        ("budget_reached", {}, {"budget_spent": False}),
    ]
    for reason, new_settings, new_conditions in mending:
        assert gate(settings, found, automatic=True).reason == reason
        settings = msgspec.structs.replace(settings, **new_settings)
        found = replace(found, **new_conditions)
    assert gate(settings, found, automatic=True) is None


@given(st.lists(st.integers(1, 5), max_size=12), st.integers(0, 10), st.integers(0, 25))
def test_s14_the_selection_is_the_longest_whole_prefix_within_both_caps(sizes, batch, room):
    candidates = [Candidate(id_, tuple("abcde"[:size])) for id_, size in enumerate(sizes)]
    fitting = [n for n in range(len(sizes) + 1) if n <= batch and sum(sizes[:n]) <= room]
    assert take_within_budget(candidates, batch, room) == tuple(candidates[: max(fitting)])


@pytest.mark.parametrize(
    ("batch", "ceiling", "languages", "stalled"),
    [(0, 9, "", True), (1, 0, "", True), (1, 2, "abc", True), (1, 3, "abc", False)],
)
def test_s16_structurally_stalled(batch, ceiling, languages, stalled):
    assert structurally_stalled(batch, ceiling, languages) is stalled
