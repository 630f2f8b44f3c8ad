"""The ad-spend loop's metrics: which days are behind, how the heal stands, and what was spent."""

from collections.abc import Callable, Iterator
from datetime import datetime

from prometheus_client import Metric

from domain.spend.networks import SpendSetup
from domain.spend.values import DAY, REPORT_OUTCOMES, Span
from metrics.families import Totals, counter, gauge, gauge_by, histogram, timestamp, unix_time
from trueup.app.services import Services
from trueup.app.spend import overview
from trueup.app.status import SpendStatus, SpendSummary

PERIOD_DAYS = (1, 7, 30)
# Each is a gauge for all networks together, and one with `network_` in its name for each.
GAUGES: dict[str, tuple[str, Callable[[SpendSummary], float]]] = {
    "backlog": (
        "Days that are not complete, in the look-back or asked for.",
        lambda its: len(its.pending),
    ),
    "overdue": (
        "The backlog, less what a new install or a backfill is fetching on schedule.",
        lambda its: len(its.overdue),
    ),
    "in_flight": ("Days whose reports are being fetched.", lambda its: len(its.in_flight)),
    "expired": ("Days that left the look-back unfinished.", lambda its: len(its.expired)),
    "expired_in_flight": (
        "Expired days that are being fetched.",
        lambda its: len({*its.expired} & {*its.in_flight}),
    ),
    "lost": ("Unfinished days that the network no longer keeps.", lambda its: len(its.lost)),
    "mismatched": (
        "Days whose stored spend a later report left out.",
        lambda its: len(its.mismatched),
    ),
    "next_expiry_timestamp_seconds": (
        "When the oldest overdue day expires; 0 if there is none.",
        lambda its: unix_time(its.next_overdue_expiry),
    ),
    "configured": ("1 if there are credentials.", lambda its: its.configured),
    "simulated": ("1 if an ad account is a simulated one.", lambda its: its.simulated),
}


def state(services: Services, status: SpendStatus, *, money: bool) -> Iterator[Metric]:
    setup = overview.setup(services)
    for name, (meaning, value) in GAUGES.items():
        yield gauge(f"spend_{name}", meaning, value(status))
        rows = ((network, value(its)) for network, its in status.networks.items())
        yield gauge_by(f"spend_network_{name}", meaning, "network", rows)
    warning = status.backlog_warning_days
    yield gauge("spend_backlog_warning", "The backlog_warning_days setting.", warning)
    yield gauge("spend_heal_span", "The heal_span_days setting.", setup.settings.heal_span_days)
    yield timestamp("heal_last_pass", "When the last heal pass ran", _last_pass(status))
    yield gauge_by(
        "heal_network_last_pass_timestamp_seconds",
        "When the network's last heal pass ran; 0 if there is none.",
        "network",
        ((name, unix_time(_last_pass(its))) for name, its in status.networks.items()),
    )
    if money:
        yield _cost(services, setup)


def work(totals: Totals) -> Iterator[Metric]:
    yield counter(totals, "heal_passes", "Heal passes, each for one network.")
    yield counter(totals, "spend_reports", "Reports, by how they ended.", outcome=REPORT_OUTCOMES)
    yield histogram(totals, "spend_report_seconds", "From asking for a report to storing it.")


def _last_pass(its: SpendSummary) -> datetime | None:
    return its.last_pass.at if its.last_pass else None


def _cost(services: Services, setup: SpendSetup) -> Metric:
    """A part that has nothing stored in a period has no series: it is unknown, not zero."""
    yesterday = setup.clock.yesterday
    periods = {f"{days}d": Span(yesterday - (days - 1) * DAY, yesterday) for days in PERIOD_DAYS}
    simulated = {account.network for account in setup.accounts if account.simulated}
    rows = (
        (network, currency, part, period, "true" if network in simulated else "false", float(cost))
        for period, span in periods.items()
        for (network, currency, part), cost in overview.costs(services, span).items()
    )
    return gauge_by(
        "spend_cost",
        "Stored spend in the days that end with yesterday. A missing report adds nothing.",
        "network currency ad_product period simulated",
        sorted(rows),
    )
