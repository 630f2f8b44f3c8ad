"""Translates fields sentence by sentence: ask the engine, check, retry once, and splice."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from msgspec import Struct

from domain.catalog.resources import SourceText
from domain.check_names import OF_ONE_TEXT, Check
from domain.glossary.inflection import missing_term
from domain.glossary.terms import Glossary
from domain.languages import ANY_PAIR, Pair, respelled
from domain.sweep.engine import SOUND, Pairs, Segment
from domain.text.checks import (
    DOUBTS,
    CheckFailed,
    check,
    check_code,
    check_doubts,
    check_wording,
    check_words,
    read_answer,
)
from domain.text.documents import Document, document
from domain.text.passages import is_unspaced, takes_no_space
from domain.text.segments import Parts, Sentence, as_parts, as_xml, split_run
from domain.text.spacing import respaced

# None is a segment that the engine did not answer. One that is left out cannot be had for now.
Answers = Mapping[Segment, str | None]
Ask = Callable[[Sequence[Segment]], Answers]

MOST_SOUND = 40_000
_sound: set[int] = set()  # a hash of each answer that has passed, with all that its checks read


class ToRender(Struct, frozen=True, eq=False):
    source: SourceText
    about: str = ""  # see `Item.about`
    sentences: tuple[Sentence, ...] | None = None  # those to translate, if the field is cut already


@dataclass(frozen=True, slots=True)
class Rendering:
    text: str
    problem: str | None = None  # why it must wait for a person
    # Each sentence's translation and what was wrong with it, by where the sentence starts.
    sentences: Mapping[int, tuple[Parts, str | None]] = field(default_factory=dict, compare=False)


class Unfinished(Struct, frozen=True):
    segments: tuple[Segment, ...]  # those that `ask` left out


@dataclass(frozen=True)
class Rules:
    """How sentences are sent, and what their answers must pass."""

    glossary: Glossary
    keeps_tags: bool
    pair: Pair
    skip: frozenset[Check]


def render(
    fields: Sequence[ToRender],
    glossary: Glossary,
    ask: Ask,
    *,
    keeps_tags: bool,
    pair: Pair = ANY_PAIR,
    skip: frozenset[Check] = frozenset(),
    judge: Ask | None = None,
) -> list[Rendering | Unfinished]:
    """Translate fields with at most two calls to `ask`: what fails a check is asked for again.

    The `judge` is asked about each translation that passes the checks.
    """
    rules = Rules(glossary, keeps_tags, pair, skip)
    work: list[tuple[Document, list[tuple[Sentence, _Attempt]]]] = []
    attempts: dict[object, _Attempt] = {}
    for each in fields:
        parsed, tried = document(each.source.text, each.source.format), []
        for sentence in glossary.finder.cut(parsed) if each.sentences is None else each.sentences:
            same = each.source.context, sentence.shape  # many sentences of descriptions repeat
            if not (attempt := attempts.get(same)):
                attempts[same] = attempt = _Attempt(sentence, each, rules, hash(same))
            tried.append((sentence, attempt))
        work.append((parsed, tried))
    answers: dict[Segment, str | None] = {}
    waiting = [attempt for attempt in attempts.values() if attempt.segments]
    _ask_and_read(waiting, ask, answers)
    _judge(waiting, judge)
    again = [attempt for attempt in waiting if attempt.failure]
    for attempt in again:
        attempt.retry()
    _ask_and_read(again, ask, answers)
    _judge(again, judge)
    for attempt in waiting:
        attempt.segments.clear()  # they point back at it, so only a collection would free it
    return [_outcome(*each, pair) for each in work]


class _Checked(Struct, frozen=True, gc=False):
    parts: Parts  # the source's own, if the answer is of no use
    failure: str | None = None
    has_wrong_words: bool = False  # its placeholders were right, so runs would not help


class _Attempt:
    """Translating one sentence: whole, or by runs, which are the text between placeholders."""

    has_wrong_words = False
    failure: str | None = None
    objection = ""  # the judge's
    unanswered: Sequence[Segment] = ()
    failed_runs: Sequence[int] = ()

    def __init__(self, sentence: Sentence, of: ToRender, rules: Rules, shape: int) -> None:
        self.sentence, self.of, self.rules, self.shape = sentence, of, rules, shape
        self.parts = sentence.parts
        self.by_runs = not rules.keeps_tags
        self.segments = self._segments() if sentence.text else {}

    def read(self, answers: Answers) -> None:
        self.failure = None
        self.unanswered = [each for each in self.segments.values() if each not in answers]
        if self.unanswered:
            return
        if self.by_runs:
            found = self._checked({at: answers[each] for at, each in self.segments.items()})
        else:
            found = self._checked_whole(answers[self.segments[0]])
        self.parts, self.failure = found.parts, found.failure
        self.has_wrong_words = found.has_wrong_words

    def question(self) -> Segment:
        text = self.sentence.text
        whole = Segment(text, self.of.source.context, terms=self.rules.glossary.terms_for(text))
        return whole.beside(as_xml(self.parts))

    def take_verdict(self, question: Segment, verdict: str | None) -> None:
        if verdict is None:
            self.unanswered = [question]
        elif verdict != SOUND:
            self.has_wrong_words, self.objection = True, verdict
            self.failure = f"seems wrong to the judge ({verdict})"

    def retry(self) -> None:
        if self.sentence.placeholders and not (self.by_runs or self.has_wrong_words):
            self.by_runs = True
            self.segments = self._segments()
        else:
            for index in self.failed_runs or list(self.segments):
                self.segments[index] = replace(
                    self.segments[index], alone=True, objection=self.objection
                )

    def _segments(self) -> dict[int, Segment]:
        if not self.by_runs:
            return {0: self._segment(0, self.sentence.text)}
        parts = self.sentence.parts
        texts = {i: as_xml(split_run(parts[i])[1:2]) for i in range(0, len(parts), 2)}
        return {index: self._segment(index, text) for index, text in texts.items() if text}

    def _segment(self, index: int, text: str) -> Segment:
        terms = self.rules.glossary.terms_for(text)
        accepts = partial(self._accepts, index if self.by_runs else None, text, terms)
        context, about = self.of.source.context, self.of.about
        return Segment(text, context, about=about, terms=terms, accepts=accepts)

    def _accepts(self, run: int | None, text: str, terms: Pairs, answer: str) -> bool:
        """Whether the answer for the sentence, or for one of its runs, may be remembered."""
        if run is None and not self._checked_whole(answer).failure:
            return True
        pair = self.rules.pair
        try:
            parts = read_answer(answer)
            if run is None:
                source = self.sentence.parts
                check(self.sentence, parts, pair)
            else:
                source = as_parts(text)
                _run(self.sentence.parts, run, answer, pair)
            check_wording(source, parts, pair, self.rules.skip | OF_ONE_TEXT)
        except CheckFailed:
            return False
        return not missing_term(answer, terms)

    def _checked_whole(self, answer: str | None) -> _Checked:
        """Spare the checks if this answer has passed them before, as most have many times."""
        mark = hash((self.shape, answer, self.segments[0].terms, self.rules.pair, self.rules.skip))
        if mark in _sound:
            return _Checked(self._spaced(read_answer(answer)))
        if not (found := self._checked({0: answer})).failure:
            if len(_sound) > MOST_SOUND:
                _sound.clear()
            _sound.add(mark)
        return found

    def _checked(self, answers: Mapping[int, str | None]) -> _Checked:
        """Run every check. The answers have the keys of `segments`."""
        sentence, pair = self.sentence, self.rules.pair
        try:
            parts = self._from_runs(answers) if self.by_runs else self._whole(answers[0])
        except CheckFailed as failure:
            return _Checked(sentence.parts, str(failure))
        for index, segment in self.segments.items():
            if segment.terms and (term := missing_term(answers[index] or "", segment.terms)):
                return _Checked(sentence.parts, f"did not use the glossary's “{term}”", True)
        try:
            check_doubts(sentence, parts, pair)
            check_wording(sentence.parts, parts, pair, self.rules.skip)
        except CheckFailed as doubt:  # the answer may be right, so it stays for a person to read
            return _Checked(parts, str(doubt), True)
        return _Checked(parts)

    def _whole(self, answer: str | None) -> Parts:
        check(self.sentence, parts := read_answer(answer), self.rules.pair)
        return self._spaced(parts)

    def _spaced(self, parts: Parts) -> Parts:
        return respaced(self.sentence, parts, self.rules.pair.target) if parts[1:] else parts

    def _from_runs(self, answers: Mapping[int, str | None]) -> Parts:
        parts, failures = list(self.sentence.parts), {}
        for index, answer in answers.items():
            try:
                parts[index] = _run(self.sentence.parts, index, answer, self.rules.pair)
            except CheckFailed as failure:
                failures[index] = str(failure)
        if failures:
            self.failed_runs = list(failures)
            raise CheckFailed(failures.popitem()[1])
        check_code(self.sentence, tuple(parts))
        return tuple(parts)


def _run(parts: Parts, index: int, answer: str | None, pair: Pair) -> str:
    """Return the text at `index` with its words replaced by the answer."""
    before, words, after = split_run(parts[index])
    text, *placeholders = read_answer(answer)
    if placeholders:
        raise CheckFailed("added markup")
    if text != words:
        check_words(words, text, pair)
    if index > 0 and not parts[index - 1].startswith("<g"):
        before = _gap(before, words[0], text[0])
    if index + 1 < len(parts) and not parts[index + 1].startswith("</"):
        after = _gap(after, words[-1], text[-1])
    return before + text + after


def _gap(gap: str, was: str, now: str) -> str:
    """Space words from a placeholder as their new script does: English needs it, Japanese not."""
    if takes_no_space(now) and not takes_no_space(was):
        return gap.strip()
    return " " if not gap and is_unspaced(was) and not is_unspaced(now) else gap


def _ask_and_read(attempts: list[_Attempt], ask: Ask, answers: dict[Segment, str | None]) -> None:
    segments = (segment for attempt in attempts for segment in attempt.segments.values())
    if wanted := [segment for segment in dict.fromkeys(segments) if segment not in answers]:
        answers.update(ask(wanted))
    for attempt in attempts:
        attempt.read(answers)


def _judge(attempts: list[_Attempt], judge: Ask | None) -> None:
    passed = (each for each in attempts if not (each.failure or each.unanswered))
    if judge and (questions := {each: each.question() for each in passed}):
        verdicts = judge(list(dict.fromkeys(questions.values())))
        for attempt, question in questions.items():
            attempt.take_verdict(question, verdicts.get(question))


def _outcome(
    field: Document, tried: list[tuple[Sentence, _Attempt]], pair: Pair
) -> Rendering | Unfinished:
    done, passed, failed = {}, [], []
    for sentence, attempt in tried:
        if attempt.unanswered:
            return Unfinished(tuple({it: None for _, each in tried for it in each.unanswered}))
        parts, failure = respelled(attempt.parts, pair.target), attempt.failure
        done[sentence.start] = parts, failure
        if not failure or failure.startswith(DOUBTS):
            passed.append((sentence, parts))
        if failure:
            failed.append((sentence, failure))
    problem = note_on_failures(failed) if failed else field.problem
    return Rendering(field.write(passed, pair), problem, done)


def note_on_failures(failed: Sequence[tuple[Sentence, str]]) -> str:
    sentence, failure = failed[0]
    words = " ".join(" ".join(sentence.parts[::2]).split())
    quote = words if len(words) <= 60 else words[:59] + "…"
    others = f", with {len(failed) - 1} more" if len(failed) > 1 else ""
    left = "" if failure.startswith(DOUBTS) else ". It was left as it is"
    return f"The translation of “{quote}” {failure}{left}{others}."
