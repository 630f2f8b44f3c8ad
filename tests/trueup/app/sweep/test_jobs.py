from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from domain.catalog.resources import Kind, Resource, ShopText, SourceText
from domain.errors import InputError
from domain.field.approving import Approval
from domain.glossary.terms import Term
from domain.sweep.engine import Segment
from tests.corrected_shop import approve
from tests.servers import eventually
from tests.sweep_world import product
from trueup.app.progress import unwatched
from trueup.app.review import selection
from trueup.app.sweep import jobs as translation_jobs
from trueup.app.sweep.drain import Drain
from trueup.app.sweep.engine import assignment
from trueup.app.sweep.estimate import estimate
from trueup.ledger import claims, cooldowns
from trueup.ledger.translation import budget, glossary, jobs
from trueup.ledger.translation.tables import jobs as jobs_table


@pytest.fixture
def german(sweep):
    sweep.set(languages=["de"])
    return sweep


def during_the_first_call(sweep, action):
    def once(_texts):
        sweep.deepl.before_answer = None
        action()

    sweep.deepl.before_answer = once


def shown(entry):
    return entry.state, entry.translation


def many(count):
    return [product(f"p{n}", f"Wool sock number {n + 100}") for n in range(count)]


def test_s20_state_follows_the_trimmed_source(german):
    german.store(product("a", "Wool hat", description=" "))
    assert german.entry("a", field="description") is None
    assert shown(german.entry("a")) == ("missing", None)
    german.sweep()
    german.store(product("a", "  Wool hat\n"))
    assert (shown(german.entry("a")), german.tick().enqueued) == (("fresh", "DE: Wool hat"), 0)
    german.store(product("a", "Felt hat"))
    assert shown(german.entry("a")) == ("stale", "DE: Wool hat")
    german.sweep()
    assert shown(german.entry("a")) == ("fresh", "DE: Felt hat")


def test_s20_a_translation_that_was_already_there_is_not_swept_and_never_overwritten(german):
    had = (ShopText("title", "de", "Wollmütze"),)
    german.store(product("a", "Wool hat", translations=had))
    assert (german.sweep().enqueued, shown(german.entry("a"))) == (0, ("unknown", "Wollmütze"))
    german.store(product("a", "Felt hat", translations=had))
    german.sweep()
    assert shown(german.entry("a")) == ("review", "Wollmütze")
    assert (german.entry("a").suggestion, german.tick().enqueued) == ("DE: Felt hat", 0)


def test_s20_approval_applies_only_to_the_source_that_the_person_saw(german):
    german.set(review="always")
    ids = german.store(product("a", "Wool hat"))
    german.sweep()
    german.store(product("a", "Felt hat"))
    assert approve(german.services, ids, Approval.BY_KEY) == 0
    german.edit("a", "de", "DE: Wool hat", seen="Wool hat")
    assert german.entry("a").state == "review"


def test_a_person_edits_the_german_while_the_source_changes(sweep):
    sweep.store(product("a", "Wool hat"))
    sweep.sweep()
    sweep.store(product("a", "Felt hat"))
    during_the_first_call(sweep, lambda: sweep.edit("a", "de", "Wollmütze", seen="Wool hat"))
    sweep.sweep()
    assert shown(sweep.entry("a", "de")) == ("review", "Wollmütze")
    assert shown(sweep.entry("a", "fr")) == ("fresh", "FR: Felt hat")


def test_a_source_that_changes_during_the_call_is_not_stored_as_fresh(german):
    german.store(product("a", "Steel bottle, 500 ml"))
    during_the_first_call(german, lambda: german.store(product("a", "Steel bottle, 750 ml")))
    german.sweep()
    assert german.entry("a").state == "missing"
    german.sweep()
    assert shown(german.entry("a")) == ("fresh", "DE: Steel bottle, 750 ml")


def test_a_field_that_is_added_during_the_call_stays_due_though_the_same_reading_returns(german):
    def add_a_description():
        german.clock.advance(seconds=1)
        german.store(product("a", description="<p>Warm.</p>"))
        german.store(product("a"))

    german.store(product("a"))
    during_the_first_call(german, add_a_description)
    german.sweep()
    german.sweep()
    assert shown(german.entry("a", field="description")) == ("fresh", "<p>DE: Warm.</p>")


def test_a_run_in_many_languages_fills_its_calls(sweep):
    sweep.set(languages=["de", "fr", "it", "es", "nl"], batch=10, max_in_flight=20)
    with Drain(sweep.services, sweep.settings, sweep.store(*many(20))) as drain:
        drain.run(unwatched)
    assert [len(request["text"]) for request in sweep.deepl.requests] == [10] * 10


