"""The one object that carries a source's run from its first request to the verdict."""

from contextlib import ExitStack
from functools import cached_property

from scrapewatch.crawl.collected import CollectedRows
from scrapewatch.crawl.context import Context
from scrapewatch.crawl.credentials import Credentials
from scrapewatch.crawl.pages import PageReader
from scrapewatch.crawl.visitor import Visitor
from scrapewatch.diff.streams import Stored
from scrapewatch.formats.documents import Clue
from scrapewatch.formats.rows import Memory, ParsedRow
from scrapewatch.history.findings import Findings
from scrapewatch.history.past import Past
from scrapewatch.history.stage import Stage
from scrapewatch.model.doubts import DoubtedItem
from scrapewatch.model.runs import Check
from scrapewatch.model.values import from_json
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
        self.is_unedited = bool(past.shape and shape.reads_like(past.shape))
        """Whether the stored items were read as this source reads them."""
        self.has_same_keys = bool(source.key_fields and past.shape and past.shape.key == shape.key)
        self.has_same_scope = bool(past.shape and past.shape.scope == shape.scope)

    @cached_property
    def memory(self) -> Memory:
        known = self.past.by_digest(self.findings.shape.method) if self.may_keep_rows else {}
        return Memory(
            known,
            lambda items: map(self.stored_row, self.past.items_with(items)),
            self._masked if self.source.has_secrets else None,
            self.context.now,
            self._last_clues,
        )

    def _last_clues(self, url: str) -> set[Clue]:
        """A source's only file is the same one wherever its address leads."""
        is_only_file = self.has_same_scope and len(self.source.start_urls) == 1
        return {clue for at, clue in self._clues_by_url if is_only_file or at == url}

    @cached_property
    def _clues_by_url(self) -> list[tuple[str | None, Clue]]:
        return [(visit.url, clue) for visit in self.past.visits() for clue in visit.clues]

    @cached_property
    def may_keep_rows(self) -> bool:
        """A trial reads every row, and so does a run that has something to add to each."""
        shape, before = self.findings.shape, self.past.shape
        is_routine = (
            before and self.has_same_keys and (before.method, before.track) == (shape.method, shape.track)
        )
        return bool(is_routine and self.is_unedited and not self.source.detail and not self.context.on_page)

    def stored_row(self, item: Stored) -> ParsedRow:
        stands_for_it = self.may_keep_rows and item.state == "seen"
        row = from_json(item.data or "{}")
        if stands_for_it and item.method == self.findings.shape.method:
            return ParsedRow(row, key=item.key, digest=item.digest, item=item.id)
        return ParsedRow(row, key=item.key, item=item.id if stands_for_it else None)

    def _masked(self, text: bytes) -> bytes:
        return self.credentials.mask(text.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    @cached_property
    def visitor(self) -> Visitor:
        visitor = Visitor(self.source, self.context, self.credentials, self)
        self.check.traffic = visitor.session.traffic
        return visitor

    @cached_property
    def reader(self) -> PageReader:
        return PageReader(self)
