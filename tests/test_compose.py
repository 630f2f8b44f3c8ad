"""No container is run here. The commands that the containers would run are."""

import os
import re
import shutil
import subprocess
import tomllib
from string import Template

import httpx
import pytest
import yaml
from dotenv import dotenv_values

from tests.install import OUR_VARIABLES
from tests.monitoring import PROMETHEUS, ROOT, fetched, load, prometheus, run
from tests.servers import eventually, free_port, program
from tests.simulated.ads.amazon.server import SimulatedAmazon
from tests.simulated.deepl import SimulatedDeepL
from trueup.cli.service import STOP_MILLISECONDS
from trueup.providers.engines.openai.client import OpenAIClient

PASSWORDS = {
    "TRUEUP_PASSWORD": 'for the %s page "#`\\n',
    "POSTGRES_PASSWORD": "p@ss/word:1",
    "GRAFANA_PASSWORD": "for-grafana",
}
NO_VARIABLES = {"PATH": os.environ["PATH"]}


def write_project(folder, variables):
    """What a user does: copy .env.example, and fill it in."""
    text = (ROOT / ".env.example").read_text()
    for name, value in variables.items():
        text = text.replace(f"\n{name}=\n", f"\n{name}='{value}'\n")
    folder.mkdir(exist_ok=True)
    (folder / ".env").write_text(text)
    shutil.copy(ROOT / "docker-compose.yml", folder)


def resolved(folder, variables):
    write_project(folder, variables)
    return yaml.safe_load(run("docker-compose", "config", cwd=folder, env=NO_VARIABLES))["services"]


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    return resolved(tmp_path_factory.mktemp("compose"), PASSWORDS)


@pytest.mark.parametrize("missing", PASSWORDS)
def test_compose_refuses_to_start_without_each_password(tmp_path, missing):
    write_project(tmp_path, {name: value for name, value in PASSWORDS.items() if name != missing})
    command = [program("docker-compose"), "config"]
    result = subprocess.run(command, cwd=tmp_path, env=NO_VARIABLES, capture_output=True, text=True)
    assert result.returncode
    assert "choose one in .env" in result.stderr


def test_images_are_pinned_ports_are_on_loopback_and_lasting_services_are_checked(services):
    images = [each["image"] for each in services.values() if "image" in each]
    images += re.findall(r"(?m)^FROM (\S+)", (ROOT / "Dockerfile").read_text())
    assert [image for image in images if not re.search(r":v?\d+\.\d+", image)] == []
    ports = [port for each in services.values() for port in each.get("ports", ())]
    assert {port.split(":")[0] for port in ports} == {"127.0.0.1"}
    unchecked = [name for name, each in services.items() if "healthcheck" not in each]
    assert unchecked == ["migrate", "prometheus-login"]
    assert not {"ports", "container_name"} & services["worker"].keys()  # either would stop --scale


def test_a_stopping_worker_may_finish_the_slowest_call(services):
    grace = int(services["worker"]["stop_grace_period"].removesuffix("m")) * 60
    slowest = OpenAIClient.deadline.total_seconds()
    assert slowest < STOP_MILLISECONDS / 1000 <= grace


def test_every_folder_that_is_mounted_exists():
    services = load(ROOT / "docker-compose.yml")["services"].values()
    sources = {mount.split(":")[0] for each in services for mount in each.get("volumes", ())}
    assert {(ROOT / source).is_dir() for source in sources if source.startswith(".")} == {True}


def test_every_variable_is_in_the_example_and_reaches_the_containers(services):
    assert dotenv_values(ROOT / ".env.example") == dict.fromkeys({*OUR_VARIABLES, *PASSWORDS}, "")
    assert OUR_VARIABLES - services["worker"]["environment"].keys() == {"TRUEUP_HOME"}


def test_the_image_gets_every_package_and_nothing_by_default():
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
    lines = (ROOT / ".dockerignore").read_text().splitlines()
    assert {"*", *(f"!{name}" for name in wheel["targets"]["wheel"]["packages"])} <= set(lines)


