"""What a webhook hears during the storm, held against the attention list."""

import re
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from functools import partial
from itertools import pairwise

from sqlalchemy import select

from tests.faults import audit
from trueup.app.notifications import delivery
from trueup.app.status import status
from trueup.ledger import notifications
from trueup.ledger.database import Topic
from trueup.providers.receivers import Notification

LONG_ENOUGH = timedelta(minutes=4)  # the default delay, and the wait for company


class Messages:
    def __init__(self, cluster, shop):
        self.cluster, self.shop, self.hook = cluster, shop, cluster.hook
        self.lasted, self.tests = set(), 0

    def send_one(self):
        self.tests += 1
        with self.shop.database.write(Topic.SERVICE) as connection:
            message = Notification("info", "a test", f"number {self.tests}")
            delivery.queue(connection, self.shop.services, message)

    def wait_for_what_lasted(self, listed):
        """Each entry that is past its delay must be told, or else leave the list."""
        for entry in listed:
            is_told = partial(self._is_told_or_gone, entry)
            if self.cluster.clock() - entry.since > LONG_ENOUGH and not is_told():
                self.cluster.until(is_told, f"never told: {entry}")

    def were_told_once(self):
        self.cluster.until(self._nothing_waits, "the outbox never emptied")
        with self.shop.database.read() as connection:
            queued = audit.seen(connection, "queued")
            cut_short = audit.seen(connection, "sending cut short")
            tellings = audit.seen(connection, "told")
        heard = Counter(each["message"] for each in self.hook.received)
        assert not queued - heard, f"never sent: {queued - heard}"
        assert not heard - queued - cut_short, f"sent twice: {heard - queued - cut_short}"
        named = set(re.findall(r"Since (.*) UTC \((\w+)\)", "\n".join(heard)))
        assert self.lasted
        assert self.lasted <= named, f"never told: {self.lasted - named}"
        times = defaultdict(list)
        for each in tellings.elements():
            incident, _, at = each.partition("|")
            times[incident].append(datetime.fromtimestamp(float(at)).astimezone())
        for its in map(sorted, times.values()):
            assert all(b - a >= timedelta(days=1) for a, b in pairwise(its)), its
        return (
            f"{len(times)} incidents told, none twice in a day; {queued.total()} messages sent, "
            f"{(heard - queued).total()} of them again after a crash before it was recorded"
        )

    def _is_told_or_gone(self, entry):
        with self.shop.database.read() as connection:
            [latest] = [it for it in notifications.latest(connection) if it.cause == entry.cause]
        # Times that a wrong clock set are both put back to one moment, which no message names.
        if latest.announced and latest.told_at > latest.since:
            self.lasted.add((f"{latest.since:%Y-%m-%d %H:%M}", latest.code))
        if latest.announced:
            return True
        still = [(it.cause, it.since) for it in status(self.shop.services).attention]
        return (entry.cause, entry.since) not in still

    def _nothing_waits(self):
        with self.shop.database.read() as connection:
            return not connection.scalar(select(notifications.outbox.c.id).limit(1))
