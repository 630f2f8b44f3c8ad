from datetime import timedelta

import pytest

from domain.catalog.resources import MAX_FIELD_CHARACTERS, Kind
from domain.errors import InputError
from tests.shop_world import ShopWorld, owning
from tests.sweep_world import beat
from trueup.app.files.importing import import_file
from trueup.app.leases import LeaseLost
from trueup.app.shop import watch
from trueup.app.shop.sync import Sync
from trueup.app.status import status
from trueup.ledger.shop import overview, record
from trueup.providers.files import read_catalog

on_shopify = pytest.mark.parametrize("owner", ["shopify"], indirect=True)
on_postgres = pytest.mark.parametrize("owner", ["postgresql"], indirect=True)


def keys_read(world):
    shop, read, keys = world.services.shop, world.services.shop.read, []
    shop.read = lambda kind, some, languages: keys.extend(some) or read(kind, some, languages)
    return keys


def test_a_tick_finds_an_edit_by_its_updated_at_alone(world, owner):
    owner.add(5, "Cork mat")
    owner.rename(4, "Felt cap")
    world.settle()
    world.no_comparison_is_due()
    keys = keys_read(world)
    owner.add(6, "Oak box")
    assert world.tick(automatic=False).enqueued == 2
    assert keys == [owner.key(6)]


@on_postgres
def test_checksums_find_within_minutes_what_moves_no_updated_at(world, owner):
    world.settle()
    world.settle()
    world.no_comparison_is_due(scans=True)
    owner.sql("UPDATE products SET name = 'Silk coat' WHERE id = 1")
    owner.translate(2, "de", None)
    owner.translate(3, "de", "Becher")
    owner.delete(4)
    world.settle()
    assert [owner.shown(1), owner.shown(2)] == ["DE: Silk coat", "DE: Oak stool"]
    assert (world.title(3).translation, world.numbers()) == ("Becher", [1, 2, 3])
    world.watch(hours=2)
    assert not [each for each in status(world.services).sweep.left_out if "deletions" in each]


@on_postgres
def test_a_write_that_is_undone_before_the_next_checksums_is_made_again(world, owner):
    world.watch()
    world.sweep()
    world.no_comparison_is_due(scans=True)
    world.watch(seconds=1)
    assert owner.shown(1) == "DE: Wool coat"
    owner.sql("DELETE FROM product_translations")
    world.settle()
    assert owner.shown(1) == "DE: Wool coat"
    world.watch()
    keys = keys_read(world)
    world.watch()
    assert keys == []


@on_postgres
def test_what_changed_before_the_first_checksums_is_found_too(world, owner, monkeypatch):
    def refuse(*_):
        raise InputError("not now")

    with monkeypatch.context() as patch:
        patch.setattr(world.services.shop, "changes", refuse)
        world.settle()
    world.no_comparison_is_due(scans=True)
    owner.sql("UPDATE products SET name = 'Silk coat' WHERE id = 1")
    world.watch(hours=1)
    assert world.title(1).source == "Silk coat"


@on_shopify
def test_a_comparison_that_has_taken_a_day_finishes_at_full_speed(world, owner):
    world.services.shop.hurry_after = world.services.shop.scan_after = timedelta(hours=24)
    for number in range(5, 100):
        owner.add(number, f"Cup {number}")
    world.set(publish=False)
    world.watch()
    owner.delete(99)
    world.watch(hours=1)
    world.watch(hours=23)
    assert 99 in world.numbers()
    world.watch(hours=2)
    assert 99 not in world.numbers()


def test_a_deletion_is_followed_and_a_persons_text_returns_with_the_product(
    tmp_path, clock, deepl, owner, database
):
    world = ShopWorld(owner, tmp_path, clock, deepl, database)
    world.set(publish=False)
    world.settle()
    world.edit(owner.key(1), "de", "Wollmantel", seen="Wool coat")
    owner.delete(1)
    world.tick(automatic=False)
    assert world.numbers() == [2, 3, 4]
    owner.add(1, "Wool coat")
    world.set(publish=True)
    assert world.tick(automatic=False).enqueued == 0
    world.watch()
    assert owner.shown(1) == "Wollmantel"


