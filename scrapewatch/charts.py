"""The arithmetic of charts: which points to keep, and where a step line runs."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from typing import TypeVar

MAX_POINTS = 500
DAY = 86_400
SPARKLINE_DAYS = 30
RANGE_DAYS = {"30d": 30, "1y": 365, "all": None}

Number = TypeVar("Number", bound=int | float | Decimal)


def since(points: Sequence[tuple[int, Number]], start: int) -> list[tuple[int, Number]]:
    """The points from `start` on. A value holds until the next, so the one then in force opens the list."""
    in_force = [(start, value) for moment, value in points if moment <= start]
    return in_force[-1:] + [point for point in points if point[0] > start]


def downsample(points: Sequence[tuple[int, Number]], limit: int = MAX_POINTS) -> list[tuple[int, Number]]:
    """At most `limit` (4 or more) of the points, among them the first, last, lowest and highest."""
    if len(points) <= limit:
        return list(points)
    plane = [(float(moment), float(value)) for moment, value in points]
    values = [value for _, value in points]
    extremes = {values.index(min(values)), values.index(max(values))}
    return [points[index] for index in sorted(_largest_triangles(plane, limit - 2) | extremes)]


def _largest_triangles(plane: Sequence[tuple[float, float]], count: int) -> set[int]:
    """Steinarsson's LTTB: from each bucket, the point furthest off the line between its neighbours."""
    last, inner = len(plane) - 1, count - 2
    edges = [1 + (last - 1) * bucket // max(inner, 1) for bucket in range(inner + 1)]
    buckets = [range(start, end) for start, end in pairwise(edges)]
    kept = [0]
    for bucket, following in pairwise([*buckets, range(last, last + 1)]):
        ax, ay = plane[kept[-1]]
        cx = sum(plane[index][0] for index in following) / len(following)
        cy = sum(plane[index][1] for index in following) / len(following)
        areas = [abs((ax - cx) * (plane[i][1] - ay) - (ax - plane[i][0]) * (cy - ay)) for i in bucket]
        kept.append(bucket[areas.index(max(areas))])
    return {*kept, last}


def sparkline(points: Sequence[tuple[int, Number]], until: int, width: int = 96, height: int = 28) -> str:
    """An SVG path that steps through the last month's points and holds the last value up to `until`."""
    if not points:
        return ""
    recent = downsample(since(points, until - SPARKLINE_DAYS * DAY), width // 2)
    moments, values = [moment for moment, _ in recent], [float(value) for _, value in recent]
    low, high = min(values), max(values)
    # The margin keeps the stroke inside the box, and the tail lets a change at `until` be seen.
    margin, tail = 2, 6
    across = (width - 2 * margin - tail) / max(until - moments[0], 1)
    xs = [round(margin + across * (moment - moments[0])) for moment in moments]
    depths = [(high - value) / (high - low) if high > low else 0.5 for value in values]
    ys = [round(margin + (height - 2 * margin) * depth) for depth in depths]
    steps = "".join(map("H{}V{}".format, xs[1:], ys[1:]))
    return f"M{margin} {ys[0]}{steps}H{width - margin}"
