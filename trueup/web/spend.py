"""Ad spend: a period's totals and downloads, and the ways to fetch and close it."""

from dataclasses import replace
from io import BytesIO
from itertools import chain

from flask import Blueprint, abort, g, render_template, request, send_file, url_for
from werkzeug import Response

from domain.errors import InputError, ProviderError
from domain.plurals import count
from domain.spend.periods import is_month, period_name, typed_month
from domain.spend.rates import NO_CURRENCY, offered_currencies
from domain.spend.statement import Breakdown
from domain.spend.values import Span, label
from trueup.app.spend import accounts, closing, overview, passes, records
from trueup.app.spend import backfill as spend_backfill
from trueup.app.spend.records import COLUMNS, DETAIL
from trueup.app.spend.sources import NETWORKS
from trueup.app.status import status
from trueup.web import spend_period
from trueup.web.context import number, one_of, services, user
from trueup.web.notices import Notice, Tone, go_to, origin
from trueup.web.spend_chart import chart

blueprint = Blueprint("spend", __name__, url_prefix="/spend")

GROUPINGS = tuple(map(Breakdown, ("campaign", "group", "account", "month", "week", "day")))
TOP_CAMPAIGNS, CAMPAIGNS_A_PAGE = 10, 100
WORDS = {"label": label, "period_name": period_name, "is_month": is_month, "Breakdown": Breakdown}
BYTE_ORDER_MARK = "\ufeff"  # without it, Excel does not read UTF-8


Page = Response | tuple[str, int]


@blueprint.get("")
def show(refusal: InputError | None = None) -> str:
    g.page = "spend.show"  # also where it answers a form that was refused
    today, page = overview.setup(services()).clock.today, number("page")
    span, by = spend_period.chosen(today), Breakdown(one_of("by", GROUPINGS, Breakdown.CAMPAIGN))
    asked = spend_period.question(span, by)
    page = page or int(bool(asked.search))
    last = page * CAMPAIGNS_A_PAGE
    ranks = slice(last - CAMPAIGNS_A_PAGE, last) if page else slice(TOP_CAMPAIGNS)
    period = overview.period(services(), replace(asked, campaigns=ranks))
    statement, currency = period.answer.statement, asked.currency
    drawable = sorted(statement.cost, key=lambda each: each != currency)
    found = status(services())
    return _render(
        "spend.html",
        period,
        **spend_period.neighbours(span, today),
        today=today,
        by=by,
        groupings=GROUPINGS,
        page=page,
        ranks=ranks,
        place=spend_period.parameters(),
        drawable=drawable,
        chart=chart(statement, one_of("chart", drawable, "".join(drawable[:1]))),
        status=found.spend,
        attention=found.attention,
        fetching=overview.fetching(services()),
        refusal=refusal,
        networks=NETWORKS,
    )


@blueprint.get("/day/<named>")
def day(named: str) -> str:
    on = spend_period.typed_day(named) or abort(404)
    asked = spend_period.question(Span(on, on), Breakdown.CAMPAIGN)
    period = overview.period(services(), replace(asked, campaigns=slice(TOP_CAMPAIGNS)))
    return _render(
        "spend_day.html",
        period,
        day=period.days[0],
        ended=on < overview.setup(services()).clock.today,
        fetching=overview.fetching(services()),
    )


@blueprint.post("/heal")
def heal() -> Response:
    made = passes.heal_now(services())
    said = " ".join(f"{label(each.backlog.network)}: {each.in_words}" for each in made)
    stuck = any((it.backlog.pending or it.backlog.expired) and not it.dispatched for it in made)
    return _back(said or "Asked a worker to sign in, and then to heal.", warn=stuck)


@blueprint.post("/backfill")
def backfill() -> Page:
    try:
        queued = spend_backfill.queue(services(), span := _posted_days())
    except (InputError, ProviderError) as refusal:
        return show(InputError(str(refusal))), 422
    outcome = f"Requested {count(len(queued.report_ids), 'report')} for {span}."
    return _back(outcome, *queued.notes, warn=bool(queued.notes))


