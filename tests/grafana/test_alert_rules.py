import re
from collections import defaultdict
from datetime import timedelta

import pytest
import yaml

from tests.monitoring import PROMETHEUS, ROOT, load, rules_in, run, scraped, shipped_alerts
from tests.simulated.ads.faults import Fault
from tests.spend_world import TODAY, ago, world_on_sqlite  # noqa: F401
from tests.sweep_world import beat

RULE_TESTS = sorted(PROMETHEUS.glob("*_test.yml"))
STEP = timedelta(minutes=5)  # the longest gap that Prometheus looks back over


def test_promtool_accepts_the_configuration_and_passes_the_rule_tests():
    run("promtool", "check", "config", PROMETHEUS / "prometheus.yml")
    run("promtool", "test", "rules", *RULE_TESTS)


def test_the_rule_tests_show_each_alert_both_firing_and_quiet():
    shown = defaultdict(set)
    for case in (case for path in RULE_TESTS for case in load(path)["tests"]):
        for check in case["promql_expr_test"]:
            shown[re.search(r"Trueup\w+", check["expr"])[0]].add(bool(check["exp_samples"]))
    assert shown == {name: {True, False} for name in shipped_alerts()}


def test_each_alert_links_to_its_own_entry_in_the_runbook():
    headings = re.findall(r"(?m)^### (\w+)$", (ROOT / "docs" / "runbook.md").read_text())
    links = {name: rule["annotations"]["runbook_url"] for name, rule in shipped_alerts().items()}
    assert links == {name: f"docs/runbook.md#{name.lower()}" for name in headings}


def test_the_rules_read_only_metrics_that_trueup_exports(world):
    world.set(languages=["de"])
    world.hourly()
    exported = {series.partition("{")[0] for series in scraped(world.services)}
    expressions = " ".join(rule["expr"] for rule in rules_in(load(PROMETHEUS / "alerts.yml")))
    assert set(re.findall(r"trueup_\w+", expressions)) <= exported


def assert_raised(expected, world, hours, folder, every_step=True):
    """Run the loop on the test's clock, and put its real scrapes through the unchanged rules."""
    start, history = world.clock(), defaultdict(list)
    world.hourly()
    for _ in range(timedelta(hours=hours) // STEP + 1):
        if world.clock().minute == 0:
            world.hourly()
        beat(world.database, world.clock())
        for series, value in scraped(world.services).items():
            if "_spend_cost" in series:  # it comes and goes, and no alert reads it
                continue
            is_time = "_timestamp_seconds" in series and value
            history[series].append(value - start.timestamp() if is_time else value)
        if every_step:
            world.work(seconds=STEP.total_seconds())
        else:  # as seldom as a slow report is polled
            world.step()
            world.clock.time += STEP
    fired = f'group by (alertname) (count_over_time(ALERTS{{alertstate="firing"}}[{hours}h]))'
    samples = [{"labels": f'{{alertname="Trueup{name}"}}', "value": 1} for name in expected]
    case = {
        "interval": "5m",
        "input_series": [
            {"series": series, "values": " ".join(map(str, values))}
            for series, values in history.items()
        ],
        "promql_expr_test": [{"expr": fired, "eval_time": f"{hours}h", "exp_samples": samples}],
    }
    path = folder / "replay.yml"
    path.write_text(yaml.dump({"rule_files": [str(PROMETHEUS / "alerts.yml")], "tests": [case]}))
    run("promtool", "test", "rules", path)


@pytest.mark.parametrize(("hour", "minute"), [(9, 20), (23, 40)])
def test_a_new_install_that_heals_its_first_week_raises_nothing(world, tmp_path, hour, minute):
    world.go_to(TODAY, hour, minute)
    world.amazon.generation_time = timedelta(minutes=45)
    assert_raised([], world, 11, tmp_path, every_step=False)
    assert world.backlog.pending == []


def test_a_new_install_with_a_dead_token_says_so_and_warns_of_the_day_it_will_lose(world, tmp_path):
    world.go_to(TODAY, 23)
    world.amazon.revoked = True
    expected = ["ProviderNeedsPerson", "SpendBacklog", "SpendDayExpiring", "SpendDayExpired"]
    assert_raised(["NeedsAttention", *expected], world, 2, tmp_path)


def test_an_hour_of_throttling_is_a_long_cooldown(world, tmp_path):
    world.backfill(ago(7), ago(2))
    world.faults.add(Fault.THROTTLE)
    assert_raised(["NeedsAttention", "LongCooldown"], world, 1, tmp_path)
