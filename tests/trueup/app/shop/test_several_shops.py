"""`main` is a SQL shop, and `eu` and `us` are on Shopify. All have the same four products."""

import json
from contextlib import ExitStack

import httpx
import pytest

from domain.catalog.resources import Kind
from domain.errors import InputError
from domain.field.states import digest, sentence_id
from domain.field.submissions import SentenceEdit
from domain.field.wordings import Change, Place, Via
from domain.people.launch import CatalogSelection
from tests.servers import eventually, free_port
from tests.shop_world import ShopWorld, owning
from trueup.app import settings
from trueup.app.files import ReadOptions
from trueup.app.files.importing import import_file
from trueup.app.files.reading import read_file
from trueup.app.review import changes
from trueup.app.review.submitting import submit_one
from trueup.app.shop import watch
from trueup.app.shop.unpublishing import withdrawal
from trueup.app.status import status
from trueup.app.sweep import cost
from trueup.web import create_app

TITLES = ["Wool coat", "Oak stool", "Tin cup", "Felt hat"]


def variables_of(owners, *files):
    named = {
        f"{name}_{variable}".upper().removeprefix("MAIN_"): value
        for name, owner in owners.items()
        for variable, value in owner.variables.items()
    }
    return named | {"TRUEUP_SHOPS": ",".join([*owners, *files])}


@pytest.fixture
def stocked(request, tmp_path):
    def stock(**kinds):
        owners = {
            name: stack.enter_context(owning(kinds[name], request, tmp_path)) for name in kinds
        }
        for owner in owners.values():
            for number, title in enumerate(TITLES, 1):
                owner.add(number, title)
        return owners

    with ExitStack() as stack:
        yield stock


@pytest.fixture
def owners(stocked):
    return stocked(main="sqlite", eu="shopify", us="shopify")


@pytest.fixture
def world(owners, tmp_path, clock, deepl):
    world = ShopWorld(owners["main"], tmp_path, clock, deepl)
    world.start(**deepl.variables, **variables_of(owners, "outlet"))
    world.set(languages=["de"], content=["product"])
    yield world
    world.database.close()


def settle(world):
    for _ in range(2):
        world.clock.advance(minutes=2)
        for name in world.services.environment.shops:
            watch.watch(world.services, name)
        world.sweep()


def shown(owners, number=1, language="de"):
    return [owner.shown(number, language) for owner in owners.values()]


def correct(world, key, text, *, in_shop=False):
    entry = world.entry(key)
    edit = SentenceEdit(
        language="de",
        text=text,
        seen=digest(entry.translation),
        place=Place(Kind.PRODUCT, key, "title"),
        position=0,
        sentence_id=sentence_id(entry.source),
        in_shop=in_shop,
    )
    return submit_one(world.services, Change(Via.PAGE), edit)


def test_a_sentence_is_paid_for_once_and_one_key_in_two_shops_is_two_resources(
    world, owners, deepl
):
    settle(world)
    assert (shown(owners), sorted(deepl.texts)) == (["DE: Wool coat"] * 3, sorted(TITLES))
    owners["eu"].rename(1, "Silk coat")
    owners["us"].delete(2)
    settle(world)
    assert shown(owners) == ["DE: Wool coat", "DE: Silk coat", "DE: Wool coat"]
    found = status(world.services).shops
    assert [its.languages["de"].fresh for its in found.values()] == [4, 4, 3, 0]
    assert world.attention() == {}


def test_a_correction_reaches_every_shop_or_is_kept_to_one(world, owners):
    settle(world)
    correct(world, "eu›PRODUCT/1", "Mantel")
    settle(world)
    assert shown(owners) == ["Mantel"] * 3
    kept = correct(world, "us›PRODUCT/1", "Jacke", in_shop=True)
    owners["us"].add(5, "Wool coat")
    settle(world)
    assert (shown(owners), owners["us"].shown(5)) == (["Mantel", "Mantel", "Jacke"], "Jacke")
    correct(world, "1", "Wollmantel")
    settle(world)
    assert shown(owners) == ["Wollmantel", "Wollmantel", "Jacke"]
    changes.undo(world.services, kept, "ann")
    settle(world)
    assert (shown(owners), owners["us"].shown(5)) == (["Wollmantel"] * 3, "Wollmantel")


def test_each_shop_has_its_own_languages_publishing_and_fields(world, owners):
    for owner in owners.values():
        owner.describe(1, "<p>Warm.</p>")
    settle(world)
    settings.save(world.services, {"languages": "fr", "skip_fields": "description"}, shop="eu")
    settings.save(world.services, {"languages": "de,fr", "publish": "de"}, shop="us")
    settle(world)
    assert shown(owners, language="fr") == [None, "FR: Wool coat", None]
    assert not owners["eu"].shown(1, "fr", "description")
    counts = world.status()
    assert [counts["languages"][code]["fresh"] for code in ("de", "fr")] == [10, 9]
    assert (counts["backlog"], counts["unpublished"]) == (0, 5)
    settings.save(world.services, {"publish": "shared"}, shop="us")
    settle(world)
    assert owners["us"].shown(1, "fr") == "FR: Wool coat"
    with pytest.raises(InputError, match="can be set for one shop"):
        settings.save(world.services, {"batch": "5"}, shop="eu")
    with pytest.raises(InputError, match="no shop 'uk'"):
        settings.save(world.services, {"languages": "it"}, shop="uk")


