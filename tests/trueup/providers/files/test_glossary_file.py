import pytest

from domain.errors import InputError
from domain.glossary.terms import Term
from trueup.providers.files import read_glossary
from trueup.providers.files.glossary import write_glossary

TERMS = [Term("Fernhollow"), Term("beanie", "de", "Mütze"), Term("beanie", "pt-BR", "gorro")]


@pytest.mark.parametrize(
    "content",
    [
        "term,language,translation\nFernhollow,,\nbeanie,de,Mütze\nbeanie,pt_br,gorro\n",
        "Words\n\nTerm;Locale;Target\nFernhollow\nFernhollow;;\nbeanie;DE;Mütze\nbeanie;pt-BR;gorro",
        "term,de,pt-BR,fr,notes\nFernhollow,,,,brand\nbeanie,Mütze,gorro,,\n",
    ],
)
def test_both_layouts_give_the_same_terms(saved, content):
    assert read_glossary(saved(content, "cp1252")) == TERMS


def test_a_list_of_terms_alone_is_kept_in_every_language(saved):
    assert read_glossary(saved("term\nFernhollow\n")) == TERMS[:1]


def test_a_term_can_be_kept_in_one_language(saved):
    assert read_glossary(saved("term,language\nSale,de\n")) == [Term("Sale", "de")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("word,de\nhat,Hut\n", "no 'term'"),
        ("term,German\nhat,Hut\n", "column 'German': unknown language"),
        ("term,language,German\nhat,de,Hut\n", "no 'translation'"),
        ("term,language,translation\nhat,xx,Hut\n", "row 2: unknown language"),
        ("term,translation\nhat,Hut\n", "row 2: a translation needs a 'language'"),
        ("term,de\n,Hut\n", "row 2: the term is empty"),
        ("term,de\nhat,Hut\nhat,Mütze\n", "row 3: row 2 has another rule"),
    ],
)
def test_a_bad_glossary_is_refused(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_glossary(saved(content))


def test_all_of_a_glossarys_problems_come_at_once(saved):
    with pytest.raises(InputError, match=r"row 2: unknown.*\n.*row 3: the term.*\n.*row 4: a tra"):
        read_glossary(saved("term,language,translation\nhat,xx,Hut\n,de,Hut\ncap,,Kappe\n"))


def test_a_written_glossary_reads_back_the_same_and_starts_no_formula(tmp_path):
    terms = [Term("Fernhollow"), Term('6" pot', "de"), Term("=A1", "pt-BR", "'+1, ok;=B2")]
    write_glossary(terms, tmp_path / "out.csv")
    assert read_glossary(tmp_path / "out.csv") == terms
    assert "'=A1,pt-BR,\"''+1, ok;'=B2\"" in (tmp_path / "out.csv").read_text()
