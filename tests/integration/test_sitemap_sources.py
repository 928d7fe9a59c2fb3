"""Nights of a whole shop that is read by its sitemaps."""

import pytest
from support.catalogues import SitemapShop, sitemap, sitemap_index
from support.product_pages import cards, page
from support.site import Reply, html, redirect

from scrapewatch.model.errors import SettingsError


@pytest.fixture
def shop(site):
    return SitemapShop(site, 10)


def watch(scratch, site, table="", more=""):
    scratch.source(f'url = "{site.url}/"\nformat = "product"\nkeep = true\n{more}\n[sitemap]\n{table}')


def nights(scratch, count):
    """The changes of all of them."""
    changes = []
    for _ in range(count):
        assert scratch.night().failure is None
        changes += scratch.changes()
    return changes


@pytest.fixture
def watched(scratch, site, shop):
    watch(scratch, site)
    assert scratch.night().records == 10
    shop.pages_asked()
    return shop


def test_products_come_change_and_go(scratch, watched):
    watched.sell(1, 45)
    watched.sell(10)
    watched.withdraw(2)
    assert nights(scratch, 2) == [
        (watched.url(1), "changed", "price", 60, 45),
        (watched.url(10), "added"),
        (watched.url(2), "removed"),
    ]
    watched.sell(2)
    assert nights(scratch, 1) == [(watched.url(2), "relisted")]


def test_other_pages_rest_a_week_and_then_four(scratch, watched):
    asked = []
    for night in range(1, 37):
        scratch.night()
        asked += [night] * watched.pages_asked().count("/about")
    assert asked == [7, 35]


def test_a_large_shop_is_spread_over_nights_and_none_of_that_is_news(scratch, site, shop):
    watch(scratch, site, "max_pages = 4")
    assert "each is checked once in 3 runs" in " ".join(scratch.night().notes)
    first = shop.pages_asked()
    assert nights(scratch, 2) == []
    assert len({*first, *shop.pages_asked()}) == 12
    assert len(scratch.items()) == 10
    assert set(scratch.states().values()) == {"seen", "unchecked"}

    shop.sell(20)
    assert nights(scratch, 1) == [(shop.url(20), "added")]
    oldest = {page for page in first if page.startswith("/kettle-")}
    assert len(oldest.intersection(shop.pages_asked())) == min(3, len(oldest))
    shop.withdraw(20)
    assert nights(scratch, 1) == [(shop.url(20), "removed")]
    shop.sell(3, 45)
    assert nights(scratch, 3) == [(shop.url(3), "changed", "price", 60, 45)]


def test_a_run_stops_before_its_time_is_up(scratch, site, shop):
    site.routes["/robots.txt"] = "User-agent: *\nCrawl-delay: 60"
    watch(scratch, site, more="max_minutes = 8")
    check = scratch.night()
    assert (check.status, check.complete) == ("ok", False)
    assert "in about 5 minutes" in " ".join(check.notes)
    assert (nights(scratch, 2), len(scratch.items())) == ([], 10)


def test_a_product_that_only_leaves_the_sitemap_is_still_watched(scratch, watched):
    del watched.listed[4:]
    watched.sell(0, 45)
    assert nights(scratch, 3) == [(watched.url(0), "changed", "price", 60, 45)]
    assert set(scratch.states().values()) == {"seen"}


def test_a_listed_page_must_be_missing_twice(scratch, site, watched):
    site.routes["/kettle-1"] = site.routes["/kettle-2"] = 404
    assert nights(scratch, 1) == []
    watched.sell(1)
    assert nights(scratch, 3) == [(watched.url(2), "removed")]


@pytest.mark.parametrize("answer", [500, 403, html("<h1>Are you a robot?</h1>")])
def test_a_fault_removes_nothing_even_off_the_sitemap(scratch, site, watched, answer):
    watched.withdraw(1)
    site.routes["/kettle-1"] = answer
    assert nights(scratch, 3) == []


def test_a_mass_removal_is_believed_in_its_third_run(scratch, watched):
    for number in range(8):
        watched.withdraw(number)
    assert [scratch.night().changes for _ in range(3)] == [0, 0, 8]
    assert [kind for _, kind in scratch.changes()] == ["removed"] * 8


@pytest.mark.parametrize(
    "answer", [500, 404, html("<h1>Back soon</h1>"), sitemap([]), sitemap(["/kettle-1"])[:-9]]
)
def test_a_broken_sitemap_fails_the_run(scratch, site, watched, answer):
    site.routes["/sitemap.xml"] = answer
    assert (scratch.night().status, scratch.changes()) == ("failed", [])


