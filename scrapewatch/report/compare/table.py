"""A comparison as a table: a row for each product, in the order in which a reader wants them."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, partial

from scrapewatch.comparing import Comparison, compare_shops
from scrapewatch.comparing.costs import Cost, Pricing
from scrapewatch.history import reading_items
from scrapewatch.model.records import item_id
from scrapewatch.model.values import Money, from_json
from scrapewatch.model.wording import counted, listed
from scrapewatch.report.compare.price_lines import (
    PastRates,
    cost_line,
    past_rates,
)
from scrapewatch.report.compare.rows import ProductRow, RowView, row_view
from scrapewatch.report.gather import ReportData

ROWS_IN_A_SUMMARY = 5


@dataclass(frozen=True)
class ComparisonTable:
    comparison: Comparison
    rows: list[ProductRow]
    """The deepest undercut first, then by name."""

    @property
    def name(self) -> str:
        return self.comparison.settings.name

    @property
    def folder(self) -> str:
        return f"compare/{self.name}"

    @cached_property
    def undercut_rows(self) -> list[ProductRow]:
        return [row for row in self.rows if row.undercut]

    @cached_property
    def wins(self) -> Counter[str]:
        """For each shop, of how many products it has the lowest price, alone or with others."""
        return Counter(shop for row in self.rows for shop in {offer.source for offer in row.product.cheapest})

    @cached_property
    def ties(self) -> Counter[str]:
        """How many of its wins each shop shares."""
        tied = (row.product for row in self.rows if row.product.is_tied)
        return Counter(shop for product in tied for shop in {offer.source for offer in product.cheapest})

    @property
    def headline(self) -> str:
        mine = self.comparison.settings.mine
        if not self.rows:
            return "No product is matched yet"
        ranked = [row.product for row in self.rows if row.product.ranked]
        if mine:
            ranked = [
                product for product in ranked if any(offer.source == mine for offer, _ in product.ranked)
            ]
        if not ranked:
            return f"The prices of {counted(len(self.rows), 'matched product')} cannot be ranked"
        products = f"{counted(len(ranked), 'product')} in stock"
        if left_out := sum(len(row.product.unranked) for row in self.rows):
            products += f"; {counted(left_out, 'offer')} cannot be ranked"
        if mine:
            count = f"{len(self.undercut_rows):,}" if self.undercut_rows else "none"
            return f"{mine} is undercut on {count} of {products}"
        most = max(self.wins.values())
        best = [shop for shop in self.comparison.shops if self.wins[shop] == most]
        lowest = "lowest or joint lowest" if any(self.ties[shop] for shop in best) else "lowest"
        have = "each have" if best[1:] else "has"
        return f"{listed(best)} {have} the {lowest} price for {most:,} of {products}"

    @cached_property
    def summary(self) -> list[RowView]:
        """For other pages: the deepest undercuts or, without any, the widest spreads."""
        rows = self.undercut_rows or sorted(self.rows, key=_spread_share, reverse=True)
        return [row_view(row, self.comparison.shops) for row in rows[:ROWS_IN_A_SUMMARY]]

    @cached_property
    def unmatched(self) -> Counter[str]:
        listed = Counter(shop for shop, _ in self.comparison.offers)
        return listed - Counter(offer.source for row in self.rows for offer in row.product.offers)


def comparison_tables(report: ReportData) -> list[ComparisonTable]:
    project = report.project
    comparisons = (
        compare_shops(project, report.history, each, report.latest.started)
        for each in project.settings.compare
    )
    return [_table(report, comparison) for comparison in comparisons]


def _table(report: ReportData, comparison: Comparison) -> ComparisonTable:
    rates = PastRates()
    if isinstance(source := comparison.settings.rates, str):
        rates = past_rates(reading_items.items(report.history, source), report.moments)
    rows = [ProductRow(each, {item: [] for item in each.costs}, rates) for each in comparison.products]
    _add_lines(report, comparison, rows)
    rows.sort(key=lambda row: (-row.undercut.percent if row.undercut else 0, row.product.name.casefold()))
    return ComparisonTable(comparison, rows)


def _add_lines(report: ReportData, comparison: Comparison, rows: list[ProductRow]) -> None:
    today = {item: (row, cost) for row in rows for item, cost in row.product.costs.items()}
    for link in comparison.links:
        for away, partner in (link, link[::-1]):
            if away not in comparison.offers and partner in today:
                today[away] = today[partner]
    wanted = {(shop, item_id(from_json(key))): (shop, key) for shop, key in today}
    for shop, columns in comparison.columns.items():
        for item in reading_items.items(report.history, shop):
            if found := wanted.get((shop, item_id(item.key))):
                row, cost = today[found]
                cost_of = partial(_earlier_cost, comparison.pricing, shop, cost)
                row.lines[found] = cost_line(item, columns.price, cost_of, report.moments)


def _earlier_cost(
    pricing: Pricing, shop: str, today: Cost, price: Money, delivery: Money | None
) -> Cost | None:
    cost = pricing.cost(shop, price, delivery, today.figure.currency)
    return replace(cost, unit=today.unit, quantity=today.quantity) if isinstance(cost, Cost) else None


def _spread_share(row: ProductRow) -> float:
    spread = row.product.spread
    return float(spread.amount / row.product.ranked[-1][1]) if spread and spread.amount else 0
