import pytest

from domain.errors import InputError, ProviderError
from domain.field.approving import Approval
from domain.people.launch import CatalogSelection
from tests.corrected_shop import approve
from tests.shop_world import OWNERS
from trueup.app.review import approving
from trueup.app.shop.unpublishing import left_behind, withdrawal
from trueup.ledger.shop import writes

on_shopify = pytest.mark.parametrize("owner", ["shopify"], indirect=True)
SOURCES = {1: "Wool coat", 4: "Felt hat"}


def unpublish(world, to="de", selection=None):
    found = withdrawal(world.services, to, selection)
    assert found.carry_out("ann") == 0
    return found


@pytest.mark.parametrize("owner", OWNERS, indirect=True)
def test_our_text_goes_and_peoples_stays_and_ours_can_return_unpaid(world, owner, deepl):
    world.settle()
    world.edit(owner.key(2), "de", "Hocker", seen="Oak stool")
    world.watch()
    owner.translate(3, "de", "Becher")  # which trueup has not read yet
    paid, previewed = deepl.characters, list(withdrawal(world.services, "de").preview())
    assert (owner.shown(1), world.settings.publish) == ("DE: Wool coat", True)
    done = unpublish(world)
    assert [write.key for write in previewed] == [owner.key(1), owner.key(4)]
    assert (done.removed, done.kept, done.errors) == (2, 2, [])
    assert world.settings.published == ("fr",)
    world.settle()
    assert all(owner.shown(number) in (None, source) for number, source in SOURCES.items())
    assert [owner.shown(2), owner.shown(3)] == ["Hocker", "Becher"]
    assert (owner.shown(1, "fr"), unpublish(world).removed) == ("FR: Wool coat", 0)
    world.set(publish=True)
    world.settle()
    assert (owner.shown(1), deepl.characters) == ("DE: Wool coat", paid)


def test_a_dropped_language_is_offered_and_the_others_go_on_being_published(world, owner):
    world.settle()
    earlier = world.settings
    world.set(languages=["fr"])
    world.settle()
    assert list(left_behind(world.services, earlier)) == [("main", "de")]
    assert (unpublish(world).removed, world.settings.publish) == (4, True)
    assert (owner.shown(1), list(left_behind(world.services, earlier))) == (None, [])


@on_shopify
def test_a_selection_narrows_it_and_approved_machine_text_is_ours(world, owner, clock):
    world.set(review="always")
    world.settle()
    clock.advance(hours=1)
    since = clock()
    owner.add(5, "Cork mat")
    world.settle()
    ids = approving.ids_to_approve(world.services, [owner.key(1), owner.key(5)])
    approve(world.services, ids, Approval.BY_KEY)
    world.watch()
    assert owner.shown(5) == "DE: Cork mat"
    unpublish(world, selection=CatalogSelection(changed_since=since))
    assert [owner.shown(1), owner.shown(5)] == ["DE: Wool coat", None]


@on_shopify
def test_a_shop_that_is_down_is_said_and_a_second_run_finishes(world, owner):
    world.settle()
    owner.shopify.status = 503
    with pytest.raises(ProviderError, match="503"):
        unpublish(world)
    owner.shopify.status = None
    assert unpublish(world).removed == 4


@pytest.mark.parametrize("owner", ["translatepress"], indirect=True)
def test_a_string_stays_while_it_shows_a_persons_words_for_another_field(world, owner):
    owner.add(5, "Mat", Colour=["Cream", "Red"])
    owner.add(6, "Rug", Colour=["Cream"])
    world.settle()
    world.edit("product/6", "de", "Creme", seen="Cream", field="option:Colour:Cream")
    world.settle()
    unpublish(world)
    shown = map(owner.page, ["Cream", "Red", "Colour:", "&#47;&nbsp;Mat"])
    assert list(shown) == ["Creme", "Red", "Colour:", "&#47;&nbsp;Mat"]


@on_shopify
def test_the_source_language_is_refused(world):
    with pytest.raises(InputError, match="other than the source"):
        withdrawal(world.services, "en")


@pytest.mark.parametrize("owner", ["sqlite"], indirect=True)
def test_the_source_that_an_interrupted_run_left_is_not_taken_for_a_persons_edit(
    world, owner, monkeypatch
):
    owner.sql("ALTER TABLE product_translations DROP value")
    owner.sql("ALTER TABLE product_translations ADD value text NOT NULL DEFAULT ''")
    world.settle()
    with monkeypatch.context() as patched:
        patched.setattr(writes, "finish", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            unpublish(world)
    assert owner.shown(1) == "Wool coat"
    world.settle()
    world.set(publish=True)
    world.settle()
    assert (owner.shown(1), world.title(1).state) == ("DE: Wool coat", "fresh")


def write_unconfirmed(world, monkeypatch):
    """The shop takes the new text, and the worker dies before it can note that."""
    world.watch()
    world.sweep()
    with monkeypatch.context() as patched:
        patched.setattr(writes, "finish", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            world.watch()


def test_an_unconfirmed_write_in_another_language_stays_ours(world, owner, monkeypatch):
    world.settle()
    owner.rename(1, "Wool cape")
    write_unconfirmed(world, monkeypatch)
    assert owner.shown(1, "fr") == "FR: Wool cape"
    owner.translate(1, "de", "DE: Wool coat")  # this half of the write failed
    world.edit(owner.key(1), "fr", "Cape en laine", seen="Wool cape")
    unpublish(world)
    world.settle()
    assert (world.title(1, "fr").state, owner.shown(1, "fr")) == ("fresh", "Cape en laine")


@pytest.mark.parametrize("languages", [["de", "fr"], ["fr"]])
@pytest.mark.parametrize("is_first", [True, False])
def test_the_text_of_an_unconfirmed_write_is_removed(
    world, owner, monkeypatch, is_first, languages
):
    if not is_first:
        world.settle()
        owner.rename(1, "Wool cape")
    write_unconfirmed(world, monkeypatch)
    assert owner.shown(1).startswith("DE: Wool")
    world.set(languages=languages)
    assert len(list(withdrawal(world.services, "de").preview())) == 4
    done = unpublish(world)
    assert (done.removed, done.kept, owner.shown(1)) == (4, 0, None)


def test_an_unconfirmed_write_in_a_dropped_language_outlives_later_writes(
    world, owner, monkeypatch
):
    world.settle()
    owner.rename(1, "Wool cape")
    write_unconfirmed(world, monkeypatch)
    world.set(languages=["fr"])
    world.edit(owner.key(1), "fr", "Cape en laine", seen="Wool cape")
    world.settle()
    assert (owner.shown(1), owner.shown(1, "fr")) == ("DE: Wool cape", "Cape en laine")
    done = unpublish(world)
    assert (done.removed, done.kept, owner.shown(1)) == (4, 0, None)


def test_nothing_is_left_to_remove_once_an_interrupted_run_has_been_repeated(
    world, owner, monkeypatch
):
    world.settle()
    with monkeypatch.context() as patched:
        patched.setattr(writes, "finish", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            unpublish(world)
    unpublish(world)
    assert withdrawal(world.services, "de").resources == []
