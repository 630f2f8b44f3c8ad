import json
from html.parser import HTMLParser
from io import BytesIO

import pytest
from werkzeug.datastructures import MultiDict

from domain.catalog.resources import Format, Kind, Origin, Resource, SourceText
from domain.people.users import Role, User
from tests.databases import sqlite_ledger
from tests.simulated.deepl import SimulatedDeepL
from tests.sweep_world import beat, services_for
from trueup.app import settings
from trueup.app.people import users
from trueup.app.sweep import jobs as translation_jobs
from trueup.config import Environment
from trueup.ledger import settings as settings_table
from trueup.ledger.database import Database, Topic
from trueup.ledger.translation import catalog, items, jobs
from trueup.web import create_app

PASSWORD = "correct horse"


class Form(HTMLParser):
    """What a browser would send from a page's controls, untouched."""

    def __init__(self, html):
        super().__init__()
        self.data, self.rows, self._open = MultiDict(), [], None
        self.sentences = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name, box = given.get("name"), given.get("type") in ("checkbox", "radio")
        self._open = name if tag == "textarea" else None
        if "data-at" in given:
            self.sentences.append({"at": given["data-at"], "seen": given["data-seen"]})
        if box and name == "row":
            self.rows.append(given["value"])
        if tag == "input" and name and (not box or "checked" in given):
            self.data.add(name, given.get("value", "on"))
        if self._open:
            self.data[name] = ""

    def handle_endtag(self, tag):
        self._open = None

    def handle_data(self, text):
        if self._open:
            self.data[self._open] = text.replace("\r\n", "\n").replace("\n", "\r\n")


class Site:
    """The page on a real ledger, with the simulated DeepL, and jobs worked in this thread."""

    def __init__(self, database, deepl, clock, home):
        self.database, self.deepl, self.clock, self.home = database, deepl, clock, home
        self.client = self.serve()
        with database.write(Topic.TRANSLATION) as connection:  # the answers are not German
            settings_table.write(connection, {"skip_checks": ["language"]})

    def serve(self, host="127.0.0.1", **variables):
        variables |= {name.lower(): value for name, value in self.deepl.variables.items()}
        self.services = services_for(
            Environment(trueup_home=str(self.home), **variables), self.clock
        )
        self.services.database = self.database
        return create_app(self.services, host).test_client()

    def add_user(self, name, role, *languages):
        """Return a client on which they are signed in."""
        users.add(self.services, User(name, Role(role), languages), "a test", PASSWORD)
        return self.sign_in(name)

    def sign_in(self, name, password=PASSWORD):
        client = self.client.application.test_client()
        response = client.post("/sign-in", data={"name": name, "password": password})
        assert response.status_code == 303, response.text
        return client

    def get(self, address, status=200):
        response = self.client.get(address, follow_redirects=True)
        assert response.status_code == status, response.text
        return response.text

    def post(self, address, data=None, status=200):
        response = self.client.post(address, data=data, follow_redirects=True)
        assert response.status_code == status, response.text
        return response.text

    def upload(self, address, text, status=200):
        content = text if isinstance(text, bytes) else text.encode()
        return self.post(address, {"file": (BytesIO(content), "mine.csv")}, status)

    def confirm(self, preview, status=200, **changes):
        """Press Import on an upload's preview."""
        data = self.form_in(preview).to_dict(flat=False) | {"action": "import"} | changes
        return self.post("/catalog/import", data, status)

    def form(self, address):
        return Form(self.get(address)).data

    def form_in(self, html):
        return Form(html).data

    def rows(self, address="/catalog"):
        return Form(self.get(address)).rows

    def sentences(self, address):
        return Form(self.get(address)).sentences

    def act(self, sentence, action, text="", status=200, **more):
        """Press a sentence's button, as the page's script does."""
        data = sentence | {"action": action, "text": text} | more
        return json.loads(self.post("/review/sentence?language=de", data, status))

    def correct(self, id_, position, text, action="save"):
        return self.act(self.sentences(f"/review/de/{id_}")[position], action, text)

    def set(self, **typed):
        settings.save(self.services, typed)

    def read(self, query, *arguments):
        with self.database.read() as connection:
            return query(connection, *arguments)

    def stock(self, key, title, description="", origin=Origin.PLAIN_CSV, status="active", **more):
        texts = (SourceText("title", title), SourceText("description", description, Format.HTML))
        with self.database.write(Topic.TRANSLATION) as connection:
            product = Resource(Kind.PRODUCT, key, texts, status, **more)
            return catalog.store(connection, origin, [product], self.clock()).ids[0]

    def beat(self, engine=None):
        beat(self.database, self.clock(), engine)

    def work(self):
        for job in self.read(jobs.unfinished):
            translation_jobs.work(self.services, [job.id])

    def translate(self):
        self.post("/sweep")
        self.work()

    def entries(self, id_, language="de"):
        return {entry.field: entry for entry in self.read(items.load, [id_])[0].entries(language)}


@pytest.fixture
def deepl():
    with SimulatedDeepL() as deepl:
        yield deepl


@pytest.fixture
def site(tmp_path, deepl, clock):
    database = Database(sqlite_ledger(tmp_path))
    yield Site(database, deepl, clock, tmp_path)
    database.close()


@pytest.fixture
def either_site(database, deepl, clock, tmp_path):
    return Site(database, deepl, clock, tmp_path)