def test_a_worker_whose_job_was_taken_over_writes_nothing(german):
    def take_over():
        german.clock.advance(seconds=claims.LEASE.seconds)
        [ids] = german.due_messages()
        with german.write() as connection:
            claims.claim(connection, jobs_table, ids, "another worker", german.clock())

    german.store(product("a"))
    during_the_first_call(german, take_over)
    german.sweep()
    assert (german.entry("a").state, german.jobs()) == ("missing", [("a", "de")])


def test_s11_a_job_ends_after_three_failed_attempts_and_fails_no_other(german):
    german.store(product("good"), product("poison"), product("fine"))
    german.deepl.crash_on = {"poison"}
    german.tick()
    for _ in range(5):
        german.work()
        german.clock.advance(seconds=10)
    assert sum("poison" in str(request) for request in german.deepl.requests) == 3
    assert [german.entry(key).state for key in ("good", "poison", "fine")] == [
        "fresh",
        "missing",
        "fresh",
    ]
    assert (german.jobs(), german.tick().enqueued, german.status()["failing"]) == ([], 0, 1)


def test_s11_a_job_that_keeps_killing_its_worker_ends_too(german):
    german.store(product("a"))
    german.tick()
    for _ in range(3):
        [ids] = german.due_messages()
        with german.write() as connection:
            claims.claim(connection, jobs_table, ids, claims.new_token(), german.clock())
        german.clock.advance(seconds=claims.LEASE.seconds)
    german.work()
    assert (german.jobs(), german.deepl.requests, german.status()["failing"]) == ([], [], 1)


def test_s11_a_refused_item_backs_off_for_longer_each_time_until_its_source_changes(german):
    german.store(*many(7), product("a", "Forbidden words"))
    german.deepl.refuse = {"Forbidden"}
    german.sweep()
    assert (german.jobs(), german.status()["backlog"]) == ([], 1)
    tries = []
    for _ in range(4):
        german.clock.advance(minutes=5)
        tries.append(german.sweep().enqueued)
    assert tries == [1, 0, 1, 0]
    german.store(product("a", "Kinder words"))
    german.sweep()
    assert (german.status()["backlog"], german.status()["failing"]) == (0, 0)


def test_throttling_snoozes_every_job_and_costs_no_attempt(sweep):
    sweep.store(product("a"))
    sweep.deepl.fail_next, sweep.deepl.retry_after = [429] * 5, 60
    sweep.tick()
    for calls in range(1, 6):
        sweep.work()
        assert len(sweep.deepl.requests) == calls
        sweep.clock.advance(seconds=60)
    sweep.work()
    assert (sweep.status()["backlog"], sweep.status()["failing"]) == (0, 0)


def test_a_quota_that_ends_after_60_of_100_segments_leaves_40_for_the_next_run(german):
    german.set(batch=20)
    german.store(*many(100))
    german.deepl.quota = 60 * len("Wool sock number 100")
    assert [german.sweep().reason for _ in range(5)] == ["ok"] * 4 + ["cooling_down"]
    assert (len(german.deepl.texts), german.jobs(), german.status()["failing"]) == (60, [], 0)
    german.deepl.quota = None
    german.clock.advance(minutes=15)
    german.sweep()
    german.sweep()
    assert (len(german.deepl.texts), german.status()["backlog"]) == (100, 0)


def test_a_bad_key_pauses_the_engine_and_costs_neither_attempts_nor_budget(sweep):
    sweep.store(product("a"))
    sweep.deepl.key = "another"
    sweep.sweep()
    with sweep.database.read() as connection:
        assert cooldowns.active(connection, "deepl", sweep.clock()).cause == "credentials"
        assert budget.used(connection, sweep.clock()) == 0
    assert (len(sweep.deepl.requests), sweep.status()["failing"]) == (1, 0)


def test_the_daily_budget_is_exact_under_concurrent_workers_and_renews_each_day(sweep):
    sweep.set(daily_characters=1010, batch=10)
    sweep.store(*many(40))
    sweep.deepl.latency = 0.05
    for _ in range(4):
        sweep.tick()
    messages = [ids[start : start + 7] for ids in sweep.due_messages() for start in range(0, 40, 7)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda ids: translation_jobs.work(sweep.services, ids), messages))
    assert sweep.deepl.characters == sweep.status()["characters_today"] == 1000
    assert (sweep.tick().reason, sweep.status()["backlog"]) == ("budget_reached", 30)
    sweep.clock.advance(days=1)
    assert sweep.tick().reason == "ok"


