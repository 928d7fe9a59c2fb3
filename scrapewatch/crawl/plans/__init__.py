"""For each plan, the function that fetches its addresses and collects their rows."""

from collections.abc import Callable

from scrapewatch.crawl.plans.addresses import collect_addresses
from scrapewatch.crawl.plans.grid import collect_cells
from scrapewatch.crawl.plans.python import collect_by_python
from scrapewatch.crawl.plans.sitemap import collect_shop
from scrapewatch.crawl.plans.walk import collect_listing
from scrapewatch.crawl.run import SourceRun
from scrapewatch.sources.policy import Plan

PLANS: dict[Plan, Callable[[SourceRun], None]] = {
    Plan.WALK: collect_listing,
    Plan.ADDRESSES: collect_addresses,
    Plan.SITEMAP: collect_shop,
    Plan.GRID: collect_cells,
    Plan.PYTHON: collect_by_python,
}