@on_shopify
def test_another_kind_of_shop_takes_the_place_of_the_first_whose_text_returns_with_it(
    world, owner, request, tmp_path
):
    world.set(publish=False)
    world.settle()
    world.edit(owner.key(1), "de", "Wollmantel", seen="Wool coat")
    with owning("sqlite", request, tmp_path) as other:
        other.add(9, "Cork mat")
        world.start(**world.deepl.variables, **other.variables)
        world.settle()
    assert (world.numbers(), world.status()["unpublished"]) == ([9], 2)
    world.start(**world.deepl.variables, **owner.variables)
    world.set(publish=True)
    assert world.tick(automatic=False).enqueued == 0
    world.watch()
    assert (world.numbers(), owner.shown(1)) == ([1, 2, 3, 4], "Wollmantel")


@on_postgres
def test_a_file_cannot_take_over_a_live_shops_products(world, tmp_path):
    world.watch()
    path = tmp_path / "products.csv"
    path.write_text("id,title\n9,Cork mat\n1,Old coat\n")
    with pytest.raises(InputError, match="1 is read from the live shop"):
        import_file(world.services, read_catalog(path))
    assert (world.numbers(), world.title(1).source) == ([1, 2, 3, 4], "Wool coat")
    path.write_text("id,title\n9,Cork mat\n")
    assert import_file(world.services, read_catalog(path)).added == 1


def test_a_mass_absence_is_believed_only_once_it_has_lasted_and_an_empty_shop_never(world, owner):
    world.watch()
    owner.delete(1)
    owner.delete(2)
    world.watch()
    assert (world.numbers(), world.shop_status().missing) == ([1, 2, 3, 4], 2)
    assert "2 resources" in world.attention()["shop_missing_resources"]
    world.watch(hours=25)
    assert (world.numbers(), world.attention()) == ([3, 4], {})
    owner.delete(3)
    owner.delete(4)
    world.watch()
    world.watch(days=30)
    assert world.numbers() == [3, 4]
    owner.add(3, "Tin cup")
    owner.add(4, "Felt hat")
    world.watch()
    assert world.shop_status().missing == 0


@on_shopify
def test_a_shop_that_is_down_or_leaves_things_out_loses_nothing(world, owner):
    product = owner.shopify.add("Product", 9, title="Silk tie", options={"Color": ["Red"]})
    world.settle()
    before = world.items()
    owner.shopify.unlisted = {owner.gid(1)}
    owner.shopify.unanswered = {owner.gid(2), product.parts[0].parts[0].id}
    world.watch(days=2)
    owner.shopify.status = 503
    world.watch(days=2)
    assert world.items() == before
    assert "503" in world.shop_status().last_error
    assert world.tick(automatic=False).reason == "ok"


@on_shopify
def test_the_ticks_of_a_drain_and_a_sweep_that_is_off_do_not_call_the_shop(world, owner):
    world.set(batch=1, publish=False)
    world.tick()
    owner.shopify.requests.clear()
    assert [world.tick().enqueued for _ in range(3)] == [2, 2, 2]
    for switch in ("sweep_enabled", "translations_enabled"):
        world.set(**{"sweep_enabled": True, switch: False})
        world.watch()
        world.tick()
    world.tick(automatic=False)
    assert owner.shopify.requests == []


@on_shopify
def test_a_long_first_read_goes_on_from_where_another_process_left_it(world, owner, monkeypatch):
    for number in range(5, 70):
        owner.add(number, f"Cup {number}")
    monkeypatch.setattr(watch, "TIME_SLICE", timedelta())
    world.set(publish=False)
    keys = []
    while not world.shop_status().last_compared_at:
        world.start(**world.deepl.variables, **owner.variables)
        synced = keys_read(world)
        world.watch()
        assert len(synced) <= world.services.shop.batch
        keys += synced
    assert keys == [owner.key(number) for number in range(1, 70)]


@on_shopify
def test_one_process_at_a_time_syncs_and_one_that_stalled_stores_nothing(world, owner):
    stalled = Sync(world.services, world.services.shop, world.settings)
    assert stalled.claim()
    world.watch(seconds=1)
    assert owner.shopify.requests == []
    world.watch(seconds=30)
    owner.rename(1, "Silk coat")
    with pytest.raises(LeaseLost):
        stalled.refresh(Kind.PRODUCT, [owner.key(1)])
    assert world.title(1).source == "Wool coat"


