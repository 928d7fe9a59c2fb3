"""One verdict on whether the walk is whole. Until it is, no item counts as removed."""

from collections.abc import Iterator
from typing import NamedTuple

from scrapewatch.formats import format_of
from scrapewatch.gate.evidence import FEW, THIRD_RUN, Doubt, Evidence, Patience
from scrapewatch.gate.groups import ARRIVED, MISSING, Group
from scrapewatch.gate.item_pages import label_of
from scrapewatch.gate.objections import fall_in_rows
from scrapewatch.gate.pages import SECONDS_AN_HOUR
from scrapewatch.model.wording import counted

_MANY = 10


class Sign(NamedTuple):
    name: str
    reason: str
    patience: Patience = THIRD_RUN


def whole_walk(evidence: Evidence) -> Iterator[Doubt]:
    if not evidence.sizes[MISSING]:
        return
    signs = [Sign("gap", gap, Patience.UNTIL_ACCEPTED) for gap in evidence.gaps]
    signs += [*_in_the_counts(evidence), *_in_the_pages(evidence)]
    if evidence.coverage.shortfall != 0:
        signs += _in_the_ending(evidence)
    if signs:
        gravest, names = max(signs, key=lambda sign: sign.patience), tuple(sign.name for sign in signs)
        also = (ARRIVED,) if "turnover" in names else _strangers(evidence)
        yield Doubt("missing", MISSING, gravest.reason, gravest.patience, also, names)


def _in_the_counts(evidence: Evidence) -> Iterator[Sign]:
    sizes, rows, shortfall = evidence.sizes, evidence.coverage.rows, evidence.coverage.shortfall
    missing, known = sizes[MISSING], rows - sizes[ARRIVED] + sizes[MISSING]
    if min(missing, rows) > _MANY and missing > evidence.source.expect.max_turnover.of(known):
        yield Sign("turnover", f"{missing:,} of {known:,} items gave way to others")
        if _are_renumbered(evidence):
            reason = f"{missing:,} items are under other keys; check `key`, or set `expect.max_turnover`"
            yield Sign("other keys", reason, evidence.unless_accepted("other keys"))
    # The items that arrive on later nights must not make up for a fall.
    lost = max(missing - sizes[ARRIVED], sizes[Group("still missing")])
    if fall := fall_in_rows(evidence.source, rows + lost, rows):
        yield Sign("fall", fall, Patience.AT_ONCE if shortfall == 0 else THIRD_RUN)
    # A total that is always a little too high has shown that it means nothing.
    if shortfall and shortfall > max((evidence.before and evidence.before.shortfall) or 0, 0):
        reason = f"the site states {counted(rows + shortfall, 'row')} but we found {rows:,}"
        yield Sign("total", reason, evidence.unless_accepted("total", Patience.UNTIL_PROVEN))


def _are_renumbered(evidence: Evidence) -> bool:
    left = {label_of(each.before) for each in evidence.differences if each.before and not each.after}
    came = {label_of(each.after) for each in evidence.differences if each.after and not each.before}
    return len(left & came) > evidence.sizes[MISSING] / 2


def _in_the_pages(evidence: Evidence) -> Iterator[Sign]:
    is_unmarked = not format_of(evidence.source).has_end_mark
    has_new_losses = evidence.sizes[MISSING] > evidence.sizes[Group("still missing")]
    for position, place in evidence.places.items():
        now, last, following = place.visit, place.last_visit, evidence.places.get(position + 1)
        if is_unmarked and last and len(last.tail) > 1 and place.rows <= place.last_rows - len(last.tail):
            lost = sum(each.key in last.tail and not each.after for each in evidence.differences)
            if lost == len(last.tail):
                yield Sign("tail", f"{place.url} has lost its last rows, so it may be cut short")
        # An item that moves between pages of different ages is on neither.
        apart = abs(following.visit.age - now.age) if now and following and following.visit else 0
        if has_new_losses and apart > SECONDS_AN_HOUR:
            hours = round(apart / SECONDS_AN_HOUR)
            reason = f"items are missing, and {place.url} and the next page were made {hours:,} h apart"
            yield Sign("ages", reason, Patience.SECOND_RUN)


def _in_the_ending(evidence: Evidence) -> Iterator[Sign]:
    now, before = evidence.coverage, evidence.before
    for position, rows in evidence.last_places.items():
        if not rows or evidence.sizes[Group("missing", position)] < rows:
            continue
        if position not in evidence.places and position - 1 in evidence.last_places:
            yield Sign("last page", f"the walk ended sooner than last time, without {counted(rows, 'item')}")
        elif rows > FEW and evidence.source.expect.max_turnover.of(rows) < rows:
            patience = THIRD_RUN if _strangers(evidence) else Patience.AT_ONCE
            yield Sign("page", f"all {rows:,} items of one page are missing", patience)
    for ending in evidence.endings:
        sizes = ending.page_sizes
        is_full = len(sizes) > 1 and sizes[-1] == max(sizes)
        if before and ending.is_inferred and (is_full or now.rows == before.rows):
            advice = "set `expect.total`, or page by value with `[pages.cursor]`"
            reason = f"the walk ended because {ending.reason}, and more rows may lie beyond; {advice}"
            patience = Patience.UNTIL_PROVEN if ending.is_error else THIRD_RUN
            yield Sign(ending.way, reason, evidence.unless_accepted(ending.way, patience))
    if before and before.ways and now.ways != before.ways and now.rows and before.rows:
        reason = f"the walk ended in another way than last time: {evidence.endings[-1].reason}"
        yield Sign("ending", reason, Patience.SECOND_RUN)


def _strangers(evidence: Evidence) -> tuple[Group, ...]:
    """The rows of each page that has lost all its items to unknown ones: it may be another page altogether."""
    return tuple(
        Group("arrived", position)
        for position, place in evidence.places.items()
        if evidence.sizes[Group("arrived", position)] == place.rows > 0
        and evidence.sizes[Group("missing", position)] == evidence.last_places.get(position)
    )
