"""What the history remembers of an item."""

from decimal import Decimal

import pytest
from support.shop import item, listing
from support.site import as_json

from scrapewatch.model.values import from_json

TRACKED = 'track = ["price"]'


def test_a_first_run_is_a_baseline_and_a_second_finds_nothing(shop, scratch):
    first = scratch.night()
    assert (first.baseline, first.records, first.pages, first.traffic.requests) == (True, 50, 5, 6)
    assert scratch.changes() == [(sku, "added") for sku in shop.items]
    second = scratch.night()
    assert (second.baseline, second.changes) == (False, 0)
    assert scratch.sql("SELECT count(*) FROM versions") == [(50,)]


def test_items_are_matched_by_key_not_by_position(shop, scratch):
    scratch.night()
    shop.items = dict(reversed(shop.items.items()))
    assert scratch.night().changes == 0


def test_each_kind_of_change(shop, scratch):
    shop.items["002"]["stock"] = "Sold out"
    scratch.night()
    shop.items |= {"001": item("001", "£8.50", name="New"), "002": item("002"), "051": item("051")}
    shop.items["003"]["stock"] = "Sold out"
    shop.remove(4)
    scratch.night()
    assert scratch.changes() == [
        ("001", "changed", "name", "Item 001", "New"),
        ("001", "changed", "price", 10, Decimal("8.50")),
        ("002", "reopened", "in_stock", False, True),
        ("003", "sold_out", "in_stock", True, False),
        ("004", "removed"),
        ("051", "added"),
    ]


@pytest.mark.parametrize("spelling", ["£10.0", "£10", " GBP 10.00 "])
def test_another_spelling_of_a_price_is_no_change_and_no_point(shop, scratch, spelling):
    shop.define(TRACKED)
    scratch.night()
    shop.items["001"]["price"] = spelling
    assert (scratch.night().changes, scratch.points("001", "price")) == (0, [(1, 10)])


def test_a_currency_that_becomes_unknown_is_no_change(shop, scratch):
    changes = []
    for price in ("£10.00", "10.00", "£10.00"):
        shop.items["001"]["price"] = price
        changes.append(scratch.night().changes)
    assert changes == [50, 0, 0]


def test_the_very_same_row_twice_is_a_repeat(shop, scratch):
    shop.answer(2, listing([*shop.rows(2), item("001")], "/?page=3"))
    check = scratch.night()
    assert (check.records, check.repeats) == (50, 1)


def test_a_key_may_span_fields(site, scratch):
    scratch.source(
        f'url = "{site.url}"\nformat = "json"\nrows = "@"\nkey = ["a", "b"]\nfields = {{a = "a", b = "b"}}'
    )
    site.routes["/"] = as_json([{"a": "x", "b": "yz"}, {"a": "xy", "b": "z"}, {"a": "x", "b": "z"}])
    scratch.night()
    assert sorted(scratch.items()) == ["x/yz", "x/z", "xy/z"]


def test_without_a_key_items_follow_the_latest_run(site, scratch):
    scratch.source(f'url = "{site.url}"\nrows = "p"\nfields.text = ""')
    for words in (["b", "a"], ["c", "b", "a"], ["d"]):
        site.routes["/"] = "".join(f"<p>{word}</p>" for word in words)
        assert scratch.night().changes == 0
        assert [row["text"] for _, row in sorted(scratch.items().items())] == words


def test_an_unreadable_value_costs_only_its_row(shop, scratch):
    scratch.night()
    shop.items |= {
        "001": item("001", "Ask us", name="New"),
        "002": item("002", "£9.00"),
        "051": item("051", "?"),
    }
    check = scratch.night()
    assert (check.status, check.parse_errors, scratch.changes()) == (
        "ok",
        2,
        [("002", "changed", "price", 10, 9)],
    )
    assert [problem[:2] for problem in scratch.problems()] == [("001", "price"), ("051", "price")]
    assert (scratch.items()["001"]["name"], scratch.states()["001"]) == ("Item 001", "unchecked")
    shop.items |= {"001": item("001", "£7.00"), "051": item("051")}
    scratch.night()
    assert scratch.changes() == [("001", "changed", "price", 10, 7), ("051", "added")]


def test_a_kept_item_stays_and_is_relisted(shop, scratch):
    shop.define(f"keep = true\n{TRACKED}")
    scratch.night()
    scratch.night()
    shop.remove(1)
    assert [scratch.night().changes, scratch.night().changes] == [1, 0]
    assert (scratch.states()["001"], scratch.items()["001"]["price"]) == ("gone", 10)
    assert scratch.sql("SELECT last_seen FROM current_items WHERE state = 'gone'") == [
        ("2026-03-02T04:00:00Z",)
    ]
    shop.items["001"] = item("001", "£9.00")
    scratch.night()
    assert scratch.changes() == [("001", "changed", "price", 10, 9), ("001", "relisted")]
    assert scratch.points("001", "price") == [(1, 10), (5, 9)]


