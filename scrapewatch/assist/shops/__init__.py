"""A source for a whole shop, by the cheapest way that the shop offers: its platform's JSON, else its sitemaps."""

import shlex
from contextlib import suppress

from scrapewatch.assist.guess.result import Guess, Said
from scrapewatch.assist.looking import Landing
from scrapewatch.assist.shops.platform import Platform, offered
from scrapewatch.assist.shops.shopify import SHOPIFY
from scrapewatch.assist.shops.woocommerce import WOOCOMMERCE
from scrapewatch.formats.json import is_json
from scrapewatch.formats.sitemaps import read_sitemap
from scrapewatch.model.errors import DriftError, SettingsError
from scrapewatch.model.urls import origin_of
from scrapewatch.model.web import Response
from scrapewatch.sources.sitemap import SitemapSettings

PLATFORMS = (SHOPIFY, WOOCOMMERCE)
_MINUTES_A_NIGHT = 60


def guess_catalogue(landing: Landing) -> Guess | None:
    """For the address of a platform's JSON, which may be of one collection only."""
    if _chooses_rows(landing):
        return None
    known = (each for each in PLATFORMS if each.is_catalogue(landing.page))
    return next((_by_catalogue(each, landing, landing.page) for each in known), None)


def guess_shop(landing: Landing) -> Guess:
    if _chooses_rows(landing):
        raise SettingsError("--as shop finds the products itself, and takes no --example, --list or --next")
    page = landing.page
    with suppress(DriftError):
        read_sitemap(page)
        return _by_sitemaps(landing, {"urls": [page.url]}, [])
    evident = [each for each in PLATFORMS if each.shows_in(page) or each.is_catalogue(page)]
    for platform in evident or PLATFORMS:
        for url in platform.addresses(page):
            if (catalogue := offered(landing, url)) and platform.is_catalogue(catalogue):
                return _by_catalogue(platform, landing, catalogue)
    closed = [f"The shop's {each.name} JSON is closed to us, so its sitemaps are read." for each in evident]
    return _by_sitemaps(landing, {}, closed)


def offer_of_the_shop(landing: Landing) -> list[str]:
    if landing.hints.kind == "shop" or is_json(landing.page):
        return []
    command = f"scrapewatch add {shlex.quote(landing.url)} --as shop"
    return [
        f"This shop runs on {each.name}. To watch all its products, run `{command}`."
        for each in PLATFORMS
        if each.shows_in(landing.page)
    ][:1]


def _chooses_rows(landing: Landing) -> bool:
    return bool(landing.hints.examples or landing.hints.list_number or landing.hints.next_page)


def _by_catalogue(platform: Platform, landing: Landing, catalogue: Response) -> Guess:
    too_large = f"The shop has more products than {platform.name}'s JSON gives, so its sitemaps are read."
    return platform.recipe(landing, catalogue) or _by_sitemaps(landing, {}, [too_large])


def _by_sitemaps(landing: Landing, sitemap: Said, notes: list[str]) -> Guess:
    settings = {
        "url": f"{origin_of(landing.page.url)}/",
        "format": "product",
        "keep": True,
        "track": ["price", "in_stock"],
        "max_minutes": _MINUTES_A_NIGHT,
        "sitemap": sitemap | {"max_pages": SitemapSettings().max_pages},
    }
    return Guess(settings, notes=notes)
