"""A made-up advertiser on one network, whose spend follows from a seed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal

from domain.spend.accounts import AdAccount
from domain.spend.values import CampaignDay, Part, Span, from_micros
from trueup.demo.providers import made_up_campaigns


class Advertiser:
    def __init__(self, accounts: Sequence[AdAccount], seed: int, campaigns: int) -> None:
        self.accounts = list(accounts)
        self.campaigns = campaigns
        self.idle: set[date | str] = set()  # days, and names of parts, without any activity
        self.revisions: Counter[date] = Counter()
        self.outside_campaigns = 0  # micros a day that are only in an account's own total
        self._seed = seed

    def account(self, id: str) -> AdAccount | None:
        return next((each for each in self.accounts if each.id == id), None)

    def refresh(self, day: date) -> None:
        """Change the day's figures, and take one campaign out of it."""
        self.revisions[day] += 1

    def costs(self, span: Span) -> dict[tuple[date, str, str], Decimal]:
        """Return the truth, by day, account and part."""
        return {
            (day, account.id, part.name): from_micros(self.total(part, day))
            for day in span
            for account in self.accounts
            if not (account.no_spend or account.problem)
            for part in account.terms
        }

    def total(self, part: Part, day: date, revision: int | None = None) -> int:
        costs = [row.cost_micros or 0 for row in self.rows(part, day, revision)]
        return sum(costs) + self.outside_campaigns * bool(costs)

    def rows(self, part: Part, day: date, revision: int | None = None) -> Iterator[CampaignDay]:
        """Yield a part's campaigns on a day: as they are now, or as they were at a `revision`."""
        account = self.account(part.account_id)
        if account is None or day in self.idle or part.name in self.idle:
            return
        revision = self.revisions[day] if revision is None else revision
        yield from made_up_campaigns(account, part, day, revision, self._seed, self.campaigns)
