import pytest

from trueup.app.shop.unpublishing import withdrawal
from trueup.providers.shops.shopify.handles import handles_for

on_shopify = pytest.mark.parametrize("owner", ["shopify"], indirect=True)


def handles(owner, *numbers, language="de"):
    return [owner.shown(number, language, "handle") for number in numbers]


@pytest.mark.parametrize(
    ("title", "handle"),
    [
        ("Große Pfeffermühle™ – 20 cm", "grosse-pfeffermuhle-20-cm"),
        ("L’été / Crème & Co.", "lete-creme-co"),
        ("ガラスのコップ（大）", "ガラスのコップ-大"),
        ("Чайный набор", "чайный-набор"),
        ("ऊनी कोट", "ऊनी-कोट"),
        ("word " * 99, "-".join(["word"] * 20)),
        ("★ ★", None),
    ],
)
def test_a_handle_keeps_the_titles_words_in_any_script(title, handle):
    assert next(iter(handles_for(title, "7", "de")), None) == handle


@on_shopify
def test_handles_are_made_only_by_choice_and_then_for_what_is_already_live(world, owner, deepl):
    world.settle()
    assert handles(owner, 1) == [None]
    paid = deepl.characters
    world.set(handles=True, publish=False)
    world.watch()
    assert handles(owner, 1) == [None]
    world.set(publish=True)
    world.watch()
    assert handles(owner, 1, 2) == ["de-wool-coat", "de-oak-stool"]
    assert (handles(owner, 1, language="fr"), deepl.characters) == (["fr-wool-coat"], paid)
    withdrawn = withdrawal(world.services, "fr")
    assert (any(withdrawn.preview()), withdrawn.kept) == (True, 0)


@on_shopify
def test_a_handle_is_never_changed_nor_made_again_and_a_persons_stays(world, owner):
    owner.shopify.translate(owner.gid(3), "de", "handle", "becher")
    world.set(handles=True)
    world.settle()
    owner.rename(1, "Silk coat")
    owner.shopify.update(owner.gid(1), handle="silk-coat")
    del owner.shopify.nodes[owner.gid(2)].held["de", "handle"]
    world.settle()
    world.watch(hours=2)
    assert (owner.shown(1), handles(owner, 1, 2, 3)) == (
        "DE: Silk coat",
        ["de-wool-coat", None, "becher"],
    )


@on_shopify
def test_equal_titles_get_handles_of_their_own_across_batches(world, owner):
    for number in range(5, 50):
        owner.add(number, "Tin cup")
    owner.shopify.update(owner.gid(4), handle="de-oak-stool")
    world.set(handles=True)
    world.settle()
    for language in ("de", "fr"):
        assert len(set(handles(owner, *range(1, 50), language=language)) - {None}) == 49
    assert handles(owner, 2, 3, 49) == ["de-oak-stool-2", "de-tin-cup", "de-tin-cup-49"]


@on_shopify
def test_a_title_in_review_or_one_that_spells_its_own_handle_gets_none(world, owner):
    owner.translate(2, "de", "A Handle")
    world.set(handles=True, review="always")
    world.settle()
    assert handles(owner, 1, 2) == [None, None]
    world.edit(owner.key(1), "de", "Wollmantel", seen="Wool coat")
    world.watch()
    assert handles(owner, 1, 2) == ["wollmantel", None]


@on_shopify
def test_a_refused_handle_holds_up_nothing_and_is_tried_again(world, owner):
    owner.shopify.refuse.add("wool-coat")
    world.set(handles=True)
    world.settle()
    assert handles(owner, 1, 2) == [None, "de-oak-stool"]
    owner.shopify.refuse.clear()
    world.watch(hours=2)
    assert handles(owner, 1) == ["de-wool-coat"]
