"""A converted model, loaded once and shared by every thread."""

import json
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import ctranslate2
from sentencepiece import SentencePieceProcessor

from domain.errors import NeedsPerson

PIECES = "source.spm"
END = "</s>"
LONGEST_SENTENCE = 200  # tokens; an answer to more might not fit
LONGEST_ANSWER = 500  # tokens; they have 512 positions
MOST_CORES = 8
SPECIAL_TOKEN = re.compile(r"<.+>|>>.+<<")
WORD_OR_MARK = re.compile(r"\w+|\W")
PLAINER = {"‘": "'", "’": "'", "“": '"', "”": '"', "‑": "-", "–": "-", "—": " - ", "…": "..."}

Run = tuple[str, bool]  # a piece of a sentence, and whether it is to be translated


class Model:
    def __init__(self, folder: Path) -> None:
        try:
            # A thread to a batch: threads that share a batch crawl when the cores are busy.
            self._translator = ctranslate2.Translator(
                str(folder), inter_threads=min(os.cpu_count() or 1, MOST_CORES), intra_threads=1
            )
            self._splitter = SentencePieceProcessor(model_file=str(folder / PIECES))
            self._vocabulary = set(json.loads((folder / "shared_vocabulary.json").read_bytes()))
        except (RuntimeError, OSError, ValueError):
            raise NeedsPerson(f"cannot load {folder}: delete it, and it is made again") from None
        self._knows = lru_cache(maxsize=50_000)(self._can_spell)
        self._plainer = {ord(mark): to for mark, to in PLAINER.items() if not self._knows(mark)}

    def translate(
        self, sentences: list[Iterator[Run]], prefix: str, beams: int
    ) -> list[str | None]:
        """None where the model could not spell its answer, or did not finish it."""
        cut = [list(self._spellable(runs)) for runs in sentences]
        wanted = list(dict.fromkeys(run.strip() for runs in cut for run, send in runs if send))
        answers = dict(zip(wanted, self._generate(wanted, prefix, beams), strict=True))
        return [_joined(runs, answers) for runs in cut]

    def _spellable(self, runs: Iterable[Run]) -> Iterator[Run]:
        """Cut around words and marks that the model would drop, so that they stay as they are."""
        for text, send in runs:
            if not send:
                yield text, False
                continue
            words = WORD_OR_MARK.findall(
                unicodedata.normalize("NFC", text).translate(self._plainer)
            )
            for known, parts in groupby(words, key=self._knows):
                run = "".join(parts)
                yield run, known and any(map(str.isalpha, run))  # given no words, it invents

    def _can_spell(self, word: str) -> bool:
        pieces = self._splitter.encode(word, out_type=str)
        return word.isspace() or (self._vocabulary.issuperset(pieces) and _text(pieces) == word)

    def _generate(self, texts: list[str], prefix: str, beams: int) -> list[str | None]:
        lead = (
            [prefix] if prefix in self._vocabulary else self._splitter.encode(prefix, out_type=str)
        )
        pieces = {text: self._splitter.encode(text, out_type=str) for text in texts}
        limits = {
            text: min(3 * len(each) + 10, LONGEST_ANSWER)  # past this it is repeating itself
            for text, each in pieces.items()
            if len(each) <= LONGEST_SENTENCE and self._vocabulary.issuperset(each)
        }
        results = self._translator.translate_batch(
            [[*lead, *pieces[text], END] for text in limits],
            beam_size=beams,
            num_hypotheses=beams,
            max_decoding_length=max(limits.values(), default=1),
            return_end_token=True,
        )
        answers = {
            text: _first_whole(result.hypotheses, limit)
            for (text, limit), result in zip(limits.items(), results, strict=True)
        }
        return [answers.get(text) for text in texts]


def _first_whole(hypotheses: list[list[str]], limit: int) -> str | None:
    for tokens in hypotheses:
        ended = tokens[-1:] == [END] and len(tokens) <= limit
        if ended and not any(map(SPECIAL_TOKEN.fullmatch, tokens[:-1])):
            return _text(tokens[:-1])
    return None


def _text(pieces: Sequence[str]) -> str:
    return "".join(pieces).replace("▁", " ").strip()


def _joined(runs: list[Run], answers: dict[str, str | None]) -> str | None:
    parts = []
    for run, sent in runs:
        if not sent:
            parts.append(run)
        elif answer := answers[run.strip()]:
            parts.append(run.replace(run.strip(), answer, 1))
        else:
            return None
    return "".join(parts)
