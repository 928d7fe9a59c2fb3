"""A source to its rows: paging, scrolling, logging in, and looking twice before believing."""

from scrapewatch.crawl.context import Context
from scrapewatch.crawl.source_crawl import Crawl, crawl

__all__ = ["Context", "Crawl", "crawl"]
