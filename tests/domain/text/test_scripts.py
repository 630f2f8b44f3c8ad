"""Spaces, direction and spelling follow the target language."""

import pytest

from domain.glossary.terms import Term
from domain.sweep.rendering import Rendering
from domain.text.edits import problem_with
from tests.domain.texts import html, plain, translate

JAPANESE = {
    "It is light.": "軽いです。",
    "It is warm.": "暖かいです。",
    "Very": "とても",
    "warm": "暖かい",
}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("It is light. It is warm.", "軽いです。暖かいです。"),
        (
            "<p><b>It is light.</b>&nbsp;\n<i> It is warm.</i></p>",
            "<p><b>軽いです。</b><i>暖かいです。</i></p>",
        ),
        ("It is light.\nIt is warm. ", "軽いです。\n暖かいです。 "),
        ("Very <b>warm</b>", "とても<b>暖かい</b>"),
    ],
)
def test_japanese_has_no_spaces(source, expected):
    assert translate(html(source), JAPANESE.get, (), False, "en ja") == Rendering(expected)


@pytest.mark.parametrize(("language", "answer"), [("ko", "가볍습니다"), ("th", "เบามาก")])
@pytest.mark.parametrize("source", ["Light. Warm.", "軽い。暖かい。"])
def test_korean_and_thai_have_a_space_between_sentences(language, answer, source):
    result = translate(plain(source), lambda _: answer, pair=f"en {language}")
    assert result == Rendering(f"{answer} {answer}")


@pytest.mark.parametrize(
    ("pair", "source", "expected"),
    [
        ("en ar", '<p dir="ltr">Warm</p>', '<p dir="rtl">WARM</p>'),
        ("en he", "<ul DIR=LTR><li>Warm", "<ul DIR=rtl><li>WARM"),
        ("en fa", '<p style="direction: ltr">Warm</p>', '<p style="direction: rtl">WARM</p>'),
        ("ar en", '<p dir="rtl">Warm</p>', '<p dir="ltr">WARM</p>'),
        ("en de", '<p dir="rtl">Warm</p>', '<p dir="rtl">WARM</p>'),
        ("en ar", '<p dir="auto">Warm</p>', '<p dir="auto">WARM</p>'),
        ("en ar", "Call <b dir=ltr>+1 555</b> now", "CALL <b dir=ltr>+1 555</b> NOW"),
        ("en ar", "Run <code dir=ltr>make</code>", "RUN <code dir=ltr>make</code>"),
    ],
)
def test_the_direction_is_the_targets(pair, source, expected):
    assert translate(html(source), pair=pair) == Rendering(expected)
    assert problem_with(html(source), expected) is None


@pytest.mark.parametrize(
    ("language", "word"), [("de-CH", "grossen"), ("de-LI", "grossen"), ("de-AT", "großen")]
)
def test_swiss_german_has_no_sharp_s_except_in_a_name(language, word):
    source, terms = plain("With big Weiß pockets"), [Term("Weiß")]
    result = translate(source, lambda _: "Mit großen <x1/> Taschen", terms, pair=f"en {language}")
    assert result == Rendering(f"Mit {word} Weiß Taschen")
