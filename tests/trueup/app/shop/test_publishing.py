import pytest

from domain.errors import Unavailable
from trueup.app.shop.preview import preview
from trueup.ledger.shop import writes as shop_writes

on_shopify = pytest.mark.parametrize("owner", ["shopify"], indirect=True)


def test_nothing_is_written_until_publish_is_on_and_then_only_fresh_text(world, owner):
    world.set(publish=False, languages=["de"])
    world.settle()
    assert (owner.shown(1), world.status()["unpublished"]) == (None, 4)
    world.set(publish=True, translations_enabled=False, review="always")
    owner.rename(2, "Ash stool")
    world.watch()
    assert owner.shown(1) is None
    world.set(translations_enabled=True)
    world.settle()
    assert (owner.shown(1), world.status()["unpublished"]) == ("DE: Wool coat", 0)
    assert (owner.shown(2), world.title(2).state) == (None, "review")


def test_one_language_goes_live_while_another_is_reviewed_or_held_back(world, owner):
    world.set(publish=["fr"])
    world.settle()
    assert (owner.shown(1), owner.shown(1, "fr")) == (None, "FR: Wool coat")
    assert list(preview(world.services).writes) == []
    world.set(publish=True, review={"de": "always"})
    owner.rename(2, "Ash stool")
    world.settle()
    assert (owner.shown(1), world.title(2).state) == ("DE: Wool coat", "review")
    assert owner.shown(2, "fr") == "FR: Ash stool"


def test_the_shops_own_text_and_a_persons_edit_there_are_kept(world, owner, deepl):
    owner.translate(2, "de", "Hocker")
    world.settle()
    assert (owner.shown(2), world.title(2).state) == ("Hocker", "unknown")
    assert deepl.texts.count("Oak stool") == 1
    owner.translate(1, "de", "Wollmantel")
    owner.rename(1, "Silk coat")
    world.settle()
    assert (owner.shown(1), world.title(1).state) == ("Wollmantel", "review")
    assert owner.shown(1, "fr") == "FR: Silk coat"


def test_the_target_and_the_source_are_read_again_before_a_write(world, owner):
    world.sweep()
    world.set(sweep_enabled=False)  # so that no poll or comparison reads them
    owner.translate(1, "de", "Wollmantel")
    owner.rename(2, "Ash stool")
    world.watch()
    assert [owner.shown(number) for number in (1, 2, 3)] == ["Wollmantel", None, "DE: Tin cup"]
    assert world.title(2).state == "stale"


def test_a_failed_write_backs_off_alone_and_is_not_translated_again(world, owner, deepl):
    owner.rename(2, "An unwelcome stool")
    world.settle()
    assert [bool(owner.shown(number)) for number in (1, 2, 3, 4)] == [True, False, True, True]
    paid, (failure,) = deepl.characters, world.shop_status().failures
    assert failure.key == owner.key(2)
    world.watch(seconds=0.5)
    assert world.shop_status().failures == [failure]
    world.settle()
    assert world.shop_status().failures[0].retry_at > failure.retry_at
    if hasattr(owner, "shopify"):
        owner.shopify.refuse.clear()
    else:
        owner.sql(
            "ALTER TABLE product_translations DROP CONSTRAINT product_translations_value_check"
        )
    world.settle()
    assert (owner.shown(2), deepl.characters) == ("DE: An unwelcome stool", paid)
    assert world.shop_status().failing_writes == 0


