"""The pages of an installation with the shops `main`, `eu` and `us`."""

import re

import pytest

from tests.shop_world import owning
from tests.trueup.app.shop.test_several_shops import variables_of
from tests.trueup.web.test_files import FILES, figures
from tests.trueup.web.test_settings import confirmation
from trueup.app.review import searching
from trueup.app.settings import for_display
from trueup.app.shop import watch
from trueup.app.status import status
from trueup.ledger import settings as settings_table
from trueup.ledger.database import Topic
from trueup.ledger.translation import browsing


@pytest.fixture
def brand(site):
    site.client = site.serve(trueup_shops="eu,us")
    site.set(languages="de")
    return site


def load(site, shop, text):
    asked = site.upload(FILES, text)
    return site.confirm(site.confirm(asked, action="read", shop=shop))


def languages(site):
    stored = for_display(site.services)
    return {name: ",".join(stored.of(name).targets) for name in stored.shops}


def test_with_one_shop_no_page_speaks_of_shops(site):
    assert "All shops" not in site.get("/settings")
    assert 'name="shop"' not in site.upload(FILES, "id,title\n1,Wool hat\n")
    site.get("/settings?shop=eu", 404)


def test_a_shop_gets_a_value_of_its_own_and_goes_back_to_the_shared_one(brand):
    form = brand.form("/settings?shop=eu")
    assert (form["languages"], "batch" in form) == ("de", False)
    assert "Nothing was changed" in brand.post("/settings?shop=eu", form)
    form["languages"] = "French"
    page = brand.post("/settings?shop=eu", form)
    assert "Go back to the shared value: de" in page
    assert languages(brand) == {"main": "de", "eu": "fr", "us": "de"}
    shared = brand.post("/settings", {"languages": "it"})
    assert 'It does not apply to <a href="/settings?shop=eu#languages">eu</a>' in shared
    assert languages(brand) == {"main": "it", "eu": "fr", "us": "it"}
    brand.post("/settings?shop=eu", brand.form_in(page).to_dict(False) | {"follow": "languages"})
    assert languages(brand) == {"main": "it", "eu": "it", "us": "it"}
    assert "can be set for one shop" in brand.post("/settings?shop=eu", {"batch": "9"}, 422)


def test_a_shops_malformed_value_is_shown_only_on_its_own_form(brand):
    brand.get("/settings")
    with brand.database.write(Topic.TRANSLATION) as connection:
        settings_table.write_own(connection, "eu", {"languages": ["klingon"]})
    forms = [brand.form(f"/settings?shop={shop}")["languages"] for shop in ("", "eu", "us")]
    assert forms == ["de", "", "de"]
    assert 'name="follow" value="languages"' in brand.get("/settings?shop=eu")
    [entry] = status(brand.services).attention
    assert entry.command == "trueup settings --shop eu languages=VALUE"


@pytest.mark.parametrize("address", ["/settings", "/settings?shop=us"])
def test_a_language_that_another_shop_has_already_still_shows_its_cost(brand, address):
    load(brand, "us", "id,title\n1,Wool hat\n")
    brand.post("/settings?shop=eu", {"languages": "de,fr"})
    brand.translate()
    page = brand.post(address, {"languages": "de,fr"})
    assert ("will send 8 characters" in page, languages(brand)["us"]) == (True, "de")
    brand.post(address, {"languages": "de,fr", "cost_shown": confirmation(page)})
    assert languages(brand)["us"] == "de,fr"


def test_an_upload_names_its_shop_and_removes_nothing_of_another(brand):
    asked = brand.upload(FILES, "id,title\n1,Wool hat\n2,Oak stool\n")
    assert "Which shop" in brand.confirm(asked)
    assert "there is no shop" in brand.confirm(asked, 422, shop="uk").lower()
    assert brand.rows() == []
    assert "2 new" in brand.confirm(asked, shop="eu")
    assert "2 new" in load(brand, "main", "id,title\n1,Tin cup\n3,Glass jug\n")
    preview = brand.confirm(brand.upload(FILES, "id,title\n1,Wool hat\n"), action="read", shop="eu")
    assert figures(preview) == {"New": "0", "Changed": "0", "Gone": "1"}
    assert "1 removed" in brand.confirm(preview, prune="1")
    assert [len(brand.rows(f"/catalog?shop={shop}")) for shop in ("main", "eu")] == [2, 1]


