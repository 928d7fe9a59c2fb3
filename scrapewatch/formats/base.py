"""What a format must provide, and what it may."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from http import HTTPStatus
from typing import Any

from scrapewatch.formats.documents import Document
from scrapewatch.formats.rows import Memory, ParsedPage, ParsedRow, Reader
from scrapewatch.model.web import Response
from scrapewatch.reading.choose import Records
from scrapewatch.sources.base import Section
from scrapewatch.sources.fields import FieldSpec
from scrapewatch.sources.mistakes import Mistakes, broken_rules
from scrapewatch.sources.policy import Policy
from scrapewatch.sources.source import Source


class BaseFormat(ABC):
    """Any way to read a reply. Most formats are a `Format`."""

    suffix = "txt"
    """For a saved copy of a page."""
    Options: type[Section] = Section
    """This format's own keys in a source's file, each with a default. They become `source.options`."""
    policy: Policy | None = None
    """What its items are, unless they are plain rows."""
    works_in_browser = False
    can_be_repaired = False
    """Whether `repair` and `try` can propose selectors for it."""
    has_end_mark = True
    """Whether a reply that was cut between two rows can be told from a whole one."""
    keeps_bytes = False
    """Whether a saved copy must keep the reply's bytes and its type. Otherwise it is saved as UTF-8."""

    @abstractmethod
    def read(self, source: Source, response: Response, memory: Memory | None = None) -> ParsedPage: ...

    def recognises(self, response: Response) -> bool:
        """Whether `add` should ask it for this reply's lists."""
        return False

    def lists(self, response: Response, is_asked_for: bool) -> list[Records]:
        """The lists in a file, the likeliest first, each with its columns. `--as` may have asked for this format."""
        return []

    def default_options(self) -> Section:
        return self.Options.model_construct()

    def with_defaults(self, given: dict[str, Any]) -> dict[str, Any]:
        """A source's settings, with those that this format implies, such as `key` and `fields`."""
        return given

    def mistakes(self, source: Source) -> Mistakes:
        return broken_rules(
            (
                source.door == "browser" and not self.works_in_browser,
                "door",
                f"{source.format.upper()} needs no browser",
            ),
        )

    def check_selector(self, selector: str) -> object:
        """Raises ValueError for a selector that cannot work."""
        return selector

    def check_link(self, selector: str) -> object:
        """The same for `pages.next`, where that finds a link."""
        return self.check_selector(selector)

    def content_selector(self, source: Source) -> str | None:
        """What finds the part of a page that is read. A browser waits for it."""
        return source.rows

    def suffix_of(self, response: Response) -> str:
        return self.suffix

    def masked(self, response: Response, mask: Callable[[str], str]) -> Response:
        """A copy that can be shown and saved."""
        if not self.keeps_bytes:
            return Response.of_html(response.url, mask(response.text))
        body = response.body
        codec = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}.get(body[:2], "utf-8")
        errors = "surrogateescape" if codec == "utf-8" else "replace"
        label = {name: value for name, value in response.headers.items() if name == "content-type"}
        return replace(response, body=mask(body.decode(codec, errors)).encode(codec, errors), headers=label)

    def require_whole(self, source: Source, response: Response, site_closes_pages: bool) -> None:
        """Raises InfraError for a body that was cut short, which is then asked for again."""
        return

    def is_closed(self, source: Source, response: Response) -> bool:
        """Whether the body has an optional end mark. Once a site has used it, all its pages must."""
        return False

    def text_of(self, source: Source, response: Response) -> bytes | None:
        """All that a page is read from, less what differs in each reply. With None, it is read in every run."""
        return None


class Format(BaseFormat):
    """Only `document` is required: `rows` and `[fields]` then select from what it returns."""

    @abstractmethod
    def document(self, source: Source, response: Response) -> Document: ...

    def reader(self, source: Source, response: Response) -> Reader:
        return Reader(source, self.document(source, response), response)

    def read(self, source: Source, response: Response, memory: Memory | None = None) -> ParsedPage:
        if response.status == HTTPStatus.NO_CONTENT:
            return ParsedPage([], says_empty=True)
        return self.reader(source, response).listing(memory)

    def read_fields(self, source: Source, response: Response, fields: Mapping[str, FieldSpec]) -> ParsedRow:
        """The whole page as one row."""
        reader = self.reader(source, response)
        return reader.read(reader.document.root, fields)
