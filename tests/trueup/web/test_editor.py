"""The editor's pages and requests, without a browser."""

import re
from html import unescape

import pytest

from domain.catalog.resources import ShopText
from domain.review.rows import field_id
from trueup.ledger.translation import items

DESCRIPTION = (
    '<p>Holds 2 cups.</p>\r\n<ul><li>See the <a href="/care"><b>guide</b></a>.</li></ul>\n'
)
WHOLE = '<p>Ein Becher.</p><p>Für 2 Tassen.</p><p>Mehr <a href="/care">hier</a>.</p><p>Danke.</p>'


@pytest.fixture
def mug(site):
    site.set(languages="de", review="always")
    id_ = site.stock("mug", "Mug", DESCRIPTION)
    site.translate()
    return id_


@pytest.fixture
def shops_mug(site):
    """The shop's own translation, whose sentences do not pair with the source's."""
    site.set(languages="de")
    id_ = site.stock(
        "mug", "Mug", DESCRIPTION, translations=(ShopText("description", "de", WHOLE),)
    )
    site.translate()
    return id_


def approve(site, id_, form=None, status=200):
    return site.post(f"/review/de/{id_}", form or site.form(f"/review/de/{id_}"), status)


def markup(id_):
    return f"/review/de/{id_}/markup/{field_id('description')}"


def stored(site, id_, field="description"):
    return site.read(items.load, [id_])[0].translations["de", field]


def act_on_field(site, id_, action):
    seen = site.form(markup(id_))["seen"]
    return site.post(f"/review/de/{id_}/field", {"action": action, "seen": seen})


def test_approving_keeps_the_text_byte_for_byte_and_leaves_it_the_machines(site, mug):
    before = site.entries(mug)["description"].translation
    assert "Nothing waits in German" in approve(site, mug)
    after = site.entries(mug)["description"]
    assert (after.translation, after.state) == (before, "fresh")
    assert not stored(site, mug).has_peoples_words


def test_the_editor_shows_no_tag(site, mug):
    page = site.get(f"/review/de/{mug}")
    assert "&lt;" not in page
    assert '<span class="link bold">guide</span>' in page


def test_approving_twice_is_no_error(site, mug):
    form = site.form(f"/review/de/{mug}")
    approve(site, mug, form)
    assert "Nothing was changed" not in approve(site, mug, form)


def test_s20_approval_does_not_cover_text_that_changed_while_reading(site, mug):
    form = site.form(f"/review/de/{mug}")
    site.stock("mug", "Teapot", DESCRIPTION)
    site.translate()
    assert "It changed while you were reading" in approve(site, mug, form, 409)
    assert {entry.state for entry in site.entries(mug).values()} == {"review"}


def test_a_colleagues_correction_is_not_overwritten_unseen(site, mug):
    mine = site.sentences(f"/review/de/{mug}")[0]
    site.correct(mug, 0, "Becher")
    assert "Becher" in site.act(mine, "save", "Tasse", 409)["problem"]
    assert site.entries(mug)["title"].translation == "Becher"


def test_a_sentence_whose_source_has_gone_is_refused(site, mug):
    mine = site.sentences(f"/review/de/{mug}")[0]
    site.stock("mug", "Teapot", DESCRIPTION)
    assert "changed or gone" in site.act(mine, "save", "Tasse", 409)["problem"]


@pytest.mark.parametrize("broken", ["Ohne Link.", "Siehe <g1></g1>.", "</g1>Siehe<g1>", " "])
def test_a_sentence_with_a_lost_or_emptied_link_is_refused(site, mug, broken):
    before = stored(site, mug)
    site.act(site.sentences(f"/review/de/{mug}")[2], "save", broken, 422)
    assert stored(site, mug) == before


