"""The addresses of an OpenAI-compatible server, and what its errors mean."""

import re
from dataclasses import replace
from datetime import timedelta

import httpx

from domain.errors import InputError, NeedsPerson, ProviderError
from trueup.providers.account import Account
from trueup.providers.http import Client, Reply

DEFAULT_URL = "https://api.openai.com/v1"
SPENT = re.compile(r"insufficient_quota|billing_hard_limit|credit balance|API usage limits")
ABOUT_THE_TEXT = re.compile(r"context|too long|too large|filter|policy|flagged|safety", re.I)
ABOUT_THE_ACCOUNT = re.compile(r"model|api.key|parameter|unsupported|not supported|role", re.I)


class OpenAIClient(Client):
    deadline = timedelta(minutes=5)  # a model on a CPU is slow

    def __init__(self, key: str, url: str, model: str, model_variable: str) -> None:
        is_judge = model_variable == "TRUEUP_JUDGE_MODEL"
        if not key and not url:
            raise InputError(
                f"the {'judge' if is_judge else 'openai engine'} needs OPENAI_API_KEY, "
                "or OPENAI_BASE_URL for a server that takes no key"
            )
        provider = "the OpenAI-compatible server" if url else "OpenAI"
        provider = "the judge" if is_judge else provider
        super().__init__(Account(provider, "OPENAI_API_KEY", "OPENAI_BASE_URL", key, url))
        self._model, self._model_variable = model, model_variable

    @property
    def is_openai(self) -> bool:
        """Whether the host is OpenAI's own, or one of its regions."""
        return f".{self.url('').host}".endswith(f".{httpx.URL(DEFAULT_URL).host}")

    def url(self, path: str) -> httpx.URL:
        base = httpx.URL(self.account.url or DEFAULT_URL)
        root = base.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        return base.copy_with(path=f"{root}/{path}")

    def failure(self, reply: Reply) -> ProviderError:
        status, complaint = reply.status, reply.complaint
        if SPENT.search(complaint):
            return self.account.quota_spent(status, complaint)
        words = complaint.replace(self._model, "model")
        about_account = ABOUT_THE_ACCOUNT.search(words) and not ABOUT_THE_TEXT.search(words)
        if status == 404 or (status in (400, 422) and about_account):
            said, model = self.account.said(status, complaint), self._model
            return NeedsPerson(
                f"{said}; check {self._model_variable} ({model}) and OPENAI_BASE_URL"
            )
        if status == 401 and complaint:  # OpenAI quotes both ends of a wrong key
            reply = replace(reply, content=b"")
        return super().failure(reply)
