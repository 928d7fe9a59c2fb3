"""Each offer's cost over time, and since when a rival has been below me."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from operator import itemgetter
from typing import NamedTuple

from scrapewatch.comparing.columns import SHIPPING, delivery_of
from scrapewatch.comparing.costs import Cost
from scrapewatch.comparing.rates import Rate, Rates, currency_code, worth_at
from scrapewatch.model.records import Item
from scrapewatch.model.values import Money, Value, is_number
from scrapewatch.report.timeline import sold_out_by_run

CostLine = list[tuple[int, Cost | None]]
"""Each cost, at today's rate, holds from its moment until the next. None stands where nothing could be bought."""


class Since(NamedTuple):
    moment: int
    is_start: bool
    """Otherwise the record goes no further back, and it may have begun earlier."""


def cost_line(
    item: Item,
    price_field: str,
    cost_of: Callable[[Money, Money | None], Cost | None],
    moments: Mapping[int, int],
) -> CostLine:
    """Empty unless the source tracks the price. `cost_of` takes a shelf price and the item's own delivery."""
    prices = {
        each.run: Money(Decimal(each.value), each.currency)
        if is_number(each.value) and each.value > 0
        else None
        for each in item.tracked
        if each.field == price_field
    }
    if not prices:
        return []
    sold_out, states, deliveries = (
        dict(sold_out_by_run(item, price_field)),
        dict(item.states),
        _deliveries(item),
    )
    price, is_out, is_gone, costs = None, False, False, {}
    delivery = next(iter(deliveries.values()))
    for run in sorted({*prices, *sold_out, *states, *deliveries}):
        price, is_out = prices.get(run, price), sold_out.get(run, is_out)
        delivery = deliveries.get(run, delivery)
        is_gone = states[run] == "gone" if run in states else is_gone
        if run >= min(prices):
            is_on_sale = not (is_out or is_gone)
            own_delivery = delivery_of(item.row | {SHIPPING: delivery})
            costs[moments[run]] = cost_of(price, own_delivery) if price and is_on_sale else None
    line: CostLine = []
    for moment, cost in sorted(costs.items()):
        if not line or cost != line[-1][1]:
            line.append((moment, cost))
    return line


def _deliveries(item: Item) -> dict[int, Value]:
    """The item's own `shipping` by run: as tracked, or else as far as its changes are kept."""
    if tracked := {each.run: each.value for each in item.tracked if each.field == SHIPPING}:
        return tracked
    changes = [change for change in item.changes if change.field == SHIPPING]
    first = changes[0].before if changes else item.row.get(SHIPPING)
    return {item.first_run: first} | {change.run: change.after for change in changes}


@dataclass
class PastRates:
    """The rates of earlier days. Empty where they are fixed or not tracked, and then today's stand in."""

    moments: list[int] = field(default_factory=list)
    tables: list[Rates] = field(default_factory=list)
    _known: dict[tuple[Rate, int], Rate | None] = field(default_factory=dict)

    def figure(self, cost: Cost, moment: int) -> Decimal | None:
        """At that moment's rate. None if the record has none."""
        if cost.rate and self.moments:
            place = bisect_right(self.moments, moment) - 1
            if (cost.rate, place) not in self._known:
                table = self.tables[place] if place >= 0 else Rates()
                self._known[cost.rate, place] = table.between(cost.rate.of, cost.rate.into)
            if not (rate := self._known[cost.rate, place]):
                return None
            cost = replace(cost, rate=rate)
        return cost.figure.amount


def past_rates(items: Iterable[Item], moments: Mapping[int, int]) -> PastRates:
    news: dict[int, dict[str | None, Decimal]] = {}
    for item in items:
        code, base = currency_code(item.row.get("currency")), currency_code(item.row.get("base"))
        for each in item.tracked:
            if each.field == "rate" and (worth := worth_at(each.value)):
                news.setdefault(moments[each.run], {}).update({code: worth, base: Decimal(1)})
    past, table = PastRates(sorted(news)), dict[str | None, Decimal]()
    for moment in past.moments:
        table = table | news[moment]
        past.tables.append(Rates(table))
    return past


def undercut_since(mine: CostLine, rivals: Sequence[CostLine], rates: PastRates) -> Since | None:
    """The start of the stretch, lasting until now, in which one rival or another has been below me."""
    lines = [mine, *rivals]
    moments = {moment for line in lines for moment, _ in line}
    if any(cost and cost.rate for line in lines for _, cost in line):
        moments.update(rates.moments)
    since, below = None, set[int]()
    is_start = True
    for moment in sorted(moments, reverse=True):
        ours, *theirs = (_state(line, moment, rates) for line in lines)
        # Who was below me when the record of either of us begins may have been so before.
        if not ours.is_known or any(not theirs[place].is_known for place in below):
            is_start = False
        below = {place for place, state in enumerate(theirs) if state.is_below(ours)}
        if not below:
            break
        since = moment
    return None if since is None else Since(since, is_start and not below)


class _State(NamedTuple):
    is_known: bool
    figure: Decimal | None = None

    def is_below(self, other: "_State") -> bool:
        return self.figure is not None and other.figure is not None and self.figure < other.figure


def _state(line: CostLine, moment: int, rates: PastRates) -> _State:
    place = bisect_right(line, moment, key=itemgetter(0)) - 1
    if place < 0:
        return _State(is_known=False)
    if not (cost := line[place][1]):
        return _State(is_known=True)
    figure = rates.figure(cost, moment)
    return _State(figure is not None, figure)
