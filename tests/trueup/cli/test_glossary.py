from tests.simulated.deepl import SimulatedDeepL


def test_a_dry_run_forecasts_a_term_and_saves_nothing(install):
    with SimulatedDeepL() as deepl:
        install.variables |= deepl.variables
        (install.folder / "shop.csv").write_text("id,title\n1,Tall mug\n2,Short mug\n")
        (install.folder / "terms.csv").write_text("term\nmug\n")
        install.run("settings", "languages=de")
        install.run("translate", "shop.csv", "--to", "de", "--out", "sheet.csv")
    sheet = install.folder / "sheet.csv"
    sheet.write_bytes(sheet.read_bytes().replace(b"DE: Tall mug", b"Hohe Tasse"))
    install.run("import", "sheet.csv")
    forecast = install.json("glossary", "terms.csv", "--dry-run")
    broken = {"language": "de", "title": "Tall mug", "field": "title", "text": "Hohe Tasse"}
    assert forecast == {"terms": [], "redone": 1, "broken": [broken]}
    assert "Hohe Tasse" in install.run("glossary", "terms.csv").stdout
    assert len(install.json("glossary")["terms"]) == 1


def test_the_glossary_is_written_out_and_replaces_only_its_own_unchanged_file(install):
    terms = "term,language,translation\nFernhollow,,\nmug,de,Große Tasse\n"
    (install.folder / "terms.csv").write_text(terms)
    assert "Wrote 2 terms" in install.run("glossary", "terms.csv", "--out", "out.csv").stdout
    assert (install.folder / "out.csv").read_text("utf-8-sig") == terms
    assert install.run("glossary", "--out", "-").stdout == f"\ufeff{terms}"
    for name, cause in (("terms.csv", "--force"), ("terms.xlsx", "written as CSV")):
        assert cause in install.run("glossary", "--remove", "mug", "--out", name, status=2).stderr
    assert "Wrote 1 term" in install.run("glossary", "--remove", "mug", "--out", "out.csv").stdout
    install.run("glossary", "--out", "terms.csv", "--force")
    assert "mug" not in (install.folder / "terms.csv").read_text()
