"""The text of a page or of a plain file, as one item."""

import re
from collections.abc import Iterable

from scrapewatch.formats.base import BaseFormat
from scrapewatch.formats.digests import names_noise, without_noise, without_unnamed_noise
from scrapewatch.formats.documents import HtmlDocument
from scrapewatch.formats.fields import storable
from scrapewatch.formats.html import HtmlPages
from scrapewatch.formats.line_filters import LineFilters
from scrapewatch.formats.rows import Memory, ParsedPage, ParsedRow
from scrapewatch.formats.saved import file_text
from scrapewatch.formats.text_parts import TextOptions, data_lines, html_lines
from scrapewatch.model.errors import DriftError
from scrapewatch.model.web import Response
from scrapewatch.reading.main_text import Line
from scrapewatch.sources.base import Section
from scrapewatch.sources.policy import TEXTS
from scrapewatch.sources.source import Source
from scrapewatch.sources.types import any_of

MAX_TEXT_LENGTH = 2_000_000
_FIRST_TAG = re.compile(rb"(\xef\xbb\xbf)?\s*<[a-z!?]", re.IGNORECASE)
_HTML_TAG = re.compile(rb"<(!doctype html|html|head|body|div|p|h1|br)\b", re.IGNORECASE)
_HEAD_BYTES = 4096
_INVISIBLE = re.compile("[\x00-\x08\xad\u200b\u2060\ufeff]")


class Texts(BaseFormat):
    """What all formats share that read a reply as one long text."""

    Options: type[Section] = LineFilters
    policy = TEXTS
    keeps_bytes = True

    def text_of(self, source: Source, response: Response) -> bytes:
        return response.body

    def page_of(
        self, source: Source, response: Response, lines: Iterable[str | Line], heading: str = ""
    ) -> ParsedPage:
        filters, kept, length = source.options, [], 0
        for given in lines:
            read = Line(given) if isinstance(given, str) else given
            line = " ".join(_INVISIBLE.sub("", read.text).split())
            length += len(line)
            if length > MAX_TEXT_LENGTH:
                raise DriftError(
                    f"the text of {response.url} is longer than {MAX_TEXT_LENGTH:,} characters",
                    "watch a part of it",
                )
            if line and filters.wants(line):
                if filters.only or filters.extract:
                    # Who names the words to look for wants them from any box.
                    read = Line(line, is_stray=read.is_stray)
                kept.append(read._replace(text=storable(line)))
        if filters.rewrites:
            kept = filters.rewritten(kept)
        if not response.body:
            raise DriftError(f"{response.url} is empty", "try again later, or check `url`")
        if not length:
            raise DriftError(f"{response.url} has no text", self.advice_on_no_text(source))
        text = "\n".join(line.text for line in kept if line.aside is None)
        return ParsedPage([ParsedRow({"url": response.url, "text": text})], heading=heading, lines=kept)

    def advice_on_no_text(self, source: Source) -> str:
        return "check `url`"


class TextFormat(Texts, HtmlPages):
    Options = TextOptions
    can_be_repaired = False

    def suffix_of(self, response: Response) -> str:
        return "html" if is_html(response) else "txt"

    def content_selector(self, source: Source) -> str | None:
        return any_of(source.options.select) if source.options.chooses_parts else None

    def require_whole(self, source: Source, response: Response, site_closes_pages: bool) -> None:
        if is_html(response):
            super().require_whole(source, response, site_closes_pages)

    def text_of(self, source: Source, response: Response) -> bytes:
        if is_html(response) and source.options.reads_shown_text and not names_noise(source.options.select):
            return (without_unnamed_noise if source.options.select else without_noise)(response.text).encode()
        return response.body

    def read(self, source: Source, response: Response, memory: Memory | None = None) -> ParsedPage:
        options = source.options
        if lines := data_lines(response, options):
            return self.page_of(source, response, lines)
        is_page = is_html(response) or (options.select and _FIRST_TAG.match(response.body))
        if is_page and (options.select or options.exclude or not options.markup):
            page = HtmlDocument(response)
            return self.page_of(source, response, html_lines(page, options, response.url), page.heading())
        if options.chooses_parts:
            raise DriftError(f"{response.url} is no HTML page, so `select` finds nothing", "check `url`")
        if is_binary(response):
            raise DriftError(f"{response.url} is not a text", "check `url` and `format`")
        return self.page_of(source, response, file_text(response).splitlines())

    def advice_on_no_text(self, source: Source) -> str:
        advice = "check `select`" if source.options.select else 'set `select = "body"`'
        return f'{advice}, or try `door = "browser"`' if source.door == "http" else advice


def is_html(response: Response) -> bool:
    """Many servers call every file HTML, so the content has the last word."""
    label, head = response.headers.get("content-type", "").lower(), response.body[:_HEAD_BYTES]
    if "html" in label:
        return bool(_FIRST_TAG.match(head) or _HTML_TAG.search(head.replace(b"\0", b"")))
    return "text/plain" not in label and bool(_FIRST_TAG.match(head) and _HTML_TAG.search(head))


def is_binary(response: Response) -> bool:
    head = response.body[:_HEAD_BYTES]
    return head.startswith(b"%PDF-") or (b"\0" in head and not head.startswith((b"\xff\xfe", b"\xfe\xff")))
