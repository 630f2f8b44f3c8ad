import csv
import json
import signal
import subprocess
import sys
from importlib.resources import files

import httpx
import pytest

from tests.install import PROGRAMS
from tests.servers import eventually, free_port
from trueup.cli.main import COMMANDS, trueup

EXAMPLES = files("trueup") / "examples"


@pytest.fixture
def shop(install, deepl):
    install.variables |= deepl.variables
    (install.folder / "both.csv").write_text("id,title\n1,Wool hat\n2,Oak stool\n")
    (install.folder / "one.csv").write_text("id,title\n1,Felt hat\n")
    return install


def exported(shop):
    shop.run("export", "all.jsonl")
    rows = map(json.loads, (shop.folder / "all.jsonl").open())
    return {row["key"]: (row["state"], row["translation"]) for row in rows}


def answering(port):
    healthy = lambda: httpx.get(f"http://127.0.0.1:{port}/healthz").is_success  # noqa: E731
    return eventually(healthy, ignoring=httpx.TransportError)


def test_status_starts_without_what_it_does_not_use():
    script = "import sys, trueup.cli.commands.status; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"domain.text", "sqlalchemy.dialects.postgresql", "structlog"} & set(loaded)


def test_every_command_is_listed_and_can_be_loaded(install):
    listed = install.run("--help").stdout
    assert all(name in listed and trueup.get_command(None, name).help for name in COMMANDS)


def test_a_partial_file_removes_nothing_unless_asked(shop):
    shop.run("settings", "languages=de")
    assert shop.json("import", "both.csv")["added"] == 2
    assert shop.json("import", "one.csv")["changed"] == 1
    assert exported(shop).keys() == {"1", "2"}
    assert shop.json("import", "one.csv", "--prune")["removed"] == 1
    assert (exported(shop).keys(), shop.json("status")["sweep"]["backlog"]) == ({"1"}, 1)


def test_only_cells_changed_in_the_spreadsheet_count_as_edits(shop):
    shop.run("translate", "both.csv", "--to", "de", "--out", "sheet.csv")
    sheet = shop.folder / "sheet.csv"
    rows = list(csv.reader(sheet.open(encoding="utf-8-sig", newline="")))
    rows[2][rows[0].index("translation")] = "Eichenhocker"
    with sheet.open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    shop.run("translate", "one.csv", "--out", "newer.csv")
    assert shop.json("import", "sheet.csv")["edits"] == 1
    assert exported(shop) == {"1": ("fresh", "DE: Felt hat"), "2": ("fresh", "Eichenhocker")}


def test_shopifys_translation_csv_comes_back_as_its_changed_rows(shop, samples):
    given = samples / "synthetic_shopify_translations.csv"
    result = shop.run("translate", given, "--out", "back.csv")
    assert "8.00000E+12" in result.stderr
    before = list(csv.reader(given.open(newline="", encoding="utf-8-sig")))
    header, *back = csv.reader((shop.folder / "back.csv").open(newline="", encoding="utf-8-sig"))
    assert header == before[0]
    assert all([*row[:-1], ""] in before and row[-1] for row in back)
    translations = {row[-2]: row[-1] for row in back if row[3] == "de"}
    assert translations["You have {{ count }} items"] == "DE: You have {{ count }} items"
    assert json.loads(translations['["Wool","Linen"]']) == ["DE: Wool", "DE: Linen"]
    assert not {"harbor-wool-jacket", "shopify://collections/all", "Default Title"} & set(
        translations
    )


def test_the_glossary_is_loaded_shown_and_pruned(shop):
    terms = shop.json("glossary", EXAMPLES / "glossary.csv")["terms"]
    left = shop.json("glossary", "--remove", terms[0]["term"])["terms"]
    assert left == [term for term in terms if term["term"] != terms[0]["term"]]
    shop.run("glossary", "--remove", "never there", status=2)


def test_settings_are_refused_with_their_reason(shop):
    assert "stall" in shop.run("settings", "languages=de,fr", "max_in_flight=1", status=2).stderr
    assert "no such setting" in shop.run("settings", "bach=1", status=2).stderr
    assert shop.json("settings")["languages"] == []


def test_connections_come_from_a_dotenv_file(install):
    (install.folder / ".env").write_text("TRUEUP_ENGINE=deepl\n")
    assert "DEEPL_AUTH_KEY" in install.json("sweep")["detail"]


def test_a_database_that_is_down_is_a_message_without_its_password(install):
    url = f"postgresql://trueup:hunter2@127.0.0.1:{free_port()}/trueup"
    message = install.run("status", status=1, TRUEUP_DATABASE_URL=url).stderr
    assert "database" in message
    assert "hunter2" not in message


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_one_process_keeps_a_catalog_translated_as_commands_change_it(shop, stop):
    port = free_port()
    service = shop.start("trueup", "run", "both.csv", "--to", "de", "--port", port)
    answering(port)
    eventually(lambda: shop.json("status")["sweep"]["languages"].get("de", {}).get("fresh") == 2)
    assert "already running" in shop.run("run", "--port", free_port(), status=2).stderr
    shop.run("settings", "sweep_enabled=false")
    shop.run("import", "one.csv")
    assert shop.json("sweep")["enqueued"] == 1
    eventually(lambda: exported(shop)["1"] == ("fresh", "DE: Felt hat"))
    service.send_signal(stop)
    assert (service.wait(60), shop.json("status")["workers"]) == (0, 0)
    assert "Traceback" not in service.log.read_text()


