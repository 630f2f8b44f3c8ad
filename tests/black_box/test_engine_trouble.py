"""An engine that misbehaves spoils no text, wastes no money and stalls nothing else."""

from tests.black_box.operator import SOCKS, clock, in_german, soon, texts
from tests.servers import eventually

SPEED = 20


def test_nothing_is_kept_from_an_engine_that_echoes(install, deepl):
    deepl.misbehave = "echo"
    echoed = install.translate(install.catalog(SOCKS))
    assert {row["state"] for row in echoed.rows} == {"missing"}
    assert echoed.returncode == 1
    assert "returns texts unchanged" in install.run("status").stdout
    deepl.misbehave = None
    assert texts(install.translate("catalog.csv").rows) == in_german(SOCKS)


def test_what_an_engine_answered_with_nothing_is_redone_once_it_recovers(install, deepl):
    deepl.misbehave = "empty"
    broken = install.translate(install.catalog(SOCKS))
    deepl.misbehave = None
    rows = install.translate("catalog.csv").rows
    assert {row["state"] for row in rows} == {"fresh"}
    assert texts(rows) == in_german(SOCKS)
    assert (broken.returncode, "empty" in broken.stdout) == (1, True)


def test_an_outage_costs_no_budget_and_no_attempts(install, deepl):
    deepl.fail_next = [503] * 4  # more than a job has attempts
    result = install.translate(install.catalog(SOCKS))
    status = install.sweep_status()
    assert (status["characters_today"], status["failing"]) == (deepl.characters, 0)
    assert texts(result.rows) == in_german(SOCKS)


def test_a_proxys_400_is_not_put_down_to_the_texts(install, deepl):
    deepl.misbehave = "proxy_400"
    result = install.translate(install.catalog(SOCKS), "--json")
    assert len(deepl.requests) <= 10
    assert (result.returncode, install.sweep_status()["failing"]) == (1, 0)


def test_a_reply_that_trickles_in_is_given_up_and_asked_for_again(install, deepl):
    deepl.misbehave = "trickle"
    arguments = ("translate", install.catalog(["Wool hat"]), "--to", "de", "--out", "out.jsonl")
    install.start("trueup", *arguments, **clock(speed=SPEED))
    eventually(lambda: deepl.requests)
    try:
        soon(lambda: len(deepl.requests) > 1, True)  # within twenty minutes, by its clock
    finally:
        deepl.misbehave = None


def test_a_language_that_the_engine_lacks_is_named_and_holds_up_no_other(install):
    install.run("settings", "languages=kl,de", "batch=10")
    install.run("import", install.catalog(SOCKS))
    install.open_page()
    soon(lambda: sum(row["state"] == "fresh" for row in install.exported()), len(SOCKS))
    assert "(kl)" in install.run("status").stdout
