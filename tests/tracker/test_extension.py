"""The downloaded extension in Chromium, on the demo storefronts. The tracker crawls only when a test says so."""

import io
import re
import zipfile
from contextlib import ExitStack
from datetime import UTC, datetime
from types import SimpleNamespace
from urllib.parse import unquote

import httpx
import pytest
from support.axe import violations
from support.extension import chromium_with, panel_in
from support.mailbox import mail_server
from support.site import serving_site
from support.tracker import ADA, Service, product_page

from scrapewatch import demo_store
from scrapewatch.fetch import Network
from scrapewatch.model.clock import Clock
from scrapewatch.tracker.actions.accounts import new_link
from scrapewatch.tracker.jobs.crawling import back_off
from scrapewatch.tracker.rules.prices import Observation
from scrapewatch.tracker.rules.spans import DAY
from scrapewatch.tracker.web.app import listen, serving

HOSTILE = """
    html { font-size: 50px; direction: rtl; }
    scrapewatch-panel, section, h2, dd, button, input, svg, path {
        color: red !important; font: italic 40px serif !important; letter-spacing: 9px !important;
        stroke: red !important; opacity: .2 !important; text-transform: uppercase !important; --card: red !important;
    }
    scrapewatch-panel { display: none !important; }
"""
LOOKS = """panel => [panel, ...panel.querySelectorAll("h2, dd, button, input, .chart-line")].map(part => {
    const names = "color font letterSpacing stroke opacity textTransform backgroundColor direction".split(" ");
    return [part.checkVisibility({opacityProperty: true}), ...names.map(name => getComputedStyle(part)[name])];
})"""
IS_RUNNING_AT = """url => chrome.tabs.query({url})
    .then(([tab]) => chrome.tabs.sendMessage(tab.id, "any chart?")).then(() => true, () => false)"""
# As a single-page shop does it: the address first, then the content, and the head only if asked.
GO_TO = """async ([path, withHead]) => {
    history.pushState(null, "", path);
    const next = new DOMParser().parseFromString(await (await fetch(path)).text(), "text/html");
    if (withHead) document.head.replaceWith(next.head);
    document.querySelector("main").replaceWith(next.querySelector("main"));
}"""


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extension")
    with ExitStack() as stack:
        enter, today = stack.enter_context, datetime.now(UTC).date()
        shops = {name: enter(demo_store.serving(today, name)) for name in ("larch", "depot")}
        ports = {f"{name}.localhost": shop.port for name, shop in shops.items()}
        service = Service(f"sqlite:///{folder}/tracker.sqlite3", enter(serving_site()), enter(mail_server()))
        service.configure({"rate": 1000}, network=Network(resolve=lambda *_: [], local_ports=ports))
        enter(service.tracker).clock = Clock()
        url = enter(serving(service.tracker, enter(listen("127.0.0.1", 0)))).public_url
        zipfile.ZipFile(io.BytesIO(httpx.get(f"{url}/extension.zip").content)).extractall(folder / "unzipped")
        yield SimpleNamespace(service=service, url=url, extension=folder / "unzipped", shops=shops)


@pytest.fixture(scope="module")
def launch(world, browser_type, browser_type_launch_args, tmp_path_factory):
    executable = browser_type_launch_args["executable_path"]
    return lambda: chromium_with(
        world.extension, browser_type, executable, tmp_path_factory.mktemp("profile")
    )


@pytest.fixture(scope="module")
def regular(world, launch):
    """Has paired, and allowed the first shop."""
    with launch() as shopper:
        pair(world, shopper).close()
        with shopper.open(address(world, "/")) as page:
            shopper.allow(page)
        yield shopper


@pytest.fixture
def shopper(regular):
    before = regular.context.pages
    regular.sent.clear()
    yield regular
    for page in set(regular.context.pages) - set(before):
        page.close()
    assert regular.errors == []


def address(world, path, shop="larch"):
    return f"http://{shop}.localhost:{world.shops[shop].port}{path}"


