from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from threading import Barrier
from time import sleep

import pytest

from trueup.ledger.turn import Turn


def test_threads_take_turns_and_all_wait_at_once():
    turn, all_waiting, computing = Turn(needed=True), Barrier(4, timeout=240), []

    def work(number):
        with turn.taken():
            with turn.given_up():
                all_waiting.wait()
            for _ in range(50):
                computing.append(number)
                sleep(0.001)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert len(list(groupby(computing))) == 4


def test_a_failure_during_a_wait_leaves_the_turn_free():
    turn = Turn(needed=True)

    def work():
        with turn.taken():
            return "done"

    with pytest.raises(OSError, match="down"), turn.taken(), turn.given_up():
        raise OSError("down")
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(work).result(240) == "done"
