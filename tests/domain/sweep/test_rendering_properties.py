"""Invariants over generated fields, judged by the standard library's parsers."""

import json
import re
from collections import Counter
from html.parser import HTMLParser
from random import Random
from xml.etree import ElementTree

from hypothesis import example, given, settings
from hypothesis import strategies as st

from domain.catalog.resources import Format, SourceText
from domain.glossary.terms import Term
from domain.text.edits import problem_with
from tests.domain.texts import hostile, html, json_text, plain, sent, shout, translate
from trueup.providers.files import read_catalog

TERMS = [Term("Acme")]
KEPT = ["{{ count }}", "https://a.example/b", "AB-1234", "😍", "Acme", "[gallery]", "%s", "750"]
WORDS = [
    "Warm",
    "wool",
    "is not",
    "soft.",
    "Größe",
    "暖かい。",
    "&amp;",
    "&lt;",
    "&nbsp;",
    "\n",
    "!",
]
WHOLE = ["<br>", '<img src="a" alt="Red shoe">', "<!-- note -->", "<script>a<b</script>"]
PAIRS = ["p", "li", "div", "b", "em", 'a href="/a?b&amp;c"', "a href='/d' title='Go on'", "code"]
SCRAPS = [
    *"<>&\"'=/{}[]%. \r\x00\ufeff",
    "<b",
    "</",
    "<!--",
    "&#",
    "&copy",
    "<p>",
    "</b>",
    "<style>",
]


def element(pair, children):
    return f"<{pair}>{' '.join(children)}</{pair.split()[0]}>"


trees = st.recursive(
    st.sampled_from(WORDS * 2 + KEPT + WHOLE),
    lambda inner: st.builds(element, st.sampled_from(PAIRS), st.lists(inner, max_size=5)),
    max_leaves=8,
)
sound_html = st.lists(trees, min_size=2, max_size=8).map(" ".join)
any_text = st.lists(trees | st.sampled_from(SCRAPS) | st.text(max_size=3), max_size=12).map("".join)
prose = st.lists(st.sampled_from(WORDS + KEPT), min_size=1, max_size=8).map(" ".join)


class Outline(HTMLParser):
    """Every piece of markup with its ancestors, and the text apart."""

    def __init__(self, text):
        super().__init__()
        self.path, self.markup, self.text = [], Counter(), ""
        self.feed(text)
        self.close()

    def handle_starttag(self, tag, attrs):
        attrs = tuple((name, "" if name in ("alt", "title") else value) for name, value in attrs)
        self.markup[*self.path, tag, attrs] += 1
        self.path += [] if tag in ("br", "img", "meta") else [tag]

    def handle_endtag(self, tag):
        self.markup[*self.path, "/" + tag] += 1
        del self.path[-1:]

    def handle_comment(self, data):
        self.markup[data] += 1

    def handle_data(self, data):
        if {"script", "style", "code"} & set(self.path):
            self.markup[data] += 1
        else:
            self.text += data + " "


def kept_in(text):
    return [text.count(kept) for kept in [*KEPT, "{", "[b]", "9", "c.example"]]


@settings(max_examples=300)
@given(any_text, st.sampled_from(Format), st.booleans())
def test_an_engine_that_changes_nothing_gives_the_input_byte_for_byte(text, format, keeps_tags):
    text = json.dumps([text, "Warm"]) if format is Format.JSON else text
    assert translate(SourceText("any", text, format), str, TERMS, keeps_tags).text == text


@settings(max_examples=200)
@given(any_text)
def test_segments_are_well_formed_and_plain_for_an_engine_without_tags(text):
    for segment in sent(html(text), TERMS):
        assert "".join(ElementTree.fromstring(f"<s>{segment}</s>").itertext()).strip()
    for segment in sent(html(text), TERMS, keeps_tags=False):
        assert re.search(r"[^\W\d]", segment)
        assert not re.search("[<{}😍\n]", segment)


@settings(max_examples=150)
@given(sound_html, st.booleans())
def test_a_faithful_engine_has_no_problem(text, keeps_tags):
    result = translate(html(text), shout, TERMS, keeps_tags)
    assert result.problem is None
    assert problem_with(html(text), result.text) is None


@settings(max_examples=400)
@given(sound_html, st.randoms(use_true_random=True), st.booleans())
@example("soft. 暖かい。", Random(33957), False)
@example("wool <p><code><p>Warm</p></code></p>", Random(0), False)
@example("Warm Warm <b></b> <b><code></code> Warm</b>", Random(10800), True)
def test_a_hostile_engine_cannot_harm_html(text, random, keeps_tags):
    before = Outline(text)
    after = Outline(translate(html(text), hostile(random), TERMS, keeps_tags).text)
    assert after.markup == before.markup
    assert kept_in(after.text) == kept_in(before.text)


@settings(max_examples=200)
@given(prose, st.randoms(use_true_random=True), st.booleans())
def test_a_hostile_engine_cannot_harm_plain_text_or_json(text, random, keeps_tags):
    result = translate(plain(text), hostile(random), TERMS, keeps_tags).text
    listed = translate(json_text(json.dumps([text])), hostile(random), TERMS, keeps_tags).text
    (item,) = json.loads(listed)
    for translated in (result, item):
        assert not re.search("<[A-Za-z/!]", translated)
        assert len(re.findall(r"&\w+;", translated)) == len(re.findall(r"&\w+;", text))
        assert kept_in(translated) == kept_in(text)


def test_every_text_of_the_sample_catalogs_survives(samples):
    paths = [*samples.glob("shopify*.csv"), *samples.glob("woo*.csv")]
    resources = [each for path in paths for each in read_catalog(path).resources]
    sources = {source for resource in resources for source in resource.texts}
    assert len(sources) > 2_000
    for source in sources:
        assert translate(source, str).text == source.text
        result = translate(source, pair="en en-GB")  # where capitals may stay as they are
        assert result.problem is None
        assert problem_with(source, result.text) is None
        if source.format is Format.HTML:
            before, after = Outline(source.text), Outline(result.text)
            assert after.markup == before.markup
            assert len(re.findall("[a-z]", after.text)) <= len(before.text) / 4
