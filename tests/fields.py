"""A product's fields with no database, for the rules alone."""

from types import SimpleNamespace

from domain.catalog.item import Item
from domain.catalog.resources import Origin
from domain.field.cut_field import cut_field
from domain.field.fields import Fields
from domain.field.machine import Answered
from domain.field.states import Line
from domain.glossary.terms import Glossary

NO_STORE = SimpleNamespace(has_any=lambda _: False, last_id=lambda: 0, find=lambda *_: ())


def opened(resource, origin=Origin.SQL, terms=()):
    item = Item.new(resource, origin)
    fields = Fields([item], {"de": Glossary(terms, "de")}, NO_STORE)
    fields.take([(item, resource)], origin)
    return fields, item


def answer(fields, item, name, *texts):
    """Let an engine give each sentence of the field."""
    cut = cut_field(item.sources[name], fields.glossaries["de"])
    lines = (
        Line(it.spot.key, text, it.glossary) for it, text in zip(cut.units, texts, strict=True)
    )
    answered = Answered(cut.fingerprint, cut.write(texts), tuple(lines), "deepl", False, None)
    fields.apply(item, "de", name, answered)
