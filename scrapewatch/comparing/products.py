"""From matched offers to a compared product: in which currency and unit it is ranked, and at what costs."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from decimal import Decimal

from scrapewatch.comparing.columns import SHIPPING, delivery_of
from scrapewatch.comparing.costs import Cost, Pricing, Unranked
from scrapewatch.comparing.offers import ComparedProduct, ShopOffer
from scrapewatch.matching import ItemId, Match
from scrapewatch.matching.sizes import Size, quantities, size_in

NO_DELIVERY = "Delivery unknown"
NO_STATED_SIZE = "Size not stated"


def compared_product(
    offers: list[ShopOffer], match: Match, pricing: Pricing, stated_sizes: Mapping[ItemId, Size]
) -> ComparedProduct:
    """`stated_sizes` are the user's, and outrank what a name says."""
    currency = _ranking_currency(offers, pricing)
    unit, amounts = None, dict[ItemId, Decimal | None]()
    # The rules never match two sizes, so only a user's line can bring them together.
    sizes = {}
    if any(pair.by == "user" for pair in match.pairs) or any(each.id in stated_sizes for each in offers):
        sizes = _sizes(offers, match, stated_sizes)
        unit, measured = quantities(list(sizes.values()))
        amounts = dict(zip(sizes, measured, strict=True))
    costs, unranked = {}, {}
    for offer in offers:
        if not offer.price:
            continue
        cost = pricing.cost(offer.source, offer.price, delivery_of(offer.row), currency)
        if not isinstance(cost, Cost):
            unranked[offer.id] = cost
        elif quantity := amounts.get(offer.id, Decimal(1)):
            caveats = _caveats(offer, pricing, sizes)
            costs[offer.id] = replace(cost, unit=unit, quantity=quantity, caveats=caveats)
        else:
            unranked[offer.id] = Unranked.NO_SIZE
    return ComparedProduct(offers, match.pairs, pricing.settings.mine, currency, unit, costs, unranked)


def usual_currency(offers: Iterable[ShopOffer]) -> str | None:
    """That of most offers; in a tie, of the first."""
    currencies = Counter(offer.price.currency for offer in offers if offer.price)
    return max(currencies, key=currencies.__getitem__, default=None)


def _ranking_currency(offers: list[ShopOffer], pricing: Pricing) -> str | None:
    """Offers that all share a currency need no rate to be ranked."""
    usual = usual_currency(offers)
    is_shared = all(offer.price.currency == usual for offer in offers if offer.price)
    if is_shared and not (pricing.currency and pricing.rates.between(usual, pricing.currency)):
        return usual
    return pricing.currency if pricing.settings.currency or pricing.settings.mine else usual


def _sizes(offers: list[ShopOffer], match: Match, stated: Mapping[ItemId, Size]) -> dict[ItemId, Size]:
    """An offer that tells no size has that of the offers which the rules matched with it."""
    told = {offer.id: stated.get(offer.id) or size_in(offer.name) for offer in offers}
    sizes = {}
    for offer in offers:
        alike = (told[item] for item in match.found_alike(offer.id))
        sizes[offer.id] = next((size for size in alike if size.is_stated), told[offer.id])
    return sizes


def _caveats(offer: ShopOffer, pricing: Pricing, sizes: Mapping[ItemId, Size]) -> tuple[str, ...]:
    caveats = []
    has_terms = offer.source in pricing.settings.shipping
    if SHIPPING in offer.row and not has_terms and delivery_of(offer.row) is None:
        caveats.append(NO_DELIVERY)
    if any(size.is_stated for size in sizes.values()) and not sizes[offer.id].is_stated:
        caveats.append(NO_STATED_SIZE)
    return tuple(caveats)
