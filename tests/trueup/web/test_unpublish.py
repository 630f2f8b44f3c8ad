from tests.shop_world import owning
from trueup.app.shop import watch


def test_removing_a_language_offers_to_take_it_out_of_the_shop(site, request, tmp_path):
    with owning("sqlite", request, tmp_path) as owner:
        owner.add(1, "Wool <b>coat</b>")
        site.client = site.serve(**owner.variables)
        site.set(languages="de,fr", publish="true")
        site.translate()
        watch.watch(site.services)
        offer = site.post("/settings", {"languages": "fr"})
        assert "Take German out of the shop" in offer
        assert "1 field would be removed" in offer
        assert "<b>coat" not in offer
        assert owner.shown(1)
        assert "Removed 1 field from the shop" in site.post("/unpublish?to=de")
        assert (owner.shown(1), bool(owner.shown(1, "fr"))) == (None, True)
        assert "none of trueup" in site.get("/unpublish?to=de")
