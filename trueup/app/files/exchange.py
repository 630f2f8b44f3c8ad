"""Work with an agency: distinct sentences go out as XLIFF or TMX, and translations come back."""

from collections.abc import Collection, Iterable, Iterator

from sqlalchemy import Connection

from domain.field.states import FALLBACK_MODEL, State
from domain.notices import Notices
from domain.translation.changes import SHOP, SentenceText
from domain.translation.lines import By, sentence_id
from trueup.app.progress import Progress
from trueup.app.review import sentences
from trueup.app.services import Services
from trueup.app.translation import agency
from trueup.providers.files import OutgoingUnit, SentenceFile

MOST_NOTICES = 50
FINISHED = (State.FRESH, State.UNKNOWN)


def to_translate(
    connection: Connection, ids: Iterable[int], language: str, states: Collection[State] | None
) -> Iterator[OutgoingUnit]:
    """Yield each distinct sentence of these resources once."""
    for pair in sentences.distinct(connection, ids, language, states):
        if pair.text is None and pair.state in FINISHED:
            continue  # its field is translated, but only as a whole
        yield OutgoingUnit(
            language,
            pair.source,
            pair.context,
            pair.text,
            pair.state,
            pair.author,
            by_machine=pair.by is By.MACHINE,
            found_in=f"From the {pair.place.field} of “{pair.title}”",
            note=pair.note,
            markup=pair.markup,
        )


def memory(
    connection: Connection, ids: Iterable[int], language: str, states: Collection[State] | None
) -> Iterator[OutgoingUnit]:
    """Yield people's translations, in the catalog or not, and then the catalog's other ones."""
    seen = set()
    if states is None or State.FRESH in states:
        for source, context, text, author, at in sentences.remembered(connection, language):
            if text and author != SHOP:
                seen.add(sentence_id(source, context))
                yield OutgoingUnit(
                    language, source, context, text, State.FRESH, author, False, written_at=at
                )
    for unit in to_translate(connection, ids, language, states or FINISHED):
        # A memory's text is used unread, wherever it is imported.
        is_unread = unit.state is not State.FRESH and FALLBACK_MODEL in unit.author
        if unit.text and not is_unread and sentence_id(unit.source, unit.context) not in seen:
            yield unit


def take(services: Services, file: SentenceFile, progress: Progress) -> tuple[int, list[str]]:
    """Store a file's translations. Return how many were new, and notices."""
    taken = 0
    notices = Notices(MOST_NOTICES, lambda count: f"{file.name}: {count:,} more were left out")
    for notice in file.notices:
        notices.add(notice)
    for group, offsets in sorted(file.groups.items()):
        # A machine's text is no person's: like the shop's own, it only fills gaps.
        author = SHOP if group.by_machine else agency.AGENCY
        pairs = (
            SentenceText(unit.source, unit.context or "", unit.text, unit.shown)
            for unit in map(file.units.read, offsets)
        )
        result = agency.take_pairs(
            services, group.language, pairs, author, progress, any_context=group.any_context
        )
        taken += result.taken
        for at, why in result.refused:
            line = file.units.read(offsets[at]).line
            notices.add(f"{file.name}, line {line} was left out: {why}")
    return taken, list(notices)