@blueprint.post("/accept")
def accept() -> Response:
    span, network = _posted_days(), request.form.get("network") or None
    if spend_backfill.accept(
        services(), span, network, user().name, only_losses="losses" in request.form
    ):
        return _back(f"Accepted {span} as the networks last reported it.")
    return _back("None of these days is flagged or lost.", warn=True)


@blueprint.post("/retire")
def retire() -> Response:
    account_id = request.form.get("account", "")
    return _back(*accounts.retire(services(), account_id, undo="undo" in request.form))


@blueprint.get("/close")
def confirm_close() -> str:
    month = typed_month(request.args.get("month", ""))
    period = overview.period(services(), spend_period.question(month))
    return _render("spend_close.html", period)


@blueprint.post("/close")
def close() -> Page:
    month = typed_month(request.args.get("month", ""))
    if closing.read(services(), month).closed:
        return _back(f"{period_name(month)} is already closed.")
    try:
        queued = closing.begin(services(), month, request.args.get("currency"), user().name)
    except (InputError, ProviderError) as refusal:
        return show(InputError(str(refusal))), 422
    closing.finish(services(), month)
    return _back(f"Asked to close {period_name(month)}.", *queued.notes, warn=bool(queued.notes))


@blueprint.post("/reopen")
def reopen() -> Response:
    month = typed_month(request.args.get("month", ""))
    return _back(closing.reopen(services(), month, user().name))


@blueprint.get("/download.xlsx")
def workbook() -> Response:
    """A closed month's is its statement, unless today's figures are asked for."""
    span, file = spend_period.chosen(overview.setup(services()).clock.today), BytesIO()
    wants_today = {"current", "compare"} & set(request.args)
    closed = _as_closed(span) or (not wants_today and bool(closing.read(services(), span).closed))
    if closed:
        sheets = closing.recorded(services(), span, number("earlier"))
    else:
        sheets = records.current(services(), spend_period.question(span))
    records.as_workbook(file, span, sheets)
    file.seek(0)
    return send_file(file, as_attachment=True, download_name=f"{_name(span, closed)}.xlsx")


@blueprint.get("/download.csv")
def table() -> Response:
    span = spend_period.chosen(overview.setup(services()).clock.today)
    by, closed = one_of("by", [*COLUMNS], Breakdown.CAMPAIGN), _as_closed(span)
    if not closed:
        chunks = records.table(services(), spend_period.question(span), by)
    elif by == DETAIL:
        raise InputError("a closed month's statement has totals, and not every row")
    else:
        recorded = closing.recorded(services(), span, number("earlier"))
        chunks = records.as_csv(COLUMNS[by], recorded.get(by, []))
    # Reading the first rows now lets a failure show as a page, not as a file that is cut off.
    first = BYTE_ORDER_MARK + next(chunks)
    response = Response(chain([first], chunks), mimetype="text/csv")
    response.headers.set(
        "Content-Disposition", "attachment", filename=f"{_name(span, closed)}-{by}.csv"
    )
    return response


def _render(template: str, period: overview.Period, **more: object) -> str:
    statement = period.answer.statement
    billed = (account.currency for account in statement.accounts.values())
    into = statement.conversion.currency
    return render_template(
        template,
        **vars(period) | WORDS | more,
        statement=statement,
        span=statement.span,
        currency=into or NO_CURRENCY,
        currencies=[*offered_currencies(into, *billed), NO_CURRENCY],
    )


def _posted_days() -> Span:
    first, last = (spend_period.typed_day(request.form.get(end, "")) for end in ("first", "last"))
    if not (first and last):
        raise InputError("give both days as YYYY-MM-DD, in this century")
    return Span(first, last)


def _back(*said: str, warn: bool = False) -> Response:
    """Return to the page that the form was on."""
    address = origin(url_for(".show", **spend_period.parameters()))
    return go_to(address, Notice(" ".join(said), Tone.WARN if warn else Tone.GOOD))


def _as_closed(span: Span) -> bool:
    return "closed" in request.args and is_month(span)


def _name(span: Span, closed: bool) -> str:
    if not is_month(span):
        return f"ad-spend-{span.first}-to-{span.last}"
    return f"ad-spend-{span.first:%Y-%m}" + ("-closed" if closed else "")
