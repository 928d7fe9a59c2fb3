"""Walking a listing from a start URL to its end."""

from dataclasses import replace
from functools import partial

from scrapewatch.crawl.collected import WalkedPage
from scrapewatch.crawl.frames import still_shown, with_frame
from scrapewatch.crawl.growing_pages import past_script_link, with_later_rows
from scrapewatch.crawl.recheck import recheck_walk
from scrapewatch.crawl.run import SourceRun
from scrapewatch.crawl.side_by_side import run_by_host
from scrapewatch.fetch.statuses import GONE, PAST_THE_END
from scrapewatch.formats import format_of
from scrapewatch.formats.rows import ParsedRow
from scrapewatch.history.past import Past
from scrapewatch.model.endings import Ending, Way
from scrapewatch.model.errors import DriftError, InfraError
from scrapewatch.model.web import Request
from scrapewatch.model.wording import counted
from scrapewatch.paging import pager_of
from scrapewatch.paging.base import FetchedPage, Pager
from scrapewatch.paging.early_stops import WatermarkTracker, end_at_seen

_MOST_LAG = 5


def collect_listing(run: SourceRun) -> None:
    walk = _Walk(run)
    walk.run()
    recheck_walk(run, partial(walk.read, afresh=True))
    _require_total(run)
    _note_repeats(run)


