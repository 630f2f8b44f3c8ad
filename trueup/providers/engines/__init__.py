"""The translation engines. Each is imported only when chosen, since its libraries load slowly."""

from importlib import import_module

from domain.errors import InputError
from domain.sweep.engine import Engine
from trueup.config import Environment

ENGINES = {"local": "LocalEngine", "deepl": "DeepLEngine", "openai": "OpenAIEngine"}


def engine_from(environment: Environment) -> Engine:
    """The engine that TRUEUP_ENGINE names. No network; an InputError says what to mend."""
    name = environment.trueup_engine.lower()
    if name not in ENGINES:
        # The value is not repeated: it may be a key pasted on the wrong line.
        raise InputError("TRUEUP_ENGINE names no engine: set it to local, deepl or openai")
    engine: Engine = getattr(import_module(f"{__name__}.{name}"), ENGINES[name])(environment)
    return engine
