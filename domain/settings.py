"""The operating settings: their defaults, their limits, and how people type them."""

import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import timedelta
from typing import Annotated, Any, Literal, get_args, get_origin
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec
from babel import Locale
from msgspec import Meta, inspect

from domain.catalog.kinds import READ_BY_VISITORS, Kind, swept_groups
from domain.catalog.shops import MAIN, in_shop
from domain.check_names import Check
from domain.errors import InputError
from domain.languages import is_written_alike, typed_language
from domain.spend.rates import NO_CURRENCY, typed_currency, typed_rate
from domain.sweep.engine import Target

Languages = tuple[str, ...]
Formality = Literal["formal", "informal"]
Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
WEEKDAYS = get_args(Weekday)
ReviewPolicy = Literal["auto", "always"]


class InvalidSetting(InputError):
    def __init__(self, key: str, problem: str, shop: str = "") -> None:
        """`shop` is given if the value is that shop's own."""
        super().__init__(f"{key}{shop and f' of the shop {shop}'}: {problem}")
        self.key, self.reason, self.shop = key, problem, shop


class SweepSettings(msgspec.Struct, frozen=True, kw_only=True):
    translations_enabled: bool = True
    sweep_enabled: bool = True
    interval_minutes: Annotated[float, Meta(ge=0.01, le=525_600)] = 60
    batch: Annotated[int, Meta(le=5_000)] = 50
    # Six messages at a time, which leaves two of a worker's eight threads for ad spend.
    max_in_flight: Annotated[int, Meta(le=20_000)] = 300
    source_language: str = "en"
    languages: Annotated[tuple[str, ...], Meta(max_length=100)] = ()
    statuses: Annotated[tuple[str, ...], Meta(max_length=20)] = ("active", "unlisted")
    content: tuple[Kind, ...] = READ_BY_VISITORS
    skip_fields: Annotated[tuple[str, ...], Meta(max_length=100)] = ()
    catch_up: bool = True
    daily_characters: Annotated[int, Meta(ge=0, le=10**12)] = 500_000
    review: ReviewPolicy | dict[str, ReviewPolicy] = "auto"
    skip_checks: tuple[Check, ...] = ()
    publish: bool | Annotated[tuple[str, ...], Meta(max_length=100)] = False
    writes_stopped: bool = False
    handles: bool = False
    formality: dict[str, Formality] = {}
    tone: dict[str, Annotated[str, Meta(max_length=500)]] = {}
    engines: dict[str, Literal["local", "deepl", "openai"]] = {}
    inherit: dict[str, Annotated[str, Meta(max_length=20)]] = {}

    @property
    def interval(self) -> timedelta:
        return timedelta(minutes=self.interval_minutes)

    @property
    def targets(self) -> tuple[str, ...]:
        return tuple(code for code in self.languages if code != self.source_language)

    @property
    def status_groups(self) -> tuple[str, ...]:
        return tuple(group for groups in self.sweep_order for group in groups)

    @property
    def sweep_order(self) -> list[tuple[str, ...]]:
        """The status groups of each chosen kind: navigation, then products, then the rest."""
        return [swept_groups(kind, self.statuses) for kind in Kind if kind in self.content]

    @property
    def published(self) -> tuple[str, ...]:
        """The languages that are written to a live shop."""
        if isinstance(self.publish, bool):
            return self.targets if self.publish else ()
        return tuple(code for code in self.targets if code in self.publish)

    @property
    def writes(self) -> bool:
        """Whether anything may be written to a live shop now."""
        return bool(self.published) and self.translations_enabled and not self.writes_stopped

    @property
    def shops(self) -> tuple[str, ...]:
        return (MAIN,)

    def of(self, shop: str) -> "SweepSettings":
        """Return one shop's settings."""
        return self

    def shops_with_own(self, key: str) -> list[str]:
        """Name the shops that do not follow the shared value."""
        return []

    def in_languages(self, choose: Callable[[Languages], Languages]) -> "SweepSettings":
        """Return them with other languages, chosen from each shop's."""
        return msgspec.structs.replace(self, languages=choose(self.languages))

    def always_reviews(self, language: str) -> bool:
        """A language that a table of them leaves out is `auto`."""
        policy = self.review
        return (policy if isinstance(policy, str) else policy.get(language)) == "always"

    def target(self, language: str) -> Target:
        formality, tone = self.formality.get(language, ""), self.tone.get(language, "")
        roots = [
            code.partition("-")[0]
            for code in self.targets
            if code != language and code not in self.inherit
        ]
        has_sibling = language.partition("-")[0] in roots
        skip = frozenset(self.skip_checks)
        return Target(self.source_language, language, formality, tone, has_sibling, skip)


PER_SHOP = ("languages", "publish", "statuses", "content", "skip_fields", "handles")


