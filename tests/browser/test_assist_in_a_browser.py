"""`add` and `repair` on pages that only a browser sees whole."""

import json
import tomllib
from datetime import date

from support import designs
from support.designs import GOODS, framed, serve
from support.terminal import run_command

from scrapewatch.demo_store import catalogue


def drawn_by_a_script(goods, onward):
    content = json.dumps(designs.renamed(goods, onward))
    return f'<div id="app"></div><script>app.innerHTML = {content}</script>'


def added(scratch, url):
    assert scratch.cli("add", url, "--name", "shop").returncode == 0
    return tomllib.loads((scratch.root / "scrapers/shop.toml").read_text("utf-8"))


def test_add_takes_the_browser_where_http_sees_no_rows(site, scratch):
    serve(site, drawn_by_a_script)
    assert added(scratch, site.url)["door"] == "browser"
    (rows,) = scratch.root.glob("fixtures/shop/*/rows.json")
    assert [row["name"] for row in json.loads(rows.read_text("utf-8"))["pages"][0]["rows"]] == [
        good.name for good in GOODS[:9]
    ]


def test_add_finds_the_demo_store_s_scroll_and_its_end(scratch):
    assert added(scratch, "http://demo-store.localhost/scroll")["pages"] == {
        "scroll": True,
        "done": "[data-done=true]",
    }
    assert scratch.cli("scrape", "--now", "2026-03-01").returncode == 0
    assert scratch.items().keys() == {product.sku for product in catalogue(date(2026, 3, 1))}


def test_add_starts_no_browser_for_a_page_that_http_sees(site, scratch, capsys):
    site.routes["/"] = framed(designs.cards(GOODS, lambda _: "") + '<script src="/app.js"></script>')
    assert run_command(scratch, capsys, "add", site.url).status == 0
    assert "/app.js" not in site.targets


def test_repair_follows_a_shop_into_the_browser(site, scratch):
    serve(site, designs.cards, GOODS[:9])
    fields = 'fields = { sku = "@data-sku", name = "h2" }'
    scratch.source(f'url = "{site.url}/"\nrows = "li.product"\nkey = "sku"\n{fields}\n')
    scratch.night()
    serve(site, drawn_by_a_script, GOODS[:9])
    mended = scratch.cli("repair", "shop", "--write")
    assert (mended.returncode, "A run would report no change." in mended.stdout) == (0, True), mended.stdout
    assert scratch.open().sources()[0].door == "browser"
