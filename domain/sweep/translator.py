"""An engine, a target language and a glossary, which together translate fields."""

from collections.abc import Sequence
from dataclasses import dataclass

from domain.catalog.item import Item
from domain.field.cut_field import CutField, cut_field
from domain.field.fields import Fields
from domain.field.machine import Answered, copied, to_ask
from domain.field.states import Hold
from domain.glossary.terms import Glossary
from domain.sweep.engine import Engine, Target
from domain.sweep.rendering import Ask, Rendering, ToRender, Unfinished, render

Due = tuple[Item, str]  # a field, by its name


@dataclass(frozen=True)
class Translator:
    engine: Engine
    target: Target
    glossary: Glossary
    judge: Ask | None = None

    def wanted(self, fields: Fields, due: Sequence[Due]) -> list[ToRender]:
        """Describe these fields, with the sentences that only an engine can give them."""
        language, found = self.target.language, []
        distinct = {id(item): item for item, _ in due}
        about = {id_: item.about for id_, item in distinct.items()}
        alike: dict[CutField | None, ToRender] = {}  # option values mostly repeat
        for item, name in due:
            field = fields.get(item, language, name)
            same = None if field.wordings.rows else field.cut
            if not (same and same in alike):
                asked = tuple([unit.asked for unit in to_ask(field)])
                alike[same] = ToRender(field.source, about[id(item)], asked)
            found.append(alike[same])
        return found

    def inherited(
        self, fields: Fields, due: Sequence[Due], parent: str, *, always_review: bool = False
    ) -> tuple[list[tuple[Due, Answered]], list[Due]]:
        """Answer what the parent language has text for. Return that, and what is still due."""
        if parent == (language := self.target.language):
            return [], list(due)
        taken, left = [], []
        for item, name in due:
            theirs = item.translations.get((parent, name))
            field = theirs and fields.get(item, language, name)
            if theirs and field and (answer := copied(field, theirs, review=always_review)):
                taken.append(((item, name), answer))
            else:
                left.append((item, name))
        return taken, left

    def render(
        self, fields: Sequence[ToRender], ask: Ask
    ) -> dict[ToRender, Rendering | Unfinished]:
        tags, pair, skip = self.engine.keeps_tags, self.target.pair, self.target.skip_checks
        distinct = list(dict.fromkeys(fields))
        done = render(
            distinct, self.glossary, ask, keeps_tags=tags, pair=pair, skip=skip, judge=self.judge
        )
        return dict(zip(distinct, done, strict=True))

    def translate(
        self, fields: Sequence[ToRender], ask: Ask, model: str, *, always_review: bool
    ) -> list[Answered | Unfinished]:
        """Render the fields, and describe each as an event. Equal fields share the result."""
        renderings, draft = self.render(fields, ask), None
        if self.engine.drafts:
            draft = Hold.ROUGH_DRAFT if self.engine.is_rough(self.target) else Hold.DRAFT
        results: dict[ToRender, Answered | Unfinished] = {}
        for field, each in renderings.items():
            if isinstance(each, Unfinished):
                results[field] = each
            else:
                cut = cut_field(field.source, self.glossary)
                results[field] = Answered.of(cut, each, model, draft, review=always_review)
        return [results[field] for field in fields]
