"""The sweep's dashboard, and those of its panels that the overview shows too."""

from grafana_foundation_sdk.builders.dashboard import Dashboard

from grafana.panels import BAD, BEHIND, GOOD, PLAIN, Panel, bars, board, graph, names, stat

BACKLOG = "(sum(trueup_translation_backlog_jobs) or 0 * sum(trueup_sweep_active))"
WORKABLE = f"({BACKLOG} - sum(trueup_translation_failing_jobs))"
ENGINES = '{provider=~"local|deepl|openai"}'
SHOPS = '{provider=~"shopify|sql"}'


def now() -> list[Panel]:
    return [_jobs_left(), _done_in(), _failing(), _in_review(), _last_tick(), _next_tick()]


def _jobs_left() -> Panel:
    meaning = "A job is one resource, such as a product, in one language."
    return stat("Jobs left", meaning, BACKLOG, color=GOOD, from_one=BEHIND)


def _done_in() -> Panel:
    pace = 'sum(rate(trueup_translation_jobs_total{outcome="done"}[5m]))'
    each_tick = (
        "clamp_max(sum(trueup_sweep_batch) * count(trueup_translation_backlog_jobs),"
        " scalar(trueup_sweep_max_in_flight_jobs))"
    )
    by_ticks = f"ceil({WORKABLE} / ({each_tick} > 0)) * sum(trueup_sweep_interval_seconds)"
    paced = "sum(trueup_sweep_active) - sum(trueup_sweep_catch_up) == 1"
    return stat(
        "Translated in",
        "An estimate, without the failing jobs: at the last five minutes' pace or, with catch_up"
        " off, at one batch an interval. It does not foresee the daily budget running out.",
        f"{WORKABLE} == 0 or ({by_ticks} and {paced}) or {WORKABLE} / ({pace} > 0)"
        f" or 0 * {WORKABLE} - 1",
        unit="s",
        words={0: ("Done", GOOD), -1: ("Not moving", BAD)},
    )


def _failing() -> Panel:
    meaning = "Their last try ended badly. They back off, and hold nothing else up."
    return stat(
        "Failing jobs", meaning, "trueup_translation_failing_jobs", color=GOOD, from_one=BAD
    )


def _in_review() -> Panel:
    query = 'sum(trueup_translation_fields{state="review"}) or 0 * sum(trueup_sweep_active)'
    return stat("Fields in review", "They wait for a person, and reach no shop.", query)


def _last_tick() -> Panel:
    reasons = (
        '0 * (trueup_sweep_last_reason{reason=~"ok|ceiling_reached"} == 1)'
        " or trueup_sweep_last_reason == 1"
    )
    return names("Last tick", "The reason that it gave.", {"{{reason}}": reasons}, width=4)


def _next_tick() -> Panel:
    return stat(
        "Next tick",
        "A time in the past means that no worker has taken it.",
        "trueup_sweep_next_tick_timestamp_seconds * 1000",
        unit="dateTimeFromNow",
        words={0: ("None yet", PLAIN)},
    )


def backlog(width: int) -> Panel:
    queries = {"{{language}}": "trueup_translation_backlog_jobs"}
    return graph("Translation backlog", "Jobs left, by language.", queries, width=width)


def build() -> Dashboard:
    translated = 'trueup_translation_fields{state=~"fresh|unknown"}'
    return board(
        "trueup-translation",
        "trueup / Translation",
        {
            "Now": now(),
            "Catalog": [
                bars(
                    "Coverage",
                    "Fields whose translation is fresh or came with the catalog.",
                    {
                        "{{language}}": f"sum by (language) ({translated})"
                        " / clamp_min(sum by (language) (trueup_translation_fields), 1)"
                    },
                    unit="percentunit",
                ),
                bars(
                    "Waiting for a person",
                    "Fields in review, by language.",
                    {"{{language}}": 'trueup_translation_fields{state="review"}'},
                ),
                graph(
                    "Fields by state",
                    "Over all languages.",
                    {"{{state}}": "sum by (state) (trueup_translation_fields)"},
                ),
            ],
            "Sweep": _sweep(),
            "Engine": _engine(),
            "Live shop": _shop(),
        },
    )


def _sweep() -> list[Panel]:
    return [
        backlog(8),
        graph(
            "Oldest job's wait",
            "Failing jobs count.",
            {"wait": "trueup_translation_backlog_age_seconds"},
            unit="s",
        ),
        graph(
            "Jobs in flight",
            "A tick adds none at the ceiling.",
            {
                "in flight": "trueup_translation_in_flight_jobs",
                "max_in_flight": "trueup_sweep_max_in_flight_jobs",
            },
        ),
        graph(
            "Ticks",
            "In the hour before, by reason.",
            {"{{reason}}": "increase(trueup_sweep_ticks_total[1h])"},
        ),
        graph(
            "Jobs a minute",
            "By outcome.",
            {"{{outcome}}": "60 * rate(trueup_translation_jobs_total[$__rate_interval])"},
        ),
        graph(
            "Time to do a job",
            "The mean over five minutes. Jobs that share an engine call share its time.",
            {
                "mean": "increase(trueup_translation_job_seconds_sum[5m])"
                " / clamp_min(increase(trueup_translation_job_seconds_count[5m]), 1)"
            },
            unit="s",
        ),
    ]


def _engine() -> list[Panel]:
    characters = "rate(trueup_translation_characters_total[$__rate_interval])"
    calls = f"rate(trueup_provider_calls_total{ENGINES}[$__rate_interval])"
    return [
        graph(
            "Characters a minute",
            "Those from memory cost nothing.",
            {"{{origin}}": f"60 * sum by (origin) ({characters})"},
        ),
        graph("Calls a minute", "By result.", {"{{result}}": f"60 * sum by (result) ({calls})"}),
        graph(
            "Daily budget",
            "Characters sent to a paid engine since midnight UTC.",
            {
                "used": "trueup_translation_budget_used_characters",
                "daily_characters": "trueup_translation_budget_characters",
            },
        ),
    ]


def _shop() -> list[Panel]:
    calls = f"rate(trueup_provider_calls_total{SHOPS}[$__rate_interval])"
    return [
        stat(
            "Last read",
            "When a poll of the shop last worked.",
            "trueup_shop_last_read_timestamp_seconds * 1000 + trueup_shop_configured - 1",
            unit="dateTimeFromNow",
            words={0: ("Never", BAD), -1: ("No live shop", PLAIN)},
            width=8,
        ).height(8),
        graph(
            "Waiting to be published",
            "Nothing is written until the publish setting is on.",
            {
                "fields": "sum(trueup_translation_unpublished_fields)",
                "resources whose write failed": "trueup_shop_failing_writes",
            },
        ),
        graph(
            "Shop calls a minute", "By result.", {"{{result}}": f"60 * sum by (result) ({calls})"}
        ),
        graph(
            "Unfinished fields in each shop",
            "Missing, stale, in review or not yet published. Empty unless TRUEUP_SHOPS is set.",
            {"{{shop}}": 'sum by (shop) (trueup_shops_fields{state!~"fresh|unknown"})'},
        ),
        graph(
            "Seconds since each shop was read",
            "Empty unless TRUEUP_SHOPS is set.",
            {"{{shop}}": "time() - (trueup_shops_last_read_timestamp_seconds > 0)"},
        ),
    ]
