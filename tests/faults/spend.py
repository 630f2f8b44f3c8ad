"""The ad networks' share of a storm: their faults, restated days, and the truth to compare with."""

from datetime import timedelta

from sqlalchemy import text

from domain.spend.values import DAY, Span
from tests.simulated.ads.faults import Fault
from trueup.app.services import Services
from trueup.app.spend import backfill
from trueup.config import Environment
from trueup.ledger.spend import overview

# Each strikes every network whose simulator knows it.
AD_FAULTS = {
    "the ad networks throttle": (Fault.THROTTLE, Fault.THROTTLE_ACCOUNT),
    "the ad networks or a proxy fail": (Fault.OUTAGE, Fault.PROXY, Fault.LOSE_REPLY),
    "the ad networks refuse an account": (Fault.NO_ACCESS, Fault.REFUSE),
    "the ad networks spoil a report": (Fault.FAIL, Fault.TOO_LARGE, Fault.CUT_OFF),
}
# So that the token in the environment soon stops working, and only the stored one serves.
TOKENS_HONOURED = 10
NEWEST = text("SELECT max(id) FROM spend_reports")
STORED = text(
    "SELECT day, profile_id, ad_product, sum(cost) FROM ad_spend"
    " WHERE network = :network AND day BETWEEN :first AND :last GROUP BY 1, 2, 3"
)


class AdSpend:
    def __init__(self, cluster, services, random):
        self.cluster, self.services, self.random = cluster, services, random
        self.untold = {}  # by network and restated day, the newest report from before that
        self.restated = 0
        for server in cluster.ad_networks:
            if server.network != "amazon_ads":  # which has no total of its own
                server.advertiser.outside_campaigns = 1_234_567
        self.networks = {server.network: server for server in cluster.ad_networks}
        self.rotating = self.networks["microsoft_ads"].sign_in
        self.rotating.honours_latest = TOKENS_HONOURED

    def strike(self, name):
        for server in self.cluster.ad_networks:
            for fault in AD_FAULTS[name]:
                server.faults.add(fault, times=self.random.randint(1, 2))
        self.restate_and_backfill(*self.networks)

    def restate_on_one_network(self):
        self.restate_and_backfill(self.random.choice(list(self.networks)))

    def restate_and_backfill(self, *networks):
        """Change a day, and ask for it. It may be older than the look-back."""
        day = self.cluster.clock().date() - self.random.randrange(3, 8) * DAY
        for network in networks:
            self.networks[network].advertiser.refresh(day)
            with self.services.database.read() as connection:
                self.untold[network, day] = connection.scalar(NEWEST) or 0
            self.restated += 1
        self.ask()

    def outlive_the_access_tokens(self):
        self.cluster.start_an_hour_with_two_schedulers()
        self.restate_and_backfill("microsoft_ads")

    @property
    def outlived_its_first_token(self):
        return len(self.rotating.issued) - 1 > TOKENS_HONOURED

    def kept_its_token(self):
        rotations = len(self.rotating.issued) - 1
        assert self.outlived_its_first_token, f"the token rotated only {rotations} times"
        return f"Microsoft's refresh token followed through {rotations:,} rotations"

    def ask(self):
        """A backfill that joins a report from before the change has to be made again."""
        for (network, day), newest in list(self.untold.items()):
            variables = self.networks[network].variables.items()
            environment = Environment(**{name.lower(): value for name, value in variables})
            with_only_it = Services(environment, self.cluster.clock)
            with_only_it.database = self.services.database
            if min(backfill.queue(with_only_it, Span(day, day)).report_ids) > newest:
                del self.untold[network, day]

    def calm(self):
        for server in self.cluster.ad_networks:
            server.faults.clear()

    def catch_up(self):
        """Skip the short waits of the reports under way, so that the hours do not outrun them."""
        due = text(
            "SELECT count(*) FROM spend_reports WHERE not_before < :soon AND send_at IS NOT NULL"
            " AND network NOT IN (SELECT provider FROM cooldowns WHERE until > :soon)"
        )
        for _ in range(10):
            self.cluster.wait_for_a_lull()
            soon = self.cluster.clock() + timedelta(seconds=30)
            with self.services.database.read() as connection:
                if not connection.scalar(due, {"soon": soon}):
                    return
            self.cluster.skip_a_wait()

    def is_exact(self):
        """Every tracked or restated day, to the micro-unit, as the view for BI tools has it."""
        with self.services.database.read() as connection:
            calendars = overview.setup(connection, self.cluster.clock()).calendars
            for server in self.cluster.ad_networks:
                calendar = calendars[server.network]
                tracked = Span(calendar.first_day, calendar.clock.yesterday - DAY)
                for span in (tracked, *(Span(day, day) for day in server.advertiser.revisions)):
                    rows = connection.execute(STORED, {"network": server.network, **vars(span)})
                    stored = {tuple(key): cost for *key, cost in rows}
                    assert stored == server.advertiser.costs(span), (server.network, span)
        restated = f"{self.restated} restatements"
        return f"spend exact on {len(calendars)} networks for {tracked}, after {restated}"
