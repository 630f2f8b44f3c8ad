import pytest

from tests.faults import storm


@pytest.mark.timeout(3600)  # it has limits of its own, which a slow machine does not reach
def test_every_invariant_holds_after_a_short_storm(tmp_path):
    struck, _ = storm.run(tmp_path, faults=len(storm.WEIGHTS), seed=1, products=40)
    assert set(struck) == set(storm.WEIGHTS)
