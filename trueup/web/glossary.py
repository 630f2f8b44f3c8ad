"""The shop's own words: listed, added one at a time or from a CSV, and removed."""

from collections.abc import Sequence

import msgspec
from flask import Blueprint, abort, render_template, request, url_for
from werkzeug import Response

from domain.errors import InputError
from domain.glossary.terms import Term
from domain.people.users import NotAllowed
from domain.plurals import count
from trueup.app import glossary
from trueup.app.files import ReadOptions, read_glossary
from trueup.app.review import browsing
from trueup.web.context import as_edited, number, services, shown_settings, uploaded_file, user
from trueup.web.notices import Notice, go_to

blueprint = Blueprint("glossary", __name__, url_prefix="/glossary")


class NewGlossary(msgspec.Struct):
    """What the forecast's page holds until a person confirms it."""

    outcome: str
    add: Sequence[Term]
    remove: Sequence[Term]


@blueprint.get("")
def show(refusal: InputError | None = None) -> str:
    search, skip = request.args.get("q", "").strip(), number("skip")
    terms, total = glossary.search(services(), search, skip, user().languages)
    return render_template(
        "glossary.html",
        terms=terms,
        total=total,
        search=search,
        skip=skip,
        page_rows=browsing.PAGE_ROWS,
        targets=shown_settings().targets,
        refusal=refusal,
    )


@blueprint.post("")
def add() -> str | Response:
    typed = (request.form.get(name, "").strip() for name in ("term", "language", "translation"))
    added = glossary.typed_term(*typed)
    return _change(f"Saved “{added.term}”.", add=[added])


@blueprint.post("/upload")
def upload() -> str | Response:
    encoding, sheet = (request.form.get(name, "").strip() for name in ("encoding", "sheet"))
    with uploaded_file() as (path, name):
        terms = read_glossary(path, name, ReadOptions(encoding=encoding, sheet=sheet))
    return _change(f"Read {count(len(terms), 'term')}.", add=terms)


@blueprint.post("/remove")
def remove() -> str | Response:
    named = (as_edited(request.form.get("term", "")), request.form.get("language", ""))
    terms = glossary.terms(services())
    found = [term for term in terms if (as_edited(term.term), term.language) == named]
    return _change(f"Removed “{named[0]}”.", remove=found)


@blueprint.post("/confirmed")
def confirm() -> Response:
    try:
        change = msgspec.json.decode(request.form.get("change", ""), type=NewGlossary)
    except msgspec.DecodeError:
        abort(400, "That is not a change of the glossary.")
    if not user().may_start_bills:
        glossary.forecast_for(services(), user(), change.add, change.remove)
    return _save(change)


@blueprint.errorhandler(InputError)
def refused(refusal: InputError) -> tuple[str, int]:
    return show(refusal), 403 if isinstance(refusal, NotAllowed) else 422


def _change(outcome: str, add: Sequence[Term] = (), remove: Sequence[Term] = ()) -> str | Response:
    """Show what the change would do or, if it touches no translation, save it at once."""
    forecast = glossary.forecast_for(services(), user(), add, remove)
    if not (forecast.fields or forecast.broken):
        return _save(NewGlossary(f"{outcome} No translation is affected.", add, remove))
    redone = f"{count(forecast.fields, 'machine-translated field')} will be redone."
    change = NewGlossary(f"{outcome} {redone}", add, remove)
    return render_template(
        "glossary_forecast.html",
        forecast=forecast,
        change=change,
        encoded=msgspec.json.encode(change).decode(),
        most_broken=glossary.MOST_BROKEN,
    )


def _save(change: NewGlossary) -> Response:
    glossary.save(services(), change.add, change.remove, user().name)
    return go_to(url_for(".show", q=request.form.get("q") or None), Notice(change.outcome))
