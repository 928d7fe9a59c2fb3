"""What a reader must know of a comparison's figures: what they rest on, and what could not be ranked."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from scrapewatch.comparing.columns import SHIPPING
from scrapewatch.comparing.costs import Pricing, Unranked
from scrapewatch.comparing.offers import ComparedProduct, ShopOffer
from scrapewatch.comparing.pairs_file import reference
from scrapewatch.comparing.products import usual_currency
from scrapewatch.comparing.rates import Rate
from scrapewatch.comparing.wording import rate_in_words
from scrapewatch.matching.sizes import size_in
from scrapewatch.model.values import Money, currency_column
from scrapewatch.model.wording import counted
from scrapewatch.values.prices import format_money

# Central banks rest over Easter and Christmas.
_OLDEST_RATE = timedelta(days=7)


def terms(products: Sequence[ComparedProduct], pricing: Pricing) -> Iterator[str]:
    """A sentence for each rate that was used, and for each shop's delivery."""
    settings = pricing.settings
    origin = f", from `{settings.rates}`" if isinstance(settings.rates, str) else ""
    for rate in _rates_used(products):
        yield f"{rate_in_words(rate)}{origin}."
    shops: dict[str, list[ShopOffer]] = {shop: [] for shop in settings.sources}
    for product in products:
        for offer in product.offers:
            shops[offer.source].append(offer)
    deliveries = {shop: _delivery(offers, pricing) for shop, offers in shops.items() if offers}
    if any(deliveries.values()):
        for shop, words in deliveries.items():
            yield f"Delivery of one item from `{shop}`: {words or 'not known, so none is counted'}."
    elif products:
        yield "Delivery is not counted."
    if bare := sum(1 for product in products if product.ranked and not product.currency):
        yield f"The figures of {counted(bare, 'product')} name no currency, and are taken to share one."


def warnings(products: Sequence[ComparedProduct], pricing: Pricing, now: datetime) -> Iterator[str]:
    counts, examples = Counter[tuple[str, Unranked, str | None]](), {}
    for product in products:
        for offer in product.offers:
            if offer.price and (why := product.unranked.get(offer.id)):
                trouble = offer.source, why, offer.price.currency if why is Unranked.NO_RATE else None
                counts[trouble] += 1
                examples[trouble] = offer, product
    for (shop, why, currency), count in counts.items():
        cause = _cause(why, *examples[shop, why, currency], pricing)
        yield f"{counted(count, 'offer')} of `{shop}` cannot be ranked: {cause}"
    for rate in _rates_used(products):
        if rate.day and now.date() - rate.day > _OLDEST_RATE:
            yield f"The rate for {rate.of} is {(now.date() - rate.day).days} days old."


def _rates_used(products: Sequence[ComparedProduct]) -> list[Rate]:
    used = {cost.rate for product in products for cost in product.costs.values() if cost.rate}
    return sorted(used, key=lambda rate: rate.of or "")


def _delivery(offers: list[ShopOffer], pricing: Pricing) -> str:
    ways = [f"the item's own `{SHIPPING}`"] if SHIPPING in offers[0].row else []
    if shipping := pricing.settings.shipping.get(offers[0].source):
        currency = usual_currency(offers)
        words = format_money(Money(shipping.cost, currency)) if shipping.cost else "free"
        if shipping.free_from is not None:
            words += f", free from {format_money(Money(shipping.free_from, currency))}"
        ways.append(words)
    return ", or else ".join(ways)


def _cause(why: Unranked, offer: ShopOffer, product: ComparedProduct, pricing: Pricing) -> str:
    settings = pricing.settings
    if why is Unranked.NO_SIZE:
        unstated = next(
            (each for each in (offer, *product.offers) if not size_in(each.name).is_stated), offer
        )
        return (
            "the packs may differ in size, and the names do not tell how. Say what a pack holds in "
            f"`{settings.pairs_file}`, as in `{reference(unstated)} = 40 pieces`."
        )
    if why is Unranked.NO_CURRENCY:
        return "the price names no currency. Give the source's price field a `currency`."
    if not product.currency:
        unnamed = settings.mine or next(each.source for each in product.offers if each.id in product.costs)
        return f"the prices of `{unnamed}` name no currency. Give that source's price field a `currency`."
    needed = {
        offer.price and offer.price.currency,
        offer.row.get(currency_column(SHIPPING)),
        product.currency,
    }
    missing = [str(code) for code in needed - {None} if code not in pricing.rates.worth]
    codes = " and ".join(sorted(code for code in missing if code != product.currency) or missing)
    if isinstance(settings.rates, str):
        return f"`{settings.rates}` has no rate for {codes}."
    return f"there is no rate from {codes} to {product.currency}. Add it to `rates`."
