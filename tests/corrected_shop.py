"""The sweep's world, with short ways to read and correct its German sentences."""

from domain.catalog.resources import Kind, fingerprint
from domain.field.states import digest
from domain.field.submissions import FieldEdit, SentenceUnit
from domain.field.wordings import Change, Place, Via
from tests.sweep_world import World, product
from trueup.app.files import exchange
from trueup.app.review import approving, changes, editor
from trueup.app.review.submitting import submit, submit_one
from trueup.providers.files import ReviewSheet

CARE = "<p>Wash it cold. Dry it flat.</p>"


def approve(services, ids, how):
    return approving.approve(services, Change(Via.COMMAND), ids, how)


def take_units(services, *pairs, **more):
    """Submit German sentences, each a source and its text, as an agency's file does."""
    units = [
        SentenceUnit(language="de", source=it, text=text, from_file=True, **more)
        for it, text in pairs
    ]
    return submit(services, Change(Via.XLIFF), units)


class Shop(World):
    def put(self, keys, description=CARE):
        ids = self.store(*(product(key, description=description) for key in keys))
        self.sweep()
        return ids

    def item(self, key):
        return next(item for item in self.items() if item.key == key)

    def field(self, key, field="description"):
        return next(
            f for f in editor.fields(self.services, self.item(key), "de") if f.name == field
        )

    def pairs(self, key, field="description"):
        found = self.field(key, field)
        return None if found.whole else found.rows

    def shown(self, key, field="description"):
        entry = self.entry(key, field=field)
        return entry.state, entry.translation

    def correct(self, key, position, text, everywhere=True, field="description"):
        row = self.field(key, field).rows[position]
        edit = row.edit("de", text, row.version, everywhere=everywhere)
        return submit_one(self.services, Change(Via.PAGE), edit)

    def undo(self, change):
        return changes.undo(self.services, change).id

    def row(self, key, old, new, field="description"):
        """A row of a sheet that is exported now, with `old` replaced."""
        entry = self.entry(key, field=field)
        return FieldEdit(
            language="de",
            text=entry.translation.replace(old, new),
            seen=digest(entry.translation),
            from_file=True,
            place=Place(Kind.PRODUCT, key, field),
            source=fingerprint(entry.source),
            of_draft=entry.must_be_read,
        )

    def take(self, *rows):
        done, notices = exchange.take(self.services, ReviewSheet(list(rows)), "")
        return done.taken, notices
