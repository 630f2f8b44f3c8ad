"""From the simulated Amazon to a webhook, through trueup, Prometheus and Alertmanager."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from tests.monitoring import Webhook, alertmanager, fetched, prometheus
from tests.servers import eventually, free_port
from tests.simulated.ads.faults import Fault
from tests.spend_world import World
from trueup.ledger.database import Database

ALERT = "TrueupSpendBacklog"


def leave_three_days_undone(world):
    """Some hours ago, the heal went through the week and Amazon failed three days' reports."""
    now = datetime.now(UTC)
    at_noon = f"Etc/GMT{now.hour - 12:+d}"  # so that no nightly and no midnight gets in the way
    world.advertiser.accounts = [
        replace(each, timezone=at_noon) for each in world.advertiser.accounts
    ]
    world.clock.time = now - timedelta(hours=4)
    world.heal()
    undone = world.backlog.pending[2:5]
    for day in undone:
        world.faults.add(Fault.FAIL, day=day)
    while world.heal():
        world.work()
    assert world.backlog.pending == undone
    world.faults.clear()
    return undone


def test_three_undone_days_reach_a_webhook_and_resolve_once_they_heal(install, clock, tmp_path):
    port = free_port()
    with (
        World(clock, Database(install.environment.database_url)) as world,
        Webhook() as webhook,
        alertmanager(tmp_path, webhook) as receiver,
    ):
        undone, amazon = leave_three_days_undone(world), world.amazon
        # The service's first pass asks again for the oldest, and Amazon takes its time.
        amazon.now, amazon.generation_time = lambda: datetime.now(UTC), timedelta(minutes=30)
        install.variables |= amazon.variables
        install.start("trueup", "run", "--port", port)
        eventually(lambda: fetched(port)["trueup_spend_in_flight"], ignoring=Exception)

        with prometheus(tmp_path, port, receiver):
            alert = eventually(lambda: webhook.told(ALERT, "firing"))
            assert "amazon_ads is incomplete for 3 days" in alert["annotations"]["summary"]
            assert not webhook.told(ALERT, "resolved")

            amazon.generation_time = timedelta()
            amazon.reports[:] = [replace(each, ready_at=amazon.now()) for each in amazon.reports]
            assert [install.json("heal")["dispatched"] for _ in undone[1:]] == [
                str(day) for day in undone[1:]
            ]
            eventually(lambda: fetched(port)["trueup_spend_backlog"] == 0)
            eventually(lambda: webhook.told(ALERT, "resolved"))

        names = {each["labels"]["alertname"] for each in webhook.alerts}
        assert names == {ALERT, "TrueupNeedsAttention"}
        world.assert_exact(undone[0], undone[-1])
