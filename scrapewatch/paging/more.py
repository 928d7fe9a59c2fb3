"""`pages.more`: the browser presses a button until it goes, or brings no more rows."""

from scrapewatch.model.endings import Ending
from scrapewatch.model.web import Request
from scrapewatch.paging.base import FetchedPage, Pager
from scrapewatch.sources.mistakes import Mistakes, needs_browser
from scrapewatch.sources.source import Source


class MoreButton(Pager):
    grows_in_place = True

    @staticmethod
    def mistakes(source: Source) -> Mistakes:
        return needs_browser(source, **{"pages.more": source.pages.more})

    def after(self, page: FetchedPage, fresh: int) -> Request | Ending:
        return Ending("the button went, or brought no more rows")
