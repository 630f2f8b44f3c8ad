"""Follows each task page's `sh` blocks, with simulators in place of what its reader would have.

The commands of restore.md are run by trueup/app/shop/test_restoring.py.
"""

import json
import re
import shlex
import shutil
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import pytest

from domain.spend.periods import month_of
from tests.install import OUR_VARIABLES
from tests.layouts import Astrotomic
from tests.receivers import Webhook
from tests.servers import eventually, free_port
from tests.shop_world import ShopifyOwner
from tests.simulated.ads.google.server import SimulatedGoogle
from tests.simulated.ads.networks import SIMULATORS
from tests.simulated.ecb import SimulatedEcb
from tests.simulated.shopify import SimulatedShopify
from tests.trueup.cli.test_spend_connect import connecting
from tests.trueup.ledger.released.write import FOLDER as RELEASES
from tests.woocommerce_owner import on_woocommerce
from trueup.providers import shops
from trueup.providers.ads import NETWORKS

DOCS = Path(__file__).parents[1] / "docs"
# It stands in for the pages' December, and has ended in every time zone.
MONTH = month_of(datetime.now(UTC).date() - timedelta(days=33))
CATALOG = "id,title,description\n1,Wool coat,<p>It is warm.</p>\n2,Oak stool,\n"
WOOCOMMERCE_EXPORT = "ID,Type,SKU,Name,Published,Regular price\n1,simple,COAT,Wool coat,1,90\n"
SHOPIFY_EXPORT = (
    "Type,Identification,Field,Locale,Market,Status,Default content,Translated content\n"
    "PRODUCT,'1,title,de,,,Wool coat,\n"
)


def blocks(page, language, section=""):
    text = (DOCS / page).read_text()
    if section:
        text = text.split(f"\n## {section}\n")[1].split("\n## ")[0]
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


class Reader:
    """Types a page's commands, and starts each service as if in another terminal."""

    def __init__(self, install):
        self.install, self.consents = install, {}

    def has(self, *servers):
        for server in servers:
            self.install.variables |= server.variables

    def file(self, name):
        return self.install.folder / name

    def states(self):
        rows = self.install.run("export", "-", "--format", "jsonl").stdout.splitlines()
        return {json.loads(row)["state"] for row in rows}

    def follows(self, page, section=""):
        """Return what the commands printed. Each must exit with 0."""
        assert set(re.findall(r"(?m)^(\w+)=", "".join(blocks(page, "ini")))) <= OUR_VARIABLES
        script = "".join(blocks(page, "sh", section))
        script = script.replace("2026-12-31", str(MONTH.last))
        script = script.replace("2026-12", f"{MONTH.first:%Y-%m}")
        assert script
        return "".join(self.types(shlex.split(line, comments=True)) for line in script.splitlines())

    def types(self, words):
        match words:
            case ["trueup", "run" | "serve" as command, *_]:
                self.serves(command)
            case [*service, "&"]:
                self.install.start(*service)
            case ["trueup", "spend", "connect", network] if network != "meta":
                with connecting(self.install, self.consents[network]) as (process, _, answer):
                    httpx.get(answer)
                    return process.stdout.read()
            case ["trueup", *arguments]:
                return self.install.run(*arguments).stdout
            case _:
                pytest.fail(f"no way to run {words}")
        return ""

    def serves(self, command):
        port = free_port()
        self.install.start("trueup", command, "--port", port)

        def is_idle():
            metrics = httpx.get(f"http://127.0.0.1:{port}/metrics").text
            busy = r"(?m)^trueup_(translation_backlog_jobs|attention)\S* [1-9]"
            has_text = re.search(r'state="fresh"} [1-9]', metrics)
            has_begun = (
                has_text if shops.configured(self.install.environment) else "workers 1" in metrics
            )
            return has_begun and not re.search(busy, metrics)

        eventually(is_idle, ignoring=httpx.HTTPError)


@pytest.fixture
def reader(install, deepl):
    reader = Reader(install)
    reader.has(deepl)
    return reader


@pytest.fixture
def translated(reader):
    reader.file("products.csv").write_text(CATALOG)
    reader.install.run("settings", "review=always")
    reader.install.run("translate", "products.csv", "--to", "de", "--out", "first.csv")


def test_team(reader):
    products = "id,title,status,tags\n1,Wool coat,draft,spring\n2,Hat,draft,\n3,Oak stool,,\n"
    reader.file("products.csv").write_text(products)
    reader.install.run("settings", "review=always")
    reader.install.run("translate", "products.csv", "--to", "de,fr", "--out", "first.csv")
    assert "translate 1 draft: 18 characters" in reader.follows("team.md")
    reader.install.run("translate", "products.csv", "--out", "second.csv", "--to", "de,fr")
    assert reader.install.json("approve", "--tag", "spring") == {"approved": 1}
    rows = reader.install.run("export", "-", "--format", "jsonl", "--tag", "spring").stdout
    assert [json.loads(row)["state"] for row in rows.splitlines()] == ["fresh", "fresh"]
    assert reader.install.json("prelaunch", "--undo")["drafts"] == 1


