from datetime import timedelta

import httpx
import pytest

from domain.backoff import Backoff
from domain.errors import BadCredentials, Throttled
from domain.settings import FIELDS, NotifySettings
from domain.spend.values import Span
from metrics.exposition import scrape
from tests.monitoring import fetched, run, scraped
from tests.servers import eventually, free_port
from tests.simulated.ads.amazon.profiles import US
from tests.simulated.ads.faults import Fault
from tests.spend_world import ago, world_on_each_database, world_on_sqlite  # noqa: F401
from tests.sweep_world import World, product, services_for
from trueup.app.sweep import tick as sweep
from trueup.config import Environment
from trueup.ledger import cooldowns, counters, heartbeats, settings
from trueup.ledger.database import Topic
from trueup.ledger.translation import sweep_record
from trueup.providers.ads.amazon.session import AdProduct

MINUTE = Backoff(timedelta(minutes=1), timedelta(minutes=1))


@pytest.fixture
def services(database, clock):
    variables = {"trueup_engine": "deepl", "deepl_auth_key": "key"}
    services = services_for(
        Environment(**variables, deepl_server_url=f"http://127.0.0.1:{free_port()}"), clock
    )
    services.database = database
    return services


def write(services, change, *arguments, **options):
    with services.database.write(Topic.TRANSLATION) as connection:
        change(connection, *arguments, **options)


def translate_some(database, clock, deepl, done, left):
    """Store products of two fields each, of which the first are translated into de and fr."""
    shop = World(database, clock, deepl)
    products = [product(f"p{n}", description="<p>It is warm.</p>") for n in range(done + left)]
    shop.store(*products[:done])
    shop.sweep()
    shop.store(*products[done:])


def test_promtool_accepts_a_scrape_of_both_loops(world, clock, deepl):
    translate_some(world.database, clock, deepl, done=2, left=1)
    world.backfill(ago(2), ago(1))
    run("promtool", "check", "metrics", input=scrape(world.services)[0].decode())


def test_the_fixed_names_start_at_zero(services):
    write(services, settings.write, {"languages": ["de", "en"]})
    now = scraped(services)
    zeros = [
        "trueup_spend_backlog",
        "trueup_spend_expired",
        'trueup_provider_cooldown_active{provider="amazon_ads"}',
        'trueup_provider_cooldown_active{provider="deepl"}',
        'trueup_translation_backlog_jobs{language="de"}',
        "trueup_translation_in_flight_jobs",
        "trueup_sweep_next_tick_timestamp_seconds",
        'trueup_sweep_ticks_total{reason="sweep_stalled"}',
        'trueup_translation_characters_total{engine="deepl",origin="memory"}',
    ]
    assert {name: now[name] for name in zeros} == dict.fromkeys(zeros, 0)
    assert 'trueup_translation_backlog_jobs{language="en"}' not in now


def test_the_translation_backlog_is_right_with_no_worker(services, clock, deepl):
    translate_some(services.database, clock, deepl, done=6, left=4)
    write(services, settings.write, {"batch": 3})
    sweep.tick(services, automatic=False)
    now = scraped(services)
    assert now["trueup_workers"] == 0
    assert now['trueup_translation_backlog_jobs{language="fr"}'] == 4
    assert now['trueup_translation_fields{language="fr",state="fresh"}'] == 12
    assert now['trueup_translation_fields{language="fr",state="missing"}'] == 8
    assert now["trueup_translation_in_flight_jobs"] == 6
    assert now['trueup_sweep_ticks_total{reason="ok"}'] == 2
    assert now['trueup_sweep_last_reason{reason="ok"}'] == 1
    assert now["trueup_sweep_last_tick_timestamp_seconds"] == clock().timestamp()


def test_a_worker_that_stops_beating_stops_counting(services, clock):
    write(services, heartbeats.beat, "one", clock())
    assert scraped(services)["trueup_workers"] == 1
    clock.advance(minutes=1)
    assert scraped(services)["trueup_workers"] == 0


def test_durations_come_out_as_a_cumulative_histogram(services):
    write(services, counters.observe, "translation_job_seconds", 0.7, 2)
    write(services, counters.observe, "translation_job_seconds", 10**6)
    now = scraped(services)
    bucket = 'trueup_translation_job_seconds_bucket{{le="{}"}}'.format
    assert [now[bucket(bound)] for bound in ("0.5", "1.0", "60.0", "+Inf")] == [0, 2, 2, 3]
    assert now["trueup_translation_job_seconds_count"] == 3
    assert now["trueup_translation_job_seconds_sum"] == 10**6 + 1.4


