"""What is particular to WooCommerce with TranslatePress."""

import pytest

from domain.catalog.kinds import Kind
from domain.errors import BadCredentials, InputError, Unavailable, Unreachable
from domain.settings import SweepSettings
from tests.shop_world import owning
from tests.woocommerce_owner import dictionary
from trueup.app import marking
from trueup.config import Environment
from trueup.ledger.translation import editing
from trueup.providers.shops import shop_from
from trueup.providers.shops.woocommerce import site_strings
from trueup.providers.shops.woocommerce.dictionary import PERSONS

COLOUR = "option:Colour:Cream"
GUIDE = '<p>Read the <a href="{}">guide</a> first.</p>'


@pytest.fixture
def owner(request, tmp_path):
    with owning("translatepress", request, tmp_path) as owner:
        yield owner


@pytest.fixture(autouse=True)
def german(world):
    world.set(languages=["de"], content=["product", "category", "shop"])


def rows(owner):
    return owner.sql(f"SELECT original, translated, status, block_type FROM {dictionary()}")


def described(owner, number=1):
    return owner.shown(number, field="description")


def test_a_sentence_stays_whole_and_follows_its_link(world, owner):
    for link in ("/care%20guide", "/care"):
        owner.add(1, "Mill", GUIDE.format(link))
        world.settle()
        assert described(owner) == GUIDE.format(link.replace("%", "&#37;")).replace(">R", ">DE: R")
        assert [row.block_type for row in rows(owner) if "guide" in row.original] == [1]
        assert world.title(1).state == "fresh"
        owner.delete(1)


def test_equal_sentences_with_different_links_keep_their_own(world, owner):
    owner.add(1, "Mill", GUIDE.format("/mill"))
    owner.add(2, "Pan", GUIDE.format("/pan"))
    world.settle()
    world.settle()
    for number, link in ((1, "/mill"), (2, "/pan")):
        assert described(owner, number) == GUIDE.format(link).replace(">R", ">DE: R")
    assert world.status()["unpublished"] == 0


def test_blocks_are_found_after_the_table_is_restored(world, owner):
    owner.add(1, "Mill", GUIDE.format("/old"))
    owner.add(2, "Pan", "<p>It is <b>heavy</b>.</p>")
    world.settle()
    owner.sql(f"DELETE FROM {dictionary()} WHERE original NOT LIKE '%guide%'")
    owner.sql(f"UPDATE {dictionary()} SET id = 1")
    owner.describe(1, GUIDE.format("/new"))
    world.settle()
    assert described(owner) == GUIDE.format("/new").replace(">R", ">DE: R")
    assert described(owner, 2) == "<p>DE: It is <b>heavy</b>.</p>"


def test_a_persons_paragraph_stays_while_the_rest_follows_edits(world, owner):
    owner.row("Hand wash.", "Handwäsche.", 2)
    owner.row("Warm.")
    owner.add(1, "Coat", "<p>Hand wash.</p><p>Warm.</p><p>Soft.</p>")
    world.settle()
    assert described(owner) == "<p>Handwäsche.</p><p>DE: Warm.</p><p>DE: Soft.</p>"
    for rest in ("<p>Warm.</p>", "<p>Light.</p>"):
        owner.describe(1, f"<p>Hand wash.</p>{rest}")
        world.settle()
        assert described(owner) == f"<p>Handwäsche.</p>{rest.replace('<p>', '<p>DE: ')}"
        assert world.entry("product/1", field="description").state == "fresh"
    assert ("Hand wash.", "Handwäsche.", 2, 0) in rows(owner)
    assert len(rows(owner)) == 6  # with the title's breadcrumb


def test_a_block_never_hides_a_piece_that_a_person_translated(world, owner):
    owner.row("guide", "Anleitung", 2)
    owner.add(1, "Mill", GUIDE.format("/care"))
    world.settle()
    assert described(owner) == '<p>DE: Read the <a href="/care">Anleitung</a> first.</p>'


def test_a_persons_row_is_not_changed_even_from_the_review_page(world, owner):
    owner.add(1, "Coat")
    owner.translate(1, "de", "Mantel")
    world.settle()
    world.edit("product/1", "de", "Jacke", seen="Coat")
    world.settle()
    assert owner.shown(1) == "Mantel"
    assert PERSONS in str(world.shop_status().failures)


def test_a_correction_outlasts_machine_text_for_the_same_string(world, owner):
    owner.add(1, "Cream")
    world.settle()
    world.edit("product/1", "de", "Sahne", seen="Cream")
    world.settle()
    owner.add(2, "Coat", Colour=["Cream", "cream"])
    world.settle()
    world.settle()
    assert [owner.page("Cream"), owner.page("cream")] == ["Sahne", "DE: cream"]
    assert "shows “Cream” as “Sahne”" in world.entry("product/2", field=COLOUR).note


