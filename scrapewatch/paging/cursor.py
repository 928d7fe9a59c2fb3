"""`pages.cursor`: each request asks for the rows from the last value on."""

from itertools import pairwise
from typing import Any, cast

from scrapewatch.model.endings import Ending
from scrapewatch.model.errors import DriftError
from scrapewatch.model.values import to_json
from scrapewatch.model.web import Request
from scrapewatch.paging.base import FetchedPage, Pager
from scrapewatch.paging.requests import has_slot, with_values
from scrapewatch.sources.mistakes import Mistakes, unknown_fields
from scrapewatch.sources.paging import Cursor, Pages
from scrapewatch.sources.source import Source


class ByValue(Pager):
    """The bound is inclusive, or rows that tie on a page's edge would be lost."""

    overlaps = True

    def __init__(self, start: Request, pages: Pages) -> None:
        super().__init__(start, pages)
        self._cursor = cast(Cursor, pages.cursor)
        self._size = pages.size
        self._largest = 0
        self._bound: Any = None

    @staticmethod
    def mistakes(source: Source) -> Mistakes:
        if cursor := source.pages.cursor:
            yield from unknown_fields(source, "pages.cursor.field", [cursor.field])
            if not source.key_fields:
                yield "pages.cursor", "needs `key`, to drop the rows that repeat"

    def first(self) -> Request:
        return (
            with_values(self.start, {self._cursor.param: 0})
            if has_slot(self.start, self._cursor.param)
            else self.start
        )

    def after(self, page: FetchedPage, fresh: int) -> Request | Ending:
        values, rows = self._ascending_values(page), len(page.readings)
        self._largest = max(self._largest, rows)
        if rows < (self._size or 0) or rows == page.listing.total:
            return Ending("the last answer was not full")
        if values[0] != values[-1]:
            self._bound = values[-1]
            return with_values(self.start, {self._cursor.param: self._bound})
        if rows == self._largest and (rows > 1 or self._size):
            raise DriftError(
                f"the walk is incomplete: {self._cursor.field} = {to_json(values[0])} fills all {rows:,} rows of "
                f"{page.url}; split the source with `urls`, or set `pages.size` if the site gives more at once"
            )
        return Ending("only the rows that tie with the last value were left")

    def _ascending_values(self, page: FetchedPage) -> list[Any]:
        name = self._cursor.field
        values: list[Any] = [
            reading.row[name] for reading in page.readings if reading.row.get(name) is not None
        ]
        if not values:
            raise DriftError(f"no row of {page.url} has a `{name}`; check `pages.cursor.field`")
        if any(later < earlier for earlier, later in pairwise(values)):
            raise DriftError(
                f"{page.url} is not sorted by `{name}`, ascending; pin the order with `pages.sort`"
            )
        if self._bound is not None and values[0] < self._bound:
            raise DriftError(f"{page.url} ignores `{self._cursor.param}`; check `pages.cursor.param`")
        if self._bound is not None and values[0] > self._bound:
            raise DriftError(
                f"{page.url} leaves out the rows that equal `{self._cursor.param}`, so ties would be lost; "
                "`pages.cursor.param` must be an inclusive bound"
            )
        return values
