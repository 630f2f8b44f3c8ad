"""A real Prometheus and Alertmanager on the shipped configuration, with its waits cut short."""

import os
import re
import subprocess
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import httpx
import yaml
from flask import request
from prometheus_client.parser import text_string_to_metric_families

from metrics.exposition import scrape
from tests.servers import eventually, free_port, program
from tests.simulated.loopback import Loopback

ROOT = Path(__file__).resolve().parents[1]
PROMETHEUS = ROOT / "grafana" / "prometheus"
ALERTMANAGER = ROOT / "grafana" / "alertmanager" / "alertmanager.yml"


def load(path):
    return yaml.safe_load(path.read_text())


def rules_in(rule_file):
    return [rule for group in rule_file["groups"] for rule in group["rules"]]


def shipped_alerts():
    rules = rules_in(load(PROMETHEUS / "alerts.yml"))
    return {rule["alert"]: rule for rule in rules if "alert" in rule}


def parsed(text):
    """A scrape's values by series, written as `name` or `name{a="x",b="y"}` with sorted labels."""
    return dict(pair for family in re.split("(?m)^(?=# HELP)", text) for pair in _values(family))


@lru_cache(maxsize=1_000)  # from one scrape to the next, most metrics stay as they were
def _values(text):
    values = {}
    for family in text_string_to_metric_families(text):
        for sample in family.samples:
            labels = ",".join(f'{key}="{value}"' for key, value in sorted(sample.labels.items()))
            values[f"{sample.name}{{{labels}}}" if labels else sample.name] = sample.value
    return values.items()


def scraped(services):
    return parsed(scrape(services)[0].decode())


def fetched(port, **options):
    return parsed(httpx.get(f"http://127.0.0.1:{port}/metrics", **options).raise_for_status().text)


def run(name, *arguments, **options):
    command = [program(name), *arguments]
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


class Webhook(Loopback):
    def __init__(self):
        super().__init__()
        self.alerts = []
        self.app.post("/")(self._receive)

    def told(self, name, status):
        its = (each for each in self.alerts if each["labels"]["alertname"] == name)
        return next((each for each in its if each["status"] == status), None)

    def _receive(self):
        self.alerts += request.get_json()["alerts"]
        return {}


def filled_in(webhook_url):
    """The Alertmanager file with both receivers uncommented, as a user would do it."""
    text = re.sub(r"(?m)^    # ", "    ", ALERTMANAGER.read_text())
    return yaml.safe_load(text.replace("https://example.com/your-webhook", webhook_url))


@contextmanager
def alertmanager(folder, webhook):
    config = filled_in(f"{webhook.url}/")
    del config["receivers"][0]["slack_configs"]
    config["route"] |= {"group_wait": "1s", "group_interval": "1s"}
    options = [f"--storage.path={folder / 'alertmanager'}", "--cluster.listen-address="]
    command = [program("prometheus-alertmanager")]
    with _serving(command, folder / "alertmanager.yml", config, options) as address:
        yield address


@contextmanager
def prometheus(folder, port, alertmanager_address=None, service=None):
    """Gives a function that runs a query. Every `for` is a second; no expression is changed.

    With Compose's `service`, it starts through that one's entrypoint and with its variables.
    """
    rule_file, config = load(PROMETHEUS / "alerts.yml"), load(PROMETHEUS / "prometheus.yml")
    for rule in rules_in(rule_file):
        rule |= {wait: "1s" for wait in ("for", "keep_firing_for") if wait in rule}
    (folder / "alerts.yml").write_text(yaml.safe_dump(rule_file))
    config["global"] = dict.fromkeys(config["global"], "1s")
    config["scrape_configs"][0]["static_configs"][0]["targets"] = [f"127.0.0.1:{port}"]
    login, password_file = config["scrape_configs"][0]["basic_auth"], folder / "password"
    password_file.touch()
    service = service or {"entrypoint": [program("prometheus")], "environment": {}}
    entrypoint = [
        part.replace("$$", "$").replace(login["password_file"], str(password_file))
        for part in service["entrypoint"]
    ]
    login["password_file"] = str(password_file)
    receivers = config["alerting"]["alertmanagers"][0]["static_configs"][0]
    receivers["targets"] = [alertmanager_address] if alertmanager_address else []
    options = [f"--storage.tsdb.path={folder / 'prometheus'}"]
    variables = os.environ | service["environment"]
    with _serving(entrypoint, folder / "prometheus.yml", config, options, variables) as address:

        def query(expression):
            answer = httpx.post(f"http://{address}/api/v1/query", data={"query": expression}).json()
            assert answer["status"] == "success", (expression, answer)
            return answer["data"]["result"]

        yield query


@contextmanager
def _serving(command, path, config, options, variables=None):
    address = f"127.0.0.1:{free_port()}"
    path.write_text(yaml.safe_dump(config))
    command = [*command, f"--config.file={path}", f"--web.listen-address={address}", *options]
    with path.with_suffix(".log").open("w") as log:
        process = subprocess.Popen(command, stderr=log, env=variables)
    try:
        ready = f"http://{address}/-/ready"
        eventually(lambda: httpx.get(ready).is_success, ignoring=httpx.TransportError)
        yield address
    finally:
        process.kill()
        process.wait()