def test_each_service_works_with_the_command_and_variables_that_compose_gives_it(
    install, postgres, redis_server, tmp_path
):
    database, port = postgres.new_database(), free_port()
    # The only changes: what Compose's network would lead to is on loopback ports here.
    addresses = {
        "postgresql://trueup@postgres:5432/trueup": database,
        "redis://redis:6379/0": redis_server.url,
        "8420": str(port),
    }

    def here(text):
        return re.sub(
            "|".join(rf"\b{each}\b" for each in addresses), lambda m: addresses[m[0]], text
        )

    def start(name, command):
        variables = {key: here(value) for key, value in services[name]["environment"].items()}
        return install.start(*map(here, command), **variables)

    with SimulatedAmazon() as amazon, SimulatedDeepL() as deepl:
        services = resolved(tmp_path / "project", PASSWORDS | amazon.variables | deepl.variables)
        assert start("migrate", services["migrate"]["command"]).wait() == 0
        lasting = [name for name, each in services.items() if "build" in each and name != "migrate"]
        started = {name: start(name, services[name]["command"]) for name in lasting}
        assert sorted(started) == ["page", "scheduler", "worker"]

        catalog = ROOT / "trueup" / "examples" / "catalog.csv"
        assert start("page", ["trueup", "settings", "languages=de"]).wait() == 0
        assert start("page", ["trueup", "import", str(catalog)]).wait() == 0
        (job,) = load(PROMETHEUS / "prometheus.yml")["scrape_configs"]
        as_prometheus = {"Host": job["static_configs"][0]["targets"][0]}

        def both_loops_worked():
            now = fetched(port, headers=as_prometheus)
            return (
                now['trueup_translation_jobs_total{outcome="done"}']
                and now['trueup_translation_backlog_jobs{language="de"}'] == 0
                and now['trueup_spend_reports_total{outcome="stored"}']
            )

        eventually(both_loops_worked, ignoring=httpx.TransportError)
        eventually(lambda: "spend_pass" in started["scheduler"].log.read_text())
        for name, process in started.items():
            check = start(name, services[name]["healthcheck"]["test"][1:])
            assert check.wait() == 0, check.log.read_text()
            assert process.poll() is None, process.log.read_text()
        assert httpx.get(f"http://127.0.0.1:{port}/").status_code != 200  # it wants the password

        assert not [name for name in fetched(port) if name.startswith("trueup_spend_cost")]
        with prometheus(tmp_path, port, service=services["prometheus"]) as query:
            eventually(lambda: query("trueup_spend_cost > 0"))


def test_prometheus_answers_only_grafana_its_health_check_and_the_password(services, tmp_path):
    def here(text):
        return text.replace("$$", "$").replace("/login/", f"{tmp_path}/").replace("9090", port)

    def variables(name):
        return NO_VARIABLES | services[name]["environment"]

    port = str(free_port())
    program("htpasswd")
    run(*map(here, services["prometheus-login"]["entrypoint"]), env=variables("prometheus-login"))
    (tmp_path / "empty.yml").touch()
    command = [
        program("prometheus"),
        *(here(each) for each in services["prometheus"]["command"] if each.startswith("--web")),
        *("--config.file=empty.yml", "--storage.tsdb.path=data"),
        f"--web.listen-address=127.0.0.1:{port}",
    ]
    [source] = load(ROOT / "grafana/provisioning/datasources/prometheus.yml")["datasources"]
    password = Template(source["secureJsonData"]["basicAuthPassword"])
    grafana = source["basicAuthUser"], password.substitute(variables("grafana"))
    check = here(services["prometheus"]["healthcheck"]["test"][1])
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as server:
        try:
            eventually(
                lambda: not subprocess.call(["sh", "-c", check], env=variables("prometheus"))
            )
            url = f"http://127.0.0.1:{port}/api/v1/query?query=trueup_spend_cost"
            logins = (None, ("admin", "wrong"), grafana)
            assert [httpx.get(url, auth=each).status_code for each in logins] == [401, 401, 200]
        finally:
            server.kill()
