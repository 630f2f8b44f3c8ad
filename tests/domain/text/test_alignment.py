import pytest

from domain.catalog.resources import Kind, Resource, ShopText
from domain.field.cut_field import cut_field
from domain.field.states import digest
from domain.field.submissions import FieldEdit
from domain.glossary.terms import Glossary, Term
from tests.domain.texts import html, json_text
from tests.fields import answer, opened

THREE = "<p>Warm wool. Dry clean. Made here.</p>"
DRAFT = "<p>Warme Wolle. Trocken sauber. Hier gemacht.</p>"


def edit(source, typed, terms=(), before=""):
    """Return the field after a person typed its text, and what that said. `before` may be cut."""
    source = html(source) if isinstance(source, str) else source
    fields, item = opened(Resource(Kind.PRODUCT, "1", (source,)), terms=terms)
    if before:
        cut = cut_field(source, Glossary(terms, "de"))
        texts = before if isinstance(before, tuple) else [text for text, _ in cut.split(before)]
        answer(fields, item, source.field, *texts)
    field = fields.get(item, "de", source.field)
    seen = {"seen": digest(field.translation.text), "source": field.cut.fingerprint}
    fields.apply(
        item, "de", source.field, FieldEdit(language="de", text=typed, place=field.place, **seen)
    )
    return fields.said, item.translations["de", source.field]


def learnt(*args, **more):
    return {each.source: each.text for each in edit(*args, **more)[0] if each.everywhere}


def authors(*args, **more):
    return [line.by for line in edit(*args, **more)[1].lines]


def test_the_sentences_of_an_edit_make_up_its_text_again():
    terms = [Term("Acme"), Term("wool", translation="Wolle")]
    source = "<h2>Care &amp; use</h2><p>Buy <a href=x>socks</a> of <b>fine</b> wool by Acme.</p>"
    typed = "<h2>Pflege &amp; Rat</h2><p>Acme: <b>feine</b> Wolle als <a href=x>Socken</a>.</p>"
    _, edited = edit(source, typed, terms)
    assert (edited.text, edited.whole) == (typed, None)
    assert edited.lines[1].text == "Acme: <g2>feine</g2> Wolle als <g1>Socken</g1>."


def test_an_edited_sentence_is_pinned_by_the_neighbours_that_were_left_alone():
    typed = DRAFT.replace("Trocken sauber", "Chemisch reinigen")
    assert learnt(THREE, typed, before=DRAFT) == {"Dry clean.": "Chemisch reinigen."}
    assert authors(THREE, typed, before=DRAFT) == ["machine", "shared", "machine"]


def test_neighbours_that_were_both_edited_are_pinned_by_what_is_left_of_them():
    typed = "<p>Sehr warme Wolle. Nur trocken säubern. Hier gemacht.</p>"
    assert list(learnt(THREE, typed, before=DRAFT)) == ["Warm wool.", "Dry clean."]


@pytest.mark.parametrize("typed", ["Aus Wolle", "Wolle. Sehr warm.", "Wolle. aus Irland"])
def test_an_edit_that_moves_a_sentences_end_leaves_its_marked_up_neighbour_alone(typed):
    last = "<em>\ufeffIda trägt heute die Größe M.</em>"
    source, before = f"<p>Wool. {last}</p>", f"<p>Wolle. {last}</p>"
    said, edited = edit(source, before.replace("Wolle.", typed), before=before)
    assert [each.text for each in said] == [typed]
    assert edited.lines[1].by == "machine"


def test_one_sentence_may_become_two():
    typed = DRAFT.replace("Trocken sauber.", "Nicht waschen. Bitte reinigen lassen.")
    assert learnt(THREE, typed, before=DRAFT) == {
        "Dry clean.": "Nicht waschen. Bitte reinigen lassen."
    }


def test_a_sentence_that_is_added_beside_the_machines_stays_in_its_field():
    typed = DRAFT.replace("sauber.", "sauber. Nur noch diese Woche!")
    assert learnt(THREE, typed, before=DRAFT) == {}
    assert sorted(authors(THREE, typed, before=DRAFT)) == ["machine", "machine", "only_here"]


@pytest.mark.parametrize("first", ["Gr. M.", "warme Wolle"])
def test_a_sentence_is_found_where_the_translation_hides_its_end(first):
    _, edited = edit(
        THREE, f"<p>{first} bitte reinigen. hier.</p>", before=(first, "nass.", "hier.")
    )
    assert [line.cover for line in edited.lines] == [None, "bitte reinigen.", None]


def test_a_unit_may_be_converted():
    found = learnt("Holds 5 cups.", "Fasst 1,2 Liter.", before="Fasst 5 Tassen.")
    assert found == {"Holds 5 cups.": "Fasst 1,2 Liter."}


def test_a_sentence_is_pinned_by_its_numbers():
    found = learnt("Soft. Holds 5 cups. Light.", "Weich. Fasst 5 Tassen. Leicht.")
    assert found == {"Holds 5 cups.": "Fasst 5 Tassen."}


def test_labels_and_rich_text_are_sentences_too():
    source = '<p>See <a href="/a" title="Our guide">this</a>.</p>'
    before = '<p>Siehe <a href="/a" title="Unser Führer">hier</a>.</p>'
    found = learnt(source, before.replace("Unser Führer", "Ratgeber"), before=before)
    assert found == {"Our guide": "Ratgeber"}
    found = learnt(json_text('["Warm", "Soft"]'), '["Warm","Weich"]', before='["Warm", "Sanft"]')
    assert found == {"Soft": "Weich"}


@pytest.mark.parametrize("before", ["", DRAFT])
@pytest.mark.parametrize(
    "typed",
    [
        "<p>Warme Wolle, chemisch reinigen. Hier gemacht.</p>",
        "<p>Wolle, nur reinigen. Von hier. Mit Liebe.</p>",
        "<p>Trocken sauber. Warme Wolle. Hier gemacht.</p>",
        "<p>Warme Wolle.</p><p>Reinigen.</p><p>Von hier.</p>",
    ],
)
def test_joined_or_moved_sentences_teach_nothing(typed, before):
    assert learnt(THREE, typed, before=before) == {}


@pytest.mark.parametrize(
    "typed",
    [
        "<p>Warme Wolle, chemisch reinigen. Hier gemacht.</p>",
        DRAFT.replace("Wolle", "<b>Wolle</b>"),
    ],
)
def test_an_edit_that_cannot_be_aligned_stays_whole(typed):
    _, stored = edit(THREE, typed, before=DRAFT)
    assert (stored.text, stored.whole, stored.state) == (typed, "only_here", "fresh")


def test_a_list_sorted_afresh_teaches_nothing():
    assert learnt("<li>Black</li><li>Red</li>", "<li>Rot</li><li>Schwarz</li>") == {}


def test_a_shops_text_seeds_only_sentences_that_pass_the_checks():
    source = html("<p>Warm wool.</p><p>Holds 5 cups.</p><p>Nice</p>")
    text = "<p>Warme Wolle.</p><p>Fasst 6 Tassen.</p><p>Nice</p>"
    for outdated, offered in ((False, ["Warme Wolle."]), (True, [])):
        found = ShopText(source.field, "de", text, outdated=outdated)
        fields, _ = opened(Resource(Kind.PRODUCT, "1", (source,), translations=(found,)))
        assert [each.text for each in fields.said if each.everywhere] == offered
