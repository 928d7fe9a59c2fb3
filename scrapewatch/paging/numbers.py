"""`pages.number`: a page number or an offset counts up until a page brings nothing."""

import re
from urllib.parse import urlsplit

from scrapewatch.model.endings import Ending, Way
from scrapewatch.model.web import Request
from scrapewatch.paging.base import FetchedPage, Pager
from scrapewatch.paging.requests import with_values
from scrapewatch.sources.paging import Numbered, Pages


class Numbers(Pager):
    ends_on_empty = True
    has_fixed_pages = True

    def __init__(self, start: Request, pages: Pages) -> None:
        super().__init__(start, pages)
        self._numbered = pages.number or Numbered()
        self._number = self._numbered.start

    def first(self) -> Request:
        return with_values(self.start, {self._numbered.param: self._number})

    def end_before(self, page: FetchedPage, was_walked_before: bool) -> Ending | None:
        """Some sites send a page past the end to their front page, whose rows are not this listing's."""
        if self._number == self._numbered.start or page.url == page.request.url:
            return None
        landing = urlsplit(page.url)
        if str(self._number) in re.findall(r"\d+", f"{landing.path}?{landing.query}"):
            return None
        return Ending(f"{page.request.url} redirects to {page.url}", Way.REDIRECT)

    def after(self, page: FetchedPage, fresh: int) -> Request | Ending:
        if not fresh:
            return Ending(f"{page.url} repeats rows that were seen already", Way.REPEAT)
        self._number += self._numbered.step
        return self.first()
