"""Choose the price from the amounts that a page states and shows, or none.

Each candidate has signs, and `benchmarks/products.py` fits their weights. "No price" is a candidate too.
"""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import ROUND_HALF_UP, Decimal

from scrapewatch.formats.product import hints, vocabulary
from scrapewatch.formats.product.embedded import echoed_amounts
from scrapewatch.formats.product.evidence import Origin, Reading, StatedOffer
from scrapewatch.formats.product.layout import Layout
from scrapewatch.formats.product.stock import ShownStock
from scrapewatch.formats.product.tags import Tag
from scrapewatch.reading import weights
from scrapewatch.values.prices import words

_HINTS = {
    "class: price": hints.PRICE,
    "class: regular": hints.REGULAR,
    "class: former": hints.FORMER,
    "class: unit": hints.UNIT,
    "hidden": hints.HIDDEN,
    "in a link": hints.LINK,
    "in a choice": hints.CHOICE,
    "in the frame": hints.CHROME,
    "among other products": hints.OTHERS,
}
_MOST_TAX = Decimal("1.3")
_NEAR = 80
"""In texts, from the title."""
_QUANTITY = re.compile(r"[>≥]? ?\d+ ?(\+|[-–] ?\d+)?")
_PERCENTAGE = re.compile(r"(?<![\d.,])(\d\d?) ?%|% ?(\d\d?)\b")

Signs = dict[str, float]


@dataclass(frozen=True)
class Candidate:
    """An amount, with the offers that state it and one of the places that show it."""

    amount: Decimal | None
    signs: Signs
    stated: Mapping[Origin, StatedOffer] = field(default_factory=dict)
    tag: Tag | None = None

    @property
    def origin(self) -> Origin:
        return next(iter(self.stated), "visible")


def ranked(candidates: list[Candidate], fitted: Mapping[str, float]) -> list[tuple[Candidate, float]]:
    """The best candidate of each amount with its chance, the likeliest first."""
    best: dict[Decimal | None, tuple[Candidate, float]] = {}
    scored = [(each, weights.score(fitted, each.signs)) for each in candidates]
    for candidate, score in sorted(scored, key=lambda pair: -pair[1]):
        best.setdefault(candidate.amount, (candidate, score))
    chances = weights.chances([score for _, score in best.values()])
    return [(candidate, chance) for (candidate, _), chance in zip(best.values(), chances, strict=True)]


def winner(ranking: list[tuple[Candidate, float]]) -> Candidate | None:
    """An amount that is only displayed must be likelier than all else together."""
    first, chance = ranking[0]
    return first if first.stated or (first.tag and chance > 0.5) else None


def candidates_of(
    layout: Layout, stock: ShownStock, readings: list[Reading], tags: list[Tag]
) -> list[Candidate]:
    """`readings` and `tags` are the eligible ones."""
    offers: dict[Decimal, dict[Origin, StatedOffer]] = defaultdict(dict)
    for reading in readings:
        # Among equals the first wins, and that should be one that can be bought.
        for offer in sorted(reading.offers, key=lambda offer: offer.in_stock is False):
            if offer.price:
                offers[offer.price].setdefault(reading.origin, offer)
    shown = _shown(layout, stock, tags, set(offers))
    near = [tag for tag in tags if abs(tag.place - layout.anchor) < 2 * _NEAR]
    near = [tag for tag in near if not tag.hints & (hints.OTHERS | hints.STRUCK)]
    for_anyone = {
        *offers,
        *(tag.money.amount for tag in near if not tag.is_aside and tag.plan != "recurring"),
    }
    candidates = []
    for amount in dict.fromkeys([*offers, *shown]):
        stated, places = offers.get(amount, {}), shown.get(amount, [])
        own_tags = [tag for tag in near if tag.money.amount == amount]
        shared = _stated_signs(stated, own_tags) | _plan_signs(own_tags, for_anyone)
        if any(not offer.may_be_cents or places for offer in stated.values()):
            candidates.append(Candidate(amount, shared | _unshown_signs(layout, places), stated))
        candidates += [Candidate(amount, shared | signs, stated, tag) for tag, signs in places]
    # A page shows its default variant until its scripts run, so what it shows cannot outvote the address.
    for reading in readings:
        if variants := reading.variants_asked_for:
            own = [each for each in candidates if any(each.amount == offer.price for offer in variants)]
            return own or [Candidate(None, {})]
    return [*candidates, Candidate(None, {"no price": 1, "no price, among many buttons": layout.sells_many})]


def _stated_signs(stated: Mapping[Origin, StatedOffer], tags: list[Tag]) -> Signs:
    if not stated:
        return {}
    offers = stated.values()
    shown_in = {tag.named_currency for tag in tags} - {None}
    stated_in = {offer.currency for offer in offers} - {None}
    return {
        "stated": 1,
        "stated in schema.org": "json-ld" in stated or "microdata" in stated,
        "stated only in a script": list(stated) == ["embedded-json"],
        "stated again": min(len(stated) - 1, 2),
        "stated as the lowest, or net": any(each.opens_range or each.kind == "net" for each in offers),
        "shown in another currency than stated": bool(shown_in and stated_in and not shown_in & stated_in),
    }