@on_postgres
def test_equal_timestamps_late_commits_and_wrong_clocks_neither_hide_nor_repeat(world, owner):
    owner.sql("INSERT INTO products (id, name) SELECT n, 'Cup' FROM generate_series(5, 700) n")
    owner.sql("UPDATE products SET updated_at = '2026-01-01'")
    owner.sql("UPDATE products SET updated_at = 'infinity' WHERE id = 9")
    world.tick(automatic=False)
    world.no_comparison_is_due()
    keys = keys_read(world)
    with owner.engine.begin() as late:
        late.exec_driver_sql(
            "UPDATE products SET name = 'Late', updated_at = '2026-02-01' WHERE id = 1"
        )
        owner.sql("UPDATE products SET name = 'Prompt', updated_at = '2026-03-01' WHERE id = 2")
        world.watch()
    world.watch()
    world.watch()
    assert (keys, world.title(1).source) == (["2", "1"], "Late")
    owner.sql("UPDATE products SET name = 'Mug', updated_at = '2026-04-01' WHERE id > 100")
    world.tick(automatic=False)
    world.tick(automatic=False)
    assert keys[2:602] == [str(number) for number in range(101, 701)]
    assert set(keys[602:]) <= {"9"}  # the row from the future, which all of those overtook


@on_shopify
def test_a_second_edit_within_the_same_second_is_found(world, owner):
    world.set(publish=False)
    world.watch()
    world.no_comparison_is_due()
    for title in ("Silk coat", "Silk cape"):
        owner.rename(1, title)
        owner.shopify.nodes[owner.gid(1)].updated_at = "2999-01-01T00:00:00Z"
        world.watch()
        assert world.title(1).source == title


@on_shopify
def test_no_job_runs_ahead_of_reading_a_new_language(world, owner, deepl, monkeypatch):
    for number in range(5, 46):
        owner.add(number, f"Cup {number}")
    world.set(languages=["de"], content=["product"], publish=False)
    world.tick(automatic=False)
    world.work()
    for number in range(1, 46):
        owner.translate(number, "it", "A mano")
    paid = deepl.characters
    monkeypatch.setattr(watch, "TIME_SLICE", timedelta())
    world.set(languages=["de", "it"])
    while world.sweep() and not world.shop_status().last_compared_at:
        world.watch(seconds=1)
    assert (deepl.characters, world.title(45, "it").translation) == (paid, "A mano")


@on_shopify
def test_an_idle_shop_is_read_at_one_pace_whatever_its_size(world, owner):
    def read_in_a_minute(count):
        for number in range(1, count):
            owner.add(number, "Cup")
        world.set(content=[])
        world.tick(automatic=False)
        world.set(content=["product"], publish=False)
        world.tick(automatic=False)
        keys = keys_read(world)
        for _ in range(6):
            world.watch(seconds=10)
        return len(keys)

    assert 50 > read_in_a_minute(50) >= read_in_a_minute(150) > 0


@on_postgres
def test_the_comparison_finds_an_edit_that_left_updated_at_alone_at_its_own_pace(world, owner):
    world.watch()
    world.no_comparison_is_due()
    owner.sql("UPDATE products SET name = 'Silk coat' WHERE id = 1")
    world.watch(hours=23)
    assert world.title(1).source == "Wool coat"
    world.watch(hours=2)
    assert world.title(1).source == "Silk coat"


@on_postgres
def test_an_outsize_product_stops_no_other(world, owner):
    owner.add(5, "Scroll", "x" * (MAX_FIELD_CHARACTERS + 1))
    world.watch()
    assert world.numbers() == [1, 2, 3, 4]
    assert "product 5: it has a field of more than" in world.attention()["shop_skipped_resources"]
    owner.describe(5, "Short")
    world.watch()
    assert (world.numbers(), world.attention()) == ([1, 2, 3, 4, 5], {})


@on_shopify
def test_a_product_that_cannot_be_read_holds_up_no_other_and_is_tried_again(world, owner):
    owner.shopify.unreadable = {owner.gid(2)}
    world.settle()
    assert world.numbers() == [1, 3, 4]
    assert "1 could not be read, such as product PRODUCT/2" in world.shop_status().last_error
    world.no_comparison_is_due()
    owner.shopify.unreadable.add(owner.gid(5))
    owner.add(5, "Cork mat")
    owner.add(6, "Oak box")
    world.settle()
    assert (world.numbers(), owner.shown(6)) == ([1, 3, 4, 6], "DE: Oak box")
    owner.shopify.unreadable.clear()
    world.settle()
    assert (owner.shown(2), owner.shown(5)) == ("DE: Oak stool", "DE: Cork mat")
    assert world.shop_status().last_error is None


@on_shopify
def test_a_run_of_unreadable_products_fails_their_list_and_is_still_passed(world, owner):
    for number in range(5, 14):
        owner.add(number, "Cup")
    owner.shopify.unreadable = {owner.gid(number) for number in range(1, 13)}
    world.watch()
    assert world.shop_status().last_error.startswith("PRODUCT cannot be read: Shopify said")
    world.watch()
    world.watch()
    assert world.numbers() == [13]


