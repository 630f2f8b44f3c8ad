import json

import pytest

from domain.text.edits import problem_with
from tests.domain.texts import html, json_text, plain, sent, translate

EDITOR_JS = {
    "time": 1,
    "blocks": [
        {"id": "aB3", "type": "paragraph", "data": {"text": 'Made to <a href="/a">last</a>.'}},
        {"type": "list", "data": {"style": "unordered", "items": ["warm", "Très doux"]}},
        {"type": "code", "data": {"code": "Print this line"}},
        {"type": "image", "data": {"file": {"url": "/a b.png"}, "caption": "A red hat"}},
    ],
}
ELEMENTOR = [
    {
        "id": "f00d",
        "elType": "widget",
        "widgetType": "text-editor",
        "settings": {
            "title": "Our story",
            "title_color": "#fff",
            "show_title": "yes",
            "typography_font_family": "Open Sans Condensed",
            "editor": '<p>We knit <img alt="A loom" src="a.png">socks.</p>',
        },
    }
]


@pytest.mark.parametrize("field", [html, plain, json_text])
@pytest.mark.parametrize(
    ("data", "words"),
    [
        (EDITOR_JS, ["Made to ", "last<", "warm", "Très doux", "A red hat"]),
        (ELEMENTOR, ["Our story", "We knit ", "A loom", "socks"]),
        (["Red wool", "Blue"], ["Red wool", "Blue"]),
    ],
)
def test_of_a_page_builders_json_only_the_visible_words_change(field, data, words):
    expected = json.dumps(data, ensure_ascii=False)
    for each in words:
        expected = expected.replace(each, each.upper())
    result = translate(field(json.dumps(data)))
    assert (json.loads(result.text), result.problem) == (json.loads(expected), None)


def test_an_answer_cannot_break_out_of_html_within_json():
    source = html('{"blocks":[{"type":"paragraph","data":{"text":"Made to last."}}]}')
    result = translate(source, lambda _: 'Ein "Stück" \\ &amp; mehr.')
    assert json.loads(result.text)["blocks"][0]["data"]["text"] == 'Ein "Stück" \\ &amp; mehr.'


@pytest.mark.parametrize("field", [html, plain])
@pytest.mark.parametrize(
    "text",
    [
        '{"ops":[{"insert":"Made to last."}]}',
        '{"blocks":[{"text":"Made to last.","type":"unstyled","data":{}}]}',
        '{"blocks":[{"type":"paragraph","data":{"text":"Made to',
        'a:1:{s:5:"title";s:13:"Made to last.";}',
        "You have {count, plural, one {# item} other {# items}}.",
        "{gender, select, female {Her} other {Their}} order",
    ],
)
def test_a_syntax_that_is_not_understood_is_held_and_never_sent(field, text):
    result = translate(field(text))
    assert (sent(field(text)), result.text) == ([], text)
    assert "not translated" in result.problem


def test_text_under_an_unknown_key_holds_the_field():
    result = translate(html('[{"elType":"widget","settings":{"blurb":"Made to last"}}]'))
    assert "“blurb”" in result.problem


@pytest.mark.parametrize("field", [html, plain])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Read the [care guide](/pages/care) first.", "READ THE [CARE GUIDE](/pages/care) FIRST."),
        (
            'See [guide](https://a.example/b_(c) "a") now',
            'SEE [GUIDE](https://a.example/b_(c) "a") NOW',
        ),
        ("[![a hat](/hat.png)](/hats) for you", "[![A HAT](/hat.png)](/hats) FOR YOU"),
        ("Run `make all` with **very _real_ care**", "RUN `make all` WITH **VERY _REAL_ CARE**"),
        ("## Care\n```\nwash(cold)\n```\n> Be kind", "## CARE\n```\nwash(cold)\n```\n> BE KIND"),
        (
            "| Size | Fit |\n|---|---|\n| Small | Slim |",
            "| SIZE | FIT |\n|---|---|\n| SMALL | SLIM |",
        ),
        ("Pay {price, number, currency} now", "PAY {price, number, currency} NOW"),
    ],
)
def test_markdowns_marks_and_addresses_stay(field, text, expected):
    result = translate(field(text))
    assert (result.text, result.problem) == (expected, None)
    assert not set("".join(sent(field(text)))) & set("[]*_`#|{")


@pytest.mark.parametrize(
    "text", ["Size 5*3*2 in all", "*Terms apply, see * below", "Bags [New](in a box)", "It`s Ann`s"]
)
def test_what_only_looks_like_markdown_is_text(text):
    assert sent(plain(text)) == [text]


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (
            "Read the [care guide](/pages/care) first.",
            "Lies die [Pflegeanleitung] (/seiten/pflege).",
        ),
        ("It **never** fades.", "Es bleicht ** niemals ** aus."),
        ("It never fades.", "Es bleicht **niemals** aus."),
    ],
)
def test_markdown_that_an_engine_wrote_is_not_used(text, answer):
    result = translate(plain(text), lambda _: answer)
    assert result.problem
    assert result.text == text


