"""Lists of sentences from the whole catalog: by reach or by their words, and replacing in them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from time import monotonic

from sqlalchemy import Connection

from domain.errors import InputError
from domain.review.replacing import holds, may_hold, pattern_for, replaced, stands_whole
from domain.review.rows import FieldRows, Row
from domain.translation.changes import Correction
from domain.translation.line_checks import problem_in
from trueup.app.review import editor, sentences
from trueup.app.services import Services
from trueup.app.translation import corrections
from trueup.ledger.translation import browsing, items, sentence_index, terms

MOST_REPLACED = 200
RESOURCES_AT_ONCE = 400
# A search reads the catalog in order, and a page takes it up where the last one stopped.
SECONDS_FOR_A_PAGE = 0.08


@dataclass(frozen=True)
class Found:
    rows: list[Row]
    after: int = 0  # where to go on from; zero at the end
    share: float = 1.0  # of the catalog that has been searched


@dataclass(frozen=True)
class Replacement:
    row: Row
    text: str
    problem: str | None
    inside_a_word: bool = False


def by_reach(services: Services, language: str, skip: int, *, corrected: bool) -> Found:
    """Return a page of distinct sentences that have a translation, the most shared first."""
    most = browsing.PAGE_ROWS
    found = sentences.by_reach(services, language, corrected=corrected, skip=skip, most=most + 1)
    rows = [Row(pair, reach=reach) for pair, reach in found[:most] if pair.text is not None]
    return Found(rows, skip + most if len(found) > most else 0)


def search(
    services: Services,
    language: str,
    words: str,
    after: int = 0,
    *,
    most: int = browsing.PAGE_ROWS,
    seconds: float = SECONDS_FOR_A_PAGE,
) -> Found:
    """Find the translations that hold these words, in the resources after this one."""
    deadline, found = monotonic() + seconds, dict[str, Row]()
    with services.database.read() as connection:
        last = browsing.last_id(connection)
        for done, rows in _holding(connection, language, words, after, last):
            for row in rows:
                found.setdefault(key_of(row), row)
            if done < last and (len(found) >= most or monotonic() > deadline):
                break
        else:
            done = 0
        reach = sentence_index.reach(connection, {row.pair.id for row in found.values()})
    rows = sorted(editor.with_reach(found.values(), reach), key=lambda row: -row.reach)
    return Found(rows, done, done / last if done else 1.0)


def key_of(row: Row) -> str:
    """Rows with one key are copies, which one correction changes together."""
    return row.address if row.stands_alone else f"{row.pair.id}-{row.version}"


def preview(
    services: Services, language: str, words: str, by: str, after: int = 0
) -> tuple[list[Replacement], int]:
    """Show what replacing would do to the first sentences found. Also return where they end."""
    found = search(services, language, words, after, most=MOST_REPLACED, seconds=float("inf"))
    return [_replacement(row, words, by) for row in found.rows], found.after


def replace(
    services: Services, language: str, words: str, by: str, seen: Mapping[str, str]
) -> tuple[int, int]:
    """Replace in the rows at these addresses. Count those done, and those that had changed."""
    chosen = []
    for address, version in seen.items():
        try:
            row = editor.row_at(services, language, address)
        except editor.Overtaken:
            continue
        if row.version == version and not (each := _replacement(row, words, by)).problem:
            chosen.append(each)
    wanted = [
        Correction(each.row.pair.id, each.text, each.row.pair.place, not each.row.stands_alone)
        for each in chosen
        if not each.row.whole
    ]
    corrections.correct(services, language, wanted)
    done = len(wanted)
    # From the end of each field, since a replacement may join two sentences or split one.
    for each in sorted(chosen, key=lambda each: -each.row.pair.place.position):
        if each.row.whole:
            try:
                editor.save(services, language, each.row, each.text, everywhere=False)
            except InputError:
                continue
            done += 1
    return done, len(seen) - done


def _replacement(row: Row, words: str, by: str) -> Replacement:
    text = replaced(row.pair.text or "", words, by)
    if text == row.pair.text:
        return Replacement(row, text, "Nothing would change here. Correct it by hand.")
    inside_a_word = not stands_whole(row.pair.text or "", words)
    return Replacement(row, text, problem_in(row.pair.sentence, text), inside_a_word)


def _holding(
    connection: Connection, language: str, words: str, after: int, last: int
) -> Iterator[tuple[int, list[Row]]]:
    """Yield the id up to which all has been read, with the rows found on the way."""
    pattern, glossary = pattern_for(words), terms.current(connection, language)
    seen = set[tuple[int, str, str | None, object]]()
    for start in range(after, last if words.strip() else 0, RESOURCES_AT_ONCE):
        end, names = start + RESOURCES_AT_ONCE, dict[int, list[str]]()
        found = items.mentioning(connection, language, words, start, end)
        for id_, name, context, text, lines in found:
            # A sentence that thousands of fields share is cut out of only the first.
            keys = {
                (line.key, context, line.text, line.by.is_own and (id_, name))
                for line in lines or ()
            }
            is_new = any(holds(xml, pattern) for _, _, xml, _ in keys - seen)
            if is_new if lines else may_hold(text, words):
                names.setdefault(id_, []).append(name)
                seen |= keys
        for id_, its in sorted(names.items()):
            for item in items.load(connection, [id_], [language]):
                fields = (
                    FieldRows(item, name, glossary)
                    for name, _, _ in item.fields(language)
                    if name in its
                )
                rows = (row for field in fields for row in field.rows)
                yield id_, [row for row in rows if holds(row.pair.text, pattern)]
        yield end, []
