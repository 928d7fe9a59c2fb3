"""`scrapewatch repair` after redesigns: the history must go on as if nothing had happened."""

import shutil
from dataclasses import replace
from functools import partial
from itertools import cycle

import pytest
from support import designs
from support.designs import GOODS, serve
from support.site import as_json, html
from support.terminal import run_command

SOURCE = """# The kitchen shop.
url   = "{url}/"
rows  = "li.product"  # one card each
key   = ["sku"]
track = ["price"]

[fields]
# Their article number.
sku      = "@data-sku"
name     = "h2 a"  # never cut short
price    = {{ select = ".price", type = "price" }}  # with VAT
in_stock = {{ select = ".stock", type = "bool", pattern = "In stock" }}

[pages]
next = "a.next"
"""
NEW = replace(GOODS[0], sku="K9999", name="Slate Trivet")
OVERNIGHT = [NEW, GOODS[0], GOODS[1].on_sale(), replace(GOODS[2], in_stock=False), *GOODS[3:]]
REAL_CHANGES = [
    (GOODS[1].sku, "changed", "price", GOODS[1].price, GOODS[1].price - 5),
    (GOODS[2].sku, "sold_out", "in_stock", True, False),
    (NEW.sku, "added"),
]


@pytest.fixture
def command(scratch, capsys):
    return partial(run_command, scratch, capsys)


@pytest.fixture
def file(site, scratch):
    serve(site, designs.cards)
    scratch.source(SOURCE.format(url=site.url))
    scratch.night()
    return scratch.root / "scrapers/shop.toml"


def altered(design, old, new):
    return lambda *given: design(*given).replace(old, new)


@pytest.mark.parametrize(
    "design",
    [
        designs.renamed,
        designs.wrapped,
        designs.table,
        designs.utility_classes,
        designs.css_modules,
        designs.german,
    ],
)
def test_the_history_goes_on_unbroken(command, site, scratch, file, design):
    serve(site, design, OVERNIGHT)
    assert scratch.night().failure.failure_class == "drift"
    outcome = command("repair", "shop", "--write")
    assert outcome.status == 0, outcome.text

    check = scratch.night()
    assert (check.failure, check.baseline, check.notes) == (None, False, [])
    assert scratch.changes() == REAL_CHANGES
    assert len(scratch.points(GOODS[1].sku, "price")) == 2
    comments = [line[line.index("#") :] for line in file.read_text().splitlines() if "#" in line]
    assert comments == [line[line.index("#") :] for line in SOURCE.splitlines() if "#" in line]


def test_it_shows_the_edit_and_its_evidence_and_writes_nothing_unasked(command, site, scratch, file):
    serve(site, altered(designs.cards, 'class="price"', 'class="amount"'), OVERNIGHT)
    files = {path: path.read_bytes() for path in scratch.root.rglob("*") if path.is_file()}
    lines = command("repair", "shop").text.splitlines()
    assert "rows kept li.product 8 of its 9 rows are known items" in lines
    assert "fields.price mended .amount 7 of 8 values are as before" in lines
    assert [line for line in lines if line.startswith(("+", "-"))] == [
        '-price = { select = ".price", type = "price" } # with VAT',
        '+price = { select = ".amount", type = "price" } # with VAT',
    ]
    assert files == {path: path.read_bytes() for path in scratch.root.rglob("*") if path.is_file()}


def test_a_source_that_works_is_left_alone_even_in_a_sale(command, site, file):
    serve(site, designs.cards, [good.on_sale() for good in GOODS])
    outcome = command("repair", "shop", "--write")
    assert (outcome.status, outcome.text.splitlines()[-1]) == (0, "There is nothing to edit.")


def test_a_struck_out_price_does_not_pass_for_the_price(command, site, scratch, file):
    serve(site, designs.renamed, [good.on_sale() for good in GOODS])
    outcome = command("repair", "shop", "--write")
    assert (outcome.status, "Could not find `fields.price` again" in outcome.text) == (1, True)
    assert scratch.night().status == "held"


def test_without_a_history_the_fixture_serves_and_is_then_retired(command, site, scratch, file):
    command("try", "--save", "--now", "2026-03-01")
    shutil.rmtree(scratch.root / "data")
    serve(site, designs.table)
    outcome = command("repair", "shop", "--write", "--now", "2026-03-05")
    assert "compared with 9 items of fixtures/shop/2026-03-01" in outcome.text
    skipped = [
        '"skip"' in path.read_text() for path in sorted(scratch.root.glob("fixtures/shop/*/rows.json"))
    ]
    assert (skipped, scratch.night().records) == ([True, False], len(GOODS))


