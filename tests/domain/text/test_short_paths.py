"""Plain text takes shorter paths than other text. Each must give what the long path gives."""

import random
import re

import pytest
import wordfreq

from domain.catalog.resources import Format
from domain.glossary.terms import Glossary, Term
from domain.text import documents, vocabulary
from domain.text.documents import Document
from domain.text.segments import sentence_at

PIECES = [
    *(
        "Wool",
        "wool",
        "coats",
        "Mäntel",
        "STRASSE",
        "Straße",
        "L’Or",
        "Khadi & Co.",
        "Default Title",
    ),
    *("XL", "A", "12", "AB", "-", "/", "(", ",", "'", ".", ". ", " ", " ", " ", "  ", "\xa0", "• "),
]


def texts():
    chance = random.Random(1)
    return ["".join(chance.choices(PIECES, k=chance.randint(1, 7))) for _ in range(1_500)]


def outline(sentence):
    return sentence.start, sentence.end, sentence.shape, sentence.touches_next, sentence.text


@pytest.mark.parametrize("format_", [Format.PLAIN, Format.HTML])
def test_a_field_of_words_alone_is_cut_as_any_other(format_, monkeypatch):
    def cuts():
        return [list(map(outline, Document(text, format_).sentences())) for text in texts()]

    short = cuts()
    assert sum(map(bool, map(documents._JUST_WORDS.fullmatch, texts()))) > 100
    monkeypatch.setattr(documents, "_JUST_WORDS", re.compile("(?!)"))
    assert cuts() == short


def test_a_sentence_of_words_alone_is_read_as_any_other():
    for text in texts():
        for each in Document(text, Format.PLAIN).sentences():
            again = sentence_at(each.passage, each.passage.masked, each.start, each.end, 0, {})
            assert outline(again) == outline(each)


@pytest.mark.parametrize("source", ["en", "de"])
def test_terms_are_found_alike_in_latin_letters_and_beside_any_others(source):
    terms = [Term("Khadi & Co."), Term("L'Or"), Term("Straße"), Term("Mantel", "", "coat")]
    finder = Glossary([*terms, Term("wool coat", "", "manteau")], "fr", source).finder
    found = [finder.find(latin := f"{text} x", latin) for text in texts()]
    assert sum(map(bool, found)) > 100
    assert [finder.find(mixed := f"{text} ж", mixed) for text in texts()] == found


@pytest.mark.parametrize("language", ["de", "ja"])
def test_the_word_lists_are_read_as_wordfreq_reads_them(language):
    listed = wordfreq.get_frequency_dict(language, "small")
    assert dict(vocabulary.ranked(language)) == listed
    assert all(vocabulary.share(word, language) == listed[word] for word in list(listed)[::20])
    assert vocabulary.share("notaword", language) == 0
