"""Makes the translations in an agency's file apply to every field."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from domain.field.states import State, digest
from domain.languages import Pair
from domain.text.checks import should_change
from domain.text.segments import as_parts
from domain.translation.changes import PERSON, SHOP, Change, SentenceText
from domain.translation.line_checks import problem_in, stray_marks
from domain.translation.lines import sentence_id
from domain.translation.sentence_pairs import SentencePair
from trueup.app import marking
from trueup.app.progress import Progress, unwatched
from trueup.app.review import sentences
from trueup.app.services import Services
from trueup.ledger.chunks import chunks
from trueup.ledger.database import Topic
from trueup.ledger.translation import history, sentence_index, terms
from trueup.ledger.translation.marking import owe
from trueup.ledger.translation.sharing import share
from trueup.ledger.translation.tasks import Imported

AGENCY = "agency"
CORRECTED_HERE = "Someone has corrected this sentence in trueup, and the file has not seen that."
NOT_TRANSLATED = "The translation is a copy of its source."
PAIRS_AT_ONCE = 200


@dataclass
class Taken:
    taken: int = 0
    unchanged: int = 0
    refused: list[tuple[int, str]] = field(default_factory=list)  # by position, from 0


def take_pairs(
    services: Services,
    language: str,
    pairs: Iterable[SentenceText],
    author: str = AGENCY,
    progress: Progress = unwatched,
    *,
    any_context: bool = False,
) -> Taken:
    """Store a file's translations in short transactions. They need not be in the catalog.

    With `any_context`, a pair that has no context also serves titles and option values that do.
    """
    result = Taken()
    with services.database.read() as connection:
        languages = terms.current(connection, language).pair
        in_contexts = sentence_index.contexts(connection) if any_context else {}
    for chunk in chunks(enumerate(pairs), PAIRS_AT_ONCE):
        ids = [sentence_id(pair.source, pair.context) for _, pair in chunk]
        with services.database.read() as connection:
            in_catalog = sentences.examples(connection, language, set(ids))
        with services.database.write(Topic.TRANSLATION) as connection:
            now, current = services.now(), history.current(connection, language, ids)
            changes, also = [], []
            for id_, (position, pair) in zip(ids, chunk, strict=True):
                here, last = in_catalog.get(id_), current.get(id_)
                if problem := _problem(pair, here, languages):
                    result.refused.append((position, problem))
                elif _adds_nothing(pair, author, here, last):
                    result.unchanged += 1
                elif _missed_a_correction(pair, last):
                    result.refused.append((position, CORRECTED_HERE))
                else:
                    change = Change(
                        sentence_id=id_,
                        language=language,
                        source=pair.source,
                        context=pair.context,
                        text=pair.text,
                        author=author,
                        at=now,
                        replaced=here.text if here else None,
                        replaced_author=here.author if here else None,
                        any_context=any_context and not pair.context,
                    )
                    changes.append(change)
                    also += in_contexts.get(pair.source, []) if change.any_context else []
            result.taken += len(share(connection, changes, now, also=also))
        progress(chunk[-1][0] + 1, None)
    with services.database.write(Topic.TRANSLATION) as connection:
        owe(connection, Imported(language), services.now())
    marking.settle(services)
    return result


def _problem(pair: SentenceText, here: SentencePair | None, languages: Pair) -> str | None:
    # Text that the file showed is approved. Text that is fresh here may be a name to keep.
    is_known = digest(pair.text) == pair.shown or (
        here and (here.state, here.text) == (State.FRESH, pair.text)
    )
    if pair.text == pair.source and not is_known and should_change(as_parts(pair.text), languages):
        return NOT_TRANSLATED  # translators' tools copy the source into what is still to do
    unsafe = problem_in(here.sentence, pair.text) if here else None
    return unsafe or stray_marks(pair.source, pair.text)


def _adds_nothing(
    pair: SentenceText, author: str, here: SentencePair | None, last: Change | None
) -> bool:
    """Text that counts as the shop's only fills a gap. Any other is news unless it is stored."""
    if author == SHOP:
        return bool(last or (here and here.text))
    return last is not None and last.author != SHOP and last.text == pair.text


def _missed_a_correction(pair: SentenceText, last: Change | None) -> bool:
    return bool(last and last.author == PERSON and last.text and digest(last.text) != pair.shown)
