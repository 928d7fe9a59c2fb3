"""JSON answers, read by JMESPath."""

import re
from typing import Any

import msgspec

from scrapewatch.formats.base import Format
from scrapewatch.formats.documents import JsonDocument
from scrapewatch.formats.markup import head_of
from scrapewatch.model.errors import InfraError
from scrapewatch.model.web import Response
from scrapewatch.sources.base import Section
from scrapewatch.sources.source import Source
from scrapewatch.sources.types import JsonPath, check_json_path


class JsonOptions(Section):
    skip: JsonPath | None = None
    """A row for which this is true is no item. It still counts for the paging and the total."""


class _SkippingDocument(JsonDocument):
    def __init__(self, response: Response, skip: str) -> None:
        super().__init__(response)
        self._skip = skip

    def rows(self, selector: str) -> list[Any] | None:
        if not (rows := super().rows(selector)):
            return rows
        kept = [row for row in rows if not self._search(row, self._skip)]
        self.skipped = len(rows) - len(kept)
        return kept


class JsonFormat(Format):
    suffix = "json"
    can_be_repaired = True
    Options = JsonOptions

    def document(self, source: Source, response: Response) -> JsonDocument:
        skip = source.options and source.options.skip
        return _SkippingDocument(response, skip) if skip else JsonDocument(response)

    def check_selector(self, selector: str) -> object:
        return check_json_path(selector)

    def require_whole(self, source: Source, response: Response, site_closes_pages: bool) -> None:
        require_whole_json(response)


def is_json(response: Response) -> bool:
    """A text may start with a bracket too, as in `[1.2.0] Fixed`."""
    return bool(re.match(r'\s*(\{\s*["}]|\[\s*[\[\]{"])', head_of(response.body)))


def require_whole_json(response: Response) -> None:
    try:
        msgspec.json.decode(response.body, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError) as error:
        if "truncated" in str(error) and response.body.strip():
            raise InfraError(f"the JSON from {response.url} was cut short", "try again later") from None
