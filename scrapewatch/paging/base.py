"""What a pager is given, and what it answers."""

from dataclasses import dataclass

from scrapewatch.formats.rows import ParsedPage, ParsedRow
from scrapewatch.model.endings import Ending
from scrapewatch.model.visits import Visit
from scrapewatch.model.web import Request, Response
from scrapewatch.sources.mistakes import Mistakes
from scrapewatch.sources.paging import Pages
from scrapewatch.sources.source import Source


@dataclass(frozen=True)
class FetchedPage:
    request: Request
    url: str
    listing: ParsedPage
    visit: Visit
    unchanged: bool = False
    response: Response | None = None

    @property
    def readings(self) -> list[ParsedRow]:
        return self.listing.readings


class Pager:
    """Leads one walk from its start to its end. As it stands, it serves a listing of one page."""

    ends_on_empty = False
    """Whether an empty, missing or repeated page is how this listing ends."""
    grows_in_place = False
    """Whether the browser adds rows to one page, in place of going to the next."""
    has_fixed_pages = False
    """Whether each row belongs to one page, in an order that lets the walk stop early."""
    overlaps = False
    """Whether each answer repeats the last rows of the one before, and counts only the rows that are left."""

    def __init__(self, start: Request, pages: Pages) -> None:
        self.start = start
        self.pages = pages

    @staticmethod
    def mistakes(source: Source) -> Mistakes:
        """Asked of every source, so that a key without its pager is noticed too."""
        return iter(())

    def first(self) -> Request:
        return self.start

    def end_before(self, page: FetchedPage, was_walked_before: bool) -> Ending | None:
        """Asked before the page's rows are taken."""
        return None

    def after(self, page: FetchedPage, fresh: int) -> Request | Ending:
        """`fresh` is how many of the page's rows the walk had not seen."""
        return Ending("the source has one page")