def test_products_of_a_sitemap_that_failed_at_first_are_not_new(scratch, site, shop):
    site.routes["/robots.txt"] = f"Sitemap: {site.url}/index.xml"
    site.routes["/index.xml"] = sitemap_index(
        f"{site.url}/{name}" for name in ("a.txt", "b.xml", "index.xml")
    )
    site.routes |= {"/a.txt": f"{shop.url(0)}\r\n{shop.url(1)}", "/b.xml": 500}
    watch(scratch, site)
    assert "A sitemap could not be read" in scratch.night().notes[0]
    site.routes["/b.xml"] = sitemap([shop.url(2)])
    assert (nights(scratch, 1), len(scratch.items())) == ([], 3)
    site.routes["/b.xml"] = sitemap([shop.url(2), shop.url(3)])
    assert nights(scratch, 1) == [(shop.url(3), "added")]


def test_a_product_that_moves_stays_one_item(scratch, site, watched):
    site.routes |= {"/new-kettle": site.routes["/kettle-1"], "/kettle-1": redirect("/new-kettle")}
    watched.listed[watched.listed.index("/kettle-1")] = "/new-kettle"
    assert (nights(scratch, 9), len(scratch.items())) == ([], 10)


@pytest.mark.parametrize("target", ["/", "/kettle-2", "/category", "/delivery"])
def test_a_product_that_leads_elsewhere_has_gone(scratch, site, watched, target):
    watched.withdraw(1)
    watched.sell(2, 61)
    site.routes |= {"/kettle-1": redirect(target), "/category": page(cards(), name="Kettles")}
    assert nights(scratch, 1) == [(watched.url(1), "removed"), (watched.url(2), "changed", "price", 60, 61)]


def test_pages_that_are_no_products_give_no_items_and_fail_nothing(scratch, site):
    shop = SitemapShop(site, 2)
    others = {
        "/category": page(cards(), name="Kettles"),
        "/account": html('<form><input type="password"></form>'),
        "/contact": html('<form><div class="g-recaptcha"></div></form>'),
        "/old": redirect("/kettle-1"),
        "/lost": 404,
        "/private": 200,
        "/manual.pdf": 200,
    }
    site.routes |= others | {"/robots.txt": "User-agent: *\nDisallow: /private"}
    shop.listed += others
    watch(scratch, site)
    nights(scratch, 2)
    assert set(scratch.items()) == {shop.url(0), shop.url(1)}
    assert not {"/private", "/manual.pdf"} & set(shop.pages_asked())
    scratch.night()
    assert sorted(shop.pages_asked()) == ["/kettle-0", "/kettle-1"]


def test_a_page_that_stumbles_at_first_is_asked_for_again_and_is_not_new(scratch, site, shop):
    site.routes["/kettle-1"] = 503
    watch(scratch, site)
    scratch.night()
    shop.sell(1)
    assert (nights(scratch, 1), len(scratch.items())) == ([], 10)


def test_unchanged_pages_are_not_downloaded_when_their_turn_comes(scratch, site, shop):
    for path in shop.listed[3:]:
        body = site.routes[path]
        site.routes[path] = lambda asked, body=body: (
            304 if "if-none-match" in asked.headers else Reply(body, headers={"ETag": '"1"'})
        )
    watch(scratch, site, 'max_pages = 5\nonly = "kettle"')
    nights(scratch, 2)
    assert scratch.night().unchanged_pages == 5


def test_edits_are_no_news_on_any_later_night(scratch, site, shop):
    watch(scratch, site, 'max_pages = 4\nskip = "kettle-[01]"')
    nights(scratch, 3)
    watch(scratch, site, 'max_pages = 4\nskip = "kettle-[89]"', 'fields.name = "header a"')
    assert nights(scratch, 5) == []
    assert {key for key, state in scratch.states().items() if state != "gone"} == set(map(shop.url, range(8)))


def test_a_sitemap_cannot_lead_off_the_shop_or_name_a_variable(scratch, site, shop):
    scratch.environ["TOKEN"] = "hunter2"
    site.routes["/sitemap.xml"] = sitemap(
        [shop.url(0), f"{site.url}/${{TOKEN}}", shop.url(1).replace("127.0.0.1", "localhost")]
    )
    watch(scratch, site)
    assert (scratch.night().records, scratch.problems()) == (1, [])
    assert not any("hunter2" in target for target in site.targets)


def test_a_shop_without_a_readable_product_fails(scratch, site):
    SitemapShop(site, 0)
    watch(scratch, site)
    assert "found no product on the 2 pages" in scratch.night().failure.message


def test_a_sitemap_needs_product_pages(scratch, site):
    scratch.source(f'url = "{site.url}"\nrows = "li"\nfields.name = "a"\n[sitemap]')
    with pytest.raises(SettingsError, match='sitemap: needs `format = "product"`'):
        scratch.open().sources()