def _plan_signs(tags: list[Tag], for_anyone: set[Decimal]) -> Signs:
    """What one label says of an amount holds wherever the page shows or states it."""
    if any(tag.plan == "once" for tag in tags):
        return {"for a single purchase": 1}
    amounts = [tag.money.amount for tag in tags if tag.plan == "recurring"]
    # A lone price beside an offer to subscribe is still the price.
    has_a_dearer = any(amount < other <= 2 * amount for amount in amounts[:1] for other in for_anyone)
    return {"for subscribers or members": has_a_dearer}


def _unshown_signs(layout: Layout, places: list[tuple[Tag, Signs]]) -> Signs:
    is_aside = [signs["another kind"] for tag, signs in places if _is_near(layout, tag)]
    return {"only stated": 1, "only stated, and shown as another kind": min(is_aside, default=0)}


def _is_near(layout: Layout, tag: Tag) -> bool:
    return abs(tag.place - layout.anchor) < _NEAR and not tag.hints & hints.ELSEWHERE


def _shown(
    layout: Layout, stock: ShownStock, tags: list[Tag], stated: set[Decimal]
) -> dict[Decimal, list[tuple[Tag, Signs]]]:
    shown: dict[Decimal, list[tuple[Tag, Signs]]] = defaultdict(list)
    earlier: set[Decimal] = set()
    first_currency = None
    has_signs = any(tag.mention.sign for tag in tags if _is_near(layout, tag))
    echoed = echoed_amounts(layout.page)
    for index, tag in enumerate(tags):
        amount = tag.money.amount
        beside = [other for other in tags[max(index - 3, 0) : index + 4] if _are_a_pair(tag, other)]
        is_aside = tag.is_aside or any(_is_replaced(layout, tag, other) for other in beside)
        signs = _looks(tag) | _place(layout, tag)
        signs["another kind"] = is_aside
        signs["no sign, where others have one"] = has_signs and not tag.mention.sign
        signs["told to advertisers"] = amount in echoed
        reduced_from = {other.money.amount for other in beside if _is_reduced(tag, other)}
        signs["the reduced one of two"] = bool(reduced_from)
        signs["suggested in its place"] = amount not in stated and _is_suggested(layout, stock, tag)
        if not is_aside and not tag.hints & hints.ELSEWHERE and tag.place >= layout.anchor - 5:
            # A shop states the price first, and its extras afterwards.
            others = earlier - reduced_from
            signs |= {"shown first": not others, "amounts before it": min(len(others - {amount}), 4)}
            if tag.place >= layout.anchor and tag.mention.sign and not tag.has_condition:
                earlier.add(amount)
            first_currency = first_currency or tag.named_currency
            signs["in a second currency"] = tag.named_currency not in (None, first_currency)
        shown[amount].append((tag, signs))
    return shown


def _looks(tag: Tag) -> Signs:
    mention = tag.mention
    is_called_a_price = vocabulary.PRICE_LABEL.within(mention.before[-25:])
    return {name: bool(tag.hints & hint) for name, hint in _HINTS.items()} | {
        "called current": bool(tag.hints & hints.CURRENT or mention.is_current),
        "called a price": is_called_a_price,
        "called something else": not is_called_a_price and mention.start > 0 and tag.unknown_words > 1,
        "with tax": words.AFTER_TAX.within(f"{mention.before[-25:]} {mention.after[:25]}"),
        "without tax": tag.is_net,
        "on a condition": tag.has_condition,
        "no sign": mention.sign is None,
        "in a long text": min(max(tag.length - 25, 0) / 36, 1),
    }


def _place(layout: Layout, tag: Tag) -> Signs:
    after_title = tag.place - layout.anchor
    signs: Signs = {
        "near the title": math.exp(-after_title / 60 if after_title >= 0 else after_title / 10 - 0.2),
        "in a box with the title": math.exp(-layout.texts_shared_with_title(tag.place) / 120),
        "after the product": tag.place > layout.end_of_product,
        "no title": layout.title is None,
    }
    if layout.buy_button is None:
        signs["nothing to press"] = 1
        signs["a bare number, and nothing to press"] = not tag.mention.sign and tag.mention.spelling.isdigit()
    else:
        before_button = layout.buy_button - tag.place
        signs["near the button"] = math.exp(-before_button / 30 if before_button >= 0 else before_button / 6)
    return signs


def _are_a_pair(tag: Tag, other: Tag) -> bool:
    """Side by side, and alike enough to be one product's price before and after a reduction."""
    low, high = sorted([tag.money.amount, other.money.amount])
    is_beside = abs(other.place - tag.place) <= 6 and not (tag.hints ^ other.hints) & hints.ELSEWHERE
    one_currency = len({tag.money.currency, other.money.currency} - {None}) <= 1
    return is_beside and one_currency and high / 10 < low < high


