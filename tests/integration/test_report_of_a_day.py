"""The front page is the state of things, whichever command ran last."""

import csv

import openpyxl
import pytest
from support.report_pages import Shops, good, goods
from support.terminal import run_command

VARIANTS = """
[fields.variants]
select = "variants"
key = "size"
fields = { size = "size", price = { select = "price", type = "price" } }
"""


@pytest.fixture
def shops(scratch, site):
    return Shops(scratch, site)


@pytest.fixture
def held(shops):
    """On the second night a jug gets cheaper, and the other shop shows a third of its goods."""
    shops.define("other", "expect.min_rows = 20")
    shops.run(1, shop=[good("a"), *goods(9)], other=goods(30))
    shops.run(2, shop=[good("a", "£31"), *goods(9)], other=goods(10))
    return shops


def sized(**prices):
    return [good("a", variants=[{"size": size, "price": price} for size, price in prices.items()])]


def test_running_one_source_again_keeps_the_nights_changes(held, capsys):
    held.run(2, hour=5, other=goods(30))
    held.publish()
    assert held.texts("h1") == ["1 price fell."]
    assert held.texts(".eyebrow .badge") == ["2 of 2 sources checked"]
    assert held.texts("#drops a") == held.texts("#drops a", "runs/day.html") == ["Jug a"]
    assert [change["after"] for change in held.data("day/changes.json")] == [31]
    assert (held.data("changes.json"), len(held.data("run.json")["sources"])) == ([], 1)
    sheet = openpyxl.load_workbook(held.public / "data/scrapewatch.xlsx")["shop"]
    assert [cell.coordinate for row in sheet["A2:E11"] for cell in row if cell.fill.fill_type] == ["C2"]
    summary = run_command(held.scratch, capsys, "summary")[1]
    assert "`Jug a` in `shop` `a`: `price` `40` → `31`" in summary
    assert "What failed" not in summary


@pytest.mark.parametrize(("hour", "count"), [(20, 1), (21, 0)])
def test_the_day_is_twenty_hours(held, hour, count):
    held.run(2, hour, other=goods(30))
    held.publish()
    assert len(held.data("day/changes.json")) == count


def test_a_failure_counts_until_its_source_runs_again(shops, capsys):
    shops.run(1, shop=goods(5), other=goods(5))
    shops.run(2, shop=goods(5), other=404)
    shops.run(4, shop=goods(5))
    shops.publish()
    assert shops.texts(".eyebrow .badge.bad") == ["1 of 2 sources checked"]
    assert shops.texts("h1") == ["Could not check other; elsewhere, nothing moved among 5 items."]
    assert "Whoever keeps the source’s file." in shops.texts(".trouble dd")
    assert "`other` failed (drift)" in run_command(shops.scratch, capsys, "summary")[1]


def test_a_source_that_fails_later_in_the_day_keeps_its_changes(held):
    held.run(2, hour=5, shop=404, other=404)
    held.publish()
    assert held.texts("h1") == ["Could not check other and shop; over the day, 1 price fell."]


def test_accepting_an_older_run_neither_ages_the_report_nor_hides_the_night(held):
    held.run(5, shop=[good("a", "£20"), *goods(9)])
    held.publish()
    stale_at = held.read("index.html").partition("data-at=")[2][:12]
    assert "scrapewatch accept other" in held.read("runs/2.html")
    held.scratch.accept("other")
    held.publish()
    assert held.read("index.html").partition("data-at=")[2][:12] == stale_at
    assert held.texts("h1") == ["1 price fell and 20 items were removed."]
    assert "This run was accepted. There is nothing to do." in held.texts(".trouble dd", "runs/2.html")
    pages = ("index.html", "runs/2.html", "runs/day.html", "sources/other/index.html")
    assert [path for path in pages if "scrapewatch accept" in held.read(path)] == []


def test_a_source_that_is_not_due_is_neither_failed_nor_stale(shops):
    shops.define("weekly", 'every = "7d"')
    shops.run(1, shop=goods(5), weekly=goods(5))
    shops.run(6, shop=goods(5))
    shops.publish()
    assert shops.texts(".eyebrow .badge.good") == ["1 of 2 sources checked, 1 not due"]
    assert '"unchecked": []' in shops.read("sources/weekly/item.html")
    shops.run(10, shop=goods(5))
    shops.publish()
    assert shops.texts(".sources .badge") == ["Checked", "Not run"]


def test_a_weekly_project_is_not_old_after_two_days(shops):
    shops.define("weekly", 'every = "7d"')
    shops.run(1, weekly=goods(5))
    shops.publish()
    due, started = (
        int(shops.read("index.html").partition(f'data-{name}="')[2][:10]) for name in ("at", "started")
    )
    assert (due - started) / 3600 == 7 * 24 + 36


