from collections.abc import Iterator
from datetime import date, datetime

import click

from domain.plurals import count
from domain.spend.values import label
from trueup.app.attention import history
from trueup.app.status import ShopStatus, SpendStatus, SweepStatus, status
from trueup.cli.terminal import json_option, print_attention, print_json, print_lines, print_table
from trueup.cli.wiring import ledger_services

DAYS_SHOWN = 7
HISTORY = ("code", "message", "since", "until")
COLUMNS = ("due", "fresh", "review", "stale", "missing", "unknown")


@click.command()
@click.option("--history", "with_history", is_flag=True, help="List what needed attention before.")
@json_option
def command(with_history: bool, as_json: bool) -> None:
    found = status(services := ledger_services())
    if not found.workers:
        history.remember_if_possible(services, found.attention, found.at)
    past = history.past(services) if with_history else []
    if as_json:
        record = vars(found) | {"attention": [entry.record() for entry in found.attention]}
        ended = [{name: getattr(each, name) for name in HISTORY} for each in past]
        print_json(record | ({"history": ended} if with_history else {}))
        return
    print_attention(found.attention)
    if with_history:
        print_lines(["", "Before:" if past else "Nothing has needed attention before."])
        print_table(
            (f"  {_local(it.since)} to {_local(it.until or found.at)}", it.code, it.message)
            for it in past
        )
        return
    print_lines(["", f"Workers: {found.workers or 'none'}", ""])
    print_lines(_sweep_lines(found.sweep))
    print_lines(f"  Downloading or loading {model}" for model in found.downloading)
    if found.sweep.languages:
        rows = [
            (f"  {language}", *(f"{getattr(counts, name):,}" for name in COLUMNS))
            for language, counts in found.sweep.languages.items()
        ]
        print_table([("", "jobs left", *COLUMNS[1:]), *rows], "<" + ">" * len(COLUMNS))
    if len(found.sweep.kinds) > 1:
        rows = [
            (f"  {kind.label}", *(f"{counts.percent_ready}%" for counts in languages.values()))
            for kind, languages in found.sweep.kinds.items()
        ]
        targets = tuple(found.sweep.languages)
        print_table([("  Ready", *targets), *rows], "<" + ">" * len(targets))
    for name, its in found.shops.items():
        ready = (f"{code} {it.percent_ready}%" for code, it in its.languages.items() if it.fields)
        print_lines(["", f"Shop {name}: {', '.join(ready) or 'nothing'} ready"])
        print_lines(_shop_lines(its.live) if its.live.configured else ())
    if found.shop.configured and not found.shops:
        print_lines(["", "Live shop", *_shop_lines(found.shop)])
    print_lines(["", *_spend_lines(found.spend)])


def _sweep_lines(sweep: SweepStatus) -> Iterator[str]:
    yield "Translation sweep" + ("" if sweep.automatic else " (automatic sweep off)")
    if last := sweep.last_run:
        yield f"  Last tick: {_local(datetime.fromisoformat(last['at']))}, {last['reason']}"
    yield f"  Next tick: {_local(sweep.next_tick_at)}"
    yield "  Jobs: {backlog:,} left, {in_flight:,} in flight, {failing:,} failing".format(
        **vars(sweep)
    )
    if sweep.left_out:
        yield f"  Left out: {', '.join(sweep.left_out)}"
    if sweep.characters_today:
        yield f"  Sent to a paid engine today: {sweep.characters_today:,} characters"
    if sweep.unpublished:
        waiting = count(sweep.unpublished, "field waits", "fields wait")
        yield f"  {waiting} to be published: see `trueup publish`"


def _shop_lines(shop: ShopStatus) -> Iterator[str]:
    yield f"  Last read: {_local(shop.last_read_at)}"
    yield f"  Last full comparison: {_local(shop.last_compared_at)}"


def _spend_lines(spend: SpendStatus) -> Iterator[str]:
    if not spend.networks:
        yield from ("Ad spend", "  Idle: no ad network's variables are set.")
    for network, its in spend.networks.items():
        yield f"Ad spend: {label(network)}" + (" (simulated)" if its.simulated else "")
        yield (
            f"  Pending: {_days(its.pending)}"
            if its.configured
            else "  Idle: its variables are not set."
        )
        for name in ("in_flight", "expired", "lost", "mismatched", "outdated"):
            if days := getattr(its, name):
                yield f"  {name.replace('_', ' ').capitalize()}: {_days(days)}"
        if its.unavailable:
            yield f"  Without an ad product that it refuses: {_days(its.unavailable)}"
        if its.cooldown_until:
            yield f"  Cooling down until {_local(its.cooldown_until)}"
        for account, until in its.accounts_cooling_down.items():
            yield f"  Account {account} is cooling down until {_local(until)}"


def _days(days: list[date]) -> str:
    more = f" and {len(days) - DAYS_SHOWN} more" if len(days) > DAYS_SHOWN else ""
    return ", ".join(map(str, days[:DAYS_SHOWN])) + more or "none"


def _local(moment: datetime | None) -> str:
    return moment.astimezone().isoformat(timespec="seconds") if moment else "none yet"
