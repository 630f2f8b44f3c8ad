import re
from html import unescape

import pytest

from domain.catalog.resources import Origin
from tests.shop_world import SqlOwner
from tests.sweep_world import category
from trueup.app.attention import history
from trueup.app.attention.alert import Alert, Trouble
from trueup.app.shop import watch
from trueup.app.sweep import cost
from trueup.ledger.database import Topic
from trueup.ledger.heartbeats import EngineReport
from trueup.ledger.translation import catalog, jobs, sweep_record


def test_s3_opening_the_page_starts_the_chain(site, clock):
    assert site.read(sweep_record.next_tick_at) is None
    assert "Choose your languages" in site.get("/")
    assert site.read(sweep_record.next_tick_at) == clock()


def test_a_sweep_that_stops_says_why_and_what_to_do(site):
    answer = site.post("/sweep")
    assert "Nothing was started. There is no language" in answer
    assert "Set languages, for example to de,fr." in answer
    site.set(languages="de")
    later = site.get("/")
    assert "Nothing was started" not in later
    assert "Set languages" not in later


def test_a_providers_words_stay_text_and_commands_become_code(site):
    with site.database.write(Topic.TRANSLATION) as connection:
        sweep_record.update(connection, source_problem="<img src=x> is not writable")
    page = site.post("/sweep")
    assert "<img src=x" not in page
    assert "&lt;img src=x&gt; is not writable" in page
    assert "<code>trueup doctor</code>" in page


def test_stop_cancels_the_jobs_and_pauses_the_sweep(site):
    site.set(languages="de,fr")
    site.stock("mug", "Mug")
    site.post("/sweep")
    stopped = site.post("/stop")
    assert "Cancelled 2 unfinished jobs" in stopped
    assert "Automatic sweep: off (manual only)" in stopped
    assert site.read(jobs.in_flight) == 0
    assert "Automatic sweep: on" in site.post("/resume")


def test_time_left_follows_the_measured_rate(site, clock):
    site.set(languages="de", batch="2")
    for number in range(12):
        site.stock(f"mug-{number}", "Mug")
    site.beat()
    assert "measuring the rate" in site.get("/")
    site.translate()
    clock.advance(minutes=1)
    site.beat()
    page = site.get("/")
    assert "<b>5 minutes</b><small>at 2 jobs a minute" in page


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"daily_characters": "3"}, "character budget is spent"),
        ({"translations_enabled": "false"}, "Translation is switched off"),
    ],
)
def test_work_held_up_since_the_last_tick_says_why_and_promises_no_time(site, clock, change, why):
    site.set(languages="de", batch="1")
    site.stock("mug", "Mug")
    site.stock("lamp", "Lamp")
    site.get("/")
    site.translate()
    clock.advance(minutes=1)
    site.beat()
    assert "job a minute" in site.get("/")
    site.set(**change)
    page = site.get("/")
    assert why in page
    assert "<dt>Time left</dt><dd><b>Paused</b>" in page


def test_no_time_is_promised_while_the_only_language_is_paused(site, deepl):
    site.set(languages="de")
    site.stock("mug", "Blue mug")
    deepl.misbehave = "echo"
    site.translate()
    site.beat()
    page = site.get("/")
    assert "German (de) is paused" in page
    assert "<dt>Time left</dt><dd><b>Paused</b>" in page


def test_a_write_that_the_shop_refuses_links_to_its_product(site, clock, tmp_path):
    owner = SqlOwner(f"sqlite:///{tmp_path / 'shop.db'}", tmp_path)
    owner.add(40, "An unwelcome mat")
    site.client = site.serve(**{name.lower(): value for name, value in owner.variables.items()})
    site.set(languages="de", publish="true")
    site.translate()
    clock.advance(minutes=1)
    watch.watch(site.services)
    page = site.get("/")
    assert "They are being written" not in page
    address = re.search(r'href="([^"]+)">Product 40</a>: .*unwelcome', page)[1]
    assert "DE: An unwelcome mat" in site.get(unescape(address))


def test_without_catch_up_the_ticks_set_the_time_and_nothing_promises_sooner(site):
    site.set(languages="de", batch="1", max_in_flight="1", catch_up="false")
    assert "starts by itself" not in site.get("/")
    for number in range(10):
        site.stock(f"mug-{number}", "Mug")
    site.beat()
    assert "<b>10 hours</b><small>one batch a tick" in site.get("/")
    site.post("/sweep")
    assert "A later tick starts more" in site.post("/sweep")


def test_time_left_foresees_the_daily_budget(site):
    site.set(languages="de", batch="1", daily_characters="10")
    for letter in "abcdefghijklmnopqrstu":
        site.stock(letter, f"Mug {letter}")
    site.beat()
    site.translate()
    assert re.search(r"<b>(9|10) days</b><small>paced by the daily budget", site.get("/"))


def test_a_catalog_of_drafts_is_not_called_ready(site):
    site.set(languages="de")
    with site.database.write(Topic.TRANSLATION) as connection:
        catalog.store(connection, Origin.PLAIN_CSV, [category("Mugs")], site.clock())
    site.stock("mug", "Mug", status="draft")
    site.translate()
    page = site.get("/")
    assert "No product is translated. Left out: 1 draft product." in page
    assert "100%</b> ready" not in page
    site.stock("lamp", "Lamp", status="unlisted")
    site.translate()
    page = site.get("/")
    assert "Left out: 1 draft product." in page
    assert "100%</b> ready" in page


