"""A list of addresses, each of one product or one text."""

from functools import partial

from scrapewatch.crawl.item_pages import ItemPage, read_item_pages
from scrapewatch.crawl.product_pages import read_product
from scrapewatch.crawl.run import SourceRun
from scrapewatch.crawl.text_pages import read_text, with_text_frame
from scrapewatch.formats.keys import key_of
from scrapewatch.model.urls import public_url
from scrapewatch.sources.policy import TEXTS


def collect_addresses(run: SourceRun) -> None:
    """An item is known by the address in the list, wherever that redirects to."""
    source, pages = run.source, []
    for name, url in {public_url(url): url for url in source.start_urls}.items():
        key, request = key_of({"url": name}, ("url",)), run.visitor.start_request(url)
        if source.policy is TEXTS:
            pages.append(
                ItemPage(key, request, partial(read_text, run, name, key), partial(with_text_frame, run))
            )
        else:
            pages.append(ItemPage(key, request, partial(read_product, source, name, last=run.past.row(key))))
    read_item_pages(run, pages, "texts" if source.policy is TEXTS else "product pages")
