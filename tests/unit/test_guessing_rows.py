"""Which elements `add` takes for the rows, and what it takes for their names, prices and keys."""

import json

import pytest
from support.designs import GOODS, each
from support.guessing import guessed
from support.site import html

NAMES, PRICES = [good.name for good in GOODS], [good.price for good in GOODS]


def link(good):
    return f'<a href="{good.link}">{good.name}</a>'


def card(good, kind="card", more="", tag="div"):
    return (
        f'<{tag} class="{kind}"><h3>{link(good)}</h3><span class="price">€{good.price}</span>{more}</{tag}>'
    )


def in_threes(line):
    return "".join(line(GOODS[start : start + 3]) for start in range(0, len(GOODS), 3))


def numbered(row):
    return "".join(row(number, good) for number, good in enumerate(GOODS))


TEASERS = each(GOODS[:4], lambda g: card(g).replace(g.name, f"Seen {g.sku}"))
LAYOUTS = {
    "terms and definitions": "<dl>"
    + each(GOODS, lambda g: f"<dt>{link(g)}<dd>€{g.price}<dd>Code {g.sku}")
    + "</dl>",
    "headings and paragraphs": "<h1>All</h1><p>Our range.</p>"
    + each(
        GOODS, lambda g: f"<h3>{link(g)}</h3><p>About {g.sku}, at length.</p><p class=cost>€{g.price}</p><hr>"
    ),
    "two lines of a table": "<table>"
    + each(
        GOODS, lambda g: f"<tr><td><img src=x><td>{link(g)}<tr><td colspan=2><b>€{g.price}</b> <i>{g.sku}</i>"
    )
    + "</table>",
    "links and line breaks": each(GOODS, lambda g: f"{link(g)} <b>€{g.price}</b><br>"),
    "cells of a table": "<table>"
    + in_threes(
        lambda line: "<tr>" + each(line, lambda g: f"<td><img src=x><br>{link(g)}<br><b>€{g.price}</b>")
    )
    + "</table>",
    "lines of a grid": in_threes(
        lambda line: f"<div class=line>{''.join(card(g, f'place{n}') for n, g in enumerate(line))}</div>"
    ),
    "lists without names": in_threes(lambda line: f"<ul>{each(line, lambda g: card(g, '', tag='li'))}</ul>"),
    "two colours": numbered(lambda n, g: card(g, ("light", "dark")[n % 2], f"<i>{g.sku}</i>")),
    "sections": in_threes(lambda line: f"<section><h2>Range {line[0].sku}</h2>{each(line, card)}</section>"),
    "under dates": numbered(lambda n, g: f"<h2 class=day>Day {n}</h2>" * (n != 4) + card(g)),
    "some on sale": numbered(
        lambda n, g: card(g, "card reduced", f"<em>Save {n}%</em>") if n % 3 else card(g)
    ),
    "a head and a foot among the rows": "<table><tr><td colspan=2>Our range<tr><td>Name<td>Price"
    + each(GOODS, lambda g: f"<tr><td>{link(g)}<td>€{g.price}")
    + "<tr><td colspan=2>All prices include tax</table>",
    "a banner among the rows": numbered(
        lambda n, g: card(g) + "<div class=card>Free returns!</div>" * (n == 5)
    ),
    "teasers in a side bar": f"<div class=sidebar>{TEASERS}</div><div class=all>{each(GOODS, card)}</div>",
    "advertisements by class": card(GOODS[3], "card sponsored") + each(GOODS, card),
    "advertisements by label": card(GOODS[3], more="<small>Anzeige</small>") + each(GOODS, card),
    "a misleading wrapper": html(
        f"<div id=menu-and-filters><h1>All</h1>{each(GOODS, card)}</div><p>Ours</p>"
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(layout):
    found = guessed(LAYOUTS[layout])
    assert (found.column("name"), found.column("price"), found.doubts) == (NAMES, PRICES, [])


def test_a_cell_that_spans_rows_belongs_to_each():
    def row(number, good):
        kind = f"<td rowspan=2>Kind {number}" * (number % 2 == 0)
        return f"<tr>{kind}<td>{good.name}<td>€{good.price}<td>€{number}.50"

    found = guessed(f"<table><tr><th>Kind<th>Product<th>Price<th>Delivery{numbered(row)}</table>")
    assert (found.column("price"), found.column("kind")[:3]) == (PRICES, ["Kind 0", "Kind 0", "Kind 2"])


def test_two_like_lists_are_a_doubt_that_a_number_or_an_example_settles():
    content = (
        f"<ul>{each(GOODS[:7], lambda g: card(g, 'new', tag='li'))}</ul><div>{each(GOODS[7:13], card)}</div>"
    )
    assert "second list: 6 rows" in guessed(content).doubts[0]
    for hints in ({"list_number": 2}, {"examples": {"name": NAMES[8]}}):
        found = guessed(content, **hints)
        assert (found.column("name"), found.doubts) == (NAMES[7:13], [])


def test_the_name_is_the_title_and_not_its_author():
    row = '<tr><td><a class=username href=/u/{0.sku}>user{0.sku}</a><td><a href="{0.link}">{0.name}</a><td>{0.price}'
    found = guessed(f"<table>{each(GOODS, row.format)}</table>")
    assert (found.column("name"), found.column("author")[0]) == (NAMES, "userK7001")


@pytest.mark.parametrize(
    "prices",
    [
        lambda n, g: (
            f"<i class=save>Save €{n + 1}</i> <b class=amount>€{g.price}</b> <i class=shipping>€{n}.95</i>"
        ),
        lambda n, g: (
            f"<s>€{g.price + 9}</s><b class=special>€{g.price}</b>"
            if n % 2
            else f"<i class=usual>€{g.price}</i>"
        ),
        lambda n, g: f"<span class=rrp>€{g.price + 9}</span><span class=ours>€{g.price}</span>",
        lambda n, g: f"<span class=price>{g.price} р.</span>",
    ],
)
def test_the_price_is_what_a_buyer_pays(prices):
    found = guessed(numbered(lambda n, g: f"<article><h3>{link(g)}</h3>{prices(n, g)}</article>"))
    assert (found.column("price"), found.doubts) == (PRICES, [])


def test_two_prices_that_nothing_tells_apart_are_a_doubt():
    found = guessed(
        each(GOODS, lambda g: f"<li>{link(g)}<i class=a>€{g.price}</i><i class=b>€{g.price + 3}</i>")
    )
    assert "two prices" in found.doubts[0]


@pytest.mark.parametrize("warning", ["Only 4 left in stock", "Low stock", "Nur noch 2 auf Lager"])
def test_a_low_stock_badge_says_nothing_of_the_other_rows(warning):
    found = guessed(numbered(lambda n, g: card(g, more=f"<p class=badge>{warning}</p>" * (n == 1))))
    assert "in_stock" not in found.said["fields"]


@pytest.mark.parametrize(
    "hidden", ["class=badge hidden", 'class=badge style="display:none"', 'class="badge d-none"']
)
def test_a_hidden_badge_counts_once_it_is_shown(hidden):
    def listing(gone):
        return numbered(
            lambda n, g: card(g, more=f"<p {'class=badge' if n == gone else hidden}>Sold out</p>")
        )

    assert guessed(listing(None)).column("in_stock", listing(1))[:3] == [True, False, True]


@pytest.mark.parametrize(
    "address",
    [
        "/dp/{sku}/ref=sr_1_{rank}?qid={visit}",
        "/item?pos={rank}&sku={sku}&search={visit}",
        "/item/{sku}/{rank}",
        "/item/{sku}/{visit}{sku}",
        "/thread.jsp?forum=2&thread={sku}&tstart={visit}",
    ],
)
def test_a_key_holds_no_rank_and_nothing_of_the_visit(address):
    def listing(goods, visit):
        links = (address.format(sku=g.sku, rank=rank, visit=visit) for rank, g in enumerate(goods, 1))
        return "".join(card(g).replace(g.link, href) for g, href in zip(goods, links, strict=True))

    found = guessed(listing(GOODS, 7351), again=listing(GOODS, 9902))
    assert found.keys(listing(GOODS[::-1], 4410)) == found.keys()[::-1]
    assert found.said["fields"]["url"].get("volatile")


def test_what_differs_between_two_loads_is_no_key_and_no_news():
    def listing(visit):
        cards = (card(g, more=f"<p class=watchers>{visit + n} look</p>") for n, g in enumerate(GOODS))
        return "".join(each.replace("<div", f"<div data-id=x{visit * n}y") for n, each in enumerate(cards, 1))

    said = guessed(listing(13), again=listing(57)).said
    assert (said["key"], said["fields"]["watchers"]["volatile"]) == (["url"], True)


RECORDS = [{"id": g.sku, "title": g.name, "price": float(g.price)} for g in GOODS]
MENU = [{"title": f"Page {n}", "url": f"/{n}"} for n in range(40)]
LISTED = [
    {
        "@type": "ListItem",
        "position": n,
        "item": {"name": g.name, "url": g.link, "offers": {"price": str(g.price)}},
    }
    for n, g in enumerate(GOODS)
]
CACHED = {f"Product:{each['id']}": each | {"__typename": "Product"} for each in RECORDS}


@pytest.mark.parametrize(
    "script",
    [
        "id=__NEXT_DATA__ type=application/json>"
        + json.dumps({"menu": MENU, "queries": [{"data": {"hits": RECORDS}}]}),
        "type=application/ld+json>" + json.dumps({"@type": "ItemList", "itemListElement": LISTED}),
        ">window.__APOLLO_STATE__ = " + json.dumps(CACHED),
        ">state = " + json.dumps({"edges": [{"cursor": "c", "node": each} for each in RECORDS]}),
    ],
)
def test_rows_in_a_script(script):
    found = guessed(f"<div id=app></div><script {script}</script>")
    assert (found.said["format"], found.column("name"), found.column("price")) == ("embedded", NAMES, PRICES)


def product(offers):
    said = {"@type": "Product", "name": "Kettle", "offers": offers}
    return f"<h1>Kettle</h1><p class=price>€20.00</p><script type=application/ld+json>{json.dumps(said)}</script>"


def test_variants_at_other_prices_are_a_doubt_unless_the_address_names_one():
    offers = [
        {"@type": "Offer", "sku": f"V{n}00", "price": n, "url": f"/kettle?variant=V{n}00"} for n in (20, 35)
    ]
    assert "variants from 20 to 35" in guessed(product(offers), "https://shop.example/kettle").doubts[0]
    assert guessed(product(offers), "https://shop.example/kettle?variant=V2000").doubts == []


def test_a_list_with_a_pager_is_no_product_for_one_price_above_it():
    found = guessed(f'<h1>All</h1><p class=price>€20.00</p>{each(GOODS, card)}<a href="?page=2">Next</a>')
    assert (found.column("name"), found.doubts) == (NAMES, [])


def test_every_kind_of_tile_is_a_row_and_a_promotion_is_none():
    def tile(number, good):
        shades = each(range(4), lambda n: f"<a class=dot href=?c={n}><i>Shade {number + n}</i></a>")
        kind, more = (
            ("simple", "") if number % 3 == 0 else ("variable", f"{shades}<b class=size>{number} l</b>")
        )
        promotion = '<div class="product"><p>Free delivery over €50</p><a href="/terms">See how</a></div>'
        return card(good, f"product product-type-{kind}", more) + promotion * (number == 4)

    assert guessed(numbered(tile)).column("name") == NAMES


def test_a_grid_may_be_named_after_its_filters():
    grid = each(GOODS[:4], lambda g: card(g, more=f'<a href="{g.link}"><img src=x></a>'))
    found = guessed(f'<div class="filter-results">{grid}</div>')
    assert (found.column("name"), found.doubts) == (NAMES[:4], [])


def test_a_name_holds_no_price():
    found = guessed(
        each(GOODS, lambda g: f'<li><a href="{g.link}">{g.name}. Now €{g.price}</a> <b>€{g.price}</b>')
    )
    assert (found.column("name"), found.column("price")) == (NAMES, PRICES)


def test_no_field_copies_another_or_is_named_after_its_looks():
    def more(g):
        return (
            f"<p class=woocommerce-loop-product__title>{g.name}</p><p class=sr-only>Add {g.name} to the bag</p>"
            f"<p class=u-txt-xs>{g.sku}</p><p class=monthly>€{g.price / 10:.2f} a month</p>"
            f"<p class=product-material>Steel {g.sku}</p>"
        )

    found = guessed(each(GOODS, lambda g: card(g, more=more(g))))
    assert list(found.said["fields"]) == ["name", "price", "url", "material"]


def test_of_two_bare_prices_in_a_sale_the_lower_is_paid():
    def prices(number, good):
        return f"<p>€{good.price + 9}</p>" * (number % 3 == 0) + f"<p>€{good.price}</p>"

    assert guessed(numbered(lambda n, g: f"<li>{link(g)}<div>{prices(n, g)}</div>")).column("price") == PRICES


def test_a_member_s_price_is_passed_over_or_is_a_doubt():
    beside = guessed(each(GOODS, lambda g: card(g, more=f"<p><b class=price>€{g.price - 2}</b> Members</p>")))
    assert (beside.column("price"), beside.doubts) == (PRICES, [])
    above = each(GOODS, lambda g: card(g, more=f"<i>Club price</i><p class=usual>Regular €{g.price + 4}</p>"))
    assert "members only" in guessed(above).doubts[0]


def test_a_few_rows_to_preorder_say_nothing_of_the_others():
    found = guessed(numbered(lambda n, g: card(g, more="<p class=note>Pre-order</p>" * (n < 3))))
    assert "in_stock" not in found.said["fields"]