@pytest.mark.parametrize("together", [False, True])
def test_of_two_senses_of_a_string_only_the_one_that_shows_is_fresh(world, owner, deepl, together):
    senses = iter(["Creme", "Sahne"])
    deepl.answer = lambda text, _: next(senses) if text == "Cream" else f"DE: {text}"
    owner.add(1, "Coat", Colour=["Cream"])
    if not together:
        world.settle()
    owner.add(2, "Cream")
    world.settle()

    def states():
        colour, product = world.entry("product/1", field=COLOUR), world.title(2)
        fresh = {each.translation for each in (colour, product) if each.state == "fresh"}
        assert (fresh, world.status()["unpublished"]) == ({owner.page("Cream")}, 0)
        return [colour.state, product.state]

    assert states() == ["fresh", "review"]
    world.edit("product/2", "de", "Rahm", seen="Cream")
    world.settle()
    assert states() == ["review", "fresh"]
    world.edit("product/1", "de", "Beige", seen="Cream", field=COLOUR)
    world.settle()
    assert (owner.page("Cream"), list(world.attention())) == ("Rahm", ["shop_writes_failing"])
    world.edit("product/1", "de", "Rahm", seen="Cream", field=COLOUR)
    world.settle()
    assert states() == ["fresh", "fresh"]


def test_a_correction_of_a_common_paragraph_leaves_no_product_in_review(world, owner, monkeypatch):
    monkeypatch.setattr(editing, "ON_THE_SPOT", 0)
    for number in (1, 2, 3):
        owner.add(number, f"Coat {number}", f"<p>Hand wash.</p><p>Size {number}.</p>")
    world.settle()
    for words in ("Handwäsche.", "Nur Handwäsche."):
        text, seen = f"<p>{words}</p><p>DE: Size 1.</p>", "<p>Hand wash.</p><p>Size 1.</p>"
        world.edit("product/1", "de", text, seen, field="description")
        world.watch()  # before the correction has reached the others
        marking.finish(world.services)
        world.settle()
        assert described(owner, 3) == f"<p>{words}</p><p>DE: Size 3.</p>"
        assert (world.status()["review"], world.attention()) == (0, {})


def test_an_earlier_machines_text_is_replaced_from_the_first_reading(world, owner):
    owner.row("Coat", "Anstrich", 1)
    owner.add(1, "Coat")
    world.settle()
    assert (owner.shown(1), world.title(1).state) == ("DE: Coat", "fresh")


def test_a_category_keeps_its_sense_too(world, owner, deepl):
    owner.add_category(1, "Tank")
    world.settle()
    deepl.answer = lambda *_: "Trägerhemd"
    owner.add(1, "Tank")
    world.settle()
    assert (owner.page("Tank"), world.title(1).state) == ("DE: Tank", "review")


def test_text_is_tied_to_its_product_for_the_search_and_no_product_changes(world, owner):
    owner.add(7, "Men's coat", "<p>Warm.</p>", Size=["Tall & slim"])
    before = owner.sql("SELECT * FROM wp7_posts")
    world.settle()
    tied = owner.sql(
        f"SELECT translated FROM {dictionary()} JOIN wp7_trp_original_meta USING (original_id) "
        "WHERE meta_key = 'post_parent_id' AND meta_value = '7'"
    )
    texts = ["Men's coat", "Size", "Size:", "Tall &amp; slim", "Warm."]
    breadcrumb = "&#47;&nbsp;DE: Men's coat"
    assert {text for (text,) in tied} == {breadcrumb, *(f"DE: {text}" for text in texts)}
    assert owner.sql("SELECT * FROM wp7_posts") == before
    assert [item.key for item in world.items()] == ["product/7"]


def post(owner, content, type_="page", status="publish"):
    row = "(post_type, post_status, post_title, post_content, post_modified_gmt) VALUES :row"
    return owner.sql(f"INSERT INTO wp7_posts {row}", row=(type_, status, "", content, "2027-01-01"))


