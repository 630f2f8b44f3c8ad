from io import BytesIO

import pytest

from domain.errors import InputError
from tests.servers import PostgresServer
from trueup.ledger.database import Database
from trueup.ledger.people.guesses import FREE_GUESSES
from trueup.web import guard

PAGES = ["/", "/cost", "/catalog", "/catalog/files", "/review", "/review/failing", "/glossary"]
PAGES += ["/review/sentences", "/review/sentences?q=mug", "/review/changes"]
PAGES += ["/spend", "/spend/day/2027-01-10", "/settings"]


@pytest.mark.parametrize("address", PAGES)
def test_every_page_of_an_empty_install_opens_under_a_strict_policy(site, address):
    response = site.client.get(address)
    policy = response.headers["Content-Security-Policy"]
    assert response.status_code == 200
    assert "default-src 'none'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8420", 200),
        ("127.0.0.1", 200),
        ("[::1]:8420", 200),
        ("shop.example", 400),
        ("127.0.0.1.shop.example", 400),
    ],
)
def test_on_loopback_a_foreign_host_is_refused(site, host, status):
    for address in ("/", "/metrics"):
        assert site.client.get(address, headers={"Host": host}).status_code == status


def test_listening_beyond_loopback_needs_a_password(site):
    with pytest.raises(InputError, match="TRUEUP_PASSWORD"):
        site.serve("0.0.0.0")
    client = site.serve("0.0.0.0", trueup_password="sesame")
    assert client.get("/", auth=("", "sesame"), headers={"Host": "shop.example"}).status_code == 200


def test_a_password_guards_loopback_too_but_not_the_probes(site):
    client = site.serve(trueup_password="sésame")
    assert client.get("/").headers["WWW-Authenticate"].startswith("Basic")
    assert client.post("/stop", auth=("me", "sesame")).status_code == 401
    assert client.get("/", auth=("me", "sésame")).status_code == 200
    client = client.application.test_client()
    assert client.get("/healthz").json == {"status": "ok"}
    assert "trueup_database_up 1" in client.get("/metrics").text


def test_with_a_password_set_the_metrics_tell_of_money_only_to_those_who_give_it(site):
    assert "trueup_spend_cost" in site.get("/metrics")
    client = site.serve(trueup_password="sesame")
    for auth, told in ((None, False), (("me", "wrong"), False), (("me", "sesame"), True)):
        scrape = client.get("/metrics", auth=auth).text
        assert "trueup_spend_backlog 0" in scrape
        assert ("trueup_spend_cost" in scrape) == told


def test_the_metrics_are_no_way_round_the_limit_on_guesses_and_outlast_it(site):
    client = site.serve(trueup_password="sesame")
    for number in range(FREE_GUESSES):
        client.get("/metrics", auth=("me", f"guess {number}"))
    scrape = client.get("/metrics", auth=("me", "sesame")).text
    assert "trueup_database_up 1" in scrape
    assert "trueup_spend_cost" not in scrape


def test_guessing_is_slowed_without_locking_out_a_known_browser(site, clock):
    known = site.serve(trueup_password="sesame")
    known.get("/", auth=("me", "sesame"))
    guesser = known.application.test_client()
    answers = [guesser.get("/", auth=("me", f"guess {n}")).status_code for n in range(12)]
    assert answers == [401] * FREE_GUESSES + [429] * 2
    assert guesser.get("/", auth=("me", "sesame")).status_code == 429
    assert known.get("/", auth=("me", "sesame")).status_code == 200
    clock.advance(seconds=6)
    assert guesser.get("/", auth=("me", "sesame")).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Origin": "http://localhost:9000"},
        {"Origin": "http://localhost:9000"},
        {"Origin": "null"},
    ],
)
def test_no_post_is_taken_from_another_site(site, headers):
    routes = site.client.application.url_map.iter_rules()
    posts = [
        rule.build({"language": "de", "id_": 1, "name": "x"}, False)[1]
        for rule in routes
        if "POST" in rule.methods
    ]
    assert "/stop" in posts
    assert {site.client.post(address, headers=headers).status_code for address in posts} == {403}
    assert "Automatic sweep: on" in site.get("/")


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "same-origin", "Origin": "https://trueup.shop.example"},
        {"Origin": "http://localhost"},
    ],
)
def test_the_pages_own_posts_are_taken_behind_a_tls_proxy_too(site, headers):
    response = site.client.post("/stop", headers=headers)
    assert (response.status_code, response.location) == (303, "/")


def test_an_upload_over_the_limit_is_told_the_limit(site, monkeypatch):
    monkeypatch.setattr(guard, "UPLOAD_BYTES", 1_000)
    file = {"file": (BytesIO(b"x" * 100_000), "large.csv")}
    assert "The limit is 100 MB" in site.post("/catalog/files", file, 413)


def test_mistyped_addresses_get_an_answer_and_no_crash(either_site):
    either_site.set(languages="de")
    either_site.stock("mug", "Mug")
    for address, status in {
        "/catalog?q=%00": 400,
        f"/catalog?after={10**30}&state=nope&language=xx&endpoint=x&_method=PUT&self=1": 200,
        "/catalog?before=x&q=%25_%5C": 200,
        f"/glossary?skip={10**30}": 200,
        f"/review/de/{10**30}": 404,
        "/review/xx/1": 404,
        "/spend?from=0001-01-01": 422,
        "/spend?from=2000-01-01&to=2199-01-01": 422,
        "/spend?currency=x": 422,
        "/spend?month=2199-12&by=nope&chart=x": 200,
        "/spend/download.csv?month=2026-13": 422,
        "/spend/download.xlsx?month=2026-12&closed=1": 422,
        "/spend/day/9999-12-31": 404,
        "/catalog/export?format=shopify": 422,
    }.items():
        either_site.get(address, status)


def test_with_the_database_down_every_page_says_so(site):
    server = PostgresServer()
    try:
        site.database = Database(server.new_database())
        site.client = site.serve()
    finally:
        server.remove()
    for address in PAGES:
        assert "The database is not answering" in site.get(address, 503)
    assert "send your changes again" in site.post("/review/de/1", status=503)
    site.get("/healthz", 503)
    site.get("/nowhere", 404)