def pair(world, shopper):
    page = shopper.open(new_link(world.service.tracker, ADA))
    page.get_by_role("button", name="Sign in as").click()
    page.get_by_role("link", name="Extension").click()
    page.get_by_role("button", name="Pair this browser").click()
    page.get_by_text(f"This browser watches products as {ADA}").wait_for()
    return page


def tracked(world, number, *earlier):
    """A product without variants, at £50 now and at those prices 100 and 50 days ago."""
    shop, service = world.shops["larch"], world.service
    product = [each for each in shop.products() if not each.variants][number]
    shop.set_price(product.sku, "50")
    shop.set_stock(product.sku, 5)
    url = address(world, product.path)
    listing, now = service.look_up(url).json()["listing_id"], service.tracker.now()
    ages = zip(earlier, (100, 50), strict=False)
    service.ingest([Observation(listing, cents, "GBP", True, now - age * DAY) for cents, age in ages])
    service.work()
    return SimpleNamespace(id=listing, url=url, sku=product.sku, path=product.path)


def figures(panel):
    return panel.eval_on_selector_all("dd", "all => all.map(each => each.textContent)")


def crawled_panel(world, page, price):
    """For a listing that the visit itself starts."""
    panel_in(page, "fetching its first price")
    world.service.work()
    return panel_in(page, f"Current£{price}")


def looked_up(shopper):
    return {httpx.URL(each.url).params["url"] for each in shopper.sent if "/lookup" in each.url}


def settle(page):
    """Long enough for the extension to have acted. A slow machine can only make this miss a fault."""
    page.wait_for_timeout(700)


def test_from_installing_to_unpairing(world, launch):
    product = tracked(world, 0)
    with launch() as shopper:
        shopper.until(lambda: f"{world.url}/extension" in [page.url for page in shopper.context.pages])
        page = shopper.open(product.url)
        settle(page)
        assert page.locator("scrapewatch-panel").count() == 0
        shopper.allow(page)
        panel_in(page, "Pair the extension")
        assert looked_up(shopper) == set()

        assert violations(pair(world, shopper)) == []
        page.bring_to_front()
        panel_in(page, "Current£50.00")

        menu = shopper.menu(over=page)
        menu.get_by_role("button", name=f"Unpair {ADA}").wait_for()
        assert violations(menu) == []
        menu.get_by_role("button", name="Unpair").click()
        panel_in(page, "Pair the extension")
        menu.get_by_role("button", name="Remove larch.localhost").click()
        page.locator("scrapewatch-panel").wait_for(state="detached")
        assert shopper.errors == []


def test_the_chart_has_its_ranges_and_one_click_watches(world, shopper):
    product = tracked(world, 1, 9000, 4000)
    page = shopper.open(product.url)
    panel = panel_in(page)
    assert figures(panel)[:3] == ["£50.00", "£40.00", "£50.00"]
    panel.query_selector("text=1 year").click()
    panel_in(page, "Maximum£90.00")

    panel.query_selector("button.primary").click()
    panel_in(page, "Target £45.00")
    watches = f"/v1/listings/{product.id}/watches"
    assert [each["target_price_cents"] for each in world.service.api.get(watches).json()["watches"]] == [4500]
    page.reload()
    panel_in(page, "for £45.00 or less").query_selector("text=Stop watching").click()
    panel = panel_in(page, "Tell me at")
    panel.query_selector("input").fill("19.99")
    page.keyboard.press("Enter")
    panel_in(page, "for £19.99 or less")
    assert [each["target_price_cents"] for each in world.service.api.get(watches).json()["watches"]] == [1999]


def test_a_double_click_watches_once_and_a_huge_target_is_refused_in_plain_words(world, shopper):
    product = tracked(world, 11)
    page = shopper.open(product.url)
    panel = panel_in(page, "Current£50.00")
    panel.query_selector("input").fill("1e30")
    panel.query_selector("button.primary").click()
    panel = panel_in(page, "The target is too high.")
    panel.query_selector("input").fill("40")
    panel.query_selector("button.primary").dblclick(delay=200)
    panel_in(page, "Stop watching")
    settle(page)
    [watch] = world.service.api.get(f"/v1/listings/{product.id}/watches").json()["watches"]
    assert watch["target_price_cents"] == 4000


