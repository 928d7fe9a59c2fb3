"""Healthy sites pass, implausible results wait for a person, and no real change is lost."""

import random

import pytest
from support.shop import item, listing
from support.site import Reply, as_json, html, in_turn, redirect

from scrapewatch.model.errors import SettingsError

NUMBERED = 'number = "page"'
LENIENT = 'next = "a.next"\nend_on_empty = true'


@pytest.mark.parametrize("link", ["#", "#top", "/?page=1", "/?page=4", "/?page=5", "/", "javascript:void(0)"])
def test_a_last_page_whose_link_points_back_is_a_normal_end(shop, scratch, link):
    shop.answer(5, listing(shop.rows(5), link))
    assert [(check.status, check.records) for check in (scratch.night(), scratch.night())] == [("ok", 50)] * 2


@pytest.mark.parametrize("pages", [NUMBERED, LENIENT])
@pytest.mark.parametrize("ending", ["empty", "repeated", "404"])
def test_paging_may_end_on_an_empty_repeated_or_missing_page(shop, scratch, pages, ending):
    shop.define(pages=pages)
    shop.answer(5, listing(shop.rows(5), "/?page=6"))
    shop.answer(6, {"empty": listing([]), "repeated": listing(shop.rows(5), "/?page=7"), "404": 404}[ending])
    assert [(check.status, check.records) for check in (scratch.night(), scratch.night())] == [("ok", 50)] * 2


@pytest.mark.parametrize("pages", ['next = "a.next"', NUMBERED])
def test_a_shop_that_really_loses_its_last_page(shop, scratch, pages):
    shop.define(pages=pages)
    shop.remove(*range(42, 51))
    scratch.night()
    shop.remove(7)
    assert (scratch.night().status, scratch.changes()) == ("ok", [("007", "removed")])


@pytest.mark.parametrize(
    "ending", [204, 400, 422, "", redirect("/home"), html("Nothing here. Check back soon!")]
)
def test_other_ends_of_numbered_pages(shop, scratch, ending):
    shop.define(pages=NUMBERED)
    shop.site.routes["/home"] = lambda asked: listing([item(f"featured-{len(shop.site.asked)}")])
    shop.answer(6, ending)
    scratch.night()
    shop.remove(45)
    assert (scratch.night().records, scratch.changes()) == (49, [("045", "removed")])


def test_a_site_that_has_moved_its_pages_and_redirects(shop, scratch):
    shop.define(pages=NUMBERED)
    scratch.night()
    shop.remove(45)
    for number in range(1, 7):
        shop.answer(number, redirect(f"/page/{number}/"))
        shop.site.routes[f"/page/{number}/"] = shop.page(number)
    assert (scratch.night().status, scratch.changes()) == ("ok", [("045", "removed")])


def test_a_category_named_maintenance_has_an_end(shop, scratch):
    shop.define(pages=NUMBERED)
    for number in range(1, 7):
        shop.answer(number, listing(shop.rows(number), extra="<h1>Bike maintenance</h1>"))
    assert scratch.night().status == "ok"


def test_a_page_that_is_new_each_day_can_say_so(shop, scratch):
    shop.define(tables='[expect]\nmax_turnover = "100%"')
    scratch.night()
    shop.items = {f"new-{sku}": item(f"new-{sku}") for sku in shop.items}
    assert scratch.night().changes == 100


def test_an_ordinary_cookie_is_not_masked_out_of_the_data(shop, scratch):
    scratch.night()
    for cookie in ("last_viewed=Item 001; HttpOnly", "session_filter=Kettle"):
        shop.items["002"]["name"] = "Kettle"
        shop.answer(1, Reply(shop.page(1), headers={"Set-Cookie": cookie}))
        scratch.night()
        assert [scratch.items()[sku]["name"] for sku in ("001", "002")] == ["Item 001", "Kettle"]


def test_a_site_may_leave_out_its_closing_tags(shop, scratch):
    shop.answer(1, listing(shop.rows(1)).removesuffix("</body></html>"))
    assert [scratch.night().status, scratch.night().status] == ["ok", "ok"]


def test_a_shop_that_sells_captcha_books_is_no_obstacle(shop, scratch):
    shop.answer(1, listing([item("1", name="CAPTCHA maintenance")], extra="<input type=password>"))
    assert scratch.night().status == "ok"


def test_min_rows_zero_allows_an_empty_result(shop, scratch):
    shop.items = {"1": item("1")}
    shop.define(tables="[expect]\nmin_rows = 0")
    scratch.night()
    shop.items = {}
    assert (scratch.night().status, scratch.changes()) == ("ok", [("1", "removed")])


def test_an_obstacle_is_not_an_empty_result(shop, scratch):
    shop.define(tables="[expect]\nmin_rows = 0")
    shop.answer(1, html("Back soon"))
    assert scratch.night().failure.failure_class == "infra"


def test_json_that_lacks_the_list_is_not_an_empty_result(site, scratch):
    scratch.source(
        f'url = "{site.url}"\nformat = "json"\nrows = "items"\nfields.id = "id"\nexpect.min_rows = 0'
    )
    site.routes["/"] = in_turn(as_json({"items": []}), as_json({"error": "busy"}))
    assert [scratch.night().status, scratch.night().status] == ["ok", "failed"]


