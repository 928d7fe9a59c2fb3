"""Editing a source is not a change on the site, and hides none."""

import pytest
from support.shop import item, listing


@pytest.fixture(autouse=True)
def first_night(shop, scratch):
    shop.define('track = ["price"]')
    scratch.night()


def edit(scratch, old, new):
    file = scratch.root / "scrapers/shop.toml"
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_a_new_field_is_announced_and_a_real_change_still_shows(shop, scratch):
    edit(scratch, "[fields]", '[fields]\nlink = { select = "a", type = "url" }')
    shop.items["001"]["price"] = "£9.00"
    check = scratch.night()
    assert scratch.changes() == [("001", "changed", "price", 10, 9)]
    assert check.notes == ["New fields, compared from the next run on: `link`."]
    assert scratch.items()["002"]["link"] == f"{shop.site.url}/item/002"


def test_a_field_that_was_taken_out(scratch):
    edit(scratch, 'name = ".name"', "")
    check = scratch.night()
    assert (check.status, check.changes, check.notes) == (
        "ok",
        0,
        ["Fields that are no longer read: `name`."],
    )


def test_a_field_that_is_read_differently(scratch):
    edit(scratch, 'name = ".name"', "name = { select = '.name', pattern = 'Item (.*)' }")
    assert (scratch.night().changes, scratch.items()["001"]["name"]) == (0, "001")


def test_a_mended_selector_goes_on_being_compared(shop, scratch):
    edit(scratch, '".price"', '"span.price"')
    shop.items["001"]["price"] = "£9.00"
    scratch.night()
    assert scratch.changes() == [("001", "changed", "price", 10, 9)]
    assert scratch.points("001", "price") == [(1, 10), (2, 9)]


def test_another_key_starts_a_new_baseline(scratch):
    edit(scratch, 'key = ["sku"]', 'key = ["name"]')
    check = scratch.night()
    assert (check.baseline, len(scratch.items())) == (True, 50)
    assert {kind for _, kind in scratch.changes()} == {"added"}
    assert "The key changed from `sku` to `name`" in check.notes[0]
    assert scratch.points("001", "price") == [(1, 10)]
    assert scratch.night().changes == 0


def test_another_address_with_other_items_starts_a_new_baseline(shop, scratch):
    shop.site.routes["/other"] = listing([item("x"), item("y")])
    edit(scratch, "/?page=1", "/other")
    assert (scratch.night().baseline, scratch.changes()) == (True, [("x", "added"), ("y", "added")])


def test_a_wider_source_brings_no_flood(shop, scratch):
    shop.site.routes["/more"] = listing([item(f"x{number}") for number in range(30)])
    edit(scratch, "rows =", f'urls = ["{shop.site.url}/more"]\nrows =')
    check = scratch.night()
    assert (check.records, check.changes) == (80, 0)
    assert "brought in 30 items" in check.notes[0]


def test_a_newly_tracked_field_gets_its_first_point(scratch):
    edit(scratch, '["price"]', '["price", "in_stock"]')
    assert scratch.night().changes == 0
    assert (scratch.points("001", "in_stock"), scratch.points("001", "price")) == ([(2, 1)], [(1, 10)])


def test_a_comment_or_a_delay_is_no_edit(scratch):
    edit(scratch, "rows =", "# A comment\ndelay = 1\nrows =")
    assert scratch.night().notes == []
