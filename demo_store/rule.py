"""The rule: what is on sale on any day, at what price, and how many are left. Tests' answer key."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from .goods import ABROAD, DESIGNS, STOREFRONTS, Design
from .seed import between, pick

CURRENCY = "GBP"
ALWAYS_LISTED = 36
"""The designs after these are seasonal: they come and go."""
SEASON_DAYS = 24
OFFER_DAYS = 4

# Percentages of a design's list price. The two never meet, so the start of an offer is always a change.
_REGULAR = (92, 95, 97, 100, 100, 100, 103, 106, 110)
_ON_OFFER = (68, 72, 75, 80, 84)


@dataclass(frozen=True, slots=True)
class Variant:
    sku: str
    gtin: str
    name: str
    price: Decimal
    stock: int

    @property
    def in_stock(self) -> bool:
        return self.stock > 0


@dataclass(frozen=True, slots=True)
class StoreProduct:
    """A product with variants has the SKU, GTIN, price and stock of its first."""

    sku: str
    gtin: str
    name: str
    title: str
    brand: str
    model: str
    path: str
    shape: str
    price: Decimal
    was: Decimal | None
    stock: int
    variants: tuple[Variant, ...]

    @property
    def in_stock(self) -> bool:
        return self.stock > 0

    @property
    def member_price(self) -> Decimal:
        return (self.price * Decimal("0.9")).quantize(Decimal("0.01"))


def catalogue(day: date, storefront: str = "larch") -> list[StoreProduct]:
    """Everything that the shop lists on that day, in the order of its pages."""
    today = day.toordinal()
    return [_product(design, today, storefront) for design in DESIGNS if _is_listed(design, today)]


def _is_listed(design: Design, today: int) -> bool:
    if design.number < ALWAYS_LISTED:
        return True
    season, day_of_season = divmod(today + 3 * design.number, SEASON_DAYS)
    return day_of_season < between(10, 15, "season", design.number, season)


def _product(design: Design, today: int, shop: str) -> StoreProduct:
    regular, offer = _regular_percent(design, today, shop), _offer_percent(design, today, shop)
    storefront = ABROAD if shop == ABROAD.id else STOREFRONTS[shop]
    sku = f"{storefront.sku_prefix}-{1001 + design.number}"
    variants = tuple(
        Variant(
            sku=f"{sku}-{size + 1}" if size else sku,
            gtin=design.gtin(size),
            name=name,
            price=_price(design, (offer or regular) + 30 * size),
            stock=_stock(today, shop, design.number, size),
        )
        for size, name in enumerate(design.sizes)
    )
    return StoreProduct(
        sku=sku,
        gtin=design.gtin(),
        name=design.name,
        title=storefront.title.format(name=design.name, brand=design.brand, model=design.model),
        brand=design.brand,
        model=design.model,
        path=f"/products/{design.slug}",
        shape=design.shape,
        price=_price(design, offer or regular),
        was=_price(design, regular) if offer else None,
        stock=_stock(today, shop, design.number, 0),
        variants=variants,
    )


def _regular_percent(design: Design, today: int, shop: str) -> int:
    holds_for = between(6, 16, "hold", shop, design.number)
    spell = (today + design.number) // holds_for
    return pick(_REGULAR, "price", shop, design.number, spell)


def _offer_percent(design: Design, today: int, shop: str) -> int | None:
    """Each day one product goes on offer, in a fixed rotation: no day is like the one before."""
    if design.number >= ALWAYS_LISTED:
        return None
    turn = 7 * design.number + between(0, ALWAYS_LISTED, "rotation", shop)
    round_, day_of_round = divmod(today + turn, ALWAYS_LISTED)
    return pick(_ON_OFFER, "offer", shop, design.number, round_) if day_of_round < OFFER_DAYS else None


def _price(design: Design, percent: int) -> Decimal:
    """Rounded as shops do, to end in .49 or .99."""
    pence = design.pounds * percent // 50 * 50 - 1
    return Decimal(pence).scaleb(-2)


def _stock(today: int, shop: str, number: int, size: int) -> int:
    """A delivery sells down day by day; a short one runs out before the next arrives."""
    item = (shop, number, size)
    every = between(14, 28, "deliveries", *item)
    delivery, days_since = divmod(today + 5 * number, every)
    lasts = every + between(-5, 6, "delivered", *item, delivery)
    return max(0, lasts - days_since) * between(1, 3, "sales", *item)
