"""DeepL's text API."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress

import msgspec
from msgspec.json import encode

from domain.catalog.item import TITLE_CONTEXT
from domain.errors import InputError, QuotaSpent, Refused
from domain.glossary.masking import Masked, masked
from domain.sweep.engine import Engine, Segment, Target
from trueup.providers.account import Account
from trueup.providers.engines.deepl.client import DeepLClient, GlossaryGone, NeedsRoot
from trueup.providers.engines.deepl.glossary import RemoteGlossary
from trueup.providers.engines.deepl.languages import TAKE_INSTRUCTIONS, source_code, target_code
from trueup.providers.engines.packing import packed
from trueup.providers.registry import Variables

TEXTS_A_CALL = 50
BYTES_A_CALL = 120 * 1024  # of 128 KiB; the rest is for the options
FORMALITY = {"formal": "prefer_more", "informal": "prefer_less"}
LONGEST_NOTE = 200  # characters, of a context and of what is said about a product
LONGEST_TONE = 270  # characters in one instruction, which may have 300


class _DeepLUsage(msgspec.Struct):
    character_count: int | None = None
    character_limit: int | None = None


class _Translation(msgspec.Struct):
    text: str | None = None


class _Translations(msgspec.Struct):
    translations: list[_Translation]


class DeepLEngine(Engine):
    name = "deepl"
    paid = True
    drafts = False
    keeps_tags = True

    def __init__(self, variables: Variables, installation: Callable[[], str]) -> None:
        key, url = variables["DEEPL_AUTH_KEY"], variables["DEEPL_SERVER_URL"]
        self._client = DeepLClient(Account("DeepL", "DEEPL_AUTH_KEY", "DEEPL_SERVER_URL", key, url))
        self._glossary = RemoteGlossary(self._client, installation)
        self._needs_root = False

    def check(self) -> str:
        reply = self._client.send("GET", self._client.url("v2/usage"))
        if reply.status == 403 and "usage:read" in reply.complaint:
            return "the key works; its quota is unknown, since it lacks the scope usage:read"
        usage = self._client.read(reply, _DeepLUsage)
        used, limit = usage.character_count, usage.character_limit
        if used is None or limit is None:
            return "the key works"
        if used >= limit:
            raise QuotaSpent(f"DeepL's quota of {limit:,} characters is spent")
        return f"{limit - used:,} of {limit:,} characters left"

    def model_for(self, target: Target) -> str:
        if target.same_language:
            raise InputError(
                f"DeepL would bill {target.source} to {target.language} and change nothing: "
                "leave that language out, or set TRUEUP_ENGINE=openai"
            )
        source_code(target.source)
        target_code(target.language)
        return "deepl"

    def style(self, target: Target) -> str:
        return "\n".join([target.formality, *_instructions(target)])

    def calls(self, segments: Sequence[Segment]) -> list[list[Segment]]:
        return [
            call
            for group in _groups(segments)
            for call in packed(group, count=TEXTS_A_CALL, size=BYTES_A_CALL, size_of=_bytes)
        ]

    def translate(self, segments: Sequence[Segment], target: Target) -> list[str | None]:
        if sum(map(_bytes, segments)) > BYTES_A_CALL:
            raise Refused(f"a sentence is over {BYTES_A_CALL >> 10} KB, more than DeepL takes")
        if not (target.terms and any(each.terms for each in segments)):
            return self._translate(segments, target, None)
        if any(each.terms and each.alone for each in segments):  # its first try may have lacked one
            self._glossary.distrust(target)
        with suppress(GlossaryGone):
            return self._translate(segments, target, self._glossary.id_for(target))
        self._glossary.distrust(target)
        try:
            return self._translate(segments, target, self._glossary.id_for(target))
        except GlossaryGone as error:
            self._glossary.do_without(target, error)
            return self._translate(segments, target, None)

    def _translate(
        self, segments: Sequence[Segment], target: Target, glossary_id: str | None
    ) -> list[str | None]:
        texts = [
            Masked(each.text, {}) if glossary_id and not each.alone else masked(each, target.source)
            for each in segments
        ]
        options = {
            "source_lang": source_code(target.source),
            "target_lang": target_code(target.language),
            "context": _context(segments) or None,
            "glossary_id": glossary_id,
            "formality": FORMALITY.get(target.formality),
            "custom_instructions": _instructions(target) or None,
            "model_type": "quality_optimized",
            "preserve_formatting": True,  # or a title gains a full stop
            "split_sentences": "nonewlines",
            "tag_handling": "xml",
            "tag_handling_version": "v2",
            "outline_detection": False,  # our tags are all inside sentences
        }
        body = {name: value for name, value in options.items() if value is not None}
        answers = self._answers([each.text for each in texts], body)
        if len(answers) != len(texts):
            return [None] * len(texts)
        return [
            text.unmask(answer) if answer else None
            for text, answer in zip(texts, answers, strict=True)
        ]

    def _answers(self, texts: list[str], options: Mapping[str, object]) -> list[str]:
        url, rooted = self._client.url("v2/translate"), self._needs_root
        body = {"text": [f"<t>{text}</t>" for text in texts] if rooted else texts, **options}
        try:
            answers = self._client.call("POST", url, _Translations, json=body).translations
        except NeedsRoot:
            if rooted:
                raise
            self._needs_root = True
            return self._answers(texts, options)
        return [(answer.text or "").replace("<t>", "").replace("</t>", "") for answer in answers]


def _groups(segments: Iterable[Segment]) -> Iterable[list[Segment]]:
    """Group segments by context, since DeepL reads one for a whole request.

    Titles of all categories share a group, or calls would be tiny. A title that occurs in two
    categories goes into two groups, to get two answers.
    """
    grouped: dict[str | int, list[Segment]] = defaultdict(list)
    titles: Counter[str] = Counter()
    for segment in segments:
        if segment.context.startswith(TITLE_CONTEXT):
            titles[segment.text] += 1
            grouped[titles[segment.text]].append(segment)
        else:
            grouped[segment.context].append(segment)
    return grouped.values()


def _context(segments: Sequence[Segment]) -> str:
    """Say what the texts are, and describe each product that they come from. It is not billed."""
    notes = (note for each in segments for note in (each.context, each.about.replace("\n", ": ")))
    return "\n".join(dict.fromkeys(note[:LONGEST_NOTE] for note in notes if note))


def _bytes(each: Segment) -> int:
    """Return the most that a segment adds to a request, with its share of the context."""
    return len(encode((each.text, each.context[:LONGEST_NOTE], each.about[:LONGEST_NOTE])))


def _instructions(target: Target) -> list[str]:
    if source_code(target.language) not in TAKE_INSTRUCTIONS:
        return []
    return [f"Write in this tone: {part}" for part in textwrap.wrap(target.tone, LONGEST_TONE)]
