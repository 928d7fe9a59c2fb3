"""Pages that are well formed and wrong: a doubt costs only its items, and evidence or time settles it."""

import copy
import json
import re

import pytest
from support.linked_shop import LinkedShop
from support.shop import item, listing
from support.site import Reply, as_json, html, redirect

from scrapewatch.crawl.item_evidence import MOST_PAGES_A_RUN

PRICE = re.compile(r"£[\d.]+")
FAULTS = {
    "stock service down": lambda page: page.replace("In stock", "Unavailable"),
    "zeros": lambda page: PRICE.sub("£0.00", page),
    "placeholder": lambda page: PRICE.sub("£99.99", page),
    "huge placeholder": lambda page: PRICE.sub("£9,999.00", page),
    "another currency": lambda page: page.replace("£", "€1"),
    "names missing": lambda page: re.sub(r"Item \d+", "undefined", page),
}


@pytest.fixture(params=["with links", "without links"])
def either(request, site, scratch):
    shop = LinkedShop(site, scratch, has_links=request.param == "with links")
    scratch.night()
    return shop


@pytest.fixture
def linked(site, scratch):
    shop = LinkedShop(site, scratch)
    scratch.night()
    return shop


@pytest.fixture
def unlinked(site, scratch):
    shop = LinkedShop(site, scratch, has_links=False)
    scratch.night()
    return shop


def cut_prices(shop, skus):
    for sku in skus:
        shop.items[sku]["price"] = f"£{int(sku) + 5}.00"


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("pages", [[2], range(1, 6)], ids=["one page", "all pages"])
def test_a_fault_for_one_night_leaves_no_trace(either, scratch, fault, pages):
    points = scratch.sql("SELECT count(*) FROM points")
    either.distort(FAULTS[fault], pages)
    scratch.night()
    assert (scratch.changes(), scratch.states()["015"]) == ([], "unchecked")
    either.mend()
    assert (scratch.night().status, scratch.changes(), scratch.states()["015"]) == ("ok", [], "seen")
    assert scratch.sql("SELECT count(*) FROM points") == points
    assert scratch.sql("SELECT * FROM doubted_items") == []


def test_a_sold_out_item_shares_the_doubt_about_a_page_without_prices(unlinked, scratch):
    unlinked.items["015"]["stock"] = "Sold out"
    unlinked.distort(lambda page: page.replace('"price"', '"cost"'), [2])
    assert (scratch.night().status, scratch.changes()) == ("held", [])


def test_an_own_page_that_confirms_the_stock_does_not_free_a_price_from_abroad(linked, scratch):
    linked.items["015"]["stock"] = "Sold out"
    linked.site.routes["/eu"] = FAULTS["another currency"](linked.page(2))
    linked.answer(2, redirect("/eu"))
    linked.site.routes |= {f"/item/{sku}": html("") for sku in linked.items if sku != "015"}
    for _ in range(2):
        assert scratch.night().changes == 0


def test_own_pages_confirm_a_clear_out_although_the_total_lags(linked, scratch):
    linked.define(tables='[expect]\ntotal = ".total"')
    scratch.night()
    linked.remove(*range(2, 42, 2))
    linked.distort(lambda page: page.replace("30 items", "31 items"))
    assert scratch.night().changes == 20


def test_names_in_another_language_for_one_night(unlinked, scratch):
    unlinked.distort(lambda page: page.replace("Item ", "Artikel "))
    assert (scratch.night().changes, unlinked.doubts()) == (0, [("waiting", 50)])


@pytest.mark.parametrize("other", [("Descaler", "D-4", "GBP"), ("Kettle", "K-1", "USD")])
def test_a_products_address_that_shows_another_article_or_currency_waits(site, scratch, other):
    def show(name, sku, currency, price):
        offer = {"@type": "Offer", "price": price, "priceCurrency": currency}
        data = json.dumps({"@type": "Product", "name": name, "sku": sku, "offers": offer})
        site.routes["/p"] = html(f'<h1>{name}</h1><script type="application/ld+json">{data}</script>')
        return bool(scratch.night().changes)

    scratch.source(f'url = "{site.url}/p"\nformat = "product"')
    show("Kettle", "K-1", "GBP", 20)
    assert [show(*other, 4) for _ in range(3)] == [False, False, True]


def test_a_link_that_acts_is_never_asked_for(site, scratch):
    shop = LinkedShop(site, scratch)
    shop.distort(lambda page: page.replace("/item/", "/cart?add-to-cart="))
    scratch.night()
    cut_prices(shop, shop.items)
    assert (scratch.night().changes, [each for each in site.targets if "cart" in each]) == (50, [])


def test_a_doubt_costs_only_its_items(either, scratch):
    either.distort(FAULTS["zeros"], [2])
    cut_prices(either, ["035"])
    assert (scratch.night().status, scratch.changes()) == ("ok", [("035", "changed", "price", 45, 40)])
    assert len(scratch.sql("SELECT * FROM doubted_items")) == 10


