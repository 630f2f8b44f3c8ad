import pytest

from domain.sweep.rendering import Rendering
from domain.text.edits import problem_with
from tests.domain.texts import html, plain, sent, translate

both_formats = pytest.mark.parametrize("field", [html, plain])


@pytest.mark.parametrize(
    ("source", "segments"),
    [
        ("Order %%title%% %%sep%% %%sitename%%", ["Order <x1/>"]),
        ("Order %title% from %sitename%", ["Order <x1/> from <x2/>"]),
        ("New %category%%sep%%date(F jS, Y)% offers", ["New <x1/>", "<x1/> offers"]),
        ("Order #post_title #separator_sa #tagline", ["Order <x1/>"]),
        ("20% off", ["20% off"]),
        ("50%cotton%50 wool, #summer", ["50%cotton%50 wool, #summer"]),
    ],
)
def test_an_seo_plugins_variables_are_not_sent(source, segments):
    assert sent(plain(source)) == segments


@both_formats
@pytest.mark.parametrize(
    "code",
    [
        "[vc_raw_html]JTNDaHIlM0U=[/vc_raw_html]",
        "[code]let total = price * count;[/code]",
        '[sourcecode language="js"]if (a[0] <b) {\n  say("Good day")\n}[/sourcecode]',
        "[et_pb_code]<div>run it now</div>[/et_pb_code]",
        "[youtube]abcdefghijk[/youtube]",
        "[theme_raw]JTNDaHIlM0U=[/theme_raw]",
        "[theme_raw]%3Cdiv%3Ehello[/theme_raw]",
        "[snippet]let total = price * count;[/snippet]",
        '[contact-form-7 id="1" title="Contact form"]',
        '[list title="false" show_title="Yes" admin_label="Row" el_class="Wide box" link="A b"]',
    ],
)
def test_a_shortcodes_code_is_not_sent(field, code):
    assert translate(field(f"Warm {code} wool")) == Rendering(f"WARM {code} WOOL")


@pytest.mark.parametrize("body", ["Waterproof", "Soft (and warm)", "<a href=X>Buy</a>&nbsp;"])
def test_a_shortcodes_prose_is_sent(body):
    assert len(sent(html(f"[box]{body}[/box]"))) == 1


@both_formats
@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('[vc_tta_section title="%s" tab_id="care-1"]', "Care and repair"),
        ("See [button url='/a b' button_text='%s'] here", "Buy now"),
        ('<img alt="Red"> [box subtitle="%s"] <img alt="Blue">', "Care. Repair."),
    ],
)
def test_attributes_that_a_visitor_reads_are_translated(field, source, expected):
    result = translate(field(source % expected))
    around = translate(field(source % "")).text
    assert result.text.replace(expected.upper(), "") == around != result.text
    assert problem_with(field(source % expected), result.text) is None


def test_a_translation_cannot_end_its_attribute_or_its_shortcode():
    result = translate(html('[tab title="Care"]'), lambda _: 'Die "Pflege" [A]')
    assert result == Rendering('[tab title="Die ”Pflege” (A)"]')
