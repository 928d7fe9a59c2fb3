"""Score each price tag by how likely it is to be what the page's product costs now."""

import math
from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal

from scrapewatch.extract.prices import words
from scrapewatch.extract.product import hints, vocabulary
from scrapewatch.extract.product.layout import Layout
from scrapewatch.extract.product.tags import Tag
from scrapewatch.model.values import Money

_POINTS = {
    hints.PRICE: 2.0,
    hints.REGULAR: -0.3,
    hints.HIDDEN: -2.5,
    hints.LINK: -2.5,
    hints.CHOICE: -1.5,
    hints.CHROME: -4.0,
    hints.OTHERS: -4.0,
}
_ELSEWHERE = hints.CHROME | hints.OTHERS | hints.LINK


@dataclass(frozen=True, slots=True)
class Shown:
    money: Money
    sign: str | None
    score: float
    is_aside: bool
    """Near the product, and marked as something other than its price."""


def scored(layout: Layout, tags: list[Tag]) -> list[Shown]:
    cards = _in_repeated_cards(layout, tags)
    shown, earlier = [], set[Decimal]()
    for index, tag in enumerate(tags):
        is_aside = _is_aside(tag)
        score = _by_looks(tag) + _by_place(layout, tag) - 6 * is_aside - 3 * (index in cards)
        score += 1.5 * any(_replaces(tag, other) for other in tags[max(index - 2, 0) : index + 3])
        is_own = not tag.hints & (_ELSEWHERE | hints.HIDDEN) and tag.place >= layout.anchor - 5
        if is_own and not is_aside:
            # A shop states the price first, and its extras afterwards.
            score += -0.3 * min(len(earlier - {tag.money.amount}), 4) if earlier else 0.7
            earlier.add(tag.money.amount)
        shown.append(Shown(tag.money, tag.mention.sign, score, is_aside and tag.place < layout.anchor + 80))
    return shown


def _is_former(tag: Tag) -> bool:
    by_class = tag.hints & hints.FORMER and not tag.hints & hints.CURRENT
    return bool(tag.hints & hints.STRUCK or by_class or words.FORMER.within(tag.mention.before[-30:]))


def _is_aside(tag: Tag) -> bool:
    by_class = tag.hints & (hints.FORMER | hints.ASIDE) and not tag.hints & hints.CURRENT
    # Shopify and Magento call a price that is not reduced "Regular price".
    by_label = tag.mention.is_aside and tag.mention.before.lower().rstrip(": ") != "regular price"
    return bool(tag.hints & hints.STRUCK or by_class or by_label)


def _replaces(tag: Tag, other: Tag) -> bool:
    """A lower price beside a former one is the current price."""
    is_beside = abs(other.place - tag.place) <= 6 and not other.hints & hints.HIDDEN
    is_lower = other.money.amount / 10 < tag.money.amount < other.money.amount
    return is_beside and is_lower and (_is_former(other) or bool(other.hints & hints.REGULAR))


def _by_looks(tag: Tag) -> float:
    mention = tag.mention
    score = sum(points for hint, points in _POINTS.items() if tag.hints & hint)
    score += 0.8 * bool(tag.hints & hints.CURRENT or mention.is_current)
    score += 1.0 * vocabulary.PRICE_LABEL.within(mention.before[-25:])
    score -= 3.0 * bool(tag.hints & hints.NET or mention.is_before_tax)
    score += 0.7 * words.AFTER_TAX.within(f"{mention.before[-25:]} {mention.after[:25]}")
    score -= 1.5 * (mention.sign is None)
    return score - min(max(tag.length - 25, 0) / 12, 3)


def _by_place(layout: Layout, tag: Tag) -> float:
    after_title = tag.place - layout.anchor
    score = 2.5 * math.exp(-after_title / 60) if after_title >= 0 else 2.0 * math.exp(after_title / 10)
    score += 1.5 * math.exp(-layout.texts_shared_with_title(tag.place) / 120)
    if layout.buy_button is not None:
        before_button = layout.buy_button - tag.place
        score += 1.5 * math.exp(-before_button / 30 if before_button >= 0 else before_button / 6)
    return score - 4 * (tag.place > layout.end_of_product) - 1.5 * (layout.title is None)


def _in_repeated_cards(layout: Layout, tags: list[Tag]) -> set[int]:
    """The tags whose markup recurs, each time beside a link, as in a listing or an unnamed carousel."""
    alike: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for index, tag in enumerate(tags):
        boxes = list(layout.owners[tag.place].outwards(4))
        if _is_in_card(layout, tag):
            alike[
                (boxes[0].node.attributes.get("class") or "", *(box.node.tag or "" for box in boxes))
            ].append(index)
    return {
        index for group in alike.values() if len({tags[each].place for each in group}) >= 2 for index in group
    }


def _is_in_card(layout: Layout, tag: Tag) -> bool:
    """In a small element, apart from the title, that links to something with a name."""
    small = [box for box in layout.owners[tag.place].outwards(6) if box.end - box.start <= 20]
    apart = [box for box in small if not box.start <= layout.anchor < box.end or not layout.title]
    places = range(apart[-1].start, tag.place + 1) if apart else range(0)
    return any(layout.owners[place].context & hints.LINK and len(layout.texts[place]) > 3 for place in places)