def test_an_item_that_is_away_for_a_night_leaves_the_items_and_keeps_its_past(shop, scratch):
    shop.define(TRACKED, tables='[[alerts]]\nwhen = "down"\nby = "5%"')
    scratch.night()
    away = shop.items.pop("001")
    scratch.night()
    assert ("001" in scratch.items(), scratch.points("001", "price")) == (False, [(1, 10)])
    shop.items["001"] = away | {"price": "£9.00"}
    scratch.night()
    assert scratch.points("001", "price") == [(1, 10), (3, 9)]
    assert scratch.sql("SELECT run, key FROM alert_log") == [(3, '{"sku":"001"}')]


def test_with_keep_false_an_item_and_its_points_go(shop, scratch):
    shop.define(f"{TRACKED}\nkeep = false")
    scratch.night()
    shop.remove(1)
    scratch.night()
    assert ("001" in scratch.items(), scratch.points("001", "price")) == (False, [])
    assert scratch.sql("SELECT run, count(*) FROM snapshots GROUP BY run") == [(1, 50), (2, 49)]
    shop.items["001"] = item("001")
    scratch.night()
    assert scratch.changes() == [("001", "added")]


def test_a_b_a_is_three_points(shop, scratch):
    shop.define(TRACKED)
    for price in ("£10", "£10", "£8", "£10"):
        shop.items["001"]["price"] = price
        scratch.night()
    assert scratch.points("001", "price") == [(1, 10), (3, 8), (4, 10)]


def test_a_variant_is_tracked_by_its_own_key(site, scratch):
    scratch.source(f"""
        url = "{site.url}"
        format = "json"
        rows = "@"
        key = "id"
        track = "variants.price"
        fields.id = "id"
        [fields.variants]
        select = "variants"
        key = "size"
        fields = {{ size = "size", price = {{ select = "price", type = "price" }} }}
    """)
    changes = []
    for prices in ({"S": 5, "L": 7}, {"L": 7, "S": 5}, {"M": 6, "L": 8, "S": 5}):
        variants = [{"size": size, "price": price} for size, price in prices.items()]
        site.routes["/"] = as_json([{"id": "mug", "variants": variants}])
        changes.append(scratch.night().changes)
    assert changes == [1, 0, 1]
    points = scratch.sql("SELECT variant, run, value FROM tracked_values ORDER BY 1, 2")
    assert points == [("L", 1, 7), ("L", 3, 8), ("M", 3, 6), ("S", 1, 5)]


def test_a_volatile_field_is_stored_but_not_compared(shop, scratch):
    shop.define(fields='views = { select = ".views", type = "int", volatile = true }')
    for views in (3, 4):
        shop.items["001"]["views"] = views
        check = scratch.night()
    assert (check.changes, scratch.items()["001"]["views"]) == (0, 4)


@pytest.mark.parametrize("noise", ["5", '"5%"'])
def test_a_slow_slide_surfaces_through_the_noise_floor(shop, scratch, noise):
    shop.define(fields=f'score = {{ select = ".score", type = "int", noise = {noise} }}')
    reported = []
    for score in (100, 98, 96, 94, 92):
        shop.items["001"]["score"] = score
        scratch.night()
        reported += [change[3:] for change in scratch.changes() if change[1] == "changed"]
    assert (reported, scratch.items()["001"]["score"]) == ([(100, 94)], 92)


def test_the_last_snapshots_are_exact_and_points_outlive_them(shop, scratch):
    scratch.write("scrapewatch.toml", "retention.snapshots = 3")
    shop.define(TRACKED)
    mirrored = {}
    for night in range(1, 7):
        shop.items["001"]["price"] = f"£{night}"
        shop.remove(night + 1)
        scratch.night()
        mirrored[night] = scratch.items()
    snapshots = {}
    for run, data in scratch.sql("SELECT run, data FROM snapshots"):
        snapshots.setdefault(run, {})[from_json(data)["sku"]] = from_json(data)
    assert snapshots == {night: mirrored[night] for night in (4, 5, 6)}
    assert len(scratch.points("001", "price")) == 6


def test_failed_nights_push_no_snapshot_out(shop, scratch):
    scratch.write("scrapewatch.toml", "retention.snapshots = 2")
    scratch.night()
    shop.answer(1, 403)
    for _ in range(3):
        scratch.night()
    assert scratch.sql("SELECT run, count(*) FROM snapshots GROUP BY run") == [(1, 50)]


def test_old_points_go_but_the_one_in_force_stays(shop, scratch):
    scratch.write("scrapewatch.toml", "retention.points_days = 2")
    shop.define(TRACKED)
    for night in range(1, 7):
        shop.items["001"]["price"] = f"£{night}"
        scratch.night()
    assert [day for day, _ in scratch.points("001", "price")] == [3, 4, 5, 6]
    assert scratch.points("002", "price") == [(1, 10)]
