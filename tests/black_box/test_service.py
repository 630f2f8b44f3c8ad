"""The running service, through a stop, a wrong clock, a restore and a missing scheduler."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from threading import Event

from tests.black_box.operator import SOCKS, clock, in_german, soon, texts
from tests.servers import eventually
from tests.shop_world import SqlOwner


def test_stopping_and_resuming_at_once_pays_for_nothing_twice(install, deepl):
    answer = Event()
    deepl.before_answer = lambda _: answer.wait(60)
    install.run("settings", "languages=de")
    install.run("import", install.catalog(SOCKS))
    page = install.open_page()
    eventually(lambda: deepl.texts)
    page.post("/stop")
    titles = [*SOCKS, "Felt hat"]  # the hat's call shows that the work has resumed
    install.run("import", install.catalog(titles))
    page.post("/resume")
    eventually(lambda: "Felt hat" in deepl.texts)
    answer.set()
    soon(lambda: texts(install.exported()), in_german(titles))
    assert deepl.characters == sum(map(len, titles))


def test_the_ticks_go_on_after_one_with_the_clock_a_year_ahead(install):
    install.run("settings", "languages=de", "interval_minutes=0.02", "catch_up=false")
    install.open_page(**clock(days_ahead=365))
    eventually(lambda: install.sweep_status()["last_run"])
    install.kill(install.service)

    def days_to_the_next_tick():
        due = datetime.fromisoformat(install.sweep_status()["next_tick_at"])
        return round((due - datetime.now(UTC)) / timedelta(days=1))

    install.run("import", install.catalog(["Wool hat"]))
    install.open_page()
    soon(days_to_the_next_tick, 0)
    soon(lambda: texts(install.exported()), in_german(["Wool hat"]))


def copy_database(source, target):
    """Do as sqlite3's `.backup` and `.restore` do."""
    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        old.backup(new)


def test_text_published_since_a_backup_is_still_ours_after_a_restore(install, tmp_path):
    owner = SqlOwner(f"sqlite:///{tmp_path / 'shop.db'}", tmp_path)
    install.variables |= owner.variables
    live, backup = tmp_path / "home" / "trueup.db", tmp_path / "backup.db"

    def follows(title):
        owner.rename(1, title)
        soon(lambda: owner.shown(1), f"DE: {title}")

    owner.add(1, "Wool coat")
    install.run("settings", "languages=de", "publish=true", "interval_minutes=0.02")
    install.open_page()
    follows("Wool coat")
    copy_database(live, backup)
    follows("Silk coat")
    install.kill(install.service)
    copy_database(backup, live)
    install.open_page(**clock(days_ahead=1 / 24))  # by when the backup's leases have run out
    soon(lambda: texts(install.exported()) & in_german(["Wool coat"]), set())
    eventually(lambda: install.sweep_status()["backlog"] == 0)
    follows("Linen coat")


def test_status_names_a_key_that_the_service_finds_refused(install, deepl):
    install.run("settings", "languages=de")
    install.run("import", install.catalog(["Wool hat"]))
    install.open_page(DEEPL_AUTH_KEY="wrong")
    eventually(lambda: deepl.requests)
    soon(lambda: "DEEPL_AUTH_KEY" in install.run("status").stdout, True)


def test_the_doctor_is_not_content_until_the_scheduler_runs(install, redis_server):
    install.variables["TRUEUP_REDIS_URL"] = redis_server.url
    install.start_worker()
    eventually(lambda: install.json("status")["workers"])
    doctor = install.run("doctor", status=None)
    assert (doctor.returncode, doctor.stdout.splitlines()[-1]) != (0, "All is well.")
    assert "periodiq actors" in doctor.stdout
    install.start("periodiq", "actors")
    soon(lambda: install.run("doctor", status=None).returncode, 0)


def test_the_scheduler_refuses_to_start_without_a_redis_server(install):
    scheduler = install.start("periodiq", "actors")
    soon(scheduler.poll, 2)
    assert "TRUEUP_REDIS_URL" in scheduler.log.read_text()
