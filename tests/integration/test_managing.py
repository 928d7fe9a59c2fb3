"""Listing, renaming and removing sources, as a user does it."""

import json
import shutil

import pytest
from support.price_list import SOURCE
from support.shop import Shop, item, listing
from support.site import html
from support.terminal import run_command

from scrapewatch.nightly.managing import remove
from scrapewatch.report import publish


@pytest.fixture
def command(site, scratch, capsys):
    """In a project whose sources `jugs` and `mugs` have had two nights, with a fall in price."""
    for name in ("jugs", "mugs"):
        scratch.source(f'url = "{site.url}/{name}"{SOURCE}[[alerts]]\nwhen = "changed"', name)
        scratch.write(f"fixtures/{name}/2026-03-01/rows.json", "[]")
    for price in (10, 9):
        for name in ("jugs", "mugs"):
            site.routes[f"/{name}"] = html(f'<li id="{name}-1"><b>€{price}</b></li>')
        scratch.run()
    return lambda *args: run_command(scratch, capsys, *args)


def points(scratch):
    return dict(scratch.sql("SELECT source, count(*) FROM tracked_values GROUP BY 1"))


def states(command):
    return {row["source"]: row["state"] for row in json.loads(command("sources", "--json").text)}


def published_with(scratch, word):
    files = [file for file in (scratch.root / "public").rglob("*") if file.is_file()]
    return [file.name for file in files if word.encode() in file.read_bytes() or word in file.name]


def test_the_list_gives_state_and_last_change(command, site, scratch):
    site.routes["/mugs"] = 404
    scratch.run()
    scratch.source(f'url = "{site.url}/"{SOURCE}', "cups")
    assert command("sources").text.splitlines()[1:] == [
        "cups new 0 never never",
        "jugs ok 1 3 Mar 2026, 04:00 UTC 2 Mar 2026, 04:00 UTC",
        "mugs failed 1 3 Mar 2026, 04:00 UTC 2 Mar 2026, 04:00 UTC",
    ]
    scratch.source("rowz = 1", "cups")
    (scratch.root / "scrapers/mugs.toml").unlink()
    assert "cups mistake" in command("sources").text
    assert "mugs no file" in command("sources").text


def test_a_renamed_source_keeps_its_past(command, scratch):
    publish(scratch.open())
    assert command("rename", "jugs", "ewers.v2").status == 0
    assert (scratch.root / "fixtures/ewers.v2/2026-03-01").exists()
    assert "index.html" in published_with(scratch, "ewers.v2")
    assert [check.baseline for check in scratch.run().checks] == [False, False]
    assert points(scratch) == {"ewers.v2": 2, "mugs": 2}


def test_a_rename_that_was_begun_by_hand_is_finished(command, scratch):
    (scratch.root / "scrapers/jugs.toml").rename(scratch.root / "scrapers/ewers.toml")
    assert command("rename", "jugs", "ewers").status == 0
    assert points(scratch) == {"ewers": 2, "mugs": 2}


def test_two_sources_can_swap_names(command, scratch):
    for old, new in (("jugs", "spare"), ("mugs", "jugs"), ("spare", "mugs")):
        assert command("rename", old, new).status == 0
    assert [check.changes for check in scratch.run().checks] == [0, 0]
    assert list(scratch.items("jugs")) == ["mugs-1"]


def test_a_history_that_is_kept_elsewhere_follows_at_its_next_run(command, scratch, tmp_path):
    shutil.move(scratch.root / "data", tmp_path / "elsewhere")
    for args in (("rename", "jugs", "pots"), ("rename", "pots", "ewers"), ("remove", "mugs")):
        assert command(*args).status == 0
    shutil.move(tmp_path / "elsewhere", scratch.root / "data")
    assert not scratch.night().baseline
    assert states(command) == {"ewers": "ok", "mugs": "removed"}
    assert scratch.sql("SELECT name FROM sources WHERE removed") == [("mugs",)]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (("rename", "jugz", "ewers"), "did you mean `jugs`"),
        (("rename", "jugs", "MUGS"), "there is a source `MUGS` already"),
        (("rename", "jugs", "jugs"), "there is a source `jugs` already"),
        (("rename", "jugs", "../ewers"), "up to 80 letters"),
        (("rename", "jugs", "changes"), "cannot name a source"),
        (("remove", "../scrapers"), "there is no source"),
    ],
)
def test_a_refusal_changes_nothing(command, scratch, args, message):
    before = sorted(scratch.root.rglob("*"))
    status, text = command(*args)
    assert (status, message in text) == (2, True)
    assert (sorted(scratch.root.rglob("*")), points(scratch)) == (before, {"jugs": 2, "mugs": 2})


def test_a_removed_source_leaves_the_report_and_can_come_back(command, scratch):
    publish(scratch.open())
    assert command("remove", "mugs").status == 0
    assert published_with(scratch, "mugs") == ["scrapewatch.sqlite3"]
    assert (points(scratch), states(command)) == ({"jugs": 2, "mugs": 2}, {"jugs": "ok", "mugs": "removed"})
    assert "the history has another source named `mugs`" in command("rename", "jugs", "mugs").text

    shutil.move(scratch.root / "removed/mugs/mugs.toml", scratch.root / "scrapers")
    assert [check.baseline for check in scratch.run().checks] == [False, False]
    publish(scratch.open())
    assert "index.html" in published_with(scratch, "mugs")


def test_forgetting_leaves_no_trace_and_spares_the_others(command, scratch):
    publish(scratch.open())
    assert command("remove", "mugs", "--forget").status == 0
    assert published_with(scratch, "mugs") == []
    assert b"mugs" not in scratch.open().history_file.read_bytes()
    assert (points(scratch), scratch.sql("PRAGMA foreign_key_check")) == ({"jugs": 2}, [])
    assert scratch.night().changes == 0


def test_the_last_source_can_be_removed(command, scratch):
    scratch.write("site/CNAME", "prices.example")
    publish(scratch.open())
    assert [command("remove", "jugs").status, command("remove", "mugs", "--forget").status] == [0, 0]
    assert states(command)["jugs"] == "removed"
    assert (published_with(scratch, "jugs"), published_with(scratch, "mugs")) == (["scrapewatch.sqlite3"], [])
    assert command("render").status == 0
    assert published_with(scratch, "No source is left") == ["index.html"]
    assert published_with(scratch, "prices.example") == ["CNAME"]


@pytest.mark.parametrize("is_elsewhere", [False, True])
def test_a_removed_name_at_another_address_starts_afresh(site, scratch, is_elsewhere):
    shop = Shop(site, scratch, size=3)
    scratch.night()
    if is_elsewhere:
        scratch.write("former-sources.toml", 'removed = ["shop"]')
    else:
        remove(scratch.open(), "shop", forget=False)
    site.routes["/other"] = listing([item(sku, "£4.00") for sku in shop.items])
    shop.define(path="/other")
    assert (scratch.night().baseline, scratch.night().baseline) == (True, False)
    prices = scratch.sql("SELECT DISTINCT source, json_extract(data, '$.price') FROM current_items")
    assert sorted(prices) == [("shop", 4), ("shop (removed 1)", 10)]
