import pytest

from domain.errors import InputError, Refused
from trueup.providers.shops.woocommerce.site import Site
from trueup.providers.shops.woocommerce.site_strings import is_prose
from trueup.providers.shops.woocommerce.strings import paired, strings


def may_be_block(run):
    return run.may_be_block


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p>&nbsp;Men&#8217;s mill\xa0\n</p><p>20 %</p>", ["Men&#8217;s mill"]),
        ("<p>A <b>big</b> mill</p>", ["A <b>big</b> mill"]),
        ("<p><b>Big mill</b></p>", ["Big mill"]),
        ("<p>Oak<br />\nSteel</p>", ["Oak", "Steel"]),
        ("<li>A <b>big</b><ul><li>mill</li></ul></li>", ["A", "big", "mill"]),
        ("<p>See <b>this</b><iframe src=a></iframe></p><style>p{}</style>", ["See", "this"]),
    ],
)
def test_html_is_cut_as_translatepress_cuts_it(markup, expected):
    assert [each.original for each in strings(markup, may_be_block)] == expected


def test_tags_may_move_inside_a_block():
    [(_, text)] = paired("<p>A <b>red</b> hat</p>", "<p>Un chapeau <b>rouge</b></p>", may_be_block)
    assert text == "Un chapeau <b>rouge</b>"


@pytest.mark.parametrize(
    ("source", "translation"),
    [
        ("<dd>A <b>red</b> hat</dd>", "<dd>Un chapeau <b>rouge</b></dd>"),
        ("<p>A <b>red</b> hat</p>", "<p>Ein <iframe src=a></iframe> Hut</p>"),
        ("<p>One</p><p>Two</p>", "<p>Eins und zwei</p>"),
    ],
)
def test_what_would_be_shown_wrongly_is_refused(source, translation):
    with pytest.raises(Refused):
        list(paired(source, translation, may_be_block))


def test_a_language_finds_its_locale():
    site = Site("wp_", "en_US", ("de_AT", "de_DE", "ja", "pt_BR", "zh_CN", "zh_TW", "nl_NL_formal"))
    found = map(site.locale, ["de", "de-AT", "ja", "pt", "zh-Hant", "nl"])
    assert list(found) == ["de_DE", "de_AT", "ja", "pt_BR", "zh_TW", "nl_NL_formal"]
    with pytest.raises(InputError, match="zh_CN and zh_TW"):
        site.locale("zh")


def test_text_in_a_target_language_is_no_source_even_if_the_two_are_alike():
    text = "Barang yang sudah dibeli tidak bisa dikembalikan karena kebijakan toko kami"
    assert is_prose(text, Site("wp_", "id_ID", ("ms_MY",)))
    assert not is_prose(text, Site("wp_", "ms_MY", ("id_ID",)))
