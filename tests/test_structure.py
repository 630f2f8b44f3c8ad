"""Rules for the source that the import contracts in pyproject.toml cannot state."""

import ast
import re
from collections import Counter
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

ROOT = Path(__file__).parents[1]
PACKAGES = ("domain", "trueup", "actors", "metrics")


@cache
def sources():
    paths = (path for package in PACKAGES for path in (ROOT / package).rglob("*.py"))
    return {
        str(path.relative_to(ROOT)): path.read_text()
        for path in paths
        if "migrations" not in path.parts
    }


def files_with(pattern):
    return {path for path, text in sources().items() if re.search(pattern, text)}


def test_a_field_changes_only_through_apply():
    loader, fields = "trueup/ledger/translation/items.py", "domain/field/fields.py"
    sets_one = (
        r"\.translations(?:\[[^]]*\])? *\|?= |\.translations\.(?:pop|update|setdefault|clear)"
    )
    assert files_with(sets_one) == {loader, fields}
    assert files_with(
        r"\btranslations\.(?:insert|update|delete)\(|\w\(connection, translations"
    ) == {loader}
    assert files_with(r"items\.save\(") == {"trueup/ledger/translation/editing.py"}
    makes_one = files_with(r"\bTranslation\((?!Struct)|\.having\((?!func)|\bworked_out\(") - {
        loader
    }
    assert {str(Path(path).parent) for path in makes_one if "providers" not in path} == {
        "domain/field"
    }
    assert files_with(r"\bwordings\.(?:update|delete)\(") == set()


def test_only_the_upgrade_decides_from_a_notes_wording_or_a_models_name():
    reads_a_note = (
        r"\bnote(?: or \"\"\))?(?:\.startswith|\.in_| == )|(?:\"|[A-Z]|not) in (?:\w+\.)?note\b"
    )
    reads_a_name = r"\" in (?:\w+\.)*(?:engine|author|model)\b|_MODEL in "
    assert files_with(f"{reads_a_note}|{reads_a_name}") == {"trueup/app/upgrading.py"}


def test_each_type_name_has_one_meaning():
    classes = (each for text in sources().values() for each in ast.parse(text).body)
    names = Counter(each.name for each in classes if isinstance(each, ast.ClassDef))
    assert [name for name, times in names.items() if times > 1 and name[0] != "_"] == []


def test_no_import_goes_in_a_circle():
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    imports = {each: graph.find_modules_directly_imported_by(each) for each in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) > 300
