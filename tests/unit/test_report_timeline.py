from datetime import UTC, datetime

from scrapewatch.charts import DAY
from scrapewatch.model.records import Item, ItemChange, Run, TrackedValue
from scrapewatch.model.runs import Check
from scrapewatch.report.timeline import Calendar, past_of, trend_of, unchecked_stretches

LAST = 2000
CALENDAR = Calendar({run: run * DAY for run in range(1, LAST + 1)}, LAST * DAY)


def item(tracked, states=(), changes=()):
    return Item({"sku": "A"}, {}, "seen", True, 1, None, sorted(tracked), list(states), list(changes))


def price(run, value, currency="GBP"):
    return TrackedValue("price", "", run, value, currency)


def in_days(stretches):
    return [(each["kind"], each["from"] / DAY, each["to"] and each["to"] / DAY) for each in stretches]


def night(day, status="ok"):
    check = Check("shop", "http", status)
    return Run(day, datetime.fromtimestamp(day * DAY, UTC), [check]), check


def test_failed_and_missed_nights_are_unchecked():
    checks = [night(1), night(2, "failed"), night(3, "held"), night(4), night(5), night(9)]
    assert in_days(unchecked_stretches(checks, DAY * 3 // 2, 12 * DAY)) == [
        ("unchecked", 2, 4),
        ("unchecked", 6.5, 9),
        ("unchecked", 10.5, None),
    ]


def test_an_items_own_absences_are_told_apart():
    past = past_of(item([], states=[(3, "unchecked"), (4, "gone"), (7, "seen")]), CALENDAR)
    assert in_days(past["stretches"]) == [("unchecked", 3, 4), ("gone", 4, 7)]


def test_out_of_stock_comes_from_the_tracked_field_or_else_from_changes():
    stock = [
        TrackedValue("in_stock", "", run, value, None) for run, value in [(1, False), (5, True), (8, False)]
    ]
    flips = [
        ItemChange(5, "reopened", "in_stock", False, True),
        ItemChange(8, "sold_out", "in_stock", True, False),
    ]
    for each in (item([price(1, 10), *stock]), item([price(1, 10)], changes=flips)):
        (chart,) = past_of(each, CALENDAR)["charts"]
        assert in_days(chart["stretches"]) == [("out", 1, 5), ("out", 8, None)]


def test_a_chart_never_joins_two_currencies_or_hides_a_missing_price():
    values = [price(1, 10), price(2, 12, "EUR"), price(3, None, None), price(5, 11, "EUR")]
    (chart,) = past_of(item(values), CALENDAR)["charts"]
    assert (chart["currency"], chart["points"]) == ("EUR", [(2 * DAY, 12), (5 * DAY, 11)])
    assert in_days(chart["stretches"]) == [("blank", 3, 5)]


def test_a_stretch_that_ended_in_the_latest_run_does_not_go_on():
    past = past_of(item([], states=[(3, "gone"), (LAST, "seen")]), CALENDAR)
    assert in_days(past["stretches"]) == [("gone", 3, LAST)]


def test_only_an_item_that_moved_this_month_has_a_trend():
    pasts = [past_of(item([price(1, 10), price(run, 9)]), CALENDAR) for run in (LAST - 31, LAST - 15)]
    assert [trend_of(past, CALENDAR.until) for past in pasts] == ["", "M2 2H45V26H94"]


def test_a_long_history_is_thinned_for_each_range_and_keeps_its_spike():
    values = [price(run, 1 if run == 777 else 50 + run % 7) for run in range(1, LAST + 1)]
    ranges = past_of(item(values), CALENDAR)["charts"][0]["ranges"]
    assert (len(ranges["30d"]), len(ranges["1y"])) == (31, 366)
    assert len(ranges["all"]) <= 500
    assert (777 * DAY, 1) in ranges["all"]
