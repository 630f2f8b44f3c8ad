"""Redoing the machine's text in one language, for the catalog or the selection in the address."""

from flask import Blueprint, abort, render_template, request, url_for
from werkzeug import Response

from domain.errors import InputError, ProviderError
from domain.field.wordings import Via
from domain.plurals import count
from trueup.app.sweep.retranslating import Retranslation
from trueup.app.sweep.tick import read_settings
from trueup.web.context import catalog_selection, new_change, services
from trueup.web.notices import Notice, Tone, go_to

SAMPLED = 10

blueprint = Blueprint("retranslate", __name__, url_prefix="/retranslate")


@blueprint.get("")
def show() -> str:
    return _page(_asked())


@blueprint.post("")
def act() -> str | Response:
    work = _asked()
    language = work.settings.targets[0]
    if "sample" in request.form:
        try:
            return _page(work, compared=work.sample(SAMPLED))
        except (InputError, ProviderError) as error:
            return go_to(url_for(".show", language=language), Notice(str(error), Tone.BAD))
    fields = work.start(new_change(Via.RETRANSLATE, str(work.selection)))
    said = f"The sweep will redo {count(fields, 'field')}. You can undo that under Changes."
    return go_to(url_for("catalog.show", language=language), Notice(said))


def _asked() -> Retranslation:
    settings, language = read_settings(services()), request.args.get("language")
    if language not in settings.targets:
        abort(404)
    narrowed = settings.in_languages(lambda _: (language,))
    return Retranslation(services(), narrowed, catalog_selection())


def _page(work: Retranslation, **more: object) -> str:
    found, language = work.cost(quick=True), work.settings.targets[0]
    return render_template("retranslate.html", found=found, language=language, **more)