def test_one_fault_is_one_doubt_and_a_true_move_the_same_way_does_not_wait_for_it(either, scratch):
    either.distort(FAULTS["placeholder"], [2, 3])
    either.items["045"]["price"] = "£60.00"
    assert (scratch.night().status, scratch.changes()) == ("ok", [("045", "changed", "price", 55, 60)])
    assert [items for _, items in either.doubts()] == [10, 10]


def test_an_item_page_counts_although_the_listing_gives_a_longer_name(site, scratch):
    shop = LinkedShop(site, scratch)

    def longer(page):
        return re.sub(r"Item \d+", r"Acme Home \g<0>, 2 litres, steel", page)

    shop.distort(longer)
    scratch.night()
    shop.distort(lambda page: FAULTS["placeholder"](longer(page)))
    scratch.night()
    assert shop.doubts() == [("contradicted", 50)]


def test_an_item_that_arrives_in_a_fault_waits_with_it(linked, scratch):
    linked.items["020"] = item("new")
    linked.items["051"] = item("020", "£30.00")
    linked.distort(FAULTS["stock service down"], range(1, 7))
    scratch.night()
    linked.mend()
    scratch.night()
    assert scratch.changes() == [("new", "added")]


@pytest.mark.parametrize("skus", [range(1, 51), range(11, 21)], ids=["shop", "page"])
def test_a_real_sale_is_reported_on_its_night(either, scratch, skus):
    cut_prices(either, [f"{sku:03}" for sku in skus])
    assert (scratch.night().status, len(scratch.changes())) == ("ok", len(skus))
    assert len(either.item_pages_asked()) == 5 * either.has_links


def test_other_prices_that_the_items_own_pages_deny(linked, scratch):
    linked.distort(lambda page: PRICE.sub(lambda found: f"£{float(found[0][1:]) * 1.2:.2f}", page))
    assert (scratch.night().status, scratch.changes(), linked.doubts()) == ("ok", [], [("contradicted", 50)])
    assert [scratch.night().status for _ in range(3)] == ["ok", "held", "held"]
    assert scratch.accept().changes == 50


def test_item_pages_confirm_that_a_whole_page_sold_out(linked, scratch):
    for number in range(11, 21):
        linked.items[f"{number:03}"]["stock"] = "Sold out"
    scratch.night()
    assert (len(scratch.changes()), linked.doubts()) == (10, [("confirmed", 10)])


def test_without_evidence_a_value_is_believed_once_it_has_stood_and_dated_from_the_start(unlinked, scratch):
    unlinked.distort(FAULTS["another currency"])
    assert [scratch.night().changes for _ in range(4)] == [0, 0, 100, 0]
    assert scratch.points("001", "price") == [(1, 11), (2, 111)]
    query = "SELECT outcome, substr(first_seen, 9, 2) FROM doubt_log ORDER BY run"
    assert scratch.sql(query) == [("waiting", "02"), ("waiting", "02"), ("stood", "02")]


def test_a_doubt_that_passes_says_so(unlinked, scratch):
    unlinked.distort(FAULTS["another currency"])
    scratch.night()
    unlinked.mend()
    scratch.night()
    assert unlinked.doubts() == [("passed", 50)]


def test_accept_settles_a_doubt(unlinked, scratch):
    unlinked.distort(FAULTS["placeholder"], [2])
    scratch.night()
    assert (scratch.accept().changes, {outcome for outcome, _ in unlinked.doubts()}) == (10, {"accepted"})
    assert (scratch.night().changes, unlinked.doubts()) == (0, [])


@pytest.mark.parametrize("answer", [404, 410, redirect("/?page=1"), html("<h1>Page not found</h1>")])
def test_item_pages_confirm_a_clear_out(linked, scratch, answer):
    linked.remove(*range(2, 42, 2))
    linked.site.routes |= {f"/item/{number:03}": answer for number in range(2, 42, 2)}
    assert (scratch.night().status, len(scratch.changes())) == ("ok", 20)


def test_missing_pages_prove_nothing_when_listed_items_have_none_either(linked, scratch):
    linked.remove(*range(2, 42, 2))
    linked.site.routes |= {f"/item/{number:03}": 404 for number in range(1, 51)}
    assert (scratch.night().changes, linked.doubts()) == (0, [("waiting", 20)])


def test_a_mass_removal_is_believed_in_its_third_run_and_delays_nothing_else(unlinked, scratch):
    unlinked.remove(*range(2, 42, 2))
    for sku, removed in (("001", 0), ("003", 0), ("005", 20)):
        cut_prices(unlinked, [sku])
        unlinked.items |= {f"{sku}-{new}": item(f"{sku}-{new}") for new in "abc"}
        assert scratch.night().status == "ok"
        kinds = sorted(change[1] for change in scratch.changes())
        assert kinds == ["added"] * 3 + ["changed"] + ["removed"] * removed


def test_an_ordinary_night_asks_for_no_item_page(linked, scratch):
    cut_prices(linked, ["003", "027"])
    linked.items["040"]["stock"] = "Sold out"
    linked.remove(15)
    assert (scratch.night().changes, linked.item_pages_asked()) == (4, [])


