"""The delta patterns, as the docs give them, with the demo store's rule as the answer key."""

import json
from datetime import timedelta

import pytest
from support.manual import recipe
from support.site import as_json, html, redirect

from scrapewatch import demo_store
from scrapewatch.model.errors import SettingsError


def feed(site, scratch, pages="", settings=""):
    scratch.source(f"""
        url = "{site.url}/"
        format = "json"
        rows = "items"
        key = "id"
        {settings}
        fields.id = {{ select = "id", type = "int" }}
        fields.price = {{ select = "price", type = "number", optional = true }}
        {pages}
    """)


def test_a_watermark_stops_the_walk_and_removes_nothing(scratch):
    scratch.source(recipe("Id watermark"))
    assert scratch.night().pages == 7
    known = set(scratch.items())
    check = scratch.night()
    new = {str(post.id) for post in demo_store.posts(scratch.today)} - known
    assert (check.status, check.pages, check.complete) == ("ok", 1, False)
    assert scratch.changes() == [(number, "added") for number in sorted(new)]
    assert (len(new), len(scratch.items())) == (3, 64)


def test_a_watermark_catches_up_after_missed_nights(scratch):
    scratch.source(recipe("Id watermark"))
    scratch.night()
    scratch.nights += 7
    check = scratch.night()
    assert (check.pages, check.changes) == (3, 24)


def test_a_feed_that_is_out_of_order_fails_clearly(scratch):
    scratch.source(recipe("Id watermark").replace(", pinned = 1", ""))
    failure = scratch.night().failure
    assert (failure.failure_class, "`pages.watermark.pinned`" in failure.message) == ("drift", True)


@pytest.mark.parametrize("fault", [403, as_json({"items": []})])
def test_a_walk_that_ends_above_the_watermark_leaves_it_where_it_was(site, scratch, fault):
    feed(site, scratch, 'pages = { number = "page", watermark.field = "id" }')
    ids = [2, 1]
    site.routes["/"] = lambda asked: as_json(
        {"items": [{"id": n} for n in ids[int(asked.query["page"]) - 1 :][:1]]}
    )
    scratch.night()
    ids[:0] = [5, 4, 3]
    site.routes["/?page=2"] = fault
    scratch.night()
    del site.routes["/?page=2"]
    scratch.night()
    assert sorted(scratch.items()) == ["1", "2", "3", "4", "5"]


def test_a_watermark_moves_on_when_the_feed_no_longer_reaches_it(scratch):
    scratch.source(recipe("Id watermark"))
    scratch.night()
    scratch.nights += 40
    assert [scratch.night().pages for _ in range(3)] == [7, 7, 1]


def test_a_fingerprint_stops_at_the_first_known_page(scratch):
    scratch.source(recipe("Fingerprint"))
    assert scratch.night().records == 60
    check = scratch.night()
    added = [scratch.items()[key] for key, kind in scratch.changes() if kind == "added"]
    assert (check.pages, check.changes) == (2, 4)
    assert {row["author"] for row in added} == {
        review.author for review in demo_store.reviews(scratch.today)[:4]
    }


def test_a_fingerprint_overlooks_case_spaces_and_the_tail(site, scratch):
    scratch.source(
        f'url = "{site.url}"\nrows = "p"\nfields.text = ""\nfingerprint = {{ fields = "text", prefix = 9 }}'
    )
    keys = []
    for text in ("Very good, really", "VERY\u00a0 GOOD. Edited."):
        site.routes["/"] = html(f"<p>{text}</p>")
        scratch.night()
        keys.append(list(scratch.items()))
    assert keys[0] == keys[1]


def test_stopping_at_known_rows_needs_a_pinned_order(scratch):
    scratch.source(recipe("Fingerprint").replace("sort         =", "#"))
    with pytest.raises(SettingsError, match="needs a pinned order"):
        scratch.night()


@pytest.mark.parametrize("body", ["", "body = { q = 'all' }\n"], ids=["query", "JSON body"])
def test_a_cursor_brings_a_capped_feed_back_whole(scratch, body):
    scratch.source(body + recipe("Paging by value"))
    check = scratch.night()
    assert (check.records, check.pages) == (14_843, 16)
    prices = {row["id"]: row["price"] for row in scratch.items().values()}
    assert prices == {part.id: part.price for part in demo_store.parts(scratch.today)}


def test_a_silent_cap_is_noticed_and_the_cursor_offered(scratch):
    scratch.source(recipe("Paging by value").partition("[pages.cursor]")[0] + '[pages]\nnumber = "page"')
    check = scratch.night()
    assert (check.status, "`[pages.cursor]`" in check.failure.message) == ("held", True)


@pytest.mark.parametrize(
    ("prices", "admits", "words"),
    [
        ([1, 2, 2, 2, 2, 3], lambda price, bound: price >= bound, "the walk is incomplete"),
        ([1, 2, 3, 3, 4], lambda price, bound: price > bound, "must be an inclusive bound"),
        ([1, 2, 3, 4], lambda price, bound: True, "ignores `min`"),
        ([2, 1, 3, 4], lambda price, bound: price >= bound, "is not sorted"),
    ],
)
def test_a_cursor_that_would_lose_rows_says_so(site, scratch, prices, admits, words):
    feed(site, scratch, 'pages.cursor = { field = "price", param = "min" }')
    rows = [{"id": number, "price": price} for number, price in enumerate(prices)]
    site.routes["/"] = lambda asked: as_json(
        {"items": [row for row in rows if admits(row["price"], int(asked.query.get("min", 0)))][:3]}
    )
    assert words in scratch.night().failure.message


