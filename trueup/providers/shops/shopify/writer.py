"""Registers translations, each with the digest of the source that it was made from."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence

from domain.catalog.resources import Kind, SourceText
from domain.shop.interface import CHANGED_MEANWHILE, Write, Written
from trueup.providers.shops.shopify import queries
from trueup.providers.shops.shopify.client import ShopifyClient
from trueup.providers.shops.shopify.queries import Payload, UserError

MOST_TRANSLATIONS = 100  # in one mutation
INVALID_DIGEST = "INVALID_TRANSLATABLE_CONTENT"
TOO_MANY_KEYS = "too many translation keys"
THEME_IS_FULL = (
    "A theme holds at most 3,400 translations in a language: delete unused templates and "
    "sections, or leave some fields out with the skip_fields setting"
)


def write(client: ShopifyClient, writes: Sequence[Write]) -> Iterator[Written]:
    yield from (_remove(client, each) for each in writes if _needs_no_text(each))
    waiting = deque(_by_resource([each for each in writes if not _needs_no_text(each)]))
    while waiting:
        calls = [waiting.popleft() for _ in range(min(len(waiting), queries.MUTATIONS_AT_ONCE))]
        variables: dict[str, object] = {}
        for n, call in enumerate(calls):
            variables[f"id{n}"] = _address(call[0].source)[0]
            variables[f"texts{n}"] = list(map(_input, call))
        answer = client.ask(queries.register(len(calls)), dict[str, Payload | None], **variables)
        for n, call in enumerate(calls):
            outcomes = _outcomes(client, call, answer.get(f"call{n}") or Payload([]))
            yield from filter(None, outcomes)
            if again := [each for each, done in zip(call, outcomes, strict=True) if not done]:
                waiting.append(again)


def _by_resource(writes: Sequence[Write]) -> Iterator[list[Write]]:
    grouped = defaultdict(list)
    for each in writes:
        grouped[_address(each.source)[0]].append(each)
    for group in grouped.values():
        for start in range(0, len(group), MOST_TRANSLATIONS):
            yield group[start : start + MOST_TRANSLATIONS]


def _outcomes(
    client: ShopifyClient, call: Sequence[Write], payload: Payload
) -> list[Written | None]:
    """Return how each write ended, or None for one that failed only because another did."""
    stored = {(each.key, each.locale.lower()): each.value for each in payload.translations or ()}
    blamed = {_index(error, len(call)): error for error in payload.user_errors}
    outcomes: list[Written | None] = []
    for n, each in enumerate(call):
        text = stored.get((_address(each.source)[1], each.language.lower()))
        if n in blamed or (None in blamed and not text):
            outcomes.append(_failed(client, each, blamed.get(n) or blamed[None]))
        elif text:
            outcomes.append(Written(each, text))
        else:
            outcomes.append(None if blamed else Written(each, error="Shopify did not store it"))
    return outcomes


def _needs_no_text(write: Write) -> bool:
    """A theme has room for only so many translations, so none is spent on a copy of its source."""
    return not write.new or (write.kind is Kind.THEME and _is_copy(write))


def _is_copy(write: Write) -> bool:
    return write.new.strip() == write.source.text.strip()


def _remove(client: ShopifyClient, write: Write) -> Written:
    if not write.old:
        return Written(write, write.new)
    gid, key, _ = _address(write.source)
    answer = client.ask(queries.REMOVE, dict[str, Payload], id=gid, key=key, locale=write.language)
    errors = answer["call"].user_errors
    return _refused(client, write, errors[0]) if errors else Written(write, write.new)


def _failed(client: ShopifyClient, write: Write, error: UserError) -> Written:
    if error.code == INVALID_DIGEST:
        return Written(write, error=CHANGED_MEANWHILE)
    if _is_copy(write):  # with no translation, the source shows
        return _remove(client, write)
    return _refused(client, write, error)


def _refused(client: ShopifyClient, write: Write, error: UserError) -> Written:
    said = f"Shopify said: {client.account.quoted(error.message)}"
    said += f". {THEME_IS_FULL}" if TOO_MANY_KEYS in said.lower() else ""
    return Written(write, error=said)


def _address(source: SourceText) -> list[str]:
    """Return the id, key and digest that a translation of `source` is registered with."""
    return source.reference.split("\t")


def _index(error: UserError, count: int) -> int | None:
    """Find the translation that an error names, in a path like ["translations", "2", "value"]."""
    return next((int(s) for s in error.field or () if s.isdecimal() and int(s) < count), None)


def _input(write: Write) -> dict[str, str]:
    _, key, digest = _address(write.source)
    return {
        "key": key,
        "locale": write.language,
        "value": write.new,
        "translatableContentDigest": digest,
    }
