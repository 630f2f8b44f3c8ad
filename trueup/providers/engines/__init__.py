"""The translation engines. To add one, write an `Engine` and declare it in `ENGINES`."""

from collections.abc import Callable

from domain.errors import InputError
from domain.sweep.engine import Engine
from trueup.config import Environment
from trueup.providers.registry import Provider, by_name

_SERVER = dict.fromkeys(("OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_SERVICE_TIER"), "")

ENGINES: dict[str, Provider[Engine]] = by_name(
    Provider(name="local", code=f"{__name__}.local:LocalEngine", takes={"TRUEUP_MODEL": ""}),
    Provider(
        name="deepl",
        code=f"{__name__}.deepl:DeepLEngine",
        needs=("DEEPL_AUTH_KEY",),
        takes={"DEEPL_SERVER_URL": ""},
    ),
    Provider(
        name="openai", code=f"{__name__}.openai:OpenAIEngine", takes=_SERVER | {"TRUEUP_MODEL": ""}
    ),
)
JUDGE_MODEL: Provider[Engine] = Provider(
    name="the judge",
    code=f"{__name__}.openai.judge:Judge",
    needs=("TRUEUP_JUDGE_MODEL",),
    takes=_SERVER,
)


def engine_from(
    environment: Environment, name: str = "", installation: Callable[[], str] = str
) -> Engine:
    """That engine, or TRUEUP_ENGINE's. No network; an InputError says what to mend."""
    usual = environment.trueup_engine.lower()
    name = name or usual
    if name not in ENGINES:
        # The value is not repeated: it may be a key pasted on the wrong line.
        raise InputError("TRUEUP_ENGINE names no engine: set it to local, deepl or openai")
    if name not in (usual, "openai" if usual == "deepl" else usual):  # the model is another's
        environment = Environment(**environment.variables | {"TRUEUP_MODEL": ""})
    if name == "deepl":  # which keeps a glossary under the installation's name
        return ENGINES[name].connect(environment, installation)
    return ENGINES[name].connect(environment)
