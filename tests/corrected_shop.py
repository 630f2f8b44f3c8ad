"""The sweep's world, with short ways to read and correct its German sentences."""

from domain.catalog.resources import Kind, fingerprint
from domain.field.states import digest
from domain.translation.changes import Correction
from domain.translation.edit import Edit
from tests.sweep_world import World, product
from trueup.app.review import editor
from trueup.app.translation import corrections, sheets

CARE = "<p>Wash it cold. Dry it flat.</p>"


class Shop(World):
    def put(self, keys, description=CARE):
        ids = self.store(*(product(key, description=description) for key in keys))
        self.sweep()
        return ids

    def item(self, key):
        return next(item for item in self.items() if item.key == key)

    def pairs(self, key, field="description"):
        (found,) = (
            f for f in editor.fields(self.services, self.item(key), "de") if f.name == field
        )
        return None if found.whole else [row.pair for row in found.rows]

    def shown(self, key, field="description"):
        entry = self.entry(key, field=field)
        return entry.state, entry.translation

    def correct(self, key, position, text, everywhere=True, field="description"):
        pair = self.pairs(key, field)[position]
        wanted = Correction(pair.id, text, pair.place, everywhere)
        return corrections.correct(self.services, "de", [wanted])[0]

    def row(self, key, old, new, field="description"):
        """A row of a sheet that is exported now, with `old` replaced."""
        entry = self.entry(key, field=field)
        text, seen = entry.translation.replace(old, new), fingerprint(entry.source)
        return Edit(Kind.PRODUCT, key, field, "de", text, seen, digest(entry.translation))

    def take(self, *rows):
        return sheets.take_sheet(self.services, rows)
