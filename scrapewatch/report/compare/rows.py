"""One product of a comparison with its past, and its row as pages and messages show it."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple

from scrapewatch.comparing import ComparedProduct, ShopOffer, Undercut
from scrapewatch.comparing.pairs_file import reference
from scrapewatch.comparing.wording import amount_in_words, shelf_in_words
from scrapewatch.display import day, percentage
from scrapewatch.matching import ItemId
from scrapewatch.model.values import from_json
from scrapewatch.model.wording import clipped
from scrapewatch.report.compare.price_lines import CostLine, PastRates, Since, undercut_since
from scrapewatch.report.pages.links import item_link
from scrapewatch.values.prices import format_money


@dataclass(frozen=True)
class ProductRow:
    product: ComparedProduct
    lines: dict[ItemId, CostLine]
    """Of its offers that have a cost, and of those that were matched with it and are no longer listed."""
    past_rates: PastRates

    @property
    def undercut(self) -> Undercut | None:
        """By the cheapest rival."""
        return next(iter(self.product.undercuts), None)

    @cached_property
    def since(self) -> Since | None:
        """Since when any rival has been below me."""
        if not self.undercut:
            return None
        rivals = [line for (shop, _), line in self.lines.items() if shop != self.product.mine]
        since = undercut_since(self.lines[self.undercut.mine.id], rivals, self.past_rates)
        if since and not all(self.lines[each.rival.id] for each in self.product.undercuts):
            return since._replace(is_start=False)
        return since

    @property
    def since_time(self) -> datetime | None:
        return self.since and datetime.fromtimestamp(self.since.moment, UTC)

    @property
    def since_in_words(self) -> str:
        if not (self.since and self.since_time):
            return ""
        return f"since {day(self.since_time)}{'' if self.since.is_start else ' or earlier'}"

    def offer_of(self, shop: str) -> ShopOffer | None:
        """The best one, where the user has confirmed several of a shop."""
        offers = [*(offer for offer, _ in self.product.ranked), *self.product.offers]
        return next((offer for offer in offers if offer.source == shop), None)


class OfferCell(NamedTuple):
    offer: ShopOffer
    price: str
    """The figure that is ranked or, without one, the shelf price."""
    shelf: str
    """What the figure is made from, unless it is the shelf price."""
    link: str
    is_cheapest: bool
    remarks: list[tuple[str, str]]
    """Each with its tone."""


@dataclass(frozen=True)
class RowView:
    name: str
    cells: dict[str, OfferCell]
    offers: list[OfferCell]
    spread: str
    undercut: str
    """By how much, if at all."""
    undercut_share: str
    undercut_by: str
    """By whom and since when."""
    reasons: list[str]
    forbidding_lines: list[str]
    values: list[object]
    """What each column is sorted by."""
    kinds: list[str]
    """The choices of "Show" that it belongs to."""


def row_view(row: ProductRow, shops: list[str]) -> RowView:
    product, undercut = row.product, row.undercut
    offers = {offer.id: offer_cell(offer, product) for offer in product.offers}
    cells = {shop: offers[offer.id] for shop in shops if (offer := row.offer_of(shop))}
    costs = [product.costs.get(cells[shop].offer.id) if shop in cells else None for shop in shops]
    prices = [cost and cost.figure for cost in costs]
    first, *others = product.offers
    confirmed = [{pair.one, pair.other} for pair in product.pairs if pair.by == "user"]
    kinds = {
        "undercut": undercut,
        "cheapest": any(offer.source == product.mine for offer in product.cheapest),
        "unranked": product.unranked,
        "unchecked": not all(offer.is_checked for offer in product.offers),
    }
    return RowView(
        name=clipped(product.name),
        cells=cells,
        offers=list(offers.values()),
        spread=amount_in_words(product.spread, product.unit) if product.spread else "",
        undercut=amount_in_words(undercut.gap, product.unit) if undercut else "",
        undercut_share=percentage(-float(undercut.percent)) if undercut else "",
        undercut_by=_by_whom_and_since(row),
        reasons=list(dict.fromkeys(pair.reason for pair in product.pairs)),
        forbidding_lines=[
            f"{reference(first)} != {reference(other)}"
            for other in others
            if other.source != first.source and {first.id, other.id} not in confirmed
        ],
        values=[
            product.name,
            *(price and float(price.amount) for price in (*prices, product.spread)),
            undercut and float(undercut.percent),
        ],
        kinds=[kind for kind, applies in kinds.items() if applies],
    )


def offer_cell(offer: ShopOffer, product: ComparedProduct | None = None) -> OfferCell:
    price, shelf, remarks = format_money(offer.price) if offer.price else "No price", "", []
    is_cheapest = product is not None and offer in product.cheapest
    if product and is_cheapest and product.is_tied:
        remarks.append(("", "Tie"))
    if offer.in_stock is False:
        remarks.append(("warn", "Sold out"))
    if not offer.is_checked:
        remarks.append(("bad", f"Not checked since {day(offer.last_seen)}"))
    if product and (cost := product.costs.get(offer.id)):
        price = amount_in_words(cost.figure, cost.unit)
        shelf = "" if cost.is_shelf_price else shelf_in_words(cost)
        remarks += [("warn", caveat) for caveat in cost.caveats]
    elif product and offer.id in product.unranked:
        remarks.append(("warn", product.unranked[offer.id].value))
    return OfferCell(offer, price, shelf, item_link(offer.source, from_json(offer.key)), is_cheapest, remarks)


def _by_whom_and_since(row: ProductRow) -> str:
    if not (undercuts := row.product.undercuts):
        return ""
    rivals = undercuts[0].rival.source + (f" and {len(undercuts) - 1} more" if undercuts[1:] else "")
    return ", ".join(filter(None, [rivals, row.since_in_words]))
