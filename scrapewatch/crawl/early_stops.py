"""Stopping a walk on purpose, because all that lies further on is known already. No I/O happens here."""

from collections.abc import Callable
from decimal import Decimal

from scrapewatch.crawl.pages import Page
from scrapewatch.crawl.paging import End
from scrapewatch.extract.rows import Reading
from scrapewatch.model.errors import DriftError
from scrapewatch.model.values import is_number
from scrapewatch.sources.paging import Watermark


class Feed:
    """Follows the ids of a feed that is meant to be newest first."""

    def __init__(self, watermark: Watermark, mark: Decimal | None) -> None:
        self._field = watermark.field
        self._still_pinned = watermark.pinned
        self._old_mark = mark
        self._last: Decimal | None = None
        self.mark = mark
        """The highest id below which every row has been read."""

    def end_after(self, page: Page, fresh: list[Reading]) -> End | None:
        pinned, self._still_pinned = self._still_pinned, max(self._still_pinned - len(fresh), 0)
        for reading in fresh[pinned:]:
            self._take(reading, page.url)
        if self._old_mark is not None and self._last is not None and self._last <= self._old_mark:
            return End(f"the feed crossed its watermark, {self._field} = {self._old_mark}", is_complete=False)
        return None

    def _take(self, reading: Reading, url: str) -> None:
        value = reading.row.get(self._field)
        if not is_number(value):
            raise DriftError(f"a row of {url} has no `{self._field}`; check `pages.watermark.field`")
        if self._last is not None and value > self._last:
            raise DriftError(
                f"{url} is not in order: {self._field} = {value} follows {self._last}, so stopping early would "
                "lose rows; pin the order with `pages.sort`, or count pinned rows in `pages.watermark.pinned`"
            )
        self._last = Decimal(value)
        if self._old_mark is None or value > self._old_mark:
            # The mark stays below an unreadable row, so that the next run comes back for it.
            self.mark = self._old_mark if reading.errors else max(self._last, self.mark or self._last)


def end_at_seen(page: Page, is_known: Callable[[str], object]) -> End | None:
    if all(is_known(reading.key) for reading in page.readings):
        return End(f"all rows of {page.url} were known already", is_complete=False)
    return None
