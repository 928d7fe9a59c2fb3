"""`format = "xml"`, and XPath in HTML sources."""

import re
import tomllib
from decimal import Decimal

import pytest
from support.site import Reply, html

from scrapewatch.formats.xml_documents import name_of_separate_rows
from scrapewatch.model.errors import SettingsError

GOOGLE = "http://base.google.com/ns/1.0"
FIELDS = (
    'rows = "//item"\nkey = "id"\n[fields]\nid = "g:id"\nprice = { select = "g:price", type = "price" }\n'
)


def merchant(price="15.00", prefix="g"):
    items = "".join(
        f"<item><g:id>{n:03}</g:id><title>Kettle {n}</title><link>https://shop.example/{n}</link>"
        f"<g:price>{price if n == 1 else '20.00'} EUR</g:price><g:availability>in_stock</g:availability>"
        "<g:shipping><g:price>4.90 EUR</g:price></g:shipping></item>"
        for n in range(3)
    )
    feed = (
        f'<?xml version="1.0"?>\n<rss xmlns:g="{GOOGLE}"><channel><title>Shop</title>{items}</channel></rss>'
    )
    return re.sub(r"\bg(?=[:=])", prefix, feed)


def test_add_takes_a_merchant_s_feed_as_products_whatever_its_prefix_becomes(watched, scratch):
    assert watched.add(merchant()).status == 0
    source = tomllib.loads(watched.source)
    assert (source["format"], source["rows"], source["namespaces"]) == ("xml", "//item", {"g": GOOGLE})
    scratch.night()
    item = scratch.items()["001"]
    assert (item["name"], item["price_currency"], item["in_stock"]) == ("Kettle 1", "EUR", True)
    assert watched.changes(merchant("12.50", prefix="base")) == [
        ("001", "changed", "price", 15, Decimal("12.5"))
    ]


def test_a_sale_that_starts_after_add_is_a_fall(watched):
    watched.add(merchant())
    watched.night(merchant())
    on_sale = merchant().replace("<g:price>15", "<g:sale_price>12.00 EUR</g:sale_price><g:price>15")
    assert watched.changes(on_sale) == [("001", "changed", "price", 15, 12)]


def test_a_sale_starts_and_ends_by_its_dates_in_an_unchanged_file(watched, site, scratch):
    period = "<g:sale_price_effective_date>2026-03-02T00:00+0100/2026-03-03</g:sale_price_effective_date>"
    watched.add(merchant())
    feed = merchant().replace("<g:price>15", f"<g:sale_price>12.00 EUR</g:sale_price>{period}<g:price>15")
    whole = Reply(feed, headers={"ETag": '"1"'})
    site.routes["/file"] = lambda asked: 304 if "if-none-match" in asked.headers else whole
    assert [scratch.night() and scratch.items()["001"]["price"] for _ in range(4)] == [15, 12, 12, 15]


def test_add_finds_the_records_among_other_repeated_elements(watched, scratch):
    details, categories = "<param name='a'>1</param>" * 9, "<category id='1'>Jugs</category>" * 30
    offers = "".join(
        f'<offer id="{n}" available="true"><name>Jug {n}</name><price>12.500</price>{details}</offer>'
        for n in range(4)
    )
    watched.add(f"<shop><categories>{categories}</categories><offers>{offers}</offers></shop>")
    scratch.night()
    assert scratch.items()["2"] == {
        "id": "2",
        "name": "Jug 2",
        "price": Decimal("12.5"),
        "price_currency": None,
        "in_stock": True,
    }