@on_postgres
def test_a_row_that_breaks_a_view_holds_up_no_other(world, owner):
    owner.sql("ALTER TABLE products RENAME TO goods")
    owner.sql(
        "CREATE VIEW products AS SELECT id, name, (1 / (id - 2))::text AS description, "
        "brand, status, updated_at FROM goods"
    )
    world.watch()
    assert world.numbers() == [1, 3, 4]
    assert "product 2: the shop's database said: division" in world.shop_status().last_error


@on_shopify
def test_s7_a_shop_that_cannot_take_translations_stops_the_tick_until_it_can(world, owner):
    owner.shopify.scopes = ["read_products", "read_locales", "read_translations"]
    outcome = world.tick()
    assert outcome.reason == "product_source_unsupported"
    assert "write_translations" in outcome.detail
    owner.shopify.scopes.append("write_translations")
    world.watch()
    assert world.tick().reason == "ok"


@on_postgres
def test_s7_a_bad_configuration_stops_the_tick_until_it_is_removed(world, owner):
    owner.config.write_text("[products]\n")
    assert "`table`" in world.tick(automatic=False).detail
    world.start(**world.deepl.variables)
    assert world.tick(automatic=False).reason == "ok"
    assert not world.shop_status().configured


@on_postgres
def test_a_configuration_that_was_refused_for_a_while_is_not_taken_for_a_restore(world, owner):
    world.settle()
    sound = owner.config.read_text()
    for config in ("[products]\n", sound):
        owner.config.write_text(config)
        world.start(**world.deepl.variables, **owner.variables)
        world.watch()
    with world.database.read() as connection:
        assert not record.progress(connection).restore


@on_shopify
def test_a_first_reading_is_listed_from_its_claim_to_its_end(world, owner, monkeypatch):
    for number in range(5, 70):
        owner.add(number, f"Cup {number}")
    world.set(publish=False)
    world.watch()
    world.set(languages=["de", "it"])
    assert Sync(world.services, world.services.shop, world.settings).claim()
    monkeypatch.setattr(watch, "TIME_SLICE", timedelta())
    assert not world.shop_status().last_compared_at
    while not world.shop_status().last_compared_at:
        beat(world.database, world.clock())
        assert list(world.attention()) == ["shop_first_reading"]
        world.watch()
    assert world.attention() == {}


@on_shopify
def test_coverage_says_since_when_a_slow_comparison_may_have_missed_changes(world, owner):
    world.services.shop.hurry_after = world.services.shop.scan_after = timedelta(hours=24)

    def unseen():
        return [each for each in status(world.services).sweep.left_out if "deletions" in each]

    for number in range(5, 70):
        owner.add(number, f"Cup {number}")
    world.set(publish=False)
    world.watch()
    first = world.clock()
    assert unseen() == []
    world.watch(hours=2)
    second = world.clock()
    assert f"since {first:%Y-%m-%d %H:%M} UTC" in unseen()[0]
    world.clock.advance(hours=2)
    while world.shop_status().last_compared_at <= second:
        world.watch()
    # A comparison that has just ended saw its first products as they were when it began.
    assert f"since {second:%Y-%m-%d %H:%M} UTC" in unseen()[0]
    world.tick(automatic=False)
    assert unseen() == []


@on_shopify
def test_a_first_reading_that_ends_while_the_status_is_read_is_still_listed(world, monkeypatch):
    assert Sync(world.services, world.services.shop, world.settings).claim()
    beat(world.database, world.clock())
    shop_status = overview.status
    monkeypatch.setattr(overview, "status", lambda *asked: world.watch() or shop_status(*asked))
    assert list(world.attention()) == ["shop_first_reading"]  # beside a backlog that is still 0


@on_shopify
def test_keys_that_a_poll_queued_are_read_by_whichever_process_comes_next(
    world, owner, monkeypatch
):
    world.set(publish=False)
    world.watch()
    world.no_comparison_is_due()
    for number in range(5, 70):
        owner.add(number, f"Cup {number}")
    monkeypatch.setattr(watch, "TIME_SLICE", timedelta())
    world.watch()
    owner.shopify.unlisted = set(owner.shopify.nodes)
    assert len(world.numbers()) <= 4 + world.services.shop.batch
    for _ in range(3):
        world.start(**world.deepl.variables, **owner.variables)
        world.watch(seconds=0)
    assert world.numbers() == list(range(1, 70))
