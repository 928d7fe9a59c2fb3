"""Product pages without selectors: several readers give evidence, and one verdict weighs it."""

from scrapewatch.formats.product.evidence import Product
from scrapewatch.formats.product.page import with_fragment_of
from scrapewatch.formats.product.recipes import feed_url, product_id, read_feed, shop_for
from scrapewatch.formats.product.verdict import extract_product, is_product_page, price_doubts

__all__ = [
    "Product",
    "extract_product",
    "feed_url",
    "is_product_page",
    "price_doubts",
    "product_id",
    "read_feed",
    "shop_for",
    "with_fragment_of",
]
