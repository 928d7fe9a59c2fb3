"""What a customer pays for an offer: with delivery, in one currency, and by the unit where packs differ."""

from dataclasses import dataclass
from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal
from enum import StrEnum

from scrapewatch.comparing.rates import Rate, Rates
from scrapewatch.matching.sizes import Unit
from scrapewatch.model.values import Money
from scrapewatch.sources.comparisons import CompareSettings
from scrapewatch.values.prices import decimals

# Few enough digits that 1 for 3 ties with 2 for 6.
_UNIT_PRICE = Context(prec=12)
_ANY_SIZE = Context(prec=MAX_PREC)


class Unranked(StrEnum):
    """Why an offer with a price cannot be ranked."""

    NO_CURRENCY = "No currency"
    NO_RATE = "No rate"
    NO_SIZE = "Pack size unknown"


@dataclass(frozen=True, slots=True)
class Cost:
    shelf: Money
    delivery: Decimal = Decimal(0)
    """In the shelf price's currency."""
    rate: Rate | None = None
    unit: Unit | None = None
    quantity: Decimal = Decimal(1)
    caveats: tuple[str, ...] = ()
    """What the figure may lack."""

    @property
    def delivered(self) -> Decimal:
        """In the shop's own currency."""
        return self.shelf.amount + self.delivery

    @property
    def figure(self) -> Money:
        """What is ranked."""
        amount, currency = self.delivered, self.shelf.currency
        if self.rate:
            amount, currency = to_the_cent(amount * self.rate.value, self.rate.into), self.rate.into
        return Money(_UNIT_PRICE.divide(amount, self.quantity) if self.unit else amount, currency)

    @property
    def is_shelf_price(self) -> bool:
        return not (self.delivery or self.rate or self.unit)


@dataclass(frozen=True)
class Pricing:
    """The terms on which one comparison prices its offers."""

    settings: CompareSettings
    rates: Rates
    currency: str | None
    """What prices are ranked in: the setting, or else that of most of my prices."""

    def cost(self, shop: str, price: Money, delivery: Money | None, currency: str | None) -> Cost | Unranked:
        """Of the whole pack, in `currency`. `delivery` is the item's own."""
        if currency and shop == self.settings.mine and not price.currency:
            price = Money(price.amount, self.settings.currency)
        rate = None
        if price.currency != currency:
            if not price.currency:
                return Unranked.NO_CURRENCY
            if not (rate := self.rates.between(price.currency, currency)):
                return Unranked.NO_RATE
        if delivery is None:
            terms = self.settings.shipping.get(shop)
            return Cost(price, terms.for_price(price.amount) if terms else Decimal(0), rate)
        if not (delivery.amount and delivery.currency and price.currency):
            return Cost(price, delivery.amount, rate)
        amount = self.rates.convert(delivery.amount, delivery.currency, price.currency)
        return Unranked.NO_RATE if amount is None else Cost(price, to_the_cent(amount, price.currency), rate)


def to_the_cent(amount: Decimal, currency: str | None) -> Decimal:
    return amount.quantize(Decimal(1).scaleb(-decimals(currency)), ROUND_HALF_UP, _ANY_SIZE)
