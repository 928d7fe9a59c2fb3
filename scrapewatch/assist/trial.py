"""A source's real crawl, gate and diff, with nothing stored and nothing sent."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from scrapewatch.assist.samples import Sample, Sampler, read_samples
from scrapewatch.crawl import Context, Crawl, crawl
from scrapewatch.diff.coverage import Coverage, coverage_of
from scrapewatch.diff.items import Differ
from scrapewatch.diff.streams import merge
from scrapewatch.formats.keys import key_of, missing_key_field
from scrapewatch.formats.rows import ParsedRow
from scrapewatch.history import History
from scrapewatch.history.findings import Findings
from scrapewatch.history.past import Past
from scrapewatch.model.runs import Change, Failure
from scrapewatch.model.values import Row, from_json, to_json
from scrapewatch.model.visits import Visit
from scrapewatch.model.web import Response
from scrapewatch.model.wording import counted, listed
from scrapewatch.project import Project
from scrapewatch.sources.source import Source

_ROWS_SHOWN = 5
_CHANGES_SHOWN = 10


class Outlook(NamedTuple):
    """What a run would report."""

    kinds: Counter[str]
    first: list[tuple[Row, Change]]
    """Each with its item's key."""


@dataclass(frozen=True)
class Trial:
    source: Source
    findings: Findings
    endings: tuple[str, ...]
    samples: list[Sample]
    rows: list[Row]
    """The first few."""
    coverage: Coverage
    repeated_keys: Counter[str]
    outlook: Outlook | None
    """None where there is nothing to compare: after a failure, on a baseline, without a key."""
    last_page: Response | None = None

    @property
    def failure(self) -> Failure | None:
        return self.findings.check.failure

    @property
    def reach(self) -> str:
        """As in "40 rows from 4 pages, by HTTP"."""
        check = self.findings.check
        door = "a browser" if self.source.door == "browser" else "HTTP"
        pages = counted(check.pages or len(self.samples), "page")
        if not check.complete and check.pages > 1:
            pages = f"the first {pages}"
        origin = self.source.data_file or f"{pages}, by {door}"
        return f"{counted(self.coverage.rows, 'row')} from {origin}"

    @property
    def forecast(self) -> str:
        """What a run would report, in a sentence. Empty if the trial cannot tell."""
        if self.outlook:
            kinds = [f"{times:,} {kind.replace('_', ' ')}" for kind, times in self.outlook.kinds.items()]
            run = "If accepted, a run" if self.failure else "A run"
            where = "" if self.findings.check.complete else " on these pages"
            return f"{run} would report {listed(kinds) or 'no change'}{where}."
        if not self.source.key_fields and self.rows:
            return "The source has no `key`, so a run would report no changes."
        return "" if self.failure else "A run would be a baseline, with nothing to compare."


class _PastWithoutValidators(Past):
    """A page that answers 304 could be neither shown nor saved."""

    def visit(self, address: str) -> Visit | None:
        visit = super().visit(address)
        return visit.changed(validators={}) if visit else None


@contextmanager
def past_of(project: Project, name: str) -> Iterator[Past]:
    if not project.history_file.exists():
        yield Past()
        return
    with History.for_reading(project.history_file) as history:
        yield _PastWithoutValidators(history, name)


def from_first_address(source: Source) -> Source:
    """`expect.min_rows` counts the rows of all addresses, so it is no measure of one."""
    expect = source.expect.model_copy(update={"min_rows": min(source.expect.min_rows, 1)})
    return source.edited(url=source.start_urls[0], urls=(), expect=expect)


def run_trial(source: Source, context: Context, past: Past | None = None, pages: int | None = None) -> Trial:
    """`pages` limits the walk from each address."""
    sampler, past = Sampler(source), past or Past()
    first = min(filter(None, [pages, source.pages.first]), default=None)
    limited = source.edited(pages=source.pages.model_copy(update={"first": first})) if pages else source
    crawled = crawl(limited, replace(context, on_page=sampler), past)
    samples = list(read_samples(source, context.project.settings.shops, sampler.pages))
    with closing(crawled.stage) as stage:
        check = crawled.findings.check
        if check.pages or not samples:
            rows = [from_json(row.data) for row in islice(stage.in_walk_order(), _ROWS_SHOWN)]
            coverage = stage.coverage()
            repeated = _repeated(_walked_keys(crawled))
        else:
            # The crawl refused its first page, and that is when its rows are most wanted.
            readings = samples[0].readings
            rows = [reading.row for reading in readings[:_ROWS_SHOWN]]
            coverage = coverage_of((to_json(reading.row), not reading.errors) for reading in readings)
            repeated = repeated_keys(source, readings)
        outlook = _outlook(crawled, past)
    return Trial(
        source, crawled.findings, crawled.endings, samples, rows, coverage, repeated, outlook, sampler.last
    )


def _walked_keys(crawled: Crawl) -> Iterator[str]:
    if crawled.source.key_fields and crawled.findings.check.repeats:
        for _, position, facts in crawled.stage.packed_visits():
            if position is not None:
                yield from Visit.unpacked(facts).keys


def repeated_keys(source: Source, readings: list[ParsedRow]) -> Counter[str]:
    fields = source.key_fields
    return _repeated(
        key_of(each.row, fields) for each in readings if fields and not missing_key_field(each.row, fields)
    )


def _repeated(keys: Iterator[str]) -> Counter[str]:
    return Counter({key: times for key, times in Counter(keys).items() if times > 1})


def _outlook(crawled: Crawl, past: Past) -> Outlook | None:
    source, findings = crawled.source, crawled.findings
    if findings.check.status == "failed" or findings.check.baseline or not source.key_fields:
        return None
    outlook = Outlook(Counter(), [])
    differ = Differ(source, findings.edit, findings.check.complete, spot_check=findings.spot_check)
    for update in differ.updates(merge(past.items(), crawled.stage.in_key_order())):
        for change in update.changes:
            outlook.kinds[change.kind] += 1
            if len(outlook.first) < _CHANGES_SHOWN:
                outlook.first.append((from_json(update.key), change))
    return outlook
