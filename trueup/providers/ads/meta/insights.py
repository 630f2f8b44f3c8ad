"""The queries for an account's daily figures, and the rows that answer them."""

import json
from datetime import date
from decimal import Decimal

import msgspec

from domain.errors import ProviderError
from domain.spend.source import ReportRequest
from domain.spend.values import AccountTotal, CampaignDay, Span, to_count, to_micros, to_sales

# Each page counts against the account's allowance, whatever its size.
PAGE_SIZE = 5_000
# Unless they are asked for, archived and deleted campaigns are left out.
STATUSES = ("ACTIVE", "PAUSED", "ARCHIVED", "DELETED", "IN_PROCESS", "WITH_ISSUES")
ANY_STATUS = [{"field": "campaign.effective_status", "operator": "IN", "value": STATUSES}]
FIELDS = "campaign_id,campaign_name,account_currency,spend,impressions,clicks,actions,action_values"
# One sale appears under each of these, so only the first that is present counts.
PURCHASES = ("omni_purchase", "purchase", "offsite_conversion.fb_pixel_purchase")


class _Conversion(msgspec.Struct, gc=False):
    action_type: str = ""
    value: str | float | None = None  # a row has dozens, and only one is ever read


class Insight(msgspec.Struct, gc=False):
    date_start: date
    date_stop: date | None = None
    campaign_id: str | int = ""
    campaign_name: str | None = None
    account_currency: str | None = None
    spend: Decimal | None = None
    impressions: int | None = None
    clicks: int | None = None
    actions: list[_Conversion] | None = None
    action_values: list[_Conversion] | None = None

    def __post_init__(self) -> None:
        if self.date_stop not in (None, self.date_start):
            raise ValueError("a row covers several days")


def path(request: ReportRequest) -> str:
    return f"act_{request.account.id}/insights"


def totals_query(span: Span) -> dict[str, str | int]:
    return {
        "level": "account",
        "fields": "spend",
        "time_increment": 1,
        "time_range": json.dumps({"since": str(span.first), "until": str(span.last)}),
        "limit": PAGE_SIZE,
    }


def campaigns_query(span: Span) -> dict[str, str | int]:
    return totals_query(span) | {
        "level": "campaign",
        "fields": FIELDS,
        "filtering": json.dumps(ANY_STATUS),
    }


def figures(row: Insight, request: ReportRequest, *, total: bool) -> CampaignDay | AccountTotal:
    try:
        cost = None if row.spend is None else to_micros(row.spend)
        if total:
            return AccountTotal(request.part, row.date_start, cost or 0)
        return CampaignDay(
            request.part,
            row.date_start,
            str(row.campaign_id),
            row.campaign_name or "",
            "",  # insights have no status
            row.account_currency or request.account.currency,
            cost,
            to_sales(_purchases(row.action_values)) if row.action_values else 0,
            row.impressions or 0,
            row.clicks or 0,
            to_count(_purchases(row.actions)) if row.actions else 0,
        )
    except (ValueError, ArithmeticError):
        raise ProviderError(f"a row of {row.date_start} has an amount out of range") from None


def _purchases(actions: list[_Conversion]) -> Decimal:
    values = {each.action_type: each.value for each in actions}
    found = (value for name in PURCHASES if (value := values.get(name)) is not None)
    return Decimal(str(next(found, 0)))
