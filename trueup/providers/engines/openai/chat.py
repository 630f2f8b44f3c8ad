"""Asks a language model for JSON, and learns what its server takes along the way."""

import json
import re
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any

import msgspec

from domain.errors import InputError, NeedsPerson, Refused, Unavailable
from trueup.providers.engines.openai.client import ABOUT_THE_TEXT, OpenAIClient
from trueup.providers.http import Reply, Shape
from trueup.providers.registry import Variables

DEFAULT_MODEL = "gpt-6-luna"
REASONING_TOKENS = 8000
TOKEN_LIMITS = ("max_completion_tokens", "max_tokens")
# Options that some servers turn down, with the words by which they say so.
OPTIONAL = {
    "response_format": re.compile(r"response.format|json.schema|structured output", re.I),
    "temperature": re.compile(r"temperature", re.I),
    "reasoning_effort": re.compile(r"reasoning.effort|thinking", re.I),
    "prompt_cache_options": re.compile(r"prompt.cach", re.I),
    "service_tier": re.compile(r"service.tier|\bflex\b", re.I),
    "max_tokens": re.compile(r"max_completion_tokens", re.I),
    "max_completion_tokens": re.compile(r"max_completion_tokens", re.I),
}
NO_ROOM = (429, 498, 503)  # as OpenAI, Groq and Gemini say it. The call is not billed
FLEX_REST = timedelta(minutes=15)  # after a flex call that failed in any other way
THOUGHT = r"(?:think|thinking|thought|reasoning)"
THOUGHT_OPENS = re.compile(rf"[<\[◁]{THOUGHT}[>\]▷]", re.I)
THOUGHT_CLOSES = re.compile(rf"[<\[◁]/{THOUGHT}[>\]▷]", re.I)
MOST_OBJECTS = 1000  # that are tried, from the end of a reply


class _OnlyThinks(NeedsPerson):
    maybe_billed = True


class _ContentPart(msgspec.Struct):
    type: str = "text"
    text: str | None = None


class _ChatMessage(msgspec.Struct):
    content: str | list[_ContentPart] | None = None
    refusal: str | None = None


class _ChatChoice(msgspec.Struct):
    message: _ChatMessage
    finish_reason: str | None = None

    @property
    def answer(self) -> str:
        """Its text, without the reasoning that some models put first."""
        content = self.message.content or ""
        if isinstance(content, list):
            content = "".join(part.text or "" for part in content if part.type == "text")
        text = content.strip()
        if not text.startswith("{"):
            text = THOUGHT_CLOSES.split(text)[-1].strip()
        return "" if THOUGHT_OPENS.match(text) else text


class _Completion(msgspec.Struct):
    choices: list[_ChatChoice]


class _ListedModel(msgspec.Struct):
    id: str
    shutdown_date: str | int | None = None


class _ModelList(msgspec.Struct):
    data: list[_ListedModel] | None


