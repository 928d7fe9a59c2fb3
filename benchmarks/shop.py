"""A shop of any size, in which a share of the prices changes each night, and a server for it."""

import csv
import io
import json
import secrets
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

PAGE_BYTES = 50_000
JSON_PAGE_ROWS = 1000
WORDS = (
    "oak",
    "linen",
    "copper",
    "travel",
    "kettle",
    "lamp",
    "stool",
    "classic",
    "folding",
    "garden",
    "mug",
)
HTML_SOURCE = """
rows = "article.product"
pages.next = "li.next a"
[fields]
sku = "@data-sku"
title = "h3 a@title"
price = { select = ".price", type = "price" }
rating = { select = ".rating@data-stars", type = "int" }
in_stock = { select = ".stock", type = "bool", pattern = "In stock" }
url = { select = "h3 a@href", type = "url" }
"""
_NAMED_FIELDS = """
[fields]
sku = "sku"
title = "title"
price = { select = "price", type = "price", currency = "GBP" }
rating = { select = "rating", type = "int" }
in_stock = { select = "in_stock", type = "bool" }
url = { select = "url", type = "url" }
"""
JSON_SOURCE = f'format = "json"\nrows = "items"\npages.next = "next"{_NAMED_FIELDS}'
TABLE_SOURCE = f'format = "csv"{_NAMED_FIELDS}'


@dataclass
class Shop:
    size: int
    changes: int = 0
    """How many prices change each night."""
    night: int = 0

    def item(self, number: int) -> dict[str, Any]:
        roll = zlib.crc32(b"%d" % number)
        words = [WORDS[(roll >> shift) % len(WORDS)] for shift in (0, 5, 10, 15)]
        # The nights work through the items in a scattered order, `changes` at a time.
        turn = number * 7919 % self.size
        rises = (self.night * self.changes + self.size - 1 - turn) // self.size
        return {
            "sku": f"SKU-{roll:08x}",
            "title": f"{' '.join(words).title()} no. {number}",
            "price": (1000 + roll % 9000 + 25 * rises) / 100,
            "rating": 1 + roll % 5,
            "in_stock": roll % 10 > 0,
            "url": f"https://shop.example/catalogue/{'-'.join(words)}_{number}/",
        }

    def rows(self) -> Iterator[list[object]]:
        """A header, and then the items."""
        yield list(self.item(0))
        yield from (list(self.item(number).values()) for number in range(self.size))

    def csv_file(self) -> bytes:
        csv.writer(text := io.StringIO()).writerows(self.rows())
        return text.getvalue().encode()

    def json_page(self, number: int) -> bytes:
        items, following = self._page(number, JSON_PAGE_ROWS)
        return json.dumps({"items": items, "next": following, "token": secrets.token_hex(16)}).encode()

    def html_page(self, number: int) -> bytes:
        items, following = self._page(number, 20)
        pager = (
            f'<ul class="pager"><li class="next"><a href="{following}">next</a></li></ul>'
            if following
            else ""
        )
        main = f"<main><ol>{''.join(map(_card, items))}</ol>{pager}</main>"
        link = (
            '\n<li class="category">\n  <a href="/catalogue/category/{0}/index.html">Category {0}</a>\n</li>'
        )
        menu = "".join(map(link.format, range(100, 100 + (PAGE_BYTES - len(main)) // len(link))))
        token = f'<meta name="csrf-token" content="{secrets.token_hex(16)}">'
        head = f'<head><meta charset="utf-8"><title>Catalogue</title>{token}</head>'
        return f"<!doctype html><html>{head}<body><nav><ul>{menu}</ul></nav>{main}</body></html>".encode()

    def _page(self, number: int, rows: int) -> tuple[list[dict[str, Any]], str | None]:
        numbers = range(self.size)[(number - 1) * rows : number * rows]
        return list(map(self.item, numbers)), f"/?page={number + 1}" if number * rows < self.size else None


def _card(item: dict[str, Any]) -> str:
    return f"""<li class="col"><article class="product" data-sku="{item["sku"]}">
  <div class="image"><a href="{item["url"]}"><img src="/media/{item["sku"]}.jpg" alt="{item["title"]}"></a></div>
  <p class="rating" data-stars="{item["rating"]}">{'<i class="icon-star"></i>' * 5}</p>
  <h3><a href="{item["url"]}" title="{item["title"]}">{item["title"][:20]}...</a></h3>
  <div class="offer"><p class="price">£{item["price"]:.2f}</p>
    <p class="stock"><i class="icon-ok"></i> {"In stock" if item["in_stock"] else "Sold out"}</p>
    <form><button type="submit" class="button primary">Add to basket</button></form></div>
</article></li>"""


def write_source(project: Path, name: str, url: str, settings: str) -> None:
    """`url` may also name a file of the project."""
    (project / "scrapers").mkdir(parents=True, exist_ok=True)
    common = f'{"url" if "://" in url else "file"} = "{url}"\nkey = "sku"\ntrack = ["price", "in_stock"]\n'
    (project / "scrapers" / f"{name}.toml").write_text(common + settings, "utf-8")


def serving(page: Callable[[int], bytes], **headers: str) -> AbstractContextManager[str]:
    """Answers `/?page=N`."""
    return serving_paths(
        lambda path, query: page(int(query.get("page", 1))) if path == "/" else b"", **headers
    )


@contextmanager
def serving_paths(answer: Callable[[str, dict[str, str]], bytes], **headers: str) -> Iterator[str]:
    """Yields its address. It sends no validators, so every page is read in full."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def handle(self) -> None:
            with suppress(ConnectionError):
                super().handle()

        def do_GET(self) -> None:
            url = urlsplit(self.path)
            body = answer(url.path, dict(parse_qsl(url.query)))
            self.send_response(200 if body else 404)
            for name, value in {
                "Content-Type": "text/html",
                "Content-Length": str(len(body)),
                **headers,
            }.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
