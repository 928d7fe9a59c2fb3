"""The bundled sources against the practice sites' real pages, with only their addresses changed."""

import json
import re
import tarfile
from decimal import Decimal
from urllib.parse import urlsplit

import pytest
from support.site import Reply

from scrapewatch.project.starter import bundled_sources

pytestmark = pytest.mark.corpus

DETAILS = """
[detail]
link = "url"
[detail.fields]
upc = "table tr:first-child td"
stock_count = { select = ".product_main .availability", type = "int" }
"""


@pytest.fixture
def serve(corpus, site):
    """Serves one site's pages, and returns its source and its right answers."""

    def serve(name):
        host = f"{name}.toscrape.com"
        with tarfile.open(corpus / "practice-sites.tar.xz") as archive:
            for member in archive:
                if member.isfile() and member.name.startswith(host):
                    path, page = member.name.removeprefix(host), Reply(archive.extractfile(member).read())
                    site.routes[path] = site.routes[path.removesuffix("index.html")] = page
        source = bundled_sources()[f"scrapers/{name}.toml"].replace(f"https://{host}", site.url)
        return source, json.loads((corpus / f"{name}.json").read_text("utf-8"))

    return serve


def test_every_book_is_right_in_every_field(serve, scratch):
    source, books = serve("books")
    scratch.source(source)
    assert (scratch.night().records, scratch.night().changes) == (1000, 0)
    items = scratch.items()
    for book in books:
        item = items[book["id"]]
        assert (item["title"], item["rating"], item["in_stock"]) == (
            book["title"],
            book["rating"],
            book["in_stock"],
        )
        assert (item["price"], item["price_currency"]) == (Decimal(book["price"]), book["currency"])
        assert urlsplit(item["url"]).path == urlsplit(book["url"]).path


def test_detail_pages_that_are_missing_are_named_and_not_removed(serve, scratch, site):
    source, books = serve("books")
    scratch.source(source + DETAILS)
    assert scratch.night().status == "ok"
    items = scratch.items()
    saved = [book for book in books if urlsplit(book["url"]).path in site.routes]
    assert (len(items), len(saved)) == (1000, 996)
    assert {problem[0] for problem in scratch.problems()} == items.keys() - {book["id"] for book in saved}
    for book in saved:
        assert (items[book["id"]]["upc"], items[book["id"]]["stock_count"]) == (
            book["upc"],
            book["stock_count"],
        )


def test_add_needs_no_hints_for_the_books(serve, scratch, site):
    _, books = serve("books")
    scratch.cli("add", site.url, "--name", "shop")
    scratch.night()
    found = sorted((item["name"], item["price"]) for item in scratch.items().values())
    assert found == sorted((book["title"], Decimal(book["price"])) for book in books)


def test_only_a_browser_sees_the_quotes(serve, scratch, site):
    source, quotes = serve("quotes")
    # Only the first of the script pages was saved, and not the library that it loads.
    site.routes["/static/jquery.js"] = Reply(
        "$ = {map: (all, f) => all.map(f)}", 200, {"Content-Type": "text/javascript"}
    )
    source += "first = 1\n"
    scratch.source(re.sub("door.*", "", source))
    assert "finds no rows" in scratch.night().failure.message
    scratch.source(source)
    scratch.night()
    assert {row["text"]: (row["author"], row["tags"]) for row in scratch.items().values()} == {
        quote["text"]: (quote["author"], quote["tags"]) for quote in quotes if quote["page"] == 1
    }
