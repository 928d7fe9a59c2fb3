"""The peer of `scrape`: Scrapy reads the same six fields, and writes them to a file."""

from collections.abc import Iterator
from typing import Any

import scrapy


class Catalogue(scrapy.Spider):  # type: ignore[misc]
    name = "catalogue"

    def __init__(self, url: str) -> None:
        super().__init__(start_urls=[url])

    def parse(self, response: Any) -> Iterator[object]:
        for card in response.css("article.product"):
            yield {
                "sku": card.attrib["data-sku"],
                "title": card.css("h3 a::attr(title)").get(),
                "price": float(card.css(".price::text").get().lstrip("£")),
                "rating": int(card.css(".rating::attr(data-stars)").get()),
                "in_stock": "In stock" in "".join(card.css(".stock::text").getall()),
                "url": response.urljoin(card.css("h3 a::attr(href)").get()),
            }
        yield from response.follow_all(css="li.next a")
