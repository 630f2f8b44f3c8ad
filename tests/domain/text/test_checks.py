import pytest

from domain.glossary.terms import Term
from tests.domain.texts import html, plain, sent, translate

LONG = "This coat is cut from a heavy wool that keeps out the wind."


def problem(source, answer, terms=()):
    """The note, when the whole sentence gets this answer and any run gets none."""
    (whole,) = sent(source, terms)
    return translate(source, {whole: answer}.get, terms).problem


@pytest.mark.parametrize(
    ("source", "answer"),
    [
        ("Holds 1.5 litres", "Fasst 1,5 Liter"),
        ("Over 1,000 sold", "Plus de 1\u202f000 vendus"),
        ("Only $1,299.50", "Nur 1.299,50 $"),
        ("Over 10000 sold", "Über 10'000 verkauft"),
        ("Sizes 36,38,40", "Größen 36, 38, 40"),
        ("Pack of 2 100% wool", "2er-Pack aus 100 % Wolle"),
        ("About 1½ inches", "Etwa 1 1/2 Zoll"),
        ("Until 03/12/2027", "Bis 12.3.2027"),
        ("Holds 25 cups", "يتسع ٢٥ كوبا"),
        ("Two pockets", "2つのポケット"),
        ("Tee", "Kurzärmeliges T-Shirt"),
        ("Buy <a href=x>red</a> or <b>blue</b>", "<g2>Blau</g2> oder <g1>Rot</g1> kaufen"),
        ("From {{ a }} to {{ b }}", "Bis <x2 /> von <x1></x1>"),
        ("Under 5 kg", "Gewicht < 5 kg"),
    ],
)
def test_a_good_answer_passes(source, answer):
    assert problem(html(source), answer) is None


@pytest.mark.parametrize(
    ("source", "answer"),
    [
        ("Holds 500 ml", "Fasst 750 ml"),
        ("Holds 1.5 litres", "Fasst 15 Liter"),
        ("Holds 1.5 litres", "Fasst 5,1 Liter"),
        ("Over 1,000 sold", "Über 1 verkauft"),
        ("Warm wool", "100% Wolle"),
        ("Only $20", "Nur 20 €"),
        ("Warm wool", " . "),
        ("Holds 500 ml", "500"),
        ("Warm wool", "Warme\x00Wolle"),
        ("Warm wool", "Here is the German translation that you asked me for: Warme Wolle"),
        ("Warm wool", "Wolle Wolle Wolle Wolle Wolle"),
        ("It is made of wool.", "Es ist aus Wolle. Es ist aus Wolle."),
        (LONG, "Mantel."),
        (LONG, "Dieser Mantel ist aus einer"),
        ("Warm wool", "<script>go()</script>"),
        ("Warm wool", "&lt;img src=x&gt; Wolle"),
        ("Warm wool", "Wolle {{ shop.email }}"),
        ("Warm wool", "Wolle [gallery]"),
        ("Warm wool", "Wolle [gallery id="),
        ("Warm wool", "Wolle www.a.example"),
        ("Warm wool", "<g1>Wolle</g1>"),
        ("See https://a.example now", "Siehe <x1/>.b.example"),
        ("From %s to %d", "Bis <x2/> von <x1/>"),
        ("Buy [a]one[b]two[c] now", "Kauf <x2/>eins<x1/>zwei<x3/> jetzt"),
        ("Buy [a]one[b]two[c] now", "Kauf <x1/><x2/>eins zwei<x3/> jetzt"),
        ("Buy <a href=x>red</a> now", "Rot <g1></g1> kaufen"),
        ("Buy <a href=x>red</a> now", "Kauf </g1>Rot<g1>"),
        ("Buy <a href=x>red</a> or <a href=y>blue</a>", "Kauf <g1>Rot <g2>Blau</g2></g1>"),
        ("Buy <a href=x>red</a> or <a href=y>blue</a>", "Kauf <g1>Rot</g1><g2>Blau</g2>"),
    ],
)
def test_a_bad_answer_is_not_used(source, answer):
    assert problem(html(source), answer)


def test_a_lost_glossary_term_is_noticed():
    assert problem(plain("Socks by Acme"), "Socken von <x1/>", [Term("Acme")]) is None
    assert problem(plain("Socks by Acme"), "Socken von Gipfel", [Term("Acme")])


@pytest.mark.parametrize("keeps_tags", [True, False])
def test_a_plain_field_cannot_gain_a_tag_across_a_placeholder(keeps_tags):
    answers = {"Hi<x1/>": "Hallo &lt;<x1/>", "Hi <x1/>": "Hallo &lt;<x1/>", "Hi": "Hallo &lt;"}
    result = translate(plain("Hi script"), answers.get, [Term("script")], keeps_tags)
    assert "<s" not in result.text
