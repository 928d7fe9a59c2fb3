"""Which of a source's fields say what a product is and costs. They are known by their usual names."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Self

from scrapewatch.matching import Description
from scrapewatch.model.errors import UnreadableValueError
from scrapewatch.model.urls import is_web_url
from scrapewatch.model.values import Money, Row, currency_column, is_number
from scrapewatch.sources.shape import Shape
from scrapewatch.values.prices import looks_like_money, read_price

SHIPPING = "shipping"
_FREE = re.compile(
    r"\b(free|gratis|gratuite?|kostenlos|\w*kostenfrei)\b(?!.*\b(with|for|if|on)\b)", re.IGNORECASE
)
_ONE_AMOUNT = re.compile(r"\D*(\d+(?:[.,]\d+)?)\D*")
_CONDITION = re.compile(r"\b(over|above|from|orders?|ab|dès)\b", re.IGNORECASE)
_VARIANT_FIELDS = ("variant", "colour", "color", "capacity", "size")


@dataclass(frozen=True)
class OfferColumns:
    """A field that the source lacks has the empty name."""

    name: str
    brand: str
    model: str
    gtin: str
    price: str
    url: str

    @classmethod
    def of(cls, shape: Shape) -> Self:
        def first(*names: str, kind: str = "") -> str:
            of_kind = [
                name for name, its_kind in shape.columns.items() if its_kind == kind and name != SHIPPING
            ]
            return next((name for name in (*names, *of_kind) if name in shape.columns), "")

        return cls(
            name=shape.label or first("product", "product_name"),
            brand=first("brand", "vendor", "manufacturer"),
            model=first("model", "mpn"),
            gtin=first("gtin", "gtin13", "ean", "upc", "barcode", "isbn"),
            price=first("price", kind="price"),
            url=first("url", "link", kind="url"),
        )

    def description(self, row: Row) -> Description:
        name = _text(row, self.name)
        for field in _VARIANT_FIELDS:
            # Shopify calls the only variant of a product "Default Title".
            if (value := _text(row, field)) not in ("", "Default Title") and f" {value} " not in f" {name} ":
                name += f", size {value}" if field == "size" else f", {value}"
        return Description(name, *(_text(row, field) for field in (self.brand, self.model, self.gtin)))

    def money(self, row: Row) -> Money | None:
        """Shops write 0 for a price that they do not tell."""
        amount, currency = row.get(self.price), _text(row, currency_column(self.price))
        return Money(Decimal(amount), currency or None) if is_number(amount) and amount > 0 else None

    def in_stock(self, row: Row) -> bool | None:
        stock = row.get("in_stock")
        return stock > 0 if isinstance(stock, int | Decimal) else None

    def link(self, row: Row) -> str | None:
        url = _text(row, self.url)
        return url if is_web_url(url) else None


def delivery_of(row: Row) -> Money | None:
    """The item's own cost of delivery. "Free over £50" and "2 days" name none."""
    value, text = row.get(SHIPPING), _text(row, SHIPPING)
    if is_number(value):
        return Money(Decimal(value), _text(row, currency_column(SHIPPING)) or None) if value >= 0 else None
    if _FREE.search(text):
        return None if re.search(r"\d", text) else Money(Decimal(0))
    amount = _ONE_AMOUNT.fullmatch(text)
    if not amount or _CONDITION.search(text) or not (amount[1] == text or looks_like_money(text)):
        return None
    try:
        # Its sign is left out: "$" alone does not say which dollar the shop means.
        return Money(read_price(amount[1]).amount)
    except UnreadableValueError:
        return None


def _text(row: Row, field: str) -> str:
    value = row.get(field)
    return " ".join(str(value).split()) if isinstance(value, str) or is_number(value) else ""