@pytest.mark.parametrize(
    ("broken", "why"),
    [
        ('<p>Zwei.</p><ul><li>Siehe <a href="/care"></a>.</li></ul>', "no words"),
        ('<p>Zwei.</p><p>Siehe <a href="/care">hier</a>.</p>', "list"),
        ('<p>Zwei.</p><ul><li><a href="/care"><b>Hier</a></b></li></ul>', "closes before"),
        (" ", "empty"),
    ],
)
def test_broken_markup_is_refused_and_what_was_typed_is_kept(site, mug, broken, why):
    before, form = stored(site, mug), site.form(markup(mug))
    page = site.post(markup(mug), {"seen": form["seen"], "text": broken, "save": ""}, 422)
    assert why in re.search(r'role="alert">(.*)', page)[1]
    assert site.form_in(page)["text"] == broken.strip()
    assert stored(site, mug) == before


def test_an_edit_of_the_markup_stays_in_its_field_and_spares_a_colleagues(site, mug):
    cup = site.stock("cup", "Cup", DESCRIPTION)
    site.translate()
    form = site.form(markup(mug)).to_dict() | {"save": ""}
    site.post(
        markup(mug), form | {"text": form["text"].replace("DE: Holds 2 cups", "Für 2 Tassen")}
    )
    assert "Für 2 Tassen" in stored(site, mug).text
    assert "Für 2 Tassen" not in stored(site, cup).text
    assert "Für 2 Tassen" in site.post(markup(mug), form | {"text": form["text"] + "!"}, 409)


def test_one_key_does_not_approve_a_persons_sentence_with_the_old_number(site, mug):
    site.correct(mug, 1, "Für 2 Tassen.")
    site.stock("mug", "Mug", DESCRIPTION.replace("2", "3"))
    site.translate()
    page = site.get(f"/review/de/{mug}")
    assert page.count('class="sentence changed') == 1
    assert "<del>2 </del><ins>3 </ins>" in page
    assert "1 field stayed in review" in approve(site, mug)
    assert site.entries(mug)["description"].state == "review"
    site.correct(mug, 1, "Für 3 Tassen.")
    approve(site, mug)
    assert site.entries(mug)["description"].state == "fresh"


def test_a_persons_sentence_takes_the_sources_new_link(site, mug):
    site.correct(mug, 2, "Siehe die <g1>Anleitung</g1>.")
    site.stock("mug", "Mug", DESCRIPTION.replace("/care", "/new"))
    site.translate()
    approve(site, mug)
    assert '<a href="/new"><b>Anleitung' in stored(site, mug).text


@pytest.mark.parametrize(("old", "new"), [("/care", "/new"), ("2", "3")])
def test_one_key_does_not_approve_a_whole_field_with_the_old_link_or_number(
    site, shops_mug, old, new
):
    site.stock("mug", "Mug", DESCRIPTION.replace(old, new))
    site.translate()
    site.correct(shops_mug, 1, "Eine Tasse.")
    assert "1 field stayed in review" in approve(site, shops_mug)
    assert site.entries(shops_mug)["description"].state == "review"
    act_on_field(site, shops_mug, "accept")
    assert site.entries(shops_mug)["description"].state == "fresh"


def test_using_a_suggestion_keeps_the_other_corrections(site, mug):
    site.correct(mug, 1, "Für 2 Tassen.")
    site.correct(mug, 2, "Siehe die <g1>Anleitung</g1>.")
    site.stock("mug", "Mug", DESCRIPTION.replace("2", "3"))
    site.translate()
    assert 'value="back">Use the suggestion' in site.get(f"/review/de/{mug}")
    site.correct(mug, 1, "", "back")
    assert re.search(r"(?s)DE: Holds 3 cups\..*Anleitung", stored(site, mug).text)


def test_a_suggestion_that_failed_a_check_has_a_warning_and_no_button(site, mug):
    site.correct(mug, 1, "Für 2 Tassen.")
    site.deepl.answer = lambda text, language: "Für 99 Tassen."
    site.stock("mug", "Mug", DESCRIPTION.replace("2", "3"))
    site.translate()
    page = site.get(f"/review/de/{mug}")
    assert "suggestion failed a check, so it is not offered: it changed a number" in page
    assert "Use the suggestion" not in page


