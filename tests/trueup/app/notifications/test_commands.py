"""As an operator has it: real processes, a real SMTP server and a webhook."""

import pytest

from tests.hurrying import hurry
from tests.servers import eventually, free_port

BROKEN = "trueup needs attention: engine key refused"
WAITS = (
    "domain.incidents:GATHER",
    "domain.incidents:SETTLE",
    "trueup.app.notifications.lookout:LOOK_EVERY",
    "trueup.app.notifications.lookout:STEADY_SECONDS",
    "trueup.app.notifications.delivery:EVERY",
)


@pytest.fixture(autouse=True)
def migrated(install):
    install.copy_a_ledger()


def test_notify_tries_each_address_and_fails_if_one_does(install, hook, mailbox):
    assert "TRUEUP_NOTIFY_URLS" in install.run("notify", "--test", status=1).stderr
    install.variables["TRUEUP_NOTIFY_URLS"] = f"{hook.address} {mailbox.address}"
    install.run("notify", "--test")
    assert hook.titles == mailbox.titles == ["trueup: a test message"]
    hook.status = 404
    done = install.run("notify", "--digest", status=1)
    assert done.stdout == "Address 1: the JSON service answered 404.\nAddress 2: sent.\n"
    assert done.stderr == ""
    mistyped = install.run("notify", "--test", status=1, TRUEUP_NOTIFY_URLS="jsno://h/hook-token")
    assert "hook-token" not in mistyped.stdout + mistyped.stderr
    assert "Nothing went wrong." in mailbox.received[1].get_content()


def test_doctor_advises_while_nobody_would_be_told_and_sends_nothing(install, hook):
    def finding(status=0, **variables):
        return install.json("doctor", "notify", status=status, **variables)["checks"]["notify"]

    assert finding()["status"] == "note"
    both = {"TRUEUP_NOTIFY_URLS": hook.address, "TRUEUP_HEARTBEAT_URL": f"{hook.url}/ping"}
    assert finding(**both)["status"] == "ok"
    wrong = finding(1, TRUEUP_NOTIFY_URLS=f"{hook.address} slak://hook-token")
    assert wrong["detail"].startswith("address 2 in TRUEUP_NOTIFY_URLS")
    assert "TRUEUP_HEARTBEAT_URL" in finding(1, TRUEUP_HEARTBEAT_URL="ping.example/a")["detail"]
    assert not hook.called.is_set()


def test_status_remembers_even_with_no_service(install):
    (install.folder / "shop.csv").write_text("id,title\n1,Wool coat\n")
    install.run("import", "shop.csv")
    install.run("settings", "languages=de")
    [entry] = install.json("status")["attention"]
    assert install.json("status")["attention"] == [entry]
    install.run("settings", "languages=")
    [past] = install.json("status", "--history")["history"]
    assert (past["code"], past["since"]) == ("no_worker", entry["since"])
    assert past["until"] > past["since"]
    assert "no_worker  Text is waiting" in install.run("status", "--history").stdout


@pytest.mark.parametrize("workers", [0, 3], ids=["run", "three workers on postgresql"])
def test_a_refused_key_gives_one_message_and_its_repair_another(
    install, request, deepl, hook, mailbox, workers
):
    install.variables |= deepl.variables | {
        "TRUEUP_NOTIFY_URLS": f"{hook.address} {mailbox.address}",
        "TRUEUP_HEARTBEAT_URL": f"{hook.url}/ping",
    }
    if workers:
        install.variables["TRUEUP_DATABASE_URL"] = request.getfixturevalue(
            "postgres"
        ).new_database()
        install.variables["TRUEUP_REDIS_URL"] = request.getfixturevalue("redis_server").url
    (install.folder / "shop.csv").write_text("id,title\n1,Wool coat\n")
    install.run("import", "shop.csv")
    install.run("settings", "languages=de,fr", "notify_after_minutes=600", "digest=off")
    hurry(install, *WAITS)
    key, deepl.key = deepl.key, "another"
    if workers:
        install.start("periodiq", "actors")
        for _ in range(workers):
            install.start_worker(threads=2)
    else:
        install.start("trueup", "run", "--port", free_port())

    def has_started():
        """However slowly it does, what is listed on the way must not be told."""
        codes = [entry["code"] for entry in install.json("status")["attention"]]
        return codes == ["engine_key_refused"]

    eventually(lambda: hook.pings and has_started())
    install.run("settings", "notify_after_minutes=0")
    eventually(lambda: hook.titles and mailbox.titles)
    deepl.key = key
    install.run("retry")
    eventually(lambda: hook.titles[1:] and mailbox.titles[1:])
    assert hook.titles == mailbox.titles == [BROKEN, "trueup mended: engine key refused"]
    assert not [each for each in install.processes if "hook-token" in each.log.read_text()]


def test_the_page_alone_says_that_no_worker_is_running(install, hook, redis_server):
    install.variables |= {"TRUEUP_NOTIFY_URLS": hook.address, "TRUEUP_REDIS_URL": redis_server.url}
    install.run("settings", "notify_after_minutes=0", "digest=off")
    hurry(install, *WAITS)
    install.start("trueup", "serve", "--port", port := free_port())
    assert eventually(lambda: hook.titles) == ["trueup needs attention: no worker"]
    assert hook.received[0]["message"].endswith(f"http://127.0.0.1:{port}")
