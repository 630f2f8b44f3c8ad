"""Works out which engine and model does each target language."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from sqlalchemy import Connection

from domain.errors import InputError, ProviderError
from domain.glossary.terms import Glossary
from domain.settings import SweepSettings
from domain.sweep.engine import Engine, Target
from domain.sweep.translator import Translator
from trueup.app.services import Services
from trueup.ledger import cooldowns
from trueup.ledger.translation import wordings
from trueup.ledger.translation.memory import Memory


@dataclass(frozen=True)
class Assignment:
    """Who translates one language. One that inherits has its parent's engine and memory."""

    target: Target
    engine: Engine
    memory: Memory

    @property
    def paused_as(self) -> str:
        """The name of the cooldown that stops this language alone."""
        return cooldowns.of_language(self.memory.target.language)

    def translator(self, glossary: Glossary) -> Translator:
        return Translator(self.engine, self.target, glossary)

    def memory_for_calls(
        self, connection: Connection, glossary: Glossary, *, patient: bool = False
    ) -> Memory:
        """Return the memory with a target that has all that the engine is told."""
        examples = wordings.examples(connection, self.target.language)
        told = replace(self.memory.target, terms=glossary.pairs, examples=examples, patient=patient)
        return replace(self.memory, target=told)


@dataclass(frozen=True)
class Resolved:
    """Each language's assignment, or the problem that makes them all unusable."""

    engine: Engine | None = None  # the usual one
    assigned: Mapping[str, Assignment] = field(default_factory=dict)
    unsupported: Mapping[str, str] = field(default_factory=dict)  # why, by language
    problem: str | None = None
    judge: Engine | None = None

    @property
    def models(self) -> dict[str, str]:
        return {language: each.memory.model for language, each in self.assigned.items()}

    @property
    def drafted(self) -> list[str]:
        return [language for language, each in self.assigned.items() if each.engine.drafts]

    @property
    def engines(self) -> list[Engine]:
        in_use = {each.engine.name: each.engine for each in self.assigned.values()}
        return list(in_use.values() or filter(None, [self.engine]))

    @property
    def callees(self) -> list[Engine]:
        return [*self.engines, self.judge] if self.judge else self.engines


def require(services: Services, settings: SweepSettings) -> Resolved:
    """Resolve the engines, or raise if they can do no target language at all.

    Hold no lock: the local engine may ask the model hub.
    """
    engine, assigned, errors = services.engine, {}, {}
    for language in settings.targets:
        try:
            assigned[language] = assignment(services, settings, language)
        except (InputError, ProviderError) as error:
            errors[language] = error
    if errors and not assigned:
        raise next(iter(errors.values()))
    unsupported = {language: str(why) for language, why in errors.items()}
    return Resolved(engine, assigned, unsupported, judge=services.judge)


def resolve(services: Services, settings: SweepSettings) -> Resolved:
    """Like `require`, but return the problem instead of raising it."""
    try:
        return require(services, settings)
    except (InputError, ProviderError) as error:
        return Resolved(problem=str(error))


def assignment(services: Services, settings: SweepSettings, language: str) -> Assignment:
    asked = settings.target(settings.inherit.get(language, language))
    engine = services.engine_named(settings.engines.get(asked.language))
    model = engine.model_for(asked)
    name = model if model == engine.name else f"{engine.name} ({model})"
    return Assignment(settings.target(language), engine, Memory(asked, name, engine.style(asked)))