def test_windows_line_ends_are_kept(command, site, file):
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    serve(site, designs.renamed)
    command("repair", "shop", "--write")
    assert b"article.tile" in file.read_bytes()
    assert file.read_bytes().count(b"\n") == file.read_bytes().count(b"\r\n") == SOURCE.count("\n")


def test_the_total_and_the_detail_fields(command, site, scratch):
    def shop(total, code):
        serve(site, lambda *given: total + designs.cards(*given))
        site.routes |= {good.link: designs.product_page(good, code=code) for good in GOODS}

    shop('<p class="total">18 products</p>', '<p class="ean">{}</p>')
    more = '[fields.url]\nselect = "a"\ntype = "url"\n[expect]\ntotal = ".total"\n'
    scratch.source(SOURCE.format(url=site.url) + more + '[detail]\nlink = "url"\nfields = { ean = ".ean" }')
    scratch.night()
    shop('<b id="hits">18 results</b>', "<table><tr><th>Barcode</th><td>{}</td></tr></table>")
    assert command("repair", "shop", "--write").status == 0
    assert (scratch.night().failure, scratch.changes()) == (None, [])


def test_a_product_s_own_selector(command, site, scratch):
    site.routes["/"] = designs.product_page(GOODS[9])
    scratch.source(f'url = "{site.url}/"\nformat = "product"\nfields = {{ price = "p.price" }}')
    scratch.night()
    site.routes["/"] = designs.product_page(GOODS[9], price_class="offer")
    assert "fields.price mended .offer" in command("repair", "shop", "--write").text
    assert (scratch.night().failure, scratch.changes()) == (None, [])


def test_a_price_in_parts_gets_its_own_box_and_not_the_whole_row(command, site, file):
    def card(g):
        price = f'<p class="cost">€<b>{int(g.price)}</b><sup class="cents">{str(g.price)[-2:]}</sup></p>'
        return f'<li class="product" data-sku="{g.sku}"><h2><a>{g.name}</a></h2>{price}</li>'

    serve(site, lambda goods, _: designs.each(goods, card))
    assert "fields.price mended .cost" in command("repair", "shop").text


def test_a_json_feed_that_was_reshaped(command, site, scratch):
    site.routes["/"] = as_json({"items": [{"id": g.sku, "cost": str(g.price)} for g in GOODS]})
    fields = 'fields = { id = "id", price = { select = "cost", type = "price" } }'
    scratch.source(f'url = "{site.url}/"\nformat = "json"\nrows = "items"\nkey = "id"\n{fields}')
    scratch.night()
    site.routes["/"] = as_json(
        {"v2": {"hits": [{"code": g.sku, "offer": {"now": str(g.price)}} for g in GOODS]}}
    )
    assert command("repair", "shop", "--write").status == 0
    assert (scratch.night().failure, scratch.changes()) == (None, [])


@pytest.mark.parametrize(
    ("design", "message"),
    [
        (lambda *_: "<p>Nothing here.</p>", "lists none of the known items"),
        (altered(designs.renamed, "K7", "X"), "no longer their `sku`, which is their key"),
    ],
)
def test_what_cannot_be_mended_is_said_and_left(command, site, file, design, message):
    serve(site, design)
    before = file.read_text()
    outcome = command("repair", "shop", "--write")
    assert (outcome.status, message in outcome.text, file.read_text()) == (1, True, before)


def test_a_page_that_stands_in_the_way_is_no_redesign(command, site, file):
    site.routes["/"] = html("<h1>Down for maintenance</h1>")
    assert "is a maintenance page" in command("repair", "shop").text


def test_it_needs_something_to_compare_with(command, site, scratch):
    scratch.source(SOURCE.format(url=site.url))
    outcome = command("repair", "shop")
    assert (outcome.status, "neither a good run nor a fixture" in outcome.text, site.asked) == (2, True, [])


def test_a_value_that_is_spelled_in_a_class(command, site, scratch):
    def shop(card, stars):
        words = cycle(["One", "Two", "Two"])
        rows = (
            f'<li class="{card}"><b>{g.name}</b><i class="{stars} {next(words)}">{g.sku}</i></li>'
            for g in GOODS
        )
        site.routes["/"] = html("".join(rows))

    shop("book", "star-rating")
    stars = r"""{ select = "i@class", type = "int", pattern = 'rating (\w+)', map = { One = 1, Two = 2 } }"""
    scratch.source(
        f'url = "{site.url}/"\nrows = ".book"\nkey = "name"\n[fields]\nname = "b"\nstars = {stars}'
    )
    scratch.night()
    shop("tile", "score")
    assert command("repair", "shop", "--write").status == 0
    assert (scratch.night().failure, scratch.changes()) == (None, [])
