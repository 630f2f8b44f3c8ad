"""Any server that speaks OpenAI's chat completions: OpenAI, Ollama, llama.cpp, vLLM."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any

import msgspec

from domain.errors import InputError, NeedsPerson, ProviderError
from domain.sweep.engine import Segment, Target
from trueup.config import Environment
from trueup.providers.account import Account
from trueup.providers.engines.openai.answers import after_thinking, answers_in, lacks_numbers
from trueup.providers.engines.openai.client import ABOUT_THE_TEXT, OpenAIClient
from trueup.providers.engines.openai.prompt import SPELLED_OUT, TERSE, messages
from trueup.providers.engines.packing import packed
from trueup.providers.http import Reply

DEFAULT_MODEL = "gpt-6-luna"
# A small call and its answer fit the 4,096 tokens that local servers allow by default.
SMALL_CALL = 20  # segments
LARGE_CALL = 160
CHARACTERS_A_SEGMENT = 150
MOST_CHARACTERS = 12_000  # so that a slow hosted model still answers within the deadline
SHORTEST_HOSTED_KEY = 16  # a local server takes any word, such as "ollama"
MOST_TOKENS = 16_000  # for an answer; many hosted models allow no more
REASONING_TOKENS = 8000
TOKEN_LIMITS = ("max_completion_tokens", "max_tokens")
# Options that some servers turn down, with the words by which they say so.
OPTIONAL = {
    "response_format": re.compile(r"response.format|json.schema|structured output", re.I),
    "temperature": re.compile(r"temperature", re.I),
    "reasoning_effort": re.compile(r"reasoning.effort|thinking", re.I),
    "max_tokens": re.compile(r"max_completion_tokens", re.I),
    "max_completion_tokens": re.compile(r"max_completion_tokens", re.I),
}


class _OnlyThinks(NeedsPerson):
    maybe_billed = True


class _Message(msgspec.Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None

    @property
    def only_thought(self) -> bool:
        """Whether the tokens ran out before the answer began."""
        return self.finish_reason == "length" and not after_thinking(self.message.content or "")


class _Completion(msgspec.Struct):
    choices: list[_Choice]


class _Model(msgspec.Struct):
    id: str
    shutdown_date: str | int | None = None


class _Models(msgspec.Struct):
    data: list[_Model] | None


class OpenAIEngine:
    name = "openai"
    paid = True
    drafts = False
    keeps_tags = True

    def __init__(self, environment: Environment) -> None:
        key, url = environment.openai_api_key, environment.openai_base_url
        if not key and not url:
            raise InputError(
                "TRUEUP_ENGINE=openai needs OPENAI_API_KEY, "
                "or OPENAI_BASE_URL for a server that takes no key"
            )
        provider = "the OpenAI-compatible server" if url else "OpenAI"
        self._account = Account(provider, "OPENAI_API_KEY", "OPENAI_BASE_URL", key, url)
        self._model = environment.trueup_model or DEFAULT_MODEL
        # OpenAI's models refuse the older name, and some local servers ignore the newer one.
        self._limits = TOKEN_LIMITS[::-1] if url and self._model != DEFAULT_MODEL else TOKEN_LIMITS
        self._turned_down: frozenset[str] = frozenset()
        self._thinks, self._form = False, TERSE
        hosted = key and (self._model == DEFAULT_MODEL or len(key) >= SHORTEST_HOSTED_KEY)
        self._call_size = LARGE_CALL if hosted else SMALL_CALL
        self._client = OpenAIClient(self._account, self._model)

    def check(self) -> str:
        listed = self._models()
        if ours := self._ours(listed):
            ends = _day(ours.shutdown_date)
            warning = f", which shuts down on {ends}" if ends else ""
            return f"the server has {self._model}{warning}"
        names = self._account.quoted(", ".join(each.id for each in listed)) or "none"
        if len(listed) == 1:  # llama.cpp answers to any name
            return f"the server lists only {names}; set TRUEUP_MODEL if it refuses {self._model}"
        raise NeedsPerson(f"the server has no {self._model}: set TRUEUP_MODEL. It lists {names}")

    def shutdown_date(self) -> date | None:
        ours = self._ours(self._models())
        return _day(ours.shutdown_date) if ours else None

    def model_for(self, target: Target) -> str:
        return self._model

    def is_rough(self, target: Target) -> bool:
        return False

    def prepare(self, target: Target) -> None:
        """There is nothing to load."""

    def style(self, target: Target) -> str:
        return f"{target.formality}\n{target.tone}".rstrip()

    def calls(self, segments: Sequence[Segment]) -> list[list[Segment]]:
        size = min(self._call_size * CHARACTERS_A_SEGMENT, MOST_CHARACTERS)
        return packed(segments, count=self._call_size, size=size)

    def translate(self, segments: Sequence[Segment], target: Target) -> list[str | None]:
        try:
            answers = self._answers(segments, target)
        except ProviderError as error:
            if error.maybe_billed:
                self._lost(len(segments), segments)
            raise
        self._lost(answers.count(None), segments)
        return answers

    def _lost(self, count: int, segments: Sequence[Segment]) -> None:
        """Make later calls smaller after many answers were lost, since size may be the cause."""
        if count > SMALL_CALL:
            self._call_size = max(min(self._call_size, len(segments) // 2), SMALL_CALL)

    def _answers(self, segments: Sequence[Segment], target: Target) -> list[str | None]:
        had_room, form = self._thinks, self._form
        choice = self._choice(segments, target)
        if choice.only_thought and not had_room:
            self._thinks = True
            choice = self._choice(segments, target)
        if choice.only_thought:
            raise _OnlyThinks(
                f"{self._model} spends all its tokens on thinking and never answers: "
                "switch its thinking off, or set TRUEUP_MODEL to another model"
            )
        if choice.message.refusal or choice.finish_reason in ("length", "content_filter", "error"):
            return [None] * len(segments)
        reply = choice.message.content or ""
        if form is TERSE and lacks_numbers(reply):
            self._form = SPELLED_OUT
            return self._answers(segments, target)
        return answers_in(reply, segments)

    def _models(self) -> list[_Model]:
        return self._client.call("GET", self._client.url("models"), _Models).data or []

    def _ours(self, listed: list[_Model]) -> _Model | None:
        names = (self._model, f"{self._model}:latest", f"models/{self._model}")
        return next((each for each in listed if each.id in names), None)

    def _choice(self, segments: Sequence[Segment], target: Target) -> _Choice:
        choices = self._client.read(self._complete(segments, target), _Completion).choices
        if not choices:
            raise self._account.strange_answer()
        return choices[0]

    def _complete(self, segments: Sequence[Segment], target: Target) -> Reply:
        """Ask the model. If the server rejects an option, which is free, ask again without it."""
        while True:
            body = self._body(segments, target)
            reply = self._client.send("POST", self._client.url("chat/completions"), json=body)
            if reply.status not in (400, 422):
                return reply
            complaint = reply.complaint
            named = {name for name in OPTIONAL.keys() & body if OPTIONAL[name].search(complaint)}
            if not named or ABOUT_THE_TEXT.search(complaint):
                return reply
            self._turned_down |= named

    def _body(self, segments: Sequence[Segment], target: Target) -> dict[str, Any]:
        # Ample for any script, and the end of the bill for a model that repeats itself.
        tokens = min(1000 + sum(20 + 2 * len(each.text) for each in segments), MOST_TOKENS)
        form = self._form
        schema = {"name": "translations", "strict": True, "schema": form.schema}
        body: dict[str, Any] = {
            "model": self._model,
            "messages": messages(segments, target, form),
            "response_format": {"type": "json_schema", "json_schema": schema},
            "temperature": 0,
            "reasoning_effort": "none",
        }
        turned_down = self._turned_down
        if self._thinks or "reasoning_effort" in turned_down:  # thinking counts as tokens too
            tokens += REASONING_TOKENS
        body |= dict.fromkeys([n for n in self._limits if n not in turned_down][:1], tokens)
        return {name: value for name, value in body.items() if name not in turned_down}


def _day(moment: str | int | None) -> date | None:
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(moment, int):
            return datetime.fromtimestamp(moment, UTC).date()
        return date.fromisoformat((moment or "")[:10])
    return None
