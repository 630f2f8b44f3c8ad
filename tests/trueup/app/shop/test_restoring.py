"""A backup, made and restored by the manual's own commands, beside a shop that went on."""

import os
import re
import subprocess
import time
from datetime import timedelta
from pathlib import Path

import msgspec
import pytest

from domain.errors import InputError
from domain.field.approving import Approval
from domain.field.states import Hold, note_on
from domain.field.wordings import Change, Via
from tests.corrected_shop import approve
from tests.databases import postgres_ledger, sqlite_ledger
from tests.servers import program
from tests.shop_world import ShopWorld
from trueup.app.review import approving
from trueup.app.shop import publishing, watch
from trueup.ledger.database import Database
from trueup.ledger.shop import journal, record

MANUAL = Path(__file__).parents[4] / "docs" / "restore.md"
on_shopify = pytest.mark.parametrize("owner", ["shopify"], indirect=True)


@pytest.fixture
def world(owner, request, tmp_path, clock, deepl):
    """Each shop has a ledger of its own sort, so that both pairs of commands are run."""
    if hasattr(owner, "shopify"):
        (tmp_path / ".trueup").mkdir()
        url, name = sqlite_ledger(tmp_path / ".trueup"), "SQLite"
    else:
        url, name = postgres_ledger(request.getfixturevalue("postgres")), "PostgreSQL"
    world = ShopWorld(owner, tmp_path, clock, deepl, Database(url))

    def run(command):
        world.database.close()
        tool, arguments = command.split(" ", 1)
        variables = os.environ | {"TRUEUP_DATABASE_URL": url}
        line = f"{program(tool)} {arguments}"
        subprocess.run(line, shell=True, check=True, cwd=tmp_path, env=variables)

    backup, restore = re.findall(rf"^(\w.*?) +# {name}", MANUAL.read_text(), re.MULTILINE)
    world.back_up, world.restore = lambda: run(backup), lambda: run(restore)
    world.set(languages=["de"], content=["product"])
    world.settle()
    yield world
    world.database.close()


def go_on_and_restore(world, owner):
    """Since the backup, trueup wrote 1 and 5, a person 2 and 6, and 3 was corrected in trueup."""
    world.back_up()
    for number, title in ((1, "Silk coat"), (2, "Ash stool")):
        owner.rename(number, title)
    owner.add(5, "Cork mat")
    owner.add(6, "Oak box")
    world.edit(owner.key(3), "de", "Becher", seen="Tin cup")
    world.settle()
    for number in (2, 6):
        owner.translate(number, "de", "Von Hand")
    world.restore()
    assert world.title(1).source == "Wool coat"


def only_ours_follows_its_source(world, owner):
    for number in (1, 2, 3, 5, 6):
        owner.rename(number, f"Linen cloth {number}")
    world.settle()
    world.settle()
    assert [owner.shown(1)[4:], owner.shown(5)[4:]] == ["Linen cloth 1", "Linen cloth 5"]
    assert [owner.shown(number) for number in (2, 3, 6)] == ["Von Hand", "Becher", "Von Hand"]
    assert world.title(6).suggestion.endswith("Linen cloth 6")
    assert (world.status()["review"], world.status()["backlog"], world.attention()) == (3, 0, {})


def reword(deepl):
    deepl.answer = lambda text, language: f"NU: {text}"


def test_text_written_since_the_backup_is_taken_back_and_not_paid_for(world, owner, deepl):
    go_on_and_restore(world, owner)
    reword(deepl)
    deepl.texts.clear()
    world.settle()
    states = [world.title(number).state for number in (1, 3, 5, 6)]
    assert states == ["fresh", "fresh", "fresh", "unknown"]
    assert set(deepl.texts) <= {"Ash stool"}  # to suggest beside the person's
    only_ours_follows_its_source(world, owner)


@on_shopify
def test_text_is_taken_back_from_a_list_that_fails_at_first(world, owner, deepl, monkeypatch):
    world.set(content=["product", "category"])
    world.settle()
    go_on_and_restore(world, owner)
    reword(deepl)
    shop = world.services.shop

    def but_products(method):
        def call(listing, *place):
            if listing.kind == "product":
                raise InputError("not now")
            return method(listing, *place)

        return call

    with monkeypatch.context() as patch:
        for name in ("by_key", "by_update", "last_updated"):
            patch.setattr(shop, name, but_products(getattr(shop, name)))
        world.watch()
    world.settle()
    assert [world.title(number).state for number in (1, 5)] == ["fresh", "fresh"]


