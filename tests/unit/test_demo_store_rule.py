from collections import Counter
from datetime import date, timedelta
from itertools import pairwise

import pytest

from scrapewatch.demo_store import STOREFRONTS, VENUES, catalogue, parts, posts, reviews, slots

DAY = date(2026, 3, 1)


def days(count, first=DAY):
    return [first + timedelta(n) for n in range(count)]


@pytest.fixture(scope="module", params=STOREFRONTS)
def year(request):
    return [{product.sku: product for product in catalogue(day, request.param)} for day in days(365)]


def test_a_day_always_reproduces():
    assert catalogue(DAY) == catalogue(DAY)


@pytest.mark.parametrize("day", [date.min, date(1999, 12, 31), date.max])
def test_any_date_has_a_shop(day):
    assert 37 <= len(catalogue(day)) <= 44


def test_the_catalogue_always_fills_four_pages(year):
    assert all(37 <= len(shelf) <= 44 for shelf in year)


def test_some_price_moves_every_day(year):
    for before, after in pairwise(year):
        assert any(before[sku].price != after[sku].price for sku in before.keys() & after.keys())


def test_few_products_come_or_go_in_a_day(year):
    assert 1 <= max(len(before.keys() ^ after.keys()) for before, after in pairwise(year)) <= 3


def test_most_prices_hold_from_one_day_to_the_next(year):
    for before, after in pairwise(year):
        assert sum(before[sku].price == after[sku].price for sku in before.keys() & after.keys()) >= 24


def test_every_month_has_every_kind_of_change(year):
    for start in range(0, 330, 30):
        seen = set()
        for before, after in pairwise(year[start : start + 30]):
            seen |= {"came" for _ in after.keys() - before.keys()} | {
                "went" for _ in before.keys() - after.keys()
            }
            seen |= {(before[sku].in_stock, after[sku].in_stock) for sku in before.keys() & after.keys()}
        assert seen >= {"came", "went", (True, False), (False, True)}


def test_storefronts_share_gtins_but_not_prices():
    larch, depot = ({p.gtin: p.price for p in catalogue(DAY, shop)} for shop in STOREFRONTS)
    assert larch.keys() == depot.keys()
    assert larch != depot


def test_gtins_are_unique_and_valid():
    gtins = [item.gtin for product in catalogue(DAY) for item in product.variants or [product]]
    assert len(set(gtins)) == len(gtins)
    assert all(sum(map(int, gtin[::2] + gtin[1::2] * 3)) % 10 == 0 for gtin in gtins)


def test_news_ids_fall_after_the_pinned_post():
    pinned, *rest = posts(DAY)
    assert pinned.pinned
    assert all(newer.id > older.id > pinned.id for newer, older in pairwise(rest))
    assert posts(DAY + timedelta(1))[4] == rest[0]


def test_reviews_can_be_told_apart_without_an_id():
    assert len({(review.author, review.product) for review in reviews(DAY)}) == 60


def test_parts_are_sorted_with_ties():
    prices = [part.price for part in parts(DAY)]
    assert len(prices) == 14_843
    assert prices == sorted(prices)
    assert 5 < max(Counter(prices).values()) < 100


def test_tables_sell_out_and_reopen():
    cells = [[bool(slots(day, venue, DAY + timedelta(20), 2)) for day in days(20)] for venue in VENUES]
    assert {step for cell in cells for step in pairwise(cell)} >= {(True, False), (False, True)}
