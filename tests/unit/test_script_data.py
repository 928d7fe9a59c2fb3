"""The formats, `add` and the product reader get one answer about a page's data."""

import json

import pytest
from selectolax.lexbor import LexborHTMLParser
from support.product_pages import URL, page

from scrapewatch.formats.product import extract_product
from scrapewatch.reading.data import script_data

STREAM = '7:["$","div",null,{"product":{"name":"Copper Kettle","price":75.5}}]'


@pytest.mark.parametrize(
    "scripts",
    [
        '<script type=application/json id=__NUXT_DATA__>[{"name":1,"price":2},"Copper Kettle",75.5]</script>',
        '<script>window.__NUXT__=(function(a,b){return {item:{name:a,price:b}}}("Copper Kettle",75.5));</script>',
        "".join(
            f"<script>self.__next_f.push([1,{json.dumps(part)}])</script>"
            for part in (STREAM[:45], STREAM[45:])
        ),
        '<script>a = {"product": {"title": "Copper Kettle"}, "price": {"currentPrice": {"value": 75.5}}}</script>',
    ],
    ids=["Nuxt 3", "Nuxt 2", "Next.js, cut in two", "a name beside the price"],
)
def test_a_frameworks_state_gives_the_price(scripts):
    assert extract_product(page(scripts), URL).price == 75.5


def test_broken_json_ld_gives_rows_too():
    html = '<script type="application/ld+json">{"@type": "Product", "name": "Jug",}</script>'
    assert script_data(LexborHTMLParser(html)) == {"Product": [{"@type": "Product", "name": "Jug"}]}
