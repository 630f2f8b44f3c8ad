import sqlite3
from contextlib import closing, suppress
from threading import Event

from tests.servers import eventually, free_port


def test_a_service_whose_disk_fills_loses_nothing_and_resumes_by_itself(disk, install, deepl):
    full, ballast = Event(), disk / "ballast"

    def fill_once(_texts):
        if len(deepl.texts) > 300 and not full.is_set():
            with suppress(OSError):
                ballast.write_bytes(bytes(25 * 2**20))
            full.set()

    install.variables |= deepl.variables | {"TRUEUP_HOME": str(disk / "home")}
    deepl.before_answer = fill_once
    catalog = install.folder / "catalog.csv"
    rows = (f"{n},Lamp {n},It has {n} settings.,Buy lamp {n} today." for n in range(600))
    catalog.write_text("\n".join(["id,title,description,seo_description", *rows]))
    install.run("import", catalog)
    service = install.start("trueup", "run", "--to", "de", "--port", free_port())
    eventually(lambda: "disk is full" in service.log.read_text())
    ballast.unlink()

    eventually(lambda: install.json("status")["sweep"]["backlog"] == 0)
    assert install.json("status")["sweep"]["languages"]["de"]["fresh"] == 1800
    with closing(sqlite3.connect(disk / "home" / "trueup.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