class _Walk:
    def __init__(self, run: SourceRun) -> None:
        self._run = run
        self._source = source = run.source
        self._reader = run.reader
        self._collected = run.collected
        self._pager = pager_of(source.pages)
        # On a baseline or after an edit, what the history knows must not end the walk.
        self._past = run.past if run.known.is_unedited else None

    def run(self) -> None:
        starts = enumerate(map(self._run.visitor.start_request, self._source.start_urls))
        run_by_host(self._source, ((start.url, partial(self._walk, start, trail)) for trail, start in starts))

    def read(self, request: Request, afresh: bool = False) -> FetchedPage:
        page = self._reader.read(request, self._reader.listing_of, self._reader.awaited_rows, afresh)
        page = (with_later_rows if self._pager.grows_in_place else past_script_link)(self._run, page)
        page = with_frame(page) if self._run.visitor.is_start(request) else page
        if page.unchanged and self._source.detail_columns:
            for reading in page.readings:
                reading.row = {
                    name: value
                    for name, value in reading.row.items()
                    if name not in self._source.detail_columns
                }
        return page

    def _walk(self, start: Request, trail: int) -> None:
        collected, feed, totals, sizes = self._collected, self._feed(), list[int](), list[int]()
        end = self._follow(self._pager(start, self._source.pages), trail, feed, totals, sizes)
        with collected.lock:
            self._add_total(totals, start)
            collected.endings.append(replace(end, page_sizes=tuple(sizes)))
            collected.check.complete &= end.way is not Way.ON_PURPOSE and not (feed and self._past)
            collected.watermark = feed.mark((self._past or Past()).row) if feed else None

    def _feed(self) -> WatermarkTracker | None:
        watermark = self._source.pages.watermark
        return (
            WatermarkTracker(watermark, self._past.watermark if self._past else None) if watermark else None
        )

    def _follow(
        self, pager: Pager, trail: int, feed: WatermarkTracker | None, totals: list[int], sizes: list[int]
    ) -> Ending:
        step: Request | Ending = pager.first()
        while isinstance(step, Request):
            page = self._page_or_end(step, pager, sizes, totals)
            reread = partial(self.read, step, afresh=True)
            with self._collected.lock:
                if isinstance(page, Ending):
                    self._collected.add_page(WalkedPage(step, reread), trail)
                    return page
                before = self._collected.counted
                fresh = self._collected.add(page, reread, trail)
                self._require_uncut(page, self._collected.counted - before)
            if not (page.readings or page.listing.skipped):
                return Ending(f"{step.url} has no rows", Way.EMPTY_PAGE)
            sizes.append(len(page.readings) + page.listing.skipped)
            step = self._next_step(pager, page, fresh, feed, len(sizes))
        return step

    def _require_uncut(self, page: FetchedPage, rows: int) -> None:
        """A file that was cut within its last cell has all its columns, but a wrong value."""
        last = self._reader.last_visit(page.request) if page.visit.abrupt else None
        if (
            last
            and not last.abrupt
            and rows < len({*last.keys}) + last.later_rows
            and self._source.expect.closing_tag
        ):
            raise InfraError(
                f"{page.url} seems cut short: it has lost rows, and the line break at its end",
                "try again later, or set `expect.closing_tag = false` if the file is whole",
            )

    def _page_or_end(
        self, request: Request, pager: Pager, sizes: list[int], totals: list[int]
    ) -> FetchedPage | Ending:
        try:
            page = self.read(request)
        except DriftError as error:
            if sizes and error.status in PAST_THE_END and pager.ends_on_empty:
                way = Way.NOT_FOUND if error.status in GONE else Way.ERROR
                return self._end_at(request, f"answered {error.status}", way)
            if sizes and error.status in GONE:
                raise DriftError(f"{error}, or set `pages.end_on_empty = true` if the site ends so") from None
            raise
        if page.listing.total is not None:
            totals.append(page.listing.total)
        if not (page.readings or page.listing.skipped):
            return self._end_on_empty(page, pager) if sizes else self._empty_start(page)
        return pager.end_before(page, bool(self._reader.last_visit(request))) or page

    def _empty_start(self, page: FetchedPage) -> FetchedPage:
        """Lets the gate weigh a first page without rows, unless it is known not to be an empty list."""
        source, last = self._source, self._reader.last_visit(page.request)
        is_allowed = source.expect.min_rows == 0
        is_weighed = (
            last and self._run.known.has_same_keys and "min_rows" not in source.expect.model_fields_set
        )
        is_redesigned = last and not source.expect.empty and still_shown(page, last.keys, self._run.past)
        if page.listing.says_empty and (is_allowed or is_weighed) and not is_redesigned:
            return page
        raise DriftError(f"`{source.rows}` finds no rows on {page.url}; {self._advice_on_no_rows()}")

    def _end_on_empty(self, page: FetchedPage, pager: Pager) -> Ending:
        if not pager.ends_on_empty:
            raise DriftError(
                f"{page.url} has no rows, although the page before leads to it; try again later, "
                "or set `pages.end_on_empty = true` if the site ends so"
            )
        return self._end_at(
            page.request, "has no rows", Way.EMPTY_PAGE if page.listing.says_empty else Way.BLANK_PAGE
        )

    def _end_at(self, request: Request, how: str, way: Way) -> Ending:
        """A blank answer, or JSON without even an empty list, is surely an end only where there was never more."""
        ending = Ending(f"{request.url} {how}", way)
        if ending.is_error and self._reader.last_visit(request):
            self._collected.gaps.append(f"{request.url} had rows last time, and now {how} and is no listing")
        return ending

    def _advice_on_no_rows(self) -> str:
        source = self._source
        if source.door == "browser" and (refused := self._run.visitor.tab.refused):
            return f"the page could not load all that it asked for: {refused[0]}"
        if not format_of(source).can_be_repaired:
            return "check the page and `rows`, or set `expect.min_rows = 0` if it can be empty"
        browser = (
            ', try `door = "browser"`' if source.door == "http" and format_of(source).works_in_browser else ""
        )
        return (
            f"mend `rows` with `scrapewatch repair {source.name}`{browser}, "
            "or set `expect.min_rows = 0` if it can be empty"
        )

    def _next_step(
        self,
        pager: Pager,
        page: FetchedPage,
        fresh: list[ParsedRow],
        feed: WatermarkTracker | None,
        walked: int,
    ) -> Request | Ending:
        pages = self._source.pages
        step = pager.after(page, len(fresh) if page.readings else page.listing.skipped)
        early = feed.end_after(page, fresh) if feed else None
        if isinstance(step, Ending):
            return step
        if self._past and pages.stop_at_seen:
            early = early or end_at_seen(page, self._past.row)
        if walked == pages.first:
            early = early or Ending(f"`pages.first` is {walked}", Way.ON_PURPOSE)
        if not early and walked >= pages.max + pager.ends_on_empty:
            raise DriftError(
                f"the pages do not end: {step.url} would be page {walked + 1:,}; check `[pages]`, or raise `pages.max`"
            )
        return early or step

    def _add_total(self, totals: list[int], start: Request) -> None:
        """A total can fall while we walk. Under a cursor, later answers count only what is left."""
        if not self._source.expect.total:
            return
        if not totals:
            raise DriftError(
                f"`expect.total` finds no number on {start.url}; check its selector and `pattern`"
            )
        total = totals[0] if self._pager.overlaps else min(totals)
        self._collected.stated_total = (self._collected.stated_total or 0) + total


def _require_total(run: SourceRun) -> None:
    """A total that is counted elsewhere can lag by a few rows. The gate weighs that."""
    total = run.collected.stated_total or 0
    if (run.collected.shortfall or 0) > max(1, min(total // 25, _MOST_LAG)):
        cap = (
            ""
            if pager_of(run.source.pages).overlaps
            else "if the site caps its results, page by value with `[pages.cursor]`; else "
        )
        raise DriftError(
            f"the site states {counted(total, 'row')} but we found {run.collected.counted:,}, "
            f"and then {run.collected.endings[-1].reason}; {cap}check `[pages]`, or set `expect.tolerance`"
        )


def _note_repeats(run: SourceRun) -> None:
    check, pages = run.check, run.source.pages
    if (
        pager_of(pages).has_fixed_pages
        and len(run.source.start_urls) == 1
        and check.repeats > run.stage.count / 10
    ):
        check.notes.append(
            f"{counted(check.repeats, 'row')} came twice. If the site's order is not stable, others were missed; "
            "pin it with `pages.sort`, or set `expect.total`."
        )
