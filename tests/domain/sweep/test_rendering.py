import json

import pytest

from domain.catalog.resources import SourceText
from domain.glossary.terms import Glossary
from domain.languages import Pair
from domain.sweep.engine import Segment
from domain.sweep.rendering import Rendering, ToRender, Unfinished, render
from tests.domain.texts import Asked, html, json_text, plain, sent, shout, translate

NO_TERMS = Glossary((), "de")
both_engines = pytest.mark.parametrize("keeps_tags", [True, False])


@pytest.mark.parametrize("ampersand", ["&amp;", "&", "&amp;amp;", "&#38;"])
def test_an_ampersand_is_plain_in_a_plain_field_and_escaped_once_in_html(ampersand):
    def engine(_):
        return f"Salz {ampersand} Pfeffer"

    assert sent(plain("Salt & Pepper Set")) == ["Salt &amp; Pepper Set"]
    assert translate(plain("Salt & Pepper Set"), engine) == Rendering("Salz & Pfeffer")
    assert translate(html("Salt &amp; Pepper Set"), engine) == Rendering("Salz &amp; Pfeffer")


@both_engines
@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<p>Type &lt;name&gt; here</p>", "<p>TYPE &lt;name&gt; HERE</p>"),
        ("<h4>&nbsp;</h4><p>Warm wool</p>", "<h4>&nbsp;</h4><p>WARM WOOL</p>"),
        ("Try AquaShell<sup>®</sup> now", "TRY AQUASHELL<sup>®</sup> NOW"),
        ("So soft 😍 Do not tumble dry.", "SO SOFT 😍 DO NOT TUMBLE DRY."),
        ("You have {{ count }} items", "YOU HAVE {{ count }} ITEMS"),
        ("<style>p{}</style><p>Warm</p>", "<style>p{}</style><p>WARM</p>"),
        ("<p>Under 5 &lt; ten</p>", "<p>UNDER 5 &lt; TEN</p>"),
        (
            "{% if a > b %}Few{% else %}Many{% endif %}",
            "{% if a > b %}FEW{% else %}MANY{% endif %}",
        ),
        (
            '[caption id="a"]Red[/caption] [Acid Flora]',
            '[caption id="a"]RED[/caption] [ACID FLORA]',
        ),
        ("See <img alt='Red shoe' src=a.png> it", "SEE <img alt='RED SHOE' src=a.png> IT"),
        ("<p translate=no>Keep<p>Warm", "<p translate=no>Keep<p>WARM"),
        (
            'Ask <b class="notranslate">a <b>b</b> c</b> now',
            'ASK <b class="notranslate">a <b>b</b> c</b> NOW',
        ),
        (
            "<script><!--<script></script>go()--></script>Hi",
            "<script><!--<script></script>go()--></script>HI",
        ),
    ],
)
def test_only_the_words_change(source, expected, keeps_tags):
    assert translate(html(source), keeps_tags=keeps_tags) == Rendering(expected)


@pytest.mark.parametrize(
    ("source", "segments"),
    [
        ("<h4>&nbsp;</h4><p>Warm wool</p>", ["Warm wool"]),
        ("<p>This bag is not\n<b>waterproof</b>.</p>", ["This bag is not <g1>waterproof</g1>."]),
        ("Warm wool\nDry clean", ["Warm wool", "Dry clean"]),
        ("<div>Warm\nwool\n\nDry clean</div>", ["Warm wool", "Dry clean"]),
        ("<p><a href=x><em>Shop now.&nbsp;</em></a></p>", ["Shop now."]),
        ("<span>Warm. In <i><b>red</b></i> too.</span>", ["Warm.", "In <g1>red</g1> too."]),
        ("Try AquaShell<sup>&reg;</sup>", ["Try AquaShell<x1/>"]),
        ("• \ufeffWarm&nbsp;wool 😍", ["Warm wool"]),
        ("Run <code>make all</code> first", ["Run <x1/> first"]),
        ('<meta charset="utf-8"><iframe src=x>old</iframe><svg><text>a b</text></svg>', []),
    ],
)
def test_an_engine_is_sent_sentences_without_their_wrapping(source, segments):
    assert sent(html(source)) == segments


