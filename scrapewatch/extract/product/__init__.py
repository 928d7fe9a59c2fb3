"""Product pages without selectors: several readers give evidence, and one verdict weighs it."""

from scrapewatch.extract.product.evidence import Product
from scrapewatch.extract.product.feeds import feed_url, read_feed
from scrapewatch.extract.product.page import with_fragment_of
from scrapewatch.extract.product.recipes import product_id, shop_for
from scrapewatch.extract.product.verdict import extract_product

__all__ = [
    "Product",
    "extract_product",
    "feed_url",
    "product_id",
    "read_feed",
    "shop_for",
    "with_fragment_of",
]
