"""Following the requests of a Python source."""

from collections import deque
from functools import partial
from typing import cast

from scrapewatch.crawl.pages import raise_for_obstacle
from scrapewatch.crawl.recheck import recheck_walk
from scrapewatch.crawl.run import SourceRun
from scrapewatch.formats.python_sources import Follow, Parse, run_parser
from scrapewatch.formats.rows import ParsedPage
from scrapewatch.model.endings import Ending
from scrapewatch.model.errors import DriftError
from scrapewatch.model.urls import without_fragment
from scrapewatch.model.web import Request, Response
from scrapewatch.paging.base import FetchedPage


def collect_by_python(run: SourceRun) -> None:
    walk = _PythonWalk(run)
    walk.run()
    recheck_walk(run, walk.read)


class _PythonWalk:
    def __init__(self, run: SourceRun) -> None:
        self._source = run.source
        self._parse = cast(Parse, run.source.parse)
        self._visitor = run.visitor
        self._reader = run.reader
        self._collected = run.collected

    def run(self) -> None:
        pages, check = self._source.pages, self._collected.check
        queue = deque((self._visitor.start_request(url), self._parse) for url in self._source.start_urls)
        asked = {without_fragment(request.url) for request, _ in queue}
        while queue and check.pages != pages.first:
            request, parse = queue.popleft()
            if check.pages >= pages.max:
                raise DriftError(
                    f"the requests do not end, at {request.url}; check them, or raise `pages.max`"
                )
            follows: list[Follow] = []
            page = self._read(request, parse, follows)
            self._require_content(page, follows, asked)
            self._collected.add(page, partial(self._read, request, parse, []))
            for follow in follows:
                if (url := without_fragment(follow.url)) not in asked:
                    asked.add(url)
                    queue.append((Request(follow.url), follow.parse or self._parse))
        check.complete = not queue
        self._collected.endings.append(
            Ending("`pages.first` was reached" if queue else "no request was left")
        )

    def read(self, request: Request) -> FetchedPage:
        return self._read(request, self._parse, [])

    def _read(self, request: Request, parse: Parse, follows: list[Follow]) -> FetchedPage:
        def listing_of(response: Response) -> ParsedPage:
            readings, found = run_parser(self._source, parse, response)
            follows.extend(found)
            if not readings and not found:
                raise_for_obstacle(response)
            return ParsedPage(readings, says_empty=not readings)

        return self._reader.read(request, listing_of, self._source.wait_for)

    def _require_content(self, page: FetchedPage, follows: list[Follow], asked: set[str]) -> None:
        source, is_first = self._source, not self._collected.pages
        if page.url != page.request.url and page.url in asked and not source.pages.end_on_empty:
            raise DriftError(f"{page.request.url} redirects to {page.url}, which was asked for already")
        may_be_empty = source.expect.min_rows == 0 if is_first else source.pages.end_on_empty
        if not page.readings and not follows and not may_be_empty:
            setting = "expect.min_rows = 0" if is_first else "pages.end_on_empty = true"
            raise DriftError(f"{source.file} finds nothing on {page.url}; mend it, or set `{setting}`")
