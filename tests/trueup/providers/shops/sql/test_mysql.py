from collections import Counter

import pytest
from sqlalchemy import column, func, select, table, text

from domain.errors import InputError, Refused, Unreachable
from tests.layouts import sql_variables
from trueup.providers.registry import Variables
from trueup.providers.shops.sql.database import ShopDatabase
from trueup.providers.shops.sql.table import holds


def run(database, statement, **values):
    with database.transaction(writing=True) as connection:
        connection.execute(text(statement), values)
        connection.commit()


@pytest.fixture
def shop_database(mariadb):
    return ShopDatabase(sql_variables(mariadb.new_database()), Counter())


@pytest.mark.parametrize(
    ("declared", "value"),
    [
        ("VARCHAR(5)", "Größer"),
        ("TEXT", "ö" * 40_000),
        ("TEXT CHARSET utf8mb3", "Schön 🌿"),
        ("TEXT CHARSET latin1", "Łódź"),
    ],
    ids=["varchar", "text", "utf8mb3", "latin1"],
)
def test_text_that_a_column_would_spoil_is_refused(shop_database, declared, value):
    run(shop_database, f"CREATE TABLE t (name {declared}) ENGINE = MyISAM")
    with pytest.raises(Refused, match="name"):
        run(shop_database, "INSERT INTO t VALUES (:value)", value=value)


@pytest.mark.parametrize("charset", ["utf8mb4", "utf8mb3", "latin1"])
def test_text_is_compared_letter_for_letter(shop_database, charset):
    run(shop_database, f"CREATE TABLE t (name VARCHAR(20)) CHARSET {charset}")
    run(shop_database, "INSERT INTO t VALUES ('Größe')")
    counting = select(func.count()).select_from(table("t"))
    with shop_database.transaction() as connection:
        matched = [
            each
            for each in ("Größe", "größe", "Große", "Größe ", "🌿", None)
            if connection.scalar(counting.where(holds(connection, column("name"), each)))
        ]
    assert matched == ["Größe"]


def test_a_missing_table_is_for_the_owner_to_mend(shop_database):
    with pytest.raises(InputError, match="doesn't exist"):
        run(shop_database, "SELECT * FROM gone")


def test_a_wrong_password_names_the_variable_and_no_secret(mariadb):
    url = mariadb.new_database().replace("root@", "root:hunter2@")
    with pytest.raises(Unreachable, match=r"\(Access denied\); check SHOP_URL$"):
        run(ShopDatabase(Variables({"URL": url}, "SHOP_"), Counter(), "URL"), "SELECT 1")


@pytest.mark.parametrize("engine", ["InnoDB", "MyISAM"])
def test_the_write_mark_moves_with_each_way_of_writing(shop_database, engine):
    def mark():
        with shop_database.transaction() as connection:
            return shop_database.write_mark(connection)

    run(shop_database, f"CREATE TABLE t (id int PRIMARY KEY, n int) ENGINE = {engine}")
    for write in ("INSERT INTO t SELECT 1, 1", "UPDATE t SET n = 2", "REPLACE t VALUES (2, 1)"):
        before = mark()
        with shop_database.transaction() as connection:
            connection.execute(text("SET autocommit = 1"))
            connection.execute(text(write))
        assert mark() != before