def test_every_form_of_a_name_is_there_for_the_first_visitor_and_follows_a_correction(
    world, owner, deepl
):
    owner.add(1, "Salt & Pepper", Colour=["Cream", "Cook's red"])
    owner.add_category(2, "Cook's Mills - Old")
    owner.sql("INSERT INTO wp7_term_taxonomy VALUES (3, 'product_tag', 'Gifts', '')")
    world.settle()
    shown = {
        "Salt & Pepper": "DE: Salt &amp; Pepper",
        "&#47;&nbsp;Salt &#038; Pepper": "&#47;&nbsp;DE: Salt &amp; Pepper",
        "Colour:": "DE: Colour:",
        "Cook's red": "DE: Cook's red",
        "Cream, Cook&#039;s red": "DE: Cream, DE: Cook's red",
        "Cook&#8217;s Mills &#8211; Old": "DE: Cook's Mills - Old",
        "Cook’s Mills – Old": "DE: Cook's Mills - Old",
        "Gifts": "DE: Gifts",
    }
    assert {each: owner.page(each) for each in shown} == shown
    assert len(deepl.texts) == 6
    world.edit("product/1", "de", "Gewürze", seen="Salt & Pepper")
    world.edit("product/1", "de", "Creme", seen="Cream", field=COLOUR)
    world.settle()
    assert owner.page("Salt & Pepper") == "Gewürze"
    assert owner.page("Cream, Cook&#039;s red") == "Creme, DE: Cook's red"


def test_a_list_that_repeats_a_value_is_translated_as_the_page_shows_it(world, owner):
    owner.add(1, "Coat", Colour=["Red", "Blue", "Red"])
    world.settle()
    assert owner.page("Red, Blue, Red") == "DE: Red, DE: Blue, DE: Red"


def test_a_name_saved_in_translatepress_reaches_its_other_forms_once_publishing_is_on(world, owner):
    owner.add(1, "Men's coat", Colour=["Cream", "Red"])
    world.settle()
    world.set(publish=False)
    owner.translate(1, "de", "Herrenmantel")
    owner.sql(f"UPDATE {dictionary()} SET translated = 'Rot', status = 2 WHERE original = 'Red'")
    forms = ["&#47;&nbsp;Men&#x27;s coat", "Men’s coat", "Cream, Red"]
    before = list(map(owner.page, forms))
    world.settle()
    assert (world.title(1).translation, list(map(owner.page, forms))) == ("Herrenmantel", before)
    world.set(publish=True)
    world.settle()
    shown = ["&#47;&nbsp;Herrenmantel", "Herrenmantel", "DE: Cream, Rot"]
    assert list(map(owner.page, forms)) == shown
    world.services.shop.read(Kind.PRODUCT, ["product/1"], ["de"])
    assert world.services.shop.lagging == []


def test_a_form_that_is_missing_is_written_though_the_name_was_published(world, owner):
    owner.add(1, "Salt & Pepper")
    world.settle()
    owner.sql(f"DELETE FROM {dictionary()} WHERE original != 'Salt &#038; Pepper'")
    world.settle()
    assert (owner.page("Salt & Pepper"), world.status()["unpublished"]) == (
        "DE: Salt &amp; Pepper",
        0,
    )


def test_a_spelling_that_is_another_fields_own_string_keeps_its_words(world, owner):
    owner.row("Cook&#8217;s", "Vom Koch", 1)
    owner.add_category(1, "Cook's")
    world.settle()
    assert [owner.page("Cook&#8217;s"), owner.page("Cook&#039;s")] == ["Vom Koch", "DE: Cook's"]


@pytest.mark.parametrize(("type_", "kind"), [("page", "page"), ("post", "article")])
def test_a_pages_paragraph_is_one_sentence_and_what_it_embeds_is_not_sent(
    world, owner, deepl, type_, kind
):
    world.set(content=[kind, "shop"])
    paragraph = '<p>We make <b>fine mills</b>, as <a href="/us">our story</a> tells.</p>'
    page = post(owner, f"{paragraph}<div>[reviews]</div><script>var a</script>", type_)
    owner.site.reviews = "<p>Ann Lee had a rash.</p>"
    owner.row("fine mills")
    tie = "SELECT NULL, id, 'post_parent_id', :page FROM wp7_trp_original_strings"
    owner.sql(f"INSERT INTO wp7_trp_original_meta {tie}", page=page)
    world.settle()
    assert owner.page(paragraph) == paragraph.replace("We", "DE: We")
    assert len(deepl.texts) == 1


def test_pages_that_the_site_keeps_from_the_api_hold_up_no_product(world, owner):
    world.set(content=["product", "page"])
    owner.site.closed = {"/wp/v2/pages"}
    owner.add(1, "Coat")
    post(owner, "<p>Hello.</p>")
    world.settle()
    assert owner.shown(1) == "DE: Coat"
    assert "/wp/v2/pages" in world.attention()["shop_list_refused"]


