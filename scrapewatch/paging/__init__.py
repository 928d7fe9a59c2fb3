"""Pagers: each leads from one page to the next, and knows a proper end from a fault."""

from scrapewatch.paging.base import Pager
from scrapewatch.paging.cursor import ByValue
from scrapewatch.paging.early_stops import early_stop_mistakes
from scrapewatch.paging.more import MoreButton
from scrapewatch.paging.next_links import NextLinks
from scrapewatch.paging.numbers import Numbers
from scrapewatch.paging.scroll import Scroll
from scrapewatch.sources.mistakes import Mistakes, broken_rules
from scrapewatch.sources.paging import Pages
from scrapewatch.sources.policy import Plan
from scrapewatch.sources.source import Source

PAGERS: dict[str, type[Pager]] = {
    "next": NextLinks,
    "number": Numbers,
    "cursor": ByValue,
    "scroll": Scroll,
    "more": MoreButton,
}
"""By the key of `[pages]` that chooses it."""


def pager_of(pages: Pages) -> type[Pager]:
    return next((pager for key, pager in PAGERS.items() if getattr(pages, key)), Pager)


def paging_mistakes(source: Source) -> Mistakes:
    chosen = [key for key in PAGERS if getattr(source.pages, key)]
    yield from broken_rules(
        (len(chosen) > 1, "pages", f"choose one of {' and '.join(chosen)}"),
        (
            chosen and source.plan is not Plan.WALK,
            "pages",
            "product pages, cells and Python sources are not paged by settings",
        ),
    )
    for pager in PAGERS.values():
        yield from pager.mistakes(source)
    yield from early_stop_mistakes(source, may_stop=not chosen or pager_of(source.pages).has_fixed_pages)