class ShopsSettings(SweepSettings, frozen=True, kw_only=True):
    """The settings of some named shops. Their targets and status groups are taken together."""

    own: dict[str, dict[str, Any]]  # by shop: its values in place of the shared ones

    @property
    def shops(self) -> tuple[str, ...]:
        return tuple(self.own)

    def of(self, shop: str) -> SweepSettings:
        return msgspec.structs.replace(self, own={shop: {}}, **self.own.get(shop, {}))

    def shops_with_own(self, key: str) -> list[str]:
        return [shop for shop, its in self.own.items() if key in its]

    def in_languages(self, choose: Callable[[Languages], Languages]) -> SweepSettings:
        own = {
            shop: its | {"languages": choose(its["languages"])} if "languages" in its else its
            for shop, its in self.own.items()
        }
        return msgspec.structs.replace(self, languages=choose(self.languages), own=own)

    @property
    def targets(self) -> tuple[str, ...]:
        codes = (code for its in self.own.values() for code in its.get("languages", self.languages))
        return tuple(code for code in dict.fromkeys(codes) if code != self.source_language)

    @property
    def sweep_order(self) -> list[tuple[str, ...]]:
        return [
            tuple(in_shop(shop, group) for group in groups)
            for shop in self.own
            for groups in self._plain(shop).sweep_order
        ]

    @property
    def published(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(code for it in self.own for code in self._plain(it).published))

    def _plain(self, shop: str) -> SweepSettings:
        shared = {key: getattr(self, key) for key in ("source_language", *PER_SHOP)}
        return SweepSettings(**shared | self.own[shop])


class SpendSettings(msgspec.Struct, frozen=True, kw_only=True):
    spend_timezone: str | None = None
    lookback_days: Annotated[int, Meta(ge=1, le=59)] = 7
    backlog_warning_days: Annotated[int, Meta(ge=1, le=59)] = 3
    heal_span_days: Annotated[int, Meta(ge=1, le=31)] = 1
    restate_days: Annotated[int, Meta(ge=1, le=31)] = 14
    spend_countries: tuple[str, ...] = ()  # every country
    spend_account_types: tuple[Literal["seller", "vendor"], ...] = ("seller", "vendor")
    spend_currency: str | None = None
    spend_rates: dict[str, Annotated[str, Meta(max_length=40)]] = {}


class NotifySettings(msgspec.Struct, frozen=True, kw_only=True):
    notify_after_minutes: Annotated[float, Meta(ge=0, le=10_080)] = 3
    digest: Literal[Weekday, "off"] = "monday"

    @property
    def delay(self) -> timedelta:
        return timedelta(minutes=self.notify_after_minutes)


# Each loop reads only its own keys, so a typo in one loop's settings cannot stop the other.
GROUPS = (SweepSettings, SpendSettings, NotifySettings)
FIELDS = {field.name: field for group in GROUPS for field in msgspec.structs.fields(group)}


def checked(key: str, value: object) -> Any:
    """`value` in its usual spelling, or InvalidSetting."""
    try:
        return _spelled(key, msgspec.convert(value, FIELDS[key].type))
    except msgspec.ValidationError:
        problem = f"use {_expected(inspect.type_info(FIELDS[key].type))}"
        if key == "spend_account_types" and "agency" in str(value):
            problem += "; an agency profile has no sponsored reports"
    except InputError as error:
        raise InvalidSetting(key, str(error)) from None
    shown = value if isinstance(value, int | float) else f"“{as_typed(value)[:80]}”"
    raise InvalidSetting(key, f"{shown} is not valid: {problem}")


def from_stored(key: str, stored: str | None) -> Any:
    try:
        value = json.loads(stored or "")
    except ValueError:
        raise InvalidSetting(key, f"the stored value {stored!r:.80} is not JSON") from None
    return checked(key, value)


def from_typed(key: str, typed: str) -> Any:
    """Read what a person typed: `de,fr` for a list, `de:formal; fr:informal` for a table."""
    if key not in FIELDS:
        raise InvalidSetting(key, f"no such setting; there are {', '.join(FIELDS)}")
    field, typed = FIELDS[key], typed.strip()
    value: object = typed
    if key == "publish" and typed.lower() == "no":
        raise InvalidSetting(key, 'write false to switch it off, or ["no"] for Norwegian')
    if isinstance(field.default, tuple) or (key == "publish" and typed):
        value = [item.strip() for item in typed.split(",") if item.strip()]
    elif get_origin(field.type) is dict or (key == "review" and ":" in typed):
        value = typed if typed.startswith("{") else _table(key, typed)
    elif get_origin(field.type) is Literal or key == "review":
        value = typed.lower()
    elif field.default is None and not typed:
        value = None
    if isinstance(field.default, int | float) or typed.startswith(("[", "{")):
        with suppress(ValueError):
            value = json.loads(typed.lower() if isinstance(field.default, bool) else typed)
    value = checked(key, value)
    return tuple(dict.fromkeys(map(_country, value))) if key == "spend_countries" else value


