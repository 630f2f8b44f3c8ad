import json
import math
import subprocess
import sys
from itertools import combinations

import pytest
import yaml

from tests.monitoring import ROOT, fetched, load, prometheus, run
from tests.servers import eventually, free_port

FOLDER = ROOT / "grafana" / "dashboards"
BOARDS = {path.stem: json.loads(path.read_text()) for path in FOLDER.glob("*.json")}
PANELS = [panel for board in BOARDS.values() for panel in board["panels"] if "targets" in panel]
OF_EACH_SHOP = {"Unfinished fields in each shop": 5, "Seconds since each shop was read": 60}


def queries(instance, title=None):
    return {
        target["expr"].replace("$instance", instance).replace("$__rate_interval", "1m")
        for panel in PANELS
        if title in (None, panel["title"])
        for target in panel["targets"]
    }


def test_the_committed_json_is_what_the_source_builds(tmp_path):
    subprocess.run([sys.executable, "-m", "grafana", tmp_path], cwd=ROOT, check=True)
    built = {path.stem: json.loads(path.read_text()) for path in tmp_path.glob("*.json")}
    assert built == BOARDS, "run `python -m grafana`"


@pytest.mark.parametrize("name", BOARDS)
def test_the_links_have_no_placement_since_grafana_hides_one_with_an_empty_one(name):
    (link,) = BOARDS[name]["links"]
    assert "placement" not in link


@pytest.mark.parametrize("name", BOARDS)
def test_panels_fit_the_grid_and_do_not_overlap(name):
    places = [panel["gridPos"] for panel in BOARDS[name]["panels"]]
    assert all(each["x"] + each["w"] <= 24 for each in places)
    for one, other in combinations(places, 2):
        assert any(
            one[start] + one[size] <= other[start] or other[start] + other[size] <= one[start]
            for start, size in ("xw", "yh")
        )


def test_compose_mounts_the_dashboards_where_provisioning_looks_for_them():
    (provider,) = load(ROOT / "grafana/provisioning/dashboards/trueup.yml")["providers"]
    mounts = load(ROOT / "docker-compose.yml")["services"]["grafana"]["volumes"]
    assert f"./{FOLDER.relative_to(ROOT)}:{provider['options']['path']}:ro" in mounts


def test_every_query_returns_data_from_a_prometheus_that_scrapes_the_demo(install, tmp_path):
    port = free_port()
    home = str(tmp_path / "demo")
    no_model = {"HF_HUB_OFFLINE": "1", "HF_HOME": home, "XDG_CACHE_HOME": home}
    install.start("trueup", "demo", "--port", port, "--home", home, **no_model)
    eventually(lambda: fetched(port)["trueup_workers"], 120, ignoring=Exception)
    with prometheus(tmp_path, port) as query:
        eventually(lambda: query("count_over_time(trueup_sweep_last_reason[1m]) > 2"))
        eventually(lambda: query("trueup_sweep_last_reason == 1"))
        # Yesterday has no cost until the demo has healed it, and the demo has only one shop.
        empty = (queries(f"127.0.0.1:{port}", title) for title in ("Yesterday", *OF_EACH_SHOP))
        for expression in queries(f"127.0.0.1:{port}").difference(*empty):
            values = [float(series["value"][1]) for series in query(expression)]
            assert values, expression
            assert all(map(math.isfinite, values)), expression
        (month,) = queries(f"127.0.0.1:{port}", "Last 30 days")
        assert {series["metric"]["note"] for series in query(month)} == {" (simulated)"}


SWEEP = {
    'translation_backlog_jobs{language="de"}': 302,
    'translation_backlog_jobs{language="fr"}': 300,
    "translation_failing_jobs": 2,
    "sweep_active": 1,
    "sweep_catch_up": 1,
    "sweep_batch": 50,
    "sweep_max_in_flight_jobs": 300,
    "sweep_interval_seconds": 3600,
}
HEAL = {
    'spend_network_backlog{network="meta_ads"}': 5,
    "spend_heal_span": 2,
    "spend_configured": 1,
    "workers": 1,
    'provider_needs_person{provider="amazon_ads"}': 0,
}


@pytest.mark.parametrize(
    ("title", "series", "answers"),
    [
        ("Translated in", SWEEP | {'translation_jobs_total{outcome="done"}': "0+120"}, [300]),
        ("Translated in", SWEEP | {"sweep_catch_up": 0}, [6 * 3600]),
        ("Translated in", SWEEP | {"sweep_catch_up": 0, "sweep_max_in_flight_jobs": 60}, [36000]),
        ("Translated in", SWEEP | {"sweep_catch_up": 0, "sweep_active": 0}, [-1]),
        ("Translated in", SWEEP | {"translation_failing_jobs": 602}, [0]),
        ("Healed in", HEAL, [3 * 3600]),
        ("Healed in", HEAL | {"workers": 0}, [-1]),
        ("Healed in", HEAL | {'spend_network_backlog{network="meta_ads"}': 0, "workers": 0}, [0]),
        *((title, {"database_up": 0}, []) for title in ("Jobs left", "Translated in", "Healed in")),
    ],
)
def test_the_overview_works_out_when_a_backlog_will_be_done(tmp_path, title, series, answers):
    check_panel(tmp_path, title, series, [{"labels": "{}", "value": each} for each in answers])


@pytest.mark.parametrize(("title", "answer"), OF_EACH_SHOP.items())
def test_each_of_several_shops_has_its_line(tmp_path, title, answer):
    series = {
        'shops_fields{shop="eu",language="de",state="fresh"}': 90,
        'shops_fields{shop="eu",language="de",state="missing"}': 2,
        'shops_fields{shop="eu",language="fr",state="stale"}': 3,
        'shops_last_read_timestamp_seconds{shop="eu"}': 540,
        'shops_last_read_timestamp_seconds{shop="never_read"}': 0,
    }
    labels = '{shop="eu"}' if "fields" in title else '{instance="page",shop="eu"}'
    check_panel(tmp_path, title, series, [{"labels": labels, "value": answer}])


def check_panel(tmp_path, title, series, samples):
    inputs = []
    for name, value in series.items():
        bare, _, labels = name.partition("{")
        selector = f'trueup_{bare}{{instance="page",{labels or "}"}'
        inputs.append({"series": selector, "values": f"{value}x10"})
    (expression,) = queries("page", title)
    check = {"expr": expression, "eval_time": "10m", "exp_samples": samples}
    case = {"interval": "1m", "input_series": inputs, "promql_expr_test": [check]}
    (tmp_path / "panel.yml").write_text(yaml.dump({"tests": [case]}))
    run("promtool", "test", "rules", tmp_path / "panel.yml")