def test_an_item_that_slips_between_pages_is_not_removed(shop, scratch):
    scratch.night()

    def sell_one_first(asked):
        shop.mend()
        shop.remove(3)
        return shop.page(3)

    shop.answer(3, sell_one_first)
    check = scratch.night()
    assert (check.status, scratch.changes()) == ("ok", [])
    assert "slipped between pages" in check.notes[0]
    assert (scratch.night().status, scratch.changes()) == ("ok", [("003", "removed")])


def test_an_item_that_arrives_on_top_while_we_walk_is_found(shop, scratch):
    shop.remove(50)
    scratch.night()

    def add_one_first(asked):
        shop.mend()
        shop.items = {"new": item("new")} | shop.items
        return shop.page(3)

    shop.answer(3, add_one_first)
    assert (scratch.night().status, scratch.changes()) == ("ok", [("new", "added")])


def test_rows_that_tie_and_come_in_another_order_each_time(shop, scratch, site):
    scratch.night()
    shop.remove(50)
    items, chance = list(shop.items.values()), random.Random(1)

    def reshuffled(asked):
        order = sorted(items, key=lambda each: (int(each["sku"]) // 7, chance.random()))
        shop.items = {each["sku"]: each for each in order}
        return shop.page(int(asked.query["page"]))

    site.routes["/"] = reshuffled
    check = scratch.night()
    assert (check.status, check.repeats > 0, scratch.changes()) == ("ok", True, [("050", "removed")])
    assert [scratch.night().changes for _ in range(5)] == [0] * 5


def test_a_removal_costs_three_more_requests(shop, scratch, site):
    scratch.night()
    shop.remove(25)
    site.asked.clear()
    scratch.night()
    assert site.targets[6:] == ["/?page=2", "/?page=3", "/?page=4"]
    assert scratch.changes() == [("025", "removed")]


def test_a_fault_in_the_second_look_removes_nothing(shop, scratch):
    scratch.night()
    shop.remove(25)
    shop.answer(3, in_turn(shop.page(3), 403))
    assert (scratch.night().status, scratch.changes()) == ("failed", [])


@pytest.mark.parametrize(("size", "lost", "told"), [(50, 10, 10), (50, 11, 0), (8, 5, 5), (8, 6, 0)])
def test_a_fall_of_over_a_fifth_and_over_five_is_doubted(shop, scratch, size, lost, told):
    shop.remove(*range(size + 1, 51))
    scratch.night()
    shop.remove(*range(1, lost + 1))
    assert (scratch.night().status, len(scratch.changes())) == ("ok", told)


def test_accept_takes_a_drop_without_asking_the_site(shop, scratch):
    scratch.night()
    shop.remove(*range(1, 21))
    scratch.night()
    shop.site.asked.clear()
    assert (scratch.accept().changes, len(scratch.items()), shop.site.asked) == (20, 30, [])
    assert (scratch.night().status, scratch.changes()) == ("ok", [])


def test_a_held_run_that_a_good_one_followed_cannot_be_accepted(shop, scratch):
    scratch.night()
    every = dict(shop.items)
    shop.remove(*range(1, 21))
    scratch.night()
    shop.items = every
    scratch.night()
    with pytest.raises(SettingsError, match="no held run"):
        scratch.accept()


@pytest.mark.parametrize("expect", ['total = ".total"', 'max_drop = "50%"', "max_drop_rows = 20"])
def test_the_stated_total_or_a_setting_lets_a_drop_through(shop, scratch, expect):
    shop.define(tables=f"[expect]\n{expect}")
    scratch.night()
    shop.remove(*range(1, 21))
    assert (scratch.night().status, len(scratch.changes())) == ("ok", 20)


@pytest.mark.parametrize("field", ["price", "name", "stock"])
def test_a_field_that_vanishes_holds_the_run(shop, scratch, field):
    scratch.night()
    for each in shop.items.values():
        each[field] = None
    check = scratch.night()
    assert (check.status, check.failure.failure_class, scratch.changes()) == ("held", "drift", [])
    assert f"{field}` has a value in 0 of 50 rows" in check.failure.message


@pytest.mark.parametrize("expect", ["min_rows = 51", "max_rows = 49", 'required = ["name"]'])
def test_an_unmet_expectation_holds_even_a_first_run(shop, scratch, expect):
    shop.items["001"]["name"] = None
    shop.define(tables=f"[expect]\n{expect}")
    check = scratch.night()
    assert (check.status, scratch.items()) == ("held", {})
    assert f"`expect.{expect.split()[0]}`" in check.failure.message


def test_a_steep_fall_is_believed_the_second_time(shop, scratch, site):
    scratch.night()
    shop.items["015"]["price"] = "£1.00"
    scratch.night()
    assert (site.targets[-1], scratch.changes()) == ("/?page=2", [("015", "changed", "price", 10, 1)])


@pytest.mark.parametrize("second", ["healthy", "refused"])
def test_a_steep_fall_that_is_not_confirmed_is_no_change(shop, scratch, second):
    scratch.night()
    healthy = shop.page(2)
    shop.answer(2, in_turn(healthy.replace("£10.00", "£0.10", 1), healthy if second == "healthy" else 403))
    assert (scratch.night().status, scratch.changes(), scratch.items()["011"]["price"]) == ("ok", [], 10)


def test_a_change_of_currency_is_no_price_drop(shop, scratch):
    scratch.night()
    shop.items["001"]["price"] = "€5.00"
    scratch.night()
    assert ("001", "changed", "price_currency", "GBP", "EUR") in scratch.changes()
    assert scratch.sql("SELECT count(percent) FROM changes") == [(0,)]