def _is_replaced(layout: Layout, tag: Tag, other: Tag) -> bool:
    """By the price with tax, or by a reduced one.

    Style sheets often do the striking through, but a class or a percentage gives it away.
    """
    if other.is_aside:
        return False
    if tag.is_net != other.is_net:
        return tag.is_net and 1 < other.money.amount / tag.money.amount < _MOST_TAX
    if other.money.amount > tag.money.amount or other.has_condition or other.plan == "recurring":
        return False
    first, last = sorted([tag.place, other.place])
    around = " ".join(text for text in layout.texts[max(first - 2, 0) : last + 4] if len(text) <= 16)
    reduction = 100 - 100 * other.money.amount / tag.money.amount
    adds_up = any(abs(int(after or before) - reduction) < 1 for after, before in _PERCENTAGE.findall(around))
    return tag.seems_former or (adds_up and last - first <= 3)


def _is_reduced(tag: Tag, other: Tag) -> bool:
    """Of two prices side by side, the lower is the reduced one, or the start of a range."""
    if tag.money.amount > other.money.amount or tag.is_net or tag.has_condition:
        return False
    if tag.hints & (hints.UNIT | hints.OTHERS) or tag.mention.after.startswith(("/", ")", "per ", "pro ")):
        return False
    if other.seems_former or other.hints & hints.REGULAR:
        return True
    # With a name of its own it is an extra, or the price of a larger quantity.
    if tag.unknown_words or _QUANTITY.fullmatch(tag.mention.before):
        return False
    return abs(other.place - tag.place) <= 2 and tag.money.amount > other.money.amount / 4


def _is_suggested(layout: Layout, stock: ShownStock, tag: Tag) -> bool:
    """Where nothing can be bought, a price under a suggestion or beside a link belongs to something else."""
    if stock.in_stock:
        return False
    if layout.is_in_a_small_card(tag.place):
        return True
    if stock.in_stock is None or tag.place < stock.place:
        return False
    beside = range(max(tag.place - 3, stock.place + 1), min(tag.place + 2, len(layout.texts)))
    return (
        tag.mention.is_restricted
        or tag.unknown_words > 1
        or tag.place > layout.end_of_product
        or any(map(vocabulary.OTHER_OFFERS.within, layout.texts[stock.place + 1 : tag.place + 1]))
        or any(map(layout.may_name_a_product, beside))
    )


def eligible(
    layout: Layout, stock: ShownStock, readings: list[Reading], tags: list[Tag]
) -> tuple[list[Reading], list[Tag]]:
    """Without the prices that are known not to be what anyone pays for a new item.

    They are not weighed, since such a price would win whenever the true one is missing.
    """
    readings = [_as_shown(layout, reading, tags) for reading in readings]
    title = layout.text_of(layout.title) if layout.title else ""
    is_second_hand = words.USED.within(title) or any(reading.is_used for reading in readings)
    used = [] if is_second_hand else [tag for tag in tags if words.USED.within(tag.mention.own_words)]

    def is_own(offer: StatedOffer) -> bool:
        """Of a used offer that has no new one beside it in the data: the page may still know of one."""
        has_outlasted_it = stock.in_stock is False and offer.in_stock is not False
        return is_second_hand or not (
            has_outlasted_it or any(tag.money.amount == offer.price for tag in used)
        )

    kept = []
    for reading in readings:
        wanted = (
            {"plain"}
            if any(each.kind == "plain" and each.price for each in reading.offers)
            else {"plain", "net"}
        )
        offers = [each for each in reading.offers if each.kind in wanted]
        second_hand = [each for each in reading.offers if each.kind == "used"]
        kept.append(offers or (second_hand if all(map(is_own, second_hand)) else []))
    # Other data repeats an amount without saying which kind it is.
    excluded = {offer.price for each in readings for offer in each.offers if offer.kind != "plain"} - {None}
    for reading, offers in zip(readings, kept, strict=True):
        if reading.is_schema:
            excluded -= {offer.price for offer in offers}
    readings = [
        replace(reading, offers=tuple(offer for offer in offers if offer.price not in excluded))
        for reading, offers in zip(readings, kept, strict=True)
    ]
    return readings, [tag for tag in tags if tag.money.amount not in excluded and tag not in used]


def _as_shown(layout: Layout, reading: Reading, tags: list[Tag]) -> Reading:
    """Shops state prices unrounded, or in cents. Only the displayed price can tell."""
    prices = {offer.price for offer in reading.offers if offer.price}
    if any(tag.money.amount in prices for tag in tags):
        return reading
    if reading.origin != "embedded-json":
        tags = [tag for tag in tags if _is_near(layout, tag) and not tag.is_aside]
    for mend in (_rounded, _from_cents):
        if not {tag.money.amount for tag in tags}.isdisjoint(map(mend, prices)):
            offers = (replace(offer, price=offer.price and mend(offer.price)) for offer in reading.offers)
            return replace(reading, offers=tuple(offers))
    return reading


def _rounded(price: Decimal) -> Decimal:
    return price.quantize(Decimal("0.01"), ROUND_HALF_UP)


def _from_cents(price: Decimal) -> Decimal:
    return price.scaleb(-2)
