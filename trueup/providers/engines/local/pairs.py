"""Whether a model does a language pair, and how it is asked to, from its small files."""

from babel import Locale
from babel.core import get_global

from domain.errors import InputError
from domain.sweep.engine import Target
from trueup.providers.engines.local.files import config_of, read_json

OPUS_CODES = {"pob": "pt_BR", "no": "nb", "nor": "nb"}  # where OPUS and CLDR differ


def prefix_for(model: str, target: Target) -> str:
    """What goes before each sentence: T5's instruction, a token like `>>por<<`, or nothing."""
    config = config_of(model)
    source, language = _language(target.source), _language(target.language)
    if config["model_type"] == "t5":
        tasks = config.get("task_specific_params") or {}
        prefix = tasks.get(f"translation_{source}_to_{language}", {}).get("prefix")
    else:
        prefix = _marian_prefix(model, target)
    if prefix is None:
        raise InputError(f"{model} does not do that pair")
    return str(prefix).strip()


def _marian_prefix(model: str, target: Target) -> str | None:
    tokenizer = read_json(model, "tokenizer_config.json")
    if tokenizer.get("separate_vocabs"):
        raise InputError(f"{model} has two vocabularies, which trueup cannot load")
    if not _may_be(tokenizer.get("source_lang"), target.source):
        return None
    tokens = [token for token in read_json(model, "vocab.json") if token[:2] + token[-2:] == ">><<"]
    if not tokens:
        return "" if _may_be(tokenizer.get("target_lang"), target.language) else None
    locale = Locale.parse(target.language, sep="-")
    wanted = {locale.territory, locale.script or ("Hans" if locale.language == "zh" else None)}

    def fit(token: str) -> tuple[int, int]:
        variants = set(_parts(token[2:-2])[1:])
        return len(variants & wanted), -len(variants)

    fitting = (token for token in tokens if _language(token[2:-2]) == _language(target.language))
    return max(fitting, key=fit, default=None)


def _may_be(declared: str | None, code: str) -> bool:
    """A family such as `zlw` or `ROMANCE` has no two-letter code, and gets the benefit of doubt."""
    language = _language(declared or "")
    return len(language) != 2 or language == _language(code)


def _parts(code: str) -> list[str]:
    """`cmn_Hant` is ["zh", "Hant"]."""
    first, *rest = code.replace("-", "_").split("_")
    usual = OPUS_CODES.get(first) or get_global("language_aliases").get(first, first)
    return [*usual.split("_"), *rest]


def _language(code: str) -> str:
    return _parts(code)[0]
