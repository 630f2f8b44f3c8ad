"""A model's original files, from a folder or from the Hugging Face hub."""

import json
import logging
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from domain.errors import InputError, Unreachable

WEIGHTS = ("model.safetensors", "pytorch_model.bin")
HUB_TIMEOUT_SECONDS = 5


def full_name(model: str) -> str:
    """A folder's absolute path, so that it names the same model from anywhere; or a hub name."""
    folder = Path(model).expanduser()
    if model and (folder.is_dir() or model.startswith((".", "~"))):
        return str(folder.resolve())
    return model


def version_of(model: str) -> str:
    """Changes when a folder's weights do. A hub model stays as it was first downloaded."""
    if not Path(model).is_absolute():
        return ""
    paths = (Path(model, name) for name in WEIGHTS)
    return "".join(f" {path.stat().st_mtime_ns}" for path in paths if path.is_file())


def model_file(model: str, *names: str) -> Path:
    """The first of `names` that the model has. Raises InputError or Unreachable."""
    if Path(model).is_absolute():
        found = next((Path(model, name) for name in names if Path(model, name).is_file()), None)
    else:
        found = _from_hub(model, names)
    if found is None:
        raise InputError(f"found no {' or '.join(names)} for the model {model}")
    return found


def read_json(model: str, name: str) -> dict[str, Any]:
    try:
        return dict(json.loads(model_file(model, name).read_bytes()))
    except (OSError, ValueError, TypeError):
        raise InputError(f"cannot read {name} of the model {model}") from None


def config_of(model: str) -> dict[str, Any]:
    config = read_json(model, "config.json")
    if config.get("model_type") not in ("marian", "t5"):
        raise InputError(f"{model} is neither a Marian (opus-mt) nor a T5 model")
    return config


def _from_hub(model: str, names: tuple[str, ...]) -> Path | None:
    import huggingface_hub as hub
    from huggingface_hub.errors import HFValidationError
    from huggingface_hub.utils.tqdm import disable_progress_bars

    for talkative in ("huggingface_hub", "httpx", "httpx2"):
        logging.getLogger(talkative).setLevel(logging.ERROR)
    try:
        for name in names:
            if isinstance(cached := hub.try_to_load_from_cache(model, name), str):
                return Path(cached)
        for name in filter(lambda name: _hub_has(model, name), names):
            with nullcontext() if name in WEIGHTS else disable_progress_bars():
                return Path(hub.hf_hub_download(model, name))
    except HFValidationError:
        return None
    except Exception as error:  # the client lets its HTTP library's own errors through
        why = _status(error) or getattr(error, "strerror", None) or type(error).__name__
        raise Unreachable(f"cannot download {model} from the Hugging Face hub ({why})") from None
    return None


def _hub_has(model: str, name: str) -> bool:
    """Asked apart from the download, which retries at length and blurs why it failed."""
    import huggingface_hub as hub

    try:
        hub.get_hf_file_metadata(hub.hf_hub_url(model, name), timeout=HUB_TIMEOUT_SECONDS)
    except OSError as error:
        if _status(error) in (401, 404):  # without a token, a missing model is a 401
            return False
        raise
    return True


def _status(error: Exception) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)
