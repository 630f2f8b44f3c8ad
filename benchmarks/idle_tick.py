"""A tick with nothing to do, against a scan that hashes each title and description once."""

from hashlib import md5

from benchmarks.catalog import LANGUAGES
from benchmarks.ledger import DATABASES, translated_install
from benchmarks.measure import median_seconds, verdict
from tests.sweep_world import services_for
from trueup.app.sweep import tick as sweep
from trueup.ledger.database import Topic

FIELDS = ("title", "description")
MARKS = [(field, f"{field}_{language}") for field in FIELDS for language in LANGUAGES]


def hashing_scan(database):
    """The plain design at its best: one row a product, its fingerprints beside its text."""
    texts = ", ".join(
        f"max(CASE WHEN field = '{field}' THEN text END) AS {field}" for field in FIELDS
    )
    stored = ", ".join(f"md5(trim({field})) AS {mark}" for field, mark in MARKS)
    hashed = ", ".join(f"md5(trim({field})) AS {field}" for field in FIELDS)
    stale = " OR ".join(f"{field} <> {mark}" for field, mark in MARKS)
    marks = ", ".join(mark for _, mark in MARKS)

    def execute(connection, sql):
        if connection.dialect.name == "sqlite":
            digest = lambda text: text and md5(text.encode()).hexdigest()  # noqa: E731
            connection.connection.create_function("md5", 1, digest, deterministic=True)
        return connection.exec_driver_sql(sql)

    with database.write(Topic.SERVICE) as connection:
        products = f"SELECT resource_id, {texts} FROM sources GROUP BY resource_id"
        execute(connection, f"CREATE TABLE plain AS SELECT p.*, {stored} FROM ({products}) p")

    def scan():
        # LIMIT and OFFSET keep each planner from hashing again for every language.
        once = f"SELECT resource_id, {hashed}, {marks} FROM plain LIMIT 1000000 OFFSET 0"
        with database.read() as connection:
            assert not execute(
                connection, f"SELECT resource_id FROM ({once}) h WHERE {stale}"
            ).all()

    return scan


def idle(products, database):
    with translated_install(products, database) as install:
        services = services_for(install.environment)

        def tick():
            outcome = sweep.tick(services, automatic=True)
            assert (outcome.reason, outcome.enqueued) == ("ok", 0)

        tick()
        return median_seconds(tick, 300), median_seconds(hashing_scan(services.database), 5)


def main():
    for name in DATABASES:
        (small, _), (large, scan) = (idle(size, name) for size in (1_000, 100_000))
        tick = f"{name}: an idle tick at 100,000 products takes {large * 1000:.1f} ms"
        verdict(
            f"{tick}, the scan {scan * 1000:.0f} ms: {scan / large:.0f}x", "50x", scan >= 50 * large
        )
        verdict(
            f"{name}: {large / small:.2f}x its time at 1,000", "under 1.5x", large < 1.5 * small
        )


if __name__ == "__main__":
    main()
