import csv

EXPORT = (
    "ID,Type,SKU,Name,Published,Description,Regular price,Parent\n"
    '1,variable,HAT,Wool hat,1,"Warm.\\nLight.",,\n'
    "2,variation,HAT-R,Wool hat - Red,1,,9,HAT\n"
    "3,simple,,Oak stool,1,,9,\n"
)
LANGUAGE, GROUP = "Meta: _wpml_import_language_code", "Meta: _wpml_import_translation_group"


def rows(install, name):
    with (install.folder / name).open(newline="") as file:
        return list(csv.DictReader(file))


def test_fresh_products_go_out_linked_and_can_overwrite_no_original(install, deepl):
    install.variables |= deepl.variables
    (install.folder / "in.csv").write_text(EXPORT)
    install.run("translate", "in.csv", "--to", "de", "--format", "wpml", "--out", "de.csv")
    hat, stool = rows(install, "de.csv")
    assert hat == {
        "Type": "variable",
        "Published": "-1",
        "Name": "DE: Wool hat",
        "Short description": "",
        "Description": "DE: Warm.\nDE: Light.",
        LANGUAGE: "de",
        "Meta: _wpml_import_source_language_code": "en",
        GROUP: "trueup:HAT",
    }
    install.run("export", "en.csv", "--to", "de", "--format", "wpml-originals")
    assert rows(install, "en.csv") == [
        {"ID": "", "SKU": "HAT", LANGUAGE: "en", GROUP: hat[GROUP]},
        {"ID": "3", "SKU": "", LANGUAGE: "en", GROUP: stool[GROUP]},
    ]
    (install.folder / "in.csv").write_text(EXPORT.replace("Warm", "Soft"))
    install.run("import", "in.csv")
    install.run("export", "de.csv", "--to", "de", "--format", "wpml")
    assert rows(install, "de.csv") == [stool]


def test_only_woocommerces_export_can_go_to_wpml(install):
    (install.folder / "in.csv").write_text("id,title\n1,Wool hat\n")
    install.run("import", "in.csv")
    refused = install.run("export", "de.csv", "--to", "de", "--format", "wpml", status=2)
    assert "Products > Export" in refused.stderr


def test_a_named_shops_originals_go_by_the_skus_and_ids_that_woocommerce_has(install, deepl):
    install.variables |= deepl.variables | {"TRUEUP_SHOPS": "eu"}
    (install.folder / "in.csv").write_text(EXPORT)
    options = ("--shop", "eu", "--to", "de", "--format", "wpml-originals", "--out", "en.csv")
    install.run("translate", "in.csv", *options)
    assert [(row["ID"], row["SKU"]) for row in rows(install, "en.csv")] == [("", "HAT"), ("3", "")]
