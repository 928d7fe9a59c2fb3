"""`scrapewatch try`, and the fixtures that it saves."""

import json
from functools import partial

import pytest
from support import designs
from support.designs import GOODS, serve
from support.site import Reply, as_json, html
from support.terminal import run_command

from scrapewatch.demo_store import PASSWORD, USERNAME

SOURCE = """
url  = "{url}/"
rows = "li.product"
key  = ["sku"]

[fields]
sku   = "@data-sku"
name  = "h2"
price = {{ select = ".price", type = "price" }}
was   = {{ select = ".was", type = "price", optional = true }}

[pages]
next = "a.next"
"""


@pytest.fixture
def attempt(site, scratch, capsys):
    serve(site, designs.cards)
    scratch.source(SOURCE.format(url=site.url))
    return partial(run_command, scratch, capsys, "try")


def saved_text(scratch):
    return "".join(file.read_text("utf-8") for file in scratch.root.glob("fixtures/*/*/*"))


def test_it_shows_values_coverage_repeats_and_the_end_of_paging(attempt, site, scratch):
    serve(site, designs.cards, [GOODS[0].on_sale(), *GOODS[1:], GOODS[4]], size=10)
    status, text = attempt()
    assert status == 0
    assert text.startswith("shop: 18 rows from 2 pages, by HTTP\n")
    assert {
        'price 18 of 18 "€9.95" 9.95 EUR',
        'was 1 of 18 "€14.95" 14.95 EUR',
        "Paging stopped because the last page has no next link.",
        f"1 key repeated: {GOODS[4].sku} (2 times).",
    } <= set(text.splitlines())
    assert [path.name for path in scratch.root.iterdir()] == ["scrapers"]


def test_it_says_what_would_change_and_stores_and_sends_nothing(attempt, site, scratch):
    scratch.write("scrapewatch.toml", f'[channels.hook]\nwebhook = "{site.url}/hook"')
    scratch.source(SOURCE.format(url=site.url) + '[[alerts]]\nwhen = "down"\nby = 1')
    scratch.night()
    history = scratch.open().history_file.read_bytes()
    serve(site, designs.cards, [GOODS[0].on_sale(), *GOODS[1:-1]])
    lines = attempt().text.splitlines()
    assert "A run would report 2 changed and 1 removed." in lines
    assert f"{GOODS[0].sku} changed price 14.95 9.95" in lines
    assert (scratch.open().history_file.read_bytes() == history, "/hook" in site.targets) == (True, False)


def test_a_page_that_has_not_changed_is_still_shown(attempt, site, scratch):
    page = site.routes["/"]
    site.routes["/"] = lambda asked: (
        304 if "if-none-match" in asked.headers else Reply(page, headers={"ETag": "1"})
    )
    scratch.night()
    assert f'name 18 of 18 "{GOODS[0].name}"' in attempt().text


def test_pages_limits_the_walk(attempt, site):
    assert "Paging stopped because of --pages." in attempt("--pages", "1").text
    assert site.targets == ["/robots.txt", "/"]


def test_zero_rows_exits_1_and_suggests_near_selectors(attempt, site, scratch):
    scratch.source(SOURCE.format(url=site.url).replace("li.product", "li.prodcut"))
    status, text = attempt("--save")
    assert (status, "Near `rows`:\nselector rows\nli.product 9" in text) == (1, True), text
    assert not (scratch.root / "fixtures").exists()


def test_zero_rows_in_json_suggests_its_lists(attempt, site, scratch):
    site.routes["/"] = as_json({"data": {"hits": [{"id": 1}, {"id": 2}]}})
    scratch.source(f'url = "{site.url}/"\nformat = "json"\nrows = "hits"\nfields = {{ id = "id" }}')
    assert "data.hits 2" in attempt().text


def test_a_key_that_is_not_found_still_shows_the_rows_and_near_selectors(attempt, site, scratch):
    scratch.source(SOURCE.format(url=site.url).replace('"@data-sku"', '".stok"'))
    status, text = attempt()
    assert status == 1
    assert {"sku 0 of 9 nothing found null", ".stock 9"} <= set(text.splitlines())


def test_a_key_that_clashes_is_counted(attempt, site, scratch):
    scratch.source(SOURCE.format(url=site.url).replace('"@data-sku"', '".stock"'))
    assert "2 keys repeated: In stock (7 times), Sold out (2 times)." in attempt().text


def test_scraped_text_cannot_steer_the_terminal(attempt, site):
    site.routes["/"] = html('<li class="product" data-sku="1"><h2>[red]x[/]\x1b[2J</h2></li>')
    text = attempt().text
    assert ("[red]x[/]" in text, "\x1b" in text) == (True, False)


def test_save_keeps_the_page_and_its_rows(attempt, site, scratch):
    attempt("--save", "--now", "2026-03-04T04:00Z")
    folder = scratch.root / "fixtures/shop/2026-03-04"
    (page,) = json.loads((folder / "rows.json").read_text("utf-8"))["pages"]
    assert (folder / page["file"]).read_text("utf-8") == site.routes["/"]
    assert [row["price"] for row in page["rows"]] == [float(good.price) for good in GOODS[:9]]


def test_no_secret_reaches_a_fixture(attempt, site, scratch, monkeypatch):
    planted = """<meta content="planted-meta" name="csrf-token"><input name=authenticity_token value=planted-form>
    <a href="/cart?x=1&amp;sessionid=planted-link">planted-variable, planted-cookie</a>
    <script>var apiKey = 'planted-script'; load({"accessToken":"planted-json"})</script>
    <div data-csrf="planted-attribute"></div>"""
    page = site.routes["/"].replace("<main>", f"<main>{planted}")
    site.routes["/"] = Reply(page, headers={"Set-Cookie": "session=planted-cookie; HttpOnly"})
    monkeypatch.setenv("KEY", "planted-variable")
    scratch.source("publish_private = true" + SOURCE.format(url=f"{site.url}/?k=${{KEY}}#"))
    assert "planted" not in attempt("--save").text + saved_text(scratch)
    assert GOODS[0].name in saved_text(scratch)


def test_a_fixture_from_behind_a_login_holds_no_password(attempt, scratch, monkeypatch):
    monkeypatch.setenv("SHOP_PASSWORD", PASSWORD)
    store = "http://demo-store.localhost"
    login = f'[login]\nurl = "{store}/login"\nform = {{ username = "{USERNAME}", password = "${{SHOP_PASSWORD}}" }}'
    scratch.source("publish_private = true" + SOURCE.format(url=f"{store}/members#") + login)
    assert attempt("--save").status == 0
    assert ("Members pay" in saved_text(scratch), PASSWORD in saved_text(scratch)) == (True, False)
