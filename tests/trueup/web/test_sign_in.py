import re

import pytest

from domain.errors import InputError
from tests.trueup.web.conftest import PASSWORD
from trueup.app.people import users
from trueup.ledger.people.guesses import FREE_GUESSES
from trueup.ledger.tables import metadata

BROWSER = {"Accept": "text/html"}
NEW = {"password": "battery staple", "again": "battery staple"}


def invite(admin, name="Anna", role="translator", languages="de"):
    page = admin.post("/users", data={"name": name, "role": role, "languages": languages})
    return link_in(page)


def link_in(page):
    return re.search(r'value="(http[^"]+/invitation[^"]+)"', page.text)[1]


def is_in(client):
    return client.get("/account").status_code == 200


def guess(client, name, password):
    return client.post("/sign-in", data={"name": name, "password": password}).status_code


@pytest.fixture
def admin(site):
    site.set(languages="de,fr")
    return site.add_user("olga", "admin")


def test_the_first_user_is_an_admin_who_goes_straight_on_to_choose_a_password(site):
    site.post("/users", {"name": "Anna", "role": "viewer"}, 422)
    link = site.client.post("/users", data={"name": "olga", "role": "admin"}).location
    assert not is_in(site.client)
    assert "signed in as olga" in site.post(link, NEW)
    assert site.serve().get("/").status_code == 401


def test_an_invitation_works_once_and_lands_on_their_own_work(either_site):
    link = invite(either_site.add_user("olga", "admin"))
    assert "Welcome, Anna" in either_site.get(link)
    assert "differ" in either_site.post(link, NEW | {"again": "other"}, 422)
    assert "8 to 256" in either_site.post(link, {"password": "short", "again": "short"}, 422)
    page = either_site.post(link, NEW)
    assert re.search(r'aria-current="page">Review', page)
    assert not re.search("Ad spend|Settings|Overview", page)
    either_site.post(link, NEW, 410)
    assert is_in(either_site.sign_in(" ANNA", NEW["password"]))


def test_an_invitation_expires_and_a_newer_one_replaces_it(site, admin, clock):
    first = invite(admin)
    second = link_in(admin.post("/users/invite", data={"name": "Anna"}))
    site.get(first, 410)
    clock.advance(days=6)
    site.get(second)
    clock.advance(days=1)
    site.post(second, NEW, 410)
    assert "Invitation expired" in admin.get("/users").text
    assert guess(site.client, "Anna", "") == 401


def test_signing_in_leads_back_to_the_address_that_was_sent_but_to_no_other_site(site, admin):
    form = site.client.get("/catalog?language=fr&q=a+b", headers=BROWSER).location
    olga = {"name": "olga", "password": PASSWORD}
    assert site.client.post(form, data=olga).location == "/catalog?language=fr&q=a+b"
    for onward in ("//shop.example", "/\\shop.example", "https://shop.example", "/\tx"):
        answer = site.client.post("/sign-in", query_string={"next": onward}, data=olga)
        assert answer.location == "/"


def test_signing_out_ends_the_session_itself_and_so_does_time(site, admin, clock):
    other = site.sign_in("olga")
    site.client.set_cookie("trueup_session", admin.get_cookie("trueup_session").value)
    assert is_in(site.client)
    admin.post("/sign-out")
    assert (is_in(site.client), is_in(other)) == (False, True)
    clock.advance(days=30)
    assert not is_in(other)


def test_a_new_password_ends_every_other_way_in(site, admin):
    other, link = site.sign_in("olga"), link_in(admin.post("/users/invite", data={"name": "olga"}))
    assert site.client.get("/", auth=("olga", PASSWORD)).status_code == 200
    assert admin.post("/account", data=NEW | {"current": "wrong"}).status_code == 422
    assert admin.post("/account", data=NEW | {"current": PASSWORD}).status_code == 303
    assert (is_in(admin), is_in(other)) == (True, False)
    assert site.client.get("/", auth=("olga", PASSWORD)).status_code == 401
    site.get(link, 410)


