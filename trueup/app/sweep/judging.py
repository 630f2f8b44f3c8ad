"""Gets the judge's verdicts as an engine's answers are got: once each, and within the budget."""

from collections.abc import Sequence
from dataclasses import replace

from domain.sweep.engine import JUDGE, Engine, Segment, Target
from domain.sweep.judging import (
    NO_VERDICT,
    are_odd,
    fault_in_verdicts,
    sound_translations,
)
from domain.sweep.probe import Answers
from trueup.app.sweep.asking import Asking
from trueup.app.sweep.calls import Calls
from trueup.ledger.translation.memory import Memory


def verdict_memory(judge: Engine, target: Target) -> Memory:
    """Verdicts are kept in the translation memory, under a model's name of their own."""
    return Memory(target, f"the judge ({judge.model_for(target)})")


class _JudgeCalls(Calls):
    @property
    def _paused_as(self) -> str:
        return JUDGE

    def _probes(self) -> Sequence[Segment]:
        return sound_translations(self.memory.target)

    def _fault_in(self, answers: Answers) -> str | None:
        return fault_in_verdicts(answers)


class Judging(Asking):
    @classmethod
    def beside(cls, asking: Asking, judge: Engine) -> "Judging":
        """Its errors fail the same jobs as the engine's."""
        calls = asking.calls
        memory = verdict_memory(judge, calls.memory.target)
        return cls(_JudgeCalls(calls.services, judge, memory, calls.lease), asking.errors)

    def verdicts(self, questions: Sequence[Segment]) -> Answers:
        """One that a working judge skips is asked for alone, and then counts against its text."""
        said = dict(self.ask(questions))
        skipped = {each: replace(each, alone=True) for each in said if said[each] is None}
        again = self.ask(list(skipped.values()))
        for question, alone in skipped.items():
            del said[question]
            if alone in again:
                said[question] = again[alone] or NO_VERDICT
            elif alone in self.errors:
                self.errors[question] = self.errors[alone]
        return said

    def _take(self, answers: Answers) -> None:
        taken: Answers = {}
        try:
            if are_odd(answers):
                self.calls.probe()
            taken = answers
        finally:
            self._remember(answers, {each: said for each, said in taken.items() if said})
        self._answers.update(taken)