def test_shopify(reader):
    with SimulatedShopify() as shopify:
        owner = ShopifyOwner(shopify)
        owner.add(1, "Wool coat")
        reader.has(owner)
        assert "DE: Wool coat" in reader.follows("shopify.md", "Translate and publish")
        eventually(lambda: owner.shown(1) == "DE: Wool coat")


def test_shopify_without_an_app(reader):
    reader.file("shopify-export.csv").write_text(SHOPIFY_EXPORT)
    reader.follows("shopify.md", "Without an app")
    assert "Wool coat,DE: Wool coat" in reader.file("shopify-import.csv").read_text()


def test_woocommerce(reader, request):
    with on_woocommerce(request, reader.install.folder) as owner:
        owner.add(1, "Wool coat")
        reader.has(owner)
        assert "DE: Wool coat" in reader.follows("woocommerce.md", "Translate and publish")
        eventually(lambda: owner.shown(1) == "DE: Wool coat")


def test_woocommerce_with_wpml(reader):
    reader.file("products.csv").write_text(WOOCOMMERCE_EXPORT)
    reader.follows("woocommerce.md", "WPML")
    assert "FR: Wool coat" in reader.file("translations.csv").read_text()
    assert "COAT" in reader.file("originals.csv").read_text()


def test_own_database(reader):
    owner = Astrotomic(f"sqlite:///{reader.file('shop.db')}", reader.install.folder)
    owner.add(1, "Wool coat")
    owner.add_category(1, "Coats")
    reader.has(owner)
    assert "DE: Wool coat" in reader.follows("own-database.md")
    eventually(lambda: owner.shown(1) == "DE: Wool coat")


def test_a_file(reader):
    reader.file("products.csv").write_text(CATALOG)
    reader.file("articles.csv").write_text("Art. no.,Label,Care advice\nA7,Hat,Wash it cold.\n")
    reader.file("glossary.csv").write_text(blocks("files.md", "csv")[0])
    printed = reader.follows("files.md")
    assert "gewachste Baumwolle" in printed
    assert "Translating 6 fields would send" in printed
    assert "Read 1 resource:" in printed
    assert '"FR: Oak stool"' in reader.file("fresh.jsonl").read_text()
    assert "care_advice" in reader.install.run("export", "-").stdout


def test_review(reader, translated):
    assert reader.states() == {"review"}
    reader.follows("review.md")
    assert reader.file("review.xlsx").exists()
    assert reader.states() == {"fresh"}


def test_an_agency(reader, translated):
    reader.file("theirs.tmx").write_text(
        '<tmx version="1.4"><header srclang="en"/><body><tu>'
        '<tuv xml:lang="en"><seg>It is warm.</seg></tuv>'
        '<tuv xml:lang="de-DE"><seg>Er ist warm.</seg></tuv></tu></body></tmx>'
    )
    reader.follows("agency.md")
    assert "DE: Wool coat" in reader.file("de.xlf").read_text()
    assert "<p>Er ist warm.</p>" in reader.install.run("export", "-").stdout


def test_ad_accounts(reader):
    with ExitStack() as stack:
        servers = [stack.enter_context(simulator()) for simulator in SIMULATORS]
        reader.has(*servers)
        reader.consents = {each.network.removesuffix("_ads"): each for each in servers}
        printed = reader.follows("ad-accounts.md")
    for server in servers:
        token = NETWORKS[server.network].needs[-1]
        assert (f"{token}={server.variables[token]}" in printed) == (server.network != "meta_ads")


def test_closing_a_month(reader):
    with SimulatedGoogle() as google, SimulatedEcb() as ecb:
        reader.has(google, ecb)
        assert "EUR" in reader.follows("close-a-month.md")
    assert reader.file("december.xlsx").exists()
    assert "to again.xlsx" in reader.install.run("spend", "show", "--xlsx", "again.xlsx").stderr


def test_notifications(reader):
    with Webhook() as hook:
        reader.install.variables["TRUEUP_NOTIFY_URLS"] = hook.address
        reader.follows("notifications.md")
    assert [title[:16] for title in hook.titles] == ["trueup: a test m", "trueup weekly di"]


def test_production(reader, postgres, redis_server):
    servers = {"TRUEUP_DATABASE_URL": postgres.new_database(), "TRUEUP_REDIS_URL": redis_server.url}
    reader.install.variables |= servers
    assert "All is well" in reader.follows("production.md")


def test_an_upgrade(reader):
    home = reader.install.environment.home
    home.mkdir()
    shutil.copy(RELEASES / "0.1.0" / "file-sqlite" / "trueup.db", home)
    assert "The database is up to date" in reader.follows("upgrade.md")
    assert "fresh" in reader.states()


def test_importing_and_comparing_spend(reader):
    [table] = blocks("import-spend.md", "csv")
    reader.file("fee.csv").write_text(table.replace("2026-12-31", str(MONTH.last)))
    assert "Stored 1,500.00 EUR" in reader.follows("import-spend.md")
    assert re.search(r"Other +EUR +1,500.00", reader.follows("compare-spend.md"))
