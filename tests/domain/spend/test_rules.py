"""The pure rules of ad spend, with no database and no server."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.errors import InputError
from domain.settings import SpendSettings
from domain.spend import requests
from domain.spend.accounts import AdAccount, PartTerms
from domain.spend.backlog import Backlog
from domain.spend.days import Calendar, Covered, Day, DayState, SpendClock, merged
from domain.spend.networks import NetworkRecord
from domain.spend.source import ReportRequest
from domain.spend.values import DAY, PartState, ReportState, Span, SpendReport, Trigger, in_runs

TODAY = date(2027, 1, 15)
NOON = datetime(2027, 1, 15, 12, tzinfo=UTC)
TERMS = (PartTerms("MAIN", 90, 31, 3), PartTerms("EXTRA", 60, 31, 3, optional=True))
SHOP = AdAccount("some_ads", "1", "Shop", "EUR", "UTC", TERMS, first_day=TODAY - 20 * DAY)
MAIN, EXTRA = SHOP.terms
STORED = Covered(PartState.STORED, NOON - DAY)
WHOLE = {MAIN: STORED, EXTRA: STORED}
REFUSED = STORED._replace(coverage=PartState.UNAVAILABLE)


def ago(days):
    return TODAY - days * DAY


def calendar(*accounts, now=NOON):
    accounts = accounts or (SHOP,)
    return Calendar("some_ads", SpendClock.of(SpendSettings(), accounts, now), ago(20), accounts)


def report(state, day, part=MAIN, at=NOON):
    return SpendReport(1, (part,), Span(day, day), Trigger.HEAL, state, at, finished_at=at)


def backlog(holes=(), reports=(), asked=(), had=None, dates=None, **settings):
    """Fifty whole days, but for the `holes`, which have nothing."""
    dates = dates or calendar()
    days = [
        dates.day(
            day,
            {} if day in holes else (had or {}).get(day, WHOLE),
            [each for each in reports if day in each.span],
            asked=day in asked,
        )
        for day in Span(ago(50), ago(1))
    ]
    return Backlog(
        SpendSettings(**settings), dates, days, NetworkRecord("some_ads", True, NOON - 13 * DAY)
    )


def spans(wanted):
    return {request.part: request.span for request in wanted}


@pytest.mark.parametrize(
    ("back", "had", "state"),
    [
        (2, WHOLE, "complete"),
        (2, {MAIN: STORED, EXTRA: STORED._replace(provisional=True)}, "provisional"),
        (2, {MAIN: STORED, EXTRA: STORED._replace(requested_at=NOON + 365 * DAY)}, "provisional"),
        (2, {MAIN: STORED}, "missing"),
        (2, {MAIN: STORED, EXTRA: REFUSED}, "complete"),
        (2, {MAIN: REFUSED, EXTRA: STORED}, "missing"),
        (2, {MAIN: STORED._replace(coverage=PartState.PARTIAL), EXTRA: STORED}, "missing"),
        (0, {}, "not_due"),
        (8, {}, "expired"),
        (21, {}, "untracked"),
        (61, {MAIN: STORED}, "lost"),
        (61, {}, "untracked"),
    ],
)
def test_a3_a6_a_days_state_follows_from_its_parts(back, had, state):
    assert calendar().day(ago(back), had, [], asked=False).state == state


@pytest.mark.parametrize(
    ("hour", "nightly", "newest"), [(2, False, 2), (3, True, 2), (5, True, 2), (6, False, 1)]
)
def test_a1_a7_yesterday_is_the_nightlys_until_six(hour, nightly, newest):
    clock = calendar(now=NOON.replace(hour=hour)).clock
    assert (clock.nightly_hours, clock.eligible) == (nightly, Span(ago(7), ago(newest)))


def test_the_account_whose_day_ends_last_sets_the_clock():
    accounts = [replace(SHOP, timezone=zone) for zone in ("Asia/Tokyo", "America/Toronto", "UTC")]
    assert str(calendar(*accounts).clock.zone) == "America/Toronto"


def test_a_later_account_counts_for_an_older_day_only_once_that_is_asked_for_or_begun():
    dates = calendar(SHOP, replace(SHOP, id="2", first_day=ago(7)))
    begun = {dates.accounts[1].required_parts[0]: Covered(PartState.PARTIAL, NOON)}

    def required(back, had=(), asked=False):
        return len(dates.day(ago(back), dict(had), (), asked=asked).missing)

    assert [required(7), required(8)] == [4, 2]
    assert required(8, asked=True) == required(8, begun) == 4


def test_a8_a9_the_heal_takes_the_oldest_day_that_is_neither_in_flight_nor_backing_off():
    reports = [report(ReportState.GENERATING, ago(6))]
    reports += [report(ReportState.FAILED, ago(5), part) for part in (MAIN, EXTRA)]
    behind = backlog({ago(9), ago(6), ago(5), ago(4), ago(3)}, reports)
    assert (behind.pending, behind.expired) == (list(Span(ago(6), ago(3))), [ago(9)])
    assert spans(requests.heal(behind)) == dict.fromkeys((MAIN, EXTRA), Span(ago(4), ago(4)))


def test_a_part_that_backs_off_holds_up_no_other_part_of_its_day():
    behind = backlog({ago(5)}, [report(ReportState.FAILED, ago(5))])
    assert list(spans(requests.heal(behind))) == [EXTRA]


def test_a_back_off_that_a_wrong_clock_set_is_over():
    failed = replace(report(ReportState.FAILED, ago(5)), finished_at=NOON + 365 * DAY)
    assert MAIN in spans(requests.heal(backlog({ago(5)}, [failed])))


def test_days_that_were_asked_for_are_pending_and_healed_together():
    days = set(Span(ago(45), ago(10)))
    behind = backlog(days, asked=days)
    assert (behind.pending, behind.expired) == (sorted(days), [])
    assert spans(requests.heal(behind))[MAIN] == Span(ago(45), ago(15))


@pytest.mark.parametrize("asked", [False, True])
def test_a_failed_refetch_leaves_a_day_whole_but_outdated_until_it_is_fetched_again(asked):
    failed = report(ReportState.FAILED, ago(18), at=NOON - timedelta(hours=2))
    behind = backlog(reports=[failed], asked={ago(18)} if asked else ())
    assert (behind.pending, behind.outdated) == ([], [ago(18)])
    assert spans(requests.heal(behind)) == ({MAIN: Span(ago(18), ago(18))} if asked else {})
    assert spans(requests.nightly(behind))[MAIN].first == ago(14 if asked else 18)


def test_a1_the_nightly_covers_the_setting_the_time_to_settle_and_what_a_missed_night_left():
    assert spans(requests.nightly(backlog()))[MAIN] == Span(ago(14), ago(1))
    assert spans(requests.nightly(backlog(restate_days=1)))[MAIN] == Span(ago(4), ago(1))
    left = {ago(19): WHOLE | {MAIN: STORED._replace(provisional=True)}}
    assert [span.first for span in spans(requests.nightly(backlog(had=left))).values()] == [
        ago(19),
        ago(14),
    ]


def test_an_account_that_cannot_be_read_is_not_asked_and_its_days_stay_open():
    behind = backlog(dates=calendar(SHOP, replace(SHOP, id="2", problem="it is closed")))
    assert (len(behind.pending), requests.heal(behind)) == (7, [])
    assert list(spans(requests.nightly(behind))) == [MAIN, EXTRA]


@given(st.integers(1, 200), st.integers(1, 90), st.booleans())
def test_a_backfill_asks_once_for_each_day_that_is_kept(length, back, shared):
    terms = (
        tuple(replace(each, kept_days=90, shared_report="all") for each in TERMS)
        if shared
        else TERMS
    )
    dates = calendar(*(replace(SHOP, id=id, parts=terms) for id in "12"))
    span = Span(ago(back + length - 1), ago(back))
    wanted = requests.backfill(span, [dates])
    covered = [(part, day) for each in wanted for part in each.parts for day in each.span]
    kept = [(part, day) for part in dates.terms for day in span.since(dates.oldest_kept(part))]
    assert sorted(covered) == sorted(kept)
    assert all(len(each.span) <= 31 and len(each.parts) == (4 if shared else 1) for each in wanted)


@pytest.mark.parametrize(
    ("first", "last", "words"), [(1, 0, "not ended"), (99, 91, "retention"), (1, 2, "reversed")]
)
def test_a_backfill_that_could_fetch_nothing_is_refused(first, last, words):
    with pytest.raises(InputError, match=words):
        requests.backfill(Span(ago(first), ago(last)), [calendar()])


@given(st.integers(2, 9), st.integers(2, 9))
def test_the_halves_of_a_request_cover_it_exactly(days, count):
    accounts = tuple(replace(SHOP, id=str(number)) for number in range(count))
    whole = ReportRequest(tuple(calendar(*accounts).terms), Span(ago(days), ago(1)), accounts)
    for first, second in (whole.halves_by_day(), whole.halves_by_account()):
        covered = [
            (part, day) for half in (first, second) for part in half.parts for day in half.span
        ]
        assert sorted(covered) == sorted((part, day) for part in whole.parts for day in whole.span)


def test_a_date_is_as_whole_as_its_worst_network():
    for worse in DayState:
        assert merged([Day(TODAY, DayState.COMPLETE), Day(TODAY, worse)]).state is worse


def test_neighbouring_days_are_written_as_runs():
    assert in_runs([ago(5), ago(4), ago(3), ago(1)]) == "2027-01-10 to 2027-01-12, 2027-01-14"