@on_shopify
@pytest.mark.parametrize("has_journal", [True, False])
def test_a_product_that_is_unreadable_until_later_is_restored_too(world, owner, deepl, has_journal):
    go_on_and_restore(world, owner)
    if not has_journal:
        (world.home / "shop-writes.db").unlink()
    reword(deepl)
    owner.shopify.unreadable = {owner.gid(5)}
    world.settle()
    owner.shopify.unreadable.clear()
    world.settle()
    assert world.title(5).state == ("fresh" if has_journal else "review")
    with world.database.read() as connection:
        assert not record.progress(connection).restore


@on_shopify
def test_the_journal_keeps_a_deleted_products_text_since_it_may_return(world, owner):
    world.back_up()
    owner.add(5, "Cork mat")
    world.settle()
    product = owner.shopify.nodes.pop(owner.gid(5))
    world.tick(automatic=False)
    assert 5 not in world.numbers()
    owner.shopify.nodes[owner.gid(5)] = product
    world.restore()
    world.watch()
    assert world.title(5).state == "fresh"


@on_shopify
def test_a_backup_may_be_made_between_two_batches(world, owner, monkeypatch):
    publish = publishing._publish

    def then_back_up_and_edit(*arguments):
        monkeypatch.setattr(publishing, "_publish", publish)
        publish(*arguments)
        world.back_up()
        world.edit(owner.key(3), "de", "Becher", seen="Tin cup")

    monkeypatch.setattr(publishing, "_publish", then_back_up_and_edit)
    world.edit(owner.key(1), "de", "Mantel", seen="Wool coat")
    world.watch()
    assert owner.shown(3) == "Becher"
    world.restore()
    world.watch(minutes=10)
    with world.database.read() as connection:
        assert record.progress(connection).restore


@on_shopify
def test_reclaiming_leaves_text_that_review_does_not_show(world, owner, deepl):
    go_on_and_restore(world, owner)
    (world.home / "shop-writes.db").unlink()
    reword(deepl)
    world.settle()
    for hidden in ({"languages": ["fr"]}, {"languages": ["de"], "content": ["category"]}):
        world.set(**hidden)
        assert (
            world.status()["review"],
            approving.reclaim(world.services, Change(Via.COMMAND)),
        ) == (0, 0)
    world.set(content=["product"])
    assert approving.reclaim(world.services, Change(Via.COMMAND)) == 5


@pytest.mark.parametrize("home", ["lost", "an old copy"])
def test_without_the_journal_other_words_wait_for_a_person(world, owner, deepl, home):
    count = world.home / journal.COUNT_FILE
    old = msgspec.json.decode(count.read_bytes()) | {"saved_at": time.time() - 60}
    go_on_and_restore(world, owner)
    (world.home / "shop-writes.db").unlink()
    count.unlink() if home == "lost" else count.write_bytes(msgspec.json.encode(old))
    reword(deepl)
    world.settle()
    assert [world.title(number).note for number in (1, 2, 3, 5, 6)] == [
        note_on({Hold.MAYBE_OURS: ""})
    ] * 5
    assert (world.title(4).state, owner.shown(1)) == ("fresh", "DE: Silk coat")

    theirs = approving.ids_to_approve(world.services, [owner.key(number) for number in (2, 3, 6)])
    approve(world.services, theirs, Approval.BY_KEY)
    assert approving.reclaim(world.services, Change(Via.COMMAND)) == 2
    only_ours_follows_its_source(world, owner)


def test_without_the_journal_the_same_words_are_ours(world, owner):
    go_on_and_restore(world, owner)
    (world.home / "shop-writes.db").write_text("damaged" * 100)
    world.settle()
    assert [world.title(number).state for number in (1, 2, 5)] == ["fresh", "review", "fresh"]


def test_with_no_restore_a_new_products_own_translation_is_not_paid_for(world, owner, deepl):
    owner.add(5, "Cork mat")
    owner.translate(5, "de", "Von Hand")
    world.clock.advance(days=2)
    world.settle()
    assert world.title(5).state == "unknown"
    assert "Cork mat" not in deepl.texts


@on_shopify
def test_work_that_was_due_at_the_backup_waits_until_the_shop_is_read_again(
    world, owner, deepl, monkeypatch
):
    for number in range(5, 50):
        owner.add(number, f"Cup {number}")
    world.watch()
    world.watch()
    world.back_up()
    world.settle()
    world.restore()
    deepl.texts.clear()
    monkeypatch.setattr(watch, "TIME_SLICE", timedelta())
    for _ in range(8):
        world.clock.advance(minutes=1)
        world.tick()
        world.work()
    assert (deepl.texts, world.title(49).state) == ([], "fresh")
