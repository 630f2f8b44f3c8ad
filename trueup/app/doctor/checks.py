"""What `trueup doctor` checks. A check that raises has failed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from enum import StrEnum
from functools import partial
from typing import Any, TypeVar

from sqlalchemy import Connection

from domain.catalog.shops import MAIN
from domain.errors import InputError, ProviderError
from domain.plurals import count
from domain.settings import SpendSettings, SweepSettings
from domain.spend.accounts import left_out, relisted
from domain.spend.backlog import account_problems
from domain.sweep.tick import stall
from trueup.app.attention.alert import Trouble
from trueup.app.messages import Messages
from trueup.app.services import utc_now
from trueup.config import Environment
from trueup.ledger import cooldowns, heartbeats
from trueup.ledger import settings as settings_table
from trueup.ledger.database import Database, Topic
from trueup.ledger.settings import Group
from trueup.ledger.shop import overview
from trueup.ledger.spend import accounts
from trueup.ledger.spend.tokens import StoredToken
from trueup.providers.ads import NETWORKS
from trueup.providers.engines import JUDGE_MODEL, engine_from
from trueup.providers.receivers import Monitor, Receiver
from trueup.providers.shops import shop_from

Found = TypeVar("Found")


class Health(StrEnum):
    OK = "ok"
    NOTE = "note"  # worth knowing, with nothing to mend
    FAILED = "failed"


@dataclass(frozen=True)
class Finding:
    status: Health
    detail: str
    remedy: str | None = None
    lines: tuple[str, ...] = ()  # such as one for each ad account
    # The codes or messages of the attention entries that would say the same.
    same_as: tuple[str, ...] = ()

    def record(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "same_as"}


class Install:
    """The install being checked. Its database is tried once, however many checks need it."""

    def __init__(self, environment: Environment, connect: Callable[[], Messages]) -> None:
        self.environment, self.connect = environment, connect
        self._database: Database | None = None
        self._tried = False

    def open(self) -> Database:
        self._tried = True
        self._database = Database(self.environment.database_url)
        return self._database

    @property
    def database(self) -> Database | None:
        return self._database if self._tried else self.open()

    def read(self, query: Callable[..., Found], *arguments: Any) -> Found | None:
        """None when the database has already failed to open."""
        if self.database is None:
            return None
        with self.database.read() as connection:
            return query(connection, *arguments)

    def settings(self, group: type[Group]) -> Group:
        """The defaults stand in for whatever cannot be read."""
        stored = self.read(lambda connection: settings_table.read_for_display(connection, group))
        return stored[0] if stored else group()


@dataclass(frozen=True)
class DoctorCheck:
    run: Callable[[Install], Finding]
    remedy: str  # unless the finding has a better one


NO_DATABASE = Finding(Health.NOTE, "not checked, since the database failed")


def _database(install: Install) -> Finding:
    database = install.open()
    with database.write(Topic.SERVICE):
        url = database.engine.url
    if url.get_backend_name() == "sqlite":
        return Finding(Health.OK, f"SQLite, in {url.database}")
    return Finding(Health.OK, f"PostgreSQL, database {url.database} on {url.host or 'a socket'}")


def _redis(install: Install) -> Finding:
    if not install.environment.trueup_redis_url:
        return Finding(Health.OK, "inside `trueup run`; no server is needed")
    install.connect().check()
    return Finding(Health.OK, "it answers, and runs the scripts that the broker needs")


def _workers(install: Install) -> Finding:
    alive = install.read(heartbeats.alive, datetime.now(UTC))
    if alive is None:
        return NO_DATABASE
    if alive:
        return Finding(Health.OK, f"{alive} running")
    if install.environment.trueup_redis_url:
        return Finding(Health.FAILED, "none is running", same_as=(Trouble.NO_WORKER,))
    return Finding(Health.NOTE, "none is running; `trueup run` starts them")


def _settings(install: Install) -> Finding:
    return install.read(_stored_settings) or NO_DATABASE


def _stored_settings(connection: Connection) -> Finding:
    sweep, _ = settings_table.read_for_display(connection, SweepSettings)
    failed = partial(Finding, Health.FAILED, same_as=(Trouble.INVALID_SETTING,))
    if problems := settings_table.malformed(connection):
        return failed("; ".join(map(str, problems)))
    if problem := stall(sweep.batch, sweep.max_in_flight, sweep.targets):
        return failed(f"the sweep is stalled: {problem}")
    if not sweep.targets:
        return Finding(Health.NOTE, "no languages yet; `trueup settings languages=de,fr` sets some")
    return Finding(Health.OK, f"translating into {', '.join(sweep.targets)}")


def _engine(install: Install) -> Finding:
    settings = install.settings(SweepSettings)
    names = ("", *settings.engines.values())
    engines = {name: engine_from(install.environment, name) for name in names}
    detail = "; ".join(f"{each.name}: {each.check()}" for each in engines.values())
    for language in (settings.inherit.get(code, code) for code in settings.targets):
        engines[settings.engines.get(language, "")].model_for(settings.target(language))
    if not JUDGE_MODEL.unset(install.environment):
        detail += f"; the judge: {JUDGE_MODEL.connect(install.environment).check()}"
    return Finding(Health.OK, detail)


def _ad_network(network: str, install: Install) -> Finding:
    variables, now = NETWORKS[network].needs, datetime.now(UTC)
    missing = NETWORKS[network].unset(install.environment)
    if len(missing) == len(variables):
        return Finding(Health.NOTE, "not configured, so its ad spend is not fetched")
    if missing:
        connect = f"`trueup spend connect {NETWORKS[network].short_name}` prints the token."
        remedy = f"Set {' and '.join(missing)} too. {connect * (variables[-1] in missing)}"
        return Finding(Health.FAILED, "half configured", remedy.strip())
    cooldown = install.read(cooldowns.active, network, now)
    if cooldown and not cooldown.cause.needs_person:
        until = cooldown.until.isoformat(timespec="seconds")
        return Finding(Health.NOTE, f"not called: cooling down until {until} ({cooldown.detail})")
    tokens = StoredToken(install.database, network) if install.database else None
    if NETWORKS[network].rotates_token and not tokens:
        return NO_DATABASE
    listing = NETWORKS[network].source(install.environment, utc_now, tokens).accounts()
    known, settings = install.read(accounts.read, network) or [], install.settings(SpendSettings)
    listed = relisted(known, listing.accounts, whole=not listing.problem)
    reasons = {account: left_out(account, settings) for account in listed}
    lines = tuple(
        f"{account}: {f'left out, as {why}' if why else 'followed'}"
        for account, why in reasons.items()
    )
    detail = f"{sum(not why for why in reasons.values())} of {len(listed)} accounts are followed"
    detail += " (simulated)" * any(account.simulated for account in listed)
    if found := list(
        account_problems(network, replace(listing, accounts=listed), settings, now.date())
    ):
        said, remedy = tuple(each.message for each in found), " ".join(e.remedy for e in found)
        return Finding(Health.FAILED, " ".join([f"{detail}.", *said]), remedy, lines, said)
    return Finding(Health.OK, detail, lines=lines)


def _shop(install: Install) -> Finding:
    if (names := install.environment.shops) == (MAIN,):
        return _one_shop(install, MAIN)
    found = {}
    for name in names:
        try:
            found[name] = _one_shop(install, name)
        except (InputError, ProviderError) as error:
            found[name] = Finding(Health.FAILED, str(error), "Mend that. The other shops go on.")
    failed = next((each for each in found.values() if each.status is Health.FAILED), None)
    detail = "; ".join(f"{name}: {each.detail}" for name, each in found.items())
    return replace(failed or Finding(Health.OK, ""), detail=detail)


def _one_shop(install: Install, name: str) -> Finding:
    shop = shop_from(install.environment, name)
    if shop is None:
        return Finding(Health.NOTE, "no live shop; the catalog comes from files")
    detail = f"{shop.origin}: {shop.check(install.settings(SweepSettings).of(name))}"
    if shop.faults:
        return Finding(Health.FAILED, "; ".join(shop.faults), "Mend that in the shop.")
    status = install.read(lambda connection: overview.status(connection, name))
    if status and status.unreadable:
        remedy = "Mend that in the shop. `trueup sweep` tries again at once."
        return Finding(Health.FAILED, status.unreadable, remedy, same_as=(status.unreadable,))
    if status and status.failures and install.settings(SweepSettings).of(name).publish:
        first = status.failures[0]
        return Finding(
            Health.FAILED,
            f"writes fail for {count(status.failing_writes, 'resource')}, such as {first}",
            "Edit those translations, or change what the shop allows. They are tried again.",
            same_as=(Trouble.SHOP_WRITES_FAILING,),
        )
    return Finding(Health.OK, detail)


def _notify(install: Install) -> Finding:
    """Nothing is sent: a heartbeat from here would hide that the service is dead."""
    environment, kinds = install.environment, []
    for number, url in environment.notify_urls.items():
        try:
            kinds.append(Receiver(url).kind)
        except InputError as error:
            return Finding(Health.FAILED, f"address {number} in TRUEUP_NOTIFY_URLS: {error}")
    if environment.trueup_heartbeat_url:
        Monitor(environment.trueup_heartbeat_url)
    if not kinds:
        advice = "Set TRUEUP_NOTIFY_URLS, unless Alertmanager tells someone."
        return Finding(Health.NOTE, "trueup would tell nobody if something broke", advice)
    detail = f"by {', '.join(kinds)}; `trueup notify --test` tries each"
    if not environment.trueup_heartbeat_url:
        advice = "Set TRUEUP_HEARTBEAT_URL too, since a dead service cannot report itself."
        return Finding(Health.NOTE, detail, advice)
    return Finding(Health.OK, f"{detail}. A heartbeat is set")


CHECKS = {
    "database": DoctorCheck(
        _database,
        "Start the server and check TRUEUP_DATABASE_URL or, without one, make TRUEUP_HOME a"
        " folder that you can write to.",
    ),
    "redis": DoctorCheck(_redis, "Start the server, and check TRUEUP_REDIS_URL."),
    "workers": DoctorCheck(
        _workers, "Start `dramatiq actors` and `periodiq actors`, or `trueup run`."
    ),
    "settings": DoctorCheck(_settings, "Save a valid value with `trueup settings KEY=VALUE`."),
    "engine": DoctorCheck(
        _engine, "Check TRUEUP_ENGINE, and that engine's key, address and model."
    ),
    **{
        network.short_name: DoctorCheck(
            partial(_ad_network, name),
            f"Check the {name.upper()}_* variables, then restart the workers.",
        )
        for name, network in NETWORKS.items()
    },
    "shop": DoctorCheck(
        _shop,
        "Check the SHOPIFY_* variables, or WOOCOMMERCE_* and TRANSLATEPRESS_DATABASE_URL, "
        "or TRUEUP_CATALOG_URL and TRUEUP_CATALOG_CONFIG.",
    ),
    "notify": DoctorCheck(_notify, "Correct the address, then restart trueup."),
}