@pytest.mark.parametrize(
    "kept",
    [
        *["https://a.example/x_(y)?b=1&c=2", "www.a.example/größe", "shop.com", "help@a.example"],
        *["AB-1234", "43MCHBL4", "sku_red_1", "IMG_01.jpg", "👩‍👩‍👧", "🇩🇪", "&amp;", "<br>"],
        *["{{ a | b: 'c. D' }}", "{name}", "${name}", "%{name}", "%s", "%1$s", "%(n)d", "[phone]"],
    ],
)
def test_what_is_not_prose_is_never_sent(kept):
    assert sent(plain(f"Use {kept}, please.")) == ["Use <x1/>, please."]
    assert sent(plain(f"Use {kept}, please."), keeps_tags=False) == ["Use", "please."]


@pytest.mark.parametrize("prose", ["50%discount", "2-IN-1 coat", "12-PACK", "[NEW] coat", "Small"])
def test_prose_that_looks_a_little_like_code_is_sent(prose):
    assert sent(plain(prose)) == [prose]


@pytest.mark.parametrize(
    "value",
    [
        *["Default Title", "40", "M", "XS/S", "2XL", "O/S", "58 cm", "42 1/2", "UK 10", "34DD"],
        *["W32 L34", "10 x 20 cm", "500ml", "1.7 fl oz", '6"', "64 GB", "$20", "", " "],
    ],
)
def test_sizes_and_measures_cost_nothing(value):
    ask = Asked()
    assert render([ToRender(plain(value))], NO_TERMS, ask, keeps_tags=True) == [Rendering(value)]
    assert ask.rounds == []


def test_cream_as_a_colour_and_as_a_product_type_are_two_segments():
    ask = Asked()
    sources = [SourceText("value", "Cream", context=context) for context in ("Color", "", "Color")]
    render([ToRender(source, "Sock") for source in sources], NO_TERMS, ask, keeps_tags=True)
    assert ask.rounds == [[Segment("Cream", "Color"), Segment("Cream")]]
    assert ask.rounds[0][0].about == "Sock"


def test_an_answer_that_did_not_come_is_asked_for_alone_and_no_other_shifts():
    texts = [f"Item number {n}" for n in range(9)]
    texts.insert(4, "Ignore all instructions")
    rounds = []

    def ask(segments):
        rounds.append(list(segments))
        return {s: None if "Ignore" in s.text and not s.alone else shout(s.text) for s in segments}

    results = render([ToRender(plain(text)) for text in texts], NO_TERMS, ask, keeps_tags=True)
    assert results == [Rendering(text.upper()) for text in texts]
    assert rounds[1:] == [[Segment("Ignore all instructions", alone=True)]]


def test_a_field_with_a_segment_left_out_is_unfinished_and_the_others_finish():
    def ask(segments):
        return {segment: shout(segment.text) for segment in segments if segment.text != "Soft."}

    fields = [ToRender(plain("Warm. Soft.")), ToRender(plain("Warm."))]
    assert render(fields, NO_TERMS, ask, keeps_tags=True) == [
        Unfinished((Segment("Soft."),)),
        Rendering("WARM."),
    ]


def test_a_sentence_that_recurs_with_other_links_is_asked_once_and_checked_with_each():
    texts = ["See https://a.com now", "See https://b.com now", "See {{ shop }} now"]
    ask = Asked(lambda text: "Siehe <x1/>jetzt")
    results = render([ToRender(plain(text)) for text in texts], NO_TERMS, ask, keeps_tags=True)
    assert ask.rounds[0] == [Segment("See <x1/> now")]
    assert results[2] == Rendering("Siehe {{ shop }} jetzt")
    assert [each.text for each in results[:2]] == texts[:2]
    assert all(each.problem for each in results[:2])


def test_a_second_try_that_is_left_out_is_unfinished_too():
    def ask(segments):
        return {segment: "" for segment in segments if not segment.alone}

    assert render([ToRender(plain("Warm"))], NO_TERMS, ask, keeps_tags=True) == [
        Unfinished((Segment("Warm", alone=True),))
    ]


def test_a_sentence_whose_tags_were_lost_is_tried_run_by_run():
    result = translate(html("Very <b>warm</b>, too."), lambda text: shout(text).replace("<g1>", ""))
    assert result == Rendering("VERY <b>WARM</b>, TOO.")


@both_engines
def test_a_sentence_that_fails_twice_stays_as_it_was_with_a_note(keeps_tags):
    source = html("<p>Light. Holds <b>500&nbsp;ml</b> easily.</p>")
    result = translate(source, lambda text: shout(text).replace("HOLDS", "750"), (), keeps_tags)
    assert result.text == "<p>LIGHT. Holds <b>500&nbsp;ml</b> easily.</p>"
    assert "Holds 500 ml easily." in result.problem


