"""A file that is read a row at a time gives what a short one gives, and is held to the same rules."""

import pytest
from support.site import Reply

ROWS = 3000
PADDING = "fine " * 100
FIELDS = 'key = "id"\n[fields]\nid = "id"\nprice = { select = "price", type = "price" }\n'


def as_csv(prices):
    return "id,notes,price\n" + "".join(f"{n},{PADDING},{price}\n" for n, price in prices.items())


def as_xml(prices):
    items = (
        f"<item><id>{n}</id><notes>{PADDING}</notes><price>{price}</price></item>"
        for n, price in prices.items()
    )
    return f"<shop xmlns='urn:shop'><title>Shop</title><items>{''.join(items)}</items></shop>"


@pytest.fixture(params=[as_csv, as_xml])
def written(request, watched):
    if request.param is as_csv:
        watched.define("csv", FIELDS)
    else:
        watched.define("xml", f'rows = "//item[price]"\n{FIELDS}')
    return request.param


PRICES = dict.fromkeys(range(ROWS), 50)


def test_changes_anywhere_in_the_file_are_found_and_a_steep_fall_is_confirmed(watched, written):
    assert watched.night(written(PRICES)).records == ROWS
    prices = {n: price for n, price in PRICES.items() if n not in (5, 2000)} | {2500: 1, ROWS: 9}
    assert watched.changes(written(prices)) == [
        ("2000", "removed"),
        ("2500", "changed", "price", 50, 1),
        ("3000", "added"),
        ("5", "removed"),
    ]


def test_a_mass_removal_is_doubted(watched, scratch, written):
    watched.night(written(PRICES))
    assert watched.changes(written(dict.fromkeys(range(2100), 50))) == []
    assert scratch.sql("SELECT reason FROM doubt_log") == [("the rows fell from 3,000 to 2,100",)]


def test_an_unchanged_file_is_not_downloaded_again(site, scratch, written):
    whole = Reply(written(PRICES), headers={"ETag": '"1"'})
    site.routes["/file"] = lambda asked: 304 if "if-none-match" in asked.headers else whole
    checks = [scratch.night() for _ in range(3)]
    assert [(check.records, check.unchanged_pages) for check in checks] == [(ROWS, 0), (ROWS, 1), (ROWS, 1)]
    assert scratch.changes() == []


def test_a_mistake_near_the_end_fails_the_run(watched, written):
    watched.night(written(PRICES))
    assert "line" in watched.failure(written(PRICES | {10: 40, 2900: '"5<'}))


def test_xml_that_must_be_held_whole_has_a_limit(watched, monkeypatch):
    watched.define("xml", f'rows = "//item"\n{FIELDS}shop = "../../title"')
    assert watched.night(as_xml(PRICES)).records == ROWS
    monkeypatch.setattr("scrapewatch.formats.xml_documents.MAX_TREE_BYTES", 10**6)
    assert "let no selector look outside a row" in watched.failure(as_xml(PRICES))