def test_a_changed_role_counts_at_once_and_a_removed_user_is_out_for_good(either_site):
    admin, kim = either_site.add_user("olga", "admin"), either_site.add_user("kim", "finance")
    admin.post("/users/change", data={"name": "kim", "role": "translator", "languages": "de"})
    assert kim.get("/spend").status_code == 403
    admin.post("/users/remove", data={"name": "kim"})
    either_site.add_user("kim", "admin")
    assert not is_in(kim)


def test_the_last_admin_who_can_sign_in_stays_one(site, admin):
    link = invite(admin, "Ben", "admin")
    for address in ("/users/remove", "/users/change"):
        assert "last admin" in admin.post(address, data={"name": "olga", "role": "viewer"}).text
    site.post(link, NEW)
    assert admin.post("/users/remove", data={"name": "olga"}).status_code == 303


def test_guesses_are_limited_across_processes_and_lock_nobody_else_out(either_site, clock):
    known = either_site.add_user("olga", "admin")
    translator = either_site.add_user("kim", "translator", "de")
    translator.post("/sign-out")  # it keeps the proof, which is only for its own name
    answers = [guess(translator, "Olga", "wrong") for _ in range(FREE_GUESSES)]
    assert answers == [401] * FREE_GUESSES
    elsewhere = either_site.serve()
    assert guess(elsewhere, "olga", PASSWORD) == 429
    refused = elsewhere.get("/users", auth=("olga", PASSWORD))
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "6")
    assert "kim" not in refused.text
    assert guess(known, "olga", PASSWORD) == guess(elsewhere, "kim", PASSWORD) == 303
    clock.advance(seconds=6)
    assert guess(elsewhere, "olga", PASSWORD) == 303


def test_the_shared_password_is_still_an_admins_under_any_name_until_it_changes(site, admin):
    site.client = site.serve(trueup_password="sesame")
    assert site.client.get("/users", auth=("olga", "sesame")).status_code == 200
    shared = site.sign_in("anyone", "sesame")
    shared.post("/settings", data={"batch": "7"})
    assert re.search(r"(?s)TRUEUP_PASSWORD.{,200}Set batch=7", shared.get("/users/log").text)
    assert shared.post("/account", data=NEW | {"current": "sesame"}).status_code == 422
    changed = site.serve(trueup_password="other")
    changed.set_cookie("trueup_session", shared.get_cookie("trueup_session").value)
    assert not is_in(changed)


def test_new_names_bring_no_more_guesses_at_the_shared_password(site, admin):
    client = site.serve(trueup_password="sesame")
    assert {guess(client, f"n{n}", "wrong") for n in range(FREE_GUESSES)} == {401}
    assert (guess(client, "new", "sesame"), guess(client, "olga", PASSWORD)) == (429, 303)


def test_beyond_loopback_the_page_stays_shut_when_its_last_user_goes(site, admin):
    client = site.serve("0.0.0.0")
    users.remove(site.services, "olga", "a test", force=True)
    assert client.get("/", auth=("me", "anything")).status_code == 401
    with pytest.raises(InputError, match="add a user"):
        site.serve("0.0.0.0")


def test_no_password_link_or_cookie_reaches_the_database(site, admin):
    token = invite(admin).partition("=")[2]
    guess(site.client, "my secret word", "wrong")
    with site.database.read() as connection:
        stored = str([connection.execute(it.select()).all() for it in metadata.tables.values()])
    cookies = [admin.get_cookie(name).value for name in ("trueup_session", "trueup_known")]
    assert "olga" in stored
    assert [it for it in (PASSWORD, token, "my secret word", *cookies) if it in stored] == []


def test_the_cookie_is_hidden_from_scripts_and_kept_to_https_where_that_is_used(site, admin):
    olga, headers = {"name": "olga", "password": PASSWORD}, {"Origin": "https://localhost"}
    for cookie in site.client.post("/sign-in", data=olga, headers=headers).headers.getlist(
        "Set-Cookie"
    ):
        assert {"Secure", "HttpOnly", "SameSite=Lax"} <= set(cookie.split("; "))


def test_finance_is_told_only_of_what_holds_up_spend(site, admin):
    site.stock("mug", "Mug")
    site.set(translations_enabled="false")
    assert 'data-code="sweep_off"' in admin.get("/spend").text
    assert 'data-code="sweep_off"' not in site.add_user("fay", "finance").get("/spend").text
