from datetime import UTC, datetime, timedelta

import msgspec
import pytest

from domain.catalog.resources import Kind
from domain.shop.finders import (
    OVERLAP,
    WAIT_FOR_RELOAD,
    Comparing,
    Cursor,
    Polling,
    ReadFailure,
    deletion_cutoff,
)
from domain.shop.interface import Listed
from domain.shop.progress import ListProgress, Progress

NOW = datetime(2027, 1, 1, tzinfo=UTC)


def lines(numbers, updated_at="monday"):
    return [Listed(str(number), f"after {number}", updated_at) for number in numbers]


def test_a_cursor_trails_the_newest_rows_and_finds_one_that_lands_among_them():
    cursor = Cursor().past(lines(range(OVERLAP + 5)))
    assert cursor.after == "after 4"
    trailing = lines(range(5, OVERLAP + 5))
    assert (cursor.unseen(trailing), cursor.past(trailing)) == ([], cursor)
    late = [*trailing[:3], *lines([900]), *trailing[4:], *lines([8], "tuesday")]
    assert [each.key for each in cursor.unseen(late)] == ["900", "8"]
    assert cursor.past(late).unseen(late[1:]) == []


def test_a_cursor_passes_no_change_that_it_did_not_hand_out():
    assert Cursor().past(lines(range(3))).unseen(lines(range(5))) == lines([3, 4])


@pytest.mark.parametrize(
    ("missing", "known", "cutoff"),
    [
        (1, 2, NOW),
        (25, 100, NOW),
        (26, 100, NOW - WAIT_FOR_RELOAD),
        (1, 1, NOW - WAIT_FOR_RELOAD),
    ],
)
def test_a_few_absences_are_deletions_at_once_and_many_only_after_a_wait(missing, known, cutoff):
    assert deletion_cutoff(missing, known, NOW) == cutoff


def test_many_removed_translations_count_only_if_they_stay_away():
    progress, later = Comparing(), NOW + WAIT_FOR_RELOAD
    assert not progress.accept_removal(50, 100, NOW)
    assert progress.accept_removal(50, 100, later)
    assert progress.accept_removal(1, 100, later)
    assert not progress.accept_removal(50, 100, later)


def test_a_resource_that_fails_again_waits_longer_and_goes_last():
    progress = Progress()
    for key in "aaab":
        progress.note_unread(Kind.PRODUCT, key, "no", NOW)
    order = [(key, its.failures) for _, key, its in progress.unread_by_retry_time()]
    assert order == [("b", 1), ("a", 3)]


def test_progress_that_the_first_release_stored_still_loads():
    stored = """{"origin": "sql", "scope": "s", "behind": false, "cursors": {"product": {}},
        "unread": {"product": {"7": {"failures": 1, "retry_at": "2027-01-01T00:00:00Z",
        "error": "no"}}}}"""
    progress = msgspec.json.decode(stored, type=Progress)
    assert (progress.scope, progress.unread_due(NOW)) == ("s", [(Kind.PRODUCT, "7")])


def test_steps_keep_to_their_pace_and_save_up_no_more_than_a_minute():
    comparing, steps = Comparing(next_at=NOW - timedelta(days=1)), 0
    for second in range(600):
        while comparing.is_due(now := NOW + timedelta(seconds=second)):
            comparing.charge(5, 100, now)
            steps += 1
    assert steps * 5 == 100 * 11


def test_a_round_is_late_after_a_day_though_checksums_show_nothing():
    its = ListProgress(Kind.PRODUCT, comparing=Comparing(ended_at=NOW - timedelta(days=2)))
    assert not its.is_hurried(timedelta(minutes=15), NOW)
    its.comparing.round.began_at, its.scanning.whole_at = NOW - timedelta(hours=25), NOW
    assert its.is_hurried(timedelta(minutes=15), NOW)


def test_a_round_hurries_in_time_to_end_and_as_soon_as_scans_fail():
    comparing, quarter = Comparing(ended_at=NOW, took=timedelta(minutes=10)), timedelta(minutes=15)
    its, comparing.round.began_at = ListProgress(Kind.PRODUCT, comparing=comparing), NOW
    assert [its.is_hurried(quarter, NOW + timedelta(minutes=n)) for n in (4, 6)] == [False, True]
    its.scanning.whole_at = NOW
    assert not its.is_hurried(quarter, NOW + quarter)
    its.scanning.failure = ReadFailure(1, NOW, "refused")
    assert its.is_hurried(quarter, NOW + quarter)


def test_a_finder_pauses_by_what_it_took_but_within_its_limits():
    for took, pause in ((10, 100), (1000, 120), (0, 4)):
        polling = Polling()
        polling.pause(timedelta(seconds=took), timedelta(seconds=4), NOW)
        assert polling.next_at == NOW + timedelta(seconds=pause)


def test_looks_back_grow_rarer_after_a_change_down_to_one_in_thirty_polls():
    polling, every, looks = Polling(), timedelta(seconds=2), []
    for second in range(0, 200, 2):
        if polling.look_back_is_due(every, now := NOW + timedelta(seconds=second)):
            polling.note_look_back(Cursor(), now)
            polling.pause(timedelta(), every, now)
            looks.append(second)
    assert looks == [0, 2, 4, 8, 16, 32, 64, 124, 184]


def test_times_that_a_clock_a_year_ahead_left_behind_hold_nothing_up():
    ahead, every = NOW + timedelta(days=365), timedelta(seconds=2)
    polling, comparing, progress = Polling(), Comparing(), Progress(checked_at=ahead)
    polling.note_look_back(Cursor(), ahead)
    polling.pause(timedelta(), every, ahead)
    comparing.end(ahead)
    progress.note_unread(Kind.PRODUCT, "7", "no", ahead)
    assert polling.is_due(NOW)
    assert polling.look_back_is_due(every, NOW)
    assert comparing.is_due(NOW)
    assert progress.check_is_due(NOW)
    assert progress.unread_due(NOW)


def test_a_comparison_and_a_restore_that_the_second_release_began_go_on():
    stored = """{"restore": {"writes": 3, "unsure": true}, "lists": {"product": {"kind": "product",
        "polling": {"cursor": {"after": "a", "seen": []}, "polled_at": null, "pause": "P0D"},
        "comparing": {"place": {"after": "[250]", "after_id": null, "took": "PT2S"},
            "is_urgent": true, "ended_at": "2026-12-31T00:00:00Z"},
        "scanning": {"checksums": "c", "has_fewer": true, "after_id": 9},
        "poll_failure": null, "comparison_failure": null}}}"""
    progress = msgspec.json.decode(stored, type=Progress)
    its = progress.lists["product"]
    assert (its.comparing.round.after, its.polling.cursor.after) == ("[250]", "a")
    assert (its.scanning.has_fewer, its.scanning.after_id) == (True, 9)
    assert its.comparing.is_due(NOW)
    assert progress.may_have_forgotten(Kind.PRODUCT, "7")