def test_a_whole_fields_suggestion_warns_of_a_failed_check_and_can_be_undone(site, shops_mug):
    site.deepl.answer = lambda text, language: text.replace("3", "99") + " Ja."
    site.stock("mug", "Mug", DESCRIPTION.replace("2", "3"))
    site.translate()
    assert "changed a number" in site.get(f"/review/de/{shops_mug}")
    act_on_field(site, shops_mug, "suggestion")
    assert stored(site, shops_mug).text != WHOLE
    change = re.search(r'name="change" value="(\d+)"', site.get("/review/changes"))[1]
    site.post("/review/changes?language=de", {"change": change})
    assert stored(site, shops_mug).text == WHOLE


def test_a_field_that_does_not_pair_is_edited_by_its_own_sentences(site, shops_mug):
    answer = site.correct(shops_mug, 3, "<g1>Hier</g1> steht mehr.")
    assert stored(site, shops_mug).text == WHOLE.replace(
        'Mehr <a href="/care">hier</a>.', '<a href="/care">Hier</a> steht mehr.'
    )
    site.act(site.sentences(f"/review/de/{shops_mug}")[3], "undo", change=answer["change"])
    assert stored(site, shops_mug).text == WHOLE
    act_on_field(site, shops_mug, "back")
    site.translate()
    assert "DE: Holds 2 cups." in stored(site, shops_mug).text


def test_text_that_failed_a_check_needs_its_own_button(site):
    site.set(languages="de")
    site.deepl.answer = lambda text, language: "Hält 99 Tassen"
    mug = site.stock("mug", "Holds 2 cups")
    site.translate()
    assert "1 field stayed in review" in approve(site, mug)
    assert site.entries(mug)["title"].state == "review"
    site.correct(mug, 0, "Holds 2 cups", "save_here")
    assert site.entries(mug)["title"].state == "fresh"


def test_a_sentence_is_given_back_and_its_history_shows_both_steps(site, mug):
    site.correct(mug, 0, "Becher")
    site.correct(mug, 0, "", "back")
    assert site.entries(mug)["title"].translation == "DE: Mug"
    history = site.get(f"/review/changes?at={site.sentences(f'/review/de/{mug}')[0]['at']}")
    assert re.search("(?s)Given back to the machine.*<ins>Becher</ins>", history)
    assert history.count(">Undo<") == 2


def test_switching_language_keeps_the_product(site, mug):
    site.set(languages="de,fr")
    assert f'href="/review/fr/{mug}"' in site.get(f"/review/de/{mug}")


@pytest.mark.parametrize(
    ("cell", "shown"),
    [
        (
            "https://cdn.example/a.jpg?v=1, https://cdn.example/b.jpg",
            "https://cdn.example/a.jpg?v=1",
        ),
        ("https://cdn.example/w_9,h_9/a b.jpg", "https://cdn.example/w_9,h_9/a b.jpg"),
        ("/m/a/a.jpg", None),
        ("javascript:alert(1)", None),
        ("https://cdn.example; script-src */a.jpg", None),
    ],
)
def test_only_a_pictures_own_site_is_let_in_and_only_on_its_page(site, cell, shown):
    site.set(languages="de")
    site.confirm(site.upload("/catalog/files", f'Handle,Title,Image Src\nmug,Mug,"{cell}"\n'))
    page = site.client.get("/review/de/1")
    found = re.findall(r'class="picture" src="(.*)" alt="" referrerpolicy="no-referrer"', page.text)
    assert list(map(unescape, found)) == [shown] * bool(shown)
    strict = site.client.get("/").headers["Content-Security-Policy"]
    wider = strict.replace("img-src 'self'", "img-src 'self' https://cdn.example")
    assert page.headers["Content-Security-Policy"] == (wider if shown else strict)