def crash_after_writing(world):
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr(shop_writes, "finish", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            world.watch()


def test_a_write_just_before_a_crash_is_not_taken_for_a_persons_edit(world, owner):
    world.settle()
    owner.rename(1, "Silk coat")
    world.tick(automatic=False)
    world.work()
    crash_after_writing(world)
    assert owner.shown(1) == "DE: Silk coat"
    world.edit(owner.key(1), "de", "Seidenmantel", seen="Silk coat")
    world.watch()
    assert owner.shown(1) == "Seidenmantel"


def test_a_write_that_a_read_has_confirmed_does_not_hide_a_later_return_to_its_text(world, owner):
    world.settle()
    world.edit(owner.key(1), "de", "Mantel", seen="Wool coat")
    crash_after_writing(world)
    assert owner.shown(1) == "Mantel"
    world.set(publish=False)
    world.watch(hours=25)
    world.set(publish=True)
    for typed in ("Wollmantel", "Mantel"):
        owner.translate(1, "de", typed)
        world.watch(hours=25)
        world.settle()
        assert (owner.shown(1), world.title(1).translation) == (typed, typed)


def test_a_write_that_lands_only_after_the_next_read_is_still_ours(world, owner):
    world.settle()
    owner.rename(1, "Silk coat")
    world.tick(automatic=False)
    world.work()
    crash_after_writing(world)
    world.set(publish=False)
    for shown in ("DE: Wool coat", "DE: Silk coat"):
        owner.translate(1, "de", shown)
        world.watch(hours=25)
    world.set(publish=True)
    owner.rename(1, "Silk cape")
    world.settle()
    assert (owner.shown(1), world.title(1).state) == ("DE: Silk cape", "fresh")


def test_a_translation_that_is_removed_from_the_shop_is_made_whole(world, owner):
    owner.translate(2, "de", "Hocker")
    world.settle()
    owner.translate(1, "de", None)
    owner.translate(2, "de", None)
    world.settle()
    assert [owner.shown(1), owner.shown(2)] == ["DE: Wool coat", "DE: Oak stool"]


def test_the_shops_own_translations_are_not_replaced_while_they_are_reloaded(world, owner):
    world.set(languages=["de"])
    for number in (1, 2, 3, 4):
        owner.translate(number, "de", "Von Hand")
    world.settle()
    for number in (1, 2, 3, 4):
        owner.translate(number, "de", None)
    world.settle()
    assert (world.deepl.texts, world.title(1).translation) == ([], "Von Hand")
    assert "4 translations" in world.attention()["shop_missing_resources"]
    owner.translate(1, "de", "Von Hand")
    world.watch(hours=25)
    world.settle()
    assert [owner.shown(1), owner.shown(2)] == ["Von Hand", "DE: Oak stool"]


def test_a_language_that_is_added_is_read_before_it_is_paid_for(world, owner):
    world.settle()
    owner.translate(1, "it", "Cappotto")
    world.set(languages=["de", "fr", "it"])
    assert world.tick().enqueued == 3


@on_shopify
def test_an_invalid_digest_means_reading_and_translating_again(world, owner):
    owner.shopify.before["Register"] = lambda: owner.rename(1, "Silk coat")
    world.settle()
    assert (owner.shopify.invalid_digests, owner.shown(1)) == (2, None)
    world.settle()
    assert owner.shown(1) == "DE: Silk coat"
    assert not any("Wool" in value for *_, value in owner.shopify.registered)


@on_shopify
def test_a_translation_that_equals_its_source_is_finished(world, owner, deepl):
    world.settle()
    usual = deepl.answer
    deepl.answer = lambda text, code: text if text in ("Parka", "Poncho") else usual(text, code)
    owner.rename(1, "Parka")
    owner.add(5, "Poncho")
    world.settle()
    assert (owner.shown(1), owner.shown(5), world.status()["unpublished"]) == ("Parka", "Poncho", 0)
    paid, _ = deepl.characters, owner.shopify.requests.clear()
    world.settle()
    assert "Register" not in owner.shopify.requests
    assert (deepl.characters, world.title(1).state) == (paid, "fresh")


@on_shopify
def test_text_that_the_shop_tidies_is_still_ours(world, owner):
    owner.shopify.tidy = str.upper
    world.settle()
    owner.rename(1, "Silk coat")
    world.settle()
    assert (owner.shown(1), world.status()["unpublished"]) == ("DE: SILK COAT", 0)


@on_shopify
def test_a_write_whose_answer_is_lost_is_not_repeated(world, owner):
    owner.shopify.lose_answer = True
    world.settle()
    assert "502" in world.shop_status().last_error
    world.settle()
    assert (len(owner.shopify.registered), world.status()["unpublished"]) == (8, 0)
    assert world.shop_status().last_error is None


@on_shopify
def test_a_resource_that_always_breaks_the_call_holds_up_no_other(world, owner):
    shop, write = world.services.shop, world.services.shop.write

    def breaking(writes):
        if any(each.key == owner.key(1) for each in writes):
            raise Unavailable("Shopify answered 500")
        return write(writes)

    shop.write = breaking
    for _ in range(2):
        world.settle()
    assert [bool(owner.shown(number)) for number in (1, 2, 3, 4)] == [False, True, True, True]


@on_shopify
def test_a_field_that_the_shop_leaves_out_backs_off_and_is_not_asked_for_without_end(world, owner):
    node = owner.shopify.add("Product", 9, title="Silk tie", options={"Color": ["Red"]})
    world.sweep()
    owner.shopify.unanswered = {node.parts[0].parts[0].id}
    owner.shopify.update(node.id, meta_title=" ")
    world.watch()
    assert [each.key for each in world.shop_status().failures] == [owner.key(9)]


def test_when_people_write_on_the_page_and_in_the_shop_both_texts_wait_in_review(world, owner):
    world.settle()
    world.edit(owner.key(1), "de", "Wollmantel", seen="Wool coat")
    owner.translate(1, "de", "Mantel aus Wolle")
    world.settle()
    entry = world.title(1)
    assert (entry.state, entry.translation) == ("review", "Wollmantel")
    assert entry.suggestion == owner.shown(1) == "Mantel aus Wolle"
    world.edit(owner.key(1), "de", "Wollmantel", seen="Wool coat")
    world.watch()
    assert owner.shown(1) == "Wollmantel"


def test_a_persons_text_in_the_shop_outlasts_a_new_source_and_a_new_language(world, owner):
    world.settle()
    owner.translate(1, "de", "Wollmantel")
    world.settle()
    owner.rename(1, "Silk coat")
    world.set(languages=["de", "it"])
    world.settle()
    assert (owner.shown(1), world.title(1).suggestion) == ("Wollmantel", "DE: Silk coat")


@on_shopify
def test_a_product_that_cannot_be_read_does_not_fail_the_dry_run(world, owner):
    world.set(publish=False, languages=["de"])
    world.settle()
    owner.shopify.unreadable = {owner.gid(2)}
    world.watch()
    writes = preview(world.services).writes
    assert [write.key for write in writes] == [owner.key(number) for number in (1, 3, 4)]


@on_shopify
def test_a_new_product_that_comes_with_its_translation_costs_nothing(world, owner, deepl):
    world.set(languages=["de"])
    world.settle()
    paid = deepl.characters
    owner.add(5, "Cork mat")
    owner.translate(5, "de", "Korkmatte")
    world.settle()
    assert (deepl.characters, world.title(5).state) == (paid, "unknown")


@on_shopify
def test_a_skipped_field_is_not_counted_paid_for_or_written_until_it_is_wanted(world, owner, deepl):
    coat = owner.shopify.add("Product", 9, title="Coat", meta_title="Buy it", images=["A photo"])
    world.watch()
    world.set(languages=["de"], skip_fields=["image_alt", "SEO_*"])
    world.settle()
    assert not {"Buy it", "A photo"} & set(deepl.texts)
    assert (list(coat.held), coat.images[0].held) == ([("de", "title")], {})
    found = world.status()
    assert (found["backlog"], found["languages"]["de"]["missing"]) == (0, 0)
    assert "the field image_alt" in found["left_out"]
    world.set(skip_fields=[])
    world.settle()
    assert (len(coat.held), len(coat.images[0].held)) == (2, 1)
