"""Rules between a source's keys that come with its plan or its policy."""

import math

from scrapewatch.sources.base import nearest
from scrapewatch.sources.fields import PRODUCT_FIELDS
from scrapewatch.sources.mistakes import Mistakes, broken_rules
from scrapewatch.sources.policy import CELLS, ENTRIES, PRODUCTS, ROWS, SHOP_PRODUCTS, TEXTS, Plan
from scrapewatch.sources.source import Source

MAX_CELLS = 10_000
_READS_ITSELF = "a Python source reads its pages itself"


def plan_mistakes(source: Source) -> Mistakes:
    if source.policy not in (PRODUCTS, SHOP_PRODUCTS):
        yield from broken_rules(
            (source.has_targets, "urls", 'a target price needs `format = "product"`'),
            (source.sitemap, "sitemap", 'needs `format = "product"`'),
        )
    yield from _RULES[source.policy](source)


def _of_rows(source: Source) -> Mistakes:
    is_walked = source.plan is Plan.WALK
    return broken_rules(
        (is_walked and not source.rows, "rows", "this key is required"),
        (is_walked and not source.fields, "fields", "a source needs at least one field"),
        (source.format == "product", "format", _READS_ITSELF),
    )


def _of_entries(source: Source) -> Mistakes:
    yield from _of_rows(source)
    yield from broken_rules(
        (source.cells or source.detail, "cells" if source.cells else "detail", "a feed is read by itself"),
        (source.parse, "format", _READS_ITSELF),
    )


def _of_products(source: Source) -> Mistakes:
    has_many_urls = source.urls or source.urls_file
    yield from broken_rules(
        (source.rows, "rows", "a product page needs no selectors"),
        (source.key not in ((), ("url",)), "key", "a product page brings its own key"),
        (source.plan is Plan.SITEMAP and has_many_urls, "sitemap", "belongs to one shop, so to one `url`"),
    )
    for name, spec in source.fields.items():
        if not spec.select and name not in PRODUCT_FIELDS:
            yield f"fields.{name}", f"needs `select`{nearest(name, list(PRODUCT_FIELDS))}"


def _of_texts(source: Source) -> Mistakes:
    return broken_rules(
        (source.rows or source.fields, "rows" if source.rows else "fields", "a text is read whole"),
        (source.key not in ((), ("url",)) or source.fingerprint, "key", "a text is known by its address"),
        (source.cells, "cells", "a text is known by its address"),
        (source.parse, "format", _READS_ITSELF),
    )


def _of_cells(source: Source) -> Mistakes:
    size = math.prod(axis.days or len(axis.values) for axis in source.cells.values())
    yield from broken_rules(
        (not source.rows, "rows", "this key is required"),
        (source.key, "key", "cells bring their own key"),
        (size > MAX_CELLS, "cells", f"the grid has {size:,} cells; the limit is {MAX_CELLS:,}"),
        (len(source.start_urls) > 1, "cells", "a grid has one `url`; make the difference a dimension"),
        (source.fingerprint or source.parse or source.format == "product", "cells", "needs `rows` alone"),
    )
    for name, axis in source.cells.items():
        yield from broken_rules(
            (bool(axis.days) == bool(axis.values), f"cells.{name}", "should be a list, or `{ days = 7 }`"),
            (name in source.fields, f"cells.{name}", "`[fields]` has this name already"),
        )


_RULES = {
    ROWS: _of_rows,
    ENTRIES: _of_entries,
    PRODUCTS: _of_products,
    SHOP_PRODUCTS: _of_products,
    TEXTS: _of_texts,
    CELLS: _of_cells,
}
