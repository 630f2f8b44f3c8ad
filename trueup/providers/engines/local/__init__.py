"""Open translation models on the CPU, with CTranslate2: no key, no torch, and drafts only."""

import os
from collections.abc import Iterator, Sequence
from html import unescape
from itertools import zip_longest
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from domain.errors import InputError, NeedsPerson, UnsupportedLanguage
from domain.glossary.masking import masked
from domain.sweep.engine import Engine, Segment, Target
from domain.text.passages import escaped
from domain.text.segments import as_parts, split_run
from trueup.providers.engines.local.cache import Cache
from trueup.providers.engines.local.choice import Chooser
from trueup.providers.engines.local.files import config_of, full_name
from trueup.providers.engines.packing import packed
from trueup.providers.registry import Variables

if TYPE_CHECKING:
    from trueup.providers.engines.local.model import Model

# Larger calls are hardly faster, and Ctrl-C waits for every call that has begun.
SENTENCES_A_CALL = 24
CHARACTERS_A_CALL = 1200
BEAMS_ON_A_SECOND_TRY = 4  # the same search would fail in the same way


class LocalEngine(Engine):
    name = "local"
    paid = False
    drafts = True
    keeps_tags = False

    def __init__(self, variables: Variables, cache: Path | None = None) -> None:
        users_cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser()
        self._cache = Cache(cache or users_cache / "trueup")
        self._named = full_name(variables["TRUEUP_MODEL"])
        self._chooser = Chooser(self._named, self._cache)
        self._models: dict[str, Model] = {}
        self._loading = Lock()

    def check(self) -> str:
        import ctranslate2

        self._cache.prove_writable()
        if self._named:
            config_of(self._named)
        return f"CTranslate2 {ctranslate2.__version__}, with models kept in {self._cache.folder}"

    def model_for(self, target: Target) -> str:
        return self._chooser.choice_for(target).model

    def is_rough(self, target: Target) -> bool:
        return self._chooser.choice_for(target).takes_instruction

    def prepare(self, target: Target) -> None:
        self._loaded(self.model_for(target))

    def style(self, target: Target) -> str:
        return ""

    def calls(self, segments: Sequence[Segment]) -> list[list[Segment]]:
        """Sentences of one length go together, since a batch is padded to its longest."""
        by_length = sorted(segments, key=lambda segment: len(segment.text))
        return packed(by_length, count=SENTENCES_A_CALL, size=CHARACTERS_A_CALL)

    def translate(self, segments: Sequence[Segment], target: Target) -> list[str | None]:
        try:
            choice = self._chooser.choice_for(target)
        except InputError as error:
            raise UnsupportedLanguage(str(error)) from None
        try:
            model = self._loaded(choice.model)
        except InputError as error:
            raise NeedsPerson(str(error)) from None
        beams = BEAMS_ON_A_SECOND_TRY if all(segment.alone for segment in segments) else 1
        answers = model.translate([_runs(each, target) for each in segments], choice.prefix, beams)
        return [answer and escaped(answer) for answer in answers]

    def _loaded(self, name: str) -> "Model":
        from trueup.providers.engines.local.model import Model

        if name not in self._models:
            with self._loading:
                if name not in self._models:
                    self._models[name] = Model(self._cache.converted(name))
        return self._models[name]


def _runs(segment: Segment, target: Target) -> Iterator[tuple[str, bool]]:
    """Yield each piece of text, and whether to translate it.

    These models destroy placeholders, so the words between terms are translated apart.
    """
    text = masked(segment, target.source, other_forms=True)
    for run, term in zip_longest(as_parts(text.text)[::2], text.hidden.values(), fillvalue=""):
        before, words, after = split_run(run)
        yield from ((before, False), (words, True), (after + unescape(term), False))
