"""How much a pack holds, as its name tells, and how packs of two sizes can be priced against each other."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import combinations, compress
from typing import Literal, NamedTuple

from scrapewatch.matching.attributes import PACK, Attributes, disagreement, read_attributes
from scrapewatch.matching.features import folded

Unit = Literal["piece", "kg", "litre"]

_UNITS: dict[str, Unit] = {"weight": "kg", "volume": "litre"}
_TIMES = re.compile(r"\d ?x ?\d|\d ?[a-z]{1,6} ?x ?\d")
# "40 filters", "x40" and "(40)" look like counts, but "No. 4 filters" is none.
_LIKE_A_COUNT = re.compile(r"\b(\d{1,4}) (?:[a-z]+ ){0,3}[a-z]{3,}s\b|\bx ?(\d{1,4})\b|\((\d{1,4})\)")


class Size(NamedTuple):
    attributes: Attributes
    """Its pack counts, weights, volumes and lengths."""
    is_multiplied: bool = False
    """As in "6 x 330 ml". In "80 bags, 250 g" the weight may be that of one or of all."""
    numbers: frozenset[str] = frozenset()
    """Those that may be a count in words that we do not know."""

    @property
    def is_stated(self) -> bool:
        return bool(self.attributes)

    @property
    def pieces(self) -> Decimal | None:
        counts = self._values(PACK)
        if len(counts) == 1 or (counts and self.is_multiplied):
            return math.prod(counts, start=Decimal(1)) or None
        return None

    def measure(self, kind: str) -> Decimal | None:
        """In kilos or litres, as written. A label may repeat it in other units, as in "454 g (1 lb)"."""
        values = self._values(kind)
        if values and max(values) <= min(values) * Decimal("1.03"):
            return values[0] / 1000 or None
        return None

    def total(self, kind: str) -> Decimal | None:
        """Of the whole pack."""
        measure = self.measure(kind)
        if PACK not in self.attributes or self.pieces == 1:
            return measure
        return measure * self.pieces if measure and self.pieces and self.is_multiplied else None

    def _values(self, kind: str) -> list[Decimal]:
        return [Decimal(str(each.value)) for each in self.attributes.get(kind, ())]


class Quantities(NamedTuple):
    unit: Unit | None
    """None where the packs are of one size."""
    amounts: list[Decimal | None]
    """How many units each pack holds. None for one that cannot be measured against the first."""


def size_in(name: str) -> Size:
    text = folded(name)
    attributes, rest = read_attributes(text)
    sizes = {kind: values for kind, values in attributes.items() if kind in (PACK, "length", *_UNITS)}
    numbers = frozenset(map("".join, _LIKE_A_COUNT.findall(rest)))
    return Size(sizes, bool(_TIMES.search(text)), numbers)


def quantities(sizes: Sequence[Size]) -> Quantities:
    """In the unit by which the most packs can be measured against the first."""
    first = sizes[0]
    is_alike = [_is_alike(first, size) for size in sizes]
    if not all(_is_alike(*pair) for pair in combinations(compress(sizes, is_alike), 2)):
        # The first says too little to tell which of the others it is like.
        is_alike = [size == first for size in sizes]
    choices = [Quantities(None, [Decimal(1) if alike else None for alike in is_alike])]
    if all(is_alike):
        return choices[0]
    if first.pieces:
        counts = [size.pieces if _has_like_pieces(first, size) else None for size in sizes]
        choices.append(Quantities("piece", counts))
    for kind, unit in _UNITS.items():
        if first.total(kind):
            choices.append(Quantities(unit, [size.total(kind) for size in sizes]))
    for _, amounts in choices:
        amounts[:] = [
            amounts[0] if alike else amount for amount, alike in zip(amounts, is_alike, strict=True)
        ]
    return min(choices, key=lambda choice: choice.amounts.count(None))


def _is_alike(one: Size, other: Size) -> bool:
    """Only one need state a volume or a length, which may be a kettle's. A count or a weight is the pack's."""
    counts = [{each.value for each in size.attributes.get(PACK, ())} - {1} for size in (one, other)]
    if counts[0] != counts[1] or disagreement(one.attributes, other.attributes):
        return False
    if any(counts):
        return True
    if ("weight" in one.attributes) != ("weight" in other.attributes):
        return False
    return not (one.numbers - other.numbers and other.numbers - one.numbers)


def _has_like_pieces(one: Size, other: Size) -> bool:
    """Cans of 330 ml and of 500 ml are not alike. The bags of "80 bags, 250 g" and "160 bags, 500 g" are."""
    for kind in _UNITS:
        ours, theirs = one.measure(kind), other.measure(kind)
        if ours and theirs and disagreement({kind: one.attributes[kind]}, other.attributes):
            if one.is_multiplied or other.is_multiplied or not (one.pieces and other.pieces):
                return False
            return abs(ours * other.pieces / (theirs * one.pieces) - 1) < Decimal("0.03")
    return not disagreement({"length": one.attributes.get("length", ())}, other.attributes)
