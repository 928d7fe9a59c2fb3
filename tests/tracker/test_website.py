"""The website in Chromium, against `scrapewatch tracker serve` and `scrapewatch demo --tracker`."""

import json
from datetime import UTC, datetime, timedelta, timezone

import pytest
from playwright.sync_api import expect
from support.axe import violations
from support.push_service import PushBrowser
from support.tracker import ADA, link_in
from support.tracker_processes import FAST, eventually, running

from scrapewatch import demo_store

PATIENCE = 90_000
# Chromium subscribes only through its maker's push service, so this one call is answered by the test.
SUBSCRIBE = "PushManager.prototype.subscribe = async () => (%s)"


@pytest.fixture
def page(page):
    errors = []
    page.on("pageerror", errors.append)
    page.set_default_timeout(PATIENCE)
    yield page
    assert errors == []


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with running(tmp_path_factory.mktemp("demo"), "demo", "--tracker", "--port", "0") as process:
        yield process.url


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def see(page, text):
    page.get_by_text(text).first.wait_for()


def sign_in(page, url, mailbox):
    page.goto(url)
    page.get_by_role("link", name="Sign in").click()
    page.get_by_label("Email address").fill(ADA)
    press(page, "Email me a link")
    eventually(lambda: mailbox.messages)
    page.goto(link_in(mailbox.messages.pop(), "sign-in"))
    press(page, f"Sign in as {ADA}")
    page.get_by_label("Product URL").wait_for()


def turn_on_push(page, browser):
    page.add_init_script(SUBSCRIBE % json.dumps(browser.subscription))
    page.get_by_role("link", name="Account").click()
    press(page, "Turn on push")
    see(page, "Push is on in this browser.")


def watch(page, url, target):
    page.get_by_role("link", name="Track", exact=True).click()
    page.get_by_label("Product URL").fill(url)
    press(page, "Track")
    page.get_by_label("Target price").fill(target)
    page.get_by_label("Push").check()
    press(page, "Watch")
    see(page, "Watching")


def test_from_signing_in_to_exactly_one_email_and_one_push(page, scratch, environ, mailbox, site):
    scratch.write("tracker.toml", "rate = 20")
    browser = PushBrowser(site)
    with (
        demo_store.serving(datetime.now(UTC).date()) as shop,
        running(scratch.root, "tracker", "serve", "--port", "0", *FAST, **environ) as server,
    ):
        product = next(each for each in shop.products() if each.in_stock and not each.variants)
        shop.set_price(product.sku, "50")
        sign_in(page, server.url, mailbox)
        turn_on_push(page, browser)
        watch(page, f"{shop.url}{product.path}?utm_source=test", "45")

        shop.set_price(product.sku, "39.99")
        eventually(lambda: mailbox.messages and browser.messages)
        checks = len(shop.requests)
        eventually(lambda: len(shop.requests) >= checks + 4)
        page.reload()
        see(page, "£39.99 is at or below your target of £45.00")
        expect(page.locator("[data-chart] dl")).to_contain_text("£50.00", timeout=PATIENCE)

        page.goto(link_in(mailbox.messages[0], "unsubscribe"))
        see(page, "You are unsubscribed")
        page.goto(f"{server.url}/account")
        page.get_by_label("Type your address").fill(ADA)
        press(page, "Delete my account")
        see(page, "Your account is deleted")

    headline = f"£39.99: {product.name}"
    assert [email["Subject"] for email in mailbox.messages] == [headline]
    assert [message["title"] for message in browser.messages] == [headline]


def test_the_demo_has_a_year_of_prices_at_two_shops_and_shows_its_mail(page, demo):
    page.goto(demo)
    page.get_by_role("button", name="Cut the price").first.click()
    see(page, "is at or below your target")
    page.locator("tbody a").first.click()
    expect(page.locator(".columns tbody tr")).to_have_count(2, timeout=PATIENCE)
    see(page, "Last checked")
    with page.expect_response("**/history?range=1y") as answer:
        press(page, "1 year")
    points = answer.value.json()["points"]
    assert points[-1][0] - points[0][0] > 360 * 86400


def test_a_watch_is_changed_paused_and_deleted(page, demo):
    page.goto(demo)
    page.locator("tbody a").nth(1).click()
    page.set_viewport_size({"width": 360, "height": 640})
    page.get_by_label("Target price").fill("50k")
    press(page, "Save")
    page.get_by_role("alert").wait_for()
    page.locator("[data-chart] svg").wait_for()
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1, timeout=PATIENCE)
    expect(page.get_by_label("Target price")).to_be_in_viewport()
    page.get_by_label("Target price").fill("1,50")
    press(page, "Save")
    see(page, "For £1.50 or less")
    press(page, "Pause")
    see(page, "Paused")
    page.get_by_role("button", name="Resume").dispatch_event("click", {"detail": 2})
    page.reload()
    see(page, "Paused")
    page.get_by_text("Delete…").click()
    press(page, "Delete the watch")
    see(page, "Your watches")
    expect(page.locator("tbody tr")).to_have_count(2, timeout=PATIENCE)


@pytest.mark.browser_context_args(timezone_id="Asia/Tokyo")
def test_a_void_and_a_split_ask_first_and_are_undone_and_points_are_in_local_time(page, demo):
    page.goto(demo)
    page.goto(demo.replace("demo/enter", "listings/1"))
    point = page.locator("#corrections option").nth(1)
    at, text = point.get_attribute("value"), point.text_content()
    assert text.endswith(f"{datetime.fromtimestamp(float(at), timezone(timedelta(hours=9))):%Y, %H:%M}")
    page.get_by_label("The point").select_option(at)
    for opener, confirm, undo in (
        ("Void it…", "Void the point", ["Put it back"]),
        ("Split it off…", "Split it off", ["Undo the split…", "Join them"]),
    ):
        expect(page.get_by_role("button", name=confirm, exact=True)).to_be_hidden()
        page.get_by_text(opener).click()
        press(page, confirm)
        for step in undo:
            page.get_by_text(step, exact=True).click()
        expect(page.get_by_text(undo[-1], exact=True)).to_have_count(0, timeout=PATIENCE)
    expect(page.locator(f"#corrections option[value='{at}']")).to_have_count(1)
    expect(page.locator(".columns tbody tr")).to_have_count(2)


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (360, "dark")])
def test_every_page_is_accessible_and_fits(page, demo, width, scheme):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    page.goto(demo)
    for path in (
        "",
        "demo",
        "drops",
        "listings/1",
        "watches",
        "watches/1",
        "operations",
        "operations/listings/1/join/2",
        "account",
        "extension",
        "sign-in",
    ):
        assert page.goto(demo.removesuffix("demo/enter") + path).ok
        if path.endswith("/1"):
            page.locator("[data-chart] svg").wait_for()
        if path == "watches":
            expect(page.locator("tbody .badge:visible")).to_have_count(page.locator("tbody tr").count())
        assert violations(page) == [], path
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path
        assert page.locator(".card").evaluate_all("all => all.every(e => e.scrollWidth <= e.clientWidth)"), (
            path
        )
