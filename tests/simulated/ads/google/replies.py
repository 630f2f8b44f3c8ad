"""Google's wire forms: a query, the stream that answers it, and an error."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cache
from itertools import islice
from typing import Any, NoReturn, Self

import msgspec
from flask import abort, request

from domain.spend.values import Span
from tests.simulated.ads.network import as_json

STATUSES = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
}
GRAMMAR = r"\s*SELECT\s+(.+?)\s+FROM\s+(\w+)(?:\s+WHERE\s+(.+?))?(?:\s+ORDER BY .+?)?\s*"


@dataclass(frozen=True)
class Query:
    fields: list[str]
    resource: str
    conditions: str

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (parts := re.fullmatch(GRAMMAR, text, re.DOTALL)):
            refuse(400, "queryError", "UNEXPECTED_INPUT")
        return cls([name.strip() for name in parts[1].split(",")], parts[2], parts[3] or "")

    @property
    def span(self) -> Span:
        days = re.findall(r"'(\d{4}-\d\d-\d\d)'", self.conditions)
        if len(days) != 2:
            refuse(400, "queryError", "EXPECTED_FILTERS_ON_DATE_RANGE")
        return Span(*map(date.fromisoformat, days))

    def result(self, values: Mapping[str, object]) -> dict[str, dict[str, object]]:
        """Nest the selected fields. One that has no value is left out, as is a zero."""
        nested: dict[str, dict[str, object]] = {}
        for name in self.fields:
            if value := values.get(name):
                group, key = _camel(name).split(".", 1)
                # JSON has no 64-bit integers, so each is a string.
                nested.setdefault(group, {})[key] = str(value) if type(value) is int else value
        return nested


def stream(
    query: Query, rows: Iterable[Mapping[str, object]], batch_size: int, end: bytes = b"]"
) -> Iterator[bytes]:
    about = {"fieldMask": _camel(",".join(query.fields)), "requestId": "simulated"}
    results, before = map(query.result, rows), b"["
    while batch := list(islice(results, batch_size)):
        yield before + msgspec.json.encode({"results": batch, **about})
        before = b",\n"
    if before == b"[":
        yield before + msgspec.json.encode(about)
    yield end


def error(status: int, kind: str, name: str, **details: object) -> dict[str, Any]:
    reason = {"errorCode": {kind: name}, "message": f"Simulated {kind}."}
    failure = {
        "@type": "type.googleapis.com/google.ads.googleads.v26.errors.GoogleAdsFailure",
        "errors": [reason | ({"details": details} if details else {})],
        "requestId": "simulated",
    }
    body = {"code": status, "status": STATUSES[status], "message": "The request failed."}
    return {"error": body | {"details": [failure]}}


def refuse(status: int, kind: str, name: str, **details: object) -> NoReturn:
    """A streamed call's error comes in an array."""
    body = error(status, kind, name, **details)
    abort(as_json([body] if request.path.endswith("Stream") else body, status))


@cache
def _camel(name: str) -> str:
    return re.sub(r"_(.)", lambda match: match[1].upper(), name)
