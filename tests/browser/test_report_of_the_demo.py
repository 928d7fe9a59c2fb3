"""A reader's walk through the demo's report. The store's own rule is the answer key."""

import csv
import json
import re
import sqlite3
import zipfile
from contextlib import closing
from datetime import date, timedelta
from decimal import Decimal

import openpyxl
import pytest
from playwright.sync_api import expect
from support.axe import violations
from support.projects import ScratchProject
from support.reader import figure, hosted, item_names, kept_within

from scrapewatch.demo_store import catalogue

TODAY = date(2026, 3, 30)
MONTH = [{each.name: each for each in catalogue(TODAY - timedelta(ago))} for ago in reversed(range(30))]
*_, YESTERDAY, NOW = MONTH
EVER = {name: each for day in MONTH for name, each in day.items()}


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    folder = ScratchProject(tmp_path_factory.mktemp("demo"))
    done = folder.cli("demo", "--now", f"{TODAY}T04:00Z")
    assert done.returncode == 0, done.stdout + done.stderr
    return folder.root / "scrapewatch-demo" / "public"


@pytest.fixture(scope="module")
def served(public):
    with hosted(public) as address:
        yield address


@pytest.fixture(params=["from a file", "under a sub-path"])
def front(request, page, public, served):
    address = f"{public.as_uri()}/" if request.param == "from a file" else served
    with kept_within(page, address):
        page.goto(f"{address}index.html")
        yield page


def biggest_drop():
    return min(NOW.keys() & YESTERDAY.keys(), key=lambda name: NOW[name].price / YESTERDAY[name].price)


def test_a_reader_finds_the_biggest_drop_and_opens_its_chart(front):
    name = biggest_drop()
    prices = [day[name].price for day in MONTH if name in day]
    drop = front.locator("#drops li").filter(has_not_text=re.compile("demo-rival|demo-abroad")).first
    expect(drop).to_contain_text(f"£{prices[-2]} → £{prices[-1]}")
    drop.get_by_role("link", name=name).click()
    expect(front.locator("h1")).to_have_text(name)
    for label, price in {"Current": prices[-1], "Minimum": min(prices), "Maximum": max(prices)}.items():
        expect(figure(front, label)).to_have_text(f"£{price}")
    expect(figure(front, "Last checked")).to_have_text("30 Mar 2026, 04:00 UTC")
    front.get_by_role("button", name="All time").click()
    front.reload()
    expect(front.get_by_role("button", name="All time")).to_have_attribute("aria-pressed", "true")
    chart = front.get_by_role("slider", name="price over time")
    chart.press("ArrowLeft")
    expect(chart).to_have_attribute("aria-valuetext", re.compile(f"^£{prices[-2]}, "))


def test_a_search_with_its_order_and_filters_is_held_in_the_address(front):
    kettles = sorted((each for name, each in EVER.items() if "Kettle" in name), key=lambda each: -each.price)
    front.locator("#sources").get_by_role("link", name="demo", exact=True).click()
    expect(front.locator("#count")).to_have_text(f"{len(EVER)} items")
    front.get_by_role("searchbox").fill("KETTLE")
    front.get_by_role("button", name="price").dblclick()
    expect(item_names(front)).to_have_text([each.name for each in kettles])
    front.get_by_label("price to").fill(str(kettles[1].price))
    front.reload()
    expect(front.get_by_role("searchbox")).to_have_value("KETTLE")
    expect(item_names(front)).to_have_text([each.name for each in kettles[1:]])


def test_kept_items_are_marked_and_moved_ones_show_what_they_were(page, served):
    page.goto(f"{served}sources/demo/index.html?show=gone&sort=name")
    expect(item_names(page)).to_have_text(sorted(EVER.keys() - NOW.keys()))
    expect(page.locator(".items .badge")).to_have_count(len(EVER) - len(NOW))
    page.get_by_label("Show").select_option("moved")
    name = biggest_drop()
    row = page.get_by_role("row", name=name)
    expect(row.locator("del")).to_have_text(f"£{YESTERDAY[name].price}")
    expect(row.locator(".spark")).to_be_visible()


def test_a_feed_s_table_opens_on_the_entries_that_it_still_lists(page, served):
    page.goto(f"{served}sources/demo-news/index.html")
    rows = page.locator(".items tbody tr")
    expect(rows.nth(10)).to_contain_text("No longer listed")
    assert not any("No longer listed" in text for text in rows.all_inner_texts()[:10])


