"""Templates are judged by python-liquid, which parses and renders what comes back."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from liquid import Environment

from domain.sweep.rendering import Rendering
from domain.text.edits import problem_with
from tests.domain.texts import hostile, html, json_text, plain, sent, shout, translate

LIQUID = Environment()
both_formats = pytest.mark.parametrize("field", [html, plain])

EMAIL = """{% assign kinds = "pick-up,local" | split: "," %}
{%- capture email_title -%}Thank you for your order!{%- endcapture -%}
{% capture help_url %}pages/contact us{% endcapture %}{% capture look %}button--wide{% endcapture %}
{% capture email_body %}{% case method %}
  {% when 'pick-up' %}Hi {{ name | default: "there" }}, come and get it.
  {% else %}It is on its way.
{% endcase %}{% endcapture %}
{% comment %}Do not edit <b>this</b>.{% endcomment %}
<h1 class="{{ look }}">{{ email_title }}</h1><p>{{ email_body }}</p>
{% if n <most and n > 1 %}<a href="/{{ help_url }}" title="Ask {{ "us" }}">Help</a>{% endif %}
{% liquid
  assign note = 'Keep <this> as it is'
  echo note
%}"""


@pytest.mark.parametrize("keeps_tags", [True, False])
def test_an_email_renders_with_its_prose_translated_and_its_code_at_work(keeps_tags):
    result = translate(html(EMAIL), keeps_tags=keeps_tags)
    assert result.problem is None
    assert problem_with(html(EMAIL), result.text) is None
    page = LIQUID.from_string(result.text).render(method="pick-up", most=3, n=2)
    assert " ".join(page.split()) == (
        '<h1 class="button--wide">THANK YOU FOR YOUR ORDER!</h1><p>HI there, COME AND GET IT. </p> '
        '<a href="/pages/contact us" title="ASK us">HELP</a> Keep <this> as it is'
    )


@both_formats
def test_each_branch_is_a_segment_so_no_word_or_variable_crosses_a_tag(field):
    text = "{% if n == 1 %}One item{% else %}{{ n }} items{% endif %} in your cart"
    assert sent(field(text)) == ["One item", "<x1/> items", "in your cart"]


@both_formats
@pytest.mark.parametrize(
    "code",
    [
        '{% schema %}{\n"name": "<p>Image banner</p>"\n}{% endschema %}',
        "{%- javascript -%}if (a <b) say('Good day'){%- endjavascript -%}",
        "{% stylesheet 'scss' %}a { color: dark red }{% endstylesheet %}",
        "{% raw %}let total = {{ price }} times two{% endraw %}",
        "{% doc %}Renders a card{% enddoc %}",
        '{% capture more %}\n  data-name="big red" hidden\n{% endcapture %}',
        "{% # a note {for} us %}",
        "{% assign a = 'Buy {one} <!-- now' %}",
        "{{ 'Buy now'\n | append: '<script>' }}",
    ],
)
def test_code_is_never_sent(field, code):
    assert translate(field(f"Warm {code} wool")) == Rendering(f"WARM {code} WOOL")


def test_an_element_that_liquid_names_is_markup():
    assert sent(html('<{{ tag }} class="big red">Warm</{{ tag }}> wool')) == ["Warm", "wool"]


def test_markup_that_holds_a_tag_keeps_its_place():
    source = html('Buy <a href="{% if a %}/a{% endif %}">red</a> or <b>blue</b>')
    swapped = {"Buy <g1>red</g1> or <g2>blue</g2>": "<g2>Blau</g2> oder <g1>Rot</g1> kaufen"}
    assert "BUY <a" in translate(source, lambda text: swapped.get(text) or shout(text)).text


def test_a_person_cannot_reorder_the_tags():
    source = plain("{% if a %}One{% else %}Two{% endif %}")
    assert "order" in problem_with(source, "{% else %}Zwei{% if a %}Eins{% endif %}")


PIECES = ["Warm wool", "Soft.", ", and", "\n", "<br>", "{{ a }}", "{{ b | append: '<i>' }}", "5%"]
BLOCKS = [
    "{%% if a <b %%}%s{%% else %%}Other{%% endif %%}",
    "{%%- for a in list -%%}%s{%%- endfor -%%}",
    "{%% capture b %%}%s{%% endcapture %%}",
    "{%% case a %%}{%% when 'x' %%}%s{%% endcase %%}",
    "<p>%s</p>",
    '<a href="{{ "x" }}" title="See {{ a }}">%s</a>',
]
templates = st.recursive(
    st.sampled_from(PIECES),
    lambda inner: st.builds(str.__mod__, st.sampled_from(BLOCKS), st.lists(inner).map(" ".join)),
    max_leaves=8,
)


def outputs_between_tags(text):
    stretches = re.split(r"({%.*?%})", re.sub(r"<a .*?>", "", text))
    return [each if each[:2] == "{%" else sorted(re.findall("{{.*?}}", each)) for each in stretches]


@both_formats
@settings(max_examples=100)
@given(st.lists(templates, min_size=1, max_size=4), st.randoms(use_true_random=True), st.booleans())
def test_a_hostile_engine_cannot_break_a_template(field, pieces, random, keeps_tags):
    text = " ".join(pieces)
    result = translate(field(text), hostile(random), keeps_tags=keeps_tags).text
    LIQUID.from_string(result)
    assert outputs_between_tags(result) == outputs_between_tags(text)


@pytest.mark.parametrize("wrapped", [lambda link: link, lambda link: [link, link]])
def test_only_the_text_of_a_link_is_translated(wrapped):
    def link(text):
        return json.dumps(wrapped({"text": text, "url": "/pages/size guide"}))

    assert translate(json_text(link("Size guide"))) == Rendering(link("SIZE GUIDE"))
    assert problem_with(json_text(link("Size guide")), link("Größen")) is None
    assert problem_with(json_text(link("Size guide")), link("Größen").replace("pages", "seiten"))
