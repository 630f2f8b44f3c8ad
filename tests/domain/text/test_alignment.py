import pytest
from msgspec.structs import replace

from domain.field.cut_field import cut_field
from domain.field.states import Author, Translation
from domain.glossary.terms import Glossary, Term
from domain.translation.editing import read_edit, seeds
from domain.translation.lines import Line
from tests.domain.texts import html, json_text

THREE = "<p>Warm wool. Dry clean. Made here.</p>"
DRAFT = "<p>Warme Wolle. Trocken sauber. Hier gemacht.</p>"


def edit(source, typed, terms=(), before=""):
    field = cut_field(html(source) if isinstance(source, str) else source, Glossary(terms, "de"))
    old = Translation(before, Author.MACHINE, field.fingerprint) if before else None
    return field, read_edit(field, old, typed)


def learnt(*args, **more):
    return {each.unit.text: each.text for each in edit(*args, **more)[1].changed if each.shared}


def authors(*args, **more):
    return [line.by for line in edit(*args, **more)[1].lines]


def test_the_sentences_of_an_edit_make_up_its_text_again():
    terms = [Term("Acme"), Term("wool", translation="Wolle")]
    source = "<h2>Care &amp; use</h2><p>Buy <a href=x>socks</a> of <b>fine</b> wool by Acme.</p>"
    typed = "<h2>Pflege &amp; Rat</h2><p>Acme: <b>feine</b> Wolle als <a href=x>Socken</a>.</p>"
    field, edited = edit(source, typed, terms)
    assert field.write([line.text for line in edited.lines]) == typed
    assert edited.lines[1].text == "Acme: <g2>feine</g2> Wolle als <g1>Socken</g1>."


def test_an_edited_sentence_is_pinned_by_the_neighbours_that_were_left_alone():
    typed = DRAFT.replace("Trocken sauber", "Chemisch reinigen")
    assert learnt(THREE, typed, before=DRAFT) == {"Dry clean.": "Chemisch reinigen."}
    assert authors(THREE, typed, before=DRAFT) == ["machine", "own", "machine"]


def test_neighbours_that_were_both_edited_are_pinned_by_what_is_left_of_them():
    typed = "<p>Sehr warme Wolle. Nur trocken säubern. Hier gemacht.</p>"
    assert list(learnt(THREE, typed, before=DRAFT)) == ["Warm wool.", "Dry clean."]


@pytest.mark.parametrize("typed", ["Aus Wolle", "Wolle. Sehr warm.", "Wolle. aus Irland"])
def test_an_edit_that_moves_a_sentences_end_leaves_its_marked_up_neighbour_alone(typed):
    last = "<em>\ufeffIda trägt heute die Größe M.</em>"
    source, before = f"<p>Wool. {last}</p>", f"<p>Wolle. {last}</p>"
    _, edited = edit(source, before.replace("Wolle.", typed), before=before)
    assert [each.text for each in edited.changed] == [typed]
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
    field = cut_field(html(THREE), Glossary([], "de"))
    lines = [
        Line(u.key, text) for u, text in zip(field.units, (first, "nass.", "hier."), strict=True)
    ]
    old = field.assemble(Translation("", Author.MACHINE, ""), lines)
    edited = read_edit(field, old, old.text.replace("nass.", "bitte reinigen."))
    assert [line.person for line in edited.lines] == [None, "bitte reinigen.", None]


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
    field, edited = edit(THREE, typed, before=DRAFT)
    stored = edited.stored(field, None, typed)
    assert (stored.text, stored.author, stored.lines) == (typed, "person", ())


def test_a_list_sorted_afresh_teaches_nothing():
    assert learnt("<li>Black</li><li>Red</li>", "<li>Rot</li><li>Schwarz</li>") == {}


def test_a_shops_text_seeds_only_sentences_that_pass_the_checks():
    field = cut_field(html("<p>Warm wool.</p><p>Holds 5 cups.</p><p>Nice</p>"), Glossary([], "de"))
    text = "<p>Warme Wolle.</p><p>Fasst 6 Tassen.</p><p>Nice</p>"
    shops = Translation(text, Author.SHOP, field.fingerprint)
    assert [xml for _, xml in seeds(field, shops)] == ["Warme Wolle."]
    assert seeds(field, replace(shops, fingerprint="")) == []
