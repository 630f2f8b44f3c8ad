import re

import httpx
import pytest
import yaml

from tests.monitoring import ALERTMANAGER, Webhook, alertmanager, filled_in, run, shipped_alerts
from tests.servers import eventually

ATTENTION = "TrueupNeedsAttention"


def test_amtool_accepts_the_file_as_shipped_and_with_its_receivers_filled_in(tmp_path):
    run("amtool", "check-config", ALERTMANAGER)
    config = filled_in("http://127.0.0.1/")
    assert {"webhook_configs", "slack_configs"} <= config["receivers"][0].keys()
    (tmp_path / "filled.yml").write_text(yaml.safe_dump(config))
    run("amtool", "check-config", tmp_path / "filled.yml")


@pytest.fixture(scope="module")
def alerts_api(tmp_path_factory):
    with Webhook() as webhook, alertmanager(tmp_path_factory.mktemp("alerts"), webhook) as address:
        yield f"http://{address}/api/v2/alerts"


@pytest.mark.parametrize(
    ("firing", "held_back"),
    [
        ("LongCooldown:spend SpendDayExpiring TranslationNotShrinking", "SpendBacklog"),
        ("LongCooldown:spend:meta_ads SpendBacklog:spend:google_ads", ""),
        ("LongCooldown:translation SpendBacklog", "TranslationNotShrinking"),
        ("ProviderNeedsPerson:spend SpendDayExpired", "SpendBacklog"),
        ("budget_spent jobs_failing", "TranslationNotShrinking TranslationFallingBehind"),
        ("ProviderNeedsPerson:shop TranslationNotShrinking", ""),
        ("invalid_setting", "TranslationNotShrinking"),
        ("engine_unusable", "TranslationNotShrinking"),
        ("SettingInvalid:spend sweep_overdue", "HealNotRunning SpendBacklog"),
        ("no_worker SpendDayExpiring", "HealNotRunning SpendBacklog"),
        ("DatabaseDown", "NeedsAttention SpendDayExpired"),
    ],
)
def test_a_cause_holds_back_its_own_symptoms_and_no_others(alerts_api, firing, held_back):
    instance = re.sub(r"\W", "", firing)
    alerts = []
    for short, *given in (each.split(":") for each in f"{firing} {held_back}".split()):
        if short.islower():
            alerts.append({"labels": {"alertname": ATTENTION, "code": short, "instance": instance}})
            continue
        labels = shipped_alerts()[f"Trueup{short}"]["labels"] | {"network": ""}
        labels |= dict(zip(("loop", "network"), given, strict=False))
        alerts.append({"labels": labels | {"alertname": f"Trueup{short}", "instance": instance}})
    httpx.post(alerts_api, json=alerts).raise_for_status()

    def inhibited():
        found = httpx.get(alerts_api, params={"filter": f'instance="{instance}"'}).json()
        return {each["labels"]["alertname"] for each in found if each["status"]["inhibitedBy"]}

    eventually(lambda: inhibited() == {f"Trueup{short}" for short in held_back.split()})
