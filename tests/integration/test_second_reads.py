"""A price or stock that could send an alert must be there a second time."""

import pytest
from support.site import in_turn

from scrapewatch.crawl import second_reads

DOWN = '[[alerts]]\nwhen = "down"\nby = "10%"'


@pytest.fixture
def watched_shop(shop, scratch, site):
    shop.items["012"]["stock"] = "Sold out"
    shop.define(tables=f'{DOWN}\n[[alerts]]\nwhen = "back_in_stock"')
    scratch.night()
    site.asked.clear()
    return shop


def alerts(scratch):
    return [rule for (rule,) in scratch.sql("SELECT rule FROM alert_log")]


def pages_asked(site):
    return [target for target in site.targets if "page" in target]


@pytest.mark.parametrize("slip", [("£10.00", "£4.00"), ("Sold out", "In stock")])
def test_a_value_that_only_one_answer_has_is_no_change(watched_shop, scratch, slip):
    healthy = watched_shop.page(2)
    watched_shop.answer(2, in_turn(healthy.replace(*slip, 1), healthy))
    assert [scratch.night().changes, scratch.night().changes, alerts(scratch)] == [0, 0, []]


def test_a_first_answer_that_is_always_wrong_is_never_believed(watched_shop, scratch):
    healthy, statuses = watched_shop.page(2), []
    for _ in range(3):
        watched_shop.answer(2, in_turn(healthy.replace("£10.00", "£4.00", 1), healthy))
        statuses.append(scratch.night().status)
    assert (statuses, alerts(scratch)) == (["ok", "ok", "held"], [])


@pytest.mark.parametrize("second", ["£4.00", "£4.20", 403])
def test_a_real_cut_alerts_on_its_night(watched_shop, scratch, site, second):
    healthy = watched_shop.page(2)
    again = second if second == 403 else healthy.replace("£10.00", second, 1)
    watched_shop.answer(2, in_turn(healthy.replace("£10.00", "£4.00", 1), again))
    scratch.night()
    assert (alerts(scratch), pages_asked(site)[5:]) == (["down"], ["/?page=2"])


def test_a_move_that_no_rule_watches_is_read_once(watched_shop, scratch, site):
    watched_shop.items["015"]["price"] = "£14.00"
    assert (scratch.night().changes, len(pages_asked(site))) == (1, 5)


def test_the_largest_moves_get_the_budget_and_the_run_says_so(watched_shop, scratch, site, monkeypatch):
    monkeypatch.setattr(second_reads, "MOST_SECOND_READS", 2)
    for sku, price in {"005": "£8.00", "025": "£3.00", "045": "£5.00"}.items():
        watched_shop.items[sku]["price"] = price
    check = scratch.night()
    assert (check.changes, pages_asked(site)[5:]) == (3, ["/?page=3", "/?page=5"])
    assert check.notes == ["The new price or stock of 1 item was read only once."]


def test_a_second_read_adds_no_item(watched_shop, scratch):
    cut = watched_shop.page(2).replace("£10.00", "£4.00", 1)
    watched_shop.answer(2, in_turn(cut, cut.replace('data-sku="020"', 'data-sku="stray"')))
    scratch.night()
    assert scratch.changes() == [("011", "changed", "price", 10, 4)]
