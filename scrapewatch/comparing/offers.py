"""One product's offers, ranked by what a customer pays."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from scrapewatch.comparing.costs import Cost, Unranked
from scrapewatch.matching import ItemId, Pair
from scrapewatch.matching.sizes import Unit
from scrapewatch.model.values import Money, Row, from_json


@dataclass(frozen=True, slots=True)
class ShopOffer:
    source: str
    key: str
    """JSON, as the history stores it."""
    row: Row
    name: str
    price: Money | None
    in_stock: bool | None
    url: str | None
    last_seen: datetime
    is_checked: bool
    """Otherwise its values are those of `last_seen`."""

    @property
    def id(self) -> ItemId:
        return self.source, self.key

    @property
    def key_text(self) -> str:
        return " ".join(" | ".join(map(str, from_json(self.key).values())).split())


class Undercut(NamedTuple):
    mine: ShopOffer
    rival: ShopOffer
    my_cost: Cost
    rival_cost: Cost

    @property
    def gap(self) -> Money:
        """Between the ranked figures."""
        mine = self.my_cost.figure
        return Money(mine.amount - self.rival_cost.figure.amount, mine.currency)

    @property
    def percent(self) -> Decimal:
        return 100 * self.gap.amount / self.my_cost.figure.amount


@dataclass(frozen=True)
class ComparedProduct:
    offers: list[ShopOffer]
    """In the order of the comparison's sources, with `mine` first."""
    pairs: list[Pair]
    """Why they were matched."""
    mine: str | None
    currency: str | None
    unit: Unit | None
    costs: dict[ItemId, Cost]
    unranked: dict[ItemId, Unranked]
    """The offers that have a price but no cost."""

    @property
    def name(self) -> str:
        return self.offers[0].name

    @property
    def matched_by(self) -> str:
        """The least sure of the ways in which its offers were matched."""
        return min((pair.by for pair in self.pairs), key=["name", "model", "gtin", "user"].index)

    @cached_property
    def ranked(self) -> list[tuple[ShopOffer, Decimal]]:
        """What can be bought, with its figure, the cheapest first. Empty unless two offers have a cost."""
        if len(self.costs) < 2:
            return []
        on_sale = [offer for offer in self.offers if offer.id in self.costs and offer.in_stock is not False]
        figures = [(offer, self.costs[offer.id].figure.amount) for offer in on_sale]
        return sorted(figures, key=lambda entry: entry[1])

    @cached_property
    def cheapest(self) -> list[ShopOffer]:
        return [offer for offer, figure in self.ranked if figure == self.ranked[0][1]]

    @property
    def is_tied(self) -> bool:
        return len({offer.source for offer in self.cheapest}) > 1

    @cached_property
    def spread(self) -> Money | None:
        return Money(self.ranked[-1][1] - self.ranked[0][1], self.currency) if self.ranked[1:] else None

    @cached_property
    def undercuts(self) -> list[Undercut]:
        """Each rival that is below my lowest figure, the cheapest first."""
        for mine, my_figure in self.ranked:
            if mine.source == self.mine:
                below = [rival for rival, figure in self.ranked if figure < my_figure]
                return [Undercut(mine, rival, self.costs[mine.id], self.costs[rival.id]) for rival in below]
        return []
