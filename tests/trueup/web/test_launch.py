"""Selecting a launch, translating its drafts ahead, and handing it over."""

import re

import httpx
from playwright.sync_api import expect

from tests.servers import eventually, free_port
from tests.shop_world import ShopifyOwner
from tests.simulated.shopify import SimulatedShopify
from tests.trueup.web.conftest import PASSWORD

COLOURS = "Red Blue Green Black White Grey Brown Pink Yellow Purple Orange Beige"


def test_a_selection_narrows_the_catalog_the_queue_and_the_download(either_site, clock):
    site = either_site
    site.set(languages="de", review="always")
    site.stock("mug", "Mug", category="Kitchen")
    clock.advance(days=2)
    coat = site.stock("coat", "Coat", tags=("Spring & more",))
    site.stock("cup", "Cup", category="Kitchen")
    site.translate()
    assert len(site.rows("/catalog?category=kitchen")) == 2
    assert len(site.rows("/catalog?category=kitchen&since=2027-01-17")) == 1
    assert "Nothing is in this selection" in site.get("/catalog?tag=other")
    site.get("/catalog?since=soon", 422)
    assert "Mug" not in site.get("/catalog/export?since=2027-01-17")
    address = site.client.get("/review?tag=spring+%26+more").location
    assert address.startswith(f"/review/de/{coat}?")
    assert "1 of 1 left in German" in site.get(address)
    assert "All 1 done in German" in site.post(address, site.form(address))


def test_chosen_drafts_are_swept_until_they_stop_being_drafts(site):
    site.set(languages="de")

    def stock(title, status):
        return site.stock("coat", title, status=status, tags=("spring",))

    coat, hat = stock("Coat", "draft"), site.stock("hat", "Hat", status="draft")
    assert "leaves out 1 draft" in site.get("/catalog?tag=spring")
    assert "will translate 1 draft" in site.get("/catalog/ahead?tag=spring")
    site.post("/catalog/ahead", status=404)
    site.post("/catalog/ahead?tag=spring")
    for title, status, state in (("Wool coat", "draft", "fresh"), ("Old", "archived", "stale")):
        stock(title, status)
        site.translate()
        assert site.entries(coat)["title"].state == state
    assert site.entries(hat)["title"].state == "missing"


def test_a_translator_clears_a_launch_in_a_browser_while_french_goes_live(install, deepl, browser):
    with SimulatedShopify() as shopify:
        owner, port = ShopifyOwner(shopify), free_port()
        for number, colour in enumerate(COLOURS.split(), 1):
            owner.add(number, f"{colour} wool coat", f"<p>{colour} suits you. Wash it cold.</p>")
            node = shopify.nodes[owner.gid(number)]
            node.status, node.tags = "DRAFT", ("spring",)
        owner.add(13, "Oak stool")
        owner.add(14, "Secret lamp")
        shopify.nodes[owner.gid(14)].status = "DRAFT"
        url = f"http://127.0.0.1:{port}"
        install.variables |= deepl.variables | owner.variables | {"TRUEUP_PUBLIC_URL": url}
        install.run("settings", "languages=de,fr", "review=de:always; fr:auto", "publish=true")
        link = install.run("user", "add", "olga", "--role", "admin").stdout.strip()
        install.start("trueup", "run", "--port", port)
        eventually(lambda: httpx.get(f"{url}/healthz"), ignoring=httpx.TransportError)
        eventually(lambda: owner.shown(13, "fr"))

        def accepted(link):
            page = browser.new_context(base_url=url).new_page()
            page.goto(link)
            page.get_by_label("New password").fill(PASSWORD)
            page.get_by_label("The same again").fill(PASSWORD)
            page.get_by_role("button", name="Save and sign in").click()
            return page

        admin = accepted(link)
        admin.get_by_role("link", name="Catalog").click()
        admin.get_by_text("Select by tag").click()
        admin.get_by_label("Tag", exact=True).fill("spring")
        admin.get_by_role("button", name="Select", exact=True).click()
        admin.get_by_role("link", name="Translate them ahead").click()
        admin.get_by_role("button", name="Translate ahead").click()
        expect(admin.locator("#launch")).to_contain_text("12 of 12 left in German.")
        launch = admin.get_by_role("link", name="Review these").get_attribute("href")
        admin.get_by_role("link", name="Team").click()
        admin.locator("#add-user").get_by_label("Name").fill("anna")
        admin.locator("#add-user").get_by_label("German").check()
        admin.get_by_role("button", name="Invite", exact=True).click()

        anna = accepted(admin.get_by_label("Invitation link").input_value())
        pages = anna.get_by_role("navigation", name="Pages").get_by_role("link")
        expect(pages).to_have_text([*map(re.compile, ("Catalog", "Review", "Glossary", "Word"))])
        anna.get_by_role("button", name="Sign out").click()
        anna.goto(launch)
        anna.get_by_label("Name").fill("anna")
        anna.get_by_label("Password").fill(PASSWORD)
        anna.get_by_role("button", name="Sign in").click()
        eventually(lambda: all(owner.shown(number, "fr") for number in range(1, 13)))
        assert not any(owner.shown(number) for number in range(1, 15))
        for left in range(12, 0, -1):
            expect(anna.locator("#launch")).to_contain_text(f"{left} of 12 left")
            assert not re.search("French|FR:|stool|lamp", anna.content())
            if left == 12:
                anna.locator(".text").first.fill("Roter Wollmantel")
            anna.get_by_role("button", name="Approve and next").click()
        expect(anna.locator("#launch")).to_contain_text("All 12 done in German")
        for address in ("/spend", "/settings", "/users", "/review/fr/1"):
            assert anna.goto(address).status == 403

        eventually(lambda: all(owner.shown(number) for number in range(1, 13)))
        assert (owner.shown(1), owner.shown(13)) == ("Roter Wollmantel", None)
        assert "Secret lamp" not in deepl.texts
        # Eleven titles, twelve first sentences and the one that all share, of three words each.
        assert install.json("user", "work") == [
            {"user": "anna", "language": "de", "words_written": 3, "words_approved": 24 * 3}
        ]
        for page in (admin, anna):
            page.context.close()
