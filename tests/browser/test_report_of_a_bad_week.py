"""The report when things go wrong: trouble, awkward text, and every kind of page put to axe-core."""

import pytest
from playwright.sync_api import expect
from support.axe import violations
from support.bad_week import HOSTILE, SCRIPT_URL, publish_bad_week
from support.projects import ScratchProject
from support.reader import figure, item_names, kept_within
from support.site import serving_site

from scrapewatch.report.pages.links import item_link

KETTLE, AWKWARD, UNREADABLE, SOLD_OUT, REMOVED = (
    item_link("kettles", {"sku": f"K{n}"}) for n in (0, 1, 3, 4, 19)
)
TABLE = "sources/kettles/index.html"
# Each kind of page, and what shows that it is ready.
PAGES = {
    "index.html": "#stale",
    TABLE: ".items del",
    "sources/mugs/index.html?q=teapot": "#none",
    KETTLE: ".chart-line",
    "sources/kettles/item.html?id=unknown": "#missing",
    "runs/index.html": ".runs",
    "runs/7.html": "#problems li",
    "tests.html": "#failures",
    "how-it-works.html": ".prose",
}


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with serving_site() as site:
        return f"{publish_bad_week(ScratchProject(tmp_path_factory.mktemp('week')), site).as_uri()}/"


@pytest.fixture
def visit(page, address):
    page.clock.set_fixed_time("2026-03-20T12:00Z")
    with kept_within(page, address):
        yield lambda path: page.goto(address + path)


def test_trouble_is_on_the_first_screen_with_its_class_cause_and_remedy(page, visit):
    visit("index.html")
    expect(page.locator("h1")).to_contain_text(
        "Could not check mugs and held back pans; elsewhere, 2 prices fell"
    )
    failed, held = page.locator(".trouble").all()
    for words in ("mugs failed drift", "finds no rows", "scrapewatch repair mugs", "6 Mar 2026"):
        expect(failed).to_contain_text(words)
    expect(held).to_contain_text("scrapewatch accept pans")
    expect(held).to_be_in_viewport()


def test_the_front_page_tells_of_alerts_the_restore_and_what_was_saved(page, visit):
    visit("index.html")
    for words in ("Alerts for phone are waiting", "An older copy was restored", "conditional requests saved"):
        expect(page.locator("main")).to_contain_text(words)
    expect(page.locator("#alerts li").first.locator(".badge")).to_have_text(
        ["Down", "Sent to team", "Waiting for phone"]
    )
    page.get_by_role("link", name="1 parse error").click()
    for words in ("K3 kettles · price", "<b>ask us</b>"):
        expect(page.locator("#problems li")).to_contain_text(words)


def test_a_chart_shows_when_the_item_was_out_of_stock_and_not_checked(page, visit):
    visit(KETTLE)
    for kind in ("out", "unchecked"):
        expect(page.locator(f".chart-band.{kind}")).to_be_visible()
    page.get_by_text("Show as a table").click()
    expect(page.locator("#chart table")).to_contain_text("2 Mar 2026, 04:00Out of stock until 3 Mar 2026")
    expect(page.locator("#chart table")).to_contain_text("4 Mar 2026, 04:00Not checked until 5 Mar 2026")
    expect(page.locator("#past .percent")).to_have_text(["−19%", "−14%", "+12%"])


@pytest.mark.parametrize(
    ("path", "band", "current", "day"),
    [(SOLD_OUT, "out", "£40.00", 7), (UNREADABLE, "unchecked", "£40.00", 6), (REMOVED, "gone", "–", 6)],
    ids=["sold out", "unreadable", "removed"],
)
def test_what_befell_an_item_in_the_latest_run_shows_in_its_chart(page, visit, path, band, current, day):
    visit(path)
    expect(figure(page, "Current")).to_have_text(current)
    expect(figure(page, "Last checked")).to_have_text(f"{day} Mar 2026, 04:00 UTC")
    assert page.locator(f".chart-band.{band}").last.bounding_box()["width"] > 10


def test_scraped_text_stays_text_in_what_scripts_draw(page, visit):
    for path in (TABLE, AWKWARD):
        visit(path)
        expect(page.get_by_text(HOSTILE).first).to_be_visible()
        expect(page.get_by_role("cell", name=SCRIPT_URL)).to_be_visible()
        expect(page.locator("main img, a[href^=javascript]")).to_have_count(0)


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("q=CREME", ["Crème kettle"]),
        ("q=whistle+k5", ["Kettle no. 5, now with a whistle"]),
        ("is.in_stock=No", ["Kettle no. 4"]),
        ("show=unchecked", ["Kettle no. 3"]),
        ("show=moved&q=19", ["Kettle no. 19"]),
        ("min.price=44&page=9&sort=nonsense&show=constructor", ["Kettle no. 2"]),
    ],
)
def test_the_table_answers_its_address(page, visit, query, names):
    visit(f"{TABLE}?{query}")
    expect(item_names(page)).to_have_text(names)


def test_the_keyboard_alone_reaches_a_chart(page, visit):
    visit(TABLE)
    expect(page.locator("#count")).to_have_text("20 items")
    for key in ("Tab", "Enter", *["Tab"] * 5):
        page.keyboard.press(key)
    page.keyboard.type("creme")
    for _ in range(20):
        page.keyboard.press("Tab")
        if page.locator(".items tbody a:focus").count():
            break
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Crème kettle")


@pytest.mark.parametrize("path", PAGES)
def test_every_kind_of_page_passes_axe_and_fits_the_screen(page, visit, path):
    visit(path)
    expect(page.locator(PAGES[path]).first).to_be_visible()
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    for scheme, width in [("light", 1280), ("dark", 1280), ("light", 360)]:
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        assert violations(page) == [], (scheme, width)
        assert page.evaluate("document.documentElement.scrollWidth") == width


def test_axe_does_notice_a_fault(page, visit):
    visit("runs/index.html")
    page.add_style_tag(content=".lede { color: #ddd }")
    assert [line.partition(":")[0] for line in violations(page)] == ["color-contrast"]