def test_a_spent_quota_has_a_button_and_its_entry_leaves_with_it(site):
    site.set(languages="de")
    site.stock("mug", "Mug")
    site.beat()
    site.deepl.quota = 1
    site.translate()
    assert re.search(r'(?s)data-code="engine_quota_spent".*?action="/retry"', site.get("/"))
    assert 'title="Things that need attention" data-live>1<' in site.get("/glossary")
    site.deepl.quota = None
    site.post("/retry")
    site.translate()
    assert "Needs attention" not in site.get("/")


def test_it_says_that_a_model_is_downloading(site):
    site.set(languages="de")
    site.stock("mug", "Mug")
    site.beat(EngineReport("local", downloading=("opus-mt-en-de",)))
    assert "Downloading opus-mt-en-de" in site.get("/")
    site.beat(EngineReport("local"))
    assert "Downloading" not in site.get("/")


def test_a_pause_says_who_answered_what_and_when_the_next_try_is(site):
    site.set(languages="de")
    site.stock("mug", "Mug")
    site.deepl.fail_next, site.deepl.retry_after = [429], 120
    site.translate()
    site.beat()
    page = site.post("/sweep")
    assert re.search(r"paused: DeepL answered 429.*Trying again at \d\d:\d\d UTC", page)
    assert re.search(r"<b>Paused</b><small>DeepL answered 429.*>in 2 minutes<", page)


def test_a_live_shops_cost_is_known_before_its_first_run(site, tmp_path, monkeypatch):
    owner = SqlOwner(f"sqlite:///{tmp_path / 'shop.db'}", tmp_path)
    for number in range(40, 44):
        owner.add(number, f"A plain mat {number}")
    site.client = site.serve(**{name.lower(): value for name, value in owner.variables.items()})
    assert 'href="/cost/shop"' in site.get("/")
    counted = site.get("/cost/shop?languages=German,French")
    assert "unknown language" in site.get("/cost/shop?languages=elvish", 422).lower()
    monkeypatch.setattr(cost, "QUICK_SAMPLE", 4)
    assert "Extrapolated from 4 jobs" in site.get("/cost/shop?languages=de,fr")
    in_full = cost.of_all_work(site.services, "de,fr")
    assert (site.deepl.requests, site.rows()) == ([], [])
    site.set(languages="de,fr")
    site.translate()
    assert f"<dt>To send</dt><dd><b>{site.deepl.characters}</b>" in counted
    assert in_full.characters == site.deepl.characters


def test_publishing_is_previewed_and_nothing_is_written(site, tmp_path):
    owner = SqlOwner(f"sqlite:///{tmp_path / 'shop.db'}", tmp_path)
    owner.add(40, "A <b>plain</b> mat")
    site.client = site.serve(**{name.lower(): value for name, value in owner.variables.items()})
    site.set(languages="de")
    site.translate()
    assert 'href="/publish"' in site.get("/")
    for _ in range(2):
        assert "<ins>DE: A &lt;b&gt;plain&lt;/b&gt; mat</ins>" in site.get("/publish")


def test_it_says_how_much_waits_to_be_published(site):
    site.set(languages="de")
    site.stock("mug", "Mug", "<p>Holds tea.</p>", Origin.SQL)
    site.translate()
    assert "2 fields to be published" in site.get("/")
    assert len(site.rows("/catalog?state=unpublished")) == 1


def test_the_backlogs_cost_is_what_is_then_sent_or_is_labelled(either_site, monkeypatch):
    site = either_site
    site.set(languages="de,fr")
    for name in ("Red", "Blue", "Green", "Black"):
        site.stock(name, f"{name} mug", "<p>Holds tea.</p>")
    counted = site.get("/cost")
    monkeypatch.setattr(cost, "QUICK_SAMPLE", 4)
    assert "Extrapolated from 4 jobs" in site.get("/cost")
    site.translate()
    assert "Extrapolated" not in counted
    assert f"<dt>To send</dt><dd><b>{site.deepl.characters}</b>" in counted


def test_the_overview_advises_while_nobody_would_be_told(site):
    page = site.get("/")
    assert "trueup would tell nobody" in page
    assert "Needs attention" not in page
    site.client = site.serve(trueup_notify_urls="json://127.0.0.1:1/secret")
    page = site.get("/")
    assert "tell nobody" not in page
    assert "secret" not in page


def test_the_history_page_keeps_what_has_been_mended_as_text(site, clock):
    alert = Alert(Trouble.SHOP_WRITES_FAILING, "The shop refuses <b>socks</b>\0.", "Edit it.")
    history.remember(site.services, [alert], clock())
    assert "socks" not in site.get("/history")
    clock.advance(hours=3)
    history.remember(site.services, [], clock())
    page = site.get("/history")
    assert "&lt;b&gt;socks" in page
    assert "for 3 hours" in page


def test_no_time_is_promised_for_a_language_that_the_engine_cannot_do(site):
    site.set(languages="de,kl")
    site.stock("mug", "A mug")
    site.translate()
    site.beat(EngineReport("deepl", unsupported={"kl": "DeepL cannot translate into it"}))
    assert "<b>Paused</b><small>the list above says why" in site.get("/")
