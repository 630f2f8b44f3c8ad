import re
from datetime import timedelta
from html import unescape

import pytest

from domain.settings import FIELDS
from trueup.app.settings import current
from trueup.ledger import settings as settings_table
from trueup.ledger.database import Topic
from trueup.ledger.translation import sweep_record
from trueup.web.setting_words import SECTIONS


def test_every_setting_is_on_the_form():
    assert sorted(key for words in SECTIONS.values() for key in words) == sorted(FIELDS)


def test_s4_saving_moves_the_waiting_tick(site, clock):
    site.set(interval_minutes="60")
    form = site.form("/settings")
    form["interval_minutes"] = "5"
    site.post("/settings", form)
    assert site.read(sweep_record.next_tick_at) == clock() + timedelta(minutes=5)


def test_saving_does_not_undo_a_change_made_since_the_form_was_opened(site):
    form = site.form("/settings")
    site.set(sweep_enabled="false", daily_characters="10")
    form["batch"] = "x"
    refused = site.form_in(site.post("/settings", form, 422))
    assert refused["batch"] == "x"
    refused["batch"] = "9"
    site.post("/settings", refused)
    saved, _ = current(site.services)
    assert (saved["batch"], saved["sweep_enabled"], saved["daily_characters"]) == (9, False, 10)


def test_a_malformed_budget_is_named_and_never_saved_as_its_default(site):
    with site.database.write(Topic.TRANSLATION) as connection:
        settings_table.write(connection, {"daily_characters": "1OO", "sweep_enabled": "of"})
    assert "daily_characters: " in site.get("/")
    site.post("/settings", site.form("/settings"))
    assert {problem.key for problem in current(site.services)[1]} == {
        "daily_characters",
        "sweep_enabled",
    }


def test_the_catalog_s_own_language_is_refused_as_the_only_target(site):
    assert "Translate into: the catalog is written in English" in site.post(
        "/settings", {"languages": "en"}, 422
    )
    site.post("/settings", {"languages": "en,de"})


def test_tuning_is_folded_away_until_it_has_a_problem(site):
    shown, advanced = site.get("/settings").split('<details class="card advanced">')
    assert ('name="batch"' in shown, 'name="batch"' in advanced) == (False, True)
    assert '<details class="card advanced" open>' in site.post("/settings", {"batch": "0"}, 422)


def test_review_and_publishing_are_chosen_for_each_language(site):
    site.set(languages="de,fr,es")
    each = {"review": "by language", "review.each": ["de:always", "fr:auto"]}
    form = site.form("/settings").to_dict(flat=False) | {"publish": ["false", "true"]}
    site.post("/settings", form)
    assert current(site.services)[0]["publish"] is True
    site.post("/settings", form | each | {"publish.only": ["fr", "es"]})
    saved, _ = current(site.services)
    assert (saved["review"], saved["publish"]) == ({"de": "always", "fr": "auto"}, ("fr", "es"))
    page = site.get("/settings")
    assert 'value="de:always" selected' in page
    form = site.form_in(page)
    assert "Nothing was changed" in site.post("/settings", form)
    del form["publish.only"]
    site.post("/settings", form)
    assert current(site.services)[0]["publish"] is False


@pytest.mark.parametrize(
    "change",
    [
        {"languages": "de,fr"},
        {"source_language": "fr"},
        {"statuses": "active,draft"},
        {"skip_fields": ""},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_setting_that_starts_a_bill_shows_it_first_and_it_is_true(site, change):
    site.set(languages="de", skip_fields="description")
    site.stock("coat", "Wool coat", "<p>It is warm.</p>")
    site.stock("hat", "Felt hat", status="draft")
    site.translate()
    before, paid = current(site.services), site.deepl.characters
    page = site.post("/settings", change)
    assert (current(site.services), site.deepl.characters) == (before, paid)
    site.post("/settings", change | {"cost_shown": confirmation(page)})
    site.translate()
    assert f"will send {site.deepl.characters - paid} characters to deepl" in page


def confirmation(page):
    return unescape(re.search(r'name="cost_shown" value="(.*?)"', page)[1])


def test_a_cost_that_was_shown_for_other_values_is_no_consent(site):
    site.stock("coat", "Wool coat")
    shown = confirmation(site.post("/settings", {"languages": "de"}))
    assert "2 fields" in site.post("/settings", {"languages": "de,fr", "cost_shown": shown})
    assert current(site.services)[0]["languages"] == ()


def test_a_higher_budget_asks_only_if_work_was_waiting_for_it(site):
    site.set(languages="de,fr", daily_characters="100")
    site.stock("coat", "Wool coat")
    for change in ({"daily_characters": "200"}, {"languages": "de"}, {"daily_characters": "5"}):
        assert "Saved: " in site.post("/settings", change)
    assert "spreads that over 2 days" in site.post("/settings", {"daily_characters": "6"})


def test_the_free_engine_shows_no_cost_and_asks_no_hub(site, monkeypatch):
    site.stock("coat", "Wool coat")
    monkeypatch.setattr(site.services.engine, "paid", False)
    monkeypatch.setattr(site.services.engine, "model_for", lambda _: pytest.fail("it asked"))
    assert "Saved: Translate into." in site.post("/settings", {"languages": "de"})