def download_all(page, folder):
    for link in page.locator("a[download]").all():
        page.reload()  # Chromium lets one document start only ten downloads a second.
        with page.expect_download() as download:
            link.click()
        download.value.save_as(folder / download.value.suggested_filename)


def test_every_download_opens_and_holds_what_the_page_says(page, served, tmp_path):
    page.goto(served)
    download_all(page, tmp_path)
    book = openpyxl.load_workbook(tmp_path / "scrapewatch.xlsx")
    for name, label in {"demo": "demo", "demo-scroll": "demo-scroll", "changes": "Changes"}.items():
        objects = json.loads((tmp_path / f"{name}.json").read_bytes())
        lines = list(csv.DictReader((tmp_path / f"{name}.csv").read_text("utf-8-sig").splitlines()))
        assert len(objects) == len(lines) == book[name].max_row - 1
        expect(page.locator("#downloads")).to_contain_text(f"{label} {len(objects)} rows")
    scrolled = json.loads((tmp_path / "demo-scroll.json").read_bytes(), parse_float=Decimal)
    assert {row["name"]: row["price"] for row in scrolled} == {name: p.price for name, p in NOW.items()}
    assert json.loads((tmp_path / "run.json").read_bytes())["started"] == f"{TODAY}T04:00:00Z"
    with closing(sqlite3.connect(tmp_path / "scrapewatch.sqlite3")) as db:
        assert db.execute("SELECT count(*) FROM runs").fetchone() == (30,)
    with zipfile.ZipFile(tmp_path / "trace.zip") as trace:
        assert any(name.endswith(".trace") for name in trace.namelist())
    assert (tmp_path / "video.mp4").read_bytes()[4:8] == b"ftyp"


def test_the_video_shows_its_last_frame_and_plays_from_its_first(front):
    front.wait_for_function("document.querySelector('video').ended")
    assert front.locator("video").evaluate("video => (video.play().catch(() => {}), video.currentTime)") == 0


def test_a_reader_steps_to_an_action_in_the_trace_and_sees_its_dom(page, served):
    with kept_within(page, served):
        page.goto(served)
        page.get_by_role("link", name="Step through the trace").click()
        page.get_by_role("treeitem").last.click()
        snapshot = page.frame_locator("iframe.snapshot-visible")
        expect(snapshot.locator("li.product")).to_have_count(len(NOW))
        expect(snapshot.locator("li.product").first.locator("..")).to_have_css("display", "grid")
        page.get_by_role("treeitem").first.click()
        expect(snapshot.locator("li.product")).not_to_have_count(len(NOW))


def test_from_a_file_the_trace_link_explains_preview(page, public):
    page.goto((public / "index.html").as_uri())
    expect(page.get_by_text("scrapewatch preview")).to_be_hidden()
    page.get_by_role("link", name="Step through the trace").click()
    expect(page.get_by_text("scrapewatch preview")).to_be_visible()


def test_the_front_page_reads_without_javascript(new_context, served):
    page = new_context(java_script_enabled=False).new_page()
    page.goto(served)
    expect(page.locator("h1")).to_contain_text("fell")
    for part in ("#drops .spark", "#alerts li", "#sources .strip", "#downloads a"):
        expect(page.locator(part).first).to_be_visible()
    page.get_by_text("Queries to try").click()
    expect(page.locator("code.sql").first).to_be_visible()


def test_the_front_page_is_light(page, served, public):
    asked = []
    page.on("request", lambda request: asked.append(request.url.removeprefix(served)))
    page.goto(f"{served}index.html")
    assert "assets/style.css" in asked
    assert sum((public / name).stat().st_size for name in set(asked) if "video.mp4" not in name) < 150_000


@pytest.mark.parametrize(
    ("now", "age"),
    [("2026-03-31T15:00Z", None), ("2026-03-31T17:00Z", "37 hours"), ("2026-04-09T05:00Z", "10 days")],
)
def test_an_old_report_says_so_by_the_readers_clock(page, served, now, age):
    page.clock.set_fixed_time(now)
    page.goto(served)
    expect(page.locator("#stale:visible strong")).to_have_text([f"This report is {age} old."] if age else [])


def test_the_front_page_passes_axe(page, served):
    page.goto(served)
    page.get_by_text("Queries to try").click()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert violations(page) == [], scheme
