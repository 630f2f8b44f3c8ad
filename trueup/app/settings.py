"""Validates and saves settings."""

from collections.abc import Mapping

from msgspec.structs import asdict, replace

from domain.errors import InputError
from domain.languages import language_name
from domain.people.users import COMMAND_LINE
from domain.settings import (
    PER_SHOP,
    InvalidSetting,
    NotifySettings,
    SpendSettings,
    SweepSettings,
    as_typed,
    from_typed,
)
from domain.sweep.tick import stall
from trueup.app import marking
from trueup.app.services import Services
from trueup.app.shop import names
from trueup.app.sweep import chain
from trueup.ledger import settings as settings_table
from trueup.ledger.database import Topic
from trueup.ledger.people import audit_log
from trueup.ledger.translation import sweep_record, tracking

SHARED = "shared"  # as one shop's value: it follows the installation's again


def current(
    services: Services, shop: str | None = None
) -> tuple[dict[str, object], list[InvalidSetting]]:
    """Return every setting, with the default in place of each that is malformed, and the faults."""
    with services.database.read() as connection:
        sweep = settings_table.read_for_display(connection, SweepSettings)[0]
        values = asdict(sweep.of(shop) if shop else sweep)
        values.pop("own", None)
        values |= asdict(settings_table.read_for_display(connection, SpendSettings)[0])
        values |= asdict(settings_table.read_for_display(connection, NotifySettings)[0])
        return values, settings_table.malformed(connection)


def for_display(services: Services) -> SweepSettings:
    """Return the sweep's settings, with the default in place of each that is malformed."""
    with services.database.read() as connection:
        return settings_table.read_for_display(connection, SweepSettings)[0]


def save(
    services: Services, typed: Mapping[str, str], by: str = COMMAND_LINE, shop: str | None = None
) -> None:
    """Save all of them or, with an InputError, none. A waiting tick moves to the new interval."""
    values = _values(typed, shop := shop and names.known(services, shop))
    if values.get("sweep_enabled") and for_display(services).writes_stopped:
        values.setdefault("writes_stopped", False)  # switching on undoes all of Stop
    with services.database.write(Topic.TRANSLATION) as connection:
        now = services.now()
        if shop:
            settings_table.write_own(connection, shop, values)
        else:
            settings_table.write(connection, values)
        for key, value in values.items():
            audit_log.add(
                connection, now, by, f"Set {key}={as_typed(value)}" + f" for {shop}" * bool(shop)
            )
        settings, problems = settings_table.read_for_display(connection, SweepSettings)
        refuse_if_stalled(settings)
        _refuse_nonsense(settings.of(shop) if shop else settings, values)
        if not any(problem.key in ("languages", "source_language") for problem in problems):
            tracking.track_settings(connection, settings, now)
        sweep_record.reschedule(connection, now + settings.interval, now)
    chain.ensure_scheduled(services)
    marking.settle(services)


def _values(typed: Mapping[str, str], shop: str | None) -> dict[str, object]:
    if shop and (shared := [key for key in typed if key not in PER_SHOP]):
        raise InvalidSetting(shared[0], f"only {', '.join(PER_SHOP)} can be set for one shop")
    return {
        key: None if shop and text.strip() == SHARED else from_typed(key, text)
        for key, text in typed.items()
    }


def changed(settings: SweepSettings, typed: Mapping[str, str]) -> SweepSettings:
    """Return the sweep's settings as `save` would leave them, or refuse as it would."""
    values = {key: from_typed(key, text) for key, text in typed.items()}
    own = {key: values[key] for key in SweepSettings.__struct_fields__ if key in values}
    _refuse_nonsense(settings := replace(settings, **own), values)
    return settings


def for_run(services: Services, languages: str | None) -> SweepSettings:
    """Return the stored settings, with the languages that were typed for this run if any were."""
    with services.database.read() as connection:
        stored = settings_table.read(connection, SweepSettings)
    return with_languages(stored, languages or "") if languages or not stored.targets else stored


def with_languages(stored: SweepSettings, typed: str) -> SweepSettings:
    """Return the settings for one run in these languages, of which one must be a target."""
    settings = stored.in_languages(lambda _: from_typed("languages", typed))
    if not settings.targets:
        raise InputError(
            f"name a language other than the source ({settings.source_language}): --to de,fr"
        )
    return settings


def refuse_if_stalled(settings: SweepSettings) -> None:
    if problem := stall(settings.batch, settings.max_in_flight, settings.targets):
        raise InputError(f"these settings would stall the sweep: {problem}")


def _refuse_nonsense(settings: SweepSettings, saved: Mapping[str, object]) -> None:
    refuse_if_stalled(settings)
    if saved.get("languages") and not settings.targets:
        written_in = language_name(settings.source_language)
        problem = f"the catalog is written in {written_in}: name another language"
        raise InvalidSetting("languages", problem)
