"""What `add` makes of the awkward parts of listings."""

import pytest
from support.designs import GOODS, cards, each, framed

from scrapewatch.assist.guess.page import guess_source
from scrapewatch.assist.guess.result import Hints
from scrapewatch.formats import format_of
from scrapewatch.model.web import Response
from scrapewatch.project.loading import build_source
from scrapewatch.values.stock import read_stock

URL = "https://shop.example/"


def guessed(content):
    """The settings, and the first row as they read it."""
    said, rows = guessed_with_rows(content)
    return said, rows[0]


def guessed_with_rows(content):
    page = Response.of_html(URL, framed(content))
    said = {key: value for key, value in guess_source(page, Hints({})).settings.items() if value}
    source = build_source({"url": URL} | said, name="shop", file="")
    listing = format_of(source).read(source, page)
    return said, [reading.row for reading in listing.readings]


def test_two_products_are_a_listing():
    assert guessed("<h1>Kettles</h1>" + cards(GOODS[:2], lambda _: ""))[0]["rows"] == "li.product"


def test_a_price_without_an_element_of_its_own():
    _, row = guessed(each(GOODS, lambda g: f'<p><a href="{g.link}">{g.name}</a> – €{g.price}</p>'))
    assert (row["name"], row["price"]) == (GOODS[0].name, GOODS[0].price)


def test_two_prices_side_by_side_are_told_apart():
    def card(g):
        prices = f'<b class="now">€{g.price}</b>' + (
            "" if g.in_stock else f' <i class="then">€{g.price + 9}</i>'
        )
        return f'<li><a href="{g.link}">{g.name}</a><p class="cost">{prices}</p></li>'

    assert guessed(each(GOODS, card))[0]["fields"]["price"]["select"] == ".now"


def test_a_table_s_headings_name_its_fields_and_numbers_are_no_key():
    rows = each(GOODS, lambda g: f"<tr><td>{GOODS.index(g) + 1}<td>{g.price / 7:.4f}<td>{g.name}")
    said, row = guessed(f"<table><thead><tr><th>No.<th>Weight<th>Item</thead>{rows}</table>")
    assert (said["key"], list(row), str(row["weight"])) == (["name"], ["name", "weight"], "2.1357")


def test_tags_are_one_list_and_never_the_name_or_the_link():
    def quote(g):
        tags = "".join(
            f'<a class="tag" href="/{g.sku}{n}">{g.sku}{n}</a>' for n in range(1 + int(g.price) % 3)
        )
        return f'<div class="quote"><q class="text">Keep your {g.name} dry.</q><div class="tags">{tags}</div></div>'

    assert guessed(each(GOODS, quote))[1] == {
        "text": "Keep your Copper Kettle dry.",
        "tags": ["K70010", "K70011", "K70012"],
    }


@pytest.mark.parametrize("identifier", ["item-{number}", "template--20417__product-grid-{sku}"])
def test_row_numbers_and_a_template_s_ids_are_no_key(identifier):
    def card(g):
        name = identifier.format(number=GOODS.index(g) + 1, sku=g.sku)
        return f'<li id="{name}"><a href="{g.link}">{g.name}</a><b>€{g.price}</b></li>'

    assert guessed(each(GOODS, card))[0]["key"] == ["url"]


def test_what_moves_with_the_clock_is_volatile():
    posts = each(
        GOODS, lambda g: f'<article><h2>{g.name}</h2><i class="age">{int(g.price)} hours ago</i></article>'
    )
    assert guessed(posts)[0]["fields"]["age"] == {"select": ".age", "volatile": True}


@pytest.mark.parametrize("every", [1, 2, 5])
def test_a_former_price_is_passed_over_however_deep_it_is_struck_out(every):
    def amount(price):
        return f'<span class="price-amount"><bdi>€{price}</bdi></span>'

    def card(g):
        old, price = g.price + 9, amount(g.price)
        if GOODS.index(g) % every == 0:
            price = (
                f"<del>{amount(old)}</del><i>Original price was: €{old}.</i>"
                f"<ins>{price}</ins><i>Current price is: €{g.price}.</i>"
            )
        return f'<li><a href="{g.link}">{g.name}</a><p class="price">{price}</p></li>'

    said, rows = guessed_with_rows(each(GOODS, card))
    assert said["fields"]["price"]["select"] == ".price"
    assert [row["price"] for row in rows] == [g.price for g in GOODS]


def with_status(status, classes=lambda _: ""):
    return each(
        GOODS,
        lambda g: (
            f'<li class="{classes(g)}"><a href="{g.link}">{g.name}</a><b>€{g.price}</b>{status(g)}</li>'
        ),
    )


@pytest.mark.parametrize(
    ("available", "gone"),
    [
        ("Dostępny", "Niedostępny"),
        ("在庫あり", "在庫なし"),
        ("Skladem 5 ks", "Není skladem"),
        ("Add to cart", "Sold out"),
        ("Sale", "Ausverkauft"),
    ],
)
def test_stock_in_other_words(available, gone):
    _, rows = guessed_with_rows(
        with_status(lambda g: f'<p class="tag">{available if g.in_stock else gone}</p>')
    )
    assert [row["in_stock"] for row in rows] == [g.in_stock for g in GOODS]


def test_words_for_stock_are_not_true_of_their_denial():
    said, _ = guessed(with_status(lambda _: '<p class="tag">Skladem</p>'))
    assert said["fields"]["in_stock"].keys() == {"select", "type"}
    assert [read_stock(text) for text in ("Skladem 2 ks", "Není skladem")] == [True, False]


def test_stock_in_the_row_s_class_goes_before_a_badge_that_every_row_hides():
    listing = with_status(
        lambda _: '<p class="tag">Sold out</p>', lambda g: "instock" if g.in_stock else "outofstock"
    )
    assert [row["in_stock"] for row in guessed_with_rows(listing)[1]] == [g.in_stock for g in GOODS]


def test_a_row_of_bold_words_is_the_table_s_head():
    body = each(GOODS, lambda g: f"<tr><td>{g.name}<td>€{g.price}")
    _, rows = guessed_with_rows(f"<table><tr><td><b>Item</b><td><b>Cost</b>{body}</table>")
    assert [row["name"] for row in rows] == [g.name for g in GOODS]
