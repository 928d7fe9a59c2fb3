"""Checks on groups of values that changed together."""

from collections.abc import Iterable, Iterator
from decimal import Decimal

from scrapewatch.gate.evidence import FEW, THIRD_RUN, Doubt, Evidence, Patience, SecondRead
from scrapewatch.gate.groups import MISSING, RESCALED, ZERO, Group, Trait, item
from scrapewatch.gate.objections import may_vanish
from scrapewatch.model.values import Value, from_json, is_number
from scrapewatch.model.wording import clipped
from scrapewatch.values.stock import read_stock

_NEARLY_ALL = 0.8
_A_GOOD_PART = 0.25
_MOST_VALUES = 20


def shared_values(evidence: Evidence) -> Iterator[Doubt]:
    """A service that is down gives all its items one value: sold out, nothing, or a placeholder."""
    candidates = [group for group in _widest_first(evidence, "value") if evidence.sizes[group] >= FEW - 1]
    for name, text in list(dict.fromkeys((group.field, group.value) for group in candidates))[:_MOST_VALUES]:
        groups = [group for group in candidates if (group.field, group.value) == (name, text)]
        if _is_telling(evidence, name, text):
            yield from _most_telling(_shared_value(evidence, groups, name, text))


def _shared_value(evidence: Evidence, groups: list[Group], name: str, text: str) -> Iterator[Doubt]:
    value = from_json(text)
    having, trouble = evidence.having(name, value), f"shared {name} {text if _is_default(value) else ''}"
    for group in groups:
        size, rows, where = evidence.sizes[group], evidence.rows_in(group), evidence.where(group)
        others = rows - (having.total() if group.place is None else having[group.place])
        reason, patience = f"`{name}` became {clipped(text)} in {size:,} items{where}", Patience.AT_ONCE
        advice = "or set `optional = true` on the field"
        if value is None and size == evidence.sizes[Group("unpriced", group.place, name)]:
            continue
        if value is None and size > max(FEW, rows // 2):
            reason = f"`{name}` has no value{where}, where {size:,} of its rows had one; check its selector, {advice}"
            patience = Patience.UNTIL_ACCEPTED
        elif group.place is None and size > FEW and not others and _is_reworded(evidence, name):
            reason = f"the `pattern` of `{name}` matches no row, and matched {size:,}; check it, {advice}"
            patience = evidence.unless_accepted(trouble)
        elif not others and (size > FEW or rows / 3 <= size < evidence.coverage.rows / 2):
            patience = THIRD_RUN
        elif size <= FEW or size < (size + others) * _A_GOOD_PART:
            continue
        elif size >= max((size + others) * _NEARLY_ALL, rows / 2):
            # A few other values show that the service answers.
            patience = Patience.SECOND_RUN
        yield Doubt(trouble, group, reason, patience, _arrivals(group))


def _is_default(value: Value) -> bool:
    """Whether it is one that a service falls back on."""
    return value is True or not value or (isinstance(value, str) and read_stock(value) is not None)


def _is_telling(evidence: Evidence, name: str, text: str) -> bool:
    """Items that shared a value before, such as a delivery day, are likely to share the next one too."""
    value, group = from_json(text), Group("value", None, name, text)
    if _is_default(value):
        return value not in (None, []) or not may_vanish(evidence.source, name)
    rows = (each.before for each in evidence.differences if each.before and group in each.groups)
    earlier = {str(row.get(name)): row.get(name) for row in rows}
    numbers = [Decimal(each) for each in earlier.values() if is_number(each)]
    # So are rivals' prices that lie within a tenth of each other, if the new one is near them.
    if numbers and is_number(value) and max(numbers) * 10 <= min(numbers) * 11:
        return len(earlier) > 2 and abs(value - max(numbers)) * 5 > max(numbers)
    return len(earlier) > 2


def _is_reworded(evidence: Evidence, name: str) -> bool:
    """A shop that rewords "In stock" has not sold out."""
    before = evidence.before
    was_usual = before and before.matched.get(name, 0) > before.rows / 2
    if not was_usual or evidence.coverage.matched.get(name) or may_vanish(evidence.source, name):
        return False
    return read_stock(evidence.read_as_text(name)) is not False


def new_currencies(evidence: Evidence) -> Iterator[Doubt]:
    """A shop that takes us for a visitor from abroad shows other prices, but has changed none."""
    doubts = []
    for group in _widest_first(evidence, "currency"):
        least = max(min(2, evidence.coverage.rows), evidence.rows_in(group) / 2)
        if (size := evidence.sizes[group]) > FEW or size >= least:
            reason = f"{size:,} prices{evidence.where(group)} are now in {group.value}"
            doubts.append(Doubt(f"currency {group.value}", group, reason, also=_arrivals(group)))
    return _most_telling(doubts)


def steep_moves(evidence: Evidence) -> Iterator[Doubt]:
    """While a shop's price service is down, a second fetch shows the same zeros."""
    rows, steep = evidence.coverage.rows, _widest_first(evidence, "steep")
    for group in (group for group in steep if group.place is None):
        size, trouble = evidence.sizes[group], f"{group.field} {group.value}"
        reason = f"{size:,} of {rows:,} prices {group.value}"
        if size > max(FEW, rows / 2) and group.value in (ZERO, RESCALED):
            reason += "; check the site, the selector and `locale`"
            yield Doubt(trouble, group, reason, Patience.UNTIL_ACCEPTED, _arrivals(group))
        else:
            patience = THIRD_RUN if size > 2 or group.value == ZERO else Patience.AT_ONCE
            pages = [each for each in steep if each.place is not None and each[2:] == group[2:]]
            also = tuple(Group("arrived", each.place) for each in pages if evidence.sizes[each] > 2)
            yield Doubt(trouble, group, reason, patience, also)


def moves_in_step(evidence: Evidence) -> Iterator[Doubt]:
    """A sale looks like this, and so does a list of guest prices. Only a contradiction stops it."""
    doubts = []
    for group in _widest_first(evidence, "move"):
        size, share = evidence.sizes[group], _A_GOOD_PART if group.place is None else 0.5
        if size > FEW and size >= evidence.rows_in(group) * share:
            reason = f"{size:,} prices{evidence.where(group)} {group.value} at once"
            doubts.append(Doubt(f"in step {group.value}", group, reason, Patience.AT_ONCE, _arrivals(group)))
    return _most_telling(doubts)


def new_names(evidence: Evidence) -> Iterator[Doubt]:
    """A site can answer in another language for a night, or with another article at a product's address."""
    size, rows = evidence.sizes[Group("renamed")], evidence.coverage.rows
    if size > FEW and size >= rows * _NEARLY_ALL:
        yield Doubt("renamed", Group("renamed"), f"{size:,} of {rows:,} items have other names")
    if evidence.sizes[Group("recoded")] and not evidence.source.plan.finds_items:
        yield Doubt("another article", Group("recoded"), "a page shows a product of another name and code")


def undone_changes(evidence: Evidence) -> Iterator[Doubt]:
    """An old copy of a page need not say how old it is."""
    for group in _widest_first(evidence, "undone"):
        if group.place is not None and 1 < (size := evidence.sizes[group]) <= evidence.rows_in(group) / 2:
            reason = f"{size:,} items{evidence.where(group)} are back as they were a few days ago"
            yield Doubt("undone", group, reason, Patience.AT_ONCE, (Group("any", group.place), MISSING))


def unconfirmed_moves(evidence: Evidence) -> Iterator[Doubt]:
    for result in SecondRead:
        if items := [item(key) for key, each in evidence.second_reads.items() if each is result]:
            patience = Patience.UNTIL_PROVEN if result is SecondRead.DENIED else THIRD_RUN
            yield Doubt(result.name, items[0], result, patience, (*items,))


def _widest_first(evidence: Evidence, trait: Trait) -> list[Group]:
    groups = [group for group in evidence.sizes if group.trait == trait]
    return sorted(groups, key=lambda group: (group.place is not None, -evidence.sizes[group]))


def _most_telling(doubts: Iterable[Doubt]) -> Iterator[Doubt]:
    """A doubt about the whole source stands for those about its pages, unless they ask for more patience."""
    whole: dict[Group, Doubt] = {}
    for doubt in doubts:
        wider = whole.get(doubt.group._replace(place=None))
        if not wider or wider.patience < doubt.patience:
            whole[doubt.group] = doubt
            yield doubt


def _arrivals(group: Group) -> tuple[Group, ...]:
    """The group of this page's new items. They are doubted too, having no old value to go by."""
    return (Group("arrived", group.place),)
