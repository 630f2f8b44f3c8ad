import json
import subprocess
import sys
from pathlib import Path

import pytest

import tests
from tests.layouts import Astrotomic
from tests.servers import eventually, free_port
from tests.shop_world import owning


def django(command, database):
    script = Path(tests.__path__[0], "django_shop.py")
    run = [sys.executable, "-I", script, command, database]
    return subprocess.run(run, check=True, stdout=subprocess.PIPE, text=True).stdout


def test_django_reads_back_what_was_written_after_shop_init(install, deepl, tmp_path):
    database = tmp_path / "django.db"
    django("create", database)
    install.variables |= deepl.variables | {"TRUEUP_CATALOG_URL": f"sqlite:///{database}"}
    said = install.run("shop", "init", "shop_product", "shop_category").stdout
    assert all(each in said for each in ("django-modeltranslation", "PARLER_ENABLE_CACHING"))
    install.run("settings", "languages=de,pt-BR", "publish=true")
    install.start("trueup", "run", "--port", free_port())
    expected = {
        "en": [["Wool coat", "<p>Warm</p>", "Outerwear"], ["Oak stool", "", "Outerwear"]],
        "de": [
            ["DE: Wool coat", "<p>DE: Warm</p>", "DE: Outerwear"],
            ["Hocker", "", "DE: Outerwear"],
        ],
        "pt-br": [
            ["PT: Wool coat", "<p>PT: Warm</p>", "PT: Outerwear"],
            ["PT: Oak stool", "", "PT: Outerwear"],
        ],
    }
    eventually(lambda: json.loads(django("show", database)) == expected)


@pytest.fixture
def owner(install, tmp_path):
    owner = Astrotomic(f"sqlite:///{tmp_path}/shop.db", tmp_path)
    install.variables |= owner.variables
    return owner


def test_a_file_that_is_there_is_replaced_only_when_asked(install, owner):
    owner.config.write_text("# mine")
    assert "--replace" in install.run("shop", "init", "products", status=2).stderr
    assert owner.config.read_text() == "# mine"
    install.run("shop", "init", "products", "--replace")
    assert "product_translations" in owner.config.read_text()


def test_one_table_that_is_not_understood_means_no_file(install, owner):
    assert (
        "no table or view 'pages'"
        in install.run("shop", "init", "products", "pages", status=2).stderr
    )
    assert not owner.config.exists()


def test_a_removed_language_is_offered_previewed_and_unpublished(install, deepl, request, tmp_path):
    with owning("sqlite", request, tmp_path) as owner:
        owner.add(1, "Wool coat")
        install.variables |= deepl.variables | owner.variables
        install.run("settings", "languages=de,fr", "publish=true")
        install.start("trueup", "run", "--port", free_port())
        eventually(lambda: owner.shown(1) and owner.shown(1, "fr"))
        assert "trueup unpublish --to de" in install.run("settings", "languages=fr").stderr
        said = install.run("unpublish", "--to", "de,fr", "--dry-run").stdout
        assert "product 1, title, de: DE: Wool coat" in said
        assert "Publishing would be switched off" in said
        done = json.loads(install.run("unpublish", "--to", "de,fr", "--json").stdout)
        assert done == {"removed": 2, "kept": 0, "errors": []}
        assert (owner.shown(1), owner.shown(1, "fr")) == (None, None)
