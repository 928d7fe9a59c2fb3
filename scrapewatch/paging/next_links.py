"""`pages.next`: each page names the next, by a link or a token."""

from scrapewatch.model.endings import Ending, Way
from scrapewatch.model.errors import DriftError
from scrapewatch.model.urls import without_fragment
from scrapewatch.model.web import Request
from scrapewatch.paging.base import FetchedPage, Pager
from scrapewatch.paging.requests import with_values
from scrapewatch.sources.mistakes import Mistakes, broken_rules
from scrapewatch.sources.paging import Pages
from scrapewatch.sources.source import Source


class NextLinks(Pager):
    has_fixed_pages = True

    def __init__(self, start: Request, pages: Pages) -> None:
        super().__init__(start, pages)
        self.ends_on_empty = pages.end_on_empty
        self._token_param = pages.next_param
        self._seen: set[tuple[str, bytes | None]] = set()
        self._first_keys: tuple[str, ...] = ()
        self._key_sets: set[int] = set()

    @staticmethod
    def mistakes(source: Source) -> Mistakes:
        pages = source.pages
        return broken_rules((pages.next_param and not pages.next, "pages.next_param", "needs `next`"))

    def end_before(self, page: FetchedPage, was_walked_before: bool) -> Ending | None:
        if page.url != page.request.url and self._has_seen(Request(page.url)):
            return self._fault(f"{page.request.url} redirects to {page.url}, which was seen already")
        following = self._following(page)
        # A link back to the first page may spell its address differently.
        if (
            page.visit.keys == self._first_keys
            and following
            and self._has_seen(following)
            and not was_walked_before
        ):
            return Ending("the last page links back to the first", Way.LINK_BACK)
        return None

    def after(self, page: FetchedPage, fresh: int) -> Request | Ending:
        following, keys = self._following(page), hash(frozenset(page.visit.keys))
        # One row added during the walk pushes a row that we have seen onto a new last page.
        if not fresh and (following or keys in self._key_sets):
            return self._fault(f"{page.url} brings no new keys")
        self._first_keys = self._first_keys or page.visit.keys
        self._key_sets.add(keys)
        self._seen |= {(without_fragment(url), page.request.body) for url in (page.request.url, page.url)}
        if not following:
            return Ending("the last page has no next link")
        if self._has_seen(following):
            return Ending("the last page's next link points back", Way.LINK_BACK)
        return following

    def _following(self, page: FetchedPage) -> Request | None:
        if not (link := page.listing.next):
            return None
        return with_values(self.start, {self._token_param: link}) if self._token_param else Request(link)

    def _has_seen(self, request: Request) -> bool:
        return (without_fragment(request.url), request.body) in self._seen

    def _fault(self, what: str) -> Ending:
        if self.ends_on_empty:
            return Ending(what, Way.REPEAT)
        raise DriftError(
            f"{what}; check `pages.next`, or set `pages.end_on_empty = true` if the site ends so"
        )
