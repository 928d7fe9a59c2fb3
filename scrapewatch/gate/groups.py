"""Faults come in groups. Each of tonight's differences belongs to a few, by page, field, value and direction."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Literal, NamedTuple

from msgspec import Struct

from scrapewatch.diff.points import STEEP_FALL, points_of, price_names
from scrapewatch.model.doubts import DoubtedItem
from scrapewatch.model.values import Row, Value, currency_column, is_number, to_json
from scrapewatch.sources.fields import FieldSpec
from scrapewatch.values.stock import read_stock

_STOCK = re.compile(r"(?P<no>sold_?out|out_of_stock|unavailable)|stock|availab")
LABELS = ("name", "title")
_MOST_GROUPS = 100_000
_LONGEST_VALUE = 200
ZERO, RESCALED = "became zero", "moved their decimal point"
_STEEP_RISE = 10
_MISPLACED_POINT = {Decimal(10) ** power for power in (-3, -2, 2, 3)}

_Presence = Literal["any", "item", "missing", "still missing", "arrived", "undone"]
Trait = _Presence | Literal["value", "unpriced", "currency", "move", "steep", "renamed", "recoded"]


class Group(NamedTuple):
    trait: Trait
    place: int | None = None
    """None for the whole source."""
    field: str = ""
    value: str = ""


MISSING, ARRIVED = Group("missing"), Group("arrived")


def item(key: str) -> Group:
    return Group("item", value=key)


class Difference(Struct, gc=False):
    """One item that is not as the history has it."""

    key: str
    before: Row | None
    """None if it has arrived."""
    after: Row | None
    """None if it is missing."""
    groups: tuple[Group, ...]
    digest: str = ""
    earlier: DoubtedItem | None = None
    """If the last run left it in doubt."""


def groups_of(traits: Iterable[Group], place: int | None, is_listed: bool) -> tuple[Group, ...]:
    """Each trait groups items across the source, and within their place. A missing item's is where it last was."""
    everywhere = dict.fromkeys([*([Group("any")] if is_listed else []), *traits])
    return (*everywhere, *(group._replace(place=place) for group in everywhere if place is not None))


def traits_of(
    before: Row, after: Row, changed: Collection[str], fields: Mapping[str, FieldSpec]
) -> Iterator[Group]:
    names = price_names(after, fields)
    currencies = set(map(currency_column, names))
    is_sold_out = any(in_stock(name, value) is False for name, value in after.items())
    for name in changed:
        if is_sold_out and name in names and after[name] is None:
            yield Group("unpriced", None, name)
        if name not in currencies and len(value := to_json(after.get(name))) <= _LONGEST_VALUE:
            yield Group("value", None, name, value)
    replaced = {name for name in changed if before.get(name) and after.get(name)}
    if replaced & {*LABELS}:
        yield Group("recoded" if replaced & {"sku", "gtin"} else "renamed")
    old = {point.series: point for point in points_of(before, names, fields)}
    for point in points_of(after, names, fields):
        earlier = old.get(point.series)
        if not earlier or not {point.field.partition(".")[0], currency_column(point.field)} & {*changed}:
            continue
        if earlier.currency != point.currency and earlier.currency and point.currency:
            yield Group("currency", None, point.field, str(point.currency))
        elif is_number(earlier.value) and is_number(point.value) and earlier.value != point.value:
            yield Group("move", None, point.field, "fell" if point.value < earlier.value else "rose")
            if earlier.value > 0 and (how := _steepness(Decimal(point.value) / earlier.value)):
                yield Group("steep", None, point.field, how)


def _steepness(ratio: Decimal) -> str | None:
    if not ratio or ratio in _MISPLACED_POINT:
        return RESCALED if ratio else ZERO
    if ratio <= 1 - STEEP_FALL:
        return "fell by 90% or more"
    return "rose tenfold or more" if ratio >= _STEEP_RISE else None


def count_groups(differences: Iterable[Difference]) -> Counter[Group]:
    sizes: Counter[Group] = Counter()
    for difference in differences:
        sizes.update(difference.groups)
        if len(sizes) > _MOST_GROUPS:
            # Most new values are an item's own, and memory must stay flat.
            sizes = Counter({group: size for group, size in sizes.items() if size > 1 or not group.field})
    return sizes


def in_stock(name: str, value: Value) -> bool | None:
    if not (found := _STOCK.search(name.lower())):
        return None
    if isinstance(value, str):
        return read_stock(value)
    return bool(value) != bool(found["no"]) if isinstance(value, int) else None