def as_typed(value: object) -> str:
    """The inverse of `from_typed`."""
    match value:
        case tuple() | list():
            return ",".join(map(str, value))
        case Mapping():
            return "; ".join(f"{language}:{text}" for language, text in value.items())
        case None:
            return ""
        case str():
            return value
    return json.dumps(value)


def _table(key: str, typed: str) -> dict[str, str]:
    """A comma parts two pairs too, if a language or a currency follows it."""

    def parted(comma: re.Match[str]) -> str:
        with suppress(InputError):
            (typed_currency if key == "spend_rates" else typed_language)(comma[1].strip())
            return ";"
        return ","

    items = re.sub(r",(?=([^,;:]+):)", parted, typed).split(";")
    pairs = [item.partition(":") for item in items if item.strip()]
    if bare := [name.strip() for name, colon, _ in pairs if not colon]:
        expected = _expected(inspect.type_info(FIELDS[key].type))
        raise InvalidSetting(key, f"“{bare[0][:80]}” has no colon: use {expected}")
    return {name.strip(): text.strip() for name, _, text in pairs}


def _country(typed: str) -> str:
    """Read a code, or an English name such as Germany."""
    names = {code: name for code, name in Locale("en").territories.items() if code.isalpha()}
    codes = {name.upper(): code for code, name in names.items()} | {"UK": "GB", "USA": "US"}
    if typed not in names and typed not in codes:
        problem = (
            f"unknown country “{typed[:80]}”: use a code such as DE, or a name such as Germany"
        )
        raise InvalidSetting("spend_countries", problem)
    return codes.get(typed, typed)


def _parents(by_heir: dict[str, str]) -> dict[str, str]:
    for heir, parent in by_heir.items():
        if parent in by_heir:
            raise InputError(f"{heir} cannot inherit from {parent}, which inherits too")
        if not is_written_alike(heir, parent):
            raise InputError(f"{heir} and {parent} are not one language in one script")
    return by_heir


def _spelled(key: str, value: Any) -> Any:
    match key:
        case "source_language":
            return typed_language(value)
        case "languages":
            return tuple(dict.fromkeys(map(typed_language, value)))
        case "review" if not value:
            return "auto"
        case "publish" if isinstance(value, tuple):
            try:
                return _spelled("languages", value) or False
            except InputError as error:
                raise InputError(f"use true or false, or a list of languages ({error})") from None
        case "inherit":
            return _parents({typed_language(it): typed_language(of) for it, of in value.items()})
        case "formality" | "tone" | "review" | "engines" if isinstance(value, dict):
            return {typed_language(code): text for code, text in value.items()}
        case "statuses" | "skip_fields":
            return tuple(dict.fromkeys(name.lower() for name in value if name))
        case "content" | "skip_checks":
            return tuple(dict.fromkeys(value))
        case "spend_countries":
            return tuple(dict.fromkeys(country.upper() for country in value))
        case "spend_currency" if value is not None:
            return None if value.lower() == NO_CURRENCY else typed_currency(value)
        case "spend_rates":
            return {typed_currency(code): typed_rate(rate) for code, rate in value.items()}
        case "interval_minutes" | "notify_after_minutes":
            return int(value) if value.is_integer() else value
        case "spend_timezone" if value is not None:
            try:
                ZoneInfo(value)
            except (ZoneInfoNotFoundError, ValueError, OSError):
                raise InputError("use a zone such as America/Los_Angeles") from None
    return value


def _expected(kind: inspect.Type) -> str:
    """Describe the values of a setting's type, for someone who typed another."""
    match kind:
        case inspect.UnionType(types=types):
            return ", or ".join(_expected(it) for it in types if it != inspect.NoneType())
        case inspect.BoolType():
            return "true or false"
        case inspect.LiteralType(values=values) | inspect.EnumType(cls=values):
            return " or ".join(map(str, values))
        case inspect.IntType(ge=least, le=most):
            return f"a whole number from {1 if least is None else least} to {most}, in digits only"
        case inspect.FloatType(ge=least, le=most):
            return f"a number from {least} to {most}, such as 30 or 0.5"
        case inspect.VarTupleType(item_type=item, max_length=most):
            limit = f"up to {most} " if most else ""
            return f"a list of {limit}entries with commas between them, each {_expected(item)}"
        case inspect.DictType(value_type=value):
            return (
                f"language:value pairs with semicolons between them, each value {_expected(value)}"
            )
        case inspect.StrType(max_length=int(most)):
            return f"text of up to {most} characters"
    return "text"
