"""A move that could send an alert, and any steep fall, must be there a second time."""

from collections.abc import Iterator
from decimal import Decimal

from scrapewatch.diff.points import Point, points_of, price_names, steep_falls
from scrapewatch.gate.evidence import Doubt, Evidence, Patience
from scrapewatch.gate.groups import item
from scrapewatch.model.values import Row, is_number
from scrapewatch.sources.source import Source

_RISES, _FALLS = ("up", "at_or_above"), ("down", "lowest", "at_or_below")


def moves_to_confirm(source: Source, before: Row, after: Row) -> list[tuple[Point, Point]]:
    """Each value as it was and as it is now."""
    fields = source.all_fields
    wanted = {point.series for point in steep_falls(before, after, fields)}
    watched = [("at_or_below", "price")] if source.has_targets else []
    for rule in source.alerts:
        names = [rule.field, rule.stock_field] if rule.is_about_prices or rule.when == "undercut" else []
        names += [rule.stock_field] if rule.when in ("back_in_stock", "sold_out") else []
        names += [f"{outer}.{name}" for outer in rule.variant_lists(fields) for name in names]
        if rule.when == "changed":
            names = [*(rule.watched_fields or (*price_names(after, fields), rule.stock_field))]
        watched += [(rule.when if name.endswith(rule.field) else "", name) for name in names]
    names = [*price_names(after, fields), *(name for _, name in watched)]
    old = {point.series: point for point in points_of(before, names, fields)}
    moves = {}
    for new in points_of(after, names, fields):
        was = old.get(new.series)
        if not (was and isinstance(was.value, int | Decimal) and isinstance(new.value, int | Decimal)):
            continue
        unmoved_by = _RISES if new.value < was.value else _FALLS
        could_alert = any(name == new.field and when not in unmoved_by for when, name in watched)
        if was.value != new.value and (could_alert or new.series in wanted):
            moves[new.series] = was, new
    return list(moves.values())


def unconfirmed_moves(evidence: Evidence) -> Iterator[Doubt]:
    fields, denied, unsteady = evidence.source.all_fields, [], []
    for each in evidence.differences if evidence.second_reads else ():
        if each.key not in evidence.second_reads or not (each.before and each.after):
            continue
        if not (second := evidence.second_reads[each.key]):
            unsteady += [item(each.key)] if steep_falls(each.before, each.after, fields) else []
            continue
        for was, new in moves_to_confirm(evidence.source, each.before, each.after):
            again = {point.series: point.value for point in points_of(second, [new.field], fields)}.get(
                new.series
            )
            if again == was.value:
                denied.append(item(each.key))
            elif is_number(again) and is_number(new.value) and is_number(was.value):
                # A live price moves on between two reads. It is borne out if it stays nearer to the new value.
                unsteady += (
                    [item(each.key)]
                    if abs(Decimal(again) - new.value) > abs(Decimal(again) - was.value)
                    else []
                )
    if denied:
        reason = "a second read showed the old price or stock"
        yield Doubt("denied", denied[0], reason, Patience.UNTIL_PROVEN, (*denied,))
    if unsteady:
        yield Doubt("unsteady", unsteady[0], "a second read did not bear a new price out", also=(*unsteady,))
