"""What the shops can sell, and the shops that sell it. Nothing here depends on the date."""

from dataclasses import dataclass

from .seed import pick, roll


@dataclass(frozen=True, slots=True)
class Storefront:
    id: str
    name: str
    tagline: str
    sku_prefix: str
    title: str = "{name}"
    """How its lists name a product."""


STOREFRONTS = {
    "larch": Storefront("larch", "Larch & Loam", "Well-made things for slow mornings", "LL"),
    "depot": Storefront(
        "depot", "Hob Depot", "Kitchen and home, at trade prices", "HD", "{brand} {name} - {model}"
    ),
}
ABROAD = Storefront("abroad", "Herd & Haus", "Delivered from abroad", "HH", "{name}, {brand} {model}")
"""It has no pages, only a list of its prices."""


@dataclass(frozen=True, slots=True)
class Design:
    number: int
    name: str
    shape: str
    pounds: int
    sizes: tuple[str, ...]

    @property
    def slug(self) -> str:
        return self.name.lower().replace(" ", "-")

    @property
    def brand(self) -> str:
        return pick(("Fernwick", "Oakhollow", "Tidemark", "Kilnworks"), "brand", self.number)

    @property
    def model(self) -> str:
        return f"{self.brand[:2].upper()}{self.number + 10}{roll('model', self.number) % 90 + 10}"

    def gtin(self, size: int = 0) -> str:
        """An EAN-13 in the range that GS1 keeps for use inside a company, so it names no real product."""
        digits = f"2000417{self.number:03}{size:02}"
        weighted = sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(digits))
        return f"{digits}{-weighted % 10}"


_RANGES = {
    "kettle": {"Copper Kettle": 89, "Gooseneck Kettle": 64, "Whistling Kettle": 42, "Camp Kettle": 27},
    "mug": {"Speckled Mug": 16, "Enamel Mug": 13, "Harbour Mug": 18, "Spiced Cider Mug": 15},
    "lamp": {"Linen Table Lamp": 118, "Reading Lamp": 76, "Bedside Lamp": 54, "Storm Lamp": 47},
    "pan": {"Cast Iron Skillet": 45, "Carbon Steel Pan": 58, "Copper Saute Pan": 149, "Crepe Pan": 33},
    "plant": {"Terracotta Planter": 22, "Ribbed Planter": 29, "Herb Pot": 14, "Spring Bulb Pot": 19},
    "teapot": {"Stoneware Teapot": 48, "Glass Teapot": 36, "Iron Teapot": 72, "Blossom Teapot": 52},
    "bowl": {"Ramen Bowl": 21, "Mixing Bowl": 32, "Olive Wood Bowl": 44, "Harvest Bowl": 38},
    "bottle": {"Steel Flask": 31, "Oil Bottle": 17, "Bedside Carafe": 26, "Picnic Flask": 35},
    "clock": {"Station Clock": 95, "Kitchen Timer": 20, "Oak Wall Clock": 68, "Tide Clock": 59},
    "candle": {"Beeswax Candle": 14, "Cedar Candle": 24, "Fig Candle": 25, "Midwinter Candle": 28},
    "grinder": {"Coffee Grinder": 129, "Pepper Mill": 34, "Salt Mill": 30, "Nutmeg Mill": 23},
}
_SIZES = {
    "Cast Iron Skillet": ("20 cm", "26 cm", "30 cm"),
    "Terracotta Planter": ("Small", "Medium", "Large"),
    "Steel Flask": ("500 ml", "750 ml"),
    "Stoneware Teapot": ("2 cups", "6 cups"),
    "Mixing Bowl": ("2 litres", "4 litres"),
}
# One of each range in turn, so that a page shows many shapes.
_SHELF = [(shape, *list(names.items())[place]) for place in range(4) for shape, names in _RANGES.items()]

DESIGNS = tuple(
    Design(number, name, shape, pounds, _SIZES.get(name, ()))
    for number, (shape, name, pounds) in enumerate(_SHELF)
)
