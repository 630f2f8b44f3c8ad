"""The geometry of the spend chart: a stack of networks for each day or month, in one currency."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal

from domain.spend.statement import Breakdown, Statement
from domain.spend.values import Span

GRID_LINES = 4
MOST_DAYS = 92  # a longer period is drawn by month
MOST_LABELS = 6


@dataclass(frozen=True)
class Block:
    """`top` and `height` are percentages of the plot."""

    network: str
    cost: Decimal
    top: Decimal
    height: Decimal


@dataclass(frozen=True)
class Bar:
    span: Span
    blocks: list[Block]
    complete: bool  # if not, it is marked, so that it cannot be read as zero or as low
    label: str


@dataclass(frozen=True)
class Chart:
    currency: str
    by: Breakdown
    columns: list[Bar]
    grid: list[Decimal]  # the amount at each line, from the top down to zero
    networks: list[str]


def chart(statement: Statement, currency: str) -> Chart:
    span = statement.span
    by = Breakdown.DAY if len(span) <= MOST_DAYS else Breakdown.MONTH
    spans = by.pieces(span)
    costs: dict[Span, dict[str, Decimal]] = defaultdict(dict)
    for total in statement.totals(by, each_network=True):
        if total.currency == currency and total.cost is not None:
            costs[total.scope.span][total.scope.network] = total.cost
    step = _round_step(max((sum(each.values(), Decimal()) for each in costs.values()), default=0))
    every = -(-len(spans) // MOST_LABELS)
    columns = [
        Bar(
            each,
            _stack(costs[each], step * GRID_LINES),
            statement.caveats.within(each).complete,
            "" if at % every else _label(each, by),
        )
        for at, each in enumerate(spans)
    ]
    networks = sorted({network for each in costs.values() for network in each})
    return Chart(currency, by, columns, [step * at for at in range(GRID_LINES, -1, -1)], networks)


def _label(span: Span, by: Breakdown) -> str:
    return f"{span.first.day} {span.first:%b}" if by is Breakdown.DAY else f"{span.first:%b ’%y}"


def _stack(costs: dict[str, Decimal], ceiling: Decimal) -> list[Block]:
    blocks, top = [], Decimal(100)
    for network, cost in sorted(costs.items()):
        if cost > 0:
            height = round(100 * cost / ceiling, 2)
            top -= height
            blocks.append(Block(network, cost, top, height))
    return blocks


def _round_step(highest: Decimal | int) -> Decimal:
    least = max(Decimal(highest) / GRID_LINES, Decimal(1))
    steps = (Decimal(digit).scaleb(least.adjusted()) for digit in (1, 2, 3, 4, 5, 6, 8, 10))
    return next(step for step in steps if step >= least)