def test_workers_that_need_one_sentence_at_the_same_moment_pay_for_it_once(german):
    german.store(*(product(key, "The very same words") for key in "abcd"))
    german.deepl.latency = 0.1
    german.services.sleep = lambda duration: german.services.stopping.wait(0.01)
    german.tick()
    [ids] = german.due_messages()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda id_: translation_jobs.work(german.services, [id_]), ids))
    assert (german.deepl.texts, german.status()["backlog"]) == (["The very same words"], 0)


@pytest.mark.parametrize("values", [{"translations_enabled": False}, {"daily_characters": "none"}])
def test_jobs_that_are_already_queued_obey_the_settings(sweep, values):
    sweep.store(product("a"))
    sweep.tick()
    sweep.set(**values)
    sweep.work()
    assert sweep.deepl.requests == []


def test_text_that_fails_a_check_twice_waits_in_review_and_is_not_approved_unread(german):
    ids = german.store(product("a", "Steel bottle, 500 ml"))
    german.deepl.answer = lambda text, _: text.replace("500", "50")
    german.sweep()
    assert shown(german.entry("a")) == ("review", "Steel bottle, 500 ml")
    assert "number" in german.entry("a").note
    assert (len(german.deepl.texts), approve(german.services, ids, Approval.UNREAD)) == (
        2,
        0,
    )


def test_cream_as_a_colour_and_as_a_product_type_are_two_entries_in_the_memory(german):
    senses = (SourceText("option", "Cream", context="color"), SourceText("title", "Cream"))
    german.store(Resource(Kind.PRODUCT, "a", senses), Resource(Kind.PRODUCT, "b", senses))
    german.sweep()
    assert german.deepl.texts == ["Cream", "Cream"]


def test_a_correction_feeds_the_memory(german):
    source = "<p>Wash it cold. Dry it flat.</p>"
    german.store(product("a", description=source))
    german.sweep()
    german.edit("a", "de", "<p>DE: Wash it cold. Liegend trocknen.</p>", source, "description")
    german.store(product("b", description="<p>Dry it flat.</p>"))
    german.sweep()
    assert german.entry("b", field="description").translation == "<p>Liegend trocknen.</p>"


def test_an_edit_that_breaks_the_markup_is_refused(german):
    source = "<p>Wash it cold.</p>"
    german.store(product("a", description=source))
    with pytest.raises(InputError, match="is not in the source"):
        german.edit("a", "de", "<p>Kalt<script>x()</script></p>", source, "description")


def test_changing_a_term_redoes_only_the_machine_text_that_contains_it(sweep):
    sweep.store(
        product("a", "Blue parka"), product("b", "Parkland coats"), product("c", "Red parka")
    )
    sweep.sweep()
    sweep.edit("c", "de", "Roter Parka", seen="Red parka")
    with sweep.write() as connection:
        assert glossary.change(connection, sweep.clock(), [Term("parka", "de", "Anorak")]) == 1
    assert sweep.sweep().enqueued == 1
    assert shown(sweep.entry("a")) == ("fresh", "DE: Blue Anorak")
    assert sweep.entry("c").translation == "Roter Parka"


def test_a_term_that_changes_during_the_call_still_holds(german):
    def add_term():
        with german.write() as connection:
            glossary.change(connection, german.clock(), [Term("parka", "de", "Anorak")])

    german.store(product("a", "Blue parka"))
    during_the_first_call(german, add_term)
    german.sweep()
    german.sweep()
    assert shown(german.entry("a")) == ("fresh", "DE: Blue Anorak")


def test_a_vendor_is_kept_from_the_engine_until_a_person_removes_it(german):
    lamp = product("a", "A lamp by Quiet Owl for reading", vendor="Quiet Owl")
    german.store(lamp)
    german.sweep()
    assert "Quiet Owl" in german.entry("a").translation
    assert "Owl" not in str(german.deepl.texts)
    with german.write() as connection:
        glossary.change(connection, german.clock(), remove=glossary.terms(connection))
    german.store(lamp)
    german.sweep()
    assert "Quiet Owl" in german.deepl.texts[-1]


def test_translating_again_asks_afresh_for_machine_text_alone_at_the_cost_it_showed(sweep):
    ids = sweep.store(product("a", "Wool hat"))
    sweep.sweep()
    sweep.edit("a", "fr", "Bonnet de laine", seen="Wool hat")
    cost = estimate(sweep.services, sweep.settings, sweep.items(), afresh=True)
    sweep.deepl.answer, before = lambda *_: "Wollmütze", sweep.deepl.characters
    selection.translate_again(sweep.services, sweep.settings, ids)
    sweep.work()
    assert [sweep.entry("a", code).translation for code in ("de", "fr")] == [
        "Wollmütze",
        "Bonnet de laine",
    ]
    assert sweep.deepl.characters - before == cost.characters == len("Wool hat")


