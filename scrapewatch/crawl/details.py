"""Following each row's link for more fields."""

from functools import partial

from scrapewatch.crawl.item_pages import FailureBudget
from scrapewatch.crawl.pages import raise_for_obstacle
from scrapewatch.crawl.run import SourceRun
from scrapewatch.formats import format_with_fields
from scrapewatch.formats.rows import ParsedPage, ParsedRow
from scrapewatch.history.stage import Staged
from scrapewatch.model.errors import DriftError, FailureError
from scrapewatch.model.urls import path_of
from scrapewatch.model.values import Row, digest, from_json, to_json
from scrapewatch.model.web import Request, Response
from scrapewatch.paging.base import FetchedPage
from scrapewatch.sources.source import Detail
from scrapewatch.sources.types import split_selector, xpath_in


class Details:
    def __init__(self, run: SourceRun, detail: Detail) -> None:
        self._run = run
        self._source = run.source
        self._detail = detail
        self._reader = run.reader
        self._listing_paths = {"", *(path_of(page.request.url) for page in run.collected.pages.values())}
        first = next(iter(detail.fields.values())).select
        self._awaited = first if xpath_in(first) else split_selector(first)[0] or None

    def add_to_all_rows(self) -> None:
        stage = self._run.stage
        budget = FailureBudget(self._run, stage.count, "detail pages")
        for staged in stage.in_walk_order():
            row = from_json(staged.data)
            try:
                details = self._details(staged, row)
            except FailureError as error:
                budget.spend(staged.key, row[self._detail.link] or "", error)
                details = self._last_details(staged.key)
            stage.amend(staged.key, to_json(row | details))

    def reread(self, row: Row) -> Row:
        page = self._read(row, afresh=True)
        self._run.stage.remember(page.visit)
        return row | self._only_details(page.readings[0].row)

    def _details(self, staged: Staged, row: Row) -> Row:
        link, stamp = row[self._detail.link], self._stamp(row)
        if not staged.readable:
            return self._last_details(staged.key)
        if not link:
            raise DriftError(f"the row has no `{self._detail.link}`; check its selector")
        last = self._reader.last_visit(Request(str(link)))
        may_skip = last and (
            self._detail.only == "new" or (self._detail.only == "changed" and last.row == stamp)
        )
        if last and may_skip and (details := self._last_details(staged.key)):
            self._run.stage.remember(last)
            return details
        page = self._read(row)
        self._run.collected.count_page(page, page.visit.changed(row=stamp))
        return self._only_details(page.readings[0].row)

    def _read(self, row: Row, afresh: bool = False) -> FetchedPage:
        request = Request(str(row[self._detail.link]))
        return self._reader.read(request, partial(self._parse, row), self._awaited, afresh)

    def _parse(self, row: Row, response: Response) -> ParsedPage:
        fields, landing = self._detail.fields, path_of(response.url)
        if landing in self._listing_paths and landing != path_of(str(row[self._detail.link])):
            raise DriftError(f"the row's page redirects to the listing {response.url}")
        reading = format_with_fields(self._source).read_fields(self._source, response, fields)
        expected = [name for name, spec in fields.items() if not spec.optional]
        missing = [name for name in expected if reading.row[name] in (None, [])]
        if name := next(iter(reading.errors), None):
            raise DriftError(f"`{name}` on {response.url}: {reading.errors[name]}")
        if missing and missing == expected:
            raise DriftError(
                f"`[detail.fields]` find nothing on {response.url}; check them, or set `optional = true`"
            )
        if missing:
            raise_for_obstacle(response)
        return ParsedPage([ParsedRow(row | reading.row)])

    def _last_details(self, key: str) -> Row:
        """Fields that were never read are left out, not null, so that their first reading is no change."""
        return self._only_details(self._run.past.row(key) or {})

    def _only_details(self, row: Row) -> Row:
        return {name: value for name, value in row.items() if name in self._source.detail_columns}

    def _stamp(self, row: Row) -> str:
        return digest([row.get(name) for name, spec in self._source.fields.items() if not spec.volatile])
