"""Two shops that keep changing while faults strike, and what must hold when they stop."""

from collections import Counter
from functools import partial
from random import Random

from sqlalchemy import select

from domain.catalog.shops import MAIN
from tests.faults import audit, shops
from tests.faults.cluster import HUNG_AFTER_SECONDS, Cluster
from tests.faults.messages import Messages
from tests.faults.shops import SHOP_FAULTS
from tests.faults.spend import AD_FAULTS, AdSpend
from tests.faults.worker import GAPS, TOKEN_GAP
from tests.servers import eventually
from tests.simulated.engine import MISBEHAVIOURS
from tests.simulated.judge import JUDGE_MISBEHAVIOURS
from tests.sweep_world import World, product
from trueup.app.status import status
from trueup.ledger import counters
from trueup.ledger.translation import budget, sweep_record
from trueup.ledger.translation.tables import usage

CEILING, BUDGET = 40, 36_000
# With how often each strikes.
FAULTS = {
    "kill_a_worker": 10,
    "flush_redis": 10,
    "start_an_hour_with_two_schedulers": 12,
    "restart_redis": 4,
    "stall_redis": 3,
    "freeze_a_worker_past_its_lease": 3,
    "crash_postgresql": 3,
    "take_the_webhook_down": 3,
    "set_the_clock_a_year_ahead": 3,
    "set_the_clock_a_year_back": 3,
}
ENGINE_FAULTS = {f"the engine: {name}": name for name in MISBEHAVIOURS}
JUDGE_FAULTS = {f"the judge: {name}": name for name in JUDGE_MISBEHAVIOURS}
FLEX_FAULTS = {"flex has no room": 429, "flex gives up waiting": 408}
PROVIDER_FAULTS = [*ENGINE_FAULTS, *JUDGE_FAULTS, *FLEX_FAULTS, *AD_FAULTS, *SHOP_FAULTS]
WEIGHTS = FAULTS | dict.fromkeys(GAPS, 8) | dict.fromkeys(PROVIDER_FAULTS, 2)
FAULTS_BETWEEN_LULLS = 100


