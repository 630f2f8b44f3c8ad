"""Files that could be paid for in vain, exported wrongly, or leave litter."""

import os
from contextlib import suppress
from pathlib import Path

from tests.black_box.operator import SOCKS

A = "id,title,description\n1,Wool hat,Warm and light.\n2,Oak stool,It has three legs.\n"
GERMAN = (
    "id,title,description\n"
    "8,Weidenkorb,Der Korb wird von Hand geflochten und trägt auch schwere Einkäufe.\n"
    "9,Leselampe,Diese Lampe gibt ein warmes Licht und lässt sich stufenlos dimmen.\n"
)


def sources(rows):
    return [row["source"] for row in rows]


def source_languages(deepl):
    return {request["source_lang"] for request in deepl.requests}


def test_a_german_catalog_is_not_paid_for_as_english(install, deepl):
    path = install.save(GERMAN)
    refused = install.translate(path, to="fr")
    assert source_languages(deepl) == set()
    assert (refused.returncode, "--from de" in refused.stderr) == (2, True)
    assert "--from de" in install.run("import", path, status=2).stderr
    install.run("translate", path, "--to", "en-GB", "--from", "de", "--dry-run")
    assert (deepl.requests, install.json("settings")["source_language"]) == ([], "en")
    assert len(install.translate(path, "--from", "de", to="fr").rows) == 4
    assert source_languages(deepl) == {"DE"}
    assert install.json("settings")["source_language"] == "de"


def test_a_machines_text_is_redone_when_the_source_language_changes(install, deepl):
    deepl.answer = lambda text, _: f"{deepl.requests[-1]['source_lang']}>DE {text}"
    install.translate(install.catalog(["Chair"]))
    install.run("settings", "source_language=fr")
    assert [row["translation"] for row in install.translate("catalog.csv").rows] == ["FR>DE Chair"]


def test_translate_writes_only_that_files_fields_and_the_rest_stay_stored(install):
    install.translate(install.save(A))
    result = install.translate(install.save("id,title\n1,Wool cap\n2,Oak stool\n"))
    assert sources(result.rows) == ["Wool cap", "Oak stool"]
    assert len(install.exported()) == 4


def test_another_catalog_with_the_same_ids_is_refused_until_the_user_insists(install, deepl):
    install.translate(install.save(A))
    deepl.requests.clear()
    other = install.save("id,title\n1,Copper kettle\n2,Linen apron\n")
    refused = install.translate(other)
    assert sources(refused.rows) == []
    assert (refused.returncode, deepl.requests) == (2, [])
    assert "another catalog" in refused.stderr
    assert "--replace" in refused.stderr
    assert sources(install.translate(other, "--replace").rows) == ["Copper kettle", "Linen apron"]
    assert len(install.exported()) == 2


def test_a_language_that_shopifys_file_lacks_is_said_before_anything_is_paid(install, deepl):
    header = "Type,Identification,Field,Locale,Market,Status,Default content,Translated content\n"
    path = install.save(f"{header}PRODUCT,'1,title,de,,,Wool hat,\n")
    refused = install.run("translate", path, "--to", "de,fr", "--out", "out.csv", status=None)
    assert sorted(request["target_lang"] for request in deepl.requests) == []
    assert (refused.returncode, "none for fr" in refused.stderr) == (2, True)
    install.run("settings", "languages=de,fr")
    assert "none for fr" in install.run("import", path).stdout


def test_a_full_temporary_folder_is_a_message(install, disk):
    room = os.statvfs(disk)
    (disk / "ballast").write_bytes(bytes((room.f_bavail - 1) * room.f_frsize))
    refused = install.run("import", install.catalog(SOCKS * 20), status=2, TMPDIR=str(disk))
    assert f"temporary folder {disk}: No space left" in refused.stderr
    assert "TMPDIR" in refused.stderr


def is_writing_in(folder, process):
    with suppress(FileNotFoundError):  # it closed a file as we looked
        return any(
            each.readlink().parent == folder for each in Path(f"/proc/{process.pid}/fd").iterdir()
        )


def test_an_export_that_is_killed_leaves_nothing_behind(install, tmp_path):
    (folder := tmp_path / "exports").mkdir()
    install.run("import", install.catalog(SOCKS * 40))
    languages = "bg,cs,da,de,el,es,et,fi,fr,hu,id,it,ja,ko,lt,lv,nb,nl,pl,ro,ru,sk,sl,sv,tr,uk"
    export = install.start("trueup", "export", folder / "all.csv", "--to", languages)
    while export.poll() is None and not is_writing_in(folder, export):
        pass
    install.kill(export)
    assert [each.name for each in folder.iterdir()] == []
    assert export.returncode == -9
