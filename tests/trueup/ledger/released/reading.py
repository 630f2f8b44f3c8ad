"""What a user can read back from an install, through its commands, pages and SQL views alone."""

import csv
import json
import re
import sqlite3
from contextlib import closing

import httpx
from lxml import etree, html
from sqlalchemy import NullPool, create_engine

from tests.servers import eventually, free_port

VIEWS = ("ad_spend", "ad_spend_days")
SETTINGS = ("languages", "formality", "batch", "review", "publish")
SPEND = ("day", "profile_id", "ad_product", "currency", "cost")
JOURNAL = ("shop-writes", "shop-writes.db")


def readings(install, days):
    """Lists of rows, by subject."""
    costs = install.json("spend", "show", "--from", days[0], "--to", days[1])
    settings = install.json("settings")
    live = "TRUEUP_CATALOG_URL" in install.variables
    return {
        "text": [row | {"note": bool(row["note"])} for row in texts(install)],
        "unpublished": install.json("publish")["changes"] if live else [],
        "glossary": install.json("glossary")["terms"],
        "settings": [{key: settings[key] for key in SETTINGS}],
        "spend": [{key: row[key] for key in SPEND} for row in costs],
        **{name: view(install, name) for name in VIEWS},
    }


def reviewed_readings(install, month):
    """The same for a reviewed catalog. A note's wording tells which hold it is."""
    page = Page(install, "serve")
    history = [change for language in ("de", "fr") for change in page.history(language)]
    page.stop()
    live = "TRUEUP_CATALOG_URL" in install.variables
    return {
        "text": texts(install),
        "history": history,
        "unpublished": install.json("publish")["changes"] if live else [],
        "glossary": install.json("glossary")["terms"],
        **(spend_readings(install, *month) if month else {}),
    }


def spend_readings(install, first, last):
    """The figures, without the sentences that explain them."""
    worded = {"gaps", "left_out", "provisional", "rates"}
    period = ("--from", first, "--to", last)
    found = {
        "statement": [install.json("spend", "close", first[:7])],
        "restatements": install.json("spend", "changes", *period),
        "ad_spend": [row for row in view(install, "ad_spend") if row["day"] == last],
        "ad_spend_days": [row for row in view(install, "ad_spend_days") if row["day"] == last],
    }
    for by in ("day", "network", "account"):
        rows = install.json("spend", "show", *period, "--by", by)
        found[by] = [{key: row[key] for key in row if key not in worded} for row in rows]
    return found


def texts(install):
    path = install.folder / "all.jsonl"
    path.unlink(missing_ok=True)
    install.run("export", path)
    rows = map(json.loads, path.read_text().splitlines())
    return [row | {"note": row.get("note") or ""} for row in rows]


def view(install, name):
    url = install.environment.database_url.replace("postgresql:", "postgresql+psycopg:")
    with create_engine(url, poolclass=NullPool).connect() as connection:
        rows = connection.exec_driver_sql(f"SELECT * FROM {name}").mappings()
        return json.loads(json.dumps([dict(row) for row in rows], default=str))


def edit_sheet(path, key, field, language, translation):
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    place = {"kind": "product", "key": key, "field": field, "language": language}
    (row,) = (row for row in rows if place.items() <= row.items())
    row["translation"] = translation
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(row))
        writer.writeheader()
        writer.writerows(rows)


def edit_xliff(path, source, translation, state="translated"):
    tree = etree.parse(path)
    (target,) = (each.getnext() for each in tree.iter("{*}source") if each.text == source)
    target.text = translation
    target.attrib.clear()
    target.set("state", state)
    tree.write(path, encoding="utf-8")


class Page:
    """The running page, and what a reviewer does on it. Products are named by their keys."""

    def __init__(self, install, command):
        self.install, self.command, self.process = install, command, None
        self.restart()

    def restart(self, **variables):
        self.stop()
        port = free_port()
        self.process = self.install.start("trueup", self.command, "--port", port, **variables)
        self.client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60)
        eventually(lambda: self.client.get("/healthz"), ignoring=httpx.TransportError)

    def stop(self):
        if self.process:
            self.client.close()
            self.process.terminate()
            self.process.wait()
            self.process = None

    def get(self, path, **query):
        return html.fromstring(self.client.get(path, params=query or None).raise_for_status().text)

    def post(self, path, **form):
        response = self.client.post(path, data=form)
        assert response.status_code in (200, 303), response.text
        return response

    def history(self, language):
        """Each change, the latest first."""
        changes = self.get("/review/changes", language=language).find_class("change")
        return [
            {
                "language": language,
                "source": change.xpath("string(div[1]/p)"),
                "before": "".join(change.xpath("div[2]/p//text()[not(ancestor::ins)]")),
                "after": "".join(change.xpath("div[2]/p//text()[not(ancestor::del)]")),
                "what": re.split(
                    r",|\s+(?:for every|in one)", change.xpath("string(div[2]/small)")
                )[0],
                "everywhere": "for every field" in change.text_content(),
            }
            for change in changes
        ]

    def editor(self, key, language):
        for id_ in range(1, 100):
            path = f"/review/{language}/{id_}"
            if f" · {key}</small>" in self.client.get(path).text:
                return path, self.get(path)
        raise AssertionError(f"no product {key}")

    def save(self, key, source, text, action="save", language="de"):
        """Act on a sentence. Return what `undo` takes."""
        rows = self.editor(key, language)[1].xpath("//div[@data-at]")
        (row,) = (each for each in rows if each.xpath("string(div[1]/p)") == source)
        at = {"language": language, "at": row.get("data-at")}
        form = {"action": action, "seen": row.get("data-seen"), "text": text}
        return at | {"change": self.post("/review/sentence", **at, **form).json()["change"]}

    def undo(self, saved):
        self.post("/review/sentence", action="undo", **saved)

    def markup(self, key, description, language="de"):
        page = self.editor(key, language)[1]
        (path,) = page.xpath("//a[@aria-label='Markup of Description']/@href")
        (seen,) = self.get(path).xpath("//input[@name='seen']/@value")
        self.post(path, seen=seen, text=description, save="")

    def replace(self, words, by, language):
        asked = {"language": language, "q": words, "by": by}
        rows = self.get("/review/replace", **asked).xpath("//input[@name='row']/@value")
        assert rows
        self.post("/review/replace", row=rows, **asked)

    def approve(self, key, language):
        path, page = self.editor(key, language)
        self.post(path, seen=page.xpath("//*[@id='seen']/input/@value"))


class Shop:
    """The shop's own SQLite database, in the install's folder."""

    def __init__(self, install, script, config):
        self.path = install.folder / "shop.db"
        (install.folder / "catalog.toml").write_text(config)
        install.variables["TRUEUP_CATALOG_URL"] = "sqlite:///shop.db"
        self.change(script)

    def connect(self):
        return closing(sqlite3.connect(self.path, timeout=60))

    def change(self, script):
        with self.connect() as database:
            database.executescript(script)

    def shown(self):
        """Each translation, by kind, key, field and language."""
        with self.connect() as database:
            rows = database.execute(
                "SELECT 'product', product_id, field, locale, value FROM product_translations "
                "UNION SELECT 'category', category_id, 'title', locale, name "
                "FROM category_translations"
            )
            return {(kind, str(key), *place): text for kind, key, *place, text in rows}

    def title(self, key, language="de"):
        return self.shown().get(("product", str(key), "title", language))
