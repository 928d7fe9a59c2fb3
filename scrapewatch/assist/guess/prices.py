"""Which of a row's amounts is the one that a buyer pays."""

import re
from collections.abc import Sequence
from itertools import combinations, islice

from selectolax.lexbor import LexborNode

from scrapewatch.assist.guess.columns import Column, Fields, best
from scrapewatch.assist.guess.result import Unsure, field_doubt
from scrapewatch.assist.guess.selectors import most
from scrapewatch.reading.elements import ancestors, attribute, children, ids_of, own_text
from scrapewatch.reading.page import is_hidden
from scrapewatch.values.prices import looks_like_money

_PRICE_NAME = re.compile(
    r"price(?!s)|preis|prix|precio|prezzo|pre[cç]o|prijs|pris\b|cena|цена|fiyat|cost", re.IGNORECASE
)
_OTHER_AMOUNT = re.compile(
    r"(?<![a-z])(sav(e|ings?)|shipping|delivery|versand\w*|postage|tax|vat|ex(cl)?|net(to)?|month(ly)?|instal+ments?|deposit"
    r"|points?|per|unit|off|members?|club|subscri\w+|coupon|code|rewards?|financ\w+|payments)(?![a-z])"
    r"|/ ?(kg|l|m|mo|100|oz|lb|ct|ea)",
    re.IGNORECASE,
)
_REDUCED = re.compile(r"sale|special|new|now|final|offer|current|promo|reduced|discounted", re.IGNORECASE)
_FOR_MEMBERS = re.compile(r"\b(members?|club|clubcard|family|loyalty|prime|vip)\W{1,3}price", re.IGNORECASE)
_MOST_JOINED = 8


def add_price(columns: Sequence[Column], fields: Fields) -> None:
    if "price" in fields.said:
        return
    amounts = [c for c in columns if not c.attribute and _holds_a_price(c)]
    whole = [c for c in amounts if not any(_adds_cents(box, c) for box in amounts)]
    name = fields.columns.get("name")
    # A price's box may hold the name too, but then another reads the price more narrowly.
    free = [
        c for c in whole if not fields.overlaps(c) or (name and c.length < name.length and c.nests_with(name))
    ]
    shown = [c for c in [*free, *_joined(free)] if c.coverage >= 0.4]
    bare = [c for c in columns if c.coverage >= 0.5 and _is_a_bare_price(c)]
    # A price that has no element of its own shares one with the name.
    shared = [c for c in amounts if c.coverage >= 0.5 and most(c.nodes, _has_bare_price)]
    offers = [c for c in free if not _is_another_amount(c)]
    for candidates in (shown, bare, shared):
        readable = [column for column in candidates if column.readable >= 0.4]
        if price := best(readable, lambda column: _drawbacks(column, offers)):
            fields.add("price", price, type="price")
            fields.unsure += _doubts_about(price, offers)
            return
    if any(column.coverage >= 0.5 for column in free):
        fields.unsure.append(
            field_doubt("price", "the rows show amounts, but none could be read as the price")
        )


def _drawbacks(column: Column, offers: Sequence[Column]) -> tuple[object, ...]:
    paid = _share_paid(column, offers)
    return (
        _is_another_amount(column),
        -round(paid * 5),
        column.has_former_price or paid < column.readable,
        -round(paid, 1),
        column.has_unreadable_price,
        not _outlasts_a_sale(column),
        not _PRICE_NAME.search(column.heading),
        not column.varies,
        round(column.length / 6),
        not _PRICE_NAME.search(column.css),
    )


def _share_paid(column: Column, offers: Sequence[Column]) -> float:
    """The share of the rows in which it has an amount that no lower price stands beside."""
    rivals = [other for other in offers if _may_undercut(other, column)]
    paid = [
        own is not None
        and not any((lower := other.amounts[row]) and own / 3 < lower < own for other in rivals)
        for row, own in enumerate(column.amounts)
    ]
    return sum(paid) / len(paid)


def _may_undercut(other: Column, column: Column) -> bool:
    """A lower amount is a price if it is named so, or if it is a bare one in the same box."""
    if other.heading != column.heading or any(map(_is_labelled_otherwise, other.nodes)):
        return False
    if any(box.tag in ("s", "del") for node in other.nodes for box in (node, *islice(ancestors(node), 2))):
        return False
    boxes = ids_of(node.parent for node in column.nodes if node.parent)
    is_beside = other.length < 15 and all(node.parent and node.parent.mem_id in boxes for node in other.nodes)
    is_named_so = _REDUCED.search(other.css) or (other.length < 25 and _PRICE_NAME.search(other.css))
    return bool(is_named_so or (is_beside and not _PRICE_NAME.search(column.css)))