class ChatModel:
    """The model that `variable` names, at OPENAI_BASE_URL. Threads share it."""

    def __init__(self, variables: Variables, variable: str) -> None:
        self.name, self._variable = variables[variable] or DEFAULT_MODEL, variable
        key, url = variables["OPENAI_API_KEY"], variables["OPENAI_BASE_URL"]
        self._client = OpenAIClient(key, url, self.name, variable)
        tier = variables["OPENAI_SERVICE_TIER"].lower()
        if tier not in ("", "flex", "default"):
            raise InputError("OPENAI_SERVICE_TIER must be flex or default, or unset")
        self._has_flex = tier == "flex" if tier else self._client.is_openai
        self._flex_from = 0.0  # on the monotonic clock
        # OpenAI's models refuse the older name, and some local servers ignore the newer one.
        is_openais = self._client.is_openai or self.name == DEFAULT_MODEL
        self._limits = TOKEN_LIMITS if is_openais else TOKEN_LIMITS[::-1]
        self._taken: frozenset[str] = frozenset()
        self._turned_down: frozenset[str] = frozenset()
        self._thinks = False

    def ask(
        self,
        messages: Sequence[Mapping[str, str]],
        schema: Mapping[str, Any],
        tokens: int,
        *,
        patient: bool = False,
    ) -> str | None:
        """Return the answer, or None if the model refused or was cut off.

        A `patient` call may wait its turn, for half the price. Raises a ProviderError.
        """
        form = {"name": schema["required"][0], "strict": True, "schema": schema}
        asked: dict[str, Any] = {
            "model": self.name,
            "messages": messages,
            "response_format": {"type": "json_schema", "json_schema": form},
            "temperature": 0,
            "reasoning_effort": "none",
        }
        if self._client.is_openai:  # it charges for writing a cache that no later call would read
            asked["prompt_cache_options"] = {"mode": "explicit"}
        had_room = self._thinks
        choice = self._choice(asked, tokens, patient)
        if choice.finish_reason == "length" and not choice.answer.startswith(("{", "```")):
            self._thinks = True
            choice = choice if had_room else self._choice(asked, tokens, patient)
            if choice.finish_reason == "length" and "{" not in choice.answer:
                raise _OnlyThinks(
                    f"{self.name} spends all its tokens on thinking and never answers: "
                    f"switch its thinking off, or set {self._variable} to another model"
                )
        if choice.message.refusal or choice.finish_reason in ("length", "content_filter", "error"):
            return None
        return choice.answer

    def check(self) -> str:
        """Free if the server lists the model. Otherwise the model is asked for a few tokens."""
        listed = self._listed()
        if ours := self._among(listed):
            ends = _day(ours.shutdown_date)
            return f"the server has {self.name}" + (f", which shuts down on {ends}" if ends else "")
        greeting = {"model": self.name, "messages": [{"role": "user", "content": "Say OK."}]}
        try:
            self._client.read(self._send(greeting, tokens=16), _Completion)
        except (Refused, NeedsPerson) as error:
            if not listed:
                raise
            names = self._client.account.quoted(", ".join(each.id for each in listed))
            raise NeedsPerson(f"{error}. It lists {names}") from None
        return f"{self.name} answers, though the server does not list it"

    def shutdown_date(self) -> date | None:
        ours = self._among(self._listed())
        return _day(ours.shutdown_date) if ours else None

    def _listed(self) -> list[_ListedModel]:
        """Empty for a server that has no list, or that takes this key only for completions."""
        reply = self._client.send("GET", self._client.url("models"))
        if reply.status in (400, 401, 403, 404, 405):
            return []
        return self._client.read(reply, _ModelList).data or []

    def _among(self, listed: list[_ListedModel]) -> _ListedModel | None:
        names = (self.name, f"{self.name}:latest", f"models/{self.name}")
        return next((each for each in listed if each.id in names), None)

    def _choice(self, asked: dict[str, Any], tokens: int, patient: bool) -> _ChatChoice:
        flex = patient and self._has_flex and time.monotonic() >= self._flex_from
        reply = self._send_flex(asked, tokens) if flex else None
        choices = self._client.read(reply or self._send(asked, tokens), _Completion).choices
        if not choices:
            raise self._client.account.strange_answer()
        return choices[0]

    def _send_flex(self, asked: dict[str, Any], tokens: int) -> Reply | None:
        """None if the tier has no room. If it is slow or broken, later calls do without it."""
        try:
            reply = self._send(asked | {"service_tier": "flex"}, tokens)
            if reply.status in NO_ROOM:
                return None
            if not reply.ok:
                raise self._client.failure(reply)
        except Unavailable:
            self._flex_from = time.monotonic() + FLEX_REST.total_seconds()
            raise
        return reply

    def _send(self, asked: dict[str, Any], tokens: int) -> Reply:
        """If the server rejects an option, which is free, ask again without it."""
        suspected = frozenset[str]()
        while True:
            body = self._body(asked, tokens, self._turned_down | suspected)
            reply = self._client.send("POST", self._client.url("chat/completions"), json=body)
            sent = frozenset(OPTIONAL.keys() & body)
            if reply.ok:
                self._taken |= sent
                self._turned_down |= suspected
            complaint = reply.complaint if reply.status in (400, 422) else ""
            if not complaint or ABOUT_THE_TEXT.search(complaint):
                return reply
            if named := {name for name in sent if OPTIONAL[name].search(complaint)}:
                self._turned_down |= named
            # Gemini names nothing. The token limit always stays, since it bounds the bill.
            elif untried := sent - self._taken - set(TOKEN_LIMITS):
                suspected |= untried
            else:
                return reply

    def _body(self, asked: dict[str, Any], tokens: int, without: frozenset[str]) -> dict[str, Any]:
        if self._thinks or "reasoning_effort" in without:  # thinking counts as tokens too
            tokens += REASONING_TOKENS
        limit = dict.fromkeys([name for name in self._limits if name not in without][:1], tokens)
        return {name: value for name, value in (asked | limit).items() if name not in without}


def last_object(reply: str, shape: type[Shape]) -> Shape | None:
    """Find the answer's JSON, which a server that ignores the schema lets a model wrap in prose."""
    starts = [found.start() for found in re.finditer(r'\{\s*"', reply)]
    for start in reversed(starts[-MOST_OBJECTS:]):
        with suppress(ValueError, RecursionError):
            _, end = json.JSONDecoder().raw_decode(reply, start)
            return msgspec.json.decode(reply[start:end], type=shape)
    return None


def _day(moment: str | int | None) -> date | None:
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(moment, int):
            return datetime.fromtimestamp(moment, UTC).date()
        return date.fromisoformat((moment or "")[:10])
    return None
