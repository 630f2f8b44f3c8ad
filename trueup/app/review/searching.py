"""Lists of sentences from the catalog: by reach or by their words, and replacing in them."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic

from sqlalchemy import Connection

from domain.field.fit import problem_in
from domain.field.states import By, State
from domain.field.submissions import NotTaken
from domain.field.wordings import Change
from domain.people.launch import EVERYTHING, CatalogSelection
from domain.review.replacing import holds, may_hold, pattern_for, replaced, stands_whole
from domain.review.rows import FieldRows, Row
from trueup.app.review import editor, sentences
from trueup.app.review.submitting import submit
from trueup.app.services import Services
from trueup.ledger.chunks import chunks
from trueup.ledger.translation import browsing, items, wordings
from trueup.ledger.translation.browsing import PAGE_ROWS

MOST_REPLACED = 200
RESOURCES_AT_ONCE = 400
# A search reads the catalog in order, and a page takes it up where the last one stopped.
SECONDS_FOR_A_PAGE = 0.08


@dataclass(frozen=True)
class Matches:
    rows: list[Row]
    after: int = 0  # where to go on from; zero at the end
    share: float = 1.0  # of the catalog that has been searched


@dataclass(frozen=True)
class Replacement:
    row: Row
    text: str
    problem: str | None
    inside_a_word: bool = False


def by_reach(
    services: Services,
    language: str,
    skip: int,
    selection: CatalogSelection = EVERYTHING,
    *,
    corrected: bool,
) -> Matches:
    """Return a page of distinct sentences that have a translation, the most shared first."""
    with services.database.read() as connection:
        only, its_uses = browsing.sentences_in(connection, selection)
        ids = wordings.by_reach(connection, language, corrected, skip, PAGE_ROWS + 1, *only)
        found = sentences.examples(connection, language, shown := ids[:PAGE_ROWS], *its_uses)
        rows = (found[id_] for id_ in shown if id_ in found and found[id_].text is not None)
        after = (skip + PAGE_ROWS) * (len(ids) > PAGE_ROWS)
        return Matches(editor.with_reach(connection, language, rows), after)


def held(services: Services, language: str, skip: int, selection: CatalogSelection) -> Matches:
    """Return a page of those that a check or the judge holds, the most shared first.

    Only the first such resources are read: a sentence that many share is likely to be among them.
    """
    end = skip + PAGE_ROWS
    with services.database.read() as connection:
        ids = browsing.with_failed_checks(connection, language, selection)[:RESOURCES_AT_ONCE]
        waiting = sentences.distinct(connection, ids, language, [State.REVIEW])
        rows = _most_shared_first(connection, language, (row for row in waiting if row.failure))
    return Matches(rows[skip:end], end * (len(rows) > end))


def search(
    services: Services,
    language: str,
    words: str,
    after: int = 0,
    selection: CatalogSelection = EVERYTHING,
    *,
    replacing: bool = False,
) -> Matches:
    """Find the sentences with these words on either side, in the resources after this one.

    For `replacing`, only the translations count, and the list is longer.
    """
    most, found = MOST_REPLACED if replacing else PAGE_ROWS, dict[str, Row]()
    with services.database.read() as connection:
        last = browsing.last_id(connection)
        for id_, rows in _holding(connection, language, words, after, selection, not replacing):
            after = id_
            for row in rows:
                found.setdefault(key_of(row), row)
            if len(found) >= most:
                break
        rows = _most_shared_first(connection, language, found.values())
    return Matches(rows, after, after / last) if after < last else Matches(rows)


def _most_shared_first(connection: Connection, language: str, rows: Iterable[Row]) -> list[Row]:
    return sorted(editor.with_reach(connection, language, rows), key=lambda row: -row.reach)


def key_of(row: Row) -> str:
    """Rows with one key are copies, which one correction changes together."""
    return row.address if row.stands_alone else f"{row.id}-{row.version}"


def preview(
    services: Services,
    language: str,
    words: str,
    by: str,
    after: int = 0,
    selection: CatalogSelection = EVERYTHING,
) -> tuple[list[Replacement], Matches]:
    """Show what replacing would do to the first sentences found."""
    found = search(services, language, words, after, selection, replacing=True)
    return [_replacement(row, words, by) for row in found.rows], found


def replace(
    services: Services, change: Change, language: str, words: str, by: str, seen: Mapping[str, str]
) -> tuple[int, int]:
    """Replace in the rows at these addresses. Count those done, and those that had changed."""
    edits = []
    for address, version in seen.items():
        with suppress(NotTaken):
            row = editor.row_at(services, language, address)
            if row.version == version and not (each := _replacement(row, words, by)).problem:
                edits.append(
                    row.edit(language, each.text, version, everywhere=not row.stands_alone)
                )
    # From the end of each field, since in a whole text a replacement may join or split sentences.
    done = submit(services, change, sorted(edits, key=lambda edit: -edit.position)).taken
    return done, len(seen) - done


def _replacement(row: Row, words: str, by: str) -> Replacement:
    text = replaced(row.text or "", words, by)
    if text == row.text:
        return Replacement(row, text, "Nothing would change here. Correct it by hand.")
    if row.waits or row.failure or (row.whole and row.state is State.REVIEW):
        return Replacement(row, text, "It waits in review. Settle it there.")
    inside_a_word = not stands_whole(row.text or "", words)
    return Replacement(row, text, problem_in(row.sentence, text), inside_a_word)


def _holding(
    connection: Connection,
    language: str,
    words: str,
    after: int,
    selection: CatalogSelection,
    in_sources: bool,
) -> Iterator[tuple[int, list[Row]]]:
    """Yield the id up to which all has been read, with the rows found on the way, for a moment."""
    pattern, deadline = pattern_for(words), monotonic() + SECONDS_FOR_A_PAGE

    def matches(row: Row) -> bool:
        return holds(row.text, pattern) or (in_sources and holds(row.source, pattern))

    seen = set[tuple[int, str, str | None, object]]()
    for ids in chunks(browsing.following(connection, selection, after), RESOURCES_AT_ONCE):
        found = items.mentioning(connection, language, words, ids, in_sources=in_sources)
        names: dict[int, list[str]] = {}
        for id_, name, context, source, text, lines in found:
            # A sentence that thousands of fields share is cut out of only the first.
            own = (By.ONLY_HERE, By.APPROVED)
            keys = {(it.key, context, it.text, it.by in own and (id_, name)) for it in lines}
            is_new = any(holds(xml, pattern) for _, _, xml, _ in keys - seen)
            in_source = in_sources and (keys - seen or not lines) and may_hold(source, words)
            if in_source or (is_new if lines else may_hold(text, words)):
                names.setdefault(id_, []).append(name)
                seen |= keys
        for fields, item in items.stream_fields(connection, sorted(names), [language]):
            wanted = (name for name, _ in item.fields(language) if name in names[item.id])
            shown = (FieldRows(item, fields.get(item, language, name)) for name in wanted)
            yield item.id, [row for it in shown for row in it.rows if matches(row)]
        if monotonic() > deadline and len(ids) == RESOURCES_AT_ONCE:
            yield ids[-1], []
            return
    yield browsing.last_id(connection), []
