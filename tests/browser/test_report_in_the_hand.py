"""Searching, touching, paging and comparing versions, as a reader does on a phone or by keyboard."""

import re

import pytest
from playwright.sync_api import expect
from support.axe import violations
from support.projects import ScratchProject
from support.reader import item_names, kept_within
from support.report_pages import Shops, clauses, good, goods
from support.site import serving_site

from scrapewatch.diff.words import WORD_PATTERN
from scrapewatch.report.pages.links import item_link

TABLE = "sources/shop/index.html"
LONG_NAME = "Donaudampfschifffahrtsgesellschaftskapitänsmützenhalter" * 2
LONG_SOURCE = "a_shop_with_a_very_long_name_that_has_nowhere_to_break_at_all"
JUG, LONG, TERMS = (
    item_link(*each)
    for each in [("shop", {"sku": "a"}), (LONG_SOURCE, {"sku": "x"}), ("legal", {"sku": "t"})]
)
EDITS = [{}, {"c2": "never"}, {"c2": "never", "c9": "seldom"}, {"c9": "seldom"}]


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with serving_site() as site:
        shops = Shops(ScratchProject(tmp_path_factory.mktemp("hand")), site)
        shops.define("legal", fields='terms = "terms"')
        named = [good("b", "£1,299.50", name="Baker’s tin"), good("c", name="Łódź Søren Straße")]
        for day, (price, edits) in enumerate(zip([50, 30, 45, 40], EDITS, strict=True), 1):
            long = [good("x", f"£{price}", name=LONG_NAME), *[good("y", name=LONG_NAME)] * (day == 4)]
            shops.run(
                day,
                shop=[good("a", f"£{price}"), *named, *goods(60)],
                legal=[good("t", terms=clauses(**edits))],
                broken=goods(3) if day < 4 else 404,
                **{LONG_SOURCE: long},
            )
        shops.run(4, hour=3, **{LONG_SOURCE: 404})
        shops.publish()
        return f"{shops.public.as_uri()}/"


@pytest.fixture
def visit(page, address):
    with kept_within(page, address):
        yield lambda path: page.goto(address + path)


def test_search_finds_what_a_keyboard_types(page, visit):
    visit(TABLE)
    tin, town = "Baker’s tin", "Łódź Søren Straße"
    for typed, name in [
        ("baker's", tin),
        ("lodz soren strasse", town),
        ("£1,299.50", tin),
        ("ŁÓDŹ", town),
        ("1299.50", tin),
    ]:
        page.get_by_label("Search").fill(typed)
        expect(item_names(page)).to_have_text([name])


def test_the_focus_stays_on_next_at_the_last_page(page, visit):
    visit(TABLE)
    expect(page.locator("#count")).to_have_text("1 to 50 of 63 items")
    page.locator("#next").press("Enter")
    expect(page.locator("#count")).to_have_text("51 to 63 of 63 items")
    expect(page.locator("#next")).to_be_focused()
    expect(page.locator("#next")).to_be_in_viewport()


def test_a_touch_shows_the_touched_price(browser, address):
    with browser.new_context(has_touch=True) as context:
        page = context.new_page()
        page.goto(address + JUG)
        plot = page.locator(".chart-plot")
        plot.tap(position={"x": plot.bounding_box()["width"] / 2, "y": 100})
        expect(page.locator(".chart-tip strong")).to_have_text("£30.00")
        expect(page.locator(".chart-tip")).to_be_visible()


def test_an_items_page_gives_its_all_time_low(page, visit):
    visit(JUG)
    expect(page.locator("#lowest")).to_have_text("All-time low: £30.00, first seen on 2 Mar 2026")


def test_a_long_name_hides_no_badge(page, visit):
    page.set_viewport_size({"width": 320, "height": 700})
    visit(f"sources/{LONG_SOURCE}/index.html")
    badge = page.locator(".items .badge", has_text="Not checked").first
    cell, mark = badge.locator("..").bounding_box(), badge.bounding_box()
    assert mark["y"] + mark["height"] / 2 < cell["y"] + cell["height"]


def test_the_items_of_a_failed_source_are_marked(page, visit):
    visit("sources/broken/index.html?show=unchecked")
    expect(page.locator(".items .badge")).to_have_text(["Not checked"] * 3)
    item_names(page).first.click()
    expect(page.locator("#standing")).to_have_text("Not checkedFirst seen 1 Mar 2026 · last seen 3 Mar 2026")


@pytest.mark.parametrize(
    ("first", "second", "went", "came"),
    [
        (0, 2, ["always", "always"], ["never", "seldom"]),
        (0, 3, ["always"], ["seldom"]),
        (3, 1, ["always", "seldom"], ["never", "always"]),
        (1, 1, [], []),
    ],
)
def test_any_two_versions_of_a_text_can_be_compared(page, visit, first, second, went, came):
    visit(TERMS)
    expect(page.locator(".edit del")).to_have_text(["never"])
    page.locator("[name=from]").select_option(index=first)
    page.locator("[name=to]").select_option(index=second)
    page.reload()
    expect(page.locator(".versions [role=status]")).not_to_be_empty()
    expect(page.locator(".edit del")).to_have_text(went)
    expect(page.locator(".edit ins")).to_have_text(came)


def test_the_page_splits_a_text_into_words_as_the_night_does(page, visit):
    words = ["£1,299 ", "a😀b\n", '{"a":1,', '"b":[2,3],', "[4]} ", "価", "格", "１", "２", "ก", "end,"]
    visit(TERMS)
    assert page.evaluate("text => wordsOf(text)", "".join(words)) == words
    assert re.findall(WORD_PATTERN, "".join(words)) == words


@pytest.mark.parametrize(
    "path",
    [
        "index.html",
        "runs/day.html",
        "runs/4.html",
        "runs/index.html",
        "changes/7-days.html",
        "how-it-works.html",
        f"sources/{LONG_SOURCE}/index.html",
        LONG,
        TERMS,
    ],
)
def test_long_names_fit_a_phone(page, visit, path):
    page.set_viewport_size({"width": 320, "height": 700})
    visit(path)
    page.wait_for_load_state("networkidle")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    overflowing = (
        "cards => cards.filter(card => card.scrollWidth > card.clientWidth + 1).map(card => card.innerText)"
    )
    assert page.locator(".card:not([tabindex])").evaluate_all(overflowing) == []
    assert violations(page) == []