@pytest.mark.parametrize("snapshots", [30, 2])
def test_the_net_change_over_a_week_and_a_month(shops, snapshots):
    shops.scratch.write("scrapewatch.toml", f"retention.snapshots = {snapshots}")
    nights = {1: (50, 40), 10: (45, 40), 25: (48, 30), 27: (42, 35), 28: (36, 40), 29: (36, 40)}
    for day, (a, b) in nights.items():
        passing = [good("c")] * (day == 27)
        shops.run(day, shop=[good("a", f"£{a}"), good("b", f"£{b}"), *passing, *goods(9)])
    shops.publish()
    assert shops.texts("#drops .step", "changes/7-days.html") == ["£45.00 → £36.00"]
    assert shops.texts("#drops .step", "changes/30-days.html") == ["£50.00 → £36.00"]
    assert shops.texts("#rises, #other", "changes/30-days.html") == []
    assert bool(shops.texts(".notice.info", "changes/7-days.html")) == (snapshots == 2)


def test_a_change_that_was_undone_is_no_net_change(shops):
    for day, in_stock in enumerate([True, False, True], 1):
        shops.run(day, shop=[good("a", in_stock=in_stock), *[good("b")] * (day == 2), *goods(9)])
    shops.publish()
    assert shops.texts("h1", "changes/7-days.html") == ["No net change in 7 days."]
    assert "Jug a: back in stock" in shops.read("feeds/shop.xml")


@pytest.mark.parametrize(
    ("settings", "snapshots", "record"),
    [
        ("keep = false", 30, "Lowest since 7 Mar 2026"),
        ("keep = false", 2, "Lowest since 7 Mar 2026"),
        ("keep = true", 2, None),
        ("", 2, None),
    ],
)
def test_no_all_time_low_is_claimed_after_prices_were_forgotten(shops, settings, snapshots, record):
    shops.scratch.write("scrapewatch.toml", f"retention.snapshots = {snapshots}")
    shops.define(settings=settings)
    for day, price in enumerate(["£4", "£12", None, None, None, None, "£12", "£10"], 1):
        shops.run(day, shop=[good("a", price)] * bool(price) + goods(9))
    shops.publish()
    assert shops.texts("#drops .badge.good") == [record] * bool(record)


def test_only_prices_are_drops_and_variants_are_among_them(shops):
    shops.define(
        track="variants.price",
        fields=f'votes = {{ select = "votes", type = "int" }}{VARIANTS}',
    )
    shops.run(1, shop=[sized(S="£10", M="£20")[0] | {"votes": 90}])
    shops.run(2, shop=[sized(S="£10", M="£15")[0] | {"votes": 9}])
    shops.publish()
    assert shops.texts("#drops li") == ["Jug a shop · variants.price of M All-time low £20.00 → £15.00 −25%"]
    assert (shops.texts("#numbers .step"), shops.texts("#other")) == (["90 → 9"], [])
    shops.run(3, shop=[sized(S="£10", M="£12", L="£30")[0] | {"votes": 9}])
    shops.publish()
    assert shops.texts("#drops .step", "changes/7-days.html") == ["£20.00 → £12.00"]
    for path in ("index.html", "changes/7-days.html"):
        assert shops.texts("#other strong", path) == ["size L, price £30.00"]


def test_a_tiny_move_is_a_drop_with_a_figure(shops):
    shops.run(1, shop=[good("a", "£25,000.00")])
    shops.run(2, shop=[good("a", "£24,999.99")])
    shops.publish()
    assert shops.texts("#drops .percent") == ["−0.00004%"]


def test_the_table_of_changes_ends_with_name_and_currency(held, capsys):
    held.publish()
    assert list(csv.reader(held.read("data/changes.csv").splitlines())) == [
        ["source", "key", "kind", "field", "before", "after", "name", "currency"],
        ["shop", '{"sku":"a"}', "changed", "price", "40", "31", "Jug a", "GBP"],
    ]
    printed = " ".join(run_command(held.scratch, capsys, "changes", "shop")[1].split())
    assert "Jug a a changed price £40.00 £31.00" in printed


def test_a_recording_is_dated_by_its_own_run(held):
    held.scratch.write("data/recordings/other/video.webp", "RIFF")
    held.run(5, shop=[good("a", "£31"), *goods(9)])
    held.scratch.accept("other")
    held.publish()
    assert held.texts(".recording h3") == ["other, as the browser saw it on 2 Mar 2026, 04:00 UTC"]
    assert 'src="recordings/other/video.webp"' in held.read("index.html")


def test_the_net_change_shows_each_item_as_it_is_now(shops):
    for day, (price, in_stock) in enumerate([("£40", True), ("£40", False), ("£33", False)], 1):
        shops.run(day, shop=[good("a", price, in_stock=in_stock), *goods(9)])
    shops.publish()
    (sold_out,) = [line for line in shops.texts("#moved li", "changes/7-days.html") if "→" not in line]
    assert ("£33.00" in sold_out, "£40.00" in sold_out) == (True, False)


def test_run_json_gives_the_state_of_a_source_that_the_latest_run_left_out(held):
    held.run(2, hour=5, shop=[good("a", "£31"), *goods(9)])
    held.publish()
    states = {
        each["name"]: (each["status"], bool(each["failure"])) for each in held.data("run.json")["states"]
    }
    assert states == {"shop": ("ok", False), "other": ("held", True)}


@pytest.mark.parametrize(("status", "who"), [(500, "Nobody"), (503, "Nobody"), (404, "Whoever keeps")])
def test_who_acts_agrees_with_the_advice(shops, status, who):
    shops.run(1, shop=status)
    shops.publish()
    assert shops.texts("dl dd")[1].startswith(who)