def _doubts_about(price: Column, offers: Sequence[Column]) -> list[Unsure]:
    example = price.filled[0]
    if price.readable < 0.85 * max([price.coverage, *(column.coverage for column in offers)]):
        return [field_doubt("price", "some rows show an amount that `price` does not read")]
    if _share_paid(price, offers) < price.readable or (_is_another_amount(price) and offers):
        return [field_doubt("price", f"`price` ({example}) may not be what a buyer pays")]
    for row, node in enumerate(price.rows):
        own, amounts = price.amounts[row], (other.amounts[row] for other in offers)
        if (
            own
            and _FOR_MEMBERS.search(node.text(separator=" "))
            and any(each and each > own for each in amounts)
        ):
            return [field_doubt("price", f"`price` ({price.texts[row]}) may be for members only")]
    for other in offers:
        is_as_plain = (
            other.readable >= price.readable and not other.has_former_price and other.heading == price.heading
        )
        is_named_alike = bool(_PRICE_NAME.search(other.css)) >= bool(_PRICE_NAME.search(price.css))
        differs = not most([*zip(price.amounts, other.amounts, strict=True)], lambda pair: pair[0] == pair[1])
        is_apart = differs and not other.nests_with(price)
        if is_as_plain and is_named_alike and is_apart and not _REDUCED.search(price.css):
            doubt = f"each row shows two prices, and {example} was taken, not {other.filled[0]}"
            return [field_doubt("price", doubt, other.filled[:1])]
    return []


def _holds_a_price(column: Column) -> bool:
    """In a sale, a price's box can be long with the former price and with words for screen readers."""
    is_named_so = _PRICE_NAME.search(column.css) and most(column.filled, looks_like_money)
    return column.is_money or bool(is_named_so and not column.has_unreadable_price)


def _is_a_bare_price(column: Column) -> bool:
    """A number without a currency sign, under a name or a heading that says what it is."""
    is_named_so = _PRICE_NAME.search(f"{column.select} {column.heading}") and not re.search(
        r"id$|class$", column.attribute or ""
    )
    return bool(is_named_so) and most(
        column.filled, lambda text: re.fullmatch(r"\D{0,8}\d[\d.,' ]*\D{0,8}", text)
    )


def _is_another_amount(column: Column) -> bool:
    """Such as a saving, the postage or the price of a kilogram, or a copy that is not shown."""
    named = f"{column.heading} {attribute(column.nodes[0], 'class')}"
    if _OTHER_AMOUNT.search(named) or most(column.nodes, is_hidden):
        return True
    return column.is_one_text and most(column.nodes, _is_labelled_otherwise) and not _PRICE_NAME.search(named)


def _is_labelled_otherwise(node: LexborNode) -> bool:
    """By its own words, or by those of a box that holds no other amount. "Incl. VAT" is no such label."""
    for box in (node, *islice(ancestors(node), 2)):
        text = box.text(separator=" ")
        if box is not node and re.sub(r"\D", "", text) != re.sub(r"\D", "", node.text()):
            return False
        if len(text.split()) < 12 and _OTHER_AMOUNT.search(
            re.sub(r"(?i)\b(inc|ink|free)\w*\W+\w+", "", text)
        ):
            return True
    return False


def _joined(columns: Sequence[Column]) -> list[Column]:
    """Rows on sale often show their price in another element than the rest do."""
    partial = [
        c
        for c in columns
        if c.readable < 1 and c.rank < 4 and not c.has_former_price and not _is_another_amount(c)
        if c.length < 20 or _PRICE_NAME.search(c.css)
    ]
    return [
        Column(
            f"{one.css}, {other.css}",
            None,
            4,
            tuple(a or b for a, b in zip(one.matches, other.matches, strict=True)),
            one.rows,
        )
        for one, other in combinations(sorted(partial, key=lambda column: column.rank)[:_MOST_JOINED], 2)
        if not any(a and b for a, b in zip(one.matches, other.matches, strict=True))
    ]


def _outlasts_a_sale(column: Column) -> bool:
    """The box around a struck-out price stays when the sale ends. The element beside that may not."""
    return bool(_PRICE_NAME.search(column.css)) and any(node.css_first("del") for node in column.nodes)


def _has_bare_price(node: LexborNode) -> bool:
    return bool(children(node) and looks_like_money(own_text(node)))


def _adds_cents(box: Column, inner: Column) -> bool:
    pairs = [
        (re.sub(r"\D", "", a), re.sub(r"\D", "", b))
        for a, b in zip(box.texts, inner.texts, strict=True)
        if a or b
    ]
    return most(pairs, lambda pair: pair[0][:-2] == pair[1]) and box.nests_with(inner)
