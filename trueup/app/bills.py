"""What a change of settings would have a paid engine do, to show before it is saved."""

from collections.abc import Mapping
from dataclasses import dataclass

from domain.errors import InputError, ProviderError
from domain.plurals import count
from domain.settings import SweepSettings, as_typed
from trueup.app import settings as operations
from trueup.app.services import Services
from trueup.app.sweep.cost import Cost, of_catalog, of_shop
from trueup.app.sweep.engine import require


@dataclass(frozen=True)
class Bill:
    daily_characters: int
    cost: Cost | None = None
    problem: str = ""  # why there is no `cost`

    def __str__(self) -> str:
        if not self.cost:
            most = count(self.daily_characters, "character")
            return f"This may send up to {most} a day, and could not be counted: {self.problem}."
        found, about = self.cost.estimate, "about " * bool(self.cost.sampled)
        said = (
            f"With these settings, trueup will send {about}{count(found.characters, 'character')}"
            f" to {found.engine}, for {about}{count(found.fields, 'field')}."
        )
        if found.judge_characters:
            said += f" The judge will read about {found.judge_characters:,} more."
        if found.billed > self.daily_characters > 0:
            days = count(-(-found.billed // self.daily_characters), "day")
            said += f" The daily budget of {self.daily_characters:,} spreads that over {days}."
        return said


def of_change(services: Services, typed: Mapping[str, str], shop: str | None = None) -> Bill | None:
    """Return the cost of all the work that would be due, or None if the change starts none."""
    shared = operations.for_display(services)
    old = shared.of(shop) if shop else shared
    follows = (key for key, text in typed.items() if shop and text.strip() == operations.SHARED)
    typed = {**typed, **{key: as_typed(getattr(shared, key, "")) for key in follows}}
    new = operations.changed(old, typed)
    # Shop by shop, since a language that one has already is still new to another.
    shops = {name: (old.of(name), new.of(name)) for name in old.shops}
    widens = any(_widens(*each) for each in shops.values())
    if not (new.targets and (widens or new.daily_characters > old.daily_characters)):
        return None
    try:
        # Resolving the free engine would ask the model hub, which may be slow or out of reach.
        may_cost = new.engines or services.judge or services.engine.paid
        if not (may_cost and any(each.paid for each in require(services, new).callees)):
            return None
        live = (shops[name] for name in services.live_shops if name in shops)
        if any(not was.targets or set(now.content) - set(was.content) for was, now in live):
            found = of_shop(services, new, quick=True)  # what has not been read yet
        else:
            afresh = new.source_language != old.source_language
            found = of_catalog(services, new, afresh=afresh)
    except (InputError, ProviderError) as error:
        return Bill(new.daily_characters, problem=str(error))
    # A higher budget alone starts something only if the old one was holding work back.
    left = (found.estimate.characters_left_today or 0) - new.daily_characters + old.daily_characters
    is_new = found.estimate.billed > (0 if widens else max(left, 0))
    return Bill(new.daily_characters, found) if is_new else None


def _widens(old: SweepSettings, new: SweepSettings) -> bool:
    return bool(
        new.source_language != old.source_language
        or (new.engines, new.inherit) != (old.engines, old.inherit)
        or set(new.targets) - set(old.targets)
        or set(new.status_groups) - set(old.status_groups)
        or set(old.skip_fields) - set(new.skip_fields)
    )
