"""An item's own page is served by other code than the listing, so it can confirm or contradict a change."""

from dataclasses import dataclass
from decimal import Decimal

from scrapewatch.gate.groups import LABELS, Difference, in_stock
from scrapewatch.model.urls import is_web_url
from scrapewatch.model.values import Row, currency_column


@dataclass(frozen=True)
class ItemPageFacts:
    """None means that the page does not say."""

    is_gone: bool = False
    """It answered 404 or 410, or led to a page about something else."""
    price: Decimal | None = None
    currency: str | None = None
    in_stock: bool | None = None


def label_of(row: Row) -> str:
    """Its name, or else its longest text that is no link."""
    texts = [value for value in row.values() if isinstance(value, str) and not is_web_url(value)]
    return next((str(row[name]) for name in LABELS if row.get(name)), max(texts, key=len, default=""))


def agrees(difference: Difference, page: ItemPageFacts, field: str = "") -> bool | None:
    """True if the page bears the difference out, in `field` if that is named. False if it shows the item as it was."""
    before, after = difference.before, difference.after
    if after is None:
        # Many shops keep the page of an item that they no longer sell.
        is_for_sale = page.in_stock or (page.price is not None and page.in_stock is None)
        return True if page.is_gone else False if is_for_sale else None
    if before is None or page.is_gone:
        return None
    prices = [name for name in after if currency_column(name) in after]
    answers = {name: _stock_agrees(name, before, after, page) for name in after}
    if prices:
        name = "price" if "price" in prices else prices[0]
        answers[name] = _price_agrees(name, before, after, page)
        field = field or (name if before.get(name) != after[name] else "")
    if False in answers.values():
        return False
    return answers.get(field) if field else any(answers.values()) or None


def _price_agrees(name: str, before: Row, after: Row, page: ItemPageFacts) -> bool | None:
    def shows(row: Row) -> bool:
        currency = row.get(currency_column(name))
        if row.get(name) is None:
            return page.price is None and page.in_stock is False
        return row[name] == page.price and (currency == page.currency or None in (currency, page.currency))

    return shows(after) if shows(before) != shows(after) else None


def _stock_agrees(name: str, before: Row, after: Row, page: ItemPageFacts) -> bool | None:
    old, new = in_stock(name, before.get(name)), in_stock(name, after[name])
    return None if old == new or None in (new, page.in_stock) else new == page.in_stock
