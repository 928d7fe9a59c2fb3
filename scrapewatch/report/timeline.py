"""An item's past as its page shows it: series of values, and the stretches that a chart shades."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

from scrapewatch.charts import DAY, MAX_POINTS, RANGE_DAYS, SPARKLINE_DAYS, downsample, since, sparkline
from scrapewatch.diff.words import interleaved, is_long_text, is_text_edit
from scrapewatch.display import percentage
from scrapewatch.model.records import Item, Run, TrackedValue
from scrapewatch.model.runs import Check
from scrapewatch.model.values import is_number, percent_between

Stretch = dict[str, int | str | None]


@dataclass(frozen=True)
class Calendar:
    moments: Mapping[int, int]
    """When each run started, in Unix seconds."""
    until: int
    """When the source was last checked."""
    may_forget_after: int | None = None
    """An item that first came after this run may be an earlier one, of which the history has let go."""


def stretches(kinds: Iterable[tuple[int, str | None]]) -> list[Stretch]:
    """Each kind lasts from its moment until another begins; the last has no end. `None` is the normal state."""
    starts = [next(same) for _, same in groupby(kinds, lambda entry: entry[1])]
    ends = [start for start, _ in starts[1:]]
    return [
        {"from": start, "to": end, "kind": kind}
        for (start, kind), end in zip(starts, [*ends, None], strict=False)
        if kind and start != end
    ]


def unchecked_stretches(
    checks: Sequence[tuple[Run, Check]], allowed_seconds: int, until: int
) -> list[Stretch]:
    """From a failed check, or from when the next one was overdue, until the next good one."""
    kinds: list[tuple[int, str | None]] = []
    for (run, check), following in zip(checks, [*(run.moment for run, _ in checks[1:]), until], strict=True):
        kinds.append((run.moment, None if check.stored else "unchecked"))
        if following > (due := run.moment + allowed_seconds):
            kinds.append((due, "unchecked"))
    return stretches(kinds)


def in_one_currency(values: Sequence[TrackedValue]) -> Sequence[TrackedValue]:
    """The values since the currency last changed: earlier ones cannot be compared with them."""
    if len(values) < 2:
        return values
    priced = [place for place, each in enumerate(values) if each.value is not None]
    foreign = [place for place in priced if values[place].currency != values[priced[-1]].currency]
    return values[foreign[-1] + 1 :] if foreign else values


def known_since(values: Sequence[TrackedValue], first_run: int, calendar: Calendar) -> int | None:
    """When the values begin, unless they are sure to be all that the item ever had."""
    is_whole = values[0].run == first_run <= (calendar.may_forget_after or first_run)
    return None if is_whole else calendar.moments[values[0].run]


def past_of(item: Item, calendar: Calendar) -> dict[str, Any]:
    at = calendar.moments
    states = [(at[run], None if state == "seen" else state) for run, state in item.states]
    by_series = {name: list(values) for name, values in groupby(item.tracked, lambda each: each[:2])}
    charts = [
        _chart(item, in_one_currency(values), sold_out_by_run(item, field, variant), calendar)
        for (field, variant), values in by_series.items()
        if any(is_number(each.value) for each in values)
    ]
    texts = _edited_texts(item, at)
    return {
        "first_seen": at[item.first_run],
        "last_seen": item.last_seen and at[item.last_seen],
        "stretches": stretches(states) if states else [],
        "charts": sorted(charts, key=lambda chart: chart["field"] != "price"),
        "values": [
            (at[each.run], each.field, each.variant, each.value, each.currency, _step(earlier, each))
            for values in by_series.values()
            for earlier, each in pairwise([values[0], *values])
            if each.field not in texts
        ],
        "changes": [(at[change.run], *change[1:]) for change in item.changes if change.field not in texts],
        "texts": texts,
    }


def trend_of(past: Mapping[str, Any], until: int) -> str:
    """The sparkline of the item's first chart, unless that has lain flat."""
    if not past["charts"]:
        return ""
    points = past["charts"][0].get("points") or past["charts"][0]["ranges"]["30d"]
    has_moved = len(points) > 1 and points[-1][0] > until - SPARKLINE_DAYS * DAY
    return sparkline(points, until) if has_moved else ""


def _step(earlier: TrackedValue, later: TrackedValue) -> str:
    percent = earlier.currency == later.currency and percent_between(earlier.value, later.value)
    return percentage(percent) if percent else ""


def _edited_texts(item: Item, at: Mapping[int, int]) -> dict[str, dict[str, Any]]:
    """For each long text with several kept versions: their words, and when each was first seen, if known."""
    fields = {change.field for change in item.changes if is_text_edit(change.before, change.after)}
    fields |= {each.field for each in item.tracked if is_long_text(each.value) and not each.variant}
    texts = {}
    for field in sorted(fields):
        changes = [change for change in item.changes if change.field == field]
        seen = sorted(
            [(each.run, True, each.value or "") for each in item.tracked if each.field == field]
            + [(change.run, False, change.before or "") for change in changes]
            + [(change.run, True, change.after or "") for change in changes],
            key=lambda entry: entry[:2],
        )
        versions = [next(same) for _, same in groupby(seen, lambda entry: entry[2])]
        if len(versions) > 1:
            texts[field] = {
                "versions": [{"at": at[run], "is_start": is_start} for run, is_start, _ in versions],
                "words": interleaved([str(text) for _, _, text in versions]),
            }
    return texts


def sold_out_by_run(item: Item, field: str, variant: str = "") -> list[tuple[int, bool]]:
    """By run, whether it was sold out: from the tracked `in_stock` beside the field, or else from changes."""
    parent, dot, _ = field.rpartition(".")
    if tracked := [each for each in item.tracked if each[:2] == (f"{parent}{dot}in_stock", variant)]:
        return [(each.run, each.value is False) for each in tracked]
    flips = [(c.run, c.kind == "sold_out") for c in item.changes if c.kind in ("sold_out", "reopened")]
    sold_out_at_first = not flips[0][1] if flips else item.row.get("in_stock") is False
    return [] if variant else [(item.first_run, sold_out_at_first), *flips]


def _chart(
    item: Item, values: Sequence[TrackedValue], sold_out: list[tuple[int, bool]], calendar: Calendar
) -> dict[str, Any]:
    at = calendar.moments
    points = [(at[each.run], each.value) for each in values if is_number(each.value)]
    shaded = []
    if len(points) < len(values):
        shaded += stretches((at[each.run], None if is_number(each.value) else "blank") for each in values)
    if any(out for _, out in sold_out):
        shaded += stretches((at[run], "out" if out else None) for run, out in sold_out)
    chart = {
        "field": values[0].field,
        "variant": values[0].variant,
        "currency": next((each.currency for each in values if each.currency), None),
        "stretches": shaded,
        "lowest": min(points, key=lambda point: point[1], default=None),
        "known_since": known_since(values, item.first_run, calendar),
    }
    if len(points) <= MAX_POINTS:
        return chart | {"points": points}
    starts = {name: calendar.until - days * DAY if days else 0 for name, days in RANGE_DAYS.items()}
    return chart | {"ranges": {name: downsample(since(points, start)) for name, start in starts.items()}}
