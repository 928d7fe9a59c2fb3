"""A row that is as it was is not read again, and that changes nothing in what is stored."""

import json
import random
from itertools import count

import pytest
from support.projects import ScratchProject
from support.shop import listing
from support.site import Reply, html

from scrapewatch.crawl.known_rows import KnownRows
from scrapewatch.formats.rows import Reader

VIEWS = ("current_items", "snapshots", "change_log", "tracked_values", "doubt_log", "doubted_items")
FACTS = "SELECT status, records, changes, parse_errors, repeats, notes, failure_message FROM checks"
PAGE_ROWS = 8
FIELDS = {
    "html": ("@data-sku", ".name", "p .price", ".stock", "a@href"),
    "json": ("sku", "name", "price", "stock", "link"),
    "csv": ("sku", "name", "price", "stock", "link"),
}
LISTS = {"html": 'rows = "li"\npages.next = "a.next"', "json": 'rows = "items"', "csv": ""}


@pytest.fixture
def rows_read(monkeypatch):
    read, nodes = Reader.read, []
    monkeypatch.setattr(Reader, "read", lambda self, *given: nodes.append(1) or read(self, *given))
    return nodes


class RestlessShop:
    def __init__(self, site, format, seed):
        self.chance, self.format, self.url = random.Random(seed), format, site.url
        self.items = {number: self.new_item(number) for number in range(24)}
        self.shown = list(self.items.values())
        self.name_pattern, self.track = "(.*)", ["price"]
        site.routes["/"] = lambda asked: self.page(int(asked.query.get("page", 1)))

    def new_item(self, number):
        link = self.chance.choice([f"/p/{number}", f"p/{number}", f"#{number}"])
        return {
            "sku": f"s{number}",
            "name": f"Jug {number}",
            "price": f"{20 + number}.00",
            "stock": "yes",
            "link": link,
        }

    def move(self):
        chance = self.chance
        for item in chance.sample(list(self.items.values()), 2):
            item |= chance.choice(
                [{"price": f"{chance.randrange(20, 40)}.50"}, {"stock": "no"}, {"stock": "yes"}]
            )
        if chance.random() < 0.5:
            number = chance.randrange(30)
            self.items.pop(number, None) or self.items.setdefault(number, self.new_item(number))
        shown = list(self.items.values())
        self.shown = chance.choice(
            [
                shown,
                shown,
                shown,
                [*shown, shown[0]],
                [shown[0] | {"price": "ask"}, *shown[1:]],
                [item | {"price": "1.00"} for item in shown[:8]] + shown[8:],
                shown[:12],
            ]
        )
        if chance.random() < 0.15:
            self.name_pattern = chance.choice(["(.*)", "Jug (.*)"])
        if chance.random() < 0.1:
            self.track = chance.choice([["price"], ["price", "in_stock"]])

    def source(self):
        sku, name, price, stock, link = FIELDS[self.format]
        return f"""
url = "{self.url}/"
format = "{self.format}"
key = "sku"
track = {self.track}
{LISTS[self.format]}
[fields]
sku = "{sku}"
name = {{ select = "{name}", pattern = "{self.name_pattern}" }}
price = {{ select = "{price}", type = "price", currency = "GBP", noise = 1 }}
in_stock = {{ select = "{stock}", type = "bool" }}
link = {{ select = "{link}", type = "url" }}
"""

    def page(self, number):
        if self.format == "json":
            return Reply(json.dumps({"items": self.shown}))
        if self.format == "csv":
            return Reply(
                "".join(f"{','.join(row)}\n" for row in [FIELDS["csv"], *map(dict.values, self.shown)])
            )
        card = (
            '<li data-sku="{sku}"><a class="name" href="{link}">{name}</a><p><b class="price">{price}</b></p>'
            '<i class="stock">{stock}</i><input name="csrf_token" value="{token}"><script>n={token}</script></li>'
        )
        rows = self.shown[(number - 1) * PAGE_ROWS :]
        cards = "".join(card.format(**item, token=random.getrandbits(60)) for item in rows[:PAGE_ROWS])
        return html(
            f"<ul>{cards}</ul>"
            + f'<a class="next" href="/?page={number + 1}">Next</a>' * bool(rows[PAGE_ROWS:])
        )


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2))])
@pytest.mark.parametrize("format", FIELDS)
def test_the_short_way_and_the_long_way_store_the_same_history(
    site, tmp_path, monkeypatch, rows_read, format, seed
):
    shop = RestlessShop(site, format, seed)
    short, long = ScratchProject(tmp_path / "short"), ScratchProject(tmp_path / "long")
    saved = 0
    for _ in range(12):
        for project in (short, long):
            project.source(shop.source())
        short.night()
        saved -= len(rows_read)
        rows_read.clear()
        with monkeypatch.context() as patch:
            patch.setattr(KnownRows, "may_be_kept", False)
            long.night()
        saved += len(rows_read)
        rows_read.clear()
        for query in (*(f"SELECT * FROM {view}" for view in VIEWS), FACTS):
            assert short.sql(query) == long.sql(query)
        assert from_either(short) == from_either(long)
        shop.move()
    assert saved > 50


