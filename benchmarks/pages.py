"""How long each page and a scrape take, on a small shop and a large one.

python -m benchmarks.pages [PRODUCTS]
"""

import re
import sys
from contextlib import contextmanager
from datetime import timedelta
from urllib.parse import quote

from benchmarks.catalog import LANGUAGES, largest_category
from benchmarks.ledger import DATABASES, fail, translated_install
from benchmarks.measure import median_seconds, verdict
from domain.catalog.resources import Resource
from domain.glossary.terms import Term
from domain.people.users import Role, User
from domain.spend.values import DAY, Span
from tests.simulated.ads.amazon.server import SimulatedAmazon
from tests.sweep_world import services_for
from trueup.app import marking
from trueup.app.people import users
from trueup.app.spend import accounts, backfill
from trueup.ledger.database import Topic
from trueup.ledger.people import launches
from trueup.ledger.spend import networks, overview
from trueup.ledger.translation import catalog, glossary, items
from trueup.web import create_app

SMALL = 1_000
PASSWORD = "for a benchmark"
PAGE_MILLISECONDS, SCRAPE_MILLISECONDS = 200, 100
RUNS = 7  # psycopg prepares a statement on its sixth use, which may change its plan


def addresses(products, yesterday):
    deep, category = products - 100, quote(largest_category())
    return {
        "overview": "/",
        "catalog": "/catalog",
        "catalog, near its end": f"/catalog?after={deep}",
        "catalog, paging back": f"/catalog?state=fresh&before={deep}",
        "search with late matches": f"/catalog?q=no.+{products // 1000}",
        "search with no match": "/catalog?q=zeppelin",
        "a language not begun": "/catalog?state=missing&language=nl",
        "state with no match": "/catalog?state=stale",
        "status with no match": "/catalog?status=archived",
        "common state, search with no match": "/catalog?state=fresh&q=zeppelin",
        "common search, state with no match": "/catalog?state=unknown&q=e",
        "nothing to publish": "/catalog?state=unpublished",
        "failing, search with no match": "/catalog?state=failing&q=zeppelin",
        "a launch in the catalog": "/catalog?tag=launch",
        "a launch in review": "/review?tag=launch",
        "all that changed, in the catalog": "/catalog?since=2000-01-01",
        "all that changed, in review": "/review?since=2000-01-01",
        "three filters, in review": f"/review?category={category}&since=2000-01-01&shop=main",
        "cost of all drafts": "/catalog/ahead?since=2000-01-01",
        "a tag with no match": "/catalog?tag=zeppelin&state=fresh",
        "users": "/users",
        "word counts": "/users/work",
        "upload and export": "/catalog/files",
        "review queue": "/review",
        "editor, near the end": f"/review/de/{deep}",
        "editor, not translated": "/review/nl/500",
        "sentences by reach": "/review/sentences",
        "sentences by reach, far down": "/review/sentences?after=5000",
        "sentences of a launch": "/review/sentences?tag=launch",
        "sentences of a category": f"/review/sentences?category={category}",
        "sentences of a shop": "/review/sentences?shop=main",
        "translations with a common word": "/review/sentences?q=edition",
        "translations with a rare word": "/review/sentences?q=linen",
        "translations with no match": "/review/sentences?q=zeppelin",
        "translations with no match, in Arabic": "/review/sentences?q=قميص",
        "replacing a rare word, previewed": "/review/replace?language=de&q=linen&by=Leinen",
        "replacing a common word, previewed": "/review/replace?language=de&q=edition&by=Ausgabe",
        "changes": "/review/changes",
        "failing": "/review/failing",
        "glossary, near its end": f"/glossary?skip={products // 10 - 50}",
        "glossary search with no match": "/glossary?q=zeppelin",
        "ad spend": "/spend",
        "one day of ad spend": f"/spend/day/{yesterday - timedelta(days=10)}",
        "settings": "/settings",
        "cost of retranslating": "/retranslate?language=de",
    }


def main(products=100_000):
    for database in DATABASES:
        small, large = (measure(size, database) for size in (SMALL, products))
        print(f"{database}: median ms at {products:,} products, and at {SMALL:,}")
        for name, took in large.items():
            print(f"  {name}: {took:.0f}, {small[name]:.0f}")
        scrape, slowest = large.pop("scrape"), max(large.values())
        verdict(f"a scrape: {scrape:.0f} ms", SCRAPE_MILLISECONDS, scrape < SCRAPE_MILLISECONDS)
        text = f"the slowest of {len(large)} pages: {slowest:.0f} ms"
        verdict(text, PAGE_MILLISECONDS, slowest < PAGE_MILLISECONDS)


def measure(products, database):
    with shop(products, database) as services:
        client = create_app(services, "127.0.0.1").test_client()
        users.add(services, User("owner", Role.ADMIN), "a benchmark", PASSWORD)
        client.post("/sign-in", data={"name": "owner", "password": PASSWORD})
        pages = addresses(products, services.now().date()) | {"scrape": "/metrics"}
        found = {name: timed(client.get, address) for name, address in pages.items()}
        listed = client.get("/catalog?state=missing").text
        rows = re.findall(r'name="row" value="([^"]+)"', listed)
        form = {"action": "translate", "everywhere": "", "row": rows}
        found["cost of 50 rows"] = timed(client.post, "/catalog/selection", data=form)
        return found | {"cost of the backlog": timed(client.get, "/cost")}


def timed(ask, address, **options):
    def load():
        response = ask(address, follow_redirects=True, **options)
        assert response.status_code == 200, (address, response.status)

    return 1000 * median_seconds(load, RUNS)


@contextmanager
def shop(products, database):
    """One language is just added, and a quarter of its jobs fail. Each tenth product is a brand."""
    with translated_install(products, database) as install, SimulatedAmazon() as amazon:
        install.variables |= amazon.variables
        install.run("settings", f"languages={','.join(LANGUAGES)},nl")
        services = services_for(install.environment)
        with services.database.write(Topic.TRANSLATION) as connection:
            brands = [Term(f"Brand{number}", vendor=True) for number in range(products // 10)]
            glossary.change(connection, services.now(), brands)
            last = items.load(connection, catalog.all_ids(connection)[-100:])
            launch = [(it, Resource(it.kind, it.key, (), tags=("launch",))) for it in last]
            launches.take(connection, launch)
        marking.finish(services)
        fail(services.database, "nl", one_in=4)
        add_spend(services)
        yield services
        services.database.close()


def add_spend(services):
    """As many tracked days as Amazon keeps, since a scrape looks at each."""
    accounts.refresh(services, "amazon_ads")
    with services.database.write(Topic.SPEND) as connection:
        today = overview.setup(connection, services.now()).clock.today
        networks.update(connection, "amazon_ads", first_day=today - 95 * DAY)
    ids = backfill.queue(services, Span(today - 95 * DAY, today - DAY)).report_ids
    while any(report.state.open for report in backfill.work_on(services, ids)):
        services.stopping.wait(0.2)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