class Storm:
    def __init__(self, cluster, seed, products):
        self.cluster, self.random = cluster, Random(seed)
        self.struck, self.all_clears = Counter(), Counter()
        self.titles, self.typed, self.edits = {}, {}, 0
        self.shop = World.on(cluster.clock, cluster.deepl, cluster.variables)
        self.shop.set(batch=5, max_in_flight=CEILING, daily_characters=BUDGET, lookback_days=4)
        self.shop.set(content=["product"], publish=True)
        self.second, self.served_meanwhile = cluster.second_shop, 0
        self.spend = AdSpend(cluster, self.shop.services, self.random)
        self.messages = Messages(cluster, self.shop)
        cluster.deepl.latency = 0.03
        with self.shop.write() as connection:
            audit.install(connection)
        self._edit([f"p{number}" for number in range(products)])
        self.second.stock(list(self.titles.values())[:6])
        cluster.until(self._has_begun, "the first passes or the first reading never ended")

    def rage(self, faults):
        """Every kind strikes at least once."""
        while self.struck.total() < faults or len(self.struck) < len(WEIGHTS):
            unseen = [name for name in WEIGHTS if name not in self.struck]
            [name] = self.random.choices(list(WEIGHTS), list(WEIGHTS.values()))
            name = self.random.choice(unseen) if unseen else name
            if self._strike(name):
                self.struck[name] += 1
                if self.struck.total() % FAULTS_BETWEEN_LULLS == 0:
                    self.calm()
            else:
                self._skip_a_spent_day()
                self.cluster.start_an_hour_with_two_schedulers()  # which ends back-offs
            self.cluster.replace_dead_workers()
            if self.random.random() < 0.15:  # the others strike work that is under way
                self.spend.catch_up()
            self._look()

    def calm(self):
        """Hours pass until all is clear. People approve their own text, and fix nothing else."""
        self.spend.calm()
        self.second.mend()
        for key in self.typed:
            self._type(key)
        for hours in range(100):
            self._skip_a_spent_day()
            self.cluster.start_an_hour_with_two_schedulers()
            self.spend.ask()
            self.spend.catch_up()
            self.cluster.wait_for_a_lull(seconds=hours / 20)  # longer, if the machine is slow
            is_clear = self._look() and self.second.shows_every_translation()
            if is_clear and self.spend.outlived_its_first_token:
                return
        raise AssertionError(f"it never became clear: {status(self.shop.services)}")

    def check(self):
        """Raises AssertionError, or returns a line for each thing that held."""
        clear = self.all_clears
        return [
            self._limits_held(),
            self._text_is_whole(self.shop.items()),
            self.second.is_whole(self.shop.items()),
            f"the first shop was served through {self.served_meanwhile} failures of the second",
            self._both_tiers_served(),
            self.spend.is_exact(),
            self.spend.kept_its_token(),
            self._one_pass_an_hour(),
            self._one_chain(),
            self.messages.were_told_once(),
            f"true each time that it said so: text {clear['text']} times, spend {clear['spend']}",
        ]

    def _skip_a_spent_day(self):
        """Go to the day's last hour, since nothing is translated before the next."""
        if self._day_is_spent():
            self.cluster.clock.advance(hours=23 - self.cluster.clock().hour)

    def _day_is_spent(self):
        with self.shop.database.read() as connection:
            return budget.is_spent(connection, BUDGET, self.cluster.clock())

    def _has_begun(self):
        found = status(self.shop.services)
        has_passed = all(its.last_pass for its in found.spend.networks.values())
        return has_passed and found.shops[shops.NAME].languages["de"].resources

    def _look(self):
        """Hold each loop to the truth whenever it says that it is whole. Return whether all is."""
        found, items = status(self.shop.services), self.shop.items()
        others = [entry for entry in found.attention if entry.subject != shops.NAME]
        troubled = {entry.code.startswith("spend_") for entry in others}
        is_due = any(its.due for its in found.shops[MAIN].languages.values())
        text = False not in troubled and not (is_due or found.sweep.in_flight)
        unfinished = found.spend.pending or found.spend.in_flight or self.spend.untold
        spend = True not in troubled and not unfinished
        self._no_fresh_text_is_wrong(items)
        self.second.no_fresh_text_is_wrong(items)
        if text:
            self._text_is_whole(items)
        if spend:
            self.spend.is_exact()
        self.messages.wait_for_what_lasted(found.attention)
        self.all_clears.update(text=int(text), spend=int(spend))
        return text and spend and not (found.attention or found.sweep.backlog)

    def _strike(self, name):
        if name == TOKEN_GAP:
            return self.cluster.kill_at(name, self.spend.outlive_the_access_tokens)
        if name in GAPS:
            make_work = self.spend.restate_on_one_network if "report" in name else self._change
            make_work = self.messages.send_one if "notification" in name else make_work
            return self.cluster.kill_at(name, make_work)
        if name in ENGINE_FAULTS:
            return self.cluster.break_the_engine(
                self.cluster.deepl, ENGINE_FAULTS[name], self._change
            )
        if name in JUDGE_FAULTS:
            return self.cluster.break_the_engine(
                self.cluster.judge, JUDGE_FAULTS[name], self._change
            )
        if name in FLEX_FAULTS:
            backlog = self.random.sample(list(self.titles), 10)
            return self.cluster.refuse_flex(FLEX_FAULTS[name], lambda: self._edit(backlog))
        if name in SHOP_FAULTS:
            return self._fail_the_second_shop(name)
        self._change()
        if name in AD_FAULTS:
            self.spend.strike(name)
        else:
            getattr(self.cluster, name)(self.random)
        return True

    def _fail_the_second_shop(self, name):
        """The first must be served meanwhile. Half of the failures go on through later faults.

        It gets no help from the clock, since a skip would also end whatever held it up.
        """
        self.second.mend()
        keys = self._change()
        is_served = partial(self._is_served, keys)
        self.cluster.until(is_served, "earlier faults never ended")
        cut_off = self.cluster.lock_holders_cut_off
        self.second.fail(name)
        self.cluster.until(lambda: self.second.failed_calls, "the second shop was never called")
        self._edit(keys)  # for which no earlier fault has left a wait
        self.cluster.until_without_a_skip(
            lambda: self._day_is_spent() or is_served(), f"the first shop is held up while {name}"
        )
        assert self.cluster.lock_holders_cut_off == cut_off, f"a lock was held while {name}"
        if not is_served():
            self.second.mend()
            return False
        self.served_meanwhile += 1
        if not self.messages.lasted and self.second.status:
            self.cluster.until(self._has_told_of_something, "nobody was told of the second shop")
        if not self.second.status or self.random.random() < 0.5:
            self.second.mend()
        return True

    def _is_served(self, keys):
        self._skip_a_spent_day()
        changed = (item for item in self.shop.items() if item.key in keys)
        return all(entry.state == "fresh" for it in changed for entry in it.entries("fr"))

    def _has_told_of_something(self):
        self._look()
        return self.messages.lasted

    def _change(self):
        keys = self.random.sample(list(self.titles), 4)
        if self.random.random() < 0.1:
            self.typed[keys[0]] = f"Von Hand {self.edits}"
            self._type(keys[0])
        self._edit(keys[1:])
        if self.random.random() < 0.3:  # to a sentence that the first shop has, or to its own
            title = self.random.choice([self.titles[keys[1]], f"Tin cup number {self.edits}"])
            self.second.rename(self.random.choice(self.second.products), title)
        return keys[1:]

    def _type(self, key):
        """It is for this field alone, since the second shop may have the same title."""
        self.shop.edit(key, "de", self.typed[key], seen=self.titles[key], everywhere=False)

    def _edit(self, keys):
        for key in keys:
            self.edits += 1
            self.titles[key] = f"Wool sock number {self.edits}"
        self.shop.store(*(product(key, self.titles[key]) for key in keys))

    def _limits_held(self):
        with self.shop.database.read() as connection:
            most = max(map(int, audit.seen(connection, "in flight")))
            fullest = max(map(int, audit.seen(connection, "reserved")))
            days = connection.scalars(select(usage.c.characters)).all()
        billed = self.cluster.deepl.characters + self.cluster.judge.characters
        assert most <= CEILING, f"{most} jobs were in flight"
        assert fullest <= BUDGET, f"a day reserved {fullest} characters"
        assert billed <= sum(days), f"{billed} characters were billed, {sum(days)} counted"
        return (
            f"at most {most} of {CEILING} jobs in flight; at most {fullest:,} of {BUDGET:,} "
            f"characters a day; {billed:,} billed of {sum(days):,} counted"
        )

    def _both_tiers_served(self):
        tiers = Counter(self.cluster.judge.tiers)
        assert tiers.keys() == {"flex", "default"}, tiers
        return (
            f"{tiers['flex']:,} calls at half price, and {tiers['default']:,} at the ordinary one"
        )

    def _of_the_first_shop(self, items):
        own = [item for item in items if item.key in self.titles]
        assert len(own) == len(self.titles)
        return own

    def _no_fresh_text_is_wrong(self, items):
        for item in self._of_the_first_shop(items):
            for code in ("fr",) if item.key in self.typed else ("de", "fr"):
                [entry] = item.entries(code)
                if entry.state == "fresh":
                    assert entry.translation == f"{code.upper()}: {self.titles[item.key]}", entry
                    assert (self.titles[item.key], entry.translation) in self.cluster.judge.passed

    def _text_is_whole(self, items):
        with self.shop.database.read() as connection:
            assert not audit.seen(connection, "late write")
        for item in self._of_the_first_shop(items):
            [german], [french] = item.entries("de"), item.entries("fr")
            title = self.titles[item.key]
            assert (french.state, french.translation) == ("fresh", f"FR: {title}"), french
            assert german.translation == self.typed.get(item.key, f"DE: {title}"), german
        return (
            f"{self.edits:,} edits followed, {len(self.typed)} texts by people kept, no late write"
        )

    def _one_pass_an_hour(self):
        with self.shop.database.read() as connection:
            passes = audit.seen(connection, "heal pass")
        true = (f"{self.cluster.start:%Y-%m-%d %H}", f"{self.cluster.clock():%Y-%m-%d %H}")
        hours = {tuple(key.split("|")): count for key, count in passes.items()}
        counts = [
            count
            for (_, hour), count in hours.items()
            if true[0] <= hour <= true[1] and hour not in self.cluster.hours_with_a_wrong_clock
        ]
        assert max(counts) == 1, f"an hour had two passes: {hours}"
        return f"{len(counts)} heal passes, and never two in an hour for one network"

    def _one_chain(self):
        def ticks():
            with self.shop.database.read() as connection:
                assert sweep_record.next_tick_at(connection)
                return sum(counters.totals(connection)["sweep_ticks"].values())

        self.cluster.wait_for_a_lull(seconds=1)
        for _ in range(3):
            before = ticks()
            self.cluster.clock.advance(minutes=61)
            eventually(lambda: ticks() > before, HUNG_AFTER_SECONDS)  # noqa: B023
            self.cluster.wait_for_a_lull(seconds=1.2)  # a second chain would tick in this time
            assert ticks() == before + 1
        return "one tick in each of 3 quiet hours"


def run(folder, faults, seed, products=120):
    """Returns how often each fault struck, and what held."""
    with Cluster(folder, hours_of_v3=faults // 20) as cluster:
        storm = Storm(cluster, seed, products)
        storm.rage(faults)
        storm.calm()
        return storm.struck, storm.check()
