"""How far a source's stored items can stand for tonight's rows."""

from functools import cached_property

from scrapewatch.crawl.context import Context
from scrapewatch.crawl.credentials import Credentials
from scrapewatch.diff.streams import Stored
from scrapewatch.formats.documents import Clue
from scrapewatch.formats.rows import Memory, ParsedRow
from scrapewatch.history.past import Past
from scrapewatch.model.values import from_json
from scrapewatch.sources.shape import Shape
from scrapewatch.sources.source import Source


class KnownRows:
    def __init__(
        self, source: Source, shape: Shape, past: Past, context: Context, credentials: Credentials
    ) -> None:
        self._source = source
        self._shape = shape
        self._context = context
        self._credentials = credentials
        self.past = past
        self.is_unedited = bool(past.shape and shape.reads_like(past.shape))
        """Whether the stored items were read as this source reads them."""
        self.has_same_keys = bool(source.key_fields and past.shape and past.shape.key == shape.key)
        self.has_same_scope = bool(past.shape and past.shape.scope == shape.scope)

    @cached_property
    def may_be_kept(self) -> bool:
        """A trial reads every row, and so does a run that has something to add to each."""
        shape, before = self._shape, self.past.shape
        if not (before and self.has_same_keys and self.is_unedited):
            return False
        is_routine = (before.method, before.track) == (shape.method, shape.track)
        return is_routine and not self._source.detail and not self._context.on_page

    @cached_property
    def memory(self) -> Memory:
        """It is loaded when first needed, which is after a long file's download has let go of its buffers."""
        return Memory(
            self.past.by_digest(self._shape.method) if self.may_be_kept else {},
            lambda items: map(self.row_of, self.past.items_with(items)),
            self._masked if self._source.has_secrets else None,
            self._context.now,
            self._last_clues,
        )

    def row_of(self, item: Stored) -> ParsedRow:
        reading = ParsedRow(from_json(item.data or "{}"), key=item.key)
        if self.may_be_kept and item.state == "seen":
            reading.item = item.id
            reading.digest = item.digest if item.method == self._shape.method else None
        return reading

    def _last_clues(self, url: str) -> set[Clue]:
        """A source's only file is the same one wherever its address leads."""
        is_only_file = self.has_same_scope and len(self._source.start_urls) == 1
        return {clue for at, clue in self._clues_by_url if is_only_file or at == url}

    @cached_property
    def _clues_by_url(self) -> list[tuple[str | None, Clue]]:
        return [(visit.url, clue) for visit in self.past.visits() for clue in visit.clues]

    def _masked(self, text: bytes) -> bytes:
        return self._credentials.mask(text.decode(errors="surrogateescape")).encode(errors="surrogateescape")