def test_stop_cancels_jobs_even_in_the_middle_of_a_call(sweep):
    sweep.store(product("a"))
    during_the_first_call(sweep, lambda: selection.stop(sweep.services))
    sweep.sweep()
    with sweep.database.read() as connection:
        assert jobs.in_flight(connection) == 0
    assert (len(sweep.deepl.requests), sweep.tick().reason) == (1, "sweep_disabled")


def test_translating_a_selection_again_and_again_reaches_past_the_batch(german):
    german.set(batch=2)
    ids = german.store(*many(3))
    outcomes = [selection.translate_now(german.services, german.settings, ids) for _ in range(3)]
    assert [outcome.enqueued for outcome in outcomes] == [2, 1, 0]


def test_translating_again_changes_nothing_when_a_gate_refuses_it(german):
    ids = german.store(product("a", "Wool hat"))
    german.sweep()
    german.set(daily_characters=1)
    assert (
        selection.translate_again(german.services, german.settings, ids).reason == "budget_reached"
    )
    assert german.entry("a").state == "fresh"
    german.set(daily_characters=1000)
    german.store(product("b", "Wool hat"))
    german.sweep()
    assert german.deepl.texts == ["Wool hat"]


def test_a_correction_that_the_shop_has_not_had_yet_survives_reading_the_shop(german):
    german.store(product("a", "Wool hat"))
    german.sweep()
    german.edit("a", "de", "Wollmütze", seen="Wool hat")
    uploaded = product("a", "Wool hat", translations=(ShopText("title", "de", "Wollhut"),))
    german.store(uploaded)
    entry = german.entry("a")
    assert (entry.state, entry.translation, entry.suggestion) == (
        "review",
        "Wollmütze",
        "Wollhut",
    )
    german.edit("a", "de", "Wollmütze", seen="Wool hat")
    german.store(uploaded)
    assert (german.entry("a").state, german.entry("a").translation) == ("fresh", "Wollmütze")


def test_calls_are_filled_afresh_when_another_job_has_claimed_some_of_their_texts(german):
    def text(number):
        return f"The wool is of grade {number + 100}."

    description = "".join(f"<p>{text(number)}</p>" for number in range(149))
    german.store(product("a", description=description), product("b"))
    german.tick()
    ((ours, other),) = german.due_messages()
    theirs = {Segment(text(number)): f"DE: {text(number)}" for number in range(0, 149, 2)}
    memory = assignment(german.services, german.settings, "de").memory
    with german.write() as connection:
        claims.claim(connection, jobs_table, [other], "other", german.clock())
        memory.claim(connection, theirs, "other")

    def they_are_answered(_duration):
        with german.write() as connection:
            memory.remember(connection, theirs)

    german.services.sleep = they_are_answered
    translation_jobs.work(german.services, [ours])
    assert [len(request["text"]) for request in german.deepl.requests] == [25, 50]
    assert german.entry("a", field="description").state == "fresh"


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_calls_go_on_while_another_process_stores_text(german):
    description = "".join(f"<p>The wool is of grade {number}.</p>" for number in range(100, 160))
    german.store(product("a", description=description))
    german.tick()
    (ids,) = german.due_messages()
    with ThreadPoolExecutor(1) as worker, ExitStack() as storing:
        during_the_first_call(german, lambda: storing.enter_context(german.write()))
        working = worker.submit(translation_jobs.work, german.services, ids)
        eventually(lambda: len(german.deepl.requests) == 2)
        storing.close()  # which fails if the calls had to wait until the server cut it off
        working.result()
    assert german.entry("a", field="description").state == "fresh"


def test_a_segment_claimed_by_a_killed_process_is_free_once_its_lease_ends(german):
    german.store(product("a", "Wool hat"), product("b", "Wool hat"))
    german.tick()
    ((killed, other),) = german.due_messages()
    with german.write() as connection:
        claims.claim(connection, jobs_table, [killed], "killed", german.clock())
        memory = assignment(german.services, german.settings, "de").memory
        memory.claim(connection, [Segment("Wool hat")], "killed")
    lease_ends = german.clock() + claims.LEASE

    def sleep(duration):
        assert german.clock() <= lease_ends, "it would wait for ever"
        german.clock.advance(seconds=5)

    german.services.sleep = sleep
    translation_jobs.work(german.services, [other])
    assert (german.entry("b").state, german.clock()) == ("fresh", lease_ends)
