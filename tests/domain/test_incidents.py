from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from domain.incidents import GATHER, changes, news

START, DELAY = datetime(2027, 1, 15, tzinfo=UTC), timedelta(minutes=3)


class Watch:
    def __init__(self):
        self.now, self.rows, self.told = START, {}, []

    @property
    def latest(self):
        return list({each.cause: each for each in self.rows.values()}.values())

    def store(self, changed):
        for each in list(changed):
            id_ = each.id or len(self.rows) + 1
            self.rows[id_] = replace(each, id=id_)

    def sees(self, codes, minutes, step=5, sure=True):
        for _ in range(round(minutes * 60 / step)):
            present = {(code, ""): code for code in codes}
            self.store(changes(self.latest, present, self.now, sure=sure))
            if found := news(self.latest, DELAY, self.now):
                self.store(found)
                self.told.append((self.now, found))
            self.now += timedelta(seconds=step)
        return self

    @property
    def said(self):
        return [
            " ".join(f"{kind}:{each.code}" for kind, its in vars(found).items() for each in its)
            for _, found in self.told
        ]


def test_a_cause_is_told_once_then_each_day_and_when_it_is_over():
    watch = Watch().sees("a", 4).sees("a", 50 * 60, step=60).sees("", 1)
    assert watch.said == ["begun:a", "lasting:a", "lasting:a", "over:a"]
    assert watch.told[0][0] == START + DELAY + GATHER


def test_a_cause_that_does_not_last_is_remembered_and_never_told():
    watch = Watch().sees("a", 2).sees("", 10)
    assert watch.said == []
    assert [it.until - it.since for it in watch.rows.values()] == [timedelta(minutes=2)]


def test_causes_that_come_and_go_together_share_their_messages():
    watch = Watch().sees("a", 1 / 6).sees("ab", 10).sees("b", 1 / 6).sees("", 2)
    assert watch.said == ["begun:a begun:b", "over:a over:b"]


def test_a_short_gap_ends_nothing():
    watch = Watch().sees("a", 2).sees("", 1 / 6).sees("a", 2)
    assert (watch.said, len(watch.rows)) == (["begun:a"], 1)


def test_a_cause_that_keeps_coming_back_is_not_called_mended_each_time():
    watch = Watch()
    for _ in range(30):
        watch.sees("a", 5).sees("", 5)
    assert (watch.said, len(watch.rows)) == (["begun:a", "over:a", "begun:a"], 30)
    assert watch.sees("", 121, step=30).said[3:] == ["over:a"]


def test_nothing_ends_while_the_list_may_be_incomplete():
    assert Watch().sees("a", 4).sees("", 10, sure=False).said == ["begun:a"]


def test_a_time_from_a_clock_that_ran_ahead_silences_nothing():
    watch = Watch()
    watch.now += timedelta(days=365)
    watch.sees("a", 1).now = START
    assert watch.sees("a", 4).said == ["begun:a"]


@settings(max_examples=30)
@given(st.lists(st.sampled_from([1, 2, 5, 30, 130, 260]), max_size=16))
def test_people_know_of_every_cause_that_lasts_and_are_never_flooded(spells):
    watch = Watch()
    for number, minutes in enumerate(spells):
        watch.sees("" if number % 2 else "a", minutes, step=60)
        if not number % 2 and minutes >= 5:
            assert watch.said[-1] in ("begun:a", "lasting:a")
    watch.sees("", 25 * 60, step=600)
    assert watch.said[-1:] in ([], ["over:a"])
    assert ("begun:a", "begun:a") not in pairwise(watch.said)
    times = [at for at, found in watch.told if found.begun]
    assert all(b - a > timedelta(days=1) for a, b in zip(times, times[5:], strict=False))