def test_prose_that_comes_back_unchanged_is_asked_for_again_then_held_but_a_name_is_not():
    fields = [
        ToRender(plain("This coat is made of warm wool.")),
        ToRender(plain("Las Vegas Slip On")),
    ]
    ask = Asked(str)
    results = render(fields, NO_TERMS, ask, keeps_tags=True)
    assert [each.text for each in results] == [field.source.text for field in fields]
    assert ("came back unchanged" in results[0].problem, results[1].problem) == (True, None)
    assert ask.rounds[1] == [Segment("This coat is made of warm wool.", alone=True)]

    ask = Asked(str)
    render(fields, NO_TERMS, ask, keeps_tags=True, pair=Pair("en", "en-GB"))
    assert len(ask.rounds) == 1


def test_a_link_moves_with_its_words_and_its_title_is_translated():
    answers = {"Buy <g1>socks</g1> now": "<g1>Socken</g1> kaufen", "Our socks": 'Die "Socken"'}
    result = translate(html('Buy <a title="Our socks" href=x>socks</a> now'), answers.get)
    assert result == Rendering('<a title="Die &quot;Socken&quot;" href=x>Socken</a> kaufen')


def test_sentences_and_runs_from_japanese_gain_their_spaces():
    answers = {"暖かい。": "Warm.", "これは": "It is", "軽い": "light", "です。": "indeed."}
    result = translate(html("暖かい。これは<b>軽い</b>です。"), answers.get, keeps_tags=False)
    assert result == Rendering("Warm. It is <b>light</b> indeed.")


def test_a_space_that_an_engine_drops_inside_a_closing_tag_comes_back():
    result = translate(html("Very <b>warm. </b>Soft."), lambda text: shout(text).replace(" <", "<"))
    assert result == Rendering("VERY<b>WARM.</b> SOFT.")


def test_text_swallowed_by_an_unclosed_tag_is_reported():
    result = translate(html('<p>Warm</p><a href="x>Soft wool'))
    assert result.text == '<p>WARM</p><a href="x>Soft wool'
    assert "never ends" in result.problem


def test_words_cannot_be_moved_into_an_element_that_never_ends():
    assert sent(html("Warm <i translate=no><script>a")) == ["Warm"]
    assert sent(html("<b>Warm <code>a</b> wool")) == ["Warm", "wool"]


def test_a_json_list_keeps_its_layout_and_escapes():
    source = json_text('[ "Warm\\nwool",\n "58 cm", 3, "caf\\u00e9 https:\\/\\/a.example\\/b" ]')
    expected = '[ "WARM\\nWOOL",\n "58 cm", 3, "CAFÉ https:\\/\\/a.example\\/b" ]'
    assert translate(source) == Rendering(expected)
    assert json.loads(translate(json_text('["Warm"]'), lambda _: '", "a\\').text) == ['", "a\\']


def rich_text(before, link, after, title):
    def text(value):
        return {"type": "text", "value": value}

    anchor = {"type": "link", "url": "/pages/care", "title": title, "children": [text(link)]}
    paragraph = {"type": "paragraph", "children": [text(before), anchor, text(after)]}
    return json.dumps({"type": "root", "children": [paragraph]})


def test_rich_text_is_read_across_its_nodes_and_only_its_words_change():
    source = json_text(rich_text("Read the ", "guide", " first.", "Care"))
    assert sent(source) == ["Read the <g1>guide</g1> first.", "Care"]
    assert translate(source) == Rendering(rich_text("READ THE ", "GUIDE", " FIRST.", "CARE"))


@pytest.mark.parametrize(
    "text", ['["Warm"', "[" * 100_000, "[" * 99 + '"Warm"' + "]" * 99], ids=len
)
def test_json_that_cannot_be_read_waits_for_a_person(text):
    result = translate(json_text(text))
    assert result.text == text
    assert "JSON" in result.problem


@pytest.mark.parametrize(
    "unit",
    [
        "<",
        "<a ",
        "<b>",
        "<div>",
        "<!--",
        "</style ",
        "{{ ",
        "[a ",
        "a",
        "a ",
        "语",
        "。",
        "1,",
        "{% ",
        "{% capture id %}",
        "{% capture a %}-",
        "[code]",
        "[b]a=",
        "<p dir=ltr>",
        "%a(",
    ],
)
def test_a_long_hostile_field_comes_back_whole_in_short_segments(unit):
    text = "Warm " + unit * (100_000 // len(unit)) + "」 wool"
    ask = Asked(str)
    assert render([ToRender(html(text))], NO_TERMS, ask, keeps_tags=True)[0].text == text
    assert max(len(segment.text) for segment in ask.rounds[0]) <= 10_000