def test_strings_that_visitors_met_are_translated_but_not_junk_or_german(world, owner):
    owner.add(1, "Coat", Colour=["Cream", "Red"])
    world.settle()
    left = ["ann@example.com", "https://example.com/a", "AB-1234", "{{ total }}", "&#8594;"]
    left.append("Wir liefern schnell und kostenlos nach Hause")
    post(owner, " ".join(left))
    post(owner, '<!-- wp:navigation-link {"label":"Care \\u0026 repair"} /-->', "wp_navigation")
    owner.sql("""INSERT INTO wp7_terms VALUES ("Men's coats")""")
    owner.sql("""INSERT INTO wp7_options VALUES ('widget_text', 's:8:"About us";')""")
    published = ["About us", "&#47;&nbsp;Men&#8217;s coats", "Care &amp; repair", "Cream, Red"]
    for original in [*published, "&#47;&nbsp;Coat", *left]:
        owner.row(original)
    world.settle()
    assert owner.page("About us") == "DE: About us"
    assert [row.original for row in rows(owner) if not row.status] == left


def test_nothing_that_a_customer_wrote_reaches_the_engine(world, owner):
    post(owner, "<h2>Sample packs</h2><p>Samples from our lane in Leeds.</p>[woocommerce_checkout]")
    post(owner, "Sample message from a form", "flamingo_inbound")
    post(owner, "Sample of a private page", status="private")
    world.settle()
    personal = ["Sample Shopper", "1 Sample Lane, Leeds", "Leave the sample with my neighbour"]
    personal += ["The sample gave me a rash", "Sample message from a form"]
    for original in ["Sample packs", *personal, "Sample of a private page"]:
        owner.row(original)
    world.settle()
    post(owner, "<p>Sample sale</p>")
    owner.row("Sample sale")
    world.settle()
    assert world.deepl.texts == ["Sample packs", "Sample sale"]


def test_published_text_is_read_again_only_where_it_has_changed(world, owner, monkeypatch):
    owner.add(1, "Coat")
    post(owner, "<p>Sample packs</p>")
    owner.row("Sample packs")
    world.settle()
    words, read = site_strings.bare_words, []
    monkeypatch.setattr(
        site_strings, "bare_words", lambda text: read.append(text.strip()) or words(text)
    )
    owner.row("1 Sample Lane")
    world.settle()
    assert not {"Coat", "<p>Sample packs</p>"} & set(read)
    owner.sql("UPDATE wp7_posts SET post_content = 'Sample sale' WHERE post_type = 'page'")
    owner.row("Sample sale")
    world.settle()
    assert (owner.page("Sample sale"), "Coat" in read) == ("DE: Sample sale", False)


def test_a_missing_right_to_write_is_named_before_anything_is_published(world, owner):
    url = owner.variables["TRANSLATEPRESS_DATABASE_URL"]
    user = url[-12:]
    owner.sql(f"CREATE USER '{user}'@localhost")
    variables = {name.lower(): value for name, value in owner.variables.items()}
    variables["translatepress_database_url"] = url.replace("root@", f"{user}@")
    for right, lacking in (("SELECT", "INSERT"), ("INSERT", "UPDATE"), ("UPDATE", None)):
        owner.sql(f"GRANT {right} ON * TO '{user}'@localhost")
        shop = shop_from(Environment(**variables))
        shop.check(SweepSettings(languages=("de",)))
        assert f"{lacking} command denied" in shop.faults[0] if lacking else not shop.faults


def test_the_site_and_its_locales_are_found_by_looking(world, owner):
    owner.site.install("wp7_2_", "https://other.example")
    assert "from en_US into de_DE, fr_FR" in world.services.shop.check()
    world.set(languages=["de", "pl"])
    world.watch()
    assert "TranslatePress does not translate into pl" in world.attention()["shop_unusable"]


@pytest.mark.parametrize(
    ("change", "answer", "error", "words"),
    [
        ({"woocommerce_app_password": "wrong"}, None, BadCredentials, "application passwords"),
        ({"woocommerce_user": ""}, None, InputError, "needs WOOCOMMERCE_USER"),
        ({"translatepress_database_url": "sqlite:///a.db"}, None, InputError, "mysql://"),
        ({}, ({"code": "rest_no_route"}, 404), InputError, "no active WooCommerce"),
        ({}, ("<html>Coming soon", 200), Unavailable, "not in WordPress's form"),
        ({}, ("<html>Blocked", 403), Unreachable, "firewall"),
    ],
)
def test_what_is_wrong_is_named(owner, change, answer, error, words):
    owner.site.answer = answer
    variables = {name.lower(): value for name, value in owner.variables.items()}
    with pytest.raises(error, match=words):
        shop_from(Environment(**variables | change)).check()
