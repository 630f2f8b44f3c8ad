"""What an entry of the list is, and the facts that every subject starts from."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum, auto

from sqlalchemy import Connection

from domain.backoff import Cause, Cooldown
from domain.settings import SweepSettings
from domain.spend.backlog import Backlog
from domain.spend.values import Span
from trueup.config import Environment
from trueup.ledger.heartbeats import EngineReport
from trueup.ledger.shop.overview import ShopStatus
from trueup.ledger.spend.status import SpendStatus
from trueup.ledger.translation import overview, sweep_record
from trueup.ledger.translation.overview import SweepStatus

# A provider that has been failing for less than this is expected to recover by itself.
SHORT_OUTAGE = timedelta(minutes=5)


class Trouble(StrEnum):
    """An entry's code. Each is a label of `trueup_attention`, and has a row in docs/runbook.md."""

    NO_WORKER = auto()
    NO_SCHEDULER = auto()
    INVALID_SETTING = auto()
    ENGINE_UNUSABLE = auto()
    ENGINE_KEY_REFUSED = auto()
    ENGINE_QUOTA_SPENT = auto()
    ENGINE_FAILING = auto()
    ENGINE_RECHECKING = auto()
    ENGINE_MODEL_ENDING = auto()
    LANGUAGE_UNSUPPORTED = auto()
    LANGUAGE_FAILING = auto()
    SWEEP_OFF = auto()
    NO_LANGUAGES = auto()
    LANGUAGE_UNCOUNTED = auto()
    SWEEP_OVERDUE = auto()
    BUDGET_SPENT = auto()
    JOBS_FAILING = auto()
    REVIEW_WAITING = auto()
    OUTDATED_LIVE = auto()
    CHANGE_UNFINISHED = auto()
    SHOP_UNUSABLE = auto()
    SHOP_UNREAD = auto()
    SHOP_FIRST_READING = auto()
    SHOP_RESTORED = auto()
    SHOP_LIST_REFUSED = auto()
    SHOP_SKIPPED_RESOURCES = auto()
    SHOP_MISSING_RESOURCES = auto()
    SHOP_WRITES_FAILING = auto()
    SPEND_BLOCKED = auto()
    SPEND_ACCOUNTS_LEFT_OUT = auto()
    SPEND_EXPIRING = auto()
    SPEND_HEAL_OVERDUE = auto()
    SPEND_NIGHTLY_MISSED = auto()
    SPEND_FETCH_FAILED = auto()
    SPEND_DAYS_OVERDUE = auto()
    SPEND_DAYS_EXPIRED = auto()
    SPEND_DAYS_LOST = auto()
    SPEND_MISMATCH = auto()


class Button(StrEnum):
    """What the page offers beside an entry. The value is its label."""

    RETRY = "Try again now"
    RESUME = "Switch on"
    SETTINGS = "Open the settings"
    REVIEW = "Review"
    FAILING = "See the errors"
    UNPUBLISHED = "See what waits"
    OUTDATED = "See them"
    SPEND = "See the days"
    FETCH = "Fetch them"


@dataclass(frozen=True)
class Alert:
    """An entry of the list."""

    code: Trouble
    message: str  # what is wrong, in whole sentences
    remedy: str
    button: Button | None = None
    period: Span | None = None  # the days that Button.SPEND opens, or Button.FETCH fetches

    def record(self) -> dict[str, str]:
        return {"code": self.code, "message": self.message, "remedy": self.remedy}


@dataclass(frozen=True)
class Facts:
    connection: Connection
    now: datetime
    environment: Environment
    settings: SweepSettings
    sweep: SweepStatus
    spend: SpendStatus
    backlogs: list[Backlog]  # one for each ad network
    shop: ShopStatus
    workers: int
    engine: EngineReport | None  # as the running workers find it

    @property
    def engine_name(self) -> str:
        return (self.engine and self.engine.name) or self.environment.trueup_engine.lower()

    @property
    def needs_service(self) -> bool:
        """Whether there is something to keep whole that running `translate` by hand does not."""
        watched = self.shop.configured or self.environment.has_shop or self.spend.configured
        return bool(watched or self.environment.trueup_redis_url)

    def has_uncounted_language(self) -> bool:
        """A language that was added by SQL joins the backlog only at the next tick."""
        new = set(self.settings.targets) - set(sweep_record.read(self.connection).languages)
        return bool(new) and overview.has_resources(self.connection)

    def is_lasting(self, cooldown: Cooldown) -> bool:
        """Whether a provider's trouble needs a person, or has gone on for too long."""
        failing_for = min(self.now, cooldown.until) - cooldown.since
        waits_long = cooldown.active(self.now) and cooldown.until - self.now > SHORT_OUTAGE
        is_broken = cooldown.cause.needs_person or cooldown.cause is Cause.PROBE_FAILED
        return is_broken or failing_for > SHORT_OUTAGE or waits_long
