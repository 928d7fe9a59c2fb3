"""Stopping a walk on purpose, because all that lies further on is known already."""

from collections.abc import Callable
from decimal import Decimal

from scrapewatch.formats.rows import ParsedRow
from scrapewatch.model.endings import Ending, Way
from scrapewatch.model.errors import DriftError
from scrapewatch.model.values import is_number
from scrapewatch.paging.base import FetchedPage
from scrapewatch.sources.mistakes import Mistakes, broken_rules, unknown_fields
from scrapewatch.sources.paging import Watermark
from scrapewatch.sources.source import Source


class WatermarkTracker:
    """Follows the ids of a feed that is meant to be newest first."""

    def __init__(self, watermark: Watermark, mark: Decimal | None) -> None:
        self._field = watermark.field
        self._still_pinned = watermark.pinned
        self._old_mark = mark
        self._last: Decimal | None = None
        self._new_mark = mark
        self._last_key = ""

    def end_after(self, page: FetchedPage, fresh: list[ParsedRow]) -> Ending | None:
        pinned, self._still_pinned = self._still_pinned, max(self._still_pinned - len(fresh), 0)
        for reading in fresh[pinned:]:
            self._take(reading, page.url)
        if self._has_crossed():
            return Ending(f"the feed crossed its watermark, {self._field} = {self._old_mark}", Way.ON_PURPOSE)
        return None

    def mark(self, is_known: Callable[[str], object]) -> Decimal | None:
        """The highest id below which every row has been read.

        A walk that ended above the old mark may have left a gap, so the next one looks again. If that one ends
        among known rows too, the feed no longer reaches back so far.
        """
        has_gap = self._old_mark is not None and not self._has_crossed() and not is_known(self._last_key)
        return self._old_mark if has_gap else self._new_mark

    def _has_crossed(self) -> bool:
        return self._old_mark is not None and self._last is not None and self._last <= self._old_mark

    def _take(self, reading: ParsedRow, url: str) -> None:
        value = reading.row.get(self._field)
        if not is_number(value):
            raise DriftError(f"a row of {url} has no `{self._field}`; check `pages.watermark.field`")
        if self._last is not None and value > self._last:
            raise DriftError(
                f"{url} is not in order: {self._field} = {value} follows {self._last}, so stopping early would "
                "lose rows; pin the order with `pages.sort`, or count pinned rows in `pages.watermark.pinned`"
            )
        self._last, self._last_key = Decimal(value), reading.key
        if self._old_mark is None or value > self._old_mark:
            # The mark stays below an unreadable row, so that the next run comes back for it.
            self._new_mark = (
                self._old_mark if reading.errors else max(self._last, self._new_mark or self._last)
            )


def end_at_seen(page: FetchedPage, is_known: Callable[[str], object]) -> Ending | None:
    if all(is_known(reading.key) for reading in page.readings):
        return Ending(f"all rows of {page.url} were known already", Way.ON_PURPOSE)
    return None


def early_stop_mistakes(source: Source, may_stop: bool) -> Mistakes:
    pages = source.pages
    stops = pages.watermark or pages.stop_at_seen
    yield from broken_rules(
        (
            pages.stop_at_seen and not pages.sort,
            "pages.stop_at_seen",
            'needs a pinned order, newest first, such as `sort = { order = "newest" }`; '
            "in any other order new rows hide behind old ones",
        ),
        (stops and not source.key_fields, "pages", "stopping early needs `key` or `[fingerprint]`"),
        (
            pages.watermark and len(source.start_urls) > 1,
            "pages.watermark",
            "belongs to one feed, so to one `url`",
        ),
        (stops and not may_stop, "pages", "stopping early needs `next` or `number`"),
    )
    if pages.watermark:
        yield from unknown_fields(source, "pages.watermark.field", [pages.watermark.field], numeric=True)