def test_a_cursor_reaches_into_a_nested_body(site, scratch):
    feed(
        site, scratch, 'pages.cursor = { field = "price", param = "filter.min" }', "body.filter.kind = 'lid'"
    )
    rows = [{"id": number, "price": number} for number in range(7)]
    site.routes["/"] = lambda asked: as_json(
        {"items": rows[json.loads(asked.body)["filter"].get("min", 0) :][:3]}
    )
    assert scratch.night().records == 7
    assert json.loads(site.asked[-1].body) == {"filter": {"kind": "lid", "min": 6}}


def test_a_token_leads_to_the_next_page(site, scratch):
    feed(site, scratch, 'pages = { next = "token", next_param = "after" }')
    site.routes["/"] = as_json({"items": [{"id": 1}], "token": "a b"})
    site.routes["/?after=a+b"] = as_json({"items": [{"id": 2}], "token": None})
    assert scratch.night().records == 2


@pytest.mark.parametrize("parameter", ["token", "page_token"])
def test_a_token_that_is_an_items_key_is_no_secret(site, scratch, parameter):
    paging = f'pages = {{ next = "next", next_param = "{parameter}" }}'
    scratch.source(
        f'url = "{site.url}/"\nformat = "json"\nrows = "items"\nkey = "id"\nfields.id = "@"\n{paging}'
    )
    site.routes["/"] = as_json({"items": ["SKU-0001"], "next": "SKU-0002"})
    site.routes[f"/?{parameter}=SKU-0002"] = as_json({"items": ["SKU-0002"]})
    scratch.night()
    assert sorted(scratch.items()) == ["SKU-0001", "SKU-0002"]


def test_a_cursor_that_ends_on_a_thin_answer_removes_nothing(site, scratch):
    feed(site, scratch, 'pages.cursor = { field = "price", param = "min" }')
    rows = [{"id": number, "price": number} for number in range(40)]
    site.routes["/"] = lambda asked: as_json({"items": rows[int(asked.query.get("min", 0)) :][:5]})
    scratch.night()
    site.routes["/?min=32"] = as_json({"items": rows[32:33]})
    assert (scratch.night().status, scratch.changes()) == ("held", [])


def free_tables(today):
    return {
        f"{venue}/{day}/{party}": sum(slot.tables for slot in demo_store.slots(today, venue, day, party))
        for venue in ("harbour", "orchard")
        for day in (today + timedelta(days) for days in range(7))
        for party in (2, 4)
    }


def test_cells_report_what_the_rule_says_and_never_a_removal(scratch):
    scratch.source(recipe("Cells").replace(", noise = 2", ""))
    scratch.night()
    kinds = set()
    for _ in range(3):
        before = free_tables(scratch.today)
        scratch.night()
        after = free_tables(scratch.today)
        expected = [(cell, "added") for cell in after if cell not in before] + [
            (cell, "sold_out" if not new else "changed" if old else "reopened", "count", old, new)
            for cell, new in after.items()
            if (old := before.get(cell, new)) != new
        ]
        assert scratch.changes() == sorted(expected)
        assert {cell: row["count"] for cell, row in scratch.items().items()} == after
        kinds |= {change[1] for change in expected}
    assert kinds == {"added", "sold_out", "reopened", "changed"}


@pytest.mark.parametrize("fault", [503, as_json({"error": "busy"}), html("Are you a robot?")])
def test_a_failed_cell_is_unknown_not_zero(site, scratch, fault):
    scratch.source(
        f'url = "{site.url}/{{room}}"\nformat = "json"\nrows = "free"\ncells.room = [1, 2, 3, 4, 5]'
    )
    site.routes |= {f"/{room}": as_json({"free": [{}, {}]}) for room in range(1, 6)}
    scratch.night()
    site.routes |= {"/1": fault, "/2": as_json({"free": []})}
    assert (scratch.night().status, scratch.changes()) == ("ok", [("2", "sold_out", "count", 2, 0)])
    assert (scratch.items()["1"]["count"], scratch.states()["1"], scratch.problems()[0][0]) == (
        2,
        "unchecked",
        "1",
    )
    site.routes["/3"] = fault
    assert "`expect.max_failed_pages`" in scratch.night().failure.message


@pytest.mark.parametrize("fault", [" ", "<b>Fatal error</b>", redirect("/5")])
def test_a_blank_or_redirected_html_cell_is_unknown_too(site, scratch, fault):
    scratch.source(f'url = "{site.url}/{{room}}"\nrows = "li"\ncells.room = [1, 2, 3, 4, 5]')
    site.routes |= {f"/{room}": html("<li>Free</li>" * (room < 5)) for room in range(1, 6)}
    scratch.night()
    site.routes["/1"] = fault
    assert (scratch.night().changes, scratch.states()["1"]) == (0, "unchecked")


def test_the_ledger_counts_each_change_once_and_no_noise(shop, scratch):
    shop.define(fields='score = { select = ".score", type = "int", noise = 5 }')
    shop.items["001"]["score"] = 100
    scratch.night()
    shop.items["001"] |= {"score": 101, "price": "£9.00"}
    shop.remove(2)
    scratch.night()
    scratch.night()
    entries = json.loads(scratch.cli("usage", "--json").stdout)
    assert [(entry["baseline_rows"], entry["changes"]) for entry in entries] == [(50, 0), (0, 2)]