def test_asking_is_bounded(linked, scratch):
    for number in range(1, 6):
        linked.distort(lambda page, number=number: PRICE.sub(f"£{number}99.00", page), [number])
    scratch.night()
    assert (scratch.changes(), len(linked.item_pages_asked()) <= MOST_PAGES_A_RUN) == ([], True)


def test_a_site_that_refuses_item_pages_is_asked_once(linked, scratch):
    linked.site.routes |= {f"/item/{sku}": 403 for sku in linked.items}
    linked.distort(FAULTS["zeros"], [2])
    assert (scratch.night().status, scratch.changes(), len(linked.item_pages_asked())) == ("ok", [], 1)


def test_a_cache_serves_last_weeks_copy(either, scratch):
    old = either.page(2)
    cut_prices(either, ["015"])
    scratch.night()
    either.answer(2, Reply(old, headers={"Age": str(7 * 86400)}))
    assert (scratch.night().status, scratch.changes()) == ("ok", [])


def test_of_an_old_copy_only_what_the_items_own_pages_show_is_believed(linked, scratch):
    old, items = linked.page(2), copy.deepcopy(linked.items)
    cut_prices(linked, [f"{sku:03}" for sku in range(11, 21)])
    scratch.night()
    linked.items |= items
    linked.answer(2, Reply(old, headers={"Age": str(7 * 86400)}))
    assert (scratch.night().changes, linked.doubts()) == (5, [("waiting", 10)])
    assert sorted(linked.item_pages_asked()[-5:]) == [f"/item/{change[0]}" for change in scratch.changes()]
    linked.mend()
    assert scratch.night().changes == 5


def test_an_item_that_falls_between_a_cached_page_and_a_fresh_one_is_not_removed(either, scratch):
    old = either.page(2)
    either.remove(3, 50)
    either.items = {sku: item(sku) for sku in ("new", "newer")} | either.items
    either.answer(2, Reply(old, headers={"Age": "20000"}))
    scratch.night()
    told = scratch.changes()
    either.mend()
    scratch.night()
    assert sorted(told + scratch.changes()) == [
        ("003", "removed"),
        ("050", "removed"),
        ("new", "added"),
        ("newer", "added"),
    ]


def test_a_cache_that_is_always_a_few_hours_behind_is_believed(unlinked, scratch):
    unlinked.distort(lambda page: Reply(page, headers={"Age": "30000"}))
    cut_prices(unlinked, ["015"])
    assert scratch.night().changes == 1


def test_an_old_copy_that_does_not_state_its_age(linked, scratch):
    old = linked.page(2)
    cut_prices(linked, ["015", "016"])
    scratch.night()
    linked.answer(2, old)
    assert (scratch.night().changes, linked.doubts()) == (0, [("contradicted", 2)])


def test_a_total_that_is_off_by_one_holds_nothing_and_removes_only_on_evidence(either, scratch):
    either.define(tables='[expect]\ntotal = ".total"')
    scratch.night()
    either.remove(25)
    either.distort(lambda page: page.replace("49 items", "50 items"))
    assert (scratch.night().status, len(scratch.changes())) == ("ok", int(either.has_links))
    either.mend()
    assert scratch.night().changes == int(not either.has_links)


@pytest.mark.parametrize("ending", [400, 422, "", redirect("/?page=1")])
def test_rows_that_are_pushed_beyond_an_inferred_end_are_not_removed(unlinked, scratch, ending):
    unlinked.define(pages='number = "page"')
    unlinked.answer(6, ending)
    scratch.night()
    unlinked.items = {"new": item("new")} | unlinked.items
    assert (scratch.night().status, scratch.changes()) == ("ok", [("new", "added")])


@pytest.mark.parametrize(
    "error",
    [{"error": "timed out"}, {"success": False}, {"status": 503}, {"errors": [{"message": "busy"}]}, {}],
)
def test_an_empty_last_page_removes_nothing_at_once(site, scratch, error):
    scratch.source(
        f'url = "{site.url}"\nformat = "json"\nrows = "items"\nkey = "id"\nfields.id = "id"\npages.number = "page"'
    )
    items = [{"id": number} for number in range(34)]
    site.routes["/"] = lambda asked: as_json({"items": items[(int(asked.query["page"]) - 1) * 10 :][:10]})
    scratch.night()
    site.routes["/?page=4"] = as_json({"items": []} | error)
    assert (scratch.night().status, scratch.changes()) == ("held" if error else "ok", [])


@pytest.mark.parametrize("notice", ['<p class="none">Sorry</p>', "<h1>Keine Treffer</h1>"])
def test_suggestions_under_a_notice_are_not_results(shop, scratch, notice):
    shop.define(tables='[expect]\nmin_rows = 0\nempty = ".none"')
    shop.answer(1, listing([item("1")]))
    scratch.night()
    shop.answer(1, listing([item("7"), item("8")], extra=notice))
    assert (scratch.night().status, scratch.changes()) == ("held", [])
