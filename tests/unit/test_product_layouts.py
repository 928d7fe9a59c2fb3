"""Whole pages in the structure of real shops."""

import runpy
import tomllib
from pathlib import Path

import pytest
from support.product_pages import BUY, URL, json_ld, offer, page, product

from scrapewatch.formats.product import extract_product, price_doubts

TESTS = Path(__file__).parent.parent
LAYOUTS = {
    name: layout
    for file in sorted((TESTS / "support" / "shop_layouts").glob("*.toml"))
    for name, layout in tomllib.loads(file.read_text("utf-8")).items()
}


@pytest.fixture(scope="module")
def benchmark():
    return runpy.run_path(TESTS.parent / "benchmarks" / "products.py")


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_a_shops_layout_gives_its_own_price_and_never_another(layout):
    found = extract_product(layout["html"], layout["url"])
    price = f"{found.price} {found.currency}" if found.price else "none"
    assert price == layout["price"] or (price == "none" and layout.get("may_go_unread"))
    assert found.sku == layout.get("sku")
    assert found.in_stock == layout.get("in_stock")


@pytest.mark.parametrize(
    ("body", "head", "doubt"),
    [
        ("<p class=price>$60</p>", "", None),
        ("<p class=price>$60</p>", json_ld(product(offer(60))), None),
        ("<p>$60</p>", json_ld(product(offer(45))), "the price may be"),
        (
            "<p class=price>$60</p>",
            json_ld(product([offer(60, sku="S"), offer(80, sku="L")])),
            "from 60 to 80",
        ),
    ],
    ids=["shown", "shown and stated", "a close margin", "variants"],
)
def test_a_price_that_may_be_another_is_doubted(body, head, doubt):
    doubts = [said for said, _ in price_doubts(page(body + BUY, head), URL)]
    assert [doubt in said for said in doubts] == ([True] if doubt else [])


def test_the_benchmark_counts_a_wrong_guess_against_precision_and_recall(benchmark):
    right, wrong, missed, made_up, rightly_none = (
        (1, {1, 2}),
        (3, {1}),
        (None, {1}),
        (1, set()),
        (None, set()),
    )
    assert benchmark["f1"]([right, rightly_none]) == 1
    assert benchmark["f1"]([right, wrong]) == 1 / 2
    assert benchmark["f1"]([right, missed]) == benchmark["f1"]([right, made_up]) == 2 / 3


@pytest.mark.corpus
@pytest.mark.parametrize("recipes", [True, False])
def test_real_pages_keep_their_scores(benchmark, corpus, recipes):
    (price, sku, *_), misses = benchmark["trial"](list(benchmark["labelled_pages"](corpus)), str, recipes)
    assert float(price) >= 0.92, misses
    assert float(sku) >= 0.85, misses


@pytest.mark.corpus
def test_recent_pages_give_their_prices_and_no_wrong_one_without_a_doubt(benchmark, corpus):
    pages = list(benchmark["recent_pages"](corpus))
    prices = [extract_product(each.html, each.url, bundled_recipes=False).price for each in pages]
    wrong = [
        (each, price) for each, price in zip(pages, prices, strict=True) if price not in each.answers["price"]
    ]
    assert len(wrong) <= 0.03 * len(pages)
    assert [each.name for each, price in wrong if price and not price_doubts(each.html, each.url)] == []
