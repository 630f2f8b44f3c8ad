"""The sweep on a real database and a simulated DeepL, moved one step at a time."""

import json
from dataclasses import asdict, replace

from actors.broker import RedisMessages
from domain.catalog.resources import Format, Kind, Origin, Resource, SourceText, fingerprint
from domain.field.states import digest
from domain.field.submissions import FieldEdit
from domain.field.wordings import Change, Place, Via
from domain.settings import SweepSettings
from trueup.app.review.submitting import submit_one
from trueup.app.services import Services, utc_now
from trueup.app.sweep import dispatch, tick
from trueup.app.sweep import jobs as translation_jobs
from trueup.config import Environment
from trueup.ledger import claims, heartbeats, settings
from trueup.ledger.database import Database, Topic
from trueup.ledger.translation import catalog, items, jobs, overview
from trueup.ledger.translation.tables import jobs as jobs_table


def services_for(environment, now=utc_now):
    return Services(environment, now, RedisMessages(environment.trueup_redis_url))


def beat(database, now, engine=None):
    """Say that a worker and the scheduler are running."""
    with database.write(Topic.SERVICE) as connection:
        heartbeats.beat(connection, "worker", now, engine)
        heartbeats.beat(connection, heartbeats.SCHEDULER, now)


def product(key, title=None, status="active", **more):
    texts = [SourceText("title", title or f"The {key} product")]
    if "description" in more:
        texts.append(SourceText("description", more.pop("description"), Format.HTML))
    return Resource(Kind.PRODUCT, key, tuple(texts), status, **more)


def category(key, status="active"):
    return replace(product(key, key, status), kind=Kind.CATEGORY)


class World:
    def __init__(self, database, clock, deepl, **variables):
        self.database, self.clock, self.deepl = database, clock, deepl
        self.start(**deepl.variables, **variables)
        self.set(languages=["de", "fr"], skip_checks=["language"])  # the answers are not German

    @classmethod
    def on(cls, clock, deepl, variables):
        """Beside real workers that have the same variables."""
        ours = {name: value for name, value in variables.items() if name not in deepl.variables}
        return cls(Database(variables["TRUEUP_DATABASE_URL"]), clock, deepl, **ours)

    def start(self, **variables):
        environment = Environment(**{name.lower(): value for name, value in variables.items()})
        self.services = services_for(environment, self.clock)
        self.services.database = self.database
        self.services.sleep = lambda duration: self.clock.advance(seconds=duration.total_seconds())

    def write(self):
        return self.database.write(Topic.TRANSLATION)

    def set(self, **values):
        """As direct SQL would: with no validation and no rescheduling."""
        with self.write() as connection:
            settings.write(connection, values)

    @property
    def settings(self):
        with self.database.read() as connection:
            return settings.read(connection, SweepSettings)

    def store(self, *resources, origin=Origin.PLAIN_CSV):
        with self.write() as connection:
            return catalog.store(connection, origin, resources, self.clock()).ids

    def edit(self, key, language, text, seen, field="title", everywhere=True):
        """Type a whole field's text, having seen the source `seen`."""
        entries = (
            each for item in self.items() if item.key == key for each in item.entries(language)
        )
        shown = digest(next((it.translation or "" for it in entries if it.field == field), ""))
        place = Place(Kind.PRODUCT, key, field)
        known = {"seen": shown, "source": fingerprint(seen), "everywhere": everywhere}
        approves = text is not None and digest(text) == shown
        edit = FieldEdit(language=language, text=text, place=place, approves=approves, **known)
        return submit_one(self.services, Change(Via.PAGE), edit)

    def tick(self, automatic=True):
        return tick.tick(self.services, automatic=automatic)

    def due_messages(self):
        with self.write() as connection:
            due = claims.take_due(connection, jobs_table, self.clock())
        return list(dispatch.messages(due))

    def work(self):
        for ids in self.due_messages():
            translation_jobs.work(self.services, ids)

    def sweep(self):
        outcome = self.tick()
        self.work()
        return outcome

    def items(self):
        with self.database.snapshot() as connection:
            return list(items.stream(connection, catalog.all_ids(connection)))

    def entry(self, key, language="de", field="title"):
        (item,) = (item for item in self.items() if item.key == key)
        return next((entry for entry in item.entries(language) if entry.field == field), None)

    def jobs(self):
        """Each unfinished job's key and language, in the order they were made."""
        keys = {item.id: item.key for item in self.items()}
        with self.database.read() as connection:
            unfinished = sorted(jobs.unfinished(connection))
        return [(keys[job.resource_id], job.language) for job in unfinished]

    def status(self):
        with self.database.read() as connection:
            return asdict(overview.status(connection, self.clock()))

    def queued(self, queue):
        stored = self.services.messages.redis.hvals(f"dramatiq:{queue}.msgs")
        return [json.loads(message)["args"] for message in stored]
