"""Ad spend: a period's totals and downloads, and the ways to fetch and close it."""

from io import BytesIO
from itertools import chain

from flask import Blueprint, abort, render_template, request, send_file, url_for
from werkzeug import Response

from domain.errors import InputError, ProviderError
from domain.plurals import count
from domain.spend.periods import is_month, period_name, typed_month
from domain.spend.rates import NO_CURRENCY
from domain.spend.statement import Breakdown
from domain.spend.values import Span, label
from trueup.app.spend import backfill as spend_backfill
from trueup.app.spend import closing, overview, passes, records
from trueup.app.spend.records import COLUMNS, DETAIL
from trueup.app.spend.sources import NETWORKS
from trueup.app.status import status
from trueup.web import spend_period
from trueup.web.context import one_of, services, user
from trueup.web.notices import Notice, Tone, go_to
from trueup.web.spend_chart import chart

blueprint = Blueprint("spend", __name__, url_prefix="/spend")

GROUPINGS = (Breakdown.CAMPAIGN, Breakdown.ACCOUNT, Breakdown.MONTH, Breakdown.DAY)
WORDS = {"label": label, "period_name": period_name, "is_month": is_month, "Breakdown": Breakdown}
BYTE_ORDER_MARK = "\ufeff"  # without it, Excel does not read UTF-8


@blueprint.get("")
def show(refusal: InputError | None = None) -> str:
    today = overview.today(services())
    span, by = spend_period.chosen(today), Breakdown(one_of("by", GROUPINGS, Breakdown.CAMPAIGN))
    currency = spend_period.currency(span)
    period = overview.period(services(), span, currency, campaigns=by is Breakdown.CAMPAIGN)
    totals = period.statement.totals(Breakdown.TOTAL)
    drawable = sorted((total.currency for total in totals), key=lambda each: each != currency)
    found = status(services())
    spent_in = {account.currency for account in period.statement.accounts.values()}
    return render_template(
        "spend.html",
        **vars(period),
        **WORDS,
        **spend_period.neighbours(span, today),
        span=span,
        today=today,
        totals=totals,
        by=by,
        groupings=GROUPINGS,
        top=overview.TOP_CAMPAIGNS,
        currency=currency or NO_CURRENCY,
        currencies=sorted({"EUR", "USD", currency, *spent_in} - {""}),
        drawable=drawable,
        chart=chart(period.statement, one_of("chart", drawable, "".join(drawable[:1]))),
        status=found.spend,
        attention=found.attention,
        fetching=overview.fetching(services()),
        refusal=refusal,
        networks=NETWORKS,
    )


@blueprint.get("/day/<named>")
def day(named: str) -> str:
    on = spend_period.typed_day(named) or abort(404)
    span = Span(on, on)
    period = overview.period(services(), span, spend_period.currency(span), campaigns=True)
    return render_template(
        "spend_day.html",
        **vars(period),
        **WORDS,
        day=period.days[0],
        detail=overview.day_detail(services(), on),
        ended=on < overview.today(services()),
        fetching=overview.fetching(services()),
    )


@blueprint.post("/heal")
def heal() -> Response:
    made = passes.heal_now(services())
    said = " ".join(f"{label(each.backlog.network)}: {each.in_words}" for each in made)
    stuck = any((it.backlog.pending or it.backlog.expired) and not it.dispatched for it in made)
    notice = Notice(
        said or "Asked a worker to sign in, and then to heal.", Tone.WARN if stuck else Tone.GOOD
    )
    return go_to(url_for(".show"), notice)


@blueprint.post("/backfill")
def backfill() -> Response | tuple[str, int]:
    first, last = (spend_period.typed_day(request.form.get(end, "")) for end in ("first", "last"))
    try:
        if not (first and last):
            raise InputError("give both days as YYYY-MM-DD, in this century")
        queued = spend_backfill.queue(services(), Span(first, last))
    except (InputError, ProviderError) as refusal:
        return show(InputError(str(refusal))), 422
    outcome = f"Requested {count(len(queued.report_ids), 'report')} for {Span(first, last)}."
    return _back(outcome, queued.notes)


@blueprint.post("/close")
def close() -> Response | tuple[str, int]:
    month = typed_month(request.args.get("month", ""))
    if closing.read(services(), month).closed:
        return _back(f"{period_name(month)} is already closed.", [])
    try:
        queued = closing.begin(services(), month, request.args.get("currency"), user().name)
    except (InputError, ProviderError) as refusal:
        return show(InputError(str(refusal))), 422
    closing.finish(services(), month)
    return _back(f"Asked to close {period_name(month)}.", queued.notes)


def _back(outcome: str, notes: list[str]) -> Response:
    """Return to the period that the form was on."""
    address = url_for(".show", **spend_period.parameters())
    return go_to(address, Notice(" ".join([outcome, *notes]), Tone.WARN if notes else Tone.GOOD))


@blueprint.get("/download.xlsx")
def workbook() -> Response:
    span, file = spend_period.chosen(overview.today(services())), BytesIO()
    if _as_closed(span):
        sheets = records.recorded(services(), span)
    else:
        sheets = records.current(services(), span, spend_period.currency(span))
    records.as_workbook(file, sheets)
    file.seek(0)
    return send_file(file, as_attachment=True, download_name=f"{_name(span)}.xlsx")


@blueprint.get("/download.csv")
def table() -> Response:
    span = spend_period.chosen(overview.today(services()))
    by = one_of("by", [*COLUMNS], Breakdown.CAMPAIGN)
    if not _as_closed(span):
        chunks = records.table(services(), span, spend_period.currency(span), by)
    elif by == DETAIL:
        raise InputError("a closed month's statement has totals, and not every row")
    else:
        chunks = records.as_csv(COLUMNS[by], records.recorded(services(), span)[by])
    # Reading the first rows now lets a failure show as a page, not as a file that is cut off.
    first = BYTE_ORDER_MARK + next(chunks)
    response = Response(chain([first], chunks), mimetype="text/csv")
    response.headers.set("Content-Disposition", "attachment", filename=f"{_name(span)}-{by}.csv")
    return response


def _as_closed(span: Span) -> bool:
    return "closed" in request.args and is_month(span)


def _name(span: Span) -> str:
    if not is_month(span):
        return f"ad-spend-{span.first}-to-{span.last}"
    return f"ad-spend-{span.first:%Y-%m}" + ("-closed" if _as_closed(span) else "")
