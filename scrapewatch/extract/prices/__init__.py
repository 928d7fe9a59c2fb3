"""The one price reader, for fields, product pages, watchlists and the tracker."""

from scrapewatch.extract.prices.currencies import from_minor_units, to_minor_units
from scrapewatch.extract.prices.elements import price_text
from scrapewatch.extract.prices.reading import read_number, read_price

__all__ = [
    "from_minor_units",
    "price_text",
    "read_number",
    "read_price",
    "to_minor_units",
]
