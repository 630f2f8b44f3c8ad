"""Any server that speaks OpenAI's chat completions: OpenAI, Ollama, llama.cpp, vLLM."""

from collections.abc import Sequence
from datetime import date

from domain.errors import ProviderError
from domain.sweep.engine import Engine, Segment, Target
from trueup.providers.engines.openai.answers import answers_in, lacks_numbers
from trueup.providers.engines.openai.chat import DEFAULT_MODEL, ChatModel
from trueup.providers.engines.openai.prompt import SPELLED_OUT, TERSE, messages
from trueup.providers.engines.packing import packed
from trueup.providers.registry import Variables

# A small call and its answer fit the 4,096 tokens that local servers allow by default.
SMALL_CALL = 20  # segments
LARGE_CALL = 160
CHARACTERS_A_SEGMENT = 150
MOST_CHARACTERS = 12_000  # so that a slow hosted model still answers within the deadline
SHORTEST_HOSTED_KEY = 16  # a local server takes any word, such as "ollama"
MOST_TOKENS = 16_000  # for an answer; many hosted models allow no more


class OpenAIEngine(Engine):
    name = "openai"
    paid = True
    drafts = False
    keeps_tags = True
    variable = "TRUEUP_MODEL"

    def __init__(self, variables: Variables) -> None:
        self._model, key = ChatModel(variables, self.variable), variables["OPENAI_API_KEY"]
        self._form = TERSE
        hosted = key and (self._model.name == DEFAULT_MODEL or len(key) >= SHORTEST_HOSTED_KEY)
        self._call_size = LARGE_CALL if hosted else SMALL_CALL

    def check(self) -> str:
        return self._model.check()

    def shutdown_date(self) -> date | None:
        return self._model.shutdown_date()

    def model_for(self, target: Target) -> str:
        return self._model.name

    def style(self, target: Target) -> str:
        return f"{target.formality}\n{target.tone}".rstrip()

    def calls(self, segments: Sequence[Segment]) -> list[list[Segment]]:
        size = min(self._call_size * CHARACTERS_A_SEGMENT, MOST_CHARACTERS)
        return packed(segments, count=self._call_size, size=size)

    def translate(self, segments: Sequence[Segment], target: Target) -> list[str | None]:
        try:
            answers = self._answers(segments, target)
        except ProviderError as error:
            if error.maybe_billed:
                self._lost(len(segments), segments)
            raise
        self._lost(answers.count(None), segments)
        return answers

    def _lost(self, count: int, segments: Sequence[Segment]) -> None:
        """Make later calls smaller after many answers were lost, since size may be the cause."""
        if count > SMALL_CALL:
            self._call_size = max(min(self._call_size, len(segments) // 2), SMALL_CALL)

    def _answers(self, segments: Sequence[Segment], target: Target) -> list[str | None]:
        # Ample for any script, and the end of the bill for a model that repeats itself.
        tokens = min(1000 + sum(20 + 2 * len(each.text) for each in segments), MOST_TOKENS)
        form = self._form
        asked = messages(segments, target, form)
        reply = self._model.ask(asked, form.schema, tokens, patient=target.patient) or ""
        if form is TERSE and lacks_numbers(reply):
            self._form = SPELLED_OUT
            return self._answers(segments, target)
        return answers_in(reply, segments)
