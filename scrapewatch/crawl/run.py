"""The one object that carries a source's run from its first request to the verdict."""

from contextlib import ExitStack
from functools import cached_property

from scrapewatch.crawl.collected import CollectedRows
from scrapewatch.crawl.context import Context
from scrapewatch.crawl.credentials import Credentials
from scrapewatch.crawl.known_rows import KnownRows
from scrapewatch.crawl.pages import PageReader
from scrapewatch.crawl.visitor import Visitor
from scrapewatch.history.findings import Findings
from scrapewatch.history.past import Past
from scrapewatch.history.stage import Stage
from scrapewatch.model.doubts import DoubtedItem
from scrapewatch.model.runs import Check
from scrapewatch.sources.shape import shape_of
from scrapewatch.sources.source import Source


class SourceRun(ExitStack):
    """Leaving it closes the browser, but not the stage."""

    def __init__(self, source: Source, context: Context, past: Past) -> None:
        super().__init__()
        self.source = source
        self.context = context
        self.past = past
        self.check = Check(source.name, source.door)
        self.findings = Findings(self.check, shape := shape_of(source))
        self.stage = Stage(past, keyless=not source.key_fields)
        self.collected = CollectedRows(source, past, self.stage, self.check, context.progress)
        self.credentials = Credentials(context.project.environ)
        self.withheld: dict[str, DoubtedItem] = {}
        self.first_seen: dict[str, int | None] = {}
        self.known = KnownRows(source, shape, past, context, self.credentials)

    @cached_property
    def visitor(self) -> Visitor:
        visitor = Visitor(self.source, self.context, self.credentials, self)
        self.check.traffic = visitor.session.traffic
        return visitor

    @cached_property
    def reader(self) -> PageReader:
        return PageReader(self.source, self.context, self.credentials, self.visitor, self.known)