def test_the_suggested_target_follows_the_price_until_one_is_typed(world, shopper):
    product = tracked(world, 8)
    world.shops["larch"].set_price(product.sku, "40")
    page = shopper.open(product.url)
    target = panel_in(page, "Current£50.00").query_selector("input")
    assert target.input_value() == "36.00"

    def falls_to(price):
        world.shops["larch"].set_price(product.sku, price)
        page.evaluate(GO_TO, [product.path, True])
        shopper.until(lambda: shopper.reports(product.url)[-1].post_data_json["price_cents"] == price * 100)

    shopper.until(lambda: shopper.reports(product.url))
    falls_to(30)
    assert target.input_value() == "27.00"
    target.fill("12")
    falls_to(20)
    assert target.input_value() == "12"


@pytest.mark.parametrize(
    ("currency", "price", "shown", "cents", "target"),
    [
        ("HUF", "12990", "HUF\xa012,990.00", 1299000, "11691.00"),
        ("IQD", "5000", "IQD\xa05,000.000", 5000000, "4500.000"),
    ],
)
def test_amounts_are_in_the_services_minor_units(world, shopper, currency, price, shown, cents, target):
    """Browsers count no decimals for either."""
    service, url = world.service, address(world, f"/products/{currency}")
    listing = service.look_up(url).json()["listing_id"]
    service.ingest([Observation(listing, cents, currency, True, service.tracker.now())])
    body = f"{product_page(price, currency=currency)}<h1>Copper Kettle</h1>{price} {currency}"
    page = shopper.context.new_page()
    page.route(url, lambda route: route.fulfill(body=body, content_type="text/html"))
    page.goto(url)
    panel = panel_in(page, f"Current{shown}")
    assert panel.query_selector("input").input_value() == target
    panel.query_selector("button.primary").click()
    panel_in(page, "Stop watching")
    [watch] = service.api.get(f"/v1/listings/{listing}/watches").json()["watches"]
    [report] = shopper.until(lambda: shopper.reports(url))
    assert (watch["target_price_cents"], report.post_data_json["price_cents"]) == (cents * 9 // 10, cents)


def test_the_panel_says_when_the_store_keeps_the_tracker_out(world, shopper):
    product, service = tracked(world, 9), world.service
    store = service.listing(product.id).store
    with service.tracker.database.write() as connection:
        back_off(service.tracker, connection, store, "it answered 429")
    try:
        panel_in(shopper.open(product.url), "may be out of date: the store failed or refused us")
        unknown = [each for each in world.shops["larch"].products() if not each.variants][10]
        panel_in(
            shopper.open(address(world, unknown.path)), "cannot get its price: the store failed or refused us"
        )
    finally:
        service.sql("UPDATE stores SET failures = 0")
        service.sql(f"DELETE FROM slots WHERE key = '{store}'")


def test_the_page_can_neither_restyle_nor_read_the_panel(world, shopper):
    page = shopper.open(tracked(world, 2).url)
    panel = panel_in(page)
    before = panel.evaluate(LOOKS)
    page.add_style_tag(content=HOSTILE)
    assert panel.evaluate(LOOKS) == before
    assert page.evaluate("document.querySelector('scrapewatch-panel').shadowRoot") is None
    assert "Georgia" in page.evaluate("getComputedStyle(document.querySelector('h1')).fontFamily")


def test_it_follows_variants_and_the_back_button(world, shopper):
    product = next(each for each in world.shops["larch"].products() if each.variants)
    first, second, *_ = product.variants
    url = address(world, product.path)
    page = shopper.open(url)
    crawled_panel(world, page, first.price)
    page.select_option("#variant", second.sku)
    crawled_panel(world, page, second.price)
    page.go_back()
    panel_in(page, f"Current£{first.price}")
    shopper.until(lambda: len(shopper.reports(url)) >= 2)
    reported = [each.post_data_json for each in shopper.reports(url)]
    assert [(each["listing_url"], each["price_cents"]) for each in reported] == [
        (url, first.price * 100),
        (f"{url}?variant={second.sku}", second.price * 100),
    ]
    assert page.locator("scrapewatch-panel").count() == 1


def test_it_follows_navigation_within_a_page_past_markup_that_lingers(world, shopper):
    one, other = tracked(world, 3), tracked(world, 4, 7700)
    page = shopper.open(address(world, "/"))
    page.evaluate(GO_TO, [one.path, True])
    panel_in(page, "Maximum£50.00")
    page.evaluate(GO_TO, ["/basket", False])
    page.locator("scrapewatch-panel").wait_for(state="detached")
    settle(page)
    page.evaluate(GO_TO, [other.path, True])
    panel_in(page, "Maximum£77.00")
    assert looked_up(shopper) == {one.url, other.url}


def test_it_is_silent_on_other_pages_and_at_stores_that_are_not_allowed(world, shopper):
    elsewhere = address(world, world.shops["depot"].products()[0].path, "depot")
    own = [address(world, path) for path in ("/", "/reviews", "/basket", "/login", "/products/none")]
    pages = [shopper.open(url) for url in (*own, elsewhere)]
    settle(pages[-1])
    assert [page.locator("scrapewatch-panel").count() for page in pages] == [0] * 6
    # An earlier test's last request may still arrive, but it is about one of the first shop's products.
    said = [unquote(f"{each.url} {each.post_data}") for each in shopper.sent]
    assert [each for each in said if any(re.search(rf'{url}[ "]', each) for url in (*own, elsewhere))] == []
    assert looked_up(shopper) == set()


def test_the_user_can_say_that_a_page_is_a_product(world, shopper):
    product = tracked(world, 5)
    page = shopper.context.new_page()
    page.route(product.url, lambda route: route.fulfill(body="<h1>No markup</h1>", content_type="text/html"))
    page.goto(product.url)
    shopper.until(lambda: shopper.worker.evaluate(IS_RUNNING_AT, product.url))
    shopper.menu(over=page).get_by_role("button", name="This is a product").click()
    page.bring_to_front()
    panel_in(page, "Current£50.00")
    assert shopper.reports(product.url) == []


def test_a_report_waits_for_the_crawl_and_cannot_be_replayed(world, shopper):
    product = tracked(world, 6)
    world.shops["larch"].set_price(product.sku, "39.99")
    shopper.open(product.url)
    [request] = shopper.until(lambda: shopper.reports(product.url))
    assert (request.response().status, request.response().json()["status"]) == (202, "pending")
    assert request.post_data_json | {"observed_at": 0} == {
        "listing_url": product.url,
        "price_cents": 3999,
        "currency": "GBP",
        "in_stock": True,
        "page_signature": {"market": "en-GB", "currency": "GBP"},
        "observed_at": 0,
    }
    headers = {name: request.all_headers()[name] for name in ("authorization", "content-type")}
    again = httpx.post(request.url, content=request.post_data, headers=headers)
    assert (again.status_code, again.json()["error"]["code"]) == (401, "stale_request")
    assert world.service.charted(product.id) == [5000]
    world.service.work()
    assert world.service.charted(product.id) == [5000, 3999]


def test_reporting_can_be_switched_off(world, shopper):
    product = tracked(world, 7)
    menu = shopper.menu()
    box = menu.wait_for_selector("#reporting:checked")
    box.uncheck()
    shopper.until(lambda: shopper.worker.evaluate("chrome.storage.local.get()").get("reporting") is False)
    page = shopper.open(product.url)
    panel_in(page)
    settle(page)
    assert shopper.reports(product.url) == []
    menu.bring_to_front()
    box.check()
    shopper.until(lambda: shopper.worker.evaluate("chrome.storage.local.get()")["reporting"])
    page.reload()
    shopper.until(lambda: shopper.reports(product.url))
