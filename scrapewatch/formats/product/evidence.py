"""What one part of a page says about its product, and what we conclude from all of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

Origin = Literal[
    "recipe", "feed", "json-ld", "microdata", "opengraph", "embedded-json", "visible", "url", "domain"
]
PriceKind = Literal["plain", "net", "restricted", "used"]
"""Anyone's price for a new item; one before tax; one for members or in bulk; one for a used item."""


@dataclass(frozen=True, slots=True)
class Product:
    """None means unknown. A GTIN has a valid check digit, and keeps the length that the shop gave it."""

    name: str | None = None
    price: Decimal | None = None
    currency: str | None = None
    in_stock: bool | None = None
    sku: str | None = None
    gtin: str | None = None
    brand: str | None = None
    model: str | None = None
    origins: Mapping[str, Origin] = field(default_factory=dict)
    """For each known value, where it came from."""


@dataclass(frozen=True, slots=True)
class StatedOffer:
    """One way to buy the product, such as one size of it."""

    price: Decimal | None = None
    currency: str | None = None
    in_stock: bool | None = None
    sku: str | None = None
    gtin: str | None = None
    asked_for: bool = False
    """The page's URL names this variant."""
    opens_range: bool = False
    """Its price is only the lowest of several."""
    may_be_cents: bool = False
    """Its price counts only if something else on the page agrees."""
    kind: PriceKind = "plain"


@dataclass(frozen=True, slots=True)
class Reading:
    origin: Origin
    name: str | None = None
    currency: str | None = None
    in_stock: bool | None = None
    sku: str | None = None
    gtin: str | None = None
    brand: str | None = None
    model: str | None = None
    offers: tuple[StatedOffer, ...] = ()
    is_used: bool = False
    """The product itself is second-hand, so that its used offers are its own."""

    @property
    def variants_asked_for(self) -> list[StatedOffer]:
        """The offers of the variant that the URL names. What all offers match names none of them."""
        chosen = [offer for offer in self.offers if offer.asked_for]
        return chosen if len(chosen) < len(self.offers) else []

    @property
    def is_schema(self) -> bool:
        return self.origin in ("json-ld", "microdata")
