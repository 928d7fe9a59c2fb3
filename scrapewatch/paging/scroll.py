"""`pages.scroll`: the browser scrolls one page until it stops growing."""

from scrapewatch.model.endings import Ending
from scrapewatch.model.web import Request
from scrapewatch.paging.base import FetchedPage, Pager
from scrapewatch.sources.mistakes import Mistakes, broken_rules, needs_browser
from scrapewatch.sources.source import Source


class Scroll(Pager):
    grows_in_place = True

    @staticmethod
    def mistakes(source: Source) -> Mistakes:
        pages = source.pages
        may_grow = pages.scroll or pages.more or (pages.next and source.door == "browser")
        yield from broken_rules(
            (pages.done and not may_grow, "pages.done", "needs `scroll = true` or `more`")
        )
        yield from needs_browser(source, **{"pages.scroll": pages.scroll})

    def after(self, page: FetchedPage, fresh: int) -> Request | Ending:
        return Ending(
            "the scroll reached its marker" if self.pages.done else "three scrolls brought no new key"
        )
