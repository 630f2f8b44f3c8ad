"""Named sets of spend, such as one store's."""

import re
from dataclasses import dataclass
from fnmatch import translate
from functools import cached_property

from domain.spend.totals import CampaignSum

OTHER = "Other"  # the campaigns that fit no group


@dataclass(frozen=True)
class SpendGroup:
    """All campaigns of its accounts, and any campaign whose latest name fits a pattern."""

    name: str
    accounts: list[str]  # their ids
    campaigns: list[str]  # `*` stands for any text and `?` for one character, in either case

    def has(self, campaign: CampaignSum) -> bool:
        named = self.campaigns and self._names.match(campaign.name)
        return bool(named) or campaign.account_id in self.accounts

    @cached_property
    def _names(self) -> re.Pattern[str]:
        # Brackets are usual in campaigns' names, as in `[EU] Shoes`, so they are plain text.
        patterns = (translate(each.replace("[", "[[]")) for each in self.campaigns)
        return re.compile("|".join(patterns), re.IGNORECASE)