def from_either(project):
    return [tuple(map(json.loads, row)) for row in project.sql("SELECT coverage, seen_coverage FROM sources")]


@pytest.mark.parametrize(
    ("selector", "before", "after"),
    [
        (".sale .name", "<div>{}</div>", '<div class="sale">{}</div>'),
        ("h2 + ul .name", "{}", "<h2>Sale</h2>{}"),
        ("ul:nth-child(2) .name", "{}", "<hr>{}"),
        (".name:is(.sale *)", "<div>{}</div>", '<div class="sale">{}</div>'),
        ("xpath:ancestor::div/@class", "<div>{}</div>", '<div class="sale">{}</div>'),
    ],
)
def test_a_field_that_looks_outside_its_row_is_read_each_time(site, scratch, selector, before, after):
    scratch.source(
        f'url = "{site.url}/"\nrows = "li"\nkey = "id"\nfields = {{ id = "@id", sale = "{selector}" }}'
    )
    for page in (before, after):
        site.routes["/"] = html(page.format('<ul><li id="a"><b class="name">Jug</b></li></ul>'))
        scratch.night()
    assert [change[:4] for change in scratch.changes()] == [("a", "changed", "sale", None)]


@pytest.mark.parametrize(
    ("selector", "markup"),
    [(".data", '<script class="data">{}</script>'), ("input@value", '<input name="token" value="{}">')],
)
def test_a_field_in_a_script_or_a_token_is_read_each_time(site, scratch, selector, markup):
    scratch.source(
        f'url = "{site.url}/"\nrows = "li"\nkey = "id"\nfields = {{ id = "@id", n = "{selector}" }}'
    )
    for number in (1, 2):
        site.routes["/"] = html(f'<ul><li id="a">{markup.format(number)}</li></ul>')
        scratch.night()
    assert scratch.changes() == [("a", "changed", "n", "1", "2")]


def test_a_field_that_depends_on_the_date_moves_with_it(site, scratch):
    scratch.source(
        f'url = "{site.url}/?day={{day}}"\nrows = "li"\ncells.day = {{ days = 2 }}\nfields = {{ room = "b" }}'
    )
    site.routes["/"] = html("<ul><li><b>Attic</b></li></ul>")
    scratch.night()
    scratch.night()
    assert {item["day"] for item in scratch.items().values()} == {"2026-03-02", "2026-03-03"}


def test_a_mended_selector_does_not_hide_a_sale(shop, scratch):
    scratch.night()
    file = scratch.root / "scrapers/shop.toml"
    file.write_text(file.read_text().replace('".price"', '"span.price"'))
    for number, item in enumerate(list(shop.items.values())[:30]):
        item["price"] = f"£9.{number:02}"
    assert scratch.night().changes == 30


def test_a_text_whose_page_has_only_a_new_token_is_not_read_again(watched, monkeypatch):
    page = "<html><body><script>t={}</script><main><h1>Terms</h1><p>Returns take {} days.</p></main></body></html>"
    watched.define("text")
    watched.night(page.format(1, 30), "text/html")
    with monkeypatch.context() as patch:
        patch.delattr("scrapewatch.formats.text.HtmlDocument")
        assert watched.changes(page.format(2, 30), "text/html") == []
    assert len(watched.changes(page.format(3, 14), "text/html")) == 1


def test_a_text_that_is_selected_from_a_script_is_read_each_time(watched):
    page = '<html><body><p>Notes</p><script id="state">version = {}</script></body></html>'
    watched.define("text", 'select = "#state"')
    watched.night(page.format(1), "text/html")
    assert [change[3:] for change in watched.changes(page.format(2), "text/html")] == [
        ("version = 1", "version = 2")
    ]


def test_a_page_of_a_list_that_has_only_a_new_token_is_not_parsed(shop, scratch, monkeypatch):
    tokens = count(10**12)
    shop.answer(2, lambda _: listing(shop.rows(2), "/?page=3", f"<script>t = {next(tokens)}</script>"))
    scratch.night()
    monkeypatch.delattr("scrapewatch.formats.html._LaidOutDocument")
    check = scratch.night()
    assert (check.status, check.records, check.pages) == ("ok", 50, 5)