@pytest.mark.parametrize(
    ("selector", "value"),
    [
        ("loc", "one"),
        ("s:loc", "one"),
        ("x:loc", "two"),
        ("x:*", "two"),
        ("@x:rank", "7"),
        ("div[. = 'loc' and ../loc]/@x:rank", "8"),
        ("count(*) * 2 div 3", "2"),
        ("../@name", "map"),
        ("xpath:concat(loc, ' or ', x:loc)", "one or two"),
    ],
)
def test_names_mean_what_they_mean_in_the_file(watched, scratch, selector, value):
    watched.define(
        "xml", f'rows = "/set/url"\nnamespaces = {{ s = "urn:s" }}\nkey = "v"\n[fields]\nv = "{selector}"'
    )
    watched.night(
        '<set xmlns="urn:s" xmlns:x="urn:x" name="map">'
        '<url x:rank="7"><x:loc>two</x:loc><loc>one</loc><div x:rank="8">loc</div></url></set>'
    )
    assert list(scratch.items()) == [value]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "iso-8859-1"])
def test_encodings(watched, scratch, encoding):
    watched.define("xml", 'rows = "//b"\nkey = "v"\n[fields]\nv = "."')
    watched.night(
        f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?><a><b>Öl</b></a>'.encode(encoding)
    )
    assert list(scratch.items()) == ["Öl"]


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
FAULTS = {
    "infra: .*cut short": merchant()[:-90],
    "infra: .*maintenance": html("<h1>Down for maintenance</h1>"),
    "is a web page": "<!doctype html><html><body><p>Our feed has moved.</body></html>",
    "is not XML": "Moved.",
    "cannot be read as XML .*line 2": merchant().replace("Kettle", "Salt & pepper"),
    "declares XML entities": f'<!DOCTYPE a [<!ENTITY e0 "ha">{LAUGHS}]><a>&e9;</a>',
    "XML entities": '<!DOCTYPE a [<!ENTITY e SYSTEM "other.xml">]><a>&e;</a>',
    "depth": "<a>" * 300 + "</a>" * 300,
    "finds no rows": "<error>Quota exceeded</error>",
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named_and_is_no_change(watched, message):
    watched.define("xml", FIELDS)
    watched.night(merchant())
    assert re.search(message, watched.failure(FAULTS[message]))


@pytest.mark.parametrize(
    ("rows", "field", "name"),
    [
        ("//item", "g:price/@currency", "item"),
        ("/rss/channel/g:item[a[b = '../]']]", ".//name[1]", "item"),
        ("//item[2]", "id", None),
        ("//item[position() < 9]", "id", None),
        ("//group[@sale]/item[id]", "id", None),
        ("//item | //offer", "id", None),
        ("//item", "../title", None),
        ("//item", "concat(id, //title)", None),
        ("//item", "preceding-sibling::item/id", None),
    ],
)
def test_which_rows_can_be_read_apart(rows, field, name):
    assert name_of_separate_rows(rows, [field]) == name


def test_xpath_and_css_mix_in_an_html_source(site, scratch):
    row = "<tr><th>{0}</th><td><a href='/{0}'>see</a></td><td class=cost>£{1}</td></tr>"
    site.routes["/"] = html(f"<table>{row.format('mug', 4)}</table><a href='/2'>Onward</a>")
    site.routes["/2"] = html(f"<table>{row.format('jug', 9)}</table>")
    scratch.source(f"""
        url = "{site.url}/"
        rows = "//tbody/tr[td]"
        key = "name"
        pages.next = "//a[. = 'Onward']"
        [fields]
        name = "./th/text()"
        url = {{ select = ".//a/@href", type = "url" }}
        price = {{ select = ".cost", type = "price" }}
    """)
    scratch.night()
    assert [(item["url"], item["price"]) for item in scratch.items().values()] == [
        (f"{site.url}/jug", 9),
        (f"{site.url}/mug", 4),
    ]


@pytest.mark.parametrize("format", ["xml", "html"])
def test_a_broken_expression_is_refused_as_it_was_written(watched, scratch, format):
    watched.define(format, 'rows = "//item["\n[fields]\nv = "a"')
    with pytest.raises(SettingsError, match=r"rows: '//item\[' is not an XPath"):
        scratch.open().sources()