def test_a_blocks_visible_words_are_translated_and_cannot_end_its_comment():
    block = '<!-- wp:search {"label":"%s","buttonPosition":"no-button","className":"A b c"} /-->'
    source = html(block % "Search the shop" + "<p>Hi there</p>")
    assert translate(source).text == block % "SEARCH THE SHOP" + "<p>HI THERE</p>"
    result = translate(html(block % "Search the shop"), lambda _: 'Im "Shop" --&gt; suchen \\')
    assert result.text.count("--") == 2
    label = json.loads(result.text[15:-5])["label"]
    assert label == 'Im "Shop" --&gt; suchen \\'


@pytest.mark.parametrize(
    "code",
    [
        "&lt;style&gt;\n.a &gt; b { color: red; }\n\n.c { font: bold }&lt;/style&gt;",
        '&lt;script type="text/javascript"&gt;if (a &lt; b) { say("Hello you"); }&lt;/script&gt;',
        "&lt;!-- old &gt; new offer --&gt;",
    ],
)
def test_escaped_code_is_never_sent(code):
    source = html(f'<div data-content-type="html">{code}Warm wool</div>')
    assert sent(source) == ["Warm wool"]
    assert translate(source).text == source.text.replace("Warm wool", "WARM WOOL")


@pytest.mark.parametrize(
    ("pair", "text", "answer", "expected"),
    [
        (
            "en de",
            "from <b>soft merino</b> wool",
            "aus<g1>weicher Merino</g1>Wolle",
            "aus <b>weicher Merino</b> Wolle",
        ),
        ("en de", "from <b>merino</b> wool", "aus <g1>Merino</g1>wolle", "aus <b>Merino</b>wolle"),
        ("en de", "<b>water</b>proof", "<g1>wasser</g1>dicht", "<b>wasser</b>dicht"),
        ("en de", "<b>Fabric:</b> soft", "<g1>Stoff:</g1>weich", "<b>Stoff:</b> weich"),
        ("en fr", "a <b>soft</b> hat", "un bonnet<g1>doux</g1>", "un bonnet <b>doux</b>"),
        ("en fr", "<b>hat</b> range", "les <g1>bonnet</g1>s", "les <b>bonnet</b>s"),
        ("en de", "Hats by {{ a }} now", "Hüte von<x1/>jetzt", "Hüte von {{ a }} jetzt"),
        ("en de", "It **never** fades", "Es geht<g1> nie </g1>aus", "Es geht **nie** aus"),
        ("en ja", "a <b>soft</b> hat", "<g1>柔らかい</g1>帽子", "<b>柔らかい</b>帽子"),
    ],
)
def test_the_spaces_around_a_tag_are_mended(pair, text, answer, expected):
    result = translate(html(text), lambda _: answer, pair=pair)
    assert (result.text, result.problem) == (expected, None)


@pytest.mark.parametrize("field", [html, plain])
@pytest.mark.parametrize(
    "sentences",
    [
        ["Über 5 Mio. Kunden tragen die Socke mit verst. Ferse.", "Sie ist warm."],
        ["Ein Schuh mit gepolst. Sohle für die tägl. Runde.", "Gemacht für dich.", "Farbe blau."],
        ["This coat is cut from a heavy\nwool that keeps\r\nout the wind.", "It is warm."],
        ["Der Mantel ist aus weicher\nWolle."],
        ["Care", "Wash it cold."],
        ["pure cotton", "machine washable", "made in Italy"],
        ["Our shop is here", "www.a.example is its address."],
    ],
)
def test_a_sentence_is_not_cut_at_an_abbreviation_or_a_wrapped_line(field, sentences):
    expected = [" ".join(each.replace("www.a.example", "<x1/>").split()) for each in sentences]
    assert sent(field("\n".join(sentences))) == expected


BLOCK = '<!-- wp:search {"label":"Search","width":50} /-->'
BUILT = '{"blocks":[{"type":"image","data":{"caption":"A hat","url":"/a"}}]}'
PLURAL = "{count, plural, one {# item} other {# items}}"


@pytest.mark.parametrize(
    ("source", "old", "new", "is_safe"),
    [
        (html(BLOCK), "Search", "Suchen", True),
        (html(BLOCK), "50", "75", False),
        (html(BLOCK), "Search", r"\u003cscript\u003ego()\u003c/script\u003e", False),
        (html(BUILT), "A hat", "Ein Hut", True),
        (json_text(BUILT), "A hat", "Ein Hut", True),
        (html(BUILT), "A hat", 'Ein "Hut"', False),
        (html(BUILT), "/a", "/b", False),
        (json_text(BUILT), "A hat", r"\u003cimg src=x onerror=go()>", False),
        (json_text('{"note":"A hat"}'), "A hat", "Ein Hut", True),
        (plain(PLURAL), "other {# items}", "few {# věci} other {# věcí}", True),
        (plain(PLURAL), "items", "<script>go()</script>", False),
    ],
)
def test_a_person_may_change_the_words_in_such_a_field_and_nothing_else(source, old, new, is_safe):
    assert (problem_with(source, source.text.replace(old, new)) is None) == is_safe
