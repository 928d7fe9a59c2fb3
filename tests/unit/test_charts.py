from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st

from scrapewatch.charts import downsample, since, sparkline


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 10_000), min_size=1, max_size=200), st.integers(4, 40))
def test_downsampling_keeps_the_ends_and_the_extremes_in_order(values, limit):
    points = list(enumerate(values))
    kept = downsample(points, limit)
    assert len(kept) <= limit
    assert kept == sorted(set(kept) & set(points))
    assert (kept[0], kept[-1]) == (points[0], points[-1])
    assert {min(values), max(values)} <= {value for _, value in kept}


def test_every_spike_survives_not_only_the_largest():
    spikes = {1_000: 40, 4_000: 170, 7_000: 55, 9_000: 150}
    points = [(moment, Decimal(spikes.get(moment, 100))) for moment in range(10_000)]
    assert set(spikes.items()) <= set(downsample(points))


def test_a_range_opens_with_the_value_then_in_force():
    points = [(10, 5), (20, 6), (30, 7)]
    assert since(points, 25) == [(25, 6), (30, 7)]
    assert since(points, 20) == [(20, 6), (30, 7)]
    assert since(points, 0) == points


def test_a_sparkline_steps_and_holds_its_last_value():
    assert (
        sparkline([(0, 10), (50, 20), (100, 15)], until=100, width=110, height=24) == "M2 22H52V2H102V12H108"
    )


def test_a_value_that_never_moved_is_a_level_line():
    assert sparkline([(7, 3)], until=7) == "M2 14H94"
