"""What is in doubt, why, and how it was settled: in the pages, run.json, the terminal and the job summary."""

import re

import pytest
from support.linked_shop import LinkedShop
from support.report_pages import Shops
from support.terminal import run_command

from scrapewatch.report import size


@pytest.fixture
def report(scratch, site):
    return Shops(scratch, site)


@pytest.fixture
def shop(site, scratch):
    """On the second night one page shows prices of zero, and an item on another gets cheaper."""
    shop = LinkedShop(site, scratch, has_links=False)
    scratch.night()
    shop.distort(lambda page: re.sub(r"£[\d.]+", "£0.00", page), [2])
    shop.items["035"]["price"] = "£40.00"
    scratch.night()
    return shop


def test_an_open_doubt_is_shown_with_its_reason_and_items(shop, report, scratch, capsys):
    report.publish()
    reason, settlement = scratch.sql("SELECT reason, settlement FROM doubt_log")[0]
    assert report.texts("h1") == ["Held back doubtful changes in shop; otherwise, 1 price fell."]
    for path in ("index.html", "runs/2.html", "sources/shop/index.html"):
        (shown,) = report.texts("#doubts", path)
        for words in (
            reason.replace("`", ""),
            settlement,
            "10 items, such as Item 01",
            "scrapewatch accept shop",
        ):
            assert words in shown
    assert report.read("sources/shop/rows-0.js").count('"doubted"') == 10
    doubt = report.data("run.json")["sources"][0]["doubts"][0]
    assert (doubt["reason"], doubt["outcome"], doubt["items"], doubt["field"]) == (
        reason,
        "waiting",
        10,
        "price",
    )
    assert f"{reason}; {settlement}" in run_command(scratch, capsys, "changes")[1]
    assert settlement in run_command(scratch, capsys, "summary")[1]


def test_a_night_with_nothing_but_a_doubt_does_not_claim_that_nothing_moved(shop, report, scratch, capsys):
    scratch.night()
    report.publish()
    assert report.texts("h1") == ["Held back doubtful changes in shop; elsewhere, nothing moved."]
    assert "nothing else moved" in run_command(scratch, capsys, "changes")[1]
    assert "Nothing moved." not in run_command(scratch, capsys, "summary")[1]


@pytest.mark.parametrize("outcome", ["Went away", "Accepted"])
def test_a_settled_doubt_says_how_and_asks_for_nothing(shop, report, scratch, outcome):
    shop.mend()
    scratch.accept() if outcome == "Accepted" else scratch.night()
    report.publish()
    for path in ("index.html", "runs/2.html"):
        assert set(report.texts("#doubts .badge", path)) == {outcome}
        assert "scrapewatch accept" not in report.read(path)
    assert "doubtful" not in report.texts("h1")[0]


def test_a_run_that_is_held_in_part_still_shows_its_other_changes(site, scratch, report, capsys):
    shop = LinkedShop(site, scratch, has_links=False)
    scratch.night()
    shop.distort(lambda page: page.replace('"price"', '"cost"'), [3])
    shop.items["001"]["price"] = "£9.00"
    assert scratch.night().is_held_in_part
    report.publish()
    assert report.texts("h1") == ["Held back doubtful changes in shop; otherwise, 1 price fell."]
    assert "Only those in doubt keep their last values. Its other changes were stored." in report.texts(
        ".trouble dd"
    )
    assert report.read("sources/shop/rows-0.js").count('"seen"') == 40
    assert "some of its items; 1 other change" in run_command(scratch, capsys, "changes")[1]


def test_a_site_that_nears_the_limit_says_what_to_cut(shop, report, scratch, capsys, monkeypatch):
    monkeypatch.setattr(size, "PAGES_LIMIT", 5_000_000)
    assert "GitHub Pages" not in "".join(run_command(scratch, capsys, "render")[1:])
    scratch.write("site/film.bin", "x" * 3_500_000)
    printed = ["".join(run_command(scratch, capsys, command)[1:]) for command in ("render", "summary")]
    for text in (*printed, report.read("index.html")):
        assert (
            "GitHub Pages takes at most 5.0 MB. To shrink other files (3.6 MB), take large files out" in text
        )
