"""Which model does a language pair. A change of model redoes every draft, so choices are kept."""

import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from threading import Lock

import msgspec

from domain.errors import InputError, Unreachable
from domain.languages import language_name
from domain.sweep.engine import Target
from trueup.providers.engines.local.cache import Cache
from trueup.providers.engines.local.files import version_of
from trueup.providers.engines.local.pairs import prefix_for

OPUS = "Helsinki-NLP/opus-mt"
T5 = "google-t5/t5-small"
T5_PAIRS = ("en-de", "en-fr", "en-ro")
# Pairs whose opus-mt model is not named after them.
OPUS_NAMES = {"en-pl": "en-zlw", "en-nb": "en-gmq", "en-no": "en-gmq", "pt-en": "ROMANCE-en"}
# It was trained with two vocabularies but declares one, so it loads and writes nonsense.
BROKEN = (f"{OPUS}-tc-big-en-ko",)
LOOK_AGAIN = timedelta(days=1)  # for a better model that was out of reach
FAILURE_KEPT = timedelta(minutes=1)


@dataclass(frozen=True)
class Choice:
    model: str
    prefix: str
    until: float | None = None  # a Unix time, after which a better model is looked for again

    @property
    def takes_instruction(self) -> bool:
        """Whether it is a T5 model, for which translating is one small task among many."""
        return self.prefix.endswith(":")


class Chooser:
    """Reads its note on every call, so that all of a user's processes agree."""

    def __init__(self, named: str, cache: Cache) -> None:
        self._named = named
        self._cache = cache
        self._failures: dict[str, tuple[float, str]] = {}
        self._looking = Lock()

    def choice_for(self, target: Target) -> Choice:
        subject = f"{target.source} {target.language} {self._named}{version_of(self._named)}"
        if choice := self._noted(subject):
            return choice
        with self._looking:
            if choice := self._noted(subject):
                return choice
            until, message = self._failures.get(subject, (0.0, ""))
            if time.time() < until:
                raise InputError(message)
            try:
                choice = self._best(target)
                self._cache.write_note(subject, msgspec.json.encode(choice))
            except InputError as error:
                self._failures[subject] = time.time() + FAILURE_KEPT.total_seconds(), str(error)
                raise
            return choice

    def _noted(self, subject: str) -> Choice | None:
        with suppress(msgspec.DecodeError):
            choice = msgspec.json.decode(self._cache.note(subject), type=Choice)
            if choice.model not in BROKEN and (choice.until is None or time.time() < choice.until):
                return choice
        return None

    def _best(self, target: Target) -> Choice:
        out_of_reach = unfit = ""
        for model in [self._named] if self._named else _candidates(target):
            if model in BROKEN:
                unfit = f"{model} writes nonsense"
                continue
            try:
                prefix = prefix_for(model, target)
            except Unreachable as error:
                out_of_reach = out_of_reach or str(error)
            except InputError as error:
                unfit = str(error) if self._named else "the hub has no opus-mt model for it"
            else:
                until = time.time() + LOOK_AGAIN.total_seconds() if out_of_reach else None
                return Choice(model, prefix, until)
        raise InputError(
            f"the local engine cannot translate {language_name(target.source)} to "
            f"{language_name(target.language)} ({target.language}): {out_of_reach or unfit}. "
            "Set TRUEUP_ENGINE to deepl or openai, or TRUEUP_MODEL to the hub name or folder of "
            "an opus-mt model for that pair"
        )


def _candidates(target: Target) -> list[str]:
    pair = "-".join(code.partition("-")[0] for code in (target.source, target.language))
    if pair in T5_PAIRS:
        return [f"{OPUS}-{pair}", T5]
    return [f"{OPUS}-{OPUS_NAMES.get(pair, pair)}", f"{OPUS}-tc-big-{pair}"]