@pytest.fixture
def two_live(site, request, tmp_path):
    with (
        owning("sqlite", request, tmp_path) as eu,
        owning("shopify", request, tmp_path) as us,
    ):
        owners = {"eu": eu, "us": us}
        for owner in owners.values():
            owner.add(1, "Wool coat")
        site.client = site.serve(**variables_of(owners))
        site.set(languages="de,fr", publish="true", content="product")
        site.translate()
        for name in owners:
            watch.watch(site.services, name)
        assert [owner.shown(1) for owner in owners.values()] == ["DE: Wool coat"] * 2
        yield owners


def test_removing_a_shared_language_offers_each_shop_in_turn(site, two_live):
    offer = site.post("/settings", {"languages": "fr"})
    assert "Take German out of the shop eu" in offer
    assert '<a href="/unpublish?to=de&amp;shop=us">us</a>' in offer
    assert "Take German out of the shop us" in site.post("/unpublish?to=de&shop=eu")
    assert [bool(owner.shown(1)) for owner in two_live.values()] == [False, True]
    assert "Save settings" in site.post("/unpublish?to=de&shop=us")
    assert two_live["us"].shown(1) is None


def test_removing_one_shops_language_offers_only_that_shop(site, two_live):
    offer = site.post("/settings?shop=us", {"languages": "fr"})
    assert ("out of the shop us" in offer, "also still shown" in offer) == (True, False)


def test_a_live_shop_other_than_main_is_missed_when_it_is_left_alone(site, two_live):
    def listed():
        site.beat()
        return [each.message for each in status(site.services).attention]

    assert listed() == []
    site.post("/stop")
    assert ["the shop's changes are not read" in each for each in listed()] == [True]
    site.post("/resume")
    site.post("/settings?shop=eu", {"languages": ""})
    assert ["Shop eu: A live shop is connected, but" in each for each in listed()] == [True]


@pytest.mark.parametrize("small", [0, 100])
def test_sentences_keep_to_the_selection(either_site, monkeypatch, small):
    site = either_site
    monkeypatch.setattr(browsing, "SMALL_SELECTION", small)
    monkeypatch.setattr(searching, "RESOURCES_AT_ONCE", 2)
    monkeypatch.setattr(searching, "SECONDS_FOR_A_PAGE", 600)
    site.client = site.serve(trueup_shops="eu")
    site.set(languages="de")
    site.deepl.answer = lambda text, _: f"DE: {text.replace('7', '')}"
    head = "id,title,Tags,category\n"
    load(site, "main", f"{head}1,Wool coat,spring,Coats\n2,Wool hat 7,,\n3,Wool cap,,Coats\n")
    load(site, "eu", f"{head}1,Wool coat,,Coats\n2,Wool rug 7,spring,\n")
    site.translate()

    def found(address):
        page = re.sub("</?mark>", "", site.get(address))
        return [each for each in ("coat", "hat", "cap", "rug") if f"Wool {each}" in page]

    for selection, expected in {
        "": ["coat", "hat", "cap", "rug"],
        "shop=eu": ["coat", "rug"],
        "tag=spring": ["coat", "rug"],
        "category=coats": ["coat", "cap"],
        "tag=spring&category=coats&since=2000-01-01&shop=main": ["coat"],
        "tag=zeppelin": [],
    }.items():
        assert found(f"/review/sentences?{selection}") == expected
        assert found(f"/review/sentences?q=wool&{selection}") == expected
        assert found(f"/review/replace?language=de&q=wool&by=Wolle&{selection}") == expected
        held = [each for each in expected if each in ("hat", "rug")]
        assert found(f"/review/sentences?held=1&{selection}") == held
    page = site.get("/review/sentences?shop=eu")
    assert ("Only in eu" in page, "Only in main" in page) == (True, False)
    assert site.form_in(page)["shop"] == "eu"  # the search keeps it
    assert "/retranslate?language=de&amp;shop=eu" in site.get("/catalog?shop=eu")


def test_a_correction_that_is_kept_to_a_shop_is_given_back_there_alone(site):
    site.client = site.serve(trueup_shops="eu")
    site.set(languages="de")
    for shop in ("main", "eu"):
        load(site, shop, "id,title\n1,Warm wool coat\n2,Warm wool coat\n")
    site.translate()
    address = "/review/sentences?shop=eu"
    site.act(site.sentences(address)[0], "save_in_shop", "Mantel")
    assert "Give back to the machine in eu<" in site.get(address)
