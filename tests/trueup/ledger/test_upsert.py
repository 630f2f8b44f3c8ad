from datetime import UTC, datetime, timedelta, timezone

from sqlalchemy import select

from trueup.ledger.database import Topic
from trueup.ledger.tables import counters, heartbeats
from trueup.ledger.upsert import upsert

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)


def stored(database, table, *batches, add=False):
    with database.write(Topic.SERVICE) as connection:
        for rows in batches:
            upsert(connection, table, rows, add=add)
        return sorted(map(tuple, connection.execute(select(table))))


def beat(worker, engine, at=NOON):
    return {"engine": engine, "worker": worker, "seen_at": at}


def test_a_column_is_cleared_whether_some_rows_have_no_value_or_all(database):
    filled = [beat(worker, "deepl") for worker in "abcd"]
    some, every = [beat("a", None), beat("b", "local")], [beat("c", None), beat("e", None)]
    rows = stored(database, heartbeats, filled, some, every)
    assert [engine for _, _, engine in rows] == [None, "local", None, "deepl", None]


def test_a_time_keeps_its_instant(database):
    in_tokyo = NOON.astimezone(timezone(timedelta(hours=9)))
    assert stored(database, heartbeats, [beat("a", None, in_tokyo)]) == [("a", NOON, None)]


def test_text_that_looks_like_json_stays_as_it_is(database):
    texts = ["null", '"quoted"', '{"a": [1]}', "back\\slash\n\u2028", ""]
    rows = stored(database, heartbeats, [beat(str(at), text) for at, text in enumerate(texts)])
    assert [engine for _, _, engine in rows] == texts


def test_adding_sums_the_numbers(database):
    rows = [{"name": "calls", "labels": "", "value": 1.5}]
    assert stored(database, counters, rows, rows, add=True) == [("calls", "", 3)]
