"""Each offer's cost over time, and since when a rival has been below me."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from operator import attrgetter, itemgetter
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
    _series: dict[Rate, list[Rate | None]] = field(default_factory=dict)
    _extremes: dict[Rate, list[Rate]] = field(default_factory=dict)

    def figure(self, cost: Cost, moment: int) -> Decimal | None:
        """At that moment's rate. None if the record has none."""
        if not (cost.rate and self.moments):
            return cost.figure.amount
        place = bisect_right(self.moments, moment) - 1
        rate = self._series_of(cost.rate)[place] if place >= 0 else None
        return replace(cost, rate=rate).figure.amount if rate else None

    def is_always_below(self, cost: Cost, other: Cost) -> bool:
        """At every rate on record."""
        theirs, ours = self._figures_at_extremes(cost), self._figures_at_extremes(other)
        return bool(theirs and ours) and max(theirs) < min(ours)

    def _figures_at_extremes(self, cost: Cost) -> list[Decimal]:
        if not (cost.rate and self.moments):
            return [cost.figure.amount]
        if cost.rate not in self._extremes:
            known = sorted(filter(None, self._series_of(cost.rate)), key=attrgetter("value"))
            self._extremes[cost.rate] = [known[0], known[-1]] if len(known) == len(self.moments) else []
        return [replace(cost, rate=rate).figure.amount for rate in self._extremes[cost.rate]]

    def _series_of(self, today: Rate) -> list[Rate | None]:
        if today not in self._series:
            self._series[today] = [table.between(today.of, today.into) for table in self.tables]
        return self._series[today]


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
    since, below = None, set[int]()
    is_start = True
    for moment in _turning_points(lines, rates):
        ours, *theirs = (_state(line, moment, rates) for line in lines)
        # Who was below me when the record of either of us begins may have been so before.
        if not ours.is_known or any(not theirs[place].is_known for place in below):
            is_start = False
        below = {place for place, state in enumerate(theirs) if state.is_below(ours)}
        if not below:
            break
        since = moment
    return None if since is None else Since(since, is_start and not below)


def _turning_points(lines: Sequence[CostLine], rates: PastRates) -> Iterator[int]:
    """The latest first: when a cost moved and, where a rate could decide the matter, when one of those did."""
    starts = {moment for line in lines for moment, _ in line}.union(rates.moments[:1])
    end = len(rates.moments)
    for start in sorted(starts, reverse=True):
        mine, *rivals = (_cost_at(line, start) for line in lines)
        first = bisect_right(rates.moments, start)
        if first < end and mine and not any(cost and rates.is_always_below(cost, mine) for cost in rivals):
            yield from (moment for moment in reversed(rates.moments[first:end]) if moment not in starts)
        yield start
        end = first


def _cost_at(line: CostLine, moment: int) -> Cost | None:
    place = bisect_right(line, moment, key=itemgetter(0))
    return line[place - 1][1] if place else None


class _State(NamedTuple):
    is_known: bool
    figure: Decimal | None = None

    def is_below(self, other: "_State") -> bool:
        return self.figure is not None and other.figure is not None and self.figure < other.figure


def _state(line: CostLine, moment: int, rates: PastRates) -> _State:
    if not (cost := _cost_at(line, moment)):
        return _State(is_known=bool(line) and line[0][0] <= moment)
    figure = rates.figure(cost, moment)
    return _State(figure is not None, figure)
