from datetime import date

import pytest

from domain.spend.periods import month_of
from domain.spend.values import DAY, Span
from tests.spend_world import TODAY, ago, world_on_sqlite  # noqa: F401
from trueup.app.spend import overview, passes
from trueup.app.status import status
from trueup.config import Environment
from trueup.demo import spend


def seed(world):
    """Start the demo with Amazon alone, whose figures the world's own advertiser also has."""
    world.services.environment = Environment()
    amazon = spend.connect(world.services)[0]
    world.services.ad_sources = {amazon.network: amazon}
    spend.seed(world.services, amazon)
    world.advertiser.revisions = amazon.revisions


@pytest.mark.parametrize(("hour", "newest"), [(0, 2), (4, 2), (23, 1)])
def test_the_demo_has_holes_at_any_hour_and_they_heal_one_at_a_time(world, hour, newest):
    world.go_to(TODAY, hour)
    seed(world)
    holes = list(Span(ago(5), ago(newest)))
    assert (world.status["expired"], world.status["pending"]) == ([date(2026, 11, 28)], holes)
    world.hourly()
    while holes:
        world.work(seconds=spend.HEAL_EVERY.total_seconds())
        holes.pop(0)
        assert world.status["pending"] == holes
        passes.heal_now(world.services)
    world.assert_exact(ago(17), ago(newest))
    assert world.status["simulated"]


@pytest.mark.parametrize("today", [date(2027, 3, 1), date(2027, 8, 31)], ids=str)
def test_on_any_date_last_month_is_complete_and_has_a_restated_day(world, today):
    world.go_to(today, 0, 5)
    seed(world)
    month = month_of(today.replace(day=1) - DAY)
    assert world.statement(month).caveats.complete
    assert {each.day.day for each in overview.changes(world.services, *vars(month).values())} == {
        14
    }
    assert len(world.status["expired"]) == 1
    about_it = [each for each in status(world.services).attention if "failed" in each.message]
    assert [(each.code, each.actions[0].label) for each in about_it] == [
        ("spend_days_expired", "Fetch them")
    ]
    seed(world)  # as at the next start, with the same home
    world.assert_exact(month.first, month.last)