@pytest.mark.parametrize("trouble", [{"status": 503}, {"status": 429}, {"scopes": []}])
def test_a_shop_in_trouble_is_named_and_holds_up_no_other(world, owners, trouble):
    vars(owners["eu"].shopify).update(trouble)
    settle(world)
    assert shown(owners) == ["DE: Wool coat", None, "DE: Wool coat"]
    entries = [it for it in status(world.services).attention if it.code.startswith("shop")]
    assert [(it.subject, it.message[:8]) for it in entries] == [("eu", "Shop eu:")]


def test_a_large_backlog_holds_up_no_other_shop(world, owners):
    for number in range(5, 60):
        owners["main"].add(number, f"Cup {number}")
    world.set(batch=6)
    world.tick(automatic=False)
    assert sorted(key[:2] for key, _ in world.jobs()) == ["1", "2", "eu", "eu", "us", "us"]


def test_a_dropped_name_rests_and_returns_with_everything(world, owners, deepl):
    settle(world)
    world.edit("eu›PRODUCT/1", "de", "Mantel", seen="Wool coat")
    settle(world)
    paid = deepl.characters
    world.start(**deepl.variables, **owners["main"].variables)
    settle(world)
    assert (world.status()["languages"]["de"]["fresh"], world.attention()) == (4, {})
    world.start(**deepl.variables, **variables_of(owners))
    settle(world)
    assert (owners["eu"].shown(1), deepl.characters) == ("Mantel", paid)
    assert world.status()["languages"]["de"]["fresh"] == 12


def test_a_file_is_a_shop_and_is_pruned_alone(world, deepl, tmp_path):
    def load(shop, rows):
        (path := tmp_path / "products.csv").write_text(f"id,title\n{rows}")
        file = read_file(world.services, path, options=ReadOptions(shop=shop))
        return import_file(world.services, file, prune=True)

    settle(world)
    assert load("outlet", "1,Oak stool\n2,Tin cup\n").added == 2
    assert load("main", "9,Felt hat\n").removed == 0
    assert load("outlet", "1,Oak stool\n").removed == 1
    settle(world)
    assert (world.entry("outlet›1").translation, len(deepl.texts)) == ("DE: Oak stool", 4)


def test_unpublishing_and_handles_keep_to_their_shop(world, owners):
    world.set(handles=True)
    settle(world)
    assert [owners[name].shown(1, field="handle") for name in ("eu", "us")] == ["de-wool-coat"] * 2
    with pytest.raises(InputError, match="--shop"):
        withdrawal(world.services, "de")
    withdrawal(world.services, "de", CatalogSelection(shop="eu")).carry_out("ann")
    owners["us"].rename(2, "Ash stool")
    settle(world)
    assert shown(owners, 2) == ["DE: Oak stool", None, "DE: Ash stool"]


def test_one_service_serves_four_shops(install, stocked, deepl):
    owners = stocked(main="sqlite", eu="shopify", us="shopify", outlet="translatepress")
    install.variables |= deepl.variables | variables_of(owners)
    install.run("settings", "languages=de", "content=product", "publish=true", "--yes")
    port = free_port()
    install.start("trueup", "run", "--port", port)
    eventually(lambda: shown(owners, 4) == ["DE: Felt hat"] * 4, seconds=120)
    assert sorted(deepl.texts) == sorted(TITLES)

    sheet = install.folder / "sheet.csv"
    install.run("export", str(sheet), "--shop", "eu")
    sheet.write_text(sheet.read_text().replace("DE: Felt hat", "Filzhut"))
    install.run("import", str(sheet))
    eventually(lambda: shown(owners, 4) == ["Filzhut"] * 4, seconds=120)

    rows = map(json.loads, install.run("export", "-", "--format", "jsonl").stdout.splitlines())
    assert {("main", "1"), ("eu", "PRODUCT/1"), ("us", "PRODUCT/1")} < {
        (row["shop"], row["key"]) for row in rows
    }
    assert "Shop outlet: de 100% ready" in install.run("status").stdout
    assert "us: shopify" in install.run("doctor", "shop").stdout
    pages = [
        httpx.get(f"http://127.0.0.1:{port}/{it}").text for it in ("metrics", "catalog?shop=us")
    ]
    assert 'trueup_shops_fields{language="de",shop="eu",state="fresh"} 4' in pages[0]
    assert ("us›PRODUCT/1" in pages[1], "eu›PRODUCT" in pages[1]) == (True, False)


def test_a_translator_sees_no_other_language_of_any_shop(world):
    settings.save(world.services, {"languages": "fr,it"}, shop="eu")
    theirs = world.settings.in_languages(lambda codes: tuple(it for it in codes if it == "fr"))
    assert (world.settings.targets, theirs.targets) == (("de", "fr", "it"), ("fr",))


def test_a_shops_regional_language_inherits_from_one_that_only_others_have(world, owners, deepl):
    owners["eu"].shopify.locales.append("de-CH")
    settle(world)
    correct(world, "1", "Großer Mantel")
    settings.save(world.services, {"languages": "de-CH"}, shop="eu")
    settings.save(world.services, {"inherit": "de-CH:de"})
    settle(world)
    swiss = [owners["eu"].shown(number, "de-CH") for number in (1, 2)]
    assert (swiss, len(deepl.texts)) == (["Grosser Mantel", "DE: Oak stool"], 4)


def test_the_overview_has_each_shop_and_the_cost_counts_a_sentence_once(world):
    world.tick(automatic=False)
    page = create_app(world.services, "127.0.0.1").test_client().get("/").text
    assert all(each in page for each in ("Shop eu", "Shop us", "menus (in eu and us)"))
    found = cost.of_all_work(world.services, None)
    assert (found.fields, found.characters) == (12, len("".join(TITLES)))
    assert cost.of_all_work(world.services, None, "eu").fields == 4
