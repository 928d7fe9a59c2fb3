"""A price history as daily roll-ups, and as the points of a chart."""

from collections.abc import Sequence
from itertools import groupby
from typing import Literal, NamedTuple, Self

from scrapewatch import charts
from scrapewatch.tracker.rules.spans import DAY, HOUR, day_of

RAW_DAYS = 30

Point = tuple[float, int]
Range = Literal["30d", "1y", "all"]
Resolution = Literal["auto", "daily", "raw"]


class Day(NamedTuple):
    """A day's first, lowest, highest and last change, each with its time."""

    open_at: float
    open_cents: int
    min_at: float
    min_cents: int
    max_at: float
    max_cents: int
    close_at: float
    close_cents: int

    @classmethod
    def of(cls, points: Sequence[Point]) -> Self:
        by_price = sorted(points, key=lambda point: point[1])
        return cls(*min(points), *by_price[0], *by_price[-1], *max(points))

    @property
    def points(self) -> list[Point]:
        edges = {
            (self.open_at, self.open_cents),
            (self.min_at, self.min_cents),
            (self.max_at, self.max_cents),
            (self.close_at, self.close_cents),
        }
        return sorted(edges)


def start_of(span: Range, now: float) -> int:
    """On the hour, so that a chart that nothing has touched keeps its ETag for a while."""
    days = charts.RANGE_DAYS[span]
    return 0 if days is None else int((now - days * DAY) // HOUR + 1) * HOUR


def first_raw_day(resolution: Resolution, start: int, now: float) -> int:
    """Days before this one are read from the roll-ups."""
    return {"raw": day_of(start), "auto": day_of(now) - RAW_DAYS, "daily": day_of(now) + 2}[resolution]


def chart_points(points: Sequence[Point], start: int) -> list[tuple[int, int]]:
    in_range = charts.since([(int(at), cents) for at, cents in points], start)
    changes = [next(run) for _, run in groupby(in_range, key=lambda point: point[1])]
    return charts.downsample(changes)
