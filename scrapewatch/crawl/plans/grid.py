"""A grid: one request for each cell, and one item that sums up its answer."""

from functools import partial
from urllib.parse import urlsplit

from scrapewatch.crawl.item_pages import ItemPage, read_item_pages
from scrapewatch.crawl.run import SourceRun
from scrapewatch.formats.cells import grid, sum_up
from scrapewatch.formats.keys import key_of
from scrapewatch.formats.rows import ParsedPage
from scrapewatch.model.errors import DriftError
from scrapewatch.model.urls import path_of
from scrapewatch.model.values import Row
from scrapewatch.model.web import Response
from scrapewatch.paging.requests import with_values


def collect_cells(run: SourceRun) -> None:
    source, start = run.source, run.visitor.start_request(run.source.start_urls[0])
    asked = [(cell, with_values(start, cell)) for cell in grid(source.cells, run.context.now.date())]
    pages = [
        ItemPage(key_of(cell, source.key_fields), request, partial(_read_cell, run, cell, request.url))
        for cell, request in asked
    ]
    read_item_pages(run, pages, "cells")


def _read_cell(run: SourceRun, cell: Row, url: str, response: Response) -> ParsedPage:
    listing = run.reader.listing_of(response)
    is_elsewhere = path_of(response.url) != path_of(url) or urlsplit(url).query not in response.url
    if is_elsewhere and not listing.readings and not run.source.expect.empty:
        raise DriftError(f"{url} redirects to {response.url}", "if that means no rows, set `expect.empty`")
    if not listing.readings and not listing.says_empty:
        raise DriftError(f"{response.url} has no rows and does not say so", "check `rows` and `expect.empty`")
    return ParsedPage([sum_up(run.source, cell, listing.readings)])
