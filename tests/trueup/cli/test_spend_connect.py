"""`trueup spend connect`, with the test as the browser."""

import re
import socket
import subprocess
from contextlib import contextmanager

import httpx
import pytest

from tests.servers import free_port
from tests.simulated.ads.amazon.server import SimulatedAmazon
from tests.simulated.ads.google.server import SimulatedGoogle
from tests.simulated.ads.microsoft import SimulatedMicrosoft
from tests.simulated.ads.tiktok import SimulatedTikTok
from trueup.providers.ads import NETWORKS


@contextmanager
def connecting(install, server, *options, port=None):
    """Yield the command, its consent page, and the address that the page sends a browser to."""
    network = server.network.removesuffix("_ads")
    command = [install.programs / "trueup", "spend", "connect", network, *options]
    token = NETWORKS[server.network].needs[-1]
    known = {name: value for name, value in server.variables.items() if name != token}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command += ["--port", str(port or free_port())]
    with subprocess.Popen(command, text=True, **pipes, **install.where(known)) as process:
        try:
            page = next(line.strip() for line in process.stderr if line.startswith("https://"))
            simulated = re.sub(r"https://[^/]+", server.url, page, count=1)
            yield process, page, httpx.get(simulated).headers["Location"]
        finally:
            process.kill()


def test_the_browser_comes_back_and_only_the_answer_to_this_request_counts(install):
    with SimulatedGoogle() as google, connecting(install, google) as (process, page, answer):
        assert page.startswith("https://accounts.google.com/")
        assert google.sign_in.client_secret not in page
        assert httpx.get(answer.replace("state=", "state=other")).status_code == 400
        assert httpx.get(answer).status_code == 200
        assert process.wait() == 0  # with its standard input still open
        assert process.stdout.read() == f"GOOGLE_ADS_REFRESH_TOKEN={google.sign_in.refresh_token}\n"
        assert "code=" not in process.stderr.read()
    assert not (install.folder / "home").exists()


def test_the_address_can_be_pasted_even_if_the_port_is_taken(install):
    with socket.create_server(("127.0.0.1", 0)) as taken, SimulatedAmazon() as amazon:
        port = taken.getsockname()[1]
        with connecting(install, amazon, "--region", "eu", port=port) as (process, page, answer):
            printed, said = process.communicate(f"\n{page}\n '{answer}'\r\n")
    assert (process.returncode, page.split("/")[2]) == (0, "eu.account.amazon.com")
    assert said.count("not the answer") == 1
    assert printed.splitlines() == [
        f"AMAZON_ADS_REFRESH_TOKEN={amazon.sign_in.refresh_token}",
        f"AMAZON_ADS_CONSENT_DATE={amazon.now().date()}",
    ]


@pytest.mark.parametrize(
    ("old", "new", "status", "why"),
    [
        ("code=", "error=access_denied&x=", 2, "gave no consent: 'access_denied'"),
        ("state=", "state=other", 2, "no answer came"),
        ("code=", "code=used", 1, "invalid_grant"),
    ],
)
def test_a_refusal_or_a_wrong_answer_prints_no_token(install, old, new, status, why):
    with SimulatedGoogle() as google, connecting(install, google) as (process, _, answer):
        printed, said = process.communicate(answer.replace(old, new))
    assert (process.returncode, printed, why in said) == (status, "", True)


def test_missing_variables_are_named_and_metas_token_is_explained(install):
    said = install.run("spend", "connect", "google", status=2).stderr
    assert "GOOGLE_ADS_CLIENT_ID and GOOGLE_ADS_CLIENT_SECRET" in said
    assert "ads_read" in install.run("spend", "connect", "meta").stdout


@pytest.mark.parametrize(
    ("simulator", "host", "variable"),
    [
        (SimulatedTikTok, "business-api.tiktok.com", "TIKTOK_ADS_ACCESS_TOKEN"),
        (SimulatedMicrosoft, "login.microsoftonline.com", "MICROSOFT_ADS_REFRESH_TOKEN"),
    ],
)
def test_each_network_prints_its_own_token(install, simulator, host, variable):
    with simulator() as server, connecting(install, server) as (process, page, answer):
        printed, _ = process.communicate(answer)
    assert (page.split("/")[2], printed) == (host, f"{variable}={server.variables[variable]}\n")
    assert [secret for secret in server.secrets if secret in page] == []


def test_a_code_that_tiktok_refuses_is_not_repeated(install):
    with SimulatedTikTok() as tiktok, connecting(install, tiktok) as (process, _, answer):
        printed, said = process.communicate(answer.replace("auth_code=", "auth_code=used"))
    assert (process.returncode, printed, "40110" in said, "used" in said) == (1, "", True, False)