def test_malformed_settings_are_named_and_break_nothing(services):
    before = scraped(services)
    write(services, settings.write, {key: {"not": ["valid"]} for key in FIELDS})
    changed = {name: value for name, value in scraped(services).items() if before[name] != value}
    assert changed.pop('trueup_attention{code="invalid_setting"}') == 1
    assert len(changed) == len(FIELDS) - len(NotifySettings.__struct_fields__)  # they stop no loop
    assert changed['trueup_setting_invalid{key="lookback_days",loop="spend"}'] == 1


def test_a_budget_of_zero_is_spent_only_once_it_has_stopped_a_tick(services):
    write(services, settings.write, {"languages": ["de"], "daily_characters": 0})
    assert scraped(services)["trueup_translation_budget_spent"] == 0
    sweep.tick(services, automatic=False)
    assert scraped(services)["trueup_translation_budget_spent"] == 1


def test_a_refused_key_needs_a_person_until_the_engine_is_replaced(services, clock):
    needs = 'trueup_provider_needs_person{cause="credentials",provider="deepl"}'
    write(services, settings.write, {"languages": ["de"]})
    write(services, cooldowns.extend, "deepl", BadCredentials("no"), MINUTE, clock())
    clock.advance(hours=1)
    now = scraped(services)
    assert (now[needs], now['trueup_provider_cooldown_active{provider="deepl"}']) == (1, 0)
    write(services, sweep_record.update, engines={"de": "local (google-t5/t5-small)"})
    assert scraped(services)[needs] == 0


def test_an_engine_of_a_language_that_was_dropped_is_not_in_use(services, clock):
    write(services, settings.write, {"languages": ["de"]})
    write(services, sweep_record.update, engines={"de": "local (t5)", "fr": "deepl"})
    write(services, cooldowns.extend, "deepl", BadCredentials("no"), MINUTE, clock())
    now = scraped(services)
    assert now['trueup_provider_needs_person{cause="credentials",provider="deepl"}'] == 0


def test_failing_time_stops_growing_when_the_cooldown_ends(services, clock):
    throttled = Throttled("slow down", timedelta(minutes=10))
    write(services, cooldowns.extend, "deepl", throttled, MINUTE, clock())
    for seconds in (360, 600, 600):
        clock.advance(minutes=6)
        assert scraped(services)['trueup_provider_failing_seconds{provider="deepl"}'] == seconds


def test_a10_the_spend_backlog_is_a_gauge_and_its_days_expire(either_world):
    world = either_world
    world.faults.add(Fault.FAIL, day=ago(7))
    world.heal()
    world.work()
    now = scraped(world.services)
    assert (now["trueup_spend_backlog"], now["trueup_spend_overdue"]) == (7, 1)
    assert now['trueup_spend_reports_total{outcome="failed"}'] == 6
    world.clock.time += timedelta(
        seconds=now["trueup_spend_next_expiry_timestamp_seconds"] - world.clock().timestamp() - 1
    )
    assert scraped(world.services)["trueup_spend_expired"] == 0
    world.clock.advance(seconds=2)
    assert scraped(world.services)["trueup_spend_expired"] == 1


def test_spend_is_summed_by_currency_and_labelled_as_simulated(either_world):
    either_world.backfill(ago(9), ago(1))
    costs = either_world.advertiser.costs(Span(ago(7), ago(1)))
    week = sum(cost for key, cost in costs.items() if key[1:] == (US.id, AdProduct.BRANDS))
    labels = 'ad_product="SPONSORED_BRANDS",currency="USD",network="amazon_ads",period="7d"'
    labels += ',simulated="true"'
    assert scraped(either_world.services)[f"trueup_spend_cost{{{labels}}}"] == float(week)


def test_a_page_without_the_workers_keys_still_knows_that_the_loop_is_configured(world):
    world.hourly()
    page = services_for(Environment(), world.clock)
    page.database = world.database
    assert scraped(page)["trueup_spend_configured"] == 1


@pytest.mark.parametrize("url", ["mysql://shop/db", "sqlite:////dev/null/trueup.db"])
def test_a_database_that_cannot_be_opened_is_down(url):
    now = scraped(services_for(Environment(trueup_database_url=url)))
    assert now == {"trueup_database_up": 0, "trueup_redis_up": 1}


def test_serve_says_that_its_servers_are_down_and_never_that_the_backlog_is_empty(
    install, postgres, redis_server
):
    port, url = free_port(), postgres.new_database()
    down = {"trueup_database_up": 0, "trueup_redis_up": 0}
    postgres.stop()
    redis_server.stop()
    try:
        variables = {"TRUEUP_DATABASE_URL": url, "TRUEUP_REDIS_URL": redis_server.url}
        install.start("trueup", "serve", "--port", port, **variables)
        assert eventually(lambda: fetched(port), ignoring=httpx.TransportError) == down
    finally:
        postgres.start()
        redis_server.start()
    now = fetched(port, timeout=60)
    assert [now[name] for name in (*down, "trueup_spend_backlog")] == [1, 1, 0]
