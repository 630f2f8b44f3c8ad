"""Every route and method in Flask's own map, tried by every role and by a stranger."""

import pytest

from domain.people.users import Role
from trueup.web.access import PUBLIC, RULES

ARGUMENTS = {"language": "de", "id_": 1, "filename": "page.css", "named": "2027-01-10"}
OWN_ACCOUNT = {"sign_in"}
# Said again here in the manual's terms, so that a slip in the table fails a test.
BLUEPRINTS_OF = {
    "translator": {"catalog", "review", "editor", "sentences", "files", "glossary", "work"},
    "finance": {"work", "spend", "spend_setup"},
}


def routes(app):
    for rule in app.url_map.iter_rules():
        address = rule.build({name: ARGUMENTS.get(name, "1") for name in rule.arguments}, False)[1]
        for method in sorted(rule.methods - {"OPTIONS"}):
            yield f"{'GET' if method == 'HEAD' else method} {rule.endpoint}", method, address


@pytest.fixture
def shop(site):
    site.set(languages="de,fr", review="always")
    site.stock("mug", "Mug", "<p>It holds tea.</p>")
    site.translate()
    return site


def test_every_route_has_a_rule_and_every_rule_a_route(site):
    assert {route for route, _, _ in routes(site.client.application)} == set(RULES)


def test_a_route_without_a_rule_is_refused_to_an_admin_too(site):
    site.client.application.add_url_rule("/new", "new", lambda: "secret")
    assert "has no rule" in site.get("/new", 403)


@pytest.mark.parametrize("role", Role)
def test_a_role_is_admitted_exactly_where_its_rule_says(shop, role):
    client = shop.add_user("kim", role, *["de"] * (role == "translator"))
    for route, method, address in routes(client.application):
        if route == "POST sign_in.sign_out":
            continue
        response = client.open(address, method=method)
        if RULES[route] is PUBLIC or role in RULES[route]:
            assert response.status_code not in (403, 500), route
            assert response.status_code != 401 or route == "POST sign_in.form", route
        elif address == "/":
            assert response.location == {"translator": "/review", "finance": "/spend"}[role]
        else:
            assert response.status_code == 403, route


def test_a_stranger_gets_nothing_but_the_probes_and_the_ways_in(shop):
    shop.add_user("kim", "admin")
    answered = set()
    for _, method, address in routes(shop.client.application):
        as_script = shop.client.open(address, method=method)
        as_browser = shop.client.open(address, method=method, headers={"Accept": "text/html"})
        if "WWW-Authenticate" in as_script.headers:
            assert as_browser.status_code == 401 or as_browser.location.startswith("/sign-in")
            assert "WWW-Authenticate" not in as_browser.headers
        else:
            answered.add(address)
    ways_in = {"/sign-in", "/sign-out", "/invitation"}
    assert answered == {"/healthz", "/metrics", "/static/page.css", *ways_in}


def test_the_table_keeps_each_role_to_its_work():
    for route, roles in RULES.items():
        method, _, endpoint = route.partition(" ")
        blueprint = endpoint.partition(".")[0]
        if roles is PUBLIC or blueprint in OWN_ACCOUNT:
            continue
        assert "admin" in roles, route
        assert "viewer" not in roles or method == "GET", route
        for role, blueprints in BLUEPRINTS_OF.items():
            assert role not in roles or blueprint in blueprints, route


@pytest.mark.parametrize(
    ("role", "told"), [("admin", True), ("finance", True), ("viewer", True), ("translator", False)]
)
def test_the_metrics_tell_of_money_only_to_those_who_see_spend(site, role, told):
    client = site.add_user("kim", role, *["de"] * (role == "translator"))
    assert ("trueup_spend_cost" in client.get("/metrics").text) == told
    assert "trueup_spend_cost" not in site.get("/metrics")


def test_asking_for_a_pages_headers_starts_nothing(site):
    site.set(languages="de")
    site.stock("hat", "Felt hat", status="draft")
    drafts = "/catalog/ahead?since=2000-01-01"
    for address in (drafts, "/retranslate?language=de", "/review/replace?language=de&q=a"):
        assert site.client.head(address).status_code == 200
    assert "will translate 1 draft" in site.get(drafts)
