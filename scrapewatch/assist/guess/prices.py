"""Which of a row's amounts is the one that a buyer pays."""

import re
from collections.abc import Sequence
from itertools import combinations

from selectolax.lexbor import LexborNode

from scrapewatch.assist.guess.chosen import Fields, best
from scrapewatch.assist.guess.columns import Column
from scrapewatch.assist.guess.result import Unsure, field_doubt
from scrapewatch.assist.guess.selectors import most
from scrapewatch.reading.elements import attribute, children, own_text
from scrapewatch.reading.page import is_hidden
from scrapewatch.values.prices import looks_like_money

_PRICE_NAME = re.compile(
    r"price(?!s)|preis|prix|precio|prezzo|pre[cç]o|prijs|pris\b|cena|цена|fiyat|cost", re.IGNORECASE
)
_OTHER_AMOUNT = re.compile(
    r"(?<![a-z])(sav(e|ings?)|shipping|delivery|versand\w*|postage|tax|vat|ex(cl)?|net(to)?|month(ly)?|instal+ments?|deposit"
    r"|points?|per|unit|off|member|club)(?![a-z])|/ ?(kg|l|m|mo|100)",
    re.IGNORECASE,
)
_REDUCED = re.compile(r"sale|special|new|now|final|offer|current|promo|reduced|discounted", re.IGNORECASE)
_MOST_JOINED = 8


def add_price(columns: Sequence[Column], fields: Fields) -> None:
    if "price" in fields.said:
        return
    amounts = [c for c in columns if not c.attribute and _holds_a_price(c)]
    free = [c for c in amounts if not fields.overlaps(c) and not any(_adds_cents(box, c) for box in amounts)]
    shown = [c for c in [*free, *_joined(free)] if c.coverage >= 0.4]
    # A price that has no element of its own shares one with the name.
    shared = [c for c in amounts if c.coverage >= 0.5 and most(c.nodes, _has_bare_price)]
    bare = [c for c in columns if c.coverage >= 0.5 and _is_a_bare_price(c)]
    for candidates in (shown, bare, shared):
        readable = [column for column in candidates if column.readable >= 0.4]
        if price := best(readable, lambda column: _doubt(column, free)):
            fields.add("price", price, type="price")
            fields.unsure += _doubts_about(price, free)
            return
    if any(column.coverage >= 0.5 for column in free):
        fields.unsure.append(
            field_doubt("price", "the rows show amounts, but none could be read as the price")
        )


def _doubt(column: Column, others: Sequence[Column]) -> tuple[object, ...]:
    return (
        _is_another_amount(column),
        -round(column.readable * 5),
        column.has_former_price or _is_undercut(column, others),
        -round(column.readable, 1),
        column.has_unreadable_price,
        not _outlasts_a_sale(column),
        not _PRICE_NAME.search(column.heading),
        not column.varies,
        round(column.length / 6),
        not _PRICE_NAME.search(column.css),
    )


def _doubts_about(price: Column, others: Sequence[Column]) -> list[Unsure]:
    example = price.filled[0]
    if price.readable < 0.85 * max([price.coverage, *(column.coverage for column in others)]):
        return [field_doubt("price", "some rows show an amount that `price` does not read")]
    if _is_undercut(price, others) or (_is_another_amount(price) and len(others) > 1):
        return [field_doubt("price", f"`price` ({example}) may not be what a buyer pays")]
    for other in others:
        is_as_good = _doubt(other, others)[:8] == _doubt(price, others)[:8] and not other.nests_with(price)
        is_named_alike = bool(_PRICE_NAME.search(other.css)) >= bool(_PRICE_NAME.search(price.css))
        if (
            is_as_good
            and is_named_alike
            and not most([*zip(price.amounts, other.amounts, strict=True)], _are_equal)
        ):
            return [
                field_doubt(
                    "price",
                    f"each row shows two prices, and {example} was taken, not {other.filled[0]}",
                    other.filled[:1],
                )
            ]
    return []


def _are_equal(pair: tuple[object, object]) -> bool:
    return pair[0] == pair[1]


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
    named = " ".join([column.heading, attribute(column.nodes[0], "class")])
    words = [re.sub(r"(?i)\b(inc|ink)\w*\W+\w+", "", text) for text in column.filled]
    is_labelled_so = (
        column.is_one_text and most(words, _OTHER_AMOUNT.search) and not _PRICE_NAME.search(named)
    )
    return bool(_OTHER_AMOUNT.search(named)) or is_labelled_so or most(column.nodes, is_hidden)


def _is_undercut(column: Column, others: Sequence[Column]) -> bool:
    """Whether some rows show a lower amount that is named as a reduced price."""
    reduced = (other for other in others if _REDUCED.search(other.css) and not _is_another_amount(other))
    return any(
        own and lower and own / 5 < lower < own
        for other in reduced
        for own, lower in zip(column.amounts, other.amounts, strict=True)
    )


def _joined(columns: Sequence[Column]) -> list[Column]:
    """Rows on sale often show their price in another element than the rest do."""
    partial = [
        c
        for c in columns
        if c.readable < 1 and c.rank < 4 and not c.has_former_price and not _is_another_amount(c)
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
