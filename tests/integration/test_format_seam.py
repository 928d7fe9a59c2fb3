"""A format that is registered from outside the package gets settings, the diff and the history."""

import pytest
from support.site import Reply

from scrapewatch.formats import FORMATS
from scrapewatch.formats.base import Format
from scrapewatch.formats.documents import Document, Found
from scrapewatch.model.errors import SettingsError
from scrapewatch.reading.choose import Column, Records
from scrapewatch.sources.base import Section


class Lines(Document):
    def __init__(self, text, separator):
        self.root = [line.split(separator) for line in text.splitlines()]

    def nodes(self, under, selector):
        return under

    def values(self, under, selector, kind, many):
        return [Found(under[int(selector)], False)]


class LinesFormat(Format):
    class Options(Section):
        between: str = " "

    def document(self, source, response):
        return Lines(response.text, source.options.between)

    def recognises(self, response):
        return response.text.startswith("goods:")

    def lists(self, response, is_asked_for):
        names, prices = zip(*map(str.split, response.text.splitlines()), strict=True)
        return [Records({"rows": "*"}, [Column("name", "0", names), Column("price", "1", prices)])]

    def check_selector(self, selector):
        if selector != "*" and not selector.isdigit():
            raise ValueError("should be a column's number")


SOURCE = """
url = "{url}/prices"
format = "{format}"
between = {between}
rows = "*"
key = "name"
[fields]
name = "0"
price = {{ select = "{price}", type = "price" }}
"""


@pytest.fixture
def define(site, scratch, monkeypatch):
    monkeypatch.setitem(FORMATS, "lines", LinesFormat())

    def define(format="lines", between='"|"', price="1"):
        scratch.source(SOURCE.format(url=site.url, format=format, between=between, price=price))

    return define


def test_a_new_format_reports_a_price_change(define, site, scratch):
    define()
    site.routes["/prices"] = Reply("kettle|$20\nmug|$4")
    scratch.night()
    site.routes["/prices"] = Reply("kettle|$18\nmug|$4")
    scratch.night()
    assert scratch.changes() == [("kettle", "changed", "price", 20, 18)]


@pytest.mark.parametrize(
    ("settings", "mistake"),
    [
        ({"between": "3"}, "between: should be a valid string"),
        ({"price": "second"}, "fields.price: should be a column's number"),
        ({"format": "json"}, 'between: needs `format = "lines"`'),
        ({"format": "line"}, "format: unknown format `line`; did you mean `lines`"),
    ],
)
def test_a_new_format_checks_its_own_settings(define, scratch, settings, mistake):
    define(**settings)
    with pytest.raises(SettingsError, match=mistake):
        scratch.open().sources()


def test_add_knows_a_format_that_offers_its_columns(define, watched, scratch):
    assert watched.add("goods: $1\nkettle $20\nmug $4").status == 0
    scratch.night()
    assert (scratch.items()["kettle"]["price"], 'format = "lines"' in watched.source) == (20, True)
