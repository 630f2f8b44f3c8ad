"""What an entry of the list is, and the facts that every subject starts from."""

from collections.abc import Collection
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
from trueup.providers.shops import live_names

# A provider that has been failing for less than this is expected to recover by itself.
SHORT_OUTAGE = timedelta(minutes=5)
SWEEP = "trueup sweep"  # the command for Button.SWEEP


class Trouble(StrEnum):
    """An entry's code. Each is a label of `trueup_attention`, and has a row in docs/runbook.md."""

    NO_WORKER = auto()
    NO_SCHEDULER = auto()
    INVALID_SETTING = auto()
    NOTIFY_FAILING = auto()
    ENGINE_UNUSABLE = auto()
    ENGINE_KEY_REFUSED = auto()
    ENGINE_QUOTA_SPENT = auto()
    ENGINE_FAILING = auto()
    ENGINE_RECHECKING = auto()
    ENGINE_MODEL_ENDING = auto()
    JUDGE_FAILING = auto()
    JUDGE_OFFERED = auto()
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
    SPEND_NOT_IMPORTED = auto()


class Button(StrEnum):
    """What the page offers beside an entry. The value is its label."""

    RETRY = "Try again now"
    SWEEP = "Run sweep"
    RESUME = "Switch on"
    JUDGE = "See the cost"
    SETTINGS = "Open the settings"
    REVIEW = "Review"
    FAILING = "See the errors"
    UNPUBLISHED = "See what waits"
    OUTDATED = "See them"
    SPEND = "See the days"
    IMPORT = "Import a file"


@dataclass(frozen=True)
class SpendAction:
    """A button that posts its `fields` to the route `verb`, and the command that does the same."""

    verb: str
    label: str
    fields: dict[str, object]
    command: str


@dataclass(frozen=True)
class Alert:
    """An entry of the list."""

    code: Trouble
    message: str  # what is wrong, in whole sentences
    remedy: str
    button: Button | None = None
    period: Span | None = None  # the days that Button.SPEND opens
    command: str = ""  # does what the button does, for a reader who is not on the page
    subject: str = ""  # which language, network or setting, if the code can be about several
    # While this is listed, entries with these codes about its subject are shown as its effects.
    explains: Collection[Trouble] = ()
    effects: tuple["Alert", ...] = ()
    since: datetime | None = None
    actions: tuple[SpendAction, ...] = ()

    @property
    def cause(self) -> tuple[str, str]:
        return self.code.value, self.subject

    @property
    def lines(self) -> list[str]:
        return [self.message, *(f"As a result: {each.message}" for each in self.effects)]

    @property
    def advice(self) -> str:
        command = [f"The command is `{self.command}`."] if self.command else []
        return " ".join(
            [self.remedy, *command, *(f"{it.label}: `{it.command}`." for it in self.actions)]
        )

    def record(self) -> dict[str, object]:
        message = " ".join(self.lines)
        return {"code": self.code, "message": message, "remedy": self.advice, "since": self.since}


@dataclass(frozen=True)
class Facts:
    connection: Connection
    now: datetime
    environment: Environment
    settings: SweepSettings
    sweep: SweepStatus
    spend: SpendStatus
    backlogs: list[Backlog]  # one for each ad network
    shops: dict[str, ShopStatus]
    workers: int
    engine: EngineReport | None  # as the running workers find it

    @property
    def engine_name(self) -> str:
        return (self.engine and self.engine.name) or self.environment.trueup_engine.lower()

    @property
    def has_live_shop(self) -> bool:
        return any(each.configured for each in self.shops.values())

    @property
    def needs_service(self) -> bool:
        """Whether there is something to keep whole that running `translate` by hand does not."""
        watched = self.has_live_shop or live_names(self.environment) or self.spend.configured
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
