"""No fault is ever reported as a change."""

import gzip

import pytest
from support.shop import item, listing
from support.site import Raw, Reply, html, in_turn, redirect, serving_site

HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"


def half_of(page):
    return page[: len(page) // 2].encode()


def packed(body):
    return Reply(body, headers={"Content-Encoding": "gzip"})


# By name: the faulty answer, given the healthy page; its class; and words of its message.
FAULTS = {
    "500": (lambda page: 500, "defect", "answered 500"),
    "502": (lambda page: 502, "infra", "answered 502"),
    "503": (lambda page: 503, "infra", "answered 503"),
    "504": (lambda page: 504, "timeout", "answered 504"),
    "429": (lambda page: 429, "infra", "raise `delay`"),
    "403": (lambda page: 403, "infra", "answered 403"),
    "404": (lambda page: 404, "drift", "answered 404"),
    "captcha": (lambda page: html("<h1>Please verify you are human</h1>"), "infra", "CAPTCHA page"),
    "maintenance": (lambda page: html("<h1>Down for maintenance</h1>"), "infra", "maintenance page"),
    "login": (lambda page: html("<form><input type=password></form>"), "infra", "login page"),
    "crash": (lambda page: "<b>Fatal error</b>: Uncaught PDOException", "infra", "fault page"),
    "no rows": (lambda page: listing([]), "drift", "no rows"),
    "no body": (lambda page: "", "drift", "no rows"),
    "no answer": (lambda page: Raw([]), "infra", "cut short"),
    "cut with a length": (
        lambda page: Raw([HEAD, b"Content-Length: %d\r\n\r\n" % len(page.encode()), half_of(page)]),
        "infra",
        "cut short",
    ),
    "cut without a length": (lambda page: Raw([HEAD, b"\r\n", half_of(page)]), "infra", "cut short"),
    "cut before it was measured": (lambda page: Reply(half_of(page)), "infra", "cut short"),
    "cut in chunks": (
        lambda page: Raw(
            [HEAD, b"Transfer-Encoding: chunked\r\n\r\n%x\r\n" % len(half_of(page)), half_of(page)]
        ),
        "infra",
        "cut short",
    ),
    "cut gzip": (lambda page: packed(gzip.compress(page.encode())[:-30]), "infra", "cut short"),
    "oversized": (lambda page: page + " " * 1_100_000, "infra", "raise `max_megabytes`"),
    "inflating": (lambda page: packed(gzip.compress(b" " * 5_000_000)), "infra", "raise `max_megabytes`"),
}


def assert_nothing_changed(shop, failure_class, words, status="failed"):
    """Tonight's run names the fault and alters nothing, and the next clean one finds nothing either."""
    scratch = shop.scratch
    before = scratch.items()
    night = scratch.run()
    (check,) = night.checks
    assert (night.exit_status, check.status, check.failure.failure_class) == (1, status, failure_class)
    assert words in check.failure.message
    assert (scratch.changes(), scratch.items()) == ([], before)
    shop.mend()
    assert (scratch.night().status, scratch.changes(), scratch.items()) == ("ok", [], before)


@pytest.mark.parametrize("number", [1, 3, 5])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_anywhere_in_the_walk(shop, scratch, fault, number):
    answer, failure_class, words = FAULTS[fault]
    shop.remove(48, 49, 50)
    shop.define("max_megabytes = 1")
    scratch.night()
    shop.answer(number, answer(shop.page(number)))
    # A first page without rows may be right, so `accept` can take it.
    assert_nothing_changed(
        shop, failure_class, words, "held" if (fault, number) == ("no rows", 1) else "failed"
    )


@pytest.mark.parametrize("number", [3, 5, 6])
@pytest.mark.parametrize(
    "fault", ["503", "403", "captcha", "maintenance", "login", "crash", "cut without a length"]
)
def test_a_fault_is_not_the_end_of_numbered_pages(shop, scratch, fault, number):
    answer, failure_class, words = FAULTS[fault]
    shop.define(pages='number = "page"')
    scratch.night()
    shop.answer(number, answer(shop.page(number)))
    assert_nothing_changed(shop, failure_class, words)


@pytest.mark.parametrize("fault", ["503", "429", "no answer", "cut with a length", "cut without a length"])
def test_a_retry_cures_a_passing_fault(shop, scratch, fault):
    scratch.night()
    shop.answer(3, in_turn(FAULTS[fault][0](shop.page(3)), shop.page(3)))
    check = scratch.night()
    assert (check.status, check.traffic.retries, check.records, check.changes) == ("ok", 1, 50, 0)


def test_a_fault_on_the_first_night_stores_no_half_baseline(shop, scratch):
    shop.answer(3, 503)
    assert (scratch.night().status, scratch.items()) == ("failed", {})
    shop.mend()
    check = scratch.night()
    assert (check.baseline, check.records) == (True, 50)


def test_a_dripping_body(shop, scratch):
    scratch.night()
    shop.define("timeout = 1\nretries = 0")
    shop.answer(5, Raw([HEAD, b"\r\n", *[b" "] * 5000], pause=0.02))
    (check,) = scratch.run().checks
    assert (check.failure.failure_class, scratch.changes()) == ("timeout", [])
    assert "`timeout`" in check.failure.message


def test_next_links_that_never_end(shop, scratch):
    shop.define(pages='next = "a.next"\nmax = 20')
    scratch.night()
    for number in range(5, 30):
        shop.answer(number, listing([item(f"more-{number}")], f"/?page={number + 1}"))
    assert_nothing_changed(shop, "drift", "raise `pages.max`")


def test_next_links_that_bring_no_new_keys(shop, scratch):
    scratch.night()
    shop.answer(5, listing(shop.rows(4), "/?page=6"))
    assert_nothing_changed(shop, "drift", "brings no new keys")


def test_a_last_page_that_repeats_an_earlier_one(shop, scratch):
    scratch.night()
    shop.answer(5, listing(shop.rows(4)))
    assert_nothing_changed(shop, "drift", "brings no new keys")


def test_a_redirect_to_a_page_already_seen(shop, scratch):
    scratch.night()
    shop.answer(5, redirect("/?page=1"))
    assert_nothing_changed(shop, "drift", "seen already")


@pytest.mark.parametrize("link", ["#top", None, "/?page=1"])
@pytest.mark.parametrize("number", [1, 4])
def test_a_walk_that_ends_while_the_missing_items_are_still_listed(shop, scratch, link, number):
    shop.remove(*range(43, 51))
    scratch.night()
    shop.answer(number, listing(shop.rows(number), link))
    assert_nothing_changed(shop, "drift", "still lists", status="held")


@pytest.mark.parametrize("answer", [404, listing([])])
def test_a_hole_in_numbered_pages(shop, scratch, answer):
    shop.define(pages='number = "page"', tables='[expect]\nmax_drop = "100%"')
    scratch.night()
    shop.answer(4, answer)
    night = scratch.run()
    assert (night.exit_status, scratch.changes(), len(scratch.items())) == (1, [], 50)


@pytest.mark.parametrize("answer", ["", "<b>Oops</b>", 400])
def test_a_last_numbered_page_that_is_suddenly_no_listing(shop, scratch, answer):
    shop.define(pages='number = "page"')
    scratch.night()
    shop.answer(5, answer)
    assert_nothing_changed(shop, "drift", "had rows last time", status="held")


@pytest.mark.parametrize("link", [None, "#top"])
def test_a_next_link_that_is_missing_once(shop, scratch, link):
    """The token makes the address a secret, so the history does not hold it."""
    shop.site.routes["/last"] = shop.page(5)
    healthy = listing(shop.rows(4), "/last?token=a1b2c3d4")
    shop.answer(4, healthy)
    scratch.night()
    shop.answer(4, in_turn(listing(shop.rows(4), link), healthy))
    assert_nothing_changed(shop, "drift", "now leads further")


@pytest.mark.parametrize(("number", "rows"), [(1, 60), (5, 4)])
def test_a_redirect_to_another_listing(shop, scratch, number, rows):
    scratch.night()
    shop.site.routes["/featured"] = listing([item(f"other-{each}") for each in range(rows)])
    shop.answer(number, redirect("/featured"))
    assert_nothing_changed(shop, "drift", "now leads to another page", status="held")


def test_a_site_that_spells_all_its_keys_anew(shop, scratch):
    scratch.night()
    for number in range(1, 6):
        shop.answer(number, shop.page(number).replace('data-sku="', 'data-sku="SKU-'))
    assert_nothing_changed(shop, "drift", "under other keys", status="held")


def test_a_site_that_rewords_its_stock_label(shop, scratch):
    scratch.night()
    for number in range(1, 6):
        shop.answer(number, shop.page(number).replace("In stock", "Available"))
    assert_nothing_changed(shop, "drift", "`pattern` of `in_stock` matches no row", status="held")


def test_a_shop_whose_prices_are_all_zero(shop, scratch):
    scratch.night()
    for number in range(1, 6):
        shop.answer(number, shop.page(number).replace("£10.00", "£0.00"))
    assert_nothing_changed(shop, "drift", "50 of 50 prices became zero", status="held")


def test_one_page_in_a_new_template(shop, scratch):
    scratch.night()
    shop.answer(3, shop.page(3).replace('"price"', '"price-v2"'))
    assert_nothing_changed(shop, "drift", "`price` has no value on", status="held")


def test_fewer_rows_than_the_site_states(shop, scratch):
    shop.define(tables='[expect]\ntotal = ".total"')
    scratch.night()
    shop.answer(3, listing(shop.rows(3)[:-3], "/?page=4"))
    assert_nothing_changed(shop, "drift", "states 50 rows but we found 47")


@pytest.mark.parametrize("tolerance", ["1", '"2%"'])
def test_the_total_has_a_tolerance(shop, scratch, tolerance):
    shop.define(tables=f'[expect]\ntotal = ".total"\ntolerance = {tolerance}')
    shop.answer(3, listing(shop.rows(3)[:-1], "/?page=4"))
    assert scratch.night().status == "ok"


def test_a_row_without_a_key(shop, scratch):
    scratch.night()
    shop.answer(2, listing([*shop.rows(2), item("")], "/?page=3"))
    assert_nothing_changed(
        shop, "drift", f"row 11 of {shop.site.url}/?page=2 has no value for the key field `sku`"
    )


def test_two_different_rows_with_one_key(shop, scratch):
    scratch.night()
    shop.answer(2, listing([*shop.rows(2), item("001", "£11.00")], "/?page=3"))
    assert_nothing_changed(shop, "drift", "but `price` differs")


def test_a_link_off_the_hosts_is_followed_only_if_they_are_listed(shop, scratch):
    with serving_site() as other:
        other.routes["/"] = listing([item("far")])
        shop.answer(5, listing(shop.rows(5), other.url))
        assert "to `hosts`" in scratch.night().failure.message
        assert not other.asked
        shop.define(f'hosts = ["{other.url}"]')
        assert scratch.night().records == 51


def test_a_failed_source_does_not_stop_the_others(shop, scratch):
    scratch.source(f'url = "{shop.site.url}/gone"\nrows = "p"\nfields.text = ""', name="broken")
    night = scratch.run()
    assert [(check.source, check.status) for check in night.checks] == [("broken", "failed"), ("shop", "ok")]
    assert (night.exit_status, len(scratch.items())) == (1, 50)
