"""Which moves of price and stock must be read a second time, because they could send an alert."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from scrapewatch.diff.points import points_of, price_names, steep_falls
from scrapewatch.model.values import Row
from scrapewatch.sources.source import Source

_ON_A_RISE = ("up", "at_or_above")
_ON_A_FALL = ("down", "lowest", "at_or_below")


class Move(NamedTuple):
    """Stock counts as a number: 1 or 0."""

    series: tuple[str, str]
    old: Decimal
    new: Decimal
    is_steep: bool

    @property
    def size(self) -> Decimal:
        return abs(self.new - self.old) / max(abs(self.new), abs(self.old))


def moves_to_confirm(source: Source, before: Row, after: Row) -> list[Move]:
    """Those that a rule watches, in their direction, and any fall of 90% or more."""
    prices = price_names(after, source.all_fields)
    steep = {point.series for point in steep_falls(before, after, source.all_fields)}
    watched = list(_watched(source, prices))
    if not steep and not watched:
        return []
    names = [*prices, *(name for name, _ in watched)]
    earlier, moves = numbers_in(source, before, names), []
    for series, new in numbers_in(source, after, names).items():
        old = earlier.get(series, new)
        other_way = _ON_A_RISE if new < old else _ON_A_FALL
        could_alert = any(name == series[0] and when not in other_way for name, when in watched)
        if new != old and (could_alert or series in steep):
            moves.append(Move(series, old, new, series in steep))
    return moves


def numbers_in(source: Source, row: Row, names: Sequence[str]) -> dict[tuple[str, str], Decimal]:
    points = points_of(row, names, source.all_fields)
    return {point.series: Decimal(point.value) for point in points if isinstance(point.value, int | Decimal)}


def _watched(source: Source, prices: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each field that a rule reads, with the rule's `when` if that can choose a direction."""
    if source.has_targets:
        yield from (("price", "at_or_below"), ("in_stock", ""))
    for rule in source.alerts:
        if rule.when == "changed":
            yield from ((name, "") for name in rule.watched_fields or (*prices, rule.stock_field))
        for prefix in ("", *(f"{outer}." for outer in rule.variant_lists(source.all_fields))):
            is_about_prices = rule.is_about_prices or rule.when == "undercut"
            if is_about_prices:
                yield prefix + rule.field, rule.when
            # A price rule is silent while the item is sold out, so a restock can fire it.
            if is_about_prices or rule.when in ("back_in_stock", "sold_out"):
                yield prefix + rule.stock_field, ""
