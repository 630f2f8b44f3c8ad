"""An engine, a target language and a glossary, which together translate fields."""

from collections.abc import Sequence
from dataclasses import dataclass

from domain.field.cut_field import CutField, cut_field
from domain.field.states import Author, Hold, Translation
from domain.glossary.terms import Glossary
from domain.sweep.engine import Engine, Target
from domain.sweep.rendering import Ask, Field, Rendering, Unfinished, render


@dataclass(frozen=True)
class Translator:
    engine: Engine
    target: Target
    glossary: Glossary

    def render(self, fields: Sequence[Field], ask: Ask) -> list[Rendering | Unfinished]:
        tags, pair = self.engine.keeps_tags, self.target.pair
        return render(fields, self.glossary, ask, keeps_tags=tags, pair=pair)

    def translate(
        self, fields: Sequence[Field], ask: Ask, model: str, *, always_review: bool
    ) -> list[Translation | Unfinished]:
        """Render the fields, and describe each as it is stored. Equal fields share the result."""
        renderings = self.render(fields, ask)
        results: dict[int, Translation | Unfinished] = {}
        for field, each in zip(fields, renderings, strict=True):
            if isinstance(each, Unfinished):
                results[id(each)] = each
            elif id(each) not in results:
                cut = cut_field(field.source, self.glossary)
                results[id(each)] = self._translation(cut, each, model, always_review)
        return [results[id(each)] for each in renderings]

    def _translation(
        self, field: CutField, rendering: Rendering, model: str, always_review: bool
    ) -> Translation:
        """Build the machine's part. Its fingerprint is of the source as it was sent."""
        draft = self.engine.drafts and any(unit.asked.text for unit in field.units)
        hold = None
        if rendering.problem:
            hold = Hold.FAILED_CHECK
        elif draft:
            hold = Hold.DRAFT
        elif always_review:
            hold = Hold.POLICY
        lines = tuple(field.machine_lines(rendering, draft=draft, review=always_review))
        return Translation(
            rendering.text,
            Author.MACHINE,
            field.fingerprint,
            engine=model,
            draft=draft,
            hold=hold,
            note=rendering.problem,
            lines=lines,
        )