def test_the_demo_runs_both_loops_and_touches_nothing_of_the_users(shop, deepl):
    port, home = free_port(), shop.folder / "demo"
    shop.skips_language_check = False  # which would make the user's ledger
    shop.start("trueup", "demo", "--port", port, "--home", home)
    answering(port)

    def both_at_work():
        status = shop.json("status", TRUEUP_HOME=str(home))
        return (
            status["sweep"]["review"]
            and status["spend"]["expired"]
            and status["spend"]["simulated"]
        )

    eventually(both_at_work, seconds=200)
    assert (deepl.requests, (shop.folder / "home").exists()) == ([], False)


def test_a_command_that_sends_no_message_loads_no_broker(shop):
    imports = shop.run("sweep", PYTHONPROFILEIMPORTTIME="1").stderr.split()
    assert "sqlalchemy" in imports
    assert not {"dramatiq", "redis", "fakeredis", "periodiq"} & set(imports)


def test_status_loads_no_broker_no_http_client_and_no_file_reader(install):
    loading = install.run(
        "status", PYTHONPROFILEIMPORTTIME="1", TRUEUP_REDIS_URL="redis://127.0.0.1"
    )
    imports = set(loading.stderr.split())
    assert "sqlalchemy" in imports
    assert not {"dramatiq", "httpx", "structlog", "trueup.providers.files"} & imports
    assert "domain.text.documents" not in imports


def typed_into(sheet, text):
    rows = list(csv.reader(sheet.open(encoding="utf-8-sig", newline="")))
    rows[1][rows[0].index("translation")] = text
    with sheet.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return sheet


def test_a_sheet_may_be_edited_and_imported_again_but_never_undoes_a_newer_edit(shop):
    old, new = shop.folder / "old.csv", shop.folder / "new.csv"
    shop.run("translate", "both.csv", "--to", "de", "--out", old)
    assert shop.json("import", typed_into(old, "Mutze"))["edits"] == 1
    assert shop.json("import", typed_into(old, "Mütze"))["edits"] == 1
    assert shop.json("import", old)["edits"] == 0
    shop.run("export", new)
    shop.run("import", typed_into(new, "Wollmütze"))
    assert "has newer text for it, which stays" in shop.run("import", old).stdout
    assert exported(shop)["1"] == ("fresh", "Wollmütze")


def test_a_sheet_is_not_written_over_until_its_edits_are_imported(shop):
    again = ("translate", "both.csv", "--to", "de", "--out", "sheet.csv")
    shop.run(*again)
    sheet = typed_into(shop.folder / "sheet.csv", "Wollmütze")
    for command in (again, ("export", sheet)):
        assert "never imported" in shop.run(*command, status=2).stderr
    shop.run("import", sheet)
    shop.run(*again)
    assert "Wollmütze" in sheet.read_text()


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("out.csv", [("DE: Wool hat", "Wollmütze"), (",translation,", ",German,")]),
        ("out.csv", [("DE: Wool hat", "Wollmütze"), (",mark", "")]),
        ("out.csv", [("DE: Wool hat", "Wollmütze"), ('"f_', '"')]),
        ("out.csv", [('"fresh",""', '"fresh","ask the buyer"')]),
        ("out.csv", [(",mark", ",mark,comment")]),
        ("out.jsonl", [("DE: Wool hat", "Wollmütze")]),
    ],
)
def test_a_changed_export_is_replaced_only_by_force(shop, name, changes):
    translate, out = ("translate", "both.csv", "--to", "de", "--out", name), shop.folder / name
    shop.run(*translate)
    exported = edited = out.read_text()
    for old, new in changes:
        assert old in edited
        edited = edited.replace(old, new)
    out.write_text(edited)
    for command in (translate, ("export", name)):
        assert "--force" in shop.run(*command, status=2).stderr
        assert out.read_text() == edited
    shop.run("export", name, "--force")
    assert out.read_text() == exported


def test_an_export_replaces_its_own_file_or_an_empty_one_but_never_the_catalog(shop):
    catalog = (shop.folder / "both.csv").read_text()
    (shop.folder / "out.jsonl").touch()
    shop.run("translate", "both.csv", "--to", "de", "--out", "out.jsonl")
    shop.run("translate", "one.csv", "--out", "out.jsonl")
    assert "Felt hat" in (shop.folder / "out.jsonl").read_text()
    assert "--force" in shop.run("export", "both.csv", status=2).stderr
    assert (shop.folder / "both.csv").read_text() == catalog


@pytest.mark.parametrize("command", ["translate both.csv --to de --out", "export --to de"])
def test_an_export_to_standard_output_has_it_to_itself(shop, command):
    shop.run("import", "both.csv")
    line = [PROGRAMS / "trueup", *command.split(), "/dev/stdout", "--format", "jsonl"]
    with (shop.folder / "redirected").open("w+") as file:
        subprocess.run(line, stdout=file, check=True, **shop.where())
        file.seek(0)
        assert [json.loads(row)["key"] for row in file] == ["1", "2"]
    assert "--json needs" in shop.run(*command.split(), "-", "--json", status=2).stderr


def test_a_dotenv_file_as_windows_saves_it_is_read_or_named(install):
    (install.folder / ".env").write_text("TRUEUP_ENGINE=deepl\n", encoding="utf-8-sig")
    assert "DEEPL_AUTH_KEY" in install.json("sweep")["detail"]
    (install.folder / ".env").write_text("TRUEUP_ENGINE=deepl\n", encoding="utf-16")
    assert ".env is not UTF-8" in install.run("sweep", status=2).stderr


def test_an_unusable_home_or_database_file_says_where_to_look(install):
    damaged = install.folder / "trueup.db"
    damaged.write_text("Not a database. " * 100)
    assert "TRUEUP_HOME" in install.run("status", status=1, TRUEUP_HOME=".").stderr
    assert "TRUEUP_HOME" in install.run("status", status=2, TRUEUP_HOME=str(damaged)).stderr
    assert damaged.read_text() == "Not a database. " * 100
