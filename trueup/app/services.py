"""The parts that a worker, a command or the page works with, wired from the environment."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from threading import Event, Lock
from typing import Any

from sqlalchemy import inspect

from domain.catalog.resources import fingerprint
from domain.catalog.shops import MAIN
from domain.clock import Uptime
from domain.errors import InputError
from domain.shop.interface import Shop
from domain.spend.rates import PublishedRates
from domain.spend.source import AdSource
from domain.sweep.engine import Engine, Target
from trueup.app.messages import Messages
from trueup.app.progress import Progress, unwatched
from trueup.config import Environment
from trueup.ledger.database import Database
from trueup.ledger.translation import sweep_record
from trueup.providers import ads, shops
from trueup.providers.engines import ENGINES, JUDGE_MODEL, engine_from
from trueup.providers.registry import Provider
from trueup.providers.uptime import machine_uptime

_DECLARED: list[Provider[Any]] = [
    *ENGINES.values(),
    JUDGE_MODEL,
    *shops.SHOPS.values(),
    *ads.NETWORKS.values(),
]
VARIABLES = {*Environment.names(), *(name for each in _DECLARED for name in each.variable_names)}


def utc_now() -> datetime:
    return datetime.now(UTC)


class Services:
    def __init__(
        self,
        environment: Environment,
        now: Callable[[], datetime] = utc_now,
        messages: Messages | None = None,
    ) -> None:
        self.environment = environment
        self.now = now
        # It shows when the machine's clock jumps, and says nothing about any other.
        self.uptime: Callable[[], Uptime | None] = (
            machine_uptime if now is utc_now else lambda: None
        )
        self.messages = messages or Messages()
        self.page_url = environment.trueup_public_url or "http://127.0.0.1:8420"  # for links
        self.stopping = Event()
        self._named_shops: dict[str, Shop | None] = {}
        self.has_ticked = False
        self.ticks: set[str] = set()  # the tokens of those that this process is running
        self.characters_sent = 0  # to the engine, by this process
        self.marking = Lock()  # held by the thread that works off what changes owe
        # How a command shows that work while it waits. A service has None, and never waits.
        self.watching: Callable[[], AbstractContextManager[Progress]] | None = lambda: nullcontext(
            unwatched
        )
        self.being_prepared: list[str] = []  # models, once for each thread that waits for one
        self.ad_sources: dict[str, AdSource] = {}  # those that are connected, by network
        self._other_engines: dict[str | None, Engine] = {}
        self.fetch_rates: Callable[[date], PublishedRates] = self._ecb_rates

    @cached_property
    def database(self) -> Database:
        database = Database(self.environment.database_url)
        with database.read() as connection:
            is_older = inspect(connection).has_table("translations")
        if is_older:
            from trueup.app import upgrading

            with self.watching() if self.watching else nullcontext(unwatched) as progress:
                upgrading.finish(database, self.now(), self._style, progress)
        return database

    def close(self) -> None:
        """Close the database if it was opened. SQLite then moves its log into its one file."""
        if "database" in vars(self):
            self.database.close()

    def installation(self) -> str:
        """Return a name that its workers share, and that a copy at another address does not."""
        with self.database.read() as connection:
            seed, address = sweep_record.read(connection).installation, connection.engine.url
        return fingerprint(f"{seed} {address} {self.environment.trueup_public_url}")

    def _style(self, name: str, target: Target) -> str | None:
        with suppress(InputError):
            return self.engine.style(target) if self.engine.name == name else None
        return None

    @cached_property
    def engine(self) -> Engine:
        """Raises InputError when the environment names none that can be used."""
        return engine_from(self.environment, "", self.installation)

    def engine_named(self, name: str | None) -> Engine:
        if name in (None, self.environment.trueup_engine.lower()):
            return self.engine
        if name not in self._other_engines:
            self._other_engines[name] = engine_from(self.environment, name or "", self.installation)
        return self._other_engines[name]

    @cached_property
    def judge(self) -> Engine | None:
        """Raises InputError when the environment names one that cannot be used."""
        is_unset = JUDGE_MODEL.unset(self.environment)
        return None if is_unset else JUDGE_MODEL.connect(self.environment)

    @cached_property
    def shop(self) -> Shop | None:
        """Raises InputError when the environment names one that cannot be used."""
        return shops.shop_from(self.environment)

    def shop_named(self, name: str) -> Shop | None:
        if name != MAIN and name not in self._named_shops:
            self._named_shops[name] = shops.shop_from(self.environment, name)
        return self.shop if name == MAIN else self._named_shops[name]

    @property
    def live_shops(self) -> list[str]:
        return shops.live_names(self.environment)

    @property
    def ad_networks(self) -> list[str]:
        """The ad networks that this process has credentials for."""
        return sorted({*ads.configured(self.environment), *self.ad_sources})

    def _ecb_rates(self, today: date) -> PublishedRates:
        from trueup.providers.ecb import Ecb

        return Ecb(self.environment.trueup_rates_url).rates(today)

    @contextmanager
    def preparing(self, model: str) -> Iterator[None]:
        self.being_prepared.append(model)
        try:
            yield
        finally:
            self.being_prepared.remove(model)

    def sleep(self, duration: timedelta) -> None:
        """Wait for this long, or until the process is stopping."""
        self.stopping.wait(duration.total_seconds())
