"""Works out which of the engine's models does each target language."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from domain.errors import InputError, ProviderError
from domain.settings import SweepSettings
from domain.sweep.engine import Engine
from trueup.app.services import Services
from trueup.ledger.translation.memory import Memory


@dataclass(frozen=True)
class Resolved:
    """The engine with its memory for each language, or the problem that makes it unusable."""

    engine: Engine | None = None
    memories: Mapping[str, Memory] = field(default_factory=dict)
    unsupported: Mapping[str, str] = field(default_factory=dict)  # why, by language
    problem: str | None = None
    judge: Engine | None = None

    @property
    def models(self) -> dict[str, str]:
        return {language: memory.model for language, memory in self.memories.items()}


def require(services: Services, settings: SweepSettings) -> Resolved:
    """Resolve the engine, or raise if it can do no target language at all.

    Hold no lock: the local engine may ask the model hub.
    """
    engine, memories, errors = services.engine, {}, {}
    for language in settings.targets:
        try:
            memories[language] = memory_for(services, settings, language)
        except (InputError, ProviderError) as error:
            errors[language] = error
    if errors and not memories:
        raise next(iter(errors.values()))
    unsupported = {language: str(why) for language, why in errors.items()}
    return Resolved(engine, memories, unsupported, judge=services.judge)


def resolve(services: Services, settings: SweepSettings) -> Resolved:
    """Like `require`, but return the problem instead of raising it."""
    try:
        return require(services, settings)
    except (InputError, ProviderError) as error:
        return Resolved(problem=str(error))


def memory_for(services: Services, settings: SweepSettings, language: str) -> Memory:
    engine, target = services.engine, settings.target(language)
    model = engine.model_for(target)
    name = model if model == engine.name else f"{engine.name} ({model})"
    return Memory(target, name, engine.style(target))
