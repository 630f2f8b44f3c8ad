import pytest

from trueup.web.wording import sentence


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("choose one of A, B (--sheet)", "Choose one of A, B."),
        ("name its encoding with --encoding", "Name its encoding with the field “Encoding”."),
        ("give --from de, or --from en", "Give the language de, or the language en."),
        ("run `trueup import --from de`", "Run <code>trueup import --from de</code>."),
        ("the title <b>a--key</b>", "The title &lt;b&gt;a--key&lt;/b&gt;."),
    ],
)
def test_a_terminal_s_message_is_put_in_the_page_s_words(message, shown):
    assert sentence(message) == shown
