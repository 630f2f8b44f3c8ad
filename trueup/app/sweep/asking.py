"""Gets answers for segments, from the memory or the engine, and keeps none from a broken engine."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from domain.batches import halving
from domain.errors import ProviderError, Refused
from domain.sweep.engine import Segment
from domain.sweep.probe import Answers, suspicious
from trueup.app.sweep.calls import Calls, Interrupted, TextsMayBeTheCause, characters
from trueup.ledger.database import Topic


@dataclass
class Asking:
    """What `ask` leaves unanswered is explained by `errors` or `interrupted`."""

    calls: Calls
    errors: dict[Segment, ProviderError] = field(default_factory=dict)
    interrupted: Interrupted | None = None
    remembered_characters: int = 0
    _answers: dict[Segment, str | None] = field(default_factory=dict)
    _doubted: set[str] = field(default_factory=set)  # texts that were asked for again
    _overlaps: bool = False  # another job has claimed some of the last call's segments

    def ask(self, segments: Sequence[Segment]) -> Answers:
        while (segments := self._recall(segments)) and not self.interrupted:
            try:
                if free := self.calls.unclaimed(segments) if self._overlaps else segments:
                    self._ask_engine(free)
                else:  # other jobs are paying for all that is left
                    self.calls.wait_for_answer(segments[-1])
            except Interrupted as interruption:
                self.interrupted = interruption
        return self._answers

    def _recall(self, segments: Sequence[Segment]) -> list[Segment]:
        """Take what the memory has, and return what is still to be asked."""
        wanted = [s for s in segments if s not in self._answers and s not in self.errors]
        if not wanted:
            return []
        with self.calls.services.database.read() as connection:
            known = self.calls.memory.recall(connection, wanted)
        self.remembered_characters += characters(list(known))
        self._answers.update(known)
        return [segment for segment in wanted if segment not in known]

    def _ask_engine(self, segments: Sequence[Segment]) -> None:
        """Blame a refusal on its text only if the engine takes other texts."""
        unproven: dict[Segment, ProviderError] = {}  # refusals since the last call that worked
        for call in self.calls.engine.calls(segments):
            for part, refusal in halving(call, self._call):
                if refusal:
                    unproven[part[0]] = refusal
                if len(unproven) > 1:
                    self.calls.probe()
                if len(unproven) > 1 or not refusal:
                    self.errors |= unproven
                    unproven = {}
            if self._overlaps and not unproven:
                return  # the other calls would be short too, so they are filled afresh
        self.errors |= unproven

    def _call(self, segments: Sequence[Segment]) -> Refused | None:
        """Make one call and take its answers. Return a refusal, so that the call is halved."""
        sending = self.calls.reserve(segments)
        self._overlaps = len(sending) < len(segments)
        if not sending:
            return None
        try:
            answers = self.calls.send(sending)
        except TextsMayBeTheCause as failure:
            if isinstance(failure.error, Refused):
                return failure.error
            self.calls.probe()
            self.errors |= dict.fromkeys(sending, failure.error)
        else:
            if answers:
                self._take(answers)
        return None

    def _take(self, answers: Answers) -> None:
        """Take a call's answers. If many are odd, take them only once a probe has passed."""
        passed = {each: text for each, text in answers.items() if text and each.accepts(text)}
        new = {each: text for each, text in answers.items() if self._is_news(each, text)}
        drafts = self.calls.engine.drafts
        odd = set() if drafts else suspicious(new, passed, self.calls.memory.target)
        taken: Answers = {}
        try:
            if odd:
                self.calls.probe()
            again = odd & passed.keys()  # the engine may have recovered only after this call
            self._doubted |= {each.text for each in again}
            taken = {each: text for each, text in answers.items() if each not in again}
        finally:
            self._remember(answers, {each: passed[each] for each in taken if each in passed})
        self._answers.update(taken)

    def _is_news(self, segment: Segment, answer: str | None) -> bool:
        """A second try that repeats the first one's echo says nothing more about the engine."""
        repeats = segment.alone and self._answers.get(replace(segment, alone=False)) == answer
        return segment.text not in self._doubted and not (repeats and answer == segment.text)

    def _remember(self, answers: Answers, good: dict[Segment, str]) -> None:
        """Count the call, remember the good answers, and give up the claim on the others."""
        memory = self.calls.memory
        first_tries = {replace(each, alone=False): good[each] for each in good if each.alone}
        with self.calls.services.database.write(Topic.CALLS) as connection:
            memory.remember(connection, good | first_tries)
            memory.release(connection, answers.keys() - good.keys(), self.calls.token)
            self.calls.note_answered(connection, answers)
