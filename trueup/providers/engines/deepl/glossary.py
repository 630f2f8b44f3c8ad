"""Keeps the shop's terms in a glossary at DeepL, which then inflects them."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from threading import Lock
from typing import NamedTuple
from urllib.parse import quote

import msgspec
import structlog

from domain.errors import NeedsPerson, QuotaSpent, Refused, Unavailable, Unreachable
from domain.sweep.engine import Pairs, Target
from trueup.providers.engines.deepl.client import DeepLClient
from trueup.providers.engines.deepl.languages import source_code

log = structlog.get_logger()

MADE_BY_TRUEUP = re.compile(r"trueup( [0-9a-f]{24})?( [a-z]{2,3}-[\w-]+)?")
LONGEST_TERM = 1024  # bytes
TRUSTED_FOR = timedelta(minutes=15)  # then the terms are sent again, or a refusal is tested again


class _Glossary(msgspec.Struct):
    glossary_id: str
    name: str = ""
    creation_time: str = ""


class _Glossaries(msgspec.Struct):
    glossaries: list[_Glossary]


class _Upload(NamedTuple):
    terms: Pairs
    glossary_id: str | None
    until: float


class RemoteGlossary:
    """An installation keeps all its pairs in one, because an account may have only a few."""

    def __init__(self, client: DeepLClient, installation: Callable[[], str]) -> None:
        self._client, self._installation = client, installation
        self._uploads: dict[Target, _Upload] = {}
        self._lock = Lock()

    def id_for(self, target: Target) -> str | None:
        """Upload the target's terms if needed. None if this pair or key can have no glossary."""
        with self._lock:
            last = self._uploads.get(target)
            if last is None or last.terms != target.terms or time.monotonic() > last.until:
                until = time.monotonic() + TRUSTED_FOR.total_seconds()
                last = self._uploads[target] = _Upload(target.terms, self._try(target), until)
            return last.glossary_id

    def distrust(self, target: Target) -> None:
        """Upload again before the next use, since someone may have changed or deleted it."""
        with self._lock:
            if target in self._uploads and self._uploads[target].glossary_id:
                del self._uploads[target]

    def do_without(self, target: Target, error: Refused) -> None:
        """For a while, since DeepL refuses the glossary even when it has just been sent."""
        log.warning("engine.no_glossary", language=target.language, error=str(error))
        with self._lock:
            until = time.monotonic() + TRUSTED_FOR.total_seconds()
            self._uploads[target] = _Upload(target.terms, None, until)

    def _try(self, target: Target) -> str | None:
        try:
            return self._upload(target)
        except (Refused, NeedsPerson) as error:
            log.warning("engine.no_glossary", language=target.language, error=str(error))
            return None
        except Unavailable as error:  # no text was sent, so none was billed or is to blame
            raise Unreachable(str(error)) from None

    def _upload(self, target: Target) -> str:
        ours = f"trueup {self._installation()}".strip()
        # DeepL has one dictionary for all variants of a language, so a second needs a glossary.
        apart = target.has_sibling and "-" in target.language
        name = f"{ours} {target.language}" if apart else ours
        dictionary = {
            "source_lang": source_code(target.source).lower(),
            "target_lang": source_code(target.language).lower(),
            "entries": _tsv(target.terms),
            "entries_format": "tsv",
        }
        if (oldest := self._oldest(name.__eq__)) is None:
            made = self._create({"name": name, "dictionaries": [dictionary]}, ours)
            if (oldest := self._oldest(name.__eq__) or made) == made:
                return made
            self._client.send("DELETE", self._url(made))  # another worker made one first
        self._client.call("PUT", self._url(oldest, "dictionaries"), object, json=dictionary)
        return oldest

    def _create(self, body: object, ours: str) -> str:
        """A full account gives up another installation's, which makes it again if still in use."""
        with suppress(QuotaSpent):
            return self._client.call("POST", self._url(), _Glossary, json=body).glossary_id
        if other := self._oldest(lambda it: MADE_BY_TRUEUP.fullmatch(it) and ours not in it):
            self._client.send("DELETE", self._url(other))
        return self._client.call("POST", self._url(), _Glossary, json=body).glossary_id

    def _oldest(self, fits: Callable[[str], object]) -> str | None:
        listed = self._client.call("GET", self._url(), _Glossaries).glossaries
        found = [(each.creation_time, each.glossary_id) for each in listed if fits(each.name)]
        return min(found)[1] if found else None

    def _url(self, *parts: str) -> str:
        return self._client.url("/".join(["v3/glossaries", *(quote(p, safe="") for p in parts)]))


def _tsv(terms: Pairs) -> str:
    """List the terms that DeepL can take, since one that it cannot would fail them all."""
    tidy = {" ".join(term.split()): " ".join(to.split()) for term, to in terms}
    return "\n".join(
        "\t".join(pair)
        for pair in tidy.items()
        if all(0 < len(side.encode()) <= LONGEST_TERM for side in pair)
    )
