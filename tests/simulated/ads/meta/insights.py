"""Meta's wire forms: a query for insights, its rows, and an error."""

import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import NoReturn, Self

from flask import abort

from domain.spend.accounts import AdAccount
from domain.spend.values import CampaignDay, Part, Span, from_micros
from tests.simulated.ads.advertiser import Advertiser
from tests.simulated.ads.network import as_json

Values = dict[str, object]

PURCHASES = ("offsite_conversion.fb_pixel_purchase", "purchase", "omni_purchase")


@dataclass(frozen=True)
class Query:
    account: AdAccount
    span: Span
    by_campaign: bool
    fields: list[str]
    with_deleted: bool

    @classmethod
    def parse(cls, account: AdAccount, asked: Mapping[str, str]) -> Self:
        level = asked.get("level", "account")
        if asked.get("time_increment") != "1" or level not in ("account", "campaign"):
            refuse(100, message="Only days of accounts and campaigns are simulated")
        days = json.loads(asked["time_range"])
        span = Span(date.fromisoformat(days["since"]), date.fromisoformat(days["until"]))
        filters = json.loads(asked.get("filtering", "[]"))
        deleted = any(
            each["field"] == "campaign.effective_status" and "DELETED" in each["value"]
            for each in filters
        )
        return cls(account, span, level == "campaign", field_names(asked), deleted)

    @property
    def part(self) -> Part:
        return next(iter(self.account.terms))

    def rows(self, advertiser: Advertiser, day: date, deleted: Collection[str]) -> Iterator[Values]:
        """A day without delivery has no row, and an empty list of actions is left out."""
        if self.by_campaign:
            hidden = () if self.with_deleted else deleted
            campaigns = advertiser.rows(self.part, day)
            found = [_campaign(each) for each in campaigns if each.campaign_id not in hidden]
        else:
            total = advertiser.total(self.part, day)
            found = [{"spend": str(from_micros(total))}] if total else []
        common = {"account_id": self.account.id, "account_currency": self.account.currency}
        for values in (common | each for each in found):
            chosen = {name: values[name] for name in self.fields if values.get(name)}
            yield chosen | {"date_start": str(day), "date_stop": str(day)}


def field_names(asked: Mapping[str, str]) -> list[str]:
    """They come with commas, or as a JSON list."""
    return [name.strip('[]" ') for name in asked.get("fields", "").split(",")]


def refuse(
    code: int,
    subcode: int | None = None,
    message: str = "Simulated",
    status: int = 400,
    headers: Mapping[str, str] | None = None,
) -> NoReturn:
    error = {"message": message, "type": "OAuthException", "code": code, "fbtrace_id": "simulated"}
    response = as_json({"error": error | ({"error_subcode": subcode} if subcode else {})}, status)
    response.headers.update(headers or {})
    abort(response)


def _campaign(row: CampaignDay) -> Values:
    def purchases(value: object) -> list[dict[str, str]]:
        return [{"action_type": name, "value": str(value)} for name in PURCHASES if value]

    return {
        "campaign_id": row.campaign_id,
        "campaign_name": row.campaign_name,
        "spend": str(from_micros(row.cost_micros or 0)),
        "impressions": str(row.impressions),
        "clicks": str(row.clicks),
        "actions": [
            {"action_type": "link_click", "value": str(row.clicks)},
            *purchases(row.orders),
        ],
        "action_values": purchases(from_micros(row.sales_micros)),
    }
